#include "collision/narrowphase/primitives/common.hpp"
#include "collision/narrowphase/primitives/pairs.hpp"

namespace scree::SCREE_ISA {

using namespace primitives;

namespace {

WideVec3 up() { return {0.0F, 1.0F, 0.0F}; }

/// A point of B's core, which is absent unless it is near enough to the plane y = 0.
Point above_plane(const PartPairs& pairs, const WideVec3& position, const Lanes& radius) {
  return Point{position, (pairs.offset.y - radius) + position.y}.within(pairs.margin - min(pairs.displacement.y, 0.0F));
}

}  // namespace

SCREE_KERNEL ManifoldLanes collide_plane_box(const PartPairs& pairs) {
  const WideVec3 half = sizes_of(pairs.b).half_extents;
  const WideBasis axes = basis_of(pairs.rotation);
  const WideVec3 up_in_b{axes.x.y, axes.y.y, axes.z.y};
  const BoxFace face = face_against(up_in_b, axes, half);
  const auto corner = [&](const Lanes& x, const Lanes& y) { return above_plane(pairs, face.at(x, y), 0.0F); };
  const Lanes& x = face.half_width;
  const Lanes& y = face.half_length;
  // Opposite corners follow each other, so that the solver's first two points already balance the box.
  return with_four_points(up(), pairs.offset.y - dot(abs(up_in_b), half), corner(x, y), corner(-x, -y), corner(x, -y),
                          corner(-x, y));
}

SCREE_KERNEL ManifoldLanes collide_plane_capsule(const PartPairs& pairs) {
  const Sizes b = sizes_of(pairs.b);
  const WideVec3 axis = basis_of(pairs.rotation).y;
  const WideVec3 top = axis * times_sign(b.half_extents.y, axis.y);
  const Mask leans = top.x * top.x + top.z * top.z > pairs.slop * pairs.slop;
  return with_two_points(up(), (pairs.offset.y - b.radius) - top.y, above_plane(pairs, -top, b.radius),
                         above_plane(pairs, top, b.radius).only_if(leans));
}

SCREE_KERNEL ManifoldLanes collide_plane_sphere(const PartPairs& pairs) {
  const Lanes radius = sizes_of(pairs.b).radius;
  return with_two_points(up(), pairs.offset.y - radius, above_plane(pairs, {0.0F, 0.0F, 0.0F}, radius),
                         Point::absent());
}

}  // namespace scree::SCREE_ISA
