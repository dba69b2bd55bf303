// Making bodies, reading and changing them, and pushing them.
#include "native/columns.hpp"

namespace scree::python {
namespace {

constexpr auto mass_fields = [](auto& body, auto& field) {
  field("mass", body.mass);
  field("centre_of_mass", body.centre_of_mass);
  field("inertia", body.inertia);
};

constexpr auto trait_fields = [](auto& body, auto& field) {
  field("shape", body.shape);
  field("motion", body.motion);
  schema::declare_properties(as_columns(field), body);
  field("particle", body.particle);
};

/// Refuses a stale handle, so that a call can do so before it changes anything.
std::vector<BodyId> live_bodies(const World& world, const Arguments& in) {
  return map_column<BodyId>(in, "body", [&](BodyId body) {
    static_cast<void>(world.motion(body));
    return body;
  });
}

/// A material that is named and in the table supplies the coefficients. Those that are given must then be read again.
bool take_from_table(const World& world, const Arguments& in, Material& material) {
  const std::optional<Material> defined = world.find_material(material.id);
  if (!defined || !in.has("material")) return false;
  material = *defined;
  return true;
}

void add_body(World& world, const Arguments& in, Results& out) {
  auto definitions = in.read<BodyDefinition>(declared_fields);
  bool any_from_table = false;
  for (BodyDefinition& body : definitions) any_from_table |= take_from_table(world, in, body.material);
  if (any_from_table) in.read_into(definitions, declared_fields);
  out.column("body", world.add_bodies(definitions));
}

void remove_body(World& world, const Arguments& in, Results&) { world.remove_bodies(in.column<BodyId>("body")); }

void bodies(World& world, const Arguments&, Results& out) { out.column("body", world.bodies()); }

/// One of the world's readers, for each body.
template <auto reader>
void get(World& world, const Arguments& in, Results& out) {
  out.column("value", map_column<BodyId>(in, "body", [&](BodyId body) { return (world.*reader)(body); }));
}

void mass(World& world, const Arguments& in, Results& out) {
  out.column("value", map_column<BodyId>(in, "body", [&](BodyId body) { return world.mass_properties(body).mass; }));
}

std::vector<BodyState> states_of(const World& world, std::span<const BodyId> bodies) {
  std::vector<BodyState> states(bodies.size());
  world.read_states(bodies, states);
  return states;
}

void state(World& world, const Arguments& in, Results& out) {
  out.write(states_of(world, in.column<BodyId>("body")), declared_fields);
}

void set_state(World& world, const Arguments& in, Results&) {
  const auto bodies = in.column<BodyId>("body");
  std::vector<BodyState> states = states_of(world, bodies);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (world.target_pose(bodies[i]) || has_trajectory(world, bodies[i]))
      states[i].velocity = states[i].angular_velocity = {};
  }
  in.read_into(states, declared_fields);
  world.set_states(bodies, states);
}

void point_velocity(World& world, const Arguments& in, Results& out) {
  const auto bodies = in.column<BodyId>("body");
  const auto points = in.column<Position>("point");
  std::vector<Vec3> velocities(bodies.size());
  for_each_row(bodies.size(), [&](std::size_t i) { velocities[i] = world.point_velocity(bodies[i], points[i]); });
  out.column("value", velocities);
}

void bounds(World& world, const Arguments& in, Results& out) {
  out.write(map_column<BodyId>(in, "body", [&](BodyId body) { return world.bounds(body); }),
            [](const WorldBox& box, auto& field) {
              field("low", box.low);
              field("high", box.high);
            });
}

constexpr auto pose_fields = [](auto& pose, auto& field) {
  field("position", pose.position);
  field("orientation", pose.orientation);
};

void set_target_pose(World& world, const Arguments& in, Results&) {
  std::vector<TargetPose> poses = map_column<BodyId>(in, "body", [&](BodyId body) {
    return world.target_pose(body).value_or(TargetPose{world.position(body), world.orientation(body)});
  });
  in.read_into(poses, pose_fields);
  world.set_target_poses(in.column<BodyId>("body"), poses);
}

void target_pose(World& world, const Arguments& in, Results& out) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr TargetPose no_target{{nan, nan, nan}, {nan, nan, nan, nan}};
  out.write(map_column<BodyId>(in, "body", [&](BodyId body) { return world.target_pose(body).value_or(no_target); }),
            pose_fields);
}

struct Properties {
  BodyDefinition traits;
  MassProperties mass;
};

std::vector<Properties> all_properties(const World& world, const Arguments& in) {
  return map_column<BodyId>(in, "body", [&](BodyId body) {
    return Properties{world.properties(body), world.mass_properties(body)};
  });
}

void properties(World& world, const Arguments& in, Results& out) {
  out.write(all_properties(world, in), [](const Properties& body, auto& field) {
    trait_fields(body.traits, field);
    mass_fields(body.mass, field);
  });
}

/// Sets only what differs, since most setters wake the body.
void set_traits(World& world, BodyId body, const BodyDefinition& to) {
  BodyDefinition from = world.properties(body);
  // In this order a body is never a dynamic plane on the way.
  if (to.motion != from.motion && to.motion != Motion::Dynamic) world.set_motion(body, to.motion);
  if (to.shape != from.shape) world.set_shape(body, to.shape);
  if (to.motion != from.motion && to.motion == Motion::Dynamic) world.set_motion(body, to.motion);
  world.set_user_data(body, to.user_data);
  from.user_data = to.user_data;
  bool differs = false;
  schema::declare_properties([&](const schema::Field&, const auto& a, const auto& b) { differs |= a != b; }, from, to);
  if (differs) world.set_properties(body, to);
}

/// A new mass with no new inertia scales the old one.
void set_mass(World& world, BodyId body, const BodyDefinition& to) {
  if (!to.mass && !to.centre_of_mass && !to.inertia) return;
  const MassProperties from = world.mass_properties(body);
  // A plane has no mass. That may be given back as it was read, though it could not be set.
  if (from.mass == 0 && to.mass.value_or(0) == 0 && to.inertia.value_or(from.inertia) == from.inertia &&
      to.centre_of_mass.value_or(from.centre_of_mass) == from.centre_of_mass)
    return;
  const float k = to.mass && from.mass > 0 ? *to.mass / from.mass : 1;
  const auto& [xx, yy, zz, xy, xz, yz] = from.inertia;
  world.set_mass_properties(body, {to.mass.value_or(from.mass), to.centre_of_mass.value_or(from.centre_of_mass),
                                   to.inertia.value_or(InertiaTensor{k * xx, k * yy, k * zz, k * xy, k * xz, k * yz})});
}

/// The world's setters take one body each, so after a bad value the bodies before it are put back.
void set_properties(World& world, const Arguments& in, Results&) {
  const auto bodies = in.column<BodyId>("body");
  const std::vector<Properties> before = all_properties(world, in);
  const std::vector<BodyState> states = states_of(world, bodies);
  Arguments::Reader field(in);
  std::size_t begun = 0;
  try {
    for_each_row(bodies.size(), [&](std::size_t i) {
      BodyDefinition wanted = before[i].traits;
      field.start(begun++);
      trait_fields(wanted, field);
      if (take_from_table(world, in, wanted.material)) {
        field.start(i);
        trait_fields(wanted, field);
      }
      mass_fields(wanted, field);
      set_traits(world, bodies[i], wanted);
      set_mass(world, bodies[i], wanted);
    });
  } catch (const Error&) {
    for (std::size_t i = 0; i < begun; ++i) {
      const MassProperties& old = before[i].mass;
      set_traits(world, bodies[i], before[i].traits);
      const MassProperties now = world.mass_properties(bodies[i]);
      const bool same = now.mass == old.mass && now.centre_of_mass == old.centre_of_mass && now.inertia == old.inertia;
      if (!same && old.mass > 0 && (old.inertia.xx > 0 || before[i].traits.particle)) {
        world.set_mass_properties(bodies[i], old);
      }
      if (world.state(bodies[i]) != states[i]) world.set_state(bodies[i], states[i]);
    }
    throw;
  }
}

void wake(World& world, const Arguments& in, Results&) {
  for (const BodyId body : live_bodies(world, in)) world.wake(body);
}

void put_to_sleep(World& world, const Arguments& in, Results&) { world.put_to_sleep(in.column<BodyId>("body")); }

template <auto at_centres>
void turn(World& world, const Arguments& in, Results&) {
  (world.*at_centres)(in.column<BodyId>("body"), in.column<Vec3>(in.has("torque") ? "torque" : "impulse"));
}

template <auto at_centres, auto at_point>
void push(World& world, const Arguments& in, Results&) {
  const auto pushes = in.column<Vec3>(in.has("force") ? "force" : "impulse");
  if (!in.has("point")) return (world.*at_centres)(in.column<BodyId>("body"), pushes);
  const auto bodies = live_bodies(world, in);
  const auto points = in.column<Position>("point");
  for_each_row(bodies.size(), [&](std::size_t i) { (world.*at_point)(bodies[i], pushes[i], points[i]); });
}

constexpr auto lasting_fields = [](auto& lasting, auto& field) {
  load_fields(lasting, field);
  field("tangential", lasting.tangential);
};

void named_forces(World& world, const Arguments& in, Results& out) {
  const BodyId body = in.column<BodyId>("body").at(0);
  const std::vector<std::string> names = force_names(world, body);
  std::vector<LastingForce> forces(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) forces[i] = find_force(world, body, names[i]).value_or(LastingForce{});
  out.texts("name", names);
  out.write(forces, lasting_fields);
}

void set_named_force(World& world, const Arguments& in, Results&) {
  const auto bodies = live_bodies(world, in);
  const auto forces = in.read<LastingForce>(lasting_fields);
  for (std::size_t i = 0; i < bodies.size(); ++i) set_force(world, bodies[i], in.bytes("name"), forces[i]);
}

void remove_named_force(World& world, const Arguments& in, Results&) {
  for (const BodyId body : live_bodies(world, in)) remove_force(world, body, in.bytes("name"));
}

void set_pair_enabled(World& world, const Arguments& in, Results&) {
  const auto a = in.column<BodyId>("a");
  const auto b = in.column<BodyId>("b");
  const auto enabled = in.column<std::uint8_t>("enabled");
  for_each_row(a.size(), [&](std::size_t i) { static_cast<void>(world.is_pair_enabled(a[i], b[i])); });
  for_each_row(a.size(), [&](std::size_t i) { world.set_pair_enabled(a[i], b[i], enabled[i] != 0); });
}

void is_pair_enabled(World& world, const Arguments& in, Results& out) {
  const auto a = in.column<BodyId>("a");
  const auto b = in.column<BodyId>("b");
  std::vector<bool> enabled(a.size());
  for_each_row(a.size(), [&](std::size_t i) { enabled[i] = world.is_pair_enabled(a[i], b[i]); });
  out.column("value", enabled);
}

void define_material(World& world, const Arguments& in, Results&) {
  world.define_material(in.read<Material>(declared_fields).at(0));
}

void materials(World& world, const Arguments&, Results& out) { out.write(world.materials(), declared_fields); }

void pair_material(World& world, const Arguments& in, Results& out) {
  const auto found = world.pair_material(in.column<std::uint32_t>("a").at(0), in.column<std::uint32_t>("b").at(0));
  out.write(found ? std::vector{*found} : std::vector<Material>(), declared_fields);
}

void set_pair_material(World& world, const Arguments& in, Results&) {
  const auto material = in.has("friction") ? std::optional(in.read<Material>(declared_fields).at(0)) : std::nullopt;
  world.set_pair_material(in.column<std::uint32_t>("a").at(0), in.column<std::uint32_t>("b").at(0), material);
}

}  // namespace

Calls body_calls() {
  return {{"add_body", add_body},
          {"remove_body", remove_body},
          {"bodies", bodies},
          {"contains", get<&World::contains>},
          {"position", get<&World::position>},
          {"orientation", get<&World::orientation>},
          {"velocity", get<&World::velocity>},
          {"angular_velocity", get<&World::angular_velocity>},
          {"is_awake", get<&World::is_awake>},
          {"is_enabled", get<&World::is_enabled>},
          {"point_velocity", point_velocity},
          {"bounds", bounds},
          {"set_target_pose", set_target_pose},
          {"target_pose", target_pose},
          {"put_to_sleep", put_to_sleep},
          {"named_forces", named_forces},
          {"is_pair_enabled", is_pair_enabled},
          {"define_material", define_material},
          {"materials", materials},
          {"pair_material", pair_material},
          {"mass", mass},
          {"state", state},
          {"set_state", set_state},
          {"properties", properties},
          {"set_properties", set_properties},
          {"wake", wake},
          {"apply_force", push<&World::apply_forces, &World::apply_force_at>},
          {"apply_impulse", push<&World::apply_impulses, &World::apply_impulse_at>},
          {"apply_torque", turn<&World::apply_torques>},
          {"apply_angular_impulse", turn<&World::apply_angular_impulses>},
          {"set_force", set_named_force},
          {"remove_force", remove_named_force},
          {"set_pair_enabled", set_pair_enabled},
          {"set_pair_material", set_pair_material}};
}

}  // namespace scree::python
