#pragma once

#include "model/joints/joint_list.hpp"

namespace scree {

/// How many equations a link has in an articulation.
std::uint32_t axis_count(BatchKind kind);

/// Works out the sparsity pattern of the factor of the articulation whose joints were listed last, in the order of
/// elimination. Meanwhile its couplings stand among its joints.
class Articulations::Pattern {
 public:
  Pattern(Articulations& found, Articulation& made, const JointList& list, const JointStore& store)
      : found_(found), made_(made), list_(list), store_(store) {}

  /// Takes the first of the articulation's couplings, or `none`. Returns false if the factorisation would cost too
  /// much.
  bool lay_out(std::uint32_t first_coupling);

 private:
  [[nodiscard]] std::span<ArticulationJoint> joints() const {
    return {found_.joints.data() + made_.joints.first, found_.joints.end()};
  }
  [[nodiscard]] bool is_coupling(const ArticulationJoint& joint) const {
    return joint.link != none && list_.links[joint.link].is_coupling();
  }
  /// Where a coupling's follower and leader are among the joints.
  [[nodiscard]] std::array<std::uint32_t, 2> places_coupled_by(std::uint32_t link) const;
  void note_places();
  void insert_couplings(std::uint32_t first);
  void list_joints_on_pieces();
  bool find_fill();
  void list_entries();
  void extract_couplings();

  Articulations& found_;
  Articulation& made_;
  const JointList& list_;
  const JointStore& store_;
};

}  // namespace scree
