// What happened in the last step, as arrays. Their order follows from the scene alone. They last until the next step,
// and editing the world does not change them, so a body may be removed while they are being read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scree/world.hpp"

namespace scree {

/// What steps record. Each costs time and memory, so each is off until asked for, and reading one that is off is an
/// error. Sensor events need no switch.
struct Reports {
  bool contacts = false;  ///< for `contact_points`, `contact_load` and `contact_events`
  bool bodies = false;    ///< for `body_events`
  /// m/s: slower impacts are not hits. If not given, it is the speed of a fall through a twentieth of the pair's size,
  /// which is 1 m/s for bodies of 1 m. It acts as at least a twentieth of that.
  std::optional<float> hit_speed;
};

/// Switching contacts on wakes every body. Switching a report off frees its arrays, and forgets which pairs touch.
SCREE_API void set_reports(World& world, const Reports& reports);
[[nodiscard]] SCREE_API Reports reports(const World& world);

/// `a` has the lower index. A handle is stale if its body has been removed.
struct BodyPairEvent {
  BodyId a;
  BodyId b;

  friend constexpr auto operator<=>(const BodyPairEvent&, const BodyPairEvent&) = default;
};

/// A child of each of an event's two bodies, by its index in `Compound::children`. It is 0 for any other shape.
struct ChildPair {
  std::uint32_t a = 0;  ///< of the first body, or of the sensor
  std::uint32_t b = 0;

  friend constexpr auto operator<=>(const ChildPair&, const ChildPair&) = default;
};

/// The fastest impact between two bodies in one step.
struct HitEvent {
  BodyId a;
  BodyId b;
  Position point;
  Vec3 normal;                ///< from a to b
  float speed = 0;            ///< m/s, of the approach along the normal
  std::uint32_t child_a = 0;  ///< as in `ChildPair`
  std::uint32_t child_b = 0;
};

/// Every pair that begins to touch ends once: when it parts, or in the step after a body is removed. Falling asleep
/// does not end a contact.
struct ContactEvents {
  std::span<const BodyPairEvent> began;
  std::span<const BodyPairEvent> ended;
  std::span<const HitEvent> hits;
};

struct SensorEvent {
  BodyId sensor;
  BodyId visitor;

  friend constexpr auto operator<=>(const SensorEvent&, const SensorEvent&) = default;
};

/// A sensor sees the dynamic and kinematic bodies, awake or not, that its filter allows and that are not sensors.
/// Each child that is a sensor has visits of its own. A body that passes right through in one step enters in that step
/// and leaves in the next, so no visit is in both lists.
struct SensorEvents {
  std::span<const SensorEvent> entered;
  std::span<const SensorEvent> left;
};

/// An element for each of `began` and `ended`, or of `entered` and `left`. A contact begins with the children that
/// press hardest, and a visit with those that meet first. Each ends with the children that it began with.
struct EventChildren {
  std::span<const ChildPair> began;
  std::span<const ChildPair> ended;
};

/// Each by ascending index.
struct BodyEvents {
  std::span<const BodyId> moved;  ///< awake in the step, and not a kinematic body that stood still
  std::span<const BodyId> slept;  ///< in the step, or by `World::put_to_sleep` before it
  std::span<const BodyId> woken;  ///< by the step, or by an edit before it
};

/// One point at which two bodies touch. Its geometry is from when the contact was found: the start of the step, or the
/// moment of impact for a fast body. Forces act on b, and the opposite way on a. They are means over the whole step.
/// The points of one manifold share its friction in proportion to their normal forces.
struct ContactPoint {
  BodyId a;  ///< has the lower index
  BodyId b;
  Position point_a;  ///< on a's surface
  Position point_b;
  Vec3 local_a;  ///< the same in the frame of a's shape
  Vec3 local_b;
  Vec3 normal;                   ///< from a to b
  float separation = 0;          ///< m, negative in overlap
  float normal_force = 0;        ///< N
  Vec3 friction_force;           ///< N
  Vec3 friction_torque;          ///< N·m, from twisting and rolling friction
  std::uint32_t material_a = 0;  ///< `Material::id`
  std::uint32_t material_b = 0;
  std::uint32_t child_a = 0;  ///< as in `ChildPair`
  std::uint32_t child_b = 0;
};

/// The sum over a body's contacts. The torque is about its centre of mass.
struct ContactLoad {
  Vec3 force;   ///< N
  Vec3 torque;  ///< N·m
};

[[nodiscard]] SCREE_API ContactEvents contact_events(const World& world);
[[nodiscard]] SCREE_API SensorEvents sensor_events(const World& world);
[[nodiscard]] SCREE_API EventChildren contact_event_children(const World& world);
[[nodiscard]] SCREE_API EventChildren sensor_event_children(const World& world);
[[nodiscard]] SCREE_API BodyEvents body_events(const World& world);
/// Sleeping bodies keep the contacts that they fell asleep with.
[[nodiscard]] SCREE_API std::span<const ContactPoint> contact_points(const World& world);
/// Those of one body, in the same order. The first call after a step indexes that step's points, and each call then
/// takes time only for the body's own.
[[nodiscard]] SCREE_API std::vector<ContactPoint> contact_points(const World& world, BodyId body);
/// For a body of any kind, static too.
[[nodiscard]] SCREE_API ContactLoad contact_load(const World& world, BodyId body);

}  // namespace scree
