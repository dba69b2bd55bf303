#include "bench/scenes/crowd_scenes.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "bench/scenes/scene_parts.hpp"
#include "bench/scenes/standard_scenes.hpp"

namespace scree::tools::bench {
namespace {

/// Weightless spheres on the lattice of `gas`. Each layer moves at the next of the velocities, and nothing touches.
Workload clouds(std::size_t bodies, std::span<const Vec3> velocities) {
  const std::size_t side = rounded(std::cbrt(static_cast<double>(bodies)), 2);
  Random random(1);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  scene.settings.gravity = {};
  const ShapeId ball = scene.add_shape(Sphere{0.5F});
  for (BodyDefinition& body : add_lattice(scene, {{side, side, side}, gas_pitch, gas_jitter}, random)) {
    body.shape = ball;
    body.velocity = velocities[static_cast<std::size_t>(body.position.y / gas_pitch) % velocities.size()];
  }
  workload.quality.limits = {{Figure::EnergyError, 0, 0}};
  return workload;
}

/// Weightless cubes in one place.
Workload coincident(std::size_t bodies, const CollisionFilter& filter) {
  Workload workload = empty_workload();
  workload.scene.settings.gravity = {};
  workload.scene.bodies.assign(bodies, {.shape = workload.scene.add_shape(Box{}), .filter = filter});
  workload.quality.limits = {{Figure::MaxDrift, 0, 0}};
  return workload;
}

}  // namespace

Workload convoy(std::size_t bodies) { return clouds(bodies, std::array{Vec3{3000, 3000, 3000}}); }

Workload convoys(std::size_t bodies) {
  return clouds(bodies, std::array{Vec3{3000, 3000, 3000}, Vec3{3030, 3000, 3000}, Vec3{-3000, 3000, 3000}});
}

Workload bullet_convoy(std::size_t bodies) {
  Workload workload = convoy(bodies);
  workload.scene.steps = 3;
  for (BodyDefinition& body : workload.scene.bodies) body.bullet = true;
  return workload;
}

Workload one_group(std::size_t bodies) { return coincident(bodies, {.group = -1}); }

Workload masks(std::size_t bodies) {
  Workload workload = coincident(bodies, {});
  for (std::size_t body = 0; body < bodies; ++body) {
    // Each of 16 categories collides with one of the other 16, which no body has.
    workload.scene.bodies[body].filter = {.category = 1U << (body % 16), .mask = 1U << (16 + body % 16)};
  }
  return workload;
}

Workload kinematics(std::size_t bodies) {
  Workload workload = gas(bodies);
  Scene& scene = workload.scene;
  const BodyDefinition crate{
      .shape = scene.add_shape(Box{}), .motion = Motion::Kinematic, .position = {0, -10, 0}, .velocity = {1, 0, 0}};
  scene.bodies.insert(scene.bodies.end(), bodies / 5, crate);
  return workload;
}

Workload sensors(std::size_t bodies) {
  Workload workload = coincident(bodies, {});
  workload.scene.steps = 30;
  for (BodyDefinition& body : workload.scene.bodies) body.sensor = true;
  return workload;
}

Workload triggers(std::size_t bodies) {
  Workload workload = gas(bodies);
  Scene& scene = workload.scene;
  const BodyDefinition trigger{
      .shape = scene.add_shape(Box{}), .motion = Motion::Static, .position = {0, -10, 0}, .sensor = true};
  scene.bodies.insert(scene.bodies.end(), bodies / 5, trigger);
  return workload;
}

Workload environments(std::size_t bodies) {
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  const ShapeId floor = scene.add_shape(Box{{8, 2, 8}});
  const ShapeId cube = scene.add_shape(Box{});
  const std::size_t copies = rounded(static_cast<double>(bodies) / pyramid_cubes, 1);
  for (std::size_t copy = 0; copy < copies; ++copy) {
    scene.bodies.push_back({.shape = floor, .motion = Motion::Static, .position = {0, -2, 0}});
    add_pyramid(scene, cube, 10, {});
    for (BodyDefinition& body : std::span(scene.bodies).last(1 + pyramid_cubes)) {
      body.filter = {.mask = 0, .group = static_cast<std::int32_t>(copy + 1)};
    }
  }
  workload.quality = pyramids(1).quality;
  return workload;
}

/// A ring of planes just clears the corners of the bin.
Workload planes(std::size_t bodies) {
  constexpr int count = 1000;
  Workload workload = spheres(bodies);
  Scene& scene = workload.scene;
  const auto radius = static_cast<float>(std::sqrt(2.0) * std::abs(scene.bodies[1].position.x));
  for (int plane = 0; plane < count; ++plane) {
    const double turns = static_cast<double>(plane) / count;
    const Vec3 normal = vector_cast<float>(Position{cosine(turns), 0, sine(turns)});
    scene.bodies.push_back({.shape = scene.add_shape(Plane{normal, -radius}), .motion = Motion::Static});
  }
  return workload;
}

/// The sinks lie under the floor, so they take nothing.
Workload sinks(std::size_t bodies) {
  Workload workload = gas(bodies);
  const Lattice places{.counts = {40, 1, 25}, .pitch = 2};
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Position corner = places.point(places.cell(index)) - Position{0, 5, 0};
    workload.scene.sinks.push_back({.region = {corner, corner + Position{1, 1, 1}}});
  }
  return workload;
}

/// Every pair has the coefficients that it would have anyway.
Workload material_pairs(std::size_t bodies) {
  constexpr std::uint32_t materials = 300;
  Random random(1);
  Workload workload = spheres(bodies);
  Scene& scene = workload.scene;
  for (BodyDefinition& body : scene.bodies) body.material.id = 1 + static_cast<std::uint32_t>(random.below(materials));
  for (const std::uint32_t a : shuffled(materials, random)) {
    for (std::uint32_t b = 0; b <= a; ++b) scene.material_pairs.push_back({.ids = {a + 1, b + 1}});
  }
  return workload;
}

Workload slabs() {
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  add_slab(scene, {0, -2, 0}, {40, 2, 40});
  const ShapeId cube = scene.add_shape(Box{});
  const Lattice lattice{.counts = {50, 1, 50}};
  Compound cubes;
  for (std::size_t index = 0; index < lattice.size(); ++index) {
    const Position point = lattice.point(lattice.cell(index));
    cubes.children.push_back({cube, vector_cast<float>(Position{point.x, 0, point.z})});
  }
  const ShapeId slab = scene.add_shape(cubes);
  scene.bodies.push_back({.shape = slab, .position = {0, 0.5, 0}});
  scene.bodies.push_back({.shape = slab, .position = {0.1, 1.5, 0.1}});
  workload.quality.limits = {{Figure::MaxDrift, 0, 0.02}, {Figure::RmsSpeed, 0, 0.01}};
  return workload;
}

/// The bullets all strike within the three steps. The plate is one of the bodies.
Workload bullets(std::size_t bodies) {
  const std::size_t side = square_side(bodies, 1, 1);
  const auto half = static_cast<float>(side);
  Random random(1);
  Workload workload = empty_workload(3);
  Scene& scene = workload.scene;
  scene.settings.gravity = {};
  scene.bodies.push_back({.shape = scene.add_shape(Box{{half, 0.5F, half}})});
  const ShapeId shot = scene.add_shape(Sphere{0.05F});
  for (BodyDefinition& body : add_lattice(scene, {{side, 1, side}, 1.5, 0}, random)) {
    body.shape = shot;
    body.position.y = random.uniform(1, 9);
    body.velocity = {0, -200, 0};
    body.material.restitution = 0.5F;
    body.bullet = true;
  }
  workload.quality.limits = {{Figure::Lowest, -0.1, 0.1}};
  return workload;
}

/// Every other sphere is a bullet, and all strike the floor in the first step.
Workload hail(std::size_t bodies) {
  const std::size_t side = square_side(bodies, 1, 0);
  Random random(1);
  Workload workload = empty_workload(3);
  Scene& scene = workload.scene;
  scene.bodies.push_back({.shape = scene.add_shape(Plane{}), .motion = Motion::Static});
  const ShapeId stone = scene.add_shape(Sphere{0.01F});
  for (bool is_bullet = false; BodyDefinition & body : add_lattice(scene, {{side, 1, side}, 5, 0}, random)) {
    body.shape = stone;
    body.position.y = random.uniform(0.3, 0.9);
    body.velocity = {0, -60, 0};
    body.bullet = is_bullet = !is_bullet;
  }
  workload.quality.limits = {{Figure::Lowest, 0.009, 0.011}};
  return workload;
}

/// Each bead lies beside a kinematic paddle of its own, which spins at 30 rad/s.
Workload mixers(std::size_t bodies) {
  const std::size_t side = square_side(bodies, 1, 0);
  Random random(1);
  Workload workload = empty_workload(3);
  Scene& scene = workload.scene;
  scene.bodies.push_back({.shape = scene.add_shape(Plane{}), .motion = Motion::Static});
  const ShapeId bead = scene.add_shape(Sphere{0.01F});
  const ShapeId paddle = scene.add_shape(Box{{0.1F, 0.02F, 0.01F}});
  std::vector<BodyDefinition> paddles;
  for (BodyDefinition& body : add_lattice(scene, {{side, 1, side}, 6, 0}, random)) {
    body.shape = bead;
    body.position.y = 0.01;
    paddles.push_back({.shape = paddle,
                       .motion = Motion::Kinematic,
                       .position = body.position + Position{-0.05, 0.011, 0.021},
                       .angular_velocity = {0, 30, 0}});
  }
  scene.bodies.insert(scene.bodies.end(), paddles.begin(), paddles.end());
  workload.quality.limits = {{Figure::Lowest, 0.009, 0.03}};
  return workload;
}

}  // namespace scree::tools::bench
