#pragma once

#include "collision/continuous/path.hpp"
#include "collision/geometry/separation.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// The earliest impact found so far on one fast body's path.
struct TimeOfImpact {
  double time = 0;
  BodyIndex other = none;
  Vec3 normal;  ///< from the other body to the fast body
  Position point;
  bool is_deep = false;  ///< they overlapped already, and this is where the fast body's centre would enter
};

/// Finds times of impact. Each thread has its own, for the working memory.
class Caster {
 public:
  explicit Caster(Memory* memory) : triangles_(memory) {}

  /// Replaces `earliest` if the fast body runs into the other body before then. Grazing does not count.
  void find_time_of_impact(const Bodies& bodies, const ShapeTable& shapes, const Tolerances& tolerances,
                           const FastBody& fast_body, const Path& other, TimeOfImpact& earliest);

  void reserve_like(const Caster& other) { triangles_.reserve_like(other.triangles_); }

 private:
  Buffer<std::uint32_t> triangles_;
};

/// Whether a part moves far enough along a whole step's path to pass through something that stands still.
bool could_tunnel(const Bodies& bodies, const Path& path, const Part& part, double dt);

}  // namespace scree
