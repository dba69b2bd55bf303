#include "bench/study/result_tables.hpp"

#include <algorithm>
#include <cmath>

#include "bench/scenes/catalogue.hpp"
#include "bench/study/projection_report.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

/// A table whose first columns say which measurement a row is about.
Table table_of(std::string title, std::initializer_list<Table::Column> columns, std::string note = {}) {
  Table table{std::move(title), std::move(note), {{"Scene", true}, {"Bodies"}, {"Threads"}}};
  table.columns.insert(table.columns.end(), columns);
  return table;
}

std::vector<std::string>& add_row(Table& table, const Measurement& about, std::initializer_list<std::string> cells) {
  table.rows.push_back({about.scene, count_text(about.bodies), number_text(about.threads)});
  table.rows.back().insert(table.rows.back().end(), cells);
  return table.rows.back();
}

Table scaling_table(const Results& results, Scaling scaling) {
  const bool is_strong = scaling == Scaling::Strong;
  Table table =
      table_of(is_strong ? "Strong scaling" : "Weak scaling",
               {{"Mean ms"}, {"p99 ms"}, {"Spread"}, {"Speed-up"}, {"Efficiency"}, {"Serial"}},
               is_strong ? "Serial is the measured time outside parallel regions. Karp-Flatt infers it from "
                           "the speed-up."
                         : "Each thread has about the same number of bodies. Speed-up is in bodies a second.");
  if (is_strong) table.columns.push_back({"Karp-Flatt"});
  table.columns.push_back({"Bytes/body"});
  for (const Measurement& m : results.measurements) {
    if (m.scaling != scaling) continue;
    std::vector<std::string>& row =
        add_row(table, m,
                {figure_text(m.mean_ms), figure_text(m.p99_ms), percent_text(m.spread), ratio_text(m.speed_up),
                 percent_text(m.efficiency), percent_text(m.serial_fraction)});
    if (is_strong) row.push_back(percent_text(m.karp_flatt));
    row.push_back(figure_text(m.bytes_per_body));
  }
  return table;
}

Table phase_table(const Results& results) {
  const std::vector<std::string> phases = results.phase_names();
  Table table = table_of("Mean ms by phase", {});
  for (const std::string& phase : phases) table.columns.push_back({phase});
  for (const Measurement& m : results.measurements) {
    if (m.scaling != Scaling::Strong || m.phases.empty()) continue;
    std::vector<std::string>& row = add_row(table, m, {});
    for (const std::string& phase : phases) row.push_back(fixed_text(m.phase_ms(phase), 3));
  }
  return table;
}

/// The run of the plain scene on the same threads that is nearest in size, or null.
const Measurement* counterpart_of(const Measurement& cliff, const Results& results) {
  const BuiltIn* scene = find_built_in(cliff.scene);
  if (scene == nullptr || cliff.scaling != Scaling::Strong) return nullptr;
  const auto distance = [&](const Measurement& m) {
    return static_cast<double>(std::max(m.bodies, cliff.bodies)) /
           static_cast<double>(std::min(m.bodies, cliff.bodies));
  };
  const Measurement* nearest = nullptr;
  for (const Measurement& m : results.measurements) {
    if (m.scene != scene->counterpart || m.threads != cliff.threads || m.scaling != Scaling::Strong) continue;
    if (nearest == nullptr || distance(m) < distance(*nearest)) nearest = &m;
  }
  return nearest;
}

Table cliff_table(const Results& results) {
  Table table = table_of(
      "Cliffs", {{"Plain scene", true}, {"ns/body"}, {"Over plain"}, {"Contacts"}, {"ns/contact"}, {"Over plain"}},
      "There is a cliff where a body and a contact both cost far more than in the plain scene.");
  for (const Measurement& m : results.measurements) {
    const Measurement* plain = counterpart_of(m, results);
    if (plain == nullptr) continue;
    add_row(table, m,
            {plain->scene, figure_text(m.ns_per_body()), ratio_text(m.ns_per_body() / plain->ns_per_body()),
             figure_text(m.contacts), figure_text(m.ns_per_contact()),
             ratio_text(m.ns_per_contact() / plain->ns_per_contact())});
  }
  return table;
}

/// A row for each series, and another for any number of threads that ended in a different state.
Table quality_table(const Results& results) {
  Table table = table_of("Quality of the final state", {{"Verdict", true}, {"Figures, in SI units", true}});
  const Measurement* first = nullptr;
  for (const Measurement& m : results.measurements) {
    if (m.scaling != Scaling::Strong) continue;
    if (first == nullptr || !same_series(*first, m)) {
      first = &m;
      if (!m.quality.empty()) add_row(table, m, {m.verdict(), findings_text(m.quality)});
    } else if (m.state_hash != first->state_hash) {
      add_row(table, m, {"FAIL", "the state depends on the number of threads"});
    }
  }
  return table;
}

bool same_run(const Measurement& a, const Measurement& b) {
  return a.scene == b.scene && a.bodies == b.bodies && a.threads == b.threads && a.steps == b.steps;
}

/// Each run once, though strong and weak scaling may both list it.
std::vector<const Measurement*> distinct_runs(const Results& results) {
  std::vector<const Measurement*> runs;
  for (const Measurement& m : results.measurements) {
    const auto is_same = [&](const Measurement* other) { return same_run(m, *other); };
    if (std::none_of(runs.begin(), runs.end(), is_same)) runs.push_back(&m);
  }
  return runs;
}

std::string change_text(double before, double after) {
  const double change = after / before - 1;
  return (std::isfinite(change) && change >= 0 ? "+" : "") + percent_text(change);
}

/// A change counts only if every repeat of one side beat every repeat of the other.
std::string timing_verdict(const Measurement& before, const Measurement& after) {
  if (before.repeat_ms.size() < 2 || after.repeat_ms.size() < 2) return "needs repeats";
  const auto [least_before, most_before] = std::minmax_element(before.repeat_ms.begin(), before.repeat_ms.end());
  const auto [least_after, most_after] = std::minmax_element(after.repeat_ms.begin(), after.repeat_ms.end());
  if (*most_after < *least_before) return "faster";
  return *least_after > *most_before ? "slower" : "within spread";
}

std::string quality_change(const Measurement& before, const Measurement& after) {
  const auto text = [](const Measurement& m) { return m.quality.empty() ? "-" : m.verdict(); };
  return text(before) == text(after) ? text(after) : text(before) + " to " + text(after);
}

}  // namespace

std::vector<Table> result_tables(const Results& results) {
  std::vector<Table> tables{projection_table(results),
                            projected_phase_table(results),
                            scaling_table(results, Scaling::Strong),
                            scaling_table(results, Scaling::Weak),
                            phase_table(results),
                            cliff_table(results),
                            quality_table(results)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

std::vector<Table> comparison_tables(const Results& before, const Results& after) {
  Table steps = table_of("Before and after", {{"Before ms"}, {"After ms"}, {"Change"}, {"Verdict", true}, {"p99"}});
  steps.columns.insert(steps.columns.end(), {{"Bytes/body"}, {"State", true}, {"Quality", true}});
  Table phases = table_of("Change by phase, in ms", {});
  std::vector<std::string> phase_names = after.phase_names();
  for (const std::string& name : before.phase_names()) {
    if (std::find(phase_names.begin(), phase_names.end(), name) == phase_names.end()) phase_names.push_back(name);
  }
  for (const std::string& name : phase_names) phases.columns.push_back({name});

  const std::vector<const Measurement*> old_runs = distinct_runs(before);
  const std::vector<const Measurement*> new_runs = distinct_runs(after);
  for (const Measurement* run : new_runs) {
    const auto match = std::find_if(old_runs.begin(), old_runs.end(), [&](auto* old) { return same_run(*old, *run); });
    if (match == old_runs.end()) continue;
    const Measurement& old = **match;
    add_row(steps, *run,
            {figure_text(old.mean_ms), figure_text(run->mean_ms), change_text(old.mean_ms, run->mean_ms),
             timing_verdict(old, *run), change_text(old.p99_ms, run->p99_ms),
             change_text(old.bytes_per_body, run->bytes_per_body),
             old.state_hash == run->state_hash ? "same" : "differs", quality_change(old, *run)});
    std::vector<std::string>& row = add_row(phases, *run, {});
    for (const std::string& name : phase_names) {
      const double microseconds = std::round(1000 * (run->phase_ms(name) - old.phase_ms(name)));
      row.push_back((microseconds < 0 ? "-" : "+") + fixed_text(std::abs(microseconds) / 1000, 3));
    }
  }

  const std::size_t matched = steps.rows.size();
  if (matched == 0) throw Error("the files have no measurement with the same scene, bodies, threads and steps");
  if (matched < old_runs.size() || matched < new_runs.size()) {
    steps.note = "Measurements without a match: " + number_text(old_runs.size() - matched) + " before, " +
                 number_text(new_runs.size() - matched) + " after.";
  }
  return {steps, phases};
}

}  // namespace scree::tools::bench
