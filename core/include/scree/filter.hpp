#pragma once

#include <cstdint>

namespace scree {

/// Two bodies collide if each one's category shares a bit with the other's mask. A shared group overrides that rule:
/// a positive group's bodies always collide, and a negative group's never do.
struct CollisionFilter {
  std::uint32_t category = 1;
  std::uint32_t mask = 0xFFFFFFFF;
  std::int32_t group = 0;

  friend constexpr bool operator==(const CollisionFilter&, const CollisionFilter&) = default;
};

}  // namespace scree
