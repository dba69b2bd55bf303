// A body that fixed ones hold from opposite sides starts at rest, and nothing does work on it. So it must stay there.
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// Returns how far a body has risen at most, and expects it to end at rest.
double greatest_rise(World& world, BodyId body, float size) {
  const double start = world.position(body).y;
  double rise = 0;
  for (int step = 0; step < 300; ++step) {
    world.step(frame);
    rise = worse(rise, world.position(body).y - start);
  }
  EXPECT_LT(length(world.velocity(body)), size / 100);
  return rise;
}

struct Slot {
  float half_length;
  float half_thickness;
  float half_grip;

  void add_jaw(World& world, float side, Motion motion) const {
    add(world, Box{{half_grip, half_grip, 4 * half_thickness}},
        {.motion = motion, .position = {0, side * (half_thickness + half_grip), 0}});
  }
  BodyId add_beam(World& world) const {
    return add(world, Box{{half_length, half_thickness, 2 * half_thickness}},
               {.position = {half_length - half_grip, 0, 0}});
  }
};

TEST(Wedges, BeamStaysInASlotThatGripsOnlyItsEnd) {
  tools::Random random(1);
  for (int trial = 0; trial < 6; ++trial) {
    const auto length = static_cast<float>(random.uniform(0.2, 2));
    const Slot slot{length, length / static_cast<float>(random.uniform(30, 100)),
                    length / static_cast<float>(random.uniform(20, 30))};
    World world = awake_world();
    slot.add_jaw(world, 1, Motion::Static);
    slot.add_jaw(world, -1, Motion::Static);
    EXPECT_LT(greatest_rise(world, slot.add_beam(world), length), slot.half_thickness / 100) << trial;
  }
}

// Which body owns a contact depends on the order in which they were added.
TEST(Wedges, BeamStaysBetweenKinematicJawsInAnyOrder) {
  const Slot slot{1, 0.02F, 0.04F};
  for (const int jaws_before : {0, 1, 2}) {
    World world = awake_world();
    for (int jaw = 0; jaw < jaws_before; ++jaw) slot.add_jaw(world, jaw == 0 ? 1 : -1, Motion::Kinematic);
    const BodyId beam = slot.add_beam(world);
    for (int jaw = jaws_before; jaw < 2; ++jaw) slot.add_jaw(world, jaw == 0 ? 1 : -1, Motion::Kinematic);
    EXPECT_LT(greatest_rise(world, beam, 1), slot.half_thickness / 100) << jaws_before;
  }
}

TEST(Wedges, SmoothBallStaysInANarrowGrooveOrFunnel) {
  for (const int walls : {2, 3, 5}) {
    for (const float radius : {0.03F, 0.05F}) {
      World world = awake_world();
      for (int wall = 0; wall < walls; ++wall) {
        const float around = 2 * pi * static_cast<float>(wall) / static_cast<float>(walls);
        const Vec3 inwards =
            Vec3{std::cos(around), 0, std::sin(around)} * std::cos(degree) + Vec3{0, std::sin(degree), 0};
        add(world, Plane{inwards, -radius}, {.motion = Motion::Static, .material = ice});
      }
      const BodyId ball = add(world, Sphere{radius}, {.material = ice});
      EXPECT_LT(greatest_rise(world, ball, 10 * radius), radius / 10) << walls << " walls, radius " << radius;
    }
  }
}

}  // namespace
}  // namespace scree
