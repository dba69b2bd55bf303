#include <algorithm>
#include <span>

#include "output/text.hpp"
#include "scene/joint_reader.hpp"
#include "scene/scene_world.hpp"
#include "scene/shape_properties.hpp"
#include "scene/surfaces.hpp"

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

  ShapeId operator()(const Sphere& sphere) const {
    return sphere.radius == no_shape.radius ? ShapeId{} : world.add_shape(sphere);
  }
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

/// `surface`, if given, takes the place of every mesh and height field.
std::vector<ShapeId> add_shapes(World& world, const Scene& scene, std::optional<ShapeId> surface = {}) {
  std::vector<ShapeId> handles;
  handles.reserve(scene.shapes.size());
  try {
    for (const SceneShape& shape : scene.shapes) {
      handles.push_back(surface && is_surface(shape) ? *surface : std::visit(ShapeAdder{world, handles}, shape));
    }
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

BodyId handle_of(BodyId body, std::span<const BodyId> handles) { return body == BodyId{} ? body : handles[body.index]; }

void set_pairs(World& world, const Scene& scene, std::span<const BodyId> bodies) {
  for (const auto& [a, b] : scene.disabled_pairs)
    world.set_pair_enabled(handle_of(a, bodies), handle_of(b, bodies), false);
  std::size_t done = 0;
  try {
    for (; done < scene.material_pairs.size(); ++done) {
      const MaterialPair& pair = scene.material_pairs[done];
      world.set_pair_material(pair.ids[0], pair.ids[1], pair.material);
    }
  } catch (const Error& error) {
    fail_at(scene, "material_pairs[" + number_text(done) + "]", error);
  }
}

void add_scene_joints(World& world, const Scene& scene, std::span<const BodyId> bodies) {
  std::size_t done = 0;
  try {
    for (; done < scene.joints.size(); ++done) {
      JointDefinition joint = scene.joints[done];
      joint.first = handle_of(joint.first, bodies);
      joint.second = handle_of(joint.second, bodies);
      joint.user_data = done;
      add_joint(world, joint);
    }
  } catch (const Error& error) {
    fail_at(scene, "joints[" + number_text(done) + "]", Error(in_file_terms(error.what())));
  }
}

/// A surface that spans no volume has no hull. The world says so when it is given the body.
ShapeProperties surface_properties(World& scratch, const SceneShape& surface, bool as_hull) {
  float reach = 0;
  for_each_triangle(surface, [&](const Triangle& triangle) {
    for (const Vec3& corner : triangle) reach = std::max(reach, length(corner));
  });
  try {
    return as_hull ? scratch.shape_properties(scratch.add_shape(hull_of(surface)))
                   : ShapeProperties{.bounding_radius = reach};
  } catch (const Error&) {
    return {.bounding_radius = reach};
  }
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
                  .memory = execution.memory,
                  .integrator = scene.integrator,
                  .split_impulse = scene.split_impulse});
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

std::vector<ShapeProperties> shape_properties_of(const Scene& scene, std::span<const BodyDefinition> further_bodies) {
  std::vector<bool> is_dynamic(scene.shapes.size());
  for (const std::span<const BodyDefinition> bodies : {std::span(scene.bodies), further_bodies}) {
    for (const BodyDefinition& body : bodies) {
      if (body.motion == Motion::Dynamic && body.shape.index < is_dynamic.size()) is_dynamic[body.shape.index] = true;
    }
  }
  World scratch({.threads = 1});
  const ShapeId triangle = scratch.add_shape(Mesh{.vertices = {{}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}});
  const std::vector<ShapeId> handles = add_shapes(scratch, scene, triangle);
  std::vector<ShapeProperties> properties;
  properties.reserve(handles.size());
  for (std::size_t i = 0; i < handles.size(); ++i) {
    properties.push_back(handles[i] == ShapeId{}  ? ShapeProperties{}
                         : handles[i] == triangle ? surface_properties(scratch, scene.shapes[i], is_dynamic[i])
                                                  : scratch.shape_properties(handles[i]));
  }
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

std::string hull_warning(const Scene& scene) {
  const auto is_hull = [&](const BodyDefinition& body) {
    return body.motion == Motion::Dynamic && is_surface(scene.shapes[body.shape.index]);
  };
  const auto first = std::ranges::find_if(scene.bodies, is_hull);
  if (first == scene.bodies.end()) return "";
  const auto others = static_cast<std::uint64_t>(std::count_if(first + 1, scene.bodies.end(), is_hull));
  return scene.places.file + ": " + scene.places.of_body(static_cast<std::size_t>(first - scene.bodies.begin())) +
         ": a dynamic body collides as the convex hull of its mesh, " + shape_place(scene, first->shape.index) +
         (others == 0 ? "" : " (as " + (others == 1 ? "does 1 other" : "do " + count_text(others) + " others") + ")") +
         "; to keep hollows, use a compound";
}

SceneWorld make_world(const Scene& scene, const Execution& execution) {
  World world = empty_world(scene, execution);
  const std::vector<BodyId> bodies = add_bodies(world, scene, add_shapes(world, scene));
  set_pairs(world, scene, bodies);
  add_scene_joints(world, scene, bodies);
  return SceneWorld(std::move(world), {}, scene.sinks);
}

}  // namespace scree::tools
