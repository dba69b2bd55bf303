#pragma once

#include <span>

#include "collision/continuous/path.hpp"
#include "dynamics/contacts/contact_store.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/team.hpp"

namespace scree {

/// A straight stretch of a body's way through a step, from `Path::since` until `end`.
struct Leg {
  Path path;
  double end = 0;
};

/// The ways that the awake bodies took through a step, for sensors to be swept along.
class Trails {
 public:
  /// Awake bodies are in spatial order, so this many can ask together whether any sensor is near.
  static constexpr std::size_t bodies_a_run = 32;

  explicit Trails(Memory* memory)
      : starts_(memory), runs_(memory), waypoints_(memory), order_(memory), bounces_(memory) {}

  void start_step() { waypoints_.clear(); }
  /// These two come before the bodies move, in the whole step and in each part of it.
  void record_starts(const Bodies& bodies, const ContactStore& contacts, float dt, Team& team);
  void record_part(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                   const StepParameters& part, Team& team);
  /// Their times are counted from `start`.
  void record_impacts(std::span<const Waypoint> impacts, double start);
  /// Once the bodies have moved, and before any has changed index.
  void finish(const Bodies& bodies, const StepParameters& step);

  /// For a kinematic body.
  [[nodiscard]] bool has_moved(const Bodies& bodies, BodyIndex index) const {
    return starts_[index].velocity != Vec3{} || starts_[index].spin != Vec3{} || !bodies.is_parked(index);
  }
  /// rad: how far a kinematic body has turned.
  [[nodiscard]] float turn_of(BodyIndex index) const { return length(starts_[index].spin) * static_cast<float>(dt_); }
  /// Roughly encloses the ways of a whole run's bodies, unless some of them were not awake as the step began.
  [[nodiscard]] std::optional<Bounds> bounds_of_run(const Bodies& bodies, std::size_t first, std::size_t count) const;
  /// Encloses the way of a body's centre of mass.
  [[nodiscard]] Bounds bounds_of_centre(const Bodies& bodies, BodyIndex index) const;
  /// In order of time. A resting body has one, and stands still on it.
  void list_legs(const Bodies& bodies, BodyIndex index, Buffer<Leg>& legs) const;

 private:
  struct Place {
    Slot slot;
    double time;
    std::uint32_t waypoint;

    friend auto operator<=>(const Place&, const Place&) = default;
  };

  template <class Visit>
  void for_each_stretch(const Bodies& bodies, BodyIndex index, const Visit& visit) const;
  template <class Visit>
  void for_each_corner(const Waypoint& from, const Waypoint& to, const Visit& visit) const;
  void find_bounces(const Bodies& bodies, const ContactStore& contacts, Team& team);

  Buffer<Waypoint> starts_;     ///< by body index
  Buffer<Bounds> runs_;         ///< around each run's waypoints, and any corner that can follow those
  Buffer<Waypoint> waypoints_;  ///< those within the step
  Buffer<Place> order_;
  Buffer<float> bounces_;  ///< by body index, for `Waypoint::until_bounce`; empty if nothing can bounce
  double dt_ = 0;
  float substep_ = 0;
  float gravity_ = 0;
};

}  // namespace scree
