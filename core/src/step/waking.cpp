#include "step/waking.hpp"

#include <algorithm>

#include "collision/narrowphase/surfaces.hpp"
#include "model/bodies/images.hpp"
#include "step/reports/shape_overlap.hpp"

namespace scree {
namespace {

/// Calls found(a's part, b's part) for the pieces that may collide and are near enough for a contact, while it returns
/// true. A custom shape may throw.
template <class Found>
void find_touching(const BodyParts& parts, float length_scale, BodyIndex a, BodyIndex b, const Found& found) {
  const Bodies& bodies = parts.bodies;
  const auto is_present = [&](BodyIndex index) { return !bodies.is_shapeless(index) && bodies.is_enabled(index); };
  if (!is_present(a) || !is_present(b) || !bodies.may_collide(a, b)) return;
  const double margin = Tolerances::standing_margin(
      Tolerances{.length_scale = length_scale}.size(bodies.poses[a].bounding_radius, bodies.poses[b].bounding_radius));
  const auto limit_for = [&](PiecePair pieces) {
    return parts.collide(parts.of_piece(a, pieces.a), parts.of_piece(b, pieces.b)) ? std::optional(margin)
                                                                                   : std::nullopt;
  };
  const auto take = [&](PiecePair pieces, double /*time*/) {
    return found(parts.of_piece(a, pieces.a), parts.of_piece(b, pieces.b));
  };
  OverlapSearch{bodies, parts.shapes, margin / 16, limit_for, take}.find_near(a, b, margin);
}

bool either_has_ids(const Bodies& bodies, BodyIndex a, BodyIndex b) {
  return bodies.traits[a].has(Traits::Overridden) || bodies.traits[b].has(Traits::Overridden);
}

/// An awake body that is not even slow has no sleep timer to reset.
bool is_at_rest(const Bodies& bodies, BodyIndex index) {
  return bodies.is_asleep(index) || (bodies.is_awake(index) && bodies.velocities[index].rest_time != 0);
}

}  // namespace

bool may_touch(const Bodies& bodies, const ShapeTable& shapes, float length_scale, BodyIndex a, BodyIndex b) noexcept
    try {
  if (bodies.traits[a].has(Traits::Fixed) && bodies.traits[b].has(Traits::Fixed)) return false;
  bool touches = false;
  find_touching({bodies, shapes}, length_scale, a, b, [&](const BodyPart&, const BodyPart&) {
    touches = true;
    return false;
  });
  return touches;
} catch (...) {
  return true;  // The step will meet the same fault, and can report it.
}

void MaterialsAtRest::update(WorldState& state, Team& team) {
  const Bodies& bodies = state.bodies;
  const std::tuple now(state.step_number, bodies.edits, bodies.transitions);
  if (listed_at_ == now) return;
  listed_at_.reset();
  entries_.clear();
  if (bodies.ever_seen.has(Traits::Overridden)) {
    const bool any_sleeps = !state.resting.sleepers().empty();
    if (any_sleeps) team.run([&] { state.resting.tidy(&team); });
    for (BodyIndex index = 0; index < (any_sleeps ? bodies.first_shapeless() : bodies.awake_count); ++index) {
      if (!bodies.is_awake(index) && !bodies.is_asleep(index)) continue;
      add_contacts_of(index, state);
      // A kinematic body keeps no contact with a sleeper, and a checkpoint from another release brings none at all.
      if (bodies.is_awake(index) ? bodies.traits[index].has(Traits::Kinematic) : bodies.contacts[index].count == 0)
        add_neighbours_of(index, state);
    }
  }
  std::ranges::sort(entries_);
  entries_.resize(static_cast<std::size_t>(std::unique(entries_.begin(), entries_.end()) - entries_.begin()));
  slots_.reserve(entries_.size());
  listed_at_ = now;
}

void MaterialsAtRest::add(std::uint32_t a, std::uint32_t b, Slot body) {
  if (a != 0 || b != 0) entries_.push_back({std::min(a, b), std::max(a, b), body});
}

void MaterialsAtRest::add_contacts_of(BodyIndex owner, const WorldState& state) {
  const Bodies& bodies = state.bodies;
  const BodyParts parts{bodies, state.shapes};
  const ContactRange& range = bodies.contacts[owner];
  for (Contact contact : state.contacts.contacts_in(range)) {
    const BodyIndex partner = bodies.slots[contact.partner].index;
    if (!contact.touches() || partner == none || !either_has_ids(bodies, owner, partner)) continue;
    const Manifold* const manifold = contact.manifold != none ? &state.contacts.manifold_of(contact, range) : nullptr;
    // A kept contact does not say which body was A. That matters only between two meshes with materials.
    for (const auto& [first, second] : {std::pair(owner, partner), std::pair(partner, owner)}) {
      if (bodies.traits[second].has(Traits::Mesh) && !bodies.traits[first].has(Traits::Mesh | Traits::Compound))
        continue;
      contact.a = first;
      contact.b = second;
      const auto [a, b] = parts.of_contact(contact, manifold);
      for (const BodyIndex index : {owner, partner}) {
        if (is_at_rest(bodies, index)) add(parts.material(a).id, parts.material(b).id, bodies.poses[index].slot);
      }
      if (contact.mesh_material == 0) break;
    }
  }
}

void MaterialsAtRest::add_neighbours_of(BodyIndex index, const WorldState& state) {
  const Bodies& bodies = state.bodies;
  const BodyParts parts{bodies, state.shapes};
  const auto consider = [&](Slot slot) {
    const BodyIndex other = bodies.slots[slot].index;
    if (other == index || !either_has_ids(bodies, index, other)) return;
    const Slot sleeper = bodies.is_asleep(other) ? slot : bodies.poses[index].slot;
    find_touching(parts, state.settings.length_scale, index, other, [&](const BodyPart& a, const BodyPart& b) {
      add(parts.material(a).id, parts.material(b).id, sleeper);
      return true;
    });
  };
  const Bounds box = state.resting.bounds_of(index);
  for_each_overlap(bodies.space, state.resting.sleepers(), box, consider);
  if (bodies.is_asleep(index)) for_each_overlap(bodies.space, state.resting.statics(), box, consider);
}

void MaterialsAtRest::wake(std::uint32_t a, std::uint32_t b, WorldState& state) noexcept {
  const Entry first{std::min(a, b), std::max(a, b), 0};
  slots_.clear();
  for (const Entry* entry = std::ranges::lower_bound(entries_, first);
       entry != entries_.end() && entry->low_id == first.low_id && entry->high_id == first.high_id; ++entry) {
    if (state.bodies.is_asleep(state.bodies.slots[entry->body].index)) {
      slots_.push_back(entry->body);
    } else {
      state.resting.wake(entry->body);
    }
  }
  state.resting.wake_each(slots_);
}

}  // namespace scree
