// What each kind of joint measures. All are solved alike, from their axes and their positions along them.
//
// A geometry's linear axes come before its angular ones, and its first `rigid` axes are always locked at zero. Each
// of the others has one of the joint's drives.
#pragma once

#include <array>
#include <cstddef>

#include "model/joints/angles.hpp"
#include "model/joints/joint.hpp"

namespace scree::SCREE_ISA {

template <class T, std::size_t Linear, std::size_t Angular, bool WorldAxes>
struct JointAxes {
  static constexpr std::size_t linear = Linear;
  static constexpr std::size_t angular = Angular;
  static constexpr std::size_t count = Linear + Angular;
  /// Whether the linear axes are the world's, which need not be stored or multiplied by.
  static constexpr bool world_axes = WorldAxes;
  /// Whether the linear axes turn with the first body, whose arm then reaches to the second anchor.
  static constexpr bool carried = !WorldAxes && Linear == 3;

  std::array<T, count> position;
  [[no_unique_address]] std::array<Vector3<T>, WorldAxes ? 0 : Linear> along;
  [[no_unique_address]] std::array<Vector3<T>, Angular> about;

 protected:
  void hold_together(const Vector3<T>& gap) {
    position[0] = gap.x;
    position[1] = gap.y;
    position[2] = gap.z;
  }
};

/// A ball joint that turns freely.
template <class T>
struct PointGeometry : JointAxes<T, 3, 0, true> {
  static constexpr std::size_t rigid = 3;
  static constexpr std::array<std::size_t, 0> drives{};

  void place(const Vector3<T>& gap, const Quaternion<T>& /*first*/, const Quaternion<T>& /*second*/) {
    this->hold_together(gap);
  }
};

template <class T>
struct ConeGeometry : JointAxes<T, 3, 2, true> {
  static constexpr std::size_t rigid = 3;
  static constexpr std::array drives{twist_drive, cone_drive};

  void place(const Vector3<T>& gap, const Quaternion<T>& first, const Quaternion<T>& second) {
    this->hold_together(gap);
    const FramePair frames(first, second);
    const Swing swing(frames);
    this->about = {frames.twist_axis(), swing.axis};
    this->position[3] = frames.twist(this->position[3]);
    this->position[4] = swing.angle;
  }
};

/// A ball joint with a pose drive. That acts about the world's axes, and its positions are the rotation vector from its
/// target. Its speeds are the relative spin, which is the rate of those only near the target.
template <class T>
struct PosedGeometry : JointAxes<T, 3, 5, true> {
  static constexpr std::size_t rigid = 3;
  static constexpr std::array<std::size_t, 5> drives{0, 1, 2, twist_drive, cone_drive};

  Quaternion<T> target;  ///< of the second frame, in the first

  void place(const Vector3<T>& gap, const Quaternion<T>& first, const Quaternion<T>& second) {
    this->hold_together(gap);
    const Quaternion<T> error = second * inverse(first * target);
    const T sine = length(Vector3<T>{error.x, error.y, error.z});
    const T scale = times_sign(select(sine > 1e-6F, 2.0F * arctangent(sine, abs(error.w)) / sine, T(2.0F)), error.w);
    const FramePair frames(first, second);
    const Swing swing(frames);
    this->about = {Vector3<T>{1.0F, 0.0F, 0.0F}, Vector3<T>{0.0F, 1.0F, 0.0F}, Vector3<T>{0.0F, 0.0F, 1.0F},
                   frames.twist_axis(), swing.axis};
    this->position[3] = error.x * scale;
    this->position[4] = error.y * scale;
    this->position[5] = error.z * scale;
    this->position[6] = frames.twist(this->position[6]);
    this->position[7] = swing.angle;
  }
};

template <class T>
struct HingeGeometry : JointAxes<T, 3, 3, true> {
  static constexpr std::size_t rigid = 5;
  static constexpr std::array drives{twist_drive};

  void place(const Vector3<T>& gap, const Quaternion<T>& first, const Quaternion<T>& second) {
    this->hold_together(gap);
    const FramePair frames(first, second);
    this->about = {frames.first.y, frames.first.z, frames.twist_axis()};
    this->position[3] = dot(frames.across, frames.first.y);
    this->position[4] = dot(frames.across, frames.first.z);
    this->position[5] = frames.twist(this->position[5]);
  }
};

template <class T>
struct WeldGeometry : JointAxes<T, 3, 3, true> {
  static constexpr std::size_t rigid = 6;
  static constexpr std::array<std::size_t, 0> drives{};

  void place(const Vector3<T>& gap, const Quaternion<T>& first, const Quaternion<T>& second) {
    this->hold_together(gap);
    const Quaternion<T> error = second * inverse(first);
    const T twice = times_sign(T(2.0F), error.w);
    this->about = {Vector3<T>{1.0F, 0.0F, 0.0F}, Vector3<T>{0.0F, 1.0F, 0.0F}, Vector3<T>{0.0F, 0.0F, 1.0F}};
    this->position[3] = error.x * twice;
    this->position[4] = error.y * twice;
    this->position[5] = error.z * twice;
  }
};

template <class T>
struct DistanceGeometry : JointAxes<T, 1, 0, false> {
  static constexpr std::size_t rigid = 0;
  static constexpr std::array drives{slide_drive};

  void place(const Vector3<T>& gap, const Quaternion<T>& /*first*/, const Quaternion<T>& /*second*/) {
    this->position[0] = length(gap);
    this->along[0] = select(this->position[0] > 0.0F, gap * (1.0F / this->position[0]), Vector3<T>{0.0F, 1.0F, 0.0F});
  }
};

/// A generic joint or a slider.
template <class T>
struct SixAxisGeometry : JointAxes<T, 3, 3, false> {
  static constexpr std::size_t rigid = 0;
  static constexpr std::array<std::size_t, 6> drives{0, 1, 2, 3, 4, 5};

  void place(const Vector3<T>& gap, const Quaternion<T>& first, const Quaternion<T>& second) {
    const FramePair frames(first, second);
    const auto& [x, y, z] = frames.first;
    const Swing swing(frames);
    this->along = {x, y, z};
    this->about = {frames.twist_axis(), swing.gradient(y, frames), swing.gradient(z, frames)};
    this->position = {dot(x, gap),    dot(y, gap),   dot(z, gap), frames.twist(this->position[3]),
                      swing.about(y), swing.about(z)};
  }
};

}  // namespace scree::SCREE_ISA
