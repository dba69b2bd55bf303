// The same problem in other units has the same answer, and small and large bodies share a world.
#include <algorithm>
#include <cstddef>
#include <sstream>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// Lengths are multiplied by `metre`, a power of four, and times by its root. Gravity then stays as it is, and speeds
/// grow as times do. Every such product is exact.
struct Units {
  float metre = 1;
  float second = std::sqrt(metre);

  [[nodiscard]] Vec3 lengths(const Vec3& v) const { return v * metre; }
  [[nodiscard]] Position place(const Position& p) const { return p * double{metre}; }
  /// The kilogram stays as it is.
  [[nodiscard]] float density() const { return 1000 / (metre * metre * metre); }
  [[nodiscard]] BodyState original(const BodyState& state) const {
    return {state.position / double{metre}, state.orientation, state.velocity / second,
            state.angular_velocity * second};
  }
};

std::vector<ShapeId> add_every_shape(World& world, const Units& units) {
  const float m = units.metre;
  Hull rock;
  for (int i = 0; i < 14; ++i) {
    const auto angle = static_cast<float>(i);
    rock.points.push_back(
        units.lengths(normalized(Vec3{std::sin(2.4F * angle), angle / 6 - 1, std::cos(2.4F * angle)}) * 0.45F));
  }
  const ShapeId ball = world.add_shape(Sphere{0.25F * m});
  const ShapeId brick = world.add_shape(Box{units.lengths({0.4F, 0.2F, 0.3F})});
  return {ball,
          brick,
          world.add_shape(Box{units.lengths({0.4F, 0.01F, 0.3F})}),
          world.add_shape(Capsule{0.2F * m, 0.3F * m}),
          world.add_shape(Cylinder{0.3F * m, 0.25F * m}),
          world.add_shape(Cone{0.35F * m, 0.3F * m}),
          world.add_shape(Ellipsoid{units.lengths({0.45F, 0.2F, 0.3F})}),
          world.add_shape(CustomConvex{[m](const Vec3& direction) { return direction * (0.3F * m); }}),
          world.add_shape(rock),
          world.add_shape(Compound{{{brick}, {ball, units.lengths({0.3F, 0.2F, 0})}}})};
}

enum class Floor : std::uint8_t { Plane, Slab, Mesh };

void add_ground(World& world, const Units& units, Floor floor) {
  if (floor == Floor::Plane) {
    add_floor(world);
  } else if (floor == Floor::Slab) {
    add(world, Box{units.lengths({30, 0.5F, 30})}, {.motion = Motion::Static, .position = units.place({0, -0.5, 0})});
  } else {
    HeightField field{.columns = 40, .rows = 40, .spacing_x = 0.7F * units.metre, .spacing_z = 0.7F * units.metre};
    for (int i = 0; i < 40 * 40; ++i) field.heights.push_back(-0.02F * static_cast<float>(i * 7 % 11) * units.metre);
    add(world, field, {.motion = Motion::Static});
  }
}

struct Outcome {
  std::vector<BodyState> states;  ///< in metres and seconds
  std::size_t awake = 0;
  std::size_t events = 0;
};

/// A heap of every shape, of more than one tile if `side` is 10. Bullets strike it, and a sensor lies across it.
Outcome drop_heap(const Units& units, Floor floor, int side, int steps, WorldSettings settings = {}) {
  settings.length_scale = units.metre;
  settings.threads = 1;
  World world(settings);
  set_reports(world, {.contacts = true});
  add_ground(world, units, floor);
  add(world, Box{units.lengths({1, 1, 1})}, {.motion = Motion::Static, .sensor = true});
  const std::vector<ShapeId> shapes = add_every_shape(world, units);
  std::vector<BodyId> bodies;
  for (const Position& point : lattice(side, 3, 1.2)) {
    const std::size_t i = bodies.size();
    bodies.push_back(world.add_body(
        {.shape = shapes[(i + i / 10) % shapes.size()],
         .position = units.place(point),
         .orientation = axis_angle(normalized(Vec3{1, 2, 3}), static_cast<float>(i)),
         .angular_velocity = Vec3{1, 0, -2} / units.second,
         .density = units.density(),
         .material = {.restitution = i % 3 == 0 ? 0.6F : 0, .rolling_friction = i % 2 == 0 ? 0.05F : 0}}));
  }
  for (const bool bullet : {false, true}) {
    bodies.push_back(world.add_body({.shape = shapes[bullet ? 0 : 1],
                                     .position = units.place({-20, 5, bullet ? 0.0 : 1.0}),
                                     .velocity = Vec3{120, -28, 0} * units.second,
                                     .density = units.density(),
                                     .bullet = bullet}));
  }
  // Apart from the heap, so that it sleeps early.
  bodies.push_back(
      world.add_body({.shape = shapes[1], .position = units.place({0, 0.25, 11}), .density = units.density()}));

  Outcome outcome;
  for (int step = 0; step < steps; ++step) {
    world.step(frame * units.second);
    const ContactEvents contacts = contact_events(world);
    outcome.events += contacts.began.size() + contacts.hits.size() + sensor_events(world).entered.size();
    outcome.awake += count_awake(world, bodies);
  }
  for (const BodyState& state : states_of(world, bodies)) outcome.states.push_back(units.original(state));
  return outcome;
}

void expect_same_bits_in_other_units(Floor floor, int side, int steps, const WorldSettings& settings = {}) {
  const Outcome expected = drop_heap({}, floor, side, steps, settings);
  for (const float metre : {1.0F / 1024, 64.0F}) {
    SCOPED_TRACE(testing::Message() << "a metre is " << metre);
    const Outcome outcome = drop_heap({metre}, floor, side, steps, settings);
    EXPECT_TRUE(outcome.states == expected.states);
    EXPECT_EQ(outcome.awake, expected.awake);
    EXPECT_EQ(outcome.events, expected.events);
  }
}

TEST(Units, HeapOnAPlaneGivesTheSameBits) { expect_same_bits_in_other_units(Floor::Plane, 4, 300); }
TEST(Units, HeapOnAMeshGivesTheSameBits) { expect_same_bits_in_other_units(Floor::Mesh, 4, 300); }
TEST(Units, HeapOfSeveralTilesGivesTheSameBits) { expect_same_bits_in_other_units(Floor::Slab, 10, 90); }

TEST(Units, WeightlessHeapGivesTheSameBits) { expect_same_bits_in_other_units(Floor::Slab, 4, 60, {.gravity = {}}); }

TEST(Units, RigidContactsGiveTheSameBits) {
  expect_same_bits_in_other_units(Floor::Plane, 4, 120, {.split_impulse = SplitImpulse{}});
}

TEST(Units, SizeDoesNotMatterToAColumnOfBeads) {
  const auto height_in_diameters = [](float diameter) {
    World world = sleepy_world();
    add_floor(world);
    BodyId top;
    for (int i = 0; i < 60; ++i) {
      top = add(world, Sphere{diameter / 2},
                {.position = {0, (i + 0.5) * diameter, 0}, .locks = {.linear = {.x = true, .z = true}}});
    }
    run(world, 600, frame * std::sqrt(diameter));
    return world.position(top).y / diameter;
  };
  EXPECT_NEAR(height_in_diameters(1.0F / 1024), height_in_diameters(1), 0.01);
}

/// The height to which a body rises again after its first impact.
double rebound(World& world, BodyId body, float dt) {
  for (int step = 0; step < 1000 && world.velocity(body).y <= 0; ++step) world.step(dt);
  while (world.velocity(body).y > 0) world.step(dt);
  return world.position(body).y;
}

TEST(Units, BeadBouncesOnACrateAtASpeedAtWhichACrateDoesNot) {
  constexpr float dt = frame / 16;
  constexpr Material rubber{.restitution = 0.8F};
  constexpr double drop = 0.02;
  World world = sleepy_world();
  add_floor(world);
  const BodyId crate = add(world, Box{}, {.position = {0, 0.5 + drop, 0}, .material = rubber});
  double highest = 0;
  for (int step = 0; step < 240; ++step) {
    world.step(dt);
    if (step > 70) highest = std::max(highest, world.position(crate).y - 0.5);
  }
  EXPECT_LT(highest, 0.001);

  const double top = world.position(crate).y + 0.501;
  const BodyId bead = add(world, Sphere{0.001F}, {.position = {0.1, top + drop, 0}, .material = rubber});
  EXPECT_NEAR(rebound(world, bead, dt) - top, 0.8 * 0.8 * drop, 0.03 * drop);
}

TEST(Units, BeadsPairOnlyWithTheirNeighbours) {
  World world = awake_world();
  add_floor(world);
  add_stack(world, 2, {2, 0, 0});
  const ShapeId bead = world.add_shape(Sphere{0.001F});
  const std::vector<Position> places = lattice(10, 10, 0.0022);
  for (const Position& place : places) world.add_body({.shape = bead, .position = place + Position{0, 1, 0}});
  world.step(frame);
  // Each has 26 neighbours in the lattice, and shares each pair.
  EXPECT_LE(world.profile().pairs, 14 * places.size());
}

TEST(Units, WithoutGravityTheSlowestImpactBounces) {
  World world({.gravity = {}, .threads = 1});
  const BodyId cue =
      add(world, Sphere{}, {.position = {-1.001, 0, 0}, .velocity = {0.002F, 0, 0}, .material = elastic});
  const BodyId target = add(world, Sphere{}, {.material = elastic});
  run(world, 120);
  EXPECT_NEAR(world.velocity(cue).x, 0, 2e-5);
  EXPECT_NEAR(world.velocity(target).x, 0.002, 2e-5);
}

TEST(Units, SpeedsThatFollowThePairStayUnsetThroughACheckpoint) {
  World world({.threads = 1, .split_impulse = SplitImpulse{}});
  set_reports(world, {.contacts = true});
  std::stringstream file;
  write_checkpoint(file, world);
  const World loaded = read_checkpoint(file).world;
  EXPECT_EQ(loaded.settings().restitution_threshold, std::nullopt);
  EXPECT_EQ(loaded.settings().split_impulse.value_or(SplitImpulse{.slop = 1.0F}).slop, std::nullopt);
  EXPECT_EQ(reports(loaded).hit_speed, std::nullopt);
}

TEST(Units, CardsTouchOnlyWhatTheyLieOn) {
  constexpr double thickness = 0.0003;
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const Box card{{0.044F, thickness / 2, 0.032F}};
  add(world, card, {.position = {0, thickness / 2, 0}});
  // Held a quarter of its thickness above the first.
  const BodyId held = add(world, card, {.motion = Motion::Static, .position = {0, 1.75 * thickness, 0}});
  run(world, 60, frame / 16);
  EXPECT_FALSE(contact_points(world).empty());
  for (const ContactPoint& point : contact_points(world)) EXPECT_TRUE(point.a != held && point.b != held);
}

TEST(Units, HitSpeedFollowsThePair) {
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  add(world, Box{}, {.position = {2, 0.51, 0}});
  const BodyId bead = add(world, Sphere{0.001F}, {.position = {0, 0.011, 0}});
  std::vector<BodyId> struck;
  for (int step = 0; step < 120; ++step) {
    world.step(frame / 16);
    for (const HitEvent& hit : contact_events(world).hits) struck.push_back(hit.b);
  }
  EXPECT_FALSE(struck.empty());
  EXPECT_TRUE(std::ranges::all_of(struck, [&](BodyId body) { return body == bead; }));
}

}  // namespace
}  // namespace scree
