#include "model/bodies/images.hpp"

#include <optional>

#include "model/bodies/resting_bounds.hpp"

namespace scree {
namespace {

CentredBox extent_of_body(const Pose& pose, const ShapeRecord& shape) {
  const Basis<float> basis = basis_of(pose.orientation);
  const Vec3 half = rotate_extents(basis, shape.core_half_extents) + Vec3{1, 1, 1} * shape.rounding;
  return {pose.origin + vector_cast<double>(rotate(basis, shape.core_centre)), vector_cast<double>(half)};
}

}  // namespace

void for_each_image_near(const Bodies& bodies, const ShapeTable& shapes, BodyIndex a, BodyIndex b,
                         const Position& reach, PeriodicSpace::VisitImage visit) {
  if (!has_images(bodies, a) || !has_images(bodies, b)) return visit({});
  const auto extent_at = [&](BodyIndex index) {
    return extent_of_body(bodies.poses[index], shapes.records()[bodies.poses[index].shape]);
  };
  bodies.space.for_each_image_beside(extent_at(a), extent_at(b), reach, visit);
}

CentredBox centred_box_of(const BoundsTree& tree) {
  std::optional<Bounds> all;
  const auto include = [&](const Bounds& box) {
    if (has_finite_size(box)) all = joined(all.value_or(box), box);
  };
  for (const BoundsTree::Item& item : tree.loose()) include(item.box);
  for (std::uint32_t i = 0; tree.root() != BoundsTree::none && i < tree.node(tree.root()).size; ++i)
    include(tree.node(tree.root()).boxes.get(i));
  return all ? centred_box_of(*all) : CentredBox{};
}

Bounds bounds_around(const CentredBox& extent) {
  const Vec3 low = vector_cast<float>(extent.centre - extent.half);
  const Vec3 high = vector_cast<float>(extent.centre + extent.half);
  return {low - rounding_allowance(low), high + rounding_allowance(high)};
}

Position kept_point(const Bodies& bodies, const ShapeTable& shapes, BodyIndex index) {
  const Pose& pose = bodies.poses[index];
  if (!bodies.traits[index].has(Traits::Wide)) return pose.origin;
  return extent_of_body(pose, shapes.records()[pose.shape]).centre;
}

void wrap_into_box(Bodies& bodies, const ShapeTable& shapes, BodyIndex index) {
  // The shift of a body that is very far away is rounded by more than a side.
  constexpr int most_shifts = 4;
  const Traits traits = bodies.traits[index];
  for (int shifts = 0; shifts < most_shifts && !is_in_box(bodies, shapes, index); ++shifts) {
    const Image home = bodies.space.home_of(kept_point(bodies, shapes, index));
    bodies.poses.edit(index).origin += home.shift;
    if (traits.has(Traits::Static) || home.velocity == Vec3{}) continue;
    bodies.velocities.edit(index).linear +=
        traits.has(Traits::Kinematic) ? home.velocity : scale(home.velocity, traits.linear_freedom());
  }
}

}  // namespace scree
