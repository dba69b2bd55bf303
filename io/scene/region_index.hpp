#pragma once

#include <cstddef>
#include <vector>

#include "scene/region.hpp"

namespace scree::tools {

/// Finds the regions that overlap another. It is a few balanced trees, of which those of like size are merged as
/// regions arrive (Bentley and Saxe, 1980).
class RegionIndex {
 public:
  /// Regions are numbered from 0 as they are added, and may be infinite. Searches see them after `update`.
  void add(const Region& region) { nodes_.push_back({region, region, nodes_.size()}); }
  void update();

  /// Calls test(number) for the regions that overlap or touch this one, until it returns true. Returns whether it did.
  template <class Test>
  [[nodiscard]] bool any_overlap(const Region& region, const Test& test) const {
    for (std::size_t tree = 0; tree + 1 < starts_.size(); ++tree) {
      if (any_in(starts_[tree], starts_[tree + 1], region, test)) return true;
    }
    return false;
  }

  template <class Visit>
  void for_each_overlap(const Region& region, const Visit& visit) const {
    static_cast<void>(any_overlap(region, [&](std::size_t number) {
      visit(number);
      return false;
    }));
  }

 private:
  /// The root of a run of nodes is its middle one.
  struct Node {
    Region around_run;
    Region region;
    std::size_t number;
  };

  void build(std::size_t begin, std::size_t end);

  template <class Test>
  [[nodiscard]] bool any_in(std::size_t begin, std::size_t end, const Region& region, const Test& test) const {
    while (begin < end) {
      const std::size_t middle = (begin + end) / 2;
      const Node& root = nodes_[middle];
      if (!root.around_run.overlaps(region)) return false;
      if ((root.region.overlaps(region) && test(root.number)) || any_in(begin, middle, region, test)) return true;
      begin = middle + 1;
    }
    return false;
  }

  std::vector<Node> nodes_;
  std::vector<std::size_t> starts_{0};  ///< of each tree, and then the end of the last
};

}  // namespace scree::tools
