// World: reading, setting and pushing the state of bodies.
#include "api/world/world_data.hpp"
#include "collision/geometry/body_bounds.hpp"
#include "parallel/float_mode.hpp"

namespace scree {
namespace {

Vec3 arm_from_centre(const Pose& pose, const Position& point) {
  return vector_cast<float>(check::finite("point", point) - pose.origin) - rotate(pose.orientation, pose.centre);
}

/// The moment of `push` at `point` about a body's centre of mass.
Vec3 moment_about_centre(const Pose& pose, const Vec3& push, const Position& point) {
  return check::finite("point", cross(arm_from_centre(pose, point), push));
}

/// What an edit of part of a body's state starts from. Velocities that came from a target or a trajectory go with it.
BodyState state_without_target(const World& world, BodyId body) {
  const bool is_led = world.target_pose(body) || has_trajectory(world, body);
  return is_led ? BodyState{world.position(body), world.orientation(body)} : world.state(body);
}

void check_kinematic(const World& world, BodyId body) {
  if (world.motion(body) != Motion::Kinematic)
    check::fail("body", "must be kinematic to have a target pose", ErrorCode::Unsuitable);
}

/// Checks every push, and only then applies each.
template <class Apply>
void push_each(const Bodies& all, std::span<const BodyId> bodies, const char* list, std::span<const Vec3> pushes,
               const Apply& apply) {
  const FloatGuard guard;
  check_same_count(list, pushes.size(), bodies.size());
  check_each("bodies", bodies.size(), [&](std::size_t i) { check::body(all, bodies[i]); });
  check_each(list, pushes.size(), [&](std::size_t i) { check::finite("value", pushes[i]); });
  for (std::size_t i = 0; i < bodies.size(); ++i) apply(bodies[i].index, pushes[i]);
}

}  // namespace

Position World::position(BodyId body) const { return data_->bodies.poses[data_->index_of(body)].origin; }
Quat World::orientation(BodyId body) const { return data_->bodies.poses[data_->index_of(body)].orientation; }
Vec3 World::velocity(BodyId body) const { return data_->bodies.velocities[data_->index_of(body)].linear; }
Vec3 World::angular_velocity(BodyId body) const { return data_->bodies.velocities[data_->index_of(body)].angular; }
BodyState World::state(BodyId body) const { return state_of(data_->bodies, data_->index_of(body)); }

void World::read_states(std::span<const BodyId> bodies, std::span<BodyState> states) const {
  check_same_count("states", states.size(), bodies.size());
  check_each("bodies", bodies.size(), [&](std::size_t i) { check::body(data_->bodies, bodies[i]); });
  for (std::size_t i = 0; i < bodies.size(); ++i) states[i] = state(bodies[i]);
}

Vec3 World::point_velocity(BodyId body, const Position& point) const {
  const FloatGuard guard;
  return velocity(body) +
         cross(angular_velocity(body), arm_from_centre(data_->bodies.poses[data_->index_of(body)], point));
}

WorldBox World::bounds(BodyId body) const {
  const FloatGuard guard;
  return geometry::bounds_of(data_->shape_of(body).shape, {position(body), orientation(body)});
}

void World::set_pose(BodyId body, const Position& position, const Quat& orientation) {
  const BodyState old = state_without_target(*this, body);
  set_state(body, {position, orientation, old.velocity, old.angular_velocity});
}

void World::set_velocity(BodyId body, const Vec3& velocity) {
  const BodyState old = state_without_target(*this, body);
  set_state(body, {old.position, old.orientation, velocity, old.angular_velocity});
}

void World::set_angular_velocity(BodyId body, const Vec3& angular_velocity) {
  const BodyState old = state_without_target(*this, body);
  set_state(body, {old.position, old.orientation, old.velocity, angular_velocity});
}

void World::set_state(BodyId body, const BodyState& state) {
  const FloatGuard guard;
  check::state(state, motion(body));
  data_->editor_for(body).set_state(body.index, state);
}

void World::set_states(std::span<const BodyId> bodies, std::span<const BodyState> states) {
  const FloatGuard guard;
  check_same_count("states", states.size(), bodies.size());
  std::size_t statics = 0;
  check_each("bodies", bodies.size(), [&](std::size_t i) { statics += motion(bodies[i]) == Motion::Static ? 1 : 0; });
  check_each("states", states.size(), [&](std::size_t i) { check::state(states[i], motion(bodies[i])); });
  BodyEditor editor = data_->editor();
  editor.reserve(0, statics);
  for (std::size_t i = 0; i < bodies.size(); ++i) editor.set_state(bodies[i].index, states[i]);
}

void World::set_target_pose(BodyId body, const Position& position, const Quat& orientation) {
  const FloatGuard guard;
  check_kinematic(*this, body);
  const TargetPose pose = check::pose({position, orientation});
  data_->targets.reserve(1);
  data_->editor().set_target(body.index, pose);
}

void World::set_target_poses(std::span<const BodyId> bodies, std::span<const TargetPose> poses) {
  const FloatGuard guard;
  check_same_count("poses", poses.size(), bodies.size());
  check_each("bodies", bodies.size(), [&](std::size_t i) { check_kinematic(*this, bodies[i]); });
  check_each("poses", poses.size(), [&](std::size_t i) { check::pose(poses[i]); });
  data_->targets.reserve(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) data_->editor().set_target(bodies[i].index, check::pose(poses[i]));
}

std::optional<TargetPose> World::target_pose(BodyId body) const {
  return data_->targets.find(data_->bodies, data_->slot_of(body));
}

void World::apply_force(BodyId body, const Vec3& force) {
  const FloatGuard guard;
  check::body(data_->bodies, body);
  data_->editor().add_load(body.index, check::finite("force", force), {});
}

void World::apply_force_at(BodyId body, const Vec3& force, const Position& point) {
  const FloatGuard guard;
  const Pose& pose = data_->bodies.poses[data_->index_of(body)];
  data_->editor().add_load(body.index, force, moment_about_centre(pose, check::finite("force", force), point));
}

void World::apply_torque(BodyId body, const Vec3& torque) {
  const FloatGuard guard;
  check::body(data_->bodies, body);
  data_->editor().add_load(body.index, {}, check::finite("torque", torque));
}

void World::apply_impulse(BodyId body, const Vec3& impulse) {
  const FloatGuard guard;
  check::body(data_->bodies, body);
  data_->editor().add_impulse(body.index, check::finite("impulse", impulse), {});
}

void World::apply_impulse_at(BodyId body, const Vec3& impulse, const Position& point) {
  const FloatGuard guard;
  const Pose& pose = data_->bodies.poses[data_->index_of(body)];
  data_->editor().add_impulse(body.index, impulse, moment_about_centre(pose, check::finite("impulse", impulse), point));
}

void World::apply_angular_impulse(BodyId body, const Vec3& impulse) {
  const FloatGuard guard;
  check::body(data_->bodies, body);
  data_->editor().add_impulse(body.index, {}, check::finite("impulse", impulse));
}

void World::apply_forces(std::span<const BodyId> bodies, std::span<const Vec3> forces) {
  push_each(data_->bodies, bodies, "forces", forces,
            [&](Slot slot, const Vec3& force) { data_->editor().add_load(slot, force, {}); });
}

void World::apply_torques(std::span<const BodyId> bodies, std::span<const Vec3> torques) {
  push_each(data_->bodies, bodies, "torques", torques,
            [&](Slot slot, const Vec3& torque) { data_->editor().add_load(slot, {}, torque); });
}

void World::apply_impulses(std::span<const BodyId> bodies, std::span<const Vec3> impulses) {
  push_each(data_->bodies, bodies, "impulses", impulses,
            [&](Slot slot, const Vec3& impulse) { data_->editor().add_impulse(slot, impulse, {}); });
}

void World::apply_angular_impulses(std::span<const BodyId> bodies, std::span<const Vec3> impulses) {
  push_each(data_->bodies, bodies, "impulses", impulses,
            [&](Slot slot, const Vec3& impulse) { data_->editor().add_impulse(slot, {}, impulse); });
}

}  // namespace scree
