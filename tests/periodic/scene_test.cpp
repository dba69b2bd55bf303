// The "periodic" key of a scene file, and what a run writes of it.
#include "run/run.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using PeriodicScene = ScratchTest;
using testing::HasSubstr;
using testing::StartsWith;

std::string with_box(const std::string& keys, const std::string& rest = "") {
  return R"({"gravity": [0, 0, 0], "periodic": {"min": [0, 0, 0], "max": [0.01, 0.02, 0.01])" + keys + "}" + rest + "}";
}

const std::string filled = R"(, "dt": 0.0005, "fill": [{"count": 100, "shape": {"type": "sphere", "radius": 0.001},
  "region": {"min": [0, 0, 0], "max": [0.01, 0.02, 0.01]}}])";

TEST_F(PeriodicScene, ReadsEveryKey) {
  const Scene scene = load(with_box(R"(, "axes": "zx", "shear_rate": 2, "flow_axis": "z", "gradient_axis": "x",
    "shear_offset": 0.001, "strain_rate": [0, 0, -3], "pressure": 50, "isotropic": true, "max_strain_rate": 7)"));
  const PeriodicBox expected{{},    {0.01, 0.02, 0.01}, {true, false, true}, 2,    2,   0,
                             0.001, {0, 0, -3},         {50, 0, 0},          true, 7.0F};
  EXPECT_EQ(periodic_box(make_world(scene, {.threads = 1}).world), expected);
}

TEST_F(PeriodicScene, NamesThePlaceOfEachMistake) {
  EXPECT_THAT(refusal(R"({"periodic": {"min": [0, 0, 0]}})"), HasSubstr("max"));
  for (const char* axes : {R"("xw")", R"("xx")", R"("")", "3"})
    EXPECT_THAT(refusal(with_box(std::string(R"(, "axes": )") + axes)), StartsWith("periodic.axes: "));
  EXPECT_THAT(refusal(with_box(R"(, "axes": "xz", "shear_rate": 1)")), StartsWith("periodic.shear_rate: "));
  EXPECT_THAT(refusal(with_box(R"(, "strain_rate": [1, 0, 0], "pressure": [1, 0, 0])")),
              StartsWith("periodic.pressure: "));
  const std::string boulder = R"("shape": {"type": "sphere", "radius": 0.006})";
  EXPECT_THAT(refusal(with_box("", R"(, "bodies": [{)" + boulder + "}]")), StartsWith("bodies[0].shape: "));
  EXPECT_THAT(refusal(with_box(
                  "", R"(, "fill": [{"count": 1, "region": {"min": [0, 0, 0], "max": [1, 1, 1]}, )" + boulder + "}]")),
              StartsWith("fill[0].region: "));
}

TEST_F(PeriodicScene, AFillStartsWithTheFlowAndClearOfImages) {
  const SceneWorld made = make_world(load(with_box(R"(, "shear_rate": 5, "shear_offset": 0.003)", filled + R"(,
    "bodies": [{"motion": "static", "shape": {"type": "sphere", "radius": 0.003}, "position": [0.03, 0, 0]}])")),
                                     {.threads = 1});
  const World& world = made.world;
  for (const BodyId grain : made.bodies().subspan(1)) {
    EXPECT_GT(length(periodic_offset(world, {}, world.position(grain))), 0.003999);
    EXPECT_NEAR(world.velocity(grain).x, 5 * (world.position(grain).y - 0.01), 1e-7);
  }
}

// The box is 10 mm long, and the bead starts at its lower face.
TEST_F(PeriodicScene, ASinkTakesAFastBodyOnlyIfThatCrossesIt) {
  for (const auto& [travel, sink, count] :
       {std::tuple{0.0075F, 0.009, 0U}, {0.0075F, 0.005, 1U}, {0.0105F, 0.009, 1U}}) {
    Scene scene =
        load(with_box("", R"(, "bodies": [{"shape": {"type": "sphere", "radius": 0.001}, "velocity": [1, 0, 0]}])"));
    scene.sinks.push_back({.region = {{sink, -1, -1}, {sink + 0.0002, 1, 1}}});
    SceneWorld made = make_world(scene, {.threads = 1});
    made.step(travel);
    EXPECT_EQ(made.sinks()[0].count, count) << travel << " m, to a sink at " << sink;
  }
}

TEST_F(PeriodicScene, ASinkTakesNoBodyForBeingWrappedPastIt) {
  SceneWorld made = make_world(load(with_box("", R"(,
    "bodies": [{"shape": {"type": "sphere", "radius": 0.001}, "position": [0.0095, 0, 0], "velocity": [1, 0, 0]}],
    "sinks": [{"region": {"min": [0.0038, -1, -1], "max": [0.004, 1, 1]}}])")),
                               {.threads = 1});
  for (int step = 0; step < 4; ++step) made.step(0.001F);
  EXPECT_EQ(made.sinks()[0].count, 0U);
  made.step(0.001F);
  EXPECT_EQ(made.sinks()[0].count, 1U);
}

TEST_F(PeriodicScene, TheLogHasTheBoxAndItsStressAndAResumedRunEndsAlike) {
  const auto last_row = [&](const std::filesystem::path& scene, std::int64_t steps) {
    const RunOptions options{.scene = scene,
                             .steps = steps,
                             .execution = {.threads = 1},
                             .outputs = {{"--log", directory / "log.csv"}, {"--stats", directory / "stats.json"}},
                             .every = 1,
                             .save = directory / (std::to_string(steps) + ".snap"),
                             .quiet = true};
    EXPECT_EQ(run(options), 0);
    const std::string log = read("log.csv");
    return log.substr(log.rfind('\n', log.size() - 2));
  };
  const auto scene = write("shear.json", with_box(R"(, "shear_rate": 20, "pressure": [0, 100, 0])", filled));
  const std::string whole = last_row(scene, 40);
  EXPECT_THAT(read("log.csv"), HasSubstr(",box_x,box_y,box_z,shear_offset,stress_xx,stress_yy,"));
  const World world = load_checkpoint(directory / "40.snap").world;
  const PeriodicBox box = periodic_box(world).value();
  std::vector<double> fields;
  std::istringstream row(whole);
  for (std::string field; std::getline(row, field, ',');) fields.push_back(std::stod(field));
  EXPECT_EQ(fields[fields.size() - 15], box.max.y - box.min.y);
  EXPECT_FLOAT_EQ(static_cast<float>(fields[fields.size() - 9]),
                  static_cast<float>(periodic_stress(world)->total().xy));
  EXPECT_THAT(read("stats.json"), HasSubstr(R"("periodic": {"min": [0, )"));
  last_row(scene, 25);
  EXPECT_EQ(last_row(directory / "25.snap", 15), whole);
}

}  // namespace
}  // namespace scree::tools
