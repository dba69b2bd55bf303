// One output's trouble costs nothing else, and no output destroys another file.
#include "run/open_scene.hpp"
#include "tools/program.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;
using NothingLost = Program;

TEST_F(NothingLost, ARefusedStepSparesTheRunBeforeIt) {
  write("fast.json", R"({"steps": 10,
    "timeline": [{"time": 0.1, "body": 0, "trajectory": {"frequency": 2e4, "amplitude": [0, 1e-6, 0]}}],
    "bodies": [{"motion": "kinematic", "shape": {"type": "sphere", "radius": 1}}]})");
  EXPECT_EQ(scree("run fast.json --save a.snap --log l.csv"), 2);
  EXPECT_THAT(read("errors"), HasSubstr("fast.json: step 7: dt: is too long for a trajectory"));
  EXPECT_EQ(split(read("l.csv"), '\n').size(), 8U);
  EXPECT_EQ(scree("run a.snap --dt 0.001"), 0);
}

TEST_F(NothingLost, TheSeriesOverwritesNoOtherFileOfTheRun) {
  fs::create_directory(directory / "frames");
#ifdef _WIN32
  const char* const by_another_name = "--stats FRAMES/scenery_000000_1.vtp";
#else
  const char* const by_another_name = "--stats link/scenery_000000_1.vtp";
  fs::create_directory_symlink("frames", directory / "link");
#endif
  for (const std::string flag : {"--log frames/bodies.pvd", "--save frames/bodies_000003.vtp", by_another_name})
    EXPECT_THAT(usage_error("run drop.json --vtk frames/ " + flag), HasSubstr("would overwrite " + flag.substr(0, 5)));
  ASSERT_EQ(scree("run drop.json --vtk frames --log frames/log.csv --save frames/bodies.snap"), 0);
  EXPECT_THAT(read("frames/log.csv"), StartsWith("step,time"));

  fs::remove(directory / "frames/contacts.pvd");
  fs::create_directory(directory / "frames/contacts.pvd");
  EXPECT_THAT(usage_error("run drop.json --vtk frames"), HasSubstr("contacts.pvd: cannot be written"));
}

#ifndef _WIN32  // which has no /dev, mounted files or modes, and where links need a privilege
TEST_F(NothingLost, AnOutputThatFailsAtTheEndSparesTheSnapshotAndTheOthers) {
  // The state of this scene outgrows a buffer, so it fails as it is written. The statistics fail as they are closed.
  for (const std::string full : {"--stats /dev/full", "--state /dev/full", "--stats /dev/full --state /dev/full"}) {
    EXPECT_EQ(scree("run '" + version_1_scene.string() + "' --steps 2 --save a.snap --log l.csv " + full), 1);
    EXPECT_EQ(split(read("errors"), '\n').back(), "scree: /dev/full: writing failed: No space left on device");
    EXPECT_EQ(open_scene(directory / "a.snap").steps_done, 2);
    EXPECT_EQ(split(read("l.csv"), '\n').size(), 4U);
    for (const char* name : {"a.snap", "l.csv"}) fs::remove(directory / name);
  }
}

TEST_F(NothingLost, ASnapshotThatFailsAtTheEndSparesTheOutputs) {
  EXPECT_EQ(scree("run drop.json --save /dev/full --state s.csv"), 1);
  EXPECT_THAT(read("s.csv"), HasSubstr("\n5,1,"));
}

TEST_F(NothingLost, AMountedFileIsRefusedBeforeTheRun) {
  write("s.csv", "");
  write("host.csv", "earlier");
  const std::string mounted = "unshare --map-root-user --mount sh -c 'mount --bind host.csv s.csv && \"$@\"' sh ";
  if (wait_for(start_shell(directory, mounted + "true")) != 0) GTEST_SKIP() << "this user cannot mount a file";
  EXPECT_EQ(wait_for(start_shell(directory, mounted + "'" SCREE_PROGRAM "' run drop.json --state s.csv 2>errors")), 2);
  EXPECT_THAT(read("errors"), HasSubstr("mount its directory instead"));
  EXPECT_EQ(read("host.csv"), "earlier");
}

TEST_F(NothingLost, ADescriptorIsWrittenFromWhereItStands) {
  fs::create_symlink("/dev/fd/3", directory / "link");
  for (const std::string name : {"/dev/fd/3", "/proc/self/fd/3", "link"}) {
    write("all.csv", "earlier\n");
    ASSERT_EQ(scree("run drop.json --state " + name + " 3>>all.csv"), 0) << read("errors");
    EXPECT_THAT(read("all.csv"), StartsWith("earlier\nstep,id,"));
  }
  EXPECT_THAT(usage_error("run drop.json --state /dev/fd/3 3<all.csv"), HasSubstr("not open for writing"));
  EXPECT_THAT(usage_error("run drop.json --state s.csv --log /dev/fd/3 3>&-"), HasSubstr("it is not open"));
}

TEST_F(NothingLost, EveryReplacedFileKeepsItsLinkAndItsMode) {
  constexpr fs::perms private_mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::create_directory(directory / "frames");
  const std::array names{"s.csv", "a.snap", "frames/bodies.pvd"};
  for (const std::string name : names) {
    fs::permissions(write(name + ".real", "earlier"), private_mode);
    fs::create_symlink(directory / (name + ".real"), directory / name);
  }
  ASSERT_EQ(scree("run drop.json --state s.csv --save a.snap --vtk frames"), 0);
  for (const std::string name : names) {
    EXPECT_TRUE(fs::is_symlink(directory / name)) << name;
    EXPECT_NE(read(name), "earlier") << name;
    EXPECT_EQ(fs::status(directory / name).permissions(), private_mode) << name;
  }
}
#endif

}  // namespace
}  // namespace scree::tools
