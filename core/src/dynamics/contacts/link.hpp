#pragma once

#include <cstddef>
#include <cstdint>

#include "dynamics/contacts/contact.hpp"

namespace scree {

/// In the order in which they are solved. Contacts with static and kinematic bodies go last, so that nothing is pressed
/// through a floor.
enum class BatchKind : std::uint8_t {
  Balls,
  One,
  Two,
  Four,
  FixedOne,
  FixedTwo,
  FixedFour,
  // Joints, which a tile solves before its contacts.
  RoundPoints,  ///< free ball joints between bodies with no locks and the same inertia every way
  Points,
  Cones,
  Hinges,
  Welds,
  Distances,
  SixAxes,
  Posed,      ///< ball joints with a pose drive
  Couplings,  ///< between two joints; never in a batch
};
constexpr std::size_t batch_kind_count = 7;  ///< of contacts
constexpr std::size_t joint_kind_count = 8;

inline bool is_joint(BatchKind kind) { return kind >= BatchKind::RoundPoints; }

/// How far after a contact's kind its batch's comes, if a body is fixed.
constexpr auto fixed_kinds_after = static_cast<unsigned>(BatchKind::FixedOne) - static_cast<unsigned>(BatchKind::One);

inline BatchKind batch_kind_of(const Contact& contact) {
  return static_cast<BatchKind>(static_cast<unsigned>(contact.kind) +
                                (contact.has(Contact::Fixed) ? fixed_kinds_after : 0));
}

/// A contact or a joint, with its two solver bodies. Against a fixed body, both are the dynamic one.
struct Link {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  Contact* contact = nullptr;
  BatchKind kind = BatchKind::Balls;
  std::uint32_t joint = 0;  ///< its place in `JointList::links`
};

}  // namespace scree
