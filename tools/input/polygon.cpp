// Ear clipping: a corner whose triangle holds no other corner can be cut off, and every simple polygon has one.
#include "input/polygon.hpp"

#include <array>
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

/// The corners that are still to be cut off.
class Ring {
 public:
  Ring(const Outline& outline, std::size_t size) : outline_(outline), links_(size) {
    for (std::size_t i = 0; i < size; ++i) links_[i] = {.before = (i + size - 1) % size, .after = (i + 1) % size};
    for (std::size_t i = 0; i < size; ++i) links_[i].is_ear = is_ear(i);
  }

  /// Cuts off the next ear, or any corner if there is none, and returns its triangle.
  std::array<std::size_t, 3> cut() {
    const std::size_t start = current_;
    while (!links_[current_].is_ear && links_[current_].after != start) current_ = links_[current_].after;
    const std::size_t tip = current_;
    const std::size_t before = links_[tip].before;
    const std::size_t after = links_[tip].after;
    links_[before].after = after;
    links_[after].before = before;
    for (const std::size_t neighbour : {before, after}) links_[neighbour].is_ear = is_ear(neighbour);
    current_ = links_[after].after;  // skipping a corner gives plumper triangles than a fan
    return {before, tip, after};
  }

 private:
  struct Link {
    std::size_t before = 0;
    std::size_t after = 0;
    bool is_ear = false;
  };

  [[nodiscard]] bool is_ear(std::size_t tip) const {
    const Link& link = links_[tip];
    const double turn = outline_.turn(link.before, tip, link.after);
    if (turn <= 0) return turn == 0;
    for (std::size_t other = links_[link.after].after; other != link.before; other = links_[other].after) {
      if (outline_.holds(link.before, tip, link.after, other)) return false;
    }
    return true;
  }

  const Outline& outline_;
  std::vector<Link> links_;
  std::size_t current_ = 0;
};

}  // namespace

void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners) {
  const Outline outline(mesh.vertices, corners);
  if (outline.is_fan()) {
    for (std::size_t i = 2; i < corners.size(); ++i) mesh.triangles.push_back({corners[0], corners[i - 1], corners[i]});
    return;
  }
  Ring ring(outline, corners.size());
  for (std::size_t left = corners.size(); left > 2; --left) {
    const auto [a, b, c] = ring.cut();
    mesh.triangles.push_back({corners[a], corners[b], corners[c]});
  }
}

}  // namespace scree::tools
