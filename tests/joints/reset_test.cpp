#include "joints/both_solvers.hpp"

namespace scree {
namespace {

/// An arm on a turret that makes many turns, with a gripper whose fingers are coupled, among loose objects.
class Cell {
 public:
  Cell(World& world, const Position& origin) : world_(world) {
    const auto link = [&](BodyId parent, const Vec3& half_extents, const Position& centre, const Position& pivot,
                          const JointKind& kind) {
      bodies.push_back(add(world, Box{half_extents}, {.position = origin + centre}));
      joints.push_back(
          add_joint(world, {.first = parent, .second = bodies.back(), .anchor = origin + pivot, .kind = kind}));
      return bodies.back();
    };
    const BodyId turret =
        link({}, {0.08F, 0.15F, 0.08F}, {0, 0.2, 0}, {}, HingeJoint{.axis = y_axis, .servo = {{}, 200, 3}});
    const BodyId arm = link(turret, {0.25F, 0.03F, 0.03F}, {0.25, 0.35, 0}, {0, 0.35, 0},
                            HingeJoint{.axis = z_axis, .servo = {{}, 60, 1}});
    const BodyId palm =
        link(arm, {0.04F, 0.02F, 0.09F}, {0.5, 0.3, 0}, {0.5, 0.33, 0}, BallJoint{.pose_drive = {{}, 30, 2}});
    link(palm, {0.03F, 0.06F, 0.015F}, {0.5, 0.21, 0.08}, {0.5, 0.27, 0},
         SliderJoint{.axis = z_axis, .servo = {{}, 20, 0.2F}});
    link(palm, {0.03F, 0.06F, 0.015F}, {0.5, 0.21, -0.08}, {0.5, 0.27, 0}, SliderJoint{z_axis});
    set_joint_coupling(world, joints[4], JointCoupling{joints[3], -1});
    for (int i = 0; i < 6; ++i) {
      const BodyDefinition loose{.position = origin + Position{0.5 * std::cos(i), 0.05, 0.5 * std::sin(i)},
                                 .material = {.rolling_friction = 0.05F}};
      bodies.push_back(i % 3 == 2 ? add(world, Sphere{0.05F}, loose) : add(world, Box{{0.04F, 0.05F, 0.04F}}, loose));
    }
    start_ = states();
  }

  [[nodiscard]] std::vector<BodyState> states() const {
    std::vector<BodyState> now(bodies.size());
    world_.read_states(bodies, now);
    return now;
  }

  /// It reaches down, grips, lifts, sweeps round and rests.
  void act(int step, float sweep = 7) const {
    const std::array targets{step < 50 ? 0 : sweep, step < 40 || step > 70 ? -0.27F : 0, step < 22 ? 0 : -0.06F};
    set_joint_targets(world_, std::array{joints[0], joints[1], joints[3]}, targets);
  }

  void reset() const {
    world_.set_states(bodies, start_);
    world_.reset_bodies(bodies);
  }

  std::vector<BodyId> bodies;
  std::vector<JointId> joints;

 private:
  World& world_;
  std::vector<BodyState> start_;
};

/// All that a training loop might observe, before each step.
struct Episode {
  std::vector<std::vector<BodyState>> states;
  std::vector<float> angles;
  std::vector<JointReaction> reactions;
  std::vector<Vec3> loads;
  std::vector<std::size_t> events;

  friend bool operator==(const Episode&, const Episode&) = default;
};

Episode play(World& world, const Cell& cell, int steps, float sweep = 7, const std::function<void()>& meanwhile = {}) {
  Episode episode;
  for (int step = 0; step < steps; ++step) {
    episode.states.push_back(cell.states());
    episode.angles.push_back(joint_position(world, cell.joints[0]));
    episode.reactions.push_back(joint_reaction(world, cell.joints[3]));
    if (!meanwhile) episode.loads.push_back(contact_load(world, cell.bodies[5]).force);
    cell.act(step, sweep);
    if (meanwhile) meanwhile();
    world.step(frame);
    if (meanwhile) continue;
    episode.events.insert(episode.events.end(),
                          {contact_events(world).began.size(), contact_events(world).ended.size(),
                           sensor_events(world).entered.size(), sensor_events(world).left.size()});
  }
  return episode;
}

using ResetTest = BothSolvers;
INSTANTIATE_TEST_SUITE_P(Reset, ResetTest, testing::Bool(), solver_name);

TEST_P(ResetTest, WholeWorldRepeatsAFreshEpisodeAfterAnyOther) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  add(world, Box{{0.2F, 0.2F, 0.2F}}, {.motion = Motion::Static, .position = {0.5, 0, 0}, .sensor = true});
  const Cell cell(world, {});
  choose_solver(world, cell.bodies[0]);
  const std::vector<BodyId> all = world.bodies();
  std::vector<BodyState> start(all.size());
  world.read_states(all, start);
  const auto reset = [&] {
    world.set_states(all, start);
    world.reset_bodies(all);
  };

  const Episode fresh = play(world, cell, 200);
  EXPECT_GT(fresh.angles.back(), 2 * pi);
  for (const int length : {0, 1, 37, 260}) {
    reset();
    play(world, cell, length, -5);
    // A longer step leaves the contacts softer for a while.
    if (length == 37) world.step(3 * frame);
    world.apply_force(cell.bodies[5], {3, 0, 0});
    reset();
    const int compared = length == 260 ? 200 : 60;
    const Episode again = play(world, cell, compared);
    EXPECT_TRUE(std::ranges::equal(again.states, std::span(fresh.states).first(compared))) << length;
    EXPECT_TRUE(compared < 200 || again == fresh);
  }
}

TEST(Reset, WorldOfSeveralTilesRepeatsAFreshEpisode) {
  World world = sleepy_world();
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{{0.4F, 0.4F, 0.4F}});
  std::vector<BodyId> bodies;
  for (const Position& place : lattice(12, 3, 0.9))
    bodies.push_back(
        world.add_body({.shape = cube, .position = place, .angular_velocity = {0, 0, place.x > 2 ? 1.0F : 0}}));
  std::vector<BodyState> start(bodies.size());
  world.read_states(bodies, start);
  run(world, 40);
  const std::uint64_t fresh = world.state_hash();
  run(world, 53);
  world.set_states(bodies, start);
  world.reset_bodies(bodies);
  run(world, 40);
  EXPECT_EQ(world.state_hash(), fresh);
}

TEST(Reset, OneCellAmongOthersRepeatsItselfAndLeavesThemAlone) {
  const auto make = [](World& world) {
    add_floor(world);
    return std::array{Cell(world, {-3, 0, 0}), Cell(world, {}), Cell(world, {3, 0, 0})};
  };
  const WorldSettings settings{.sleep = false, .threads = 1, .max_refinement = 0};
  World world(settings);
  World undisturbed(settings);
  const auto cells = make(world);
  const auto twins = make(undisturbed);
  int clock = 0;
  const auto others = [&] {
    for (const std::size_t i : {0U, 2U}) {
      cells[i].act(clock, 9);
      twins[i].act(clock, 9);
    }
    for (World* each : {&world, &undisturbed}) each->apply_force(cells[0].bodies[6], {clock % 5 == 0 ? 2.0F : 0, 0, 0});
    undisturbed.step(frame);
    ++clock;
  };
  const Episode fresh = play(world, cells[1], 96, 7, others);
  cells[1].reset();
  play(world, cells[1], 37, -2, others);
  cells[1].reset();
  EXPECT_TRUE(play(world, cells[1], 96, 7, others) == fresh);
  EXPECT_TRUE(cells[0].states() == twins[0].states());
}

TEST(Reset, LeavesTheReportsOfOtherBodies) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const std::array cubes{add_stack(world, 1)[0], add_stack(world, 1, {3, 0, 0})[0], add_stack(world, 1, {6, 0, 0})[0]};
  run(world, 90);
  world.wake(cubes[2]);
  run(world, 1);
  world.reset_bodies(std::span(cubes).first(1));
  for (const int step : {0, 1}) {
    for (const std::size_t i : {1U, 2U}) EXPECT_NEAR(contact_load(world, cubes[i]).force.y, 1000 * g, 50);
    EXPECT_EQ(contact_load(world, cubes[0]).force.y > 0, step == 1);
    EXPECT_EQ(contact_events(world).began.size(), static_cast<std::size_t>(step));
    EXPECT_TRUE(contact_events(world).ended.empty());
    world.step(frame);
  }
  EXPECT_FALSE(world.is_awake(cubes[1]));
}

TEST(Reset, GearsCountTheTurnsThatTheirRackCallsFor) {
  World world = weightless_world();
  const BodyId pinion = add_part(world, Sphere{0.1F}, {}, 1);
  const BodyId rack = add_part(world, Sphere{0.1F}, {}, 1);
  const JointId axle = add_joint(world, {.second = pinion, .kind = HingeJoint{z_axis}});
  const JointId slide =
      add_joint(world, {.second = rack, .kind = SliderJoint{}, .coupling = JointCoupling{axle, 0.05}});
  world.set_pose(rack, {1, 0, 0}, {});
  world.set_pose(pinion, {}, axis_angle(z_axis, 20.0F));
  world.reset_bodies(world.bodies());
  run(world, 5);
  EXPECT_NEAR(joint_position(world, axle), 20, 1e-4);
  EXPECT_NEAR(joint_position(world, slide), 1, 1e-5);
  EXPECT_TRUE(refuses(world, "bodies[1]", [&] { world.reset_bodies(std::array{rack, BodyId{}}); }));
}

}  // namespace
}  // namespace scree
