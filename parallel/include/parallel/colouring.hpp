// Greedy edge colouring: edges of one colour share no vertex, so they can be worked on together.
#pragma once

#include <bit>
#include <cstdint>

namespace scree {

/// A bit for each colour that a vertex's edges have taken.
using ColourSet = std::uint32_t;
/// The colour of edges that found all the others taken. They must be worked on one at a time.
constexpr std::uint32_t overflow_colour = 32;
constexpr std::uint32_t colour_count = overflow_colour + 1;

/// Gives an edge the lowest colour that is free at both ends, which may be the same vertex.
inline std::uint32_t take_colour(ColourSet& a, ColourSet& b) {
  const ColourSet taken = a | b;
  const ColourSet lowest_free = ~taken & (taken + 1);
  a |= lowest_free;
  b |= lowest_free;
  return static_cast<std::uint32_t>(std::countr_one(taken));
}

}  // namespace scree
