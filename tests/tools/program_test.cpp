#include "tools/program.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace scree::tools {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* header = "step,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n";

TEST_F(Program, EventsTellTheStoryOfAFall) {
  write("fall.json", R"({"steps": 180, "materials": {"clay": {}}, "bodies": [
    {"name": "floor", "motion": "static", "shape": {"type": "plane"}},
    {"name": "=gate", "motion": "static", "sensor": true, "shape": {"type": "sphere", "radius": 0.5}, "position": [0, 3, 0]},
    {"name": "ball", "shape": {"type": "sphere", "radius": 0.5}, "position": [0, 5.5, 0], "mass": 10, "material": "clay"}],
    "joints": [{"name": "thread", "type": "fixed", "bodies": [null, "ball"], "break_force": 50}]})");
  ASSERT_EQ(scree("run fall.json --events e.csv --contacts c.csv --every 90"), 0);
  std::vector<std::string> story;
  for (const std::string& row : split(read("e.csv"), '\n')) {
    const std::vector<std::string> fields = split(row + ",", ',');
    ASSERT_EQ(fields.size(), 19U) << row;
    story.push_back(fields[1] + " " + fields[3] + " " + fields[5] + fields[14]);
    if (fields[1] == "hit") {
      EXPECT_NEAR(std::stod(fields[12]), std::sqrt(2 * 9.81 * 5), 0.2);
    }
  }
  EXPECT_THAT(story,
              ElementsAre("event name_a name_bjoint_name", "joint_break  ballthread", "sensor_enter '=gate ball",
                          "sensor_leave '=gate ball", "contact_begin floor ball", "hit floor ball", "slept ball "));

  const std::vector<std::string> rows = split(read("c.csv"), '\n');
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_THAT(rows[1], StartsWith("90,0,floor,2,ball,"));
  EXPECT_THAT(rows[2], testing::EndsWith(",,clay,0,0"));
  EXPECT_EQ(split(rows[0], ',').at(21), "normal_force");
  EXPECT_NEAR(std::stod(split(rows[2], ',').at(21)), 98.1, 0.5);
}

TEST_F(Program, EventsAndContactsNameTheChildrenOfCompounds) {
  write("row.json", R"({"steps": 90, "shapes": {"cube": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}}, "bodies": [
    {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, 5, 0]},
    {"motion": "static", "shape": {"type": "compound", "children": [{"shape": "cube", "position": [5, 0, 0]},
      {"shape": "cube", "position": [0, 3, 0], "sensor": true}, {"shape": "cube"}]}}]})");
  ASSERT_EQ(scree("run row.json --events e.csv --contacts c.csv --every 90"), 0);
  std::vector<std::string> story;
  for (const std::string& row : split(read("e.csv"), '\n')) {
    const std::vector<std::string> fields = split(row + ",", ',');
    if (fields.at(1) != "slept") story.push_back(fields.at(1) + " " + fields.at(17) + " " + fields.at(18));
  }
  EXPECT_THAT(story, ElementsAre("event child_a child_b", "sensor_enter 1 0", "sensor_leave 1 0", "contact_begin 0 2",
                                 "hit 0 2"));
  EXPECT_THAT(split(read("c.csv"), '\n'),
              ElementsAre(testing::EndsWith(",child_a,child_b"), testing::EndsWith(",0,2")));
}

TEST_F(Program, ZeroStepsWriteTheStartingState) {
  ASSERT_EQ(scree("run drop.json --steps 0 --state s.csv --stats s.json"), 0);
  EXPECT_EQ(read("s.csv"),
            std::string(header) + "0,0,\"'=a,b\",0,0,0,0,0,0,1,0,0,0,0,0,0\n0,1,,0,100,0,0,0,0,1,0,0,0,0,0,0\n");
  EXPECT_EQ(nlohmann::json::parse(read("s.json")).at("step_ms_mean"), 0);
}

TEST_F(Program, EveryAddsMultiplesAndTheLastStepOnce) {
  const auto steps_written = [&](const std::string& flags) {
    EXPECT_EQ(scree("run drop.json --state s.csv " + flags), 0);
    std::string steps;
    for (const std::string& row : split(read("s.csv"), '\n')) steps += row.substr(0, row.find(',')) + " ";
    return steps;
  };
  EXPECT_EQ(steps_written(""), "step 5 5 ");
  EXPECT_EQ(steps_written("--every 2"), "step 0 0 2 2 4 4 5 5 ");
  EXPECT_EQ(steps_written("--every 2 --steps 4"), "step 0 0 2 2 4 4 ");
}

TEST_F(Program, FlagsOverrideTheScene) {
  ASSERT_EQ(scree("run drop.json --steps 1e1 --dt 1/20 --substeps 1 --state s.csv"), 0);
  const std::vector<std::string> ball = split(split(read("s.csv"), '\n').back(), ',');
  // Semi-implicit Euler falls g h² n (n + 1) / 2 in n steps.
  EXPECT_NEAR(std::stod(ball[4]), 100 - 9.81 * 0.05 * 0.05 * 55, 1e-4);
  EXPECT_NEAR(std::stod(ball[11]), -9.81 * 0.5, 1e-4);
}

TEST_F(Program, StateReadsBackToTheBitsOfTheLibrary) {
  ASSERT_EQ(scree(run_mixed_scene + "--state s.csv"), 0);
  const Scene scene = load_scene(version_1_scene);
  SceneWorld made = make_world(scene);
  for (int step = 0; step < 40; ++step) made.world.step(scene.dt, scene.substeps);
  const std::vector<std::string> rows = split(read("s.csv"), '\n');
  ASSERT_EQ(rows.size(), made.bodies().size() + 1);
  for (std::size_t id = 0; id < made.bodies().size(); ++id) {
    const std::vector<std::string> fields = split(rows[id + 1], ',');
    const auto real = [&](std::size_t column) { return std::strtof(fields.at(column).c_str(), nullptr); };
    const BodyState written{{std::stod(fields[3]), std::stod(fields[4]), std::stod(fields[5])},
                            {real(6), real(7), real(8), real(9)},
                            {real(10), real(11), real(12)},
                            {real(13), real(14), real(15)}};
    ASSERT_EQ(written, made.world.state(made.bodies()[id])) << rows[id + 1];
  }
}

TEST_F(Program, StateIsTheSameOnAnyThreadsAndInstructionSet) {
  ASSERT_EQ(scree(run_mixed_scene + "--threads 1 --state first.csv"), 0);
  for (const char* flags : {"--threads 2", "--threads 7", "--isa baseline"}) {
    ASSERT_EQ(scree(run_mixed_scene + flags + " --state other.csv"), 0);
    EXPECT_TRUE(read("first.csv") == read("other.csv")) << flags;
  }
}

TEST_F(Program, StatsAndSummaryDescribeTheRun) {
  ASSERT_EQ(scree("run drop.json --threads 3 --isa baseline --stats s.json"), 0);
  const auto stats = nlohmann::json::parse(read("s.json"));
  EXPECT_EQ(stats.at("bodies"), 2);
  EXPECT_EQ(stats.at("steps"), 5);
  EXPECT_EQ(stats.at("threads"), 3);
  EXPECT_EQ(stats.at("isa"), "baseline");
  EXPECT_GE(stats.at("step_ms_p99"), stats.at("step_ms_mean"));
  EXPECT_GE(stats.at("step_ms_mean"), stats.at("serial_ms_mean"));
  EXPECT_GT(stats.at("peak_memory_bytes"), 1'000'000);
  ASSERT_FALSE(stats.at("phase_ms").empty());

  EXPECT_THAT(read("out"), StartsWith("2 bodies, 5 steps"));
  EXPECT_THAT(read("out"), HasSubstr("3 threads"));
  EXPECT_THAT(read("out"), HasSubstr(stats.at("phase_ms").begin().key()));
  EXPECT_THAT(read("out"), HasSubstr(stats.at("state_hash").get<std::string>()));
  EXPECT_EQ(read("errors"), "") << "there is no progress bar without a terminal";
}

#ifndef _WIN32  // which has no control groups
TEST_F(Program, DefaultThreadsKeepWithinAContainersQuota) {
  // Made-up limits of one core, in both versions' forms, which only this command sees.
  const std::string limited =
      "unshare --map-root-user --mount sh -c 'mount -t tmpfs none /sys/fs/cgroup && (cd /sys/fs/cgroup && mkdir cpu && "
      "echo 9 9 >cpu.max && echo 9 >cpu/cpu.cfs_quota_us && echo 9 >cpu/cpu.cfs_period_us) && \"$@\"' sh ";
  if (wait_for(start_shell(directory, limited + "true")) != 0) GTEST_SKIP() << "this user cannot mount a folder";
  ASSERT_EQ(wait_for(start_shell(directory, limited + "'" SCREE_PROGRAM "' run drop.json -q --stats s.json")), 0);
  EXPECT_EQ(nlohmann::json::parse(read("s.json")).at("threads"), 1);
}
#endif

TEST_F(Program, TraceHoldsEachStepAndItsTasks) {
  ASSERT_EQ(scree(run_mixed_scene + "--threads 2 --trace t.json"), 0);
  const auto trace = nlohmann::json::parse(read("t.json"));
  int steps = 0;
  int tasks = 0;
  double step_start = 0;
  double step_end = 0;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    const double start = event.at("ts");
    const double end = start + event.at("dur").get<double>();
    if (event.at("tid") == 1) {
      EXPECT_EQ(event.at("args").at("step"), ++steps);
      EXPECT_NEAR(start, step_end, 1e-4);
      std::tie(step_start, step_end) = std::pair(start, end);
    } else {
      EXPECT_TRUE(start >= step_start && end <= step_end + 1e-4) << event;
      ++tasks;
    }
  }
  EXPECT_EQ(steps, 40);
  EXPECT_GT(tasks, steps);
}

TEST_F(Program, StateOnStandardOutputIsNotMixedWithTheSummary) {
  std::vector<std::string> names{"-", "out"};
#ifndef _WIN32
  names.emplace_back("/dev/stdout");
#endif
  for (const std::string& name : names) {
    ASSERT_EQ(scree("run drop.json --state " + name), 0);
    EXPECT_THAT(split(read("out"), '\n'), ElementsAre(StartsWith("step,"), StartsWith("5,0,"), StartsWith("5,1,")));
    EXPECT_THAT(read("errors"), StartsWith("2 bodies"));
  }
}

TEST_F(Program, HelpAndVersionSucceed) {
  EXPECT_EQ(scree("run --help"), 0);
  EXPECT_THAT(read("out"), HasSubstr("--state OUT.csv"));
  EXPECT_EQ(scree("--version"), 0);
  EXPECT_EQ(read("out"), "scree " SCREE_VERSION "\n");
}

TEST_F(Program, BadUsageExitsWithTwoAndNamesTheFlag) {
  EXPECT_THAT(usage_error(""), HasSubstr("Simulate a scene file"));
  EXPECT_THAT(usage_error("rnu drop.json"), HasSubstr(R"(unknown command "rnu"; did you mean "run"?)"));
  EXPECT_THAT(usage_error("run"), HasSubstr("SCENE is required"));
  EXPECT_THAT(usage_error("run drop.json --thread 2"), HasSubstr(R"(did you mean "--threads"?)"));
  EXPECT_THAT(usage_error("run drop.json --isa avx"), HasSubstr(R"(did you mean "avx2"?)"));
  EXPECT_THAT(usage_error("run drop.json --every 2"), HasSubstr("--every requires --state"));
  EXPECT_THAT(usage_error("run drop.json --checkpoint-every 2"), HasSubstr("--checkpoint-every requires --save"));
  for (const std::string flags : {"--steps -1", "--steps 2.5", "--steps 1e30", "--dt 0", "--dt nan", "--dt 1/0",
                                  "--dt 0,1", "--substeps 0", "--threads many", "--threads 99999", "--state ''",
                                  "--state --quiet", "--checkpoint-every 0", "--keep-contacts maybe"}) {
    EXPECT_THAT(usage_error("run drop.json " + flags), StartsWith("scree: " + flags.substr(0, flags.find(' ')) + ": "));
  }
}

TEST_F(Program, BadOutputsAreRefusedBeforeTheRun) {
  const std::string endless = "run drop.json --steps 1e9 ";
  EXPECT_THAT(usage_error(endless + "--state s.csv --stats none/s.json"), HasSubstr("none/s.json: cannot be written"));
  EXPECT_THAT(usage_error(endless + "--stats ./drop.json"), HasSubstr("would overwrite the scene"));
  EXPECT_THAT(usage_error(endless + "--stats a --trace a"), HasSubstr("would overwrite --stats"));
  EXPECT_THAT(usage_error(endless + "--save none/a.snap"), HasSubstr("none/a.snap: cannot be written"));
  EXPECT_THAT(usage_error(endless + "--save drop.json"), HasSubstr("would overwrite the scene"));
  EXPECT_THAT(usage_error(endless + "--save a --log a"), HasSubstr("would overwrite --log"));
  EXPECT_THAT(usage_error(endless + "--save - --log -"), HasSubstr("only one output"));
  EXPECT_THAT(usage_error(endless + "--save - --checkpoint-every 1"), HasSubstr("not a file that can be replaced"));
  EXPECT_THAT(usage_error(endless + "--vtk " + null_device), HasSubstr("it is not a directory"));
  EXPECT_THAT(usage_error(endless + "--vtk new --stats none/s.json"), HasSubstr("cannot be written"));
  EXPECT_THAT(file_names(), ElementsAre("drop.json", "errors", "out"));

  write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n");
  write("hull.json", R"({"shapes": {"a": {"type": "hull", "file": "a.obj"}}})");
  EXPECT_THAT(usage_error("run hull.json --state a.obj"), HasSubstr("would overwrite a shape"));
  write("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  write("mesh.json", R"({"shapes": {"a": {"type": "mesh", "file": "b.obj"}}})");
  EXPECT_THAT(usage_error("run mesh.json --events b.obj"), HasSubstr("would overwrite a shape"));
  EXPECT_THAT(usage_error("run mesh.json --contacts mesh.json"), HasSubstr("would overwrite the scene"));
}

TEST_F(Program, BadSceneLeavesEarlierOutputsWhole) {
  write("s.csv", "earlier");
  write("drop.json", R"({"dt": -1})");
  EXPECT_EQ(usage_error("run drop.json --state s.csv"), "scree: drop.json: dt: must be from 1e-12 to 1e+09, got -1\n");
  EXPECT_EQ(read("s.csv"), "earlier");
  EXPECT_THAT(file_names(), ElementsAre("drop.json", "errors", "out", "s.csv"));
}

TEST_F(Program, BodyThatOverflowsIsNamedAndTheRunGoesOn) {
  write("drop.json", R"({"gravity": [0, 1e18, 0], "dt": 1e9, "steps": 3, "sleep": false, "bodies": [
    {"gravity_scale": 0, "velocity": [1e-9, 0, 0], "position": [5, 0, 0], "shape": {"type": "sphere", "radius": 1}},
    {"name": "rocket", "gravity_scale": 1e18, "shape": {"type": "sphere", "radius": 1}}]})");
  ASSERT_EQ(scree("run drop.json --state s.csv --events e.csv --stats s.json"), 0);
  EXPECT_THAT(split(read("errors"), '\n'),
              ElementsAre(HasSubstr(R"(step 1: the state of body 1 ("rocket") is not finite)")));
  EXPECT_THAT(read("e.csv"), HasSubstr("\n1,set_aside,1,rocket,"));
  EXPECT_EQ(nlohmann::json::parse(read("s.json")).at("set_aside"), 1);
  const std::vector<std::string> rows = split(read("s.csv"), '\n');
  EXPECT_NEAR(std::stod(split(rows.at(1), ',').at(3)), 8, 1e-4);
  EXPECT_EQ(rows.at(2), "3,1,rocket,0,0,0,0,0,0,1,0,0,0,0,0,0");
}

#ifndef _WIN32  // which has no limit on the size of files
TEST_F(Program, FailedWriteInMidRunLeavesAllEarlierOutputsWhole) {
  write("s.csv", "earlier");
  write("s.json", "earlier");
  EXPECT_EQ(scree_within(8, run_mixed_scene + "--state s.csv --every 1 --stats s.json"), 1);
  EXPECT_THAT(read("errors"), HasSubstr("s.csv: writing failed"));
  EXPECT_EQ(read("s.csv") + read("s.json"), "earlierearlier");
  EXPECT_THAT(file_names(), ElementsAre("drop.json", "errors", "out", "s.csv", "s.json"));
}
#endif

TEST_F(Program, InterruptLeavesNoTemporaryFile) {
  write("s.csv", "earlier");
  const Child child = start("run drop.json --steps 1e9 --state s.csv");
  EXPECT_TRUE(eventually([&] { return !temporaries().empty(); }));
  send_signal(child, SIGINT);
  EXPECT_EQ(wait_for(child), -SIGINT);
  EXPECT_EQ(read("s.csv"), "earlier");
  EXPECT_THAT(file_names(), ElementsAre("drop.json", "errors", "out", "s.csv"));
}

}  // namespace
}  // namespace scree::tools
