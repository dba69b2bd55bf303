#include "api/c/worlds.hpp"

using namespace scree;
using namespace scree::c;

namespace {

scree_body_definition default_body() { return record_to_c<scree_body_definition>(BodyDefinition{}); }
scree_material_definition default_material() { return record_to_c<scree_material_definition>(Material{}); }

scree_body_info info_of(const World& world, BodyId body) {
  const BodyDefinition properties = world.properties(body);
  scree_body_info info{.shape = to_c(properties.shape),
                       .motion = static_cast<scree_motion>(properties.motion),
                       .mass_properties = to_c(world.mass_properties(body)),
                       .particle = properties.particle,
                       .collides_as_hull = world.collides_as_hull(body),
                       .awake = world.is_awake(body)};
  schema::declare_properties(FieldToC{}, properties, info);
  return info;
}

template <class Cpp, class C>
void give_if_any(const std::optional<Cpp>& value, bool* found, C& result) {
  required("found", found) = value.has_value();
  if (value) result = to_c(*value);
}

/// Calls a member of World that takes a body and some values.
template <class Member, class... Values>
scree_status edit(scree_world* world, scree_body_id body, Member member, const Values&... values) {
  return with_world(world, [&](World& w) { (w.*member)(from_c(body), values...); });
}

/// Calls a member of World that takes a list of bodies and a value for each.
template <class Member, class Value>
scree_status edit_each(scree_world* world, const scree_body_id* bodies, size_t count, Member member, const char* name,
                       const Value* values) {
  return with_world(world, [&](World& w) {
    const std::span<const BodyId> ids = from_c("bodies", bodies, count);
    (w.*member)(ids, from_c(name, values, count));
  });
}

}  // namespace

scree_status scree_body_definition_init(scree_body_definition* definition, size_t size) {
  return initialise("definition", definition, size, default_body());
}

scree_status scree_add_body(scree_world* world, const scree_body_definition* definition, scree_body_id* body) {
  return with_world(world, [&](World& w) {
    const BodyId added = w.add_body(record_from_c<BodyDefinition>(w, read("definition", definition, default_body())));
    if (body != nullptr) *body = to_c(added);
  });
}

scree_status scree_add_bodies(scree_world* world, const scree_body_definition* definitions, size_t count,
                              scree_body_id* bodies) {
  return with_world(world, [&](World& w) {
    const auto body_of = [&](const scree_body_definition& body) { return record_from_c<BodyDefinition>(w, body); };
    const std::vector<BodyId> added =
        w.add_bodies(read_each("definitions", definitions, count, default_body(), body_of));
    if (bodies != nullptr) std::ranges::transform(added, bodies, to_c<BodyId>);
  });
}

scree_status scree_remove_bodies(scree_world* world, const scree_body_id* bodies, size_t count) {
  return with_world(world, [&](World& w) { w.remove_bodies(from_c("bodies", bodies, count)); });
}

bool scree_has_body(const scree_world* world, scree_body_id body) {
  return world != nullptr && world->world->contains(from_c(body));
}

scree_status scree_get_bodies(const scree_world* world, scree_body_id* bodies, size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) { list_twins<BodyId>("bodies", w.bodies(), bodies, capacity, count); });
}

// ---- State

scree_status scree_get_states(const scree_world* world, const scree_body_id* bodies, size_t count,
                              scree_body_state* states) {
  return with_world(world, [&](const World& w) {
    const std::span<const BodyId> ids = from_c("bodies", bodies, count);
    w.read_states(ids, from_c("states", states, count));
  });
}

scree_status scree_set_states(scree_world* world, const scree_body_id* bodies, size_t count,
                              const scree_body_state* states) {
  return edit_each(world, bodies, count, &World::set_states, "states", states);
}

scree_status scree_set_pose(scree_world* world, scree_body_id body, scree_position position, scree_quat orientation) {
  return edit(world, body, &World::set_pose, from_c(position), from_c(orientation));
}

scree_status scree_set_velocity(scree_world* world, scree_body_id body, scree_vec3 velocity) {
  return edit(world, body, &World::set_velocity, from_c(velocity));
}

scree_status scree_set_angular_velocity(scree_world* world, scree_body_id body, scree_vec3 velocity) {
  return edit(world, body, &World::set_angular_velocity, from_c(velocity));
}

scree_status scree_get_point_velocity(const scree_world* world, scree_body_id body, scree_position point,
                                      scree_vec3* velocity) {
  return with_world(world, [&](const World& w) {
    required("velocity", velocity) = to_c(w.point_velocity(from_c(body), from_c(point)));
  });
}

scree_status scree_get_bounds(const scree_world* world, scree_body_id body, scree_position* low, scree_position* high) {
  return with_world(world, [&](const World& w) {
    const WorldBox box = w.bounds(from_c(body));
    required("low", low) = to_c(box.low);
    required("high", high) = to_c(box.high);
  });
}

scree_status scree_set_target_poses(scree_world* world, const scree_body_id* bodies, size_t count,
                                    const scree_target_pose* poses) {
  return edit_each(world, bodies, count, &World::set_target_poses, "poses", poses);
}

scree_status scree_get_target_pose(const scree_world* world, scree_body_id body, bool* found, scree_target_pose* pose) {
  return with_world(world,
                    [&](const World& w) { give_if_any(w.target_pose(from_c(body)), found, required("pose", pose)); });
}

// ---- Properties

scree_status scree_get_body_info(const scree_world* world, scree_body_id body, scree_body_info* info, size_t size) {
  return with_world(world, [&](const World& w) { Results("info", info, size).set(0, info_of(w, from_c(body))); });
}

scree_status scree_set_shape(scree_world* world, scree_body_id body, scree_shape_id shape) {
  return edit(world, body, &World::set_shape, from_c(shape));
}

scree_status scree_set_motion(scree_world* world, scree_body_id body, scree_motion motion) {
  return with_world(world,
                    [&](World& w) { w.set_motion(from_c(body), choice<Motion>("motion", motion, SCREE_STATIC)); });
}

scree_status scree_set_mass_properties(scree_world* world, scree_body_id body, scree_mass_properties properties) {
  return edit(world, body, &World::set_mass_properties, from_c(properties));
}

scree_status scree_set_material(scree_world* world, scree_body_id body, scree_material material) {
  return with_world(world, [&](World& w) { w.set_material(from_c(body), material_of(w, material)); });
}

scree_status scree_set_damping(scree_world* world, scree_body_id body, scree_damping damping) {
  return edit(world, body, &World::set_damping, from_c(damping));
}

scree_status scree_set_gravity_scale(scree_world* world, scree_body_id body, float scale) {
  return edit(world, body, &World::set_gravity_scale, scale);
}

scree_status scree_set_locks(scree_world* world, scree_body_id body, scree_axis_locks locks) {
  return edit(world, body, &World::set_locks, from_c(locks));
}

scree_status scree_set_user_data(scree_world* world, scree_body_id body, uint64_t user_data) {
  return edit(world, body, &World::set_user_data, user_data);
}

scree_status scree_set_filter(scree_world* world, scree_body_id body, scree_collision_filter filter) {
  return edit(world, body, &World::set_filter, from_c(filter));
}

scree_status scree_set_surface_velocity(scree_world* world, scree_body_id body, scree_vec3 velocity) {
  return edit(world, body, &World::set_surface_velocity, from_c(velocity));
}

scree_status scree_set_sensor(scree_world* world, scree_body_id body, bool sensor) {
  return edit(world, body, &World::set_sensor, sensor);
}

scree_status scree_set_bullet(scree_world* world, scree_body_id body, bool bullet) {
  return edit(world, body, &World::set_bullet, bullet);
}

scree_status scree_set_hooked(scree_world* world, scree_body_id body, bool hooked) {
  return edit(world, body, &World::set_hooked, hooked);
}

scree_status scree_set_enabled(scree_world* world, scree_body_id body, bool enabled) {
  return edit(world, body, &World::set_enabled, enabled);
}

scree_status scree_set_can_sleep(scree_world* world, scree_body_id body, bool can_sleep) {
  return edit(world, body, &World::set_can_sleep, can_sleep);
}

scree_status scree_wake(scree_world* world, scree_body_id body) { return edit(world, body, &World::wake); }

scree_status scree_put_to_sleep(scree_world* world, const scree_body_id* bodies, size_t count) {
  return with_world(world, [&](World& w) { w.put_to_sleep(from_c("bodies", bodies, count)); });
}

// ---- Materials

scree_status scree_material_definition_init(scree_material_definition* definition, size_t size) {
  return initialise("definition", definition, size, default_material());
}

scree_status scree_define_material(scree_world* world, const scree_material_definition* definition) {
  return with_world(world, [&](World& w) {
    w.define_material(record_from_c<Material>(w, read("definition", definition, default_material())));
  });
}

scree_status scree_get_material(const scree_world* world, uint32_t id, scree_material_definition* definition,
                                size_t size) {
  return with_world(world, [&](const World& w) {
    const std::optional<Material> material = w.find_material(id);
    if (!material) check::fail("id", "no material has been defined for " + std::to_string(id));
    Results("definition", definition, size).set(0, record_to_c<scree_material_definition>(*material));
  });
}

scree_status scree_get_materials(const scree_world* world, scree_material_definition* definitions, size_t size,
                                 size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    const auto convert = [](const Material& material) { return record_to_c<scree_material_definition>(material); };
    Results("definitions", definitions, size, capacity).list(w.materials(), convert, count);
  });
}

// ---- Pairs

scree_status scree_set_pair_enabled(scree_world* world, scree_body_id a, scree_body_id b, bool enabled) {
  return edit(world, a, &World::set_pair_enabled, from_c(b), enabled);
}

scree_status scree_is_pair_enabled(const scree_world* world, scree_body_id a, scree_body_id b, bool* enabled) {
  return with_world(world,
                    [&](const World& w) { required("enabled", enabled) = w.is_pair_enabled(from_c(a), from_c(b)); });
}

scree_status scree_set_pair_material(scree_world* world, uint32_t a, uint32_t b, const scree_material* material) {
  return with_world(world, [&](World& w) {
    w.set_pair_material(a, b, material != nullptr ? std::optional(material_of(w, *material)) : std::nullopt);
  });
}

scree_status scree_get_pair_material(const scree_world* world, uint32_t a, uint32_t b, bool* found,
                                     scree_material* material) {
  return with_world(world,
                    [&](const World& w) { give_if_any(w.pair_material(a, b), found, required("material", material)); });
}

// ---- Forces

scree_status scree_apply_forces(scree_world* world, const scree_body_id* bodies, size_t count,
                                const scree_vec3* forces) {
  return edit_each(world, bodies, count, &World::apply_forces, "forces", forces);
}

scree_status scree_apply_torques(scree_world* world, const scree_body_id* bodies, size_t count,
                                 const scree_vec3* torques) {
  return edit_each(world, bodies, count, &World::apply_torques, "torques", torques);
}

scree_status scree_apply_impulses(scree_world* world, const scree_body_id* bodies, size_t count,
                                  const scree_vec3* impulses) {
  return edit_each(world, bodies, count, &World::apply_impulses, "impulses", impulses);
}

scree_status scree_apply_angular_impulses(scree_world* world, const scree_body_id* bodies, size_t count,
                                          const scree_vec3* impulses) {
  return edit_each(world, bodies, count, &World::apply_angular_impulses, "impulses", impulses);
}

scree_status scree_apply_force_at(scree_world* world, scree_body_id body, scree_vec3 force, scree_position point) {
  return edit(world, body, &World::apply_force_at, from_c(force), from_c(point));
}

scree_status scree_apply_impulse_at(scree_world* world, scree_body_id body, scree_vec3 impulse, scree_position point) {
  return edit(world, body, &World::apply_impulse_at, from_c(impulse), from_c(point));
}

scree_status scree_set_force(scree_world* world, scree_body_id body, const char* name, scree_load load,
                             bool tangential) {
  return with_world(world, [&](World& w) {
    set_force(w, from_c(body), &required("name", name), {from_c(load.force), from_c(load.torque), tangential});
  });
}

scree_status scree_remove_force(scree_world* world, scree_body_id body, const char* name) {
  return with_world(world, [&](World& w) { remove_force(w, from_c(body), &required("name", name)); });
}

scree_status scree_get_forces(const scree_world* world, scree_body_id body, scree_named_force* forces, size_t size,
                              size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    const auto describe = [&](const std::string& name) {
      const LastingForce lasting = find_force(w, from_c(body), name).value_or(LastingForce{});
      scree_named_force named{.tangential = lasting.tangential, .load = {to_c(lasting.force), to_c(lasting.torque)}};
      name.copy(named.name, sizeof named.name - 1);
      return named;
    };
    Results("forces", forces, size, capacity).list(force_names(w, from_c(body)), describe, count);
  });
}
