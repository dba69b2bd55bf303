#pragma once

#include "base/math/wide.hpp"
#include "dynamics/contacts/contact.hpp"
#include "model/bodies/image_lanes.hpp"

namespace scree::SCREE_ISA {

/// The poses of eight bodies B in the frames of eight bodies A.
struct RelativePose {
  WideQuat orientation_a;
  WideQuat orientation_b;
  WideBasis axes_a;
  WideVec3 world_offset;  ///< from A's origin to B's
  WideVec3 offset;        ///< the same in A's frame
  WideQuat rotation;
  WideVec3 image_velocity;  ///< only in periodic space

  /// In periodic space each B is an image, which for a pair with a wide body is wide_image(lane).
  template <class Indices, class WideImage>
  RelativePose(const Bodies& bodies, const Indices& a, const Indices& b, const WideImage& wide_image)
      : orientation_a(xyzw(gather(bodies.poses, &Pose::orientation, a))),
        orientation_b(xyzw(gather(bodies.poses, &Pose::orientation, b))),
        axes_a(basis_of(orientation_a)),
        world_offset(gather_offsets(bodies, a, b)),
        rotation(inverse(orientation_a) * orientation_b) {
    if (bodies.space.is_on()) [[unlikely]] {
      const ImageLanes images = find_images(bodies, a, b, world_offset, wide_image);
      world_offset = images.offset;
      image_velocity = images.velocity;
    }
    offset = unrotate(axes_a, world_offset);
  }
};

/// How B will move in A's frame over `dt`, if neither's velocity changes.
struct RelativeMotion {
  WideVec3 displacement;  ///< of B's origin
  WideVec3 turn;          ///< as a rotation vector
  Lanes bounding_radius;  ///< B's
  /// Over a large turn, a point that starts by moving away comes round again. So this much of the bodies' own approach
  /// cannot be ruled out.
  Lanes hidden_approach = 0.0F;

  RelativeMotion(const Bodies& bodies, const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b,
                 const RelativePose& pose, float dt) {
    const WideVec3 spin_a = xyz(gather(bodies.velocities, &Velocity::angular, a));
    const WideVec3 spin_b = xyz(gather(bodies.velocities, &Velocity::angular, b));
    const Quad centre_b = gather(bodies.poses, &Pose::centre, b);
    WideVec3 velocity = xyz(gather(bodies.velocities, &Velocity::linear, b)) -
                        xyz(gather(bodies.velocities, &Velocity::linear, a)) - cross(spin_a, pose.world_offset);
    if (bodies.space.is_driven()) [[unlikely]]
      velocity += pose.image_velocity;
    const Mask spins_fast = max(length_squared(spin_a), length_squared(spin_b)) * (dt * dt) > 1.0F;
    if (any(spins_fast)) [[unlikely]] {
      const Lanes approach = -dot(velocity, pose.world_offset) / length(pose.world_offset);
      hidden_approach = select(spins_fast & (approach > 0.0F), approach * dt, 0.0F);
    }
    if (joint_traits(bodies, a).has(Traits::OffCentre) || joint_traits(bodies, b).has(Traits::OffCentre)) {
      velocity += cross(spin_a, rotate(pose.axes_a, xyz(gather(bodies.poses, &Pose::centre, a)))) -
                  cross(spin_b, rotate(pose.orientation_b, xyz(centre_b)));
    }
    displacement = unrotate(pose.axes_a, velocity) * Lanes(dt);
    turn = unrotate(pose.axes_a, spin_b - spin_a) * Lanes(dt);
    bounding_radius = centre_b[3];
  }
};

/// How B has moved in A's frame since a manifold was computed.
struct Drift {
  WideVec3 shift;
  WideQuat turn;
  Lanes radius;  ///< the manifold's, which is loaded along with its offset

  Drift(const RelativePose& pose, const PerLane<const Manifold*>& manifolds) {
    const Quad offset = gather([&](std::size_t lane) { return &manifolds[lane]->offset; });
    shift = pose.offset - xyz(offset);
    turn = pose.rotation * inverse(xyzw(gather([&](std::size_t lane) { return &manifolds[lane]->rotation; })));
    radius = offset[3];
  }
};

}  // namespace scree::SCREE_ISA
