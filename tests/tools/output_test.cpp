#include <random>

#include "output/output_file.hpp"
#include "output/text.hpp"
#include "run/step_times.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::EndsWith;
using Output = ScratchTest;

TEST(Text, CsvFieldsStayText) {
  EXPECT_EQ(csv_field("plain é"), "plain é");
  EXPECT_EQ(csv_field("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("@a,b"), "\"'@a,b\"");
  for (const std::string name : {" =1+1", "\u00A0 +1", "\u3000@a", "＝1"}) EXPECT_EQ(csv_field(name), "'" + name);
  EXPECT_EQ(csv_field("\n=1"), "\"'\n=1\"");
  EXPECT_EQ(csv_field(" a=1"), " a=1");
}

TEST(Text, JsonStringsAreEscaped) { EXPECT_EQ(json_string("\"\\\n\x1B\xFF"), "\"\\\"\\\\\\n\\u001b\xEF\xBF\xBD\""); }

TEST(Text, CountsAreGrouped) {
  EXPECT_EQ(count_text(999), "999");
  EXPECT_EQ(count_text(1'234'567), "1,234,567");
}

TEST(StepTimes, PercentileIsTheNearestRank) {
  for (const auto& [steps, rank] : {std::pair{1, 1}, {99, 99}, {100, 99}, {101, 100}, {300, 297}}) {
    StepTimes times;
    for (int step = 0; step < steps; ++step) times.add(step * 7 % steps + 1, {});
    EXPECT_EQ(times.p99(), rank);
    EXPECT_EQ(times.mean(), (steps + 1) / 2.0);
  }
}

TEST(StepTimes, PercentileOfManyIsWithinAThousandth) {
  std::mt19937 random(1);
  std::vector<double> all(100'000);
  StepTimes times;
  for (double& seconds : all) times.add(seconds = std::lognormal_distribution<>(-7, 1)(random), {});
  const double selected = percentile_99(all);
  std::ranges::sort(all);
  EXPECT_EQ(selected, all[98'999]);
  EXPECT_GE(times.p99(), selected);
  EXPECT_LE(times.p99(), selected * 1.001);
}

TEST_F(Output, PublishedFileIsCutBackUnlessItIsCommitted) {
  for (const bool commits : {false, true}) {
    {
      OutputFile file(write("out", "old"));
      file.write("one");
      file.publish();
      EXPECT_EQ(read("out"), "one");
      file.write("two");
      if (commits) file.commit();
    }
    EXPECT_EQ(read("out"), commits ? "onetwo" : "one");
  }
}

TEST_F(Output, EarlierFileStaysUntilTheCommit) {
  fs::permissions(write("out", "old"), fs::perms::owner_read | fs::perms::owner_write);
  const fs::perms mode = fs::status(directory / "out").permissions();
  OutputFile file(directory / "out");
  file.write("new");
  file.finish();
  EXPECT_EQ(read("out"), "old");
  file.commit();
  EXPECT_EQ(read("out"), "new");
  EXPECT_EQ(fs::status(directory / "out").permissions(), mode);
  EXPECT_THAT(file_names(), ElementsAre("out"));
}

TEST_F(Output, FinishedFileThatCannotTakeItsPlaceIsKept) {
  {
    OutputFile file(directory / "out");
    file.write("new");
    fs::create_directory(directory / "out");
    EXPECT_THAT([&] { file.commit(); }, testing::ThrowsMessage<std::system_error>(testing::HasSubstr("is left as")));
  }
  EXPECT_EQ(read(*file_names().begin()), "new");
}

TEST_F(Output, AbandonedFileLeavesNothing) {
  OutputFile(directory / "out").write("new");
  EXPECT_TRUE(file_names().empty());
}

#ifndef _WIN32  // where links need a privilege
TEST_F(Output, LinkIsFollowedAndKept) {
  fs::create_symlink("target", directory / "link");
  OutputFile file(directory / "link");
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(directory / "link"));
  EXPECT_EQ(read("target"), "new");
}
#endif

TEST_F(Output, UnwritablePathsAreRefusedAtOnce) {
  const auto cause = [&](const fs::path& path) { return error_of([&] { OutputFile{path}; }); };
  EXPECT_THAT(cause(directory), EndsWith("cannot be written: Is a directory"));
  EXPECT_THAT(cause(directory / "none/out"), testing::HasSubstr("its directory does not exist"));
#ifndef _WIN32
  fs::create_symlink("loop", directory / "loop");
  EXPECT_THAT(cause(directory / "loop"), testing::HasSubstr("cannot be written"));
#endif
  EXPECT_THAT(cause(directory / repeated("a", 300)), testing::HasSubstr("cannot be written"));
}

TEST_F(Output, SameFileUnderAnotherNameIsNoticed) {
  const fs::path scene = write("scene", "{}");
  fs::create_hard_link(scene, directory / "hard");
  const auto cause = [&](const char* first, const char* second) {
    return error_of([&] {
      check_distinct({{"the scene", scene}}, {{"--a", directory / first}, {"--b", directory / second}});
    });
  };
  EXPECT_THAT(cause("hard", "new"), EndsWith("would overwrite the scene"));
  EXPECT_THAT(cause("./new", "new"), EndsWith("would overwrite --a"));
#ifndef _WIN32
  fs::create_symlink("new", directory / "link");
  EXPECT_THAT(cause("./new", "link"), EndsWith("would overwrite --a"));
#endif
  EXPECT_EQ(cause("new", "other"), "no error");
}

}  // namespace
}  // namespace scree::tools
