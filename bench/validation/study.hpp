// Granular experiments whose outcome is known, with glass beads at their real size and default settings.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/study/plot.hpp"
#include "scene/scene_world.hpp"

namespace scree::tools::validation {

using bench::Line;
using bench::LineChart;
using bench::Point;

constexpr double diameter = 0.003;         ///< m, of the mean bead
constexpr float glass_density = 2500;      ///< kg/m³
constexpr double standard_gravity = 9.81;  ///< m/s²
constexpr double bead_volume = std::numbers::pi / 6 * diameter * diameter * diameter;
constexpr double bead_mass = glass_density * bead_volume;
/// s: √(d / g), the scale of time for beads under gravity. It is about one default step.
inline const double fall_time = std::sqrt(diameter / standard_gravity);

/// The region between two corners that are given in diameters.
inline Region in_diameters(const Position& min, const Position& max) { return {min * diameter, max * diameter}; }

struct Options {
  bool quick = false;  ///< with fewer grains and cases, and the same limits
  int threads = 0;
};

/// A measured value, and the range in which it must lie.
struct Finding {
  std::string quantity;
  double value = 0;
  std::string reference;
  std::optional<std::array<double, 2>> range;  ///< none for a value that is only reported
  int decimals = 3;

  [[nodiscard]] bool holds() const { return !range || (value >= (*range)[0] && value <= (*range)[1]); }
};

struct Outcome {
  std::vector<Finding> findings;
  std::vector<std::pair<std::string, LineChart>> charts;  ///< by the stem of the file's name
};

Outcome study_packing(const Options& options);
Outcome study_hopper(const Options& options);
Outcome study_gas(const Options& options);
Outcome study_silo(const Options& options);
Outcome study_heap(const Options& options);
Outcome study_impacts(const Options& options);
Outcome study_chute(const Options& options);
Outcome study_shear(const Options& options);

/// Beads whose diameters are spread evenly within this share of the mean.
std::vector<BodyKind> grains(Scene& scene, const Material& material, float spread = 0);
/// Scatters beads through a region, clear of each other.
void scatter(Scene& scene, std::uint64_t count, const Region& region, std::vector<BodyKind> mix);
/// A weightless scene of a thin gas of such beads in a periodic cube. Each has about this speed, in m/s.
Scene periodic_gas(std::uint64_t count, const Material& material, float spread, double speed);
/// Of all the beads in a periodic box.
double solid_fraction_of_box(const SceneWorld& made);

/// Adds the static plane that lies `distance` diameters from the origin and faces it with this normal.
void add_wall(Scene& scene, const Vec3& normal, double distance, const Material& material);
/// Adds the walls of an upright prism about the y axis. Its radius is in diameters.
void add_prism(Scene& scene, int sides, double inner_radius, const Material& material);
/// Adds a carpet of fixed beads at uneven heights just under y = 0, one at each of these places, in diameters.
void add_carpet(Scene& scene, const std::vector<Position>& places, const Material& material);

/// Steps at the scene's rate for this long.
void run_for(SceneWorld& made, const Scene& scene, double seconds);

/// Of the line that fits by least squares.
double slope_of(const std::vector<Point>& points);

}  // namespace scree::tools::validation
