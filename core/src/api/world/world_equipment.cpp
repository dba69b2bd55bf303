// The public calls for trajectories and for walls that hold a force.
#include <algorithm>
#include <vector>

#include "api/world/access.hpp"
#include "model/joints/turns.hpp"
#include "model/schema/checks.hpp"
#include "model/schema/equipment.hpp"
#include "parallel/float_mode.hpp"
#include "step/body_editor.hpp"

namespace scree {
namespace {

/// The `user_data` of the slider that guides a wall.
constexpr std::uint64_t guide_mark = UINT64_MAX;

void check_law(const Trajectory& trajectory) {
  schema::checked(trajectory);
  if (trajectory.axis == Vec3{}) check::fail("axis", "must not be zero");
  const bool has_amplitude = trajectory.amplitude != Vec3{} || trajectory.angular_amplitude != 0;
  if (has_amplitude && trajectory.frequency == 0) check::fail("frequency", "must be positive, to go with an amplitude");
}

std::vector<Keyframe> checked_keyframes(std::span<const Keyframe> given) {
  std::vector<Keyframe> keyframes(given.begin(), given.end());
  check_each("keyframes", keyframes.size(), [&](std::size_t i) {
    Keyframe& keyframe = keyframes[i];
    keyframe.orientation = check::rotation("orientation", schema::checked(keyframe).orientation);
    if (i > 0 && keyframe.time <= keyframes[i - 1].time) check::fail("time", "must be later than the one before it");
  });
  return keyframes;
}

void check_closed(const TargetPose& start, std::span<const Keyframe> keyframes) {
  constexpr double least_turn = 1e-5;
  if (keyframes.empty() || keyframes.back().time == 0) check::fail("repeat", "needs a keyframe after time 0");
  const Keyframe& last = keyframes.back();
  if (length(last.position - start.position) > 1e-7 * length(start.position) ||
      length(turn_between(in_doubles(start.orientation), in_doubles(last.orientation))) > least_turn)
    check::fail("repeat", "the last keyframe must bring the body back to its starting pose");
}

}  // namespace

void resume_trajectory(World& world, BodyId body, Progress progress, std::span<const Keyframe> given) {
  const FloatGuard guard;
  if (world.motion(body) != Motion::Kinematic)
    check::fail("body", "must be kinematic to have a trajectory", ErrorCode::Unsuitable);
  check_law(progress.trajectory);
  const std::vector<Keyframe> keyframes = checked_keyframes(given);
  const bool gives_start = !keyframes.empty() && keyframes[0].time == 0;
  progress.start =
      check::pose(gives_start ? TargetPose{keyframes[0].position, keyframes[0].orientation} : progress.start);
  if (progress.trajectory.repeat) check_closed(progress.start, keyframes);
  check::between("time", progress.time, 0, check::largest);

  WorldState& state = world_state(world);
  state.trajectories.reserve(keyframes.size());
  const TrajectoryPath path(progress, keyframes, world.mass_properties(body).centre_of_mass);
  world.set_state(body, path.state_at(progress.time));
  state.trajectories.set(body.index, progress, keyframes);
}

void set_trajectory(World& world, BodyId body, const Trajectory& trajectory, std::span<const Keyframe> keyframes) {
  resume_trajectory(world, body, {trajectory, {world.position(body), world.orientation(body)}}, keyframes);
}

void end_trajectory(World& world, BodyId body) {
  if (has_trajectory(world, body)) world.set_state(body, {world.position(body), world.orientation(body)});
}

bool has_trajectory(const World& world, BodyId body) {
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  return state.trajectories.find(body.index) != nullptr;
}

// A motor that cannot reach its speed pushes with exactly its greatest force. It is solved together with the contacts,
// so there is no feedback loop that could oscillate.
void hold_force(World& world, BodyId wall, const HeldForce& held) {
  const FloatGuard guard;
  if (world.motion(wall) != Motion::Dynamic || world.is_particle(wall))
    check::fail("body", "must be dynamic, and no particle, to hold a force", ErrorCode::Unsuitable);
  if (world_state(world).bodies.space.is_driven())
    check::fail("body", "cannot hold a force in a periodic box that shears, strains or holds a pressure",
                ErrorCode::Unsuitable);
  const float force = length(schema::checked(held).force);
  if (force == 0) check::fail("force", "must not be zero, since the wall slides along it");

  // The wall responds quickly, and yet is far heavier than the grains that can bear its force.
  constexpr float free_acceleration = 100;  // m/s²
  const float mass = force / free_acceleration;
  const float radius = world.shape_properties(world.shape(wall)).bounding_radius;
  const float moment = mass * radius * radius;
  world.set_mass_properties(wall, {mass, world.mass_properties(wall).centre_of_mass, {moment, moment, moment}});

  const std::vector<JointId> earlier = joints_of(world, wall);
  add_joint(world, {.second = wall,
                    .anchor = world.position(wall),
                    .kind = SliderJoint{.axis = held.force, .motor = {held.max_speed, force}},
                    .user_data = guide_mark});
  for (const JointId joint : earlier) {
    if (joint_definition(world, joint).user_data == guide_mark) remove_joint(world, joint);
  }
  world.set_gravity_scale(wall, 0);
  BodyEditor(world_state(world)).mark_as_wall(wall.index);
}

bool holds_force(const World& world, BodyId body) {
  const Bodies& bodies = world_state(world).bodies;
  return bodies.traits[check::body(bodies, body)].has(Traits::Wall);
}

}  // namespace scree
