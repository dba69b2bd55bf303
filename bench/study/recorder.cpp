#include "bench/study/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "bench/study/counting_memory.hpp"
#include "bench/study/pinning.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {

void Recorder::record(Workload workload, Isa isa, bool pins) {
  const bool is_first = sums_.repeat_ms.empty();  // every repeat ends in the same state, so one is judged
  if (is_first) sums_.steps = workload.scene.steps;
  const Judge judge(workload.scene, is_first ? workload.quality : QualityRules{});
  CountingMemory memory;
  std::vector<BodyState> states;
  std::vector<double> hits;
  {
    Simulation simulation(std::move(workload), {.threads = sums_.threads, .isa = isa, .memory = &memory});
    time_steps(simulation, pins);
    const auto each = [&](std::size_t bytes) { return static_cast<double>(bytes) / static_cast<double>(sums_.bodies); };
    // A world's buffers never shrink, so what is resident at the end is the peak.
    sums_.bytes_per_body = std::max(sums_.bytes_per_body, each(memory.resident_bytes()));
    sums_.reserved_bytes_per_body = std::max(sums_.reserved_bytes_per_body, each(memory.peak_bytes()));
    if (!is_first) return;
    sums_.state_hash = hash_text(simulation.world().state_hash());
    states = simulation.states();
    hits = simulation.hit_distances();
  }  // frees the world before the quality checks allocate
  sums_.quality = judge.assess(states, hits);
}

void Recorder::time_steps(Simulation& simulation, bool pins) {
  const double earlier = times_.total();
  const std::clock_t cpu_start = std::clock();
  for (std::int64_t step = 0; step < sums_.steps; ++step) {
    // Threads are made when they are first needed.
    if (pins && (step < 4 || step % 32 == 0)) pin_threads();
    const double seconds = simulation.step();
    const StepProfile profile = simulation.profile();
    // Helper threads spin while they wait, so they use their cores at least throughout the parallel stages.
    const double parallel =
        std::isnan(profile.serial_seconds) ? 0.9 * seconds : profile.seconds - profile.serial_seconds;
    cpu_wanted_ += seconds + (sums_.threads - 1) * parallel;
    times_.add(seconds, profile);
    sums_.awake_bodies += static_cast<double>(profile.awake_bodies);
    sums_.pairs += static_cast<double>(profile.pairs);
    sums_.contacts += static_cast<double>(profile.contacts);
  }
  cpu_obtained_ += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  sums_.repeat_ms.push_back(1000 * (times_.total() - earlier) / static_cast<double>(sums_.steps));
}

Measurement Recorder::summary() const {
  Measurement result = sums_;
  result.mean_ms = 1000 * times_.mean();
  result.p99_ms = 1000 * times_.p99();
  result.spread = spread(result.repeat_ms);
  for (const PhaseTime& phase : times_.phase_means()) {
    result.phases.push_back({std::string(phase.name), 1000 * phase.seconds});
  }
  result.serial_fraction = times_.serial_mean() / times_.mean();
  constexpr double least_share = 0.9;
  // A loss of less than this many seconds may be just the making of the threads.
  constexpr double least_loss = 5e-4;
  result.cpu_share = std::min(cpu_obtained_ / cpu_wanted_, 1.0);
  result.is_starved = result.cpu_share < least_share && cpu_wanted_ - cpu_obtained_ > least_loss;

  for (double* sum : {&result.awake_bodies, &result.pairs, &result.contacts}) {
    *sum /= static_cast<double>(times_.steps());
  }
  return result;
}

}  // namespace scree::tools::bench
