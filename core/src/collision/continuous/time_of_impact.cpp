// The fast body is shrunk a little for the cast. Otherwise one that slides would stop at once, or at every seam.
#include "collision/continuous/time_of_impact.hpp"

#include <algorithm>

#include "collision/geometry/pieces.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {
namespace {

using namespace geometry;

/// One part of the fast body against one piece of the other body.
class PieceCast {
 public:
  PieceCast(const Bodies& bodies, const Path& fast_body, const Path& other, double start)
      : bodies_(bodies), fast_body_(fast_body), other_(other), start_(start), first_(frames_at(start)) {
    const double radius = bodies.poses[fast_body.index].bounding_radius;
    const double distance = length(fast_body.centre_at(start) - other.centre_at(start));
    other_swing_ = std::min<double>(swing_of(bodies, other.index), distance + radius);
  }

  [[nodiscard]] double start() const { return start_; }

  /// A box that holds the fast body's whole path in the other's frame, with `start` as its zero.
  [[nodiscard]] baseline::Beam beam(double end) const {
    const Vec3 velocity = fast_body_.velocity - other_.velocity;
    const double turn = length(other_.spin) * (end - start_);
    const double half = bodies_.poses[fast_body_.index].bounding_radius + (turn > 0 ? turn * swing_until(end) : 0);
    return {first_.other.local(fast_body_.centre_at(start_)),
            {half, half, half},
            unrotate(first_.other.axes, widen(velocity))};
  }

  /// Returns false if the two are too close at the start for a cast at this depth.
  bool run(const Convex& piece, const Convex& part, double depth, TimeOfImpact& earliest) const {
    // Conservative advancement. Spin can make it converge slowly, so the last iterations ignore spin.
    constexpr int iterations_with_spin = 24;
    constexpr int most_iterations = 48;
    const double near = depth / 4;
    double time = start_;
    Frames frames = first_;
    Vector guess = piece.part == nullptr ? facing_normal(piece, frames.fast_body.origin) : Vector{};
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      Convex placed = part;
      placed.frame = frames.fast_body.place(part.frame);
      const Vector velocity = unrotate(frames.other.axes, widen(fast_body_.velocity - other_.velocity));
      const Separation gap = separation(piece, placed, near / 8, guess);
      const Vector normal = rotate(frames.other.axes, gap.normal);
      if (gap.distance <= near) {
        if (iteration > 0) earliest = {time, other_.index, narrow(normal), frames.other.place(gap.surface_a(placed))};
        return iteration > 0;
      }
      const bool with_spin = iteration < iterations_with_spin;
      const double closing = -dot(velocity, gap.normal) + (with_spin ? spin_allowance(normal, part, earliest.time) : 0);
      if (!(closing * (earliest.time - time) > gap.distance)) break;
      const double wait = gap.distance / closing;
      time += wait;
      guess = gap.normal;
      if (with_spin) {
        frames = frames_at(time);
      } else {
        frames.fast_body.origin += velocity * wait;
        frames.other.origin += widen(other_.velocity) * wait;
      }
    }
    return true;
  }

 private:
  struct Frames {
    Frame other;      ///< in the world
    Frame fast_body;  ///< in the other's frame
  };

  static Vector facing_normal(const Convex& triangle, const Vector& point) {
    const Vector normal = cross(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]);
    return dot(normal, point - triangle.frame.origin) < 0 ? -normal : normal;
  }

  [[nodiscard]] Frames frames_at(double time) const {
    const Frame other = other_.frame_at(bodies_, time);
    return {other, other.local(fast_body_.frame_at(bodies_, time))};
  }

  [[nodiscard]] double swing_until(double end) const {
    return other_swing_ + length(fast_body_.velocity - other_.velocity) * (end - start_);
  }

  /// The fastest that turning can close a gap along a normal.
  [[nodiscard]] double spin_allowance(const Vector& normal, const Convex& part, double end) const {
    const double arm = length(part.frame.origin - widen(bodies_.poses[fast_body_.index].centre)) +
                       (part.part->bounding_radius - part.part->radius) * part.scale;
    const double own = fast_body_.swing_rate(normal) * arm;
    return other_.spin == Vec3{} ? own : own + other_.swing_rate(normal) * swing_until(end);
  }

  const Bodies& bodies_;
  const Path& fast_body_;
  const Path& other_;
  double start_;
  Frames first_;
  double other_swing_ = 0;  ///< how far from its centre the other body can be hit
};

}  // namespace

void find_time_of_impact(const Bodies& bodies, const ShapeTable& shapes, const Tolerances& tolerances,
                         const FastBody& fast_body, const Path& other, TimeOfImpact& earliest) {
  const double start = std::max(fast_body.path.since, other.since);
  if (start >= earliest.time) return;
  const PieceCast cast(bodies, fast_body.path, other, start);
  const ShapeRecord& shape = shapes.records()[bodies.poses[fast_body.path.index].shape];
  const Pose& pose = bodies.poses[fast_body.path.index];
  const float slop = pair_slop(tolerances, shapes, pose, bodies.poses[other.index]);
  const float margin = Tolerances::standing_margin(pair_size(tolerances, pose, bodies.poses[other.index]));
  double limit = earliest.time - start;
  const auto cast_against = [&](const Convex& piece, std::uint32_t) {
    for (const Part& part : std::span(shape.parts, shape.part_count)) {
      const Convex whole = Convex::of(part);
      const auto cast_shrunk = [&](double depth) {
        return cast.run(piece, whole.shrunk(depth), std::min<double>(depth, part.inner_radius / 2), earliest);
      };
      // The deeper a part already is, the smaller the solid that is cast. At last only its centre is kept out.
      const double core = part.inner_radius / 8;
      if ((!fast_body.slides && cast_shrunk(slop)) || cast_shrunk(margin)) continue;
      const double before = earliest.time;
      if (!cast.run(piece, Convex::ball(whole.frame.origin, core), core, earliest))
        cast.run(piece, Convex::ball(whole.frame.origin), core / 64, earliest);
      earliest.is_deep = earliest.is_deep || earliest.time < before;
    }
    limit = earliest.time - start;
  };
  const ShapeRecord& target = shapes.records()[bodies.poses[other.index].shape];
  baseline::for_each_piece(target, cast.beam(earliest.time), limit, cast_against);
}

}  // namespace scree
