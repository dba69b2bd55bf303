#include "gltf/meshes.hpp"

#include <algorithm>
#include <numeric>

#include "gltf/format.hpp"
#include "output/text.hpp"

namespace scree::tools::gltf {
namespace {

/// A primitive's "mode". Those below are points and lines.
enum Mode : std::uint8_t { Triangles = 4, TriangleStrip, TriangleFan };

std::vector<Vec3> morphed_positions(const JsonValue& primitive, const JsonValue& positions,
                                    const std::optional<JsonValue>& weights, Accessors& accessors) {
  std::vector<Vec3> vertices = accessors.vectors(positions);
  if (!weights) return vertices;
  const std::vector<JsonValue> targets = items_of(primitive, "targets");
  for (const JsonValue weight : weights->expect(JsonKind::Array)) {
    if (weight.position() >= targets.size()) break;
    const auto target = targets[weight.position()].find("POSITION");
    if (!target || weight.real() == 0) continue;
    const std::vector<Vec3> shifts = accessors.vectors(*target);
    if (shifts.size() != vertices.size())
      target->fail("has " + count_text(shifts.size()) + " elements for " + count_text(vertices.size()) + " vertices");
    for (std::size_t i = 0; i < shifts.size(); ++i) vertices[i] += shifts[i] * weight.real();
  }
  return vertices;
}

std::vector<std::uint32_t> corners_of(const JsonValue& primitive, std::size_t vertex_count, Accessors& accessors) {
  const auto given = primitive.find("indices");
  std::vector<std::uint32_t> corners = given ? accessors.indices(*given) : std::vector<std::uint32_t>(vertex_count);
  if (!given) std::iota(corners.begin(), corners.end(), 0U);
  if (const std::uint32_t last = std::ranges::max(corners); last >= vertex_count)
    given->fail("one index is " + count_text(last) + ", and there are " + count_text(vertex_count) + " vertices");
  return corners;
}

void append_triangles(Mesh& into, const JsonValue& primitive, const std::vector<std::uint32_t>& corners) {
  const auto given = primitive.find("mode");
  const std::uint64_t mode = given ? given->whole(0, TriangleFan) : std::uint64_t{Triangles};
  if (mode < Triangles) return;
  if (mode == Triangles && corners.size() % 3 != 0)
    primitive.fail("a list of triangles cannot have " + count_text(corners.size()) + " corners");
  for (std::size_t i = 2; i < corners.size(); i += mode == Triangles ? 3 : 1) {
    std::array triangle{corners[mode == TriangleFan ? 0 : i - 2], corners[i - 1], corners[i]};
    if (mode == TriangleStrip && i % 2 == 1) std::swap(triangle[1], triangle[2]);
    into.triangles.push_back(triangle);
  }
}

}  // namespace

void append_mesh(Mesh& into, const MeshInstance& instance, Accessors& accessors) {
  constexpr std::uint32_t unused = 0xFFFFFFFF;
  const std::optional<JsonValue> weights = instance.weights ? instance.weights : instance.mesh.find("weights");
  for (const JsonValue& primitive : items_of(instance.mesh, "primitives")) {
    accessors.spend(1, primitive);
    const auto positions = primitive.at("attributes").find("POSITION");
    if (!positions) continue;
    if (!accessors.has_data(*positions)) {
      if (!find_path(primitive, {"extensions", "KHR_draco_mesh_compression"}))
        positions->fail("its accessor has no data");
      primitive.fail("a collider's mesh is packed by KHR_draco_mesh_compression; export it without compression");
    }
    const std::vector<Vec3> vertices = morphed_positions(primitive, *positions, weights, accessors);
    std::vector<std::uint32_t> corners = corners_of(primitive, vertices.size(), accessors);

    // Meshes may share an accessor, and a hull must not take in the vertices of the others.
    std::vector<std::uint32_t> places(vertices.size(), unused);
    for (std::uint32_t& corner : corners) {
      if (places[corner] == unused) {
        const Position vertex = instance.transform.point(vector_cast<double>(vertices[corner]));
        if (!(length(vertex) <= farthest)) positions->fail("a vertex is over " + number_text(farthest) + " m out");
        places[corner] = static_cast<std::uint32_t>(into.vertices.size());
        into.vertices.push_back(vector_cast<float>(vertex));
      }
      corner = places[corner];
    }
    append_triangles(into, primitive, corners);
  }
}

}  // namespace scree::tools::gltf
