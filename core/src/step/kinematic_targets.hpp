// Kinematic bodies that move to a pose. Their velocities are found only once the step's length is known.
#pragma once

#include <optional>
#include <tuple>

#include "model/bodies/bodies.hpp"

namespace scree {

struct WorldState;

/// A target outlasts the step that reaches it. So the body keeps that step's velocity for the host to read, and the
/// next step finds that it needs none, and drops the target.
class KinematicTargets {
 public:
  explicit KinematicTargets(Memory* memory) : entries_(memory) {}

  /// After this, that many calls of `set` cannot fail.
  void reserve(std::size_t more) { entries_.reserve(entries_.size() + more); }
  void set(Bodies& bodies, Slot slot, const TargetPose& pose);
  [[nodiscard]] std::optional<TargetPose> find(const Bodies& bodies, Slot slot) const;
  /// Returns whether the body had a target. Its velocity stays as it is.
  bool forget(Bodies& bodies, Slot slot);
  /// Also takes away the velocities that came from the target.
  void stop(Bodies& bodies, Slot slot);

  static constexpr auto state() { return std::tuple(&KinematicTargets::entries_); }

 private:
  friend class TargetPursuit;

  struct Entry {
    TargetPose pose;
    Vec3 velocity_before;  ///< these two are kept during a `TargetPursuit`
    Vec3 spin_before;
    Slot slot = none;
  };

  Buffer<Entry> entries_;  ///< in no order
};

/// While it lasts, each body with a target has the velocities that take it there in `dt`. If the world has stepped by
/// its end, it puts those bodies exactly at their targets. If not, it gives them back their old velocities.
class TargetPursuit {
 public:
  TargetPursuit(WorldState& state, float dt);
  TargetPursuit(const TargetPursuit&) = delete;
  TargetPursuit& operator=(const TargetPursuit&) = delete;
  ~TargetPursuit();

 private:
  WorldState& state_;
  std::uint32_t step_number_;
};

}  // namespace scree
