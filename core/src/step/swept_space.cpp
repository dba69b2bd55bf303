#include "step/swept_space.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/swing.hpp"

namespace scree {

SweptSpace::SweptSpace(const Bodies& bodies, const ShapeTable& shapes, BodyIndex driven)
    : bodies_(bodies), driven_(driven), axis_(normalized(bodies.velocities[driven].angular)) {
  const Pose& pose = bodies.poses[driven];
  const ShapeRecord& shape = shapes.records()[pose.shape];
  const Vec3 own_axis = unrotate(pose.orientation, axis_);
  for (const Part& part : std::span(shape.parts, shape.part_count)) add(part, own_axis, pose.centre);
}

void SweptSpace::add(const Part& part, const Vec3& own_axis, const Vec3& centre) {
  const Vec3 axis = unrotate(part.orientation, own_axis);
  const PartBounds box(part);
  const Vec3 offset = part.position + rotate(part.orientation, box.centre) - centre;
  const float orbit = length(cross(own_axis, offset));
  const bool stays = part.kind != PartKind::Mesh && orbit + surface_swing(part, axis) <= part.inner_radius / 64;
  if (stays || part.kind == PartKind::Plane) return;

  const Vec3& half = box.half_extents;
  float across = 0;
  for (const Vec3& corner : {half, {-half.x, half.y, half.z}, {half.x, -half.y, half.z}, {half.x, half.y, -half.z}})
    across = std::max(across, length(cross(axis, corner)));
  const float along = dot(abs(axis), half) + part.radius;
  const float middle = dot(own_axis, offset);
  const Cylinder own{middle - along, middle + along, orbit + across + part.radius};
  if (count_ < cylinders_.size()) {
    cylinders_[count_++] = own;
    return;
  }
  Cylinder& last = cylinders_.back();
  last = {std::min(last.low, own.low), std::max(last.high, own.high), std::max(last.radius, own.radius)};
}

bool SweptSpace::reaches(BodyIndex other, float dt) const {
  const Pose& pose = bodies_.poses[other];
  const Vec3 place =
      vector_cast<float>(bodies_.space.shortest(centre_of_pose(pose) - centre_of_pose(bodies_.poses[driven_])));
  const float reach =
      pose.bounding_radius + length(bodies_.velocities[other].linear - bodies_.velocities[driven_].linear) * dt;
  const float along = dot(axis_, place);
  const float across = length(cross(axis_, place));
  return std::ranges::any_of(std::span(cylinders_).first(count_), [&](const Cylinder& cylinder) {
    return along >= cylinder.low - reach && along <= cylinder.high + reach && across <= cylinder.radius + reach;
  });
}

}  // namespace scree
