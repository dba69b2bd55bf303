// Slow modes among contacts with fixed bodies: a wedged body, and a long one on a narrow base. Each starts at rest, and
// nothing does work on it. So it must stay there.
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
    for (const auto& [radius, lean] : {std::pair(0.03F, degree), {0.05F, degree}, {0.1F, degree / 2}}) {
      World world = awake_world();
      for (int wall = 0; wall < walls; ++wall) {
        const float around = 2 * pi * static_cast<float>(wall) / static_cast<float>(walls);
        const Vec3 inwards = Vec3{std::cos(around), 0, std::sin(around)} * std::cos(lean) + Vec3{0, std::sin(lean), 0};
        add(world, Plane{inwards, -radius}, {.motion = Motion::Static, .material = ice});
      }
      const BodyId ball = add(world, Sphere{radius}, {.material = ice});
      EXPECT_LT(greatest_rise(world, ball, 10 * radius), radius / 10) << walls << " walls, radius " << radius;
    }
  }
}

TEST(Wedges, KinematicJawsLiftAPartThatTheyHardlyOverlap) {
  for (const Vec3& half : {Vec3{0.025F, 0.025F, 0.025F}, Vec3{0.1F, 0.1F, 0.1F}, Vec3{0.005F, 0.05F, 0.05F}}) {
    constexpr float overlap = 1e-4F;
    World world = awake_world();
    add_floor(world);
    const BodyId part = add(world, Box{half}, {.position = {0, half.y, 0}});
    std::vector<BodyId> jaws;
    for (const float side : {-1.0F, 1.0F}) {
      jaws.push_back(add(world, Box{half * 1.5F},
                         {.motion = Motion::Kinematic,
                          .position = {side * 2.5F * half.x, half.y, 0},
                          .velocity = {-side * 2 * overlap, 0, 0}}));
    }
    run(world, 30);
    for (const BodyId jaw : jaws) world.set_velocity(jaw, {0, 0.1F, 0});
    run(world, 120);
    EXPECT_NEAR(world.position(part).y, half.y + 0.2, 0.005) << half.x;
  }
}

double fastest_late_spin(World& world, BodyId body) {
  run(world, 360);
  double fastest = 0;
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    fastest = worse(fastest, length(world.angular_velocity(body)));
  }
  return fastest;
}

TEST(NarrowSupports, PlankOnAPostOrOnTwoRailsComesToRest) {
  for (const float half_width : {0.03F, 0.045F, 0.06F, 0.08F, 0.09F, 0.1F, 0.11F}) {
    for (const float half_rail : {half_width, 0.002F}) {
      World world = awake_world();
      const float rail = half_width - half_rail;
      add(world, Box{{half_rail, 0.2F, 0.05F}}, {.motion = Motion::Static, .position = {rail, -0.2, 0}});
      if (rail > 0) add(world, Box{{half_rail, 0.2F, 0.05F}}, {.motion = Motion::Static, .position = {-rail, -0.2, 0}});
      const BodyId plank = add(world, Box{{1, 0.01F, 0.05F}}, {.position = {half_width / 3, 0.01, 0}});
      EXPECT_LT(fastest_late_spin(world, plank), 1e-3) << half_width << ", " << half_rail;
    }
  }
}

TEST(NarrowSupports, PlankOnTwoPipesComesToRest) {
  for (const double apart : {0.04, 0.08, 0.12, 0.2, 0.3}) {
    World world = awake_world();
    for (const double x : {-apart / 2, apart / 2}) {
      add(world, Capsule{0.01F, 0.1F},
          {.motion = Motion::Static, .position = {x, -0.01, 0}, .orientation = axis_angle({1, 0, 0}, pi / 2)});
    }
    const BodyId plank = add(world, Box{{1, 0.01F, 0.05F}}, {.position = {apart / 6, 0.01, 0}});
    EXPECT_LT(fastest_late_spin(world, plank), 1e-3) << apart;
  }
}

TEST(NarrowSupports, BoardOrColumnThatStandsOnEndComesToRest) {
  for (const float height : {0.2F, 1.0F, 3.0F}) {
    for (const float share : {0.01F, 0.02F, 0.03F, 0.04F, 0.05F, 0.06F, 0.07F, 0.08F}) {
      const float half = share * height;
      for (const float half_depth : {half, 0.3F * height}) {
        World world = awake_world();
        add_floor(world);
        const BodyId body = add(world, Box{{half, height / 2, half_depth}},
                                {.position = {0, height / 2, 0}, .velocity = {height / 1000, 0, 0}});
        EXPECT_LT(fastest_late_spin(world, body), 1e-3) << height << " high, " << half << " by " << half_depth;
        EXPECT_NEAR(world.position(body).y, height / 2, height / 500)
            << height << " high, " << half << " by " << half_depth;
      }
    }
  }
}

TEST(NarrowSupports, ColumnOnFourRoundOrFlatFeetComesToRest) {
  for (const bool is_round : {true, false}) {
    for (const auto& [half, slab] :
         {std::pair(0.02F, Motion::Static), {0.05F, Motion::Static}, {0.04F, Motion::Dynamic}}) {
      World world = awake_world();
      add(world, Plane{}, {.motion = Motion::Static, .position = {0, -0.2, 0}});
      add(world, Box{{0.5F, 0.1F, 0.5F}}, {.motion = slab, .position = {0, -0.1, 0}});
      Compound stand{{{.shape = world.add_shape(Box{{half, 0.5F, half}}), .position = {0, 0.52F, 0}}}};
      const ShapeId foot = is_round ? world.add_shape(Sphere{0.01F}) : world.add_shape(Box{{0.005F, 0.01F, 0.005F}});
      for (const float x : {-half, half}) {
        for (const float z : {-half, half}) stand.children.push_back({.shape = foot, .position = {x, 0.01F, z}});
      }
      EXPECT_LT(fastest_late_spin(world, add(world, stand, {.velocity = {0.001F, 0, 0}})), 1e-3)
          << is_round << ", " << half;
    }
  }
}

TEST(NarrowSupports, ColumnOnTheCornersOfFourTilesComesToRest) {
  for (const float half : {0.02F, 0.04F}) {
    World world = awake_world();
    for (const Position& place : lattice(2, 1, 1))
      add(world, Box{{0.5F, 0.5F, 0.5F}}, {.motion = Motion::Static, .position = place + Position{half / 5, -1, 0}});
    const BodyId column = add(world, Box{{half, 0.5F, half}}, {.position = {0, 0.5, 0}, .velocity = {0.001F, 0, 0}});
    EXPECT_LT(fastest_late_spin(world, column), 1e-3) << half;
  }
}

TEST(NarrowSupports, ColumnOnADynamicSlabComesToRest) {
  for (const float half : {0.01F, 0.02F, 0.03F, 0.05F}) {
    World world = awake_world();
    add_floor(world);
    add(world, Box{{0.5F, 0.1F, 0.5F}}, {.position = {0, 0.1, 0}});
    const BodyId column = add(world, Box{{half, 0.5F, half}}, {.position = {0, 0.7, 0}, .velocity = {0.001F, 0, 0}});
    EXPECT_LT(fastest_late_spin(world, column), 1e-3) << half;
    EXPECT_NEAR(world.position(column).y, 0.7, 0.002) << half;
  }
}

}  // namespace
}  // namespace scree
