#include "race_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/scenes/statistics.hpp"
#include "bench/study/machine.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

/// Jolt's time over Scree's that the project sets itself, on the same number of threads.
constexpr auto targets = std::to_array<std::pair<std::string_view, double>>({{"pyramids", 6},
                                                                             {"wall", 8},
                                                                             {"spheres", 20},
                                                                             {"rubble", 6},
                                                                             {"gas", 6},
                                                                             {"drum", 5},
                                                                             {"hulls", 6.5},
                                                                             {"junkyard", 14},
                                                                             {"washer", 11},
                                                                             {"barrels", 6},
                                                                             {"jacks", 5.5},
                                                                             {"trees", 1.5},
                                                                             {"small", 1},
                                                                             {"terrain", 5},
                                                                             {"rays", 4},
                                                                             {"ragdolls", 4},
                                                                             {"net", 4}});

double step_ms(const Race& race, std::string_view engine, int threads) {
  for (const Entrant& entrant : race.entrants) {
    if (entrant.engine->name == engine && entrant.threads == threads) return mean(entrant.step_ms);
  }
  return no_figure;
}

std::string quality_text(std::span<const Finding> findings) {
  if (findings.empty()) return "not judged";
  return (all_pass(findings) ? "pass: " : "FAIL: ") + findings_text(findings);
}

/// Jolt's time over Scree's for each number of threads, and the target.
std::array<std::string, 2> standing(const Race& race, std::span<const int> thread_counts,
                                    std::span<const Finding> findings) {
  std::string ratios;
  double least = no_figure;
  for (const int threads : thread_counts) {
    const double ratio = step_ms(race, "Jolt", threads) / step_ms(race, "Scree", threads);
    ratios += (ratios.empty() ? "" : " / ") + ratio_text(ratio);
    least = std::fmin(least, ratio);
  }
  for (const auto& [scene, target] : targets) {
    if (scene != race.scene) continue;
    const char* verdict = least >= target && all_pass(findings) ? " met" : " missed";
    return {ratios, short_text(target) + "x" + (std::isnan(least) || findings.empty() ? "" : verdict)};
  }
  return {ratios, ""};
}

std::vector<std::string> row_of(const Race& race, const EngineKind& engine, std::span<const int> thread_counts) {
  double widest_spread = no_figure;
  std::span<const Finding> findings;
  for (const Entrant& entrant : race.entrants) {
    if (entrant.engine != &engine) continue;
    widest_spread = std::fmax(widest_spread, spread(entrant.step_ms));
    if (all_pass(findings)) findings = entrant.findings;
  }
  const auto ms_on = [&](int threads) { return step_ms(race, engine.name, threads); };

  std::vector<std::string> row{race.scene, count_text(race.bodies), engine.name};
  for (const int threads : thread_counts) row.push_back(figure_text(ms_on(threads)));
  row.push_back(
      ratio_text(thread_counts.size() > 1 ? ms_on(thread_counts.front()) / ms_on(thread_counts.back()) : no_figure));
  row.push_back(percent_text(widest_spread));
  const auto [ratios, target] =
      engine.name == "Scree" ? standing(race, thread_counts, findings) : std::array<std::string, 2>{};
  row.insert(row.end(), {ratios, target, quality_text(findings)});
  return row;
}

}  // namespace

Table race_table(std::span<const Race> races, std::span<const EngineKind> engines, std::span<const int> thread_counts) {
  Table table{.title = "Mean ms a step on " + this_machine().description() + ".",
              .columns = {{"Scene", true}, {"Bodies"}, {"Engine", true}}};
  for (const int threads : thread_counts) table.columns.push_back({threads_text(threads)});
  table.columns.insert(table.columns.end(),
                       {{"Speed-up"}, {"Spread"}, {"Jolt / Scree"}, {"Target", true}, {"Quality", true}});
  for (const Race& race : races) {
    for (const EngineKind& engine : engines) {
      const bool has_run = std::ranges::count(race.entrants, &engine, &Entrant::engine) > 0;
      if (has_run) table.rows.push_back(row_of(race, engine, thread_counts));
    }
  }
  for (const EngineKind& engine : engines) table.note += engine.name + " " + engine.version + ". ";
  table.note += "A target is met if every thread count reaches it and the quality passes.";
  return table;
}

}  // namespace scree::tools::bench
