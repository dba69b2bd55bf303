// What a checkpoint holds, and in which order. This is the format: see docs/checkpoint-format.md. The lists of fields
// do not follow the structs, which may grow. Changing one takes a new version, and a reader for the old.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "scree/character.hpp"
#include "scree/events.hpp"
#include "scree/forces.hpp"
#include "scree/joints.hpp"

namespace scree::checkpoint {

/// Lets one list of fields serve both the writer, which has const values, and the reader.
template <class T, class Wanted>
concept Of = std::same_as<std::remove_const_t<T>, Wanted>;
template <class T, class... Wanted>
concept OneOf = (Of<T, Wanted> || ...);

/// Stands for no body, shape or geometry.
constexpr std::uint32_t no_index = 0xFFFFFFFF;

auto fields(OneOf<Vec3, Position, Vector3<bool>> auto& v) { return std::tie(v.x, v.y, v.z); }
auto fields(Of<Quat> auto& q) { return std::tie(q.x, q.y, q.z, q.w); }
auto fields(OneOf<BodyId, ShapeId, JointId> auto& id) { return std::tie(id.index, id.generation); }
auto fields(Of<Material> auto& m) { return std::tie(m.friction, m.restitution, m.rolling_friction, m.id); }
auto fields(Of<CollisionFilter> auto& f) { return std::tie(f.category, f.mask, f.group); }

// ---- Settings

auto fields(Of<SplitImpulse> auto& s) { return std::tie(s.percent, s.slop); }
/// From format version 2, `max_refinement` and `accuracy` follow these.
auto fields(Of<WorldSettings> auto& s) {
  return std::tie(s.gravity, s.length_scale, s.restitution_threshold, s.sleep, s.integrator, s.split_impulse);
}
auto fields(Of<Reports> auto& r) { return std::tie(r.contacts, r.bodies, r.hit_speed); }

// ---- Shapes

struct SavedCustom {
  ShapeId added_as;
};
struct SavedChild {
  std::uint32_t geometry = 0;  ///< an earlier one
  Vec3 position;
  Quat orientation;
};
using SavedCompound = std::vector<SavedChild>;
using SavedGeometry =
    std::variant<Sphere, Box, Capsule, Cylinder, Cone, Ellipsoid, Plane, Hull, Mesh, SavedCustom, SavedCompound>;

/// One for each index that a shape's handle has ever had.
struct SavedShape {
  std::uint32_t generation = 0;
  std::uint32_t geometry = no_index;
  std::uint32_t spare = no_index;  ///< the index that a mesh keeps for its hull
};

auto fields(Of<Sphere> auto& s) { return std::tie(s.radius); }
auto fields(Of<Box> auto& b) { return std::tie(b.half_extents); }
auto fields(OneOf<Capsule, Cylinder, Cone> auto& c) { return std::tie(c.radius, c.half_height); }
auto fields(Of<Ellipsoid> auto& e) { return std::tie(e.radii); }
auto fields(Of<Plane> auto& p) { return std::tie(p.normal, p.offset); }
auto fields(Of<Hull> auto& h) { return std::tie(h.points); }
auto fields(Of<Mesh> auto& m) { return std::tie(m.vertices, m.triangles, m.materials, m.triangle_materials); }
auto fields(Of<SavedCustom> auto& c) { return std::tie(c.added_as); }
auto fields(Of<SavedChild> auto& c) { return std::tie(c.geometry, c.position, c.orientation); }
auto fields(Of<SavedShape> auto& s) { return std::tie(s.generation, s.geometry, s.spare); }

// ---- Bodies

struct SavedForce {
  std::string name;
  LastingForce force;
};

struct SavedBody {
  std::uint32_t shape = no_index;
  BodyDefinition definition;  ///< but for its shape and mass
  float mass = 0;
  Vec3 centre_of_mass;
  Quat principal_axes;
  Vec3 inverse_moments;
  Vec3 force;  ///< these two have been applied for the next step
  Vec3 torque;
  std::vector<SavedForce> lasting_forces;  ///< oldest first
};

struct SavedMaterialPair {
  std::array<std::uint32_t, 2> ids{};
  Material material;
};

auto fields(Of<BodyDefinition> auto& d) {
  return std::tie(d.motion, d.position, d.orientation, d.velocity, d.angular_velocity, d.material, d.damping.linear,
                  d.damping.angular, d.gravity_scale, d.locks.linear, d.locks.angular, d.user_data, d.filter,
                  d.surface_velocity, d.sensor, d.bullet, d.particle);
}
auto fields(Of<SavedForce> auto& f) { return std::tie(f.name, f.force.force, f.force.torque, f.force.tangential); }
auto fields(Of<SavedBody> auto& b) {
  return std::tie(b.shape, b.definition, b.mass, b.centre_of_mass, b.principal_axes, b.inverse_moments, b.force,
                  b.torque, b.lasting_forces);
}
auto fields(Of<SavedMaterialPair> auto& p) { return std::tie(p.ids, p.material); }

// ---- Joints

struct SavedAxis {
  JointLimits limits;
  JointMotor motor;
  float stiffness = 0;
  float damping = 0;
  float target = 0;
  float start = 0;
  float position = 0;
};

struct SavedJoint {
  std::uint8_t kind = 0;  ///< the index in `JointKind`
  std::array<std::uint32_t, 2> bodies{};
  std::array<Position, 2> anchors;
  std::array<Quat, 2> frames;
  std::uint8_t first_axis = 0;
  std::array<SavedAxis, 6> axes;
  float break_force = 0;
  float break_torque = 0;
  bool collide_connected = false;
  std::uint64_t user_data = 0;
  JointReaction reaction;
};

auto fields(Of<SavedAxis> auto& a) {
  return std::tie(a.limits.low, a.limits.high, a.motor.velocity, a.motor.max_force, a.stiffness, a.damping, a.target,
                  a.start, a.position);
}
auto fields(Of<JointReaction> auto& r) { return std::tie(r.force, r.torque); }
auto fields(Of<SavedJoint> auto& j) {
  return std::tie(j.kind, j.bodies, j.anchors, j.frames, j.first_axis, j.axes, j.break_force, j.break_torque,
                  j.collide_connected, j.user_data, j.reaction);
}
auto fields(Of<JointEvent> auto& e) { return std::tie(e.joint, e.first, e.second, e.cause, e.reaction, e.user_data); }

// ---- What has been reported

struct SavedPoint {
  ContactPoint point;
  std::array<Vec3, 2> arms;  ///< from each centre of mass
};

auto fields(Of<BodyPairEvent> auto& e) { return std::tie(e.a, e.b); }
auto fields(Of<SensorEvent> auto& e) { return std::tie(e.sensor, e.visitor); }
auto fields(Of<ContactPoint> auto& p) {
  return std::tie(p.a, p.b, p.point_a, p.point_b, p.local_a, p.local_b, p.normal, p.separation, p.normal_force,
                  p.friction_force, p.friction_torque, p.material_a, p.material_b);
}
auto fields(Of<SavedPoint> auto& p) { return std::tie(p.point, p.arms); }

// ---- Characters. Each is followed by its forces.

auto fields(Of<CharacterSettings> auto& s) {
  return std::tie(s.shape, s.up, s.mass, s.gravity_scale, s.max_slope, s.step_height, s.snap_distance,
                  s.overlap_threshold, s.push_force, s.controlled_damping, s.physical_damping, s.material, s.filter);
}
auto fields(Of<CharacterGround> auto& g) {
  return std::tie(g.body, g.point, g.normal, g.material, g.velocity, g.gripping);
}
auto fields(Of<CharacterContact> auto& c) {
  return std::tie(c.body, c.point, c.normal, c.material, c.normal_force, c.tangential_force);
}
auto fields(Of<Character> auto& c) {
  return std::tie(c.settings, c.position, c.controlled_velocity, c.physical_velocity, c.body, c.velocity, c.ground,
                  c.contacts);
}
auto fields(Of<CharacterForces::Entry> auto& e) { return std::tie(e.name, e.force.value, e.force.tangential); }

}  // namespace scree::checkpoint
