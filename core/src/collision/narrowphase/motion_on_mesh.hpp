#pragma once

#include "collision/geometry/frame.hpp"
#include "model/bodies/images.hpp"

namespace scree {

/// A body's pose in a mesh's frame, and how it will move there in this step.
struct MotionOnMesh {
  Position offset;
  Quat rotation;
  Vec3 displacement;  ///< of its origin
  Vec3 turn;

  MotionOnMesh(const Bodies& bodies, BodyIndex mesh, BodyIndex body, const Image& image, float dt) {
    const Pose& frame = bodies.poses[mesh];
    const Pose& pose = bodies.poses[body];
    const Velocity& mesh_velocity = bodies.velocities[mesh];
    const Velocity& own = bodies.velocities[body];
    const Position between = image.place(pose.origin - frame.origin);
    const bool is_turned = frame.orientation != Quat{};
    offset = is_turned ? unrotate(geometry::axes_of(frame.orientation), between) : between;
    rotation = is_turned ? inverse(frame.orientation) * pose.orientation : pose.orientation;
    Vec3 velocity = image.carry(own.linear - mesh_velocity.linear);
    if (bodies.traits[body].has(Traits::OffCentre))
      velocity -= cross(own.angular, rotate(pose.orientation, pose.centre));
    if (mesh_velocity.angular != Vec3{})
      velocity -= cross(mesh_velocity.angular, geometry::narrow(between) - rotate(frame.orientation, frame.centre));
    displacement = velocity * dt;
    turn = (own.angular - mesh_velocity.angular) * dt;
    if (!is_turned) return;
    displacement = unrotate(frame.orientation, displacement);
    turn = unrotate(frame.orientation, turn);
  }
};

}  // namespace scree
