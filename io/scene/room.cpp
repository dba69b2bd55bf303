#include "scene/room.hpp"

#include <limits>

#include "output/text.hpp"
#include "scene/convex_part.hpp"

namespace scree::tools {

Region room_for(const BodyKind& kind, float gap, const Scene& scene, std::span<const ShapeProperties> properties) {
  if (std::holds_alternative<Plane>(scene.shapes[kind.body.shape.index]))
    throw Error("shape: a fill cannot be of planes");
  constexpr double far = std::numeric_limits<double>::infinity();
  Region room{{far, far, far}, {-far, -far, -far}};
  if (!kind.random_orientation) {
    PartLister(scene.shapes).for_each_part(kind.body, [&](const ConvexPart& part) {
      room = joined(room, bounds_of(part));
    });
  }
  const bool is_all_sensors =
      room.min.x == far && std::holds_alternative<Compound>(scene.shapes[kind.body.shape.index]);
  if (kind.random_orientation || is_all_sensors) {
    const ShapeProperties& shape = properties[kind.body.shape.index];
    const Position half = Position{1, 1, 1} * double{shape.bounding_radius};
    room = {vector_cast<double>(shape.centroid) - half, vector_cast<double>(shape.centroid) + half};
  }
  if (!(room.size().x >= 0) || (room.size() == Position{} && !kind.body.particle))
    throw Error("shape: has no triangle with an area");
  // A flat mesh would otherwise ask for cells of no thickness.
  const Position margin =
      highest(Position{1, 1, 1} * double{gap}, Position{1, 1, 1} * (1e-6 * length(room.size())) - room.size()) * 0.5;
  return {room.min - margin, room.max + margin};
}

std::string size_text(const Position& size) {
  const auto text = [](double length) { return rounded_text(length, 4); };
  return text(size.x) + " x " + text(size.y) + " x " + text(size.z) + " m";
}

}  // namespace scree::tools
