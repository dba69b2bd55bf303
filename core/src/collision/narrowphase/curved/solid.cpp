#include "collision/narrowphase/curved/solid.hpp"

#include "collision/narrowphase/curved/hull_lanes.hpp"

namespace scree::SCREE_ISA::curved {
namespace {

using primitives::BoxAxis;
using primitives::times_signs;

/// A rim that leans from level by less than this sine is modelled as if it leant by that much.
constexpr float least_lean = 1e-4F;

WideBasis own_axes() { return {{1.0F, 0.0F, 0.0F}, {0.0F, 1.0F, 0.0F}, {0.0F, 0.0F, 1.0F}}; }

Lanes bounding_radii(const PerLane<const Part*>& parts) {
  return gather([&](std::size_t lane) { return &parts[lane]->position; })[3];
}

WideVec3 unit_or_up(const WideVec3& v) {
  const Lanes norm = length(v);
  return select(norm > tiny, v * (1.0F / norm), WideVec3{0.0F, 1.0F, 0.0F});
}

/// The same line, measured from its nearest point to another.
Line measured_near(const Line& line, const WideVec3& point) {
  const Lanes t = line.clamped(dot(point - line.origin, line.direction));
  return {line.at(t), line.direction, line.from - t, line.to - t};
}

Line shifted(Line line, const WideVec3& shift) {
  line.origin += shift;
  return line;
}

}  // namespace

Solid::Solid(const PerLane<const Part*>& parts, const WideVec3& centre, const WideBasis& axes)
    : parts_(parts),
      form_(form_of(*parts[0])),
      centre_(centre),
      axes_(axes),
      half_(primitives::sizes_of(parts).half_extents),
      top_radius_(half_.x),
      magnitude_(bounding_radii(parts)) {
  if (form_ != Form::Revolved) return;
  top_radius_ *= Lanes::generate([&](std::size_t lane) { return parts[lane]->curve == Curve::Cone ? 0.0F : 1.0F; });
}

SCREE_CALLED_KERNEL Solid Solid::first_of(const PartPairs& pairs) {
  Solid solid(pairs.a, -pairs.offset, own_axes());
  solid.reach_ = bounding_radii(pairs.b);
  if (solid.form_ != Form::Box) return solid;

  // Only the part of a box that B can reach is kept. That has the same distance, and no large coordinates.
  const Lanes reach = 2.0F * solid.reach_ + pairs.margin + length(pairs.displacement);
  const auto crop = [&](const Lanes& low, const Lanes& high, Lanes& centre, Lanes& half) {
    const Lanes from = max(low, min(high, 0.0F) - reach);
    const Lanes to = min(high, max(low, 0.0F) + reach);
    centre = (from + to) * 0.5F;
    half = (to - from) * 0.5F;
  };
  WideVec3 low = solid.centre_ - solid.half_;
  WideVec3 high = solid.centre_ + solid.half_;
  if (pairs.a[0]->kind == PartKind::Plane) {
    low = {-no_point, -no_point, -no_point};
    high = {no_point, -pairs.offset.y, no_point};
  }
  crop(low.x, high.x, solid.centre_.x, solid.half_.x);
  crop(low.y, high.y, solid.centre_.y, solid.half_.y);
  crop(low.z, high.z, solid.centre_.z, solid.half_.z);
  solid.top_radius_ = solid.half_.x;
  solid.magnitude_ = reach;
  return solid;
}

SCREE_CALLED_KERNEL Solid Solid::second_of(const PartPairs& pairs) {
  return {pairs.b, {0.0F, 0.0F, 0.0F}, basis_of(pairs.rotation)};
}

SCREE_CALLED_KERNEL Lanes Solid::extent(const WideVec3& up) const {
  const Lanes middle = dot(centre_, up);
  if (form_ == Form::Hull) return middle + hull_extents(parts_, up);
  if (form_ == Form::Box) return middle + dot(abs(up), half_);
  const WideVec3 local = unrotate(axes_, up);
  if (form_ == Form::Ellipsoid) return middle + length(scale(half_, local));
  const Lanes level = sqrt(local.x * local.x + local.z * local.z);
  return middle + max(top_radius_ * level + half_.y * local.y, half_.x * level - half_.y * local.y);
}

WideVec3 Solid::towards_origin() const {
  return form_ == Form::Hull ? hull_normals_towards(parts_, -centre_) : unit_or_up(-centre_);
}

WideVec3 Solid::radial(const WideVec3& v) const {
  const Lanes x = dot(v, axes_.x);
  const Lanes z = dot(v, axes_.z);
  const Lanes level = sqrt(x * x + z * z);
  return select(level > tiny, (axes_.x * x + axes_.z * z) * (1.0F / level), axes_.x);
}

WideVec3 Solid::uphill(const WideVec3& up, const Lanes& slop) const {
  const Lanes level = slop / (64.0F * half_.x);
  const Mask is_level = abs(dot(up, axes_.x)) + abs(dot(up, axes_.z)) < level;
  return select(is_level, axes_.x, radial(up));
}

/// The straight line up a solid of revolution's side, from its base.
Line Solid::generator(const WideVec3& outward) const {
  const Lanes height = 2.0F * half_.y;
  const Lanes flare = top_radius_ - half_.x;
  const Lanes slant = sqrt(height * height + flare * flare);
  return {centre_ + outward * half_.x - axes_.y * half_.y, (axes_.y * height + outward * flare) * (1.0F / slant), 0.0F,
          slant};
}

/// The edge along the axis with the highest score, on the given side of the centre.
Line Solid::box_edge(const WideVec3& scores, const WideVec3& side) const {
  const BoxAxis axis(scores);
  const WideVec3 corner = times_signs(half_, side);
  const Lanes half = axis.put_first(half_).x;
  return {centre_ + (corner - axis.keep(corner)), axis.keep({1.0F, 1.0F, 1.0F}), -half, half};
}

Ridge Solid::revolved_ridge(const Estimate& estimate) const {
  const WideVec3 arm = estimate.point + estimate.gap - centre_;
  // A point on the rim's low side is no guide. One on a level rim is.
  const Lanes agreement = dot(arm, axes_.x) * dot(estimate.up, axes_.x) + dot(arm, axes_.z) * dot(estimate.up, axes_.z);
  const WideVec3 outward = radial(select(estimate.has_points & (agreement > -least_lean * half_.x), arm, estimate.up));
  const Line line = generator(outward);
  const Lanes share = clamp(dot(estimate.point - line.origin, line.direction) / line.to, 0.0F, 1.0F);
  const Lanes radius = (half_.x + (top_radius_ - half_.x) * share) / max(dot(estimate.up, outward), least_lean);
  return {line, {cross(axes_.y, outward) * sqrt(radius)}};
}

/// An ellipsoid is a stretched ball, and its ridge is the ball's, stretched.
Ridge Solid::ellipsoid_ridge(const Estimate& estimate) const {
  const WideVec3 stretched_up = scale(half_, unrotate(axes_, estimate.up));
  const WideVec3 shrunk_point = scale(reciprocal(half_), unrotate(axes_, estimate.point - centre_));
  const Lanes extent = length(stretched_up);
  const Mask agrees = dot(stretched_up, shrunk_point) > 0.5F * extent * length(shrunk_point);
  const WideVec3 on_ball = unit_or_up(select(estimate.has_points & agrees, shrunk_point, stretched_up));
  const auto [first, second] = tangents_of(on_ball);
  const Lanes per_root = 1.0F / sqrt(extent);
  const auto stretched = [&](const WideVec3& v) { return rotate(axes_, scale(half_, v)); };
  return {{centre_ + stretched(on_ball), axes_.x, 0.0F, 0.0F},
          {stretched(first) * per_root, stretched(second) * per_root}};
}

SCREE_CALLED_KERNEL Ridge Solid::ridge(const Estimate& estimate) const {
  if (form_ == Form::Revolved) return revolved_ridge(estimate);
  if (form_ == Form::Ellipsoid) return ellipsoid_ridge(estimate);
  if (form_ == Form::Segment) return {{centre_, axes_.y, -half_.y, half_.y}};
  const WideVec3 arm = estimate.point + estimate.gap - centre_;
  if (form_ == Form::Hull)
    return {measured_near(shifted(hull_edges(parts_, estimate.up, arm, estimate.has_points), centre_), estimate.point)};
  return {box_edge(select(estimate.has_points, half_ - abs(arm), -abs(estimate.up)),
                   select(estimate.has_points, arm, estimate.up))};
}

SCREE_CALLED_KERNEL Line Solid::top_line(const WideVec3& up, const Lanes& slop) const {
  if (form_ != Form::Revolved) {
    const WideVec3 zero{0.0F, 0.0F, 0.0F};
    return ridge({up, zero, zero, uniform(false)}).line;
  }
  const WideVec3 outward = uphill(up, slop);
  const Line side = generator(outward);
  const Lanes rise = dot(up, side.direction);
  const Mask at_top = rise > 0.0F;
  const Mask is_end = (dot(up, outward) < abs(rise)) & !(at_top & tapers());
  return {select(is_end & at_top, side.at(side.to), side.origin), select(is_end, -outward, side.direction), 0.0F,
          select(is_end, 2.0F * half_.x, side.to)};
}

Lanes Solid::girth(const Line& line, const Lanes& t) const {
  if (form_ != Form::Revolved) return 0.0F;
  const Mask is_on_side = dot(line.direction, axes_.y) > 1e-4F;
  return select(is_on_side, half_.x + (top_radius_ - half_.x) * (line.clamped(t) / line.to), 0.0F);
}

SCREE_CALLED_KERNEL Face Solid::top_face(const WideVec3& up) const {
  if (form_ == Form::Hull) {
    Face face = hull_faces(parts_, up, -centre_, reach_);
    face.centre += centre_;
    for (Line& side : face.sides) side.origin += centre_;
    return face;
  }
  Face face;
  face.is_disc = form_ != Form::Box;
  face.is_known = uniform(has_faces());
  face.radius = half_.x;
  if (face.is_disc) {
    face.normal = axes_.y * (has_faces() ? select(tapers(), -1.0F, times_sign(1.0F, dot(up, axes_.y))) : 0.0F);
    face.centre = centre_ + face.normal * half_.y;
    return face;
  }
  const primitives::BoxFace box = primitives::face_against(-up, axes_, half_);
  face.normal = box.normal;
  face.centre = centre_ + box.centre;
  const WideVec3 along = cross(box.normal, box.across);
  const Lanes& x = box.half_width;
  const Lanes& y = box.half_length;
  face.sides = {{{face.centre + box.across * x, along, -y, y},
                 {face.centre + along * y, -box.across, -x, x},
                 {face.centre - box.across * x, -along, -y, y},
                 {face.centre - along * y, box.across, -x, x}}};
  return face;
}

WideVec3 Solid::best_side(const Solid& other, const WideVec3& up) const {
  if (form_ != Form::Box) return up;
  const auto gap = [&](const WideVec3& axis, const Lanes& centre, const Lanes& half) {
    return abs(centre) - half - other.extent(axis * times_sign(1.0F, centre));
  };
  const WideVec3 gaps{gap(axes_.x, centre_.x, half_.x), gap(axes_.y, centre_.y, half_.y),
                      gap(axes_.z, centre_.z, half_.z)};
  return BoxAxis(gaps).facing(-centre_);
}

}  // namespace scree::SCREE_ISA::curved
