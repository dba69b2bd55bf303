// A scene with all that a benchmark adds to it, and the world that runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bench/scenes/judge.hpp"
#include "scene/random.hpp"
#include "scene/scene_world.hpp"
#include "scree/projection.hpp"

namespace scree::tools::bench {

struct Workload {
  Scene scene;
  QualityRules quality;             ///< of the state after `Scene::steps`
  std::int64_t settling_steps = 0;  ///< run first, and not timed
  double replaced_share = 0;        ///< of the dynamic bodies: removed before each step, and added again as they were
  std::vector<Ray> rays;            ///< if there are any, a timed step casts them all and moves nothing

  /// The limits describe the scene's own last step, so they are dropped for any other.
  void set_steps(std::int64_t steps);
};

/// What benchmarks count as "bodies": the dynamic ones.
std::size_t dynamic_bodies(const Scene& scene);

class Simulation {
 public:
  /// Frees the scene once the world holds it, and runs the settling steps.
  Simulation(Workload workload, const Execution& execution);

  /// Returns the seconds that the step and the replacing of bodies took, or the rays.
  double step();
  /// The same, on one thread, with each task timed.
  TaskTrace traced_step();
  /// Of the last step. Rays have no phases, and their serial time is not known.
  [[nodiscard]] StepProfile profile() const;
  /// The distance of each ray that hit.
  [[nodiscard]] std::vector<double> hit_distances() const;

  [[nodiscard]] const World& world() const { return made_.world; }
  /// In the order of `Scene::bodies`.
  [[nodiscard]] std::vector<BodyState> states() const;

 private:
  void choose_replacements();
  void replace();
  void do_timed_work();

  SceneWorld made_;
  float dt_;
  int substeps_;

  Random random_{1};
  std::vector<BodyDefinition> definitions_;  ///< by body; empty unless bodies are replaced
  std::vector<BodyId> handles_;              ///< likewise
  std::vector<std::size_t> candidates_;      ///< the dynamic bodies, with the chosen ones first
  std::vector<BodyId> leaving_;
  std::vector<BodyDefinition> arriving_;

  std::vector<Ray> rays_;
  std::vector<std::optional<Hit>> hits_;
};

}  // namespace scree::tools::bench
