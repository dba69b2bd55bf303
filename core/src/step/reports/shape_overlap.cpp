#include "step/reports/shape_overlap.hpp"

#include <algorithm>
#include <cmath>

#include "collision/geometry/pieces.hpp"
#include "collision/geometry/separation.hpp"
#include "model/bodies/images.hpp"

namespace scree {
namespace {

using baseline::Beam;
using baseline::for_each_piece;
using baseline::Lanes;
using geometry::Convex;
using geometry::Frame;
using geometry::Vector;
using geometry::widen;

/// A probe for `walk_in_order`: the solid side of a plane.
class HalfSpace {
 public:
  HalfSpace(const Vector& normal, double height)
      : normal_(geometry::narrow(normal)), height_(static_cast<float>(height)) {}

  [[nodiscard]] Lanes distances(const BoxBlock& boxes) const {
    Lanes above = -height_;
    Lanes size = std::abs(height_);
    for (const std::size_t axis : axes) {
      const float slope = component(normal_, axis);
      const Lanes lowest = Lanes::load((slope < 0 ? boxes.high : boxes.low)[axis].data()) * slope;
      above += lowest;
      size += abs(lowest);
    }
    return above - size * 1e-6F;
  }

 private:
  Vec3 normal_;
  float height_;
};

bool is_plane(const ShapeRecord& shape) { return shape.parts[0].kind == PartKind::Plane; }

Convex placed_in(const Frame& frame, Convex piece) {
  piece.frame = frame.place(piece.frame);
  if (piece.part != nullptr) return piece;
  for (Vector& corner : piece.corners) corner = rotate(frame.axes, corner);
  return piece;
}

/// Most bodies in a sensor are well inside it, where finding the depth would be costly and needless.
bool holds_middle_of(const Convex& a, const Convex& b) {
  if (a.part == nullptr || a.is(PartKind::Plane)) return false;
  const Vector middle = abs(a.frame.local(b.frame.origin));
  if (!a.is(PartKind::Box)) return length(middle) < a.part->inner_radius;
  const Vec3& half = a.part->half_extents;
  return middle.x < half.x && middle.y < half.y && middle.z < half.z;
}

/// B's pose in A's frame, and bounds on its motion there.
struct Placement {
  Frame frame;
  Vector travel;    ///< of B's centre of mass, relative to A's
  Vector centre_a;  ///< of mass, each in its own frame
  Vector centre_b;
  double turn_a = 0;  ///< how far turning can move a point, for each metre from the centre
  double turn_b = 0;

  [[nodiscard]] Placement reversed() const {
    return {frame.local(Frame{}), -unrotate(frame.axes, travel), centre_b, centre_a, turn_b, turn_a};
  }

  /// How far a ball that is fixed in B can stray from the straight line of `travel`.
  [[nodiscard]] double straying(const Vector& middle, double radius) const {
    const double own = turn_b > 0 ? turn_b * (length(middle - centre_b) + radius) : 0;
    if (turn_a == 0) return own;
    return own + turn_a * (length(frame.place(middle) - centre_a) + radius + length(travel) + own);
  }

  /// A probe of A's tree, for a box that is given in B with its half extents along A's axes.
  [[nodiscard]] Beam beam(const Vector& middle, const Vector& half, double swell) const {
    return {frame.place(middle), half + Vector{1, 1, 1} * (swell + straying(middle, length(half) + swell)), travel};
  }
};

/// Calls visit(piece of A, piece of B, their indices), each in its own shape's frame, for those that may come within
/// `reach`, until it returns false. B must not be a plane.
template <class Visit>
void for_each_near_pair(const ShapeRecord& a, const ShapeRecord& b, const Placement& at, double reach,
                        const Visit& visit) {
  double limit = 1;  // A negative limit ends the walks.
  if (is_plane(a)) {
    const Convex plane = Convex::of(a.parts[0]);
    const Vector normal = unrotate(at.frame.axes, plane.frame.axes.y);
    const double swell = reach + std::max(-dot(plane.frame.axes.y, at.travel), 0.0) +
                         at.straying(widen(b.core_centre), length(widen(b.core_half_extents)) + b.rounding);
    // The probe's distances are heights, so its limit is 0.
    limit = 0;
    for_each_piece(b, HalfSpace(normal, dot(normal, at.frame.local(plane.frame.origin)) + swell), limit,
                   [&](const Convex& piece, std::uint32_t index) {
                     if (!visit(plane, piece, PiecePair{0, index})) limit = -1;
                   });
    return;
  }
  const Placement back = at.reversed();
  const Vector half = rotate_extents(back.frame.axes, widen(a.core_half_extents));
  for_each_piece(b, back.beam(widen(a.core_centre), half, a.rounding + reach), limit,
                 [&](const Convex& of_b, std::uint32_t index_b) {
                   const Beam beam = at.beam(of_b.frame.origin, placed_in(at.frame, of_b).half_extents(), reach);
                   for_each_piece(a, beam, limit, [&](const Convex& of_a, std::uint32_t index_a) {
                     if (!visit(of_a, of_b, PiecePair{index_a, index_b})) limit = -1;
                   });
                 });
}

/// What a body's turning can do to one of its pieces.
struct PieceSwing {
  double speed = 0;  ///< m/s: the fastest that it moves the surface
  double sway = 0;   ///< m: the furthest

  /// `range` is how far from the centre of mass a plane can be met.
  PieceSwing(const Path& path, const Vector& centre, const Convex& piece, double range) {
    if (path.spin == Vec3{}) return;
    if (piece.is(PartKind::Plane)) {
      speed = path.turn_rate() * range;
      sway = geometry::endless;
      return;
    }
    const Vector arm = piece.frame.origin - centre;
    const bool is_triangle = piece.part == nullptr;
    const double core = is_triangle ? length(piece.half_extents()) : piece.part->bounding_radius - piece.part->radius;
    speed = path.swing_of(arm) + (is_triangle ? path.turn_rate() * core : path.swing_of(*piece.part));
    sway = 2 * (length(arm) + core);
  }
};

/// Two bodies on straight paths.
struct Crossing {
  const Bodies& bodies;
  const Path& a;
  const Path& b;
  double start;
  double tolerance;

  [[nodiscard]] Placement placement(double time, double duration) const {
    const Frame frame = a.frame_at(bodies, time);
    return {
        frame.local(b.frame_at(bodies, time)),   unrotate(frame.axes, widen(b.velocity) - widen(a.velocity)) * duration,
        widen(bodies.poses[a.index].centre),     widen(bodies.poses[b.index].centre),
        std::min(a.turn_rate() * duration, 2.0), std::min(b.turn_rate() * duration, 2.0)};
  }

  /// Conservative advancement, which aims a little past the surface, so that it ends only at a true overlap.
  [[nodiscard]] std::optional<double> first_overlap(const Convex& of_a, const Convex& of_b, double end) const {
    constexpr int most_iterations = 2048;
    const double range = length(b.centre_at(start) - a.centre_at(start)) + bodies.poses[b.index].bounding_radius +
                         length(b.velocity - a.velocity) * (end - start);
    const PieceSwing swing_a(a, widen(bodies.poses[a.index].centre), of_a, range);
    const PieceSwing swing_b(b, widen(bodies.poses[b.index].centre), of_b, range);
    const double swing = swing_a.speed + swing_b.speed;
    const double depth = std::max(tolerance, swing * (end - start) / 512);
    double time = start;
    Vector guess;
    for (int iteration = 0; iteration < most_iterations && time <= end; ++iteration) {
      const Frame frame = a.frame_at(bodies, time);
      const Convex placed = placed_in(frame.local(b.frame_at(bodies, time)), of_b);
      if (holds_middle_of(of_a, placed)) return time;
      const geometry::Separation gap = geometry::separation(of_a, placed, tolerance / 4, guess);
      if (gap.distance < 0) return time;
      const double closing = dot(widen(a.velocity) - widen(b.velocity), rotate(frame.axes, gap.normal));
      const double beyond_sway = gap.distance - swing_a.sway - swing_b.sway;
      if (!(closing + swing > 0) || (closing <= 0 && beyond_sway > 0)) break;
      time += std::max((gap.distance + depth) / (closing + swing), closing > 0 ? beyond_sway / closing : 0);
      guess = gap.normal;
    }
    return std::nullopt;
  }
};

}  // namespace

void OverlapSearch::find_near(BodyIndex a, BodyIndex b, double reach) const {
  if (!bodies.space.is_on()) return find_near_image(a, b, {}, reach);
  for_each_image_near(bodies, shapes, a, b, Position{1, 1, 1} * (reach + tolerance),
                      [&](const Image& image) { find_near_image(a, b, image, reach); });
}

// A plane has no images, so the two are never swapped where there is one.
void OverlapSearch::find_near_image(BodyIndex a, BodyIndex b, const Image& of_b, double reach) const {
  const bool is_swapped = is_plane(shapes.records()[bodies.poses[b].shape]);
  const Pose& first = bodies.poses[is_swapped ? b : a];
  const Pose& second = bodies.poses[is_swapped ? a : b];
  const ShapeRecord& first_shape = shapes.records()[first.shape];
  const ShapeRecord& second_shape = shapes.records()[second.shape];
  const Frame frame =
      Frame::at({}, first.orientation).local(Frame::at(of_b.place(second.origin - first.origin), second.orientation));
  if (is_plane(second_shape)) {
    // Half spaces are apart only if they face each other exactly.
    const Frame one = Convex::of(first_shape.parts[0]).frame;
    const Frame other = Convex::of(second_shape.parts[0], frame).frame;
    const std::optional<double> distance = limit_for({});
    if (distance &&
        (length(one.axes.y + other.axes.y) > 1e-6 || dot(one.axes.y, other.origin - one.origin) < *distance))
      found({}, 0);
    return;
  }
  const auto test = [&](const Convex& of_first, const Convex& of_second, PiecePair pieces) {
    if (is_swapped) pieces = {pieces.b, pieces.a};
    const std::optional<double> distance = limit_for(pieces);
    if (!distance) return true;
    const Convex placed = placed_in(frame, of_second);
    const bool is_near = holds_middle_of(of_first, placed) ||
                         geometry::separation(of_first, placed, tolerance, {}, *distance).distance < *distance;
    return !is_near || found(pieces, 0);
  };
  for_each_near_pair(first_shape, second_shape, {frame}, reach, test);
}

void OverlapSearch::find_crossings(const Path& a, const Path& b, double start, double end) const {
  const auto shape_of = [&](const Path& path) -> const ShapeRecord& {
    return shapes.records()[bodies.poses[path.index].shape];
  };
  const bool is_swapped = is_plane(shape_of(b));
  const Crossing crossing{bodies, is_swapped ? b : a, is_swapped ? a : b, start, tolerance};
  if (is_plane(shape_of(crossing.b))) return;
  const Placement at = crossing.placement(start, end - start);
  if (length(at.travel) + at.straying(at.centre_b, bodies.poses[crossing.b.index].bounding_radius) <= tolerance) return;
  const auto test = [&](const Convex& of_first, const Convex& of_second, PiecePair pieces) {
    if (is_swapped) pieces = {pieces.b, pieces.a};
    const std::optional<double> latest = limit_for(pieces);
    if (!latest || *latest <= start) return true;
    const std::optional<double> time = crossing.first_overlap(of_first, of_second, std::min(*latest, end));
    return !time || found(pieces, *time);
  };
  for_each_near_pair(shape_of(crossing.a), shape_of(crossing.b), at, 0, test);
}

}  // namespace scree
