#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/geometry/near_triangles.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree::geometry {

/// Collides a convex solid with a mesh, in the mesh's frame. Each thread has its own, for the working memory.
class MeshCollider {
 public:
  static constexpr std::size_t most_manifolds = 8;

  struct MeshManifold {
    ManifoldPoints points;
    std::uint8_t material = 0;
  };

  explicit MeshCollider(Memory* memory)
      : near_(memory), faces_(memory), rims_(memory), barriers_(memory), manifolds_(memory) {}

  /// A manifold for each distinct normal and material, none of them empty. They last until the next call.
  std::span<MeshManifold> collide(const MeshGeometry& mesh, const Convex& body, const Approach& approach,
                                  TriangleFinder* find);

  void reserve_like(const MeshCollider& other) {
    using M = MeshCollider;
    reserve_fields_like(*this, other, &M::near_, &M::faces_, &M::rims_, &M::barriers_, &M::manifolds_);
  }

 private:
  /// A triangle that the body may touch.
  struct Nearby {
    Triangle corners;
    Vector normal;  ///< on the body's side
    Touch touch;
    std::uint32_t index = 0;
    bool in_reach = true;
  };

  /// The plane of a contact that has been accepted. The body stays above it.
  struct Barrier {
    Facing facing;
    double offset = 0;
    bool can_widen = true;

    [[nodiscard]] double height_of(const Vector& point) const { return dot(point, facing.axes.z) - offset; }
  };

  class Pass;

  Buffer<std::uint32_t> near_;
  Buffer<Nearby> faces_;  ///< touched within their outline
  Buffer<Nearby> rims_;   ///< touched, if at all, at an edge or a corner
  Buffer<Barrier> barriers_;
  Buffer<MeshManifold> manifolds_;
};

}  // namespace scree::geometry
