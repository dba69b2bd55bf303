#include "parallel/pipeline.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "parallel/test_executors.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

/// Each tile has a few values. A node of any other layer shares some of them, but none with another of its layer.
class RandomMesh {
 public:
  RandomMesh(std::uint32_t seed, Team& team, Memory* memory) : random_(seed), pipeline_(memory), team_(team) {
    const std::uint32_t tiles = 1 + random_() % 40;
    values_.assign(std::size_t{tiles} * values_a_tile, 1);
    pipeline_.reset(tiles, team);
    layers_.push_back({.nodes = tiles});
    places_.resize(tiles);
    for (std::uint32_t place = 0; place < values_.size(); ++place) places_[place / values_a_tile].push_back(place);
    for (std::uint32_t shift = 0; shift < 5; shift += 1 + random_() % 2) add_layer(shift);
    neighbours_.resize(places_.size());
    for (std::uint32_t node = 0; node < places_.size(); ++node) {
      for (std::uint32_t other = 0; other < node; ++other) {
        if (std::ranges::find_first_of(places_[node], places_[other]) != places_[node].end())
          neighbours_[node].push_back(other);
      }
    }
    pipeline_.connect([&](std::uint32_t node) { return std::span<const std::uint32_t>(neighbours_[node]); });
  }

  /// Takes random passes, both in the pipeline and one after another.
  void expect_same_as_in_order() {
    std::vector<std::uint64_t> expected = values_;
    for (std::uint64_t pass = 0, passes = random_() % 30; pass < passes; ++pass) {
      const std::size_t layer = random_() % layers_.size();
      for (std::uint32_t i = 0; i < layers_[layer].nodes; ++i) mix(expected, layers_[layer].first_node + i, pass);
      pipeline_.queue(layer, [this, pass](std::uint32_t node) {
        if ((node + pass) % 16 == 0) std::this_thread::yield();
        mix(values_, node, pass);
      });
    }
    pipeline_.run("mix", team_);
    EXPECT_EQ(values_, expected);
  }

  Pipeline& pipeline() { return pipeline_; }

 private:
  static constexpr std::uint32_t values_a_tile = 4;

  void add_layer(std::uint32_t shift) {
    const Pipeline::Layer layer = layers_.emplace_back(pipeline_.add_layer(shift));
    places_.resize(pipeline_.node_count());
    for (std::uint32_t place = 0; place < values_.size(); ++place) {
      const std::uint32_t near = (place / values_a_tile + random_() % 2) >> shift;
      if (random_() % 2 == 0) places_[layer.first_node + near % layer.nodes].push_back(place);
    }
  }

  /// Its result depends on the order of any two visits that share a value.
  void mix(std::vector<std::uint64_t>& values, std::uint32_t node, std::uint64_t pass) const {
    std::uint64_t carry = pass * 1000 + node;
    for (const std::uint32_t place : places_[node])
      carry = values[place] = values[place] * 6364136223846793005U + carry;
  }

  std::mt19937 random_;
  Pipeline pipeline_;
  Team& team_;
  std::vector<std::uint64_t> values_;
  std::vector<Pipeline::Layer> layers_;
  std::vector<std::vector<std::uint32_t>> places_;
  std::vector<std::vector<std::uint32_t>> neighbours_;
};

void expect_random_meshes_in_order(Executor& executor) {
  TestMemory memory;
  Team team(executor, &memory);
  team.run([&] {
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
      SCOPED_TRACE(seed);
      RandomMesh mesh(seed, team, &memory);
      for (int run = 0; run < 3; ++run) mesh.expect_same_as_in_order();
    }
  });
}

TEST(Pipeline, GivesTheResultOfItsPassesInOrderOnAnyThreads) {
  for (const std::size_t threads : {1, 2, 3, 7, 32}) {
    ThreadExecutor executor(threads);
    expect_random_meshes_in_order(executor);
  }
}

TEST(Pipeline, TheLeaderCanFinishAlone) {
  LateExecutor executor(5);
  expect_random_meshes_in_order(executor);
}

TEST(Pipeline, AnExceptionEndsTheRunForAllThreads) {
  TestMemory memory;
  ThreadExecutor executor(4);
  Team team(executor, &memory);
  RandomMesh mesh(0, team, &memory);
  mesh.pipeline().queue(0, [](std::uint32_t node) {
    if (node == 0) throw std::runtime_error("from a visit");
  });
  mesh.pipeline().queue(1, [](std::uint32_t) {});
  EXPECT_THROW(mesh.pipeline().run("throw", team), std::runtime_error);
}

TEST(Pipeline, ARecordedVisitWaitsForItsNodeAndItsNeighbours) {
  TestMemory memory;
  Team team(1, &memory);
  const auto recorder = std::make_shared<TaskRecorder>();
  team.set_recorder(recorder);
  // Three tiles, of which the first two share a cell.
  Pipeline pipeline(&memory);
  pipeline.reset(3, team);
  pipeline.add_layer(2);
  const std::vector<std::uint32_t> shared{0, 1};
  pipeline.connect([&](std::uint32_t) { return std::span(shared); });
  for (const std::size_t layer : {0, 1, 0}) pipeline.queue(layer, [](std::uint32_t) {});
  pipeline.run("passes", team);

  const TaskTrace trace = recorder->finish();
  std::vector<std::vector<std::uint32_t>> waits;
  for (const TracedTask& task : std::ranges::find(trace, "passes", &TracedStage::name)->tasks)
    waits.push_back(task.waits_for);
  EXPECT_EQ(waits, (std::vector<std::vector<std::uint32_t>>{{}, {}, {}, {0, 1}, {3, 0}, {3, 1}, {2}}));
}

TEST(Tiling, FindsTheTileOfAnyIndex) {
  for (std::uint32_t length = 64; length <= 1024; length += 8) {
    const Tiling tiles((1U << 30U) - 1, length);
    for (const std::uint32_t tile : {1U, 2U, 777U, tiles.size / length}) {
      EXPECT_EQ(tiles.tile_of(tile * length), tile);
      EXPECT_EQ(tiles.tile_of(tile * length - 1), tile - 1);
    }
  }
}

}  // namespace
}  // namespace scree
