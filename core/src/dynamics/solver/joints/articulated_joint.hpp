#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "dynamics/solver/joints/articulated_body.hpp"
#include "dynamics/solver/joints/axis_law.hpp"
#include "model/joints/servo.hpp"

namespace scree {

/// The two bodies that an axis acts on.
struct AxisEnds {
  std::array<Motion6, 2> jacobian{};  ///< for each body, with its sign
  std::array<ArticulatedBody*, 2> bodies{};
  std::array<std::uint32_t, 2> pieces{};
};

/// One equation of an articulation.
struct ArticulatedAxis : AxisEnds {
  /// How an axis takes part when the servos' burdens are found.
  enum class Weighing : std::uint8_t { Free, Held, Yielding };

  explicit ArticulatedAxis(const AxisLaw& axis_law) : law(axis_law) {}

  const AxisEnds* more = nullptr;  ///< a coupling's other two. A piece that comes twice has one Jacobian of zero.
  AxisLaw law;
  Vec3d about;      ///< zero for a linear axis
  double size = 1;  ///< what errors are measured against: the joint's extent, or a radian
  Elasticity elasticity;

  double position = 0;
  double next_position = 0;
  double impulse = 0;  ///< in this substep so far
  /// The bodies move along arcs, so the mean speed through the substep is this much more than that at its start.
  double curvature = 0;
  double arrival = 0;     ///< how much more the speed at its start is than the mean through the substep before
  double last_speed = 0;  ///< that mean
  double last_impulse = 0;
  double response = 0;     ///< the speed that a unit impulse gives, with no other axis held
  bool is_pinned = false;  ///< held while errors are taken out, whatever its law
  Weighing weighing = Weighing::Held;
  ServoBurden burden;

  /// Calls visit(body, Jacobian, piece) for each end.
  template <class Visit>
  void for_each_end(const Visit& visit) const {
    const auto both = [&](const AxisEnds& ends) {
      for (std::size_t side = 0; side < 2; ++side) visit(*ends.bodies[side], ends.jacobian[side], ends.pieces[side]);
    };
    both(*this);
    if (more != nullptr) both(*more);
  }

  /// The speed along the axis if the bodies had these velocities.
  [[nodiscard]] double speed_from(Motion6 ArticulatedBody::*velocity) const {
    const auto part = [&](const AxisEnds& ends) {
      return dot(ends.jacobian[0], ends.bodies[0]->*velocity) + dot(ends.jacobian[1], ends.bodies[1]->*velocity);
    };
    return more == nullptr ? part(*this) : part(*this) + part(*more);
  }

  [[nodiscard]] double speed() const { return speed_from(&ArticulatedBody::velocity) + curvature; }

  /// Gives the bodies an impulse that the law does not count.
  void push(double amount) const {
    for_each_end([&](ArticulatedBody& body, const Motion6& along, std::uint32_t) {
      if (body.moves()) body.apply(along * amount);
    });
  }

  void add_impulse(double change) {
    if (change == 0) return;
    impulse += change;
    push(change);
  }
};

/// One joint of an articulation: its geometry, and what it keeps between steps.
class ArticulatedJoint {
 public:
  /// Makes the joint's axes in `all_axes`.
  ArticulatedJoint(const ArticulationJoint& plan, std::span<ArticulatedBody> bodies,
                   std::span<ArticulatedAxis> all_axes, const SolverContext& context);

  /// Finds the axes and the positions along them, at the bodies' poses.
  void place() { locate(&ArticulatedBody::pose); }
  /// Finds the positions alone, at the bodies' next poses.
  void measure() { locate(&ArticulatedBody::next); }

  /// Sets its servos and its pose drive for a substep whose laws have been started.
  void steer(const SolverContext& context) const;
  /// The axis that has one of the joint's drives.
  [[nodiscard]] const ArticulatedAxis& axis_of(std::size_t drive) const;
  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] const std::array<ArticulatedBody*, 2>& bodies() const { return bodies_; }
  [[nodiscard]] const Image& image() const { return image_; }

  /// Raises the tension used for geometric stiffness to the present one. Returns whether it rose by much.
  bool note_pull(double substep);
  void forget_pull() { pull_ = 0; }
  /// Adds to its bodies' `stiffness`.
  void stiffen(double substep);
  /// Counts the axes' impulses towards the step's reaction.
  void end_substep();
  /// Counts a coupling's impulse along one of them too.
  void add_to_reaction(const ArticulatedAxis& axis, double impulse);
  /// For a joint of a mesh: adds that alone to what its batch has stored.
  void add_reaction_to_store(const SolverContext& context) const;

  /// Accounts for the impulses that springs and motors applied in advance, at the end of the last step.
  void resume_drives(const SolverContext& context) const;
  /// Gives the share of the springs' and motors' impulses that the integrator wants after the bodies have moved.
  void accelerate_late(const SolverContext& context) const;
  /// For the last substep.
  void store_forces(const SolverContext& context) const;
  /// Call after the last substep. Stores the impulses that the springs have applied since.
  void store_advances(const SolverContext& context) const;
  /// Also keeps a part of the articulation's excess energy.
  void store_reaction(double excess, const SolverContext& context) const;
  [[nodiscard]] double stored_excess(const SolverContext& context) const;
  [[nodiscard]] bool is_real() const { return index_ != none; }

  /// Adds to its bodies' `scratch` an impulse like a damper's, in proportion to how they swing against each other.
  void add_drag() const;

 private:
  void locate(BodyPose ArticulatedBody::*when);
  template <class Geometry>
  void locate(BodyPose ArticulatedBody::*when);
  void make_elastic(const std::array<double, 2>& arms, const StepParameters& step) const;
  void choose_weighing(const Joint& joint, bool in_loop, const SolverContext& context) const;
  [[nodiscard]] Vec3d linear_impulse() const;
  /// An axis's place in `JointLoad::forces`.
  [[nodiscard]] std::size_t slot_of(std::size_t axis) const;

  std::span<ArticulatedAxis> axes_;
  std::array<ArticulatedBody*, 2> bodies_;
  std::uint32_t index_ = none;  ///< in the store; `none` for the weld between two pieces of one body
  BatchKind kind_ = BatchKind::Welds;
  std::span<const std::size_t> drives_;  ///< of the last axes
  Image image_;                          ///< of the second body
  std::array<Vec3d, 2> local_arms_{};
  std::array<Quatd, 2> frames_{};
  Quatd pose_target_;
  double substep_ = 0;
  std::array<Vec3d, 2> arms_{};
  double pull_ = 0;  ///< the greatest recent force
  double steadied_pull_ = 0;
  Vec3d total_impulse_;
  Vec3d total_angular_impulse_;
};

}  // namespace scree
