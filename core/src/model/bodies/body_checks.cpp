#include "model/bodies/body_checks.hpp"

#include <algorithm>
#include <string>

#include "model/schema/checks.hpp"

namespace scree::check {
namespace {

PrincipalInertia inertia(const InertiaTensor& tensor) {
  for (const float entry : {tensor.xx, tensor.yy, tensor.zz, tensor.xy, tensor.xz, tensor.yz}) {
    if (!std::isfinite(entry)) fail("inertia", "must be finite, got " + text_of(entry));
  }
  const PrincipalInertia principal = principal_inertia(tensor);
  const float least = std::min({principal.moments.x, principal.moments.y, principal.moments.z});
  if (!(least > 0)) fail("inertia", "must be positive about every axis, but one principal moment is " + text_of(least));
  return principal;
}

Mass spread_through(const Solid& shape, float mass) {
  return {mass, shape.shape.properties.centroid, {shape.unit_inertia.moments * mass, shape.unit_inertia.axes}};
}

void rests_if_static(const auto& body, Motion motion) {
  if (motion == Motion::Static && (body.velocity != Vec3{} || body.angular_velocity != Vec3{})) {
    fail(body.velocity != Vec3{} ? "velocity" : "angular_velocity", "a static body cannot move; make it kinematic",
         ErrorCode::Unsuitable);
  }
}

}  // namespace

BodyIndex body(const Bodies& bodies, BodyId id) {
  if (!bodies.contains(id)) fail_handle("body", id, "body was removed");
  return bodies.slots[id.index].index;
}

const Solid& shape(const ShapeTable& shapes, ShapeId id) {
  if (!shapes.contains(id)) fail_handle("shape", id, "shape was removed");
  return shapes[id.index];
}

ShapeId shape_for(ShapeTable& shapes, ShapeId id, Motion motion) {
  shape(shapes, id);
  return motion == Motion::Dynamic ? shapes.solid_form(id) : id;
}

Motion motion(Motion value) { return schema::checked(BodyDefinition{.motion = value}).motion; }

BodyState state(const BodyState& value, Motion motion) {
  rests_if_static(schema::checked(value), motion);
  return {value.position, rotation("orientation", value.orientation), value.velocity, value.angular_velocity};
}

TargetPose pose(const TargetPose& value) {
  return {finite("position", value.position), rotation("orientation", value.orientation)};
}

void can_move(const Solid& shape, const Mass& mass, Motion motion, bool particle) {
  const Part& part = shape.shape.parts[0];
  if (particle && (part.kind != PartKind::Sphere || shape.part_tree != nullptr || part.position != Vec3{}))
    fail("shape", "a particle's shape must be a sphere, or none", ErrorCode::Unsuitable);
  if (particle && part.radius == 0 && motion != Motion::Dynamic)
    fail("motion", "a particle with no shape must be dynamic", ErrorCode::Unsuitable);
  if (motion != Motion::Dynamic) return;
  if (part.kind == PartKind::Plane)
    fail("motion", "a body with a plane must be static or kinematic", ErrorCode::Unsuitable);
  // Within these, every inverse that the solver takes, and the product of any two, is a normal float.
  if (!(mass.mass >= 1e-18F && mass.mass <= 1e18F)) {
    fail("mass", "must be from 1e-18 to 1e18 kg, but comes to " + text_of(mass.mass));
  }
  if (particle) return;
  for (const float moment : {mass.inertia.moments.x, mass.inertia.moments.y, mass.inertia.moments.z}) {
    if (!(moment >= 1e-30F && moment <= 1e30F)) {
      fail("inertia", "each principal moment must be from 1e-30 to 1e30 kg·m², but one comes to " + text_of(moment));
    }
  }
}

Mass mass(const MassProperties& value, bool particle) {
  if (particle && value.centre_of_mass != Vec3{})
    fail("centre_of_mass", "a particle's is its position", ErrorCode::Unsuitable);
  if (particle && value.inertia != InertiaTensor{}) fail("inertia", "a particle has none", ErrorCode::Unsuitable);
  if (particle) return {positive("mass", value.mass)};
  return {positive("mass", value.mass), finite("centre_of_mass", value.centre_of_mass), inertia(value.inertia)};
}

Mass mass_from_density(const Solid& shape, float density) {
  return spread_through(shape, density * shape.shape.properties.volume);
}

void properties(const BodyDefinition& value) { rests_if_static(schema::checked(value), value.motion); }

Mass definition(const ShapeTable& shapes, const BodyDefinition& value) {
  const Solid& entry = shapes[value.shape.index];
  properties(value);
  if (value.mass && value.density) fail("mass", "give either a mass or a density, not both");
  Mass result = value.mass ? spread_through(entry, *value.mass)
                           : mass_from_density(entry, value.density.value_or(default_density));
  if (value.centre_of_mass) result.centre = *value.centre_of_mass;
  if (value.inertia) result.inertia = inertia(*value.inertia);
  if (value.particle) {
    if (entry.shape.parts[0].bounding_radius == 0 && !value.mass)
      fail("mass", "must be given for a particle with no shape");
    if (entry.shape.parts[0].bounding_radius == 0 && value.sensor)
      fail("sensor", "needs a shape", ErrorCode::Unsuitable);
    if (value.angular_velocity != Vec3{}) fail("angular_velocity", "a particle cannot turn", ErrorCode::Unsuitable);
    mass({1, value.centre_of_mass.value_or(Vec3{}), value.inertia.value_or(InertiaTensor{})}, true);
  }
  can_move(entry, result, value.motion, value.particle);
  return result;
}

}  // namespace scree::check
