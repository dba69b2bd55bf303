#include "dynamics/sleep/islands.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "dynamics/sleep/rest_stages.hpp"

namespace scree {

void join_islands(std::span<const ContactList> lists, const JointList& joints, UnionFind& islands, Team& team) {
  team.for_each("join islands", lists.size(), [&](std::size_t tile, std::size_t) {
    for (const Contact& contact : lists[tile].contacts) {
      if (contact.touches() && !contact.has(Contact::Fixed)) islands.unite(contact.a, contact.b);
    }
    const auto [first, end] = joints.links_in(static_cast<std::uint32_t>(tile));
    for (std::uint32_t i = first; i < end; ++i) islands.unite(joints.links[i].hosts[0], joints.links[i].hosts[1]);
  });
}

namespace {

/// Whether a joint is moved by a kinematic body or by its motor, however slowly.
bool is_moved(const JointLink& link, const JointList& list, const JointStore& joints, const Bodies& bodies) {
  for (std::size_t side = 0; side < 2; ++side) {
    const JointedSource& source = list.source_of(link, side);
    if (source.is_stand_in() && source.index != none && !bodies.is_parked(source.index)) return true;
  }
  if (!joints.joints[link.joint].powered) return false;
  constexpr float slop = 1e-4F;  // of a radian, or of the smaller body's bounding radius
  const float radius =
      std::min(bodies.poses[link.hosts[0]].bounding_radius, bodies.poses[link.hosts[1]].bounding_radius);
  for (std::size_t i = 0; i < joints.drives[link.joint].size(); ++i) {
    if (joints.drives[link.joint][i].is_running(i < twist_drive ? slop * radius : slop)) return true;
  }
  return false;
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
  const auto keep_awake = [&](BodyIndex index) { add(scratch.islands.find(index), veto); };
  team.for_each("mark islands", tiles.count(), [&](std::size_t block, std::size_t) {
    const auto tile = static_cast<std::uint32_t>(block);
    // Neighbours mostly share an island, so a run of them makes one atomic addition.
    for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile);) {
      const BodyIndex root = scratch.islands.find(index);
      std::int64_t sum = restlessness(bodies.velocities[index].rest_time);
      for (++index; index < tiles.end(tile) && scratch.islands.find(index) == root; ++index)
        sum += restlessness(bodies.velocities[index].rest_time);
      add(root, sum);
    }
    for (const Contact& contact : lists[tile].contacts) {
      if (!contact.touches() || !contact.has(Contact::Fixed | Contact::Conveyed)) continue;
      const bool fixed_a = contact.has(Contact::FixedA);
      if (contact.has(Contact::Conveyed) || !bodies.is_parked(fixed_a ? contact.a : contact.b))
        keep_awake(fixed_a ? contact.b : contact.a);
    }
    const auto [first, end] = joint_list.links_in(tile);
    for (std::uint32_t i = first; i < end; ++i) {
      if (is_moved(joint_list.links[i], joint_list, joints, bodies)) keep_awake(joint_list.links[i].hosts[0]);
    }
  });
}

void list_sleepers(const Bodies& bodies, IslandScratch& scratch, Team& team) {
  scratch.sleepers.clear();
  std::mutex mutex;
  team.for_ranges("list sleepers", bodies.awake_count, 4096, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::unique_lock lock(mutex, std::defer_lock);
    for (auto index = static_cast<BodyIndex>(begin); index < end; ++index) {
      if (scratch.restless[scratch.islands.find(index)] > 0) continue;
      if (!lock) lock.lock();
      scratch.sleepers.push_back(std::uint64_t{index} << 32U | bodies.poses[index].slot);
    }
  });
  std::sort(scratch.sleepers.begin(), scratch.sleepers.end());
}

}  // namespace

void sleep_resting_islands(Bodies& bodies, ContactStore& contacts, const JointStore& joints,
                           const JointList& joint_list, RestingBodies& resting, IslandScratch& scratch, Team& team) {
  scratch.islands.reset(team, bodies.awake_count);
  join_islands(contacts.lists(), joint_list, scratch.islands, team);
  mark_restless(bodies, contacts.lists(), joints, joint_list, scratch, team);
  list_sleepers(bodies, scratch, team);
  if (scratch.sleepers.empty()) return;

  contacts.collect_garbage(bodies);
  resting.reserve_sleepers(scratch.sleepers.size());
  for (const std::uint64_t sleeper : scratch.sleepers) contacts.put_away(bodies.contacts[sleeper >> 32U]);

  // Each island becomes a ring of slots, so that waking any body finds the rest. Its root is the first to be met.
  for (const std::uint64_t sleeper : scratch.sleepers) {
    const auto slot = static_cast<Slot>(sleeper);
    const Slot root = bodies.poses[scratch.islands.find(static_cast<BodyIndex>(sleeper >> 32U))].slot;
    bodies.slots[slot].next = slot == root ? root : std::exchange(bodies.slots[root].next, slot);
  }
  // From the highest index down, so that sleepers at the end of the awake range displace no other body.
  for (std::size_t i = scratch.sleepers.size(); i-- > 0;) resting.put_to_sleep(static_cast<Slot>(scratch.sleepers[i]));
}

}  // namespace scree
