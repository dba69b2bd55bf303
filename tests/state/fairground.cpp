#include "state/fairground.hpp"

#include <algorithm>
#include <random>
#include <sstream>

namespace scree {
namespace {

constexpr std::uint64_t loose = 7;  ///< the user data of the bodies that the script may edit

Vec3 egg(const Vec3& direction) {
  const Vec3 stretched{0.09F * direction.x, 0.16F * direction.y, 0.25F * direction.z};
  return stretched / std::sqrt(dot(stretched, direction));
}

void breeze(const FieldSample& sample) {
  for (std::size_t i = 0; i < sample.states.size(); ++i)
    sample.forces[i] = sample.states[i].velocity * (-0.4F * sample.masses[i]);
}

std::vector<ShapeId> add_shapes(World& world) {
  std::vector<ShapeId> shapes;
  for (const Specimen& specimen : add_specimens(world)) shapes.push_back(specimen.shape);
  const ShapeId passing = world.add_shape(CustomConvex{egg});
  const ShapeId inner = world.add_shape(Compound{{{passing, {0.2F, 0, 0}}, {shapes[1], {0, 0.2F, 0}}}});
  shapes.insert(shapes.end(),
                {world.add_shape(Cylinder{0.4F, 0.3F}), world.add_shape(Cone{0.5F, 0.4F}),
                 world.add_shape(Ellipsoid{{0.5F, 0.2F, 0.4F}}), world.add_shape(Compound{{{inner, {0, 0, 0.1F}}}}),
                 world.add_shape(Mesh{.vertices = {{}, {0.7F, 0, 0}, {0, 0.7F, 0}, {0, 0, 0.7F}},
                                      .triangles = {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}}})});
  world.remove_shape(passing);
  world.remove_shape(inner);
  return shapes;
}

void add_scenery(World& world) {
  add_floor(world, {.rolling_friction = 0.05F, .id = 1});
  HeightField hills{.columns = 4, .rows = 4, .spacing_x = 2, .spacing_z = 2, .materials = {{0.2F}, {0.9F, 0, 0, 2}}};
  for (int i = 0; i < 16; ++i) hills.heights.push_back(0.1F * static_cast<float>(i % 3));
  for (int i = 0; i < 18; ++i) hills.triangle_materials.push_back(i % 2);
  add(world, hills, {.motion = Motion::Static, .position = {3, 0, 3}});
  add(world, Box{{2, 0.1F, 1}},
      {.motion = Motion::Static, .position = {-2, 0.1, -2}, .surface_velocity = {0.5F, 0, 0}});
  add(world, Box{{2, 1, 2}}, {.motion = Motion::Static, .position = {0, 1, 0}, .sensor = true});
  add(world, Box{{1, 0.3F, 0.2F}},
      {.motion = Motion::Kinematic, .position = {-2, 0.3, 2}, .angular_velocity = {0, 1, 0}});
  world.set_pair_material(1, 2, Material{0.1F, 0.5F});
  for (const double x : {40.0, 44.0}) {
    for (const BodyId cube : add_stack(world, 3, {x, 0, 0})) world.set_user_data(cube, loose);
  }
}

void add_mobiles(World& world) {
  const ShapeId link = world.add_shape(Box{{0.3F, 0.1F, 0.1F}});
  const std::array<JointKind, 6> kinds{BallJoint{.cone = 1},
                                       HingeJoint{.axis = {0, 0, 1}, .motor = {3, 500}},
                                       SliderJoint{.limits = {-0.2F, 0.2F}, .spring = {900, 20}},
                                       FixedJoint{},
                                       DistanceJoint{.limits = JointLimits{0, 1}},
                                       GenericJoint{.angular = {{{}, {.limits = {}, .motor = {1, 50}}, {}}}}};
  BodyId last;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Position place{-30 + static_cast<double>(i), 9, 0};
    const BodyId next = world.add_body({.shape = link, .position = place});
    add_joint(world, {last, next, place - Position{0.5, 0, 0}, {}, kinds[i], i == 5 ? 600.0F : 1e9F});
    last = next;
  }
  const ShapeId cube = world.add_shape(Box{});
  const auto add_cube = [&](double x) {
    return world.add_body({.shape = cube, .position = {x, 0.5, 9}, .user_data = loose});
  };
  add_joint(world, {add_cube(40), add_cube(41.5), {40.7, 0.5, 9}, {}, HingeJoint{.axis = {0, 1, 0}}});
}

/// Appends records that have no padding.
template <class... T>
void note(std::string& bytes, const T&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

template <class T>
void note_all(std::string& bytes, std::span<const T> values) {
  note(bytes, values.size());
  for (const T& value : values) note(bytes, value);
}

}  // namespace

Fairground::Fairground(int side, std::uint64_t seed, const WorldSettings& settings) : world(settings) {
  set_reports(world, {.contacts = true, .bodies = true});
  set_force_field(world, breeze);
  add_scenery(world);
  add_mobiles(world);
  const std::vector<ShapeId> shapes = add_shapes(world);
  std::mt19937_64 random(seed);
  for (const Position& place : lattice(side, 3, 1.6)) {
    world.add_body({.shape = shapes[random() % 2 == 0 ? 0 : random() % shapes.size()],
                    .position = place + Position{0, 0.6, 0},
                    .orientation = normalized(Quat{0.1F * static_cast<float>(random() % 5), 0, 0.2F, 1}),
                    .material = {.restitution = random() % 4 == 0 ? 0.4F : 0, .id = 2 * (random() % 2 == 0 ? 1U : 0U)},
                    .damping = {0.1F, 2},
                    .user_data = loose});
  }
  world.add_body({.position = {0, 90, 0}, .mass = 2.0F, .particle = true});
  characters.resize(2);
  for (std::size_t i = 0; i < characters.size(); ++i) {
    characters[i].position = {-1.2 * side - 1, 1, 2.0 * static_cast<double>(i)};
    characters[i].controlled_velocity = {2, 0, 0};
    characters[i].forces.set("wind", {{0, 0, 30}, true});
    attach_body(world, characters[i]);
  }
}

Fairground::Fairground(Checkpoint loaded) : world(std::move(loaded.world)), characters(std::move(loaded.characters)) {}

ResumeOptions Fairground::functions(int threads) {
  return {.threads = threads, .field = breeze, .custom_shape = [](ShapeId) { return CustomConvex{egg}; }};
}

void Fairground::edit(int step) {
  std::vector<BodyId> bodies = world.bodies();
  std::erase_if(bodies, [&](BodyId body) { return world.user_data(body) != loose; });
  std::mt19937_64 random(step);
  const BodyId body = bodies[random() % bodies.size()];
  const BodyId other = bodies[random() % bodies.size()];
  const Position above{static_cast<double>(step % 5), 8, 1};
  switch (random() % 24) {
    case 0:
      return world.remove_body(body);
    case 1:
      add(world, Sphere{0.3F}, {.position = above, .user_data = loose});
      return;
    case 2:
      add(world, Sphere{0.1F}, {.position = above, .velocity = {0, -90, 0}, .user_data = loose, .bullet = true});
      return;
    case 3:
      return world.apply_force_at(body, {900, 0, 0}, above);
    case 4:
      return set_force(world, body, "push" + std::to_string(step % 3), {{70.1F, 0, 9}, {}, step % 2 == 0});
    case 5:
      return world.set_shape(body, world.shape(other));
    case 6:
      return world.set_motion(body, world.motion(body) == Motion::Static ? Motion::Dynamic : Motion::Static);
    case 7:
      return world.set_locks(body, {.angular = {true, false, false}});
    case 8:
      return world.set_filter(body, {.group = -1});
    case 9:
      return world.remove_shape(world.add_shape(Box{}));
    case 10:
      return body == other ? void() : world.set_pair_enabled(body, other, false);
    case 11:
      if (body != other)
        add_joint(world,
                  {body, other, world.position(body), world.position(other), DistanceJoint{.spring = {50, 1}}, 90});
      return;
    default:
      return;
  }
}

std::string Fairground::advance() {
  move_characters(world, characters, frame);
  world.step(frame);

  std::string seen;
  note(seen, world.state_hash(), joint_count(world));
  const ShapeId next_shape = world.add_shape(Sphere{});
  note(seen, next_shape);
  world.remove_shape(next_shape);
  for (const BodyId body : world.bodies()) {
    note(seen, world.is_awake(body), world.shape(body), contact_load(world, body));
  }
  const auto [began, ended, hits] = contact_events(world);
  const auto [moved, slept, woken] = body_events(world);
  for (const auto& pairs : {began, ended}) note_all(seen, pairs);
  for (const auto& visits : {sensor_events(world).entered, sensor_events(world).left}) note_all(seen, visits);
  for (const auto& list : {moved, slept, woken}) note_all(seen, list);
  for (const HitEvent& hit : hits) note(seen, hit.a, hit.b, hit.speed);
  for (const ContactPoint& point : contact_points(world))
    note(seen, point.a, point.b, point.point_a, point.normal_force);
  for (const JointEvent& event : joint_events(world)) note(seen, event.joint, event.cause, event.reaction);
  for (const Character& character : characters) note(seen, character.position, character.physical_velocity);
  const std::optional<Hit> hit = cast_ray(world, {{0.1, 50, 0.1}, {0, -1, 0}});
  note(seen, hit.value().body, hit.value().distance);
  return seen;
}

std::vector<std::string> Fairground::play(int first, int end) {
  std::vector<std::string> seen;
  for (int step = first; step < end; ++step) {
    edit(step);
    seen.push_back(advance());
  }
  return seen;
}

std::string Fairground::checkpoint() const {
  std::ostringstream stream;
  write_checkpoint(stream, world, {characters, "fair\xFFground"});
  return std::move(stream).str();
}

int first_difference(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return a == b ? -1 : static_cast<int>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace scree
