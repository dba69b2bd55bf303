// The materials, filters and sensor flags of a compound's children, and their indices in what a world reports.
#include <sstream>

#include "events/observers.hpp"

namespace scree {
namespace {

using testing::ElementsAre;

constexpr BodyDefinition scenery{.motion = Motion::Static};
constexpr CollisionFilter glass{.category = 2, .mask = 4};

/// Four slabs along x, 10 m apart, with their tops at y = 0: plain, slippery, of glass, and a sensor. If nested, they
/// take their properties from the level above, and come after a child of two parts.
Compound slabs(World& world, bool nested) {
  ShapeId slab = world.add_shape(Box{{4, 0.05F, 4}});
  if (nested) {
    const ShapeId half = world.add_shape(Box{{4, 0.05F, 2}});
    slab = world.add_shape(Compound{{{half, {0, 0, -2}}, {half, {0, 0, 2}}}});
  }
  return {{{.shape = slab, .position = {0, -0.05F, 0}},
           {.shape = slab, .position = {10, -0.05F, 0}, .material = Material{0.1F, 0.5F, 0, 7}},
           {.shape = slab, .position = {20, -0.05F, 0}, .filter = glass},
           {.shape = slab, .position = {30, -0.05F, 0}, .sensor = true}}};
}

TEST(Children, EachActsAsItsPropertiesSayAtAnySpeed) {
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    World world = reporting(weightless_world());
    const float speed = trial % 2 == 0 ? 3 : 300;
    const bool floor_first = trial / 4 == 0;
    BodyId floor = floor_first ? add(world, slabs(world, trial / 2 % 2 == 1), scenery) : BodyId{};
    std::vector<BodyId> balls;
    for (const double x : {0, 10, 20, 22, 30}) {
      balls.push_back(
          add(world, Sphere{0.1F},
              {.position = {x, 0.5, 1}, .velocity = {0, -speed, 0}, .filter = {.category = x == 22 ? 4U : 1U}}));
    }
    if (!floor_first) floor = add(world, slabs(world, trial / 2 % 2 == 1), scenery);
    const auto of_floor = [&](std::uint32_t a, std::uint32_t b) { return floor_first ? a : b; };
    std::multiset<std::uint32_t> began, ended, hit, entered, left;
    for (int step = 0; step < 30; ++step) {
      world.step(frame);
      const ContactEvents events = contact_events(world);
      for (const auto& [a, b] : contact_event_children(world).began) began.insert(of_floor(a, b));
      for (const auto& [a, b] : contact_event_children(world).ended) ended.insert(of_floor(a, b));
      for (const HitEvent& event : events.hits) hit.insert(of_floor(event.child_a, event.child_b));
      for (const auto& [a, b] : sensor_event_children(world).began) entered.insert(a);
      for (const auto& [a, b] : sensor_event_children(world).ended) left.insert(a);
      for (const ContactPoint& point : contact_points(world)) {
        EXPECT_EQ(of_floor(point.child_a, point.child_b), std::lround(point.point_a.x / 10));
        EXPECT_EQ(of_floor(point.material_a, point.material_b), std::lround(point.point_a.x) == 10 ? 7U : 0U);
      }
    }
    const std::array<float, 5> expected{0, 0.5F, -1, 0, -1};
    for (std::size_t i = 0; i < balls.size(); ++i)
      EXPECT_NEAR(world.velocity(balls[i]).y / speed, expected[i], 0.01) << i;
    EXPECT_THAT(began, ElementsAre(0, 1, 2));
    EXPECT_THAT(hit, ElementsAre(0, 1, 2));
    EXPECT_EQ(ended.count(1), 1U);
    EXPECT_THAT(entered, ElementsAre(3));
    EXPECT_THAT(left, ElementsAre(3));
  }
}

TEST(Children, AMovingCompoundSlidesAndLandsOnTheChildThatCollides) {
  for (int trial = 0; trial < 6; ++trial) {
    SCOPED_TRACE(trial);
    World world = awake_world();
    if (trial % 3 == 0) add_floor(world);
    if (trial % 3 == 1) add(world, Box{{50, 1, 50}}, {.motion = Motion::Static, .position = {0, -1, 0}});
    if (trial % 3 == 2) add(world, HeightField{3, 3, std::vector(9, 0.0F), 50, 50}, scenery);
    const ShapeId pad = world.add_shape(Box{{1, 0.25F, 1}});
    const Compound sled{{{.shape = pad, .position = {0, -0.5F, 0}, .filter = CollisionFilter{.mask = 2}},
                         {.shape = pad, .position = {0, -1, 0}, .sensor = true},
                         {.shape = pad, .material = Material{.friction = 0.15F}}}};
    const BodyId body = add(world, sled, {.position = {0, 2, 0}, .velocity = {0, trial < 3 ? 0.0F : -300.0F, 0}});
    run(world, 60);
    EXPECT_NEAR(world.position(body).y, 0.25, 0.005);
    world.set_velocity(body, {3, 0, 0});
    run(world, 30);
    EXPECT_NEAR(world.velocity(body).x, 3 - 0.3 * g / 2, 0.02);
  }
}

TEST(Children, TheInnermostMaterialAndFilterCount) {
  World world = weightless_world();
  const ShapeId cube = world.add_shape(Box{});
  const ShapeId inner =
      world.add_shape(Compound{{{cube}, {cube, {2, 0, 0}, {}, Material{.id = 2}, CollisionFilter{2}}}});
  add(world, Compound{{{inner, {}, {}, Material{.id = 1}, CollisionFilter{4}}, {inner, {4, 0, 0}}}},
      {.material = {.id = 3}, .filter = {.category = 8}});
  const std::array<std::array<std::uint32_t, 3>, 4> expected{{{0, 1, 4}, {0, 2, 2}, {1, 3, 8}, {1, 2, 2}}};
  for (std::uint32_t part = 0; part < 4; ++part) {
    const auto [child, material, category] = expected[part];
    const Ray ray{{2.0 * part, 5, 0}, {0, -1, 0}};
    const Hit hit = cast_ray(world, ray, {.mask = category}).value_or(Hit{.part = 9});
    EXPECT_EQ(std::tie(hit.part, hit.child, hit.material), std::tie(part, child, material));
    EXPECT_FALSE(cast_ray_any(world, ray, {.mask = ~category}));
  }
}

TEST(Children, EveryQuerySeesOnlyThoseThatItsFilterAdmits) {
  World world = weightless_world();
  add(world, slabs(world, true), scenery);
  const ShapeId probe = world.add_shape(Sphere{0.2F});
  for (const QueryFilter& filter : {QueryFilter{}, QueryFilter{.mask = 2}, QueryFilter{.mask = 1, .sensors = true}}) {
    for (std::uint32_t child = 0; child < 4; ++child) {
      const bool is_seen = (filter.mask & (child == 2 ? 2 : 1)) != 0 && (child != 3 || filter.sensors);
      const Position on{10.0 * child, 0, 1};
      const Ray ray{on + Position{0, 1, 0}, {0, -1, 0}};
      std::vector<std::optional<Hit>> hits(32);
      cast_ray(world, std::vector(32, ray), hits, filter);
      for (const auto& hit : {hits[31], cast_ray(world, ray, filter), closest_point(world, {ray.origin, 1.5F}, filter),
                              cast_shape(world, {{probe, ray.origin}, ray.direction}, filter)})
        EXPECT_EQ(hit ? hit->child : 9, is_seen ? child : 9);
      EXPECT_EQ(cast_ray_all(world, ray, filter).size(), is_seen ? 1U : 0U);
      EXPECT_EQ(overlap_shape(world, {probe, on}, filter).size(), is_seen ? 1U : 0U);
      EXPECT_EQ(overlap_box(world, {on - Position{1, 1, 1}, ray.origin}, filter).size(), is_seen ? 1U : 0U);
    }
  }
}

TEST(Children, CharactersStandOnlyOnThoseThatTheyCollideWith) {
  World world = awake_world();
  add(world, slabs(world, true), scenery);
  std::vector<Character> characters;
  for (const double x : {0, 10, 20, 22, 30}) characters.push_back({.position = {x, 1, 1}});
  characters[3].settings.filter = {.category = 4, .mask = 2};
  for (int step = 0; step < 60; ++step) move_characters(world, characters, frame);
  std::vector<int> materials;
  for (const Character& character : characters)
    materials.push_back(character.ground ? static_cast<int>(character.ground->material) : -1);
  EXPECT_THAT(materials, ElementsAre(0, 7, -1, 0, -1));
}

TEST(Children, SensorsHaveNoMassUnlessAllAre) {
  World world = weightless_world();
  const ShapeId cube = world.add_shape(Box{});
  const Compound::Child aura{.shape = world.add_shape(Sphere{3}), .position = {5, 0, 0}, .sensor = true};
  const ShapeId inner = world.add_shape(Compound{{aura, {cube, {1, 0, 0}}}});
  const ShapeId outer = world.add_shape(Compound{{{inner, {0, 0, 2}, axis_angle({0, 0, 1}, pi / 2)}, aura}});
  const ShapeProperties properties = world.shape_properties(outer);
  EXPECT_NEAR(properties.volume, 1, 1e-5);
  EXPECT_TRUE(is_close(properties.centroid, {0, 1, 2}, 1e-5));
  EXPECT_NEAR(properties.unit_inertia.xx, 1.0 / 6, 1e-5);
  EXPECT_GE(properties.bounding_radius, std::sqrt(30.0) + 3 - 1e-5);
  EXPECT_NEAR(world.shape_properties(world.add_shape(Compound{{aura}})).volume, 36 * pi, 1e-3);
}

TEST(Children, GroupsAndABodyThatMeetsNothingOverruleTheirFilters) {
  const auto collide = [](const CollisionFilter& of_body, const CollisionFilter& of_child,
                          const CollisionFilter& other) {
    World world = reporting(weightless_world());
    add(world, Compound{{{.shape = world.add_shape(Sphere{}), .filter = of_child}}}, {.filter = of_body});
    add(world, Sphere{}, {.position = {0.99, 0, 0}, .filter = other});
    world.step(frame);
    return !contact_points(world).empty();
  };
  EXPECT_TRUE(collide({.mask = 2}, {}, {}));
  EXPECT_FALSE(collide({}, {.mask = 2}, {}));
  EXPECT_FALSE(collide({.mask = 0}, {}, {}));
  EXPECT_FALSE(collide({.group = -1}, {}, {.group = -1}));
  EXPECT_FALSE(collide({}, {.group = -1}, {.group = -1}));
  EXPECT_TRUE(collide({.group = 1}, {.mask = 2}, {.group = 1}));
  EXPECT_TRUE(collide({}, {.mask = 2, .group = 1}, {.group = 1}));
}

// So many overlap that the broad phase prunes them by their filters.
TEST(Children, TheirFiltersHoldInACrowd) {
  World world = reporting(weightless_world());
  const ShapeId ball = world.add_shape(Sphere{});
  world.add_bodies(std::vector<BodyDefinition>(600, {.shape = ball, .filter = {.category = 2, .mask = 4}}));
  add(world, Compound{{{.shape = ball, .filter = CollisionFilter{.category = 4}}}},
      {.motion = Motion::Kinematic, .position = {0.9999, 0, 0}});
  for (int step = 0; step < 2; ++step) {
    world.step(frame);
    EXPECT_EQ(pairs_with_points(world).size(), 600U);
  }
}

TEST(Children, ABadMaterialIsRefusedByItsPlace) {
  World world = weightless_world();
  const ShapeId cube = world.add_shape(Box{});
  EXPECT_TRUE(refuses(world, "children[1].restitution", [&] {
    world.add_shape(Compound{{{cube}, {.shape = cube, .material = Material{.restitution = 2}}}});
  }));
}

TEST(Children, CheckpointsAndSnapshotsKeepThemAndTheEventsInProgress) {
  World world = reporting(sleepy_world());
  add(world, slabs(world, true), scenery);
  const BodyId rester = add(world, Box{}, {.position = {10, 0.5, 1}});
  const BodyId floater = add(world, Box{}, {.position = {30, 0, 1}, .gravity_scale = 0});
  run(world, 90);
  std::stringstream file;
  write_checkpoint(file, world);
  std::array copies{read_checkpoint(file, {.threads = 1}).world, sleepy_world()};
  Snapshot(world).restore(copies[1]);
  for (World& copy : copies) {
    EXPECT_EQ(contact_points(copy)[0].child_a, 1U);
    copy.step(frame);
    EXPECT_TRUE(sensor_events(copy).entered.empty() && sensor_events(copy).left.empty());
    copy.remove_bodies(std::array{rester, floater});
    copy.step(frame);
    EXPECT_THAT(copy_of(contact_event_children(copy).ended), ElementsAre(ChildPair{1, 0}));
    EXPECT_THAT(copy_of(sensor_event_children(copy).ended), ElementsAre(ChildPair{3, 0}));
    EXPECT_EQ(cast_ray(copy, {{10, 1, 1}, {0, -1, 0}}).value_or(Hit{}).material, 7U);
    EXPECT_FALSE(cast_ray_any(copy, {{20, 1, 1}, {0, -1, 0}}, {.mask = 1}));
  }
}

}  // namespace
}  // namespace scree
