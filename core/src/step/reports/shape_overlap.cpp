#include "step/reports/shape_overlap.hpp"

#include <cmath>

#include "collision/geometry/pieces.hpp"
#include "collision/geometry/separation.hpp"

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
  if (a.part == nullptr) return false;
  const Vector middle = abs(a.frame.local(b.frame.origin));
  if (!a.is(PartKind::Box)) return length(middle) < a.part->inner_radius;
  const Vec3& half = a.part->half_extents;
  return middle.x < half.x && middle.y < half.y && middle.z < half.z;
}

class Proximity {
 public:
  Proximity(double distance, double tolerance) : distance_(distance), tolerance_(tolerance) {}

  /// `plane` is in the other shape's frame.
  bool plane_meets(const Convex& plane, const ShapeRecord& shape) {
    const Vector& normal = plane.frame.axes.y;
    if (is_plane(shape)) {
      // Half spaces are apart only if they face each other exactly.
      const Frame other = Convex::of(shape.parts[0]).frame;
      return length(normal + other.axes.y) > 1e-6 || dot(normal, other.origin - plane.frame.origin) < distance_;
    }
    for_each_piece(shape, HalfSpace(normal, dot(normal, plane.frame.origin) + distance_), limit_,
                   [&](const Convex& piece, std::uint32_t) {
                     if (geometry::separation_along(plane, piece, normal).distance < distance_) limit_ = found;
                   });
    return limit_ == found;
  }

  /// `frame` is b's, within a's.
  bool pieces_meet(const ShapeRecord& a, const ShapeRecord& b, const Frame& frame) {
    const Vector half = rotate_extents(frame.local(Frame{}).axes, widen(a.core_half_extents));
    for_each_piece(b, box(frame.local(widen(a.core_centre)), half, a.rounding), limit_,
                   [&](const Convex& piece, std::uint32_t) { try_piece(a, placed_in(frame, piece)); });
    return limit_ == found;
  }

 private:
  /// A negative limit ends the walks.
  static constexpr double found = -1;

  [[nodiscard]] Beam box(const Vector& centre, const Vector& half, double rounding) const {
    return {centre, half + Vector{1, 1, 1} * (rounding + distance_)};
  }

  void try_piece(const ShapeRecord& shape, const Convex& other) {
    for_each_piece(shape, box(other.frame.origin, other.half_extents(), 0), limit_,
                   [&](const Convex& piece, std::uint32_t) {
                     if (holds_middle_of(piece, other) ||
                         geometry::separation(piece, other, tolerance_, {}, distance_).distance < distance_) {
                       limit_ = found;
                     }
                   });
  }

  double distance_;
  double tolerance_;
  double limit_ = 0;
};

}  // namespace

bool shapes_within(const ShapeTable& shapes, const Pose& a, const Pose& b, double distance, double tolerance) {
  const ShapeRecord& shape_a = shapes.records()[a.shape];
  const ShapeRecord& shape_b = shapes.records()[b.shape];
  const Frame frame = Frame::at({}, a.orientation).local(Frame::at(b.origin - a.origin, b.orientation));
  Proximity proximity(distance, tolerance);
  if (is_plane(shape_a)) return proximity.plane_meets(Convex::of(shape_a.parts[0], frame.local(Frame{})), shape_b);
  if (is_plane(shape_b)) return proximity.plane_meets(Convex::of(shape_b.parts[0], frame), shape_a);
  return proximity.pieces_meet(shape_a, shape_b, frame);
}

}  // namespace scree
