// Just enough geometry to tell where a fill may put its bodies.
#pragma once

#include <span>
#include <vector>

#include "scene/scene.hpp"

namespace scree::tools {

/// A box along the world's axes.
struct Region {
  Position min;
  Position max;

  [[nodiscard]] Position size() const { return max - min; }
  [[nodiscard]] Position centre() const { return (min + max) * 0.5; }
};

/// A shape other than a compound, placed in the world.
struct ConvexPart {
  const SceneShape* shape = nullptr;
  Position position;
  Quaternion<double> orientation;
};

/// Replaces `parts` with those of a body.
void list_parts(std::span<const SceneShape> shapes, const BodyDefinition& body, std::vector<ConvexPart>& parts);

/// The least box around a part. A plane's is infinite.
Region bounds_of(const ConvexPart& part);

/// False only if the two are certainly apart.
bool may_overlap(const ConvexPart& part, const Region& region);

}  // namespace scree::tools
