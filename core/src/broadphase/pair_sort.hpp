#pragma once

#include <span>

#include "broadphase/pair.hpp"

namespace scree {

/// Sorts by (a, b) on this thread, in linear time. `spare` has room for as many pairs; the result is in one of the two.
std::span<BodyPair> sort_pairs(std::span<BodyPair> pairs, BodyPair* spare);

}  // namespace scree
