// Just enough geometry to tell where a fill may put its bodies.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>

#include "scene/scene.hpp"

namespace scree::tools {

/// A convex shape or a plane, placed in the world. A mesh counts as its hull until it is taken apart.
struct ConvexPart {
  const SceneShape* shape = nullptr;
  Position position;
  Quaternion<double> orientation;
  double scale = 1;       ///< of a hull
  bool is_solid = false;  ///< whether a closed mesh has an inside, as that of a dynamic body has
};

/// A body's shape in its place, which may still be a compound or a scaled hull.
ConvexPart whole_body(std::span<const SceneShape> shapes, const BodyDefinition& body);

/// Visits the convex parts and the meshes of any shape but a height field. Sensor children take up no room.
void for_each_leaf(std::span<const SceneShape> shapes, const ConvexPart& whole,
                   const std::function<void(const ConvexPart&)>& visit);

/// Takes bodies apart. A mesh or a height field gives its triangles, unless the body is dynamic.
class PartLister {
 public:
  explicit PartLister(std::span<const SceneShape> shapes) : shapes_(shapes) {}

  /// A part lasts only for its visit.
  void for_each_part(const BodyDefinition& body, const std::function<void(const ConvexPart&)>& visit);

 private:
  std::span<const SceneShape> shapes_;
  std::map<std::uint32_t, SceneShape> meshes_;  ///< by the index of a height field
};

/// The least box around a part. A plane's is infinite.
Region bounds_of(const ConvexPart& part);

/// False only if the two are certainly apart.
bool may_overlap(const ConvexPart& part, const Region& region);

}  // namespace scree::tools
