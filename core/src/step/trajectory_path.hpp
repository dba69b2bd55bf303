// Where a trajectory has its body at any time.
#pragma once

#include <optional>
#include <span>

#include "model/bodies/body_records.hpp"
#include "scree/equipment.hpp"

namespace scree {

/// A trajectory under way, without its keyframes.
struct Progress {
  Trajectory trajectory;
  TargetPose start;
  double time = 0;  ///< s since then
};

class TrajectoryPath {
 public:
  /// `centre` is the body's centre of mass, in the frame of its shape.
  TrajectoryPath(const Progress& progress, std::span<const Keyframe> keyframes, const Vec3& centre);

  [[nodiscard]] BodyState state_at(double time) const;
  /// With the steady velocities that take the body to where it is `dt` later.
  [[nodiscard]] BodyState state_through(double time, float dt) const;

  /// rad/s: how fast it turns, or its phase advances.
  [[nodiscard]] double angular_rate() const;
  /// If steady velocities cannot follow it through this time: how far a body of this bounding radius may then stray.
  [[nodiscard]] std::optional<double> straying(double time, float dt, float radius) const;

 private:
  struct Placement {
    Position origin;
    Quaternion<double> orientation;
    Position velocity;  ///< of the origin
    Position spin;
  };

  /// The starting pose is keyframe 0.
  [[nodiscard]] Keyframe keyframe(std::size_t number) const;
  [[nodiscard]] std::size_t keyframe_after(double own_time) const;
  [[nodiscard]] double within_keyframes(double time) const;
  [[nodiscard]] Placement between_keyframes(double time) const;
  [[nodiscard]] double angle_at(double time) const;
  [[nodiscard]] Placement placement_at(double time) const;
  [[nodiscard]] static BodyState state_from(const Placement& placement, const Vec3& velocity, const Vec3& spin);

  const Trajectory& law_;
  const TargetPose& start_;
  std::span<const Keyframe> keyframes_;
  Position centre_;
  Position axis_;
  double pulsation_;  ///< rad/s
};

}  // namespace scree
