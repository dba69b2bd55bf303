// The kinds of body in a fill or an emitter, from how a file writes them to one kind for each size.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "scene/scene.hpp"
#include "scene/sizes.hpp"

namespace scree::tools {

struct WrittenKind {
  BodyKind kind;
  std::vector<SizeClass> sizes;  ///< empty if the shape keeps its own size
};

using WrittenMix = std::vector<WrittenKind>;

/// Adds the scaled shapes that mixes need to a scene.
class MixMaker {
 public:
  /// `properties` is `shape_properties_of(scene)`.
  MixMaker(Scene& scene, std::vector<ShapeProperties> properties) : scene_(scene), properties_(std::move(properties)) {}

  /// An `Error` starts with the key at fault.
  std::vector<BodyKind> make(const WrittenMix& mix);
  /// Of one body, in kg.
  [[nodiscard]] double mean_mass(const WrittenMix& mix) const;

 private:
  ShapeId scaled(ShapeId original, float factor);

  Scene& scene_;
  std::vector<ShapeProperties> properties_;
  std::map<std::pair<std::uint32_t, float>, ShapeId> scaled_;
  std::uint64_t parts_ = 0;
};

}  // namespace scree::tools
