// The nearest motion that a set of planes allows. There is only one, so the planes' order favours no direction.
#pragma once

#include <array>
#include <optional>

#include "character/short_list.hpp"
#include "collision/geometry/frame.hpp"

namespace scree::character {

using geometry::Vector;

/// Allows a velocity or a displacement v if normal · v ≥ least.
struct Limit {
  Vector normal;  ///< unit
  double least = 0;
};

constexpr std::size_t most_limits = 16;
using Limits = ShortList<Limit, most_limits>;

struct Allowed {
  Vector value;
  std::array<double, most_limits> pushes{};  ///< value = wish + Σ push × normal, and none is negative
};

/// Nothing if the planes leave no room, or close like scissors and would shoot the character out.
std::optional<Allowed> try_allow(const Vector& wish, const Limits& limits);
/// Where `try_allow` fails, the planes only block and do not push.
Allowed allow(const Vector& wish, Limits limits);

}  // namespace scree::character
