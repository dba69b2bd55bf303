#include "bench/scenes/judge.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "scene/random.hpp"
#include "starting_states.hpp"

namespace scree::tools::bench {
namespace {

double figure(Figure which, const Scene& scene, const std::vector<BodyState>& states) {
  return Judge(scene, {{{which}}, [](const Position& p) { return p.y > 0; }}).assess(states).at(0).value;
}

Scene floor_and_two_balls() {
  Scene scene;
  const ShapeId ball = scene.add_shape(Sphere{});
  scene.bodies = {{.shape = ball, .motion = Motion::Static, .position = {0, -100, 0}},
                  {.shape = ball, .position = {0, 1, 0}, .velocity = {10, 0, 0}},
                  {.shape = ball, .position = {5, 2, 0}}};
  return scene;
}

TEST(Judge, MeasuresOnlyDynamicBodies) {
  const Scene scene = floor_and_two_balls();
  std::vector<BodyState> states = starting_states(scene);
  states[1] = {.position = {3, -3, 0}, .velocity = {0, 7, 0}};
  states[2].velocity = {0, 0, 1};
  EXPECT_DOUBLE_EQ(figure(Figure::Escaped, scene, states), 1);
  EXPECT_DOUBLE_EQ(figure(Figure::MaxDrift, scene, states), 5);
  EXPECT_DOUBLE_EQ(figure(Figure::RmsSpeed, scene, states), 5);
  EXPECT_DOUBLE_EQ(figure(Figure::MeanHeight, scene, states), -0.5);
  EXPECT_DOUBLE_EQ(figure(Figure::Lowest, scene, states), -3);
  EXPECT_DOUBLE_EQ(figure(Figure::EnergyError, scene, states), 0.5);
  EXPECT_DOUBLE_EQ(figure(Figure::OverlapP99, scene, states), 0);
}

TEST(Judge, FindsTheOverlapsThatBruteForceFinds) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Random random(seed);
    Scene scene;
    std::vector<float> radii;
    for (int body = 0; body < 1200; ++body) {
      const float radius = radii.emplace_back(random.uniform(0.2, 0.5));
      const SceneShape shape = body % 2 == 0 ? SceneShape(Sphere{radius}) : Box{{1, radius, 2}};
      scene.bodies.push_back({.shape = scene.add_shape(shape), .position = random.in_box({4, 4, 4})});
    }
    std::vector<double> sphere_depths;
    int deep_boxes = 0;
    for (std::size_t a = 0; a < radii.size(); ++a) {
      for (std::size_t b = a + 2; b < radii.size(); b += 2) {
        const double depth = double{radii[a]} + radii[b] - length(scene.bodies[a].position - scene.bodies[b].position);
        if (a % 2 == 0 && depth > 0) sphere_depths.push_back(depth);
        if (a % 2 == 1 && depth > 0.03) ++deep_boxes;
      }
    }
    std::sort(sphere_depths.begin(), sphere_depths.end());
    ASSERT_GT(sphere_depths.size(), 200U);
    const std::vector<BodyState> states = starting_states(scene);
    EXPECT_EQ(figure(Figure::OverlapP99, scene, states), sphere_depths[(sphere_depths.size() * 99 + 99) / 100 - 1]);
    EXPECT_EQ(figure(Figure::DeepOverlaps, scene, states), deep_boxes);
  }
}

TEST(Judge, CarriesAnchorsAlongWithTheirBodies) {
  Scene scene;
  const ShapeId ball = scene.add_shape(Sphere{});
  scene.bodies = {{.shape = ball}, {.shape = ball, .position = {2, 0, 0}}};
  scene.joints = {{.first = scene_body(0), .second = scene_body(1), .anchor = {1, 0, 0}}, {.second = scene_body(0)}};
  std::vector<BodyState> states = starting_states(scene);
  states[1].orientation = {0, 1, 0, 0};
  EXPECT_DOUBLE_EQ(figure(Figure::JointGapP99, scene, states), 2);
  EXPECT_DOUBLE_EQ(figure(Figure::JointGapMean, scene, states), 1);
}

TEST(Judge, HoldsFindingsToARivals) {
  const auto passes = [](double ours, Rival rule) {
    std::vector<Finding> findings{{"figure", ours, 0, 10, rule}};
    hold_to_rival(findings, std::vector<Finding>{{"figure", 5}});
    return all_pass(findings);
  };
  EXPECT_TRUE(passes(6, Rival::Ignored));
  EXPECT_TRUE(passes(4, Rival::NoLarger));
  EXPECT_FALSE(passes(5.001, Rival::NoLarger));
  EXPECT_TRUE(passes(5.001, Rival::Matches));
  EXPECT_FALSE(passes(4.9, Rival::Matches));
}

TEST(Judge, SaysWhichLimitWasBroken) {
  const Scene scene = floor_and_two_balls();
  const Judge judge(scene, {{{Figure::MaxDrift, 0, 0}, {Figure::MeanHeight, 2, 3}, {Figure::RmsSpeed, 0, 0.04}}});
  const std::vector<Finding> findings = judge.assess(starting_states(scene));
  EXPECT_TRUE(findings[0].passes());
  EXPECT_FALSE(all_pass(findings));
  EXPECT_EQ(findings_text(findings), "max_drift 0, mean_height 1.5 (under 2), rms_speed 7.07 (over 0.04)");
}

TEST(Judge, FailsAStateThatIsNotFinite) {
  const Scene scene = floor_and_two_balls();
  std::vector<BodyState> states = starting_states(scene);
  states[2].orientation.w = NAN;
  EXPECT_FALSE(all_pass(Judge(scene, {{{Figure::MaxDrift, 0, 1}}}).assess(states)));
}

}  // namespace
}  // namespace scree::tools::bench
