#include "bench/scenes/scene_parts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace scree::tools::bench {
namespace {

/// The sum of twelve uniform values has a variance of 1.
float near_normal(Random& random, double deviation) {
  double sum = 0;
  for (int term = 0; term < 12; ++term) sum += random.uniform();
  return static_cast<float>((sum - 6) * deviation);
}

}  // namespace

Workload empty_workload(std::int64_t steps) {
  return {.scene = {.settings = {.sleep = false}, .dt = 1.0F / 60, .steps = steps}};
}

double sine(double turns) {
  const double angle = 2 * std::numbers::pi * (turns - std::round(turns));
  double sum = 1;
  for (int term = 28; term > 0; term -= 2) sum = 1 - sum * angle * angle / (term * (term + 1));
  return angle * sum;
}

std::size_t rounded(double value, std::size_t least) {
  return std::max(least, static_cast<std::size_t>(std::llround(value)));
}

std::size_t square_side(std::size_t bodies, std::size_t depth, std::size_t least) {
  return rounded(std::sqrt(static_cast<double>(bodies) / static_cast<double>(depth)), least);
}

std::vector<std::uint32_t> shuffled(std::size_t count, Random& random) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0U);
  for (std::size_t left = count; left > 1; --left) std::swap(order[left - 1], order[random.below(left)]);
  return order;
}

Hull rock(Random& random) {
  constexpr int corners = 12;
  constexpr Quaternion<double> golden_turn{0, 0.932032423813228, 0, 0.362374890080480};
  Hull hull;
  Position heading{1, 0, 0};
  for (int corner = 0; corner < corners; ++corner) {
    const double y = 1 - (2.0 * corner + 1) / corners;
    const Quaternion<double> offset = normalized(Quaternion<double>{0, random.uniform(-0.1257, 0.1257), 0, 1});
    const Position ring = rotate(offset, heading) * std::sqrt(1 - y * y);
    hull.points.push_back(vector_cast<float>(Position{0.6 * ring.x, 0.45 * y, 0.52 * ring.z}));
    heading = rotate(golden_turn, heading);
  }
  return hull;
}

Hull round_hull(double radius, int corners, Random& random) {
  Hull hull;
  for (int corner = 0; corner < corners; ++corner) {
    hull.points.push_back(vector_cast<float>(normalized(random.in_ball()) * radius));
  }
  return hull;
}

Hull prism(double radius, double bottom, double top, int sides) {
  Hull hull;
  for (const double y : {bottom, top}) {
    for (int side = 0; side < sides; ++side) {
      const double turns = static_cast<double>(side) / sides;
      hull.points.push_back(vector_cast<float>(Position{radius * cosine(turns), y, radius * sine(turns)}));
    }
  }
  return hull;
}

Mesh grid_mesh(std::uint32_t cells_x, std::uint32_t cells_z, const std::function<Position(double, double)>& vertex) {
  const std::uint32_t row = cells_x + 1;
  Mesh mesh;
  for (std::uint32_t k = 0; k <= cells_z; ++k) {
    for (std::uint32_t i = 0; i <= cells_x; ++i) {
      mesh.vertices.push_back(vector_cast<float>(vertex(i, k)));
      if (i == cells_x || k == cells_z) continue;
      const std::uint32_t corner = k * row + i;
      mesh.triangles.push_back({corner, corner + row, corner + 1});
      mesh.triangles.push_back({corner + 1, corner + row, corner + row + 1});
    }
  }
  return mesh;
}

void add_slab(Scene& scene, const Position& centre, const Position& half_extents, const Material& material) {
  const ShapeId shape = scene.add_shape(Box{vector_cast<float>(half_extents)});
  scene.bodies.push_back({.shape = shape, .motion = Motion::Static, .position = centre, .material = material});
}

void add_bin(Workload& workload, const Bin& bin) {
  constexpr double half_thickness = 2;
  const Position floor{bin.half_x + 2 * half_thickness, half_thickness, bin.half_z + 2 * half_thickness};
  const double middle = bin.height / 2;
  Scene& scene = workload.scene;
  add_slab(scene, {0, -half_thickness, 0}, floor, bin.material);
  for (const double side : {-1, 1}) {
    add_slab(scene, {side * (bin.half_x + half_thickness), middle, 0}, {half_thickness, middle, floor.z}, bin.material);
    add_slab(scene, {0, middle, side * (bin.half_z + half_thickness)}, {floor.x, middle, half_thickness}, bin.material);
  }
  if (bin.lid) add_slab(scene, {0, bin.height + half_thickness, 0}, floor, bin.material);

  workload.quality.limits.push_back({Figure::Escaped, 0, 0});
  workload.quality.contains = [bin](const Position& p) {
    return std::abs(p.x) <= bin.half_x && std::abs(p.z) <= bin.half_z && 0 < p.y && p.y < bin.height;
  };
}

void limit_pile_height(Workload& workload, std::size_t side, double lowest, double highest) {
  constexpr std::size_t narrowest_side = 7;
  if (side >= narrowest_side) workload.quality.limits.push_back({Figure::MeanHeight, lowest, highest});
}

Counts Lattice::cell(std::size_t index) const {
  return {index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y};
}

Position Lattice::point(const Counts& cell) const {
  const Position last = vector_cast<double>(counts) - Position{1, 1, 1};
  return (vector_cast<double>(cell) + Position{-last.x / 2, 0.6, -last.z / 2}) * pitch;
}

Position Lattice::jittered_point(std::size_t index, Random& random) const {
  return point(cell(index)) + random.in_box({jitter, jitter, jitter});
}

std::span<BodyDefinition> add_lattice(Scene& scene, const Lattice& lattice, Random& random) {
  scene.bodies.reserve(scene.bodies.size() + lattice.size());
  for (const std::uint32_t index : shuffled(lattice.size(), random)) {
    scene.bodies.push_back({.position = lattice.jittered_point(index, random)});
  }
  return std::span(scene.bodies).last(lattice.size());
}

void add_pyramid(Scene& scene, ShapeId cube, int base, const Position& foot) {
  for (int row = 0; row < base; ++row) {
    const int width = base - row;
    for (int column = 0; column < width; ++column) {
      scene.bodies.push_back({.shape = cube, .position = foot + Position{column - (width - 1) / 2.0, row + 0.5, 0}});
    }
  }
}

Workload gas_container(const Counts& counts) {
  Workload workload = empty_workload();
  workload.scene.settings.gravity = {};
  workload.scene.settings.restitution_threshold = 0;
  const Position size = (vector_cast<double>(counts) + Position{0, 0.2, 0}) * gas_pitch;
  add_bin(workload, {.half_x = size.x / 2, .half_z = size.z / 2, .height = size.y, .lid = true, .material = elastic});
  return workload;
}

void make_gas_particle(BodyDefinition& body, ShapeId shape, Random& random) {
  body.shape = shape;
  body.material = elastic;
  for (float* component : {&body.velocity.x, &body.velocity.y, &body.velocity.z}) *component = near_normal(random, 4);
}

Workload gas_in_box(const Counts& counts) {
  Random random(1);
  Workload workload = gas_container(counts);
  const ShapeId ball = workload.scene.add_shape(Sphere{0.5F});
  for (BodyDefinition& body : add_lattice(workload.scene, {counts, gas_pitch, gas_jitter}, random)) {
    make_gas_particle(body, ball, random);
  }
  return workload;
}

std::span<BodyDefinition> add_rubble(Scene& scene, const Lattice& lattice, Random& random) {
  const ShapeId box = scene.add_shape(Box{{0.45F, 0.3F, 0.35F}});
  const ShapeId ball = scene.add_shape(Sphere{0.45F});
  const ShapeId pill = scene.add_shape(Capsule{.radius = 0.3F, .half_height = 0.33F});
  std::vector<ShapeId> kinds;  // a quarter of each kind, and four different rocks
  for (int rocks = 0; rocks < 4; ++rocks) kinds.insert(kinds.end(), {box, ball, pill, scene.add_shape(rock(random))});

  const std::span<BodyDefinition> bodies = add_lattice(scene, lattice, random);
  for (BodyDefinition& body : bodies) {
    body.shape = kinds[random.below(kinds.size())];
    body.orientation = random.orientation();
  }
  return bodies;
}

Workload rubble_in_bin(std::size_t side, std::size_t layers) {
  constexpr double pitch = 1.45;
  Random random(1);
  Workload workload = empty_workload();
  const double half = static_cast<double>(side) * pitch / 2;
  add_bin(workload, {.half_x = half, .half_z = half, .height = 40});
  add_rubble(workload.scene, {{side, layers, side}, pitch, 0.06}, random);
  return workload;
}

}  // namespace scree::tools::bench
