// The pieces that the built-in scenes are made of. They take no value from the C library's trigonometry or the
// standard library's distributions, so a scene has the same bits everywhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "bench/scenes/workload.hpp"
#include "scene/random.hpp"

namespace scree::tools::bench {

using Counts = Vector3<std::size_t>;

inline constexpr std::size_t pyramid_cubes = 55;
inline constexpr double gas_pitch = 2.2;   ///< m
inline constexpr double gas_jitter = 0.3;  ///< m
inline constexpr Material elastic{.friction = 0, .restitution = 1};

/// At 60 Hz, without sleep.
Workload empty_workload(std::int64_t steps = 300);

/// Of an angle in whole turns.
double sine(double turns);
inline double cosine(double turns) { return sine(turns + 0.25); }

/// The nearest whole number, and at least `least`.
std::size_t rounded(double value, std::size_t least);

/// The side of a square grid for `bodies` bodies, with `depth` of them on each point.
std::size_t square_side(std::size_t bodies, std::size_t depth, std::size_t least);

/// The numbers below `count`, in random order.
std::vector<std::uint32_t> shuffled(std::size_t count, Random& random);

/// Twelve points on an ellipsoid, along a spiral that turns by the golden angle, each up to 0.25 rad off.
Hull rock(Random& random);

/// Random points on a sphere.
Hull round_hull(double radius, int corners, Random& random);

/// A regular polygon about y, drawn out between two heights.
Hull prism(double radius, double bottom, double top, int sides);

/// Two triangles for each cell, with the corner vertex(i, k) at the i-th line along x and the k-th along z. They face
/// up.
Mesh grid_mesh(std::uint32_t cells_x, std::uint32_t cells_z, const std::function<Position(double, double)>& vertex);

void add_slab(Scene& scene, const Position& centre, const Position& half_extents, const Material& material = {});

/// The inside is |x| < half_x, |z| < half_z and 0 < y < height.
struct Bin {
  double half_x = 0;
  double half_z = 0;
  double height = 0;
  bool lid = false;
  Material material;
};

/// Adds the walls, and the rule that no body may leave them.
void add_bin(Workload& workload, const Bin& bin);

/// Limits the mean height of a pile. The walls of a bin that is only a few bodies wide decide the packing, so there it
/// adds no limit.
void limit_pile_height(Workload& workload, std::size_t side, double lowest, double highest);

/// A grid that is centred on the y axis and starts just above y = 0.
struct Lattice {
  Counts counts;
  double pitch = 1;
  double jitter = 0;

  [[nodiscard]] std::size_t size() const { return counts.x * counts.y * counts.z; }
  /// x runs fastest, then y.
  [[nodiscard]] Counts cell(std::size_t index) const;
  [[nodiscard]] Position point(const Counts& cell) const;
  [[nodiscard]] Position jittered_point(std::size_t index, Random& random) const;
};

/// Adds a body, as yet without a shape, near each point. They come in random order, so that the order of creation
/// says nothing about place.
std::span<BodyDefinition> add_lattice(Scene& scene, const Lattice& lattice, Random& random);

/// A flat pyramid of unit cubes, whose bottom row lies along x and is centred on `foot`.
void add_pyramid(Scene& scene, ShapeId cube, int base, const Position& foot);

/// A closed, elastic, weightless box around a lattice of `gas_pitch`.
Workload gas_container(const Counts& counts);

/// Makes a body elastic and gives it a random velocity, near normal with a deviation of 4 m/s on each axis.
void make_gas_particle(BodyDefinition& body, ShapeId shape, Random& random);

/// A container with a sphere on each point of its lattice.
Workload gas_in_box(const Counts& counts);

/// Adds a body in a random orientation near each point: a quarter each of boxes, spheres, capsules and hulls.
std::span<BodyDefinition> add_rubble(Scene& scene, const Lattice& lattice, Random& random);

/// Boxes, spheres, capsules and hulls above the floor of a bin.
Workload rubble_in_bin(std::size_t side, std::size_t layers);

}  // namespace scree::tools::bench
