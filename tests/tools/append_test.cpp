// Which earlier files --append carries on, and that it leaves all others alone.
#include "tools/program.hpp"

namespace scree::tools {
namespace {

using testing::HasSubstr;

class Append : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    // They differ in nothing that a header or a name would show.
    for (const auto& [name, height] : {std::pair("mine.json", "0.6"), std::pair("other.json", "0.7")}) {
      write(name, R"({"bodies": [{"motion": "static", "shape": {"type": "plane"}},
        {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, )" +
                      std::string(height) + ", 0]}]}");
    }
  }

  std::string refusal_of(const std::string& snapshot, const std::string& flag) {
    const std::string before = read("f.csv");
    std::string message = usage_error("run " + snapshot + " --steps 1 --append " + flag + " f.csv");
    EXPECT_EQ(read("f.csv"), before);
    return message;
  }

  const std::vector<std::string> flags{"--every 7 --log", "--every 7 --state", "--every 7 --contacts", "--events"};
};

TEST_F(Append, AGapIsRefused) {
  for (const std::string& flag : flags) {
    ASSERT_EQ(scree("run mine.json --steps 20 --save a.snap " + flag + " f.csv"), 0);
    ASSERT_EQ(scree("run a.snap --steps 60 --save a.snap"), 0);
    EXPECT_THAT(refusal_of("a.snap", flag), HasSubstr("the snapshot is at step 80, so it would have a gap"));
  }
}

TEST_F(Append, RowsThatWereCutOutAreNoticed) {
  ASSERT_EQ(scree("run mine.json --steps 20 --save a.snap --log f.csv"), 0);
  const std::string log = read("f.csv");
  write("f.csv", log.substr(0, log.find("\n5,")) + log.substr(log.find("\n9,")));
  EXPECT_THAT(refusal_of("a.snap", "--log"), HasSubstr("not known to be from the run"));
}

TEST_F(Append, AnotherScenesFileIsRefused) {
  for (const std::string& flag : flags) {
    ASSERT_EQ(scree("run other.json --steps 90 " + flag + " f.csv"), 0);
    for (const std::string& saved :
         {"--steps 21 " + flag + " own.csv", std::string("--steps 21"), "--steps 1 " + flag + " own.csv"}) {
      ASSERT_EQ(scree("run mine.json --save a.snap " + saved), 0);
      EXPECT_THAT(refusal_of("a.snap", flag), HasSubstr("--append: f.csv: ")) << saved;
    }
  }
}

TEST_F(Append, AFileWithTheSnapshotsOwnFrameIsCarriedOn) {
  ASSERT_EQ(scree("run mine.json --steps 40 --log whole.csv"), 0);
  ASSERT_EQ(scree("run mine.json --steps 30 --log f.csv"), 0);
  ASSERT_EQ(scree("run mine.json --steps 20 --save a.snap"), 0);
  ASSERT_EQ(scree("run a.snap --steps 20 --append --log f.csv"), 0) << read("errors");
  EXPECT_EQ(read("f.csv"), read("whole.csv"));
}

TEST_F(Append, OtherLineEndsAndADamagedTailDoNoHarm) {
  ASSERT_EQ(scree("run drop.json --steps 4 --every 1 --state whole.csv"), 0);
  for (const std::string& tail : {std::string("3,0,\"'=\xC3"), std::string(9, '\0') + "\n"}) {
    ASSERT_EQ(scree("run drop.json --steps 2 --every 1 --state f.csv --save a.snap"), 0);
    std::string saved = "\xEF\xBB\xBF";
    for (const std::string& line : split(read("f.csv"), '\n')) saved += line + "\r\n";
    write("f.csv", saved + tail);
    ASSERT_EQ(scree("run a.snap --steps 2 --every 1 --append --state f.csv"), 0) << read("errors");
    EXPECT_EQ(read("f.csv"), read("whole.csv"));
  }
}

TEST_F(Append, AVersion1SnapshotCarriesOnItsFiles) {
  const std::string run = "run '" + (source_directory / "tests/tools/data/version_1.snap").string() + "' ";
  ASSERT_EQ(scree(run + "--steps 0 --state s.csv --events e.csv"), 0);
  EXPECT_EQ(scree(run + "--steps 5 --state s.csv --events e.csv --append"), 0) << read("errors");
}

TEST_F(Append, OtherColumnsAndAFreshSceneAreRefused) {
  ASSERT_EQ(scree("run mine.json --steps 5 --save a.snap --log f.csv"), 0);
  EXPECT_THAT(refusal_of("a.snap", "--state"), HasSubstr("f.csv: its columns are not"));
  EXPECT_THAT(refusal_of("mine.json", "--log"), HasSubstr("the scene is not a snapshot"));
}

}  // namespace
}  // namespace scree::tools
