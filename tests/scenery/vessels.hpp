// Meshes of hollow things, turned about y as on a lathe.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "scenery/grounds.hpp"

namespace scree {

/// A profile's points are a radius and a height. Each of its sides is cut into `cuts`. The seam and the poles have
/// vertices of their own, as in most files.
inline Mesh lathed(const std::vector<std::array<double, 2>>& profile, std::uint32_t segments, std::uint32_t cuts = 1) {
  Mesh mesh;
  const auto rings = static_cast<std::uint32_t>(profile.size() - 1) * cuts + 1;
  for (std::uint32_t ring = 0; ring < rings; ++ring) {
    const auto& from = profile[ring / cuts];
    const auto& to = profile[std::min<std::size_t>(ring / cuts + 1, profile.size() - 1)];
    const double share = static_cast<double>(ring % cuts) / cuts;
    const double radius = from[0] + (to[0] - from[0]) * share;
    for (std::uint32_t i = 0; i <= segments; ++i) {
      const double angle = 2 * std::numbers::pi * i / segments;
      mesh.vertices.push_back(vector_cast<float>(
          Position{radius * std::cos(angle), from[1] + (to[1] - from[1]) * share, radius * std::sin(angle)}));
      if (ring == 0 || i == 0) continue;
      const auto last = static_cast<std::uint32_t>(mesh.vertices.size() - 1);
      const std::uint32_t below = last - segments - 1;
      mesh.triangles.insert(mesh.triangles.end(), {{below - 1, last - 1, last}, {below - 1, last, below}});
    }
  }
  return mesh;
}

/// 8 cm across and 10 cm tall, with walls of 4 mm. It stands on y = 0.
inline Mesh mug(std::uint32_t segments = 24, std::uint32_t cuts = 1) {
  return lathed({{0, 0}, {0.04, 0}, {0.04, 0.1}, {0.036, 0.1}, {0.036, 0.004}, {0, 0.004}}, segments, cuts);
}

/// Its wall leans out by 1 in 5. With no `wall`, which is measured level, it is an open shell.
inline Mesh beaker(double wall, std::uint32_t segments = 24) {
  if (wall == 0) return lathed({{0, 0}, {0.025, 0}, {0.045, 0.1}}, segments);
  return lathed({{0, 0}, {0.025, 0}, {0.045, 0.1}, {0.045 - wall, 0.1}, {0.0256 - wall, 0.003}, {0, 0.003}}, segments);
}

inline Mesh torus(double major, double minor, std::uint32_t segments = 24, std::uint32_t sides = 12) {
  std::vector<std::array<double, 2>> circle;
  for (std::uint32_t i = 0; i <= sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    circle.push_back({major + minor * std::cos(angle), minor * std::sin(angle)});
  }
  return lathed(circle, segments);
}

inline Mesh joined(Mesh whole, const Mesh& more, const Vec3& position = {}, const Quat& orientation = {}) {
  const auto first = static_cast<std::uint32_t>(whole.vertices.size());
  for (const Vec3& vertex : more.vertices) whole.vertices.push_back(position + rotate(orientation, vertex));
  for (const auto& [a, b, c] : more.triangles) whole.triangles.push_back({first + a, first + b, first + c});
  return whole;
}

/// With no shared vertices, and wound at random.
inline Mesh scrambled(const Mesh& mesh) {
  tools::Random random(3);
  Mesh soup;
  for (auto [a, b, c] : mesh.triangles) {
    if (random.below(2) == 0) std::swap(a, b);
    const auto first = static_cast<std::uint32_t>(soup.vertices.size());
    soup.vertices.insert(soup.vertices.end(), {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});
    soup.triangles.push_back({first, first + 1, first + 2});
  }
  return soup;
}

}  // namespace scree
