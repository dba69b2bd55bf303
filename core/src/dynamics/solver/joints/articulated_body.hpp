#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/joints/symmetric.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/bodies/validity.hpp"

namespace scree {

using Quatd = Quaternion<double>;

/// A velocity or a change in one, in world axes. The angular part is √I ω, as for a jointed body; for a fixed body it
/// is ω.
struct Motion6 {
  Vec3d linear;
  Vec3d angular;

  friend Motion6 operator+(const Motion6& a, const Motion6& b) { return {a.linear + b.linear, a.angular + b.angular}; }
  friend Motion6 operator-(const Motion6& a, const Motion6& b) { return {a.linear - b.linear, a.angular - b.angular}; }
  friend Motion6 operator*(const Motion6& a, double s) { return {a.linear * s, a.angular * s}; }
  friend double dot(const Motion6& a, const Motion6& b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }
};

struct BodyPose {
  Quatd orientation;
  Vec3d shift;  ///< of the centre, since the step began
};

/// The stiffness with which joint tension resists a body's sideways motion, times the substep squared.
struct GeometricStiffness {
  Matrix3d turning;    ///< in the units of `Motion6`, where the inertia is the identity
  double sliding = 0;  ///< over the mass
};

/// One member of an articulation, in doubles. Between the articulation's passes, gravity and contacts act on its
/// solver body, and `read` and `write` keep the two in step.
class ArticulatedBody {
 public:
  /// `split_pieces` are those of all the bodies that the solver has split among their contacts.
  ArticulatedBody(const ArticulationMember& member, std::span<const Proxy> split_pieces, const SolverContext& context);

  Position centre;  ///< of mass, when the step began
  /// In periodic space, the shift to the image that is joined to the first body, once that has been found.
  std::optional<Vec3d> unwrapping;
  BodyPose pose;
  BodyPose next;  ///< where `predict` last put it
  Motion6 velocity;
  Motion6 scratch;
  Motion6 last_change;       ///< of the velocity, through the last substep that has ended
  Motion6 external_impulse;  ///< what gravity and forces add in a substep
  Motion6 last_outside;      ///< `outside` for the last substep of the step
  Motion6 outside;           ///< what gravity and contacts have added in this substep
  GeometricStiffness stiffness;
  double inverse_mass = 0;  ///< zero for a fixed body
  double pieces = 1;        ///< as in `ArticulationMember`

  /// Where its centre is now, from where the first body's began the step.
  [[nodiscard]] Vec3d place_from(const ArticulatedBody& first) const {
    return ((unwrapping ? centre + *unwrapping : centre) - first.centre) + pose.shift;
  }
  [[nodiscard]] bool moves() const { return inverse_mass != 0; }
  [[nodiscard]] bool is_valid() const {
    return is_valid_rate(velocity.linear) && is_valid_rate(scaled(velocity.angular));
  }
  [[nodiscard]] bool is_free() const { return moves() && !has_locks_; }
  /// The principal axes in the world, each times the root of its moment, or zero if it is locked.
  [[nodiscard]] std::array<Vec3d, 3> inertia_axes() const;
  /// Multiplies by √I: takes a spin to the angular part of a `Motion6`, or that to an angular momentum.
  [[nodiscard]] Vec3d unscaled(const Vec3d& v) const;
  /// Divides by √I: takes a torque to the units of `Motion6`, or the angular part of a `Motion6` to a spin.
  [[nodiscard]] Vec3d scaled(const Vec3d& v) const { return inverse_root_ * v; }

  [[nodiscard]] Motion6 response(const Motion6& impulse) const {
    return yielded({scale(impulse.linear, mobility_), impulse.angular});
  }
  void apply(const Motion6& impulse) {
    const Motion6 change{scale(impulse.linear, mobility_), impulse.angular};
    gained_ = gained_ + change;
    velocity = velocity + yielded(change);
  }

  /// Integrates the geometric stiffness implicitly, as far as an explicit substep would be unstable.
  void steady();
  /// Exempts the velocity gained so far in this substep from `steady`.
  void keep_gains() { kept_ = kept_ + std::exchange(gained_, {}); }
  /// Whether `stiffness` has outgrown what `steady` last allowed for.
  [[nodiscard]] bool is_unsteady() const;

  /// The work that `steady` has done in this substep.
  [[nodiscard]] double steadying_work() const;
  /// The mean of the velocities before and after this substep's impulses.
  [[nodiscard]] Motion6 mean_velocity() const { return velocity - (kept_ + yielded(gained_)) * 0.5; }
  /// For two velocities. Half of one's product with itself is its kinetic energy.
  [[nodiscard]] double product(const Motion6& a, const Motion6& b) const {
    return moves() ? dot(a.linear, b.linear) / inverse_mass + dot(a.angular, b.angular) : 0;
  }

  /// Goes back to the velocity that it began the step with.
  void restart();

  /// Reads the change in the solver body's velocity since the last `read` or `write`, and returns it.
  Motion6 read(const SolverBodies& solver);
  /// With `is_external`, the change does not count among the impulses that warm-start the next substep.
  void write(SolverBodies& solver, bool is_external);

  /// Sets `next` to where one substep of free flight leads.
  void predict(double substep);
  /// Moves `next` and the solver body, and leaves the velocity alone.
  void displace(const Motion6& displacement, SolverBodies& solver);
  /// Goes to `next`. Returns the energy that this adds, which is all error.
  double advance(double substep, SolverBodies& solver);
  /// Stores the pose in the `JointList`, for `settle_joints`.
  void store(JointList& list) const;
  /// For a body that batches move: takes its pose from there.
  void follow(const JointList& list);

 private:
  [[nodiscard]] Motion6 yielded(const Motion6& change) const {
    return is_steadied_ ? Motion6{change.linear * linear_yield_, angular_yield_ * change.angular} : change;
  }
  [[nodiscard]] Motion6 solver_velocity(const SolverBodies& solver) const;
  [[nodiscard]] Vec3d as_displacement(const Vec3d& turn) const;
  void add_to(Buffer<Twist>& twists, const Motion6& change) const;

  std::uint32_t jointed_body_;
  std::uint32_t body_;
  std::span<const Proxy> split_body_;  ///< empty unless it is split
  bool tumbles_ = false;
  bool has_locks_ = false;
  bool is_steadied_ = false;
  Vec3d mobility_;  ///< the inverse mass along each axis
  Quatd principal_;
  Vec3d roots_{1, 1, 1};
  Basis<double> solver_axes_{};
  Matrix3d inverse_root_{1, 1, 1};  ///< of the inertia in world axes

  Vec3d tumbled_;  ///< the angular velocity at `next`
  Motion6 seen_;   ///< the solver body's velocity, when last read or written
  Motion6 first_velocity_;
  Motion6 kept_;    ///< what a bounce has added in this substep
  Motion6 gained_;  ///< what this substep's impulses would add to the velocity, but for `steady`
  double linear_yield_ = 1;
  Matrix3d angular_yield_{1, 1, 1};
};

}  // namespace scree
