#include "ranks/history.hpp"

#include <algorithm>

#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/mesh_pairs.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "state/checkpoint/continued.hpp"

namespace scree::distributed {
namespace {

/// Exchanges A and B. `radius` is that of A's part.
void turn_round(Contact& contact, WideManifold& manifold, float radius) {
  const auto move_to_a = [&](Manifold::Point& point) {
    if (point.separation >= no_point) return;
    const float across = manifold.radius + point.separation + radius;
    point.position = unrotate(manifold.rotation, manifold.offset + point.position - manifold.normal * across);
  };
  move_to_a(manifold.first);
  if (contact.is_wide()) std::ranges::for_each(manifold.others, move_to_a);
  manifold.offset = -unrotate(manifold.rotation, manifold.offset);
  manifold.normal = -unrotate(manifold.rotation, manifold.normal);
  manifold.rotation = inverse(manifold.rotation);
  manifold.radius = radius;
  reverse_forces(contact);
}

/// Makes a contact what it would be if the slots of its bodies were in the other order.
void swap_slots(const Bodies& bodies, const ShapeTable& shapes, Slot lower, Slot higher, Contact& contact,
                WideManifold& manifold) {
  if (contact.kind == ContactKind::Balls) return;
  const auto part_of = [&](Slot slot, std::uint32_t number) -> const Part& {
    const auto& parts = shapes[bodies.poses[bodies.slots[slot].index].shape].shape.parts;
    return parts[number < parts.size() ? number : 0];
  };
  const Traits of_a = bodies.traits[bodies.slots[lower].index];
  const Traits of_b = bodies.traits[bodies.slots[higher].index];
  const std::uint32_t first = of_b.has(Traits::Mesh) ? manifold.parts : first_part(manifold.parts);
  const std::uint32_t second = of_b.has(Traits::Mesh) ? 0 : second_part(manifold.parts);
  const Part& a = part_of(lower, first);
  const Part& b = part_of(higher, second);
  if (!of_a.has(Traits::Mesh) && !of_b.has(Traits::Mesh)) manifold.parts = pack_parts(second, first);
  const auto a_leads = [&](bool has_lower_slot) {
    return a.kind == PartKind::Mesh || b.kind == PartKind::Mesh ? leads_with_mesh(a, of_a, b, of_b, has_lower_slot)
                                                                : leads(a, b, has_lower_slot);
  };
  if (a_leads(true) != a_leads(false)) turn_round(contact, manifold, a.radius);
}

}  // namespace

/// Whether a contact can warm-start the next step. `take` marks one as moved by making the owner its own partner.
bool History::is_live(BodyIndex owner, const Contact& contact) const {
  if (!contact.touches() || contact.partner == bodies_.poses[owner].slot || !ids_.knows(contact.partner)) return false;
  const auto is_new = [&](BodyIndex index) { return bodies_.surfaces[index].reshaped_at == step_number_; };
  return !bodies_.reshaped || !(is_new(owner) || is_new(bodies_.slots[contact.partner].index));
}

std::uint32_t History::shape_of(Slot slot) const { return bodies_.poses[bodies_.slots[slot].index].shape; }

WideManifold History::manifold_of(const Record& record) const {
  return record.contact.manifold == none ? WideManifold{} : manifolds_[record.contact.manifold];
}

void History::keep(Record record, const WideManifold& manifold) {
  record.contact.manifold =
      record.contact.kind == ContactKind::Balls ? none : static_cast<std::uint32_t>(manifolds_.size());
  if (record.contact.manifold != none) manifolds_.push_back(manifold);
  records_.push_back(record);
  is_sorted_ = false;
}

void History::add(BodyIndex owner, const Contact& contact, Slot holder) {
  const Slot other = holder == contact.partner ? bodies_.poses[owner].slot : contact.partner;
  Record record{contact, ids_[holder].id, ids_[other].id, {shape_of(holder), shape_of(other)}};
  WideManifold manifold = contacts_.copy_of_manifold(contact, bodies_.contacts[owner]);
  if (contact.kind == ContactKind::Balls && holder == contact.partner) reverse_forces(record.contact);
  if (other < holder) swap_slots(bodies_, shapes_, other, holder, record.contact, manifold);
  keep(record, manifold);
}

void History::take(const std::vector<bool>& leaving) {
  std::vector<bool> is_affected = leaving;
  for (Slot slot = 0; slot < is_affected.size(); ++slot) {
    if (ids_.knows(slot) && ids_[slot].tenure == Tenure::Ghost) is_affected[slot] = true;
  }
  for (BodyIndex index = 0; index < bodies_.size(); ++index) {
    const Slot slot = bodies_.poses[index].slot;
    for (Contact& contact : contacts_.edit(bodies_.contacts[index])) {
      if (!is_affected[slot] && !is_affected[contact.partner]) continue;
      if (is_live(index, contact)) add(index, contact, ids_.owns(index) ? slot : contact.partner);
      contact.partner = slot;
    }
  }
}

void History::copy_all() {
  for (BodyIndex index = 0; index < bodies_.size(); ++index) {
    for (const Contact& contact : contacts_.contacts_in(bodies_.contacts[index])) {
      if (is_live(index, contact)) add(index, contact, ids_.owns(index) ? bodies_.poses[index].slot : contact.partner);
    }
  }
}

// A mesh's contacts are looked up in the order in which they were made, so the sort is stable.
void History::sort_by_holder() {
  if (!std::exchange(is_sorted_, true)) std::ranges::stable_sort(records_, {}, &Record::holder);
}

std::span<History::Record> History::held_by(Slot holder) {
  sort_by_holder();
  // Clang 14 cannot compile libstdc++'s subrange, which equal_range returns.
  const auto id = ids_[holder].id;
  return {std::ranges::lower_bound(records_, id, {}, &Record::holder),
          std::ranges::upper_bound(records_, id, {}, &Record::holder)};
}

void History::write(checkpoint::Encoder& out, std::span<const Slot> holders) {
  std::vector<const Record*> chosen;
  for (const Slot holder : holders) {
    for (const Record& record : held_by(holder)) chosen.push_back(&record);
  }
  out.count(chosen.size());
  for (const Record* record : chosen) {
    out(record->holder, record->other, record->shapes);
    const WideManifold manifold = manifold_of(*record);
    checkpoint::visit_contact(record->contact, manifold, [&](const auto& field) { out(field); });
  }
}

void History::read(checkpoint::Decoder& in) {
  in.each("contacts", [&](std::size_t) {
    Record record{
        .holder = in.read<GlobalId>(), .other = in.read<GlobalId>(), .shapes = in.read<decltype(Record::shapes)>()};
    WideManifold manifold;
    checkpoint::read_contact(in, record.contact, manifold);
    keep(record, manifold);
  });
}

void History::forget_held_by(std::span<const Slot> holders) {
  for (const Slot holder : holders) {
    for (Record& record : held_by(holder)) record.contact.kind = ContactKind::Apart;
  }
  std::erase_if(records_, [](const Record& record) { return !record.contact.touches(); });
}

void History::install(Slot holder, std::span<const Record> records) {
  // A body's contacts must be contiguous, so its present ones are copied to where the new ones will go.
  ContactRange& range = bodies_.contacts.edit(bodies_.slots[holder].index);
  const ContactRange old = std::exchange(range, {});
  for (std::uint32_t i = 0; i < old.count; ++i) {
    const Contact contact = contacts_.contacts_in(old)[i];
    if (contact.partner != holder) contacts_.add(range, contact, contacts_.copy_of_manifold(contact, old));
  }

  for (const Record& record : records) {
    const Slot other = ids_.find(record.other);
    if (other == none || record.shapes != std::array{shape_of(holder), shape_of(other)}) continue;
    if (ids_[holder].tenure != Tenure::Own && ids_[other].tenure != Tenure::Own) continue;
    Contact contact = record.contact;
    WideManifold manifold = manifold_of(record);
    contact.partner = other;
    if (other < holder) swap_slots(bodies_, shapes_, holder, other, contact, manifold);
    for (const Slot slot : {holder, other}) {
      // Otherwise the narrow phase would treat a body that has just arrived as new, and ignore its old contacts.
      bodies_.surfaces.edit(bodies_.slots[slot].index).reshaped_at = step_number_ - 1;
    }
    contacts_.add(range, contact, manifold);
  }
}

void History::install(Team& team) {
  if (records_.empty()) return;
  contacts_.collect_garbage(bodies_, team);
  sort_by_holder();
  for (auto first = records_.begin(); first != records_.end();) {
    const auto end =
        std::find_if(first, records_.end(), [&](const Record& next) { return next.holder != first->holder; });
    if (const Slot holder = ids_.find(first->holder); holder != none) install(holder, {first, end});
    first = end;
  }
  ++bodies_.index_changes;  // The holder may have the higher index, so both bodies' contacts must be searched.
  records_ = std::vector<Record>();
  manifolds_ = std::vector<WideManifold>();
}

}  // namespace scree::distributed
