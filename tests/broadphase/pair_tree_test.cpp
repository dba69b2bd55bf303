#include <algorithm>
#include <functional>

#include "broadphase/box_scenes.hpp"
#include "collision/broadphase/sweep_and_prune.hpp"
#include "model/bodies/filters.hpp"
#include "parallel/test_executors.hpp"
#include "parallel/test_memory.hpp"
#include "support/kernel_test.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace box_scenes;

struct CrowdKind {
  std::string name;
  /// Makes collider i, with a radius of 0.5. A loose cloud of all of them would be within `reach` of the origin.
  std::function<Collider(Random& random, std::uint32_t i, float reach)> collider;
};

Collider moving(const Vec3& start, const Vec3& displacement) { return {start, start + displacement, 0.5F}; }

Collider at_origin(const CollisionFilter& filter, bool is_fixed = false) { return {{}, {}, 0.5F, filter, is_fixed}; }

/// In each of them all boxes overlap, or nearly all, and a body can meet few others.
std::vector<CrowdKind> crowd_kinds() {
  using Index = std::uint32_t;
  const auto group_of = [](Index i) { return static_cast<std::int32_t>(i / 3 + 1); };
  return {
      {"convoy",
       [](Random& r, Index, float reach) {
         return moving(r.within(reach), {90, 80, -70});
       }},
      {"convoys",
       [](Random& r, Index i, float reach) {
         return moving(r.within(reach), Vec3{90, 80, 70} + Random(i % 3).within(3));
       }},
      {"one group", [](Random&, Index i, float) { return at_origin({.group = i % 1000 == 7 ? 0 : -1}); }},
      {"masks",
       [](Random&, Index i, float) {
         return at_origin({1U << (i % 3), 1U << ((i + 1) % 3)});
       }},
      {"environments", [=](Random&, Index i, float) { return at_origin({.mask = 0, .group = group_of(i)}); }},
      {"kinematics", [](Random&, Index i, float) { return at_origin({}, i != 5); }},
      {"kinematics and a group",
       [](Random&, Index i, float) {
         return i % 2 == 0 ? at_origin({1, 1}, true) : at_origin({2, 2, -1});
       }},
  };
}

Collider any_collider(Random& random, std::uint32_t i, float reach) {
  Collider collider = moving(random.within(reach / 2), i % 4 == 0 ? Vec3{} : random.within(4) + Vec3{20, 20, 20});
  collider.radius = i % 97 == 0 ? infinity : random.between(0.1F, 1);
  collider.filter = {random.below(4), random.below(4), static_cast<std::int32_t>(random.below(7)) - 3};
  collider.is_fixed = random.below(3) == 0;
  return collider;
}

struct Crowd {
  Crowd(const CrowdKind& kind, std::uint32_t count, std::size_t threads) : executor(threads) {
    Random random(count);
    boxes.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) {
      const Collider& made = colliders.emplace_back(kind.collider(random, i, std::cbrt(static_cast<float>(count))));
      boxes[i] = joined(cube_at(made.start, 2 * made.radius), cube_at(made.end, 2 * made.radius));
    }
  }

  std::vector<BodyPair> step() {
    const Tiling tiles(boxes.size(), 200);
    const auto collider_of = [&](std::uint32_t i) { return colliders[i]; };
    sweep_and_prune(boxes.all(), collider_of, tiles, true, sweep, team);
    Buffer<BodyPair> pairs(std::pmr::new_delete_resource());
    for (std::uint32_t tile = 0; tile < tiles.count(); ++tile) append_pairs(sweep, boxes.all(), tile, 0, pairs);
    return {pairs.begin(), pairs.end()};
  }

  /// The least distance between two spheres' centres, as a multiple of their summed radii.
  [[nodiscard]] double nearest_approach(std::uint32_t a, std::uint32_t b) const {
    const Position first = vector_cast<double>(colliders[b].start) - vector_cast<double>(colliders[a].start);
    const Position change = vector_cast<double>(colliders[b].end) - vector_cast<double>(colliders[a].end) - first;
    const double time = change == Position{} ? 0 : std::clamp(-dot(first, change) / dot(change, change), 0.0, 1.0);
    return length(first + change * time) / (colliders[a].radius + colliders[b].radius);
  }

  /// Between spheres that meet and cubes around them that do, either answer is right.
  void expect_brute_force(const std::vector<BodyPair>& pairs) const {
    ASSERT_TRUE(std::ranges::adjacent_find(pairs, std::greater_equal()) == pairs.end());
    auto next = pairs.begin();
    for (std::uint32_t a = 0; a < boxes.size(); ++a) {
      for (std::uint32_t b = a + 1; b < boxes.size(); ++b) {
        const bool is_found = next != pairs.end() && *next == BodyPair{a, b};
        next += is_found ? 1 : 0;
        const bool is_allowed = overlap(boxes[a], boxes[b]) &&
                                filters_allow(colliders[a].filter, colliders[b].filter) &&
                                !(colliders[a].is_fixed && colliders[b].is_fixed);
        const double approach = is_allowed ? nearest_approach(a, b) : std::numeric_limits<double>::infinity();
        ASSERT_TRUE(is_found ? approach < 1.74 : approach > 0.9999) << a << " and " << b << " at " << approach;
      }
    }
  }

  TestMemory memory;
  ThreadExecutor executor;
  Team team{executor, &memory};
  SlabPool pool{&memory};
  SweepAndPrune sweep{pool, &memory};
  Boxes boxes;
  std::vector<Collider> colliders;
};

KERNEL_TEST(PairTree, TakesOverInACrowdAndMatchesBruteForce) {
  std::size_t threads = 0;
  for (const CrowdKind& kind : crowd_kinds()) {
    SCOPED_TRACE(kind.name);
    Crowd crowd(kind, 1100, threads++ % 3 + 1);
    crowd.expect_brute_force(crowd.step());
  }
}

KERNEL_TEST(PairTree, MatchesBruteForceWithEveryMixOfFiltersAndAtEveryHeight) {
  for (const std::uint32_t count : {0, 1, 2, 8, 9, 64, 65, 300, 513, 1200}) {
    Crowd crowd({"", any_collider}, count, 2);
    if (count > 8) crowd.boxes[3].low.x = nan;
    crowd.sweep.tree_steps_left = 1;
    crowd.expect_brute_force(crowd.step());
  }
}

KERNEL_TEST(PairTree, FollowsBodiesThatMoveChangeTheirFiltersAndLeave) {
  Crowd crowd({"", any_collider}, 500, 2);
  Random random(1);
  for (std::uint32_t step = 0; step < 12; ++step) {
    crowd.sweep.tree_steps_left = 1;
    crowd.expect_brute_force(crowd.step());
    const std::uint32_t body = random.below(400);
    Collider& changed = crowd.colliders[body];
    changed.end += random.within(2);
    if (step % 3 == 1) changed.filter = any_collider(random, body, 1).filter;
    if (step % 4 == 2) crowd.boxes.resize(crowd.boxes.size() - 20);
  }
}

KERNEL_TEST(PairTree, TestsFewNodesForEachBody) {
  constexpr std::uint32_t count = 8000;
  for (const CrowdKind& kind : crowd_kinds()) {
    Crowd crowd(kind, count, 1);
    const std::size_t pairs = crowd.step().size();
    EXPECT_GT(crowd.sweep.tree_tests, 0U) << kind.name;
    EXPECT_LT(crowd.sweep.tree_tests, 30 * count + pairs) << kind.name;
    EXPECT_LT(crowd.memory.bytes_held(), 2000 * count) << kind.name;
  }
}

KERNEL_TEST(PairTree, GivesWayToTheSweepOnceTheCrowdHasGoneAndAllocatesNothingMeanwhile) {
  Crowd crowd(crowd_kinds()[0], 1000, 2);
  for (int step = 0; step < 20; ++step) crowd.step();
  const long allocations = crowd.memory.allocations();
  for (int step = 0; step < 20; ++step) crowd.step();
  EXPECT_EQ(crowd.memory.allocations(), allocations);

  for (std::uint32_t i = 0; i < crowd.boxes.size(); ++i) crowd.boxes[i] = cube_at(crowd.colliders[i].start, 1);
  for (int step = 0; step < 20; ++step) crowd.step();
  EXPECT_TRUE(crowd.sweep.fat);
}

}  // namespace
}  // namespace scree::SCREE_ISA
