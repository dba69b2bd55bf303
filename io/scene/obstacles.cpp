#include "scene/obstacles.hpp"

#include <optional>

#include "scene/surfaces.hpp"

namespace scree::tools {

void Obstacles::add(const BodyDefinition& body) {
  if (body.sensor) return;
  const SceneShape& shape = shapes_[body.shape.index];
  const bool is_dynamic = body.motion == Motion::Dynamic;
  const bool stays_whole = is_dynamic && std::holds_alternative<Compound>(shape);
  std::optional<Region> whole;
  parts_.for_each_part(body, [&](ConvexPart part) {
    const Region bounds = bounds_of(part);
    if (stays_whole) {
      whole = joined(whole.value_or(bounds), bounds);
      return;
    }
    if (is_surface(shape) && !is_dynamic) part.shape = &triangles_.emplace_back(*part.shape);
    pieces_.push_back(part);
    index_.add(bounds);
  });
  if (!whole) return;
  pieces_.push_back(whole_body(shapes_, body));
  index_.add(*whole);
}

bool Obstacles::are_more_near(const Region& region, std::size_t count) const {
  std::size_t found = 0;
  return index_.any_overlap(region, [&](std::size_t /*piece*/) {
    ++found;
    return found > count;
  });
}

bool Obstacles::may_reach(const Region& region) const {
  return index_.any_overlap(region, [&](std::size_t piece) {
    bool reaches = false;
    for_each_leaf(shapes_, pieces_[piece],
                  [&](const ConvexPart& part) { reaches = reaches || may_overlap(part, region); });
    return reaches;
  });
}

void Obstacles::for_each_part_near(const Region& region, const std::function<void(const ConvexPart&)>& visit) const {
  index_.for_each_overlap(region, [&](std::size_t piece) { for_each_leaf(shapes_, pieces_[piece], visit); });
}

}  // namespace scree::tools
