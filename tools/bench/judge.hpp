// The quality of a run, from its final state alone, whichever engine made it. A speed counts only if its run passes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace scree::tools::bench {

/// Each is taken over the dynamic bodies, in SI units.
enum class Figure : std::uint8_t {
  Escaped,       ///< how many centres are outside the container
  MaxDrift,      ///< the greatest distance from a starting position
  OverlapP99,    ///< the 99th percentile of depth, among the pairs of spheres that overlap
  DeepOverlaps,  ///< how many pairs of boxes have inscribed spheres that overlap by more than `deep_overlap`
  RmsSpeed,
  MeanHeight,
  EnergyError,  ///< the relative change in the sum of squared speeds
};

inline constexpr double deep_overlap = 0.03;  ///< m

struct Limit {
  Figure figure = Figure::Escaped;
  double low = 0;
  double high = 0;
};

struct QualityRules {
  std::vector<Limit> limits;
  std::function<bool(const Position&)> contains;  ///< the container, for `Figure::Escaped`
};

struct Finding {
  std::string name;  ///< such as "max_drift"
  double value = 0;  ///< NaN if the state holds a value that is not finite
  double low = 0;
  double high = 0;

  [[nodiscard]] bool passes() const { return low <= value && value <= high; }
};

bool all_pass(std::span<const Finding> findings);

/// "escaped 0, rms_speed 0.051 (over 0.04)".
std::string findings_text(std::span<const Finding> findings);

/// Keeps the little that it needs of a scene, so that a large scene can be freed before it is run.
class Judge {
 public:
  Judge(const Scene& scene, QualityRules rules);

  /// A finding for each limit. `states` are in the order of `Scene::bodies`.
  [[nodiscard]] std::vector<Finding> assess(std::span<const BodyState> states) const;

 private:
  struct Subject {
    std::uint32_t body = 0;
    float radius = 0;  ///< of a sphere, or of the sphere inscribed in a box
    bool is_box = false;
  };

  [[nodiscard]] double measure(Figure figure, std::span<const BodyState> states) const;
  [[nodiscard]] std::vector<double> overlap_depths(std::span<const BodyState> states, bool of_boxes) const;

  QualityRules rules_;
  std::vector<Subject> subjects_;
  std::vector<Position> starts_;  ///< by body; empty unless drift has a limit
  double starting_squared_speeds_ = 0;
};

}  // namespace scree::tools::bench
