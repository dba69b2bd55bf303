#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/math/checks.hpp"
#include "model/shapes/mass.hpp"
#include "model/shapes/shape.hpp"

namespace scree {
namespace {

/// A shape of one part, symmetric about its three axes. `squares` are the integrals of x², y² and z².
Shape centred_shape(std::string_view field, Part part, double volume, const Position& squares, Memory* memory) {
  Shape shape(memory);
  shape.properties = mass_properties(field, {.volume = volume, .second = {squares.x, squares.y, squares.z}});
  const Vec3& half = part.half_extents;
  if (part.bounding_radius == 0) part.bounding_radius = round_up(length(vector_cast<double>(half)) + part.radius);
  part.inner_radius = std::min({half.x, half.y, half.z}) + part.radius;
  shape.properties.bounding_radius = part.bounding_radius;
  shape.parts = {part};
  shape.core = {-part.half_extents, part.half_extents};
  shape.rounding = part.radius;
  return shape;
}

/// A cylinder between two half balls, whose centroids lie 3r/8 beyond its ends.
Shape round_shape(std::string_view field, PartKind kind, float radius, float half_height, Memory* memory) {
  const double r = radius;
  const double h = half_height;
  const double ball = 4 * std::numbers::pi / 3 * r * r * r;
  const double cylinder = 2 * std::numbers::pi * r * r * h;
  const double across = ball * (r * r / 5) + cylinder * (r * r / 4);
  const double along = ball * (r * r / 5 + h * (h + 3 * r / 4)) + cylinder * (h * h / 3);
  return centred_shape(field, {.half_extents = {0, half_height, 0}, .radius = radius, .kind = kind}, ball + cylinder,
                       {across, along, across}, memory);
}

/// A cylinder or a cone. For both, the edge of the base is farthest from the origin.
Part revolved_part(Curve curve, float radius, float half_height) {
  const double r = check::positive("radius", radius);
  const double h = check::positive("half_height", half_height);
  return {.half_extents = {radius, half_height, radius},
          .bounding_radius = round_up(std::sqrt(r * r + h * h)),
          .kind = PartKind::Curved,
          .curve = curve};
}

/// The shortest rotation that takes +y to the unit vector n.
Quat rotation_from_y(const Position& n) {
  const double level = n.x * n.x + n.z * n.z;
  if (level == 0) return n.y > 0 ? Quat{} : Quat{1, 0, 0, 0};
  // Both are 1 + n.y, which cancels badly near -y.
  const double w = n.y > 0 ? 1 + n.y : level / (1 - n.y);
  const Vec3 unit = vector_cast<float>(normalized(Position{n.z, w, -n.x}));
  return {unit.x, 0, unit.z, unit.y};
}

}  // namespace

Shape make_shape(const Sphere& sphere, Memory* memory) {
  return round_shape("radius", PartKind::Sphere, check::positive("radius", sphere.radius), 0, memory);
}

Shape make_shape(const Capsule& capsule, Memory* memory) {
  const float radius = check::positive("radius", capsule.radius);
  const float half_height = check::not_negative("half_height", capsule.half_height);
  const bool length_at_fault = half_height > 1 && double{half_height} * radius > 1 && half_height > radius;
  return round_shape(length_at_fault ? "half_height" : "radius", PartKind::Capsule, radius, half_height, memory);
}

Shape make_shape(const Box& box, Memory* memory) {
  const Position half = vector_cast<double>(check::positive("half_extents", box.half_extents));
  const double volume = 8 * half.x * half.y * half.z;
  return centred_shape("half_extents", {.half_extents = box.half_extents, .kind = PartKind::Box}, volume,
                       scale(half, half) * (volume / 3), memory);
}

Shape make_shape(const Cylinder& cylinder, Memory* memory) {
  const Part part = revolved_part(Curve::Cylinder, cylinder.radius, cylinder.half_height);
  const double r = cylinder.radius;
  const double h = cylinder.half_height;
  const double volume = 2 * std::numbers::pi * r * r * h;
  return centred_shape("radius", part, volume, Position{r * r / 4, h * h / 3, r * r / 4} * volume, memory);
}

Shape make_shape(const Cone& cone, Memory* memory) {
  Part part = revolved_part(Curve::Cone, cone.radius, cone.half_height);
  const double r = cone.radius;
  const double h = cone.half_height;
  const double volume = 2 * std::numbers::pi / 3 * r * r * h;
  const Position squares = Position{r * r, h * h, r * r} * (0.15 * volume);
  part.inner_radius = static_cast<float>(r * h / std::sqrt(r * r + 4 * h * h));
  Shape shape(part, memory);
  shape.core = {-part.half_extents, part.half_extents};
  shape.properties =
      mass_properties("radius", {.volume = volume, .second = {squares.x, squares.y, squares.z}}, {0, -h / 2, 0});
  shape.properties.bounding_radius = round_up(std::max(1.5 * h, std::sqrt(r * r + h * h / 4)));
  return shape;
}

Shape make_shape(const Ellipsoid& ellipsoid, Memory* memory) {
  const Position r = vector_cast<double>(check::positive("radii", ellipsoid.radii));
  const double volume = 4 * std::numbers::pi / 3 * r.x * r.y * r.z;
  const Part part{.half_extents = ellipsoid.radii,
                  .bounding_radius = static_cast<float>(std::max({r.x, r.y, r.z})),
                  .kind = PartKind::Curved,
                  .curve = Curve::Ellipsoid};
  return centred_shape("radii", part, volume, scale(r, r) * (volume / 5), memory);
}

Shape make_shape(const Plane& plane, Memory* memory) {
  if (check::finite("normal", plane.normal) == Vec3{}) check::fail("normal", "must not be zero");
  const double offset = check::finite("offset", plane.offset);
  const Position normal = normalized(vector_cast<double>(plane.normal));
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Shape shape(memory);
  shape.parts = {{.position = vector_cast<float>(normal * offset),
                  .bounding_radius = infinity,
                  .orientation = rotation_from_y(normal),
                  .kind = PartKind::Plane}};
  shape.properties.bounding_radius = infinity;
  shape.core = {{-infinity, -infinity, -infinity}, {infinity, infinity, infinity}};
  return shape;
}

}  // namespace scree
