// scree-peers: the built-in scenes on Scree and on other engines, as a Markdown table.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "bench/scenes/catalogue.hpp"
#include "bench/scenes/statistics.hpp"
#include "bench/study/machine.hpp"
#include "output/text.hpp"
#include "race_table.hpp"

namespace scree::tools::bench {
namespace {

struct Options {
  std::vector<std::string> scenes{"standard", "shapes", "small", "features"};
  std::vector<std::string> engines;
  std::vector<int> threads{1, 2};
  std::int64_t steps = 0;
  int repeats = 1;
};

std::vector<EngineKind> chosen_engines(const std::vector<std::string>& names) {
  std::vector<EngineKind> engines = built_engines();
  for (const std::string& name : names) {
    if (std::none_of(engines.begin(), engines.end(), [&](const EngineKind& engine) { return engine.name == name; })) {
      throw Error("--engines: " + name + " was not found when this program was built; see docs/benchmarking.md");
    }
  }
  std::erase_if(engines, [&](const EngineKind& engine) {
    return !names.empty() && std::find(names.begin(), names.end(), engine.name) == names.end();
  });
  return engines;
}

/// Empty if the peers can be set the same problem.
std::string_view missing_in_peers(const Workload& workload) {
  const Scene& scene = workload.scene;
  if (workload.replaced_share > 0 || !scene.sinks.empty()) return "removing bodies";
  if (workload.settling_steps > 0 && workload.rays.empty()) return "untimed steps";
  if (!scene.material_pairs.empty()) return "pairs of materials";
  for (const BodyDefinition& body : scene.bodies) {
    if (body.filter != CollisionFilter{}) return "collision filters";
    if (body.bullet || body.sensor) return "bullets or sensors";
  }
  return "";
}

std::vector<const BuiltIn*> chosen_scenes(const std::vector<std::string>& names) {
  std::vector<const BuiltIn*> scenes;
  for (const std::string& name : expand_groups(names)) {
    const BuiltIn* scene = find_built_in(name);
    if (scene == nullptr) throw Error(in_quotes(name) + " is not a built-in scene" + suggest_built_in(name));
    if (const std::string_view missing = missing_in_peers(scene->make(1)); !missing.empty()) {
      std::cerr << "warning: " << name << " is left out: the peers are not set up for " << missing << "\n";
    } else {
      scenes.push_back(scene);
    }
  }
  if (scenes.empty()) throw Error("no scene is left to run");
  return scenes;
}

void compare(const Options& options) {
  const std::vector<int> threads = ascending_set(options.threads);
  const std::vector<EngineKind> engines = chosen_engines(options.engines);
  const std::string warning = this_machine().oversubscription_warning(threads.back());
  if (!warning.empty()) std::cerr << "warning: " << warning << "\n";

  std::vector<Race> races;
  for (const BuiltIn* scene : chosen_scenes(options.scenes)) {
    std::cerr << "running " << scene->name << "\n";
    Workload workload = scene->standard();
    if (options.steps > 0) workload.set_steps(options.steps);
    races.push_back(run_race(std::string(scene->name), std::move(workload), engines, threads, options.repeats));
  }
  std::cout << markdown(race_table(races, engines, threads));
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Times the built-in scenes on Scree and its peers, in turns, and prints a Markdown table.");
  app.add_option("scenes", options.scenes, "Built-in scenes or groups (default: standard shapes small features)");
  app.add_option("--engines", options.engines, "Such as scree,jolt (default: all that were found)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember({"Scree", "Jolt", "Bullet"}, CLI::ignore_case));
  app.add_option("--threads", options.threads, "Thread counts (default: 1,2)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 1024));
  app.add_option("--steps", options.steps, "Steps in a run; quality is judged only at the scene's own")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--repeats", options.repeats, "Runs of each scene (default: 1)")->check(CLI::Range(1, 1000));
  app.footer(catalogue_text());
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  compare(options);
  return 0;
}

}  // namespace
}  // namespace scree::tools::bench

int main(int argc, char** argv) {
  try {
    return scree::tools::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "scree-peers: " << error.what() << "\n";
    return dynamic_cast<const scree::Error*>(&error) != nullptr ? 2 : 1;
  }
}
