#include "run/report.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

#include "output/platform.hpp"
#include "output/text.hpp"
#include "run/messages.hpp"
#include "run/periodic_output.hpp"

namespace scree::tools {
namespace {

using Members = std::vector<std::pair<std::string_view, std::string>>;

std::string json_object(const Members& members, const std::string& indent) {
  std::string text;
  for (const auto& [key, value] : members)
    text.append(text.empty() ? "\n  " : ",\n  ").append(indent + json_string(key)).append(": " + value);
  return "{" + text + (text.empty() ? "" : "\n" + indent) + "}";
}

std::string isa_title(Isa isa) {
  if (isa == Isa::Avx2) return "AVX2";
#if defined(__x86_64__)
  return "SSE2 (baseline)";
#elif defined(__aarch64__)
  return "NEON (baseline)";
#else
  return "the baseline instruction set";
#endif
}

std::string threads_text(int threads) {
  const unsigned cores = std::thread::hardware_concurrency();
  std::string text = counted(threads, "thread", "threads");
  if (cores == 0) return text;
  if (static_cast<unsigned>(threads) == cores) return text + " (all cores)";
  return text + " (the machine has " + counted(cores, "logical core", "logical cores") + ")";
}

std::string milliseconds(double seconds) { return fixed_text(seconds * 1e3, 3) + " ms"; }

std::string padded(std::string_view left, const std::string& right, std::size_t width) {
  return std::string(left).append(width - std::min(width, left.size() + right.size()), ' ') + right;
}

/// What an emitter has added or a sink has taken.
struct Flow {
  std::string_view name;
  std::uint64_t count;
  double mass;
};

std::vector<Flow> emitted(const SceneWorld& made) {
  std::vector<Flow> flows;
  for (const RunningEmitter& running : made.emitters())
    flows.push_back({running.emitter.name, running.emitted, running.mass});
  return flows;
}

std::vector<Flow> sunk(const SceneWorld& made) {
  std::vector<Flow> flows;
  for (const Sink& sink : made.sinks()) flows.push_back({sink.name, sink.count, sink.mass});
  return flows;
}

std::string flow_lines(const std::vector<Flow>& flows, const char* list, const char* verb) {
  std::string text;
  for (std::size_t i = 0; const auto& [name, count, mass] : flows) {
    text += list_place(list, i++) + (name.empty() ? "" : " (" + in_quotes(name) + ")") + verb +
            counted(count, "body", "bodies") + ", " + rounded_text(mass, 6) + " kg\n";
  }
  return text;
}

std::string flow_array(const std::vector<Flow>& flows) {
  std::string text;
  for (const auto& [name, count, mass] : flows) {
    const Members members{{"name", json_string(name)}, {"count", number_text(count)}, {"mass", json_number(mass)}};
    text += (text.empty() ? "" : ", ") + json_object(members, "  ");
  }
  return "[" + text + "]";
}

double mean_bodies(const RunReport& report, std::size_t level) {
  return static_cast<double>(report.levels.body_steps[level]) /
         static_cast<double>(std::max<std::int64_t>(report.times.steps(), 1));
}

std::string level_lines(const RunReport& report) {
  const LevelTotals& levels = report.levels;
  std::string text;
  for (std::size_t level = 0; level < levels.body_steps.size(); ++level) {
    if (levels.body_steps[level] == 0) continue;
    const double mean = mean_bodies(report, level);
    text += (text.empty() ? "Awake bodies in the mean step: " : ", ") +
            (mean < 100 ? rounded_text(mean, 2) : count_text(std::llround(mean))) + " at level " + number_text(level);
  }
  if (text.empty()) return text;
  text +=
      "\nDeepest overlap in any step: " + fixed_text(100.0 * levels.deepest_overlap, 2) + "% of a body's thickness\n";
  if (levels.steps_held_back == 0) return text;
  return text + "Up to " + counted(levels.most_islands_held_back, "island was", "islands were") + " held back, in " +
         counted(levels.steps_held_back, "step", "steps") + ", by --max-refinement " +
         number_text(report.scene.made.world.settings().max_refinement) +
         (report.scene.processes->size() > 1 ? " or by crossing ranks\n" : "\n");
}

std::string level_array(const RunReport& report) {
  std::string text;
  for (std::size_t level = 0; level < report.levels.body_steps.size(); ++level)
    text += (level == 0 ? "" : ", ") + json_number(mean_bodies(report, level));
  return "[" + text + "]";
}

}  // namespace

std::string summary_text(const RunReport& report) {
  const World& world = report.scene.made.world;
  const StepTimes& times = report.times;
  const WorldSettings settings = world.settings();
  const int ranks = report.scene.processes->size();
  const std::int64_t first_step = report.scene.steps_done - times.steps();
  std::string text =
      counted(report.bodies, "body", "bodies") + ", " + counted(times.steps(), "step", "steps") +
      (first_step > 0 ? " from step " + count_text(first_step) : "") + ", on " + isa_title(settings.isa) + " and " +
      (ranks > 1 ? counted(ranks, "rank", "ranks") + " of " + counted(settings.threads, "thread", "threads")
                 : threads_text(settings.threads)) +
      "\n";
  if (times.total() > 0) {
    text += "Simulated " + rounded_text(report.scene.dt * static_cast<double>(times.steps()), 4) + " s in " +
            rounded_text(times.total(), 3) + " s: " + milliseconds(times.mean()) + " a step, " +
            milliseconds(times.p99()) + " at the 99th percentile\n";
    for (const PhaseTime& phase : times.phase_means()) {
      text += "  " + padded(phase.name, milliseconds(phase.seconds), 32) +
              padded("", fixed_text(100 * phase.seconds / times.mean(), 0) + "%", 6) + "\n";
    }
  }
  text += level_lines(report);
  text += flow_lines(emitted(report.scene.made), "emitters", " has added ");
  text += flow_lines(sunk(report.scene.made), "sinks", " has taken ");
  if (report.set_aside > 0) text += counted(report.set_aside, "body was", "bodies were") + " set aside\n";
  return text + "Loaded in " + fixed_text(report.load_seconds, 2) + " s, peak memory " +
         count_text(peak_memory() / 1'000'000) + " MB, state hash " + hash_text(report.state_hash) + "\n";
}

void StatsFile::end(const RunReport& report) {
  const World& world = report.scene.made.world;
  const StepTimes& times = report.times;
  const WorldSettings settings = world.settings();
  const auto in_ms = [](double seconds) { return rounded_text(seconds * 1e3, 7); };
  Members phases;
  for (const PhaseTime& phase : times.phase_means()) phases.emplace_back(phase.name, in_ms(phase.seconds));
  Members members{{"bodies", number_text(report.bodies)},
                  {"steps", number_text(times.steps())},
                  {"last_step", number_text(report.scene.steps_done)},
                  {"steps_left", number_text(report.scene.steps_left)},
                  {"dt", number_text(report.scene.dt)},
                  {"substeps", number_text(report.scene.substeps)},
                  {"max_refinement", number_text(settings.max_refinement)},
                  {"accuracy", number_text(settings.accuracy)},
                  {"length_scale", number_text(settings.length_scale)},
                  {"threads", number_text(settings.threads)},
                  {"isa", json_string(to_string(settings.isa))},
                  {"load_ms", in_ms(report.load_seconds)},
                  {"step_ms_mean", in_ms(times.mean())},
                  {"step_ms_p99", in_ms(times.p99())},
                  {"serial_ms_mean", in_ms(times.serial_mean())},
                  {"phase_ms", json_object(phases, "  ")},
                  {"bodies_by_level_mean", level_array(report)},
                  {"deepest_overlap", json_number(report.levels.deepest_overlap)},
                  {"islands_held_back", number_text(report.levels.most_islands_held_back)},
                  {"steps_held_back", number_text(report.levels.steps_held_back)},
                  {"peak_memory_bytes", number_text(peak_memory())},
                  {"emitters", flow_array(emitted(report.scene.made))},
                  {"sinks", flow_array(sunk(report.scene.made))},
                  {"set_aside", number_text(report.set_aside)},
                  {"state_hash", json_string(hash_text(report.state_hash))}};
  if (periodic_box(world)) members.emplace_back("periodic", periodic_json(world));
  members.insert(members.end(), report.more_stats.begin(), report.more_stats.end());
  file().write(json_object(members, "") + "\n");
}

}  // namespace scree::tools
