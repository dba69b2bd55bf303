// One scene in one physics engine.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Takes a step, or casts the rays if the workload has any.
  virtual void step() = 0;
  /// In the order of `Scene::bodies`.
  [[nodiscard]] virtual std::vector<BodyState> states() const = 0;
  /// The distance of each ray that hit.
  [[nodiscard]] virtual std::vector<double> hit_distances() const { return {}; }
};

/// A peer runs at its own defaults, except for what defines the problem: no sleep, no damping, the scene's materials
/// and restitution threshold, and the rules by which a pair combines its materials.
struct EngineKind {
  std::string name;
  std::string version;
  bool has_threads = true;
  bool has_features = true;  ///< whether it is set up here for joints and rays
  /// The workload must outlive the engine.
  std::unique_ptr<Engine> (*make)(const Workload& workload, int threads) = nullptr;
};

EngineKind scree_engine();
EngineKind jolt_engine();
EngineKind bullet_engine();

/// Scree, and the peers that were found when this was built.
std::vector<EngineKind> built_engines();

/// m/s: what a Scree world of this scene uses for its largest bodies.
inline float restitution_threshold_of(const Scene& scene) {
  return scene.settings.restitution_threshold
             ? *scene.settings.restitution_threshold
             : std::sqrt(0.1F * length(scene.settings.gravity) * length_scale_of(scene));
}

}  // namespace scree::tools::bench
