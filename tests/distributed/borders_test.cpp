// The physics of contacts between bodies of different ranks.
#include "distributed/part.hpp"

namespace scree::distributed {
namespace {

constexpr int column_height = 8;

/// Cubes of 1,000 kg, with ids from 1 upwards. Only level cuts can part them.
void add_column(Part& part) {
  part.add_floor();
  const ShapeId cube = part.world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
  for (int i = 0; i < column_height; ++i) {
    part.add({.shape = cube,
              .position = {0, i + 0.5, 0},
              .orientation = axis_angle({0, 1, 0}, 0.3F * static_cast<float>(i))});
  }
}

TEST(Borders, ColumnStandsAsItDoesOnOneRank) {
  for (const auto& split : {std::optional<SplitImpulse>(), std::optional(SplitImpulse{})}) {
    WorldSettings settings = awake;
    settings.split_impulse = split;
    Part alone(settings, MPI_COMM_SELF);
    Part part(settings);
    for (Part* each : {&alone, &part}) {
      add_column(*each);
      each->run(300);
    }
    const auto expected = alone.everyone();
    const auto found = part.everyone();
    EXPECT_NE(found.at(1).rank, found.at(column_height).rank);
    for (const auto& [id, seen] : found) {
      EXPECT_NEAR(seen.state.position.y, expected.at(id).state.position.y, split ? 5e-3 : 2e-4) << id;
      EXPECT_NEAR(std::hypot(seen.state.position.x, seen.state.position.z), 0, 0.01) << id;
    }
  }
}

TEST(Borders, ContactsCarryEachBodysWeight) {
  Part part(awake);
  set_reports(part.world, {.contacts = true});
  add_column(part);
  part.run(300);
  for (const ContactLoad& load : part.domain.contact_loads(part.own()))
    EXPECT_TRUE(is_close(load.force, {0, 1000 * g, 0}, 0.01 * 1000 * g));
  EXPECT_NEAR(part.sum(contact_load(part.world, *part.domain.find(0)).force.y), -column_height * 1000 * g, 100);
}

// Without its forces, the column would drop by g·h in a substep: 40 mm/s.
TEST(Borders, ContactsMigrateWithTheirForces) {
  Part part(awake);
  add_column(part);
  part.run(400);
  const ShapeId ball = part.world.add_shape(Sphere{0.1F});
  const double migrations_before = part.sum(static_cast<double>(part.domain.traffic().migrations));
  for (int round = 0; round < 6; ++round) {
    // Weightless ballast, above and below by turns, moves the cuts through the column.
    std::vector<GlobalId> ballast;
    for (int i = 0; i < 6 + 3 * round; ++i) {
      ballast.push_back(part.add({.shape = ball,
                                  .position = {0, (round % 2 == 0 ? 1 : -1) * (20.0 + i), 0},
                                  .gravity_scale = 0,
                                  .filter = {.mask = 0}}));
    }
    part.domain.rebalance();
    for (int step = 0; step < 3; ++step) {
      part.run(1);
      EXPECT_LT(part.top_speed(), 1e-3) << round;
    }
    for (const GlobalId id : ballast) {
      if (const auto body = part.domain.find(id)) part.world.remove_body(*body);
    }
  }
  EXPECT_GT(part.sum(static_cast<double>(part.domain.traffic().migrations)), migrations_before + 2 * column_height);
}

TEST(Borders, ImpactPassesAlongARowOfBalls) {
  Part part(weightless);
  const ShapeId ball = part.world.add_shape(Sphere{0.5F});
  constexpr int count = 12;
  for (int i = 0; i < count; ++i)
    part.add({.shape = ball, .position = {1.25 * i, 0, 0}, .velocity = {i == 0 ? 3.0F : 0, 0, 0}, .material = elastic});
  part.run(90);
  for (const auto& [id, seen] : part.everyone())
    EXPECT_TRUE(is_close(seen.state.velocity, {id == count - 1 ? 3.0F : 0, 0, 0}, 1e-3)) << id;
}

TEST(Borders, MomentumAndBodiesAreConserved) {
  for (const float restitution : {0.0F, 0.6F}) {
    Part part(weightless);
    part.add_swarm(7, {.restitution = restitution}, 4);
    const auto momentum_and_energy = [&] {
      std::pair<Position, double> sum;
      for (const auto& [id, seen] : part.everyone()) {
        sum.first += widen(seen.state.velocity) * double{seen.mass};
        sum.second += seen.mass * dot(seen.state.velocity, seen.state.velocity) / 2;
      }
      return sum;
    };
    const auto [momentum, energy] = momentum_and_energy();
    part.run(120);
    // The bodies' momenta have sizes that add up to some 400,000 kg·m/s.
    EXPECT_TRUE(is_close(momentum_and_energy().first, momentum, 0.5));
    EXPECT_LT(momentum_and_energy().second, 0.5 * energy);
    EXPECT_EQ(part.everyone().size(), 343U);
    EXPECT_GT(part.sum(static_cast<double>(part.domain.traffic().ghosts)), 0);
  }
}

TEST(Borders, EachContactIsSolvedByOneRank) {
  Part part(weightless);
  set_reports(part.world, {.contacts = true});
  const ShapeId ball = part.world.add_shape(Sphere{0.5F});
  constexpr int side = 6;
  for (const Position& point : lattice(side, side, 0.999)) part.add({.shape = ball, .position = point});
  part.run(1);
  EXPECT_EQ(part.sum(static_cast<double>(contact_points(part.world).size())), 3 * side * side * (side - 1));
}

TEST(Borders, KinematicPlateAndMeshCarryBodiesOfAllRanks) {
  Part part(awake);
  const Mesh square{.vertices = {{-30, 0, -9}, {30, 0, -9}, {30, 0, 9}, {-30, 0, 9}},
                    .triangles = {{0, 2, 1}, {0, 3, 2}}};
  part.add({.shape = part.world.add_shape(square), .motion = Motion::Static});
  part.add({.shape = part.world.add_shape(Box{{30, 0.5F, 1}}),
            .motion = Motion::Kinematic,
            .position = {0, 1.5, 4},
            .velocity = {1, 0, 0}});
  const ShapeId drum = part.world.add_shape(Cylinder{0.5F, 0.5F});
  for (int i = 0; i < 16; ++i) {
    part.add({.shape = drum, .position = {1.01 * i - 8, 0.5, 0}});
    part.add({.shape = drum, .position = {1.01 * i - 8, 2.5, 4}});
  }
  part.run(180);
  for (const auto& [id, seen] : part.everyone()) {
    const bool is_carried = id % 2 == 1;
    EXPECT_NEAR(seen.state.position.y, is_carried ? 2.5 : 0.5, 0.005) << id;
    EXPECT_TRUE(is_close(seen.state.velocity, {is_carried ? 1.0F : 0, 0, 0}, 0.01)) << id;
  }
}

TEST(Borders, SleeperIsWokenByAnotherRanksBody) {
  Part part({.threads = 1});
  part.add_floor();
  const ShapeId ball = part.world.add_shape(Sphere{0.5F});
  for (int i = 0; i < 8; ++i) part.add({.shape = ball, .position = {6.0 * i, 0.5, 0}, .material = elastic});
  part.run(60);
  for (const BodyId body : part.own()) EXPECT_FALSE(part.world.is_awake(body));
  if (const auto first = part.domain.find(1)) part.world.set_velocity(*first, {10, 0, 0});
  part.run(240);
  EXPECT_NEAR(part.everyone().at(8).state.velocity.x, 10, 0.01);
}

}  // namespace
}  // namespace scree::distributed
