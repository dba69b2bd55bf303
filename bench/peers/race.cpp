#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>
#include <utility>

#include "run/stopwatch.hpp"

namespace scree::tools::bench {
namespace {

/// A turn starts with cold caches and sleeping threads, so a small world, whose steps are short, gets more of them.
std::int64_t steps_a_turn(const Workload& workload) {
  if (!workload.rays.empty()) return 1;
  return dynamic_bodies(workload.scene) < 1000 ? 100 : 25;
}

bool needs_features(const Workload& workload) { return !workload.rays.empty() || !workload.scene.joints.empty(); }

void settle(Workload& workload) {
  if (workload.settling_steps == 0) return;
  const std::int64_t steps = std::exchange(workload.settling_steps, 0);
  const std::vector<BodyState> states = Simulation({.scene = workload.scene, .settling_steps = steps}, {}).states();
  for (std::size_t body = 0; body < states.size(); ++body) {
    workload.scene.bodies[body].position = states[body].position;
    workload.scene.bodies[body].orientation = states[body].orientation;
  }
}

void hold_scree_to_jolt(Race& race) {
  for (Entrant& ours : race.entrants) {
    for (const Entrant& theirs : race.entrants) {
      if (ours.engine->name == "Scree" && theirs.engine->name == "Jolt") hold_to_rival(ours.findings, theirs.findings);
    }
  }
}

/// Idle workers spin for a while before they sleep. This waits until the process has stopped using the CPU, so that
/// they take no time from the next engine.
void wait_for_idle_threads() {
  constexpr auto window = std::chrono::milliseconds(10);
  constexpr std::clock_t quiet = CLOCKS_PER_SEC / 1000;
  for (int windows = 0; windows < 100; ++windows) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(window);
    if (std::clock() - before < quiet) return;
  }
}

void run_once(Race& race, const Workload& workload) {
  const Scene& scene = workload.scene;
  std::vector<std::unique_ptr<Engine>> engines;
  engines.reserve(race.entrants.size());
  for (const Entrant& entrant : race.entrants) engines.push_back(entrant.engine->make(workload, entrant.threads));

  std::vector<double> seconds(engines.size());
  const std::int64_t turn = steps_a_turn(workload);
  for (std::int64_t done = 0; done < scene.steps; done += turn) {
    for (std::size_t i = 0; i < engines.size(); ++i) {
      wait_for_idle_threads();
      seconds[i] += seconds_of([&] {
        for (std::int64_t step = done; step < std::min(done + turn, scene.steps); ++step) engines[i]->step();
      });
    }
  }

  const Judge judge(scene, workload.quality);
  for (std::size_t i = 0; i < engines.size(); ++i) {
    Entrant& entrant = race.entrants[i];
    entrant.step_ms.push_back(1000 * seconds[i] / static_cast<double>(scene.steps));
    if (all_pass(entrant.findings)) entrant.findings = judge.assess(engines[i]->states(), engines[i]->hit_distances());
  }
}

}  // namespace

Race run_race(std::string scene, Workload workload, std::span<const EngineKind> engines,
              std::span<const int> thread_counts, int repeats) {
  Race race{.scene = std::move(scene), .bodies = dynamic_bodies(workload.scene)};
  settle(workload);
  for (const EngineKind& engine : engines) {
    if (!engine.has_features && needs_features(workload)) continue;
    for (const int threads : thread_counts) {
      if (threads == 1 || engine.has_threads) race.entrants.push_back({.engine = &engine, .threads = threads});
    }
  }
  for (int repeat = 0; repeat < repeats; ++repeat) run_once(race, workload);
  hold_scree_to_jolt(race);
  return race;
}

}  // namespace scree::tools::bench
