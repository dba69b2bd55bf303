#include "model/joints/articulations.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "model/joints/articulation_pattern.hpp"

namespace scree {
namespace {

/// Easy sets (see `is_easy`) are iterated only if the world has more than this many joints in them.
constexpr std::uint32_t crowd_joints = 256;
constexpr std::uint32_t most_loops = 256;

}  // namespace

class Articulations::Finder {
 public:
  Finder(Articulations& found, JointList& list, const JointStore& store, const Bodies& bodies)
      : found_(found), list_(list), store_(store), bodies_(bodies), vertices_(found.vertices_) {}

  void find() {
    connect();
    summarise_sets();
    join_trains();
    std::uint32_t easy_joints = 0;
    for (const Vertex& set : vertices_) easy_joints += is_easy(set) ? set.joints : 0;
    found_.has_crowd = found_.is_part_of_crowd || easy_joints > crowd_joints;
    for (std::uint32_t jointed_body = 0; jointed_body < vertices_.size(); ++jointed_body) {
      const Vertex& set = vertices_[jointed_body];
      if (set.root != jointed_body || train_of(jointed_body).root != jointed_body) continue;
      if ((!is_easy(set) || !found_.has_crowd) && !add(jointed_body)) add_couplings_of_mesh(jointed_body);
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
      if (list_.links[link].is_coupling()) continue;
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
      if (link.is_coupling()) continue;
      Vertex& set = vertices_[root_of(link.ends[0].jointed_body)];
      ++set.joints;
      set.is_easy = set.is_easy && is_easy(link);
    }
  }

  [[nodiscard]] Train train_of(std::uint32_t set) const {
    return found_.trains_.empty() ? Train{set} : found_.trains_[set];
  }

  void join_trains() {
    Buffer<Train>& trains = found_.trains_;
    trains.resize(store_.coupling_count() == 0 ? 0 : vertices_.size());
    if (trains.empty()) return;
    for (std::uint32_t i = 0; i < trains.size(); ++i) trains[i] = {i};
    const auto first_set = [&](std::uint32_t vertex) {
      std::uint32_t set = root_of(vertex);
      while (trains[set].root != set) set = trains[set].root = trains[trains[set].root].root;
      return set;
    };
    for (const JointLink& link : list_.links) {
      if (!link.is_coupling()) continue;
      const std::uint32_t a = first_set(link.ends[0].jointed_body);
      const std::uint32_t b = first_set(link.ends[1].jointed_body);
      trains[std::max(a, b)].root = std::min(a, b);
    }
    for (auto set = static_cast<std::uint32_t>(trains.size()); set-- > 0;) {
      if (root_of(set) == set && first_set(set) != set)
        trains[set].next_set = std::exchange(trains[first_set(set)].next_set, set);
    }
    for (auto link = static_cast<std::uint32_t>(list_.links.size()); link-- > 0;) {
      if (!list_.links[link].is_coupling()) continue;
      Train& train = trains[first_set(list_.links[link].ends[0].jointed_body)];
      found_.next_ends_[std::size_t{2} * link] = std::exchange(train.first_coupling, link);
    }
  }

  /// Whether iteration solves a joint well: it is a ball joint or a hinge with no drive or coupling, and each arm is at
  /// most eight times its body's least radius of gyration.
  [[nodiscard]] bool is_easy(const JointLink& link) const {
    const Joint& joint = store_.joints[link.joint];
    if (joint.powered || joint.coupled || (joint.type != JointType::Ball && joint.type != JointType::Hinge))
      return false;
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

  template <class T>
  static std::uint32_t end_of(const Buffer<T>& buffer) {
    return static_cast<std::uint32_t>(buffer.size());
  }

  void start_articulation(std::uint32_t root) {
    made_ = {list_.sources[root].host,   {end_of(found_.members)}, {end_of(found_.joints)},
             {end_of(found_.couplings)}, {end_of(found_.starts)},  {end_of(found_.entries)}};
  }

  void finish_articulation() {
    made_.members.end = end_of(found_.members);
    made_.joints.end = end_of(found_.joints);
    made_.couplings.end = end_of(found_.couplings);
    made_.starts.end = end_of(found_.starts);
    made_.entries.end = end_of(found_.entries);
    found_.all.push_back(made_);
  }

  /// Makes an articulation of a train of sets, and returns false if it is a mesh.
  bool add(std::uint32_t root) {
    for (std::uint32_t set = root; set != none; set = train_of(set).next_set) {
      if (vertices_[set].joints > vertices_[set].bodies + most_loops) return false;
    }
    start_articulation(root);
    made_.is_easy = is_easy(vertices_[root]);
    found_.branches_.clear();
    found_.first_on_piece_.clear();
    // The first member is grounded if any is.
    for (const bool grounded : {true, false}) {
      for (std::uint32_t set = root; set != none; set = train_of(set).next_set) {
        if ((vertices_[set].ground != none) == grounded) search_from(grounded ? vertices_[set].ground : set);
      }
    }
    mark_grounded_loops();
    // Eliminate from the leaves inwards. A tree's factor then has no fill-in, and a ladder's is banded.
    std::ranges::reverse(joints());
    if (!Pattern(found_, made_, list_, store_).lay_out(train_of(root).first_coupling)) {
      for (const ArticulationJoint& joint : joints()) {
        if (joint.link != none) list_.links[joint.link].articulated = false;
      }
      found_.members.resize(made_.members.first);
      found_.joints.resize(made_.joints.first);
      found_.couplings.resize(made_.couplings.first);
      return false;
    }
    for (auto i = static_cast<std::uint32_t>(joints().size()); i-- > 0;) {
      const ArticulationJoint& joint = joints()[i];
      for (const std::uint32_t member : joint.members) found_.members[made_.members.first + member].first_joint = i;
      made_.has_servos |= joint.link != none && store_.joints[list_.links[joint.link].joint].servos != 0;
    }
    finish_articulation();
    for (const ArticulationMember& member : made_.members.of(found_.members))
      list_.sources[member.jointed_body].articulated = true;
    return true;
  }

  void add_couplings_of_mesh(std::uint32_t root) {
    std::uint32_t coupling = train_of(root).first_coupling;
    if (coupling == none) return;
    start_articulation(root);
    made_.is_mesh = true;
    for (std::uint32_t axis = 0; coupling != none; coupling = found_.next_ends_[std::size_t{2} * coupling]) {
      const std::uint32_t follower = list_.links[coupling].joint;
      const auto first = static_cast<std::uint32_t>(joints().size());
      for (const std::uint32_t joint : {follower, store_.leader_of(follower)}) {
        const JointLink& link = list_.links[list_.link_of(joint)];
        const std::uint32_t member = end_of(found_.members) - made_.members.first;
        for (const JointLink::End& end : link.ends) found_.members.push_back({end.jointed_body});
        found_.joints.push_back({.link = list_.link_of(joint),
                                 .members = {member, member + 1},
                                 .pieces = {link.ends[0].jointed_body, link.ends[1].jointed_body},
                                 .axes = {axis, axis + axis_count(link.kind)}});
        axis = found_.joints.back().axes.end;
      }
      found_.couplings.push_back({{first, first + 1}, axis++});
    }
    finish_articulation();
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

  /// Lists the members and joints of one set, breadth first.
  void search_from(std::uint32_t start) {
    auto member = static_cast<std::uint32_t>(found_.branches_.size());
    for (add_member(start, member); member < found_.branches_.size(); ++member) {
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

  /// Each search began at the ground, so the way back from any other grounded member closes a loop.
  void mark_grounded_loops() {
    for (std::size_t member = found_.branches_.size(); member-- > 1;) {
      const Branch& branch = found_.branches_[member];
      if (branch.is_grounded && branch.parent != member)
        joints()[branch.joint].in_loop = found_.branches_[branch.parent].is_grounded = true;
    }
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
      couplings(memory),
      starts(memory),
      entries(memory),
      of_body_(memory),
      link_contacts_(memory),
      vertices_(memory),
      trains_(memory),
      next_ends_(memory),
      branches_(memory),
      nodes_(memory),
      first_on_piece_(memory),
      coupled_(memory),
      place_of_link_(memory),
      coupling_order_(memory) {}

void Articulations::find(JointList& list, const JointStore& store, const Bodies& bodies) {
  all.clear();
  members.clear();
  joints.clear();
  couplings.clear();
  starts.clear();
  entries.clear();
  Finder(*this, list, store, bodies).find();
  of_body_.assign(all.empty() ? 0 : bodies.awake_count, none);
  link_contacts_.assign(std::ranges::any_of(all, &Articulation::has_servos) ? bodies.awake_count : 0, {});
  bodies_ = &bodies;
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (all[i].is_mesh) continue;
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
  if (link_contacts_.empty() || (a != b && place_of(a) == place_of(b))) return;
  for (const auto& [link, other] : {std::pair(a, b), {b, a}}) {
    if (place_of(link) == none) continue;
    if (a == b) return std::atomic_ref(link_contacts_[link].is_on_ground).store(true, std::memory_order_relaxed);
    const float mass = 1 / bodies_->velocities[other].inverse_mass;
    const std::atomic_ref heaviest(link_contacts_[link].heaviest);
    float seen = heaviest.load(std::memory_order_relaxed);
    while (seen < mass && !heaviest.compare_exchange_weak(seen, mass, std::memory_order_relaxed)) {
    }
  }
}

void Articulations::forget_contacts() {
  for (Articulation& articulation : all) articulation.touches = 0;
  std::ranges::fill(link_contacts_, LinkContacts{});
}

}  // namespace scree
