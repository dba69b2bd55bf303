#include "collision/broadphase/bounds_tree.hpp"

#include <algorithm>

#include "broadphase/box_scenes.hpp"
#include "collision/broadphase/tree_pairs.hpp"
#include "parallel/team.hpp"
#include "parallel/test_memory.hpp"
#include "support/kernel_test.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace box_scenes;

// A tree beside a plain record of what is in it.
struct Checked {
  explicit Checked(Boxes all) : boxes(std::move(all)), present(boxes.size()) {}

  void toggle(std::uint32_t id) {
    if (present[id]) {
      tree.erase(id);
    } else {
      tree.insert(id, boxes[id]);
    }
    present[id] = !present[id];
  }

  void expect_brute_force(const Boxes& probes) {
    std::vector<BodyPair> expected;
    std::vector<BodyPair> visited;
    const std::uint32_t begin = 3;
    for (std::uint32_t a = begin; a < probes.size(); ++a) {
      for (std::uint32_t id = 0; id < boxes.size(); ++id) {
        if (present[id] && overlap(probes[a], boxes[id])) expected.push_back({a, id});
      }
      tree.for_each_overlap(probes[a], [&](std::uint32_t id) { visited.push_back({a, id}); });
    }
    std::sort(visited.begin(), visited.end());
    EXPECT_TRUE(visited == expected);

    Buffer<BodyPair> pairs(std::pmr::new_delete_resource());
    const auto no_beam = [](std::uint32_t /*index*/) { return std::optional<Beam>(); };
    append_tree_pairs(tree, tree.loose(), probes.all(), no_beam, begin, probes.size(), pairs);
    EXPECT_TRUE(std::equal(pairs.begin(), pairs.end(), expected.begin(), expected.end()));
    EXPECT_EQ(tree.empty(), std::count(present.begin(), present.end(), true) == 0);
  }

  TestMemory memory;
  BoundsTree tree{&memory};
  Boxes boxes;
  std::vector<bool> present;
};

std::size_t nodes_met(const BoundsTree& tree, std::uint32_t index, const Bounds& box) {
  const BoundsTree::Node& node = tree.node(index);
  std::size_t count = 1;
  for (std::uint32_t slot = 0; slot < node.size && !node.is_leaf; ++slot) {
    if (overlap(node.boxes.get(slot), box)) count += nodes_met(tree, node.children[slot], box);
  }
  return count;
}

KERNEL_TEST(BoundsTree, MatchesBruteForceThroughEditsOnEveryScene) {
  Random random(1);
  for (const Scene& scene : all_scenes()) {
    SCOPED_TRACE(scene.name);
    for (const std::uint32_t count : {6U, 60U, 700U}) {
      Checked checked(scene.make(count, random));
      const Boxes probes = scene.make(100, random);
      for (int round = 0; round < 6; ++round) {
        for (std::uint32_t edit = 0; edit < count; ++edit) {
          checked.toggle(random.below(count));
          if (round % 3 != 0 && edit % (count / 20 + 1) == 0) checked.tree.tidy();
        }
        checked.expect_brute_force(probes);
      }
      for (std::uint32_t id = 0; id < count; ++id) {
        if (checked.present[id]) checked.toggle(id);
      }
      checked.expect_brute_force(probes);
    }
  }
}

KERNEL_TEST(BoundsTree, QueriesMeetFewNodesWhenPackedAndAfterEdits) {
  Random random(2);
  for (const Scene& scene : all_scenes()) {
    if (scene.name != "pile" && scene.name != "column" && scene.name != "layer" && scene.name != "huge box") continue;
    Checked checked(scene.make(20000, random));
    for (std::uint32_t id = 0; id < 20000; ++id) checked.toggle(id);
    const auto mean_nodes = [&] {
      std::size_t total = 0;
      for (std::uint32_t id = 100; id < 200; ++id)
        total += nodes_met(checked.tree, checked.tree.root(), checked.boxes[id]);
      return total / 100;
    };
    checked.tree.tidy();
    // Of some 3,000.
    EXPECT_LT(mean_nodes(), 25U) << scene.name;
    for (int edit = 0; edit < 9000; ++edit) {
      const std::uint32_t id = random.below(20000);
      checked.toggle(id);
      checked.toggle(id);
      checked.tree.tidy();
    }
    EXPECT_LT(mean_nodes(), 40U) << scene.name;
    EXPECT_TRUE(checked.tree.loose().empty());
  }
}

KERNEL_TEST(BoundsTree, KeepsItsQualityWhileAllOfItIsReplacedAgainAndAgain) {
  constexpr std::uint32_t count = 8000;
  for (const bool travels : {false, true}) {
    Random random(5);
    TestMemory memory;
    BoundsTree tree(&memory);
    std::vector<Bounds> boxes(count);
    const auto place = [&](std::uint32_t id, std::uint32_t turn) {
      const float x = travels ? static_cast<float>(turn) * 400 / count : random.between(0, 400);
      const Vec3 low{x, random.between(0, 3), random.between(0, 400)};
      tree.insert(id, boxes[id] = {low, low + Vec3{1, 1, 1}});
    };
    const auto cost = [&] {
      tree.tidy();
      std::size_t total = 0;
      for (const Bounds& box : boxes) total += nodes_met(tree, tree.root(), box);
      return total;
    };
    for (std::uint32_t id = 0; id < count; ++id) place(id, id);
    const std::size_t packed = cost();
    const long allocations = memory.allocations();
    for (std::uint32_t turn = count; turn < 21 * count; ++turn) {
      const auto id = static_cast<std::uint32_t>(travels ? turn % count : random.below(count));
      tree.erase(id);
      place(id, turn);
      if (turn % 20 == 0) tree.tidy();
    }
    EXPECT_LT(cost(), 2 * packed) << travels;
    EXPECT_EQ(memory.allocations(), allocations) << travels;
  }
}

KERNEL_TEST(BoundsTree, ATeamPacksRefitsAndPrunesItToMatchBruteForce) {
  Random random(6);
  for (const Scene& scene : all_scenes()) {
    SCOPED_TRACE(scene.name);
    constexpr std::uint32_t count = 9000;
    Checked checked(scene.make(count, random));
    const Boxes probes = scene.make(20, random);
    Team team(3, &checked.memory);
    for (const std::uint32_t kept : {count / 2, 30U, 0U}) {
      for (std::uint32_t id = 0; id < count; ++id) {
        if (!checked.present[id]) checked.toggle(id);
      }
      checked.tree.tidy(&team);
      checked.expect_brute_force(probes);
      checked.tree.refit([&](std::uint32_t id, Bounds&) { return id < kept; }, &team);
      std::fill(checked.present.begin() + kept, checked.present.end(), false);
      for (std::uint32_t id = 0; id < kept; id += 3) {
        checked.toggle(id + 1);
        checked.toggle(count - 1 - id);
        checked.tree.tidy();
      }
      checked.expect_brute_force(probes);
    }
  }
}

KERNEL_TEST(BoundsTree, ReservedInsertsAndErasesAllocateNothing) {
  Random random(3);
  for (const Scene& scene : all_scenes()) {
    Checked checked(scene.make(3000, random));
    std::uint32_t next = 0;
    for (const std::uint32_t more : {1U, 8U, 503U, 1U, 30U, 2400U}) {
      checked.tree.tidy();
      checked.tree.reserve(more, next + more - 1);
      const long allocations = checked.memory.allocations();
      for (std::uint32_t i = 0; i < more; ++i) checked.toggle(next++);
      checked.toggle(next - 1);
      ASSERT_EQ(checked.memory.allocations(), allocations) << scene.name << ", " << more;
    }
  }
}

KERNEL_TEST(BoundsTree, IsUnchangedWhenMemoryRunsOut) {
  Random random(4);
  Checked checked(all_scenes()[0].make(1000, random));
  const Boxes probes = all_scenes()[0].make(50, random);
  int failures = 0;
  for (std::uint32_t id = 0; id < 1000; ++id) {
    checked.memory.fail_after(0);
    try {
      if (id % 10 == 0) checked.tree.tidy();
      checked.toggle(id);
    } catch (const std::bad_alloc&) {
      ++failures;
      checked.expect_brute_force(probes);
      checked.toggle(id);
    }
  }
  checked.expect_brute_force(probes);
  EXPECT_GT(failures, 10);
}

}  // namespace
}  // namespace scree::SCREE_ISA
