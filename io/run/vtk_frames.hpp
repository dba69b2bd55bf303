// One moment of a scene as VTK data sets. docs/results.md lists their arrays.
#pragma once

#include <vector>

#include "output/poly_data.hpp"
#include "run/processes.hpp"

namespace scree::tools {

/// A point for each dynamic body.
PolyData body_points(const SceneWorld& made, Processes& processes);

/// A line for each pair of bodies that touch.
PolyData contact_lines(const SceneWorld& made);

/// A body's shape and pose, which is all that its drawn surface depends on.
struct PlacedShape {
  std::uint64_t id = 0;
  ShapeId shape;
  Position position;
  Quat orientation;

  friend bool operator==(const PlacedShape&, const PlacedShape&) = default;
};

/// The bodies of this kind that are solid, which sensors are not.
std::vector<PlacedShape> placed_shapes(const SceneWorld& made, Motion motion);

/// Their triangles, in the world's frame.
PolyData surfaces(const World& world, const std::vector<PlacedShape>& shapes);

}  // namespace scree::tools
