// height_field/…: building, editing and using a field of 1,025 x 1,025 samples, and the same surface as a mesh.
#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "bench/study/counting_memory.hpp"
#include "scene/random.hpp"
#include "scree/scree.hpp"

namespace scree::tools::bench {
namespace {

constexpr std::uint32_t field_samples = 1025;

float hill_height(double x, double z) {
  return static_cast<float>(9 * std::sin(x / 70) * std::cos(z / 50) + 0.4 * std::sin((x + 2 * z) / 9));
}

/// Its cells are 1 m wide.
HeightField hills() {
  HeightField field{.columns = field_samples, .rows = field_samples};
  for (std::uint32_t row = 0; row < field_samples; ++row) {
    for (std::uint32_t column = 0; column < field_samples; ++column)
      field.heights.push_back(hill_height(column - 512.0, row - 512.0));
  }
  return field;
}

ShapeId add_hills(World& world, bool as_mesh) {
  ShapeId shape = world.add_shape(hills());
  if (as_mesh) {
    const TriangleMesh surface = tessellate(world, shape);
    shape = world.add_shape(Mesh{surface.vertices, surface.triangles});
  }
  world.add_body({.shape = shape, .motion = Motion::Static});
  return shape;
}

Position over_hills(Random& random, double half_width, double height) {
  const Position place = random.in_box({half_width, 0, half_width});
  return {place.x, hill_height(place.x, place.z) + height, place.z};
}

void build_field(benchmark::State& state) {
  const HeightField field = hills();
  CountingMemory memory;
  World world({.threads = 1, .memory = &memory});
  const std::size_t empty = memory.peak_bytes();
  for ([[maybe_unused]] auto iteration : state) world.remove_shape(world.add_shape(field));
  state.counters["bytes"] = static_cast<double>(memory.peak_bytes() - empty);
}

/// Each crater is 16 x 16 samples, in a world with 200,000 static props.
void dig_craters(benchmark::State& state, bool rolls_back) {
  World world({.threads = 1});
  Random random(1);
  std::vector<BodyDefinition> props(200'000, {.shape = world.add_shape(Box{}), .motion = Motion::Static});
  for (BodyDefinition& prop : props) prop.position = over_hills(random, 500, 0);
  world.add_bodies(props);
  const ShapeId field = add_hills(world, false);
  world.step(1.0F / 60);
  const Snapshot before(world);
  for ([[maybe_unused]] auto iteration : state) {
    const auto column = static_cast<std::uint32_t>(random.below(field_samples - 16));
    const auto row = static_cast<std::uint32_t>(random.below(field_samples - 16));
    HeightPatch crater = world.heights(field, column, row, 16, 16);
    for (float& height : crater.heights) height -= 2;
    world.set_heights(field, crater);
    if (rolls_back) before.restore(world);
  }
}

/// From 2 m above the ground, every way but up.
void cast_rays_at_hills(benchmark::State& state, bool as_mesh) {
  World world({.threads = 1});
  add_hills(world, as_mesh);
  Random random(1);
  std::vector<Ray> rays(100'000);
  for (Ray& ray : rays) {
    ray.origin = over_hills(random, 500, 2);
    ray.direction = rotate(random.orientation(), {0, 1, 0});
    ray.direction.y = -std::abs(ray.direction.y);
  }
  std::vector<std::optional<Hit>> hits(rays.size());
  for ([[maybe_unused]] auto iteration : state) cast_ray(world, rays, hits);
}

/// 5,000 balls, boxes and capsules that roll and tumble.
void step_on_hills(benchmark::State& state, bool as_mesh) {
  World world({.sleep = false, .threads = 1});
  add_hills(world, as_mesh);
  Random random(1);
  const std::array shapes{world.add_shape(Sphere{}), world.add_shape(Box{}), world.add_shape(Capsule{0.3F, 0.4F})};
  for (std::size_t i = 0; i < 5000; ++i)
    world.add_body({.shape = shapes[i % 3], .position = over_hills(random, 450, 0.8), .velocity = {5, 0, 0}});
  for ([[maybe_unused]] auto iteration : state) world.step(1.0F / 60);
}

BENCHMARK(build_field)->Name("height_field/build")->Iterations(10)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(dig_craters, , false)->Name("height_field/crater")->Iterations(1000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(dig_craters, , true)
    ->Name("height_field/crater_and_rollback")
    ->Iterations(50)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cast_rays_at_hills, , false)->Name("height_field/rays")->Iterations(3)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cast_rays_at_hills, , true)
    ->Name("height_field/rays_as_mesh")
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(step_on_hills, , false)->Name("height_field/step")->Iterations(60)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(step_on_hills, , true)
    ->Name("height_field/step_as_mesh")
    ->Iterations(60)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace scree::tools::bench
