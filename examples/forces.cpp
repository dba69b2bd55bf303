// A particle orbits in a force field, and a named force drives two crates that were made overlapping.
#include <cmath>
#include <cstdio>
#include <scree/scree.hpp>

using namespace scree;

namespace {

void orbit() {
  World world({.gravity = {}, .integrator = Integrator::Verlet});
  set_force_field(world, [](const FieldSample& sample) {
    for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
      const Position& place = sample.states[i].position;
      const double distance = length(place);
      sample.forces[i] = vector_cast<float>(place * (-sample.masses[i] / (distance * distance * distance)));
    }
  });
  const BodyId planet = world.add_body({.position = {1, 0, 0}, .velocity = {0, 0, 1}, .mass = 1.0F, .particle = true});
  for (int i = 0; i < 1000; ++i) world.step(0.1F);
  std::printf("After 16 orbits the radius is %.4f.\n", length(world.position(planet)));
}

void drive() {
  World world({.split_impulse = SplitImpulse{}});
  world.add_body({.shape = world.add_shape(Plane{}), .motion = Motion::Static, .material = {.friction = 0}});
  const ShapeId cube = world.add_shape(Box{});
  const BodyId tug = world.add_body({.shape = cube, .position = {0, 0.5, 0}, .mass = 10.0F});
  const BodyId barge = world.add_body({.shape = cube, .position = {0.6, 0.5, 0}, .mass = 10.0F});
  set_force(world, tug, "drive", {.force = {20, 500, 0}, .tangential = true});
  for (int i = 0; i < 60; ++i) world.step(1.0F / 60);
  std::printf("The crates are %.2f m apart, at %.2f m/s.\n", world.position(barge).x - world.position(tug).x,
              world.velocity(barge).x);
}

}  // namespace

int main() {
  orbit();
  drive();
}
