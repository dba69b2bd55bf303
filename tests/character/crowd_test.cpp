// Characters among each other: their bodies, filters, threads and errors.
#include <limits>

#include "character/course.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

void advance(World& world, std::span<Character> characters, int steps) {
  for (int step = 0; step < steps; ++step) {
    move_characters(world, characters, frame);
    world.step(frame);
  }
}

TEST(Crowds, PressTogetherWithoutOverlap) {
  World world = sleepy_world();
  add_floor(world);
  std::vector<Character> crowd;
  for (const Position& place : lattice(6, 1, 1)) {
    crowd.push_back({.position = {place.x, standing, place.z},
                     .controlled_velocity = Vec3{0, 0.5F, 0} - vector_cast<float>(place)});
    attach_body(world, crowd.back());
  }
  double least = 1;
  for (int step = 0; step < 90; ++step) {
    advance(world, crowd, 1);
    for (std::size_t i = 0; i < crowd.size(); ++i) {
      ASSERT_NEAR(crowd[i].position.y, standing, 1e-4);
      for (std::size_t j = 0; j < i; ++j) least = std::min(least, length(crowd[i].position - crowd[j].position));
    }
  }
  EXPECT_NEAR(least, 2 * radius, 0.005);
}

TEST(Crowds, ShareImpactsAndSeparateEvenly) {
  World world = weightless_world();
  std::array<Character, 4> crowd{{{.physical_velocity = {8, 0, 0}},
                                  {.settings = {.mass = 240}, .position = {2, 0, 0}},
                                  {.position = {-0.1, 0, 9}},
                                  {.position = {0.1, 0, 9}}}};
  for (Character& character : crowd) attach_body(world, character);
  advance(world, crowd, 30);
  EXPECT_TRUE(is_close(crowd[0].physical_velocity, {2, 0, 0}, 1e-4));
  EXPECT_TRUE(is_close(crowd[1].physical_velocity, {2, 0, 0}, 1e-4));
  EXPECT_TRUE(is_close(crowd[2].position, {-radius, 0, 9}, 1e-4));
  EXPECT_TRUE(is_close(crowd[3].position, {radius, 0, 9}, 1e-4));
}

TEST(Crowds, ComeApartFromOneSpot) {
  World world = sleepy_world();
  add_floor(world);
  std::vector crowd(5, Character{.position = {0, standing, 0}});
  for (Character& character : crowd) attach_body(world, character);
  advance(world, crowd, 60);
  for (std::size_t i = 0; i < crowd.size(); ++i) {
    EXPECT_NEAR(crowd[i].position.y, standing, 1e-4);
    for (std::size_t j = 0; j < i; ++j) EXPECT_GT(length(crowd[i].position - crowd[j].position), 2 * radius - 0.01);
  }
}

TEST(Crowds, HaveTheSameBitsOnAnyThreads) {
  const auto play = [](int threads, Isa isa) {
    World world({.threads = threads, .isa = isa});
    tools::Random random(5);
    HeightField field{.columns = 61, .rows = 61};
    for (int i = 0; i < 61 * 61; ++i) field.heights.push_back(static_cast<float>(random.uniform(-0.3, 0)));
    add(world, field, {.motion = Motion::Static});
    const ShapeId crate = world.add_shape(Box{{0.2F, 0.4F, 0.2F}});
    std::vector<Character> crowd;
    for (const Position& place : lattice(45, 1, 1.2)) {
      if (crowd.size() % 7 == 0)
        world.add_body({.shape = crate, .position = place + Position{0.6, -0.2, 0.6}, .mass = 9.0F});
      crowd.push_back({.position = {place.x, standing, place.z},
                       .controlled_velocity = vector_cast<float>(random.in_box({4, 0, 4}))});
      attach_body(world, crowd.back());
    }
    advance(world, crowd, 20);
    std::vector<CharacterContact> contacts;
    for (const Character& character : crowd)
      contacts.insert(contacts.end(), character.contacts.begin(), character.contacts.end());
    return std::pair(world.state_hash(), contacts);
  };
  const auto alone = play(1, Isa::Auto);
  EXPECT_GT(alone.second.size(), 2000U);
  EXPECT_TRUE(play(2, Isa::Baseline) == alone);
  EXPECT_TRUE(play(7, Isa::Auto) == alone);
}

TEST(AttachedBody, FollowsIsReshapedAndGoes) {
  Course course;
  const BodyId floor = add_floor(course.world);
  attach_body(course.world, course.hero);
  const BodyId body = course.hero.body;
  course.walk({2, 0, 0}, 30);
  const Ray ray{{1, 5, 0}, {0, -1, 0}};
  EXPECT_TRUE(is_close(course.world.position(body), course.hero.position, 1e-6));
  EXPECT_NEAR(cast_ray(course.world, ray).value().point.y, 1.8, 0.01);
  course.hero.settings.shape.half_height = 0;
  attach_body(course.world, course.hero);
  course.walk({}, 60);
  EXPECT_EQ(cast_ray(course.world, ray).value().body, body);
  EXPECT_NEAR(cast_ray(course.world, ray).value().point.y, 0.6, 0.01);
  detach_body(course.world, course.hero);
  EXPECT_EQ(course.world.bodies(), std::vector{floor});
}

TEST(Filters, LetACharacterThrough) {
  Course course;
  add_floor(course.world);
  course.hero.settings.filter = {.mask = 1, .group = -3};
  attach_body(course.world, course.hero);
  const auto add_door = [&](double x, const BodyDefinition& door) {
    return course.add_block({x, 0, -1}, {x + 0.1, 3, 1}, door);
  };
  add_door(1, {.motion = Motion::Static, .sensor = true});
  add_door(2, {.motion = Motion::Static, .filter = {.category = 2}});
  add_door(3, {.motion = Motion::Static, .filter = {.group = -3}});
  course.world.set_pair_enabled(add_door(4, {.motion = Motion::Static}), course.hero.body, false);
  add_door(5, {.motion = Motion::Static});
  course.walk({9, 0, 0}, 60);
  EXPECT_NEAR(course.feet().x, 5 - radius, 1e-4);
}

TEST(Characters, RefuseBadInputByNameAndChangeNothing) {
  World world = sleepy_world();
  const BodyId floor = add_floor(world);
  Character good{.position = {0, 5, 0}};
  attach_body(world, good);
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto expect_refused = [&](const std::string& field, const Character& bad) {
    std::array crowd{good, bad};
    EXPECT_TRUE(refuses(world, "characters[1]." + field, [&] { move_characters(world, crowd, frame); }));
    EXPECT_EQ(crowd[0].position, good.position);
  };
  const std::initializer_list<std::pair<std::string, CharacterSettings>> settings{
      {"shape.radius", {.shape = {0, 1}}},
      {"shape.half_height", {.shape = {1, -1}}},
      {"up", {.up = {}}},
      {"mass", {.mass = 0}},
      {"gravity_scale", {.gravity_scale = nan}},
      {"max_slope", {.max_slope = 45}},
      {"step_height", {.step_height = -1}},
      {"snap_distance", {.snap_distance = nan}},
      {"overlap_threshold", {.overlap_threshold = -1}},
      {"push_force", {.push_force = -1}},
      {"controlled_damping", {.controlled_damping = -1}},
      {"physical_damping", {.physical_damping = nan}},
      {"material.restitution", {.material = {.restitution = 2}}}};
  for (const auto& [field, bad] : settings) expect_refused("settings." + field, {bad});
  expect_refused("position", {.position = {nan, 0, 0}});
  expect_refused("controlled_velocity", {.controlled_velocity = {nan, 0, 0}});
  expect_refused("physical_velocity", {.physical_velocity = {0, 1e19F, 0}});
  expect_refused("body", {.body = floor});
  expect_refused("body", {.body = {77, 1}});
  expect_refused("body", good);
  Character rocket{.settings = {.mass = 1e-20F}, .position = {9, 9, 9}};
  rocket.forces.set("thrust", {{0, 1e18F, 0}});
  expect_refused("physical_velocity", rocket);
  EXPECT_TRUE(refuses(world, "dt", [&] { move_characters(world, {&good, 1}, 0); }));
  EXPECT_TRUE(refuses(world, "name", [&] { good.forces.set("", {}); }));
  EXPECT_TRUE(refuses(world, "force", [&] { good.forces.set("wind", {{nan, 0, 0}}); }));
}

}  // namespace
}  // namespace scree
