// The state depends on the calls made, and on nothing else.
#include <cfenv>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "parallel/test_memory.hpp"
#include "world/sandbox.hpp"

namespace scree {
namespace {

struct History {
  std::vector<std::uint64_t> hashes;  ///< after each step
  std::vector<BodyState> states;      ///< at the end
  std::size_t most_contacts = 0;
  bool woke_a_sleeper = false;
};

struct Script {
  int side = 10;
  int layers = 6;
  int steps = 40;
  int rounding = FE_TONEAREST;  ///< the host's mode while it calls `step`
};

/// A random pile that is edited between steps. Beside it are a loaded tray, and stacks that sleep until a ball comes.
History play(const WorldSettings& settings, const Script& script = {}) {
  World world(settings);
  Sandbox sandbox(world, script.side, 1);
  sandbox.pour(script.layers);
  add(world, Box{{8, 0.25F, 8}}, {.position = {-50, 0.25, 0}});
  for (const Position& point : lattice(12, 1, 1.2)) add_stack(world, 1, {point.x - 50, 0.5, point.z});
  const BodyId sleeper = add_stack(world, 3, {50, 0, 0}).front();
  add_stack(world, 3, {50, 0, 5});
  add(world, Sphere{}, {.position = {42, 0.5, 0}, .velocity = {6, 0, 0}, .material = ice});

  History history;
  for (int step = 0; step < script.steps; ++step) {
    // Stretches without edits take the paths that reuse the last step's work.
    for (int edit = 0; edit < 5 && step % 10 < 5; ++edit) sandbox.edit();
    const bool slept = !world.is_awake(sleeper);
    std::fesetround(script.rounding);
    world.step(frame);
    const int mode_after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(mode_after, script.rounding);
    history.hashes.push_back(world.state_hash());
    history.most_contacts = std::max(history.most_contacts, world.profile().contacts);
    history.woke_a_sleeper |= slept && world.is_awake(sleeper);
  }
  history.states = states_of(world, world.bodies());
  return history;
}

testing::AssertionResult are_same(const History& a, const History& b) {
  const auto step = std::mismatch(a.hashes.begin(), a.hashes.end(), b.hashes.begin()).first;
  if (step != a.hashes.end()) return testing::AssertionFailure() << "they part at step " << step - a.hashes.begin();
  if (a.states != b.states) return testing::AssertionFailure() << "the states differ, though the hashes agree";
  return testing::AssertionSuccess();
}

/// oneTBB would otherwise start no more threads than there are cores.
struct SameBits : testing::Test {
  tbb::global_control allowance{tbb::global_control::max_allowed_parallelism, 32};
};

TEST_F(SameBits, OnAnyThreadCountAndInstructionSet) {
  const Script script{.side = 22, .layers = 5, .steps = 90};
  const History reference = play({.threads = 1}, script);
  EXPECT_GT(reference.most_contacts, 3000U);
  EXPECT_TRUE(reference.woke_a_sleeper);
  for (const int threads : {2, 3, 7}) EXPECT_TRUE(are_same(play({.threads = threads}, script), reference)) << threads;
  for (const int threads : {1, 3}) {
    EXPECT_TRUE(are_same(play({.threads = threads, .isa = Isa::Baseline}, script), reference)) << threads;
  }
}

TEST_F(SameBits, OnFarMoreThreadsThanCores) { EXPECT_TRUE(are_same(play({.threads = 32}), play({.threads = 1}))); }

TEST_F(SameBits, FromInsideTheHostsTasks) {
  const History reference = play({.threads = 1});
  for (const int host_threads : {1, 3}) {
    std::vector<History> histories(3);
    tbb::task_arena(host_threads).execute([&] {
      tbb::parallel_for(0, 3, [&](int i) { histories[i] = play({.threads = 4}); });
    });
    for (const History& history : histories) EXPECT_TRUE(are_same(history, reference));
  }
}

TEST_F(SameBits, WhenNoWorkerEverComes) {
  const tbb::global_control none(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE(are_same(play({.threads = 4}), play({.threads = 1})));
}

TEST_F(SameBits, WhateverFreshMemoryHolds) {
  TestMemory rubbish;
  EXPECT_TRUE(are_same(play({.threads = 1, .memory = &rubbish}), play({.threads = 1})));
}

TEST_F(SameBits, WhateverTheHostsRoundingMode) {
  const History reference = play({.threads = 1});
  EXPECT_TRUE(are_same(play({.threads = 1}, {.rounding = FE_UPWARD}), reference));
  EXPECT_TRUE(are_same(play({.threads = 3}, {.rounding = FE_TOWARDZERO}), reference));
}

}  // namespace
}  // namespace scree
