#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>

#include "base/math/checks.hpp"
#include "model/shapes/extent.hpp"
#include "model/shapes/hull_geometry.hpp"
#include "model/shapes/mass.hpp"
#include "model/shapes/polyhedron.hpp"
#include "model/shapes/shape.hpp"

namespace scree {
namespace {

/// The same list for every order and repetition of the same points.
std::vector<Position> distinct_points(std::span<const Vec3> given) {
  std::vector<Position> points;
  points.reserve(given.size());
  for (const Vec3& p : given) {
    const Position size = abs(vector_cast<double>(p));
    if (!(size.x + size.y + size.z <= check::largest)) {
      check::finite("points[" + std::to_string(points.size()) + "]", p);
    }
    points.push_back(vector_cast<double>(p) + Position{});  // turns -0 into 0
  }
  if (points.size() < 4) check::fail("points", "must be at least 4, got " + std::to_string(points.size()));
  std::sort(points.begin(), points.end(),
            [](const Position& a, const Position& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

Extent extent_of(std::span<const Position> points) {
  Extent extent;
  for (const Position& p : points) extent.include(p);
  return extent;
}

VolumeIntegrals integrate(const Polyhedron& hull) {
  VolumeIntegrals integrals;
  for (const Loop& face : hull.faces) {
    for (std::size_t i = 2; i < face.size(); ++i) {
      integrals.add_tetrahedron(hull.vertices[face[0]], hull.vertices[face[i - 1]], hull.vertices[face[i]]);
    }
  }
  return integrals;
}

std::uint16_t narrow(std::size_t index) { return static_cast<std::uint16_t>(index); }

/// Puts `count` items into `lists` lists, each in the order given. for_each_item(add) calls add(list, item) for all.
template <class ForEachItem>
void fill_lists(IndexLists& result, std::size_t lists, std::size_t count, const ForEachItem& for_each_item) {
  std::vector<std::uint16_t> ends(lists + 1);
  for_each_item([&](std::size_t list, std::size_t /*item*/) { ++ends[list + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  result.starts.assign(ends.begin(), ends.end());
  result.items.resize(count);
  for_each_item([&](std::size_t list, std::size_t item) { result.items[ends[list]++] = narrow(item); });
}

/// By tail and then by head, with the lower vertex as the tail.
std::vector<HullEdge> edges_of(const Polyhedron& hull) {
  const std::size_t count = hull.vertices.size() + hull.faces.size() - 2;
  std::vector<HullEdge> edges;
  std::vector<HullEdge> reversed;
  edges.reserve(count);
  reversed.reserve(count);
  for (std::size_t f = 0; f < hull.faces.size(); ++f) {
    const Loop& face = hull.faces[f];
    for (std::size_t i = 0; i < face.size(); ++i) {
      const std::size_t next = face[(i + 1) % face.size()];
      (face[i] < next ? edges : reversed)
          .push_back({narrow(std::min(face[i], next)), narrow(std::max(face[i], next)), narrow(f)});
    }
  }
  const auto ends = [](const HullEdge& edge) { return edge.tail * max_hull_vertices + edge.head; };
  std::ranges::sort(edges, {}, ends);
  std::ranges::sort(reversed, {}, ends);
  for (std::size_t e = 0; e < edges.size(); ++e) edges[e].right = reversed[e].left;
  return edges;
}

void store(FloatBlock& block, std::size_t slot, double value) { block[slot] = static_cast<float>(value); }

void store(VectorBlock& block, std::size_t slot, const Position& value) {
  for (std::size_t axis = 0; axis < 3; ++axis) store(component(block, axis), slot, component(value, axis));
}

template <class Block, class Item, class Value>
void fill_blocks(std::pmr::vector<Block>& blocks, const std::vector<Item>& items, const Value& value) {
  blocks.resize(blocks_for(items.size()));
  for (std::size_t i = 0; i < blocks.size() * block_size; ++i) {
    store(blocks[i / block_size], i % block_size, value(items[std::min(i, items.size() - 1)]));
  }
}

HullGeometry lay_out(const Polyhedron& hull, Memory* memory) {
  const std::vector<Position>& vertices = hull.vertices;
  HullGeometry geometry(memory);
  const std::vector<HullEdge> edges = edges_of(hull);
  geometry.edges.assign(edges.begin(), edges.end());
  fill_lists(geometry.face_vertices, hull.faces.size(), 2 * edges.size(), [&](const auto& add) {
    for (std::size_t f = 0; f < hull.faces.size(); ++f) {
      for (const std::size_t corner : hull.faces[f]) add(f, corner);
    }
  });
  fill_lists(geometry.vertex_edges, vertices.size(), 2 * edges.size(), [&](const auto& add) {
    for (std::size_t e = 0; e < edges.size(); ++e) {
      add(edges[e].tail, e);
      add(edges[e].head, e);
    }
  });

  std::vector<Position> normals;
  normals.reserve(hull.faces.size());
  for (const Loop& face : hull.faces) normals.push_back(normal_of(face, vertices));
  const auto itself = [](const Position& v) { return v; };
  const auto span_of = [&](const HullEdge& e) { return vertices[e.head] - vertices[e.tail]; };
  fill_blocks(geometry.vertices, vertices, itself);
  fill_blocks(geometry.face_normals, normals, itself);
  fill_blocks(geometry.face_offsets, normals, [&](const Position& normal) {
    double offset = std::numeric_limits<double>::lowest();
    for (const Position& v : vertices) offset = std::max(offset, dot(normal, v));
    return offset;
  });
  fill_blocks(geometry.edge_tails, edges, [&](const HullEdge& e) { return vertices[e.tail]; });
  fill_blocks(geometry.edge_lengths, edges, [&](const HullEdge& e) { return length(span_of(e)); });
  fill_blocks(geometry.edge_directions, edges, [&](const HullEdge& e) { return normalized(span_of(e)); });
  fill_blocks(geometry.left_normals, edges, [&](const HullEdge& e) { return normals[e.left]; });
  fill_blocks(geometry.right_normals, edges, [&](const HullEdge& e) { return normals[e.right]; });
  return geometry;
}

void scale_block(FloatBlock& block, float factor) {
  for (float& value : block) value *= factor;
}

void scale_block(VectorBlock& block, float factor) {
  for (std::size_t axis = 0; axis < 3; ++axis) scale_block(component(block, axis), factor);
}

}  // namespace

Shape make_shape(const Hull& hull, Memory* memory) {
  std::vector<Position> points = distinct_points(hull.points);
  const Extent given = extent_of(points);
  const Position middle = given.centre();
  for (Position& p : points) p -= middle;
  const double noise = std::numeric_limits<float>::epsilon() * length(given.half_extents_about({}));
  Polyhedron solid = convex_hull(points, noise, max_hull_vertices);

  Shape shape(memory);
  shape.properties = mass_properties("points", integrate(solid), middle);
  // The part's origin is the centroid as rounded, so that the vertices stay where they were given.
  const Position centroid = vector_cast<double>(shape.properties.centroid);
  double radius = 0;
  for (Position& v : solid.vertices) {
    v += middle - centroid;
    radius = std::max(radius, length(v));
  }
  shape.properties.bounding_radius = round_up(radius);
  shape.core = given.rounded_outwards();
  const auto geometry =
      std::allocate_shared<HullGeometry>(std::pmr::polymorphic_allocator<>(memory), lay_out(solid, memory));
  float inner_radius = shape.properties.bounding_radius;
  for (const FloatBlock& offsets : geometry->face_offsets)
    inner_radius = std::min(inner_radius, std::ranges::min(offsets));
  shape.geometries = {geometry};
  shape.parts = {{.half_extents = round_up(given.half_extents_about(centroid)),
                  .position = shape.properties.centroid,
                  .bounding_radius = shape.properties.bounding_radius,
                  .hull = geometry.get(),
                  .kind = PartKind::Hull,
                  .inner_radius = inner_radius}};
  return shape;
}

Shape make_scaled_hull(const Shape& hull, float factor, Memory* memory) {
  const double times = check::positive("scale", factor);
  const auto scaled = [&](const Vec3& v) { return vector_cast<double>(v) * times; };
  const ShapeProperties& solid = hull.properties;
  VolumeIntegrals integrals;
  integrals.add_solid(solid, {}, basis_of(Quaternion<double>{}));
  const double cubed = times * times * times;
  Symmetric3<double>& second = integrals.second;
  integrals.volume *= cubed;
  for (double* sum : {&second.xx, &second.yy, &second.zz, &second.xy, &second.xz, &second.yz})
    *sum *= cubed * times * times;

  Shape shape(hull.parts[0], memory);
  shape.properties = mass_properties("scale", integrals, scaled(solid.centroid));
  shape.properties.bounding_radius = round_up(solid.bounding_radius * times);
  shape.core = Extent{scaled(hull.core.low), scaled(hull.core.high)}.rounded_outwards();

  const auto geometry = std::allocate_shared<HullGeometry>(std::pmr::polymorphic_allocator<>(memory), memory);
  *geometry = *hull.parts[0].hull;
  const auto scale_all = [&](auto& blocks) {
    for (auto& block : blocks) scale_block(block, factor);
  };
  scale_all(geometry->vertices);
  scale_all(geometry->face_offsets);
  scale_all(geometry->edge_tails);
  scale_all(geometry->edge_lengths);
  shape.geometries = {geometry};

  Part& part = shape.parts[0];
  part.half_extents = round_up(scaled(part.half_extents));
  part.position = shape.properties.centroid;
  part.bounding_radius = shape.properties.bounding_radius;
  part.hull = geometry.get();
  part.inner_radius *= factor;
  return shape;
}

const HullGeometry& cube_geometry() {
  // It is shared by all worlds, so it lives in static memory and not in any world's allocator.
  static std::array<std::byte, 4096> room;
  static std::pmr::monotonic_buffer_resource memory(room.data(), room.size(), std::pmr::null_memory_resource());
  static const HullGeometry cube =
      lay_out({{{-1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {-1, 1, 1}, {1, -1, -1}, {1, -1, 1}, {1, 1, -1}, {1, 1, 1}},
               {{0, 1, 3, 2}, {0, 2, 6, 4}, {0, 4, 5, 1}, {1, 5, 7, 3}, {2, 3, 7, 6}, {4, 6, 7, 5}}},
              &memory);
  return cube;
}

}  // namespace scree
