#include "bench/study/report.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/study/plot.hpp"
#include "bench/study/projection_report.hpp"
#include "bench/study/result_tables.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

std::vector<double> thread_counts(const Results& results) {
  std::set<double> counts;
  for (const Measurement& m : results.measurements) counts.insert(m.threads);
  return {counts.begin(), counts.end()};
}

bool is_largest_of_its_scene(const Measurement& m, const Results& results) {
  return std::none_of(results.measurements.begin(), results.measurements.end(),
                      [&](const Measurement& other) { return other.scene == m.scene && other.bodies > m.bodies; });
}

/// Measurements come in order, so a point belongs to the last line or starts a new one.
void add_point(LineChart& chart, const std::string& label, Point point) {
  if (std::isnan(point.y)) return;
  if (chart.lines.empty() || chart.lines.back().label != label) chart.lines.push_back({label});
  chart.lines.back().points.push_back(point);
}

bool has_curve(const LineChart& chart) {
  return std::any_of(chart.lines.begin(), chart.lines.end(), [](const Line& line) { return line.points.size() > 1; });
}

std::string strong_scaling(const Results& results) {
  const std::vector<double> threads = thread_counts(results);
  LineChart chart{"Strong scaling, at the largest size of each scene", {"Threads", false, threads}, {"Speed-up"}};
  for (const Measurement& m : results.measurements) {
    if (m.scaling != Scaling::Strong || !is_largest_of_its_scene(m, results)) continue;
    add_point(chart, m.scene + ", " + count_text(m.bodies), {static_cast<double>(m.threads), m.speed_up});
  }
  if (!has_curve(chart)) return {};
  chart.lines.push_back({"ideal", {{threads.front(), 1}, {threads.back(), threads.back() / threads.front()}}, true});
  return svg(chart);
}

std::string weak_scaling(const Results& results) {
  const std::vector<double> threads = thread_counts(results);
  LineChart chart{"Weak scaling: the same bodies for each thread", {"Threads", true, threads}, {"Efficiency, %"}};
  for (const Measurement& m : results.measurements) {
    if (m.scaling == Scaling::Weak) add_point(chart, m.scene, {static_cast<double>(m.threads), 100 * m.efficiency});
  }
  if (!has_curve(chart)) return {};
  chart.lines.push_back({"ideal", {{threads.front(), 100}, {threads.back(), 100}}, true});
  return svg(chart);
}

std::string step_time(const Results& results) {
  const int threads = results.measurements.front().threads;
  LineChart chart{"Step time by size, on " + threads_text(threads), {"Bodies", true}, {"Mean ms a step", true}};
  for (const Measurement& m : results.measurements) {
    if (m.scaling != Scaling::Strong || m.threads != threads) continue;
    add_point(chart, m.scene, {static_cast<double>(m.bodies), m.mean_ms});
  }
  if (!has_curve(chart)) return {};
  const auto longest = std::max_element(chart.lines.begin(), chart.lines.end(),
                                        [](const Line& a, const Line& b) { return a.points.size() < b.points.size(); });
  const Point first = longest->points.front();
  const double last = longest->points.back().x;
  chart.lines.push_back({"linear growth", {first, {last, first.y * last / first.x}}, true});
  return svg(chart);
}

std::string phases(const Results& results) {
  const int threads = results.measurements.front().threads;
  ShareChart chart{"Share of the step by phase, on " + threads_text(threads), results.phase_names()};
  for (const Measurement& m : results.measurements) {
    if (m.scaling != Scaling::Strong || m.threads != threads || m.phases.empty()) continue;
    chart.bars.push_back({m.scene + ", " + count_text(m.bodies), figure_text(m.mean_ms) + " ms"});
    for (const std::string& phase : chart.part_names) chart.bars.back().parts.push_back(m.phase_ms(phase));
  }
  return svg(chart);
}

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Scree benchmark</title>
<style>
body { font: 15px/1.4 sans-serif; color: #222; background: #fff; max-width: 80em; margin: 2em auto; padding: 0 1em; }
h2 { font-size: 1.1em; margin: 1.8em 0 0.4em; }
svg { display: block; max-width: 100%; height: auto; margin: 1em 0; }
table { border-collapse: collapse; font-size: 0.9em; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.7em; text-align: right; white-space: nowrap; }
th { border-bottom: 1px solid #888; }
tr:nth-child(even) { background: #f4f4f4; }
.text { text-align: left; }
.wide { overflow-x: auto; }
.note { color: #555; font-size: 0.9em; }
.warning { background: #fff3d6; border-left: 4px solid #e69f00; padding: 0.5em 1em; }
</style>
</head>
<body>
<h1>Scree benchmark</h1>
)";

}  // namespace

const std::array<Plot, 5> plots{{{"projection", projection_plot},
                                 {"strong-scaling", strong_scaling},
                                 {"weak-scaling", weak_scaling},
                                 {"step-time", step_time},
                                 {"phases", phases}}};

std::string html_report(const Results& results) {
  std::string page(page_start);
  for (const std::string& paragraph : conclusions(results)) page += "<p>" + markup_text(paragraph) + "</p>\n";
  page += "<p>" + markup_text(results.heading()) + "</p>\n";
  for (const std::string& warning : results.warnings) {
    page += "<p class=\"warning\">Warning: " + markup_text(warning) + "</p>\n";
  }
  for (const Plot& plot : plots) page += plot.draw(results);
  for (const Table& table : result_tables(results)) page += html(table);
  return page + "</body>\n</html>\n";
}

}  // namespace scree::tools::bench
