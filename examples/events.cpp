// A belt carries parcels through a gate, and drops them onto a scale.
#include <cstdio>
#include <scree/scree.hpp>

int main() {
  using namespace scree;
  World world;
  set_reports(world, {.contacts = true});
  const BodyId scale = world.add_body({.shape = world.add_shape(Plane{}), .motion = Motion::Static});
  world.add_body({.shape = world.add_shape(Box{{4, 0.1F, 1}}),
                  .motion = Motion::Static,
                  .position = {-4, 2, 0},
                  .surface_velocity = {2, 0, 0}});
  world.add_body(
      {.shape = world.add_shape(Box{{0.1F, 1, 1}}), .motion = Motion::Static, .position = {-1, 3, 0}, .sensor = true});
  const ShapeId parcel = world.add_shape(Box{{0.3F, 0.2F, 0.3F}});
  for (const double x : {-3, -5, -7}) world.add_body({.shape = parcel, .position = {x, 2.3, 0}, .mass = 10.0F});

  for (int i = 0; i < 600; ++i) {
    world.step(1.0F / 60);
    for (const SensorEvent& event : sensor_events(world).entered) {
      std::printf("Body %u passes the gate.\n", event.visitor.index);
    }
    for (const HitEvent& hit : contact_events(world).hits) {
      std::printf("Bodies %u and %u hit at %.1f m/s.\n", hit.a.index, hit.b.index, hit.speed);
    }
  }
  std::printf("The scale reads %.1f kg.\n", -contact_load(world, scale).force.y / 9.81);
}
