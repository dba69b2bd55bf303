#pragma once

#include <compare>
#include <cstdint>

namespace scree {

struct BodyPair {
  std::uint32_t a;
  std::uint32_t b;

  friend auto operator<=>(const BodyPair&, const BodyPair&) = default;
};

}  // namespace scree
