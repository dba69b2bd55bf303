// The file of --log against physics, and what all outputs that stream have in common.
#include "output/text.hpp"
#include "tools/log.hpp"

namespace scree::tools {
namespace {

using testing::HasSubstr;

TEST_F(Log, FlightKeepsItsEnergyAndGainsItsWeightAsMomentum) {
  // A quarter turn about z lays the box's y axis along -x, so it spins about that axis, and its centre is at y = 11.
  const std::vector<Row> rows = log_of(R"({"gravity": [0, -10, 0], "dt": 0.01, "steps": 100, "integrator": "verlet",
    "bodies": [{"shape": {"type": "box", "half_extents": [1, 1, 1]}, "mass": 2, "inertia": [3, 4, 5],
      "centre_of_mass": [1, 0, 0], "gravity_scale": 0.5, "position": [0, 10, 0],
      "orientation": [0, 0, 0.70710678, 0.70710678], "velocity": [3, 0, 0], "angular_velocity": [2, 0, 0]}]})");
  ASSERT_EQ(rows.size(), 101U);
  for (const Row& row : rows) {
    const double t = row.at("time");
    EXPECT_NEAR(t, row.at("step") / 100, 1e-6);
    EXPECT_NEAR(row.at("rotational_energy"), 4.0 * 2 * 2 / 2, 1e-3);
    EXPECT_NEAR(row.at("kinetic_energy"), 8 + 3 * 3 + 25 * t * t, 1e-2);
    EXPECT_NEAR(row.at("potential_energy"), 2 * 5 * (11 - 2.5 * t * t), 1e-2);
    EXPECT_NEAR(row.at("total_energy"), 127, 1e-2);
    EXPECT_NEAR(row.at("px"), 6, 1e-5);
    EXPECT_NEAR(row.at("py"), -10 * t, 1e-3);
    EXPECT_NEAR(row.at("lx"), 4 * 2, 1e-3);
    EXPECT_NEAR(row.at("lz"), -66 - 15 * t * t, 1e-2);
  }
}

TEST_F(Log, ForcesSumToTheChangeOfMomentumAndThenToTheWeight) {
  const std::vector<Row> rows = log_of(R"({"shapes": {"cube": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}},
    "bodies": [{"name": "floor", "motion": "static", "shape": {"type": "plane"}},
      {"name": "low", "shape": "cube", "mass": 10, "position": [2, 1, 0], "velocity": [0, 0, 0.5]},
      {"shape": "cube", "mass": 5, "position": [2, 2.1, 0], "velocity": [0, 0, 0.5]}]})");
  for (std::size_t i = 1; i < rows.size(); ++i) {
    EXPECT_NEAR((rows[i].at("py") - rows[i - 1].at("py")) * 60, -rows[i].at("floor.fy") - 15 * 9.81, 1) << i;
    EXPECT_NEAR((rows[i].at("pz") - rows[i - 1].at("pz")) * 60, -rows[i].at("floor.fz"), 1) << i;
  }
  const Row& last = rows.back();
  EXPECT_EQ(last.at("bodies"), 2);
  EXPECT_EQ(last.at("awake"), 0);
  EXPECT_EQ(last.at("contacts"), 2);
  EXPECT_EQ(last.at("contact_points"), 8);
  EXPECT_NEAR(last.at("floor.fy"), -15 * 9.81, 0.5);
  EXPECT_NEAR(last.at("floor.tz"), -2 * 15 * 9.81, 2);
  EXPECT_NEAR(last.at("low.fy"), 10 * 9.81, 0.5);
}

TEST_F(Log, OverlapIsTheDeepest) {
  const std::vector<Row> rows =
      log_of(R"({"steps": 1, "shapes": {"ball": {"type": "sphere", "radius": 0.5}}, "bodies": [
    {"motion": "static", "shape": {"type": "plane"}},
    {"shape": "ball", "position": [0, 0.4, 0]}, {"shape": "ball", "position": [3, 0.25, 0]},
    {"shape": "ball", "position": [6, 0.45, 0]}]})");
  EXPECT_NEAR(rows.at(1).at("max_overlap"), 0.25, 1e-6);
}

constexpr const char* press = R"({"steps": 20, "sleep": false, "max_refinement": 0, "accuracy": 0.005,
  "shapes": {"cube": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}}, "bodies": [
  {"motion": "static", "shape": {"type": "plane"}}, {"shape": "cube", "position": [5, 0.5, 0]},
  {"shape": "cube", "mass": 1, "position": [0, 0.5, 0]}, {"shape": "cube", "mass": 300, "position": [0, 1.5, 0]}]})";

TEST_F(Log, AnIslandThatTheCapHoldsBackIsInEveryReport) {
  const Row last = log_of(press, "--stats s.json").back();
  EXPECT_EQ(last.at("level_0"), 3);
  EXPECT_EQ(last.at("islands_held_back"), 1);
  EXPECT_NEAR(last.at("deepest_overlap"), last.at("max_overlap"), last.at("max_overlap") / 5);  // of cubes of 1 m
  for (const char* member : {R"("max_refinement": 0,)", R"("accuracy": 0.005,)", R"("islands_held_back": 1,)",
                             R"("bodies_by_level_mean": [3, 0, 0, 0, 0, 0, 0],)"})
    EXPECT_THAT(read("s.json"), HasSubstr(member));
  EXPECT_THAT(read("out"), HasSubstr("Awake bodies in the mean step: 3 at level 0\n"));
  EXPECT_THAT(read("out"), HasSubstr("Up to 1 island was held back"));
}

TEST_F(Log, FlagsReplaceTheCapAndTheAccuracyAndASnapshotKeepsThem) {
  const Row last = log_of(press, "--max-refinement 1 --accuracy 0.02 --save a.snap").back();
  EXPECT_EQ(last.at("level_0"), 1);
  EXPECT_EQ(last.at("level_1"), 2);
  EXPECT_EQ(last.at("islands_held_back"), 0);
  EXPECT_THAT(read("out"), testing::Not(HasSubstr("held back")));

  ASSERT_EQ(scree("run a.snap --steps 0 --stats s.json --log resumed.csv"), 0);
  EXPECT_THAT(read("s.json"), HasSubstr("\"max_refinement\": 1,\n  \"accuracy\": 0.02,"));
  EXPECT_EQ(split(read("resumed.csv"), '\n').back(), split(read("l.csv"), '\n').back());
}

TEST_F(Log, ABadCapOrAccuracyIsRefusedByName) {
  EXPECT_THAT(usage_error("run drop.json --max-refinement 7"), HasSubstr("--max-refinement: "));
  EXPECT_THAT(usage_error("run drop.json --accuracy 0"), HasSubstr("--accuracy: "));
  write("cap.json", R"({"max_refinement": 1.5})");
  EXPECT_THAT(usage_error("run cap.json"), HasSubstr("max_refinement: "));
  write("share.json", R"({"accuracy": 2})");
  EXPECT_THAT(usage_error("run share.json"), HasSubstr("accuracy: "));
}

TEST_F(Log, EveryBodyIsAliveOrCountedByASink) {
  const std::vector<Row> rows = log_of(R"({"steps": 125, "shapes": {"ball": {"type": "sphere", "radius": 0.1}},
    "bodies": [{"name": "first", "shape": "ball", "mass": 2, "position": [9, 1, 0]}],
    "emitters": [{"name": "tap", "region": {"min": [0, 1, 0], "max": [2, 2, 2]}, "rate": 30, "shape": "ball", "mass": 2}],
    "sinks": [{"region": {"min": [-20, -1, -20], "max": [20, 0, 20]}}]})",
                                       "--every 60 --events e.csv");
  ASSERT_EQ(rows.size(), 4U);
  for (const Row& row : rows) {
    EXPECT_NEAR(row.at("tap.emitted"), 30 * row.at("time"), 1);
    EXPECT_EQ(row.at("bodies") + row.at("sinks[0].count"), 1 + row.at("tap.emitted"));
    EXPECT_EQ(row.at("sinks[0].mass"), 2 * row.at("sinks[0].count"));
    EXPECT_EQ(row.contains("first.fy"), row.at("step") == 0);
  }
  EXPECT_THAT(read("out"),
              HasSubstr("sinks[0] has taken " + number_text(rows.back().at("sinks[0].count")) + " bodies"));
  EXPECT_THAT(read("e.csv"), HasSubstr(",emitted,1,tap[0],"));
  EXPECT_THAT(read("e.csv"), HasSubstr(",sunk,0,first,"));
}

TEST_F(Log, NamesStayTextAndALargeFillGetsNoColumns) {
  write("scene.json", R"({"bodies": [{"name": "=a,b", "motion": "static", "shape": {"type": "plane"}}],
    "fill": [{"name": "grain", "count": 300, "shape": {"type": "sphere", "radius": 0.1},
              "region": {"min": [0, 0, 0], "max": [9, 9, 9]}}]})");
  ASSERT_EQ(scree("run scene.json --steps 0 --log l.csv"), 0);
  EXPECT_THAT(read("l.csv"), HasSubstr(R"(,max_overlap,"'=a,b.fx",)"));
  EXPECT_THAT(read("l.csv"), HasSubstr("\"'=a,b.tz\",level_0,"));
}

TEST_F(Program, PairsStayInOrderOfIdsWhenHandlesAreReused) {
  ASSERT_EQ(scree("run '" + (source_directory / "tests/tools/data/snapshot_1.json").string() + "' --contacts c.csv"),
            0);
  int pairs_of_grains = 0;
  for (const std::string& row : split(read("c.csv"), '\n')) {
    const std::vector<std::string> fields = split(row, ',');
    if (!fields.at(2).starts_with("grain")) continue;
    ++pairs_of_grains;
    EXPECT_LT(std::stoi(fields[1]), std::stoi(fields[3]));
    // The separation is along the normal, from the point on a to that on b.
    const auto vector_at = [&](std::size_t i) {
      return Position{std::stod(fields[i]), std::stod(fields[i + 1]), std::stod(fields[i + 2])};
    };
    EXPECT_NEAR(dot(vector_at(8) - vector_at(5), vector_at(17)), std::stod(fields[20]), 1e-4);
  }
  EXPECT_GT(pairs_of_grains, 3);
}

}  // namespace
}  // namespace scree::tools
