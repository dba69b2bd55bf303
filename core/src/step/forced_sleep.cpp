#include "step/forced_sleep.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "model/bodies/images.hpp"
#include "model/bodies/pair_size.hpp"
#include "model/bodies/resting_bounds.hpp"
#include "step/waking.hpp"

namespace scree {
namespace {

/// Finds islands from where the bodies are now. The last step's contacts would miss those that are new or have been
/// moved, and a sleeper that is left out of its support's island would hang in the air once that had gone.
class IslandFlood {
 public:
  IslandFlood(const WorldState& state, const QueryTrees& query_trees)
      : s_(state), trees_(query_trees.trees()), tolerances_(tolerances_for(state.settings, 0)) {}

  /// The island's slots, ascending, with those that are asleep already. It is empty if the island must stay awake, or
  /// has been found before.
  std::vector<Slot> from(Slot seed) {
    std::vector<Slot> members;
    const auto join = [&](Slot slot) {
      if (is_free(slot) && seeds_.emplace(slot, seed).second) members.push_back(slot);
    };
    bool may_sleep = true;
    join(seed);
    for (std::size_t next = 0; next < members.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
      const Slot member = members[next];
      const bool is_asleep = s_.bodies.is_asleep(index_of(member));
      may_sleep = may_sleep && !s_.bodies.traits[index_of(member)].has(Traits::Sleepless);
      if (is_asleep) join(s_.bodies.slots[member].next);
      for_each_jointed(member, [&](Slot partner) {
        may_sleep = may_sleep && !is_driver(partner);
        join(partner);
      });
      const auto consider = [&](Slot other) {
        if (is_free(other) && !seeds_.contains(other) && touch(member, other)) join(other);
      };
      const Pose& pose = s_.bodies.poses[index_of(member)];
      const Bounds box = resting_bounds(pose, s_.shapes.records()[pose.shape], 2 * margin(pose, pose));
      for_each_overlap(s_.bodies.space, trees_.awake, box, consider);
      for_each_overlap(s_.bodies.space, trees_.sleepers, box, [&](Slot other) {
        if (!is_asleep) consider(other);
      });
    }
    if (!may_sleep) members.clear();
    std::ranges::sort(members);
    return members;
  }

  /// A sleeper may keep a contact only while any change to its partner would wake it.
  [[nodiscard]] bool may_keep(Slot owner, const Contact& contact) const {
    const BodyIndex partner = index_of(contact.partner);
    if (!contact.touches() || partner == none || !s_.bodies.is_enabled(partner)) return false;
    const std::uint32_t reshaped_at = s_.bodies.surfaces[partner].reshaped_at;
    if (reshaped_at == s_.step_number || reshaped_at == ~s_.step_number) return false;
    if (s_.bodies.traits[partner].has(Traits::Fixed)) return touch(owner, contact.partner);
    const auto found = seeds_.find(contact.partner);
    return found != seeds_.end() && found->second == seeds_.find(owner)->second;
  }

 private:
  [[nodiscard]] BodyIndex index_of(Slot slot) const { return s_.bodies.slots[slot].index; }
  [[nodiscard]] bool is_free(Slot slot) const {
    return !s_.bodies.traits[index_of(slot)].has(Traits::Fixed | Traits::Disabled) &&
           !s_.bodies.is_shapeless(index_of(slot));
  }
  [[nodiscard]] bool is_driver(Slot slot) const {
    const BodyIndex index = index_of(slot);
    if (!s_.bodies.traits[index].has(Traits::Kinematic)) return false;
    const TargetPose now{s_.bodies.poses[index].origin, s_.bodies.poses[index].orientation};
    return !s_.bodies.is_parked(index) || s_.targets.find(s_.bodies, slot).value_or(now) != now;
  }
  [[nodiscard]] float margin(const Pose& a, const Pose& b) const {
    return Tolerances::standing_margin(pair_size(tolerances_, a, b));
  }
  /// The order is fixed, so that the answer does not depend on which of the two the flood reached first.
  [[nodiscard]] bool touch(Slot one, Slot other) const {
    return may_touch(s_.bodies, s_.shapes, s_.settings.length_scale, index_of(std::min(one, other)),
                     index_of(std::max(one, other)));
  }
  /// Visits the bodies of a body's working joints, and of those that are coupled to them.
  void for_each_jointed(Slot slot, FunctionRef<void(Slot)> visit) const {
    const auto visit_ends = [&](std::uint32_t joint) {
      for (const Slot end : s_.joints.joints[joint].bodies) {
        if (end != none && !s_.joints.joints[joint].is_suspended(s_.bodies)) visit(end);
      }
    };
    s_.joints.graph().for_each(slot, [&](BodyGraph::Edge joint, Slot) {
      visit_ends(joint);
      if (!s_.joints.joints[joint].is_suspended(s_.bodies)) s_.joints.for_each_coupled(joint, visit_ends);
    });
  }

  const WorldState& s_;
  QueryTrees::Trees trees_;
  Tolerances tolerances_;
  std::unordered_map<Slot, Slot> seeds_;  ///< for each body found, the one that its island was found from
};

}  // namespace

void put_islands_to_sleep(WorldState& s, const QueryTrees& query_trees, std::span<const BodyId> bodies, Team& team) {
  if (!s.settings.sleep) return;
  IslandFlood flood(s, query_trees);
  std::vector<std::vector<Slot>> islands;
  std::vector<Slot> awake;
  std::vector<bool> kept;  // for each contact of those bodies
  for (const BodyId body : bodies) {
    if (!s.bodies.is_awake(s.bodies.slots[body.index].index)) continue;
    std::vector<Slot> island = flood.from(body.index);
    for (const Slot slot : island) {
      const BodyIndex index = s.bodies.slots[slot].index;
      if (!s.bodies.is_awake(index)) continue;
      awake.push_back(slot);
      for (const Contact& contact : s.contacts.contacts_in(s.bodies.contacts[index]))
        kept.push_back(flood.may_keep(slot, contact));
    }
    if (!island.empty()) islands.push_back(std::move(island));
  }
  if (awake.empty()) return;

  s.contacts.collect_garbage(s.bodies, team);
  s.contacts.reserve_sleeping(kept.size());
  s.resting.reserve_sleepers(awake.size());
  for (const std::vector<Slot>& island : islands) {
    for (std::size_t i = 0; i < island.size(); ++i)
      s.bodies.slots.edit(island[i]).next = island[(i + 1) % island.size()];
  }
  std::size_t contacts_done = 0;
  for (const Slot slot : awake) {
    const BodyIndex index = s.bodies.slots[slot].index;
    s.contacts.put_away(s.bodies.contacts.edit(index), [&](const Contact&) -> bool { return kept[contacts_done++]; });
    s.bodies.loads.edit(index).force = s.bodies.loads.edit(index).torque = {};
    s.bodies.traits.edit(index).set(Traits::Loaded, s.bodies.inertias[index].gravity_scale != 1);
    s.resting.put_to_sleep(slot);
    if (!s.bodies.sensors.empty()) s.bodies.sensors.note(slot);
  }
  if (s.reporter.chosen().bodies) s.reporter.body_log().note_forced_sleep();
}

}  // namespace scree
