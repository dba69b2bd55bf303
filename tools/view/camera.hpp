#pragma once

#include "scree/queries.hpp"

namespace scree::tools::view {

/// The shortest turn that takes +y to a unit vector.
Quat turn_from_y(const Vec3& direction);

/// A place in a picture: y is −1 at the bottom and 1 at the top, and x is on the same scale.
struct ScreenPoint {
  float x = 0;
  float y = 0;
};

/// A box that stands on the ground.
struct Extent {
  Position centre;
  Vec3 half;  ///< along the axes of the ground's frame
};

/// Circles a target. It looks along its own −z.
struct Camera {
  static constexpr float focal_length = 3;  ///< in half heights of the picture: a view of 37°
  static constexpr float steepest_pitch = 1.55F;

  Quat ground;  ///< turns +y to the scene's up
  Position target;
  float yaw = 0.6F;  ///< rad
  float pitch = 0.42F;
  float distance = 10;

  [[nodiscard]] Vec3 up() const { return rotate(ground, {0, 1, 0}); }
  /// The orientation without the pitch.
  [[nodiscard]] Quat heading() const { return ground * axis_angle({0, 1, 0}, yaw); }
  [[nodiscard]] Quat orientation() const { return heading() * axis_angle({1, 0, 0}, -pitch); }
  [[nodiscard]] Vec3 forward() const { return rotate(orientation(), {0, 0, -1}); }
  [[nodiscard]] Position eye() const { return target - vector_cast<double>(forward() * distance); }
  /// Its direction has unit length.
  [[nodiscard]] Ray ray_through(ScreenPoint point) const;
  /// What is seen at a point, `depth` metres ahead.
  [[nodiscard]] Position point_at(ScreenPoint point, float depth) const;

  /// These two take how far the cursor has moved.
  void orbit(ScreenPoint move);
  void pan(ScreenPoint move);
  void zoom(float notches);
  /// Comes as near as it can with the whole box in a picture whose width over its height is `aspect`.
  void frame(const Extent& extent, float aspect);
};

}  // namespace scree::tools::view
