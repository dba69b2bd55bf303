// The same bits and the use of memory, in a scene of several tiles that has every kind of joint.
#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include "joints/rigs.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

/// A net, and chains that fall on the floor and on one another. Returns the joints that have a position.
std::vector<JointId> add_playground(World& world, int net_side) {
  add_floor(world);
  std::vector<JointId> joints = add_net(world, net_side, {0, 4, 0}).joints;
  const GenericAxis loose{.limits = {-0.5F, 0.5F}, .spring = {5, 0.1F}};
  const std::array<JointKind, 7> kinds{BallJoint{},
                                       BallJoint{.cone = 0.5F},
                                       HingeJoint{z_axis, {-1, 1}, {1, 2}},
                                       SliderJoint{y_axis, {-0.3F, 0}},
                                       FixedJoint{},
                                       DistanceJoint{JointLimits{0, 0.2F}},
                                       GenericJoint{.angular = {loose, loose, loose}}};
  for (int i = 0; i < net_side; ++i) {
    const JointKind& kind = kinds[i % kinds.size()];
    const Rig chain = add_chain(world, Box{{0.22F, 0.05F, 0.08F}}, net_side, {0.1, 4.5, 0.5 * i}, kind);
    add_joint(world, {.first = chain.bodies.back(),
                      .anchor = world.position(chain.bodies.back()),
                      .break_force = 5.0F + 3.0F * static_cast<float>(i)});
    if (kind.index() < 3) joints.insert(joints.end(), chain.joints.begin(), chain.joints.end());
  }
  return joints;
}

struct History {
  std::uint64_t hash = 0;
  std::vector<JointEvent> events;
  std::vector<JointReaction> reactions;
  std::vector<float> positions;

  friend bool operator==(const History&, const History&) = default;
};

History play(const WorldSettings& settings) {
  World world(settings);
  const std::vector<JointId> joints = add_playground(world, 17);
  History history;
  for (int step = 0; step < 60; ++step) {
    if (step % 25 == 24) world.remove_body(world.bodies()[static_cast<std::size_t>(step) * 9]);
    world.step(frame);
    history.events.insert(history.events.end(), joint_events(world).begin(), joint_events(world).end());
  }
  history.hash = world.state_hash();
  for (const JointId joint : joints) {
    if (!contains(world, joint)) continue;
    history.reactions.push_back(joint_reaction(world, joint));
    history.positions.push_back(joint_position(world, joint));
  }
  return history;
}

TEST(JointBits, AreTheSameOnAnyThreadsInstructionSetAndMemory) {
  // oneTBB would otherwise start no more threads than there are cores.
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 8);
  const History reference = play({.threads = 1});
  EXPECT_GT(reference.events.size(), 10U);
  TestMemory rubbish;
  EXPECT_TRUE(play({.threads = 2, .memory = &rubbish}) == reference);
  EXPECT_TRUE(play({.threads = 7}) == reference);
  EXPECT_TRUE(play({.threads = 2, .isa = Isa::Baseline}) == reference);
}

/// Free pairs of limbs, which are iterated in lanes while there are hundreds and solved exactly once there are few.
TEST(Crowd, OfEasyFiguresHoldsTogetherAsItThinsOut) {
  World world = weightless_world();
  const ShapeId limb = world.add_shape(Box{{0.2F, 0.06F, 0.1F}});
  Rig crowd;
  for (const Position& point : lattice(18, 1, 3)) {
    for (const float side : {-1.0F, 1.0F}) {
      crowd.bodies.push_back(world.add_body(
          {.shape = limb, .position = point + Position{0.25 * side, 0, 0}, .angular_velocity = {2, 3 * side, 1}}));
    }
    const JointKind kind = crowd.joints.size() % 2 == 0 ? JointKind{BallJoint{.cone = 1}} : HingeJoint{y_axis, {-1, 1}};
    crowd.joints.push_back(add_joint(world, {.first = crowd.bodies[crowd.bodies.size() - 2],
                                             .second = crowd.bodies.back(),
                                             .anchor = point,
                                             .kind = kind}));
  }
  const double energy = totals(world).kinetic_energy;
  run(world, 60);
  EXPECT_LT(widest_gap(world, crowd), 1e-3);
  EXPECT_LT(totals(world).kinetic_energy, energy);
  for (; crowd.joints.size() > 100; crowd.joints.pop_back()) remove_joint(world, crowd.joints.back());
  run(world, 2);
  EXPECT_LT(widest_gap(world, crowd), 1e-5);
}

TEST(JointMemory, SteadyStepAllocatesNothing) {
  for (const int threads : {1, 2}) {
    TestMemory memory;
    World world({.sleep = false, .threads = threads, .memory = &memory});
    for (int i = 0; i < 8; ++i)
      add_chain(world, Box{{0.2F, 0.02F, 0.02F}}, 3, {0, 0, -2.0 - i}, HingeJoint{z_axis, {-1, 1}});
    const Rig net = add_net(world, 25);
    for (const BodyId knot : net.bodies) world.set_damping(knot, {5, 5});
    run(world, 100);
    const long before = memory.allocations();
    run(world, 100);
    EXPECT_EQ(memory.allocations(), before);
  }
}

TEST(JointMemory, ComingAndGoingDoesNotGrowTheWorldForEver) {
  TestMemory memory;
  World world({.threads = 1, .memory = &memory});
  const ShapeId ball = world.add_shape(Sphere{});
  const BodyId post = world.add_body({.shape = ball, .motion = Motion::Static});
  long settled = 0;
  for (int round = 0; round < 200; ++round) {
    const BodyId body = world.add_body({.shape = ball});
    add_joint(world, {.first = post, .second = body});
    world.step(frame);
    world.remove_body(body);
    if (round == 20) settled = memory.allocations();
  }
  EXPECT_EQ(memory.allocations(), settled);
}

TEST(JointMemory, AnyOneFailureLeavesTheWorldUsable) {
  for (long allowed = 0;; ++allowed) {
    TestMemory memory;
    World world({.threads = 1, .memory = &memory});
    const ShapeId ball = world.add_shape(Sphere{0.1F});
    std::vector<JointDefinition> definitions;
    BodyId above;
    for (int i = 0; i < 5; ++i) {
      const BodyId body = world.add_body({.shape = ball, .position = {0, -1.0 * i, 0}, .mass = 1.0F});
      definitions.push_back({.first = std::exchange(above, body), .second = body, .anchor = {0, 0.5 - i, 0}});
    }

    memory.fail_after(allowed);
    bool failed = false;
    const auto insist = [&](const auto& call) {
      const std::uint64_t hash = world.state_hash();
      const std::size_t joints = joint_count(world);
      try {
        call();
      } catch (const std::bad_alloc&) {
        failed = true;
        EXPECT_EQ(world.state_hash(), hash);
        EXPECT_EQ(joint_count(world), joints);
        call();
      }
    };
    const long start = memory.allocations();
    Rig rig;
    insist([&] { rig.joints = add_joints(world, definitions); });
    insist([&] { world.step(frame); });
    insist([&] { world.remove_body(above); });
    insist([&] { world.step(frame); });
    EXPECT_EQ(joint_events(world).size(), 1U);
    const bool past_the_last = memory.allocations() - start <= allowed;
    memory.fail_after(-1);
    run(world, 40);
    ASSERT_NEAR(joint_reaction(world, rig.joints[0]).force.y, 4 * g, 0.05) << allowed;
    if (past_the_last && !failed) break;
  }
}

}  // namespace
}  // namespace scree
