#include "scene/region_index.hpp"

#include <algorithm>
#include <span>

namespace scree::tools {

void RegionIndex::update() {
  const std::size_t end = nodes_.size();
  if (starts_.back() == end) return;
  while (starts_.size() > 1 && starts_.back() - starts_[starts_.size() - 2] <= end - starts_.back()) starts_.pop_back();
  build(starts_.back(), end);
  starts_.push_back(end);
}

void RegionIndex::build(std::size_t begin, std::size_t end) {
  if (begin == end) return;
  const std::span<Node> run = std::span(nodes_).subspan(begin, end - begin);
  Region around = run[0].region;
  Position last_start = around.min;
  for (const Node& node : run) {
    around = joined(around, node.region);
    last_start = highest(last_start, node.region.min);
  }
  const Position spread = last_start - around.min;
  auto axis = spread.y > spread.x ? &Position::y : &Position::x;
  if (spread.z > spread.*axis) axis = &Position::z;

  const std::size_t middle = (begin + end) / 2;
  std::nth_element(run.data(), &nodes_[middle], run.data() + run.size(),
                   [axis](const Node& a, const Node& b) { return a.region.min.*axis < b.region.min.*axis; });
  nodes_[middle].around_run = around;
  build(begin, middle);
  build(middle + 1, end);
}

}  // namespace scree::tools
