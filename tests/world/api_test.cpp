// What each call does when its arguments are good.
#include "world/sandbox.hpp"

namespace scree {
namespace {

void expect_tensor(const InertiaTensor& actual, const InertiaTensor& expected) {
  const double tolerance = 1e-5 * expected.xx;
  EXPECT_TRUE(is_close<float>({actual.xx, actual.yy, actual.zz}, {expected.xx, expected.yy, expected.zz}, tolerance));
  EXPECT_TRUE(is_close<float>({actual.xy, actual.xz, actual.yz}, {expected.xy, expected.xz, expected.yz}, tolerance));
}

constexpr BodyState moving{{1e6 + 0.001, 2, 3}, {0.5F, -0.5F, 0.5F, 0.5F}, {4, 5, 6}, {7, 8, 9}};
constexpr MassProperties lopsided{5, {0.1F, 0.2F, 0.3F}, {2, 3, 4, 0.5F, -0.3F, 0.2F}};

TEST(Settings, AutomaticChoicesAreReported) {
  const WorldSettings settings = World({.length_scale = 0.25F}).settings();
  EXPECT_GE(settings.threads, 1);
  EXPECT_NE(settings.isa, Isa::Auto);
  EXPECT_EQ(settings.restitution_threshold, std::nullopt);
  EXPECT_EQ(settings.memory, std::pmr::get_default_resource());
}

TEST(Settings, GivenOnesAreKept) {
  World world(
      {.gravity = {1, 2, 3}, .restitution_threshold = 4.0F, .sleep = false, .threads = 3, .isa = Isa::Baseline});
  EXPECT_EQ(world.settings().gravity, (Vec3{1, 2, 3}));
  world.set_gravity({4, 5, 6});
  const WorldSettings settings = world.settings();
  EXPECT_EQ(settings.gravity, (Vec3{4, 5, 6}));
  EXPECT_EQ(settings.restitution_threshold, 4.0F);
  EXPECT_FALSE(settings.sleep);
  EXPECT_EQ(settings.threads, 3);
  EXPECT_EQ(to_string(settings.isa), "baseline");
}

TEST(Api, EmptyWorldStepsAndTakesEmptyLists) {
  World world;
  world.step(frame);
  EXPECT_TRUE(world.add_bodies({}).empty());
  world.remove_bodies({});
  world.set_states({}, {});
  world.apply_forces({}, {});
  world.step(frame);
  EXPECT_TRUE(world.bodies().empty());
  EXPECT_EQ(world.state_hash(), World().state_hash());
}

TEST(Api, StateReadsBackExactly) {
  World world = awake_world();
  const BodyId body = add(world, Box{},
                          {.position = moving.position,
                           .orientation = moving.orientation,
                           .velocity = moving.velocity,
                           .angular_velocity = moving.angular_velocity,
                           .centre_of_mass = lopsided.centre_of_mass,
                           .inertia = lopsided.inertia});
  EXPECT_TRUE(world.state(body) == moving);
  world.set_state(body, {});
  EXPECT_TRUE(world.state(body) == BodyState{});
  world.set_angular_velocity(body, moving.angular_velocity);
  world.set_velocity(body, moving.velocity);
  world.set_pose(body, moving.position, moving.orientation);
  EXPECT_TRUE(moving == (BodyState{world.position(body), world.orientation(body), world.velocity(body),
                                   world.angular_velocity(body)}));
}

TEST(Api, SlightlyLongQuaternionIsScaled) {
  World world = awake_world();
  const BodyId body = add(world, Box{}, {.orientation = {0, 0.63F, 0, 0.84F}});
  EXPECT_NEAR(world.orientation(body).y, 0.6, 1e-6);
  world.set_pose(body, {}, {0, 0, 0, 0.95F});
  EXPECT_NEAR(world.orientation(body).w, 1, 1e-6);
}

TEST(Api, MassFollowsFromDensityOrIsGiven) {
  World world = awake_world();
  const Box brick{{0.5F, 1, 1.5F}};
  const MassProperties by_default = world.mass_properties(add(world, brick));
  EXPECT_FLOAT_EQ(by_default.mass, 6000);
  expect_tensor(by_default.inertia, {6500, 5000, 2500});
  EXPECT_FLOAT_EQ(world.mass_properties(add(world, brick, {.motion = Motion::Static, .density = 2.0F})).mass, 12);
  expect_tensor(world.mass_properties(add(world, brick, {.mass = 12.0F})).inertia, {13, 10, 5});

  const BodyId body = add(world, brick);
  world.set_mass_properties(body, lopsided);
  EXPECT_EQ(world.mass_properties(body).mass, lopsided.mass);
  EXPECT_EQ(world.mass_properties(body).centre_of_mass, lopsided.centre_of_mass);
  expect_tensor(world.mass_properties(body).inertia, lopsided.inertia);
}

TEST(Api, NewMassKeepsPoseVelocityAndAngularMomentum) {
  World world = awake_world();
  const BodyId body = add(world, Box{{0.1F, 0.2F, 0.3F}});
  world.set_state(body, moving);
  const Vec3 momentum = spin_momentum(world, body);
  world.set_mass_properties(body, lopsided);
  EXPECT_EQ(world.position(body), moving.position);
  EXPECT_EQ(world.velocity(body), moving.velocity);
  EXPECT_TRUE(is_close(spin_momentum(world, body), momentum, 1e-5 * length(momentum)));
}

TEST(Api, NewShapeKeepsTheDensity) {
  World world = awake_world();
  const BodyId body = add(world, Box{}, {.mass = 3.0F, .centre_of_mass = Vec3{0.1F, 0, 0}});
  world.set_shape(body, world.add_shape(Box{{1, 1, 1}}));
  EXPECT_FLOAT_EQ(world.mass_properties(body).mass, 24);
  EXPECT_EQ(world.mass_properties(body).centre_of_mass, Vec3{});
  expect_tensor(world.mass_properties(body).inertia, {16, 16, 16});
}

TEST(Api, MotionChangesBetweenSteps) {
  World world = awake_world();
  const BodyId body = add(world, Box{}, {.motion = Motion::Static});
  const std::array<std::pair<Motion, float>, 4> speeds{
      {{Motion::Dynamic, -g}, {Motion::Kinematic, -g}, {Motion::Dynamic, -2 * g}, {Motion::Static, 0}}};
  for (const auto& [motion, speed] : speeds) {
    world.set_motion(body, motion);
    run(world, 60);
    EXPECT_NEAR(world.velocity(body).y, speed, 1e-3);
  }
}

TEST(Api, CompoundOutlivesTheShapesItWasMadeFrom) {
  World world = awake_world();
  add_floor(world);
  const ShapeId corner = world.add_shape(Hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
  const ShapeId inner = world.add_shape(Compound{{{corner, {0, 1, 0}}}});
  const ShapeId outer = world.add_shape(Compound{{{inner, {0, 2, 0}}}});
  world.remove_shape(corner);
  world.remove_shape(inner);
  add_specimens(world);
  EXPECT_NEAR(world.shape_properties(outer).volume, 1.0 / 6, 1e-6);
  EXPECT_TRUE(is_close(world.shape_properties(outer).centroid, {0.25F, 3.25F, 0.25F}, 1e-5));
  const BodyId body = world.add_body({.shape = outer, .position = {0, -2.9, 0}});
  run(world, 60);
  EXPECT_NEAR(world.position(body).y, -3, 0.002);
}

TEST(Api, ReusedSlotGetsANewHandleAndNothingOfTheOldBody) {
  World world = awake_world();
  const auto stack = add_stack(world, 3);
  world.set_user_data(stack[1], 9);
  world.set_locks(stack[1], {.linear = {.y = true}});
  run(world, 5);
  world.remove_body(stack[1]);
  const BodyId next = add(world, Sphere{}, {.position = {5, 0, 0}});
  EXPECT_EQ(next.index, stack[1].index);
  EXPECT_FALSE(world.contains(stack[1]));
  EXPECT_EQ(world.bodies(), (std::vector{stack[0], next, stack[2]}));
  EXPECT_EQ(world.user_data(next), 0U);
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(next), {0, -g, 0}, 1e-3));
}

TEST(Api, BulkCallsEqualSingleCalls) {
  World bulk = sleepy_world();
  World single = sleepy_world();
  add_floor(bulk);
  add_floor(single);
  const auto specimens = add_specimens(bulk);
  add_specimens(single);
  tools::Random random(1);
  std::vector<BodyDefinition> definitions;
  std::vector<BodyState> states;
  std::vector<Vec3> pushes;
  for (const Position& point : lattice(5, 3, 1.3)) {
    const Motion motion = definitions.size() % 7 == 0 ? Motion::Static : Motion::Dynamic;
    definitions.push_back({specimens[random.below(specimen_count)].shape, motion, point});
    states.push_back({point, random.orientation()});
    pushes.push_back(vector_cast<float>(random.in_ball() * 100));
  }
  const auto bodies = bulk.add_bodies(definitions);
  for (std::size_t i = 0; i < bodies.size(); ++i) EXPECT_EQ(single.add_body(definitions[i]), bodies[i]);
  const auto expect_same_future = [&](const char* after) {
    run(bulk, 10);
    run(single, 10);
    EXPECT_EQ(bulk.state_hash(), single.state_hash()) << after;
  };
  expect_same_future("add_bodies");

  bulk.set_states(bodies, states);
  for (std::size_t i = 0; i < bodies.size(); ++i) single.set_state(bodies[i], states[i]);
  EXPECT_TRUE(states_of(bulk, bodies)[3] == single.state(bodies[3]));
  expect_same_future("set_states");

  for (const auto& [many, one] : {std::pair{&World::apply_forces, &World::apply_force},
                                  {&World::apply_torques, &World::apply_torque},
                                  {&World::apply_impulses, &World::apply_impulse},
                                  {&World::apply_angular_impulses, &World::apply_angular_impulse}}) {
    (bulk.*many)(bodies, pushes);
    for (std::size_t i = 0; i < bodies.size(); ++i) (single.*one)(bodies[i], pushes[i]);
    expect_same_future("pushes");
  }

  const auto leaving = std::span(bodies).subspan(10, 30);
  bulk.remove_bodies(leaving);
  for (const BodyId body : leaving) single.remove_body(body);
  expect_same_future("remove_bodies");
}

TEST(Api, MovedWorldCarriesOn) {
  const auto start = [] {
    World world({.threads = 2});
    Sandbox(world, 4, 1).pour(3);
    run(world, 20);
    return world;
  };
  World stays = start();
  World first = start();
  World second(std::move(first));
  run(second, 10);
  first = start();
  first = std::move(second);
  run(first, 10);
  run(stays, 20);
  EXPECT_EQ(first.state_hash(), stays.state_hash());
}

TEST(Api, HashSeesEveryPartOfTheState) {
  World world = awake_world();
  const BodyId body = add(world, Box{});
  const std::uint64_t at_rest = world.state_hash();
  for (const BodyState& state : {BodyState{.position = {0, 0, 1e-12}}, BodyState{.orientation = {1, 0, 0, 0}},
                                 BodyState{.velocity = {0, 1e-9F, 0}}, BodyState{.angular_velocity = {1e-9F, 0, 0}}}) {
    world.set_state(body, state);
    EXPECT_NE(world.state_hash(), at_rest);
  }
  world.set_state(body, {});
  EXPECT_EQ(world.state_hash(), at_rest);
  world.remove_body(body);
  add(world, Box{});
  EXPECT_NE(world.state_hash(), at_rest);
}

TEST(Api, ProfileCountsTheLastStepAndTracesOnRequest) {
  World world = awake_world();
  add_floor(world);
  add_stack(world, 3);
  world.step(frame);
  const StepProfile profile = world.profile();
  EXPECT_EQ(profile.awake_bodies, 3U);
  EXPECT_EQ(profile.contacts, 3U);
  EXPECT_GE(profile.pairs, 3U);
  EXPECT_FALSE(profile.phases.empty());
  EXPECT_TRUE(profile.tasks.empty());
  for (const bool tracing : {true, false}) {
    world.set_tracing(tracing);
    world.step(frame);
    EXPECT_NE(world.profile().tasks.empty(), tracing);
  }
}

TEST(Api, RandomEditsAndStepsAgreeWithAPlainModel) {
  for (std::uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    World world = sleepy_world();
    Sandbox sandbox(world, 5, seed);
    sandbox.pour(static_cast<int>(seed % 3));
    tools::Random random(seed);
    for (int round = 0; round < 150 && !HasFailure(); ++round) {
      for (auto edits = random.below(8); edits > 0; --edits) sandbox.edit();
      // The long runs let islands fall asleep.
      const int steps = round % 25 == 24 ? 120 : static_cast<int>(random.below(3));
      const auto dt = static_cast<float>(random.uniform(0.005, 0.025));
      run(world, steps, dt, 1 + static_cast<int>(random.below(6)));
      sandbox.expect_as_modelled();
    }
  }
}

}  // namespace
}  // namespace scree
