// Islands that cross ranks, and for which the step is too long.
#include <unistd.h>

#include "distributed/part.hpp"

namespace scree::distributed {
namespace {

constexpr double press_mass = 1e4;

/// A plane, and on it a 1 kg cube that bears ten tonnes. Alone in a world, the two fall to different ranks.
GlobalId add_press(Part& part) {
  part.add_floor();
  const ShapeId cube = part.world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
  part.add({.shape = cube, .position = {0, 0.5, 0}, .mass = 1});
  return part.add({.shape = cube, .position = {0, 1.5, 0}, .mass = press_mass});
}

/// Grains of 5 mm, in loose layers of 36, above a bin that is 33 mm wide.
void add_sand(Part& part, int layers) {
  part.add_floor();
  for (const Vec3& inward : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
    part.add(
        {.shape = part.world.add_shape(Plane{inward}), .motion = Motion::Static, .position = widen(inward) * -0.0165});
  }
  const ShapeId grain = part.world.add_shape(Sphere{0.0025F});
  std::mt19937 random(3);
  const auto jitter = [&] { return static_cast<double>(random() % 401) * 1e-6 - 2e-4; };
  for (const Position& point : lattice(6, layers, 0.0055))
    part.add({.shape = grain, .position = point + Position{jitter(), 0, jitter()}});
}

std::filesystem::path shared_path() {
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return testing::TempDir() + "scree-refinement-" + std::to_string(process) + ".snap";
}

double bodies_at_level(const Part& part, int level) {
  return part.sum(static_cast<double>(part.world.profile().bodies_by_level[level]));
}

double islands_held_back(const Part& part) {
  return part.sum(static_cast<double>(part.world.profile().islands_held_back));
}

TEST(Refinement, LightCubeBearsTenTonnesOfAnotherRank) {
  Part part(awake);
  set_reports(part.world, {.contacts = true});
  const GlobalId load = add_press(part);
  part.run(360);
  const auto all = part.everyone();
  EXPECT_NEAR(all.at(load).state.position.y, 1.5, 0.01);
  EXPECT_NE(all.at(load).rank, all.at(load - 1).rank);
  EXPECT_LT(part.top_speed(), 1e-3);
  EXPECT_EQ(bodies_at_level(part, 0), 0);
  EXPECT_EQ(islands_held_back(part), 0);

  // Reported forces are means over the whole step.
  const double weight = press_mass * g;
  EXPECT_NEAR(part.sum(contact_load(part.world, *part.domain.find(0)).force.y), -weight, 0.01 * weight);
  const std::vector<BodyId> own = part.own();
  const std::vector<ContactLoad> loads = part.domain.contact_loads(own);
  for (std::size_t i = 0; i < own.size(); ++i)
    EXPECT_NEAR(loads[i].force.y, part.world.mass_properties(own[i]).mass * g, 0.01 * weight);
}

TEST(Refinement, LiftAndForceActOverTheWholeStep) {
  Part part(awake);
  const ShapeId cube = part.world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
  const Vec3 rise{0, 0.5F, 0};
  const GlobalId lift = part.add({.shape = part.world.add_shape(Box{{9, 0.5F, 9}}),
                                  .motion = Motion::Kinematic,
                                  .position = {0, -0.5, 0},
                                  .velocity = rise});
  part.add({.shape = cube, .position = {0, 0.5, 0}, .velocity = rise, .mass = 1});
  const GlobalId load = part.add({.shape = cube, .position = {0, 1.5, 0}, .velocity = rise, .mass = 1000});
  set_reports(part.world, {.contacts = true});
  for (int step = 0; step < 180; ++step) {
    // On a rank that has only a ghost of it, the force is lost.
    if (const auto body = part.domain.find(load)) part.world.apply_force(*body, {0, 400 * g, 0});
    part.run(1);
  }
  const auto all = part.everyone();
  EXPECT_NE(all.at(load).rank, all.at(load - 1).rank);
  EXPECT_EQ(bodies_at_level(part, 0), 0);
  EXPECT_NEAR(part.world.state(*part.domain.find(lift)).position.y, 1, 1e-6);
  EXPECT_NEAR(all.at(load).state.position.y, 3, 0.02);  // Each of two contacts may sag by 1%.
  EXPECT_NEAR(part.sum(contact_load(part.world, *part.domain.find(lift)).force.y), -601 * g, 6 * g);
}

TEST(Refinement, SandKeepsItsHeight) {
  const auto mean_height = [](MPI_Comm ranks) {
    Part part(awake, ranks);
    add_sand(part, 12);
    part.run(24);
    EXPECT_EQ(bodies_at_level(part, 0), 0);
    EXPECT_LT(part.world.profile().deepest_overlap, 0.05);
    EXPECT_GT(part.own().size(), 50U);
    double sum = 0;
    for (const auto& [id, seen] : part.everyone()) sum += seen.state.position.y;
    return sum / 432;
  };
  // 432 grains hold 28.3 cm³. Solid fractions of 0.48 (stacked in columns) to 0.62 put their mean height at 21 to 27
  // mm, and columns that stand 5.5 mm apart put it at 30 mm.
  const double height = mean_height(MPI_COMM_WORLD);
  EXPECT_GT(height, 0.021);
  EXPECT_LT(height, 0.030);
  EXPECT_NEAR(height, mean_height(MPI_COMM_SELF), 0.05 * height);
}

TEST(Refinement, CapAndAccuracyHoldAcrossRanks) {
  Part part(awake);
  add_press(part);
  part.world.set_max_refinement(1);
  part.run(8);
  EXPECT_EQ(bodies_at_level(part, 1), 2);
  EXPECT_GT(islands_held_back(part), 0);

  // A column of eight sags by about 0.3% at its foot. Its top, on another rank, would need no parts by itself.
  for (const auto& [accuracy, level] : {std::pair(0.01F, 0), std::pair(0.001F, 1)}) {
    Part column(awake);
    column.world.set_accuracy(accuracy);
    column.add_floor();
    const ShapeId cube = column.world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
    for (int i = 0; i < 8; ++i) column.add({.shape = cube, .position = {0, i + 0.5, 0}});
    column.run(40);
    EXPECT_EQ(bodies_at_level(column, level), 8) << accuracy;
  }
}

TEST(Refinement, EasyIslandAcrossTheSameRanksStaysWhole) {
  Part part(awake);
  const GlobalId load = add_press(part);
  const ShapeId slab = part.world.add_shape(Box{{0.1F, 0.5F, 0.1F}});
  part.add({.shape = slab, .position = {0.8, 0.5, 0}});
  const GlobalId top = part.add({.shape = slab, .position = {0.8, 1.5, 0}});
  part.run(10);
  const auto all = part.everyone();
  EXPECT_NE(all.at(load).rank, all.at(load - 1).rank);
  EXPECT_NE(all.at(top).rank, all.at(top - 1).rank);
  EXPECT_GT(all.at(load).state.position.y, 1.47);
  EXPECT_EQ(bodies_at_level(part, 0), 2);
}

// A step has a gather and a barrier besides, and none of these seven migrates.
TEST(Refinement, CostsAnEasyWorldOneReduction) {
  Part part(awake);
  part.add_floor();
  const ShapeId cube = part.world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
  for (int i = 0; i < 4; ++i) part.add({.shape = cube, .position = {0, i + 0.5, 0}});
  part.run(9);
  const std::uint64_t before = part.domain.traffic().collectives;
  part.run(7);
  EXPECT_EQ(part.domain.traffic().collectives - before, 7U * 3);
}

TEST(Refinement, RepeatsToTheBitOnAnyThreadsAndFromACheckpoint) {
  const std::filesystem::path path = shared_path();
  const auto ends_on = [&](int threads) {
    Part part({.sleep = false, .threads = threads});
    add_sand(part, 24);
    std::vector<BodyState> states;
    for (int leg = 0; leg < 2; ++leg) {
      part.run(4);
      EXPECT_LT(bodies_at_level(part, 0), 800);
      for (const auto& [id, seen] : part.everyone()) states.push_back(seen.state);
      part.domain.save(path);
      part.domain.load(path, {.threads = threads});
    }
    return states;
  };
  EXPECT_TRUE(ends_on(1) == ends_on(2));
  std::filesystem::remove(path);
}

TEST(Refinement, LoadedCubeResumesAtRest) {
  const std::filesystem::path path = shared_path();
  Part part(awake);
  add_press(part);
  part.run(360);
  part.domain.save(path);
  part.domain.load(path, {.threads = 1});
  part.run(2);
  EXPECT_EQ(bodies_at_level(part, 0), 0);
  EXPECT_LT(part.top_speed(), 1e-3);
  std::filesystem::remove(path);
}

TEST(Refinement, FailureInAPartIsThrownOnEveryRank) {
  Part part(awake);
  const GlobalId load = add_press(part);
  part.run(5);
  const int failing = part.everyone().at(load).rank;
  // No substep of the whole step begins between these times.
  set_force_field(part.world, [&](const FieldSample& sample) {
    if (part.rank == failing && sample.time > 0.3F * frame && sample.time < 0.4F * frame)
      throw std::runtime_error("the field broke");
  });
  EXPECT_THROW(part.run(1), std::runtime_error);
}

}  // namespace
}  // namespace scree::distributed
