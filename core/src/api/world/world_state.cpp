// World: reading, setting and pushing the state of bodies.
#include "api/world/world_data.hpp"
#include "parallel/float_mode.hpp"

namespace scree {
namespace {

/// The moment of `push` at `point` about a body's centre of mass.
Vec3 moment_about_centre(const Pose& pose, const Vec3& push, const Position& point) {
  const Vec3 arm =
      vector_cast<float>(check::finite("point", point) - pose.origin) - rotate(pose.orientation, pose.centre);
  return check::finite("point", cross(arm, push));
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

void World::set_pose(BodyId body, const Position& position, const Quat& orientation) {
  set_state(body, {position, orientation, velocity(body), angular_velocity(body)});
}

void World::set_velocity(BodyId body, const Vec3& velocity) {
  set_state(body, {position(body), orientation(body), velocity, angular_velocity(body)});
}

void World::set_angular_velocity(BodyId body, const Vec3& angular_velocity) {
  set_state(body, {position(body), orientation(body), velocity(body), angular_velocity});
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
