// Builds the contact manifold of two convex solids from their separation.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "collision/geometry/feature.hpp"
#include "collision/geometry/separation.hpp"

namespace scree::geometry {

/// How B is about to move relative to A, and the lengths that matter.
struct Approach {
  Vector displacement;
  double margin = 0;  ///< the gap that counts as contact even without motion
  double slop = 0;
  /// Against a mesh: the point, from B's centre, whose side of each triangle B counts as being on.
  Vec3 viewpoint{};

  [[nodiscard]] double tolerance() const { return slop / 1000; }
  [[nodiscard]] double closing(const Vector& normal) const { return std::max(0.0, -dot(displacement, normal)); }
  /// The largest separation along a normal that still gives a point.
  [[nodiscard]] double max_separation(const Vector& normal) const { return margin + closing(normal); }
};

/// A gap is checked by a cast of `cast_steps` steps if the displacement closes at least this share of it.
constexpr float nearly_closed = 0.8F;
constexpr float cast_steps = 1.5F;

/// The present separation of two solids, measured along the normal that they will have at impact.
struct Touch {
  Separation at;
  Vector shift;  ///< how far B moves before the impact
  bool is_near = false;
};

/// Solids that would pass each other, or only graze, are not near.
Touch predict_touch(const Convex& a, const Convex& b, const Approach& approach, const Vector& guess = {});

/// Gathers points that share a normal.
class ManifoldPoints {
 public:
  struct Point {
    float x;  ///< across the normal
    float y;
    float separation;
    std::array<float, 3> offset;

    /// On B's core, from the origin of B's frame.
    [[nodiscard]] Vec3 position() const { return {offset[0], offset[1], offset[2]}; }
  };

  /// The axes' z is the normal.
  void start(const Basis<double>& axes, double slop);
  void add(const Vector& offset, double separation);
  /// Keeps at most four, the deepest first.
  std::span<const Point> reduce();
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] const Vector& normal() const { return axes_.z; }

 private:
  Basis<double> axes_;
  float slop_ = 0;
  std::size_t count_ = 0;
  std::array<Point, 24> points_;
};

/// B, and the side of it that faces against a normal.
struct Facing {
  Facing(const Convex& convex, const Vector& direction, const Vector& moved)
      : axes(axes_about(direction)), shift(moved), feature(feature_of(convex, -direction)) {}

  Basis<double> axes;  ///< z is the normal
  Vector shift;        ///< as in `Touch`
  Feature feature;
};

/// Adds the corners of the region in which B's side lies over A's, where their separation is from `least` to `most`.
/// Returns the least separation that it added.
double add_overlap(const Convex& a, const Convex& b, const Facing& facing, double least, double most, double slop,
                   ManifoldPoints& manifold);

/// Adds the overlap's corners, and the point of `touch` if that is deeper.
void add_touch(const Convex& a, const Convex& b, const Touch& touch, const Facing& facing, const Approach& approach,
               ManifoldPoints& manifold);

/// Starts and fills a manifold. Returns a lower bound on the distance.
double collide(const Convex& a, const Convex& b, const Approach& approach, const Vector& guess,
               ManifoldPoints& manifold);

}  // namespace scree::geometry
