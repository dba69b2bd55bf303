#include "ranks/ghosts.hpp"

#include <algorithm>
#include <unordered_map>

#include "ranks/migration_packet.hpp"
#include "ranks/scan.hpp"
#include "step/body_editor.hpp"

namespace scree::distributed {
namespace {

/// All that a step reads of a body.
struct Ghost {
  Pose pose;
  Velocity velocity;
  Inertia inertia;
  Load load;
  Surface surface;
  SurfaceOverride surface_override;
  CollisionFilter filter;
  Traits traits;
  float mass = 0;
  ShapeId shape;  ///< as the user knows it; none for a particle
  GlobalId id = 0;
  std::uint64_t user_data = 0;
};

Ghost ghost_of(const RankState& state, Slot slot) {
  const Bodies& bodies = state.bodies;
  const BodyIndex index = bodies.slots[slot].index;
  return {bodies.poses[index],     bodies.velocities[index],
          bodies.inertias[index],  bodies.loads[index],
          bodies.surfaces[index],  bodies.overrides.of(slot),
          bodies.filters.of(slot), bodies.traits[index],
          bodies.slots[slot].mass, state.local.shapes.id_of(bodies.poses[index].shape),
          state.ids[slot].id,      bodies.slots[slot].user_data};
}

/// Whether `overwrite` is all that it takes to make this body the ghost.
bool fits(const RankState& state, Slot slot, const Ghost& ghost) {
  const Bodies& bodies = state.bodies;
  const BodyIndex index = bodies.slots[slot].index;
  return state.ids[slot].tenure == Tenure::Ghost && bodies.poses[index].shape == ghost.pose.shape &&
         bodies.traits[index].has(Traits::Sensor) == ghost.traits.has(Traits::Sensor) &&
         bodies.filters.of(slot) == ghost.filter && bodies.overrides.of(slot) == ghost.surface_override;
}

/// Finds or makes a body for the ghost, with its shape, filter and surface override.
Slot place_for(RankState& state, const Ghost& ghost) {
  BodyEditor editor(state.local);
  if (const Slot slot = state.ids.find(ghost.id); slot != none) {
    if (state.ids[slot].tenure != Tenure::Ghost) check::fail(title_of(ghost.id), "is on two ranks");
    if (fits(state, slot, ghost)) return slot;
    editor.remove(slot);
  }
  ShapeTable& shapes = state.local.shapes;
  if (!shapes.contains(ghost.shape)) check::fail(title_of(ghost.id), "has a shape that a neighbouring rank lacks");
  const BodyDefinition definition{.shape = shapes.solid_form(ghost.shape),
                                  .material = ghost.surface_override.material,
                                  .filter = ghost.filter,
                                  .surface_velocity = ghost.surface_override.velocity,
                                  .sensor = ghost.traits.has(Traits::Sensor)};
  editor.reserve(1, 0);
  editor.reserve_for(definition, 1);
  const Slot slot = editor.add(definition, {}).index;
  state.ids.enrol_ghost(slot, ghost.id);
  return slot;
}

/// The body must be awake.
void overwrite(Bodies& bodies, Slot slot, Ghost ghost) {
  const BodyIndex index = bodies.slots[slot].index;
  ghost.pose.slot = slot;
  ghost.pose.shape = bodies.poses[index].shape;
  ghost.surface.reshaped_at = bodies.surfaces[index].reshaped_at;
  bodies.poses.edit(index) = ghost.pose;
  bodies.velocities.edit(index) = ghost.velocity;
  bodies.inertias.edit(index) = ghost.inertia;
  bodies.loads.edit(index) = ghost.load;
  bodies.surfaces.edit(index) = ghost.surface;
  bodies.traits.edit(index) = ghost.traits;
  bodies.demands.edit(index) = {};
  bodies.slots.edit(slot).mass = ghost.mass;
  bodies.slots.edit(slot).user_data = ghost.user_data;
}

}  // namespace

void Ghosts::choose(Neighbour& receiver, const RankBounds& bounds, std::span<const float> reaches) {
  const Bodies& bodies = state_.bodies;
  std::erase_if(receiver.bodies, [&](BodyId body) {
    return !bodies.contains(body) || !bodies.is_enabled(bodies.slots[body.index].index);
  });
  std::vector<bool> is_chosen(bodies.slots.size());
  for (const BodyId body : receiver.bodies) is_chosen[body.index] = true;

  const auto consider = [&](BodyIndex index, std::vector<BodyId>& found) {
    const Pose& pose = bodies.poses[index];
    if (reaches[index] >= 0 && bounds.overlaps(Region::around(pose.origin, reaches[index]), bodies.space) &&
        !is_chosen[pose.slot])
      found.push_back(bodies.id_of(pose.slot));
  };
  Team& team = state_.team;
  for (const auto& found : scan_bodies<std::vector<BodyId>>(team, "choose ghosts", reaches.size(), consider))
    receiver.bodies.insert(receiver.bodies.end(), found.begin(), found.end());
}

void Ghosts::send(const Neighbour& receiver, bool with_history) {
  std::vector<Slot> slots;
  slots.reserve(receiver.bodies.size());
  for (const BodyId body : receiver.bodies) {
    // No rank can tell that an island across a rank boundary is at rest, so it stays awake.
    state_.local.resting.wake(body.index);
    slots.push_back(body.index);
  }
  std::vector<Ghost> ghosts(slots.size());
  for_each_listed(state_.team, "pack ghosts", slots.size(),
                  [&](std::size_t i) { ghosts[i] = ghost_of(state_, slots[i]); });
  group_.send(receiver.rank, Tag::Ghosts, ghosts);
  if (with_history)
    group_.send(receiver.rank, Tag::History,
                encode([&](checkpoint::Encoder& out) { state_.history.write(out, slots); }));
}

Neighbour Ghosts::receive(int owner, bool with_history) {
  Bodies& bodies = state_.bodies;
  const std::vector<Ghost> ghosts = group_.receive<Ghost>(owner, Tag::Ghosts);
  Neighbour neighbour{owner, std::vector<BodyId>(ghosts.size())};
  const auto take = [&](std::size_t i, Slot slot) {
    overwrite(bodies, slot, ghosts[i]);
    neighbour.bodies[i] = bodies.id_of(slot);
  };
  // Most were here in the last step. The others change the body indices, so they are taken one at a time.
  for_each_listed(state_.team, "unpack ghosts", ghosts.size(), [&](std::size_t i) {
    const Slot slot = state_.ids.find(ghosts[i].id);
    if (slot != none && bodies.is_awake(bodies.slots[slot].index) && fits(state_, slot, ghosts[i])) take(i, slot);
  });
  for (std::size_t i = 0; i < ghosts.size(); ++i) {
    if (neighbour.bodies[i] != BodyId{}) continue;
    const Slot slot = place_for(state_, ghosts[i]);
    state_.local.resting.wake(slot);
    take(i, slot);
  }
  if (with_history)
    decode(group_.receive<std::byte>(owner, Tag::History), [&](checkpoint::Decoder& in) { state_.history.read(in); });
  return neighbour;
}

void Ghosts::remove_unwanted(std::span<const Neighbour> earlier) {
  std::vector<bool> is_wanted(state_.bodies.slots.size());
  for (const Neighbour& owner : halo_.owners) {
    for (const BodyId body : owner.bodies) {
      if (is_wanted[body.index]) check::fail(title_of(state_.ids[body.index].id), "is on two ranks");
      is_wanted[body.index] = true;
    }
  }
  for (const Neighbour& owner : earlier) {
    for (const BodyId body : owner.bodies) {
      if (state_.bodies.contains(body) && !is_wanted[body.index]) BodyEditor(state_.local).remove(body.index);
    }
  }
}

void Ghosts::exchange(std::span<const StepSummary> summaries, std::span<const float> reaches, bool afresh) {
  const double allowance = 0.25 * state_.local.settings.length_scale;
  const int rank = group_.rank();
  const auto are_neighbours = [&](int lower, int higher) {
    return summaries[lower].bounds.widened(allowance).overlaps(summaries[higher].bounds, state_.bodies.space);
  };

  std::vector<Neighbour> earlier = std::exchange(halo_.receivers, {});
  for (int lower = 0; lower < rank; ++lower) {
    if (!are_neighbours(lower, rank)) continue;
    const auto known = std::ranges::find(earlier, lower, &Neighbour::rank);
    const bool carries_on = !afresh && known != earlier.end();
    halo_.receivers.push_back(carries_on ? std::move(*known) : Neighbour{lower});
    choose(halo_.receivers.back(), summaries[lower].bounds.widened(carries_on ? 0 : allowance), reaches);
  }
  // Sending wakes bodies, which changes the body indices that `reaches` goes by.
  for (const Neighbour& receiver : halo_.receivers) send(receiver, summaries[rank].has_history);

  earlier = std::exchange(halo_.owners, {});
  for (int higher = rank + 1; higher < group_.size(); ++higher) {
    if (are_neighbours(rank, higher)) halo_.owners.push_back(receive(higher, summaries[higher].has_history));
  }
  remove_unwanted(earlier);
}

std::vector<ContactLoad> Ghosts::contact_loads(std::span<const BodyId> own) {
  struct GhostLoad {
    GlobalId id = 0;
    ContactLoad load;
  };
  for (const Neighbour& owner : halo_.owners) {
    std::vector<GhostLoad> loads;
    for (const BodyId body : owner.bodies) {
      if (state_.bodies.contains(body)) loads.push_back({state_.ids[body.index].id, contact_load(state_.world, body)});
    }
    group_.send(owner.rank, Tag::Loads, loads);
  }
  const auto add = [](ContactLoad& sum, const ContactLoad& more) {
    sum = {sum.force + more.force, sum.torque + more.torque};
  };
  std::unordered_map<GlobalId, ContactLoad> elsewhere;
  for (const Neighbour& receiver : halo_.receivers) {
    for (const GhostLoad& theirs : group_.receive<GhostLoad>(receiver.rank, Tag::Loads))
      add(elsewhere[theirs.id], theirs.load);
  }
  std::vector<ContactLoad> loads(own.size());
  check_each("bodies", own.size(), [&](std::size_t i) {
    loads[i] = contact_load(state_.world, own[i]);
    if (const auto more = elsewhere.find(state_.ids[own[i].index].id); more != elsewhere.end())
      add(loads[i], more->second);
  });
  return loads;
}

}  // namespace scree::distributed
