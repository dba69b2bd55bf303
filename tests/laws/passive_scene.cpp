#include "laws/passive_scene.hpp"

#include <algorithm>
#include <cmath>

namespace scree {

PassiveScene::PassiveScene(std::uint64_t seed) : world(sleepy_world()), random_(seed) {
  size = log_uniform(1e-3, 100);
  speed_ = std::sqrt(g * size);
  steps = std::max(30, static_cast<int>(12 * size / speed_ / frame));
  has_floor = !one_in(4);
  description = "size " + std::to_string(size);
  has_floor ? add_floor() : world.set_gravity({});

  double height = size * random_.uniform(0, 2);
  const std::uint64_t count = (has_floor ? 1 : 2) + random_.below(4);
  const bool is_jointed = one_in(2);
  for (std::size_t i = 0; i < count; ++i) {
    add_body(height);
    if (is_jointed && (i > 0 || has_floor) && !one_in(i == 0 ? 2 : 4)) add_joint_to(i);
  }
}

double PassiveScene::log_uniform(double low, double high) { return low * std::pow(high / low, random_.uniform()); }

Material PassiveScene::material() {
  const auto friction = static_cast<float>(one_in(4) ? 0 : random_.uniform(0, 1.2));
  const auto restitution = static_cast<float>(one_in(2) ? 0 : std::min(random_.uniform(0, 1.5), 1.0));
  return {friction, restitution, one_in(8) ? 0.05F : 0};
}

/// The half extents of a lump, a rod, a plate or a strip.
Vec3 PassiveScene::proportions() {
  const double length = size / 2 * random_.uniform(0.5, 1);
  const double thickness = length / log_uniform(1, one_in(3) ? 3 : 500);
  const std::uint64_t kind = random_.below(3);
  if (kind == 0) return vector_cast<float>(Position{thickness, length, thickness});
  if (kind == 1) return vector_cast<float>(Position{length, thickness, length});
  return vector_cast<float>(Position{log_uniform(thickness, length), length, thickness});
}

ShapeId PassiveScene::shape(const Vec3& half, bool may_be_compound) {
  constexpr std::array names{"sphere", "box", "capsule", "cylinder", "cone", "ellipsoid", "hull", "compound"};
  const std::uint64_t kind = random_.below(names.size() - (may_be_compound ? 0 : 1));
  description += std::string(" ") + names[kind];
  switch (kind) {
    case 0:
      return world.add_shape(Sphere{std::max({half.x, half.y, half.z}) * static_cast<float>(log_uniform(0.05, 1))});
    case 1:
      return world.add_shape(Box{half});
    case 2:
      return world.add_shape(Capsule{half.x, half.y});
    case 3:
      return world.add_shape(Cylinder{half.x, half.y});
    case 4:
      return world.add_shape(Cone{half.x, half.y});
    case 5:
      return world.add_shape(Ellipsoid{half});
    case 6: {
      Hull hull;
      for (const Position& corner : lattice(2, 2, 2)) {
        const Vec3 point = vector_cast<float>(corner - Position{0, 2, 0}) + vector(0.4);
        hull.points.push_back({point.x * half.x, point.y * half.y, point.z * half.z});
      }
      return world.add_shape(hull);
    }
    default: {
      Compound compound;
      for (int i = 0; i < 3; ++i)
        compound.children.push_back({shape(half, false), vector(size / 4), random_.orientation()});
      return world.add_shape(compound);
    }
  }
}

void PassiveScene::add_floor() {
  floor_width = 100 * size;
  const auto width = static_cast<float>(floor_width);
  BodyDefinition floor{.motion = Motion::Static, .material = material()};
  const std::uint64_t kind = random_.below(3);
  description += std::array{", on a plane", ", on a slab", ", on a mesh"}[kind];
  if (kind == 0) add(world, Plane{}, floor);
  if (kind == 1) {
    floor.position.y = -width / 100;
    add(world, Box{{width, width / 100, width}}, floor);
  }
  if (kind == 2) {
    add(world,
        Mesh{{{-width, 0, -width}, {width, 0, -width}, {width, 0, width}, {-width, 0, width}}, {{0, 2, 1}, {0, 3, 2}}},
        floor);
  }
}

/// Each is put above the last, with room to spare.
void PassiveScene::add_body(double& height) {
  const Vec3 half = proportions();
  description += ";";
  BodyDefinition body{.shape = shape(half, true),
                      .orientation = random_.orientation(),
                      .velocity = vector(speed_),
                      .angular_velocity = vector(one_in(4) ? 0 : 4 * speed_ / size),
                      .density = static_cast<float>(log_uniform(300, 8000)),
                      .material = material(),
                      .bullet = one_in(8)};
  const ShapeProperties properties = world.shape_properties(body.shape);
  const double radius = 1.05 * (properties.bounding_radius + length(properties.centroid));
  body.position = widen(vector(0.05 * radius)) + Position{0, height + 1.05 * radius, 0};
  height += 2.1 * radius;
  if (!has_floor)
    body.velocity = body.velocity / 4 - Vec3{0, static_cast<float>(body.position.y * speed_ / size / 2), 0};
  if (body.bullet && one_in(2)) body.velocity *= 20;
  if (one_in(6)) body.centre_of_mass = properties.centroid + vector(std::min({half.x, half.y, half.z}) / 40);
  bodies.push_back(world.add_body(body));
  description += " " + std::to_string(std::lround(std::max(half.x, half.y) / std::min({half.x, half.y, half.z}))) +
                 ":1" + (body.bullet ? " bullet" : "") + (body.material.restitution > 0 ? " bouncy" : "");
}

JointKind PassiveScene::joint_kind(BodyId body) {
  // From a spring that barely holds its body up, to one that is far too stiff for the step.
  const double rate = speed_ / size * log_uniform(1, 1e3);
  const auto spring = [&](double inertia) -> JointSpring {
    if (one_in(2)) return {};
    return {static_cast<float>(one_in(3) ? 0 : inertia * rate * rate),
            static_cast<float>(one_in(3) ? 0 : inertia * rate)};
  };
  const auto limits = [&](double range) -> JointLimits {
    if (one_in(2)) return {};
    return {static_cast<float>(-range * random_.uniform()), static_cast<float>(range * random_.uniform())};
  };
  const double mass = world.mass_properties(body).mass;
  const double moment = mass * size * size / 10;
  const Vec3 axis = normalized(vector(1));
  switch (random_.below(7)) {
    case 0:
      return BallJoint{};
    case 1:
      return BallJoint{axis, static_cast<float>(random_.uniform(0.2, 2)), limits(1)};
    case 2:
      return HingeJoint{axis, limits(2), {}, spring(moment)};
    case 3:
      return SliderJoint{axis, limits(size), {}, spring(mass)};
    case 4:
      return FixedJoint{};
    case 5:
      return DistanceJoint{.spring = spring(mass)};
    default:
      return GenericJoint{.axis = axis,
                          .linear = {GenericAxis{limits(size / 4), {}, spring(mass)}},
                          .angular = {GenericAxis{limits(1), {}, spring(moment)}, {}, GenericAxis{{-0.5F, 0.5F}}}};
  }
}

/// The first body hangs from the world, and any other from an earlier one. The anchor may be far outside both.
void PassiveScene::add_joint_to(std::size_t index) {
  constexpr std::array names{"ball", "hinge", "slider", "weld", "distance", "generic"};
  JointDefinition joint{.first = index == 0 ? BodyId{} : bodies[random_.below(index)],
                        .second = bodies[index],
                        .anchor = world.position(bodies[index]) + widen(vector(size)),
                        .kind = joint_kind(bodies[index]),
                        .collide_connected = one_in(4)};
  if (std::holds_alternative<DistanceJoint>(joint.kind)) joint.second_anchor = world.position(joint.second);
  add_joint(world, joint);
  description += std::string(" by ") + names[joint.kind.index()];
}

}  // namespace scree
