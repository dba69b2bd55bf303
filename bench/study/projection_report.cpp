#include "bench/study/projection_report.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/study/plot.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

std::vector<const Measurement*> projected_runs(const Results& results) {
  std::vector<const Measurement*> runs;
  for (const Measurement& m : results.measurements) {
    if (results.basis && m.scaling == Scaling::Strong && !m.projections.empty()) runs.push_back(&m);
  }
  return runs;
}

double measured_speed_up(const Results& results, const Measurement& alone, int threads) {
  for (const Measurement& m : results.measurements) {
    if (same_series(alone, m) && m.threads == threads) return m.speed_up;
  }
  return no_figure;
}

std::string gigabytes_a_second(double bytes_a_second) { return figure_text(bytes_a_second / 1e9); }

std::string ceiling_text(const Results& results, const Measurement& run, const Projection& projection) {
  const double bytes = run.bytes_per_body * static_cast<double>(run.bodies);
  const bool is_in_cache =
      !results.basis->costs.bandwidth && bytes < static_cast<double>(results.machine.cache_bytes.value_or(0));
  return is_in_cache ? "in cache" : ratio_text(results.basis->ceiling_for(projection));
}

std::string assumptions(const ProjectionBasis& basis) {
  const CoreCosts& costs = basis.costs;
  return "A replay of one thread's tasks, not a measurement. A barrier costs " + short_text(1e6 * costs.barrier) +
         " us, and moving data between cores " + short_text(1e12 * costs.byte) + " us a megabyte (" +
         (basis.are_costs_measured ? "measured" : "assumed") + "). Memory bandwidth is " +
         (costs.bandwidth ? "included, though no stage is taken as slower than it was on one core" : "left out") +
         ". GB/s is what the step would need if none of it stayed in cache; " + "the ceiling is the speed-up that " +
         gigabytes_a_second(basis.bandwidth) + " GB/s would then allow.";
}

}  // namespace

std::vector<std::string> conclusions(const Results& results) {
  std::vector<std::string> paragraphs;
  for (const Measurement* run : projected_runs(results)) {
    paragraphs.push_back("Projection for " + run->scene + ", " + count_text(run->bodies) +
                         (run->bodies == 1 ? " body: " : " bodies: ") + run->conclusion);
  }
  return paragraphs;
}

Table projection_table(const Results& results) {
  if (!results.basis) return {};
  Table table{"Projected scaling",
              assumptions(*results.basis),
              {{"Scene", true}, {"Bodies"}, {"Cores"}, {"Projected"}, {"Measured"}, {"Mean ms"}, {"p99 ms"}}};
  table.columns.insert(table.columns.end(), {{"Worst ms"}, {"At step"}, {"Idle"}, {"GB/s"}, {"Ceiling"}});
  for (const Measurement* run : projected_runs(results)) {
    for (const Projection& each : run->projections) {
      table.rows.push_back(
          {run->scene, count_text(run->bodies), number_text(each.cores), ratio_text(each.frame.speed_up()),
           ratio_text(measured_speed_up(results, *run, each.cores)), figure_text(1000 * each.frame.seconds),
           figure_text(1000 * each.p99_seconds), figure_text(1000 * each.worst_seconds),
           count_text(each.worst_frame + 1), percent_text(each.frame.idle_share()),
           gigabytes_a_second(each.frame.bytes / each.frame.seconds), ceiling_text(results, *run, each)});
    }
  }
  return table;
}

Table projected_phase_table(const Results& results) {
  const std::vector<const Measurement*> runs = projected_runs(results);
  if (runs.empty()) return {};
  Table table{"Projected speed-up and idle time by phase",
              "Idle is the share of the cores' time in that phase in which they have no task. Phases that take under "
              "0.5% of a step are left out.",
              {{"Scene", true}, {"Bodies"}, {"Phase", true}, {"1 core, ms"}}};
  for (const Projection& each : runs.front()->projections)
    table.columns.insert(table.columns.end(), {{"On " + number_text(each.cores)}, {"Idle"}});
  for (const Measurement* run : runs) {
    const Projection& most = run->projections.back();
    for (std::size_t phase = 0; phase < most.phases.size(); ++phase) {
      const ProjectedTime& time = most.phases[phase];
      if (time.seconds < most.frame.seconds / 200) continue;
      table.rows.push_back({run->scene, count_text(run->bodies), time.name, figure_text(1000 * time.one_core_seconds)});
      for (const Projection& each : run->projections) {
        table.rows.back().insert(table.rows.back().end(), {ratio_text(each.phases[phase].speed_up()),
                                                           percent_text(each.phases[phase].idle_share())});
      }
    }
  }
  return table;
}

std::string projection_plot(const Results& results) {
  LineChart chart{"Projected speed-up (dashed), beside what was measured", {"Cores", true}, {"Speed-up", true}};
  std::set<double> counts{1};
  for (const Measurement* run : projected_runs(results)) {
    const std::string label = run->scene + ", " + count_text(run->bodies);
    Line measured{label, {{1, 1}}};
    for (const Measurement& m : results.measurements) {
      if (same_series(*run, m) && m.threads > 1 && !std::isnan(m.speed_up))
        measured.points.push_back({static_cast<double>(m.threads), m.speed_up});
    }
    Line projected{.label = "projection", .points = {{1, 1}}, .is_projected = true};
    for (const Projection& each : run->projections)
      projected.points.push_back({static_cast<double>(each.cores), each.frame.speed_up()});
    for (const Line* line : {&measured, &projected}) {
      for (const Point& point : line->points) counts.insert(point.x);
      chart.lines.push_back(*line);
    }
  }
  if (counts.size() < 2) return {};
  chart.x.ticks = {counts.begin(), counts.end()};
  chart.lines.push_back({"ideal", {{1, 1}, {chart.x.ticks.back(), chart.x.ticks.back()}}, true});
  return svg(chart);
}

}  // namespace scree::tools::bench
