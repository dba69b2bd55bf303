#include "model/joints/articulation_pattern.hpp"

#include <algorithm>
#include <utility>

namespace scree {

std::uint32_t axis_count(BatchKind kind) {
  switch (kind) {
    case BatchKind::RoundPoints:
    case BatchKind::Points:
      return 3;
    case BatchKind::Cones:
      return 5;
    case BatchKind::Posed:
      return 8;
    case BatchKind::Distances:
    case BatchKind::Couplings:
      return 1;
    default:
      return 6;
  }
}

bool Articulations::Pattern::lay_out(std::uint32_t first_coupling) {
  if (first_coupling != none) insert_couplings(first_coupling);
  std::uint32_t axis_total = 0;
  for (ArticulationJoint& joint : joints()) {
    joint.axes = {axis_total,
                  axis_total + axis_count(joint.link == none ? BatchKind::Welds : list_.links[joint.link].kind)};
    axis_total = joint.axes.end;
  }
  list_joints_on_pieces();
  const bool is_sparse = find_fill();
  if (is_sparse) list_entries();
  if (first_coupling != none) extract_couplings();
  return is_sparse;
}

std::array<std::uint32_t, 2> Articulations::Pattern::places_coupled_by(std::uint32_t link) const {
  const std::uint32_t follower = list_.links[link].joint;
  return {found_.place_of_link_[list_.link_of(follower)],
          found_.place_of_link_[list_.link_of(store_.leader_of(follower))]};
}

void Articulations::Pattern::note_places() {
  found_.place_of_link_.resize(list_.links.size());
  for (std::uint32_t place = 0; const ArticulationJoint& joint : joints()) {
    if (joint.link != none) found_.place_of_link_[joint.link] = place;
    ++place;
  }
}

/// Each is eliminated just after the later of its two joints, so it fills in only along the way between them.
void Articulations::Pattern::insert_couplings(std::uint32_t first) {
  note_places();
  Buffer<std::uint64_t>& order = found_.coupling_order_;
  order.clear();
  for (std::uint32_t link = first; link != none; link = found_.next_ends_[std::size_t{2} * link])
    order.push_back(std::uint64_t{std::ranges::max(places_coupled_by(link))} << 32U | link);
  std::sort(order.begin(), order.end());
  std::size_t unmoved = joints().size();
  found_.joints.extend(order.size());
  const std::span<ArticulationJoint> merged = joints();
  for (std::size_t left = order.size(); left > 0; --left) {
    for (; unmoved > (order[left - 1] >> 32U) + 1; --unmoved) merged[unmoved + left - 1] = merged[unmoved - 1];
    merged[unmoved + left - 1] = {.link = static_cast<std::uint32_t>(order[left - 1])};
  }
  note_places();
}

void Articulations::Pattern::list_joints_on_pieces() {
  const std::span<const ArticulationJoint> joints = this->joints();
  found_.nodes_.assign(joints.size(), {});
  for (auto i = static_cast<std::uint32_t>(joints.size()); i-- > 0;) {
    const bool couples = is_coupling(joints[i]);
    const std::array owners = couples ? places_coupled_by(joints[i].link) : std::array{i, i};
    for (std::uint32_t side = 0; side < (couples ? 4U : 2U); ++side) {
      const std::uint32_t piece = joints[owners[side / 2]].pieces[side % 2];
      found_.nodes_[i].next_on_piece[side] = std::exchange(found_.first_on_piece_[piece], 4 * i + side);
    }
  }
}

/// Finds the later joints that each is coupled to once the earlier ones are eliminated: those on its own pieces, and
/// those of its children in the elimination tree.
bool Articulations::Pattern::find_fill() {
  const std::span<const ArticulationJoint> joints = this->joints();
  Buffer<Node>& nodes = found_.nodes_;
  Buffer<std::uint32_t>& coupled = found_.coupled_;
  coupled.clear();
  // The cost is the sum of the squared lengths of the factor's rows. No tree comes near the allowance per axis.
  std::uint64_t budget = 400'000 + std::uint64_t{1000} * joints.back().axes.end;
  for (std::uint32_t i = 0; i < joints.size(); ++i) {
    Node& node = nodes[i];
    node.seen_by = i;
    node.coupled.first = static_cast<std::uint32_t>(coupled.size());
    std::uint64_t width = joints[i].axes.size();
    const auto couple = [&](std::uint32_t other) {
      if (std::exchange(nodes[other].seen_by, i) == i) return;
      coupled.push_back(other);
      width += joints[other].axes.size();
    };
    for (std::uint32_t end : node.next_on_piece) {
      for (; end != none; end = nodes[end / 4].next_on_piece[end % 4]) couple(end / 4);
    }
    for (std::uint32_t child = node.first_child; child != none; child = nodes[child].sibling) {
      for (std::uint32_t k = nodes[child].coupled.first; k < nodes[child].coupled.end; ++k) couple(coupled[k]);
    }
    node.coupled.end = static_cast<std::uint32_t>(coupled.size());
    std::sort(coupled.begin() + node.coupled.first, coupled.end());
    if (node.coupled.size() != 0) node.sibling = std::exchange(nodes[coupled[node.coupled.first]].first_child, i);

    const std::uint64_t cost = width * width * joints[i].axes.size();
    if (cost > budget) return false;
    budget -= cost;
  }
  return true;
}

void Articulations::Pattern::list_entries() {
  const std::span<const ArticulationJoint> joints = this->joints();
  const auto start_axis = [&] {
    found_.starts.push_back(static_cast<std::uint32_t>(found_.entries.size()) - made_.entries.first);
  };
  const auto add_entries = [&](IndexRange range) {
    for (std::uint32_t axis = range.first; axis < range.end; ++axis) found_.entries.push_back(axis);
  };
  for (std::size_t i = 0; i < joints.size(); ++i) {
    for (std::uint32_t axis = joints[i].axes.first; axis < joints[i].axes.end; ++axis) {
      start_axis();
      add_entries({axis + 1, joints[i].axes.end});
      for (const std::uint32_t other : found_.nodes_[i].coupled.of(found_.coupled_)) add_entries(joints[other].axes);
    }
  }
  start_axis();
}

void Articulations::Pattern::extract_couplings() {
  std::uint32_t kept = 0;
  for (const ArticulationJoint joint : joints()) {
    if (is_coupling(joint)) {
      found_.couplings.push_back({places_coupled_by(joint.link), joint.axes.first});
      continue;
    }
    if (joint.link != none) found_.place_of_link_[joint.link] = kept;
    joints()[kept++] = joint;
  }
  found_.joints.resize(made_.joints.first + kept);
}

}  // namespace scree
