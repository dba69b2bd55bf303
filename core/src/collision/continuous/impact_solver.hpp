#pragma once

#include "collision/continuous/impact.hpp"
#include "collision/continuous/time_of_impact.hpp"
#include "collision/geometry/mesh_contacts.hpp"
#include "collision/narrowphase/hook_calls.hpp"

namespace scree {

/// Resolves impacts one at a time. Each thread has its own, for the working memory.
class ImpactSolver {
 public:
  explicit ImpactSolver(Memory* memory)
      : meshes_(memory),
        fast_meshes_(memory),
        points_(memory),
        hooked_(memory),
        neighbours_(memory),
        around_(memory),
        pieces_(memory),
        near_(memory) {}

  /// Gives the fast body, and the other if it is dynamic, a new path from the time of impact. Returns what to report.
  Impact resolve(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics, const StepParameters& step,
                 TimeOfImpact hit, FastBody& fast_body, FastBody& other);

  /// Whether the contact hook lets an impact take place.
  bool hook_keeps(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step,
                  const TimeOfImpact& hit, const Path& fast_body, const Path& other);

  void reserve_like(const ImpactSolver& other) {
    reserve_fields_like(*this, other, &ImpactSolver::meshes_, &ImpactSolver::fast_meshes_, &ImpactSolver::points_,
                        &ImpactSolver::hooked_, &ImpactSolver::neighbours_, &ImpactSolver::around_,
                        &ImpactSolver::pieces_, &ImpactSolver::near_);
  }

 private:
  struct Point {
    Position position;
    Vec3 normal;  ///< from the other body to the fast body
    float separation = 0;
    BodyPart other;
    std::uint32_t part = 0;          ///< of the fast body
    std::uint32_t answer = 0;        ///< its manifold's place in `hooked_`
    std::uint8_t mesh_material = 0;  ///< of the fast body
    std::uint32_t neighbour = 0;     ///< 0 on the body that was hit, and otherwise counted through `neighbours_`
    float mass = 0;
    float impulse = 0;
    float committed = 0;  ///< the part of the impulse that cannot be taken back
    float speed_before = 0;
  };

  /// A static body, or a periodic image of one.
  struct Piece {
    Slot slot = 0;
    Image image;
  };

  class Impulses;

  void find_points(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics, float slop,
                   const TimeOfImpact& hit, const Path& fast_body, const Path& other);
  void add_mesh_points(const BodyParts& parts, const MeshCast& cast, const TimeOfImpact& hit, BodyPart own,
                       BodyPart met);
  [[nodiscard]] bool opposes(const TimeOfImpact& hit) const;
  void keep_side_of_mesh(TimeOfImpact& hit, float slop) const;
  void use_point_of_cast(const BodyParts& parts, const TimeOfImpact& hit, float slop);
  void ask_hook(const BodyParts& parts, const StepParameters& step, double time, const Path& fast_body,
                const Path& other);
  void drop_refused_points();
  /// Drops the points on edges that a flush static piece hides, and adds those on the pieces that carry on the surface.
  void cross_seams(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step, float slop,
                   TimeOfImpact& hit, const Path& fast_body);
  /// Fills `around_`, unless the piece that was hit has no neighbour. Returns whether it did.
  bool gather_around(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step, float slop,
                     const TimeOfImpact& hit, const Path& fast_body);

  geometry::MeshScratch meshes_;
  MeshCaster fast_meshes_;
  Buffer<Point> points_;
  Buffer<PendingContact> hooked_;
  Buffer<Piece> neighbours_;
  Buffer<Point> around_;  ///< on the body that was hit, and on its static neighbours
  Buffer<geometry::PlacedPiece> pieces_;
  Buffer<geometry::Triangle> near_;
};

}  // namespace scree
