// What queries promise beyond geometry: edits, filters, ties, threads and errors.
#include <limits>
#include <stdexcept>
#include <thread>

#include "queries/jumble.hpp"

namespace scree {
namespace {

BodyId body_below(const World& world, double x, const QueryFilter& filter = {}) {
  return cast_ray(world, {{x, 50, 0}, {0, -1, 0}}, filter).value_or(Hit{}).body;
}

std::vector<Ray> some_rays(Jumble& jumble, std::size_t count) {
  std::vector<Ray> rays(count);
  for (Ray& ray : rays) ray = {jumble.somewhere(), jumble.heading()};
  return rays;
}

std::vector<std::optional<Hit>> hits_of(const World& world, std::span<const Ray> rays, const QueryFilter& filter = {}) {
  std::vector<std::optional<Hit>> hits(rays.size());
  cast_ray(world, rays, hits, filter);
  return hits;
}

TEST(Rays, StartingInsideHitsAtOnceAgainstTheDirection) {
  World world = sleepy_world();
  tools::Random random(1);
  std::vector<Twin> twins = add_solid_twins(world, random);
  twins.push_back({world.add_shape(Plane{.offset = 1})});
  for (const Twin& twin : twins) {
    const BodyId body = world.add_body({.shape = twin.shape, .motion = Motion::Static, .position = {1, 2, 3}});
    const Hit hit = cast_ray(world, {{1, 2, 3}, {0, 0, 2}}).value();
    EXPECT_EQ(hit, (Hit{body, 0, {1, 2, 3}, {0, 0, -1}, hit.part}));
    EXPECT_NEAR(length(closest_point(world, {{1, 2, 3}}).value().normal), 1, 1e-6);
    world.remove_body(body);
  }
}

TEST(Rays, AlongAnAxisFromAfarMeetEachShapeAtItsTop) {
  World world = sleepy_world();
  const auto expect_top = [&](const auto& geometry) {
    const BodyId body = add(world, geometry);
    for (const float side : {-1.0F, 1.0F}) {
      const Hit hit = cast_ray(world, {{0, side * 1e7, 0}, {0, -side * 1e-30F, 0}}).value();
      EXPECT_TRUE(is_close(hit.point, {0, side * 0.5, 0}, 1e-6));
      EXPECT_TRUE(is_close(hit.normal, {0, side, 0}, 1e-6));
    }
    EXPECT_FALSE(cast_ray_any(world, {{0.51, 9, 0}, {0, -1, 0}}));
    world.remove_body(body);
  };
  expect_top(Sphere{});
  expect_top(Box{});
  expect_top(Capsule{0.25F, 0.25F});
  expect_top(Cylinder{});
  expect_top(Cone{});
  expect_top(Ellipsoid{});
}

TEST(Rays, NoneSlipsThroughTheEdgesOrCornersOfAMesh) {
  World world = sleepy_world();
  tools::Random random(2);
  HeightField field{.columns = 17, .rows = 17};
  for (int i = 0; i < 17 * 17; ++i) field.heights.push_back(static_cast<float>(random.uniform(-0.1, 0.1)));
  add(world, field, {.motion = Motion::Static});
  const auto corner = [&](int x, int z) { return Position{x - 8.0, field.heights[z * 17 + x], z - 8.0}; };
  for (int x = 1; x < 15; ++x) {
    for (int z = 1; z < 15; ++z) {
      for (const Position& other : {corner(x, z), corner(x + 1, z), corner(x, z + 1), corner(x + 1, z - 1)}) {
        const Position target = (corner(x, z) + other) / 2.0;
        for (int i = 0; i < 20; ++i) {
          const Vec3 direction =
              vector_cast<float>(random.in_ball() * (i == 0 ? 0.0 : 1.0)) + Vec3{0, i % 2 == 0 ? 2.0F : -2.0F, 0};
          ASSERT_TRUE(is_close(cast_ray(world, {target - widen(direction), direction}).value().point, target, 1e-9));
        }
      }
    }
  }
}

TEST(Queries, ReportTheTriangleAndItsMaterial) {
  World world = sleepy_world();
  add(world, HeightField{2, 2, {0, 0, 0, 0}, 2, 2, {{.id = 7}, {.id = 9}}, {1, 0}}, {.motion = Motion::Static});
  add(world, Sphere{}, {.position = {5, 0, 0}, .material = {.id = 3}});
  const Hit low = cast_ray(world, {{-0.5, -1, -0.5}, {0, 1, 0}}).value();
  EXPECT_EQ(low, (Hit{low.body, 1, {-0.5, 0, -0.5}, {0, -1, 0}, 0, 9}));
  const Hit high = closest_point(world, {{0.5, 1, 0.5}}).value();
  EXPECT_EQ(high.part, 1U);
  EXPECT_EQ(high.material, 7U);
  EXPECT_EQ(closest_point(world, {{6, 0, 0}}).value().material, 3U);
}

TEST(Queries, SeeEveryEditAtOnce) {
  for (const Motion motion : {Motion::Dynamic, Motion::Kinematic, Motion::Static}) {
    World world = sleepy_world();
    EXPECT_EQ(body_below(world, 0), BodyId{});
    const BodyId body = add(world, Box{}, {.motion = motion});
    EXPECT_EQ(body_below(world, 0), body);
    world.set_pose(body, {10, 0, 0}, {});
    EXPECT_EQ(body_below(world, 0), BodyId{});
    EXPECT_EQ(body_below(world, 10), body);
    world.set_shape(body, world.add_shape(Sphere{3}));
    EXPECT_EQ(body_below(world, 12), body);
    world.set_motion(body, motion == Motion::Static ? Motion::Dynamic : Motion::Static);
    EXPECT_EQ(cast_ray_all(world, {{12, 9, 0}, {0, -1, 0}}).size(), 1U);
    world.remove_body(body);
    EXPECT_EQ(body_below(world, 10), BodyId{});
  }
}

TEST(Queries, FollowBodiesThroughStepsSleepAndManyEdits) {
  World world({.gravity = {}, .threads = 1});
  tools::Random random(3);
  const ShapeId ball = world.add_shape(Sphere{0.3F});
  std::vector<BodyId> places(200);
  int sleepers = 0;
  for (int round = 0; round < 80; ++round) {
    for (int edit = 0; edit < (round % 4 == 0 ? 150 : 5); ++edit) {
      const std::size_t place = random.below(places.size());
      const Position position{static_cast<double>(place), random.uniform(-20, 20), 0};
      BodyId& body = places[place];
      const std::uint64_t choice = random.below(5);
      if (body == BodyId{}) {
        body = world.add_body({.shape = ball, .position = position});
      } else if (choice == 0) {
        world.remove_body(std::exchange(body, {}));
      } else if (choice == 1) {
        world.set_motion(body, static_cast<Motion>(random.below(3)));
      } else if (choice == 2) {
        world.wake(body);
      } else {
        world.set_state(body,
                        {position, {}, {0, choice == 3 && world.motion(body) != Motion::Static ? -3.0F : 0.0F, 0}});
      }
    }
    run(world, round % 3 * 20);
    for (std::size_t place = 0; place < places.size(); ++place) {
      const BodyId body = places[place];
      ASSERT_EQ(body_below(world, static_cast<double>(place)), body);
      if (body == BodyId{}) continue;
      ASSERT_EQ(overlap_box(world, {world.position(body), world.position(body)}), std::vector{body});
      sleepers += world.motion(body) == Motion::Dynamic && !world.is_awake(body) ? 1 : 0;
    }
  }
  EXPECT_GT(sleepers, 100);
}

TEST(Queries, ObeyTheirFilter) {
  World world = sleepy_world();
  const BodyId floor = add_floor(world);
  const BodyId crate = add(world, Box{}, {.position = {0, 2, 0}, .filter = {.category = 2}});
  const BodyId lift = add(world, Box{}, {.motion = Motion::Kinematic, .position = {0, 4, 0}});
  const BodyId sensor = add(world, Box{}, {.motion = Motion::Static, .position = {0, 6, 0}, .sensor = true});
  const ShapeId pole = world.add_shape(Capsule{0.1F, 9});
  const auto expect_seen = [&](const QueryFilter& filter, const std::vector<BodyId>& seen) {
    EXPECT_EQ(overlap_box(world, {{-1e18, -1e18, -1e18}, {1e18, 1e18, 1e18}}, filter), seen);
    EXPECT_EQ(overlap_shape(world, {pole}, filter), seen);
    const BodyId top = seen.empty() ? BodyId{} : seen.back();
    EXPECT_EQ(body_below(world, 0, filter), top);
    EXPECT_EQ(cast_ray_any(world, {{0, 9, 0}, {0, -1, 0}}, filter), !seen.empty());
    EXPECT_EQ(cast_shape(world, {{pole, {0, 50, 0}}, {0, -1, 0}}, filter).value_or(Hit{}).body, top);
    EXPECT_EQ(closest_point(world, {{0, 50, 0}}, filter).value_or(Hit{}).body, top);
  };
  expect_seen({}, {floor, crate, lift});
  expect_seen({.sensors = true}, {floor, crate, lift, sensor});
  expect_seen({.mask = 2}, {crate});
  expect_seen({.mask = 4}, {});
  expect_seen({.statics = false}, {crate, lift});
  expect_seen({.movers = false}, {floor});
  expect_seen({.ignore = lift}, {floor, crate});
  expect_seen({.mask = 1, .accept = [&](BodyId body) { return body != lift; }}, {floor});
}

TEST(Queries, PreferTheLowestIndexAmongEquals) {
  World world = sleepy_world();
  const BodyId first = add(world, Box{});
  for (int i = 0; i < 40; ++i) add(world, Box{}, {.motion = static_cast<Motion>(i % 3)});
  EXPECT_EQ(body_below(world, 0), first);
  EXPECT_EQ(closest_point(world, {{0, 3, 0}}).value().body, first);
  EXPECT_EQ(cast_shape(world, {{world.shape(first), {0, 3, 0}}, {0, -1, 0}}).value().body, first);
  EXPECT_TRUE(cast_ray_any(world, {{0, 3, 0}, {0, -1, 0}, 2.5F}));
  EXPECT_FALSE(cast_ray_any(world, {{0, 3, 0}, {0, -1, 0}, 2.4999F}));
}

TEST(ShapeCasts, LeaveATouchButReportAnOverlap) {
  World world = sleepy_world();
  add(world, Box{{5, 1, 5}}, {.motion = Motion::Static});
  const ShapeId cube = world.add_shape(Box{});
  EXPECT_FALSE(cast_shape(world, {{cube, {0, 1.5, 0}}, {1, 1, 0}}));
  EXPECT_EQ(cast_shape(world, {{cube, {0, 1.5, 0}}, {1, -1, 0}}).value().distance, 0);
  const Hit sunk = cast_shape(world, {{cube, {0, 1.3, 0}}, {1, 1, 0}}).value();
  EXPECT_EQ(sunk.distance, 0);
  EXPECT_TRUE(is_close(sunk.normal, {0, 1, 0}, 1e-5));
}

TEST(Batches, EqualSingleQueries) {
  Jumble jumble({}, {.threads = 3});
  const World& world = jumble.world;
  const std::vector<Ray> rays = some_rays(jumble, 300);
  std::vector<ShapeCast> casts;
  std::vector<PlacedShape> shapes;
  std::vector<WorldBox> boxes;
  std::vector<PointProbe> probes;
  for (const Ray& ray : rays) {
    shapes.push_back({jumble.some_twin().shape, ray.origin});
    casts.push_back({shapes.back(), ray.direction});
    boxes.push_back({ray.origin, ray.origin + Position{1, 2, 3}});
    probes.push_back({ray.origin});
  }
  const auto expect_same = [&](const auto& queries, const auto& result, const auto& ask) {
    std::vector results(queries.size(), result);
    ask(world, queries, results);
    for (std::size_t i = 0; i < queries.size(); ++i)
      ASSERT_EQ(results[i], static_cast<std::remove_cvref_t<decltype(result)>>(ask(world, queries[i])));
  };
  const std::optional stale = Hit{};
  expect_same(rays, stale, [](auto&... arguments) { return cast_ray(arguments...); });
  expect_same(rays, std::uint8_t{9}, [](auto&... arguments) { return cast_ray_any(arguments...); });
  expect_same(rays, std::vector<Hit>(1), [](auto&... arguments) { return cast_ray_all(arguments...); });
  expect_same(casts, stale, [](auto&... arguments) { return cast_shape(arguments...); });
  expect_same(shapes, std::vector<BodyId>(1), [](auto&... arguments) { return overlap_shape(arguments...); });
  expect_same(boxes, std::vector<BodyId>(1), [](auto&... arguments) { return overlap_box(arguments...); });
  expect_same(probes, stale, [](auto&... arguments) { return closest_point(arguments...); });
}

TEST(Batches, OfRaysEqualSingleRaysInDeepTreesAndThroughAnyFilter) {
  Jumble jumble;
  World& world = jumble.world;
  // Ties, and then enough small bodies for trees of four levels.
  for (int twin = 0; twin < 20; ++twin) world.add_body({.shape = jumble.twins[0].shape, .position = {1, 2, 3}});
  const ShapeId grain = world.add_shape(Box{{0.1F, 0.05F, 0.2F}});
  for (std::uint32_t i = 0; i < 2000; ++i) {
    world.add_body({.shape = grain,
                    .motion = i % 2 == 0 ? Motion::Static : Motion::Dynamic,
                    .position = jumble.somewhere(),
                    .orientation = jumble.random.orientation(),
                    .filter = {.category = 1U << (i % 3)}});
  }
  std::vector<Ray> rays = some_rays(jumble, 275);
  for (std::size_t i = 0; i < rays.size(); i += 5) rays[i].direction = {0, i % 2 == 0 ? -1.0F : 1.0F, -0.0F};
  for (std::size_t i = 0; i < rays.size(); i += 7) rays[i].max_distance = static_cast<float>(i % 3);
  for (const QueryFilter& filter :
       {QueryFilter{}, QueryFilter{.mask = 2}, QueryFilter{.statics = false}, QueryFilter{.movers = false},
        QueryFilter{.accept = [](BodyId b) { return b.index % 9 == 0; }}}) {
    const auto hits = hits_of(world, rays, filter);
    std::vector<std::uint8_t> blocked(rays.size());
    cast_ray_any(world, rays, blocked, filter);
    for (std::size_t i = 0; i < rays.size(); ++i) {
      ASSERT_EQ(hits[i], cast_ray(world, rays[i], filter)) << i;
      ASSERT_EQ(blocked[i] != 0, hits[i].has_value()) << i;
    }
  }
}

TEST(Batches, GiveTheSameBitsOnAnyThreadsInstructionSetAndTree) {
  Jumble plain({}, {.threads = 1, .isa = Isa::Baseline});
  Jumble other({}, {.threads = 7});
  const std::vector<Ray> rays = some_rays(plain, 3000);
  for (const BodyId body : other.world.bodies()) {
    other.world.set_motion(body, other.world.motion(body) == Motion::Static ? Motion::Kinematic : Motion::Static);
    body_below(other.world, 0);
  }
  EXPECT_EQ(hits_of(plain.world, rays), hits_of(other.world, rays));
  for (const Ray& ray : std::span(rays).first(300)) {
    const ShapeCast cast{{plain.some_twin().shape, ray.origin}, ray.direction};
    ASSERT_EQ(cast_shape(plain.world, cast), cast_shape(other.world, cast));
    ASSERT_EQ(closest_point(plain.world, {ray.origin}), closest_point(other.world, {ray.origin}));
  }
}

TEST(Batches, RunFromManyThreadsStraightAfterAnEdit) {
  Jumble jumble({}, {.threads = 2});
  const std::vector<Ray> rays = some_rays(jumble, 300);
  const std::vector<BodyId> bodies = jumble.world.bodies();
  for (std::size_t round = 0; round < 20; ++round) {
    for (std::size_t i = 0; i < (round % 2 == 0 ? 3 : 80); ++i)
      jumble.world.set_pose(bodies[i], jumble.somewhere(), {});
    std::array<std::vector<std::optional<Hit>>, 6> results;
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = hits_of(jumble.world, rays); });
    for (std::thread& thread : threads) thread.join();
    for (const auto& result : results) ASSERT_EQ(result, hits_of(jumble.world, rays));
  }
}

TEST(Batches, LetAFilterRunABatchOrThrow) {
  Jumble jumble({}, {.threads = 3});
  const std::vector<Ray> rays = some_rays(jumble, 400);
  const auto expected = hits_of(jumble.world, rays);
  const QueryFilter nested{
      .accept = [&](BodyId) { return hits_of(jumble.world, std::span(rays).first(1))[0] == expected[0]; }};
  EXPECT_EQ(hits_of(jumble.world, rays, nested), expected);
  EXPECT_THROW(hits_of(jumble.world, rays, {.accept = [](BodyId) -> bool { throw std::logic_error("no"); }}),
               std::logic_error);
  EXPECT_EQ(hits_of(jumble.world, rays), expected);
}

TEST(Queries, RefuseBadInputByName) {
  World world({.threads = 2});
  const ShapeId plane = world.shape(add_floor(world));
  const ShapeId ball = world.add_shape(Sphere{});
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const Vec3 down{0, -1, 0};
  const auto expect_refused = [&](std::string_view field, const std::function<void()>& call) {
    EXPECT_TRUE(refuses(world, field, call));
  };
  expect_refused("origin", [&] { return cast_ray(world, {{nan, 0, 0}, down}); });
  expect_refused("origin", [&] { return cast_ray(world, {{1e19, 0, 0}, down}); });
  expect_refused("direction", [&] { return cast_ray_any(world, {{}, {}}); });
  expect_refused("direction", [&] { return cast_ray_all(world, {{}, {0, nan, 0}}); });
  expect_refused("max_distance", [&] { return cast_ray(world, {{}, down, -1}); });
  expect_refused("max_distance", [&] { return closest_point(world, {{}, nan}); });
  expect_refused("point", [&] { return closest_point(world, {{0, 0, nan}}); });
  expect_refused("start.shape", [&] { return cast_shape(world, {{plane}, down}); });
  expect_refused("direction", [&] { return cast_shape(world, {{ball}}); });
  expect_refused("shape", [&] { return overlap_shape(world, PlacedShape{}); });
  expect_refused("position", [&] { return overlap_shape(world, {ball, {nan, 0, 0}}); });
  expect_refused("orientation", [&] { return overlap_shape(world, {ball, {}, {0, 0, 0, 0}}); });
  expect_refused("low", [&] { return overlap_box(world, {{nan, 0, 0}, {}}); });
  expect_refused("high", [&] { return overlap_box(world, {{0, 1, 0}, {}}); });

  std::vector<Ray> rays(20000, {{0, 1, 0}, down});
  std::vector<std::optional<Hit>> hits(rays.size());
  expect_refused("hits", [&] { cast_ray(world, rays, std::span(hits).first(5)); });
  rays[9000].direction = rays[19000].direction = {};
  expect_refused("rays[9000].direction", [&] { cast_ray(world, rays, hits); });
  EXPECT_EQ(std::ranges::count(hits, std::optional<Hit>{}), std::ssize(hits));
}

}  // namespace
}  // namespace scree
