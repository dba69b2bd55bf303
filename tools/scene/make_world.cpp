#include <algorithm>
#include <span>

#include "scene/scene.hpp"
#include "scene/shape_properties.hpp"

namespace scree::tools {
namespace {

/// The world says "field: cause". Its fields are named like the file's keys, so the field continues the place.
[[noreturn]] void fail_at(const Scene& scene, const std::string& place, const Error& error) {
  const std::string message = (place.empty() ? "" : place + ".") + error.what();
  throw Error(scene.places.file.empty() ? message : scene.places.file + ": " + message);
}

std::string shape_place(const Scene& scene, std::size_t shape) {
  return shape < scene.places.shapes.size() ? scene.places.shapes[shape] : "shapes[" + std::to_string(shape) + "]";
}

/// An index past the end becomes the handle that names nothing, which the world then refuses.
ShapeId handle_of(ShapeId shape, std::span<const ShapeId> handles) {
  return shape.index < handles.size() ? handles[shape.index] : ShapeId{};
}

struct ShapeAdder {
  World& world;
  const std::vector<ShapeId>& handles;

  ShapeId operator()(const Compound& described) const {
    Compound compound = described;
    for (Compound::Child& child : compound.children) child.shape = handle_of(child.shape, handles);
    return world.add_shape(compound);
  }
  template <class Shape>
  ShapeId operator()(const Shape& shape) const {
    return world.add_shape(shape);
  }
};

std::vector<ShapeId> add_shapes(World& world, const Scene& scene) {
  std::vector<ShapeId> handles;
  handles.reserve(scene.shapes.size());
  try {
    for (const SceneShape& shape : scene.shapes) handles.push_back(std::visit(ShapeAdder{world, handles}, shape));
  } catch (const Error& error) {
    fail_at(scene, shape_place(scene, handles.size()), error);
  }
  return handles;
}

std::vector<BodyId> add_bodies(World& world, const Scene& scene, std::span<const ShapeId> shapes) {
  std::vector<BodyId> handles;
  handles.reserve(scene.bodies.size());
  try {
    for (BodyDefinition body : scene.bodies) {
      body.shape = handle_of(body.shape, shapes);
      handles.push_back(world.add_body(body));
    }
  } catch (const Error& error) {
    fail_at(scene, scene.places.of_body(handles.size()), error);
  }
  return handles;
}

World empty_world(const Scene& scene, const Execution& execution) {
  const float length_scale = length_scale_of(scene);
  try {
    return World({.gravity = scene.gravity,
                  .length_scale = length_scale,
                  .restitution_threshold = scene.restitution_threshold,
                  .sleep = scene.sleep,
                  .threads = execution.threads,
                  .isa = execution.isa,
                  .memory = execution.memory});
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.starts_with("threads") || message.starts_with("isa")) throw;  // not the scene's fault
    fail_at(scene, "", error);
  }
}

}  // namespace

std::string ScenePlaces::of_body(std::size_t body) const {
  const auto fills_begun = std::upper_bound(fill_starts.begin(), fill_starts.end(), body) - fill_starts.begin();
  return fills_begun == 0 ? "bodies[" + std::to_string(body) + "]" : "fill[" + std::to_string(fills_begun - 1) + "]";
}

std::vector<ShapeProperties> shape_properties_of(const Scene& scene) {
  World scratch({.threads = 1});
  std::vector<ShapeProperties> properties;
  properties.reserve(scene.shapes.size());
  for (const ShapeId shape : add_shapes(scratch, scene)) properties.push_back(scratch.shape_properties(shape));
  return properties;
}

float length_scale_of(const Scene& scene) {
  if (scene.length_scale) return *scene.length_scale;
  const std::vector<ShapeProperties> properties = shape_properties_of(scene);
  std::vector<float> radii;
  for (const BodyDefinition& body : scene.bodies) {
    if (body.motion != Motion::Dynamic || body.shape.index >= properties.size()) continue;
    const ShapeProperties& shape = properties[body.shape.index];
    if (shape.volume > 0) radii.push_back(shape.bounding_radius);
  }
  if (radii.empty()) return 1;
  const auto middle = radii.begin() + static_cast<std::ptrdiff_t>(radii.size() / 2);
  std::nth_element(radii.begin(), middle, radii.end());
  return *middle + (radii.size() % 2 == 1 ? *middle : *std::max_element(radii.begin(), middle));
}

SceneWorld make_world(const Scene& scene, const Execution& execution) {
  World world = empty_world(scene, execution);
  std::vector<BodyId> bodies = add_bodies(world, scene, add_shapes(world, scene));
  return {std::move(world), std::move(bodies)};
}

}  // namespace scree::tools
