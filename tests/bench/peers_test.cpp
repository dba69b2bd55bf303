// A comparison is fair only if every engine is set the same problem.
#include <gmock/gmock.h>

#include <cmath>

#include "bench/scenes/catalogue.hpp"
#include "bench/scenes/scene_parts.hpp"
#include "race_table.hpp"

namespace scree::tools::bench {
namespace {

using testing::Contains;

BodyState last_body_after(int steps, const Scene& scene, const EngineKind& kind) {
  const Workload workload{.scene = scene};
  const std::unique_ptr<Engine> engine = kind.make(workload, 1);
  for (int step = 0; step < steps; ++step) engine->step();
  return engine->states().back();
}

Scene floor_of(const Material& material) {
  Scene scene;
  scene.settings.sleep = false;
  const ShapeId slab = scene.add_shape(Box{{50, 1, 50}});
  scene.bodies.push_back({.shape = slab, .motion = Motion::Static, .position = {0, -1, 0}, .material = material});
  return scene;
}

TEST(Engines, TakeTheGeometricMeanOfFrictions) {
  Scene scene = floor_of({.friction = 0.9F});
  const ShapeId tile = scene.add_shape(Box{{0.5F, 0.1F, 0.5F}});
  scene.bodies.push_back({.shape = tile, .position = {0, 0.1, 0}, .velocity = {6, 0, 0}, .material = {0.1F}});
  for (const EngineKind& kind : built_engines()) {
    EXPECT_NEAR(last_body_after(60, scene, kind).velocity.x, 6 - 0.3 * 9.81, 0.15) << kind.name;
  }
}

TEST(Engines, BounceUndampedWithTheLargerRestitutionAboveTheThreshold) {
  Scene scene = floor_of({.restitution = 0.1F});
  scene.settings.gravity = {};
  // Bullet takes a gap off the rebound and adds an overlap to it, so the second step ends only 1 mm inside the floor.
  scene.bodies.push_back({.shape = scene.add_shape(Sphere{}),
                          .position = {0, 0.599, 0},
                          .velocity = {0, -3, 0},
                          .material = {.restitution = 0.8F}});
  for (const EngineKind& kind : built_engines()) {
    scene.settings.restitution_threshold = 0;
    EXPECT_NEAR(last_body_after(180, scene, kind).velocity.y, 0.8 * 3, 0.03) << kind.name;
    scene.settings.restitution_threshold = 5;
    EXPECT_NEAR(last_body_after(180, scene, kind).velocity.y, 0, 0.15) << kind.name;
  }
}

TEST(Engines, LetAKinematicBodyCarryItsLoad) {
  Scene scene = floor_of({});
  scene.bodies[0].motion = Motion::Kinematic;
  scene.bodies[0].velocity = {1, 0, 0};
  scene.bodies.push_back({.shape = scene.add_shape(Box{}), .position = {0, 0.5, 0}});
  for (const EngineKind& kind : built_engines()) {
    EXPECT_NEAR(last_body_after(60, scene, kind).velocity.x, 1, 0.01) << kind.name;
  }
}

TEST(Engines, RestACylinderOnItsEndAndOnItsSide) {
  Scene scene = floor_of({});
  scene.bodies.push_back(
      {.shape = scene.add_shape(Cylinder{.radius = 0.4F, .half_height = 0.55F}), .position = {0, 0.6, 0}});
  for (const EngineKind& kind : built_engines()) {
    scene.bodies[1].orientation = {};
    EXPECT_NEAR(last_body_after(60, scene, kind).position.y, 0.55, 0.025) << kind.name;  // Jolt's slop is 0.02 m
    scene.bodies[1].orientation = normalized(Quat{1, 0, 0, 1});
    EXPECT_NEAR(last_body_after(60, scene, kind).position.y, 0.4, 0.025) << kind.name;
  }
}

TEST(Engines, TurnACompoundOfHullsAboutItsCentreOfMass) {
  Scene scene;
  scene.settings = {.gravity = {}, .sleep = false};
  const Compound logs{{{scene.add_shape(prism(0.5, 1, 3, 6))}, {scene.add_shape(prism(0.5, 3, 5, 6))}}};
  scene.bodies.push_back({.shape = scene.add_shape(logs), .angular_velocity = {0, 0, 1}});
  for (const Motion motion : {Motion::Dynamic, Motion::Kinematic}) {
    scene.bodies[0].motion = motion;
    for (const EngineKind& kind : built_engines()) {
      const Position expected{3 * std::sin(1.0), 3 - 3 * std::cos(1.0), 0};
      EXPECT_LT(length(last_body_after(60, scene, kind).position - expected), 0.01) << kind.name;
    }
  }
}

TEST(Engines, RestAHullOnAMesh) {
  Scene scene;
  scene.settings.sleep = false;
  const Mesh ground = grid_mesh(8, 8, [](double i, double k) { return Position{i - 4, 0, k - 4}; });
  scene.bodies.push_back({.shape = scene.add_shape(ground), .motion = Motion::Static});
  scene.bodies.push_back({.shape = scene.add_shape(prism(1, 2, 3, 6)), .position = {0, -1.5, 0}});
  for (const EngineKind& kind : built_engines()) {
    EXPECT_NEAR(last_body_after(90, scene, kind).position.y, -2, 0.05) << kind.name;  // Bullet's margin is 0.04 m
  }
}

TEST(Engines, StopAFallingArmAtTheSameLimit) {
  Scene scene;
  scene.settings.sleep = false;
  scene.bodies.push_back({.shape = scene.add_shape(Sphere{0.5F}), .position = {1, 0, 0}});
  for (const JointKind& joint :
       {JointKind(HingeJoint{.axis = {0, 0, 1}, .limits = {-0.5F, 0.1F}}), JointKind(BallJoint{.cone = 0.5F})}) {
    scene.joints = {{.second = scene_body(0), .kind = joint}};
    for (const EngineKind& kind : built_engines()) {
      if (!kind.has_features) continue;
      EXPECT_NEAR(last_body_after(120, scene, kind).position.y, -std::sin(0.5), 0.02) << kind.name;
    }
  }
}

TEST(Engines, FindTheSameHitsAmongScreesSettledPoses) {
  const std::vector<EngineKind> engines = built_engines();
  const Race race = run_race("rays", find_built_in("rays")->make(40), engines, std::vector{1, 2}, 1);
  for (const Entrant& entrant : race.entrants) {
    EXPECT_EQ(entrant.findings.size(), 2U);
    EXPECT_TRUE(all_pass(entrant.findings)) << entrant.engine->name << ": " << findings_text(entrant.findings);
  }
}

TEST(RaceTable, ATargetNeedsEveryThreadCountAndTheQuality) {
  const std::vector<EngineKind> engines{{.name = "Scree"}, {.name = "Jolt"}};
  const std::vector<int> threads{1, 2};
  const std::vector<Finding> good{{"escaped", 0, 0, 0}};
  std::vector<Race> races(1);
  races[0].scene = "drum";
  std::vector<Entrant>& entrants = races[0].entrants;
  entrants = {
      {&engines[0], 1, {10}, good}, {&engines[0], 2, {5}, good}, {&engines[1], 1, {70}}, {&engines[1], 2, {30}}};
  const auto scree_row = [&] { return race_table(races, engines, threads).rows.at(0); };
  EXPECT_THAT(scree_row(), testing::IsSupersetOf({"7.00x / 6.00x", "5x met"}));

  entrants[1].step_ms = {7};
  EXPECT_THAT(scree_row(), Contains("5x missed"));
  entrants[1].step_ms = {5};
  entrants[1].findings[0].value = 1;
  EXPECT_THAT(scree_row(), Contains("5x missed"));
}

}  // namespace
}  // namespace scree::tools::bench
