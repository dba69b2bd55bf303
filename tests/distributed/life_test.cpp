// Migration, balance, checkpoints and failures.
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "distributed/part.hpp"
#include "support/declared_fields.hpp"

namespace scree::distributed {
namespace {

using testing::HasSubstr;

template <class Call>
std::string failure_of(const Call& call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no failure";
}

std::vector<BodyState> states_in(const Part& part) {
  std::vector<BodyState> states;
  for (const auto& [id, seen] : part.everyone()) states.push_back(seen.state);
  return states;
}

TEST(Life, RunRepeatsToTheBitOnAnyThreadsAndInstructionSet) {
  const auto end_of = [](int threads, Isa isa) {
    Part part({.threads = threads, .isa = isa});
    part.add_floor();
    part.add_swarm(11, {.restitution = 0.2F}, 2);
    part.run(30);
    return states_in(part);
  };
  EXPECT_TRUE(end_of(1, Isa::Auto) == end_of(2, Isa::Baseline));
}

TEST(Life, EveryDeclaredPropertyMigrates) {
  Part part(weightless);
  BodyDefinition body = with_unusual_properties({.shape = part.world.add_shape(Sphere{0.2F})});
  body.bullet = false;  // Ranks do not support bullets.
  for (int i = 0; i < 100; ++i) {
    body.position.x = i;
    part.add(body, 0);
  }
  part.run(1);
  EXPECT_FALSE(part.own().empty());
  for (const BodyId arrived : part.own()) expect_same_properties(part.world.properties(arrived), body);
}

TEST(Life, LiftCarriesARowAcrossRanksAndDisabledBodiesHaveNoGhosts) {
  Part part(awake);
  const GlobalId lift = part.add(
      {.shape = part.world.add_shape(Box{{50, 0.5F, 2}}), .motion = Motion::Kinematic, .position = {0, -0.5, 0}});
  const ShapeId cube = part.world.add_shape(Box{});
  for (int i = 0; i < 40; ++i) part.add({.shape = cube, .position = {i - 20.0, 0.5, 0}});
  part.run(5);
  for (const BodyId body : part.own()) part.world.set_enabled(body, part.domain.id_of(body) % 4 != 0);
  for (int step = 1; step <= 60; ++step) {
    part.world.set_target_pose(part.domain.find(lift).value_or(BodyId{}),
                               {0, -std::cos(step * std::numbers::pi / 60) / 2, 0}, {});
    part.run(1);
  }
  for (const auto& [id, seen] : part.everyone()) EXPECT_NEAR(seen.state.position.y, id % 4 != 0 ? 1.5 : 0.5, 0.01);
  for (const BodyId body : part.world.bodies())
    EXPECT_TRUE(part.domain.tenure(body) != Tenure::Ghost || part.domain.id_of(body) % 4 != 0);
}

TEST(Life, OpenTraysKeepTheirLoadsAcrossRanks) {
  Part part(awake);
  part.add_floor();
  const Mesh tray{
      {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {-2, 1, -2}, {2, 1, -2}, {2, 1, 2}, {-2, 1, 2}},
      {{0, 1, 2}, {0, 2, 3}, {0, 1, 4}, {1, 5, 4}, {1, 2, 5}, {2, 6, 5}, {2, 3, 6}, {3, 7, 6}, {3, 0, 7}, {0, 4, 7}}};
  const ShapeId alone = part.world.add_shape(tray);
  const std::array shapes{alone, part.world.add_shape(Compound{{{alone}}}), alone, part.world.add_shape(Box{})};
  for (int pile = 0; pile < 5; ++pile) {
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      part.add({.shape = shapes[i],
                .position = {6.0 * pile, i < 3 ? 0.05 * static_cast<double>(i) : 0.65, 0},
                .velocity = {3, 0, 0},
                .material = ice});
    }
  }
  part.run(120);
  for (const auto& [id, seen] : part.everyone()) {
    EXPECT_NEAR(seen.state.position.y, (id - 1) % 4 == 3 ? 0.5 : 0, 0.02) << id;
    EXPECT_NEAR(seen.state.velocity.x, 3, 0.05) << id;
  }
}

TEST(Life, ChainMovesBetweenRanksWhole) {
  Part part(weightless);
  const ShapeId ball = part.world.add_shape(Sphere{0.2F});
  constexpr GlobalId links = 5;
  for (GlobalId i = 0; i < links; ++i) {
    const double offset = 0.5 * static_cast<double>(i) - 1;
    part.add({.shape = ball,
              .position = {-3 + offset, 0, 0},
              .velocity = {20, static_cast<float>(offset), 0},
              .angular_velocity = {0, 0, 1},
              .mass = 2},
             0);
    if (part.rank != 0) continue;
    set_force(part.world, *part.domain.find(i), "push", {.force = {2, 0, 0}});
    if (i > 0) {
      add_joint(part.world, {.first = *part.domain.find(i - 1),
                             .second = *part.domain.find(i),
                             .anchor = {-3.25 + offset, 0, 0},
                             .kind = FixedJoint{}});
    }
  }
  for (int i = 0; i < 400; ++i) part.add({.shape = ball, .position = {0.1 * i, 5.0 + i % 5, 0}});
  part.run(1);
  const int first_rank = part.everyone().at(0).rank;
  part.run(119);
  const auto all = part.everyone();
  EXPECT_NE(all.at(0).rank, first_rank);
  EXPECT_EQ(part.sum(static_cast<double>(joint_count(part.world))), links - 1);
  EXPECT_TRUE(is_close(all.at(2).state.velocity, {22, 0, 0}, 0.01));
  for (GlobalId i = 1; i < links; ++i) {
    EXPECT_EQ(all.at(i).rank, all.at(0).rank);
    EXPECT_NEAR(length(all.at(i).state.position - all.at(i - 1).state.position), 0.5, 1e-3);
  }
}

TEST(Life, CoupledJointsMoveBetweenRanksTogether) {
  Part part(weightless);
  const ShapeId ball = part.world.add_shape(Sphere{0.2F});
  std::vector<JointId> rails;
  for (GlobalId i = 0; i < 2; ++i) {
    part.add({.shape = ball, .position = {-3, 0, static_cast<double>(i)}, .mass = 2}, 0);
    if (part.rank == 0) rails.push_back(add_joint(part.world, {.second = *part.domain.find(i), .kind = SliderJoint{}}));
  }
  if (part.rank == 0) {
    set_joint_coupling(part.world, rails[0], JointCoupling{rails[1], 0.9});
    set_joint_servo(part.world, rails[1], {50.0F, 1e4F, 25});
  }
  for (int i = 0; i < 400; ++i) part.add({.shape = ball, .position = {0.1 * i, 5.0 + i % 5, 0}});
  part.run(1);
  const int first_rank = part.everyone().at(0).rank;
  part.run(149);
  const auto all = part.everyone();
  EXPECT_NE(all.at(0).rank, first_rank);
  EXPECT_NEAR(all.at(0).state.position.x, 42, 1e-3);
  EXPECT_NEAR(all.at(1).state.position.x, 47, 1e-3);
}

TEST(Life, LoadIsEvenedOutAsACloudDrifts) {
  Part part(weightless);
  const ShapeId ball = part.world.add_shape(Sphere{0.2F});
  for (const Position& point : lattice(2, 200, 0.6))
    part.add({.shape = ball, .position = point, .velocity = {0, 6, 0}});
  part.run(600);
  EXPECT_NEAR(static_cast<double>(part.own().size()), 800.0 / part.size, 160.0 / part.size);
  EXPECT_GT(part.domain.traffic().rebalances, 1U);
}

class Checkpoints : public testing::Test {
 protected:
  void SetUp() override {
    int id = getpid();
    MPI_Bcast(&id, 1, MPI_INT, 0, MPI_COMM_WORLD);
    path = testing::TempDir() + "scree-ranks-" + std::to_string(id) + ".snap";
  }
  void TearDown() override {
    MPI_Barrier(MPI_COMM_WORLD);
    std::filesystem::remove(path);
  }

  std::filesystem::path path;
};

TEST_F(Checkpoints, ResumeOnAnotherNumberOfRanks) {
  Part part(awake);
  part.add_floor();
  const ShapeId cube = part.world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
  for (const Position& point : lattice(4, 5, 1))
    part.add({.shape = cube, .position = {1.5 * point.x, point.y, 1.5 * point.z}});
  part.run(300);
  part.domain.save(path, "a note");

  // All ranks but the last resume together, and that one alone.
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, part.rank == part.size - 1 ? 1 : 0, 0, &group);
  const std::vector<BodyState> saved = states_in(part);
  {
    Part resumed({}, group);
    EXPECT_EQ(resumed.domain.load(path, {.threads = 1}), "a note");
    EXPECT_TRUE(states_in(resumed) == saved);
    EXPECT_FALSE(resumed.world.settings().sleep);
    resumed.run(1);
    EXPECT_LT(resumed.top_speed(), 1e-3);
  }
  MPI_Comm_free(&group);
  EXPECT_THAT(failure_of([&] { static_cast<void>(load_checkpoint(path)); }), HasSubstr("was saved by MPI ranks"));
}

TEST_F(Checkpoints, DamageThatOneRankSeesIsToldToAll) {
  Part part(awake);
  part.add_swarm(4, {}, 0);
  part.domain.save(path);
  if (part.rank == 0) std::fstream(path, std::ios::in | std::ios::out).seekp(-100, std::ios::end) << "damage";
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_THAT(failure_of([&] { part.domain.load(path); }), HasSubstr(path.string() + ": is damaged"));
}

TEST_F(Checkpoints, FailedSaveLeavesTheDomainWorking) {
  Part part(awake);
  part.add_swarm(3, {}, 0);
  EXPECT_THAT(failure_of([&] { part.domain.save(path / "missing/a.snap"); }), HasSubstr("cannot be written"));
  part.run(1);
  part.domain.save(path);
  part.domain.load(path, {.threads = 1});
  EXPECT_EQ(part.everyone().size(), 27U);
}

TEST(Failures, OneInMidStepIsThrownOnEveryRank) {
  for (int failing = 0; failing < 2; ++failing) {
    Part part(awake);
    part.add_floor();
    part.add_swarm(6, {}, 3);
    part.run(40);
    set_force_field(part.world, [&](const FieldSample& sample) {
      if (part.rank == failing && sample.time > frame / 3) throw std::runtime_error("the field broke");
    });
    EXPECT_EQ(failure_of([&] { part.run(1); }), "the field broke");
    EXPECT_EQ(failure_of([&] { part.run(1); }), "domain: has failed, and cannot go on");
  }
}

TEST(Failures, WhatOneRankDoesWrongIsNamedOnAll) {
  const auto failure_after = [](const std::function<void(Part&, BodyId)>& mistake) {
    Part part(awake);
    part.add_swarm(4, {}, 0);
    part.run(1);
    if (part.rank == 1) mistake(part, part.own().at(0));
    return failure_of([&] { part.run(2); });
  };
  EXPECT_THAT(failure_after([](Part& part, BodyId body) { part.world.add_body({.shape = part.world.shape(body)}); }),
              HasSubstr("enrol"));
  EXPECT_THAT(failure_after([](Part& part, BodyId body) { part.world.set_bullet(body, true); }),
              HasSubstr("bullets are not supported"));
  EXPECT_THAT(failure_after([](Part& part, BodyId body) { part.world.set_motion(body, Motion::Static); }),
              HasSubstr("cannot become dynamic, or stop"));
  EXPECT_THAT(failure_after([](Part& part, BodyId) { part.world.add_shape(Sphere{1}); }),
              HasSubstr("the same dt, substeps, settings and shapes"));
  EXPECT_THAT(failure_after([](Part& part, BodyId body) {
                part.world.set_mass_properties(body, {.mass = 1e-6F, .inertia = {1, 1, 1}});
                part.world.apply_force(body, {1e18F, 0, 0});
              }),
              HasSubstr("is not finite"));
}

// One rank is often still closing a step when another has failed in the next.
TEST(Failures, AreThrownFromTheSameCallOnEveryRank) {
  for (int trial = 0; trial < 40; ++trial) {
    Part part(awake);
    EXPECT_EQ(failure_of([&] { part.run(1); }), "no failure");
    if (part.rank == trial % part.size) add(part.world, Sphere{1});
    EXPECT_THAT(failure_of([&] { part.run(1); }), HasSubstr("enrol"));
  }
}

TEST(Failures, IdsAreChecked) {
  Part part(awake);
  const BodyId first = add(part.world, Sphere{1});
  const BodyId second = add(part.world, Sphere{1});
  part.domain.enrol(first, 5);
  EXPECT_TRUE(refuses(part.world, "id", [&] { part.domain.enrol(second, 5); }));
  EXPECT_TRUE(refuses(part.world, "body", [&] { part.domain.enrol(first, 6); }));
  part.world.remove_body(first);
  EXPECT_EQ(part.domain.find(5), std::nullopt);
  part.domain.enrol(second, 5);
  EXPECT_THAT(failure_of([&] { part.run(1); }),
              testing::AnyOf(HasSubstr("is on two ranks"), HasSubstr("already in use")));
}

}  // namespace
}  // namespace scree::distributed
