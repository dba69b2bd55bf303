// Queries in periodic space, against the same queries among explicit copies.
#include <gtest/gtest.h>

#include <set>

#include "periodic/boxes.hpp"

namespace scree {
namespace {

struct Twins {
  static constexpr double side = 9.0 * mm;
  static constexpr std::uint32_t count = 28;

  Twins() {
    std::vector<BodyDefinition> bodies = gas_in(world, shapes, {.across = 3, .jitter = 0.4 * mm});
    add_grain_shapes(copies, mm);
    const Box beam{{4.5F * mm, mm / 4, mm / 4}};
    bodies.push_back({.shape = world.add_shape(beam), .position = {mm, 1.5 * mm, 1.5 * mm}});
    copies.add_shape(beam);
    for (std::size_t i = 0; i < bodies.size(); i += 3) bodies[i].motion = Motion::Static;
    world.add_bodies(bodies);
    for (const Position& point : lattice(7, 7, 1)) {
      const double row = point.y - 3.5;
      for (BodyDefinition body : bodies) {
        body.position += Position{point.x * side + row * 2.0 * mm, row * side, point.z * side};
        copies.add_body(body);
      }
    }
  }

  static std::set<std::uint32_t> originals(const std::vector<BodyId>& bodies) {
    std::set<std::uint32_t> indices;
    for (const BodyId body : bodies) indices.insert(body.index % count);
    return indices;
  }

  World world = periodic(weightless_world(), {.max = {side, side, side}, .shear_offset = 2.0 * mm});
  World copies = weightless_world();
  std::vector<ShapeId> shapes = add_grain_shapes(world, mm);
};

void expect_same_hit(const std::optional<Hit>& found, const std::optional<Hit>& expected) {
  ASSERT_EQ(found.has_value(), expected.has_value());
  if (!found) return;
  EXPECT_NEAR(found->distance, expected->distance, 1e-3 * mm);
  if (expected->distance == 0) return;
  EXPECT_EQ(found->body.index, expected->body.index % Twins::count);
  EXPECT_TRUE(is_close(found->point, expected->point, 0.02 * mm));
}

TEST(PeriodicQueries, AgreeWithExplicitCopies) {
  const Twins twins;
  const auto& [world, copies, shapes] = twins;
  tools::Random random(2);
  std::vector<Ray> rays;
  int hits = 0;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const Position point = Position{0.5, 0.5, 0.5} * Twins::side + random.in_box({0.7, 0.7, 0.7}) * Twins::side;
    const Ray ray = rays.emplace_back(Ray{point, vector_cast<float>(random.in_ball()), 14 * mm});
    expect_same_hit(cast_ray(world, ray), cast_ray(copies, ray));
    EXPECT_EQ(cast_ray_any(world, ray), cast_ray_any(copies, ray));
    std::vector<BodyId> pierced;
    for (const Hit& hit : cast_ray_all(copies, ray)) pierced.push_back(hit.body);
    EXPECT_EQ(cast_ray_all(world, ray).size(), Twins::originals(pierced).size());
    hits += pierced.empty() ? 0 : 1;

    const PlacedShape placed{shapes[random.below(shapes.size())], point, random.orientation()};
    const ShapeCast cast{{shapes[0], point}, ray.direction, 12 * mm};
    expect_same_hit(cast_shape(world, cast), cast_shape(copies, cast));
    expect_same_hit(closest_point(world, {point}), closest_point(copies, {point}));
    EXPECT_EQ(Twins::originals(overlap_shape(world, placed)), Twins::originals(overlap_shape(copies, placed)));
    const Position corner = random.in_box({1, 1, 1}) * (3.0 * mm) + Position{3, 3, 3} * double{mm};
    const WorldBox box{point - corner, point + corner};
    EXPECT_EQ(Twins::originals(overlap_box(world, box)), Twins::originals(overlap_box(copies, box)));
  }
  EXPECT_GT(hits, 60);
  std::vector<std::optional<Hit>> batch(rays.size());
  cast_ray(world, rays, batch);
  for (std::size_t i = 0; i < rays.size(); ++i) EXPECT_EQ(batch[i], cast_ray(world, rays[i]));
  EXPECT_EQ(overlap_box(world, {{-1e9, -1e9, -1e9}, {1e9, 1e9, 1e9}}).size(), Twins::count);
}

TEST(PeriodicQueries, AnEndlessRayEndsAndFindsAnImageFarAlongIt) {
  World world = periodic(weightless_world(), cube_of(1, {true, false, true}));
  const BodyId ball = add(world, Sphere{0.001F}, {.position = {0.5, 1, 0.5}});
  EXPECT_FALSE(cast_ray(world, {{0, 1, 0}, {1, 0, 0}}));
  const std::optional<Hit> hit = cast_ray(world, {{0, 0, 0.5}, {200.5F, 1, 0}});
  ASSERT_TRUE(hit);
  EXPECT_EQ(hit->body, ball);
  EXPECT_TRUE(is_close(hit->point, {200.499, 1, 0.5}, 1e-4));
}

}  // namespace
}  // namespace scree
