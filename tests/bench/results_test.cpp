#include <gmock/gmock.h>

#include <cmath>

#include "bench/study/counting_memory.hpp"
#include "bench/study/report.hpp"
#include "bench/study/result_files.hpp"
#include "bench/study/result_tables.hpp"
#include "scratch_directory.hpp"

namespace scree::tools::bench {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Measurement point(const std::string& scene, Scaling scaling, std::size_t bodies, int threads, double ms) {
  return {.scene = scene,
          .scaling = scaling,
          .bodies = bodies,
          .threads = threads,
          .steps = 300,
          .repeat_ms = {0.95 * ms, 1.05 * ms},
          .mean_ms = ms,
          .phases = {{"find", ms / 4}, {"solve", 3 * ms / 4}},
          .contacts = 2.0 * static_cast<double>(bodies),
          .state_hash = "00ff",
          .quality = {{"escaped", 0, 0, 0}}};
}

/// A step that follows Amdahl's law with a serial tenth, and takes a microsecond for each body on one thread.
Results amdahl_results(const std::string& scene = "gas", const std::vector<int>& thread_counts = {1, 2, 8}) {
  Results results{.scree_version = "1.2.3", .isa = "avx2"};
  results.machine.physical_cores = 8;
  const auto add = [&](Scaling scaling, int bodies, int threads) {
    results.measurements.push_back(point(scene, scaling, bodies, threads, bodies * (0.1 + 0.9 / threads) / 1000));
  };
  for (const int bodies : {800, 8000}) {
    for (const int threads : thread_counts) add(Scaling::Strong, bodies, threads);
  }
  for (const int threads : thread_counts) add(Scaling::Weak, 1000 * threads, threads);
  derive_scaling(results.measurements);
  return results;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Scaling, FollowsAmdahlsLaw) {
  const std::vector<Measurement> points = amdahl_results().measurements;
  EXPECT_DOUBLE_EQ(points[3].speed_up, 1);
  EXPECT_TRUE(std::isnan(points[3].karp_flatt));
  EXPECT_NEAR(points[5].speed_up, 1 / 0.2125, 1e-12);
  EXPECT_NEAR(points[5].efficiency, 1 / 1.7, 1e-12);
  EXPECT_NEAR(points[5].karp_flatt, 0.1, 1e-12);
  EXPECT_NEAR(points[8].efficiency, points[6].mean_ms / points[8].mean_ms, 1e-12);
}

TEST(Scaling, FindsTheSerialFractionWithoutAOneThreadRun) {
  const std::vector<Measurement> points = amdahl_results("gas", {4, 16}).measurements;
  EXPECT_DOUBLE_EQ(points[0].efficiency, 1);
  EXPECT_NEAR(points[1].karp_flatt, 0.1, 1e-12);
}

TEST(Scaling, SpreadIsTheRangeOverTheMean) {
  EXPECT_DOUBLE_EQ(spread(std::vector<double>{9, 12, 9}), 0.3);
  EXPECT_TRUE(std::isnan(spread(std::vector<double>{9})));
}

TEST(CountingMemory, RemembersThePeak) {
  CountingMemory memory;
  void* first = memory.allocate(100);
  memory.deallocate(memory.allocate(50), 50);
  memory.deallocate(first, 100);
  memory.deallocate(memory.allocate(120), 120);
  EXPECT_EQ(memory.peak_bytes(), 150U);
}

TEST(Machine, WarnsOfThreadsBeyondThePhysicalCoresOrTheQuota) {
  Machine machine{.logical_cores = 16, .physical_cores = 8};
  EXPECT_EQ(machine.oversubscription_warning(8), "");
  EXPECT_THAT(machine.oversubscription_warning(9), HasSubstr("9 threads exceed the 8 physical cores"));
  machine.quota_cores = 2.5;
  EXPECT_EQ(machine.usable_cores(), 2);
}

TEST(Tables, FiguresKeepThreeDigits) {
  EXPECT_EQ(figure_text(0.042), "0.0420");
  EXPECT_EQ(figure_text(9.996), "10.0");
  EXPECT_EQ(figure_text(999.7), "1,000");
  EXPECT_EQ(short_text(100), "100");
  EXPECT_EQ(short_text(0.5), "0.5");
  EXPECT_EQ(percent_text(no_figure), "-");
}

TEST(Tables, MarkdownIsAligned) {
  EXPECT_EQ(markdown({"Times", "", {{"Scene", true}, {"ms"}}, {{"gas", "1.25"}}}),
            "Times\n\n| Scene |   ms |\n| ----- | ---: |\n| gas   | 1.25 |\n");
}

TEST(Tables, ACliffIsSetAgainstThePlainRunOfTheNearestSize) {
  Results results;
  results.measurements = {point("gas", Scaling::Strong, 100, 1, 5), point("gas", Scaling::Strong, 1000, 1, 1),
                          point("layer", Scaling::Strong, 900, 1, 2.7)};
  const std::vector<Table> tables = result_tables(results);
  ASSERT_EQ(tables.at(2).title, "Cliffs");
  EXPECT_THAT(tables[2].rows.at(0), Contains("3.00x").Times(2));
}

TEST(Tables, AStateThatDependsOnTheThreadsIsAFailure) {
  Results results = amdahl_results();
  EXPECT_THAT(plain_text(result_tables(results).back()), Not(HasSubstr("FAIL")));
  results.measurements[1].state_hash = "1234";
  EXPECT_THAT(plain_text(result_tables(results).back()), HasSubstr("depends on the number of threads"));
}

TEST(Comparison, CallsAChangeOnlyBeyondTheSpread) {
  Results before;
  Results after;
  for (const char* scene : {"a", "b", "c", "d"}) before.measurements.push_back(point(scene, Scaling::Strong, 9, 1, 10));
  after.measurements = {point("a", Scaling::Strong, 9, 1, 8), point("b", Scaling::Strong, 9, 1, 10.5),
                        point("c", Scaling::Strong, 9, 1, 12), point("d", Scaling::Strong, 9, 2, 10)};
  after.measurements[2].quality[0].value = 1;
  const Table table = comparison_tables(before, after).front();
  ASSERT_EQ(table.rows.size(), 3U);
  EXPECT_THAT(table.rows[0], testing::IsSupersetOf({"-20.0%", "faster"}));
  EXPECT_THAT(table.rows[1], testing::IsSupersetOf({"+5.0%", "within spread"}));
  EXPECT_THAT(table.rows[2], testing::IsSupersetOf({"slower", "pass to FAIL"}));
  EXPECT_THAT(table.note, HasSubstr("1 before, 1 after"));
  EXPECT_THROW(comparison_tables(before, amdahl_results()), Error);
}

TEST(Report, HoldsEveryPlotAndNeedsNoOtherFile) {
  Results results = amdahl_results();
  results.basis = {.bandwidth = 1e10};
  results.measurements[0].projections = {{.cores = 16, .frame = {.one_core_seconds = 1, .seconds = 0.125}}};
  const std::string page = html_report(results);
  for (const Plot& plot : plots) {
    const std::string drawing = plot.draw(results);
    EXPECT_THAT(drawing, testing::StartsWith("<svg ")) << plot.name;
    EXPECT_THAT(drawing, Not(testing::AnyOf(HasSubstr("nan"), HasSubstr("inf")))) << plot.name;
    EXPECT_THAT(page, HasSubstr(drawing)) << plot.name;
  }
  EXPECT_THAT(page, Not(testing::AnyOf(HasSubstr("src="), HasSubstr("href="), HasSubstr("url("))));
}

TEST(Report, OnePointMakesNoCurve) {
  Results results;
  results.measurements = {point("gas", Scaling::Strong, 100, 1, 5)};
  for (const Plot& plot : plots) EXPECT_EQ(plot.draw(results).empty(), plot.name != "phases") << plot.name;
}

TEST(Report, TheNameOfASceneStaysText) {
  const Results results = amdahl_results("=<script>\"a\",\x1B\xFF");
  EXPECT_THAT(html_report(results), HasSubstr("=&#60;script&#62;&#34;a&#34;,?\xEF\xBF\xBD"));
  EXPECT_THAT(html_report(results), Not(HasSubstr("<script")));
  EXPECT_THAT(results_csv(results), HasSubstr("\n\"'=<script>\"\"a\"\","));
  EXPECT_THAT(results_json(results), HasSubstr(R"("=<script>\"a\",\u001b)"));
}

using ResultFiles = WithFiles;

TEST_F(ResultFiles, ReadBackWhole) {
  Results results = amdahl_results();
  results.warnings = {"too hot"};
  results.machine.memory_bytes = 1ULL << 40;
  const std::string json = results_json(results);
  EXPECT_EQ(results_json(read_results(write("a.json", json))), json);
  const std::string newer = replaced(json, "\"isa\"", R"("added_later": [1], "isa")");
  EXPECT_EQ(results_json(read_results(write("b.json", newer))), json);
}

TEST_F(ResultFiles, AFaultIsNamedWithItsPlace) {
  const std::string json = results_json(amdahl_results());
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {json.substr(0, 300), "line"},
      {std::string(100'000, '['), "nest"},
      {"[1]", "not a result file"},
      {R"({"version": 1, "bodies": []})", "not a result file"},
      {replaced(json, "\"version\": 1", "\"version\": 2"), "version: is 2"},
      {replaced(json, "\"threads\": 2", "\"threads\": -2"), "measurements[1].threads"},
      {replaced(json, "\"mean_ms\": ", "\"mean_ms\": -"), "measurements[0].mean_ms"},
      {replaced(json, "\"weak\"", "\"feeble\""), "measurements[6].scaling"},
      {replaced(json, "\"cpu\"", "\"gpu\""), "cpu"}};
  for (const auto& [text, cause] : cases) {
    const std::string file = write("bad.json", text);
    EXPECT_THAT([&] { read_results(file); }, ThrowsMessage<Error>(AllOf(HasSubstr(file + ": "), HasSubstr(cause))));
  }
}

}  // namespace
}  // namespace scree::tools::bench
