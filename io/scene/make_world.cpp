#include <algorithm>
#include <span>

#include "output/text.hpp"
#include "scene/joint_reader.hpp"
#include "scene/limits.hpp"
#include "scene/room.hpp"
#include "scene/scene_world.hpp"
#include "scene/shape_properties.hpp"
#include "scene/surfaces.hpp"

namespace scree::tools {
namespace {

/// The world says "field: cause". Its fields are named like the file's keys, so the field continues the place.
[[noreturn]] void fail_at(const Scene& scene, const std::string& place, const Error& error) {
  const std::string message = (place.empty() ? "" : place + ".") + error.what();
  if (scene.places.file.empty()) throw Error(message, error.code());
  throw Error(scene.places.file + ": " + message, ErrorCode::BadFile);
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
  ShapeId operator()(const ScaledHull& scaled) const {
    return world.add_shape(ScaledHull{handle_of(scaled.hull, handles), scaled.scale});
  }
  template <class Shape>
  ShapeId operator()(const Shape& shape) const {
    return world.add_shape(shape);
  }
};

ShapeId add_triangle(World& world) {
  return world.add_shape(Mesh{.vertices = {{}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}});
}

/// Marks the shapes that need a mass: those of dynamic bodies, and compounds' children.
std::vector<bool> shapes_with_mass(const Scene& scene, std::span<const BodyDefinition> further_bodies = {}) {
  std::vector<bool> marks(scene.shapes.size());
  const auto mark = [&](ShapeId shape, bool has_mass) {
    if (has_mass && shape.index < marks.size()) marks[shape.index] = true;
  };
  for (const std::span<const BodyDefinition> bodies : {std::span(scene.bodies), further_bodies}) {
    for (const BodyDefinition& body : bodies) mark(body.shape, body.motion == Motion::Dynamic);
  }
  for (const Emitter& emitter : scene.emitters) {
    for (const BodyKind& kind : emitter.mix) mark(kind.body.shape, true);
  }
  for (const Change& change : scene.timeline)
    mark(change.added.shape, change.kind == Change::Kind::Add && change.added.motion == Motion::Dynamic);
  for (std::uint32_t shape = 0; shape < scene.omissions.by_shape.size(); ++shape)
    mark({shape}, scene.omissions.by_shape[shape] > 0);
  for (const SceneShape& shape : scene.shapes) {
    if (const auto* compound = std::get_if<Compound>(&shape)) {
      for (const Compound::Child& child : compound->children) mark(child.shape, true);
    }
  }
  return marks;
}

/// `surface`, if given, takes the place of every mesh and height field that needs no mass.
std::vector<ShapeId> add_shapes(World& world, const Scene& scene, std::optional<ShapeId> surface = {},
                                const std::vector<bool>& has_mass = {}) {
  std::vector<ShapeId> handles;
  handles.reserve(scene.shapes.size());
  try {
    for (const SceneShape& shape : scene.shapes) {
      const bool is_replaced = surface && is_surface(shape) && !has_mass[handles.size()];
      handles.push_back(is_replaced ? *surface : std::visit(ShapeAdder{world, handles}, shape));
    }
  } catch (const Error& error) {
    fail_at(scene, shape_place(scene, handles.size()), error);
  }
  return handles;
}

std::vector<BodyId> add_bodies(World& world, const Scene& scene, std::span<const ShapeId> shapes,
                               const std::vector<bool>& left_out) {
  std::vector<BodyId> handles;
  handles.reserve(scene.bodies.size());
  try {
    for (BodyDefinition body : scene.bodies) {
      body.shape = handle_of(body.shape, shapes);
      const bool is_filled = !scene.places.fill_starts.empty() && handles.size() >= scene.places.fill_starts[0];
      if (scene.periodic && is_filled && body.motion == Motion::Dynamic)
        body.velocity += periodic_flow(world, body.position);
      handles.push_back(!left_out.empty() && left_out[handles.size()] ? BodyId{} : world.add_body(body));
    }
  } catch (const Error& error) {
    fail_at(scene, scene.places.of_body(handles.size()), error);
  }
  return handles;
}

BodyId handle_of(BodyId body, std::span<const BodyId> handles) { return body == BodyId{} ? body : handles[body.index]; }

bool is_left_out(BodyId body, std::span<const BodyId> handles) {
  return body != BodyId{} && handles[body.index] == BodyId{};
}

void set_pairs(World& world, const Scene& scene, std::span<const BodyId> bodies) {
  for (const auto& [a, b] : scene.disabled_pairs) {
    if (!is_left_out(a, bodies) && !is_left_out(b, bodies))
      world.set_pair_enabled(handle_of(a, bodies), handle_of(b, bodies), false);
  }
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

/// This comes after all the joints, since a leader may be listed later than its follower.
void couple_joints(World& world, const Scene& scene, std::span<const JointId> handles) {
  for (std::size_t i = 0; i < handles.size(); ++i) {
    try {
      std::optional<JointCoupling> coupling = scene.joints[i].coupling;
      if (!coupling) continue;
      coupling->leader = handles[coupling->leader.index];
      if (handles[i] != JointId{} && coupling->leader != JointId{}) set_joint_coupling(world, handles[i], coupling);
    } catch (const Error& error) {
      fail_at(scene, "joints[" + number_text(i) + "]", error);
    }
  }
}

std::vector<JointId> add_scene_joints(World& world, const Scene& scene, std::span<const BodyId> bodies) {
  std::vector<JointId> handles;
  try {
    for (JointDefinition joint : scene.joints) {
      const bool is_here = !is_left_out(joint.first, bodies) && !is_left_out(joint.second, bodies);
      joint.first = handle_of(joint.first, bodies);
      joint.second = handle_of(joint.second, bodies);
      joint.user_data = handles.size();
      joint.coupling.reset();
      handles.push_back(is_here ? add_joint(world, joint) : JointId{});
    }
  } catch (const Error& error) {
    fail_at(scene, "joints[" + number_text(handles.size()) + "]", Error(in_file_terms(error.what())));
  }
  return handles;
}

/// This comes after the scene's joints, which so keep their handles.
void equip_bodies(World& world, const Scene& scene, std::span<const BodyId> bodies) {
  for (const auto& [body, change] : scene.equipment) {
    try {
      if (bodies[body] != BodyId{}) change.apply(world, bodies[body]);
    } catch (const Error& error) {
      fail_at(scene, scene.places.of_body(body), error);
    }
  }
}

Timeline timeline_of(const Scene& scene, std::span<const ShapeId> shapes) {
  Timeline timeline{.changes = scene.timeline};
  for (Change& change : timeline.changes) change.added.shape = handle_of(change.added.shape, shapes);
  return timeline;
}

void check_regions(const World& world, const Scene& scene) try {
  static_cast<void>(mass_passed(world, places_of(scene.regions), {}, {}));
} catch (const Error& error) {
  fail_at(scene, "", error);
}

/// A change comes long after the start, so all are tried at once, in a scratch world of the bodies that they name.
void rehearse_timeline(const Scene& scene) {
  if (scene.timeline.empty()) return;
  std::vector<bool> left_out(scene.bodies.size(), true);
  for (const Change& change : scene.timeline) {
    if (change.kind == Change::Kind::Body && !change.is_of_added) left_out[change.target] = false;
    if (change.kind != Change::Kind::Motor) continue;
    for (const BodyId end : {scene.joints[change.target].first, scene.joints[change.target].second}) {
      if (end != BodyId{}) left_out[end.index] = false;
    }
  }
  World trial({.threads = 1});
  set_periodic_box(trial, scene.periodic);
  const std::vector<ShapeId> shapes = add_shapes(trial, scene, add_triangle(trial), shapes_with_mass(scene));
  std::vector<BodyId> bodies = add_bodies(trial, scene, shapes, left_out);
  const std::vector<JointId> joints = add_scene_joints(trial, scene, bodies);
  const Stage stage{
      trial, [&](std::uint64_t id) { return trial.contains(bodies[id]) ? std::optional(bodies[id]) : std::nullopt; },
      [&](std::uint64_t i) { return contains(trial, joints[i]) ? std::optional(joints[i]) : std::nullopt; },
      [&](const BodyDefinition& body) {
        bodies.push_back(trial.add_body(body));
        return bodies.size() - 1;
      },
      [&](BodyId body) { trial.remove_body(body); }};
  try {
    timeline_of(scene, shapes).play(std::numeric_limits<double>::infinity(), 0, stage);
  } catch (const Error& error) {
    fail_at(scene, "", error);
  }
}

ShapeProperties surface_properties(World& scratch, const SceneShape& surface, ShapeId handle, bool has_mass) {
  if (has_mass)
    return scratch.shape_properties(std::holds_alternative<Mesh>(surface) ? handle
                                                                          : scratch.add_shape(mesh_of(surface)));
  float radius = 0;
  for_each_triangle(surface, [&](const Triangle& triangle) {
    for (const Vec3& corner : triangle) radius = std::max(radius, length(corner));
  });
  return {.bounding_radius = radius};
}

/// Emitters add their bodies long after the start, so each kind is tried at once in a scratch world.
RunningEmitter start_emitter(const Emitter& emitter, const Scene& scene, std::span<const ShapeProperties> properties,
                             World& trial, std::span<const ShapeId> trial_shapes) {
  if (emitter.mix.empty()) throw Error("mix: must not be empty");
  RunningEmitter running{.emitter = emitter};
  double summed = 0;
  for (const BodyKind& kind : emitter.mix) {
    if (kind.body.motion != Motion::Dynamic) throw Error("motion: an emitter's bodies must be dynamic");
    BodyDefinition body = kind.body;
    body.shape = handle_of(body.shape, trial_shapes);
    if (kind.body.shape.index >= scene.shapes.size() ||
        std::holds_alternative<HeightField>(scene.shapes[kind.body.shape.index]))
      throw Error("shape: must be a convex shape, a mesh or a compound");
    for (const Position& corner : {emitter.region.min, emitter.region.max}) {
      body.position = corner;
      trial.remove_body(trial.add_body(body));
    }
    const Position needed = running.rooms.emplace_back(room_for(kind, 0, scene, properties)).size();
    // Sizes are floats, so a body of 0.1 m is a little larger than a region of 0.1 m.
    if (lowest(emitter.region.size() - needed * (1 - 1e-5), {}) != Position{}) {
      throw Error("region: is " + size_text(emitter.region.size()) + ", and must hold a whole body, which may need " +
                  size_text(needed));
    }
    running.summed_weights.push_back(summed += kind.weight);
  }
  return running;
}

/// Their shapes are still the scene's.
std::vector<RunningEmitter> start_emitters(const Scene& scene) {
  std::vector<RunningEmitter> emitters;
  if (scene.emitters.empty()) return emitters;
  const std::vector<ShapeProperties> properties = shape_properties_of(scene);
  World trial({.threads = 1});
  set_periodic_box(trial, scene.periodic);
  const std::vector<ShapeId> shapes = add_shapes(trial, scene, add_triangle(trial), shapes_with_mass(scene));
  try {
    for (const Emitter& emitter : scene.emitters)
      emitters.push_back(start_emitter(emitter, scene, properties, trial, shapes));
  } catch (const Error& error) {
    fail_at(scene, "emitters[" + number_text(emitters.size()) + "]", error);
  }
  return emitters;
}

/// How many dynamic bodies have each shape, those still to be emitted too. An endless emitter outweighs all else.
std::vector<double> bodies_by_shape(const Scene& scene) {
  std::vector<double> counts(scene.shapes.size());
  const auto add = [&](const BodyDefinition& body, double count) {
    if (body.motion == Motion::Dynamic && body.shape.index < counts.size()) counts[body.shape.index] += count;
  };
  std::ranges::copy(scene.omissions.by_shape, counts.begin());
  for (const BodyDefinition& body : scene.bodies) add(body, 1);
  for (const Change& change : scene.timeline) add(change.added, change.kind == Change::Kind::Add ? 1 : 0);
  for (const Emitter& emitter : scene.emitters) {
    const auto total = static_cast<double>(std::min(emitter.due_before(Emitter::endless), 2 * limits::bodies));
    double weights = 0;
    for (const BodyKind& kind : emitter.mix) weights += kind.weight;
    for (const BodyKind& kind : emitter.mix) add(kind.body, total * (kind.weight / weights));
  }
  return counts;
}

World empty_world(const Scene& scene, const Execution& execution) {
  WorldSettings settings = scene.settings;
  settings.length_scale = length_scale_of(scene);
  settings.threads = execution.threads;
  settings.isa = execution.isa;
  settings.memory = execution.memory;
  try {
    World world(settings);
    set_periodic_box(world, scene.periodic);
    return world;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.starts_with("threads") || message.starts_with("isa")) throw;  // not the scene's fault
    fail_at(scene, "", error);
  }
}

}  // namespace

std::string ScenePlaces::of_body(std::size_t body) const {
  for (const Table& table : tables) {
    if (body >= table.first_body && body - table.first_body < table.rows.size())
      return table.place + ".row[" + number_text(table.rows[body - table.first_body]) + "]";
  }
  const auto fills_begun = std::upper_bound(fill_starts.begin(), fill_starts.end(), body) - fill_starts.begin();
  return fills_begun == 0 ? "bodies[" + std::to_string(body) + "]" : "fill[" + std::to_string(fills_begun - 1) + "]";
}

std::vector<ShapeProperties> shape_properties_of(const Scene& scene, std::span<const BodyDefinition> further_bodies) {
  const std::vector<bool> has_mass = shapes_with_mass(scene, further_bodies);
  World scratch({.threads = 1});
  const std::vector<ShapeId> handles = add_shapes(scratch, scene, add_triangle(scratch), has_mass);
  std::vector<ShapeProperties> properties;
  properties.reserve(handles.size());
  for (std::size_t i = 0; i < handles.size(); ++i) {
    properties.push_back(handles[i] == ShapeId{} ? ShapeProperties{}
                         : is_surface(scene.shapes[i])
                             ? surface_properties(scratch, scene.shapes[i], handles[i], has_mass[i])
                             : scratch.shape_properties(handles[i]));
  }
  return properties;
}

float length_scale_of(const Scene& scene) {
  if (scene.has_length_scale) return scene.settings.length_scale;
  const std::vector<ShapeProperties> properties = shape_properties_of(scene);
  const std::vector<double> counts = bodies_by_shape(scene);
  // It is an upper bound, so anything less would hold the large bodies to the tolerances of the small ones.
  float largest = 0;
  for (std::size_t shape = 0; shape < counts.size(); ++shape) {
    if (counts[shape] > 0 && properties[shape].volume > 0)
      largest = std::max(largest, 2 * properties[shape].bounding_radius);
  }
  return largest > 0 ? std::clamp(largest, 1e-9F, 1e9F) : 1;
}

SceneWorld make_world(const Scene& scene, const Execution& execution, const std::vector<bool>& left_out) {
  World world = empty_world(scene, execution);
  std::vector<RunningEmitter> emitters = start_emitters(scene);
  const std::vector<ShapeId> shapes = add_shapes(world, scene);
  for (RunningEmitter& running : emitters) {
    for (BodyKind& kind : running.emitter.mix) kind.body.shape = handle_of(kind.body.shape, shapes);
  }
  const std::vector<BodyId> bodies = add_bodies(world, scene, shapes, left_out);
  set_pairs(world, scene, bodies);
  std::vector<JointId> joints = add_scene_joints(world, scene, bodies);
  couple_joints(world, scene, joints);
  equip_bodies(world, scene, bodies);
  check_regions(world, scene);
  rehearse_timeline(scene);
  SceneWorld made(std::move(world), std::move(emitters), scene.sinks, std::move(joints));
  made.timeline = timeline_of(scene, shapes);
  made.regions = scene.regions;
  return made;
}

}  // namespace scree::tools
