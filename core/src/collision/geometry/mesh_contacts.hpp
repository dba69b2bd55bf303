#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "collision/geometry/local_triangles.hpp"
#include "collision/geometry/manifold_points.hpp"
#include "parallel/function_ref.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree::geometry {

/// The points at which a part touches a mesh with one normal and one material.
struct MeshManifold {
  struct Point {
    Vec3 position;  ///< on the part's core, from its origin
    float separation = 0;
  };

  static constexpr std::size_t capacity = 32;

  Vec3 normal;
  std::uint32_t material = 0;  ///< as in `LocalTriangle`
  std::size_t count = 0;
  Unwritten<Point, capacity> room;

  /// In a finished manifold there are one to four, the deepest first.
  [[nodiscard]] std::span<const Point> points() const { return {room.data(), count}; }
};

/// The side of a part that faces against a direction: a point, a segment or a polygon.
struct FacingSide {
  Vec3 up;
  Vec3 sideways;  ///< how far the part moves across `up` before it touches
  Vec3 normal;    ///< of a polygon
  std::size_t count = 0;
  Unwritten<Vec3, Feature::most_points> corners;
};

/// The plane of a contact that has been accepted. The part stays above it.
struct Barrier {
  FacingSide side;
  float offset = 0;

  [[nodiscard]] float height_of(const Vec3& point) const { return dot(point, side.up) - offset; }
};

/// One thread's working memory for `collide_with_mesh`.
struct MeshScratch {
  explicit MeshScratch(Memory* memory)
      : near(memory), triangles(memory), batches(memory), barriers(memory), manifolds(memory) {}

  Buffer<std::uint32_t> near;
  Buffer<LocalTriangle> triangles;
  Buffer<std::byte> batches;  ///< in lanes, whose type depends on the instruction set
  Buffer<Barrier> barriers;
  Buffer<MeshManifold> manifolds;

  void reserve_like(const MeshScratch& other) {
    using M = MeshScratch;
    reserve_fields_like(*this, other, &M::near, &M::triangles, &M::batches, &M::barriers, &M::manifolds);
  }
};

struct MeshContacts {
  std::span<MeshManifold> manifolds;  ///< they last until the scratch is used again
  float gap = 0;                      ///< if there are none, a lower bound on the distance
};

/// A convex part in a mesh's axes. Its gap is sought as far as `lookout` beyond the margin.
struct MeshQuery {
  static constexpr std::size_t most_at_once = 32;

  const MeshGeometry* mesh = nullptr;
  Position centre;  ///< of the part
  Convex centred;   ///< at the origin
  Approach approach;
  float lookout = 0;
};

/// One thread's working memory for `collide_with_meshes`.
struct MeshGroupScratch {
  static constexpr std::size_t size = 8;

  explicit MeshGroupScratch(Memory* memory) : near(memory), parts(memory) {}

  Buffer<std::uint32_t> near;
  std::pmr::vector<MeshScratch> parts;

  /// Until this is called, a world that has no mesh pays nothing for the parts.
  void prepare() {
    while (parts.size() < size) parts.emplace_back(parts.get_allocator().resource());
  }

  /// Any part may fall in any place of a group, so all get the same room.
  void reserve_like(const MeshGroupScratch& other) {
    if (other.parts.empty()) return;
    prepare();
    near.reserve_like(other.near);
    for (const MeshScratch& part : other.parts) parts[0].reserve_like(part);
    for (MeshScratch& part : parts) part.reserve_like(parts[0]);
  }
};

}  // namespace scree::geometry

namespace scree::SCREE_ISA {

/// Collides up to `MeshQuery::most_at_once` parts with their meshes, and calls take(index, contacts) for each, in any
/// order. No part's contacts depend on the others.
void collide_with_meshes(std::span<const geometry::MeshQuery> queries, geometry::MeshGroupScratch& scratch,
                         FunctionRef<void(std::size_t, const geometry::MeshContacts&)> take);

/// The same for one part, which is given in the mesh's frame.
geometry::MeshContacts collide_with_mesh(const MeshGeometry& mesh, const geometry::Convex& body,
                                         const geometry::Approach& approach, float lookout,
                                         geometry::MeshScratch& scratch);

/// Collides a part that is at the origin with `scratch.triangles`, which may come from many shapes, and fills
/// `scratch.manifolds`.
void collide_with_triangles(const geometry::Convex& centred, const geometry::Approach& approach,
                            geometry::MeshScratch& scratch);

}  // namespace scree::SCREE_ISA
