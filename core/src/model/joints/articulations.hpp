// An articulation is a set of jointed bodies whose joints are solved together, by factoring one sparse matrix.
// This finds the articulations, orders their joints, and works out the sparsity pattern of each factor.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "dynamics/contacts/link.hpp"
#include "model/joints/joint_store.hpp"

namespace scree {

class JointList;

struct IndexRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - first; }
  template <class T>
  [[nodiscard]] std::span<const T> of(const Buffer<T>& all) const {
    return {all.data() + first, size()};
  }
};

/// All the joints of one body are coupled, so their cost would grow with the cube of their number. In the matrix, a
/// body with many is therefore a chain of equal pieces that are welded together, each with a few of the joints.
struct ArticulationMember {
  std::uint32_t jointed_body = 0;
  std::uint32_t pieces = 1;
  std::uint32_t first_joint = 0;  ///< of those that hold it, in the order of elimination
};

/// Indices count from the start of the articulation.
struct ArticulationJoint {
  std::uint32_t link = none;  ///< `none` for the weld between two pieces
  std::array<std::uint32_t, 2> members{};
  std::array<std::uint32_t, 2> pieces{};
  IndexRange axes;
  /// Whether it lies on a loop, which may close through the world or a locked axis. Only there can axes be redundant.
  bool in_loop = false;
};

struct ArticulationCoupling {
  std::array<std::uint32_t, 2> joints{};  ///< the follower and the leader, among the articulation's
  std::uint32_t axis = 0;
};

/// What a link touches outside its articulation.
struct LinkContacts {
  float heaviest = 0;  ///< kg, of the dynamic bodies
  bool is_on_ground = false;
};

struct Articulation {
  enum Touches : std::uint8_t {
    Passive = 1U << 0U,  ///< it touches itself or a static body, neither of which can give it energy
    Active = 1U << 1U,   ///< anything else
  };

  BodyIndex host = 0;  ///< the body in whose tile and island it is solved
  IndexRange members;
  IndexRange joints;  ///< in the order of elimination
  IndexRange couplings;
  IndexRange starts;          ///< for each axis and one more, where its entries begin among the articulation's
  IndexRange entries;         ///< for each axis, the later axes that it is coupled to, in rising order
  std::uint32_t touches = 0;  ///< in this step
  float gap = 0;              ///< the widest joint gap after any substep of this step, as a share of the joint's size
  bool is_easy = false;       ///< whether it would be iterated in a crowd
  bool is_withdrawn = false;  ///< whether it is known to be refined, so that this step need not solve it
  bool has_servos = false;
  /// If set, this is only the couplings of a mesh, whose joints are iterated. Each has two joints of its own and their
  /// four members, and there is no matrix.
  bool is_mesh = false;
};

class Articulations {
 public:
  explicit Articulations(Memory* memory);

  Buffer<Articulation> all;  ///< by tile
  Buffer<ArticulationMember> members;
  Buffer<ArticulationJoint> joints;
  Buffer<ArticulationCoupling> couplings;
  Buffer<std::uint32_t> starts;
  Buffer<std::uint32_t> entries;
  bool has_crowd = false;  ///< whether easy figures are iterated
  /// Set for a part of a step if the whole had a crowd. Its figures would otherwise change method as they are refined.
  bool is_part_of_crowd = false;

  /// Also sets `articulated` on the list's links and jointed bodies. The rest are solved by iteration: nets, whose
  /// factors would fill in, and large crowds of easy figures such as ragdolls, for which that costs a tenth as much.
  void find(JointList& list, const JointStore& store, const Bodies& bodies);
  [[nodiscard]] bool holds(BodyIndex index) const { return index < of_body_.size() && of_body_[index] != none; }
  [[nodiscard]] const Articulation& of(BodyIndex index) const { return all[of_body_[index]]; }
  /// Adds a contact to `touches`. Against a fixed body, pass the dynamic one's index twice. Any thread may call it.
  void note_contact(BodyIndex a, BodyIndex b, bool is_driven);
  void forget_contacts();
  /// In this step, for a link of an articulation that has servos.
  [[nodiscard]] const LinkContacts& contacts_of(BodyIndex index) const { return link_contacts_[index]; }

 private:
  class Finder;
  class Pattern;

  /// A jointed body in the graph of joints. The lowest vertex of each connected set also holds the set's totals.
  struct Vertex {
    std::uint32_t root = 0;
    std::uint32_t first_end = none;  ///< 2 × link + side
    std::uint32_t degree = 0;
    std::uint32_t member = none;

    std::uint32_t joints = 0;
    std::uint32_t bodies = 0;
    std::uint32_t ground = none;  ///< a stand-in, or else a body with locks
    float least_inverse_mass = unlimited;
    float most_inverse_mass = 0;
    bool is_easy = true;
  };

  /// By the root of each connected set, if there are couplings: the *train* of sets that those join.
  struct Train {
    std::uint32_t root = 0;
    std::uint32_t next_set = none;
    std::uint32_t first_coupling = none;  ///< a link, of a list that goes on through `next_ends_`
  };

  /// A member's place in the spanning tree.
  struct Branch {
    std::uint32_t parent = 0;
    std::uint32_t joint = 0;
    std::uint32_t piece = 0;
    bool is_grounded = false;
  };

  /// A joint's place in the elimination tree.
  struct Node {
    std::array<std::uint32_t, 4> next_on_piece{none, none, none, none};  ///< 4 × joint + side; a coupling has four
    std::uint32_t first_child = none;
    std::uint32_t sibling = none;
    std::uint32_t seen_by = none;
    IndexRange coupled;
  };

  Buffer<std::uint32_t> of_body_;       ///< the place in `all`, or `none`
  Buffer<LinkContacts> link_contacts_;  ///< by body index, if any articulation has servos
  const Bodies* bodies_ = nullptr;
  Buffer<Vertex> vertices_;
  Buffer<Train> trains_;
  Buffer<std::uint32_t> next_ends_;
  Buffer<Branch> branches_;
  Buffer<Node> nodes_;
  Buffer<std::uint32_t> first_on_piece_;
  Buffer<std::uint32_t> coupled_;
  Buffer<std::uint32_t> place_of_link_;  ///< among an articulation's joints, if there are couplings
  Buffer<std::uint64_t> coupling_order_;
};

}  // namespace scree
