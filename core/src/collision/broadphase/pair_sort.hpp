#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/broadphase/pair.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree::SCREE_ISA {

/// Writes distinct pairs to `out` in order of (a, b), in linear time. Each a is in [begin, end), and each b below 2^31.
void sort_pairs(std::span<const BodyPair> pairs, std::uint32_t begin, std::uint32_t end, BodyPair* out,
                WorkerScratch<std::uint32_t>& scratch, std::size_t worker);

}  // namespace scree::SCREE_ISA
