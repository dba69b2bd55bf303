#include "bench/study/command.hpp"

#include <algorithm>
#include <iostream>
#include <list>

#include "bench/study/projection_report.hpp"
#include "bench/study/report.hpp"
#include "bench/study/result_files.hpp"
#include "bench/study/result_tables.hpp"
#include "output/platform.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

/// The files that were asked for. They are opened at once, so that a bad path does not cost the user a long run.
class Outputs {
 public:
  explicit Outputs(const BenchOptions& options) {
    add("--json", options.json, results_json);
    add("--csv", options.csv, results_csv);
    add("--html", options.html, html_report);
    if (!options.svg_directory.empty()) {
      std::error_code error;
      std::filesystem::create_directories(options.svg_directory, error);
      if (error) throw Error("--svg " + options.svg_directory.string() + ": cannot be a directory: " + error.message());
      for (const Plot& plot : plots) add("--svg", options.svg_directory / (std::string(plot.name) + ".svg"), plot.draw);
    }
    if (on_standard_output() > 1) throw Error("only one of --json, --csv and --html can go to standard output");
    check_distinct({}, roles_);
  }

  [[nodiscard]] const std::vector<FileRole>& roles() const { return roles_; }

  [[nodiscard]] std::ptrdiff_t on_standard_output() const {
    return std::count_if(files_.begin(), files_.end(), [](const File& file) { return file.is_standard_output(); });
  }

  void write(const Results& results) {
    std::vector<File*> written;
    for (File& file : files_) {
      const std::string text = file.render(results);
      if (text.empty()) continue;
      file.write(text);
      file.finish();
      written.push_back(&file);
    }
    for (File* file : written) file->commit();
  }

 private:
  using Render = std::string (*)(const Results&);

  struct File : OutputFile {
    File(const std::filesystem::path& path, Render render_text) : OutputFile(path), render(render_text) {}
    Render render;
  };

  void add(const std::string& flag, const std::filesystem::path& path, Render render) {
    if (path.empty()) return;
    roles_.push_back({flag, path});
    files_.emplace_back(path, render);
  }

  std::vector<FileRole> roles_;
  std::list<File> files_;
};

Study with_defaults(Study study, const Machine& machine) {
  if (study.scenes.empty()) {
    study.scenes = {"pyramids", "spheres"};
    if (study.bodies.empty()) study.bodies = {500, 5'000};
  }
  if (study.threads.empty()) {
    for (int threads = 1; threads < machine.usable_cores(); threads *= 2) study.threads.push_back(threads);
    study.threads.push_back(machine.usable_cores());
  }
  ProjectionRequest& projection = study.projection;
  if (projection.cores.empty() && (projection.budget || projection.barrier || projection.has_bandwidth))
    projection.cores = {4, 8, 16, 64};
  if (!projection.cores.empty()) study.threads.push_back(1);
  return study;
}

void warn(const std::string& warning) { std::cerr << "scree: warning: " << warning << "\n"; }

/// Overwrites the terminal's last line, and leaves the cursor at its start.
void show_status(std::string status) {
  constexpr std::size_t width = 60;
  status.resize(width, ' ');
  if (terminal_width() > 0) std::cerr << status << "\r";
}

void print(std::ostream& stream, const std::string& heading, const std::vector<Table>& tables) {
  stream << heading << "\n";
  for (const Table& table : tables) stream << "\n" << plain_text(table);
  stream.flush();
}

void check_printed() {
  if (!std::cout) throw std::runtime_error("writing to standard output failed");
}

}  // namespace

void run_bench(const BenchOptions& options) {
  const Machine machine = this_machine();
  Outputs outputs(options);
  Study study = with_defaults(options.study, machine);
  study.outputs = outputs.roles();

  const auto progress = [](std::size_t done, std::size_t total, const std::string& scene) {
    show_status("run " + count_text(done + 1) + " of " + count_text(total) + ": " + printable(scene));
  };
  const Results results = run_study(study, machine, {.warn = warn, .progress = progress});
  show_status("");
  std::string opening;
  for (const std::string& paragraph : conclusions(results)) opening += wrapped(printable(paragraph)) + "\n\n";
  opening += results.heading();
  try {
    outputs.write(results);
  } catch (const std::exception&) {
    print(std::cerr, opening, result_tables(results));  // a full disk need not lose a long run
    throw;
  }
  print(outputs.on_standard_output() > 0 ? std::cerr : std::cout, opening, result_tables(results));
  check_printed();
}

void run_comparison(const std::filesystem::path& before_path, const std::filesystem::path& after_path) {
  const Results before = read_results(before_path);
  const Results after = read_results(after_path);
  const std::vector<Table> tables = comparison_tables(before, after);
  if (before.machine.description() != after.machine.description()) warn("the files come from different machines");
  print(std::cout, "Before: " + printable(before.heading()) + "\nAfter:  " + printable(after.heading()), tables);
  check_printed();
}

}  // namespace scree::tools::bench
