#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace scree {

inline std::vector<std::uint32_t> counting_to(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Disjoint sets of triangles, in which each knows whether it is wound against the first of its set.
class TriangleSets {
 public:
  explicit TriangleSets(std::size_t count) : parents_(counting_to(count)), flips_(count) {}

  std::pair<std::uint32_t, bool> find(std::uint32_t member) {
    bool is_flipped = false;
    for (; parents_[member] != member; member = parents_[member]) {
      const std::uint32_t parent = parents_[member];
      flips_[member] = flips_[member] != flips_[parent];
      parents_[member] = parents_[parent];
      is_flipped = is_flipped != flips_[member];
    }
    return {member, is_flipped};
  }
  std::uint32_t first(std::uint32_t member) { return find(member).first; }

  void unite(std::uint32_t a, std::uint32_t b, bool are_opposed = false) {
    const auto [first_a, flip_a] = find(a);
    const auto [first_b, flip_b] = find(b);
    if (first_a == first_b) return;
    parents_[std::max(first_a, first_b)] = std::min(first_a, first_b);
    flips_[std::max(first_a, first_b)] = (flip_a != flip_b) != are_opposed;
  }

 private:
  std::vector<std::uint32_t> parents_;
  std::vector<bool> flips_;
};

}  // namespace scree
