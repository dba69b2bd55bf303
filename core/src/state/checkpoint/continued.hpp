// The warm-start data of one contact or joint. `continuation_revision` covers all of it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {

/// Calls visit(value) for each field that a later step reads. `contact.kind`, once visited, decides which follow.
template <class AContact, class AManifold, class Visit>
void visit_contact(AContact& contact, AManifold& manifold, const Visit& visit) {
  const auto all = [&](auto&... field) { (visit(field), ...); };
  all(contact.partner, contact.kind, contact.normal_force, contact.friction, contact.torque, contact.compression);
  if (contact.kind == ContactKind::Balls) return;
  all(contact.mesh_material, manifold.offset, manifold.radius, manifold.rotation, manifold.normal, manifold.parts,
      manifold.first.position, manifold.first.separation);
  if (!contact.is_wide()) return;
  for (auto& point : manifold.others) all(point.position, point.separation);
  visit(manifold.forces);
}

inline void read_contact(Decoder& in, Contact& contact, WideManifold& manifold) {
  visit_contact(contact, manifold, [&]<class T>(T& field) { field = in.read<T>(); });
  if (contact.kind > ContactKind::Apart) check::fail("kind", "does not exist");
}

/// A file holds `Demand::rocking` as a float, in these units.
constexpr float rocking_unit = 8;

inline void write_demand(Encoder& out, const Demand& demand) {
  out(demand.sag, demand.turn, static_cast<float>(demand.rocking) / rocking_unit, demand.is_in_large_island);
}

inline void read_demand(Decoder& in, Bodies& bodies, BodyIndex index) {
  const auto read = [&](const char* field) { return check::not_negative(field, in.read<float>()); };
  bodies.demands.edit(index) = {.sag = read("sag"),
                                .turn = read("turn"),
                                .rocking = static_cast<std::int8_t>(
                                    std::clamp(check::finite("rocking", in.read<float>()), -2.0F, 1.0F) * rocking_unit),
                                .is_in_large_island = in.read<bool>()};
  bodies.any_demand = true;
}

template <class Joints, class Visit>
void visit_forces(Joints& joints, std::size_t index, const Visit& visit) {
  const auto at = [&](auto& array) -> auto& {
    if constexpr (std::is_const_v<Joints>) {
      return array[index];
    } else {
      return array.edit(index);
    }
  };
  visit(at(joints.loads).forces);
  for (auto& drive : at(joints.drives)) {
    visit(drive.motor_force);
    visit(drive.spring_force);
  }
}

}  // namespace scree::checkpoint
