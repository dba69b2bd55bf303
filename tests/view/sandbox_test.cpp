// What the viewer does to a world, with no window.
#include "view/sandbox.hpp"

#include "support/worlds.hpp"
#include "tools/scratch.hpp"

namespace scree::tools::view {
namespace {

using testing::HasSubstr;

class Play : public ScratchTest {
 protected:
  /// A floor, and these bodies after it.
  Sandbox open(const std::string& bodies, const std::string& settings = "") {
    const std::string floor = R"("bodies": [{"motion": "static", "shape": {"type": "plane"}})";
    return {{write("scene.json", "{" + settings + floor + bodies + "]}").string()}, {.threads = 1}};
  }
};

void step(Sandbox& sandbox, int steps) {
  for (int i = 0; i < steps; ++i) sandbox.step();
}

Ray down_at(double x, double z) { return {{x, 50, z}, {0, -1, 0}}; }

TEST(Camera, FramesABoxAndPansWithTheCursor) {
  Camera camera{.ground = turn_from_y({0, 0, 1})};
  const Extent extent{{1e6, 2, 3}, {4, 1, 2}};
  camera.frame(extent, 1.5F);
  const auto seen_at = [&](const Position& point) {
    const Vec3 v = rotate(inverse(camera.orientation()), vector_cast<float>(point - camera.eye()));
    return Vec3{v.x, v.y, 0} * (Camera::focal_length / -v.z);
  };
  float fullest = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Position offset{corner % 2 == 0 ? 4.0 : -4.0, corner % 4 < 2 ? 2.0 : -2.0, corner < 4 ? 1.0 : -1.0};
    const Vec3 place = seen_at(extent.centre + offset);
    fullest = std::max({fullest, std::abs(place.x) / 1.5F, std::abs(place.y)});
  }
  EXPECT_THAT(fullest, testing::AllOf(testing::Gt(0.85), testing::Lt(1)));
  EXPECT_GT(seen_at(extent.centre + Position{0, 0, 1}).y, 0);
  camera.pan({0.3F, -0.2F});
  EXPECT_TRUE(is_close(seen_at(extent.centre), {0.3F, -0.2F, 0}, 1e-5));
}

TEST_F(Play, AHeldPointReachesTheGoalWhateverTheBodysMassAndSize) {
  for (const auto& [half, density, dt] :
       {std::tuple(0.5, 1, "0.0166"), {0.5, 20000, "0.0166"}, {0.001, 2500, "0.001"}}) {
    const std::string h = std::to_string(half);
    Sandbox sandbox = open(R"(, {"shape": {"type": "box", "half_extents": [)" + h + "," + h + "," + h +
                               R"(]}, "position": [0, )" + h + R"(, 0], "density": )" + std::to_string(density) + "}",
                           std::string(R"("dt": )") + dt + ",");
    EXPECT_FALSE(sandbox.grab(down_at(3 * half, 0)));
    const std::optional<Position> point = sandbox.grab(down_at(0.8 * half, 0.5 * half));
    ASSERT_TRUE(point);
    const BodyId body = sandbox.held();
    const Vec3 local = vector_cast<float>(*point - sandbox.world().position(body));
    const Position goal = Position{6, 8, -3} * half;
    sandbox.drag_to(goal, false);
    step(sandbox, static_cast<int>(3 / sandbox.scene().dt));
    const BodyState state = sandbox.world().state(body);
    EXPECT_TRUE(is_close(state.position + widen(rotate(state.orientation, local)), goal, half / 20)) << half;

    // The floor still holds.
    sandbox.drag_to({0, -100 * half, 0}, false);
    step(sandbox, static_cast<int>(1 / sandbox.scene().dt));
    EXPECT_GT(sandbox.world().position(body).y, half / 2) << half;
  }
}

TEST_F(Play, ASinkMayTakeTheHeldBody) {
  Sandbox sandbox = open(R"(, {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, 0.5, 0]})",
                         R"("sinks": [{"region": {"min": [4, 0, -9], "max": [9, 9, 9]}}],)");
  ASSERT_TRUE(sandbox.grab(down_at(0, 0)));
  sandbox.drag_to({6, 3, 0}, false);
  step(sandbox, 60);
  EXPECT_EQ(sandbox.world().body_count(), 1U);
  EXPECT_EQ(sandbox.held(), BodyId{});
}

TEST_F(Play, DroppedBodiesDoNotOverlapAndThrownOnesHitTheirMark) {
  Sandbox sandbox = open("");
  for (std::size_t kind = 0; kind < toy_names.size(); ++kind) {
    const BodyId body = sandbox.drop({kind}, down_at(20, 0));
    const World& world = sandbox.world();
    EXPECT_EQ(overlap_shape(world, {world.shape(body), world.position(body)}), std::vector{body});
  }
  const Vec3 aim = normalized(Vec3{-3, -1, 0});
  const BodyId ball = sandbox.toss({.size = 0.2F, .speed = 5}, {{-30, 10, 0}, aim});
  while (sandbox.world().position(ball).y > 0.15) sandbox.step();
  EXPECT_NEAR(sandbox.world().position(ball).x, -60, 0.4);
}

TEST_F(Play, TheCharacterWalksAndJumpsWhereZIsUp) {
  const std::string scene = R"({"gravity": [0, 0, -9.81], "bodies": [
    {"motion": "static", "shape": {"type": "plane", "normal": [0, 0, 1]}}]})";
  Sandbox sandbox({write("z.json", scene).string()}, {.threads = 1});
  sandbox.add_character({{0, 0, 5}, {0, 0, -1}});
  step(sandbox, 30);
  sandbox.walk({0, 1, 0});
  step(sandbox, 60);
  EXPECT_TRUE(is_close(sandbox.character()->position, {0, 4, 0.9}, 0.02));
  sandbox.jump();
  sandbox.jump();
  step(sandbox, 34);
  EXPECT_NEAR(sandbox.character()->position.z, 0.9 + 5.5 * 5.5 / (2 * g), 0.06);
  sandbox.remove_character();
  EXPECT_EQ(sandbox.world().body_count(), 1U);
}

TEST_F(Play, ChangingThreadsOrDrawingChangesNoBits) {
  Sandbox steady({"rubble", 300}, {.threads = 1});
  Sandbox changing({"rubble", 300}, {.threads = 1});
  for (const int threads : {3, 1, 2}) {
    step(steady, 25);
    step(changing, 25);
    changing.change({.threads = threads});
    EXPECT_EQ(changing.world().settings().threads, threads);
    const bool on = threads != 1;
    EXPECT_EQ(changing.draw({on, on, on, on, on}).lines.empty(), !on);
  }
  EXPECT_EQ(changing.world().state_hash(), steady.world().state_hash());

  changing.change({.threads = 2, .substeps = 9, .gravity = Vec3{1, 0, 0}, .integrator = Integrator::Verlet});
  const Sandbox again(changing.source(), changing.overrides());
  EXPECT_EQ(again.scene().substeps, 9);
  EXPECT_EQ(again.world().settings().gravity, (Vec3{1, 0, 0}));
  EXPECT_EQ(again.world().settings().integrator, Integrator::Verlet);
  EXPECT_EQ(again.up(), (Vec3{0, 1, 0}));
}

TEST_F(Play, ABinsWallsAreGlassAndItsFloorIsNot) {
  Sandbox sandbox({"spheres", 300}, {.threads = 1});
  const std::vector<BodyId> bodies = sandbox.world().bodies();
  for (std::size_t i = 0; i < 6; ++i) EXPECT_EQ(sandbox.is_glass(bodies[i]), i >= 1 && i <= 4) << i;
  const Ray through_a_wall{sandbox.world().position(bodies[5]) + Position{100, 0, 0}, {-1, 0, 0}};
  EXPECT_TRUE(sandbox.grab(through_a_wall));
  sandbox.wall_style = WallStyle::Solid;
  EXPECT_FALSE(sandbox.grab(through_a_wall));
}

TEST_F(Play, OneStrayBodyDoesNotWidenTheView) {
  EXPECT_LT(length(Sandbox({"flung", 1000}, {.threads = 1}).extent().half), 40);
}

TEST_F(Play, SaysWhichNameWasMeant) {
  EXPECT_THAT(error_of([] { Sandbox({"ruble"}, {}); }), HasSubstr(R"(no built-in scene; did you mean "rubble")"));
  EXPECT_THAT(error_of([] { Sandbox({"absent.json"}, {}); }), HasSubstr("absent.json"));
  EXPECT_THAT(error_of([] { Sandbox({"a.json", 5}, {}); }), HasSubstr("--bodies"));
}

}  // namespace
}  // namespace scree::tools::view
