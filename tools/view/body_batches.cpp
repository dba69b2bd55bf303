#include "view/body_batches.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace scree::tools::view {
namespace {

constexpr Colour held_white{255, 255, 255};
constexpr Colour character_magenta{214, 52, 170};
constexpr Colour sensor_green{40, 255, 110};

/// The same for meshes that differ only in size (FNV-1a, a word at a time).
std::uint64_t digest_of(const TriangleMesh& mesh, float size, ShapeKind kind) {
  std::uint64_t digest = 0xCBF29CE484222325 + static_cast<std::uint64_t>(kind);
  const auto add = [&](std::int64_t word) { digest = (digest ^ static_cast<std::uint64_t>(word)) * 0x100000001B3; };
  // Scenery may be seen from very near.
  const float steps = kind == ShapeKind::Mesh ? 1e7F : 4096;
  for (const Vec3& vertex : mesh.vertices) {
    for (const float coordinate : {vertex.x, vertex.y, vertex.z}) add(std::llround(coordinate / size * steps));
  }
  for (const auto& triangle : mesh.triangles) {
    for (const std::uint32_t corner : triangle) add(corner);
  }
  return digest;
}

bool is_faceted(ShapeKind kind) {
  return kind == ShapeKind::Box || (kind >= ShapeKind::Plane && kind <= ShapeKind::Mesh);
}

float extent_along(const Vec3& axis, const Vec3& half) {
  return std::abs(axis.x) * half.x + std::abs(axis.y) * half.y + std::abs(axis.z) * half.z;
}

}  // namespace

BodyBatches::Batch::Batch(const TriangleMesh& mesh) : index_count(static_cast<GLsizei>(3 * mesh.triangles.size())) {
  std::vector<Vec3> both = mesh.vertices;
  both.insert(both.end(), mesh.normals.begin(), mesh.normals.end());
  glBindVertexArray(array);
  gl::upload<Vec3>(GL_ARRAY_BUFFER, vertices, both, GL_STATIC_DRAW);
  gl::attribute(0, 3, GL_FLOAT, sizeof(Vec3), 0, false);
  gl::attribute(1, 3, GL_FLOAT, sizeof(Vec3), mesh.vertices.size() * sizeof(Vec3), false);
  gl::upload(GL_ELEMENT_ARRAY_BUFFER, triangles, std::span(mesh.triangles), GL_STATIC_DRAW);
  glBindBuffer(GL_ARRAY_BUFFER, instances);
  gl::attribute(2, 4, GL_FLOAT, sizeof(Instance), offsetof(Instance, offset), true);
  gl::attribute(3, 4, GL_FLOAT, sizeof(Instance), offsetof(Instance, orientation), true);
  gl::attribute(4, 3, GL_FLOAT, sizeof(Instance), offsetof(Instance, scale), true);
  gl::attribute(5, 4, GL_UNSIGNED_BYTE, sizeof(Instance), offsetof(Instance, colour), true);
}

BodyBatches::BodyBatches() : stock_({.threads = 1}), shapeless_{.model = model_for(ShapeKind::Sphere, 0)} {}

std::shared_ptr<BodyBatches::Model> BodyBatches::model_for(ShapeKind kind, std::uint64_t key) {
  std::shared_ptr<Model>& model = models_[key + static_cast<std::uint64_t>(kind)];
  if (!model) model = std::make_shared<Model>(Model{kind});
  return model;
}

const BodyBatches::Figure& BodyBatches::figure_of(const World& world, ShapeId shape) {
  if (shape == ShapeId{}) return shapeless_;
  if (shape.index >= figures_.size()) figures_.resize(shape.index + 1);
  Figure& figure = figures_[shape.index];
  if (figure.generation == shape.generation) return figure;

  const auto [kind, centre, half] = shape_outline(world, shape);
  Figure made{.generation = shape.generation, .scale = half, .radius = std::max({half.x, half.y, half.z})};
  std::uint64_t key = 0;
  if (kind == ShapeKind::Capsule) {
    made.scale = {half.x, half.x, half.x};
    made.stretch = half.y - 2 * half.x;
  } else if (kind == ShapeKind::Plane) {
    const TriangleMesh square = tessellate(world, shape);
    made.plane_normal = square.normals.front();
    made.plane_point = made.plane_normal * dot(made.plane_normal, square.vertices[0] + square.vertices[2]) / 2.0F;
  } else if (!has_unit_mesh(kind)) {
    made.scale = {made.radius, made.radius, made.radius};
    key = digest_of(tessellate(world, shape, {.segments = 4}), made.radius, kind);
  }
  made.model = model_for(kind, key);
  return figure = std::move(made);
}

BodyBatches::Batch& BodyBatches::batch_of(const World& world, ShapeId shape, const Figure& figure, float pixels) {
  const ShapeKind kind = figure.model->kind;
  const std::size_t level = is_faceted(kind) || pixels < 7 ? 0 : pixels < 28 ? 1 : 2;
  std::unique_ptr<Batch>& batch = figure.model->batches[level];
  if (!batch) {
    const Tessellation detail{.segments = details[level], .plane_extent = 1.0F};
    TriangleMesh mesh;
    if (has_unit_mesh(kind)) {
      mesh = unit_mesh(kind, detail);
    } else if (kind == ShapeKind::Capsule || kind == ShapeKind::Plane) {
      const ShapeId stock = kind == ShapeKind::Plane ? stock_.add_shape(Plane{}) : stock_.add_shape(Capsule{1, 1});
      mesh = tessellate(stock_, stock, detail);
      stock_.remove_shape(stock);
    } else {
      mesh = tessellate(world, shape, detail);
      for (Vec3& vertex : mesh.vertices) vertex = vertex / figure.radius;
    }
    batch = std::make_unique<Batch>(mesh);
  }
  if (batch->solid.empty() && batch->glass.empty()) in_use_.emplace_back(figure.model.get(), batch.get());
  return *batch;
}

// A floor reaches the horizon. A wall that did would tint the whole picture, so it is cut to the scene.
bool BodyBatches::lay_plane(const Sandbox& sandbox, const Figure& figure, const Position& eye, float far,
                            Instance& instance) {
  const Vec3 normal = rotate(instance.orientation, figure.plane_normal);
  const Vec3 point = instance.offset + rotate(instance.orientation, figure.plane_point);
  const bool floor = is_floor(normal, sandbox.up());
  const Vec3 middle = floor ? Vec3{} : vector_cast<float>(sandbox.extent().centre - eye);
  const Quat tilt = turn_from_y(rotate(inverse(sandbox.ground()), normal));
  const Vec3& half = sandbox.extent().half;
  instance.offset = middle - normal * dot(normal, middle - point);
  instance.orientation = sandbox.ground() * tilt;
  instance.scale = floor ? Vec3{far, far, far}
                         : Vec3{extent_along(rotate(tilt, {1, 0, 0}), half), length(half),
                                extent_along(rotate(tilt, {0, 0, 1}), half)};
  return floor;
}

void BodyBatches::gather(const Sandbox& sandbox, const Colouring& colouring, const Camera& camera, Size size,
                         float far) {
  for (const auto& [model, batch] : std::exchange(in_use_, {})) {
    batch->solid.clear();
    batch->glass.clear();
  }
  std::erase_if(models_, [](const auto& entry) { return entry.second.use_count() == 1; });

  const World& world = sandbox.world();
  const std::vector<BodyId> bodies = world.bodies();
  states_.resize(bodies.size());
  colours_.resize(bodies.size());
  world.read_states(bodies, states_);
  colour_bodies(world, colouring, bodies, colours_);

  const Position eye = camera.eye();
  const Vec3 forward = camera.forward();
  const float focal_pixels = Camera::focal_length * static_cast<float>(size.height) / 2;
  const float widest_cosine = Camera::focal_length / length(Vec3{size.aspect(), 1, Camera::focal_length});
  const float shapeless_radius = world.settings().length_scale / 20;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const BodyId body = bodies[i];
    const ShapeId shape = world.shape(body);
    const Figure& figure = figure_of(world, shape);
    const ShapeKind kind = figure.model->kind;
    Instance instance{vector_cast<float>(states_[i].position - eye), figure.stretch, states_[i].orientation,
                      figure.scale, colours_[i]};
    const float distance = length(instance.offset);
    float radius = figure.radius;
    if (shape == ShapeId{}) {
      radius = std::max(shapeless_radius, 1.5F * distance / focal_pixels);
      instance.scale = {radius, radius, radius};
    }

    const bool glass = sandbox.is_glass(body);
    const bool is_ball = kind == ShapeKind::Sphere && !world.is_particle(body);
    Pattern pattern = is_ball ? Pattern::Band : kind == ShapeKind::Box ? Pattern::Edges : Pattern::None;
    if (!glass && world.motion(body) == Motion::Static) pattern = Pattern::Grid;
    if (kind == ShapeKind::Plane && !lay_plane(sandbox, figure, eye, far, instance)) pattern = Pattern::Outline;
    if (glass && world.is_sensor(body)) instance.colour = sensor_green;
    if (body == sandbox.held()) instance.colour = held_white;
    if (sandbox.character() && body == sandbox.character()->body) instance.colour = character_magenta;
    instance.colour.alpha = static_cast<std::uint8_t>(pattern);

    // What is out of sight may still cast a shadow, for which the coarsest mesh will do.
    const bool in_sight = dot(instance.offset, forward) + 4 * radius > widest_cosine * distance;
    Batch& batch = batch_of(world, shape, figure, in_sight ? radius * focal_pixels / distance : 0);
    (glass ? batch.glass : batch.solid).push_back(instance);
  }
  for (const auto& [model, batch] : in_use_)
    gl::upload<Instance>(GL_ARRAY_BUFFER, batch->instances, batch->solid, GL_STREAM_DRAW);
}

void BodyBatches::draw(Pass pass) const {
  for (const auto& [model, batch] : in_use_) {
    const std::vector<Instance>& instances = pass == Pass::Glass ? batch->glass : batch->solid;
    const bool is_plane = model->kind == ShapeKind::Plane;
    if (instances.empty() || (is_plane && pass == Pass::Shadows)) continue;
    // Glass comes last, and takes over the buffer.
    if (pass == Pass::Glass) gl::upload<Instance>(GL_ARRAY_BUFFER, batch->instances, instances, GL_STREAM_DRAW);
    const bool two_sided = model->kind == ShapeKind::Mesh || (is_plane && pass == Pass::Glass);
    (two_sided ? glDisable : glEnable)(GL_CULL_FACE);
    glBindVertexArray(batch->array);
    glDrawElementsInstanced(GL_TRIANGLES, batch->index_count, GL_UNSIGNED_INT, nullptr,
                            static_cast<GLsizei>(instances.size()));
  }
  glDisable(GL_CULL_FACE);
}

}  // namespace scree::tools::view
