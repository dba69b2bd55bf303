// CLI11 is slow to compile, so this is the one file that includes it.
#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>
#include <new>

#include "bench/scenes/catalogue.hpp"
#include "bench/study/command.hpp"
#include "cli/view_command.hpp"
#include "input/flag_values.hpp"
#include "input/suggest.hpp"
#include "output/signals.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "run/diff.hpp"
#include "run/output_kinds.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

/// Thrown by a command that has said all that it has to.
struct ExitStatus {
  int status;
};

[[noreturn]] void end_stopped_run(int signal) {
  std::fflush(stdout);
  std::fflush(stderr);
  end_by_signal(signal);
  throw ExitStatus{128 + signal};
}

/// Adds a flag whose value goes to `take(flag, text)`, which checks it.
template <class Taker>
CLI::Option* add_value(CLI::App& command, const char* flag, const char* value_name, const char* help, Taker take) {
  const std::function<void(const std::string&)> callback = [=](const std::string& text) { take(flag, text); };
  return command.add_option_function(flag, callback, help)->type_name(value_name);
}

std::filesystem::path output_path(const std::string& flag, const std::string& text) {
  if (text.empty()) throw Error(flag + ": needs a file name");
  if (text.starts_with("--")) throw Error(flag + ": needs a file name, got the flag " + in_quotes(text));
  return utf8_path(text);
}

CLI::Option* add_output(CLI::App& command, const char* flag, const char* value_name, const char* help,
                        std::filesystem::path& path) {
  return add_value(command, flag, value_name, help, [&path](auto name, auto& text) { path = output_path(name, text); });
}

void add_run_command(CLI::App& program, const std::function<void(const RunOptions&)>& run_it) {
  CLI::App& command = *program.add_subcommand("run", "Simulate a scene file, or resume from a snapshot");
  const auto options = std::make_shared<RunOptions>();
  RunOptions& chosen = *options;
  add_value(command, "SCENE", "FILE", "A scene file in JSON or glTF, or a snapshot", [&](auto, auto& text) {
    chosen.scene = utf8_path(text);
  })->required();
  add_value(command, "--steps", "N", "How many steps to take; 0 gives the starting state [the scene's, or those left]",
            [&](auto flag, auto& text) { chosen.steps = whole_flag(flag, text, 0, limits::steps); });
  add_value(command, "--dt", "S", "Seconds a step, such as 0.01 or 1/120 [the scene's, or 1/60]",
            [&](auto flag, auto& text) { chosen.dt = real_flag(flag, text, limits::least_dt, limits::most_dt); });
  add_value(
      command, "--substeps", "N", "Solver substeps a step [the scene's, or the engine's]",
      [&](auto flag, auto& text) { chosen.substeps = static_cast<int>(whole_flag(flag, text, 1, limits::substeps)); });
  add_value(command, "--max-refinement", "N",
            "An island may take a step in up to 4^N parts: 0 to 6 [the scene's, or 4]", [&](auto flag, auto& text) {
              chosen.max_refinement = static_cast<int>(whole_flag(flag, text, 0, deepest_level));
            });
  add_value(command, "--accuracy", "SHARE",
            "Overlap under load, as a share of a body's thickness [the scene's, or 0.01]", [&](auto flag, auto& text) {
              chosen.accuracy = real_flag(flag, text, limits::least_accuracy, limits::most_accuracy);
            });
  add_value(command, "--threads", "N", "How many threads to use; the result is the same [0: all cores]",
            [&](auto flag, auto& text) {
              chosen.execution.threads = static_cast<int>(whole_flag(flag, text, 0, limits::threads));
            });
  add_value(command, "--isa", "NAME", "auto, baseline or avx2; the result is the same [auto]",
            [&](auto flag, auto& text) { chosen.execution.isa = isa_flag(flag, text); });
  for (const OutputKind& kind : output_kinds()) {
    add_value(command, kind.flag, kind.value_name, kind.help,
              [&](auto flag, auto& text) { chosen.outputs[flag] = output_path(flag, text); });
  }
  add_value(command, "--every", "K", "Write states, contacts and time series at steps 0, K, 2K, ... and the last",
            [&](auto flag, auto& text) { chosen.every = whole_flag(flag, text, 1, limits::steps); });
  add_output(command, "--save", "OUT.snap", "Save a snapshot to resume from, at the end or on Ctrl-C", chosen.save);
  add_value(command, "--checkpoint-every", "K", "Also save at steps K, 2K, ...",
            [&](auto flag, auto& text) { chosen.checkpoint_every = whole_flag(flag, text, 1, limits::steps); });
  command.add_flag_callback(
      "--append", [&] { chosen.append = true; }, "In a resumed run, carry on the CSV files that are there");
  add_value(command, "--keep-contacts", "yes|no",
            "Record contacts for the outputs of a resumed run, which slows the step [yes with --save]",
            [&](const std::string& flag, const std::string& text) {
              if (text != "yes" && text != "no") throw Error(flag + ": must be yes or no, got " + in_quotes(text));
              chosen.keep_contacts = text == "yes";
            });
  command.add_flag_callback(
      "-q,--quiet", [&] { chosen.quiet = true; }, "Print no progress bar and no summary");
  command.footer(
      "An output named - goes to standard output.\nExit status: 0 done, 2 bad input or usage, 1 any other failure.");
  command.callback([options, run_it] { run_it(*options); });
}

void add_diff_command(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("diff", "Find the first step, body and field in which two runs differ");
  const auto files = std::make_shared<std::array<std::string, 2>>();
  command.add_option("A", (*files)[0], "A snapshot or a --state file")->type_name("FILE")->required();
  command.add_option("B", (*files)[1], "Another, of either kind")->type_name("FILE")->required();
  command.footer("Exit status: 0 the same, 1 different, 2 bad input or usage.");
  command.callback([files] {
    const Comparison comparison = compare_states(utf8_path((*files)[0]), utf8_path((*files)[1]));
    std::fputs(comparison.text.c_str(), stdout);
    if (!comparison.same) throw ExitStatus{exit_failure};
  });
}

void add_projection_flags(CLI::App& command, bench::ProjectionRequest& request) {
  add_value(command, "--project", "CORES,...", "Replay a one-thread run's tasks on these numbers of cores",
            [&](auto flag, auto& text) { request.cores = bench::counts_flag<int>(flag, text, Projector::most_cores); });
  add_value(command, "--budget", "MS", "Say how few cores keep a step within this time",
            [&](auto flag, auto& text) { request.budget = real_flag(flag, text, 1e-3F, 1e7F) / 1e3; });
  add_value(command, "--barrier", "US", "What a barrier costs in the projection [2, or as measured if that is more]",
            [&](auto flag, auto& text) { request.barrier = real_flag(flag, text, 0, 1e6F) / 1e6; });
  add_value(command, "--bandwidth", "GB/S", "Limit the projection by this memory bandwidth, or by `measured`",
            [&](auto flag, auto& text) {
              request.has_bandwidth = true;
              if (text != "measured") request.bandwidth = real_flag(flag, text, 1e-3F, 1e6F) * 1e9;
            });
}

void add_bench_command(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("bench", "Measure how a step scales with threads and bodies");
  const auto options = std::make_shared<bench::BenchOptions>();
  bench::Study& study = options->study;
  command.add_option("SCENE", study.scenes, "Built-in scenes, groups or files [pyramids spheres, at 500,5000 bodies]");
  add_value(command, "--threads", "N,...", "Thread counts [1,2,4,... up to the physical cores]",
            [&](auto flag, auto& text) { study.threads = bench::counts_flag<int>(flag, text, limits::threads); });
  add_value(command, "--bodies", "N,...", "Sizes; a file, and some built-in scenes, grow by whole copies [the scene's]",
            [&](auto flag, auto& text) { study.bodies = bench::counts_flag<std::size_t>(flag, text, limits::bodies); });
  add_value(command, "--steps", "N", "Timed steps in a run [the scene's]",
            [&](auto flag, auto& text) { study.steps = whole_flag(flag, text, 1, limits::steps); });
  add_value(command, "--repeats", "N", "Runs of each measurement [3]", [&](auto flag, auto& text) {
    study.repeats = static_cast<int>(whole_flag(flag, text, 1, bench::most_repeats));
  });
  add_value(command, "--isa", "NAME", "auto, baseline or avx2 [auto]",
            [&](auto flag, auto& text) { study.isa = isa_flag(flag, text); });
  command.add_flag("--pin", study.pins, "Keep each thread on a core of its own");
  add_projection_flags(command, study.projection);
  add_output(command, "--json", "OUT.json", "Write every figure, in the form that --compare reads", options->json);
  add_output(command, "--csv", "OUT.csv", "Write a row for each measurement", options->csv);
  add_output(command, "--html", "OUT.html", "Write a report with plots, as one file", options->html);
  add_output(command, "--svg", "DIRECTORY", "Write the plots as files", options->svg_directory);
  const CLI::Option* compare = command.add_option("--compare", "Compare two JSON results, and run nothing")
                                   ->type_name("BEFORE AFTER")
                                   ->type_size(2)
                                   ->expected(1);
  command.footer(bench::catalogue_text());
  command.callback([&command, options, compare] {
    if (compare->empty()) return bench::run_bench(*options);
    if (command.count_all() > compare->count() + 1)
      throw Error("--compare: takes two files, and no scene or other flag");
    bench::run_comparison(utf8_path(compare->results()[0]), utf8_path(compare->results()[1]));
  });
}

/// The innermost command that the user named.
const CLI::App& command_in_use(const CLI::App& program) {
  const CLI::App* command = &program;
  while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
  return *command;
}

/// A misspelt word also makes CLI11 miss what it requires, so look for one first.
std::string usage_cause(const CLI::App& program, const CLI::ParseError& error) {
  const CLI::App& command = command_in_use(program);
  const std::vector<std::string> unknown = program.remaining(true);
  if (unknown.empty()) return error.what();

  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  const bool is_flag = word.starts_with('-');
  std::vector<std::string> names;
  if (is_flag) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional() && !option->get_group().empty()) names.push_back(option->get_name());
    }
  } else {
    for (const CLI::App* inner : command.get_subcommands({})) names.push_back(inner->get_name());
  }
  const char* kind = is_flag ? "unknown flag " : names.empty() ? "unexpected argument " : "unknown command ";
  return kind + in_quotes(word) + suggestion(word, std::vector<std::string_view>(names.begin(), names.end()));
}

void parse(CLI::App& program, int count, char** arguments, bool answers_help) {
  program.set_version_flag("--version", program.get_name() + " " SCREE_VERSION);
  program.require_subcommand(1);
  try {
    program.parse(count, arguments);
  } catch (const CLI::Success& request) {
    if (answers_help) program.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Error(usage_cause(program, error) + "\n" +
                (count == 1 ? program.help() : "Add --help to see how the command is used."));
  }
}

}  // namespace

int run_program(int count, char** arguments) try {
  hand_over_if_view(count, arguments);
  CLI::App program("Scree: 3D rigid-body physics on SIMD lanes and all cores", "scree");
  program.allow_windows_style_options(false);  // A path may begin with a slash.
  add_run_command(program, [](const RunOptions& options) {
    if (const int signal = run(options); signal != 0) end_stopped_run(signal);
  });
  program.add_subcommand("view", "Show a scene in a window, or write pictures of it");
  add_diff_command(program);
  add_bench_command(program);
  parse(program, count, arguments, true);
  return 0;
} catch (const ExitStatus& exit) {
  return exit.status;
}

std::optional<RunOptions> read_mpi_command(int count, char** arguments, bool answers_help) {
  CLI::App program("Scree across MPI ranks. Start it with mpirun or srun.", "scree-mpi");
  std::optional<RunOptions> chosen;
  add_run_command(program, [&](const RunOptions& options) { chosen = options; });
  parse(program, count, arguments, answers_help);
  return chosen;
}

Failure current_failure() try { throw; } catch (const Error& error) {
  return {exit_bad_input, error.what()};
} catch (const std::bad_alloc&) {
  return {exit_failure, "out of memory"};
} catch (const std::exception& error) {
  return {exit_failure, error.what()};
}

}  // namespace scree::tools
