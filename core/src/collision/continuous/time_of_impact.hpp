#pragma once

#include "collision/continuous/mesh_cast.hpp"
#include "collision/continuous/path.hpp"
#include "collision/geometry/separation.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree {

/// The earliest impact found so far on one fast body's path.
struct TimeOfImpact {
  /// How the two lay as the cast began.
  enum class Start : std::uint8_t {
    Clear,
    Sunk,  ///< further in than a cast allows
    Deep,  ///< so far in that the impact is where the fast body's centre would enter
  };

  double time = 0;
  BodyIndex other = none;
  Vec3 normal;  ///< from the other body to the fast body
  Position point;
  Start start = Start::Clear;
  std::uint32_t part = 0;   ///< of the fast body
  std::uint32_t piece = 0;  ///< of the other, as `for_each_piece` numbers them
  float depth = 0;          ///< how far the fast body has sunk in by then, at least
  Image image;              ///< of the other body, in periodic space
};

/// Finds times of impact. Each thread has its own, for the working memory.
class Caster {
 public:
  explicit Caster(Memory* memory) : triangles_(memory), passed_(memory), meshes_(memory) {}

  /// Replaces `earliest` if the fast body runs into the other body before then. Grazing does not count.
  void find_time_of_impact(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics,
                           const Tolerances& tolerances, const FastBody& fast_body, const Path& other,
                           TimeOfImpact& earliest);

  /// Has later casts pass through the piece that this one hit, until `forget_passed`.
  void pass_through(const TimeOfImpact& hit) { passed_.push_back({hit.part, hit.piece}); }
  void forget_passed() { passed_.clear(); }

  void reserve_like(const Caster& other) {
    reserve_fields_like(*this, other, &Caster::triangles_, &Caster::passed_, &Caster::meshes_);
  }

 private:
  void cast_parts(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics,
                  const Tolerances& tolerances, const FastBody& fast_body, const Path& other, TimeOfImpact& earliest);

  Buffer<std::uint32_t> triangles_;
  Buffer<std::array<std::uint32_t, 2>> passed_;
  MeshCaster meshes_;
};

/// Whether a part moves far enough along a whole step's path to pass through something that stands still.
bool could_tunnel(const Bodies& bodies, const Path& path, const Part& part, double dt);

}  // namespace scree
