#pragma once

#include <string_view>
#include <vector>

#include "model/bodies/body_records.hpp"
#include "parallel/team.hpp"

namespace scree::distributed {

/// Calls visit(row, result) for the first `indices` rows, in parallel. Each block of rows adds to a result of its own.
/// The blocks do not depend on the threads, and their results come in order.
template <class Result, class Visit>
std::vector<Result> scan_rows(Team& team, std::string_view name, std::size_t indices, const Visit& visit) {
  constexpr std::size_t block = 8192;
  std::vector<Result> results((indices + block - 1) / block);
  team.for_ranges(name, indices, block, [&](std::size_t begin, std::size_t end, std::size_t) {
    Result result{};
    for (auto index = static_cast<BodyIndex>(begin); index < end; ++index) visit(index, result);
    results[begin / block] = std::move(result);
  });
  return results;
}

}  // namespace scree::distributed
