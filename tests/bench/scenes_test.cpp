#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/scenes/catalogue.hpp"
#include "bench/scenes/copies.hpp"
#include "bench/scenes/scene_parts.hpp"
#include "scene/shape_properties.hpp"
#include "starting_states.hpp"

namespace scree::tools::bench {
namespace {

Workload make(std::string_view name, std::size_t bodies) { return find_built_in(name)->make(bodies); }

double top_of(const Scene& scene) {
  double top = 0;
  for (const BodyDefinition& body : scene.bodies) {
    if (body.motion == Motion::Dynamic) top = std::max(top, body.position.y);
  }
  return top;
}

TEST(BuiltInScenes, HaveTheirStatedSizes) {
  for (const BuiltIn& scene : built_ins()) {
    const std::size_t tray = scene.name == "tray" ? 1 : 0;
    EXPECT_EQ(dynamic_bodies(scene.standard().scene), scene.bodies + tray) << scene.name;
    EXPECT_TRUE(scene.counterpart.empty() || find_built_in(scene.counterpart) != nullptr) << scene.name;
  }
  const Scene tiled = find_built_in("statics")->standard().scene;
  EXPECT_EQ(tiled.bodies.size() - dynamic_bodies(tiled), 10'000U);
}

TEST(BuiltInScenes, StartInsideTheirBinsWithNoSpheresOverlapping) {
  for (const BuiltIn& scene : built_ins()) {
    for (const std::size_t bodies : {1, 3000}) {
      const Workload workload = scene.make(bodies);
      QualityRules rules{{{Figure::OverlapP99, 0, 0}}, workload.quality.contains};
      const double outside = scene.name == "flung" ? 1 : 0;
      if (rules.contains) rules.limits.push_back({Figure::Escaped, outside, outside});
      const std::vector<Finding> findings = Judge(workload.scene, rules).assess(starting_states(workload.scene));
      EXPECT_TRUE(all_pass(findings)) << scene.name << ": " << findings_text(findings);
    }
  }
}

TEST(BuiltInScenes, PilesGrowSidewaysAndKeepTheirDepth) {
  for (const char* name : {"pyramids", "spheres", "rubble", "barrels", "jacks"}) {
    const Scene large = make(name, 40'000).scene;
    EXPECT_NEAR(static_cast<double>(dynamic_bodies(large)), 40'000, 1'000) << name;
    EXPECT_NEAR(top_of(large), top_of(make(name, 1'000).scene), 0.1) << name;
  }
}

TEST(BuiltInScenes, MixedSizesSpanAHundredToOne) {
  const Scene scene = make("mixed_sizes", 1000).scene;
  std::vector<float> radii;
  for (const BodyDefinition& body : scene.bodies) {
    if (const auto* sphere = std::get_if<Sphere>(&scene.shapes[body.shape.index])) radii.push_back(sphere->radius);
  }
  const auto [least, most] = std::minmax_element(radii.begin(), radii.end());
  EXPECT_EQ(*most / *least, 100);
}

TEST(BuiltInScenes, AGroupBringsTheCounterpartsOfItsScenesOnce) {
  const std::vector<std::string> names = expand_groups(std::vector<std::string>{"mine.json", "gas", "cliffs"});
  EXPECT_EQ(names.front(), "mine.json");
  for (const char* name : {"gas", "spheres", "tray", "static_tray"}) {
    EXPECT_EQ(std::count(names.begin(), names.end(), name), 1) << name;
  }
  EXPECT_THAT(names, testing::Not(testing::Contains("drum")));
}

TEST(BuiltInScenes, LimitsHoldOnlyForTheSceneOwnSteps) {
  Workload workload = make("gas", 8);
  workload.set_steps(300);
  EXPECT_FALSE(workload.quality.limits.empty());
  workload.set_steps(10);
  EXPECT_TRUE(workload.quality.limits.empty());
}

TEST(BuiltInScenes, FeaturesHaveTheirStatedParts) {
  EXPECT_EQ(std::get<Mesh>(find_built_in("terrain")->standard().scene.shapes[0]).triangles.size(), 200'000U);
  EXPECT_EQ(find_built_in("rays")->standard().rays.size(), 1'000'000U);
  EXPECT_EQ(find_built_in("ragdolls")->standard().scene.joints.size(), 10'000U);
  EXPECT_EQ(find_built_in("net")->standard().scene.joints.size(), 2U * 99 * 100 + 100);
}

TEST(BuiltInScenes, SinesAreThoseOfTheLibrary) {
  for (int step = -300; step <= 300; ++step) {
    EXPECT_NEAR(sine(step * 0.013), std::sin(2 * std::numbers::pi * step * 0.013), 1e-13);
    EXPECT_NEAR(cosine(step * 0.013), std::cos(2 * std::numbers::pi * step * 0.013), 1e-13);
  }
}

TEST(BuiltInScenes, TreesHaveTheirStatedParts) {
  const Scene scene = find_built_in("trees")->standard().scene;
  EXPECT_EQ(std::get<Mesh>(scene.shapes[0]).triangles.size(), 240'000U);
  const ShapeId trunk = scene.bodies.back().shape;
  EXPECT_EQ(std::get<Compound>(scene.shapes[trunk.index]).children.size(), 22U);
  // Each trunk starts by turning about its foot.
  EXPECT_NEAR(shape_properties_of(scene)[trunk.index].centroid.y, 18, 1.5);
  EXPECT_EQ(scene.bodies[1].position.z, -scene.bodies.back().position.z);
}

TEST(BuiltInScenes, NothingInTheGroupShapesStartsInOverlap) {
  for (const std::string& name : expand_groups(std::vector<std::string>{"shapes"})) {
    const SceneWorld made = make_world(make(name, 3).scene, {.threads = 1});
    for (std::size_t id = 0; id < made.bodies().size(); id += 1 + id / 16) {
      const BodyId body = made.bodies()[id];
      if (made.world.motion(body) != Motion::Dynamic) continue;
      const PlacedShape placed{made.world.shape(body), made.world.position(body), made.world.orientation(body)};
      EXPECT_THAT(overlap_shape(made.world, placed, {.ignore = body}), testing::IsEmpty()) << name << " " << id;
    }
  }
}

TEST(BuiltInScenes, TerrainIsJudgedByTheSurfaceThatRaysFind) {
  Workload workload = make("terrain", 30);
  workload.scene.bodies.resize(1);
  const SceneWorld made = make_world(workload.scene, {.threads = 1});
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Position start = Position{0, 20, 0} + random.in_box({11.4, 0, 5.4});
    const Position point = cast_ray(made.world, {start, {0, -1, 0}}).value_or(Hit{}).point;
    EXPECT_TRUE(workload.quality.is_beneath(point - Position{0, 1e-3, 0}));
    EXPECT_FALSE(workload.quality.is_beneath(point + Position{0, 1e-3, 0}));
  }
}

TEST(BuiltInScenes, OnlyJointedLimbsOfRagdollsStartInTouch) {
  const Scene scene = make("ragdolls", 1).scene;
  const SceneWorld made = make_world(scene, {.threads = 1});
  for (const BodyId body : made.bodies()) {
    if (made.world.motion(body) != Motion::Dynamic) continue;
    const PlacedShape limb{made.world.shape(body), made.world.position(body), made.world.orientation(body)};
    for (const BodyId other : overlap_shape(made.world, limb, {.ignore = body})) {
      EXPECT_TRUE(std::ranges::any_of(scene.joints,
                                      [&](const JointDefinition& joint) {
                                        return std::minmax(made.bodies()[joint.first.index],
                                                           made.bodies()[joint.second.index]) ==
                                               std::minmax(body, other);
                                      }))
          << body.index << " and " << other.index;
    }
  }
}

TEST(Simulation, OnlyTheRidersStayAwake) {
  Simulation simulation(make("asleep", 4 * 55), {.threads = 1});
  simulation.step();
  EXPECT_EQ(simulation.world().profile().awake_bodies, 55U + 1);  // one pyramid and its platform
}

TEST(Simulation, ReplacedBodiesCarryOnWhereTheOldOnesWere) {
  Simulation plain(make("spheres", 180), {.threads = 1});
  Simulation churning(make("churn", 180), {.threads = 1});
  const std::vector<BodyId> originals = churning.world().bodies();
  plain.step();
  churning.step();
  const auto is_gone = [&](BodyId body) { return !churning.world().contains(body); };
  EXPECT_EQ(std::count_if(originals.begin(), originals.end(), is_gone), 2);

  for (int step = 0; step < 3; ++step) {  // still in free fall
    plain.step();
    churning.step();
  }
  const std::vector<BodyState> expected = plain.states();
  const std::vector<BodyState> states = churning.states();
  for (std::size_t body = 0; body < states.size(); ++body) {
    EXPECT_LT(length(states[body].position - expected[body].position), 1e-5) << body;
  }
}

Workload balls_on_plane() {
  Workload workload;
  Scene& scene = workload.scene;
  const ShapeId ball = scene.add_shape(Sphere{1});
  scene.bodies = {{.shape = scene.add_shape(Plane{}), .motion = Motion::Static},
                  {.shape = ball, .position = {0, 1, 0}},
                  {.shape = ball, .position = {3, 1, 0}}};
  return workload;
}

void add_wall(Scene& scene, const Vec3& normal) {
  scene.bodies.push_back({.shape = scene.add_shape(Plane{normal, -5}), .motion = Motion::Static});
}

TEST(Copies, StandApartAndShareTheFloor) {
  const Scene scene = copies_of(balls_on_plane(), 15).scene;
  ASSERT_EQ(scene.bodies.size(), 1U + 16);
  for (std::size_t a = 1; a < scene.bodies.size(); ++a) {
    EXPECT_EQ(scene.bodies[a].position.y, 1);
    for (std::size_t b = 1; b < a; ++b) EXPECT_GE(length(scene.bodies[a].position - scene.bodies[b].position), 3);
  }
}

TEST(Copies, CarryTheirJointsAndPairs) {
  Workload workload = balls_on_plane();
  workload.scene.joints = {{.second = scene_body(2), .anchor = {3, 2, 0}}};
  workload.scene.disabled_pairs = {{scene_body(0), scene_body(1)}};
  const Scene scene = copies_of(workload, 4).scene;
  ASSERT_EQ(scene.joints.size(), 2U);
  EXPECT_EQ(scene.joints[1].first, BodyId{});
  EXPECT_EQ(scene.joints[1].second, scene_body(4));
  EXPECT_EQ(scene.joints[1].anchor - scene.bodies[4].position, (Position{0, 1, 0}));
  EXPECT_EQ(scene.disabled_pairs.at(1), (std::array{scene_body(0), scene_body(3)}));
}

TEST(Copies, RunAlongAWallAndNeverThroughOne) {
  Workload workload = balls_on_plane();
  add_wall(workload.scene, {0, 0, 1});
  const Scene row = copies_of(workload, 20).scene;
  EXPECT_EQ(dynamic_bodies(row), 20U);
  for (const BodyDefinition& body : row.bodies) EXPECT_EQ(body.position.z, 0);

  add_wall(workload.scene, {1, 0, 0});
  EXPECT_EQ(dynamic_bodies(copies_of(workload, 20).scene), 2U);
}

}  // namespace
}  // namespace scree::tools::bench
