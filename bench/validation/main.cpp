// Runs the studies of docs/validation.md, prints their findings as a Markdown table, and draws their plots.
#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <span>

#include "bench/scenes/table.hpp"
#include "bench/validation/study.hpp"
#include "input/input_file.hpp"
#include "output/output_file.hpp"
#include "output/text.hpp"
#include "scene/limits.hpp"

namespace scree::tools::validation {
namespace {

struct Study {
  std::string_view name;
  Outcome (*run)(const Options&);
};

constexpr std::array all_studies{Study{"packing", study_packing}, Study{"hopper", study_hopper},
                                 Study{"gas", study_gas},         Study{"silo", study_silo},
                                 Study{"heap", study_heap},       Study{"impacts", study_impacts},
                                 Study{"chute", study_chute},     Study{"shear", study_shear}};

std::string usage() {
  std::string names;
  for (const Study& study : all_studies) names += (names.empty() ? "" : "|") + std::string(study.name);
  return "usage: scree-validate [--quick] [--threads N] [--plots FOLDER] [" + names + "]...\n";
}

struct Request {
  Options options;
  std::filesystem::path plots;
  std::vector<Study> studies;
};

Request parse(std::span<char*> arguments) {
  Request request;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string word = arguments[i];
    const auto value = [&] {
      if (++i == arguments.size()) throw Error(word + ": needs a value");
      return arguments[i];
    };
    if (word == "--quick") {
      request.options.quick = true;
    } else if (word == "--plots") {
      request.plots = value();
      if (!std::filesystem::is_directory(request.plots))
        throw Error("--plots: " + request.plots.string() + " is not a folder");
    } else if (word == "--threads") {
      const double threads = parse_number(value()).value_or(0);
      if (threads < 1 || threads > limits::threads)
        throw Error("--threads: must be from 1 to " + count_text(limits::threads));
      request.options.threads = static_cast<int>(threads);
    } else {
      const auto study = std::ranges::find(all_studies, word, &Study::name);
      if (study == all_studies.end()) throw Error(in_quotes(word) + " is neither a study nor an option");
      request.studies.push_back(*study);
    }
  }
  if (request.studies.empty()) request.studies.assign(all_studies.begin(), all_studies.end());
  return request;
}

/// Returns whether every finding holds.
bool run(const Request& request) {
  bench::Table table{
      .columns = {{"Study", true}, {"Quantity", true}, {"Scree"}, {"Reference"}, {"Allowed"}, {"Holds", true}}};
  bool all_hold = true;
  for (const Study& study : request.studies) {
    const std::string name(study.name);
    std::fprintf(stderr, "Running %s\n", name.c_str());
    const Outcome outcome = study.run(request.options);
    for (const Finding& finding : outcome.findings) {
      const auto& range = finding.range;
      table.rows.push_back({name, finding.quantity, fixed_text(finding.value, finding.decimals), finding.reference,
                            range ? rounded_text((*range)[0], 4) + " to " + rounded_text((*range)[1], 4) : "",
                            !range            ? "not judged"
                            : finding.holds() ? "yes"
                                              : "**no**"});
      all_hold &= finding.holds();
    }
    if (request.plots.empty()) continue;
    for (const auto& [stem, chart] : outcome.charts) {
      OutputFile file(request.plots / ("validation-" + stem + ".svg"));
      file.write(bench::svg(chart));
      file.commit();
    }
  }
  std::fputs(bench::markdown(table).c_str(), stdout);
  return all_hold;
}

}  // namespace
}  // namespace scree::tools::validation

int main(int count, char** arguments) {
  using namespace scree::tools::validation;
  try {
    const std::span words = std::span(arguments, static_cast<std::size_t>(count)).subspan(1);
    if (std::ranges::count(words, std::string_view("--help")) > 0)
      return std::fputs(usage().c_str(), stdout) < 0 ? 1 : 0;
    return run(parse(words)) ? 0 : 1;
  } catch (const scree::Error& error) {
    std::fprintf(stderr, "scree-validate: %s\n%s", error.what(), usage().c_str());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "scree-validate: %s\n", error.what());
    return 1;
  }
}
