#pragma once

#include <vector>

#include "dynamics/contacts/contact_store.hpp"

namespace scree {

struct PressingPair {
  Slot a = 0;  ///< the lower
  Slot b = 0;
  float force = 0;  ///< N, along the normals
};

/// The bodies that pressed on each other as the last step ended, sleeping ones too, in ascending order.
std::vector<PressingPair> pressing_pairs(const Bodies& bodies, const ContactStore& contacts);

}  // namespace scree
