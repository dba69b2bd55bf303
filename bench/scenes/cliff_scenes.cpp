#include "bench/scenes/cliff_scenes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/scenes/scene_parts.hpp"
#include "bench/scenes/standard_scenes.hpp"

namespace scree::tools::bench {
namespace {

/// Large spheres of one size, each alone in a cube of lattice cells. Each width divides the one before it, so a cube
/// on a multiple of its width is wholly free or wholly taken.
struct Boulders {
  float radius;
  std::size_t width;
  double one_in;  ///< bodies

  [[nodiscard]] std::size_t count(std::size_t bodies) const { return rounded(static_cast<double>(bodies) / one_in, 1); }
};

constexpr std::array boulder_sizes{Boulders{50, 48, 50'000}, Boulders{16, 16, 12'500}, Boulders{4, 4, 800},
                                   Boulders{2, 2, 50}};

void add_boulders(Scene& scene, const Boulders& size, std::size_t count, const Lattice& lattice,
                  std::vector<bool>& taken, Random& random) {
  const auto index_of = [&](const Counts& cell) {
    return cell.x + lattice.counts.x * (cell.y + lattice.counts.y * cell.z);
  };
  const ShapeId shape = scene.add_shape(Sphere{size.radius});
  const Lattice places{.counts = lattice.counts / size.width};
  const Lattice cube{.counts = {size.width, size.width, size.width}};
  for (const std::uint32_t place : shuffled(places.size(), random)) {
    const Counts first = places.cell(place) * size.width;
    if (taken[index_of(first)]) continue;
    for (std::size_t cell = 0; cell < cube.size(); ++cell) taken[index_of(first + cube.cell(cell))] = true;
    const Position centre = (lattice.point(first) + lattice.point(first + cube.cell(cube.size() - 1))) / 2.0;
    scene.bodies.push_back({.shape = shape, .position = centre, .material = elastic});
    if (--count == 0) return;
  }
}

/// Turns everything, gravity too, by 45° about y and then about z, so that no wall faces an axis.
Workload turned(Workload workload) {
  const double along = std::sqrt((1 - std::sqrt(0.5)) / 2);  // the sine of half the angle
  const double scalar = std::sqrt(1 - along * along);
  const Quaternion<double> turn = Quaternion<double>{0, 0, along, scalar} * Quaternion<double>{0, along, 0, scalar};
  const Vec3 axis = vector_cast<float>(Position{turn.x, turn.y, turn.z});
  const Quat short_turn{axis.x, axis.y, axis.z, static_cast<float>(turn.w)};

  workload.scene.settings.gravity = rotate(short_turn, workload.scene.settings.gravity);
  for (BodyDefinition& body : workload.scene.bodies) {
    body.position = rotate(turn, body.position);
    body.orientation = short_turn * body.orientation;
  }
  QualityRules& quality = workload.quality;
  std::erase_if(quality.limits, [](const Limit& limit) { return limit.figure == Figure::MeanHeight; });
  if (quality.contains) {
    quality.contains = [turn, upright = quality.contains](const Position& p) {
      return upright(rotate(inverse(turn), p));
    };
  }
  return workload;
}

Workload cubes_on_tray(std::size_t bodies, Motion motion) {
  constexpr double pitch = 1.25;
  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(bodies))));
  const double half = static_cast<double>(side) * pitch / 2;
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  add_slab(scene, {0, -2, 0}, {half + 10, 2, half + 10});
  add_slab(scene, {0, 0.5, 0}, {half, 0.5, half});
  scene.bodies.back().motion = motion;

  const ShapeId cube = scene.add_shape(Box{});
  const Lattice lattice{.counts = {side, 1, side}, .pitch = pitch};
  for (std::size_t index = 0; index < bodies; ++index) {
    const Position point = lattice.point(lattice.cell(index));
    scene.bodies.push_back({.shape = cube, .position = {point.x, 1.5, point.z}});
  }
  workload.quality.limits = {{Figure::MaxDrift, 0, 0.02}, {Figure::RmsSpeed, 0, 0.01}};
  return workload;
}

}  // namespace

Workload layer(std::size_t bodies) {
  const std::size_t side = square_side(bodies, 1, 2);
  return gas_in_box({side, 1, side});
}

Workload column(std::size_t bodies) { return gas_in_box({4, rounded(static_cast<double>(bodies) / 16, 1), 4}); }

Workload mixed_sizes(std::size_t bodies) {
  std::size_t cells = bodies;
  for (const Boulders& size : boulder_sizes) cells += size.count(bodies) * (size.width * size.width * size.width - 1);
  const std::size_t height = boulder_sizes[0].width;
  const std::size_t depth = height * square_side(cells, height * height * height, 1);
  const std::size_t least_width = height + boulder_sizes[1].width;
  const Lattice lattice{{std::max(cells / (height * depth) + 1, least_width), height, depth}, gas_pitch, gas_jitter};

  Random random(1);
  Workload workload = gas_container(lattice.counts);
  Scene& scene = workload.scene;
  const std::size_t total = scene.bodies.size() + bodies;
  scene.bodies.reserve(total);
  std::vector<bool> taken(lattice.size());
  for (const Boulders& size : boulder_sizes) add_boulders(scene, size, size.count(bodies), lattice, taken, random);
  const ShapeId ball = scene.add_shape(Sphere{0.5F});
  for (const std::uint32_t index : shuffled(lattice.size(), random)) {
    if (taken[index] || scene.bodies.size() >= total) continue;
    scene.bodies.push_back({.position = lattice.jittered_point(index, random)});
    make_gas_particle(scene.bodies.back(), ball, random);
  }
  return workload;
}

Workload flung(std::size_t bodies) {
  Workload workload = gas(bodies);
  const Position away = normalized(Position{1, 1, 1});
  BodyDefinition& runaway = workload.scene.bodies.back();
  runaway.position = away * 1e6;
  runaway.velocity = vector_cast<float>(away * 100.0);
  workload.quality.limits = {{Figure::Escaped, 1, 1}};
  return workload;
}

Workload turned_spheres(std::size_t bodies) { return turned(spheres(bodies)); }

Workload turned_pyramids(std::size_t bodies) { return turned(pyramids(bodies)); }

Workload statics(std::size_t bodies) {
  constexpr double pitch = 2.16;  // 100 by 100 tiles at the standard size
  Workload workload = pyramids(bodies);
  Scene& scene = workload.scene;
  BodyDefinition tile = scene.bodies.front();
  scene.bodies.erase(scene.bodies.begin());
  Vec3& half_extents = std::get<Box>(scene.shapes[tile.shape.index]).half_extents;
  const std::size_t side = rounded(2 * half_extents.x / pitch, 1);
  half_extents = vector_cast<float>(Position{pitch / 2, 0.5, pitch / 2});

  const Lattice floor{.counts = {side, 1, side}, .pitch = pitch};
  scene.bodies.reserve(scene.bodies.size() + floor.size());
  for (std::size_t index = 0; index < floor.size(); ++index) {
    tile.position = floor.point(floor.cell(index));
    tile.position.y = -0.5;
    scene.bodies.push_back(tile);
  }
  return workload;
}

Workload tray(std::size_t bodies) { return cubes_on_tray(bodies, Motion::Dynamic); }

Workload static_tray(std::size_t bodies) { return cubes_on_tray(bodies, Motion::Static); }

Workload churn(std::size_t bodies) {
  Workload workload = spheres(bodies);
  workload.replaced_share = 0.01;
  // A new body has no warm start, so this pile never comes to rest as the plain one does.
  workload.quality.limits = {{Figure::Escaped, 0, 0}};
  return workload;
}

Workload asleep(std::size_t bodies) {
  Workload workload = awake(bodies);
  workload.scene.settings.sleep = true;
  return workload;
}

Workload awake(std::size_t bodies) {
  constexpr double lift = 20;
  constexpr Vec3 velocity{0, 0, 1};
  Workload workload = pyramids(bodies);
  workload.settling_steps = 90;
  workload.quality = {};

  // One pyramid in a hundred rides above the others on a moving platform, which keeps it from sleeping.
  Scene& scene = workload.scene;
  const std::size_t riders = rounded(static_cast<double>(dynamic_bodies(scene)) / (100 * pyramid_cubes), 1);
  const ShapeId platform = scene.add_shape(Box{{5.5F, 0.5F, 1.5F}});
  for (std::size_t rider = 0; rider < riders; ++rider) {
    const std::span cubes = std::span(scene.bodies).subspan(1 + rider * pyramid_cubes, pyramid_cubes);
    for (BodyDefinition& cube : cubes) {
      cube.position.y += lift;
      cube.velocity = velocity;
    }
    const Position top = cubes.back().position;
    scene.bodies.push_back(
        {.shape = platform, .motion = Motion::Kinematic, .position = {top.x, lift - 0.5, top.z}, .velocity = velocity});
  }
  return workload;
}

Workload small_world() { return rubble_in_bin(5, 4); }

}  // namespace scree::tools::bench
