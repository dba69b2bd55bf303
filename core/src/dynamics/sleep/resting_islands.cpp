#include "dynamics/sleep/resting_islands.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "dynamics/sleep/rest_stages.hpp"
#include "parallel/collect.hpp"

namespace scree {
namespace {

/// Whether a joint is moved by a kinematic body or by its motor or servo, however slowly.
bool is_moved(const JointLink& link, const JointList& list, const JointStore& joints, const Bodies& bodies) {
  for (std::size_t side = 0; side < 2; ++side) {
    const JointedSource& source = list.source_of(link, side);
    if (source.is_stand_in() && source.index != none && !bodies.is_parked(source.index)) return true;
  }
  if (!joints.joints[link.joint].powered) return false;
  constexpr float slop = 1e-4F;  // of a radian, or of the smaller body's bounding radius
  const float radius =
      std::min(bodies.poses[link.hosts[0]].bounding_radius, bodies.poses[link.hosts[1]].bounding_radius);
  return joints.is_running(link.joint, {slop * radius, slop});
}

/// A restlessness that keeps an island awake, however many of its bodies are at rest.
constexpr std::int64_t veto = std::int64_t{1} << 40U;

/// A pile holds loose grains that roll or spin in their pockets for ever, and must not be kept awake by them. So one
/// body in eight may still be coasting.
std::int64_t restlessness(float rest_time) {
  if (rest_time >= rest_stage::rested) return -1;
  return rest_stage::is_coasting(rest_time) ? 7 : veto;
}

/// An island stays awake while its bodies have not rested, or a kinematic body or a belt moves against it.
void mark_restless(const Bodies& bodies, std::span<const ContactList> lists, const JointStore& joints,
                   const JointList& joint_list, IslandScratch& scratch, Team& team) {
  const Tiling tiles = bodies.tiles();
  scratch.restless.resize(tiles.size);
  team.for_ranges("clear islands", tiles.size, 1U << 16U, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::fill(&scratch.restless[begin], scratch.restless.data() + end, 0);
  });
  const auto add = [&](BodyIndex root, std::int64_t amount) {
    const std::atomic_ref restless(scratch.restless[root]);
    if (restless.load(std::memory_order_relaxed) < veto / 2) restless.fetch_add(amount, std::memory_order_relaxed);
  };
  const auto keep_awake = [&](BodyIndex index) { add(scratch.islands.island_of(index), veto); };
  team.for_each("mark islands", tiles.count(), [&](std::size_t block, std::size_t) {
    const auto tile = static_cast<std::uint32_t>(block);
    // Neighbours mostly share an island, so a run of them makes one atomic addition.
    for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile);) {
      const BodyIndex root = scratch.islands.island_of(index);
      std::int64_t sum = restlessness(bodies.velocities[index].rest_time);
      for (++index; index < tiles.end(tile) && scratch.islands.island_of(index) == root; ++index)
        sum += restlessness(bodies.velocities[index].rest_time);
      add(root, sum);
    }
    for (const Contact& contact : lists[tile].contacts) {
      if (!contact.touches() || !contact.has(Contact::Fixed | Contact::Conveyed)) continue;
      const bool fixed_a = contact.has(Contact::FixedA);
      if (contact.has(Contact::Conveyed) || !bodies.is_parked(fixed_a ? contact.a : contact.b))
        keep_awake(fixed_a ? contact.b : contact.a);
    }
    for (const JointLink& link : joint_list.links_of(tile)) {
      if (is_moved(link, joint_list, joints, bodies)) keep_awake(link.hosts[0]);
    }
  });
}

void sort_by_island(const Bodies& bodies, IslandScratch& scratch, Team& team) {
  Buffer<std::uint64_t>& keys = scratch.by_island.keys;
  keys.resize(scratch.sleepers.size());
  for_each_index(&team, "label sleepers", keys.size(), [&](std::size_t i) {
    keys[i] = std::uint64_t{scratch.islands.island_of(scratch.sleepers[i])} << 32U | scratch.sleepers[i];
  });
  radix_sort(team, keys, 32, 32 + static_cast<int>(std::bit_width(bodies.awake_count)), scratch.by_island.scratch);
}

/// Each island becomes a ring of slots, so that waking any body finds the rest. It runs down the body indices.
void link_rings(std::span<const std::uint64_t> keys, Bodies& bodies, Team& team) {
  const auto slot_at = [&](std::size_t i) { return bodies.poses[static_cast<BodyIndex>(keys[i])].slot; };
  for_each_index(&team, "link sleepers", keys.size(), [&](std::size_t i) {
    const std::uint64_t root = keys[i] >> 32U;
    const bool is_last = i + 1 == keys.size() || keys[i + 1] >> 32U != root;
    if (static_cast<BodyIndex>(keys[i]) != root) bodies.slots.edit(slot_at(i)).next = slot_at(i - 1);
    if (is_last) bodies.slots.edit(bodies.poses[root].slot).next = slot_at(i);
  });
}

}  // namespace

void sleep_resting_islands(Bodies& bodies, ContactStore& contacts, const JointStore& joints,
                           const JointList& joint_list, RestingBodies& resting, IslandScratch& scratch, Team& team) {
  scratch.islands.find(contacts.lists(), joint_list, bodies.tiles(), team);
  mark_restless(bodies, contacts.lists(), joints, joint_list, scratch, team);
  scratch.sleepers.clear();
  collect(&team, "list sleepers", bodies.awake_count, scratch.sleepers, [&](std::size_t i, const auto& emit) {
    const auto index = static_cast<BodyIndex>(i);
    if (scratch.restless[scratch.islands.island_of(index)] <= 0) emit(index);
  });
  if (scratch.sleepers.empty()) return;

  sort_by_island(bodies, scratch, team);
  contacts.collect_garbage(bodies, team);
  resting.reserve_sleepers(scratch.sleepers.size());
  contacts.put_away(scratch.sleepers, bodies, team);
  link_rings(scratch.by_island.keys, bodies, team);
  resting.put_to_sleep(scratch.sleepers);
}

}  // namespace scree
