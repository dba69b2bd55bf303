// Bodies by the index in their handles, and what is set for pairs of them.
#include <algorithm>

#include "base/math/algebra.hpp"
#include "model/bodies/body_values.hpp"
#include "model/schema/checks.hpp"
#include "state/checkpoint/sections.hpp"
#include "step/body_editor.hpp"

namespace scree::checkpoint {
namespace {

using SlotPair = std::array<Slot, 2>;

ShapeId shape_of(ShapeTable& shapes, const SavedBody& saved) {
  const BodyDefinition& body = saved.definition;
  if (saved.shape == no_index) {
    if (!body.particle || body.sensor || body.motion == Motion::Kinematic) check::fail("shape", "must be given");
    return shapes.point();
  }
  const std::uint32_t generation = saved.shape < shapes.entries().size() ? shapes.entries()[saved.shape].generation : 0;
  return check::shape_for(shapes, {saved.shape, generation}, body.motion);
}

/// A body that is not dynamic may have any mass at all, but must then pass `can_move` to become so.
Mass mass_of(const SavedBody& saved) {
  const auto invert = [](float inverse) {
    if (!(inverse >= 0)) check::fail("inverse_moments", "must not be negative, got " + check::text_of(inverse));
    return inverse_or_zero(inverse);
  };
  if (!(saved.mass >= 0)) check::fail("mass", "must not be negative, got " + check::text_of(saved.mass));
  check::rotation("principal_axes", saved.principal_axes);
  const Vec3& inverse = saved.inverse_moments;
  if (saved.definition.particle && (inverse != Vec3{} || saved.centre_of_mass != Vec3{}))
    check::fail("inverse_moments", "a particle has neither an inertia nor a centre of its own");
  return {saved.mass,
          check::finite("centre_of_mass", saved.centre_of_mass),
          {{invert(inverse.x), invert(inverse.y), invert(inverse.z)}, saved.principal_axes}};
}

}  // namespace

SavedBody describe_body(const WorldState& state, Slot slot) {
  const Bodies& bodies = state.bodies;
  const BodyIndex index = bodies.slots[slot].index;
  const Pose& pose = bodies.poses[index];
  const Inertia& inertia = bodies.inertias[index];
  const Load& load = bodies.loads[index];
  SavedBody saved{.shape = bodies.has_no_shape(index) ? no_index : state.shapes.id_of(pose.shape).index,
                  .definition = definition_of(bodies, index),
                  .mass = bodies.slots[slot].mass,
                  .centre_of_mass = pose.centre,
                  .principal_axes = inertia.axes,
                  .inverse_moments = inertia.inverse_moments,
                  .force = load.force,
                  .torque = load.torque,
                  .target = state.targets.find(bodies, slot),
                  .holds_force = bodies.traits[index].has(Traits::Wall)};
  if (const Progress* const progress = state.trajectories.find(slot)) {
    const std::span<const Keyframe> keyframes = state.trajectories.keyframes_of(slot);
    saved.trajectory = {progress->trajectory, {keyframes.begin(), keyframes.end()}, progress->start, progress->time};
  }
  state.forces.for_each_name(slot, [&](std::string_view name) {
    saved.lasting_forces.push_back({std::string(name), *state.forces.find(slot, name)});
  });
  std::ranges::reverse(saved.lasting_forces);
  return saved;
}

Slot add_body(World& world, SavedBody saved) {
  WorldState& state = world_state(world);
  BodyDefinition& body = saved.definition;
  check::properties(body);
  body.shape = shape_of(state.shapes, saved);
  const Mass mass = mass_of(saved);
  // A particle with no shape is static only after it has been set aside, and is then in no tree.
  const bool is_static_shapeless = saved.shape == no_index && body.motion == Motion::Static;
  if (is_static_shapeless) body.motion = Motion::Dynamic;
  check::can_move(state.shapes[body.shape.index], mass, body.motion, body.particle);

  BodyEditor editor(state);
  editor.reserve(1, body.motion == Motion::Static ? 1 : 0);
  editor.reserve_for(body, 1);
  const Slot slot = editor.add(body, mass).index;
  Bodies& bodies = state.bodies;
  if (is_static_shapeless) bodies.traits.edit(bodies.slots[slot].index).set(Traits::Static, true);
  editor.resume(slot, saved.inverse_moments, saved.force, saved.torque);
  if (saved.target) world.set_target_pose(bodies.id_of(slot), saved.target->position, saved.target->orientation);
  if (const std::optional<SavedTrajectory>& led = saved.trajectory)
    resume_trajectory(world, bodies.id_of(slot), {led->trajectory, led->start, led->time}, led->keyframes);
  if (saved.holds_force) editor.mark_as_wall(slot);
  for (const SavedForce& lasting : saved.lasting_forces)
    set_force(world, bodies.id_of(slot), lasting.name, lasting.force);
  return slot;
}

void write_bodies(Encoder& out, const WorldState& state) {
  const Bodies& bodies = state.bodies;
  std::vector<SlotPair> switched_off;
  out.count(bodies.slots.size());
  for (Slot slot = 0; slot < bodies.slots.size(); ++slot) {
    out(bodies.slots[slot].generation);
    if (bodies.slots[slot].index == none) continue;
    out(describe_body(state, slot));
    bodies.filters.for_each_switched_off(slot, [&](Slot other) {
      if (slot < other) switched_off.push_back({slot, other});
    });
  }
  std::vector<Slot> free_slots;
  for (Slot slot = bodies.first_free; slot != none; slot = bodies.slots[slot].next) free_slots.push_back(slot);
  std::ranges::sort(switched_off);
  out(free_slots, switched_off);
  write_material_pairs(out, bodies.overrides);
}

void write_material_pairs(Encoder& out, const SurfaceOverrides& overrides) {
  const std::vector<KeyedMaterials::Item> pairs = overrides.pairs();
  out.count(pairs.size());
  for (const auto& [ids, material] : pairs)
    out(SavedMaterialPair{{static_cast<std::uint32_t>(ids >> 32U), static_cast<std::uint32_t>(ids)}, material});
}

void read_bodies(Decoder& in, World& world) {
  Bodies& bodies = world_state(world).bodies;
  SpareIndices spare;
  in.each("bodies", [&](std::size_t) {
    const auto generation = in.read<std::uint32_t>();
    const bool exists = generation % 2 == 1;
    // No index is free yet, so either takes the next.
    exists ? static_cast<void>(add_body(world, in.read<SavedBody>())) : bodies.slots.push_back({});
    bodies.slots.edit(bodies.slots.size() - 1).generation = generation;
    spare.add(!exists);
  });
  Slot* link = &bodies.first_free;
  for (const Slot slot : spare.read_free_list(in, "free_bodies")) link = &bodies.slots.edit(*link = slot).next;

  in.each("disabled_pairs", [&](std::size_t) {
    const auto [a, b] = in.read<SlotPair>();
    index_at(bodies, a);
    index_at(bodies, b);
    world.set_pair_enabled(bodies.id_of(a), bodies.id_of(b), false);
  });
  read_material_pairs(in, bodies.overrides);
}

void read_material_pairs(Decoder& in, SurfaceOverrides& overrides) {
  in.each("material_pairs", [&](std::size_t) {
    const auto [ids, material] = in.read<SavedMaterialPair>();
    if (ids[0] == 0 && ids[1] == 0) check::fail("ids", "must not both be 0");
    overrides.set_pair(ids[0], ids[1], schema::checked(material));
  });
}

}  // namespace scree::checkpoint
