#pragma once

#include <string_view>
#include <vector>

#include "model/bodies/body_records.hpp"
#include "parallel/team.hpp"

namespace scree::distributed {

/// Calls visit(index, result) for the first `count` bodies, in parallel. Each block of bodies adds to a result of its
/// own. The blocks do not depend on the threads, and their results come in order.
template <class Result, class Visit>
std::vector<Result> scan_bodies(Team& team, std::string_view name, std::size_t count, const Visit& visit) {
  constexpr std::size_t block = 2048;
  std::vector<Result> results((count + block - 1) / block);
  team.for_ranges(name, count, block, [&](std::size_t begin, std::size_t end, std::size_t) {
    Result result{};
    for (auto index = static_cast<BodyIndex>(begin); index < end; ++index) visit(index, result);
    results[begin / block] = std::move(result);
  });
  return results;
}

/// Calls visit(i) for each place in a list of ghosts, or of the bodies that have them, in parallel.
template <class Visit>
void for_each_listed(Team& team, std::string_view name, std::size_t count, const Visit& visit) {
  constexpr std::size_t block = 512;
  team.for_ranges(name, count, block, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) visit(i);
  });
}

}  // namespace scree::distributed
