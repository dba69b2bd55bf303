#include "gltf/motion.hpp"

#include <algorithm>
#include <cmath>

namespace scree::tools::gltf {
namespace {

constexpr float density = 1000;
/// Stands for an infinite mass, or for infinite moments about all axes, in a body that is not at rest.
constexpr float immense = 1e12F;
/// An infinite moment, as a multiple of the greatest finite one. In a tensor of floats, more would drown the others.
constexpr double dominant = 1e4;

/// Zero stands for infinity.
std::optional<Position> moments_of(const JsonValue& motion) {
  const auto diagonal = motion.find("inertiaDiagonal");
  if (!diagonal) return std::nullopt;
  const Position moments = diagonal->point();
  for (const JsonValue moment : *diagonal) static_cast<void>(moment.not_negative());
  return moments;
}

bool has_infinite_mass(const JsonValue& motion) {
  const auto mass = motion.find("mass");
  return mass && mass->not_negative() == 0;
}

InertiaTensor tensor_of(const Axes& axes, const std::array<double, 3>& moments) {
  const auto entry = [&](std::size_t row, std::size_t column) {
    double sum = 0;
    for (std::size_t i = 0; i < 3; ++i) sum += moments[i] * components(axes[i])[row] * components(axes[i])[column];
    return static_cast<float>(sum);
  };
  return {entry(0, 0), entry(1, 1), entry(2, 2), entry(0, 1), entry(0, 2), entry(1, 2)};
}

/// A body that can turn about one axis alone keeps that axis. If it is one of the world's, locks on the others are
/// exact.
bool lock_all_but(BodyDefinition& body, const Position& axis) {
  constexpr double noise = 1e-6;
  const Position spin = vector_cast<double>(body.angular_velocity);
  const Vector3<bool> locks{std::abs(axis.x) < noise, std::abs(axis.y) < noise, std::abs(axis.z) < noise};
  if (std::ranges::count(components(locks), true) != 2 || length(cross(spin, axis)) > noise * length(spin))
    return false;
  body.locks.angular = locks;
  return true;
}

void read_inertia(const Node& node, const Position& given, BodyDefinition& body, SceneBuilder& builder) {
  std::array moments = components(given);
  const auto infinite = std::ranges::count(moments, 0.0);
  if (infinite == 3) {
    if (body.angular_velocity == Vec3{})
      body.locks.angular = {true, true, true};
    else
      body.inertia = InertiaTensor{immense, immense, immense};
    return;
  }
  const auto orientation = node.physics("motion")->find("inertiaOrientation");
  const Rotation principal = orientation ? rotation_cast<double>(orientation->rotation()) : Rotation{};
  const Axes axes = (Transform::of({}, node.signs) * Transform::of({.orientation = principal})).axes;

  const auto greatest = static_cast<std::size_t>(std::ranges::max_element(moments) - moments.begin());
  const bool is_locked = infinite == 2 && lock_all_but(body, rotate(node.pose.orientation, axes[greatest]));
  if (infinite > 0 && !is_locked)
    builder.warn(node, "an infinite moment of inertia acts as 10,000 times the greatest of the others");
  const double stand_in = moments[greatest] * (is_locked ? 1 : dominant);
  std::ranges::replace(moments, 0.0, stand_in);
  body.inertia = tensor_of(axes, moments);
}

void read_mass(const Node& node, const ShapeProperties& solid, BodyDefinition& body, SceneBuilder& builder) {
  const JsonValue motion = *node.physics("motion");
  const auto mass = motion.find("mass");
  body.mass = mass && !has_infinite_mass(motion) ? mass->positive() : density * solid.volume;
  body.inertia = scaled(solid.unit_inertia, *body.mass);
  if (const auto moments = moments_of(motion)) read_inertia(node, *moments, body, builder);
  if (const auto factor = motion.find("gravityFactor")) body.gravity_scale = factor->real();
  if (!has_infinite_mass(motion)) return;
  body.gravity_scale = 0;
  if (body.velocity == Vec3{})
    body.locks.linear = {true, true, true};
  else
    body.mass = immense;
}

}  // namespace

InertiaTensor scaled(const InertiaTensor& inertia, float factor) {
  const auto [xx, yy, zz, xy, xz, yz] = inertia;
  return {xx * factor, yy * factor, zz * factor, xy * factor, xz * factor, yz * factor};
}

Motion motion_of(const Node& node) {
  const auto motion = node.physics("motion");
  if (!motion) return Motion::Static;
  const auto is_kinematic = motion->find("isKinematic");
  if (is_kinematic && is_kinematic->boolean()) return Motion::Kinematic;
  // Moments that are left out follow from the mass, and so are infinite with it.
  const bool is_immovable = has_infinite_mass(*motion) && moments_of(*motion).value_or(Position{}) == Position{};
  return is_immovable ? Motion::Kinematic : Motion::Dynamic;
}

BodyDefinition read_motion(const Node& node, const ShapeProperties& solid, SceneBuilder& builder) {
  BodyDefinition body{.motion = motion_of(node),
                      .position = node.pose.position,
                      .orientation = rotation_cast<float>(node.pose.orientation)};
  const auto motion = node.physics("motion");
  if (!motion) return body;
  builder.warn_of_other_keys(node, *motion,
                             {"isKinematic", "mass", "centerOfMass", "inertiaDiagonal", "inertiaOrientation",
                              "linearVelocity", "angularVelocity", "gravityFactor"});
  if (const auto velocity = motion->find("linearVelocity"))
    body.velocity = vector_cast<float>(node.to_world(velocity->point()));
  if (const auto spin = motion->find("angularVelocity"))
    body.angular_velocity = vector_cast<float>(node.to_world(spin->point()) * node.handedness());

  body.centre_of_mass = body.motion == Motion::Dynamic ? solid.centroid : Vec3{};
  if (const auto centre = motion->find("centerOfMass"))
    body.centre_of_mass = vector_cast<float>(relative(node.pose, node.world).rounded().point(centre->point()));
  if (body.motion == Motion::Dynamic) read_mass(node, solid, body, builder);
  return body;
}

}  // namespace scree::tools::gltf
