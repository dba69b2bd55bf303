#include <cmath>
#include <limits>

#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using SceneFile = ScratchTest;

TEST_F(SceneFile, EmptyObjectHasTheDocumentedDefaults) {
  const Scene scene = load("{}");
  EXPECT_EQ(scene.settings.gravity, (Vec3{0, -9.81F, 0}));
  EXPECT_EQ(scene.dt, 1.0F / 60);
  EXPECT_EQ(scene.steps, 300);
  EXPECT_TRUE(scene.settings.sleep);
  EXPECT_TRUE(scene.bodies.empty());
  EXPECT_EQ(length_scale_of(scene), 1);
}

TEST_F(SceneFile, VersionOneSettingsAreRead) {
  const Scene scene = load_scene(version_1_scene);
  EXPECT_EQ(scene.dt, 0.0125F);
  EXPECT_EQ(scene.steps, 160);
  EXPECT_EQ(scene.substeps, 3);
  const SceneWorld made = make_world(scene, {.threads = 3, .isa = Isa::Baseline});
  const WorldSettings settings = made.world.settings();
  EXPECT_EQ(settings.gravity, (Vec3{0, -9.8F, 0}));
  EXPECT_EQ(settings.length_scale, 0.75F);
  EXPECT_EQ(settings.restitution_threshold, 0.5F);
  EXPECT_EQ(settings.threads, 3);
  EXPECT_EQ(settings.isa, Isa::Baseline);
  EXPECT_EQ(made.world.body_count(), 10U + 600 + 27 + 60 + 6);
  EXPECT_EQ(scene.names.bodies.back(), "link[5]");
}

TEST_F(SceneFile, VersionOneBodyKeysAreRead) {
  const Scene scene = load_scene(version_1_scene);
  EXPECT_EQ(scene.bodies[0].motion, Motion::Static);
  EXPECT_EQ(scene.bodies[1].motion, Motion::Kinematic);
  const BodyDefinition& body = scene.bodies[2];
  EXPECT_EQ(scene.names.bodies[2], "everything");
  EXPECT_EQ(body.position, (Position{7, 2, 0.5}));
  EXPECT_EQ(body.orientation, (Quat{0.6F, 0, 0, 0.8F}));
  EXPECT_EQ(body.velocity, (Vec3{-3, 1, 0}));
  EXPECT_EQ(body.angular_velocity, (Vec3{0, 0, 2}));
  EXPECT_EQ(body.mass, 40.0F);
  EXPECT_EQ(body.material, (Material{0.25F, 0.5F, 0.125F}));
  EXPECT_EQ(body.damping, (Damping{0.0625F, 0.375F}));
  EXPECT_EQ(body.gravity_scale, 1.5F);
  EXPECT_EQ(body.centre_of_mass, (Vec3{0.1F, 0, 0}));
  EXPECT_EQ(body.inertia, (InertiaTensor{.xx = 2, .yy = 3, .zz = 2.5F, .xy = 0.25F}));
  EXPECT_EQ(body.locks, (AxisLocks{{false, false, true}, {true, false, false}}));
  EXPECT_EQ(body.user_data, std::numeric_limits<std::uint64_t>::max());
  EXPECT_EQ(scene.bodies[3].density, 500.0F);
  EXPECT_EQ(scene.bodies[3].inertia, (InertiaTensor{2, 2, 2}));
  EXPECT_EQ(scene.bodies[6].surface_velocity, (Vec3{1, 0, 0}));
  EXPECT_TRUE(scene.bodies[8].sensor);
  EXPECT_TRUE(scene.bodies[9].bullet);
  EXPECT_EQ(scene.bodies[9].filter, (CollisionFilter{2, ~2U, -3}));
}

TEST_F(SceneFile, VersionOneIntegratorRecoveryAndParticlesReachTheWorld) {
  const Scene scene = load_scene(std::filesystem::path(version_1_scene).replace_filename("version_1_verlet.json"));
  SceneWorld made = make_world(scene, {.threads = 1});
  ASSERT_EQ(made.bodies().size(), 803U);
  EXPECT_EQ(made.world.shape(made.bodies()[3]), ShapeId{});
  made.world.step(scene.dt);
  EXPECT_NEAR(made.world.position(made.bodies()[2]).y, 0.25 + 0.5 * (0.25 - 0.01), 1e-4);
  for (int step = 1; step < 60; ++step) made.world.step(scene.dt);
  EXPECT_NEAR(made.world.position(made.bodies()[1]).y, 10 - 9.81 / 2, 1e-4);

  EXPECT_EQ(load(R"({"integrator": "explicit_euler", "split_impulse": true})").settings.integrator,
            Integrator::ExplicitEuler);
  EXPECT_THAT(error_of([&] { make_world(load(R"({"split_impulse": {"percent": 80}})")); }),
              testing::HasSubstr("split_impulse.percent: must be"));
  EXPECT_THAT(error_of([&] { make_world(load(R"({"bodies": [{"particle": true}]})")); }),
              testing::HasSubstr("bodies[0].mass: must be given"));
}

TEST_F(SceneFile, KeysComeInAnyOrder) {
  const Scene scene = load(R"({"bodies": [{"shape": "pair"}, {"shape": "ball"}], "sleep": false, "shapes": {
    "pair": {"children": [{"position": [1, 0, 0], "shape": "ball"}, {"shape": "ball"}], "type": "compound"},
    "ball": {"radius": 0.25, "type": "sphere"}}, "version": 1})");
  const ShapeId pair = scene.bodies[0].shape;
  const ShapeId ball = scene.bodies[1].shape;
  EXPECT_FALSE(scene.settings.sleep);
  EXPECT_LT(ball.index, pair.index);
  EXPECT_EQ(std::get<Sphere>(scene.shapes[ball.index]).radius, 0.25F);
  EXPECT_EQ(std::get<Compound>(scene.shapes[pair.index]).children[0].shape, ball);
}

TEST_F(SceneFile, ShapesWrittenAlikeAreShared) {
  const Scene scene =
      load(R"({"bodies": [)" + repeated(R"({"shape": {"type": "sphere", "radius": 1}},)", 3000) +
           R"({"shape": {"type": "sphere", "radius": 1.0}}, {"shape": {"type": "sphere", "radius": 2}}]})");
  ASSERT_EQ(scene.bodies.size(), 3002U);
  ASSERT_EQ(scene.shapes.size(), 2U);
  EXPECT_EQ(std::get<Sphere>(scene.shapes[scene.bodies[3000].shape.index]).radius, 1);
  EXPECT_EQ(std::get<Sphere>(scene.shapes[scene.bodies[3001].shape.index]).radius, 2);
}

TEST_F(SceneFile, ByteOrderMarkCommentsAndCrLfAreRead) {
  const Scene scene = load("\xEF\xBB\xBF// one\r\n{\r\n/* two */ \"steps\": 1e3 // three\r\n}\r\n// four");
  EXPECT_EQ(scene.steps, 1000);
}

TEST_F(SceneFile, SlightlyUnnormalisedQuaternionIsScaled) {
  const SceneWorld made =
      make_world(load(R"({"bodies": [{"shape": {"type": "sphere", "radius": 1}, "orientation": [0.7, 0, 0, 0.7]}]})"));
  EXPECT_NEAR(made.world.orientation(made.bodies()[0]).x, std::sqrt(0.5), 1e-6);
}

TEST_F(SceneFile, LengthScaleIsTheLargestDiameterOfDynamicBodiesAndFills) {
  const auto ball = [](const char* radius) {
    return std::string(R"("shape": {"type": "sphere", "radius": )") + radius + "}";
  };
  const std::string bodies = R"({"bodies": [{)" + ball("1") + "}, {" + ball("2") + "}, {" + ball("8") + "}, {" +
                             ball("50") + R"(, "motion": "static"}])";
  const auto with_fill = [&](const char* radius) {
    return load(bodies + R"(, "fill": [{"region": {"min": [60, 0, 0], "max": [160, 99, 99]}, "count": 9, )" +
                ball(radius) + "}]}");
  };
  EXPECT_FLOAT_EQ(length_scale_of(load(bodies + "}")), 16);
  EXPECT_FLOAT_EQ(length_scale_of(with_fill("2")), 16);
  EXPECT_FLOAT_EQ(make_world(with_fill("10")).world.settings().length_scale, 20);
}

TEST_F(SceneFile, HullFileIsFoundBesideTheSceneAndScaled) {
  std::filesystem::create_directory(directory / "parts");
  write("parts/corner.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n");
  const SceneWorld made =
      make_world(load(R"({"bodies": [{"shape": {"type": "hull", "file": "parts\\corner.OBJ", "scale": [1, 2, 3]}}]})"));
  EXPECT_NEAR(made.world.shape_properties(made.world.shape(made.bodies()[0])).volume, 1, 1e-6);
}

TEST_F(SceneFile, EveryExampleMakesAWorld) {
  std::size_t most_bodies = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_directory / "examples")) {
    if (entry.path().extension() != ".json") continue;
    most_bodies = std::max(most_bodies, make_world(load_scene(entry.path())).bodies().size());
  }
  EXPECT_GE(most_bodies, 50'000U);
}

}  // namespace
}  // namespace scree::tools
