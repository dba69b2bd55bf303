#include "model/joints/joint_list.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

namespace scree {
namespace {

/// In `jointed_of_`, for a body that has been counted and not yet placed.
constexpr std::uint32_t counted = none - 1;

/// The indices of a joint's bodies, with `none` for the world.
struct Ends {
  std::array<BodyIndex, 2> indices{none, none};
  std::array<bool, 2> dynamic{};
  BodyIndex owner = none;  ///< the lower index of a dynamic body

  Ends(const Joint& joint, const Bodies& bodies) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (joint.bodies[side] == none) continue;
      indices[side] = bodies.slots[joint.bodies[side]].index;
      dynamic[side] = !bodies.traits[indices[side]].has(Traits::Fixed);
      if (dynamic[side]) owner = std::min(owner, indices[side]);
    }
    if (joint.is_suspended(bodies)) owner = none;
  }

  [[nodiscard]] BodyIndex host(std::size_t side) const { return dynamic[side] ? indices[side] : owner; }
};

/// A dynamic body of an awake joint and one of its leader's. There are none if it follows no joint that is awake.
std::optional<std::array<BodyIndex, 2>> coupled_hosts(std::uint32_t follower, const JointStore& store,
                                                      const Bodies& bodies) {
  const std::uint32_t leader = store.leader_of(follower);
  if (leader == none) return {};
  const std::array hosts{Ends(store.joints[follower], bodies).owner, Ends(store.joints[leader], bodies).owner};
  return bodies.is_awake(hosts[1]) ? std::optional(hosts) : std::nullopt;
}

/// In ascending order. Where few bodies are awake, their own joints are found sooner than all can be looked at.
void list_awake_joints(const JointStore& store, const Bodies& bodies, Buffer<std::uint32_t>& awake) {
  awake.clear();
  if (8 * std::size_t{bodies.awake_count} >= store.joints.size()) {
    for (std::uint32_t number = 0; number < store.joints.size(); ++number) {
      const Joint& joint = store.joints[number];
      if (joint.exists() && bodies.is_awake(Ends(joint, bodies).owner)) awake.push_back(number);
    }
    return;
  }
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    store.graph().for_each(bodies.poses[index].slot, [&](BodyGraph::Edge number, Slot) {
      if (Ends(store.joints[number], bodies).owner == index) awake.push_back(number);
    });
  }
  std::ranges::sort(awake);
}

BatchKind batch_kind_for(const Joint& joint, const Ends& ends, const Bodies& bodies) {
  const auto is_round = [&](std::size_t side) {
    if (!ends.dynamic[side]) return true;
    const Traits traits = bodies.traits[ends.indices[side]];
    return !traits.has(Traits::Anisotropic) && traits.locks == 0;
  };
  switch (joint.type) {
    case JointType::Ball:
      if (joint.posed) return BatchKind::Posed;
      if (joint.driven) return BatchKind::Cones;
      return is_round(0) && is_round(1) ? BatchKind::RoundPoints : BatchKind::Points;
    case JointType::Hinge:
      return BatchKind::Hinges;
    case JointType::Fixed:
      return BatchKind::Welds;
    case JointType::Distance:
      return BatchKind::Distances;
    default:
      return BatchKind::SixAxes;
  }
}

}  // namespace

JointList::JointList(Memory* memory)
    : links(memory),
      sources(memory),
      jointed_bodies(memory),
      poses(memory),
      articulations(memory),
      link_starts_(memory),
      jointed_starts_(memory),
      awake_(memory),
      jointed_of_(memory),
      link_of_(memory) {}

// A counting sort. A tile's count goes at [tile + 2] and its cursor at [tile + 1], which leaves its start at [tile].
void JointList::update(JointStore& store, const Bodies& bodies) {
  any_overloaded = false;
  articulations.forget_contacts();
  if (!store.changed) return;
  links.clear();
  sources.clear();
  stand_ins = 0;
  if (store.size() != 0) {
    tiles_ = bodies.tiles();
    const std::size_t most_jointed = std::min(2 * store.size(), store.size() + bodies.size());
    awake_.reserve(store.size());
    links.reserve(store.size() + store.coupling_count());
    link_of_.resize(store.coupling_count() == 0 ? 0 : store.joints.size());
    sources.reserve(most_jointed);
    jointed_bodies.reserve(most_jointed);
    poses.reserve(most_jointed);
    jointed_of_.grow_to(bodies.awake_count, none);
    link_starts_.assign(tiles_.count() + 2, 0);
    jointed_starts_.assign(tiles_.count() + 2, 0);

    count(store, bodies);
    std::partial_sum(link_starts_.begin(), link_starts_.end(), link_starts_.begin());
    std::partial_sum(jointed_starts_.begin(), jointed_starts_.end(), jointed_starts_.begin());
    links.resize(link_starts_.back());
    sources.resize(jointed_starts_.back());
    jointed_bodies.resize(sources.size());
    poses.resize(sources.size());
    for (const std::uint32_t number : awake_) enter(number, store.joints[number], bodies);
    for (std::size_t i = 0; store.coupling_count() != 0 && i < awake_.size(); ++i)
      enter_coupling(awake_[i], store, bodies);
    for (const JointedSource& source : sources) jointed_of_[source.host] = none;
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
  list_awake_joints(store, bodies, awake_);
  for (const std::uint32_t number : awake_) {
    const Ends ends(store.joints[number], bodies);
    ++link_starts_[tiles_.tile_of(ends.owner) + 2];
    if (const auto hosts = coupled_hosts(number, store, bodies))
      ++link_starts_[tiles_.tile_of(std::ranges::min(*hosts)) + 2];
    for (std::size_t side = 0; side < 2; ++side) {
      if (ends.dynamic[side] && std::exchange(jointed_of_[ends.indices[side]], counted) == counted) continue;
      ++jointed_starts_[tiles_.tile_of(ends.host(side)) + 2];
    }
  }
}

void JointList::enter(std::uint32_t number, const Joint& joint, const Bodies& bodies) {
  const Ends ends(joint, bodies);
  JointLink link{.joint = number, .kind = batch_kind_for(joint, ends, bodies), .hosts = {ends.host(0), ends.host(1)}};
  for (std::size_t side = 0; side < 2; ++side) {
    const BodyIndex index = ends.indices[side];
    const BodyIndex host = ends.host(side);
    auto& [arm, jointed_body] = link.ends[side];
    if (ends.dynamic[side] && jointed_of_[index] != counted) {
      jointed_body = jointed_of_[index];
      if (sources[jointed_body].joints < 3) ++sources[jointed_body].joints;
    } else {
      jointed_body = jointed_starts_[tiles_.tile_of(host) + 1]++;
      sources[jointed_body] = {
          .index = index, .body = ends.dynamic[side] ? index : bodies.awake_count + stand_ins++, .host = host};
      if (ends.dynamic[side]) jointed_of_[index] = jointed_body;
    }
    if (bodies.is_awake(index)) {
      arm = vector_cast<float>(joint.anchors[side]) - bodies.poses[index].centre;
    } else {
      sources[jointed_body].centre = Placement(bodies, joint.bodies[side]).to_world(joint.anchors[side]);
    }
    if (tiles_.tile_of(ends.host(0)) != tiles_.tile_of(ends.host(1))) sources[jointed_body].on_border = true;
  }
  const std::uint32_t place = link_starts_[tiles_.tile_of(ends.owner) + 1]++;
  links[place] = link;
  if (joint.coupled) link_of_[number] = place;
}

void JointList::enter_coupling(std::uint32_t follower, const JointStore& store, const Bodies& bodies) {
  const auto hosts = coupled_hosts(follower, store, bodies);
  if (!hosts) return;
  JointLink link{.joint = follower, .kind = BatchKind::Couplings, .articulated = true, .hosts = *hosts};
  for (std::size_t side = 0; side < 2; ++side) {
    link.ends[side].jointed_body = jointed_of_[link.hosts[side]];
    sources[link.ends[side].jointed_body].on_border |= tiles_.tile_of(link.hosts[0]) != tiles_.tile_of(link.hosts[1]);
  }
  links[link_starts_[tiles_.tile_of(std::ranges::min(link.hosts)) + 1]++] = link;
}

}  // namespace scree
