// Measures the bodies' demands from the solver's result, before anything has moved.
#pragma once

#include <cstdint>
#include <span>

#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/refinement/demands.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/joints/joint_store.hpp"

namespace scree {

/// What a body is doing that its contacts may need a shorter step for. Most contacts are passed over by these alone.
enum Activity : std::uint8_t {
  Supported = 1U << 0U,  ///< it is neither falling nor being struck
  Turning = 1U << 1U,    ///< it turns while it is supported
  MayRock = 1U << 2U,    ///< it is turning, and is not in neutral balance on another dynamic body
  Curved = 1U << 3U,
  Travelling = 1U << 4U,  ///< fast enough to go past another body
  Spinning = 1U << 5U,    ///< fast enough, as the step began, to spoil a bounce
  Sinking = 1U << 6U,     ///< it presses on something, and yet falls almost freely
  JointedBullet = 1U << 7U,
};

struct MeasureInputs {
  const ShapeTable& shapes;
  const ContactStore& contacts;
  const JointStore& joints;
  const SolverState& solver;
  const Verdicts& verdicts;
  const StepParameters& step;

  [[nodiscard]] const ShapeRecord& shape_of(const Bodies& bodies, BodyIndex index) const {
    return shapes.records()[bodies.poses[index].shape];
  }
  [[nodiscard]] bool is_articulated(BodyIndex index) const { return solver.joints.articulations.holds(index); }

  /// Whether its joints are iterated, as in a crowd of figures or a mesh. Those lose more energy than a long step
  /// makes, and are too many to refine for anything but a gross sag.
  [[nodiscard]] bool is_in_crowd(const Bodies& bodies, BodyIndex index) const {
    return joints.size() != 0 && !is_articulated(index) && joints.holds(bodies.poses[index].slot);
  }

  /// Whether it is a centred capsule or cylinder.
  [[nodiscard]] bool is_roller(const Bodies& bodies, BodyIndex index) const;
  /// The length of a turn or spin about the body's principal axes, less what moves no surface.
  [[nodiscard]] float effective_turn(const Bodies& bodies, BodyIndex index, const Vec3& principal) const;
};

/// Raises the demands that come from pairs of bodies. `activities` has one more entry than there are awake bodies, for
/// all the others, and only the `wanted` ones are followed up. Returns whether any demand is now in excess.
bool measure_contacts(const MeasureInputs& in, std::span<std::uint8_t> activities, unsigned wanted, Bodies& bodies,
                      Team& team);

namespace SCREE_ISA {

/// Raises the solved bodies' demands to what this step has shown. Returns whether any is now in excess.
bool measure_demands(const MeasureInputs& in, Buffer<std::uint8_t>& activities, Bodies& bodies, Team& team);

}  // namespace SCREE_ISA
}  // namespace scree
