// In the parts of a refined step, a bullet meets only the bodies that take those parts with it. Its trail is kept, so
// that it can be cast against the other dynamic bodies once they too have moved. An impact on one of them
// takes the bullet back to there, which must undo no other impact. So a trail begins only after the bullet's last
// impact, and a jointed bullet has none.
#pragma once

#include <cstdint>
#include <span>

#include "collision/continuous/path.hpp"
#include "model/joints/joint_store.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/function_ref.hpp"

namespace scree {

/// Whether a body is cast against dynamic ones in the parts of a step. A jointed bullet is left to the solver there.
inline bool is_free_bullet(const Bodies& bodies, const JointStore& joints, BodyIndex index) {
  const Traits traits = bodies.traits[index];
  return traits.has(Traits::Bullet) && !traits.has(Traits::Fixed) && !joints.holds(bodies.poses[index].slot);
}

class BulletTrails {
 public:
  /// A test of one straight piece of a trail: the bullet as if it went on like that, and when the piece ends.
  using LegTest = FunctionRef<bool(const FastBody& bullet, double end)>;

  explicit BulletTrails(Memory* memory) : waypoints_(memory) {}

  void clear() { waypoints_.clear(); }
  /// Notes where the awake bullets are, at a time into the step.
  void record_places(const Bodies& bodies, const JointStore& joints, double time);
  /// Notes the bullets' impacts in a part that began at `start`.
  void record_impacts(const Bodies& bodies, const JointStore& joints, std::span<const Waypoint> impacts, double start);
  /// Call after the last part. It also drops the trails that are too short to lead through anything.
  void finish(const Bodies& bodies, const ShapeTable& shapes, float gravity) noexcept;

  [[nodiscard]] bool empty() const { return waypoints_.empty(); }
  /// The number of a body's first leg that passes a test, or `none`.
  [[nodiscard]] std::uint32_t find_leg(const Bodies& bodies, BodyIndex index, LegTest test) const;
  /// It keeps the velocity that its parts left it with, and so every impulse that they gave it.
  [[nodiscard]] FastBody on_leg(const Bodies& bodies, BodyIndex index, std::uint32_t leg) const;

 private:
  Buffer<Waypoint> waypoints_;  ///< after `finish`, by slot and then by time
};

}  // namespace scree
