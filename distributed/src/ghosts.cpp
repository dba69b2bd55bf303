#include "ghosts.hpp"

#include <algorithm>
#include <unordered_map>

#include "parcel.hpp"
#include "scan.hpp"

namespace scree::distributed {
namespace {

/// All that a step reads of a body.
struct Ghost {
  Pose pose;
  Velocity velocity;
  Inertia inertia;
  Load load;
  Surface surface;
  Finish finish;
  CollisionFilter filter;
  Traits traits;
  float mass = 0;
  ShapeId shape;  ///< as the user knows it; none for a particle
  GlobalId id = 0;
  std::uint64_t user_data = 0;
};

Ghost ghost_of(const Share& share, Slot slot) {
  const Bodies& bodies = share.bodies;
  const Row row = bodies.slots[slot].row;
  return {bodies.poses[row],       bodies.velocities[row],
          bodies.inertias[row],    bodies.loads[row],
          bodies.surfaces[row],    bodies.finishes.of(slot),
          bodies.filters.of(slot), bodies.traits[row],
          bodies.slots[slot].mass, share.simulation.shapes.id_of(bodies.poses[row].shape),
          share.roster[slot].id,   bodies.slots[slot].user_data};
}

/// The slot of a ghost that has the right shape and rare properties, if not yet the rest.
Slot place_for(Share& share, const Ghost& ghost) {
  const Bodies& bodies = share.bodies;
  BodyEditor editor(share.simulation);
  if (const Slot slot = share.roster.find(ghost.id); slot != none) {
    if (share.roster[slot].tenure != Tenure::Ghost) check::fail(title_of(ghost.id), "is on two ranks");
    const Row row = bodies.slots[slot].row;
    if (bodies.poses[row].shape == ghost.pose.shape &&
        bodies.traits[row].has(Traits::Sensor) == ghost.traits.has(Traits::Sensor) &&
        bodies.filters.of(slot) == ghost.filter && bodies.finishes.of(slot) == ghost.finish) {
      return slot;
    }
    editor.remove(slot);
  }
  ShapeTable& shapes = share.simulation.shapes;
  if (!shapes.contains(ghost.shape)) check::fail(title_of(ghost.id), "has a shape that a neighbouring rank lacks");
  const BodyDefinition definition{.shape = shapes.solid_form(ghost.shape),
                                  .material = ghost.finish.material,
                                  .filter = ghost.filter,
                                  .surface_velocity = ghost.finish.velocity,
                                  .sensor = ghost.traits.has(Traits::Sensor)};
  editor.reserve(1, 0);
  editor.reserve_for(definition, 1);
  const Slot slot = editor.add(definition, {}).index;
  share.roster.enrol_ghost(slot, ghost.id);
  return slot;
}

void overwrite(Share& share, Slot slot, Ghost ghost) {
  Bodies& bodies = share.bodies;
  const Row row = share.simulation.resting.wake(slot);
  ghost.pose.slot = slot;
  ghost.pose.shape = bodies.poses[row].shape;
  ghost.surface.reshaped_at = bodies.surfaces[row].reshaped_at;
  bodies.poses[row] = ghost.pose;
  bodies.velocities[row] = ghost.velocity;
  bodies.inertias[row] = ghost.inertia;
  bodies.loads[row] = ghost.load;
  bodies.surfaces[row] = ghost.surface;
  bodies.traits[row] = ghost.traits;
  bodies.slots[slot].mass = ghost.mass;
  bodies.slots[slot].user_data = ghost.user_data;
}

}  // namespace

void Ghosts::choose(Neighbour& borrower, const Territory& territory, std::span<const float> reaches) {
  const Bodies& bodies = share_.bodies;
  std::erase_if(borrower.bodies, [&](BodyId body) { return !bodies.contains(body); });
  std::vector<bool> is_chosen(bodies.slots.size());
  for (const BodyId body : borrower.bodies) is_chosen[body.index] = true;

  const auto consider = [&](Row row, std::vector<BodyId>& found) {
    const Pose& pose = bodies.poses[row];
    if (reaches[row] >= 0 && territory.overlaps(Region::around(pose.origin, reaches[row])) && !is_chosen[pose.slot])
      found.push_back(bodies.id_of(pose.slot));
  };
  Team& team = share_.simulation.team;
  for (const auto& found : scan_rows<std::vector<BodyId>>(team, "choose ghosts", reaches.size(), consider))
    borrower.bodies.insert(borrower.bodies.end(), found.begin(), found.end());
}

void Ghosts::send(const Neighbour& borrower, bool with_history) {
  std::vector<Ghost> ghosts;
  std::vector<Slot> slots;
  ghosts.reserve(borrower.bodies.size());
  for (const BodyId body : borrower.bodies) {
    // No rank can tell that an island across a border is at rest, so it stays awake.
    share_.simulation.resting.wake(body.index);
    ghosts.push_back(ghost_of(share_, body.index));
    slots.push_back(body.index);
  }
  channel_.send(borrower.rank, Tag::Ghosts, ghosts);
  channel_.traffic.ghosts += ghosts.size();
  if (with_history)
    channel_.send(borrower.rank, Tag::History,
                  encode([&](checkpoint::Encoder& out) { share_.history.write(out, slots); }));
}

Neighbour Ghosts::receive(int lender, bool with_history) {
  Neighbour neighbour{lender};
  for (const Ghost& ghost : channel_.receive<Ghost>(lender, Tag::Ghosts)) {
    const Slot slot = place_for(share_, ghost);
    overwrite(share_, slot, ghost);
    neighbour.bodies.push_back(share_.bodies.id_of(slot));
  }
  if (with_history)
    decode(channel_.receive<std::byte>(lender, Tag::History),
           [&](checkpoint::Decoder& in) { share_.history.read(in); });
  return neighbour;
}

void Ghosts::remove_unwanted(std::span<const Neighbour> earlier) {
  std::vector<bool> is_wanted(share_.bodies.slots.size());
  for (const Neighbour& lender : lenders_) {
    for (const BodyId body : lender.bodies) {
      if (is_wanted[body.index]) check::fail(title_of(share_.roster[body.index].id), "is on two ranks");
      is_wanted[body.index] = true;
    }
  }
  for (const Neighbour& lender : earlier) {
    for (const BodyId body : lender.bodies) {
      if (share_.bodies.contains(body) && !is_wanted[body.index]) BodyEditor(share_.simulation).remove(body.index);
    }
  }
}

void Ghosts::exchange(std::span<const Bulletin> bulletins, std::span<const float> reaches, bool afresh) {
  const double allowance = 0.25 * share_.simulation.settings.length_scale;
  const int rank = channel_.rank();
  const auto are_neighbours = [&](int lower, int higher) {
    return bulletins[lower].territory.widened(allowance).overlaps(bulletins[higher].territory);
  };

  std::vector<Neighbour> earlier = std::exchange(borrowers_, {});
  for (int lower = 0; lower < rank; ++lower) {
    if (!are_neighbours(lower, rank)) continue;
    const auto known = std::ranges::find(earlier, lower, &Neighbour::rank);
    const bool carries_on = !afresh && known != earlier.end();
    borrowers_.push_back(carries_on ? std::move(*known) : Neighbour{lower});
    choose(borrowers_.back(), bulletins[lower].territory.widened(carries_on ? 0 : allowance), reaches);
  }
  // Sending wakes bodies, which moves them from the rows that `reaches` is for.
  for (const Neighbour& borrower : borrowers_) send(borrower, bulletins[rank].has_history);

  earlier = std::exchange(lenders_, {});
  for (int higher = rank + 1; higher < channel_.size(); ++higher) {
    if (are_neighbours(rank, higher)) lenders_.push_back(receive(higher, bulletins[higher].has_history));
  }
  remove_unwanted(earlier);
}

std::vector<ContactLoad> Ghosts::contact_loads(std::span<const BodyId> own) {
  struct Borne {
    GlobalId id = 0;
    ContactLoad load;
  };
  for (const Neighbour& lender : lenders_) {
    std::vector<Borne> loads;
    for (const BodyId body : lender.bodies) {
      if (share_.bodies.contains(body))
        loads.push_back({share_.roster[body.index].id, contact_load(share_.world, body)});
    }
    channel_.send(lender.rank, Tag::Loads, loads);
  }
  const auto add = [](ContactLoad& sum, const ContactLoad& more) {
    sum = {sum.force + more.force, sum.torque + more.torque};
  };
  std::unordered_map<GlobalId, ContactLoad> elsewhere;
  for (const Neighbour& borrower : borrowers_) {
    for (const Borne& borne : channel_.receive<Borne>(borrower.rank, Tag::Loads)) add(elsewhere[borne.id], borne.load);
  }
  std::vector<ContactLoad> loads(own.size());
  check_each("bodies", own.size(), [&](std::size_t i) {
    loads[i] = contact_load(share_.world, own[i]);
    if (const auto more = elsewhere.find(share_.roster[own[i].index].id); more != elsewhere.end())
      add(loads[i], more->second);
  });
  return loads;
}

}  // namespace scree::distributed
