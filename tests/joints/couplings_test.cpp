#include <sstream>

#include "joints/both_solvers.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

/// A ball of 0.5 m on an axle along z, whose moment is a tenth of its mass.
struct Wheel {
  Wheel(World& world, const Position& centre, float mass, BodyId carrier = {})
      : body(add_part(world, Sphere{0.5F}, centre, mass)),
        axle(add_joint(world, {.first = carrier, .second = body, .anchor = centre, .kind = HingeJoint{z_axis}})) {}

  BodyId body;
  JointId axle;
};

using CouplingTest = BothSolvers;
INSTANTIATE_TEST_SUITE_P(Coupling, CouplingTest, testing::Bool(), solver_name);

TEST_P(CouplingTest, ReflectsInertiaByTheSquareOfTheRatio) {
  World world = weightless_world();
  const Wheel large(world, {}, 10);
  const Wheel small(world, {2, 0, 0}, 2);
  set_joint_coupling(world, small.axle, JointCoupling{large.axle, -3});
  choose_solver(world, large.body);
  set_joint_motor(world, large.axle, {100, 5.6F});
  run(world, 60);
  EXPECT_NEAR(joint_speed(world, large.axle), 5.6 / (1 + 9 * 0.2), 1e-3);
  EXPECT_NEAR(joint_speed(world, small.axle), -6, 3e-3);
  EXPECT_NEAR(joint_reaction(world, small.axle).torque.z, 0.2 * -6, 2e-3);
}

TEST_P(CouplingTest, PinionHoldsARackWithItsWeightTimesTheRadius) {
  for (const float share : {1.02F, 0.9F}) {
    World world = awake_world();
    const Wheel pinion(world, {}, 1);
    const BodyId rack = add_part(world, Box{{0.05F, 1, 0.05F}}, {1, 0, 0}, 10);
    const JointId slide = add_joint(world, {.second = rack,
                                            .anchor = {1, 0, 0},
                                            .kind = SliderJoint{y_axis},
                                            .coupling = JointCoupling{pinion.axle, 0.1}});
    choose_solver(world, rack);
    set_joint_motor(world, pinion.axle, {0, share * g});
    run(world, 30);
    const float speed = joint_speed(world, slide);
    run(world, 30);
    const double acceleration = std::min(share - 1.0, 0.0) * 10 * g / (10 + 0.1 / 0.01);
    EXPECT_NEAR((joint_speed(world, slide) - speed) / 0.5, acceleration, 2e-3);
    EXPECT_NEAR(joint_reaction(world, slide).force.y, 10 * (g + acceleration), 0.02);
    EXPECT_NEAR(joint_position(world, slide), 0.1 * joint_position(world, pinion.axle), within(1e-6, 3e-4));
  }
}

TEST_P(CouplingTest, DoesNotDriftInThousandsOfTurns) {
  World world = weightless_world();
  world.set_max_refinement(0);
  const Wheel driver(world, {}, 3);
  const Wheel driven(world, {2, 0, 0}, 5);
  set_joint_coupling(world, driven.axle, JointCoupling{driver.axle, -1.0 / 3});
  choose_solver(world, driver.body);
  const float turns = GetParam() ? 300 : 3000;
  set_joint_servo(world, driver.axle, {2 * pi * turns, 500, 300});
  run(world, static_cast<int>(2 * pi * turns / 300 * 60) + 400);
  // The target is rounded to a float, so the wheels are compared with each other, by their poses.
  const auto phase = [&](BodyId body) { return 2 * std::atan(world.orientation(body).z / world.orientation(body).w); };
  EXPECT_NEAR(joint_position(world, driven.axle), -2 * pi * turns / 3, 2e-3);
  EXPECT_NEAR(phase(driven.body), -phase(driver.body) / 3, 1e-5);
}

TEST_P(CouplingTest, KeepsTheMomentaAndEnergyOfAFreeGearbox) {
  World world = weightless_world();
  const BodyId housing = add_part(world, Box{{1, 0.5F, 0.3F}}, {}, 8);
  const Wheel first(world, {-0.5, 0, 0}, 3, housing);
  const Wheel second(world, {0.6, 0.2, 0}, 1, housing);
  set_joint_coupling(world, second.axle, JointCoupling{first.axle, -2.5});
  choose_solver(world, housing);
  world.apply_angular_impulse(first.body, {0.5F, 0.3F, 3});
  world.apply_impulse(second.body, {0, 1, 1});
  const Totals given = totals(world);
  run(world, 10);
  const double energy = totals(world).kinetic_energy;
  run(world, 300);
  EXPECT_TRUE(is_close(totals(world).momentum, given.momentum, 1e-3));
  EXPECT_TRUE(is_close(totals(world).angular_momentum, given.angular_momentum, within(1e-3, 5e-2)));
  EXPECT_NEAR(totals(world).kinetic_energy / energy, 1, within(2e-3, 2e-2));
  EXPECT_GT(joint_position(world, first.axle), 5);
  EXPECT_NEAR(joint_position(world, second.axle), -2.5 * joint_position(world, first.axle), within(1e-4, 1e-3));
}

/// A planet that rolls round a fixed sun of its own size turns twice for each turn of the arm.
TEST_P(CouplingTest, PlanetHasTheInertiaOfItsTrueSpin) {
  World world = weightless_world();
  const Wheel arm(world, {}, 10);
  const Wheel planet(world, {1, 0, 0}, 2, arm.body);
  set_joint_coupling(world, planet.axle, JointCoupling{arm.axle, 1});
  choose_solver(world, arm.body);
  set_joint_motor(world, arm.axle, {100, 1 + 2 + 4 * 0.2F});
  run(world, 60);
  EXPECT_NEAR(world.angular_velocity(arm.body).z, 1, 2e-3);
  EXPECT_NEAR(world.angular_velocity(planet.body).z, 2, 4e-3);
}

TEST_P(CouplingTest, WheelsOnAKinematicCarrierShareItsTurnByTheirInertia) {
  World world = weightless_world();
  const BodyId carrier = add(world, Sphere{0.1F}, {.motion = Motion::Kinematic, .filter = {.mask = 0}});
  const Wheel large(world, {-1, 0, 0}, 10, carrier);
  const Wheel small(world, {1, 0, 0}, 2, carrier);
  set_joint_coupling(world, small.axle, JointCoupling{large.axle, -2});
  choose_solver(world, large.body);
  world.set_angular_velocity(carrier, {0, 0, 1});
  run(world, 60);
  // No impulse acts along the train's own motion: I₁ (Ω + u) − 2 I₂ (Ω − 2u) = 0.
  EXPECT_NEAR(joint_speed(world, large.axle), -(1 - 2 * 0.2) / (1 + 4 * 0.2), 1e-3);
  EXPECT_NEAR(joint_speed(world, small.axle), -2 * joint_speed(world, large.axle), 1e-3);
}

TEST_P(CouplingTest, ServoStopsAWholeTrainAndTheTrainSleepsAndWakesAsOne) {
  World world = sleepy_world();
  std::vector<Wheel> train;
  for (int i = 0; i < 4; ++i) {
    train.emplace_back(world, Position{2.0 * i, 0, 0}, 1);
    if (i > 0) set_joint_coupling(world, train[i].axle, JointCoupling{train[i - 1].axle, -2});
  }
  choose_solver(world, train[0].body);
  set_joint_servo(world, train[0].axle, {1.0F, 50});
  EXPECT_LT(range_of(world, train[0].axle, 400)[1], 1 + within(1e-4, 1e-2));
  EXPECT_NEAR(joint_position(world, train[3].axle), -8, 2e-3);
  EXPECT_FALSE(world.is_awake(train[0].body));
  world.wake(train[3].body);
  EXPECT_TRUE(world.is_awake(train[0].body));
}

TEST_P(CouplingTest, EndsWithEitherJoint) {
  for (const int way : {0, 1, 2, 3}) {
    World world = weightless_world();
    const Wheel leader(world, {}, 1);
    const Wheel middle(world, {2, 0, 0}, 1);
    const Wheel last(world, {4, 0, 0}, 1);
    set_joint_coupling(world, middle.axle, JointCoupling{leader.axle});
    set_joint_coupling(world, last.axle, JointCoupling{middle.axle});
    choose_solver(world, leader.body);
    set_joint_motor(world, leader.axle, {1, 10});
    run(world, 30);
    if (way == 0) remove_joint(world, middle.axle);
    if (way == 1) world.remove_body(middle.body);
    if (way == 2) set_joint_coupling(world, last.axle, {});
    if (way == 3) world.set_motion(middle.body, Motion::Static);
    // The new joint takes the old one's index, and nothing of its part in the train.
    const Wheel other(world, {6, 0, 0}, 1);
    EXPECT_EQ(joint_coupling(world, last.axle).has_value(), way == 3);
    set_joint_motor(world, leader.axle, {-2, 10});
    run(world, 30);
    EXPECT_NEAR(joint_speed(world, leader.axle), -2, 1e-3);
    EXPECT_NEAR(joint_speed(world, last.axle), 1, 1e-3);
    EXPECT_EQ(joint_speed(world, other.axle), 0);
  }
}

TEST_P(CouplingTest, StrongerMotorWinsAndALimitStopsBoth) {
  World world = weightless_world();
  const Wheel first(world, {}, 1);
  const Wheel second(world, {2, 0, 0}, 1);
  set_joint_coupling(world, second.axle, JointCoupling{first.axle, 2, 0.5});
  choose_solver(world, first.body);
  set_joint_motor(world, first.axle, {1, 10});
  set_joint_motor(world, second.axle, {0, 4});
  set_joint_limits(world, second.axle, {-3, 3});
  run(world, 30);
  EXPECT_NEAR(joint_speed(world, first.axle), 1, 1e-3);
  run(world, 90);
  EXPECT_NEAR(joint_position(world, second.axle), 3, within(1e-5, 2e-3));
  EXPECT_NEAR(joint_position(world, first.axle), 1.25, within(1e-5, 2e-3));
}

TEST(Coupling, LightMotorLiftsAHeavyArmThroughAHundredToOne) {
  World world = awake_world();
  const BodyId rotor = add_part(world, Cylinder{0.01F, 0.02F}, {0, 1, 0}, 0.05F);
  const JointId shaft = add_joint(
      world, {.second = rotor, .anchor = {0, 1, 0}, .kind = HingeJoint{.axis = y_axis, .servo = {50.0F, 1, 60}}});
  const BodyId arm = add_part(world, Box{{0.5F, 0.05F, 0.05F}}, {0.5, 0, 0}, 10);
  const JointId shoulder =
      add_joint(world, {.second = arm, .kind = HingeJoint{z_axis}, .coupling = JointCoupling{shaft, 0.01}});
  EXPECT_LT(range_of(world, shoulder, 120)[1], 0.5001);
  EXPECT_NEAR(joint_position(world, shoulder), 0.5, 1e-5);
  EXPECT_NEAR(joint_reaction(world, shoulder).torque.z, 5 * g * std::cos(0.5), 1e-2);
}

/// They lie in several tiles, and one joint leads too many for a sparse factor.
TEST(Coupling, HundredsOfWheelsTurnTogetherWithTheSameBitsOnAnyThreads) {
  for (const bool is_star : {false, true}) {
    const auto play = [&](int threads) {
      World world({.gravity = {}, .threads = threads});
      std::vector<Wheel> wheels;
      for (const Position& place : lattice(18, 1, 2)) {
        wheels.emplace_back(world, place, wheels.empty() ? 100 : 1);
        if (wheels.size() > 1)
          set_joint_coupling(world, wheels.back().axle, JointCoupling{wheels[is_star ? 0 : wheels.size() - 2].axle});
      }
      set_joint_motor(world, wheels[0].axle, {100, 42.3F});
      run(world, 30);
      EXPECT_NEAR(joint_speed(world, wheels.back().axle), 0.5, 2e-3);
      return world.state_hash();
    };
    EXPECT_EQ(play(1), play(3));
  }
}

/// Makes one random change to a heap of wheels and racks that carry and drive each other.
void change_at_random(World& world, tools::Random& random) {
  const auto any_of = [&](const auto& all) { return all[random.below(all.size())]; };
  const std::vector<JointId> joints = all_joints(world);
  const std::uint64_t choice = joints.size() < 4 ? 0 : random.below(12);
  if (choice < 3) {
    const BodyId carrier = joints.empty() || choice == 1 ? BodyId{} : joint_definition(world, any_of(joints)).second;
    const Position place =
        (carrier == BodyId{} ? Position{} : world.position(carrier)) + random.in_box({0.5, 0.5, 0.5});
    const BodyId body = add_part(world, Box{{0.3F, 0.2F, 0.25F}}, place, 2);
    world.set_damping(body, {5, 5});
    const Vec3 axis = rotate(random.orientation(), x_axis);
    add_joint(world,
              {carrier, body, place, {}, choice == 2 ? JointKind{SliderJoint{axis, {-0.5F, 0.5F}}} : HingeJoint{axis}});
    return;
  }
  const JointId joint = any_of(joints);
  const BodyId body = joint_definition(world, joint).second;
  if (const JointId leader = any_of(joints); choice < 7 && leader.index < joint.index)
    set_joint_coupling(world, joint, JointCoupling{leader, random.uniform(0.5, 2)});
  if (choice == 7) set_joint_servo(world, joint, {static_cast<float>(random.uniform(-0.3, 0.3)), 30});
  if (choice == 8) random.below(2) == 0 ? remove_joint(world, joint) : world.remove_body(body);
  if (choice == 9) world.set_motion(body, static_cast<Motion>(random.below(3)));
  if (choice == 10) set_joint_coupling(world, joint, {});
  if (choice == 11) world.reset_bodies({&body, 1});
}

TEST(Coupling, RandomMachinesGoOnAlikeFromACheckpoint) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    World world({.threads = 1, .max_refinement = 1});
    const auto play = [](World& played, std::uint64_t stream) {
      tools::Random random(stream);
      for (int round = 0; round < 40; ++round) {
        change_at_random(played, random);
        run(played, round % 10 == 9 ? 40 : 1);
        ASSERT_TRUE(played.set_aside().empty());
      }
    };
    play(world, seed);
    std::stringstream bytes;
    write_checkpoint(bytes, world);
    World loaded = read_checkpoint(bytes, {.threads = 1}).world;
    play(world, seed + 100);
    play(loaded, seed + 100);
    EXPECT_EQ(loaded.state_hash(), world.state_hash()) << seed;
  }
}

TEST(Coupling, BadOnesAreRefused) {
  World world = weightless_world();
  const Wheel first(world, {}, 1);
  const Wheel second(world, {2, 0, 0}, 1);
  const JointId ball = add_joint(world, {.second = first.body});
  set_joint_coupling(world, second.axle, JointCoupling{first.axle});
  const auto refused = [&](const char* field, JointId joint, const JointCoupling& coupling) {
    return refuses(world, field, [&] { set_joint_coupling(world, joint, coupling); });
  };
  EXPECT_TRUE(refused("coupling.leader", first.axle, {second.axle}));
  EXPECT_TRUE(refused("coupling.leader", first.axle, {first.axle}));
  EXPECT_TRUE(refused("coupling.leader", first.axle, {}));
  EXPECT_TRUE(refused("coupling.leader", first.axle, {ball}));
  EXPECT_TRUE(refused("coupling", ball, {first.axle}));
  EXPECT_TRUE(refused("coupling.ratio", second.axle, {first.axle, 0}));
  EXPECT_TRUE(refused("coupling.offset", second.axle, {first.axle, 1, std::nan("")}));
  EXPECT_TRUE(refused("coupling.leader_axis", second.axle, {.leader = first.axle, .leader_axis = JointAxis::AboutX}));
  EXPECT_EQ(joint_coupling(world, second.axle), (JointCoupling{first.axle, 1, 0.0}));
}

}  // namespace
}  // namespace scree
