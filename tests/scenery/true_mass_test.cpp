// The mass of meshes, and of compounds whose children overlap.
#include <gtest/gtest.h>

#include <functional>

#include "scenery/vessels.hpp"

namespace scree {
namespace {

template <class Geometry>
ShapeProperties properties_of(const Geometry& geometry) {
  World world = sleepy_world();
  return world.shape_properties(world.add_shape(geometry));
}

void expect_alike(const ShapeProperties& found, const ShapeProperties& right, float share) {
  const InertiaTensor& a = found.unit_inertia;
  const InertiaTensor& b = right.unit_inertia;
  EXPECT_NEAR(found.volume / right.volume, 1, share);
  EXPECT_LT(length(found.centroid - right.centroid), share * std::sqrt(b.xx + b.yy + b.zz));
  for (const auto moment : {&InertiaTensor::xx, &InertiaTensor::yy, &InertiaTensor::zz})
    EXPECT_NEAR(a.*moment * found.volume / (b.*moment * right.volume), 1, share);
  EXPECT_LT(length(Vec3{a.xy - b.xy, a.xz - b.xz, a.yz - b.yz}), share * std::max({b.xx, b.yy, b.zz}));
}

/// Sums over the points of a grid in a cube about the origin, each moved at random within its cell.
ShapeProperties by_counting(double half, const std::function<bool(const Position&)>& holds) {
  constexpr int cells = 56;
  const double side = 2 * half / cells;
  tools::Random random(2);
  double count = 0;
  Position sum;
  Symmetric3<double> s;
  for (int i = 0; i < cells * cells * cells; ++i) {
    const Position cell = vector_cast<double>(Vector3<int>{i % cells, i / cells % cells, i / cells / cells});
    const Position p =
        (cell + Position{0.5, 0.5, 0.5} + random.in_box({0.5, 0.5, 0.5})) * side - Position{half, half, half};
    if (!holds(p)) continue;
    ++count;
    sum += p;
    s = {s.xx + p.x * p.x, s.yy + p.y * p.y, s.zz + p.z * p.z, s.xy + p.x * p.y, s.xz + p.x * p.z, s.yz + p.y * p.z};
  }
  const Position c = sum / count;
  const Vec3 spread =
      vector_cast<float>(Position{s.xx, s.yy, s.zz} / count - Position{c.x * c.x, c.y * c.y, c.z * c.z});
  const Vec3 products =
      vector_cast<float>(Position{c.x * c.y, c.x * c.z, c.y * c.z} - Position{s.xy, s.xz, s.yz} / count);
  return {static_cast<float>(count * side * side * side),
          vector_cast<float>(c),
          {spread.y + spread.z, spread.x + spread.z, spread.x + spread.y, products.x, products.y, products.z}};
}

TEST(MeshMass, ARingHasThatOfItsSolidHoweverItIsWritten) {
  // The formulas are for a round torus, from which this one departs by under 0.3%.
  const ShapeProperties ring{
      2 * pi * pi * 0.09F, {}, {0.5F + 0.625F * 0.09F, 1 + 0.75F * 0.09F, 0.5F + 0.625F * 0.09F}};
  const Mesh mesh = torus(1, 0.3, 128, 64);
  expect_alike(properties_of(mesh), ring, 0.005F);
  expect_alike(properties_of(scrambled(mesh)), properties_of(mesh), 1e-5F);
  expect_alike(properties_of(scrambled(joined(mesh, mesh))), properties_of(mesh), 1e-5F);
}

TEST(MeshMass, CavitiesAreTakenOutAndShellsThatOverlapCountOnce) {
  const Mesh cube = box_mesh({0.5F, 0.5F, 0.5F});
  const Mesh hollow = joined(cube, box_mesh({0.25F, 0.25F, 0.25F}), {0.1F, 0, 0});
  EXPECT_NEAR(properties_of(scrambled(hollow)).volume, 0.875, 1e-5);
  EXPECT_NEAR(properties_of(hollow).centroid.x, -0.125 * 0.1 / 0.875, 1e-5);
  EXPECT_NEAR(properties_of(joined(hollow, box_mesh({0.1F, 0.1F, 0.1F}), {0.1F, 0, 0})).volume, 0.883, 1e-5);
  EXPECT_NEAR(properties_of(joined(cube, cube, {3, 0, 0})).volume, 2, 1e-5);
  expect_alike(properties_of(scrambled(joined(cube, cube, {1, 0, 0}))),
               properties_of(joined({}, box_mesh({1, 0.5F, 0.5F}), {0.5F, 0, 0})), 1e-4F);
  EXPECT_NEAR(properties_of(scrambled(joined(cube, cube, {0.5F, 0.3F, 0.2F}))).volume, 2 - 0.5 * 0.7 * 0.8, 0.01);
}

TEST(MeshMass, BoardsThatShareACornerCountOnceAndAnInlayIsNoCavity) {
  Mesh crate = joined({}, box_mesh({0.3F, 0.005F, 0.2F}), {0, -0.145F, 0});
  for (const float side : {-1.0F, 1.0F}) {
    crate = joined(crate, box_mesh({0.005F, 0.15F, 0.2F}), {0.295F * side, 0, 0});
    crate = joined(crate, box_mesh({0.3F, 0.15F, 0.005F}), {0, 0, 0.195F * side});
  }
  EXPECT_NEAR(properties_of(crate).volume / (0.6 * 0.4 * 0.3 - 0.58 * 0.38 * 0.29), 1, 0.01);
  for (const float height : {-0.25F, 0.25F}) {
    const Mesh inlaid = joined(box_mesh({0.5F, 0.5F, 0.5F}), box_mesh({0.25F, 0.25F, 0.25F}), {0, height, 0});
    EXPECT_NEAR(properties_of(inlaid).volume, 1, 0.01);
  }
}

TEST(MeshMass, AShellThatPassesThroughItselfCountsOnce) {
  // The profile winds one and a half times round a square, and so holds a smaller one twice.
  // Cut in two, its sides have a vertex where they cross.
  for (const std::uint32_t cuts : {2U, 3U}) {
    const Mesh ring = lathed({{1, 0}, {4, 0}, {4, 2}, {2, 2}, {2, 1}, {3, 1}, {3, 3}, {1, 3}, {1, 0}}, 128, cuts);
    for (const Mesh& mesh : {ring, scrambled(ring)})
      EXPECT_NEAR(properties_of(mesh).volume / (pi * (15 * 2 + 8 * 1)), 1, 0.01) << cuts;
  }
  // A figure of eight: triangles of area 4 and 1, whose centroids are at radii 5/3 and 11/3.
  for (const std::uint32_t cuts : {1U, 3U}) {
    const Mesh eight = lathed({{1, -2}, {4, 1}, {4, -1}, {1, 2}, {1, -2}}, 128, cuts);
    EXPECT_NEAR(properties_of(eight).volume / (2 * pi * 31 / 3), 1, 0.01) << cuts;
  }
}

TEST(MeshMass, ACavityThatTouchesTheOutsideAlongAnEdgeIsOneIfItIsWoundSo) {
  // An L of area 3, with a square of area 1/4 at its inner corner.
  const Mesh solid = lathed({{1, 0}, {3, 0}, {3, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 0}}, 128);
  const Mesh cavity = lathed({{2, 1}, {2, 0.5}, {1.5, 0.5}, {1.5, 1}, {2, 1}}, 128);
  EXPECT_NEAR(properties_of(joined(solid, cavity)).volume / (pi * (11 - 1.75 / 2)), 1, 0.01);
}

TEST(MeshMass, AFinOrAnInnerWallDoesNotOpenASolid) {
  // A drum with a wall across its middle, and then with a brim of 0.1 m there.
  const Mesh drum = lathed({{0, 0}, {1, 0}, {1, 1}, {1, 2}, {0, 2}}, 128);
  expect_alike(properties_of(scrambled(joined(drum, lathed({{0, 1}, {1, 1}}, 128)))), properties_of(drum), 1e-4F);
  const Mesh hat = joined(drum, lathed({{1, 1}, {1.1, 1}}, 128));
  EXPECT_NEAR(properties_of(scrambled(hat)).volume - properties_of(drum).volume, pi * 0.21 * 0.022, 1e-4);
  // An open tube with the same wall holds nothing.
  const Mesh tube = joined(lathed({{1, 0}, {1, 1}, {1, 2}}, 128), lathed({{0, 1}, {1, 1}}, 128));
  EXPECT_NEAR(properties_of(tube).volume, 5 * pi * 0.02, 1e-3);
}

TEST(MeshMass, NoiseInUnsharedVerticesDoesNotOpenASolid) {
  tools::Random random(4);
  for (const double noise : {1e-7, 1e-6, 4e-6}) {
    for (const Mesh& mesh : {mug(), mug(96, 4), torus(0.04, 0.01), beaker(0)}) {
      Mesh soup = scrambled(mesh);
      for (Vec3& vertex : soup.vertices) vertex += vector_cast<float>(random.in_box({noise, noise, noise}));
      SCOPED_TRACE(noise);
      expect_alike(properties_of(soup), properties_of(mesh), 0.002F);
    }
  }
}

TEST(MeshMass, ASolidThatIsRepeatedWithOtherDiagonalsCountsOnce) {
  for (const Mesh& mesh : {box_mesh({0.5F, 0.5F, 0.5F}), mug(), torus(1, 0.3)}) {
    Mesh mirrored = mesh;
    for (Vec3& vertex : mirrored.vertices) vertex.z = -vertex.z;
    expect_alike(properties_of(scrambled(joined(mesh, mirrored))), properties_of(mesh), 1e-4F);
  }
  // Its quadrilaterals are not flat, so the two copies differ a little.
  Mesh twisted = torus(1, 0.3, 48, 24);
  for (Vec3& vertex : twisted.vertices) vertex = rotate(axis_angle({0, 1, 0}, vertex.y), vertex);
  Mesh recut = twisted;
  for (std::size_t i = 0; i < recut.triangles.size(); i += 2) {
    const auto [a, b, c] = twisted.triangles[i];
    const std::uint32_t d = twisted.triangles[i + 1][2];
    recut.triangles[i] = {a, b, d};
    recut.triangles[i + 1] = {b, c, d};
  }
  expect_alike(properties_of(scrambled(joined(twisted, recut))), properties_of(twisted), 0.01F);
}

TEST(MeshMass, ATJunctionDoesNotOpenASolid) {
  Mesh cube = box_mesh({0.5F, 0.5F, 0.5F});
  const auto [a, b, c] = cube.triangles[0];
  cube.vertices.push_back((cube.vertices[a] + cube.vertices[b]) / 2);
  cube.triangles[0] = {a, 8, c};
  cube.triangles.push_back({8, b, c});
  expect_alike(properties_of(cube), properties_of(Box{}), 1e-5F);
}

TEST(MeshMass, AnOpenShellIsAHundredthAsThickAsItIsLong) {
  // A tube of radius 0.5 m and length 2 m.
  const ShapeProperties tube{2 * pi * 0.02F, {0, 1, 0}, {0.125F + 1.0F / 3, 0.25F, 0.125F + 1.0F / 3}};
  expect_alike(properties_of(scrambled(lathed({{0.5, 0}, {0.5, 2}}, 128))), tube, 0.002F);
  World world = sleepy_world();
  EXPECT_NEAR(world.mass_properties(add(world, height_field(4, 2, 1))).mass, 1000 * 8 * 0.04, 0.01);
}

TEST(UnionMass, ClumpsOfEveryKindMatchACountOfPoints) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    tools::Random random(seed);
    World world = sleepy_world();
    const auto level = [](const Position& p) { return std::hypot(p.x, p.z); };
    const auto in_box = [](const Position& p) {
      return std::abs(p.x) < 0.6 && std::abs(p.y) < 0.3 && std::abs(p.z) < 0.4;
    };
    const std::vector<std::pair<ShapeId, std::function<bool(const Position&)>>> kinds{
        {world.add_shape(Sphere{0.5F}), [](const Position& p) { return length(p) < 0.5; }},
        {world.add_shape(Box{{0.6F, 0.3F, 0.4F}}), in_box},
        {world.add_shape(Hull{box_mesh({0.6F, 0.3F, 0.4F}).vertices}), in_box},
        {world.add_shape(Capsule{0.3F, 0.4F}),
         [&](const Position& p) { return std::hypot(level(p), std::max(std::abs(p.y) - 0.4, 0.0)) < 0.3; }},
        {world.add_shape(Cylinder{0.5F, 0.3F}),
         [&](const Position& p) { return level(p) < 0.5 && std::abs(p.y) < 0.3; }},
        {world.add_shape(Cone{0.5F, 0.5F}),
         [&](const Position& p) { return level(p) < (0.5 - p.y) / 2 && p.y > -0.5; }},
        {world.add_shape(Ellipsoid{{0.7F, 0.3F, 0.5F}}),
         [](const Position& p) {
           return length(Position{p.x / 0.7, p.y / 0.3, p.z / 0.5}) < 1;
         }},
        {world.add_shape(torus(0.5, 0.2, 96, 64)),
         [&](const Position& p) { return std::hypot(level(p) - 0.5, p.y) < 0.2; }}};
    Compound clump;
    for (std::uint64_t i = 0; i < 2 + seed % 4; ++i)
      clump.children.push_back(
          {kinds[(seed + i) % 8].first, vector_cast<float>(random.in_ball() * 0.25), random.orientation()});
    const ShapeProperties counted = by_counting(0.96, [&](const Position& p) {
      for (std::size_t i = 0; i < clump.children.size(); ++i) {
        const Compound::Child& child = clump.children[i];
        if (kinds[(seed + i) % 8].second(
                vector_cast<double>(rotate(inverse(child.orientation), vector_cast<float>(p) - child.position))))
          return true;
      }
      return false;
    });
    SCOPED_TRACE(seed);
    const ShapeId shape = world.add_shape(clump);
    expect_alike(world.shape_properties(shape), counted, 0.01F);
    expect_alike(world.shape_properties(world.add_shape(Compound{{{shape}, {shape}}})), counted, 0.01F);
  }
}

TEST(UnionMass, ThinPlatesAndRodsAreMeasuredAsWellAsCubes) {
  World world = sleepy_world();
  const auto whole_of = [&](const Vec3& half, const Vec3& shift) {
    const ShapeId piece = world.add_shape(Box{half});
    return world.shape_properties(world.add_shape(Compound{{{piece, shift}, {piece, -shift}}}));
  };
  expect_alike(whole_of({1, 1e-4F, 0.5F}, {0.3F, 0, 0}), properties_of(Box{{1.3F, 1e-4F, 0.5F}}), 0.005F);
  expect_alike(whole_of({1, 1e-4F, 0.5F}, {0, 3e-5F, 0}), properties_of(Box{{1, 1.3e-4F, 0.5F}}), 0.005F);
  expect_alike(whole_of({1, 1e-4F, 1e-4F}, {0, 0, 6e-5F}), properties_of(Box{{1, 1e-4F, 1.6e-4F}}), 0.005F);
  const ShapeId plate = world.add_shape(Box{{1, 1e-3F, 1}});
  const Compound cross{{{plate}, {plate, {}, axis_angle({1, 0, 0}, pi / 2)}}};
  EXPECT_NEAR(world.shape_properties(world.add_shape(cross)).volume / (0.016 - 8e-6), 1, 0.002);
}

TEST(UnionMass, TenThousandChildrenThatOverlapMakeOneBlockAndThoseThatTouchAreExact) {
  World world = sleepy_world();
  for (const float half : {0.5F, 0.8F, 30.0F}) {
    const ShapeId cube = world.add_shape(Box{{half, half, half}});
    Compound block;
    for (const Position& point : lattice(20, 25, 1))
      block.children.push_back({cube, vector_cast<float>(point) - Vec3{0, 12.5F, 0}});
    expect_alike(world.shape_properties(world.add_shape(block)),
                 properties_of(Box{{9.5F + half, 12 + half, 9.5F + half}}), half == 0.5F ? 1e-6F : 0.01F);
  }
}

TEST(MeshMass, SceneryThatIsTooLargeToHaveOneStillHasProperties) {
  World world;
  const ShapeId shape = world.add_shape(Mesh{{{0, 0, 0}, {0, 0, 1e12F}, {1e12F, 0, 0}}, {{0, 1, 2}}});
  EXPECT_THROW(world.add_body({.shape = shape}), Error);
  EXPECT_EQ(world.shape_properties(shape).volume, 0);
  EXPECT_GE(world.shape_properties(shape).bounding_radius, 7e11F);
}

}  // namespace
}  // namespace scree
