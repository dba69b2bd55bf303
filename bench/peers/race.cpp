#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

#include "bench/stopwatch.hpp"

namespace scree::tools::bench {
namespace {

/// A turn starts with cold caches and sleeping threads, so a small world, whose steps are short, gets more of them.
std::int64_t steps_a_turn(std::size_t bodies) { return bodies < 1000 ? 100 : 25; }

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
  for (const Entrant& entrant : race.entrants) engines.push_back(entrant.engine->make(scene, entrant.threads));

  std::vector<double> seconds(engines.size());
  const std::int64_t turn = steps_a_turn(race.bodies);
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
    if (all_pass(entrant.findings)) entrant.findings = judge.assess(engines[i]->states());
  }
}

}  // namespace

Race run_race(std::string scene, const Workload& workload, std::span<const EngineKind> engines,
              std::span<const int> thread_counts, int repeats) {
  Race race{.scene = std::move(scene), .bodies = dynamic_bodies(workload.scene)};
  for (const EngineKind& engine : engines) {
    for (const int threads : thread_counts) {
      if (threads == 1 || engine.has_threads) race.entrants.push_back({.engine = &engine, .threads = threads});
    }
  }
  for (int repeat = 0; repeat < repeats; ++repeat) run_once(race, workload);
  return race;
}

}  // namespace scree::tools::bench
