// What the solver carries from step to step: the order of the bodies, and the last step's contacts and forces.
// Whoever changes what is written here, or what it means, raises `continuation_revision`. Files with another are opened
// without this section.
#include <algorithm>

#include "checkpoint/continued.hpp"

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

void read_contacts(Decoder& in, Simulation& simulation, Row owner) {
  Bodies& bodies = simulation.bodies;
  in.each("contacts", [&](std::size_t) {
    Contact contact;
    WideManifold manifold;
    read_contact(in, contact, manifold);
    if (contact.partner >= bodies.slots.size()) check::fail("partner", "never existed");
    for (const Slot slot : {bodies.poses[owner].slot, contact.partner}) limit_mesh_material(simulation, slot, contact);
    simulation.contacts.add(bodies.contacts[owner], contact, manifold);
  });
}

void move_to_row(Bodies& bodies, Slot slot, Row row) {
  const Row from = row_at(bodies, slot);
  if (from < row || bodies.is_awake(from) != bodies.is_awake(row) || bodies.is_speck(from) != bodies.is_speck(row))
    check::fail("body", "cannot come at this place");
  bodies.swap_rows(from, row);
}

}  // namespace

void write_continuation(Encoder& out, const Simulation& simulation) {
  const Bodies& bodies = simulation.bodies;
  const SpatialOrder& order = simulation.order;
  out(simulation.step_number, simulation.steady_substep, std::uint64_t{bodies.moves}, bodies.reshaped, order.sorted,
      std::uint64_t{order.moves}, order.fresh_share, order.needless_crossings);
  for (Row row = 0; row < bodies.size(); ++row) {
    const Slot slot = bodies.poses[row].slot;
    out(slot, bodies.surfaces[row].reshaped_at);
    write_demand(out, bodies.demands[row]);
    if (simulation.joints.holds(slot)) out(simulation.joints.strains[slot]);
    write_contacts(out, simulation.contacts, bodies.contacts[row]);
  }
  visit_joint_forces(simulation.joints, [&](const auto& field) { out(field); });
}

void read_continuation(Decoder& in, Simulation& simulation) {
  Bodies& bodies = simulation.bodies;
  simulation.step_number = in.read<std::uint32_t>();
  simulation.steady_substep = check::not_negative("steady_substep", in.read<float>());
  bodies.moves = in.read<std::uint64_t>();
  bodies.reshaped = in.read<bool>();
  simulation.order = {in.read<bool>(), in.read<std::uint64_t>(), in.read<double>(), in.read<double>()};
  check_each("order", bodies.size(), [&](std::size_t place) {
    const auto row = static_cast<Row>(place);
    const auto slot = in.read<Slot>();
    move_to_row(bodies, slot, row);
    bodies.surfaces[row].reshaped_at = in.read<std::uint32_t>();
    read_demand(in, bodies, row);
    if (simulation.joints.holds(slot)) simulation.joints.strains[slot] = in.read<float>();
    read_contacts(in, simulation, row);
  });
  visit_joint_forces(simulation.joints, [&]<class T>(T& field) { field = in.read<T>(); });
}

}  // namespace scree::checkpoint
