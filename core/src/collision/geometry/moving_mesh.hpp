// The contacts of a mesh that moves, with a plane, a convex part or another mesh.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/geometry/scenery.hpp"
#include "model/shapes/mesh_features.hpp"

namespace scree::geometry {

/// Where a mesh is, and how it is about to move, in the frame of the obstacle's shape.
struct MeshMotion {
  Frame frame;        ///< of the mesh's part
  Vec3 displacement;  ///< of its centre
  Vec3 turn;          ///< as a rotation vector
  Vec3 up;            ///< unit or zero: the side to take of a surface that it lies exactly in
  float margin = 0;
  float slop = 0;
  bool meets_solid = false;  ///< whether the obstacle's closed shells are solid, as a dynamic body's are
  // Another contact may stop or jerk either of two dynamic meshes within the step, and no cast would see that. So they
  // get a few spare contacts: within a wider margin, and along the displacement that is left if one of them stops.
  float lookout = 0;
  std::array<Vec3, 2> if_stopped{};

  [[nodiscard]] Vec3 displacement_at(const Vec3& arm) const { return displacement + cross(turn, arm); }
};

/// A place at which the mesh is known to have sunk into the obstacle. A surface has no inside to tell the way out.
struct SunkContact {
  Vec3 normal;
  Vec3 position;  ///< on the mesh, from its centre
  float depth = 0;
};

/// A triangle of either mesh, measured from the moving one's centre in the obstacle's axes.
struct Facet {
  std::array<Vec3, 3> corners;
  Vec3 normal;  ///< unit, as it is wound
  Bounds box;
  TriangleFeatures features;
  std::array<Vec3, 3> inward;  ///< from each corner
  Vec3 way_out;                ///< for the obstacle: a move that would bring the other mesh back to its proper side
  float longest_side = 0;
  std::uint8_t material = 0;
};

/// A corner over a face, or two edges that pass each other.
struct FeatureTouch {
  /// In the order in which their normals are trusted.
  enum class Kind : std::uint8_t { OwnCorner, ObstacleCorner, Edges, NearlyParallelEdges };

  Vec3 normal;
  float separation = 0;
  Vec3 position;  ///< on the moving mesh
  Vec3 on_obstacle;
  Vec3 own_edge;  ///< unit, or zero
  Vec3 obstacle_edge;
  std::array<Vec3, 3> own_triangle;
  std::array<Vec3, 3> obstacle_triangle;
  Kind kind = Kind::OwnCorner;
  std::uint8_t material = 0;
  bool is_later = false;     ///< the two come over each other only in the course of the step
  bool is_spare = false;     ///< the step will not close it, as things are moving now
  bool is_rough = false;     ///< it is between the rough copies
  bool is_levelled = false;  ///< by `level_wedge`
  bool is_open = true;       ///< yet to be dealt with
};

/// An edge of one mesh that goes through a face of the other.
struct Piercing {
  std::array<Vec3, 2> ends;  ///< from the point where it does; reversed for an edge of the obstacle
  Vec3 face;                 ///< its normal if the moving mesh is an open shell, and otherwise zero
  Vec3 inward;               ///< the way out that the solids' faces suggest
  Vec3 towards_centre;       ///< the obstacle's normal, on the side of the moving mesh's centre
};

/// One thread's working memory for `collide_moving_mesh`.
struct MovingMeshScratch {
  explicit MovingMeshScratch(Memory* memory)
      : sunk(memory),
        neighbours(memory),
        faces(memory),
        near(memory),
        facets(memory),
        touches(memory),
        order(memory),
        piercings(memory) {}

  // For the caller to fill before each call.
  Buffer<SunkContact> sunk;
  Buffer<PlacedPiece> neighbours;  ///< of a static obstacle, in the frame of its part

  Buffer<Triangle> faces;
  Buffer<Triangle> near;
  Buffer<Facet> facets;
  Buffer<FeatureTouch> touches;
  Buffer<std::uint32_t> order;
  Buffer<Piercing> piercings;
  float clearance = 0;  ///< with a lookout: a lower bound on the distance between two meshes, or zero if they are near

  void reserve_like(const MovingMeshScratch& other) {
    using M = MovingMeshScratch;
    reserve_fields_like(*this, other, &M::sunk, &M::neighbours, &M::faces, &M::near, &M::facets, &M::touches, &M::order,
                        &M::piercings);
  }
};

/// The normals point from the obstacle to the mesh. The points are on the mesh and from its centre, in the axes of the
/// obstacle's shape. Between two meshes, a material is from `pack_materials`.
std::span<const MeshManifold> collide_moving_mesh(const Part& obstacle, const Part& mesh, const MeshMotion& motion,
                                                  MeshScratch& scratch, MovingMeshScratch& moving);

/// The solver takes a point along its tangent, which on the rim of a fast wheel leads deep into the ground. So a point
/// that is still in the air is given the tangent at which its arc lands, or comes nearest to that. `arm` is from the
/// centre of mass to where the points are measured from.
void follow_arcs(const MeshMotion& motion, const Vec3& arm, std::span<MeshManifold> manifolds);

void turn_manifolds(const Basis<double>& axes, std::span<MeshManifold> manifolds);

/// The triangles that a moving mesh meets: those of another mesh, or some from the faces of a box or a hull.
struct ObstacleSurface {
  const Part* part = nullptr;
  const MeshGeometry* mesh = nullptr;
  std::span<const Triangle> faces;

  [[nodiscard]] Triangle corners(std::uint32_t index) const {
    return mesh != nullptr ? mesh->corners(index) : faces[index];
  }
};

/// Two surfaces, in the frame of the obstacle's part.
struct MeshPair {
  ObstacleSurface obstacle;
  const MeshGeometry& mesh;
  const MeshMotion& motion;
  Vector centre;  ///< of the moving mesh
};

/// Fills `touches` and `piercings`. All that `way_out` would take through a surface counts as having sunk in.
/// Those that are far ahead are sought between `rough` copies of the meshes, which may be the same ones.
void find_feature_touches(const MeshPair& pair, const MeshPair& rough, const Vec3& way_out, MeshScratch& scratch,
                          MovingMeshScratch& moving);

/// Fills `scratch.manifolds`.
void collide_meshes(const MeshPair& pair, const MeshPair& rough, MeshScratch& scratch, MovingMeshScratch& moving);

/// The same, unless the meshes go through each other. Returns whether it did.
bool collide_untangled(const MeshPair& pair, MeshScratch& scratch, MovingMeshScratch& moving);

/// The sine of the angle by which a normal may miss those that a corner or an edge can really have. It is more than a
/// body that touches something may turn in a step.
constexpr float most_feature_lean = 0.25F;

}  // namespace scree::geometry
