// Bodies of many parts, and bodies that are struck many times in a step.
#include <gtest/gtest.h>

#include <set>

#include "collision/geometry/separation.hpp"
#include "model/shapes/shape.hpp"
#include "scenery/grounds.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

/// Boxes, capsules and spheres in a cloud, as a world's shape and as bare parts.
struct Clump {
  ShapeId shape;
  std::vector<Part> parts;

  Clump(World& world, std::uint64_t count, tools::Random& random) {
    Compound compound;
    const auto add_part = [&](const auto& primitive) {
      Part& part = parts.emplace_back(make_shape(primitive).parts[0]);
      part.position = geometry::narrow(random.in_ball() * std::cbrt(static_cast<double>(count)));
      part.orientation = random.orientation();
      compound.children.push_back({world.add_shape(primitive), part.position, part.orientation});
    };
    while (parts.size() < count) {
      const Vec3 half = geometry::narrow(Position{0.4, 0.4, 0.4} + random.in_box({0.35, 0.35, 0.35}));
      const std::uint64_t kind = random.below(4);
      kind == 0 ? add_part(Sphere{half.x}) : kind == 1 ? add_part(Capsule{half.x, half.y}) : add_part(Box{half});
    }
    shape = world.add_shape(compound);
  }
};

/// Calls visit(a, b) for every pair of parts, with the first clump at the origin.
template <class Visit>
void for_each_part_pair(const Clump& a, const Clump& b, const geometry::Frame& frame, const Visit& visit) {
  for (const Part& of_a : a.parts) {
    for (const Part& of_b : b.parts) visit(geometry::Convex::of(of_a), geometry::Convex::of(of_b, frame));
  }
}

TEST(Compounds, FirstPartsToMeetAreFoundAmongAnyNumber) {
  constexpr std::array<std::uint64_t, 5> counts{1, 3, 8, 9, 70};
  const auto [first, last] = chosen_seeds(1, 250);
  std::uint64_t met = 0;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    World world = weightless_world();
    const Clump a(world, counts[seed % 5], random);
    const Clump b(world, counts[seed / 5 % 5], random);
    const Position way = normalized(random.in_ball());
    const Quat turn = random.orientation();
    double travel = 30;
    for_each_part_pair(a, b, geometry::Frame::at(way * -15.0, turn), [&](const auto& of_a, const auto& of_b) {
      if (const auto arrival = geometry::cast(of_a, of_b, way, travel, 1e-5)) travel = arrival->time;
    });
    if (travel == 30) continue;
    ++met;
    const Position inside = way * (travel - 15 + 0.02);
    double depth = 0;
    for_each_part_pair(a, b, geometry::Frame::at(inside, turn), [&](const auto& of_a, const auto& of_b) {
      depth = std::max(depth, -geometry::separation(of_a, of_b, 1e-6).distance);
    });
    world.add_body({.shape = a.shape});
    const BodyId body = world.add_body({.shape = b.shape, .position = inside, .orientation = turn});
    EXPECT_NEAR(review(world).deepest_overlap, depth, 1e-3) << seed;

    // From ten centimetres back, it is stopped by a contact that was made ahead.
    const Vec3 velocity = geometry::narrow(way * (0.12 / frame));
    world.set_state(body, {.position = inside - way * 0.12, .orientation = turn, .velocity = velocity});
    world.step(frame);
    if (depth > 0.005) {
      EXPECT_NE(world.velocity(body), velocity) << seed;
    }
  }
  EXPECT_GT(met, (last - first) / 2);
}

TEST(Compounds, SlabOfManyBoxesRestsOnAnotherUnderALoad) {
  World world = awake_world();
  add_floor(world);
  Compound slab;
  const ShapeId cube = world.add_shape(Box{});
  for (const Position& point : lattice(12, 1, 1)) slab.children.push_back({cube, geometry::narrow(point)});
  const ShapeId shape = world.add_shape(slab);
  world.add_body({.shape = shape});
  const BodyId upper = world.add_body({.shape = shape, .position = {0.1, 1, 0.1}});
  std::vector<BodyId> load;
  for (const Position& point : lattice(10, 1, 1.1))
    load.push_back(world.add_body({.shape = cube, .position = point + Position{0, 1.95, 0}}));
  run(world, 60);
  EXPECT_LT(length(world.position(upper) - Position{0.1, 1, 0.1}), 2e-3);
  for (const BodyId body : load) EXPECT_LT(length(world.velocity(body)), 1e-3);
}

TEST(Compounds, NoBeadOfAWhirlingStaffPassesThroughThinGround) {
  const auto [first, last] = chosen_seeds(1, 24);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    World world = weightless_world();
    const BodyDefinition level{.motion = seed % 4 < 2 ? Motion::Static : Motion::Kinematic,
                               .angular_velocity = {0, seed % 4 < 2 ? 0.0F : 1.0F, 0}};
    if (seed % 2 == 0) {
      add(world, height_field(80, 80, 0.5F), level);
    } else {
      Compound tiles;
      const ShapeId tile = world.add_shape(Box{{1, 0.001F, 1}});
      for (const Position& point : lattice(20, 1, 2))
        tiles.children.push_back({tile, geometry::narrow({point.x, 0, point.z})});
      add(world, tiles, level);
    }
    Compound staff;
    const std::array beads{world.add_shape(Sphere{0.05F}), world.add_shape(Box{{0.05F, 0.05F, 0.05F}})};
    for (int i = -40; i <= 40; ++i)
      staff.children.push_back({beads[random.below(2)], {static_cast<float>(i) * 0.05F, 0, 0}});
    const BodyId body = add(world, staff,
                            {.position = {0, 2.1, 0},
                             .orientation = random.orientation(),
                             .velocity = {0, static_cast<float>(-random.uniform(20, 200)), 0},
                             .angular_velocity = geometry::narrow(random.in_ball() * 60.0)});
    for (int step = 0; step < 8; ++step) {
      world.step(frame);
      const double lowest = world.position(body).y - 2 * std::abs(rotate(world.orientation(body), {1, 0, 0}).y);
      ASSERT_GT(lowest, 0) << "seed " << seed << ", step " << step;
    }
  }
}

TEST(Continuous, HailOfBulletsStaysOnItsSideOfAPlateAndGivesItItsMomentum) {
  for (const float mass : {1e2F, 1e4F, 1e6F}) {
    World world = weightless_world();
    const BodyId plate = add(world, Box{{12, 0.005F, 12}}, {.mass = mass});
    const ShapeId ball = world.add_shape(Sphere{0.05F});
    tools::Random random(3);
    std::vector<std::pair<BodyId, float>> bullets;
    float momentum = 0;
    for (const Position& point : lattice(20, 1, 1)) {
      const float side = random.below(3) == 0 ? -1 : 1;
      bullets.emplace_back(world.add_body({.shape = ball,
                                           .position = {point.x, side * random.uniform(0.5, 3), point.z},
                                           .velocity = {0, -200 * side, 0},
                                           .mass = 0.01F,
                                           .material = {.friction = 0, .restitution = 0.5F},
                                           .bullet = true}),
                           side);
      momentum -= 2 * side;
    }
    world.step(frame);
    float after = mass * world.velocity(plate).y;
    for (const auto& [bullet, side] : bullets) {
      const Vec3 offset = geometry::narrow(world.position(bullet) - world.position(plate));
      EXPECT_GT(side * unrotate(world.orientation(plate), offset).y, 0.05) << mass;
      // The plate reaches at most 1.5 times 800 kg m/s over its mass, and the bullet leaves it at half of the rest.
      EXPECT_NEAR(side * world.velocity(bullet).y, 100, 0.01 + 1800 / mass) << mass;
      after += 0.01F * world.velocity(bullet).y;
    }
    EXPECT_NEAR(after, momentum, 0.05) << mass;
  }
}

TEST(Compounds, SmallBodiesTouchEveryPartThatTheyOverlap) {
  const auto [first, last] = chosen_seeds(1, 30);
  std::size_t overlaps = 0;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    World world = weightless_world();
    set_reports(world, {.contacts = true});
    const Clump clump(world, std::array{4U, 40U, 400U}[seed % 3], random);
    const Quat turn = random.orientation();
    // Where static parts meet in a seam, one contact may stand for both. So there it is enough that a body has any.
    const bool is_static = seed % 2 == 0;
    const auto name_of = [&](std::uint32_t part) { return is_static ? 0 : part; };
    world.add_body(
        {.shape = clump.shape, .motion = is_static ? Motion::Static : Motion::Kinematic, .orientation = turn});
    const float radius = world.shape_properties(clump.shape).bounding_radius;
    const Sphere ball{radius / 6};
    const Part ball_part = make_shape(ball).parts[0];
    std::set<std::pair<std::uint32_t, std::uint32_t>> missing;
    for (int i = 0; i < 50; ++i) {
      const Vec3 place = geometry::narrow(random.in_ball()) * radius;
      const BodyId body = add(world, ball, {.position = geometry::widen(rotate(turn, place)), .filter = {.group = -1}});
      const geometry::Convex probe = geometry::Convex::of(ball_part, geometry::Frame::at(geometry::widen(place), {}));
      for (std::uint32_t part = 0; part < clump.parts.size(); ++part) {
        if (geometry::separation(geometry::Convex::of(clump.parts[part]), probe, 1e-6).distance < -1e-3)
          missing.emplace(body.index, name_of(part));
      }
    }
    overlaps += missing.size();
    world.step(frame);
    for (const ContactPoint& point : contact_points(world)) missing.erase({point.b.index, name_of(point.child_a)});
    EXPECT_EQ(missing.size(), 0U) << "seed " << seed;
  }
  EXPECT_GT(overlaps, 20 * (last - first));
}

// There are enough parts for the one tile to be collided in several slices.
TEST(Compounds, RaftsOfManyPartsEachKeepTheirOwnFriction) {
  constexpr int rafts = 8;
  std::vector<Position> ends;
  for (const int threads : {1, 3}) {
    World world({.threads = threads});
    add(world, Plane{}, {.motion = Motion::Static, .material = {.friction = 1}});
    const ShapeId cube = world.add_shape(Box{{0.1F, 0.1F, 0.1F}});
    const auto friction_of = [](int raft) { return 0.05F * static_cast<float>(raft + 1); };
    std::vector<BodyId> bodies;
    for (int raft = 0; raft < rafts; ++raft) {
      Compound cubes;
      for (const float x : {-0.9F, -0.6F, -0.3F, 0.0F, 0.3F, 0.6F, 0.9F}) {
        for (int z = -5; z <= 5; ++z) {
          cubes.children.push_back({.shape = cube,
                                    .position = {x, 0, 0.3F * static_cast<float>(z)},
                                    .material = Material{.friction = friction_of(raft) * friction_of(raft)}});
        }
      }
      bodies.push_back(add(world, cubes, {.position = {0, 0.1, 5.0 * raft}, .velocity = {3, 0, 0}}));
    }
    run(world, 30);
    for (int raft = 0; raft < rafts; ++raft) {
      const BodyId body = bodies[static_cast<std::size_t>(raft)];
      EXPECT_NEAR(world.velocity(body).x, 3 - friction_of(raft) * 9.81F / 2, 0.03) << raft;
      ends.push_back(world.position(body));
    }
  }
  EXPECT_TRUE(std::equal(ends.begin(), ends.begin() + rafts, ends.begin() + rafts));
}

}  // namespace
}  // namespace scree
