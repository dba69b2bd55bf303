#include "api/regions/prism.hpp"

#include <algorithm>

#include "base/math/algebra.hpp"
#include "base/math/checks.hpp"
#include "model/joints/turns.hpp"

namespace scree {

Prism::Prism(const SampleRegion& region)
    : centre_((check::finite("min", region.min) + check::finite("max", region.max)) / 2.0) {
  const Position half = (region.max - region.min) / 2.0;
  if (std::min({half.x, half.y, half.z}) <= 0) check::fail("max", "must exceed min on every axis");
  const std::size_t axis = region.cylinder_axis.value_or(1);
  if (axis > 2) check::fail("cylinder_axis", "must be 0, 1 or 2, got " + std::to_string(axis));
  const auto along = [&](std::size_t later) {
    Position unit;
    component(unit, (axis + later) % 3) = 1;
    return unit;
  };
  for (std::size_t later = 0; later < (region.cylinder_axis ? 1U : 3U); ++later) {
    for (const double sign : {1, -1}) faces_.push_back({along(later) * sign, dot(half, along(later))});
  }
  volume_ = (region.cylinder_axis ? whole_turn : 8) * half.x * half.y * half.z;
  if (!region.cylinder_axis) return;

  constexpr int sides = 96;
  const OnCircle half_side = on_circle(whole_turn / (2 * sides));
  const double apothem = std::sqrt(std::numbers::pi * half_side.cosine / (sides * half_side.sine));
  for (int side = 0; side < sides; ++side) {
    const OnCircle out = on_circle(whole_turn * side / sides);
    const Position normal = along(1) * (out.cosine / dot(half, along(1))) + along(2) * (out.sine / dot(half, along(2)));
    faces_.push_back({normalized(normal), apothem / length(normal)});
  }
}

bool Prism::holds(const Position& point) const {
  return std::ranges::all_of(faces_, [&](const Face& face) { return face.depth(point - centre_) >= 0; });
}

std::optional<double> Prism::share_of_ball(const Position& centre, double radius) const {
  // The cap that a face cuts off is then under a millionth of the ball.
  constexpr double grazing = 0.999;
  double share = 1;
  int cuts = 0;
  for (const Face& face : faces_) {
    const double depth = face.depth(centre - centre_);
    if (depth >= grazing * radius) continue;
    if (depth <= -grazing * radius) return 0;
    const double x = depth / radius;
    share = (2 + x * (3 - x * x)) / 4;
    ++cuts;
  }
  return cuts <= 1 ? std::optional(share) : std::nullopt;
}

void Prism::clip(std::vector<Position>& polygon, const Face& face, std::vector<Position>& scratch) {
  scratch.clear();
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Position& from = polygon[i];
    const Position& to = polygon[i + 1 < polygon.size() ? i + 1 : 0];
    const double first = face.depth(from);
    const double second = face.depth(to);
    if (first >= 0) scratch.push_back(from);
    if ((first >= 0) != (second >= 0)) scratch.push_back(from + (to - from) * (first / (first - second)));
  }
  polygon.swap(scratch);
}

double Prism::volume_under(std::span<const Position> polygon, const Face& face) {
  double volume = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    const double area = dot(cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]), face.normal) / 2;
    volume -= area * face.depth((polygon[0] + polygon[i - 1] + polygon[i]) / 3.0);
  }
  return volume;
}

// By the divergence theorem, for a field along the prism's axis. The cuts that the sides make are parallel to it, and
// it is zero on the cut that an end makes, so no cut needs to be closed.
std::optional<double> Prism::share_of_solid(const Position& centre, double radius, std::span<const Position> vertices,
                                            std::span<const Triangle> triangles) const {
  std::vector<Face> sides;
  for (const Face& face : std::span(faces_).subspan(2)) {
    if (const double depth = face.depth(centre - centre_); depth < radius) sides.push_back({face.normal, depth});
  }
  const Face upper{faces_[0].normal, std::min(faces_[0].depth(centre - centre_), radius)};
  const Face lower{faces_[0].normal, -faces_[1].depth(centre - centre_)};
  double whole = 0;
  double inside = 0;
  double area = 0;
  Position opening;
  std::vector<Position> polygon;
  std::vector<Position> scratch;
  for (const auto& [a, b, c] : triangles) {
    const Position normal = cross(vertices[b] - vertices[a], vertices[c] - vertices[a]);
    whole += dot(normal, vertices[a]) / 6;
    area += length(normal);
    opening += normal;
    polygon = {vertices[a], vertices[b], vertices[c]};
    for (const Face& side : sides) clip(polygon, side, scratch);
    clip(polygon, upper, scratch);
    inside += volume_under(polygon, upper);
    clip(polygon, lower, scratch);
    inside -= volume_under(polygon, lower);
  }
  if (whole == 0 || length(opening) > 1e-4 * area) return std::nullopt;
  return std::clamp(inside / whole, 0.0, 1.0);
}

double Prism::share_of_path(const Position& from, const Position& to) const {
  double enters = 0;
  double leaves = 1;
  for (const Face& face : faces_) {
    const double first = face.depth(from - centre_);
    const double second = face.depth(to - centre_);
    if (first < 0 && second < 0) return 0;
    if (first < 0) enters = std::max(enters, first / (first - second));
    if (second < 0) leaves = std::min(leaves, first / (first - second));
  }
  return std::max(leaves - enters, 0.0);
}

}  // namespace scree
