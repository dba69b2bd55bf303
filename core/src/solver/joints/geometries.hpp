// What each kind of joint measures. All are solved alike, from their axes and their positions along them.
//
// A geometry's linear axes come before its angular ones, and its first `rigid` axes are always locked at zero. Each
// of the others has one of the joint's drives.
#pragma once

#include <array>
#include <cstddef>

#include "joints/angles.hpp"
#include "joints/joint.hpp"

namespace scree::SCREE_ISA {

template <std::size_t Linear, std::size_t Angular, bool WorldAxes>
struct JointAxes {
  static constexpr std::size_t linear = Linear;
  static constexpr std::size_t angular = Angular;
  static constexpr std::size_t count = Linear + Angular;
  /// Whether the linear axes are the world's, which need not be stored or multiplied by.
  static constexpr bool world_axes = WorldAxes;
  /// Whether the linear axes turn with the first body, whose arm then reaches to the second anchor.
  static constexpr bool carried = !WorldAxes && Linear == 3;

  std::array<Lanes, count> position;
  [[no_unique_address]] std::array<WideVec3, WorldAxes ? 0 : Linear> along;
  [[no_unique_address]] std::array<WideVec3, Angular> about;

 protected:
  void hold_together(const WideVec3& gap) {
    position[0] = gap.x;
    position[1] = gap.y;
    position[2] = gap.z;
  }
};

/// A ball joint that turns freely.
struct PointGeometry : JointAxes<3, 0, true> {
  static constexpr std::size_t rigid = 3;
  static constexpr std::array<std::size_t, 0> drives{};

  void place(const WideVec3& gap, const WideQuat& /*first*/, const WideQuat& /*second*/) { hold_together(gap); }
};

struct ConeGeometry : JointAxes<3, 2, true> {
  static constexpr std::size_t rigid = 3;
  static constexpr std::array drives{twist_drive, cone_drive};

  void place(const WideVec3& gap, const WideQuat& first, const WideQuat& second) {
    hold_together(gap);
    const FramePair frames(first, second);
    const Swing swing(frames);
    about = {frames.twist_axis(), swing.axis};
    position[3] = frames.twist(position[3]);
    position[4] = swing.angle;
  }
};

struct HingeGeometry : JointAxes<3, 3, true> {
  static constexpr std::size_t rigid = 5;
  static constexpr std::array drives{twist_drive};

  void place(const WideVec3& gap, const WideQuat& first, const WideQuat& second) {
    hold_together(gap);
    const FramePair frames(first, second);
    about = {frames.first.y, frames.first.z, frames.twist_axis()};
    position[3] = dot(frames.across, frames.first.y);
    position[4] = dot(frames.across, frames.first.z);
    position[5] = frames.twist(position[5]);
  }
};

struct WeldGeometry : JointAxes<3, 3, true> {
  static constexpr std::size_t rigid = 6;
  static constexpr std::array<std::size_t, 0> drives{};

  void place(const WideVec3& gap, const WideQuat& first, const WideQuat& second) {
    hold_together(gap);
    const WideQuat error = second * inverse(first);
    const Lanes twice = times_sign(2.0F, error.w);
    about = {broadcast(Vec3{1, 0, 0}), broadcast(Vec3{0, 1, 0}), broadcast(Vec3{0, 0, 1})};
    position[3] = error.x * twice;
    position[4] = error.y * twice;
    position[5] = error.z * twice;
  }
};

struct DistanceGeometry : JointAxes<1, 0, false> {
  static constexpr std::size_t rigid = 0;
  static constexpr std::array drives{slide_drive};

  void place(const WideVec3& gap, const WideQuat& /*first*/, const WideQuat& /*second*/) {
    position[0] = length(gap);
    along[0] = select(position[0] > 1e-15F, gap * (1.0F / position[0]), broadcast(Vec3{0, 1, 0}));
  }
};

/// A generic joint or a slider.
struct SixAxisGeometry : JointAxes<3, 3, false> {
  static constexpr std::size_t rigid = 0;
  static constexpr std::array<std::size_t, 6> drives{0, 1, 2, 3, 4, 5};

  void place(const WideVec3& gap, const WideQuat& first, const WideQuat& second) {
    const FramePair frames(first, second);
    const auto& [x, y, z] = frames.first;
    const Swing swing(frames);
    along = {x, y, z};
    about = {frames.twist_axis(), swing.gradient(y, frames), swing.gradient(z, frames)};
    position = {dot(x, gap), dot(y, gap), dot(z, gap), frames.twist(position[3]), swing.about(y), swing.about(z)};
  }
};

}  // namespace scree::SCREE_ISA
