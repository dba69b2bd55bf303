// Ear clipping: a corner whose triangle holds no other corner can be cut off, and every simple polygon has one.
#include "input/polygon.hpp"

#include <vector>

namespace scree::tools {
namespace {

class Outline {
 public:
  Outline(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners)
      : vertices_(vertices), corners_(corners) {
    for (std::size_t i = 2; i < corners.size(); ++i) normal_ += cross(point(i - 1) - point(0), point(i) - point(0));
  }

  [[nodiscard]] Position point(std::size_t corner) const { return vector_cast<double>(vertices_[corners_[corner]]); }

  /// Positive if the way through three corners turns as the whole outline does.
  [[nodiscard]] double turn(std::size_t a, std::size_t b, std::size_t c) const {
    return dot(cross(point(b) - point(a), point(c) - point(b)), normal_);
  }

  /// Whether every triangle from the first corner faces the same way, so that together they are the polygon.
  [[nodiscard]] bool is_fan() const {
    for (std::size_t i = 2; i < corners_.size(); ++i) {
      if (turn(0, i - 1, i) < 0) return false;
    }
    return true;
  }

  /// The cut that joins a hole to the outside visits its ends twice, so a twin of a, b or c does not count.
  [[nodiscard]] bool holds(std::size_t a, std::size_t b, std::size_t c, std::size_t other) const {
    if (turn(a, b, other) < 0 || turn(b, c, other) < 0 || turn(c, a, other) < 0) return false;
    return point(other) != point(a) && point(other) != point(b) && point(other) != point(c);
  }

 private:
  std::span<const Vec3> vertices_;
  std::span<const std::uint32_t> corners_;
  Position normal_;
};

}  // namespace

void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners) {
  const Outline outline(mesh.vertices, corners);
  const std::size_t size = corners.size();
  if (outline.is_fan()) {
    for (std::size_t i = 2; i < size; ++i) mesh.triangles.push_back({corners[0], corners[i - 1], corners[i]});
    return;
  }
  // The corners that are still to be cut off form a ring.
  std::vector<std::size_t> before(size);
  std::vector<std::size_t> after(size);
  for (std::size_t i = 0; i < size; ++i) before[after[i] = (i + 1) % size] = i;
  const auto makes_ear = [&](std::size_t tip) {
    if (const double turn = outline.turn(before[tip], tip, after[tip]); turn <= 0) return turn == 0;
    for (std::size_t other = after[after[tip]]; other != before[tip]; other = after[other]) {
      if (outline.holds(before[tip], tip, after[tip], other)) return false;
    }
    return true;
  };
  std::vector<bool> is_ear(size);
  for (std::size_t i = 0; i < size; ++i) is_ear[i] = makes_ear(i);
  for (std::size_t left = size, tip = 0; left > 2; --left) {
    // The next ear, or any corner if there is none.
    for (const std::size_t start = tip; !is_ear[tip] && after[tip] != start;) tip = after[tip];
    mesh.triangles.push_back({corners[before[tip]], corners[tip], corners[after[tip]]});
    after[before[tip]] = after[tip];
    before[after[tip]] = before[tip];
    for (const std::size_t neighbour : {before[tip], after[tip]}) is_ear[neighbour] = makes_ear(neighbour);
    tip = after[after[tip]];  // skipping a corner gives plumper triangles than a fan
  }
}

}  // namespace scree::tools
