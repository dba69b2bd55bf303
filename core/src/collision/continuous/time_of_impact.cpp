// A cast lets the fast body sink in a little. Otherwise one that slides would stop at once, or at every seam.
#include "collision/continuous/time_of_impact.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "collision/continuous/sweep.hpp"
#include "collision/geometry/near_parts.hpp"
#include "collision/geometry/near_triangles.hpp"
#include "collision/geometry/pieces.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {
namespace {

using namespace geometry;

/// A thin part that sank in further could get under the foot of a wall, which would then press it through the floor.
double usual_depth(const Part& part, double for_pair) { return std::min<double>(for_pair, part.inner_radius / 8); }

/// One part of the fast body against the pieces of the other body.
class PartCast {
 public:
  PartCast(const Bodies& bodies, const FastBody& moving, const Path& other, const Frames& first, double start,
           const Part& part)
      : bodies_(bodies),
        fast_body_(moving.path),
        other_(other),
        start_(start),
        first_(first),
        whole_(Convex::of(part)),
        was_cut_short_(moving.last_wall.took_time && moving.last_wall.body != other.index) {
    const Path& fast_body = moving.path;
    const Pose& pose = bodies.poses[fast_body.index];
    const double distance = length(fast_body.centre_at(start) - other.centre_at(start));
    other_swing_ = std::min<double>(swing_of(bodies, other.index), distance + pose.bounding_radius);
    const Vector arm = whole_.frame.origin - widen(pose.centre);
    arm_ = length(arm) + (part.bounding_radius - part.radius);
    fastest_swing_ = fast_body.swing_of(arm) + fast_body.swing_of(part);
    furthest_ = distance + pose.bounding_radius;
  }

  /// The deeper the part already is, the deeper it may go. At last only its centre is kept out.
  void run(const Convex& piece, double first_depth, double second_depth, TimeOfImpact& earliest) const {
    const double inner_radius = whole_.part->inner_radius;
    const auto cast_to = [&](double depth) {
      // The radius may become negative. Scaling the part down would take far more than this off the ends of a rod.
      Convex shrunk = whole_;
      shrunk.radius -= depth;
      const double before = earliest.time;
      const bool is_clear = advance(piece, shrunk, std::min(depth, inner_radius / 2), earliest);
      if (earliest.time < before) earliest.depth = static_cast<float>(0.75 * depth);
      return is_clear;
    };
    const double usual = usual_depth(*whole_.part, second_depth);
    if ((first_depth < usual && cast_to(first_depth)) || cast_to(usual)) return;
    const double before = earliest.time;
    const bool is_deep = !cast_to(inner_radius / 4) && !cast_to(inner_radius / 2) && !cast_to(inner_radius);
    const double core = inner_radius / 8;
    const auto cast_ball = [&](double radius) {
      return advance(piece, Convex::ball(whole_.frame.origin, radius), radius, earliest);
    };
    if (is_deep && !cast_ball(core) && !cast_ball(core / 32)) keep_side(piece, core / 256, earliest);
    if (earliest.time < before) earliest.start = is_deep ? TimeOfImpact::Start::Deep : TimeOfImpact::Start::Sunk;
  }

 private:
  /// Returns false if the two are too close at the start for a cast at this depth.
  bool advance(const Convex& piece, const Convex& part, double depth, TimeOfImpact& earliest) const {
    // Conservative advancement. Spin can make it converge slowly, so the last iterations ignore spin.
    constexpr int iterations_with_spin = 128;
    constexpr int most_iterations = iterations_with_spin + 24;
    const double near = depth / 4;
    double time = start_;
    Frames frames = first_;
    Vector guess = facing_normal(piece, frames.fast_body.place(part.frame.origin));
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      Convex placed = part;
      placed.frame = frames.fast_body.place(part.frame);
      const Vector velocity = unrotate(frames.other.axes, widen(fast_body_.velocity - other_.velocity));
      const double left = earliest.time - time;
      const double enough = other_.turns() ? endless : near + fastest_swing_ * left;
      const Separation gap = separation(piece, placed, near / 8, guess, enough, velocity * left);
      const Vector normal = rotate(frames.other.axes, gap.normal);
      if (gap.distance <= near) {
        const Position point = frames.other.place(gap.surface_a(placed));
        // If an impact elsewhere came just as the part reached this depth, this one is still to be taken. Otherwise a
        // run of them would let the part sink through.
        const bool is_hit =
            iteration > 0 || (was_cut_short_ && gap.distance > -near && closing_at(point, normal) * left > depth);
        if (is_hit) earliest = {time, other_.index, narrow(normal), point};
        return is_hit;
      }
      const bool with_spin = iteration < iterations_with_spin;
      const double closing = -dot(velocity, gap.normal) + (with_spin ? spin_allowance(normal, earliest.time) : 0);
      if (!(closing * left > gap.distance)) break;
      double wait = gap.distance / closing;
      if (with_spin) wait = longer_wait(piece, part, gap, {time, wait, left}, frames);
      if (wait >= left) break;
      time += wait;
      guess = gap.normal;
      if (!with_spin) {
        frames.fast_body.origin += velocity * wait;
        frames.other.origin += widen(other_.velocity) * wait;
      }
    }
    return true;
  }

  /// m/s: as the cast starts.
  [[nodiscard]] double closing_at(const Position& point, const Vector& normal) const {
    const auto velocity_on = [&](const Path& path) {
      return widen(path.velocity) + cross(widen(path.spin_at(start_)), point - path.centre_at(start_));
    };
    return dot(velocity_on(other_) - velocity_on(fast_body_), normal);
  }

  struct Wait {
    double since;
    double safe;  ///< at the greatest speed at which the gap could close
    double most;
  };

  /// A small gap holds a spinning part to tiny advances, even as it draws away. But its points stray from their chords
  /// only with the square of the time, so the gap at a later time vouches for most of the way there. Returns how long
  /// the gap surely lasts, and moves `frames` on by that.
  double longer_wait(const Convex& piece, const Convex& part, const Separation& gap, const Wait& known,
                     Frames& frames) const {
    const double bending = most_acceleration(known.since + known.most);
    const double trial = bending > 0 ? std::min(std::sqrt(6 * gap.distance / bending), known.most) : 0;
    double wait = known.safe;
    if (trial > 2 * wait) {
      frames = Frames::at(bodies_, fast_body_, other_, known.since + trial);
      Convex placed = part;
      placed.frame = frames.fast_body.place(part.frame);
      const double later = separation_along(piece, placed, gap.normal).distance;
      // The gap is at least gap - closing t + bending t² / 2.
      const double closing = (gap.distance - later) / trial + bending * trial / 2;
      const double squared = closing * closing - 2 * bending * gap.distance;
      const double closed = closing > 0 && squared > 0 ? 2 * gap.distance / (closing + std::sqrt(squared)) : trial;
      if (closed >= trial) return trial;
      wait = std::max(wait, closed);
    }
    frames = Frames::at(bodies_, fast_body_, other_, known.since + wait);
    return wait;
  }

  /// m/s²: a bound for the part's surface, in the other body's frame. A tumble or a twist may double that of a steady
  /// spin.
  [[nodiscard]] double most_acceleration(double end) const {
    const double own = fast_body_.turn_rate() * fastest_swing_ * (fast_body_.has_steady_spin() ? 1 : 2);
    if (!other_.turns()) return own;
    const double speed = length(fast_body_.velocity - other_.velocity);
    const double rate = other_.turn_rate();
    return own + 2 * rate * (speed + fastest_swing_) +
           rate * rate * (furthest_ + speed * (end - start_)) * (other_.has_steady_spin() ? 1 : 2);
  }

  /// For a centre that is all but on a surface: it must not cross, unless it is within `unsure` of it and has no side.
  void keep_side(const Convex& piece, double unsure, TimeOfImpact& earliest) const {
    const Convex centre = Convex::ball(first_.fast_body.place(whole_.frame.origin));
    const Separation gap = separation(piece, centre, unsure / 8, facing_normal(piece, centre.frame.origin));
    const Vector normal = rotate(first_.other.axes, gap.normal);
    const double closing = -dot(widen(fast_body_.velocity - other_.velocity), normal);
    if (gap.distance > unsure && closing * (earliest.time - start_) > gap.distance)
      earliest = {start_, other_.index, narrow(normal), first_.other.place(gap.surface_a(centre))};
  }

  /// The normal of the face of a triangle or a box that looks at a point, which often separates at once. Otherwise
  /// zero.
  static Vector facing_normal(const Convex& piece, const Vector& point) {
    if (piece.part == nullptr) {
      const Vector normal = cross(piece.corners[1] - piece.corners[0], piece.corners[2] - piece.corners[0]);
      return dot(normal, point - piece.frame.origin) < 0 ? -normal : normal;
    }
    if (!piece.is(PartKind::Box)) return {};
    const Vector local = piece.frame.local(point);
    const Vector beyond = abs(local) - widen(piece.part->half_extents);
    const std::size_t axis = beyond.x >= std::max(beyond.y, beyond.z) ? 0 : beyond.y >= beyond.z ? 1 : 2;
    Vector normal;
    component(normal, axis) = std::copysign(1.0, component(local, axis));
    return rotate(piece.frame.axes, normal);
  }

  /// The fastest that turning can close a gap along a normal.
  [[nodiscard]] double spin_allowance(const Vector& normal, double end) const {
    const double own = std::min(fast_body_.swing_rate(normal) * arm_, fastest_swing_);
    if (!other_.turns()) return own;
    const double travel = length(fast_body_.velocity - other_.velocity) * (end - start_);
    return own + other_.swing_rate(normal) * (other_swing_ + travel);
  }

  const Bodies& bodies_;
  const Path& fast_body_;
  const Path& other_;
  double start_;
  const Frames& first_;
  Convex whole_;
  bool was_cut_short_;        ///< whether an impact on some other fixed body has just ended a stretch of the path
  double other_swing_ = 0;    ///< how far from its centre the other body can be hit
  double furthest_ = 0;       ///< how far from that centre the fast body reaches, at the start
  double arm_ = 0;            ///< how far the part's core reaches from the centre of mass
  double fastest_swing_ = 0;  ///< m/s: of the part's surface, from the body's turning
};

/// Whether the two centres of mass come within `reach` of each other.
bool spheres_meet(const Path& a, const Path& b, double start, double end, double reach) {
  const Vector offset = b.centre_at(start) - a.centre_at(start);
  const Vector velocity = widen(b.velocity) - widen(a.velocity);
  const double approach = -dot(offset, velocity);
  const double nearest = approach > 0 ? std::min(approach / length_squared(velocity), end - start) : 0;
  return !(length_squared(offset + velocity * nearest) > reach * reach);
}

/// A compound that turns far is swept in slices of time, so that each part's path is nearly straight.
int slices_for(const ShapeRecord& shape, const Path& fast_body, const Path& other, double duration) {
  constexpr double slices_a_radian = 4;
  constexpr double most_slices = 32;
  if (shape.part_count == 1) return 1;
  const double wanted = (fast_body.turn_rate() + other.turn_rate()) * duration * slices_a_radian;
  return wanted < most_slices ? 1 + static_cast<int>(wanted) : 1;
}

}  // namespace

bool could_tunnel(const Bodies& bodies, const Path& path, const Part& part, double dt) {
  const Vector arm = widen(part.position - bodies.poses[path.index].centre);
  const double spare = fast_share * part.inner_radius / dt - length(path.velocity) - path.swing_of(arm);
  return spare < 0 || path.swing_of(part) > spare;
}

void Caster::cast_parts(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics,
                        const Tolerances& tolerances, const FastBody& fast_body, const Path& other,
                        TimeOfImpact& earliest) {
  const Path& path = fast_body.path;
  const double start = std::max(path.since, other.since);
  if (start >= earliest.time) return;
  const Pose& pose = bodies.poses[path.index];
  const Pose& other_pose = bodies.poses[other.index];
  if (!spheres_meet(path, other, start, earliest.time, double{pose.bounding_radius} + other_pose.bounding_radius))
    return;
  const ShapeRecord& shape = shapes.records()[pose.shape];
  const ShapeRecord& target = shapes.records()[other_pose.shape];
  const float margin = Tolerances::standing_margin(pair_size(tolerances, pose, other_pose));
  const float depth = fast_body.slides ? margin : pair_slop(tolerances, shapes, pose, other_pose);
  const Frames first = Frames::at(bodies, path, other, start);
  const auto stops = [&, parts = BodyParts{bodies, shapes}](std::uint32_t part, std::uint32_t piece) {
    return parts.collide({path.index, part}, parts.of_piece(other.index, piece)) &&
           std::ranges::find(passed_, std::array{part, piece}) == passed_.end();
  };
  if (shape.part_count == 1 && target.part_count == 1 && !shape.has_mesh && !target.has_mesh) {
    if (!stops(0, 0)) return;
    PartCast(bodies, fast_body, other, first, start, shape.parts[0])
        .run(Convex::of(target.parts[0]), depth, margin, earliest);
    return;
  }

  // Until the body's first impact, its contacts have looked ahead for the parts that are slow.
  const bool spares_slow_parts = fast_body.changed_in == 0 && bodies.traits[other.index].has(Traits::Static);
  if (shape.has_mesh) {
    const Sweep sweep(bodies, path, other, first, start, earliest.time);
    const float slop = pair_slop(tolerances, shapes, pose, other_pose);
    const auto is_near = [&](const Bounds& box) { return baseline::may_meet(target, sweep.box_around(box)); };
    baseline::for_each_near_part(shape, is_near, [&](std::uint32_t index) {
      const Part& part = shape.parts[index];
      if (part.kind != PartKind::Mesh || (spares_slow_parts && !could_tunnel(bodies, path, part, tolerances.dt)))
        return;
      baseline::for_each_part_in(target, sweep.box_around(bounds_in_shape(part)), [&](std::uint32_t met) {
        if (stops(index, met) &&
            meshes_.find_time_of_impact({bodies, shapes, statics, path, other, part, target.parts[met], slop}, start,
                                        std::min(depth, part.inner_radius / 2), earliest))
          std::tie(earliest.part, earliest.piece) = std::pair(index, met);
      });
    });
    if (shape.part_count == 1) return;
  }
  const int slices = slices_for(shape, path, other, earliest.time - start);
  const double slice = (earliest.time - start) / slices;
  for (int i = 0; i < slices && start + i * slice < earliest.time; ++i) {
    const double from = start + i * slice;
    const Sweep sweep(bodies, path, other, i == 0 ? first : Frames::at(bodies, path, other, from), from, from + slice);
    const auto is_near = [&](const Bounds& box) { return baseline::may_meet(target, sweep.box_around(box)); };
    baseline::for_each_near_part(shape, is_near, [&](std::uint32_t index) {
      const Part& part = shape.parts[index];
      if (part.kind == PartKind::Mesh || BodyParts{bodies, shapes}.is_sensor({path.index, index})) return;
      if (spares_slow_parts && !could_tunnel(bodies, path, part, tolerances.dt)) return;
      const Convex placed = Convex::of(part, sweep.frame());
      const Sweep::Line line = sweep.line_of(widen(part.position));
      const double swell = line.error + sweep.swing_of(part);
      double limit = std::min((earliest.time - from) / slice, 1.0);
      std::optional<PartCast> cast;
      const auto cast_against = [&](const Convex& piece, std::uint32_t number) {
        if (!stops(index, number)) return;
        if (!cast) cast.emplace(bodies, fast_body, other, first, start, part);
        // Two pieces may be hit at the very same time, so the time cannot tell whether this one was.
        TimeOfImpact hit{.time = earliest.time};
        cast->run(piece, depth, margin, hit);
        if (hit.other == none) return;
        earliest = hit;
        std::tie(earliest.part, earliest.piece) = std::pair(index, number);
        limit = std::min((earliest.time - from) / slice, 1.0);
      };
      if (limit < 0) return;
      if (target.is_mesh()) {
        // A cast ends within a quarter of the depth to which the part may sink.
        const double shrinking = 0.75 * usual_depth(part, depth);
        const MeshGeometry& mesh = *target.parts[0].mesh;
        baseline::find_near_triangles(mesh, placed, {line.displacement * limit, swell - shrinking}, 0, triangles_);
        for (const std::uint32_t triangle : triangles_) cast_against(Convex::of(mesh.corners(triangle)), triangle);
        return;
      }
      const baseline::SweptBox box{line.from, placed.half_extents() + Vector{swell, swell, swell}, line.displacement};
      if (target.part_count > 1 || baseline::may_meet(target, box))
        baseline::for_each_piece(target, box.beam(), limit, cast_against);
    });
  }
}

// A sharp point that has sunk into a floor would slip into the joint under a wall, and go far before enough of it met
// the wall. So the body is cast again as if it were just clear of the floor.
void Caster::find_time_of_impact(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics,
                                 const Tolerances& tolerances, const FastBody& fast_body, const Path& other,
                                 TimeOfImpact& earliest) {
  cast_parts(bodies, shapes, statics, tolerances, fast_body, other, earliest);
  const Wall& floor = fast_body.last_wall;
  const Pose& pose = bodies.poses[fast_body.path.index];
  const ShapeRecord& shape = shapes.records()[pose.shape];
  const Part& part = shape.parts[0];
  const bool may_be_sharp = part.kind == PartKind::Hull || (part.kind == PartKind::Curved && part.curve == Curve::Cone);
  if (!may_be_sharp || shape.part_count > 1 || floor.normal == Vec3{} || !bodies.traits[other.index].has(Traits::Fixed))
    return;

  const double rise = 2 * usual_depth(part, Tolerances::standing_margin(pair_size(tolerances, pose, pose)));
  FastBody raised = fast_body;
  raised.path.centre += widen(floor.normal) * rise;
  raised.slides = false;
  TimeOfImpact hit{.time = earliest.time};
  cast_parts(bodies, shapes, statics, tolerances, raised, other, hit);
  const bool is_at_foot =
      std::abs(dot(hit.normal, floor.normal)) < 0.5F && dot(hit.point - floor.point, widen(floor.normal)) < 2 * rise;
  if (hit.other != none && hit.start == TimeOfImpact::Start::Clear && is_at_foot) earliest = hit;
}

}  // namespace scree
