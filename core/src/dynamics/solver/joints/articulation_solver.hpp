#pragma once

#include <algorithm>
#include <span>

#include "dynamics/solver/joints/articulated_coupling.hpp"
#include "dynamics/solver/joints/backstop.hpp"
#include "dynamics/solver/joints/mesh_couplings.hpp"
#include "dynamics/solver/joints/sparse_ldl.hpp"

namespace scree {

/// Takes one articulation through a step. Its passes solve all its joints at once, with their springs, motors and
/// limits, for whatever gravity and contacts have done to its bodies meanwhile. On a tree each takes linear time.
///
/// The method is RATTLE (Andersen, 1983): impulses act along the axes at the start of a substep, and are those with
/// which the joints hold at its end. So energy does not drift, and momentum and angular momentum are kept.
class ArticulationSolver {
 public:
  ArticulationSolver(Articulation& plan, const SolverContext& context, Arena& arena);

  /// Call once its bodies are loaded, and those of high degree are split into these pieces.
  void prepare(std::span<const Proxy> split_pieces);
  /// Makes the velocities satisfy the joints. `is_external` must be false between the two halves of `accelerate`, when
  /// the free velocities must not change.
  void solve(bool is_external);
  /// Solves once more, and moves the bodies through the substep. It must come just before the solver bodies move.
  void advance(bool last);
  /// After the last substep, makes the velocities agree with the joints where they now are, and stores the results.
  void finish();

 private:
  /// Whether no body is fixed or locked. If any is, the first one is. A loop round a periodic box cannot turn freely.
  [[nodiscard]] bool is_free() const { return bodies_[0].is_free() && !winds_round_box_; }
  void unwrap_bodies();
  template <class Visit>
  void for_each_touch(const Visit& visit) const;
  void lay_out_matrix(Arena& arena);
  void start_substep();
  void steer();
  void steady_for_bounce();
  bool read_bodies();
  void find_stiffness();
  template <class TakesPart, class Response>
  void assemble(const TakesPart& takes_part, const Response& response_of);
  static double inverse_pivot(const ArticulatedAxis& axis, double pivot);
  void factor();
  void settle();
  bool follow_laws(bool only_one);
  bool raise_steadying();
  void predict();
  void measure();
  void follow_arcs();
  bool close_gaps();
  void release_backstops();
  void gather_impulses();

  // In articulation_servos.cpp.
  void add_carried_masses();
  void weigh_servos();

  // In articulation_balance.cpp.
  [[nodiscard]] Motion6 momenta_of(const ArticulatedBody& body, const Motion6& velocity) const;
  void note_momenta();
  void set_rigid_motion(const Motion6& momenta);
  void restore_momenta();
  [[nodiscard]] double kinetic_norm() const;
  void count_work();
  void count_stretch();
  void count_contacts(double substeps);
  void count_projection();
  [[nodiscard]] bool is_unpowered() const;
  [[nodiscard]] double total_energy() const;
  void audit_excess();
  void note_waver();
  bool take_back_runaway();
  void restart();
  [[nodiscard]] double weight() const;
  [[nodiscard]] double energy_of_lift() const;
  [[nodiscard]] double energy_of_sag() const;
  void remove_excess();
  double take_energy(double wanted, double most_times);

  Articulation& plan_;
  const SolverContext& context_;
  double substep_;
  std::span<ArticulatedBody> bodies_;
  std::span<ArticulatedJoint> joints_;
  std::span<ArticulatedCoupling> couplings_;
  std::span<Backstop> backstops_;
  MeshCouplings* mesh_ = nullptr;    ///< if the plan is a mesh's, this does all the work
  std::span<ArticulatedAxis> axes_;  ///< the backstops', and then the joints' and the couplings'
  std::span<double> values_;         ///< one for each axis
  SparseLdl matrix_;
  double excess_ = 0;      ///< the energy that the method has made, or lost, and not yet taken back
  double first_norm_ = 0;  ///< `kinetic_norm` when the step began
  double budget_ = 0;      ///< `total_energy` when the step began, less the excess then
  Motion6 momenta_;        ///< if it is free: those that it began with, and what has acted on it since
  bool has_advanced_ = false;
  bool is_factored_ = false;
  bool is_bouncing_ = false;
  bool is_settled_ = false;
  bool has_weighed_ = false;
  bool winds_round_box_ = false;
};

/// The matrix is J M⁻¹ Jᵀ: the speed along each axis that a unit impulse along another gives. response_of(body,
/// impulse) is the change in a body's velocity.
template <class TakesPart, class Response>
void ArticulationSolver::assemble(const TakesPart& takes_part, const Response& response_of) {
  std::ranges::fill(matrix_.entries, 0);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    ArticulatedAxis& axis = axes_[i];
    const auto add_end = [&](const ArticulatedBody& body, const Motion6& jacobian, std::uint32_t piece) {
      if (!body.moves()) return;
      const Motion6 response = response_of(body, jacobian) * body.pieces;
      axis.response += dot(response, jacobian);
      for (std::uint32_t entry = matrix_.starts[i]; entry < matrix_.starts[i + 1]; ++entry) {
        const ArticulatedAxis& other = axes_[matrix_.columns[entry]];
        const AxisEnds& ends =
            other.more == nullptr || other.pieces[0] == piece || other.pieces[1] == piece ? other : *other.more;
        const std::size_t shared = ends.pieces[0] == piece ? 0 : 1;
        if (ends.pieces[shared] == piece && takes_part(other))
          matrix_.entries[entry] += dot(response, ends.jacobian[shared]);
      }
    };
    axis.response = 0;
    if (takes_part(axis)) axis.for_each_end(add_end);
    matrix_.diagonal[i] = axis.response;
  }
}

}  // namespace scree
