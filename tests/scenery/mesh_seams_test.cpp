// Sharp rims and tyres on ground that is uneven, or is made of several pieces.
#include <gtest/gtest.h>

#include "scenery/vessels.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

/// A cone with a hollow tip, a flat dish and an open shade. Each stands on a sharp rim at y = 0.
Mesh rimmed(std::uint64_t kind) {
  if (kind == 0) return lathed({{0, 0}, {0.4, 0}, {0.1, 0.2}, {0.05, 0.2}, {0, 0.1}}, 12);
  if (kind == 1) return lathed({{0, 0}, {0.4, 0}, {0.15, 0.06}, {0, 0.02}}, 16);
  return lathed({{0.4, 0}, {0.1, 0.2}, {0, 0.2}}, 12);
}

/// Those three, the hulls of the first two, and a crate.
constexpr std::uint64_t slider_count = 6;
BodyId add_slider(World& world, std::uint64_t kind, BodyDefinition body) {
  body.material = ice;
  if (kind < 3) return add(world, rimmed(kind), body);
  if (kind < 5) return add(world, Hull{rimmed(kind - 3).vertices}, body);
  body.position.y += 0.1;
  return add(world, Box{{0.3F, 0.1F, 0.3F}}, body);
}

enum class Slab : std::uint8_t { Box, Hull, Mesh, Field };

void add_slab(World& world, Slab kind, const Vec3& half, const Position& middle) {
  const BodyDefinition body{.motion = Motion::Static, .position = middle};
  if (kind == Slab::Box) add(world, Box{half}, body);
  if (kind == Slab::Hull) add(world, Hull{box_mesh(half).vertices}, body);
  if (kind == Slab::Mesh) add(world, box_mesh(half), body);
  if (kind == Slab::Field) add(world, HeightField{3, 3, std::vector(9, half.y), half.x, half.z}, body);
}

/// Their slope is at most 0.18, and their curvature 0.11 a metre.
struct Hills {
  double phase;

  [[nodiscard]] double height(double x, double z) const {
    return 0.3 * std::sin(x / 2 + phase) * std::cos(z / 3 + 2 * phase);
  }

  /// Turns y to the normal.
  [[nodiscard]] Quat tilt(double x, double z) const {
    const Vec3 up = vector_cast<float>(
        normalized(Position{height(x - 0.2, z) - height(x + 0.2, z), 0.4, height(x, z - 0.2) - height(x, z + 0.2)}));
    return normalized(Quat{up.z, 0, -up.x, 1 + up.y});
  }

  void add_tile(World& world, const Position& middle, std::uint32_t cells, bool is_mesh) const {
    const HeightField field = height_field(
        cells, cells, 0.5F, [&](float x, float z) { return static_cast<float>(height(x + middle.x, z + middle.z)); });
    const BodyDefinition body{.motion = Motion::Static, .position = middle};
    is_mesh ? add(world, soup_of(field), body) : add(world, field, body);
  }
};

TEST(UnevenGround, NothingCatchesOnOneFieldOrWhereFourTilesMeet) {
  const auto [first, last] = chosen_seeds(1, 144);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(seed);
    tools::Random random(seed);
    const Hills hills{random.uniform(0, 6.3)};
    World world = awake_world();
    const bool is_mesh = random.below(2) == 0;
    if (seed / slider_count % 3 == 0) {
      hills.add_tile(world, {}, 24, is_mesh);
    } else {
      for (const Position& point : lattice(2, 1, 6)) hills.add_tile(world, {point.x, 0, point.z}, 12, is_mesh);
    }
    const float speed = std::array{3.0F, 5.0F, 8.0F, 15.0F}[random.below(4)];
    const auto heading = static_cast<float>(random.below(3) == 0 ? 0 : random.uniform(0, 6.3));
    const Vec3 way = rotate(axis_angle({0, 1, 0}, heading), {1, 0, 0});
    Position start = vector_cast<double>(way * -2) + random.in_box({0.3, 0, 0.3});
    start.y = hills.height(start.x, start.z) + 0.015;
    const Quat tilt = hills.tilt(start.x, start.z);
    const BodyId body =
        add_slider(world, seed % slider_count,
                   {.position = start,
                    .orientation = tilt * axis_angle({0, 1, 0}, static_cast<float>(random.uniform(0, 6))),
                    .velocity = rotate(tilt, way * speed)});
    for (int step = 0; static_cast<float>(step) * frame * speed < 4; ++step) {
      const Vec3 before = world.velocity(body);
      world.step(frame);
      // With no friction every impulse is along the ground's normal, so its level part is at most the slope times its
      // upright part. The allowance is for impulses that turn the body.
      const Vec3 change = world.velocity(body) - before + Vec3{0, g * frame, 0};
      ASSERT_LT(std::hypot(change.x, change.z), 0.25F * change.y + 0.005F * speed) << "step " << step;
      const Position place = world.position(body);
      ASSERT_GT(place.y - hills.height(place.x, place.z), -0.015) << "step " << step;
    }
  }
}

TEST(UnevenGround, ASharpRimIsNotWedgedUnderAWall) {
  const auto [first, last] = chosen_seeds(1, 120);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(seed);
    tools::Random random(seed);
    World world = awake_world();
    const std::uint64_t kind = seed % 5;
    const Vec3 half = random.below(2) == 0 ? Vec3{2, 0.5F, 2} : Vec3{0.1F, 0.1F, 0.3F};
    const Position middle{1 + half.x, half.y, 0};
    if (seed / 5 % 4 == 3) {
      add(world, joined(joined({}, box_mesh({9, 0.5F, 9}), {0, -0.5F, 0}), box_mesh(half), vector_cast<float>(middle)),
          {.motion = Motion::Static});
    } else {
      add_slab(world, static_cast<Slab>(random.below(4)), {9, 0.5F, 9}, {0, -0.5, 0});
      add_slab(world, static_cast<Slab>(seed / 5 % 4), half, middle);
    }
    const BodyId body = add_slider(world, kind,
                                   {.position = {random.uniform(0.3, 0.5), 0, 0},
                                    .orientation = axis_angle({0, 1, 0}, static_cast<float>(random.uniform(0, 6))),
                                    .velocity = {static_cast<float>(random.uniform(0.5, 2)), 0, 0}});
    const Mesh mesh = rimmed(kind % 3);
    double deepest = -1;
    for (int step = 0; step < 50; ++step) {
      world.apply_force(body, {g * world.mass_properties(body).mass / 2, 0, 0});
      world.step(frame);
      for (const Vec3& vertex : mesh.vertices) {
        const Position p = world.position(body) + vector_cast<double>(rotate(world.orientation(body), vertex));
        deepest = std::max(deepest, std::min({p.x - 1, 2 * half.y - p.y, half.z - std::abs(p.z)}));
      }
    }
    // As a hull swings round one corner, the next is found late, by up to a hundredth of its width.
    EXPECT_NEAR(deepest, 0, kind < 3 ? 0.005 : 0.008);
  }
}

TEST(UnevenGround, AFastRimStopsAtAWall) {
  for (std::uint64_t run = 0; run < 15; ++run) {
    World world = awake_world();
    add_floor(world);
    add_slab(world, static_cast<Slab>(run / 5), {2, 2, 2}, {3, 2, 0});
    const BodyId body = add_slider(world, run % 5, {.velocity = {30, 0, 0}});
    for (int step = 0; step < 2; ++step) world.step(frame);
    // Its rim, of radius 0.4 m, has been at the wall for most of a step.
    EXPECT_LT(world.position(body).x, 0.65) << run;
    EXPECT_LT(world.velocity(body).x, 6) << run;
  }
}

/// How far a tyre of radius 0.35 m rises in 40 steps, on slabs that are `pitch` long.
double hop_of(std::uint32_t sides, float speed, Slab kind, float pitch) {
  World world = awake_world();
  for (int i = 0; (static_cast<float>(i) - 0.5F) * pitch < speed; ++i)
    add_slab(world, kind, {pitch / 2, 0.5F, 4}, {i * double{pitch}, -0.5, 0});
  const BodyId tyre = add(world, lathed({{0.2, -0.1}, {0.35, -0.1}, {0.35, 0.1}, {0.2, 0.1}, {0.2, -0.1}}, sides),
                          {.position = {0, 0.35, 0},
                           .orientation = axis_angle({1, 0, 0}, pi / 2),
                           .velocity = {speed, 0, 0},
                           .angular_velocity = {0, 0, -speed / 0.35F}});
  double hop = 0;
  for (int step = 0; step < 40; ++step) {
    world.step(frame);
    hop = worse(hop, world.position(tyre).y - 0.35);
  }
  return hop;
}

TEST(UnevenGround, ATyreHopsNoMoreThanItsFacetsMakeIt) {
  for (const Slab kind : {Slab::Box, Slab::Hull, Slab::Mesh, Slab::Field}) {
    for (const float pitch : {0.7F, 50.0F}) {
      for (const float speed : {2.0F, 5.0F, 20.0F}) {
        // A corner that lands sends the centre up at no more than the angle between two facets.
        const double rise = speed * 2 * pi / 48;
        EXPECT_LT(hop_of(48, speed, kind, pitch), rise * rise / (2 * g) + 0.001)
            << "slabs of kind " << static_cast<int>(kind) << " and length " << pitch << ", at " << speed;
      }
    }
  }
}

}  // namespace
}  // namespace scree
