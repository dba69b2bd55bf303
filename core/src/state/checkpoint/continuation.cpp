// What the solver carries from step to step: the order of the bodies, and the last step's contacts and forces.
// Whoever changes what is written here, or what it means, raises `continuation_revision`. Files with another are opened
// without this section.
#include <algorithm>

#include "state/checkpoint/continued.hpp"

namespace scree::checkpoint {
namespace {

template <class Joints, class Visit>
void visit_joint_forces(Joints& joints, const Visit& visit) {
  for (std::size_t i = 0; i < joints.joints.size(); ++i) {
    if (joints.joints[i].exists()) visit_forces(joints, i, visit);
  }
}

void write_contacts(Encoder& out, const ContactStore& store, const ContactRange& range) {
  out.count(range.count);
  for (const Contact& contact : store.contacts_in(range)) {
    const WideManifold manifold = store.copy_of_manifold(contact, range);
    visit_contact(contact, manifold, [&](const auto& field) { out(field); });
  }
}

void read_contacts(Decoder& in, WorldState& state, BodyIndex owner) {
  Bodies& bodies = state.bodies;
  in.each("contacts", [&](std::size_t) {
    Contact contact;
    WideManifold manifold;
    read_contact(in, contact, manifold);
    if (contact.partner >= bodies.slots.size()) check::fail("partner", "never existed");
    state.contacts.add(bodies.contacts.edit(owner), contact, manifold);
  });
}

void move_to_index(Bodies& bodies, Slot slot, BodyIndex index) {
  const BodyIndex from = index_at(bodies, slot);
  if (from < index || bodies.is_awake(from) != bodies.is_awake(index) ||
      bodies.is_shapeless(from) != bodies.is_shapeless(index))
    check::fail("body", "cannot come at this place");
  bodies.swap_bodies(from, index);
}

}  // namespace

void write_continuation(Encoder& out, const WorldState& state) {
  const Bodies& bodies = state.bodies;
  const SpatialOrder& order = state.order;
  out(state.step_number, state.steady_substep, std::uint64_t{bodies.index_changes}, bodies.reshaped, order.sorted,
      std::uint64_t{order.index_changes}, order.fresh_excess, order.needless_crossings);
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    const Slot slot = bodies.poses[index].slot;
    out(slot, bodies.surfaces[index].reshaped_at);
    write_demand(out, bodies.demands[index]);
    if (state.joints.holds(slot)) out(state.joints.strains[slot]);
    write_contacts(out, state.contacts, bodies.contacts[index]);
  }
  visit_joint_forces(state.joints, [&](const auto& field) { out(field); });
}

void read_continuation(Decoder& in, WorldState& state) {
  Bodies& bodies = state.bodies;
  state.step_number = in.read<std::uint32_t>();
  state.steady_substep = check::not_negative("steady_substep", in.read<float>());
  bodies.index_changes = in.read<std::uint64_t>();
  bodies.reshaped = in.read<bool>();
  state.order = {in.read<bool>(), in.read<std::uint64_t>(), in.read<double>(), in.read<double>()};
  check_each("order", bodies.size(), [&](std::size_t place) {
    const auto index = static_cast<BodyIndex>(place);
    const auto slot = in.read<Slot>();
    move_to_index(bodies, slot, index);
    bodies.surfaces.edit(index).reshaped_at = in.read<std::uint32_t>();
    read_demand(in, bodies, index);
    if (state.joints.holds(slot)) state.joints.strains.edit(slot) = in.read<float>();
    read_contacts(in, state, index);
  });
  visit_joint_forces(state.joints, [&]<class T>(T& field) { field = in.read<T>(); });
}

}  // namespace scree::checkpoint
