#include "model/joints/articulations.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "model/joints/joint_list.hpp"

namespace scree {
namespace {

/// Easy sets (see `is_easy`) are iterated only if the world has more than this many joints in them.
constexpr std::uint32_t crowd_joints = 256;
constexpr std::uint32_t most_loops = 256;

std::uint32_t axis_count(BatchKind kind) {
  switch (kind) {
    case BatchKind::RoundPoints:
    case BatchKind::Points:
      return 3;
    case BatchKind::Cones:
      return 5;
    case BatchKind::Distances:
      return 1;
    default:
      return 6;
  }
}

}  // namespace

class Articulations::Finder {
 public:
  Finder(Articulations& found, JointList& list, const JointStore& store, const Bodies& bodies)
      : found_(found), list_(list), store_(store), bodies_(bodies), vertices_(found.vertices_) {}

  void find() {
    connect();
    summarise_sets();
    std::uint32_t easy_joints = 0;
    for (const Vertex& set : vertices_) easy_joints += is_easy(set) ? set.joints : 0;
    found_.has_crowd = found_.is_part_of_crowd || easy_joints > crowd_joints;
    for (std::uint32_t jointed_body = 0; jointed_body < vertices_.size(); ++jointed_body) {
      const Vertex& set = vertices_[jointed_body];
      if (set.root != jointed_body || set.joints > set.bodies + most_loops) continue;
      if (!is_easy(set) || !found_.has_crowd) add(jointed_body);
    }
  }

 private:
  std::uint32_t root_of(std::uint32_t vertex) {
    while (vertices_[vertex].root != vertex) vertex = vertices_[vertex].root = vertices_[vertices_[vertex].root].root;
    return vertex;
  }

  void connect() {
    vertices_.resize(list_.sources.size());
    for (std::uint32_t i = 0; i < vertices_.size(); ++i) vertices_[i] = {.root = i};
    found_.next_ends_.resize(2 * list_.links.size());
    for (auto link = static_cast<std::uint32_t>(list_.links.size()); link-- > 0;) {
      const auto& ends = list_.links[link].ends;
      for (std::uint32_t side = 0; side < 2; ++side) {
        Vertex& vertex = vertices_[ends[side].jointed_body];
        found_.next_ends_[2 * link + side] = std::exchange(vertex.first_end, 2 * link + side);
        ++vertex.degree;
      }
      const std::uint32_t a = root_of(ends[0].jointed_body);
      const std::uint32_t b = root_of(ends[1].jointed_body);
      vertices_[std::max(a, b)].root = std::min(a, b);
    }
  }

  void summarise_sets() {
    for (std::uint32_t jointed_body = 0; jointed_body < vertices_.size(); ++jointed_body) {
      Vertex& set = vertices_[root_of(jointed_body)];
      const JointedSource& source = list_.sources[jointed_body];
      if (source.is_stand_in()) {
        if (set.ground == none || !list_.sources[set.ground].is_stand_in()) set.ground = jointed_body;
        set.is_easy = false;
        continue;
      }
      if (set.ground == none && is_grounded(jointed_body)) set.ground = jointed_body;
      ++set.bodies;
      const float inverse_mass = bodies_.velocities[source.index].inverse_mass;
      set.least_inverse_mass = std::min(set.least_inverse_mass, inverse_mass);
      set.most_inverse_mass = std::max(set.most_inverse_mass, inverse_mass);
    }
    for (const JointLink& link : list_.links) {
      Vertex& set = vertices_[root_of(link.ends[0].jointed_body)];
      ++set.joints;
      set.is_easy = set.is_easy && is_easy(link);
    }
  }

  /// Whether iteration solves a joint well: it is a ball joint or a hinge with no motor or spring, and each arm is at
  /// most eight times its body's least radius of gyration.
  [[nodiscard]] bool is_easy(const JointLink& link) const {
    const Joint& joint = store_.joints[link.joint];
    if (joint.powered || (joint.type != JointType::Ball && joint.type != JointType::Hinge)) return false;
    return std::ranges::all_of(link.ends, [&](const JointLink::End& end) {
      constexpr float most_squared_arm = 64;
      const BodyIndex index = list_.sources[end.jointed_body].index;
      const Vec3& inverse = bodies_.inertias[index].inverse_moments;
      return length_squared(end.arm) * std::max({inverse.x, inverse.y, inverse.z}) <=
             most_squared_arm * bodies_.velocities[index].inverse_mass;
    });
  }

  /// Whether it solves a whole set well: a small tree of easy joints, fixed to nothing, with similar masses.
  [[nodiscard]] static bool is_easy(const Vertex& set) {
    constexpr std::uint32_t most_bodies = 24;
    constexpr float most_mass_ratio = 32;
    return set.is_easy && set.joints < set.bodies && set.bodies <= most_bodies &&
           set.most_inverse_mass <= most_mass_ratio * set.least_inverse_mass;
  }

  [[nodiscard]] bool is_grounded(std::uint32_t jointed_body) const {
    return list_.sources[jointed_body].is_stand_in() || bodies_.traits[list_.sources[jointed_body].index].locks != 0;
  }

  void add(std::uint32_t root) {
    const auto at_end = [](const auto& buffer) { return IndexRange{static_cast<std::uint32_t>(buffer.size())}; };
    made_ = {list_.sources[root].host, at_end(found_.members), at_end(found_.joints), at_end(found_.starts),
             at_end(found_.entries)};
    made_.is_easy = is_easy(vertices_[root]);
    search_from(vertices_[root].ground == none ? root : vertices_[root].ground);
    made_.members.end = at_end(found_.members).first;
    made_.joints.end = at_end(found_.joints).first;
    mark_grounded_loops();
    // Eliminate from the leaves inwards. A tree's factor then has no fill-in, and a ladder's is banded.
    std::ranges::reverse(joints());
    if (!couple_joints()) {
      for (const ArticulationJoint& joint : joints()) {
        if (joint.link != none) list_.links[joint.link].articulated = false;
      }
      found_.members.resize(made_.members.first);
      found_.joints.resize(made_.joints.first);
      return;
    }
    list_entries();
    for (auto i = static_cast<std::uint32_t>(joints().size()); i-- > 0;) {
      for (const std::uint32_t member : joints()[i].members)
        found_.members[made_.members.first + member].first_joint = i;
    }
    made_.starts.end = at_end(found_.starts).first;
    made_.entries.end = at_end(found_.entries).first;
    for (const ArticulationMember& member : made_.members.of(found_.members))
      list_.sources[member.jointed_body].articulated = true;
    found_.all.push_back(made_);
  }

  [[nodiscard]] std::span<ArticulationJoint> joints() const {
    return {found_.joints.data() + made_.joints.first, found_.joints.end()};
  }

  std::uint32_t new_piece() {
    found_.first_on_piece_.push_back(none);
    return static_cast<std::uint32_t>(found_.first_on_piece_.size() - 1);
  }

  void add_member(std::uint32_t jointed_body, std::uint32_t parent) {
    vertices_[jointed_body].member = static_cast<std::uint32_t>(found_.branches_.size());
    found_.members.push_back({.jointed_body = jointed_body});
    found_.branches_.push_back(
        {parent, static_cast<std::uint32_t>(joints().size()), new_piece(), is_grounded(jointed_body)});
  }

  /// Lists the members and joints, breadth first.
  void search_from(std::uint32_t start) {
    found_.branches_.clear();
    found_.first_on_piece_.clear();
    add_member(start, 0);
    for (std::uint32_t member = 0; member < found_.branches_.size(); ++member) {
      constexpr std::uint32_t most_on_a_whole_body = 6;
      constexpr std::uint32_t most_on_a_piece = 2;
      const Vertex& vertex = vertices_[found_.members[made_.members.first + member].jointed_body];
      std::uint32_t piece = found_.branches_[member].piece;
      std::uint32_t taken = 0;
      for (std::uint32_t end = vertex.first_end; end != none; end = found_.next_ends_[end]) {
        if (std::exchange(list_.links[end / 2].articulated, true)) continue;
        if (vertex.degree > most_on_a_whole_body && taken++ == most_on_a_piece) {
          const std::uint32_t last = std::exchange(piece, new_piece());
          found_.joints.push_back({.members = {member, member}, .pieces = {last, piece}});
          ++found_.members[made_.members.first + member].pieces;
          taken = 1;
        }
        follow(end, member, piece);
      }
    }
  }

  void follow(std::uint32_t end, std::uint32_t member, std::uint32_t piece) {
    const std::uint32_t side = end % 2;
    const std::uint32_t jointed_body = list_.links[end / 2].ends[1 - side].jointed_body;
    ArticulationJoint joint{.link = end / 2, .in_loop = vertices_[jointed_body].member != none};
    if (!joint.in_loop) add_member(jointed_body, member);
    joint.members[side] = member;
    joint.pieces[side] = piece;
    joint.members[1 - side] = vertices_[jointed_body].member;
    joint.pieces[1 - side] = found_.branches_[vertices_[jointed_body].member].piece;
    found_.joints.push_back(joint);
    if (!joint.in_loop) return;
    for (auto [a, b] = joint.members; a != b;) {
      std::uint32_t& deeper = a > b ? a : b;
      joints()[found_.branches_[deeper].joint].in_loop = true;
      deeper = found_.branches_[deeper].parent;
    }
  }

  /// The search began at the ground, so the way back from any other grounded member closes a loop.
  void mark_grounded_loops() {
    for (std::size_t member = found_.branches_.size(); member-- > 1;) {
      const Branch& branch = found_.branches_[member];
      if (branch.is_grounded) joints()[branch.joint].in_loop = found_.branches_[branch.parent].is_grounded = true;
    }
  }

  /// Finds the later joints that each is coupled to once the earlier ones are eliminated: those on its own pieces,
  /// and those of its children in the elimination tree. Returns false if the factorisation would cost too much.
  bool couple_joints() {
    const std::span<ArticulationJoint> joints = this->joints();
    Buffer<Node>& nodes = found_.nodes_;
    Buffer<std::uint32_t>& coupled = found_.coupled_;
    nodes.assign(joints.size(), {});
    coupled.clear();
    std::uint32_t axis_total = 0;
    for (ArticulationJoint& joint : joints) {
      joint.axes = {axis_total,
                    axis_total + axis_count(joint.link == none ? BatchKind::Welds : list_.links[joint.link].kind)};
      axis_total = joint.axes.end;
    }
    for (auto i = static_cast<std::uint32_t>(joints.size()); i-- > 0;) {
      for (std::uint32_t side = 0; side < 2; ++side)
        nodes[i].next_on_piece[side] = std::exchange(found_.first_on_piece_[joints[i].pieces[side]], 2 * i + side);
    }

    // The cost is the sum of the squared lengths of the factor's rows. No tree comes near the allowance per axis.
    std::uint64_t budget = 400'000 + std::uint64_t{1000} * axis_total;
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
        for (; end != none; end = nodes[end / 2].next_on_piece[end % 2]) couple(end / 2);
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

  void list_entries() {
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

  Articulations& found_;
  JointList& list_;
  const JointStore& store_;
  const Bodies& bodies_;
  Buffer<Vertex>& vertices_;
  Articulation made_;
};

Articulations::Articulations(Memory* memory)
    : all(memory),
      members(memory),
      joints(memory),
      starts(memory),
      entries(memory),
      of_body_(memory),
      vertices_(memory),
      next_ends_(memory),
      branches_(memory),
      nodes_(memory),
      first_on_piece_(memory),
      coupled_(memory) {}

void Articulations::find(JointList& list, const JointStore& store, const Bodies& bodies) {
  all.clear();
  members.clear();
  joints.clear();
  starts.clear();
  entries.clear();
  Finder(*this, list, store, bodies).find();
  of_body_.assign(all.empty() ? 0 : bodies.awake_count, none);
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    for (const ArticulationMember& member : all[i].members.of(members))
      of_body_[list.sources[member.jointed_body].host] = i;
  }
}

void Articulations::note_contact(BodyIndex a, BodyIndex b, bool is_driven) {
  const auto place_of = [&](BodyIndex index) { return index < of_body_.size() ? of_body_[index] : none; };
  const std::uint32_t kind = place_of(a) == place_of(b) && !is_driven ? Articulation::Passive : Articulation::Active;
  for (const std::uint32_t place : {place_of(a), place_of(b)}) {
    if (place != none) std::atomic_ref(all[place].touches).fetch_or(kind, std::memory_order_relaxed);
  }
}

}  // namespace scree
