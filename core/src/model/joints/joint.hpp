// What is kept of a joint from step to step.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "model/bodies/bodies.hpp"
#include "scree/joints.hpp"

namespace scree {

constexpr float unlimited = std::numeric_limits<float>::infinity();

/// In the order of `JointKind`.
enum class JointType : std::uint8_t { Ball, Hinge, Slider, Fixed, Distance, Generic };

/// The limits, motor and spring of one axis, in groups of four floats. A servo or a pose drive is a motor with no speed
/// here, which the solver steers by the joint's `JointControl`.
struct alignas(16) Drive {
  float low = -unlimited;
  float high = unlimited;
  float speed = 0;
  float max_force = 0;

  float stiffness = 0;
  float damping = 0;
  float target = 0;
  float start = 0;  ///< the position when the joint was added

  float motor_force = 0;  ///< in the last substep
  float spring_force = 0;
  float position = 0;          ///< after the last step; angles are unwrapped against this
  float earlier_position = 0;  ///< before the last solve, in case that is undone

  [[nodiscard]] bool is_powered() const { return max_force != 0 || stiffness != 0 || damping != 0; }
  [[nodiscard]] bool is_idle() const { return low == -unlimited && high == unlimited && !is_powered(); }
  /// Whether the motor has a speed, and is further than `slop` from the limit that it drives towards.
  [[nodiscard]] bool is_running(float slop) const {
    return max_force > 0 && low < high &&
           ((speed > 0 && position + slop < high) || (speed < 0 && position - slop > low));
  }

  friend bool operator==(const Drive&, const Drive&) = default;
};

/// Along the x, y and z of a joint's frame, and then about them.
using Drives = std::array<Drive, 6>;
constexpr std::size_t slide_drive = 0;  ///< also a distance joint's
constexpr std::size_t twist_drive = 3;
constexpr std::size_t cone_drive = 4;   ///< of a ball joint
constexpr std::size_t pose_drives = 3;  ///< a ball joint's first, which act about the world's axes

struct Servo {
  float target = 0;
  float max_speed = 0;

  friend bool operator==(const Servo&, const Servo&) = default;
};

/// position = ratio × the leader's position + offset.
struct Coupling {
  std::uint32_t leader = none;
  std::uint8_t drive = 0;
  std::uint8_t leader_drive = 0;
  double ratio = 1;
  double offset = 0;

  friend bool operator==(const Coupling&, const Coupling&) = default;
};

/// What few joints have. The flags of a `Joint` say which parts hold anything.
struct JointControl {
  std::array<Servo, 6> servos{};
  Quat pose;  ///< these three are as in `JointPoseDrive`
  float pose_stiffness = 0;
  float pose_damping = 0;
  Coupling coupling;
  /// The joints that follow one leader are a list, by ascending index.
  std::uint32_t first_follower = none;
  std::uint32_t next_follower = none;

  friend bool operator==(const JointControl&, const JointControl&) = default;
};

/// The part of a joint that every step reads and writes.
struct alignas(64) JointLoad {
  /// Along each of its axes, in the last substep. In an articulation, the last is the greatest recent force.
  std::array<float, 8> forces{};
  /// In an articulation, the places in `forces` after those of the axes.
  static constexpr std::size_t excess_slot = 6;
  static constexpr std::size_t pull_slot = 7;
  Vec3 force;  ///< these two are its `JointReaction`
  float break_force = unlimited;
  Vec3 torque;
  float break_torque = unlimited;

  [[nodiscard]] bool is_overloaded() const {
    return dot(force, force) > break_force * break_force || dot(torque, torque) > break_torque * break_torque;
  }
};

struct Joint {
  /// The joint's axes and anchor on each body, in the frame of that body's shape. The anchors are doubles because the
  /// body may be the world, or a floor whose origin is far away.
  std::array<Quat, 2> frames;
  std::array<Position, 2> anchors;
  std::array<Slot, 2> bodies{none, none};
  std::uint64_t user_data = 0;
  std::uint32_t generation = 0;  ///< odd while a joint has the index
  JointType type = JointType::Ball;
  std::uint8_t first_axis = 0;  ///< which of the user's axes is the frame's x
  bool collide_connected = false;
  bool driven : 1 = false;   ///< whether any drive is not idle
  bool powered : 1 = false;  ///< whether any has a motor or a spring
  bool posed : 1 = false;    ///< whether it has a pose drive
  bool coupled : 1 = false;  ///< whether it leads or follows another
  std::uint8_t servos = 0;   ///< a bit for each drive that has one
  float nearest_angle = 0;

  [[nodiscard]] bool has_servo(std::size_t drive) const { return ((servos >> drive) & 1U) != 0; }
  [[nodiscard]] bool has_control() const { return servos != 0 || posed || coupled; }
  [[nodiscard]] bool exists() const { return generation % 2 == 1; }
  /// A joint of a disabled body does nothing.
  [[nodiscard]] bool is_suspended(const Bodies& all) const {
    const auto is_disabled = [&](Slot slot) { return slot != none && !all.is_enabled(all.slots[slot].index); };
    return all.disabled_count != 0 && (is_disabled(bodies[0]) || is_disabled(bodies[1]));
  }
};

/// The pose of a body, or of the world for `none`.
struct Placement {
  Position origin;
  Quat orientation;

  Placement(const Bodies& bodies, Slot slot) {
    if (slot == none) return;
    origin = bodies.poses[bodies.slots[slot].index].origin;
    orientation = bodies.poses[bodies.slots[slot].index].orientation;
  }

  [[nodiscard]] Position to_world(const Position& local) const { return origin + rotate(exact(), local); }
  [[nodiscard]] Position to_local(const Position& point) const { return rotate(inverse(exact()), point - origin); }

 private:
  [[nodiscard]] Quaternion<double> exact() const {
    return normalized(Quaternion<double>{orientation.x, orientation.y, orientation.z, orientation.w});
  }
};

/// The periodic image of a joint's second body that brings the two anchors nearest.
inline Image image_of(const Bodies& bodies, const Joint& joint) {
  if (!bodies.space.is_on()) return {};
  return bodies.space.nearest(Placement(bodies, joint.bodies[1]).to_world(joint.anchors[1]) -
                              Placement(bodies, joint.bodies[0]).to_world(joint.anchors[0]));
}

}  // namespace scree
