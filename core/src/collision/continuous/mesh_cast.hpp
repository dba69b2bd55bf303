// Casts a mesh along its path. Its contacts look ahead along straight lines, so it is moved on to the first that they
// foresee, and they are found again, until one has really been reached.
#pragma once

#include <span>

#include "collision/continuous/path.hpp"
#include "collision/geometry/moving_mesh.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

struct TimeOfImpact;

/// A mesh that is a part of a fast body, against one part of another body.
struct MeshCast {
  const Bodies& bodies;
  const ShapeTable& shapes;
  const BoundsTree& statics;
  const Path& path;
  const Path& other;
  const Part& mesh;
  const Part& obstacle;
  float slop;
};

/// Each thread has its own, for the working memory.
class MeshCaster {
 public:
  explicit MeshCaster(Memory* memory) : triangles_(memory), moving_(memory) {}

  /// Replaces `earliest` if the mesh sinks in by `depth` more than it has at the start, and returns whether it did.
  bool find_time_of_impact(const MeshCast& cast, double start, float depth, TimeOfImpact& earliest);

  /// The contacts at an impact, in the axes of the other body. Their points are measured from `centre`.
  std::span<const geometry::MeshManifold> find_contacts(const MeshCast& cast, const TimeOfImpact& hit,
                                                        Position& centre);

  void reserve_like(const MeshCaster& other) {
    reserve_fields_like(*this, other, &MeshCaster::triangles_, &MeshCaster::moving_);
  }

 private:
  std::span<const geometry::MeshManifold> collide(const MeshCast& cast, const geometry::MeshMotion& motion);

  geometry::MeshScratch triangles_;
  geometry::MovingMeshScratch moving_;
};

}  // namespace scree
