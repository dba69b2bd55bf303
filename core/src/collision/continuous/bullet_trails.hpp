// In the parts of a refined step, a bullet meets only the bodies that take those parts with it. If it is thrown off its
// path there, it may run into another. So its trail is kept, and is cast against the others after the last part. If it
// has missed one, the step starts again with the two in one island.
#pragma once

#include <optional>
#include <span>

#include "collision/continuous/time_of_impact.hpp"
#include "model/bodies/resting_bodies.hpp"
#include "parallel/function_ref.hpp"
#include "parallel/team.hpp"

namespace scree {

/// The trails of one attempt at a step, through its parts at every depth. Times are from the start of the whole step.
class BulletTrails {
 public:
  struct Miss {
    Slot bullet = 0;
    Slot other = none;
  };

  struct Bystander {
    Path path;
    bool may_ricochet = false;  ///< in its own cast, which is yet to come
  };

  /// The bodies that were left out of the parts of a step, or of a part. The awake ones are those that took them.
  struct Bystanders {
    const Bodies& bodies;
    const ShapeTable& shapes;
    const RestingBodies& resting;
    const StepParameters& step;     ///< that was split
    std::span<const Bounds> boxes;  ///< of all that were awake in it
    /// For a place in `boxes`. It gives nothing for a body that took the parts.
    FunctionRef<std::optional<Bystander>(BodyIndex)> at;
  };

  BulletTrails(std::size_t workers, Memory* memory);

  void start_step();
  void start_attempt();

  /// Stands for all that is recorded from now on.
  [[nodiscard]] std::size_t mark() const { return waypoints_.size(); }
  /// Notes where the awake bullets are.
  void record_places(const Bodies& bodies, double time);
  /// Notes the bullets' impacts in a part that began at `start`.
  void record_impacts(const Bodies& bodies, std::span<const Waypoint> impacts, double start);
  /// Adds a miss for the first bystander on each trail since a mark.
  void find_misses(std::size_t mark, const Bystanders& bystanders, Team& team);

  /// For a bullet whose trail has been followed: since when it has kept to the path that it ended on.
  [[nodiscard]] double straight_since(Slot bullet) const { return straight_since_[bullet]; }
  /// Those of all attempts so far.
  [[nodiscard]] std::span<const Miss> misses() const { return misses_; }
  /// Whether this attempt has added any, and is not the last that is allowed.
  [[nodiscard]] bool calls_for_new_attempt() const {
    constexpr int most_attempts = 8;
    return misses_.size() > earlier_misses_ && attempts_ < most_attempts;
  }

  void level_scratch() { scree::level_scratch(casters_); }

 private:
  using Trail = std::span<const Waypoint>;

  void list_unforeseen_trails(std::span<Waypoint> waypoints, const Bystanders& bystanders);
  void list_bystanders_near_trails(const Bystanders& bystanders);
  [[nodiscard]] Slot first_in_the_way(const Path& leg, double end, const Bystanders& bystanders, Caster& caster) const;

  Buffer<Waypoint> waypoints_;
  Buffer<Trail> trails_;
  Buffer<Bystander> near_;         ///< to those
  BoundsTree tree_;                ///< of `near_`
  Buffer<double> straight_since_;  ///< by slot
  Buffer<Miss> misses_;
  std::size_t earlier_misses_ = 0;
  int attempts_ = 0;
  std::pmr::vector<Caster> casters_;  ///< by worker
};

}  // namespace scree
