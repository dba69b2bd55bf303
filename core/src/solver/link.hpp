#pragma once

#include <cstddef>
#include <cstdint>

#include "contacts/contact.hpp"

namespace scree {

/// In the order in which they are solved. Contacts with static and kinematic bodies go last, so that they have the
/// last word and nothing is pressed through a floor.
enum class RowKind : std::uint8_t { Balls, One, Two, Four, FixedOne, FixedTwo, FixedFour };
constexpr std::size_t row_kind_count = 7;

inline RowKind row_kind_of(const Contact& contact) {
  return static_cast<RowKind>(static_cast<int>(contact.kind) + (contact.has(Contact::Fixed) ? 3 : 0));
}

/// A contact with its two solver bodies. Against a fixed body, both are the dynamic one.
struct Link {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  Contact* contact = nullptr;
  RowKind kind = RowKind::Balls;
};

}  // namespace scree
