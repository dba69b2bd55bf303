// Point sets for hulls, and checks that the shape tests share.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/math/algebra.hpp"
#include "model/shapes/shape.hpp"
#include "scree/error.hpp"

namespace scree::samples {

constexpr double pi = std::numbers::pi;

/// Points in the cube from -1 to 1, the same with every standard library.
inline std::vector<Vec3> cloud(std::size_t count, std::uint32_t seed) {
  std::mt19937 engine(seed);
  const auto draw = [&] { return static_cast<float>(engine() >> 8) * 0x1p-23F - 1; };
  std::vector<Vec3> points(count);
  for (Vec3& p : points) p = {draw(), draw(), draw()};
  return points;
}

/// Points on an ellipsoid, all of which are corners of their hull.
inline std::vector<Vec3> rock(std::size_t count, std::uint32_t seed, const Vec3& radii = {0.6F, 0.45F, 0.52F}) {
  std::vector<Vec3> points = cloud(count, seed);
  for (Vec3& p : points) p = scale(normalized(p), radii);
  return points;
}

/// A box with a grid of `cells` by `cells` on each face.
inline std::vector<Vec3> block(const Vec3& half_extents, int cells = 1) {
  std::vector<Vec3> points;
  for (int i = -cells; i <= cells; i += 2) {
    for (int j = -cells; j <= cells; j += 2) {
      const float u = static_cast<float>(i) / static_cast<float>(cells);
      const float v = static_cast<float>(j) / static_cast<float>(cells);
      for (const float w : {-1.0F, 1.0F}) {
        for (const Vec3& p : {Vec3{u, v, w}, Vec3{w, u, v}, Vec3{v, w, u}}) points.push_back(scale(p, half_extents));
      }
    }
  }
  return points;
}

inline void add_ring(std::vector<Vec3>& points, int sides, double radius, double y) {
  for (int i = 0; i < sides; ++i) {
    const double angle = 2 * pi * (i + 0.5) / sides;
    points.push_back(vector_cast<float>(Position{radius * std::cos(angle), y, radius * std::sin(angle)}));
  }
}

/// A regular prism along y. If `sides` is a multiple of 4, faces look along x and z.
inline std::vector<Vec3> prism(int sides, double radius, double half_height) {
  std::vector<Vec3> points;
  for (const double y : {-half_height, half_height}) add_ring(points, sides, radius, y);
  return points;
}

/// A unit sphere cut by parallels and meridians.
inline std::vector<Vec3> globe(int bands) {
  std::vector<Vec3> points;
  for (int i = 0; i <= bands; ++i) add_ring(points, 2 * bands, std::sin(pi * i / bands), std::cos(pi * i / bands));
  return points;
}

inline std::vector<Vec3> placed(std::vector<Vec3> points, const Vec3& position, const Quat& orientation = {}) {
  for (Vec3& p : points) p = position + rotate(orientation, p);
  return points;
}

template <class Description>
std::string error_of(const Description& description) {
  try {
    if constexpr (requires { make_shape(description); }) {
      make_shape(description);
    } else {
      make_compound(description);
    }
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline void expect_tensor(const InertiaTensor& a, const InertiaTensor& b, float relative) {
  for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    EXPECT_LE(length((a * axis - b * axis) / (b.xx + b.yy + b.zz)), relative);
  }
}

/// A turn about no special axis.
inline const Quat skew = normalized(Quat{0.3F, -0.5F, 0.2F, 0.8F});

}  // namespace scree::samples
