#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <string_view>

#include "parallel/team.hpp"

namespace scree {

/// Fills an array on many threads, in the order that a single thread would. Each block is run to count its output, and
/// then again to write it.
class Collector {
 public:
  static constexpr std::size_t default_grain = 4096;

  explicit Collector(Memory* memory) : starts_(memory) {}

  /// After this, going over `count` indices at the default grain needs no memory but the output's.
  void reserve(std::size_t count) { starts_.reserve(count / default_grain + 2); }

  /// Calls produce(begin, end, emit) for runs of the indices below `count`. What it emits replaces `out`.
  template <class T, class Produce>
  void collect(std::string_view name, std::size_t count, Buffer<T>& out, Team& team, const Produce& produce,
               std::size_t grain = default_grain) {
    starts_.assign((count + grain - 1) / grain + 1, 0);
    team.for_ranges(name, count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::size_t found = 0;
      produce(begin, end, [&](const T&) { ++found; });
      starts_[begin / grain + 1] = found;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    out.clear();
    out.resize(starts_.back());
    if (out.empty()) return;
    team.for_ranges(name, count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::size_t place = starts_[begin / grain];
      if (place != starts_[begin / grain + 1]) produce(begin, end, [&](const T& value) { out[place++] = value; });
    });
  }

  /// The values that pass a test.
  template <class T, class Test>
  void filter(std::string_view name, const Buffer<T>& values, Buffer<T>& out, Team& team, const Test& test) {
    collect(name, values.size(), out, team, [&](std::size_t begin, std::size_t end, const auto& emit) {
      for (std::size_t i = begin; i < end; ++i) {
        if (test(values[i])) emit(values[i]);
      }
    });
  }

  /// The values that `others` lacks. Both must ascend.
  template <class T>
  void subtract(std::string_view name, const Buffer<T>& values, const Buffer<T>& others, Buffer<T>& out, Team& team) {
    collect(name, values.size(), out, team, [&](std::size_t begin, std::size_t end, const auto& emit) {
      const T* other = std::lower_bound(others.begin(), others.end(), values[begin]);
      for (std::size_t i = begin; i < end; ++i) {
        while (other != others.end() && *other < values[i]) ++other;
        if (other == others.end() || *other != values[i]) emit(values[i]);
      }
    });
  }

 private:
  Buffer<std::size_t> starts_;
};

}  // namespace scree
