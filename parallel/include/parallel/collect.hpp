// Passes over a range of indices that need no working memory, on a team or, without one, on the calling thread.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <string_view>

#include "parallel/team.hpp"

namespace scree {

/// Cuts the indices below `count` into few enough blocks for a result from each to fit on the stack.
struct Blocks {
  static constexpr std::size_t most = 256;
  template <class T>
  using Each = std::array<T, most + 1>;

  explicit Blocks(std::size_t count, std::size_t least_grain = 1024)
      : size(count), grain(std::max(least_grain, count / most + 1)) {}

  [[nodiscard]] std::size_t count() const { return (size + grain - 1) / grain; }

  /// Calls body(begin, end, block) for each block.
  template <class Body>
  void run(Team* team, std::string_view name, const Body& body) const {
    const auto take = [&](std::size_t block, std::size_t /*worker*/) {
      body(block * grain, std::min(size, (block + 1) * grain), block);
    };
    if (team != nullptr && size > grain) return team->for_each(name, count(), take);
    for (std::size_t block = 0; block < count(); ++block) take(block, 0);
  }

  std::size_t size;
  std::size_t grain;
};

/// Calls visit(i) for each index of the blocks.
template <class Visit>
void for_each_index(Team* team, std::string_view name, const Blocks& blocks, const Visit& visit) {
  blocks.run(team, name, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) visit(i);
  });
}

/// The same for each i below `count`.
template <class Visit>
void for_each_index(Team* team, std::string_view name, std::size_t count, const Visit& visit) {
  for_each_index(team, name, Blocks(count), visit);
}

/// Calls produce(begin, end, emit) for each block, and appends what it emits in that order. Each call is made twice:
/// to count the output, and to write it.
template <class T, class Produce>
void collect_blocks(Team* team, std::string_view name, const Blocks& blocks, Buffer<T>& out, const Produce& produce) {
  Blocks::Each<std::size_t> starts;
  starts[0] = out.size();
  blocks.run(team, name, [&](std::size_t begin, std::size_t end, std::size_t block) {
    std::size_t found = 0;
    produce(begin, end, [&](const T&) { ++found; });
    starts[block + 1] = found;
  });
  std::partial_sum(starts.data(), starts.data() + blocks.count() + 1, starts.data());
  if (starts[blocks.count()] == out.size()) return;
  out.resize(starts[blocks.count()]);
  blocks.run(team, name, [&](std::size_t begin, std::size_t end, std::size_t block) {
    std::size_t place = starts[block];
    if (place != starts[block + 1]) produce(begin, end, [&](const T& value) { out[place++] = value; });
  });
}

/// The same with produce(i, emit), for each i below `count`.
template <class T, class Produce>
void collect(Team* team, std::string_view name, std::size_t count, Buffer<T>& out, const Produce& produce) {
  collect_blocks(team, name, Blocks(count), out, [&](std::size_t begin, std::size_t end, const auto& emit) {
    for (std::size_t i = begin; i < end; ++i) produce(i, emit);
  });
}

/// Replaces `out` with the values that pass a test.
template <class T, class Test>
void select_values(Team* team, std::string_view name, const Buffer<T>& values, Buffer<T>& out, const Test& test) {
  out.clear();
  collect(team, name, values.size(), out, [&](std::size_t i, const auto& emit) {
    if (test(values[i])) emit(values[i]);
  });
}

/// Replaces `out` with the values that `others` lacks. Both must ascend.
template <class T>
void subtract_values(Team* team, std::string_view name, const Buffer<T>& values, const Buffer<T>& others,
                     Buffer<T>& out) {
  out.clear();
  collect_blocks(team, name, Blocks(values.size()), out, [&](std::size_t begin, std::size_t end, const auto& emit) {
    const T* other = std::lower_bound(others.begin(), others.end(), values[begin]);
    for (std::size_t i = begin; i < end; ++i) {
      while (other != others.end() && *other < values[i]) ++other;
      if (other == others.end() || *other != values[i]) emit(values[i]);
    }
  });
}

}  // namespace scree
