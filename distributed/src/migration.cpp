#include "migration.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "bodies/pair_size.hpp"
#include "parcel.hpp"
#include "scan.hpp"

namespace scree::distributed {
namespace {

/// The bodies that are bound for each rank. One may stray a little, so that it does not go to and fro.
std::map<int, Bundles> find_leavers(Share& share, const Cuts& cuts, int rank) {
  const Bodies& bodies = share.bodies;
  const Tolerances tolerances = share.simulation.tolerances(0);
  const Region cell = cuts.cell();
  const auto home_of = [&](const Pose& pose) { return cell.widened(0.1 * pair_size(tolerances, pose, pose)); };
  const auto consider = [&](Row row, std::vector<Slot>& found) {
    const Pose& pose = bodies.poses[row];
    if (!cell.holds(pose.origin) && !home_of(pose).holds(pose.origin) && share.roster.owns(row))
      found.push_back(pose.slot);
  };
  const auto outside = scan_rows<std::vector<Slot>>(share.simulation.team, "find leavers", bodies.size(), consider);

  std::map<int, Bundles> leavers;
  Clusters clusters(share);
  for (const std::vector<Slot>& slots : outside) {
    for (const Slot slot : slots) {
      const std::span<const Slot> cluster = clusters.take(slot);
      if (cluster.empty()) continue;
      Position centre;
      for (const Slot member : cluster) centre += bodies.poses[bodies.slots[member].row].origin;
      centre = centre / static_cast<double>(cluster.size());
      const Region home = home_of(bodies.poses[bodies.slots[slot].row]);
      if (const int to = home.holds(centre) ? rank : cuts.rank_at(centre); to != rank) leavers[to].add(cluster);
    }
  }
  return leavers;
}

/// Their joints go with no event, since they live on elsewhere.
void remove_leavers(Share& share, std::span<const Slot> slots) {
  share.history.forget_held_by(slots);
  JointStore& joints = share.simulation.joints;
  for (const Slot slot : slots) {
    while (joints.holds(slot)) joints.remove(joints.graph().first(slot));
    BodyEditor(share.simulation).remove(slot);
  }
}

}  // namespace

/// Roughly in units of the time that a contact takes.
float Migration::weight_of(Row row) const {
  const Bodies& bodies = share_.bodies;
  if (!share_.roster.owns(row)) return 0;
  return bodies.is_awake(row) ? 2 + static_cast<float>(bodies.contacts[row].count) : 0.125F;
}

double Migration::load() const {
  const auto weigh = [&](Row row, double& sum) { sum += weight_of(row); };
  const std::vector<double> sums = scan_rows<double>(share_.simulation.team, "weigh", share_.bodies.size(), weigh);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// Some scenes cannot be cut evenly, so the measure is the best that the present cuts have done.
bool Migration::has_drifted(double imbalance) {
  constexpr double tolerance = 1.05;
  constexpr double forgetting = 0.95;
  const double remembered = 1 + (best_imbalance_ - 1) * forgetting;
  best_imbalance_ = std::exchange(has_just_cut_, false) ? imbalance : std::min(remembered, imbalance);
  return imbalance > tolerance * best_imbalance_;
}

void Migration::cut() {
  constexpr std::size_t most_samples = 16384;
  const Bodies& bodies = share_.bodies;
  const std::size_t stride = bodies.size() / most_samples + 1;
  std::vector<Cuts::Sample> samples;
  std::size_t seen = 0;
  for (Row row = 0; row < bodies.size(); ++row) {
    if (share_.roster.owns(row) && seen++ % stride == 0)
      samples.push_back({bodies.poses[row].origin, weight_of(row) * static_cast<float>(stride)});
  }
  cuts_.cut(samples, channel_);
  has_just_cut_ = true;
  ++channel_.traffic.rebalances;
}

void Migration::move_bodies() {
  struct Word {
    std::uint32_t parcels = 0;  ///< for the rank that it is sent to
    std::uint32_t destinations = 0;
  };
  const std::map<int, Bundles> leavers = find_leavers(share_, cuts_, channel_.rank());
  std::vector<Word> words(channel_.size(), {.destinations = static_cast<std::uint32_t>(leavers.size())});
  for (const auto& [to, bundles] : leavers) words[to].parcels = static_cast<std::uint32_t>(bundles.lists.size());
  words = channel_.all_to_all(words);
  if (std::ranges::all_of(words, [](const Word& word) { return word.destinations == 0; })) return;

  std::vector<Slot> all;
  for (const auto& [to, bundles] : leavers) {
    for (const std::vector<Slot>& slots : bundles.lists) all.insert(all.end(), slots.begin(), slots.end());
  }
  std::vector<bool> is_leaving(share_.bodies.slots.size());
  for (const Slot slot : all) is_leaving[slot] = true;
  share_.history.take(is_leaving);
  for (const auto& [to, bundles] : leavers) {
    for (const std::vector<Slot>& slots : bundles.lists)
      channel_.send(to, Tag::Parcel, pack(share_, share_.history, slots));
  }
  remove_leavers(share_, all);
  channel_.traffic.migrations += all.size();

  for (int from = 0; from < channel_.size(); ++from) {
    for (std::uint32_t i = 0; i < words[from].parcels; ++i)
      unpack(share_, channel_.receive<std::byte>(from, Tag::Parcel));
  }
}

void Migration::run(bool must_cut) {
  if (channel_.size() == 1) return;
  const std::vector<double> loads = channel_.all_gather(load());
  const double mean = std::accumulate(loads.begin(), loads.end(), 0.0) / channel_.size();
  if (mean == 0) return;
  if (has_drifted(std::ranges::max(loads) / mean) || must_cut || !cuts_.are_made()) cut();
  move_bodies();
}

}  // namespace scree::distributed
