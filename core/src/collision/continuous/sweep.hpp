// The motion of a fast body as another body sees it.
#pragma once

#include <algorithm>

#include "collision/continuous/path.hpp"
#include "collision/geometry/near_parts.hpp"

namespace scree::geometry {

/// The poses of the two bodies at one time.
struct Frames {
  Frame other;      ///< in the world
  Frame fast_body;  ///< in the other's frame

  static Frames at(const Bodies& bodies, const Path& fast_body, const Path& other, double time) {
    const Frame frame = other.frame_at(bodies, time);
    return {frame, frame.local(fast_body.frame_at(bodies, time))};
  }
};

/// The fast body's motion in the other's frame, through a span of time, as straight lines with bounds on their error.
class Sweep {
 public:
  /// A point stays within `error` of where it would be if it went from `from` by `displacement` at a steady speed.
  struct Line {
    Vector from;
    Vector displacement;
    double error = 0;
  };

  Sweep(const Bodies& bodies, const Path& fast_body, const Path& other, const Frames& frames, double start, double end)
      : path_(fast_body),
        frame_(frames.fast_body),
        centre_(widen(bodies.poses[fast_body.index].centre)),
        other_centre_(widen(bodies.poses[other.index].centre)),
        duration_(end - start),
        travel_(unrotate(frames.other.axes, widen(fast_body.velocity - other.velocity)) * duration_),
        turn_(unrotate(frames.other.axes, widen(fast_body.spin_at(start))) * duration_),
        other_turn_(unrotate(frames.other.axes, widen(other.spin_at(start))) * duration_),
        angle_(fast_body.turn_rate() * duration_),
        other_angle_(other.turn_rate() * duration_) {}

  [[nodiscard]] const Frame& frame() const { return frame_; }

  /// For a point that is given in the fast body's shape.
  [[nodiscard]] SCREE_CALLED_KERNEL Line line_of(const Vector& point) const {
    const Vector arm = rotate(frame_.axes, point - centre_);
    const double arc = path_.swing_of(point - centre_) * duration_;
    // However far it turns, the point keeps its distance from the centre of mass.
    const double widest = std::min(arc, 2 * length(arm));
    Line line{frame_.place(point), travel_, widest};
    if (arc * angle_ < widest) line = {line.from, travel_ + cross(turn_, arm), arc * angle_};
    if (other_angle_ == 0) return line;
    const double moved = length(travel_) + widest;
    const double distance = length(line.from - other_centre_) + moved;
    if (other_angle_ > 0.5) {
      line.error += std::min(other_angle_, 2.0) * distance;
    } else {
      line.displacement -= cross(other_turn_, line.from - other_centre_);
      line.error += other_angle_ * (moved + other_angle_ * distance);
    }
    return line;
  }

  /// How far a part's surface moves about its origin.
  [[nodiscard]] double swing_of(const Part& part) const {
    const double core_radius = part.bounding_radius - part.radius;
    return std::min(path_.swing_of(part) * duration_ + other_angle_ * core_radius, core_radius);
  }

  [[nodiscard]] baseline::SweptBox box_around(const Bounds& box) const {
    const Vector half = widen(box.high - box.low) / 2.0;
    const Line line = line_of(widen(box.low) + half);
    const double swell = line.error + std::min(angle_ + other_angle_, 1.0) * length(half);
    return {line.from, rotate_extents(frame_.axes, half) + Vector{swell, swell, swell}, line.displacement};
  }

 private:
  const Path& path_;
  Frame frame_;
  Vector centre_;  ///< of mass, in each body's own shape
  Vector other_centre_;
  double duration_;
  Vector travel_;
  Vector turn_;
  Vector other_turn_;
  double angle_;  ///< a bound on each body's turn
  double other_angle_;
};

}  // namespace scree::geometry
