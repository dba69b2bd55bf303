// Saving, stopping, resuming, and comparing the results.
#include <map>
#include <random>

#include "output/bytes.hpp"
#include "output/text.hpp"
#include "run/snapshot_file.hpp"
#include "scree/checkpoint.hpp"
#include "tools/program.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const fs::path data = source_directory / "tests/tools/data";

class Resume : public Program {
 protected:
  /// Flags for every CSV file, named after `stem`.
  static std::string tables(const std::string& stem) {
    std::string flags = " --every 20";
    for (const char* kind : {"state", "events", "contacts", "log"}) flags += " --" + (kind + (" " + stem + "." + kind));
    return flags;
  }

  void expect_same_tables(const std::string& a, const std::string& b) {
    for (const char* kind : {".state", ".events", ".contacts", ".log"}) {
      EXPECT_GT(split(read(a + kind), '\n').size(), 2U) << kind;
      EXPECT_TRUE(read(a + kind) == read(b + kind)) << kind;
    }
  }

  OpenScene saved() { return open_scene(directory / "a.snap", {.threads = 1}); }
  bool has(const std::string& name) { return fs::exists(directory / name); }

  /// Expects a.snap to be as an unbroken run of `run` is at its step.
  void expect_on_course(const std::string& run) {
    ASSERT_EQ(scree(run + "--state b.csv --steps " + number_text(saved().steps_done)), 0);
    EXPECT_EQ(scree("diff a.snap b.csv"), 0) << read("out");
  }

  const std::string run_pouring = "run '" + (data / "snapshot_1.json").string() + "' ";
  const std::string run_crowd = "run '" + version_1_scene.string() + "' ";
};

void expect_opens_whole(const fs::path& snapshot) {
  OpenScene scene = open_scene(snapshot, {.threads = 1});
  EXPECT_EQ(std::tuple(scene.steps_done, scene.dt, scene.substeps, scene.hit_speed), std::tuple(120, 0.0125F, 3, 2.0F));
  EXPECT_EQ(scene.names.bodies.at(1), "sleeper, \"heavy\"\né");
  EXPECT_THAT(scene.names.joints, ElementsAre("string", "glue"));
  const SceneWorld& made = scene.made;
  EXPECT_FALSE(made.world.is_awake(*made.find(1)));
  EXPECT_EQ(made.world.material(*made.find(1)).friction, 0.75F);
  EXPECT_EQ(made.emitters()[0].emitted, 60U);

  for (int step = 0; step < 120; ++step) scene.step();
  EXPECT_EQ(made.emitters()[0].emitted, 120U);
  EXPECT_EQ(made.bodies().size(), 7 + 120 - made.sinks()[0].count);
  EXPECT_EQ(made.name_of(made.bodies().back(), scene.names), "grain[119]");
  EXPECT_NEAR(made.world.position(*made.find(2)).x, 6, 1e-4);
  EXPECT_NEAR(length(made.world.position(*made.find(3)) - Position{-10, 3, 0}), 1, 0.005);
  EXPECT_NEAR(made.world.position(*made.find(4)).x, -4, 1e-4);
  EXPECT_FALSE(contains(made.world, made.joints()[1]));
}

TEST_F(Resume, Version1SnapshotOpensWhole) { expect_opens_whole(data / "version_1.snap"); }
TEST_F(Resume, Version2SnapshotOpensWhole) { expect_opens_whole(data / "version_2.snap"); }

TEST_F(Resume, RunInPiecesWritesTheFilesOfAnUnbrokenOne) {
  for (const auto& [run, piece] : {std::pair(run_pouring, 80), std::pair(run_crowd, 20)}) {
    const std::string steps = " --steps " + number_text(piece);
    ASSERT_EQ(scree(run + "--threads 1 --steps " + number_text(3 * piece) + tables("whole")), 0);
    ASSERT_EQ(scree(run + "--threads 2 --save a.snap" + steps + tables("pieces")), 0);
    for (const char* flags : {"--threads 5", "--threads 1 --isa baseline"}) {
      ASSERT_EQ(scree("run a.snap --save a.snap --append " + (flags + steps) + tables("pieces")), 0) << read("errors");
    }
    expect_same_tables("whole", "pieces");
    EXPECT_THAT(temporaries(), IsEmpty());
  }
}

TEST_F(Resume, OutputsThatStartLateChangeNothingAndMissNothing) {
  ASSERT_EQ(scree(run_pouring + "--state plain.csv"), 0);
  ASSERT_EQ(scree(run_pouring + tables("whole")), 0);
  ASSERT_EQ(scree(run_pouring + "--steps 100 --save a.snap"), 0);
  const OpenScene scene = saved();
  ASSERT_FALSE(scene.made.world.is_awake(scene.made.bodies()[1]));
  ASSERT_EQ(scree("run a.snap --steps 140 --vtk frames" + tables("late")), 0);
  EXPECT_EQ(scree("diff plain.csv late.state"), 0) << read("out");
  for (const std::string kind : {".events", ".contacts", ".log"}) {
    const std::string whole = read("whole" + kind);
    const std::string late = read("late" + kind);
    std::size_t tail = std::string::npos;
    for (int step = 120; step < 200 && tail == std::string::npos; ++step)
      tail = whole.find("\n" + std::to_string(step) + ",");
    ASSERT_NE(tail, std::string::npos) << kind;
    EXPECT_TRUE(late.ends_with(whole.substr(tail))) << kind;
  }
  // The first row's loads are not means, since no log was kept before it.
  const auto before_loads = [&](const std::string& name) {
    std::vector<std::string> cells = split(read(name).substr(read(name).find("\n100,")), ',');
    cells.resize(17);
    return cells;
  };
  EXPECT_EQ(before_loads("late.log"), before_loads("whole.log"));
}

TEST_F(Resume, SnapshotWithoutContactsIsNotWokenUnasked) {
  ASSERT_EQ(scree(run_pouring + "--steps 100 --save a.snap --keep-contacts no"), 0);
  ASSERT_EQ(scree("run a.snap --steps 50 --save a.snap"), 0);
  expect_on_course(run_pouring);
  EXPECT_THAT(usage_error("run a.snap --steps 1 --log l.csv"), HasSubstr("add --keep-contacts yes"));
  ASSERT_EQ(scree("run a.snap --steps 1 --events e.csv --keep-contacts yes"), 0);
  EXPECT_THAT(read("e.csv"), HasSubstr("151,contact_begin,0,floor,1,"));
}

TEST_F(Resume, CheckpointsExtendTheVtkListsInPlace) {
  ASSERT_EQ(scree("run drop.json --steps 30 --vtk whole"), 0);
  const Child child = start("run drop.json --steps 2000 --vtk pieces --save a.snap --checkpoint-every 2");
  // A second name for the file sees it grow only if it is never replaced.
  ASSERT_TRUE(eventually([&] { return fs::exists(directory / "pieces/bodies.pvd"); }));
  fs::create_hard_link(directory / "pieces/bodies.pvd", directory / "link");
  EXPECT_TRUE(eventually([&] { return fs::exists(directory / "pieces/bodies_000040.vtp"); }));
  send_signal(child, SIGINT);
  wait_for(child);
  EXPECT_EQ(read("link"), read("pieces/bodies.pvd"));

  ASSERT_EQ(scree("run drop.json --steps 30 --vtk pieces --save a.snap --checkpoint-every 4"), 0);
  for (const std::string name : {"bodies.pvd", "contacts.pvd", "scenery.pvd", "kinematic.pvd"}) {
    EXPECT_EQ(read("pieces/" + name), read("whole/" + name));
  }
}

TEST_F(Resume, StepsCountOnAndFlagsAreRemembered) {
  ASSERT_EQ(scree("run drop.json --steps 0 --dt 1/20 --substeps 1 --save start"), 0);
  ASSERT_EQ(scree("run start --save a.snap"), 0);
  ASSERT_EQ(scree("run a.snap --state s.csv"), 0);
  EXPECT_THAT(read("errors"), HasSubstr("its run is finished"));
  EXPECT_THAT(read("s.csv"), HasSubstr("\n5,0,\"'=a,b\","));

  ASSERT_EQ(scree("run a.snap --steps 5 --every 4 --state s.csv"), 0);
  const std::vector<std::string> rows = split(read("s.csv"), '\n');
  ASSERT_THAT(rows, ElementsAre(StartsWith("step"), StartsWith("8,0"), StartsWith("8,1"), StartsWith("10,0"),
                                StartsWith("10,1")));
  EXPECT_NEAR(std::stod(split(rows.back(), ',')[4]), 100 - 9.81 * 0.05 * 0.05 * 55, 1e-4);
}

TEST_F(Resume, SignalSavesAndFinishesTheOutputs) {
#ifdef _WIN32  // which has one exit status for both
  const std::map<int, int> statuses{{SIGINT, -SIGINT}, {SIGTERM, -SIGINT}};
#else
  const std::map<int, int> statuses{{SIGINT, -SIGINT}, {SIGTERM, -SIGTERM}, {SIGHUP, -SIGHUP}};
#endif
  for (const auto& [signal, status] : statuses) {
    fs::remove(directory / "a.snap");
    const Child child = start(run_pouring + "--steps 1e9 --save a.snap --checkpoint-every 7 --state s.csv");
    EXPECT_TRUE(eventually([&] { return has("a.snap"); }));
    send_signal(child, signal);
    ASSERT_EQ(wait_for(child), status);
    const OpenScene scene = saved();
    EXPECT_EQ(scene.steps_done + scene.steps_left, 1'000'000'000);
    EXPECT_THAT(read("errors"), HasSubstr("stopped at step " + number_text(scene.steps_done) + " "));
    EXPECT_EQ(scree("diff a.snap s.csv"), 0);
    EXPECT_THAT(temporaries(), IsEmpty());
    expect_on_course(run_pouring);
  }
}

/// A run that stalls, since nothing reads the pipe that it writes to.
class StalledRun : public Resume {
 protected:
  void SetUp() override {
    Resume::SetUp();
    pipe.emplace(directory);
    write("crowd.json", R"({"fill": [{"count": 8000, "shape": {"type": "sphere", "radius": 0.5},
                                      "region": {"min": [0, 0, 0], "max": [40, 40, 40]}}]})");
    write("a.snap", "earlier");
    child = start("run crowd.json --save a.snap --state '" + pipe->name() + "' --every 1 --log l.csv --vtk frames");
    EXPECT_TRUE(eventually([&] { return pipe->take_byte(); }));
    send_signal(child, SIGINT);
    EXPECT_TRUE(eventually([&] { return !read("errors").empty(); }));
  }

  std::optional<Pipe> pipe;
  Child child = 0;
};

TEST_F(StalledRun, SecondInterruptQuitsAndLeavesTheLastSnapshot) {
  std::optional<int> status;
  EXPECT_TRUE(eventually([&] {
    send_signal(child, SIGINT);
    status = status_of(child);
    return status.has_value();
  }));
  pipe.reset();
  EXPECT_EQ(status, -SIGINT);
  EXPECT_EQ(read("a.snap"), "earlier");
  EXPECT_THAT(temporaries(), IsEmpty());
  EXPECT_TRUE(fs::is_empty(directory / "frames"));
}

TEST_F(StalledRun, InterruptSavesThoughItBrokeAPipe) {
  pipe.reset();
  EXPECT_EQ(wait_for(child), 1);
  EXPECT_EQ(saved().steps_left, 300);
}

TEST_F(Resume, KillInMidWriteLosesNothingUpToTheLastCheckpoint) {
  const Child child = start(run_crowd + "--steps 60 --save a.snap --checkpoint-every 2" + tables("killed"));
  // After the first checkpoint, the only temporary file is the next snapshot. The run is halted while we look.
  const auto is_in_mid_write = [&] {
    if (!has("a.snap") || temporaries().empty()) return false;
    halt(child);
    if (!temporaries().empty()) return true;
    carry_on(child);
    return false;
  };
  ASSERT_TRUE(eventually(is_in_mid_write));
  kill_outright(child);
  EXPECT_LT(saved().steps_done, 60);
  std::ofstream(directory / "killed.log", std::ios::app) << "1";  // half a row

  ASSERT_EQ(scree("run a.snap --append" + tables("killed")), 0) << read("errors");
  ASSERT_EQ(scree(run_crowd + "--steps 60" + tables("whole")), 0);
  expect_same_tables("whole", "killed");
}

#ifndef _WIN32  // which has no limit on the size of files
TEST_F(Resume, SnapshotThatOutgrowsTheDiskLeavesTheLastOneAndItsLog) {
  // The snapshot grows as bodies are poured.
  ASSERT_EQ(scree(run_pouring + "--steps 60 --save a.snap --log l.csv --every 10"), 0);
  const std::uintmax_t blocks = fs::file_size(directory / "a.snap") / 512 + 1;
  ASSERT_EQ(scree_within(blocks, run_pouring + "--save a.snap --checkpoint-every 20 --log l.csv --every 10"), 1);
  EXPECT_THAT(read("errors"), StartsWith("scree: a.snap: writing failed: "));
  EXPECT_THAT(temporaries(), IsEmpty());
  EXPECT_GE(saved().steps_done, 60);
  EXPECT_THAT(split(read("l.csv"), '\n').back(), StartsWith(number_text(saved().steps_done) + ","));
  expect_on_course(run_pouring);
}
#endif

TEST_F(Resume, DamagedAndNewerFilesAreRefusedByName) {
  ASSERT_EQ(scree(run_pouring + "--steps 30 --save a.snap"), 0);
  const std::string whole = read("a.snap");
  const auto cause = [&](const std::string& bytes) {
    write("bad.snap", bytes);
    std::string message = usage_error("run bad.snap --save bad.snap");
    EXPECT_THAT(message, StartsWith("scree: bad.snap: "));
    EXPECT_TRUE(read("bad.snap") == bytes);
    return message;
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 10; ++trial) {
    std::string bytes = whole;
    bytes[trial == 0 ? 0 : random() % bytes.size()] ^= 0x10;
    cause(bytes);
    cause(whole.substr(0, trial == 0 ? 0 : random() % whole.size()));
  }
  EXPECT_THAT(cause(std::string(whole).replace(checkpoint_signature.size(), 1, "\x03")), HasSubstr("newer"));

  // With a good checksum.
  const Checkpoint good = load_checkpoint(directory / "a.snap", {.threads = 1});
  const auto with_attachment = [&](const std::string& attachment) {
    std::ostringstream stream;
    write_checkpoint(stream, good.world, {.attachment = attachment});
    return stream.str();
  };
  const auto with = [&](std::size_t offset, auto value) {
    std::string bytes;
    append_bytes(bytes, value);
    return with_attachment(std::string(good.attachment).replace(offset, bytes.size(), bytes));
  };
  EXPECT_THAT(cause(with(10, std::uint32_t{3})), HasSubstr("needs a newer Scree"));
  EXPECT_THAT(cause(with(15, std::int64_t{-1})), HasSubstr("the steps done as -1"));
  EXPECT_THAT(cause(with(42, std::numeric_limits<float>::quiet_NaN())), HasSubstr("dt as nan"));
  EXPECT_THAT(cause(with(57, std::uint32_t{0x7FFFFFFF})), HasSubstr("cut short"));
  for (std::size_t size = 10; size < good.attachment.size(); size += 37) {
    cause(with_attachment(good.attachment.substr(0, size)));
  }
}

TEST_F(Resume, CheckpointOfTheLibraryRunsWithDefaults) {
  save_checkpoint(directory / "bare", make_world(load_scene(directory / "drop.json")).world, {.attachment = "mine"});
  ASSERT_EQ(scree("run bare --state s.csv"), 0);
  EXPECT_THAT(read("errors"), HasSubstr("bare: holds a world and no record of a run"));
  EXPECT_THAT(read("s.csv"), HasSubstr("\n300,1,,"));
}

class Diff : public Program {
 protected:
  /// The exit status, and then what it said.
  std::string diff(const std::string& files) {
    const int status = scree("diff " + files);
    return number_text(status) + " " + read("out") + read("errors");
  }

  /// Each row gives step, id, name and x.
  void write_states(const char* name, std::initializer_list<std::string> rows) {
    std::string text = "step,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\r\n";
    for (const std::string& row : rows) text += row + ",0,0,0,0,0,1,0,0,0,0,0,0\r\n";
    write(name, text);
  }
};

TEST_F(Diff, NamesTheFirstStepBodyAndField) {
  write_states("a", {"0,0,,1", "2,0,,1", "2,3,\"a,\"\"\nb\",0.1", "2,4,,0", "4,0,,7"});
  write_states("b", {"0,0,,1.0", "1,0,,5", "2,0,,1", "2,3,,0.10000000000000002", "2,4,,-0", "4,0,,8"});
  EXPECT_EQ(diff("a b"), R"(1 step 2, body 3 ("a,\"\nb"): x is 0.1 in a and 0.10000000000000002 in b)"
                         "\nThat step differs in 2 of 3 bodies. Before it, the states are the same at step 0.\n");
  EXPECT_EQ(diff("a a"), "0 The states are the same at 3 steps, up to step 4.\n");
  write_states("c", {"2,0,,1", "2,4,,0"});
  EXPECT_THAT(diff("c b"), StartsWith("1 step 2, body 3: is only in b\n"));
}

TEST_F(Diff, RunsThatEndApartAreNotTheSame) {
  write_states("a", {"0,0,,1", "1,0,,1", "2,0,,1"});
  write_states("short", {"0,0,,1"});
  write_states("late", {"2,0,,1"});
  write_states("empty", {});
  EXPECT_EQ(diff("a late"), "0 The states are the same at step 2.\n");
  EXPECT_EQ(diff("a short"), "1 The states are the same at step 0, but a ends at step 2 and short ends at step 0.\n");
  EXPECT_EQ(diff("short late"), "1 No step is in both: short ends at step 0, and late ends at step 2.\n");
  EXPECT_THAT(diff("empty a"), StartsWith("1 No step is in both: empty has no bodies"));
}

TEST_F(Diff, SnapshotsAlsoGiveWhatWillMakeThemPart) {
  ASSERT_EQ(scree("run drop.json --every 1 --state s.csv"), 0);
  ASSERT_EQ(scree("run drop.json --steps 3 --save a"), 0);
  EXPECT_EQ(diff("a s.csv"), "0 The states are the same at step 3.\n");
  ASSERT_EQ(scree("run a --steps 0 --dt 0.2 --save b"), 0);
  EXPECT_EQ(diff("a b"), "1 The states are the same at step 3, but dt is 0.1 in a and 0.2 in b.\n");

  OpenScene scene = open_scene(directory / "a");
  scene.made.world.set_material(scene.made.bodies()[1], {.friction = 0.7F});
  save_scene(directory / "b", scene);
  EXPECT_THAT(diff("a b"), StartsWith("1 step 3, body 1: friction is 0.6 in a and 0.7 in b\n"));
}

TEST_F(Diff, BadFilesAreNamedWithTheirRow) {
  write_states("a", {"0,0,,1", "0,1,,1"});
  const auto cause = [&](std::initializer_list<std::string> rows) {
    write_states("b", rows);
    return diff("a b");
  };
  EXPECT_EQ(cause({"0,0,\"\n\",1", "0,1,,one"}), "2 scree: b: row 3: x: cannot be \"one\"\n");
  EXPECT_EQ(cause({"0,0,1"}), "2 scree: b: row 2: has 15 fields, not 16\n");
  EXPECT_THAT(cause({"0,0,,1", "0,0,,1"}), StartsWith("2 scree: b: row 3: rows must ascend"));
  EXPECT_THAT(diff("a drop.json"), StartsWith("2 scree: drop.json: is neither a snapshot nor a --state file"));
  EXPECT_THAT(diff("none a"), StartsWith("2 scree: none: cannot be read"));
#ifndef _WIN32
  EXPECT_THAT(diff("a /dev/zero"), HasSubstr("line 1, column 1: a zero byte"));
#endif
}

}  // namespace
}  // namespace scree::tools
