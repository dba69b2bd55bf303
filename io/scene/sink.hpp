#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "scene/region_index.hpp"
#include "scree/world.hpp"

namespace scree::tools {

/// Removes the dynamic bodies whose positions reach a region, and counts them.
struct Sink {
  std::string name;
  Region region;
  bool outside = false;             ///< takes those that are outside the region instead
  std::uint32_t mask = 0xFFFFFFFF;  ///< a body's category must share a bit with this

  std::uint64_t count = 0;  ///< of the bodies that it has taken
  double mass = 0;          ///< kg, of those

  /// Whether a body that a step moves between these points is taken. It cannot jump over a thin region.
  [[nodiscard]] bool catches(const Position& from, const Position& to) const {
    if (outside) return lowest(highest(to, region.min), region.max) != to;
    double enters = 0;
    double leaves = 1;
    for (const auto axis : {&Position::y, &Position::x, &Position::z}) {
      const double low = region.min.*axis - from.*axis;
      const double high = region.max.*axis - from.*axis;
      const double displacement = to.*axis - from.*axis;
      if (std::max(displacement, 0.0) < low || std::min(displacement, 0.0) > high) return false;
      if (displacement == 0) continue;
      enters = std::max(enters, std::min(low / displacement, high / displacement));
      leaves = std::min(leaves, std::max(low / displacement, high / displacement));
    }
    return enters <= leaves;
  }
};

/// Finds the sinks that lie on a body's way.
class SinkFinder {
 public:
  explicit SinkFinder(std::span<const Sink> sinks);

  /// Whether a sink takes a body that was at `from` before a step of `dt`. The first that does counts it. `sinks` have
  /// the regions that this was made from.
  bool count_if_caught(std::span<Sink> sinks, const World& world, BodyId body, const Position& from, float dt) const;

 private:
  std::vector<std::size_t> inner_;  ///< the sinks that take what is inside them, by their number in `index_`
  RegionIndex index_;
  std::vector<std::size_t> outer_;
  Region within_all_;  ///< the outer ones
};

}  // namespace scree::tools
