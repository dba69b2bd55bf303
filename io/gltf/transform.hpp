// Nodes' transforms, which may scale, mirror and shear, and the rigid poses within them.
#pragma once

#include <array>
#include <cstddef>

#include "scree/math.hpp"

namespace scree::tools::gltf {

using Rotation = Quaternion<double>;
using Axes = std::array<Position, 3>;

inline constexpr Axes unit_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

template <class To, class From>
Quaternion<To> rotation_cast(const Quaternion<From>& q) {
  return normalized(
      Quaternion<To>{static_cast<To>(q.x), static_cast<To>(q.y), static_cast<To>(q.z), static_cast<To>(q.w)});
}

template <class T>
std::array<T, 3> components(const Vector3<T>& v) {
  return {v.x, v.y, v.z};
}

struct Pose {
  Position position;
  Rotation orientation;
};

/// `pose` as `frame` sees it.
Pose relative(const Pose& frame, const Pose& pose);

/// Takes p to origin + p.x axes[0] + p.y axes[1] + p.z axes[2].
struct Transform {
  Axes axes = unit_axes;
  Position origin;

  static Transform of(const Pose& pose, const Position& scale = {1, 1, 1});

  [[nodiscard]] Position direction(const Position& v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  [[nodiscard]] Position point(const Position& p) const { return origin + direction(p); }
  [[nodiscard]] bool is_mirror() const { return dot(axes[0], cross(axes[1], axes[2])) < 0; }
  /// Of the longest axis.
  [[nodiscard]] double size() const;
  /// In floats, and without the traces that rotating there and back leaves, so that copies of one thing compare equal.
  [[nodiscard]] Transform rounded() const;

  /// b, followed by a.
  friend Transform operator*(const Transform& a, const Transform& b);
  friend bool operator==(const Transform&, const Transform&) = default;
};

/// The same transform, giving its results in `frame`.
Transform relative(const Pose& frame, const Transform& transform);

/// The rotation that takes x, y and z along three axes of any length. Where they are sheared or one has no length,
/// the longer axes take priority.
Rotation rotation_along(const Axes& axes);

}  // namespace scree::tools::gltf
