// The kinematic bodies that follow trajectories. A step or a part moves each at steady velocities, along a chord.
#pragma once

#include <span>
#include <tuple>

#include "base/math/bounds.hpp"
#include "model/joints/joint_store.hpp"
#include "model/shapes/shape_table.hpp"
#include "step/shaking.hpp"
#include "step/trajectory_path.hpp"

namespace scree {

struct WorldState;

class Trajectories {
 public:
  explicit Trajectories(Memory* memory) : entries_(memory), keyframes_(memory) {}

  /// After this, one call of `set` cannot fail.
  void reserve(std::size_t keyframes);
  void set(Slot slot, const Progress& progress, std::span<const Keyframe> keyframes);
  void forget(Slot slot);
  /// Null if the body has no trajectory.
  [[nodiscard]] const Progress* find(Slot slot) const;
  /// Of a body that has one.
  [[nodiscard]] std::span<const Keyframe> keyframes_of(Slot slot) const { return keyframes_in(*entry_of(slot)); }

  /// Throws `Error` if even the deepest level of refinement could not follow some motion.
  void check_can_follow(const Bodies& bodies, float dt, int max_refinement) const;
  /// Puts the awake bodies where a step or a part begins, with the velocities that take them to where it ends.
  void steer(Bodies& bodies, const ShapeTable& shapes, const StepParameters& step) const;
  /// Lists the bodies that are within reach of a motion for which the step is too long, or are jointed to its body. It
  /// widens that body's box to its reach. They stay listed in the parts of such a step while it sweeps past any of
  /// them.
  void list_shaken(const Bodies& bodies, const JointStore& joints, const StepParameters& step, std::span<Bounds> boxes,
                   ShakenList& shaken) const;

  static constexpr auto state() { return std::tuple(&Trajectories::entries_, &Trajectories::keyframes_); }

 private:
  friend class TrajectoryStep;

  struct Entry {
    Progress progress;
    std::size_t first_keyframe = 0;
    std::size_t keyframe_count = 0;
    Slot slot = none;
  };

  [[nodiscard]] const Entry* entry_of(Slot slot) const;
  [[nodiscard]] std::span<const Keyframe> keyframes_in(const Entry& entry) const {
    return {keyframes_.data() + entry.first_keyframe, entry.keyframe_count};
  }
  /// Calls visit(entry, body index, path) for each body that the step or the part moves.
  template <class Visit>
  void for_each_awake(const Bodies& bodies, const Visit& visit) const;

  Buffer<Entry> entries_;  ///< by ascending slot
  Buffer<Keyframe> keyframes_;
};

/// Lasts for one step. At its end each body has the exact state for its time, which is `dt` later if the world has
/// stepped.
class TrajectoryStep {
 public:
  /// Throws as `check_can_follow` does.
  TrajectoryStep(WorldState& state, float dt);
  TrajectoryStep(const TrajectoryStep&) = delete;
  TrajectoryStep& operator=(const TrajectoryStep&) = delete;
  ~TrajectoryStep();

 private:
  WorldState& state_;
  float dt_;
  std::uint32_t step_number_;
};

}  // namespace scree
