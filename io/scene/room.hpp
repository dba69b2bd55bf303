// How much space a body of a fill or an emitter takes.
#pragma once

#include <span>
#include <string>

#include "scene/scene.hpp"

namespace scree::tools {

/// The box that a kind of body needs, gap included, relative to its frame's origin. For a random orientation it is
/// the cube around the bounding sphere, whose centre turns with the body.
Region room_for(const BodyKind& kind, float gap, const Scene& scene, std::span<const ShapeProperties> properties);

/// "1 x 2 x 0.5 m".
std::string size_text(const Position& size);

}  // namespace scree::tools
