// Granular experiments whose outcome is known. Grains are spheres 1 m across: rigid grains have no scale of their own.
#pragma once

#include <array>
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

/// Spheres of 1 kg on average, with diameters spread evenly within `spread` of 1 m.
std::vector<BodyKind> grains(Scene& scene, const Material& material, float spread = 0);

/// Adds the static plane that lies `distance` from the origin and faces it with this normal.
void add_wall(Scene& scene, const Vec3& normal, float distance, const Material& material);
/// Adds the walls of an upright prism about the y axis.
void add_prism(Scene& scene, int sides, float inner_radius, const Material& material);

/// Steps at the scene's rate for this long.
void run_for(SceneWorld& made, const Scene& scene, double seconds);

/// Of the line that fits by least squares.
double slope_of(const std::vector<Point>& points);

}  // namespace scree::tools::validation
