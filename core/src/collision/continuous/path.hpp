#pragma once

#include <optional>

#include "base/math/bounds.hpp"
#include "collision/geometry/frame.hpp"
#include "model/bodies/fast_motions.hpp"

namespace scree {

/// A body's motion through the step that has just been taken, or through what is left of it: a straight line, and a
/// steady spin or a free tumble. Times are in seconds from the start of the step.
struct Path {
  BodyIndex index = 0;
  double since = 0;   ///< the path holds from this time on
  double anchor = 0;  ///< the time at which the next four hold
  Position centre;    ///< of mass
  Quat orientation;
  Vec3 velocity;
  Vec3 spin;
  std::optional<Inertia> inertia;  ///< only if it tumbles
  Vec3 twist;                      ///< a steady spin besides, in the body's own axes; zero if it tumbles

  /// The path of a body that is not fast, traced back from where it is now.
  static Path of(const Bodies& bodies, BodyIndex index, float dt);
  static Path of(const Bodies& bodies, const FastMotion& fast_motion, float dt);

  /// That of a periodic image, whose shift is the one at `time`.
  [[nodiscard]] Path in(const Image& image, double time = 0) const {
    Path moved = *this;
    if (image.is_shifted) moved.centre += image.shift + geometry::widen(image.velocity) * (anchor - time);
    moved.velocity = image.carry(velocity);
    return moved;
  }

  [[nodiscard]] bool turns() const { return spin != Vec3{} || twist != Vec3{}; }
  [[nodiscard]] bool has_steady_spin() const { return !inertia && twist == Vec3{}; }
  [[nodiscard]] Position centre_at(double time) const { return centre + geometry::widen(velocity) * (time - anchor); }
  [[nodiscard]] Quat orientation_at(double time) const;
  [[nodiscard]] Vec3 spin_at(double time) const;
  /// The fastest that its turning can move a point along a direction, for each metre from the centre.
  [[nodiscard]] double swing_rate(const Position& direction) const;
  /// rad/s: a bound on its turning, whichever way.
  [[nodiscard]] double turn_rate() const;
  /// m/s: the fastest that its turning can move a point, given from the centre in the shape's axes.
  [[nodiscard]] double swing_of(const Position& arm) const;
  /// m/s: the fastest that its turning can move a part's surface, relative to the part's origin.
  [[nodiscard]] double swing_of(const Part& part) const;
  /// Of the body's shape.
  [[nodiscard]] geometry::Frame frame_at(const Bodies& bodies, double time) const;
  /// Encloses the body from `since` to `end`.
  [[nodiscard]] Bounds bounds(const Bodies& bodies, double end) const;
};

/// Where a body was at one moment of a step, and how it went on from there.
struct Waypoint {
  Position centre;  ///< of mass
  Quat orientation;
  Vec3 velocity;
  Vec3 spin;
  double time = 0;
  Slot slot = 0;
  bool is_impact = false;  ///< a cast has made the path straight on either side of it
  float until_bounce = 0;  ///< s: how soon it would close the gap of a bouncy contact, or 0 if it has none
};

/// A bound on how far apart two paths of one body put any of its points at some time.
double distance_between(const Bodies& bodies, const Path& a, const Path& b, double time);

/// A body's inertia if it would tumble in free flight.
std::optional<Inertia> tumbling_inertia(const Bodies& bodies, BodyIndex index);

/// A plane that touches a fixed body. There is none if the normal is zero.
struct Wall {
  Position point;
  Vec3 normal;
  BodyIndex body = none;
  bool took_time = false;  ///< whether the fast body moved on between its impact before and this one
};

/// A body whose path is being checked, or has been changed.
struct FastBody {
  Path path;
  Vec3 velocity;  ///< at the end of the step; the path has the mean
  Vec3 spin;
  Vec3 acceleration;
  Wall last_wall;                ///< where its last impact in this step was, if on a fixed body
  bool slides = false;           ///< it lies against something, and may be sunk into it
  std::uint32_t impacts = 0;     ///< that count against it
  std::uint32_t changed_in = 0;  ///< the last round in which its path changed, or 0

  void move_to_image(const Image& image) {
    if (!image.is_shifted) return;
    path = path.in(image);
    velocity += image.velocity;
  }
};

bool is_valid(const FastBody& fast_body);

/// A body that is turned back takes its spin with it. A slender one's fast spin about its long axis would otherwise
/// come to be about another, with many times the energy.
Vec3 spin_when_stopped(const Bodies& bodies, const FastBody& fast_body, double time);

/// Puts a body where its path has it at some time. Returns false, and leaves it, if the path is not valid there.
bool move_along(Bodies& bodies, const Path& path, BodyIndex index, double time);

}  // namespace scree
