// The records that a checkpoint holds beyond those of model/schema/model.hpp. See docs/checkpoint-format.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/schema/equipment.hpp"
#include "model/schema/model.hpp"
#include "model/schema/periodic.hpp"
#include "scree/character.hpp"
#include "scree/events.hpp"
#include "scree/forces.hpp"

namespace scree::checkpoint {

/// Stands for no body, shape or geometry.
constexpr std::uint32_t no_index = 0xFFFFFFFF;

struct SavedPeriodicBox {
  PeriodicBox box;
  Position coasting;
  float last_dt = 0;
  /// The contact part and then the kinetic one, each as xx, yy, zz and then as xy, xz, yz.
  std::optional<std::array<Position, 4>> stress;
};

/// What a world has before its shapes and bodies.
struct SavedSetup {
  WorldSettings settings;
  bool has_force_field = false;
  std::vector<Material> materials;
  bool has_contact_hook = false;
  std::optional<SavedPeriodicBox> periodic;
};

struct SavedCustom {
  ShapeId added_as;
};
struct SavedChild {
  std::uint32_t geometry = 0;  ///< an earlier one
  Vec3 position;
  Quat orientation;
  std::optional<Material> material;
  std::optional<CollisionFilter> filter;
  bool sensor = false;
};
using SavedCompound = std::vector<SavedChild>;
struct SavedScaledHull {
  std::uint32_t geometry = 0;  ///< an earlier one
  float scale = 1;
};
using SavedGeometry = std::variant<Sphere, Box, Capsule, Cylinder, Cone, Ellipsoid, Plane, Hull, Mesh, SavedCustom,
                                   SavedCompound, SavedScaledHull, HeightField>;

/// One for each index that a shape's handle has ever had.
struct SavedShape {
  std::uint32_t generation = 0;
  std::uint32_t geometry = no_index;
  std::uint32_t spare = no_index;  ///< the index that a mesh keeps for its hull
};

struct SavedForce {
  std::string name;
  LastingForce force;
};

struct SavedTrajectory {
  Trajectory trajectory;
  std::vector<Keyframe> keyframes;
  TargetPose start;
  double time = 0;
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
  std::optional<TargetPose> target;
  std::optional<SavedTrajectory> trajectory;
  bool holds_force = false;
};

struct SavedMaterialPair {
  std::array<std::uint32_t, 2> ids{};
  Material material;
};

struct SavedAxis {
  JointLimits limits;
  JointMotor motor;
  float stiffness = 0;
  float damping = 0;
  float target = 0;
  float start = 0;
  float position = 0;
  std::optional<JointServo> servo;
};

struct SavedCoupling {
  std::uint32_t leader = no_index;  ///< in a migration packet, its place among the packet's joints
  double ratio = 1;
  double offset = 0;
  JointAxis axis = JointAxis::Main;
  JointAxis leader_axis = JointAxis::Main;
};

struct SavedJoint {
  std::uint8_t kind = 0;  ///< the index in `JointKind`
  std::array<std::uint32_t, 2> bodies{};
  std::array<Position, 2> anchors;
  std::array<Quat, 2> frames;
  std::uint8_t first_axis = 0;
  std::array<SavedAxis, 6> axes;
  JointDefinition options;  ///< but for its bodies, anchors and kind
  JointReaction reaction;
  std::optional<JointPoseDrive> pose_drive;
  std::optional<SavedCoupling> coupling;
};

/// Two bodies that touch, or a sensor and its visitor.
struct SavedPair {
  BodyId a;
  BodyId b;
  std::uint32_t trigger = no_index;  ///< the child that is the sensor, unless the whole body is
  ChildPair children;                ///< those that it began with
};

struct SavedPoint {
  ContactPoint point;
  std::array<Vec3, 2> arms;  ///< from each centre of mass
};

}  // namespace scree::checkpoint

namespace scree::schema {

// ---- Settings

void declare(Of<checkpoint::SavedPeriodicBox>, auto&& field, auto& s) {
  field({1}, s.box);
  field({2}, s.coasting);
  field({3}, s.last_dt);
  field({4}, s.stress);
}
void declare(Of<checkpoint::SavedSetup>, auto&& field, auto& s) {
  version_1_fields(field, s.settings, s.has_force_field);
  field({100}, s.materials);
  field({110}, s.has_contact_hook);
  field({111}, s.periodic);
}
void declare(Of<Reports>, auto&& field, auto& r) { version_1_fields(field, r.contacts, r.bodies, r.hit_speed); }

// ---- Shapes

void declare(Of<Sphere>, auto&& field, auto& s) { version_1_fields(field, s.radius); }
void declare(Of<Box>, auto&& field, auto& b) { version_1_fields(field, b.half_extents); }
void declare(Of<Capsule>, auto&& field, auto& c) { version_1_fields(field, c.radius, c.half_height); }
void declare(Of<Cylinder>, auto&& field, auto& c) { version_1_fields(field, c.radius, c.half_height); }
void declare(Of<Cone>, auto&& field, auto& c) { version_1_fields(field, c.radius, c.half_height); }
void declare(Of<Ellipsoid>, auto&& field, auto& e) { version_1_fields(field, e.radii); }
void declare(Of<Plane>, auto&& field, auto& p) { version_1_fields(field, p.normal, p.offset); }
void declare(Of<Hull>, auto&& field, auto& h) { version_1_fields(field, h.points); }
void declare(Of<Mesh>, auto&& field, auto& m) {
  version_1_fields(field, m.vertices, m.triangles, m.materials, m.triangle_materials);
}
void declare(Of<HeightField>, auto&& field, auto& f) {
  version_1_fields(field, f.columns, f.rows, f.heights, f.spacing_x, f.spacing_z, f.materials, f.triangle_materials);
}
void declare(Of<checkpoint::SavedCustom>, auto&& field, auto& c) { version_1_fields(field, c.added_as); }
void declare(Of<checkpoint::SavedChild>, auto&& field, auto& c) {
  version_1_fields(field, c.geometry, c.position, c.orientation);
  field({100}, c.material);
  field({101}, c.filter);
  field({102}, c.sensor);
}
void declare(Of<checkpoint::SavedScaledHull>, auto&& field, auto& s) { version_1_fields(field, s.geometry, s.scale); }
void declare(Of<checkpoint::SavedShape>, auto&& field, auto& s) {
  version_1_fields(field, s.generation, s.geometry, s.spare);
}

// ---- Bodies

void declare(Of<checkpoint::SavedForce>, auto&& field, auto& f) {
  version_1_fields(field, f.name, f.force.force, f.force.torque, f.force.tangential);
}
void declare(Of<TargetPose>, auto&& field, auto& p) {
  field({1}, p.position);
  field({2}, p.orientation);
}
void declare(Of<checkpoint::SavedTrajectory>, auto&& field, auto& t) {
  version_1_fields(field, t.trajectory, t.keyframes, t.start, t.time);
}
void declare(Of<checkpoint::SavedBody>, auto&& field, auto& b) {
  version_1_fields(field, b.shape, b.definition, b.mass, b.centre_of_mass, b.principal_axes, b.inverse_moments, b.force,
                   b.torque, b.lasting_forces);
  field({100}, b.target);
  field({130}, b.trajectory);
  field({131}, b.holds_force);
}
void declare(Of<checkpoint::SavedMaterialPair>, auto&& field, auto& p) { version_1_fields(field, p.ids, p.material); }

// ---- Joints

void declare(Of<checkpoint::SavedAxis>, auto&& field, auto& a) {
  version_1_fields(field, a.limits.low, a.limits.high, a.motor, a.stiffness, a.damping, a.target, a.start, a.position);
  field({100}, a.servo);
}
void declare(Of<checkpoint::SavedCoupling>, auto&& field, auto& c) {
  version_1_fields(field, c.leader, c.ratio, c.offset, c.axis, c.leader_axis);
}
void declare(Of<JointReaction>, auto&& field, auto& r) { version_1_fields(field, r.force, r.torque); }
void declare(Of<checkpoint::SavedJoint>, auto&& field, auto& j) {
  version_1_fields(field, j.kind, j.bodies, j.anchors, j.frames, j.first_axis, j.axes, j.options, j.reaction);
  field({100}, j.pose_drive);
  field({101}, j.coupling);
}
void declare(Of<JointEvent>, auto&& field, auto& e) {
  version_1_fields(field, e.joint, e.first, e.second, e.cause, e.reaction, e.user_data);
}

// ---- What has been reported

void declare(Of<checkpoint::SavedPair>, auto&& field, auto& p) {
  version_1_fields(field, p.a, p.b);
  field({100}, p.trigger);
  field({101}, p.children.a);
  field({102}, p.children.b);
}
void declare(Of<ContactPoint>, auto&& field, auto& p) {
  version_1_fields(field, p.a, p.b, p.point_a, p.point_b, p.local_a, p.local_b, p.normal, p.separation, p.normal_force,
                   p.friction_force, p.friction_torque, p.material_a, p.material_b);
  field({100}, p.child_a);
  field({101}, p.child_b);
}
void declare(Of<checkpoint::SavedPoint>, auto&& field, auto& p) { version_1_fields(field, p.point, p.arms); }

// ---- Characters. Each is followed by its forces.

void declare(Of<CharacterSettings>, auto&& field, auto& s) {
  version_1_fields(field, s.shape, s.up, s.mass, s.gravity_scale, s.max_slope, s.step_height, s.snap_distance,
                   s.overlap_threshold, s.push_force, s.controlled_damping, s.physical_damping, s.material, s.filter);
}
void declare(Of<CharacterGround>, auto&& field, auto& g) {
  version_1_fields(field, g.body, g.point, g.normal, g.material, g.velocity, g.gripping);
}
void declare(Of<CharacterContact>, auto&& field, auto& c) {
  version_1_fields(field, c.body, c.point, c.normal, c.material, c.normal_force, c.tangential_force);
}
void declare(Of<Character>, auto&& field, auto& c) {
  version_1_fields(field, c.settings, c.position, c.controlled_velocity, c.physical_velocity, c.body, c.velocity,
                   c.ground, c.contacts);
}
void declare(Of<CharacterForces::Entry>, auto&& field, auto& e) {
  version_1_fields(field, e.name, e.force.value, e.force.tangential);
}

}  // namespace scree::schema
