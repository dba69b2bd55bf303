#include <algorithm>
#include <limits>

#include <gmock/gmock.h>

#include "model/shapes/inertia.hpp"
#include "samples.hpp"

namespace scree::samples {
namespace {

using testing::StartsWith;
using Children = std::vector<ChildShape>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

TEST(Shape, ASphereAndACubeHaveExactlyEqualMoments) {
  const ShapeProperties ball = make_shape(Sphere{2}).properties;
  EXPECT_FLOAT_EQ(ball.volume, 32 * pi / 3);
  EXPECT_EQ(ball.unit_inertia, (InertiaTensor{1.6F, 1.6F, 1.6F}));
  EXPECT_EQ(ball.bounding_radius, 2);
  EXPECT_EQ(make_shape(Box{{3, 3, 3}}).properties.unit_inertia, (InertiaTensor{6, 6, 6}));
  EXPECT_EQ(make_shape(Capsule{2, 0}).properties.unit_inertia, ball.unit_inertia);
}

TEST(Shape, ABoxHasItsTextbookInertia) {
  const Shape box = make_shape(Box{{3, 6, 9}});
  EXPECT_EQ(box.properties.volume, 6 * 12 * 18);
  EXPECT_EQ(box.properties.unit_inertia, (InertiaTensor{39, 30, 15}));
  EXPECT_EQ(box.core.low, (Vec3{-3, -6, -9}));
}

TEST(Shape, ACapsuleWeighsWhatItsSlicesDo) {
  constexpr double radius = 0.25;
  constexpr double half_height = 0.75;
  constexpr double thickness = 1e-4;
  double volume = 0;
  double about_x = 0;
  double about_y = 0;
  for (int slice = -10000; slice < 10000; ++slice) {
    const double y = (slice + 0.5) * thickness;
    const double beyond = std::max(std::abs(y) - half_height, 0.0);
    const double radius_squared = radius * radius - beyond * beyond;
    const double disc = pi * radius_squared * thickness;
    volume += disc;
    about_x += disc * (radius_squared / 4 + y * y);
    about_y += disc * radius_squared / 2;
  }
  const Shape capsule = make_shape(Capsule{radius, half_height});
  EXPECT_NEAR(capsule.properties.volume, volume, 1e-7);
  EXPECT_NEAR(capsule.properties.unit_inertia.xx, about_x / volume, 1e-7);
  EXPECT_NEAR(capsule.properties.unit_inertia.yy, about_y / volume, 1e-8);
  EXPECT_EQ(capsule.rounding, radius);
  EXPECT_EQ(capsule.core.high, (Vec3{0, half_height, 0}));
}

TEST(Shape, APlanesFrameHasYAlongItsNormal) {
  EXPECT_EQ(make_shape(Plane{{0, 7, 0}}).parts[0].orientation, Quat{});
  std::vector<Vec3> normals = cloud(100, 1);
  normals.insert(normals.end(), {{0, -1, 0}, {1e-9F, -1, 0}, {1e-30F, 0, 1e-30F}, {0, 0, 1e18F}});
  for (const Vec3& normal : normals) {
    const Part part = make_shape(Plane{normal, 3}).parts[0];
    const Vec3 unit = vector_cast<float>(normalized(vector_cast<double>(normal)));
    EXPECT_LT(length(rotate(part.orientation, Vec3{0, 1, 0}) - unit), 1e-6F);
    EXPECT_LT(length(part.position - unit * 3.0F), 1e-6F);
  }
}

TEST(Shape, BadSizesAreRefusedByName) {
  EXPECT_EQ(error_of(Sphere{-1}), "radius: must be positive, got -1");
  EXPECT_THAT(error_of(Sphere{1e12F}), StartsWith("radius: the shape is too large: its inertia"));
  EXPECT_THAT(error_of(Sphere{1e-20F}), StartsWith("radius: the shape is too small: its volume"));
  EXPECT_THAT(error_of(Box{{1, 0, 1}}), StartsWith("half_extents: must be positive"));
  EXPECT_THAT(error_of(Box{{1e15F, 1e15F, 1e15F}}), StartsWith("half_extents: the shape is too large"));
  EXPECT_THAT(error_of(Capsule{1, -1}), StartsWith("half_height: must not be negative"));
  EXPECT_THAT(error_of(Capsule{1, 1e17F}), StartsWith("half_height: the shape is too large"));
  EXPECT_THAT(error_of(Capsule{not_a_number, 1}), StartsWith("radius: must be finite"));
  EXPECT_EQ(error_of(Plane{{0, 0, 0}}), "normal: must not be zero");
  EXPECT_THAT(error_of(Plane{.offset = not_a_number}), StartsWith("offset: must be finite"));
}

TEST(Compound, EightCubesWeighWhatOneOfTwiceTheSizeDoesEvenFarOut) {
  const Shape cube = make_shape(Box{});
  for (const Vec3& centre : {Vec3{}, Vec3{1e6F, -2e6F, 3e5F}}) {
    Children children;
    for (const float x : {-0.5F, 0.5F}) {
      for (const float y : {-0.5F, 0.5F}) {
        for (const float z : {-0.5F, 0.5F}) children.push_back({&cube, centre + Vec3{x, y, z}, {}});
      }
    }
    const Shape whole = make_compound(children);
    EXPECT_EQ(whole.properties.volume, 8);
    EXPECT_EQ(whole.properties.centroid, centre);
    EXPECT_EQ(whole.properties.unit_inertia, make_shape(Box{{1, 1, 1}}).properties.unit_inertia);
    EXPECT_FLOAT_EQ(whole.properties.bounding_radius, std::sqrt(3.0F));
    EXPECT_EQ(whole.core.high, (centre + Vec3{1, 1, 1}));
  }
}

TEST(Compound, NestedChildrenLandWhereTheirPointsWould) {
  const std::vector<Vec3> points = placed(rock(12, 2), {1, 0, 0});
  const Shape expected = make_shape(Hull{placed(placed(points, {0, 2, 0}, skew), {0, 0, 3}, skew)});
  const Shape outer = [&] {
    const Shape hull = make_shape(Hull{points});
    const Shape inner = make_compound(Children{{&hull, {0, 2, 0}, skew}});
    return make_compound(Children{{&inner, {0, 0, 3}, skew}});
  }();
  ASSERT_EQ(outer.parts.size(), 1U);
  EXPECT_EQ(outer.parts[0].hull, outer.geometries.at(0).get());
  EXPECT_LT(length(outer.parts[0].position - expected.properties.centroid), 2e-6F);
  EXPECT_LT(length(outer.properties.centroid - expected.properties.centroid), 2e-6F);
  EXPECT_LT(length(rotate(outer.parts[0].orientation, points[0]) - rotate(skew, rotate(skew, points[0]))), 1e-6F);
  expect_tensor(outer.properties.unit_inertia, expected.properties.unit_inertia, 1e-6F);
}

TEST(Compound, ItsBoundsHoldRoundChildren) {
  const Shape capsule = make_shape(Capsule{0.25F, 1});
  const Shape compound = make_compound(Children{{&capsule, {5, 0, 0}, normalized(Quat{0, 0, 1, 1})}});
  EXPECT_EQ(compound.rounding, 0);
  EXPECT_LT(length(compound.core.high - Vec3{6.25F, 0.25F, 0.25F}), 1e-6F);
  EXPECT_LT(length(compound.core.low - Vec3{3.75F, -0.25F, -0.25F}), 1e-6F);
}

TEST(Compound, BadChildrenAreRefusedByIndex) {
  const Shape ball = make_shape(Sphere{});
  const Shape plane = make_shape(Plane{});
  EXPECT_EQ(error_of(Children{}), "children: must not be empty");
  EXPECT_EQ(error_of(Children{{&ball}, {&plane}}), "children[1].shape: must not be a plane");
  EXPECT_THAT(error_of(Children{{&ball, {not_a_number, 0, 0}}}), StartsWith("children[0].position: "));
  EXPECT_THAT(error_of(Children{{&ball}, {&ball}, {&ball, {}, {0, 0, 0, 0}}}), StartsWith("children[2].orientation: "));
}

TEST(Compound, NestingCannotMultiplyPartsPastTheLimit) {
  const Shape ball = make_shape(Sphere{});
  const Shape row = make_compound(Children(255, {&ball}));
  const Shape full = make_compound(Children(257, {&row}));
  EXPECT_EQ(full.parts.size(), 65535U);
  EXPECT_THAT(error_of(Children{{&full}, {&ball}}), StartsWith("children: must hold at most 65535 parts"));
  EXPECT_THAT(error_of(Children(65535, {&full})), StartsWith("children: must hold at most 65535 parts"));
}

TEST(PrincipalInertia, ADiagonalTensorKeepsItsBits) {
  const PrincipalInertia principal = principal_inertia({0.3F, 0.1F, 0.2F});
  EXPECT_EQ(principal.moments, (Vec3{0.3F, 0.1F, 0.2F}));
  EXPECT_EQ(principal.axes, Quat{});
}

TEST(PrincipalInertia, MomentsAndAxesRebuildTheTensor) {
  for (const Vec3& moments : {Vec3{1, 2, 3}, Vec3{1, 1, 1e-4F}, Vec3{1, 1, 1}, Vec3{1e30F, 2e30F, 2.5e30F}}) {
    for (const Vec3& turn : cloud(200, 3)) {
      const InertiaTensor tensor = rotate_diagonal(basis_of(normalized(Quat{turn.x, turn.y, turn.z, 0.4F})), moments);
      const PrincipalInertia principal = principal_inertia(tensor);
      expect_tensor(rotate_diagonal(basis_of(principal.axes), principal.moments), tensor, 1e-6F);
    }
  }
}

}  // namespace
}  // namespace scree::samples
