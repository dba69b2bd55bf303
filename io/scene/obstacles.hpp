#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "scene/convex_part.hpp"
#include "scene/region_index.hpp"

namespace scree::tools {

/// The bodies that a fill must keep clear of, by place.
class Obstacles {
 public:
  explicit Obstacles(std::span<const SceneShape> shapes) : shapes_(shapes), parts_(shapes) {}

  /// The calls below see a body after `update`. A sensor is no obstacle.
  void add(const BodyDefinition& body);
  void update() { index_.update(); }

  [[nodiscard]] bool are_more_near(const Region& region, std::size_t count) const;
  /// False only if the region is certainly clear.
  [[nodiscard]] bool may_reach(const Region& region) const;
  /// Visits every part that reaches the region, and some others.
  void for_each_part_near(const Region& region, const std::function<void(const ConvexPart&)>& visit) const;

 private:
  std::span<const SceneShape> shapes_;
  PartLister parts_;
  /// Scenery is taken apart. A dynamic compound stays whole, since there may be very many of them.
  std::vector<ConvexPart> pieces_;
  std::deque<SceneShape> triangles_;
  RegionIndex index_;
};

}  // namespace scree::tools
