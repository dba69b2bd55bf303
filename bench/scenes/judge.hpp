// The quality of a run, from its outcome alone, whichever engine made it. A speed counts only if its run passes.
#pragma once

#include <array>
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
  Lowest,        ///< the least height
  EnergyError,   ///< the relative change in the sum of squared speeds
  Beneath,       ///< how many centres are under the ground
  JointGapMean,  ///< of the distances between each joint's two anchors
  JointGapP99,
  Hits,          ///< how many rays hit
  MeanDistance,  ///< of the hits
};

/// What else a figure must do when another engine has run the same scene.
enum class Rival : std::uint8_t {
  Ignored,
  NoLarger,
  Matches,  ///< to within `rival_tolerance` of the other's
};

inline constexpr double rival_tolerance = 1e-3;

inline constexpr double deep_overlap = 0.03;  ///< m

struct Limit {
  Figure figure = Figure::Escaped;
  double low = 0;
  double high = 0;
  Rival rival = Rival::Ignored;
};

struct QualityRules {
  std::vector<Limit> limits;
  std::function<bool(const Position&)> contains;  ///< the container, for `Figure::Escaped`
  std::function<bool(const Position&)> is_beneath;
};

struct Finding {
  std::string name;  ///< such as "max_drift"
  double value = 0;  ///< NaN if the state holds a value that is not finite
  double low = 0;
  double high = 0;
  Rival rival = Rival::Ignored;

  [[nodiscard]] bool passes() const { return low <= value && value <= high; }
};

bool all_pass(std::span<const Finding> findings);

/// Narrows the limits of findings by another engine's findings on the same scene.
void hold_to_rival(std::span<Finding> findings, std::span<const Finding> rival);

/// "escaped 0, rms_speed 0.051 (over 0.04)".
std::string findings_text(std::span<const Finding> findings);

/// Keeps the little that it needs of a scene, so that a large scene can be freed before it is run.
class Judge {
 public:
  Judge(const Scene& scene, QualityRules rules);

  /// A finding for each limit. `states` are in the order of `Scene::bodies`, and `hits` has the distance of each ray
  /// that hit.
  [[nodiscard]] std::vector<Finding> assess(std::span<const BodyState> states, std::span<const double> hits = {}) const;

 private:
  struct Subject {
    std::uint32_t body = 0;
    float radius = 0;  ///< of a sphere, or of the sphere inscribed in a box
    bool is_box = false;
  };

  /// One end of a joint, in its body's frame or in the world's.
  struct Anchor {
    BodyId body;
    Position point;
  };

  [[nodiscard]] double measure(Figure figure, std::span<const BodyState> states, std::span<const double> hits) const;
  [[nodiscard]] std::vector<double> joint_gaps(std::span<const BodyState> states) const;
  [[nodiscard]] std::vector<double> overlap_depths(std::span<const BodyState> states, bool of_boxes) const;

  QualityRules rules_;
  std::vector<Subject> subjects_;
  std::vector<Position> starts_;  ///< by body; empty unless drift has a limit
  std::vector<std::array<Anchor, 2>> joints_;
  double starting_squared_speeds_ = 0;
};

}  // namespace scree::tools::bench
