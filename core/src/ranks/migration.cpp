#include "ranks/migration.hpp"

#include <map>
#include <numeric>

#include "model/bodies/pair_size.hpp"
#include "ranks/migration_packet.hpp"
#include "ranks/scan.hpp"
#include "step/body_editor.hpp"

namespace scree::distributed {
namespace {

/// Roughly in units of the time that a contact takes.
float weight_of(const RankState& state, BodyIndex index) {
  if (!state.ids.owns(index)) return 0;
  return state.bodies.is_awake(index) ? 2 + static_cast<float>(state.bodies.contacts[index].count) : 0.125F;
}

/// Their joints are removed without an event, since another rank makes them again.
void remove_leavers(RankState& state, std::span<const Slot> slots) {
  state.history.forget_held_by(slots);
  JointStore& joints = state.local.joints;
  for (const Slot slot : slots) {
    while (joints.graph().first(slot) != none) joints.remove(joints.graph().first(slot));
    BodyEditor(state.local).remove(slot);
  }
}

}  // namespace

double total_weight(RankState& state) {
  const auto weigh = [&](BodyIndex index, double& sum) { sum += weight_of(state, index); };
  const std::vector<double> sums = scan_bodies<double>(state.team, "weigh", state.bodies.size(), weigh);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

std::vector<LoadSample> sample_weights(const RankState& state) {
  constexpr std::size_t most_samples = 16384;
  const Bodies& bodies = state.bodies;
  const std::size_t stride = bodies.size() / most_samples + 1;
  std::vector<LoadSample> samples;
  std::size_t seen = 0;
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    if (state.ids.owns(index) && seen++ % stride == 0)
      samples.push_back({bodies.poses[index].origin, weight_of(state, index) * static_cast<float>(stride)});
  }
  return samples;
}

// A body may stray a little outside its cell, so that one on the boundary does not go to and fro.
std::vector<Leavers> list_leavers(RankState& state, const Region& cell, int rank,
                                  FunctionRef<int(const Position&)> rank_at) {
  const Bodies& bodies = state.bodies;
  const Tolerances tolerances = tolerances_for(state.local.settings, 0);
  const auto home_of = [&](const Pose& pose) { return cell.widened(0.1 * pair_size(tolerances, pose, pose)); };
  const auto consider = [&](BodyIndex index, std::vector<Slot>& found) {
    const Pose& pose = bodies.poses[index];
    if (!cell.holds(pose.origin) && !home_of(pose).holds(pose.origin) && state.ids.owns(index))
      found.push_back(pose.slot);
  };
  const auto outside = scan_bodies<std::vector<Slot>>(state.team, "find leavers", bodies.size(), consider);

  std::map<int, Bundles> leavers;
  Clusters clusters(state);
  for (const std::vector<Slot>& slots : outside) {
    for (const Slot slot : slots) {
      const std::span<const Slot> cluster = clusters.take(slot);
      if (cluster.empty()) continue;
      Position centre;
      for (const Slot member : cluster) centre += bodies.poses[bodies.slots[member].index].origin;
      centre = centre / static_cast<double>(cluster.size());
      const Region home = home_of(bodies.poses[bodies.slots[slot].index]);
      if (const int to = home.holds(centre) ? rank : rank_at(centre); to != rank) leavers[to].add(cluster);
    }
  }
  std::vector<Leavers> lists;
  for (auto& [to, bundles] : leavers) {
    for (std::vector<Slot>& slots : bundles.lists) lists.push_back({to, std::move(slots)});
  }
  return lists;
}

std::vector<Bytes> pack_and_remove(RankState& state, std::span<const Leavers> leavers) {
  std::vector<Slot> all;
  for (const Leavers& some : leavers) all.insert(all.end(), some.slots.begin(), some.slots.end());
  std::vector<bool> is_leaving(state.bodies.slots.size());
  for (const Slot slot : all) is_leaving[slot] = true;
  state.history.take(is_leaving);

  std::vector<Bytes> packets;
  packets.reserve(leavers.size());
  for (const Leavers& some : leavers) packets.push_back(pack(state, state.history, some.slots));
  remove_leavers(state, all);
  return packets;
}

}  // namespace scree::distributed
