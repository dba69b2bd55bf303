// Other ways to step: on trial, as far as an overlap limit allows, in time with a clock, and many worlds at once.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "scree/events.hpp"
#include "scree/snapshot.hpp"

namespace scree {

/// The extremes of a world as it stands. A handle is empty where its figure is zero.
struct Review {
  float deepest_overlap = 0;  ///< m, between two bodies that may collide, of which one is awake
  BodyPairEvent overlapping;
  float top_speed = 0;  ///< m/s, of a dynamic body's centre of mass
  BodyId fastest;
};

/// It collides the bodies afresh on the world's threads, so it needs the world to itself. It changes no result.
[[nodiscard]] SCREE_API Review review(World& world);

struct AdaptiveLimits {
  float overlap = 0.01F;  ///< m
  int most_halvings = 6;  ///< at most 30
};

struct AdaptiveStep {
  float dt = 0;  ///< s: the step that was taken
  Review review;
  bool within_limit = true;  ///< false if the shortest step that was allowed still made the overlap too deep
};

/// Steps that can be taken back. While one is pending the world is in its next state, events and all, and can be asked
/// anything. The world must outlive this object. A step that is still pending when this is destroyed is kept.
class SCREE_API TrialSteps {
 public:
  explicit TrialSteps(World& world) : world_(&world) {}

  /// Discards a pending step first. If the step throws, none is pending.
  Review attempt(float dt, int substeps = World::default_substeps);
  /// These two do nothing unless a step is pending.
  void commit() { is_pending_ = false; }
  /// Undoes the step and every edit since. Forces that were applied for it are applied again.
  void discard();
  [[nodiscard]] bool is_pending() const { return is_pending_; }

  /// Takes and commits one step: the longest of dt, dt/2, dt/4, … that leaves no overlap deeper than the limit, or than
  /// the deepest that there already was.
  AdaptiveStep adapt(float dt, const AdaptiveLimits& limits, int substeps = World::default_substeps);

 private:
  Review step_from_saved(float dt, int substeps);

  World* world_;
  Snapshot before_;
  bool is_pending_ = false;
};

struct DrawnPose {
  Position position;
  Quat orientation;

  friend constexpr bool operator==(const DrawnPose&, const DrawnPose&) = default;
};

/// Turns a clock's uneven ticks into steps of one length, and gives poses between the last two for drawing.
class SCREE_API FixedStepper {
 public:
  /// A call that is more than `most_steps` behind drops the excess, so that a slow machine does not fall ever further.
  explicit FixedStepper(float dt, int most_steps = 8);

  /// Takes the steps that have come due in `seconds` more, and returns how many. If `step` is given it is called in
  /// place of `World::step`, to apply input, choose the substeps or read each step's events.
  int advance(World& world, double seconds, const std::function<void(float dt)>& step = {});

  /// The share of a step that has passed since the last, from 0 to 1.
  [[nodiscard]] float blend() const { return static_cast<float>(owed_ / dt_); }
  /// Where a body was one step before the clock's present. One that has been added or moved since the last step is
  /// where it is.
  [[nodiscard]] DrawnPose pose(const World& world, BodyId body) const;
  void read_poses(const World& world, std::span<const BodyId> bodies, std::span<DrawnPose> poses) const;

 private:
  struct Track {
    BodyId body;
    DrawnPose from;
    DrawnPose to;
  };

  float dt_;
  int most_steps_;
  double owed_ = 0;            ///< s
  std::vector<Track> tracks_;  ///< by the index in a handle
};

struct StepOptions {
  int substeps = World::default_substeps;
  /// These two mean what they do in `WorldSettings`. They supply the threads among which the worlds are shared out.
  int threads = 0;
  Executor* executor = nullptr;
};

/// Takes one step in each world, in parallel, with the same bits as `World::step`. A null or repeated world, or a bad
/// `dt`, is refused before any world steps.
///
/// A world whose step throws does not stop the others. Once they are done, the exception of the first such world in
/// the list is thrown. If `failures` has a place for each world, it gets each one's exception or null instead.
SCREE_API void step_worlds(std::span<World* const> worlds, float dt, const StepOptions& options = {},
                           std::span<std::exception_ptr> failures = {});

}  // namespace scree
