// Reads a list of contacts eight at a time, for the passes that only sort them by their bodies, kinds and flags.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>

#include "dynamics/contacts/contact.hpp"
#include "simd/gather.hpp"
#include "simd/integers.hpp"
#include "simd/streaming.hpp"

namespace scree::SCREE_ISA {

struct ContactLanes {
  Integers place;  ///< in the list
  Integers a;
  Integers b;
  Integers kind;
  Integers flags;

  ContactLanes(const Contact* eight, std::size_t first)
      : place(Integers::counting_from(static_cast<std::uint32_t>(first))) {
    static_assert(std::endian::native == std::endian::little);
    static_assert(offsetof(Contact, kind) == offsetof(Contact, torque) + 16 &&
                  offsetof(Contact, flags) == offsetof(Contact, kind) + 2);
    const Quad head = gather([&](std::size_t lane) { return eight + lane; });
    const Integers tail = Integers::from_bits(gather([&](std::size_t lane) { return &eight[lane].torque.y; })[3]);
    a = Integers::from_bits(head[0]);
    b = Integers::from_bits(head[1]);
    kind = tail & 0xFFU;
    flags = tail >> 16;
  }

  [[nodiscard]] Mask lacks(unsigned all_of) const { return equal(flags & all_of, 0U); }
  [[nodiscard]] Mask touches() const { return !equal(kind, static_cast<std::uint32_t>(ContactKind::Apart)); }
  // Against a fixed body, both of these are the other one.
  [[nodiscard]] Integers dynamic_a() const { return select(lacks(Contact::FixedA), a, b); }
  [[nodiscard]] Integers dynamic_b() const { return select(lacks(Contact::FixedB), b, a); }
};

/// Calls visit(ContactLanes) for a whole list. The lanes past its end do not touch.
template <class Visit>
void for_each_eight(std::span<const Contact> contacts, const Visit& visit) {
  std::size_t first = 0;
  for (; first + lane_count <= contacts.size(); first += lane_count) {
    prefetch_part<lane_count * sizeof(Contact), 0, 1>(&contacts[first] + 4 * lane_count);
    visit(ContactLanes(&contacts[first], first));
  }
  if (first == contacts.size()) return;
  PerLane<Contact> rest;
  std::ranges::copy(contacts.subspan(first), rest.begin());
  visit(ContactLanes(rest.data(), first));
}

}  // namespace scree::SCREE_ISA
