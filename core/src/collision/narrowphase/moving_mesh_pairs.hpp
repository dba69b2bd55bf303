#pragma once

#include <cstdint>
#include <span>

#include "collision/geometry/moving_mesh.hpp"
#include "collision/narrowphase/mesh_pair.hpp"
#include "collision/narrowphase/mesh_results.hpp"

namespace scree {

/// Finds the contacts of the pairs whose B is a mesh, with any part of A.
class MovingMeshPairs {
 public:
  explicit MovingMeshPairs(Memory* memory) : scratch_(memory), moving_(memory) {}

  /// With no `statics`, seams are not looked for.
  void start(const BoundsTree* statics) { statics_ = statics; }

  /// Whether the last step's contacts still serve.
  [[nodiscard]] static bool can_recycle(const MeshPair& pair, const Part& part,
                                        std::span<const EarlierContact> earlier);
  /// `key` is for `Manifold::parts`.
  void collide(const NarrowInputs& in, const MeshPair& pair, const Part& obstacle, const Part& mesh, std::uint32_t key,
               std::span<const EarlierContact> earlier, MeshResults& results);

  void reserve_like(const MovingMeshPairs& other) {
    reserve_fields_like(*this, other, &MovingMeshPairs::scratch_, &MovingMeshPairs::moving_);
  }

 private:
  const BoundsTree* statics_ = nullptr;
  geometry::MeshScratch scratch_;
  geometry::MovingMeshScratch moving_;
};

}  // namespace scree
