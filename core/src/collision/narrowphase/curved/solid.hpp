// Eight convex solids of one form, and what the search for a normal asks of them.
//
// Coordinates have A's axes and B's origin, so the numbers stay small when A is huge.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "collision/narrowphase/curved/face.hpp"
#include "collision/narrowphase/curved/form.hpp"

namespace scree::SCREE_ISA::curved {

/// A solid's surface near a line in it, to second order: an edge, a straight line on a curved side, or one point.
struct Ridge {
  Line line;
  /// When the normal tilts by t, the point that has it moves by Σ b (b · t). So each is a direction along which the
  /// surface curves, times the square root of its radius there.
  std::array<WideVec3, 2> bends;
};

/// Where a search expects a solid to be touched.
struct Estimate {
  WideVec3 up;     ///< the normal, out of this solid
  WideVec3 point;  ///< on this solid
  WideVec3 gap;    ///< from there to the other solid
  /// Near a face's normal, the least change in `up` moves the contact across the face. So the points say more about
  /// where it is, once the search has some.
  Mask has_points;
};

class Solid {
 public:
  static Solid first_of(const PartPairs& pairs);
  static Solid second_of(const PartPairs& pairs);

  [[nodiscard]] const WideVec3& centre() const { return centre_; }
  [[nodiscard]] bool has_faces() const { return form_ != Form::Ellipsoid && form_ != Form::Segment; }
  [[nodiscard]] std::size_t bend_count() const {
    return form_ == Form::Ellipsoid ? 2 : form_ == Form::Revolved ? 1 : 0;
  }
  /// Where the curvature changes along a ridge, as on a cone.
  [[nodiscard]] Mask tapers() const { return top_radius_ < half_.x; }
  /// The size of the coordinates that its rounding errors follow.
  [[nodiscard]] const Lanes& magnitude() const { return magnitude_; }

  /// The greatest up · p of the core's points p.
  [[nodiscard]] Lanes extent(const WideVec3& up) const;
  /// A first guess at the normal towards B's origin.
  [[nodiscard]] WideVec3 towards_origin() const;
  [[nodiscard]] Ridge ridge(const Estimate& estimate) const;
  /// The flattest line through the highest point.
  [[nodiscard]] Line top_line(const WideVec3& up, const Lanes& slop) const;
  /// The radius with which the surface curves away on both sides of a top line, at t. It is zero for a sharp edge.
  [[nodiscard]] Lanes girth(const Line& line, const Lanes& t) const;
  /// The face that looks most nearly along `up`.
  [[nodiscard]] Face top_face(const WideVec3& up) const;
  /// Of a box, the normal of the face that `other` is furthest in front of. Any other solid gives `up`.
  [[nodiscard]] WideVec3 best_side(const Solid& other, const WideVec3& up) const;
  /// The unit vector from a solid of revolution's axis to the highest point of its rim. Noise would turn that on a rim
  /// that is level to well within the slop, so there it is fixed in the solid.
  [[nodiscard]] WideVec3 uphill(const WideVec3& up, const Lanes& slop) const;

 private:
  Solid(const PerLane<const Part*>& parts, const WideVec3& centre, const WideBasis& axes);

  [[nodiscard]] WideVec3 radial(const WideVec3& v) const;
  [[nodiscard]] Line generator(const WideVec3& outward) const;
  [[nodiscard]] Line box_edge(const WideVec3& scores, const WideVec3& side) const;
  [[nodiscard]] Ridge revolved_ridge(const Estimate& estimate) const;
  [[nodiscard]] Ridge ellipsoid_ridge(const Estimate& estimate) const;

  const PerLane<const Part*>& parts_;
  Form form_;
  WideVec3 centre_;
  WideBasis axes_;
  WideVec3 half_;
  Lanes top_radius_;
  Lanes magnitude_;
  Lanes reach_ = 0.0F;  ///< B's bounding radius, if this is A
};

}  // namespace scree::SCREE_ISA::curved
