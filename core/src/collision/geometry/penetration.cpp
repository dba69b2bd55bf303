// The expanding polytope algorithm (van den Bergen, 2001). A polytope inside B - A bounds the depth from below. Its
// nearest face is pushed out to the surface, which bounds the depth from above, until the two agree.
#include "collision/geometry/penetration.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace scree::geometry {
namespace {

constexpr std::size_t most_vertices = 160;

class Polytope {
 public:
  /// Its corners run anticlockwise, seen from outside.
  struct Face {
    std::array<std::uint8_t, 3> corners;
    Vector normal;
    double depth;
  };

  explicit Polytope(const Simplex& tetrahedron) : vertex_count_(4) {
    std::copy_n(tetrahedron.vertices.data(), 4, vertices_.data());
    if (dot(cross(at(1) - at(0), at(2) - at(0)), at(3) - at(0)) > 0) std::swap(vertices_[1], vertices_[2]);
    add_face(0, 1, 2);
    add_face(0, 3, 1);
    add_face(1, 3, 2);
    add_face(2, 3, 0);
  }

  [[nodiscard]] Face nearest_face() const { return std::ranges::min(faces(), {}, &Face::depth); }

  /// Replaces the faces that a vertex can see with a fan from it. Returns false, and changes nothing, if there is no
  /// room or rounding has made those faces anything but one disc.
  bool expand(const Vertex& vertex, double tie) {
    if (vertex_count_ == most_vertices) return false;
    const auto is_visible = [&](const Face& face) { return dot(face.normal, vertex.difference) > face.depth + tie; };
    std::array<std::array<std::uint8_t, 2>, 6 * most_vertices> horizon;
    std::size_t edges = 0;
    std::size_t visible = 0;
    for (const Face& face : faces()) {
      if (!is_visible(face)) continue;
      ++visible;
      for (std::size_t i = 0; i < 3; ++i) {
        const std::array reversed{face.corners[(i + 1) % 3], face.corners[i]};
        auto* const twin = std::find(horizon.data(), horizon.data() + edges, reversed);
        if (twin != horizon.data() + edges) {
          *twin = horizon[--edges];
        } else {
          horizon[edges++] = {reversed[1], reversed[0]};
        }
      }
    }
    if (edges < 3 || edges > visible + 2) return false;
    face_count_ = static_cast<std::size_t>(std::remove_if(faces_.data(), faces_.data() + face_count_, is_visible) -
                                           faces_.data());
    vertices_[vertex_count_] = vertex;
    for (std::size_t i = 0; i < edges; ++i) add_face(horizon[i][0], horizon[i][1], vertex_count_);
    ++vertex_count_;
    return true;
  }

  /// The face's nearest point to the origin.
  [[nodiscard]] Vertex foot_on(const Face& face) const {
    Simplex triangle;
    for (const std::uint8_t corner : face.corners) triangle.add(vertices_[corner]);
    return triangle.reduce();
  }

  /// One flat side may be several faces, of which only one holds the origin's projection.
  [[nodiscard]] Vector nearest_on_b(const Face& nearest, double tie) const {
    Vertex best{.difference = {endless, 0, 0}};
    for (const Face& face : faces()) {
      if (face.depth > nearest.depth + tie || dot(face.normal, nearest.normal) < 0.9999) continue;
      const Vertex point = foot_on(face);
      if (length_squared(point.difference) < length_squared(best.difference)) best = point;
    }
    return best.on_b;
  }

 private:
  [[nodiscard]] const Vector& at(std::size_t vertex) const { return vertices_[vertex].difference; }
  [[nodiscard]] std::span<const Face> faces() const { return {faces_.data(), face_count_}; }

  void add_face(std::size_t a, std::size_t b, std::size_t c) {
    const Vector across = cross(at(b) - at(a), at(c) - at(a));
    const bool has_area = length_squared(across) > 0;
    const Vector normal = has_area ? normalized(across) : Vector{0, 1, 0};
    faces_[face_count_++] = {{static_cast<std::uint8_t>(a), static_cast<std::uint8_t>(b), static_cast<std::uint8_t>(c)},
                             normal,
                             has_area ? dot(normal, at(a)) : endless};
  }

  Unwritten<Vertex, most_vertices> vertices_;
  Unwritten<Face, 2 * most_vertices> faces_;
  std::size_t vertex_count_;
  std::size_t face_count_ = 0;
};

/// Adds vertices until the simplex has a volume. If B - A ends at the origin in a direction that it tries, as it does
/// for two segments or for cores that just touch, it returns that direction, which is the normal.
std::optional<Vector> inflate(const Convex& a, const Convex& b, Simplex& simplex, const Vector& fallback,
                              double tolerance) {
  while (simplex.size < 4) {
    const auto edge = [&](std::size_t i) { return simplex.vertices[i].difference - simplex.vertices[0].difference; };
    Vector across = simplex.size == 1   ? fallback
                    : simplex.size == 2 ? axes_about(normalized(edge(1))).x
                                        : normalized(cross(edge(1), edge(2)));
    if (dot(across, fallback) < 0) across = -across;
    const Vertex vertex = lowest_vertex(a, b, across);
    if (!(dot(vertex.difference, across) < -tolerance)) return across;
    simplex.add(vertex);
  }
  return std::nullopt;
}

}  // namespace

Separation penetration(const Convex& a, const Convex& b, Simplex simplex, const Vector& fallback, double tolerance) {
  const Vector touching = Simplex(simplex).reduce().on_b;
  if (const std::optional<Vector> normal = inflate(a, b, simplex, fallback, tolerance)) {
    return {dot(lowest_vertex(a, b, *normal).difference, *normal), *normal, touching};
  }

  Polytope polytope(simplex);
  Separation best{.distance = -endless, .normal = fallback};
  for (;;) {
    const Polytope::Face face = polytope.nearest_face();
    const Vector normal = -face.normal;
    const Vertex vertex = lowest_vertex(a, b, normal);
    const double distance = dot(vertex.difference, normal);
    if (-distance - face.depth <= tolerance) return {distance, normal, polytope.nearest_on_b(face, tolerance)};
    // The point must go with the normal: in a deep overlap, quite different directions can be nearly as good.
    if (distance > best.distance) best = {distance, normal, polytope.foot_on(face).on_b};
    if (!polytope.expand(vertex, tolerance / 1024)) return best;
  }
}

}  // namespace scree::geometry
