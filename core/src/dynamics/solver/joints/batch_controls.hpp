// Servos and pose drives in a batch. Few joints have them, so they are worked out lane by lane from the store, and a
// batch keeps nothing for them.
#pragma once

#include <span>

#include "dynamics/solver/joints/drive_law.hpp"
#include "model/joints/mesh_burden.hpp"

namespace scree::SCREE_ISA {

using BatchJoints = PerLane<std::uint32_t>;

/// Sets the speed of the lanes whose motor is a servo. `mass` is that of the joint's two bodies.
inline void steer_servos(DriveLaw& law, const BatchJoints& joints, std::size_t drive, const Lanes& position,
                         const Lanes& mass, const SolverContext& context) {
  const JointStore& store = context.joints;
  if (!law.has_motor) return;
  law.speed = Lanes::generate([&](std::size_t lane) {
    const std::uint32_t joint = joints[lane];
    if (!store.joints[joint].has_servo(drive)) return law.speed[lane];
    // A servo within the mesh drags more than its own two bodies.
    constexpr double dragged = 8;
    const ServoBurden burden = estimate_burden(store, context.bodies, joint, drive, context.step.gravity)
                                   .value_or(ServoBurden{mass[lane] * dragged});
    // To a load far heavier than its own bodies, an iterated motor is a lightly damped spring. A servo that corrected
    // its position faster than that is damped would shake it.
    const double settling = mass[lane] > 0 ? context.step.substep * burden.inertia / mass[lane] : 0;
    return static_cast<float>(servo_speed(store.controls[joint].servos[drive], store.drives[joint][drive],
                                          position[lane], burden, std::max<double>(context.step.longest_dt, settling)));
  });
}

/// Makes the first laws those of the pose drives, and returns their targets.
inline WideQuat prepare_pose_drives(std::span<DriveLaw> laws, const BatchJoints& joints, const SolverContext& context) {
  const JointStore& store = context.joints;
  const auto each = [&](float JointControl::*field) {
    return Lanes::generate([&](std::size_t lane) { return store.controls[joints[lane]].*field; });
  };
  for (DriveLaw& law : laws.first(pose_drives)) {
    law.is_pose_drive = true;
    law.stiffness = each(&JointControl::pose_stiffness) * context.step.substep;
    law.damping = each(&JointControl::pose_damping) * context.step.substep;
    law.target = 0.0F;
  }
  alignas(16) PerLane<Quat> targets;
  for (std::size_t lane = 0; lane < lane_count; ++lane)
    targets[lane] = pose_between_frames(store.joints[joints[lane]], store.controls[joints[lane]]);
  return xyzw(gather([&](std::size_t lane) { return &targets[lane]; }));
}

/// Shares each pose drive's strength among its three axes, for one substep.
inline void limit_pose_drives(std::span<DriveLaw> laws, const BatchJoints& joints, const WideVec3& error,
                              const WideVec3& spin, const Lanes& response, const SolverContext& context) {
  const Lanes drag = laws[0].damping + laws[0].stiffness * context.step.substep;
  const WideVec3 pull = -(error * laws[0].stiffness + spin * drag);
  PerLane<std::array<double, 3>> bounds;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const double most = double{context.joints.drives[joints[lane]][0].max_force} * context.step.substep;
    bounds[lane] = share_torque({pull.x[lane], pull.y[lane], pull.z[lane]},
                                {laws[0].motor_impulse[lane], laws[1].motor_impulse[lane], laws[2].motor_impulse[lane]},
                                double{drag[lane]} * response[lane], most);
  }
  for (std::size_t i = 0; i < pose_drives; ++i)
    laws[i].max_impulse = Lanes::generate([&](std::size_t lane) { return static_cast<float>(bounds[lane][i]); });
}

}  // namespace scree::SCREE_ISA
