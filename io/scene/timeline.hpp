// The changes that a scene makes to itself as it runs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scree/equipment.hpp"
#include "scree/joints.hpp"

namespace scree::tools {

/// What it leaves out stays as it was in the one before, or as the body is.
struct WrittenKeyframe {
  double time = 0;
  std::optional<Position> position;
  std::optional<Quat> orientation;
};

/// What a scene can do to one body. All that is not given stays as it is.
struct BodyChange {
  std::optional<Vec3> velocity;
  std::optional<Vec3> angular_velocity;
  std::optional<Vec3> surface_velocity;
  std::optional<Vec3> force;  ///< these two last from step to step
  std::optional<Vec3> torque;
  bool ends_trajectory = false;
  std::optional<Trajectory> trajectory;
  std::vector<WrittenKeyframe> keyframes;
  std::optional<HeldForce> held_force;

  /// An `Error` starts with the key in the file.
  void apply(World& world, BodyId body) const;
};

/// An item of "timeline".
struct Change {
  enum class Kind : std::uint8_t { Remove, Add, Body, Motor, Gravity };

  double time = 0;           ///< s
  std::uint64_t number = 0;  ///< its position in the file's list
  Kind kind = Kind::Remove;
  /// A body's id, or a joint's position in the scene. If `is_of_added`, the position of the change that adds the body.
  std::uint64_t target = 0;
  bool is_of_added = false;
  BodyDefinition added;
  std::string name;  ///< of that body
  BodyChange to_body;
  JointMotor motor;
  JointAxis axis = JointAxis::Main;
  Vec3 gravity;
};

/// What a timeline acts on. A body or a joint may be gone, or be held by another process.
struct Stage {
  World& world;
  std::function<std::optional<BodyId>(std::uint64_t id)> find_body;
  std::function<std::optional<JointId>(std::uint64_t position)> find_joint;
  std::function<std::uint64_t(const BodyDefinition&)> add_body;  ///< returns the id
  std::function<void(BodyId)> remove_body;
};

struct Timeline {
  std::vector<Change> changes;  ///< in order of time
  std::uint64_t done = 0;
  /// For each body that it has added: its id, and the position of its change. Both ascend.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> added;

  /// Call this before a step that starts at `now`. A change is made at the start of the step that is nearest to its
  /// time, so the rounding of `dt` does not matter. An `Error` names the change.
  void play(double now, double dt, const Stage& stage);

  [[nodiscard]] bool is_due(double now, double dt) const {
    return done < changes.size() && changes[done].time < now + dt / 2;
  }
  /// Of the body that the change at this position has added.
  [[nodiscard]] std::optional<std::uint64_t> id_added_by(std::uint64_t position) const;
  /// Null if the body did not come from the timeline.
  [[nodiscard]] const Change* change_that_added(std::uint64_t id) const;
};

}  // namespace scree::tools
