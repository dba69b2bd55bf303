#pragma once

#include <span>

#include "dynamics/solver/joints/articulated_coupling.hpp"

namespace scree {

/// The couplings of a mesh, whose joints are iterated. A coupling has up to four bodies, in any tiles, so it fits no
/// batch. It is iterated in the stages of the articulations instead, and is as soft as the mesh's joints. The batches
/// move the bodies.
class MeshCouplings {
 public:
  MeshCouplings(const Articulation& plan, const SolverContext& context, Arena& arena);

  /// These four mean what those of an `ArticulationSolver` do.
  void prepare(std::span<const Proxy> split_pieces);
  void solve(bool is_external);
  void advance();
  void finish();

 private:
  [[nodiscard]] std::span<ArticulatedBody> bodies_of(std::size_t coupling) const {
    return bodies_.subspan(4 * coupling, 4);
  }
  void place();
  /// Adds to the axis's impulse, and returns the change.
  double soft_change(ArticulatedAxis& axis) const;
  /// Gives each coupling the impulse that `change_of` returns for its axis.
  template <class Change>
  void pass(bool is_external, const Change& change_of);

  const Articulation& plan_;
  const SolverContext& context_;
  std::span<ArticulatedBody> bodies_;
  std::span<ArticulatedJoint> joints_;
  std::span<ArticulatedCoupling> couplings_;
  std::span<ArticulatedAxis> axes_;
};

}  // namespace scree
