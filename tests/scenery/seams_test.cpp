// Bodies that cross from one static piece to the next.
#include <gtest/gtest.h>

#include <sstream>

#include "scenery/vessels.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

enum class Paving : std::uint8_t { Boxes, Hulls, Meshes, Fields, Mixed, Compound };
constexpr int paving_count = 6;
enum class Traveller : std::uint8_t { Ball, Wheel, Capsule, Ellipsoid, Crate, Sledge };
constexpr int traveller_count = 6;

/// A world with its own origin, axes and unit of length. The unit of time is the root of that, so gravity is the same.
struct Yard {
  float unit = 1;
  Quat turn;
  Position origin;
  World world{{.gravity = rotate(turn, {0, -g, 0}), .sleep = false, .threads = 1}};

  static constexpr float radius = 0.35F;

  [[nodiscard]] Position place(const Position& local) const {
    return origin + rotate(normalized(Quaternion<double>{turn.x, turn.y, turn.z, turn.w}), local * double{unit});
  }
  [[nodiscard]] Vec3 position(BodyId body) const {
    return rotate(inverse(turn), vector_cast<float>(world.position(body) - origin)) / unit;
  }
  [[nodiscard]] Vec3 velocity(BodyId body) const {
    return rotate(inverse(turn), world.velocity(body)) / std::sqrt(unit);
  }
  void step() { world.step(frame * std::sqrt(unit)); }

  /// Tiles side by side along x, from one that starts at `from`, with their tops at `top`.
  void pave(Paving paving, double from, double to, float pitch, double top = 0) {
    const Vec3 half = Vec3{pitch / 2, 0.5F, 12} * unit;
    const std::array shapes{world.add_shape(Box{half}), world.add_shape(Hull{box_mesh(half).vertices}),
                            world.add_shape(box_mesh(half)),
                            world.add_shape(HeightField{3, 9, std::vector(27, half.y), half.x, half.z / 4})};
    Compound whole;
    for (std::size_t i = 0; from + static_cast<double>(i) * pitch < to; ++i) {
      const Position middle{from + (static_cast<double>(i) + 0.5) * pitch, top - 0.5, 0};
      const ShapeId shape = shapes[(paving < Paving::Mixed ? static_cast<std::size_t>(paving) : i * 7 / 3) % 4];
      if (paving == Paving::Compound) {
        whole.children.push_back({shapes[i % 2], vector_cast<float>(middle) * unit});
      } else {
        world.add_body({.shape = shape, .motion = Motion::Static, .position = place(middle), .orientation = turn});
      }
    }
    if (paving == Paving::Compound)
      add(world, whole, {.motion = Motion::Static, .position = origin, .orientation = turn});
  }

  /// It rolls, or slides without friction, at `heading` from the x axis.
  BodyId launch(Traveller kind, const Position& at, const Vec3& velocity, float heading = 0) {
    const float r = radius * unit;
    const Quat facing = turn * axis_angle({0, 1, 0}, heading);
    BodyDefinition body{.position = place(at + Position{0, radius, 0}),
                        .orientation = facing,
                        .velocity = rotate(facing, velocity) * std::sqrt(unit)};
    if (kind >= Traveller::Crate) {
      body.material = ice;
      Hull sledge{box_mesh({r, r, r}).vertices};
      for (Vec3& corner : sledge.points) corner.x *= corner.y > 0 ? 1.3F : 1;
      return kind == Traveller::Crate ? add(world, Box{{r, r, r}}, body) : add(world, sledge, body);
    }
    body.angular_velocity = rotate(facing, {0, 0, -velocity.x * std::sqrt(unit) / r});
    if (kind == Traveller::Ball) return add(world, Sphere{r}, body);
    if (kind == Traveller::Ellipsoid) return add(world, Ellipsoid{{r, r, 1.5F * r}}, body);
    body.orientation = facing * axis_angle({1, 0, 0}, pi / 2);
    return kind == Traveller::Wheel ? add(world, Cylinder{r, r / 3}, body) : add(world, Capsule{r, r}, body);
  }

  /// `load` presses the body down, in units of its weight.
  void expect_level_ride(BodyId body, float speed, float load = 0) {
    double hop = 0;
    double change = 0;
    for (int i = 0; i < 50; ++i) {
      world.apply_force(body, world.settings().gravity * (load * world.mass_properties(body).mass));
      step();
      if (i < 15) continue;  // The body first sinks to its resting depth, as it would on a plane.
      hop = worse(hop, std::abs(velocity(body).y));
      change = worse(change, std::abs(length(velocity(body)) / speed - 1));
    }
    EXPECT_LT(hop, 0.01);
    EXPECT_LT(change, 0.005);
  }
};

/// Even seeds give one that is tilted and 700 km from the origin.
Yard yard_for(std::uint64_t seed, tools::Random& random) {
  const float unit = std::array{1.0F, 1.0F, 0.01F, 1.0F, 7.0F}[seed % 5];
  return seed % 2 == 1 ? Yard{unit} : Yard{unit, random.orientation(), {1e5, -3e4, 7e5}};
}

TEST(Seams, NothingHopsOrCatchesOnFlushPieces) {
  const auto [first, last] = chosen_seeds(1, 360);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    const auto kind = static_cast<Traveller>(seed / 10 % traveller_count);
    const auto paving = static_cast<Paving>(seed / 60 % paving_count);
    const float speed = std::array{2.0F, 10.0F, 10.0F, 50.0F}[random.below(4)];
    const float load = random.below(2) == 0 ? 0 : 9;
    const auto heading = static_cast<float>(seed % 3 == 0 ? 0 : random.uniform(-1, 1) * std::min(1.0F, 10 / speed));
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": traveller " << static_cast<int>(kind) << " on paving "
                                    << static_cast<int>(paving) << " at " << speed << " with load " << load);
    Yard yard = yard_for(seed, random);
    yard.pave(paving, -2, speed + 2, static_cast<float>(random.uniform(0.3, 1.5)));
    yard.expect_level_ride(yard.launch(kind, {}, {speed, 0, 0}, heading), speed, load);
  }
}

/// A solid sled with a seat, a tub and an open dish, each standing on y = 0.
Mesh sliding_mesh(std::uint64_t kind) {
  if (kind == 0)
    return joined(joined({}, box_mesh({0.5F, 0.05F, 0.3F}), {0, 0.05F, 0}), box_mesh({0.1F, 0.1F, 0.1F}), {0, 0.2F, 0});
  if (kind == 1) return lathed({{0, 0}, {0.32, 0}, {0.32, 0.2}, {0.29, 0.2}, {0.29, 0.02}, {0, 0.02}}, 12);
  return lathed({{0, 0}, {0.3, 0}, {0.4, 0.1}}, 12);
}

TEST(Seams, AMeshSlidesOverThemAndStopsAtAKerb) {
  const auto [first, last] = chosen_seeds(1, 108);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(seed);
    tools::Random random(seed);
    const auto paving = static_cast<Paving>(seed / 3 % paving_count);
    const float speed = std::array{2.0F, 5.0F, 20.0F}[random.below(3)];
    Yard yard;
    yard.pave(paving, -2, speed + 2, static_cast<float>(random.uniform(0.7, 1.5)));
    const Quat facing = axis_angle({0, 1, 0}, seed % 2 == 0 ? 0 : static_cast<float>(random.uniform(0, 6)));
    const BodyId body = add(yard.world, sliding_mesh(seed % 3), {.orientation = facing, .material = ice});
    run(yard.world, 10);
    yard.world.set_velocity(body, {speed, 0, 0});
    double hop = 0;
    for (int i = 0; i < 50; ++i) {
      yard.step();
      hop = worse(hop, std::abs(yard.position(body).y));
    }
    EXPECT_LT(hop, 0.002);
    EXPECT_NEAR(yard.velocity(body).x / speed, 1, 0.005);

    const double kerb = yard.position(body).x + 0.8;
    yard.pave(paving == Paving::Fields ? Paving::Meshes : paving, kerb, kerb + 1, 2, 0.3);
    yard.world.set_velocity(body, {2, 0, 0});
    run(yard.world, 30);
    EXPECT_LT(yard.position(body).x, kerb - 0.25);
  }
}

TEST(Seams, AMeshSlidesOverTilesOfHillsAsOverOneField) {
  const auto distance = [](const Mesh& mesh, double z, std::uint32_t cells) {
    World world = awake_world();
    const std::uint32_t tiles = 40 / cells;
    for (std::uint32_t tile = 0; tile < tiles * tiles; ++tile) {
      const Position low = vector_cast<double>(Vector3<std::uint32_t>{tile % tiles, 0, tile / tiles}) * (cells / 2.0) -
                           Position{10, 0, 10};
      HeightField field{cells + 1, cells + 1, {}, 0.5F, 0.5F};
      for (std::uint32_t row = 0; row <= cells; ++row) {
        for (std::uint32_t column = 0; column <= cells; ++column)
          field.heights.push_back(
              static_cast<float>(0.3 * std::sin((low.x + column / 2.0) / 2) * std::cos((low.z + row / 2.0) / 3)));
      }
      add(world, field, {.motion = Motion::Static, .position = low + Position{1, 0, 1} * (cells / 4.0)});
    }
    const BodyId body = add(world, mesh, {.position = {-8, 0.4, z}, .velocity = {4, 0, 0}, .material = ice});
    run(world, 100);
    return world.position(body).x + 8;
  };
  for (const Mesh& mesh : {sliding_mesh(0), lathed({{0, 0}, {0.4, 0}, {0.1, 0.2}, {0.05, 0.2}, {0, 0.1}}, 12)}) {
    for (const double z : {-5.0, -4.0, 0.0, 1.0, 3.0})
      EXPECT_NEAR(distance(mesh, z, 8) / distance(mesh, z, 40), 1, 0.05) << z;
  }
}

TEST(Seams, AnOpenShellRidesLevelFromBoxesOntoMeshes) {
  for (const float speed : {5.0F, 20.0F}) {
    Yard yard;
    yard.pave(Paving::Mixed, -2, 24, 2);
    const BodyId tray =
        add(yard.world, lathed({{0, 0}, {0.3, 0}, {0.4, 0.1}}, 12), {.position = {-1, 0, 0.3}, .material = ice});
    run(yard.world, 30);
    yard.world.set_velocity(tray, {speed, 0, 0});
    for (int step = 0; step < 60; ++step) {
      yard.step();
      ASSERT_NEAR(yard.velocity(tray).y, 0, 0.02) << speed << " m/s at step " << step;
    }
    EXPECT_NEAR(yard.velocity(tray).x / speed, 1, 0.01);
  }
}

TEST(Seams, CarCrossesThemAtAnyAngle) {
  for (int run = 0; run < 3 * paving_count; ++run) {
    SCOPED_TRACE(run);
    const float speed = std::array{10.0F, 10.0F, 45.0F}[run % 3];
    const float heading = std::array{0.0F, 0.8F, 0.1F}[run % 3];
    Yard yard;
    yard.pave(static_cast<Paving>(run / 3), -3, speed + 3, 1.1F);
    const Quat facing = axis_angle({0, 1, 0}, heading);
    const BodyId chassis = add(
        yard.world, Box{{1.5F, 0.2F, 0.6F}},
        {.position = {0, 0.65, 0}, .orientation = facing, .velocity = rotate(facing, {speed, 0, 0}), .mass = 1200.0F});
    for (const Vec3& corner : {Vec3{1.2F, 0, 0.8F}, {1.2F, 0, -0.8F}, {-1.2F, 0, 0.8F}, {-1.2F, 0, -0.8F}}) {
      const BodyId wheel =
          yard.launch(Traveller::Wheel, vector_cast<double>(rotate(facing, corner)), {speed, 0, 0}, heading);
      add_joint(yard.world, {.first = chassis,
                             .second = wheel,
                             .anchor = yard.world.position(wheel),
                             .kind = HingeJoint{.axis = rotate(facing, {0, 0, 1})}});
    }
    yard.expect_level_ride(chassis, speed);
  }
}

TEST(Seams, FastBodyThatLandsOnOneSkidsOnAsOnAPlane) {
  const auto [first, last] = chosen_seeds(1, 720);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    const auto kind = std::array{Traveller::Ball, Traveller::Crate, Traveller::Wheel}[seed % 3];
    Yard yard;
    // It comes down with its middle or its front within a few centimetres of a seam.
    const double time = random.uniform(0.03, 0.12);
    const auto sinking = static_cast<float>(random.uniform(0, seed % 2 == 0 ? 1 : 10));
    const double seam = 60 * time + (kind == Traveller::Crate ? Yard::radius : 0) + random.uniform(-0.04, 0.06);
    yard.pave(static_cast<Paving>(seed / 6 % paving_count), seam - 10, 14, 2);
    const BodyId body = yard.launch(kind, {0, (sinking + g * time / 2) * time, 0}, {60, -sinking, 0});
    for (int step = 0; step < 10; ++step) yard.step();
    EXPECT_LT(length(yard.velocity(body) - Vec3{60, 0, 0}), 0.02) << "seed " << seed;
    EXPECT_NEAR(yard.position(body).y, Yard::radius, 1e-3) << "seed " << seed;
  }
}

TEST(Seams, AKerbIsStillFelt) {
  for (int run = 0; run < 4 * paving_count; ++run) {
    SCOPED_TRACE(run);
    const auto paving = static_cast<Paving>(run / 4);
    // A cast passes over what is lower than a fiftieth of the size.
    const float height = std::array{0.005F, 0.025F, 0.05F, 0.05F}[run % 4];
    const float speed = run % 2 == 0 ? 3 : 40;
    Yard yard;
    yard.pave(paving, -2, 1.9, 0.5F);
    yard.pave(paving, 2, 30, 4, height);
    const BodyId ball = yard.launch(Traveller::Ball, {0.013, 0, 3}, {speed, 0, 0});
    const BodyId crate = yard.launch(Traveller::Crate, {0.013, 0, -3}, {speed, 0, 0});
    float rise = 0;
    float slowest = speed;
    for (int step = 0; static_cast<float>(step) * frame * speed < 2.6F; ++step) {
      yard.step();
      rise = std::max(rise, yard.velocity(ball).y);
      slowest = std::min(slowest, yard.velocity(crate).x);
    }
    // The ball leaves along the tangent at the edge, with most of its speed.
    const float cosine = 1 - height / Yard::radius;
    const float tangent = speed * std::sqrt(1 - cosine * cosine);
    EXPECT_GT(rise, 0.5F * tangent);
    EXPECT_LT(rise, 1.1F * tangent);
    EXPECT_LT(slowest, 0.7F * speed);
  }
}

/// How far a body's velocity on tiles strays from what it is on the same ground in one piece.
double departure(Yard& whole, Yard& tiled, Traveller kind, const Position& start, float heading) {
  const std::array bodies{whole.launch(kind, start, {6, 0, 0}, heading), tiled.launch(kind, start, {6, 0, 0}, heading)};
  double most = 0;
  for (int step = 0; step < 80; ++step) {
    whole.step();
    tiled.step();
    if (step >= 10) most = worse(most, length(tiled.velocity(bodies[1]) - whole.velocity(bodies[0])));
  }
  return most;
}

TEST(Seams, TilesOfABowlActAsTheWholeBowl) {
  const auto bowl = [](float x, float z) { return (x * x + z * z) / 128; };
  for (int run = 0; run < 8; ++run) {
    Yard whole;
    Yard tiled{1, normalized(Quat{1, 2, 3, 4}), {-4e5, 100, 3e5}};
    add(whole.world, height_field(32, 32, 0.5F, bowl), {.motion = Motion::Static});
    for (const Position& point : lattice(8, 1, 2)) {
      const Vec3 middle{static_cast<float>(point.x), 0, static_cast<float>(point.z)};
      add(tiled.world, height_field(4, 4, 0.5F, [&](float x, float z) { return bowl(x + middle.x, z + middle.z); }),
          {.motion = Motion::Static, .position = tiled.place(vector_cast<double>(middle)), .orientation = tiled.turn});
    }
    const auto kind = run % 2 == 0 ? Traveller::Ball : Traveller::Crate;
    // It may meet a crease a step sooner or later. The sharpest turns its 6 m/s by √2 / 128 radians.
    EXPECT_LT(departure(whole, tiled, kind, {-1.3, 0.03, 0.2}, 0.3F * static_cast<float>(run)), 0.07) << run;
  }
}

TEST(Seams, LoadedBallRunsUpARampThatRisesFromTheFloor) {
  for (const float slope : {0.002F, 0.02F, 0.2F}) {
    Yard yard;
    slope > 0.1F ? add_floor(yard.world)
                 : add(yard.world, Box{{3, 0.5F, 3}}, {.motion = Motion::Static, .position = {0, -0.5, 0}});
    const Quat tilt = axis_angle({0, 0, 1}, slope);
    const Position middle = Position{3, 0, 0} + vector_cast<double>(rotate(tilt, {5, -0.5F, 0}));
    add(yard.world, Box{{5, 0.5F, 3}}, {.motion = Motion::Static, .position = middle, .orientation = tilt});
    const BodyId ball = yard.launch(Traveller::Ball, {}, {10, 0, 0});
    for (int step = 0; step < 30; ++step) {
      yard.world.apply_force(ball, {0, -9 * g * yard.world.mass_properties(ball).mass, 0});
      yard.step();
      const Vec3 velocity = yard.velocity(ball);
      EXPECT_LT(velocity.y, velocity.x * std::tan(slope) + 0.01) << slope << " at step " << step;
    }
    EXPECT_NEAR(yard.position(ball).y, (yard.position(ball).x - 3) * std::tan(slope) + 0.35 / std::cos(slope), 2e-3);
  }
}

TEST(Seams, BodiesSleepOnOneAndEachPieceBearsItsShare) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  std::array<BodyId, 2> slabs;
  for (const std::size_t i : {0U, 1U})
    slabs[i] = add(world, Box{{2, 0.5F, 9}}, {.motion = Motion::Static, .position = {i == 0 ? -2.0 : 2.0, -0.5, 0}});
  const std::array bodies{
      add(world, Box{}, {.position = {0, 0.5, -3}}), add(world, Sphere{}, {.position = {0.001, 0.5, 0}}),
      add(world, Cylinder{}, {.position = {0, 0.5, 3}, .orientation = axis_angle({0, 0, 1}, pi / 2)})};
  run(world, 120);
  for (const BodyId body : bodies) EXPECT_FALSE(world.is_awake(body));
  for (const BodyId body : bodies) {
    std::array<float, 2> loads{};
    for (const ContactPoint& point : contact_points(world)) {
      if (point.b == body) loads[point.a == slabs[0] ? 0 : 1] += point.normal_force;
    }
    const float weight = world.mass_properties(body).mass * g;
    EXPECT_NEAR(loads[0] + loads[1], weight, weight / 200);
    // Statics alone does not settle how the crate's weight is shared.
    EXPECT_NEAR(loads[0], body == bodies[1] ? 0 : weight / 2, weight / (body == bodies[0] ? 10 : 50));
  }
}

TEST(Seams, RideGoesOnToTheBitAfterACheckpoint) {
  Yard yard;
  yard.pave(Paving::Mixed, -2, 30, 0.4F);
  for (int i = 0; i < traveller_count; ++i)
    yard.launch(static_cast<Traveller>(i), {0, 0, 2.0 * i - 5}, {7.0F + 5 * static_cast<float>(i), 0, 0}, 0.1F);
  for (int step = 0; step < 20; ++step) {
    std::stringstream file;
    write_checkpoint(file, yard.world);
    World resumed = read_checkpoint(file, {.threads = 1}).world;
    resumed.step(frame);
    yard.step();
    ASSERT_EQ(resumed.state_hash(), yard.world.state_hash()) << step;
  }
}

TEST(Seams, FlatBodiesLandOnThemWithoutCatching) {
  for (const Paving paving : {Paving::Boxes, Paving::Hulls, Paving::Compound}) {
    for (const Vec3& half : {Vec3{0.5F, 0.5F, 0.5F}, Vec3{1, 0.01F, 0.1F}, Vec3{0.044F, 0.00015F, 0.031F}}) {
      Yard yard;
      yard.pave(paving, -2, 6, 0.1F);
      tools::Random random(1);
      const ShapeId shape = yard.world.add_shape(Box{half});
      std::vector<BodyId> bodies(20);
      for (BodyId& body : bodies) {
        const Position drop = (random.in_box({1, 1, 1}) + Position{0, 1, 0}) * (half.x / 20.0);
        body =
            yard.world.add_body({.shape = shape,
                                 .position = Position{0, half.y, 0} + drop,
                                 .orientation = axis_angle({0, 1, 0}, static_cast<float>(random.in_box({3, 0, 0}).x)),
                                 .velocity = {7, 0, 0},
                                 .material = ice,
                                 .filter = {.group = -1}});
      }
      run(yard.world, 20);
      for (const BodyId body : bodies) EXPECT_NEAR(yard.world.velocity(body).x, 7, 0.02) << half.x;
    }
  }
}

}  // namespace
}  // namespace scree
