// The columns in which contacts go to a Python hook and come back.
#pragma once

#include "native/columns.hpp"

namespace scree::python {

inline constexpr auto answer_fields = [](auto& contact, auto& field) {
  field("friction", contact.friction);
  field("restitution", contact.restitution);
  field("rolling_friction", contact.rolling_friction);
  field("surface_velocity", contact.surface_velocity);
  field("enabled", contact.enabled);
};

inline Results contact_columns(std::span<const PendingContact> contacts) {
  Results out;
  out.write(contacts, [](const PendingContact& contact, auto& field) {
    field("a", contact.a);
    field("b", contact.b);
    field("user_data_a", contact.user_data_a);
    field("user_data_b", contact.user_data_b);
    field("child_a", contact.child_a);
    field("child_b", contact.child_b);
    field("material_a", contact.material_a);
    field("material_b", contact.material_b);
    field("point", contact.point);
    field("normal", contact.normal);
    field("separation", contact.separation);
    field("velocity", contact.velocity);
    answer_fields(contact, field);
  });
  return out;
}

inline void take_answers(const Arguments& answers, std::span<PendingContact> contacts) {
  Arguments::Reader field(answers);
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    field.start(row);
    answer_fields(contacts[row], field);
  }
}

}  // namespace scree::python
