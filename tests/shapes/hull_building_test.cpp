// The two quick ways to a hull: wrapping a few points, and scaling one that is already made.
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>
#include <tuple>

#include "model/shapes/hull_geometry.hpp"
#include "model/shapes/polyhedron.hpp"
#include "samples.hpp"
#include "scree/scree.hpp"

namespace scree::samples {
namespace {

std::vector<Position> sorted_points(const std::vector<Vec3>& given) {
  std::vector<Position> points;
  points.reserve(given.size());
  for (const Vec3& point : given) points.push_back(vector_cast<double>(point));
  std::ranges::sort(points, {}, [](const Position& p) { return std::tuple(p.x, p.y, p.z); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

TEST(GiftWrapping, FindsTheFacesThatQhullFinds) {
  constexpr double tolerance = 1e-5;
  int wrapped = 0;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    const std::size_t count = 4 + seed % 37;
    const std::array kinds{cloud(count, seed), rock(count, seed), prism(static_cast<int>(count) - 1, 1, 0.3)};
    const std::vector<Position> points = sorted_points(placed(kinds[seed % 3], {}, seed % 2 == 0 ? skew : Quat{}));
    const std::optional<Polyhedron> hull = wrapped_hull(points, tolerance);
    if (!hull) continue;
    ++wrapped;
    std::vector<Loop> faces = hull->faces;
    for (Loop& face : faces) {
      for (std::size_t& corner : face) {
        corner = static_cast<std::size_t>(std::ranges::find(points, hull->vertices[corner]) - points.begin());
      }
    }
    EXPECT_EQ(faces, hull_faces(points, tolerance)) << seed;
  }
  EXPECT_GT(wrapped, 270);
}

TEST(GiftWrapping, GivesUpOnAPointThatIsInAFaceOrNearlySo) {
  for (const Vec3& extra : {Vec3{0, 1, 0}, Vec3{1, 1, 0}, Vec3{0, 1.00001F, 0}, Vec3{0, 0.99999F, 0}}) {
    std::vector<Vec3> points = block({1, 1, 1});
    EXPECT_TRUE(wrapped_hull(sorted_points(points), 1e-5));
    points.push_back(extra);
    EXPECT_FALSE(wrapped_hull(sorted_points(points), 1e-5));
  }
}

TEST(ScaledHull, IsTheHullOfTheScaledPoints) {
  const std::vector<Vec3> points = placed(rock(20, 1), {1, 2, 3}, skew);
  for (const float factor : {1e-3F, 0.7F, 300.0F}) {
    Hull larger{points};
    for (Vec3& point : larger.points) point *= factor;
    World world({.threads = 1});
    const std::array shapes{world.add_shape(larger),
                            world.add_shape(ScaledHull{world.add_shape(Hull{points}), factor})};
    const ShapeProperties expected = world.shape_properties(shapes[0]);
    const ShapeProperties scaled = world.shape_properties(shapes[1]);
    EXPECT_NEAR(scaled.volume / expected.volume, 1, 1e-5);
    EXPECT_NEAR(scaled.bounding_radius / expected.bounding_radius, 1, 1e-5);
    EXPECT_LT(length(scaled.centroid - expected.centroid), 1e-5F * factor);
    expect_tensor(scaled.unit_inertia, expected.unit_inertia, 1e-5F);

    const Shape direct = make_shape(larger);
    const Shape shared = make_scaled_hull(make_shape(Hull{points}), factor);
    const HullGeometry& a = *direct.parts[0].hull;
    const HullGeometry& b = *shared.parts[0].hull;
    ASSERT_EQ(a.face_vertices.items, b.face_vertices.items);
    float error = length(direct.parts[0].half_extents - shared.parts[0].half_extents) +
                  length(direct.core.low - shared.core.low) +
                  std::abs(direct.parts[0].inner_radius - shared.parts[0].inner_radius);
    for (std::size_t e = 0; e < a.edges.size(); ++e) {
      const HullEdge& edge = a.edges[e];
      error =
          std::max({error, length(element(a.edge_tails.data(), e) - element(b.edge_tails.data(), e)),
                    length(element(a.vertices.data(), edge.head) - element(b.vertices.data(), edge.head)),
                    std::abs(element(a.edge_lengths.data(), e) - element(b.edge_lengths.data(), e)),
                    std::abs(element(a.face_offsets.data(), edge.left) - element(b.face_offsets.data(), edge.left))});
    }
    EXPECT_LT(error, 1e-5F * factor);
  }
}

TEST(ScaledHull, OutlivesItsHullAndACheckpoint) {
  World world({.threads = 1});
  const ShapeId hull = world.add_shape(Hull{block({1, 1, 1})});
  const ShapeId small = world.add_shape(ScaledHull{hull, 0.25F});
  world.remove_shape(hull);
  world.add_body({.shape = world.add_shape(Plane{}), .motion = Motion::Static});
  const BodyId cube = world.add_body({.shape = small, .position = {0, 1, 0}});
  std::stringstream bytes;
  write_checkpoint(bytes, world);
  World loaded = read_checkpoint(bytes, {.threads = 1}).world;
  for (int step = 0; step < 60; ++step) {
    world.step(1.0F / 60);
    loaded.step(1.0F / 60);
  }
  EXPECT_NEAR(loaded.position(cube).y, 0.25, 1e-3);
  EXPECT_EQ(loaded.state_hash(), world.state_hash());
}

TEST(ScaledHull, NeedsAHullAndAScaleThatFits) {
  World world({.threads = 1});
  const ShapeId hull = world.add_shape(Hull{block({1, 1, 1})});
  const auto refuses = [&](const ScaledHull& scaled, const char* field) {
    EXPECT_THAT([&] { world.add_shape(scaled); }, testing::ThrowsMessage<Error>(testing::StartsWith(field)));
  };
  refuses({{}, 1}, "hull: ");
  refuses({world.add_shape(Box{}), 1}, "hull: ");
  for (const float scale : {0.0F, -1.0F, std::nanf(""), 1e-12F, 1e12F}) refuses({hull, scale}, "scale: ");
}

}  // namespace
}  // namespace scree::samples
