#include <gmock/gmock.h>

#include <algorithm>

#include "bench/study/command.hpp"
#include "bench/study/result_files.hpp"
#include "input/json_reader.hpp"
#include "scratch_directory.hpp"

namespace scree::tools::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

const std::string one_ball = R"({"version": 1, "steps": 2, "bodies": [{"shape": {"type": "sphere", "radius": 1}}]})";

Machine four_cores() { return {.logical_cores = 4, .physical_cores = 4, .memory_bytes = 1'000'000'000}; }

/// Bodies and threads.
std::vector<std::pair<std::size_t, int>> points_of(const Results& results, Scaling scaling) {
  std::vector<std::pair<std::size_t, int>> points;
  for (const Measurement& m : results.measurements) {
    if (m.scaling == scaling) points.emplace_back(m.bodies, m.threads);
  }
  return points;
}

/// Without those that depend on what else the machine is doing.
std::vector<std::string> lasting_warnings(const Results& results) {
  std::vector<std::string> warnings = results.warnings;
  std::erase_if(warnings, [](const std::string& text) { return text.find("of the CPU time") != std::string::npos; });
  return warnings;
}

TEST(CountsFlag, ReadsAListAndRefusesAGapInIt) {
  EXPECT_THAT(counts_flag<int>("--bodies", "7,1e3,2.5e2", 1000), ElementsAre(7, 1000, 250));
  for (const char* text : {"", "1,", ",1", "1,,2", "0", "1.5", "1001", "1,000"}) {
    EXPECT_THAT([&] { counts_flag<int>("--bodies", text, 1000); }, ThrowsMessage<Error>(HasSubstr("--bodies: ")));
  }
}

using Studies = WithFiles;

TEST_F(Studies, WeakScalingSharesOutTheLargestSize) {
  std::size_t runs = 0;
  const Results results =
      run_study({.scenes = {write("ball.json", one_ball)}, .threads = {4, 1, 1}, .bodies = {40, 8}, .repeats = 2},
                four_cores(), {.progress = [&](auto, auto, const auto&) { ++runs; }});
  EXPECT_THAT(points_of(results, Scaling::Strong), ElementsAre(Pair(8, 1), Pair(8, 4), Pair(40, 1), Pair(40, 4)));
  EXPECT_THAT(points_of(results, Scaling::Weak), ElementsAre(Pair(10, 1), Pair(40, 4)));
  EXPECT_EQ(runs, 2U * 5);
  EXPECT_THAT(lasting_warnings(results), testing::IsEmpty());
  for (const Measurement& m : results.measurements) {
    EXPECT_EQ(m.repeat_ms.size(), 2U);
    EXPECT_NEAR(m.mean_ms, mean(m.repeat_ms), 1e-9 * m.mean_ms);
    EXPECT_EQ(m.awake_bodies, static_cast<double>(m.bodies));
    EXPECT_GT(m.bytes_per_body, static_cast<double>(sizeof(Position) + sizeof(Quat)));
    EXPECT_FALSE(m.phases.empty());
  }
  EXPECT_EQ(results.measurements[2].state_hash, results.measurements[3].state_hash);
  EXPECT_NE(results.measurements[0].state_hash, results.measurements[2].state_hash);
}

TEST_F(Studies, ASceneThatCannotShrinkRunsOnceAtItsOwnSize) {
  const Results results =
      run_study({.scenes = {"small"}, .threads = {1, 5}, .bodies = {10, 90}, .steps = 1}, four_cores());
  EXPECT_THAT(points_of(results, Scaling::Strong), ElementsAre(Pair(100, 1), Pair(100, 5)));
  EXPECT_THAT(points_of(results, Scaling::Weak), testing::IsEmpty());
  EXPECT_THAT(lasting_warnings(results), ElementsAre(HasSubstr("5 threads exceed"), HasSubstr("to 10 bodies is 100")));
}

TEST_F(Studies, AFullRunIsJudged) {
  const Results results = run_study({.scenes = {"gas"}, .bodies = {8}}, four_cores());
  EXPECT_EQ(results.measurements.at(0).steps, 300);
  EXPECT_EQ(results.measurements[0].quality.size(), 3U);
}

TEST_F(Studies, BadInputIsRefusedBeforeAnyRun) {
  const StudyListener no_runs{.progress = [](auto, auto, const auto&) { ADD_FAILURE() << "a run began"; }};
  const std::string ball = write("ball.json", one_ball);
  const std::vector<std::pair<Study, std::string>> cases{
      {{.scenes = {"gas", "sphers"}}, "did you mean \"spheres\""},
      {{.scenes = {"gas", write("empty.json", R"({"version": 1})")}}, "none is dynamic"},
      {{.scenes = {"gas"}, .bodies = {10'000'000}}, "cannot fit"},
      {{.scenes = {ball}, .outputs = {{"--json", ball}}}, "would overwrite"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { run_study(refused.first, four_cores(), no_runs); },
                ThrowsMessage<Error>(HasSubstr(refused.second)));
  }
}

TEST_F(Studies, TheCommandWritesEveryOutput) {
  run_bench({.study = {.scenes = {"gas"}, .threads = {1}, .bodies = {8, 27}, .steps = 2},
             .json = path("r.json"),
             .csv = path("r.csv"),
             .html = path("r.html"),
             .svg_directory = path("plots")});
  EXPECT_EQ(read_results(path("r.json")).measurements.size(), 2U);
  const std::string csv = read("r.csv");
  EXPECT_EQ(std::count(csv.begin(), csv.end(), '\n'), 3);
  EXPECT_THAT(read("plots/step-time.svg"), HasSubstr("</svg>"));
  EXPECT_THAT(read("r.html"), HasSubstr(read("plots/step-time.svg")));
  EXPECT_FALSE(std::filesystem::exists(path("plots/strong-scaling.svg")));
}

TEST_F(Studies, AProjectionAddsARunOnOneThreadAndOpensTheReport) {
  const ProjectionRequest request{.cores = {16, 4}, .budget = 1000.0, .bandwidth = 1e10};
  run_bench({.study = {.scenes = {"gas"}, .threads = {2}, .bodies = {1000}, .steps = 3, .projection = request},
             .json = path("r.json"),
             .html = path("r.html")});
  const JsonTree tree = read_json(path("r.json"), [](const JsonValue&) { return false; });
  int projected = 0;
  for (const JsonValue measurement : JsonValue(tree, 0).at("measurements")) {
    ASSERT_EQ(measurement.find("projection").has_value(), measurement.at("threads").number() == 1);
    if (!measurement.find("projection")) continue;
    ++projected;
    std::vector<double> cores;
    for (const JsonValue each : measurement.at("projection")) {
      cores.push_back(each.at("cores").number());
      EXPECT_THAT(each.at("speed_up").number(), testing::AllOf(testing::Gt(0), testing::Lt(cores.back())));
    }
    EXPECT_THAT(cores, ElementsAre(4, 16));
  }
  EXPECT_EQ(projected, 2);  // for strong scaling and for weak
  EXPECT_THAT(read("r.html"), HasSubstr("</h1>\n<p>Projection for gas, 1,000 bodies: "));
  EXPECT_THAT(read("r.html"), HasSubstr("needs 1 core"));
  EXPECT_EQ(read_results(path("r.json")).measurements.size(), 4U);
}

TEST(Starvation, ARunThatDidNotGetItsCoresHasNoSpeedUp) {
  std::vector<Measurement> runs{{.scene = "a", .bodies = 10, .threads = 1, .mean_ms = 8},
                                {.scene = "a", .bodies = 10, .threads = 2, .mean_ms = 8, .is_starved = true},
                                {.scene = "a", .bodies = 10, .threads = 4, .mean_ms = 2},
                                {.scene = "b", .bodies = 10, .threads = 1, .mean_ms = 8, .is_starved = true},
                                {.scene = "b", .bodies = 10, .threads = 2, .mean_ms = 2}};
  derive_scaling(runs);
  EXPECT_THAT(runs[1].speed_up, testing::IsNan());
  EXPECT_DOUBLE_EQ(runs[2].speed_up, 4);
  EXPECT_THAT(runs[4].speed_up, testing::IsNan());
}

TEST_F(Studies, AFailedCommandKeepsTheEarlierResults) {
  EXPECT_THROW(run_bench({.study = {.scenes = {"nothing"}}, .json = write("r.json", "earlier")}), Error);
  EXPECT_THROW(run_bench({.json = path("r.json"), .csv = path("r.json")}), Error);
  EXPECT_EQ(read("r.json"), "earlier");
}

}  // namespace
}  // namespace scree::tools::bench
