// In the parts of a refined step, a bullet meets only the bodies that take those parts with it. Its trail is kept, so
// that it can be cast against the other dynamic bodies once they too have moved.
#pragma once

#include <cstdint>
#include <span>

#include "collision/continuous/path.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/function_ref.hpp"

namespace scree {

class BulletTrails {
 public:
  /// A test of one straight piece of a trail: the bullet as if it went on like that, and when the piece ends.
  using LegTest = FunctionRef<bool(const FastBody& bullet, double end)>;

  explicit BulletTrails(Memory* memory) : waypoints_(memory) {}

  void clear() { waypoints_.clear(); }
  /// Notes where the awake bullets are, at a time into the step.
  void record_places(const Bodies& bodies, double time);
  /// Notes the bullets' impacts in a part that began at `start`.
  void record_impacts(const Bodies& bodies, std::span<const Waypoint> impacts, double start);
  /// Call after the last part. It drops the trails that are too short to lead through anything.
  void finish(const Bodies& bodies, const ShapeTable& shapes) noexcept;

  [[nodiscard]] bool empty() const { return waypoints_.empty(); }
  /// The number of a body's first leg that passes a test, or `none`.
  [[nodiscard]] std::uint32_t find_leg(const Bodies& bodies, BodyIndex index, LegTest test) const;
  [[nodiscard]] FastBody on_leg(BodyIndex index, std::uint32_t leg) const;

 private:
  Buffer<Waypoint> waypoints_;  ///< after `finish`, by slot and then by time
};

}  // namespace scree
