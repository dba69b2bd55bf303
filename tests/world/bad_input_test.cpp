// A bad argument gets an error that names it, and changes nothing.
#include <limits>

#include "support/worlds.hpp"

namespace scree {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::array not_finite{not_a_number, infinity, -infinity};
constexpr std::array negative_or_worse{not_a_number, infinity, -1.0F};
constexpr std::array zero_or_worse{not_a_number, infinity, -1.0F, 0.0F};
constexpr std::array<Quat, 4> bad_rotations{{{0, 0, 0, 0}, {0, 0, 0, 2}, {not_a_number, 0, 0, 1}, {0, infinity, 0, 1}}};

struct Scene {
  World world = sleepy_world();
  BodyId floor = add_floor(world);
  std::vector<BodyId> stack = add_stack(world, 3);
  BodyId body = stack[1];
  ShapeId cube = world.shape(body);
  BodyId removed = add(world, Sphere{}, {.position = {5, 5, 5}});
  ShapeId removed_shape = world.shape(removed);

  /// Other things now hold the slots of the removed ones.
  Scene() {
    world.remove_body(removed);
    world.remove_shape(removed_shape);
    add(world, Sphere{}, {.position = {5, 5, 5}});
    run(world, 3);
  }
};

struct BadInput : testing::Test, Scene {
  void expect_refused(std::string_view field, const std::function<void()>& call) const {
    EXPECT_TRUE(refuses(world, field, call));
  }

  void expect_bad_body(std::string_view field, BodyDefinition definition) {
    definition.shape = cube;
    expect_refused(field, [&] { world.add_body(definition); });
  }

  void expect_bad_settings(std::string_view field, const WorldSettings& settings) const {
    expect_refused(field, [&] { const World refused(settings); });
  }

  /// The hash does not cover forces, properties or free slots, but the future does.
  void TearDown() override {
    Scene untouched;
    for (World* each : {&world, &untouched.world}) {
      add(*each, Sphere{}, {.position = {0.2, 4, 0}});
      run(*each, 60);
    }
    EXPECT_EQ(world.state_hash(), untouched.world.state_hash());
  }
};

TEST_F(BadInput, SettingsAreChecked) {
  for (const float bad : not_finite) {
    expect_bad_settings("gravity", {.gravity = {0, bad, 0}});
    expect_refused("gravity", [&] { world.set_gravity({bad, 0, 0}); });
  }
  for (const float bad : zero_or_worse) expect_bad_settings("length_scale", {.length_scale = bad});
  for (const float bad : negative_or_worse)
    expect_bad_settings("restitution_threshold", {.restitution_threshold = bad});
  for (const int bad : {-1, std::numeric_limits<int>::max()}) expect_bad_settings("threads", {.threads = bad});
  expect_bad_settings("isa", {.isa = static_cast<Isa>(9)});
}

TEST_F(BadInput, StepIsChecked) {
  for (const float bad : zero_or_worse) expect_refused("dt", [&] { world.step(bad); });
  for (const int bad : {0, -1, std::numeric_limits<int>::max()}) {
    expect_refused("substeps", [&] { world.step(frame, bad); });
  }
}

TEST_F(BadInput, ShapesAreChecked) {
  for (const float bad : zero_or_worse) {
    expect_refused("radius", [&] { world.add_shape(Sphere{bad}); });
    expect_refused("radius", [&] { world.add_shape(Capsule{.radius = bad}); });
    expect_refused("half_extents", [&] { world.add_shape(Box{{1, 1, bad}}); });
  }
  for (const float bad : negative_or_worse) {
    expect_refused("half_height", [&] { world.add_shape(Capsule{.half_height = bad}); });
  }
  for (const float bad : not_finite) {
    expect_refused("normal", [&] { world.add_shape(Plane{{bad, 1, 0}}); });
    expect_refused("offset", [&] { world.add_shape(Plane{.offset = bad}); });
    expect_refused("points[2]", [&] { world.add_shape(Hull{{{0, 0, 0}, {1, 0, 0}, {0, bad, 0}, {0, 0, 1}}}); });
    expect_refused("children[1].position", [&] { world.add_shape(Compound{{{cube}, {cube, {bad, 0, 0}}}}); });
  }
  for (const Quat& bad : bad_rotations) {
    expect_refused("children[0].orientation", [&] { world.add_shape(Compound{{{cube, {}, bad}}}); });
  }
  expect_refused("normal", [&] { world.add_shape(Plane{Vec3{}}); });
  expect_refused("points", [&] { world.add_shape(Hull{}); });
  expect_refused("children", [&] { world.add_shape(Compound{}); });
  expect_refused("children[1].shape", [&] { world.add_shape(Compound{{{cube}, {world.shape(floor)}}}); });
  expect_refused("shape", [&] { world.remove_shape(cube); });
}

TEST_F(BadInput, StatesAreChecked) {
  const auto expect_bad_state = [&](std::string_view field, const BodyState& state) {
    expect_bad_body(field,
                    {cube, Motion::Dynamic, state.position, state.orientation, state.velocity, state.angular_velocity});
    expect_refused(field, [&] { world.set_state(body, state); });
  };
  for (const float bad : not_finite) {
    expect_bad_state("position", {.position = {0, 0, bad}});
    expect_bad_state("velocity", {.velocity = {0, bad, 0}});
    expect_bad_state("angular_velocity", {.angular_velocity = {bad, 0, 0}});
    expect_refused("position", [&] { world.set_pose(body, {bad, 0, 0}, {}); });
    expect_refused("velocity", [&] { world.set_velocity(body, {bad, 0, 0}); });
    expect_refused("angular_velocity", [&] { world.set_angular_velocity(body, {0, 0, bad}); });
  }
  for (const Quat& bad : bad_rotations) {
    expect_bad_state("orientation", {.orientation = bad});
    expect_refused("orientation", [&] { world.set_pose(body, {}, bad); });
  }
  expect_bad_body("velocity", {.motion = Motion::Static, .velocity = {1, 0, 0}});
  expect_refused("angular_velocity", [&] { world.set_angular_velocity(floor, {0, 1, 0}); });
}

TEST_F(BadInput, MassesAreChecked) {
  const auto expect_bad_mass = [&](std::string_view field, const MassProperties& mass) {
    expect_bad_body(field, {.mass = mass.mass, .centre_of_mass = mass.centre_of_mass, .inertia = mass.inertia});
    expect_refused(field, [&] { world.set_mass_properties(body, mass); });
  };
  for (const float bad : zero_or_worse) {
    expect_bad_body("density", {.density = bad});
    expect_bad_mass("mass", {bad, {}, {1, 1, 1}});
    expect_bad_mass("inertia", {1, {}, {1, bad, 1}});
  }
  for (const float bad : not_finite) expect_bad_mass("centre_of_mass", {1, {0, bad, 0}, {1, 1, 1}});
  expect_bad_mass("inertia", {1, {}, {1, 1, 1, 2, 0, 0}});
  expect_bad_body("mass", {.density = 1.0F, .mass = 1.0F});
}

TEST_F(BadInput, PropertiesAreChecked) {
  const auto expect_bad_material = [&](std::string_view field, const Material& material) {
    expect_bad_body(field, {.material = material});
    expect_refused(field, [&] { world.set_material(body, material); });
  };
  const auto expect_bad_damping = [&](std::string_view field, const Damping& damping) {
    expect_bad_body(field, {.damping = damping});
    expect_refused(field, [&] { world.set_damping(body, damping); });
  };
  for (const float bad : negative_or_worse) {
    expect_bad_material("friction", {.friction = bad});
    expect_bad_material("restitution", {.restitution = bad});
    expect_bad_material("rolling_friction", {.rolling_friction = bad});
    expect_bad_damping("linear", {.linear = bad});
    expect_bad_damping("angular", {.angular = bad});
  }
  expect_bad_material("restitution", {.restitution = 1.5F});
  for (const float bad : not_finite) {
    expect_bad_body("gravity_scale", {.gravity_scale = bad});
    expect_refused("gravity_scale", [&] { world.set_gravity_scale(body, bad); });
  }
  expect_bad_body("motion", {.motion = static_cast<Motion>(9)});
  expect_refused("motion", [&] { world.set_motion(body, static_cast<Motion>(9)); });
}

TEST_F(BadInput, PlaneCannotBeDynamic) {
  expect_refused("motion", [&] { world.add_body({.shape = world.shape(floor)}); });
  expect_refused("motion", [&] { world.set_motion(floor, Motion::Dynamic); });
  EXPECT_THROW(world.set_shape(body, world.shape(floor)), Error);
}

TEST_F(BadInput, PushesAreChecked) {
  const Vec3 good{1000, 0, 0};
  for (const float bad : not_finite) {
    const Vec3 push{1000, bad, 0};
    expect_refused("force", [&] { world.apply_force(body, push); });
    expect_refused("force", [&] { world.apply_force_at(body, push, {}); });
    expect_refused("point", [&] { world.apply_force_at(body, good, widen(push)); });
    expect_refused("torque", [&] { world.apply_torque(body, push); });
    expect_refused("impulse", [&] { world.apply_impulse(body, push); });
    expect_refused("impulse", [&] { world.apply_impulse_at(body, push, {}); });
    expect_refused("point", [&] { world.apply_impulse_at(body, good, widen(push)); });
    expect_refused("impulse", [&] { world.apply_angular_impulse(body, push); });
  }
}

TEST_F(BadInput, EveryCallRefusesAStaleEmptyOrUnknownBody) {
  for (const BodyId bad : {removed, BodyId{}, BodyId{4'000'000'000, 1}}) {
    EXPECT_FALSE(world.contains(bad));
    const auto expect_stale = [&](auto call, auto... arguments) {
      expect_refused("body", [&] { static_cast<void>((world.*call)(bad, arguments...)); });
    };
    for (const auto call : {&World::remove_body, &World::wake}) expect_stale(call);
    for (const auto call : {&World::velocity, &World::angular_velocity}) expect_stale(call);
    for (const auto call : {&World::set_velocity, &World::set_angular_velocity, &World::apply_force,
                            &World::apply_torque, &World::apply_impulse, &World::apply_angular_impulse}) {
      expect_stale(call, Vec3{1, 0, 0});
    }
    for (const auto call : {&World::apply_force_at, &World::apply_impulse_at}) expect_stale(call, Vec3{}, Position{});
    expect_stale(&World::position);
    expect_stale(&World::orientation);
    expect_stale(&World::state);
    expect_stale(&World::shape);
    expect_stale(&World::motion);
    expect_stale(&World::mass_properties);
    expect_stale(&World::material);
    expect_stale(&World::damping);
    expect_stale(&World::gravity_scale);
    expect_stale(&World::locks);
    expect_stale(&World::user_data);
    expect_stale(&World::is_awake);
    expect_stale(&World::set_pose, Position{}, Quat{});
    expect_stale(&World::set_state, BodyState{});
    expect_stale(&World::set_shape, cube);
    expect_stale(&World::set_motion, Motion::Static);
    expect_stale(&World::set_mass_properties, MassProperties{1, {}, {1, 1, 1}});
    expect_stale(&World::set_material, Material{});
    expect_stale(&World::set_damping, Damping{});
    expect_stale(&World::set_gravity_scale, 1.0F);
    expect_stale(&World::set_locks, AxisLocks{});
    expect_stale(&World::set_user_data, 1U);
  }
}

TEST_F(BadInput, EveryCallRefusesAStaleEmptyOrUnknownShape) {
  for (const ShapeId bad : {removed_shape, ShapeId{}, ShapeId{4'000'000'000, 1}}) {
    expect_refused("shape", [&] { world.add_body({.shape = bad}); });
    expect_refused("shape", [&] { world.set_shape(body, bad); });
    expect_refused("shape", [&] { world.remove_shape(bad); });
    expect_refused("shape", [&] { static_cast<void>(world.shape_properties(bad)); });
    expect_refused("children[1].shape", [&] { world.add_shape(Compound{{{cube}, {bad}}}); });
  }
}

TEST_F(BadInput, BulkCallWithOneBadElementDoesNothing) {
  const std::array with_stale{stack[0], stack[1], removed};
  const std::array<BodyDefinition, 3> definitions{{{cube}, {cube}, {.shape = cube, .mass = -1.0F}}};
  expect_refused("definitions[2].mass", [&] { world.add_bodies(definitions); });
  expect_refused("bodies[2]", [&] { world.remove_bodies(with_stale); });
  expect_refused("bodies[2]", [&] { world.remove_bodies(std::array{stack[0], stack[1], stack[0]}); });

  std::array<BodyState, 3> states{};
  expect_refused("bodies[2]", [&] { world.read_states(with_stale, states); });
  expect_refused("states", [&] { world.read_states(stack, std::span(states).first(2)); });
  EXPECT_TRUE(states[0] == BodyState{});
  expect_refused("bodies[2]", [&] { world.set_states(with_stale, states); });
  expect_refused("states", [&] { world.set_states(stack, std::span(states).first(2)); });
  states[2].velocity.x = not_a_number;
  expect_refused("states[2].velocity", [&] { world.set_states(stack, states); });

  const std::vector<Vec3> good(3, {1000, 0, 0});
  const std::vector<Vec3> bad{good[0], good[0], {0, infinity, 0}};
  for (const auto call :
       {&World::apply_forces, &World::apply_torques, &World::apply_impulses, &World::apply_angular_impulses}) {
    const std::string list = call == &World::apply_forces    ? "forces"
                             : call == &World::apply_torques ? "torques"
                                                             : "impulses";
    expect_refused("bodies[2]", [&] { (world.*call)(with_stale, good); });
    expect_refused(list + "[2]", [&] { (world.*call)(stack, bad); });
    expect_refused(list, [&] { (world.*call)(stack, std::span(good).first(2)); });
  }
}

}  // namespace
}  // namespace scree
