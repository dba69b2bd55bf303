#include "view/sandbox.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "bench/scenes/catalogue.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "scree/snapshot.hpp"

namespace scree::tools::view {
namespace {

OpenScene open_source(const Source& source, const Execution& execution) {
  const std::filesystem::path path = utf8_path(source.name);
  std::error_code unreadable;
  const bool is_file = std::filesystem::exists(path, unreadable) && !std::filesystem::is_directory(path, unreadable);
  if (!is_file && !path.has_extension() && !path.has_parent_path()) {
    const bench::BuiltIn* built_in = bench::find_built_in(source.name);
    if (built_in == nullptr)
      throw Error(in_quotes(source.name) + " is no file and no built-in scene" + bench::suggest_built_in(source.name));
    return open_scene(built_in->make(source.bodies.value_or(built_in->bodies)).scene, execution);
  }
  if (source.bodies) throw Error("--bodies: is for built-in scenes, and " + in_quotes(source.name) + " names a file");
  return open_scene(path, execution);
}

Position along(const Position& from, const Vec3& direction, float distance) {
  return from + vector_cast<double>(direction * distance);
}

}  // namespace

Sandbox::Sandbox(Source source, const Overrides& overrides)
    : source_(std::move(source)),
      overrides_{.threads = overrides.threads},
      scene_(open_source(source_, {.threads = overrides.threads})) {
  const Vec3 gravity = world().settings().gravity;
  if (length(gravity) > 0) ground_ = turn_from_y(-normalized(gravity));
  change(overrides);
  survey();
}

void Sandbox::step() {
  World& world = scene_.made.world;
  if (grip_) grip_->pull(world, scene_.dt);
  if (character_) move_characters(world, {&*character_, 1}, scene_.dt);
  if (draws_arrows_) debug_draw_.before_step(world, scene_.dt);
  scene_.step();
  if (grip_ && (!world.contains(held()) || world.motion(held()) != Motion::Dynamic)) let_go();

  const std::span<const PhaseTime> phases = world.profile().phases;
  history_.emplace_back(phases.begin(), phases.end());
  if (history_.size() > remembered_steps) history_.pop_front();
  // Bodies may still be falling into their container, or be poured in later.
  ++steps_;
  if (steps_ >= 16 && (std::has_single_bit(static_cast<std::uint64_t>(steps_)) || steps_ % 512 == 0))
    walls_.search(world, ground_);
}

void Sandbox::change(const Overrides& overrides) {
  World& world = scene_.made.world;
  if (overrides.threads != overrides_.threads) {
    World other({.threads = overrides.threads});
    Snapshot(world).restore(other);
    world = std::move(other);
  }
  if (overrides.gravity && *overrides.gravity != world.settings().gravity) world.set_gravity(*overrides.gravity);
  if (overrides.integrator) world.set_integrator(*overrides.integrator);
  scene_.dt = overrides.dt.value_or(scene_.dt);
  scene_.substeps = overrides.substeps.value_or(scene_.substeps);
  overrides_ = overrides;
}

void Sandbox::prepare_for(const Overlays& overlays) {
  Reports wanted = reports(world());
  if (std::exchange(wanted.contacts, overlays.contacts || overlays.impulses) != wanted.contacts)
    set_reports(scene_.made.world, wanted);
  draws_arrows_ = overlays.accelerations || overlays.impulses;
  if (!draws_arrows_) debug_draw_ = {};
}

Drawing Sandbox::draw(const Overlays& overlays) {
  prepare_for(overlays);
  Drawing drawing = debug_draw_.draw(world(), overlays);
  if (grip_) {
    constexpr Colour white{255, 255, 255};
    drawing.lines.push_back({grip_->point(world()), grip_->goal, white});
    drawing.points.push_back({grip_->goal, white});
  }
  return drawing;
}

void Sandbox::survey() {
  std::vector<Position> landmarks;
  for (const RunningEmitter& running : scene_.made.emitters())
    landmarks.insert(landmarks.end(), {running.emitter.region.min, running.emitter.region.max});
  extent_ = extent_of(world(), ground_, landmarks);
  walls_.search(world(), ground_);
}

bool Sandbox::is_glass(BodyId body) const {
  const World& world = this->world();
  if (world.is_sensor(body) || !world.is_enabled(body)) return true;
  if (wall_style == WallStyle::Solid || world.motion(body) == Motion::Dynamic) return false;
  if (character_ && body == character_->body) return false;
  if (shape_outline(world, world.shape(body)).kind == ShapeKind::Plane)
    return !is_floor(rotate(world.orientation(body), tessellate(world, world.shape(body)).normals.front()), up());
  return wall_style == WallStyle::Glass || walls_.contains(body);
}

std::optional<Hit> Sandbox::pick(const Ray& ray) const {
  return cast_ray(world(), ray, {.accept = [&](BodyId body) { return !is_glass(body); }});
}

Hit Sandbox::aim(const Ray& ray) const {
  const float to_middle = static_cast<float>(length(extent_.centre - ray.origin));
  const std::optional<Hit> hit = pick({ray.origin, ray.direction, 3 * (to_middle + length(extent_.half))});
  if (hit && hit->distance > 0) return *hit;
  return {.distance = to_middle, .point = along(ray.origin, ray.direction, to_middle), .normal = up()};
}

std::optional<Position> Sandbox::grab(const Ray& ray) {
  const std::optional<Hit> hit = pick(ray);
  if (!hit || hit->distance == 0 || world().motion(hit->body) != Motion::Dynamic) return {};
  grip_.emplace(world(), hit->body, hit->point);
  return hit->point;
}

void Sandbox::drag_to(const Position& goal, bool at_once) {
  if (!grip_) return;
  grip_->goal = goal;
  if (at_once) grip_->place(scene_.made.world);
}

BodyId Sandbox::add_toy(const Toy& toy, const Position& position, const Vec3& velocity) {
  ShapeId& shape = toy_shapes_[{toy.kind, toy.size}];
  if (shape == ShapeId{}) shape = add_shape(scene_.made.world, toy);
  return scene_.made.add_body({.shape = shape,
                               .position = position,
                               .orientation = ground_,
                               .velocity = velocity,
                               .material = {.restitution = 0.2F, .rolling_friction = 0.02F},
                               .bullet = velocity != Vec3{}});
}

BodyId Sandbox::drop(const Toy& toy, const Ray& ray) {
  const Hit hit = aim(ray);
  Position position = along(along(hit.point, hit.normal, toy.size), up(), 2 * toy.size);
  // Several that are dropped in one place make a column.
  const QueryFilter movers{.statics = false};
  for (int tries = 0; tries < 100 && closest_point(world(), {position, toy.size * 0.9F}, movers); ++tries)
    position = along(position, up(), toy.size / 2);
  return add_toy(toy, position, {});
}

BodyId Sandbox::toss(const Toy& toy, const Ray& ray) {
  const Hit hit = aim(ray);
  float range = std::min(hit.distance - 2 * toy.size, 12 * toy.size);
  const QueryFilter glass{.accept = [&](BodyId body) { return is_glass(body); }};
  if (const std::optional<Hit> wall = cast_ray(world(), {hit.point, -ray.direction}, glass))
    range = std::min(range, wall->distance - toy.size);
  range = std::max(range, toy.size);
  // Aimed high by as much as it will fall.
  const Vec3 lift = world().settings().gravity * (-range / toy.speed / 2);
  return add_toy(toy, along(hit.point, ray.direction, -range), ray.direction * toy.speed + lift);
}

float Sandbox::character_scale() const {
  const float unit = world().settings().length_scale;
  return unit > 0.1F && unit < 3 ? 1 : unit;
}

void Sandbox::add_character(const Ray& ray) {
  remove_character();
  const float scale = character_scale();
  const Hit hit = aim(ray);
  Character walker{.settings = {.up = up()},
                   .position = along(along(hit.point, hit.normal, 0.4F * scale), up(), 0.6F * scale)};
  CharacterSettings& settings = walker.settings;
  for (float* size : {&settings.shape.radius, &settings.shape.half_height, &settings.step_height,
                      &settings.snap_distance, &settings.overlap_threshold}) {
    *size *= scale;
  }
  settings.mass *= scale * scale * scale;
  // Enough to shove a cube of its own width and of the default density.
  settings.push_force = 8000 * scale * scale * scale;
  attach_body(scene_.made.world, walker);
  character_ = std::move(walker);
}

void Sandbox::remove_character() {
  if (character_) detach_body(scene_.made.world, *character_);
  character_.reset();
}

// Under one gravity, speeds go as the square root of size.
void Sandbox::walk(const Vec3& direction) {
  if (character_) character_->controlled_velocity = direction * (4 * std::sqrt(character_scale()));
}

void Sandbox::jump() {
  if (!character_ || !character_->ground) return;
  character_->physical_velocity += up() * (5.5F * std::sqrt(character_scale()));
  character_->ground.reset();
}

}  // namespace scree::tools::view
