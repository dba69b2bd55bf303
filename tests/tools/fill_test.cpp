#include <algorithm>
#include <cmath>
#include <limits>

#include "scene/convex_part.hpp"
#include "scene/random.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Filling : public ScratchTest {
 protected:
  /// A scene whose fills may use the shapes "ball", "cube", "rod" and "lopsided".
  static std::string scene_with(const std::string& fills, const std::string& bodies = "") {
    return R"({"shapes": {"ball": {"type": "sphere", "radius": 0.5}, "cube": {"type": "box", "half_extents": [0.05, 0.05, 0.05]},
      "rod": {"type": "capsule", "radius": 0.1, "half_height": 0.6},
      "lopsided": {"type": "compound", "children": [{"shape": "ball", "position": [5, 0, 0]}, {"shape": "ball", "position": [6, 0, 0]}]}},
      "bodies": [)" +
           bodies + R"(], "fill": [)" + fills + "]}";
  }

  static std::string fill(int count, const std::string& keys, const std::string& half = "5") {
    const auto corner = [&](const std::string& x) { return "[" + x + "," + x + "," + x + "]"; };
    return R"({"count": )" + std::to_string(count) + R"(, "region": {"min": )" + corner("-" + half) + R"(, "max": )" +
           corner(half) + "}, " + keys + "}";
  }
};

double least_distance(const std::vector<Position>& points) {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t a = 0; a < points.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) least = std::min(least, length(points[a] - points[b]));
  }
  return least;
}

std::vector<Position> positions(const Scene& scene, std::size_t first = 0) {
  std::vector<Position> points;
  for (std::size_t body = first; body < scene.bodies.size(); ++body) points.push_back(scene.bodies[body].position);
  return points;
}

double farthest_coordinate(const std::vector<Position>& points) {
  double farthest = 0;
  for (const Position& p : points) farthest = std::max({farthest, std::abs(p.x), std::abs(p.y), std::abs(p.z)});
  return farthest;
}

TEST(Random, GivesThePublishedSplitMix64Sequence) {
  Random random(1234567);
  EXPECT_EQ(random.bits(), 6457827717110365317U);
  EXPECT_EQ(random.bits(), 3203168211198807973U);
}

TEST(Random, OrientationsFavourNoDirection) {
  Random random(1);
  constexpr int count = 20'000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < count; ++i) {
    const float height = rotate(random.orientation(), Vec3{0, 1, 0}).y;
    sum += height;
    squares += height * height;
  }
  // On a sphere, height is uniform between -1 and 1.
  EXPECT_NEAR(sum / count, 0, 0.015);
  EXPECT_NEAR(squares / count, 1.0 / 3, 0.008);
}

TEST_F(Filling, BodiesKeepTheirGapAndStayInTheRegion) {
  const std::vector<Position> points = positions(load(scene_with(fill(400, R"("shape": "ball", "gap": 0.2)"))));
  ASSERT_EQ(points.size(), 400U);
  EXPECT_GE(least_distance(points), 1.2 - 1e-6);
  EXPECT_LE(farthest_coordinate(points), 4.4 + 1e-6);
}

TEST_F(Filling, TurnedShapesFarFromTheirOriginStayApart) {
  std::vector<Position> balls;
  for (const BodyDefinition& body :
       load(scene_with(fill(100, R"("shape": "lopsided", "orientation": "random")"))).bodies) {
    for (const float x : {5.0F, 6.0F})
      balls.push_back(body.position + vector_cast<double>(rotate(body.orientation, Vec3{x, 0, 0})));
  }
  EXPECT_GE(least_distance(balls), 1 - 1e-5);
  EXPECT_LE(farthest_coordinate(balls), 4.5 + 1e-5);
}

TEST_F(Filling, AlignedShapesPackTheRegionExactly) {
  EXPECT_EQ(load(scene_with(fill(1000, R"("shape": "cube")", "0.5"))).bodies.size(), 1000U);
  EXPECT_THAT(refusal(scene_with(fill(1001, R"("shape": "cube")", "0.5"))),
              StartsWith("fill[0].count: 1,001 bodies do not fit; the region has room for 1,000."));
  EXPECT_THAT(refusal(scene_with(fill(1, R"("shape": "rod")", "0.5"))), HasSubstr("room for 0."));
}

TEST_F(Filling, SensorChildrenTakeUpNoRoom) {
  const std::string feeler = R"({"shape": "ball", "sensor": true})";
  const std::string post = R"({"motion": "static", "shape": {"type": "compound", "children": [)" + feeler +
                           R"(, {"shape": "cube", "position": [3, 0, 0]}]}})";
  const std::string cart = R"("shape": {"type": "compound", "children": [{"shape": "cube"}, )" + feeler + "]}";
  EXPECT_EQ(load(scene_with(fill(1000, cart, "0.5"), post)).bodies.size(), 1001U);
  EXPECT_EQ(load(scene_with(fill(9, R"("shape": {"type": "compound", "children": [)" + feeler + "]}"))).bodies.size(),
            9U);
}

TEST_F(Filling, LaterFillsAvoidEarlierOnes) {
  const Scene scene = load(scene_with(fill(60, R"("shape": "ball")", "4.3") + "," + fill(300, R"("shape": "ball")")));
  ASSERT_EQ(scene.bodies.size(), 360U);
  EXPECT_GE(least_distance(positions(scene)), 1 - 1e-4);
}

TEST_F(Filling, RoomThatTheErrorStatesCanBeFilled) {
  // The floor takes the lower half, and the wall only touches the region.
  const std::string bodies = R"({"motion": "static", "shape": {"type": "plane"}},
    {"motion": "static", "position": [6, 0, 0], "shape": {"type": "box", "half_extents": [1, 9, 9]}})";
  EXPECT_THAT(refusal(scene_with(fill(99'000'000, R"("shape": "ball")"), bodies)), HasSubstr("room for 500."));
  for (const Position& point : positions(load(scene_with(fill(500, R"("shape": "ball")"), bodies)), 2)) {
    EXPECT_GE(point.y, 0.5 - 1e-6);
  }
}

TEST_F(Filling, InsideOfATurnedCompoundDrumIsFree) {
  const Scene scene = load(scene_with(fill(300, R"("shape": "ball")"),
                                      R"({"motion": "kinematic", "orientation": [0, 0, 0.3826834, 0.9238795],
    "shape": {"type": "compound", "children": [
      {"shape": {"type": "box", "half_extents": [2, 9, 9]}, "position": [7, 0, 0]},
      {"shape": {"type": "box", "half_extents": [2, 9, 9]}, "position": [-7, 0, 0]},
      {"shape": {"type": "hull", "points": [[-30, 5, -9], [30, 5, -9], [0, 5, 40], [0, 40, 0]]}}]}})"));
  for (const Position& point : positions(scene, 1)) {
    const Vec3 local = rotate(inverse(scene.bodies[0].orientation), vector_cast<float>(point));
    EXPECT_LE(std::max(std::abs(local.x), local.y), 4.5F + 1e-4F);
  }
}

TEST_F(Filling, SparseFillSpreadsThroughAHugeRegion) {
  const std::vector<Position> points = positions(load(scene_with(fill(1000, R"("shape": "cube")", "1e9"))));
  const auto in_octant =
      std::count_if(points.begin(), points.end(), [](const Position& p) { return p.x > 0 && p.y > 0 && p.z > 0; });
  EXPECT_NEAR(in_octant, 125, 40);
}

TEST_F(Filling, MixHasExactSharesAndItsOwnKeys) {
  const Scene scene =
      load(scene_with(fill(200, R"("density": 5, "friction": 0.25, "velocity": [9, 0, 0], "velocity_spread": 2,
    "mix": [{"shape": "ball", "weight": 3}, {"shape": "rod", "mass": 7}])")));
  int rods = 0;
  float fastest = 0;
  for (const BodyDefinition& body : scene.bodies) {
    const bool is_rod = std::holds_alternative<Capsule>(scene.shapes[body.shape.index]);
    rods += is_rod ? 1 : 0;
    EXPECT_EQ(body.mass, is_rod ? std::optional(7.0F) : std::nullopt);
    EXPECT_EQ(body.density, is_rod ? std::nullopt : std::optional(5.0F));
    EXPECT_EQ(body.material.friction, 0.25F);
    fastest = std::max(fastest, length(body.velocity - Vec3{9, 0, 0}));
  }
  EXPECT_EQ(rods, 50);
  EXPECT_NEAR(fastest, 1.95, 0.0501);
}

TEST_F(Filling, SeedAloneDecidesThePlaces) {
  const auto with_seed = [&](const std::string& seed) {
    return positions(load(scene_with(fill(50, R"("shape": "ball", "seed": )" + seed))));
  };
  EXPECT_EQ(with_seed("1"), with_seed("1"));
  EXPECT_NE(with_seed("1"), with_seed("2"));
}

TEST_F(Filling, BadFillsAreNamed) {
  EXPECT_EQ(refusal(scene_with(fill(1, R"("seed": 1)"))), R"(fill[0]: a fill needs "shape", "diameter" or "mix")");
  EXPECT_EQ(refusal(scene_with(fill(1, R"("mix": [{"weight": 1}])"))), "fill[0].mix[0].shape: is missing");
  EXPECT_EQ(refusal(scene_with(fill(1, R"("shape": {"type": "plane"})"))), "fill[0].shape: a fill cannot be of planes");
  EXPECT_THAT(refusal(scene_with(fill(1, R"("shape": "ball")", "0"))), StartsWith("fill[0].region: "));
  EXPECT_THAT(
      refusal(scene_with(fill(0, R"("shape": "ball")") + "," + fill(1, R"("shape": "ball", "restitution": 3)"))),
      StartsWith("fill[1].restitution: "));
}

/// By the fifteen axes that can separate two boxes; negative if they overlap.
double box_separation(const ConvexPart& part, const Position& region_half) {
  const Position half = vector_cast<double>(std::get<Box>(*part.shape).half_extents);
  const std::vector<Position> world{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  std::vector<Position> axes = world;
  for (const Position& edge : world) {
    axes.push_back(rotate(part.orientation, edge));
    for (const Position& other : world) axes.push_back(normalized(cross(rotate(part.orientation, edge), other)));
  }
  const auto reach = [](const Position& h, const Position& n) {
    return h.x * std::abs(n.x) + h.y * std::abs(n.y) + h.z * std::abs(n.z);
  };
  double separation = -std::numeric_limits<double>::infinity();
  for (const Position& axis : axes) {
    const double gap = std::abs(dot(part.position, axis)) - reach(region_half, axis) -
                       reach(half, rotate(inverse(part.orientation), axis));
    separation = std::max(separation, gap);
  }
  return separation;
}

TEST(ConvexPart, OverlapAgreesWithSeparatingAxes) {
  Random random(3);
  int apart = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const SceneShape box = Box{vector_cast<float>(Position{5.1, 1.1, 0.3} + random.in_box({5, 1, 0.25}))};
    const Quat q = random.orientation();
    const ConvexPart part{&box, random.in_box({3, 3, 3}), normalized(Quaternion<double>{q.x, q.y, q.z, q.w})};
    const Position half{0.5, 1, 0.25};
    const double separation = box_separation(part, half);
    EXPECT_EQ(may_overlap(part, {-half, half}), separation < 0) << "trial " << trial << ", separation " << separation;
    apart += separation > 0 ? 1 : 0;
  }
  EXPECT_NEAR(apart, 2500, 1500);
}

}  // namespace
}  // namespace scree::tools
