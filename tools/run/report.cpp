#include "run/report.hpp"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "output/peak_memory.hpp"
#include "output/text.hpp"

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

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return count_text(count) + " " + (count == 1 ? one : many);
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

}  // namespace

std::string summary_text(const RunReport& report) {
  const StepTimes& times = report.times;
  const WorldSettings settings = report.world.settings();
  std::string text = counted(report.world.body_count(), "body", "bodies") + ", " +
                     counted(times.steps(), "step", "steps") + ", on " + isa_title(settings.isa) + " and " +
                     threads_text(settings.threads) + "\n";
  if (times.total() > 0) {
    text += "Simulated " + rounded_text(report.dt * static_cast<double>(times.steps()), 4) + " s in " +
            rounded_text(times.total(), 3) + " s: " + milliseconds(times.mean()) + " a step, " +
            milliseconds(times.p99()) + " at the 99th percentile\n";
    for (const PhaseTime& phase : times.phase_means()) {
      text += "  " + padded(phase.name, milliseconds(phase.seconds), 32) +
              padded("", fixed_text(100 * phase.seconds / times.mean(), 0) + "%", 6) + "\n";
    }
  }
  return text + "Loaded in " + fixed_text(report.load_seconds, 2) + " s, peak memory " +
         count_text(peak_memory() / 1'000'000) + " MB, state hash " + hash_text(report.world.state_hash()) + "\n";
}

void StatsFile::end(const RunReport& report) {
  const StepTimes& times = report.times;
  const WorldSettings settings = report.world.settings();
  const auto in_ms = [](double seconds) { return rounded_text(seconds * 1e3, 7); };
  Members phases;
  for (const PhaseTime& phase : times.phase_means()) phases.emplace_back(phase.name, in_ms(phase.seconds));
  const Members members{{"bodies", number_text(report.world.body_count())},
                        {"steps", number_text(times.steps())},
                        {"dt", number_text(report.dt)},
                        {"substeps", number_text(report.substeps)},
                        {"length_scale", number_text(settings.length_scale)},
                        {"threads", number_text(settings.threads)},
                        {"isa", json_string(to_string(settings.isa))},
                        {"load_ms", in_ms(report.load_seconds)},
                        {"step_ms_mean", in_ms(times.mean())},
                        {"step_ms_p99", in_ms(times.p99())},
                        {"serial_ms_mean", in_ms(times.serial_mean())},
                        {"phase_ms", json_object(phases, "  ")},
                        {"peak_memory_bytes", number_text(peak_memory())},
                        {"state_hash", json_string(hash_text(report.world.state_hash()))}};
  file().write(json_object(members, "") + "\n");
}

}  // namespace scree::tools
