// The measures of regions, against lattices, weights and counts.
#include <gtest/gtest.h>

#include "equipment/beads.hpp"

namespace scree {
namespace {

RegionMeasures measure(const World& world, const SampleRegion& region) {
  return measure_regions(world, {&region, 1})[0];
}

TEST(Regions, WholeCellsOfALatticeHaveItsSolidFractionWhereverTheyAreCut) {
  const double root_2 = std::numbers::sqrt2;
  const std::vector<Position> simple{{}};
  const std::vector<Position> face_centred{{}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  tools::Random random(1);
  for (const auto& [sites, side, fraction] : {std::tuple{simple, bead_size, std::numbers::pi / 6},
                                              {face_centred, root_2 * bead_size, std::numbers::pi / (3 * root_2)}}) {
    World world = sleepy_world();
    for (int i = 0; i < 216; ++i) {
      const Position corner = vector_cast<double>(Vector3<int>{i % 6, i / 6 % 6, i / 36});
      for (const Position& site : sites) add_bead(world, (corner + site) * side);
    }
    for (int trial = 0; trial < 8; ++trial) {
      const Position min = (Position{1.5, 1.5, 1.5} + random.in_box({0.5, 0.5, 0.5})) * side;
      const RegionMeasures found = measure(world, {min, min + Position{1, 2, 2} * side});
      EXPECT_NEAR(found.solid_fraction, fraction, 1e-3);
      EXPECT_NEAR(found.mass / (found.grains * bead_mass), 1, 1e-6);
      EXPECT_FALSE(found.stress);
    }
  }
}

TEST(Regions, CutGrainsOfEveryShapeCountByTheirShares) {
  World world = sleepy_world();
  const Quat tilt = axis_angle({1, 2, 3}, 1);
  const ShapeId ball = world.add_shape(Sphere{0.4F});
  const std::array shapes{ball,
                          world.add_shape(Box{{0.5F, 0.1F, 0.2F}}),
                          world.add_shape(Capsule{0.1F, 0.4F}),
                          world.add_shape(Cone{0.3F, 0.4F}),
                          world.add_shape(Hull{{{0, 0, 0}, {0.5F, 0, 0}, {0, 0.6F, 0}, {0, 0, 0.4F}}}),
                          world.add_shape(Compound{{{ball, {0.41F, 0, 0}}, {ball, {-0.41F, 0, 0}}}})};
  tools::Random random(2);
  for (const ShapeId shape : shapes) {
    const BodyId body = world.add_body({.shape = shape, .orientation = tilt});
    const SampleRegion cylinder{{-0.1, -0.3, -0.2}, {0.9, 0.15, 0.8}, 1};
    const WorldBox box = world.bounds(body);
    double within_body = 0;
    double within_both = 0;
    for (int i = 0; i < 20000; ++i) {
      const Position p = (box.low + box.high) / 2.0 + random.in_box((box.high - box.low) / 2.0);
      if (!closest_point(world, {p, 1e-6F})) continue;
      ++within_body;
      within_both += p.y > -0.3 && p.y < 0.15 && std::hypot(p.x - 0.4, p.z - 0.3) < 0.5 ? 1 : 0;
    }
    EXPECT_NEAR(measure(world, cylinder).grains, within_both / within_body, 0.025) << shape.index;
    world.remove_body(body);
  }
  add(world, Box{{1, 1, 1}});
  EXPECT_NEAR(measure(world, {{-0.5, -0.2, -0.3}, {0.5, 0.2, 0.3}, 0}).solid_fraction, 1, 1e-6);
  EXPECT_EQ(measure(world, {{-9, -9, -9}, {9, 9, 9}, {}, 2}).grains, 0);
  EXPECT_THROW(measure(world, {{0, 0, 0}, {1, 0, 1}}), Error);
}

// The beads touch on six sides, but only those above and below bear a force. Locks keep the columns up.
TEST(Regions, ACubicLatticeBearsItsWeightOnTwoContactsABeadAwakeOrAsleep) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  const BodyId floor = add_floor(world);
  constexpr int layers = 8;
  for (int i = 0; i < 9 * layers; ++i) {
    const Position cell = vector_cast<double>(Vector3<int>{i % 3, i / 9, i / 3 % 3}) + Position{0.5, 0.5, 0.5};
    world.set_locks(add_bead(world, cell * bead_size, ice), {.linear = {true, false, true}});
  }
  for (const int steps : {7, 100}) {
    run(world, steps);
    const RegionMeasures found = measure(world, {{0, 2 * bead_size, 0}, Position{3, 4, 3} * bead_size});
    const double pressure = (layers - 3) * bead_mass * g / (bead_size * bead_size);
    EXPECT_NEAR(found.stress->yy / pressure, 1, 0.01);
    EXPECT_NEAR(found.stress->xx / pressure, 0, 0.01);
    EXPECT_NEAR(found.coordination(), 2, 1e-9);
    EXPECT_NEAR(-contact_load(world, floor).force.y / (9 * layers * bead_mass * g), 1, 0.005);
    EXPECT_EQ(world.is_awake(world.bodies().back()), steps == 7);
  }
}

TEST(Regions, ASqueezedFaceCentredLatticeHasTwelveContactsAndThePressureOfItsWalls) {
  World world({.gravity = {}, .threads = 1});
  set_reports(world, {.contacts = true});
  const double pitch = bead_size / std::numbers::sqrt2;
  for (int i = 0; i < 343; ++i) {
    const Vector3<int> site{i % 7, i / 7 % 7, i / 49};
    if ((site.x + site.y + site.z) % 2 == 0) add_bead(world, vector_cast<double>(site) * pitch, ice);
  }
  constexpr float force = 0.05F;
  const Position middle = Position{3, 3, 3} * pitch;
  for (const Vec3 out : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    add(world, Plane{out, -bead_radius}, {.motion = Motion::Static, .material = ice});
    const Position place = middle + vector_cast<double>(out) * (3 * pitch + bead_radius + 0.001);
    const BodyId wall = add(world, Box{Vec3{0.02F, 0.02F, 0.02F} - out * 0.019F}, {.position = place, .material = ice});
    hold_force(world, wall, {out * -force, 0.001F});
  }
  run(world, 20);
  EXPECT_NEAR(measure(world, {Position{2, 2, 2} * pitch, Position{4, 4, 4} * pitch}).coordination(), 12, 1e-9);
  // Over all the grains, the stress times the volume is the walls' forces times the distances between them.
  const RegionMeasures all = measure(world, {{-1, -1, -1}, {1, 1, 1}});
  EXPECT_NEAR(all.grains, 172, 1e-9);
  for (const double stress : {all.stress->xx, all.stress->yy, all.stress->zz})
    EXPECT_NEAR(stress * 8 / (force * (6 * pitch + bead_size)), 1, 0.01);
}

TEST(Regions, FlowCountsEachGrainOnceHoweverThinTheRegionAndFastTheGrain) {
  World world = sleepy_world();
  const std::vector<BodyId> beads = scatter_beads(world, 4, 3);
  const std::array<SampleRegion, 2> regions{{{{-1, -0.201, -1}, {1, -0.2, 1}}, {{0, -0.3, -1}, {1, -0.1, 1}}}};
  std::array<double, 2> passed{};
  for (int step = 0; step < 20; ++step) {
    std::vector<Position> earlier;
    for (const BodyId bead : beads) earlier.push_back(world.position(bead));
    world.step(frame);
    for (std::size_t i = 0; const Vector3<double>& mass : mass_passed(world, regions, beads, earlier))
      passed[i++] += mass.y;
  }
  EXPECT_NEAR(passed[0] / bead_mass, -48, 1e-4);
  EXPECT_NEAR(passed[1] / bead_mass, -24, 1e-4);
}

TEST(Regions, ColoursFollowSizeMaterialAndForce) {
  World world = sleepy_world();
  add_floor(world);
  const std::array bodies{add(world, Sphere{0.1F}, {.position = {0, 0.1, 0}, .material = {.id = 1}}),
                          add(world, Sphere{0.2F}, {.position = {2, 0.2, 0}, .material = {.id = 2}}),
                          add(world, Sphere{0.8F}, {.position = {4, 9, 0}, .material = {.id = 1}})};
  run(world, 10);
  std::array<Colour, 3> colours;
  const auto is_blue = [&](std::size_t i) { return colours[i].blue > 2 * colours[i].red; };
  colour_bodies(world, {ColourBy::Size}, bodies, colours);
  EXPECT_TRUE(is_blue(0) && colours[2].red > 2 * colours[2].blue);
  colour_bodies(world, {ColourBy::Material}, bodies, colours);
  EXPECT_TRUE(colours[0] == colours[2] && colours[0] != colours[1]);
  colour_bodies(world, {ColourBy::Force}, bodies, colours);
  EXPECT_TRUE(is_blue(0) && !is_blue(1) && is_blue(2));
}

}  // namespace
}  // namespace scree
