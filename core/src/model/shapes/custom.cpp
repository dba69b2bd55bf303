// A solid that is known only by its support function is measured through the hull of many of its points.
#include <algorithm>
#include <cmath>

#include "base/math/checks.hpp"
#include "model/shapes/custom_geometry.hpp"
#include "model/shapes/mass.hpp"
#include "model/shapes/shape.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// Unit vectors towards the points of a grid on the surface of a cube. The axes are among them.
std::vector<Vec3> spread_directions() {
  constexpr int half = 8;
  std::vector<Vec3> directions;
  for (int x = -half; x <= half; ++x) {
    for (int y = -half; y <= half; ++y) {
      for (int z = -half; z <= half; ++z) {
        if (std::max({std::abs(x), std::abs(y), std::abs(z)}) == half)
          directions.push_back(normalized(vector_cast<float>(Vector3<int>{x, y, z})));
      }
    }
  }
  return directions;
}

/// Catches the usual mistakes, such as a wrong sign, which would otherwise show only as strange contacts.
void check_are_farthest(std::span<const Vec3> directions, std::span<const Vec3> points, float tolerance) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3& d = directions[i];
    if (std::ranges::any_of(points, [&](const Vec3& other) { return dot(other - points[i], d) > tolerance; })) {
      check::fail("farthest_point", "its answer for (" + check::text_of(d.x) + ", " + check::text_of(d.y) + ", " +
                                        check::text_of(d.z) +
                                        ") is not the farthest: another of its answers lies beyond");
    }
  }
}

}  // namespace

Shape make_shape(const CustomConvex& convex, Memory* memory) {
  if (!convex.farthest_point) check::fail("farthest_point", "must be given");
  const std::vector<Vec3> directions = spread_directions();
  Hull samples;
  for (const Vec3& direction : directions)
    samples.points.push_back(check::finite("farthest_point", convex.farthest_point(direction)));

  Shape shape(memory);
  try {
    shape = make_shape(samples, memory);
  } catch (const Error& error) {
    check::fail("farthest_point", std::string("its ") + error.what());
  }
  Part& part = shape.parts.front();
  check_are_farthest(directions, samples.points, part.bounding_radius / 1000);

  // Every direction is within 5.1° of a sampled one, so this bounds the solid itself.
  constexpr double allowance = 1.005;
  double radius = 0;
  for (const Vec3& point : samples.points) radius = std::max<double>(radius, length(point - part.position));
  part.bounding_radius = shape.properties.bounding_radius = round_up(radius * allowance);
  const auto geometry = std::allocate_shared<CustomGeometry>(std::pmr::polymorphic_allocator<>(memory),
                                                             CustomGeometry{convex, part.position, part.hull});
  shape.geometries.push_back(geometry);
  part.custom = geometry.get();
  part.kind = PartKind::Curved;
  part.curve = Curve::Custom;
  return shape;
}

}  // namespace scree
