#include "api/draw/part_meshes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "base/math/algebra.hpp"
#include "model/shapes/custom_geometry.hpp"
#include "model/shapes/hull_geometry.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/shape.hpp"

namespace scree {
namespace {

using Triangle = std::array<std::uint32_t, 3>;

std::uint32_t next_vertex(const TriangleMesh& mesh) { return static_cast<std::uint32_t>(mesh.vertices.size()); }

/// A circle about y, and the surface's normal where that crosses +x.
struct Ring {
  double radius = 0;
  double y = 0;
  double normal_x = 0;
  double normal_y = 0;
};

/// At a right angle, a sine or cosine is only the error in π, and C libraries do not agree on that.
double without_residue(double value) { return std::abs(value) < 1e-12 ? 0 : value; }

/// Adds the smooth surface through some rings, which go from the bottom of a solid to its top.
void revolve(std::span<const Ring> rings, std::uint32_t segments, TriangleMesh& mesh) {
  const std::uint32_t first = next_vertex(mesh);
  for (const Ring& ring : rings) {
    for (std::uint32_t i = 0; i < segments; ++i) {
      // A vertex on the axis serves one triangle, so it faces the middle of that.
      const double angle = 2 * std::numbers::pi * (i + (ring.radius == 0 ? 0.5 : 0)) / segments;
      const Position outwards{without_residue(std::cos(angle)), 0, without_residue(-std::sin(angle))};
      mesh.vertices.push_back(vector_cast<float>(outwards * ring.radius + Position{0, ring.y, 0}));
      mesh.normals.push_back(vector_cast<float>(normalized(outwards * ring.normal_x + Position{0, ring.normal_y, 0})));
    }
  }
  for (std::uint32_t ring = 0; ring + 1 < rings.size(); ++ring) {
    const std::uint32_t low = first + ring * segments;
    const std::uint32_t high = low + segments;
    for (std::uint32_t i = 0; i < segments; ++i) {
      const std::uint32_t next = (i + 1) % segments;
      if (rings[ring].radius != 0) mesh.triangles.push_back({low + i, low + next, high + i});
      if (rings[ring + 1].radius != 0)
        mesh.triangles.push_back({low + (rings[ring].radius != 0 ? next : i), high + next, high + i});
    }
  }
}

/// With no height, a sphere.
TriangleMesh capsule(double radius, double half_height, std::uint32_t segments) {
  const int quarter = static_cast<int>(segments / 4);
  std::vector<Ring> rings;
  for (int i = -quarter; i <= quarter; ++i) {
    const double latitude = std::numbers::pi / 2 * i / quarter;
    const double across = std::abs(i) == quarter ? 0 : std::cos(latitude);
    const double up = std::sin(latitude);
    if (i <= 0) rings.push_back({radius * across, radius * up - half_height, across, up});
    if (i > 0 || (i == 0 && half_height > 0)) rings.push_back({radius * across, radius * up + half_height, across, up});
  }
  TriangleMesh mesh;
  revolve(rings, segments, mesh);
  return mesh;
}

/// A cylinder, or with no top a cone.
TriangleMesh frustum(double base, double top, double half_height, std::uint32_t segments) {
  const double h = half_height;
  TriangleMesh mesh;
  revolve(std::array{Ring{0, -h, 0, -1}, Ring{base, -h, 0, -1}}, segments, mesh);
  revolve(std::array{Ring{base, -h, 2 * h, base - top}, Ring{top, h, 2 * h, base - top}}, segments, mesh);
  if (top > 0) revolve(std::array{Ring{top, h, 0, 1}, Ring{0, h, 0, 1}}, segments, mesh);
  return mesh;
}

TriangleMesh stretched(TriangleMesh mesh, const Vec3& factors) {
  const Position inverses = reciprocal(vector_cast<double>(factors));
  for (Vec3& vertex : mesh.vertices) vertex = scale(vertex, factors);
  for (Vec3& normal : mesh.normals)
    normal = vector_cast<float>(normalized(scale(vector_cast<double>(normal), inverses)));
  return mesh;
}

TriangleMesh flat_faces(const HullGeometry& hull) {
  TriangleMesh mesh;
  for (std::size_t face = 0; face < hull.face_vertices.size(); ++face) {
    const std::uint32_t first = next_vertex(mesh);
    for (const std::uint16_t corner : hull.face_vertices[face]) {
      mesh.vertices.push_back(element(hull.vertices.data(), corner));
      mesh.normals.push_back(element(hull.face_normals.data(), face));
    }
    for (std::uint32_t i = first + 2; i < next_vertex(mesh); ++i) mesh.triangles.push_back({first, i - 1, i});
  }
  return mesh;
}

/// Gives a vertex one copy for each group of its triangles that face nearly the same way, with their mean normal.
TriangleMesh shaded(std::span<const Vec3> vertices, std::span<const Triangle> triangles) {
  constexpr double crease_cosine = 0.82;  // 35°
  constexpr std::uint32_t no_copy = std::numeric_limits<std::uint32_t>::max();
  struct Copy {
    Position first_normal;
    Position sum;
    std::uint32_t next = no_copy;  ///< of the same vertex
  };
  std::vector<std::uint32_t> latest(vertices.size(), no_copy);
  std::vector<Copy> copies;
  TriangleMesh mesh;
  for (Triangle triangle : triangles) {
    const auto corner = [&](std::size_t i) { return vector_cast<double>(vertices[triangle[i]]); };
    const Position area = cross(corner(1) - corner(0), corner(2) - corner(0));
    if (area == Position{}) continue;
    const Position normal = normalized(area);
    for (std::uint32_t& vertex : triangle) {
      std::uint32_t copy = latest[vertex];
      while (copy != no_copy && dot(copies[copy].first_normal, normal) < crease_cosine) copy = copies[copy].next;
      if (copy == no_copy) {
        copies.push_back({.first_normal = normal, .next = latest[vertex]});
        copy = latest[vertex] = next_vertex(mesh);
        mesh.vertices.push_back(vertices[vertex]);
      }
      copies[copy].sum += area;
      vertex = copy;
    }
    mesh.triangles.push_back(triangle);
  }
  for (const Copy& copy : copies) mesh.normals.push_back(vector_cast<float>(normalized(copy.sum)));
  return mesh;
}

/// The hull of some of its points, as many as a hull can keep.
TriangleMesh sampled(const CustomGeometry& custom) {
  constexpr std::uint32_t segments = 32;
  Hull samples;
  for (const Vec3& direction : capsule(1, 0, segments).normals)
    samples.points.push_back(custom.solid.farthest_point(direction));
  const Shape shape = make_shape(samples);
  const Part& part = shape.parts.front();

  std::vector<Vec3> vertices(part.hull->vertex_edges.size());
  for (std::size_t i = 0; i < vertices.size(); ++i)
    vertices[i] = element(part.hull->vertices.data(), i) + (part.position - custom.centroid);
  std::vector<Triangle> triangles;
  for (std::size_t face = 0; face < part.hull->face_vertices.size(); ++face) {
    const std::span<const std::uint16_t> loop = part.hull->face_vertices[face];
    for (std::size_t i = 2; i < loop.size(); ++i) triangles.push_back({loop[0], loop[i - 1], loop[i]});
  }
  return shaded(vertices, triangles);
}

TriangleMesh square(float half) {
  return {.vertices = {{-half, 0, -half}, {-half, 0, half}, {half, 0, half}, {half, 0, -half}},
          .normals = std::vector<Vec3>(4, {0, 1, 0}),
          .triangles = {{0, 1, 2}, {0, 2, 3}}};
}

TriangleMesh curved(const Part& part, std::uint32_t segments) {
  const Vec3& half = part.half_extents;
  switch (part.curve) {
    case Curve::Cylinder:
      return frustum(half.x, half.x, half.y, segments);
    case Curve::Cone:
      return frustum(half.x, 0, half.y, segments);
    case Curve::Ellipsoid:
      return stretched(capsule(1, 0, segments), half);
    default:
      return sampled(*part.custom);
  }
}

}  // namespace

TriangleMesh mesh_of(const Part& part, std::uint32_t segments, float plane_extent) {
  switch (part.kind) {
    case PartKind::Plane:
      return square(plane_extent);
    case PartKind::Mesh: {
      const Mesh mesh = part.mesh->as_mesh();
      return shaded(mesh.vertices, mesh.triangles);
    }
    case PartKind::Hull:
      return flat_faces(*part.hull);
    case PartKind::Box:
      return stretched(flat_faces(cube_geometry()), part.half_extents);
    case PartKind::Curved:
      return curved(part, segments);
    default:
      return capsule(part.radius, part.half_extents.y, segments);
  }
}

}  // namespace scree
