// Timelines, equipment and regions in scene files, and what the log and the table say of them.
#include <numbers>

#include "run/snapshot_file.hpp"
#include "tools/log.hpp"

namespace scree::tools {
namespace {

using Equipment = Log;

const std::string busy_scene = R"({"steps": 24,
  "materials": {"glass": {"friction": 0.4, "restitution": 0.5}},
  "shapes": {"plate": {"type": "box", "half_extents": [0.02, 0.001, 0.02]}},
  "bodies": [
    {"name": "tray", "motion": "kinematic", "shape": "plate", "position": [0, -0.03, 0],
     "trajectory": {"frequency": 50, "amplitude": [0, 0.0002, 0]}},
    {"name": "gate", "motion": "static", "shape": "plate"},
    {"name": "wheel", "shape": "plate", "position": [1, 0, 0]}],
  "joints": [{"name": "axle", "type": "hinge", "bodies": [null, "wheel"], "anchor": [1, 0, 0], "axis": [0, 1, 0]}],
  "fill": [{"count": 12, "diameter": 0.003, "material": "glass",
            "region": {"min": [-0.006, 0.001, -0.006], "max": [0.006, 0.009, 0.006]}}],
  "regions": [{"name": "gap", "region": {"min": [-1, -0.015, -1], "max": [0.5, -0.01, 1]}}],
  "timeline": [
    {"time": 0.35, "body": "lid", "hold_force": {"force": [0, -0.02, 0], "max_speed": 0.1}},
    {"time": 0.1, "remove": "gate"},
    {"time": 0.15, "joint": "axle", "motor": {"velocity": 3, "max_force": 1}},
    {"time": 0.25, "add": {"name": "lid", "shape": "plate", "position": [0, -0.02, 0], "material": "glass",
                           "hold_force": {"force": [0, -0.01, 0], "max_speed": 0.1}}},
    {"time": 0.3, "body": "tray", "trajectory": {"keyframes": [{"time": 0.05, "position": [0.001, -0.03, 0]}]}},
    {"time": 0.3, "gravity": [0, -5, 0]}]})";

TEST_F(Equipment, ChangesComeAtTheNearestStepInOrderOfTime) {
  SceneWorld made = make_world(load(R"({"gravity": [0, 0, 0], "shapes": {"ball": {"type": "sphere", "radius": 0.1}},
    "bodies": [{"name": "a", "shape": "ball", "mass": 2, "torque": [0, 0, 0.008]}, {"shape": "ball", "position": [0, 0, 9]}],
    "timeline": [{"time": 3, "gravity": [0, -1, 0]}, {"time": 1, "body": "a", "velocity": [1, 0, 0]},
                 {"time": 2, "body": "a", "force": [4, 0, 0]}, {"time": 2.5, "body": 0, "force": [0, 0, 0]},
                 {"time": 1, "remove": 1}, {"time": 2, "add": {"name": "b", "shape": "ball", "position": [0, 0, 5]}},
                 {"time": 2.5, "remove": "b"}, {"time": 3, "add": {"name": "b", "shape": "ball", "position": [0, 0, 7]}},
                 {"time": 3.5, "body": "b", "velocity": [0, 0, 2]}]})"),
                               {.threads = 1});
  for (int step = 0; step < 400; ++step) {
    made.step(0.01F);
    EXPECT_EQ(made.find(1).has_value(), step < 100);
    EXPECT_EQ(made.find(2).has_value(), step >= 200 && step < 250);
  }
  const BodyId a = *made.find(0);
  EXPECT_LT(length(made.world.velocity(a) - Vec3{2, -1, 0}), 1e-4);
  EXPECT_NEAR(made.world.angular_velocity(a).z, 4, 1e-3);
  EXPECT_EQ(made.name_of(*made.find(3), {}), "b");
  EXPECT_NEAR(made.world.position(*made.find(3)).z, 8, 1e-5);
}

TEST_F(Equipment, ARunThatIsResumedAtEveryStepHasTheRowsOfAnUnbrokenOne) {
  const std::vector<Row> rows = log_of(busy_scene, "--every 4 --state whole.csv --threads 1");
  EXPECT_NEAR(rows.back().at("lid.fy"), 0.0125, 0.0076);
  EXPECT_TRUE(rows[1].contains("gate.fy") && !rows[2].contains("gate.fy") && !rows[3].contains("lid.fy"));
  double passed = 0;
  for (const Row& row : rows) passed += row.at("gap.flow_y") * 4 / 60;
  EXPECT_NEAR(passed / (1000 * std::numbers::pi / 6 * 27e-9), -12, 1e-3);

  const std::string flags = " --steps 1 --every 4 --save s.snap --log parts.csv --threads 2";
  ASSERT_EQ(scree("run scene.json" + flags), 0) << read("errors");
  for (int step = 1; step < 24; ++step) ASSERT_EQ(scree("run s.snap --append" + flags), 0) << read("errors");
  const std::vector<std::string> lines = split(read("parts.csv"), '\n');
  ASSERT_EQ(lines.size(), 26U);
  EXPECT_THAT(split(read("l.csv"), '\n'), testing::IsSubsetOf(lines));
  ASSERT_EQ(scree("run s.snap --steps 0 --state end.csv"), 0);
  EXPECT_THAT(split(read("end.csv"), '\n'), testing::IsSubsetOf(split(read("whole.csv"), '\n')));
  const OpenScene ended = open_snapshot(directory / "s.snap", {.threads = 1});
  EXPECT_NEAR(ended.made.world.angular_velocity(*ended.made.find(2)).y, 3, 1e-3);
}

// Beads bounce, a shot is cast along its path, islands are refined, and in the end all sleep.
TEST_F(Equipment, AMeanLoadIsTheImpulseOverItsIntervalDividedByItsLength) {
  const std::vector<Row> rows = log_of(R"({"steps": 140,
    "bodies": [{"name": "floor", "motion": "static", "shape": {"type": "plane"}},
      {"shape": {"type": "sphere", "radius": 0.001}, "position": [1, 2, 0], "velocity": [0, -30, 0], "restitution": 0.1}],
    "fill": [{"count": 60, "diameter": 0.003, "restitution": 0.6, "rolling_friction": 0.3,
              "region": {"min": [-0.006, 0, -0.006], "max": [0.006, 0.05, 0.006]}}]})",
                                       "--every 7");
  const double weight = 9.81 * 1000 * std::numbers::pi / 6 * (60 * 27e-9 + 8e-9);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double gained = (rows[i].at("py") - rows[i - 1].at("py")) / (rows[i].at("time") - rows[i - 1].at("time"));
    EXPECT_NEAR(-rows[i].at("floor.fy"), weight + gained, 2e-3 * weight) << i;
  }
  EXPECT_EQ(rows.back().at("awake"), 0);
}

TEST_F(Equipment, ATableReloadsByItself) {
  write("scene.json", R"({"steps": 3, "materials": {"=glass, dry": {"friction": 0.25, "restitution": 0.5}},
    "bodies": [{"motion": "static", "shape": {"type": "plane"}}],
    "fill": [{"name": "g", "count": 24, "density": 2500, "orientation": "random", "velocity_spread": 1,
      "diameter": {"distribution": "uniform", "min": 0.002, "max": 0.004}, "region": {"min": [0, 1, 0], "max": [1, 2, 1]},
      "mix": [{"material": "=glass, dry"}, {"shape": {"type": "box", "half_extents": [1, 2, 3]}, "rolling_friction": 0.1},
              {"shape": {"type": "cone", "radius": 1, "half_height": 2}},
              {"shape": {"type": "ellipsoid", "radii": [1, 2, 3]}}]}]})");
  ASSERT_EQ(scree("run scene.json --table a.csv"), 0) << read("errors");
  write("alone.json", R"({"tables": [{"file": "a.csv"}]})");
  ASSERT_EQ(scree("run alone.json --steps 0 --table b.csv"), 0);
  EXPECT_EQ(read("errors"), "");
  const std::vector<std::string> first = split(read("a.csv"), '\n');
  const std::vector<std::string> second = split(read("b.csv"), '\n');
  ASSERT_EQ(first.size(), 25U);
  ASSERT_EQ(second.size(), 25U);
  EXPECT_THAT(first[0], testing::StartsWith("step,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,shape,radius,"));
  EXPECT_THAT(read("a.csv"), testing::HasSubstr(R"("'=glass, dry",0.25,0.5,0)"));
  for (std::size_t i = 1; i < first.size(); ++i)
    EXPECT_EQ(first[i].substr(first[i].find("g[")), second[i].substr(second[i].find("g[")));
}

TEST_F(Equipment, BadChangesAreRefusedBeforeTheRunStarts) {
  const auto with = [&](const std::string& changes) {
    return refusal(R"({"shapes": {"ball": {"type": "sphere", "radius": 1}}, "timeline": [)" + changes + R"(],
      "bodies": [{"name": "gate", "motion": "static", "shape": "ball"}, {"name": "ball", "shape": "ball"}],
      "joints": [{"type": "fixed", "bodies": [null, "ball"]}]})");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"time": 1, "remove": "gat"})", R"(timeline[0].remove: no body is named "gat"; did you mean "gate"?)"},
      {R"({"time": 1, "remov": "gate"})", "timeline[0].remov: unknown key"},
      {R"({"time": -1, "remove": "gate"})", "timeline[0].time: "},
      {R"({"time": 1, "remove": 0, "gravity": [0, 0, 0]})", "timeline[0]: must have exactly one of"},
      {R"({"time": 2, "remove": 0}, {"time": 1, "remove": "gate"})", "timeline[0].remove: timeline[1] has removed it"},
      {R"({"time": 1, "body": "gate"})", "timeline[0]: changes nothing"},
      {R"({"time": 1, "body": "gate", "velocity": [1, 0, 0]})", "timeline[0].velocity: "},
      {R"({"time": 1, "body": "gate", "force": [1, 0, 0]})", "timeline[0].force: the body must be dynamic"},
      {R"({"time": 1, "body": "ball", "trajectory": {}})", "timeline[0].trajectory: the body must be kinematic"},
      {R"({"time": 1, "body": "ball", "hold_force": {"force": [1, 0, 0]}})", "timeline[0].hold_force"},
      {R"({"time": 1, "joint": 0, "motor": {"max_force": 1}})", "timeline[0]."},
      {R"({"time": 1, "add": {"shape": {"type": "plane"}}})", "timeline[0].add.motion: "},
      {R"({"time": 1, "add": {"name": "gate", "shape": "ball"}})", "timeline[0].add.name: "}};
  for (const auto& [changes, start] : cases) EXPECT_THAT(with(changes), testing::StartsWith(start));
}

// Beverloo's law, with his constants 0.58 and 1.5 and the cone's factor of Rose and Tanaka, is good to about a fifth.
TEST_F(Equipment, TheSiloOfTheManualDischargesAsBeverlooSays) {
  std::filesystem::copy_file(source_directory / "examples/silo.stl", directory / "silo.stl");
  const std::vector<Row> rows = log_of(read(source_directory / "examples/silo.json"), "--every 6");
  const Row& full = rows.at(8);
  const double mass = full.at("bead.emitted_mass");
  EXPECT_EQ(full.at("bead.emitted"), 1000);
  EXPECT_NEAR(-(full.at("silo.fy") + full.at("gate.fy")) / (mass * 9.81), 1, 0.01);
  EXPECT_NEAR(full.at("bed.solid_fraction"), 0.61, 0.03);
  const double flow = -(rows.at(10).at("outlet.flow_y") + rows.at(11).at("outlet.flow_y")) / 2;
  const double law = 0.58 * 0.58 * 2500 * std::sqrt(9.81) * std::pow(0.02 - 1.5 * 0.0035, 2.5) *
                     std::pow(std::tan(std::numbers::pi / 6), -0.35);
  EXPECT_NEAR(flow / law, 1, 0.25);
  double passed = 0;
  for (const Row& row : rows) passed -= row.at("outlet.flow_y") / 10;
  EXPECT_NEAR(passed / mass, 1, 1e-4);
  EXPECT_EQ(rows.back().at("scale.count"), 1000);
}

}  // namespace
}  // namespace scree::tools
