// Scenes with hundreds of fills or sinks.
#include <algorithm>
#include <limits>

#include "scene/region_index.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using ManyRegions = ScratchTest;

Region random_region(Random& random, double reach, double size) {
  const Position centre = random.in_box({reach, reach, reach});
  const Position half = Position{size, size, size} + random.in_box({size, size, size});
  return {centre - half, centre + half};
}

TEST(RegionIndex, FindsWhatBruteForceFindsAsItGrows) {
  constexpr double far = std::numeric_limits<double>::infinity();
  Random random(1);
  RegionIndex index;
  std::vector<Region> regions{{{-far, -far, -far}, {far, far, far}}};
  index.add(regions[0]);
  for (int batch = 0; batch < 60; ++batch) {
    for (std::uint64_t left = random.below(40); left > 0; --left) {
      index.add(regions.emplace_back(random_region(random, 10, random.below(10) == 0 ? 5 : 0.5)));
    }
    index.update();
    const Region probe = random_region(random, 10, 1);
    std::vector<std::size_t> found;
    index.for_each_overlap(probe, [&](std::size_t number) { found.push_back(number); });
    std::ranges::sort(found);
    std::vector<std::size_t> expected;
    for (std::size_t number = 0; number < regions.size(); ++number) {
      const Region common{highest(regions[number].min, probe.min), lowest(regions[number].max, probe.max)};
      if (lowest(common.size(), {}) == Position{}) expected.push_back(number);
    }
    ASSERT_EQ(found, expected) << batch;
  }
}

TEST(SinkFinder, TheFirstSinkThatCatchesABodyCountsIt) {
  Random random(2);
  std::vector<Sink> sinks(200);
  for (Sink& sink : sinks) {
    sink.outside = random.below(20) == 0;
    sink.region = sink.outside ? Region{Position{-11, -11, -11} + random.in_box({2, 2, 2}), {20, 20, 20}}
                               : random_region(random, 10, 1);
    sink.mask = static_cast<std::uint32_t>(random.below(4));
  }
  const SinkFinder finder(sinks);
  World world({.threads = 1});
  const ShapeId ball = world.add_shape(Sphere{});
  std::vector<std::uint64_t> counts(sinks.size());
  int spared = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Position to = random.in_box({10, 10, 10});
    const Position from = to + random.in_box({2, 2, 2});
    const auto category = static_cast<std::uint32_t>(1 + random.below(2));
    const BodyId body = world.add_body({.shape = ball, .position = to, .filter = {.category = category}});
    const auto first =
        std::ranges::find_if(sinks, [&](const Sink& s) { return (s.mask & category) != 0 && s.catches(from, to); });
    spared += first == sinks.end() ? 1 : 0;
    if (first != sinks.end()) ++counts[static_cast<std::size_t>(first - sinks.begin())];
    ASSERT_EQ(finder.count_if_caught(sinks, world, body, from, 1), first != sinks.end()) << trial;
  }
  EXPECT_TRUE(std::ranges::equal(sinks, counts, {}, &Sink::count));
  EXPECT_NEAR(spared, 1000, 700);
}

/// Fills of balls and of pairs of balls, each of its own size, above a floor of two triangles and beside a plane.
std::string fills_in_one_region(int fills) {
  std::string text = R"({"shapes": {"ball": {"type": "sphere", "radius": 1},
    "pair": {"type": "compound", "children": [{"shape": "ball"}, {"shape": "ball", "position": [1, 0, 0]}]}},
    "bodies": [{"motion": "static", "shape": {"type": "plane", "normal": [1, 0, 0], "offset": -8}},
      {"motion": "static", "shape": {"type": "mesh", "vertices": [[-20,0,-20], [20,0,-20], [20,0,20], [-20,0,20]],
                                     "triangles": [[0,1,2], [0,2,3]]}}], "fill": [)";
  for (int fill = 0; fill < fills; ++fill) {
    text += R"({"count": 12, "gap": 0.001, "region": {"min": [-10, -10, -10], "max": [10, 10, 10]}, "shape": )" +
            std::string(fill % 3 == 0 ? R"("pair")" : R"("ball")") + R"(, "diameter": )" +
            std::to_string(1.2 - 0.005 * fill) + (fill + 1 < fills ? "}," : "}]}");
  }
  return text;
}

TEST_F(ManyRegions, FillsKeepClearOfEachOtherAndOfScenery) {
  const SceneWorld made = make_world(load(fills_in_one_region(90)), {.threads = 1});
  ASSERT_EQ(made.bodies().size(), 2U + 90 * 12);
  for (const BodyId body : made.bodies().subspan(2)) {
    const PlacedShape placed{made.world.shape(body), made.world.position(body), made.world.orientation(body)};
    ASSERT_THAT(overlap_shape(made.world, placed, {.ignore = body}), testing::IsEmpty()) << made.id_of(body);
  }
}

TEST_F(ManyRegions, ASliceOfTheFillsHasTheWholeScenesBodies) {
  const std::filesystem::path path = write("scene.json", fills_in_one_region(40));
  const Scene whole = load_scene(path);
  const Scene slice = load_scene(path, {1, 3});
  ASSERT_EQ(slice.bodies.size(), 2U + 40 * 4);
  for (std::size_t body = 0; body < slice.bodies.size(); ++body) {
    ASSERT_EQ(slice.bodies[body].position, whole.bodies[slice.omissions.id_of(body)].position) << body;
  }
}

TEST_F(ManyRegions, FillsTakeTheLastFreeCellAndNoMore) {
  const auto scene_of = [](std::size_t fills) {
    const std::string fill = R"({"count": 10, "diameter": 1, "region": {"min": [0, 0, 0], "max": [10, 10, 10]}})";
    return R"({"fill": [)" + repeated(fill + ",", fills - 1) + fill + "]}";
  };
  EXPECT_EQ(load(scene_of(100)).bodies.size(), 1000U);
  EXPECT_THAT(refusal(scene_of(101)),
              testing::StartsWith("fill[100].count: 10 bodies do not fit; the region has room for 0."));
}

TEST_F(ManyRegions, SizeClassesShareOneHullAndStayApart) {
  const Scene scene = load(R"({"fill": [{"count": 150, "region": {"min": [0, 0, 0], "max": [30, 30, 30]},
    "shape": {"type": "hull", "points": [[0,0,0], [1,0,0], [0,1,0], [0,0,1]]},
    "diameter": {"distribution": "uniform", "min": 1, "max": 3, "classes": 50}},
    {"count": 300, "gap": 0.001, "diameter": 1, "region": {"min": [0, 0, 0], "max": [30, 30, 30]}}]})");
  EXPECT_EQ(std::ranges::count_if(scene.shapes, [](const SceneShape& s) { return std::holds_alternative<Hull>(s); }),
            1);
  const SceneWorld made = make_world(scene, {.threads = 1});
  for (const BodyId body : made.bodies()) {
    const PlacedShape placed{made.world.shape(body), made.world.position(body), made.world.orientation(body)};
    ASSERT_THAT(overlap_shape(made.world, placed, {.ignore = body}), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace scree::tools
