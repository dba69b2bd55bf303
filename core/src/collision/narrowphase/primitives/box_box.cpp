// Box against box. The separating axis test gives the normal. Then each box offers the face that looks most directly
// at the other, and the points are corners of the region where those faces overlap, seen along the normal.
//
// Both faces hold their box's deepest feature, so this one construction serves all fifteen axes. Two crossing edges
// give their crossing as the deepest corner, and when the contact is nearly flat the rest of the face comes with it.
#include "collision/narrowphase/primitives/common.hpp"
#include "collision/narrowphase/primitives/face_overlap.hpp"
#include "collision/narrowphase/primitives/pairs.hpp"

namespace scree::SCREE_ISA {

using namespace primitives;

namespace {

// These are in units of the slop.
constexpr float face_of_b_handicap = 0.1F;
constexpr float edge_handicap = 0.4F;
constexpr float depth_tie = 0.1F;  ///< corners whose depths differ by less are ranked by where they are
constexpr float inset = 0.02F;  ///< A's face shrinks by this, so that flush sides are decided and not left to rounding
constexpr float merge_distance = 2.0F;

/// A bound on the error in an entry of a rotation matrix.
constexpr float rotation_error = 5e-7F;
constexpr float cos_45_degrees = 0.7071F;

struct Boxes {
  WideVec3 half_a;
  WideVec3 half_b;
  WideBasis axes;     ///< B's
  WideBasis spreads;  ///< the absolute values of `axes`
};

/// The best of the nine cross products of an edge of A with an edge of B.
Axis best_edge_axis(const Boxes& boxes, const WideVec3& offset) {
  // Where edges are nearly parallel, every term is small and rounding could pass for a gap. Padding the spreads makes
  // such an axis lose instead (Gottschalk, Lin and Manocha, "OBBTree", 1996).
  const WideVec3 pad{rotation_error, rotation_error, rotation_error};
  const std::array<WideVec3, 3> edges{boxes.axes.x, boxes.axes.y, boxes.axes.z};
  const std::array<WideVec3, 3> spreads{boxes.spreads.x + pad, boxes.spreads.y + pad, boxes.spreads.z + pad};

  // An axis across A's edge i lies in the plane of A's next two axes. Its score is the signed square of its
  // separation, which spares eight square roots. Exactly parallel edges score minus infinity.
  const auto axis_across = [&](std::size_t i, std::size_t j) {
    const std::size_t i1 = (i + 1) % 3;
    const std::size_t i2 = (i + 2) % 3;
    const std::size_t j1 = (j + 1) % 3;
    const std::size_t j2 = (j + 2) % 3;
    const Flat direction{-component(edges[j], i2), component(edges[j], i1)};
    const Lanes extent_a = component(boxes.half_a, i1) * component(spreads[j], i2) +
                           component(boxes.half_a, i2) * component(spreads[j], i1);
    const Lanes extent_b = component(boxes.half_b, j1) * component(spreads[j2], i) +
                           component(boxes.half_b, j2) * component(spreads[j1], i);
    const Lanes gap = abs(dot(direction, {component(offset, i1), component(offset, i2)})) - (extent_a + extent_b);
    return Pick{direction, gap * abs(gap) / dot(direction, direction)};
  };
  const auto best_across = [&](std::size_t i) {
    return higher(higher(axis_across(i, 0), axis_across(i, 1)), axis_across(i, 2));
  };
  const auto [x, score_x] = best_across(0);
  const auto [y, score_y] = best_across(1);
  const auto [z, score_z] = best_across(2);

  const WideVec3 scores{score_x, score_y, score_z};
  const WideVec3 direction =
      BoxAxis(scores).put_first<WideVec3>({0.0F, x.x, x.y}, {y.y, 0.0F, y.x}, {z.x, z.y, 0.0F}).x;
  const Lanes score = largest(scores);
  return {direction * times_sign(1.0F / length(direction), dot(direction, offset)),
          times_sign(sqrt(abs(score)), score)};
}

/// Whether a face axis well away from the normal stays all but clear through the step. `normal` is in the faces' axes.
Mask grazes(const FaceGaps& gaps, const WideVec3& normal, const Lanes& slop) {
  const WideVec3 least = gaps.least();
  const auto along = [&](const Lanes& gap, const Lanes& cosine) {
    return (gap > -slop) & (abs(cosine) < cos_45_degrees);
  };
  return along(least.x, normal.x) | along(least.y, normal.y) | along(least.z, normal.z);
}

/// The facing faces of the two boxes, in the coordinates of B's. Working there keeps the numbers small when A is huge.
class FacingFaces {
 public:
  FacingFaces(const Boxes& boxes, const PartPairs& pairs, const WideVec3& normal, const WideVec3& normal_in_b)
      : face_(face_against(normal_in_b, boxes.axes, boxes.half_b)), slop_(pairs.slop) {
    // In the reordered axes of A, x is normal to its face.
    const BoxAxis axis(abs(normal));
    const WideVec3 n = axis.put_first(normal);
    const WideVec3 half = axis.put_first(boxes.half_a);
    const WideVec3 across = axis.put_first(face_.across);
    const WideVec3 along = axis.put_first(face_.along);
    const WideVec3 outward = axis.put_first(face_.normal);
    WideVec3 centre = axis.put_first(pairs.offset + face_.centre);
    centre.x -= times_sign(half.x, n.x);

    // Each face is within 55 degrees of the normal, so these two divisors are at least 0.57 in size.
    const Lanes per_height = 1.0F / n.x;
    const Lanes per_depth = 1.0F / dot(n, outward);
    separation_ = {centre.x * per_height, Flat{across.x, along.x} * per_height};
    y_on_a_ = {centre.y - n.y * separation_.at_centre, Flat{across.y, along.y} - separation_.slope * n.y};
    z_on_a_ = {centre.z - n.z * separation_.at_centre, Flat{across.z, along.z} - separation_.slope * n.z};

    // Dot products with these project a vector onto B's face along the normal.
    const WideVec3 to_x = across - outward * (dot(n, across) * per_depth);
    const WideVec3 to_y = along - outward * (dot(n, along) * per_depth);
    half_a_ = {half.y, half.z};
    centre_a_ = {-dot(centre, to_x), -dot(centre, to_y)};
    y_of_a_ = {to_x.y, to_y.y};
    z_of_a_ = {to_x.z, to_y.z};
  }

  /// Up to four corners of the part of the overlap whose separation is at most `limit`.
  [[nodiscard]] std::array<Corner, max_points> corners(const Lanes& limit) const {
    const Flat half{face_.half_width, face_.half_length};
    const Lanes narrowest = min(min(half.x, half.y), min(half_a_.x, half_a_.y));
    const Lanes shrink = min(inset * slop_, 0.01F * narrowest);
    const Flat side_y = y_of_a_ * (half_a_.x - shrink);
    const Flat side_z = z_of_a_ * (half_a_.y - shrink);

    // B's corners are tested against a face that is shrunk only half as much, so that none is lost to rounding.
    const Flat bound{half_a_.x - 0.5F * shrink, half_a_.y - 0.5F * shrink};
    const auto corner_of_b = [&](const Flat& point) {
      return Corner{point, (abs(y_on_a_.at(point)) <= bound.x) & (abs(z_on_a_.at(point)) <= bound.y)};
    };
    Candidates candidates;
    candidates[0] = corner_of_b({half.x, half.y});
    candidates[1] = corner_of_b({-half.x, -half.y});
    candidates[2] = corner_of_b({half.x, -half.y});
    candidates[3] = corner_of_b({-half.x, half.y});
    clip_opposite_sides(centre_a_, side_y, side_z, half, &candidates[4]);
    clip_opposite_sides(centre_a_, side_z, side_y, half, &candidates[8]);
    for (Corner& corner : candidates) corner.present = corner.present & (separation_.at(corner.point) <= limit);

    // On a level contact, noise would choose the first corner and with it the others. A slight slope decides instead.
    const Lanes tilt = depth_tie * slop_ / min(half.x + half.y, half_a_.x + half_a_.y);
    return widest_four(candidates, separation_.slope, {tilt, 0.83F * tilt}, min(merge_distance * slop_, narrowest));
  }

  /// A point of B's face that is near A's, for when they do not overlap.
  [[nodiscard]] Flat nearest() const {
    const Flat on_a = centre_a_ + y_of_a_ * clamp(y_on_a_.at_centre, -half_a_.x, half_a_.x) +
                      z_of_a_ * clamp(z_on_a_.at_centre, -half_a_.y, half_a_.y);
    return {clamp(on_a.x, -face_.half_width, face_.half_width), clamp(on_a.y, -face_.half_length, face_.half_length)};
  }

  [[nodiscard]] Point point_at(const Flat& point) const { return {face_.at(point.x, point.y), separation_.at(point)}; }

 private:
  BoxFace face_;
  Lanes slop_;
  Ramp separation_;
  // Where a point of B's face lands on A's.
  Ramp y_on_a_;
  Ramp z_on_a_;
  // A's face, with its centre and its unit sides as they land on B's.
  Flat half_a_;
  Flat centre_a_;
  Flat y_of_a_;
  Flat z_of_a_;
};

}  // namespace

SCREE_KERNEL ManifoldLanes collide_box_box(const PartPairs& pairs) {
  const WideBasis axes = basis_of(pairs.rotation);
  const Boxes boxes{
      sizes_of(pairs.a).half_extents, sizes_of(pairs.b).half_extents, axes, {abs(axes.x), abs(axes.y), abs(axes.z)}};
  const WideVec3 offset_in_b = unrotate(axes, pairs.offset);
  const FaceGaps gaps_a(pairs.offset, pairs.displacement, boxes.half_a + rotate(boxes.spreads, boxes.half_b));
  const FaceGaps gaps_b(offset_in_b, unrotate(axes, pairs.displacement),
                        boxes.half_b + unrotate(boxes.spreads, boxes.half_a));
  const Lanes gap_a = largest(gaps_a.start);
  const Lanes gap_b = largest(gaps_b.start);
  const Lanes face_gap = max(gap_a, gap_b);

  const Mask use_b = gap_b > gap_a + face_of_b_handicap * pairs.slop;
  const WideVec3 face_normal = select(use_b, rotate(axes, BoxAxis(gaps_b.start).facing(offset_in_b)),
                                      BoxAxis(gaps_a.start).facing(pairs.offset));
  const Mask near = max(largest(gaps_a.least()), largest(gaps_b.least())) <= pairs.margin;
  if (!any(near)) return without_points(face_normal, face_gap);

  const Axis edge = best_edge_axis(boxes, pairs.offset);
  const Mask use_edge = near & (edge.distance > face_gap + edge_handicap * pairs.slop);
  const WideVec3 normal = select(use_edge, edge.normal, face_normal);
  const WideVec3 normal_in_b = unrotate(axes, normal);
  const Lanes gap = select(use_edge, edge.distance, face_gap);
  const Lanes limit = report_limit(pairs, normal);
  Mask touching = near & (gap <= limit);
  if (any(pairs.at_seam)) {
    touching =
        touching & !(pairs.at_seam & (grazes(gaps_a, normal, pairs.slop) | grazes(gaps_b, normal_in_b, pairs.slop)));
  }
  if (!any(touching)) return without_points(normal, gap);

  const FacingFaces faces(boxes, pairs, normal, normal_in_b);
  const std::array<Corner, max_points> corners = faces.corners(limit);
  const auto point = [&](std::size_t i) {
    return faces.point_at(corners[i].point).only_if(touching & corners[i].present);
  };
  Point first = point(0);

  // A box that comes in at a slant may not face the other yet, though they will overlap by the end of the step.
  const Lanes gap_at_end = max(max(largest(gaps_a.end), largest(gaps_b.end)), gap + dot(pairs.displacement, normal));
  const Mask unguarded = touching & !corners[0].present & (gap_at_end < -pairs.slop);
  if (any(unguarded)) {
    const WideVec3 nearest = faces.point_at(faces.nearest()).position;
    const Lanes height = dot(pairs.offset + nearest, normal) - dot(abs(normal), boxes.half_a);
    first = {select(unguarded, nearest, first.position),
             select(unguarded & (height <= limit), height, first.separation)};
  }
  return with_four_points(normal, gap, first, point(1), point(2), point(3));
}

}  // namespace scree::SCREE_ISA
