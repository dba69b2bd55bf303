// Gift wrapping (Chand and Kapur, 1970). It is many times as quick as Qhull for few points, but has no answer to points
// that lie nearly in a face, and so gives up on those.
#include <algorithm>
#include <bitset>
#include <limits>
#include <utility>

#include "base/math/algebra.hpp"
#include "model/shapes/polyhedron.hpp"

namespace scree {
namespace {

constexpr std::size_t most_points_to_wrap = 128;

class GiftWrapper {
 public:
  GiftWrapper(std::span<const Position> points, double tolerance)
      : points_(points), flat_(tolerance / 8), clear_(16 * tolerance) {}

  std::optional<std::vector<Loop>> wrap() {
    faces_.reserve(2 * points_.size());
    normals_.reserve(2 * points_.size());
    // The first point has the least x. The plane there is turned about it until it rests on a face.
    Position normal{-1, 0, 0};
    Loop touching = points_near(0, normal);
    for (int turns = 0; turns < 2 && (touching.size() == 1 || touching.size() == 2); ++turns) {
      normal = turned_about(0, touching.size() == 2 ? points_[touching[1]] - points_[0] : Position{0, 0, 1}, normal);
      touching = points_near(0, normal);
    }
    if (!add_face(std::move(touching), normal)) return std::nullopt;

    for (std::size_t face = 0; face < faces_.size(); ++face) {
      for (std::size_t i = 0; i < faces_[face].size(); ++i) {
        const std::size_t tail = faces_[face][i];
        const std::size_t head = faces_[face][(i + 1) % faces_[face].size()];
        if (has_edge_[head][tail]) continue;
        normal = turned_about(tail, points_[head] - points_[tail], normals_[face]);
        if (!add_face(points_near(tail, normal), normal) || !has_edge_[head][tail]) return std::nullopt;
      }
    }
    std::ranges::sort(faces_);
    return std::move(faces_);
  }

 private:
  /// The normal of a supporting plane after it has turned about a line in it, until it meets another point.
  [[nodiscard]] Position turned_about(std::size_t pivot, const Position& line, const Position& normal) const {
    const Position outwards = cross(line, normal);
    Position first_met;
    double least_turn = -std::numeric_limits<double>::infinity();
    for (const Position& point : points_) {
      const Position offset = point - points_[pivot];
      const double depth = -dot(offset, normal);
      const double cotangent = dot(offset, outwards) / depth;
      if (depth <= flat_ || cotangent <= least_turn) continue;
      least_turn = cotangent;
      first_met = offset;
    }
    const Position across = cross(first_met, line);
    return across / length(across);
  }

  /// Those that are not well beneath a plane.
  [[nodiscard]] Loop points_near(std::size_t base, const Position& normal) const {
    Loop found;
    found.reserve(4);
    for (std::size_t i = 0; i < points_.size(); ++i) {
      if (dot(points_[i] - points_[base], normal) >= -clear_) found.push_back(i);
    }
    return found;
  }

  /// Returns false unless the points lie in one plane, each is plainly a corner, and each edge is new.
  bool add_face(Loop loop, Position normal) {
    if (loop.size() < 3) return false;
    wind_anticlockwise(loop, points_, normal);
    if (loop.size() > 3) {
      // Three close corners give a poor normal for a large face.
      normal = normal_of(loop, points_);
      if (points_near(loop[0], normal).size() != loop.size()) return false;
    }
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const std::size_t corner = loop[(i + 1) % loop.size()];
      const Position& before = points_[loop[i]];
      const Position chord = points_[loop[(i + 2) % loop.size()]] - before;
      if (!(std::abs(dot(points_[corner] - points_[loop[0]], normal)) <= flat_)) return false;
      if (dot(cross(points_[corner] - before, chord), normal) <= clear_ * length(chord)) return false;
      if (has_edge_[loop[i]][corner]) return false;
      has_edge_[loop[i]][corner] = true;
    }
    faces_.push_back(std::move(loop));
    normals_.push_back(normal);
    return true;
  }

  std::span<const Position> points_;
  double flat_;   ///< a point this near a plane is in it
  double clear_;  ///< and one this far is not
  std::vector<Loop> faces_;
  std::vector<Position> normals_;
  std::array<std::bitset<most_points_to_wrap>, most_points_to_wrap> has_edge_;  ///< by tail and head
};

}  // namespace

std::optional<Polyhedron> wrapped_hull(std::span<const Position> points, double tolerance) {
  if (points.size() > most_points_to_wrap) return std::nullopt;
  std::optional<std::vector<Loop>> faces = GiftWrapper(points, tolerance).wrap();
  if (!faces) return std::nullopt;

  std::bitset<most_points_to_wrap> is_corner;
  for (const Loop& face : *faces) {
    for (const std::size_t corner : face) is_corner[corner] = true;
  }
  Polyhedron hull{.faces = std::move(*faces)};
  hull.vertices.reserve(is_corner.count());
  std::array<std::size_t, most_points_to_wrap> numbers{};
  for (std::size_t i = 0; i < points.size(); ++i) {
    numbers[i] = hull.vertices.size();
    if (is_corner[i]) hull.vertices.push_back(points[i]);
  }
  for (Loop& face : hull.faces) {
    for (std::size_t& corner : face) corner = numbers[corner];
  }
  return hull;
}

}  // namespace scree
