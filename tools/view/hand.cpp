#include "view/hand.hpp"

#include <algorithm>
#include <cmath>

#include "scene/random.hpp"

namespace scree::tools::view {
namespace {

/// The x for which a linear `map` gives `result`, by Cramer's rule; or zero if there is none.
template <class Map>
Position solve(const Map& map, const Position& result) {
  const Position a = map({1, 0, 0});
  const Position b = map({0, 1, 0});
  const Position c = map({0, 0, 1});
  const double volume = dot(a, cross(b, c));
  if (!(volume > 0)) return {};
  return Position{dot(result, cross(b, c)), dot(result, cross(c, a)), dot(result, cross(a, b))} / volume;
}

Position at_most(const Position& v, double most) { return length(v) > most ? v * (most / length(v)) : v; }

Hull rock(float radius) {
  Random random(3);
  Hull hull;
  while (hull.points.size() < 18) hull.points.push_back(vector_cast<float>(normalized(random.in_ball())) * radius);
  return hull;
}

}  // namespace

Grip::Grip(const World& world, BodyId body, const Position& point)
    : goal(point),
      body_(body),
      local_(rotate(inverse(world.orientation(body)), vector_cast<float>(point - world.position(body)))) {}

Position Grip::point(const World& world) const {
  return world.position(body_) + vector_cast<double>(rotate(world.orientation(body_), local_));
}

void Grip::pull(World& world, float dt) const {
  const WorldSettings settings = world.settings();
  const MassProperties mass = world.mass_properties(body_);
  const BodyState state = world.state(body_);
  const double strongest = 100 * std::max(length(settings.gravity), 10 * settings.length_scale);  // m/s²
  const double rate = std::min(15.0, 0.25 / dt);                                                  // 1/s

  // In the body's frame, where its inertia is known.
  const auto to_body = [&](const Vec3& v) { return vector_cast<double>(rotate(inverse(state.orientation), v)); };
  const Position arm = vector_cast<double>(local_ - mass.centre_of_mass);
  const auto inertia = [&](const Position& spin) {
    return vector_cast<double>(mass.inertia * vector_cast<float>(spin));
  };
  const auto response = [&](const Position& force) {
    return force / double{mass.mass} + cross(solve(inertia, cross(arm, force)), arm);
  };

  // Critically damped, and never so fast that it could not stop at the goal.
  const Position gap = to_body(vector_cast<float>(goal - point(world)));
  const Position wanted = at_most(gap * rate, std::sqrt(strongest * length(gap) / 4));
  const Position velocity = to_body(state.velocity) + cross(to_body(state.angular_velocity), arm);
  const double haste = std::min(4 * rate, 0.7 / dt);
  const Position acceleration = (wanted - velocity) * haste - to_body(settings.gravity * world.gravity_scale(body_));
  const Vec3 force = vector_cast<float>(at_most(solve(response, acceleration), strongest * mass.mass));
  world.apply_force_at(body_, rotate(state.orientation, force), point(world));
  // A held body would otherwise swing for ever.
  world.set_angular_velocity(body_, state.angular_velocity / static_cast<float>(1 + rate * dt / 2));
}

void Grip::place(World& world) const {
  world.set_state(body_, {world.position(body_) + (goal - point(world)), world.orientation(body_)});
}

ShapeId add_shape(World& world, const Toy& toy) {
  const float half = toy.size / 2;
  const std::string_view name = toy_names[toy.kind];
  if (name == "box") return world.add_shape(Box{{half, half, half}});
  if (name == "capsule") return world.add_shape(Capsule{half * 0.6F, half * 0.6F});
  if (name == "cylinder") return world.add_shape(Cylinder{half, half});
  if (name == "cone") return world.add_shape(Cone{half, half});
  if (name == "rock") return world.add_shape(rock(half * 1.2F));
  return world.add_shape(Sphere{half});
}

}  // namespace scree::tools::view
