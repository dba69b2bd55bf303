// Bodies in periodic space: which of their images meet, and how they are kept in the box.
//
// Two small bodies can touch only as nearest images. A `Traits::Wide` body, such as a floor that spans the box, may
// touch two along each axis. A plane has no images.
#pragma once

#include <tuple>

#include "collision/broadphase/bounds_tree.hpp"
#include "model/bodies/bodies.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

[[nodiscard]] inline bool has_images(const Bodies& bodies, BodyIndex index) {
  return bodies.traits[index].kind != PartKind::Plane;
}

[[nodiscard]] inline bool either_is_wide(const Bodies& bodies, BodyIndex a, BodyIndex b) {
  return bodies.traits[a].has(Traits::Wide) || bodies.traits[b].has(Traits::Wide);
}

[[nodiscard]] inline Pose pose_in(const Image& image, Pose pose) {
  pose.origin = image.place(pose.origin);
  return pose;
}

/// For putting images in an order that does not depend on how they were found.
[[nodiscard]] inline std::tuple<double, double, double> order_of(const Image& image) {
  return {image.shift.x, image.shift.y, image.shift.z};
}

/// The image of `b` whose origin is nearest to `offset` from that of `a`.
[[nodiscard]] inline Image nearest_image(const Bodies& bodies, BodyIndex a, BodyIndex b, const Vec3& offset = {}) {
  if (!bodies.space.is_on() || !has_images(bodies, a) || !has_images(bodies, b)) return {};
  return bodies.space.nearest(bodies.poses[b].origin - bodies.poses[a].origin - vector_cast<double>(offset));
}

/// Visits each image of `b` that may come within `reach` of `a`. Space must be periodic.
void for_each_image_near(const Bodies& bodies, const ShapeTable& shapes, BodyIndex a, BodyIndex b,
                         const Position& reach, PeriodicSpace::VisitImage visit);

[[nodiscard]] inline CentredBox centred_box_of(const Bounds& box) {
  return CentredBox::between(vector_cast<double>(box.low), vector_cast<double>(box.high));
}
/// Around all the finite boxes of a tree.
[[nodiscard]] CentredBox centred_box_of(const BoundsTree& tree);
/// Rounded outwards.
[[nodiscard]] Bounds bounds_around(const CentredBox& extent);

/// Whether two boxes may overlap in some image. The images of a driven box move, so there any two may.
[[nodiscard]] inline bool overlap(const PeriodicSpace& space, const Bounds& a, const Bounds& b) {
  bool found = overlap(a, b) || space.is_driven();
  if (!found && space.is_on() && has_finite_size(a) && has_finite_size(b))
    space.for_each_image(centred_box_of(a), centred_box_of(b), [&](const Image& /*image*/) { found = true; });
  return found;
}

/// Calls visit(image, moved) for the default image, and for each other in which a tree's boxes may overlap a box.
/// `moved` is the box to search the tree with.
template <class Visit>
void for_each_image_of_tree(const PeriodicSpace& space, const BoundsTree& tree, const Bounds& box, const Visit& visit) {
  visit(Image{}, box);
  if (!space.is_on() || !has_finite_size(box)) return;
  const CentredBox probe = centred_box_of(box);
  space.for_each_image({probe.centre, space.one_period_of(probe.half)}, centred_box_of(tree), [&](const Image& image) {
    if (image.is_shifted) visit(image, bounds_around({probe.centre - image.shift, probe.half}));
  });
}

/// Calls visit(id) for each box of a tree that overlaps in some image. In periodic space an id may come again.
template <class Visit>
void for_each_overlap(const PeriodicSpace& space, const BoundsTree& tree, const Bounds& box, const Visit& visit) {
  for_each_image_of_tree(space, tree, box,
                         [&](const Image& /*image*/, const Bounds& moved) { tree.for_each_overlap(moved, visit); });
}

/// The point of a body that is kept in the box: its origin, or the middle of a wide one's shape.
[[nodiscard]] Position kept_point(const Bodies& bodies, const ShapeTable& shapes, BodyIndex index);
[[nodiscard]] inline bool is_in_box(const Bodies& bodies, const ShapeTable& shapes, BodyIndex index) {
  if (!bodies.traits[index].has(Traits::Wide)) return bodies.space.holds(bodies.poses[index].origin);
  return !has_images(bodies, index) || bodies.space.holds(kept_point(bodies, shapes, index));
}
/// Replaces a body, which is in no tree of resting ones, by its image in the box. A static one stays at rest.
void wrap_into_box(Bodies& bodies, const ShapeTable& shapes, BodyIndex index);

}  // namespace scree
