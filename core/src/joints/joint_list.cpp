#include "joints/joint_list.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace scree {
namespace {

/// In `mount_of_`, for a body that has been counted and not yet placed.
constexpr std::uint32_t counted = none - 1;

/// The rows of a joint's bodies, with `none` for the world.
struct Ends {
  std::array<Row, 2> rows{none, none};
  std::array<bool, 2> dynamic{};
  Row owner = none;  ///< the lower dynamic row

  Ends(const Joint& joint, const Bodies& bodies) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (joint.bodies[side] == none) continue;
      rows[side] = bodies.slots[joint.bodies[side]].row;
      dynamic[side] = !bodies.traits[rows[side]].has(Traits::Fixed);
      if (dynamic[side]) owner = std::min(owner, rows[side]);
    }
  }

  [[nodiscard]] Row host(std::size_t side) const { return dynamic[side] ? rows[side] : owner; }
};

RowKind row_kind_for(const Joint& joint, const Ends& ends, const Bodies& bodies) {
  const auto is_round = [&](std::size_t side) {
    if (!ends.dynamic[side]) return true;
    const Traits traits = bodies.traits[ends.rows[side]];
    return !traits.has(Traits::Anisotropic) && traits.locks == 0;
  };
  switch (joint.type) {
    case JointType::Ball:
      if (joint.driven) return RowKind::Cones;
      return is_round(0) && is_round(1) ? RowKind::RoundPoints : RowKind::Points;
    case JointType::Hinge:
      return RowKind::Hinges;
    case JointType::Fixed:
      return RowKind::Welds;
    case JointType::Distance:
      return RowKind::Distances;
    default:
      return RowKind::SixAxes;
  }
}

}  // namespace

JointList::JointList(Memory* memory)
    : links(memory),
      sources(memory),
      mounts(memory),
      poses(memory),
      articulations(memory),
      link_starts_(memory),
      mount_starts_(memory),
      awake_(memory),
      mount_of_(memory) {}

// A counting sort. A tile's count is kept two places along, so that filling in leaves its start in its own place.
void JointList::update(JointStore& store, const Bodies& bodies) {
  any_overloaded = false;
  for (Articulation& articulation : articulations.all) articulation.touches = 0;
  if (!store.changed) return;
  links.clear();
  sources.clear();
  stand_ins = 0;
  if (store.size() != 0) {
    tiles_ = bodies.tiles();
    const std::size_t most_mounts = std::min(2 * store.size(), store.size() + bodies.size());
    awake_.reserve(store.size());
    links.reserve(store.size());
    sources.reserve(most_mounts);
    mounts.reserve(most_mounts);
    poses.reserve(most_mounts);
    mount_of_.grow_to(bodies.awake_count, none);
    link_starts_.assign(tiles_.count() + 2, 0);
    mount_starts_.assign(tiles_.count() + 2, 0);

    count(store, bodies);
    std::partial_sum(link_starts_.begin(), link_starts_.end(), link_starts_.begin());
    std::partial_sum(mount_starts_.begin(), mount_starts_.end(), mount_starts_.begin());
    links.resize(link_starts_.back());
    sources.resize(mount_starts_.back());
    mounts.resize(sources.size());
    poses.resize(sources.size());
    for (const std::uint32_t index : awake_) enter(index, store.joints[index], bodies);
    for (const MountSource& source : sources) mount_of_[source.host] = none;
  }
  articulations.find(*this, store, bodies);
  store.changed = false;
}

std::span<Articulation> JointList::articulations_in(std::uint32_t tile) {
  const auto tile_of = [&](const Articulation& articulation) { return tiles_.tile_of(articulation.host); };
  return {std::ranges::lower_bound(articulations.all, tile, {}, tile_of),
          std::ranges::upper_bound(articulations.all, tile, {}, tile_of)};
}

void JointList::count(const JointStore& store, const Bodies& bodies) {
  awake_.clear();
  for (std::uint32_t index = 0; index < store.joints.size(); ++index) {
    if (!store.joints[index].exists()) continue;
    const Ends ends(store.joints[index], bodies);
    if (!bodies.is_awake(ends.owner)) continue;
    awake_.push_back(index);
    ++link_starts_[tiles_.tile_of(ends.owner) + 2];
    for (std::size_t side = 0; side < 2; ++side) {
      if (ends.dynamic[side] && std::exchange(mount_of_[ends.rows[side]], counted) == counted) continue;
      ++mount_starts_[tiles_.tile_of(ends.host(side)) + 2];
    }
  }
}

void JointList::enter(std::uint32_t index, const Joint& joint, const Bodies& bodies) {
  const Ends ends(joint, bodies);
  JointLink link{.joint = index, .kind = row_kind_for(joint, ends, bodies), .hosts = {ends.host(0), ends.host(1)}};
  for (std::size_t side = 0; side < 2; ++side) {
    const Row row = ends.rows[side];
    const Row host = ends.host(side);
    auto& [arm, mount] = link.ends[side];
    if (ends.dynamic[side] && mount_of_[row] != counted) {
      mount = mount_of_[row];
      if (sources[mount].joints < 3) ++sources[mount].joints;
    } else {
      mount = mount_starts_[tiles_.tile_of(host) + 1]++;
      sources[mount] = {.row = row, .body = ends.dynamic[side] ? row : bodies.awake_count + stand_ins++, .host = host};
      if (ends.dynamic[side]) mount_of_[row] = mount;
    }
    if (bodies.is_awake(row)) {
      arm = vector_cast<float>(joint.anchors[side]) - bodies.poses[row].centre;
    } else {
      sources[mount].centre = Placement(bodies, joint.bodies[side]).to_world(joint.anchors[side]);
    }
    if (tiles_.tile_of(ends.host(0)) != tiles_.tile_of(ends.host(1))) sources[mount].on_border = true;
  }
  links[link_starts_[tiles_.tile_of(ends.owner) + 1]++] = link;
}

}  // namespace scree
