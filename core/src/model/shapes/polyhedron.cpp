#include "model/shapes/polyhedron.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "base/math/algebra.hpp"
#include "base/math/checks.hpp"

namespace scree {
namespace {

/// Bumps lower than this fraction of a hull's radius count as noise. Mesh files often keep only six digits.
constexpr double relative_flatness = 1e-5;

struct Farthest {
  std::size_t index = 0;
  double distance = -std::numeric_limits<double>::infinity();
};

template <class Distance>
Farthest farthest(std::span<const Position> points, const Distance& distance) {
  Farthest best;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double d = distance(points[i]);
    if (d > best.distance) best = {i, d};
  }
  return best;
}

[[noreturn]] void fail_precision() { check::fail("points", "are too nearly flat for their hull to be found"); }

struct Tetrahedron {
  std::vector<std::size_t> corners;
  double radius = 0;     ///< of all the points, about the origin
  double thickness = 0;  ///< of the points, to within a small factor
};

Tetrahedron spanning_tetrahedron(std::span<const Position> points, double noise) {
  const auto check_span = [&](const Farthest& found, const char* cause) {
    if (found.distance <= 2 * noise) check::fail("points", std::string("must span a volume, but they all ") + cause);
    return found;
  };
  const Farthest a = farthest(points, [](const Position& p) { return length(p); });
  const Position start = points[a.index];
  const Farthest b = check_span(farthest(points, [&](const Position& p) { return length(p - start); }), "coincide");
  const Position along = normalized(points[b.index] - start);
  const Farthest c = check_span(farthest(points, [&](const Position& p) { return length(cross(p - start, along)); }),
                                "lie on one line");
  const Position normal = normalized(cross(along, points[c.index] - start));
  const Farthest d = check_span(farthest(points, [&](const Position& p) { return std::abs(dot(p - start, normal)); }),
                                "lie in one plane");
  return {{a.index, b.index, c.index, d.index}, a.distance, d.distance};
}

std::vector<Position> subset(std::span<const Position> points, std::span<const std::size_t> indices) {
  std::vector<Position> result;
  for (const std::size_t index : indices) result.push_back(points[index]);
  return result;
}

/// The point that stands highest above a face.
struct Peak {
  Position base;
  Position normal;
  Farthest top;

  [[nodiscard]] double height_of(const Position& p) const { return dot(p - base, normal); }
};

/// The peaks of the hull of the chosen points, highest first. `known` saves searching again for a face that remains.
std::vector<Peak> find_peaks(std::span<const Position> points, std::span<const std::size_t> chosen,
                             std::map<Loop, Peak>& known) {
  std::optional<std::vector<Loop>> faces = hull_faces(subset(points, chosen), 0);
  if (!faces) fail_precision();
  std::vector<Peak> peaks;
  for (Loop& face : *faces) {
    for (std::size_t& corner : face) corner = chosen[corner];
    const auto [entry, is_new] = known.try_emplace(face);
    if (is_new) {
      const Peak plane{points[face.front()], normal_of(face, points), {}};
      entry->second = plane;
      entry->second.top = farthest(points, [&](const Position& p) { return plane.height_of(p); });
    }
    peaks.push_back(entry->second);
  }
  std::stable_sort(peaks.begin(), peaks.end(),
                   [](const Peak& a, const Peak& b) { return a.top.distance > b.top.distance; });
  return peaks;
}

/// Grows a hull by the points that stand highest above it. Qhull could do that too, but would break the many ties of a
/// regular mesh by its own rounding, which differs between machines.
std::vector<Position> salient_points(std::span<const Position> points, std::vector<std::size_t> chosen,
                                     double tolerance, std::size_t limit) {
  std::map<Loop, Peak> known;
  for (std::size_t settled = 0; settled < chosen.size() && chosen.size() < limit;) {
    settled = chosen.size();
    const std::vector<Peak> peaks = find_peaks(points, chosen, known);
    const double worth_adding = std::max(tolerance, 0.7 * peaks.front().top.distance);
    for (const Peak& peak : peaks) {
      if (peak.top.distance <= worth_adding || chosen.size() == limit) break;
      const auto covers_face = [&](std::size_t added) { return peak.height_of(points[added]) > 0; };
      const auto added = std::span(chosen).subspan(settled);
      if (std::none_of(added.begin(), added.end(), covers_face)) chosen.push_back(peak.top.index);
    }
  }
  std::sort(chosen.begin(), chosen.end());
  return subset(points, chosen);
}

/// Merging leaves some points inside a face or along an edge. They are dropped, until every point is a corner.
std::optional<Polyhedron> merged_hull(std::vector<Position> points, double tolerance) {
  while (std::optional<std::vector<Loop>> faces = hull_faces(points, tolerance)) {
    std::vector<std::size_t> face_counts(points.size());
    for (const Loop& face : *faces) {
      for (const std::size_t corner : face) ++face_counts[corner];
    }
    std::vector<std::size_t> corners;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (face_counts[i] >= 3) corners.push_back(i);
    }
    if (corners.size() == points.size()) return Polyhedron{std::move(points), std::move(*faces)};
    if (corners.size() < 4) break;
    points = subset(points, corners);
  }
  return std::nullopt;
}

/// Whether the surface is closed, and is convex with flat, convex faces and holds `points`, all within `tolerance`.
bool is_valid(const Polyhedron& hull, std::span<const Position> points, double tolerance) {
  std::set<std::pair<std::size_t, std::size_t>> edges;
  for (const Loop& face : hull.faces) {
    const Position normal = normal_of(face, hull.vertices);
    const double top = farthest(points, [&](const Position& p) { return dot(p, normal); }).distance;
    for (std::size_t i = 0; i < face.size(); ++i) {
      const std::size_t next = face[(i + 1) % face.size()];
      const Position& tail = hull.vertices[face[i]];
      const Position outwards = normalized(cross(hull.vertices[next] - tail, normal));
      const auto within_edge = [&](std::size_t corner) {
        return dot(hull.vertices[corner] - tail, outwards) <= tolerance;
      };
      if (top - dot(tail, normal) > tolerance || !std::all_of(face.begin(), face.end(), within_edge)) return false;
      if (!edges.emplace(face[i], next).second) return false;
    }
  }
  const auto has_twin = [&](const auto& edge) { return edges.contains({edge.second, edge.first}); };
  const bool obeys_euler = 2 * (hull.vertices.size() + hull.faces.size()) == edges.size() + 4;
  return obeys_euler && std::all_of(edges.begin(), edges.end(), has_twin);
}

}  // namespace

Position normal_of(const Loop& face, std::span<const Position> vertices) {
  const Position& first = vertices[face.front()];
  Position area;
  for (std::size_t i = 2; i < face.size(); ++i) area += cross(vertices[face[i - 1]] - first, vertices[face[i]] - first);
  return area / length(area);
}

void wind_anticlockwise(Loop& loop, std::span<const Position> points, const Position& normal) {
  std::sort(loop.begin(), loop.end());
  Position centre;
  for (const std::size_t corner : loop) centre += points[corner] / static_cast<double>(loop.size());
  const Position first = points[loop.front()] - centre;
  const Position second = cross(normal, first);
  // Rises from -1 to 3 in one turn about the centre, as the angle from the first corner does.
  const auto bearing = [&](std::size_t corner) {
    const double x = dot(points[corner] - centre, first);
    const double y = dot(points[corner] - centre, second);
    const double cosine = x == 0 ? 0 : x / (std::abs(x) + std::abs(y));
    return std::pair(y >= 0 ? -cosine : 2 + cosine, corner);
  };
  std::sort(loop.begin() + 1, loop.end(), [&](std::size_t a, std::size_t b) { return bearing(a) < bearing(b); });
}

Polyhedron convex_hull(std::span<const Position> points, double noise, std::size_t max_vertices) {
  const Tetrahedron start = spanning_tetrahedron(points, noise);
  const double tolerance = std::min(std::max(noise, relative_flatness * start.radius), start.thickness / 100);
  if (std::optional<Polyhedron> hull = wrapped_hull(points, tolerance); hull && hull->vertices.size() <= max_vertices)
    return std::move(*hull);
  const std::vector<Position> salient = salient_points(points, start.corners, tolerance, max_vertices);
  // On a gently curved surface, merging can make a face that is bent or not convex. If so, try again with a smaller
  // tolerance.
  for (const double merging : {tolerance, tolerance / 8, tolerance / 64, 0.0}) {
    std::optional<Polyhedron> hull = merged_hull(salient, merging);
    if (hull && is_valid(*hull, salient, 4 * tolerance)) return std::move(*hull);
  }
  fail_precision();
}

}  // namespace scree
