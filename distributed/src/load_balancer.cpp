#include "load_balancer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace scree::distributed {
namespace {

void migrate_bodies(Subdomain& subdomain, const Partition& partition, MpiProcessGroup& group) {
  struct PacketCounts {
    std::uint32_t to_receiver = 0;
    std::uint32_t to_all = 0;
  };
  const std::vector<Leavers> leavers =
      subdomain.find_leavers(partition.cell(), [&](const Position& position) { return partition.rank_at(position); });
  std::vector<PacketCounts> counts(group.size(), {.to_all = static_cast<std::uint32_t>(leavers.size())});
  for (const Leavers& some : leavers) ++counts[some.rank].to_receiver;
  counts = group.all_to_all(counts);
  if (std::ranges::all_of(counts, [](const PacketCounts& sent) { return sent.to_all == 0; })) return;

  std::vector<Bytes> packets = subdomain.take_out(leavers);
  for (std::size_t i = 0; i < leavers.size(); ++i) {
    group.send(leavers[i].rank, Tag::Migration, std::exchange(packets[i], {}));
    group.traffic.migrations += leavers[i].slots.size();
  }
  for (int from = 0; from < group.size(); ++from) {
    for (std::uint32_t i = 0; i < counts[from].to_receiver; ++i)
      subdomain.take_in(group.receive<std::byte>(from, Tag::Migration));
  }
}

}  // namespace

/// Some scenes cannot be cut evenly, so the imbalance is compared with the least since the last cut.
bool LoadBalancer::has_drifted(double imbalance) {
  constexpr double tolerance = 1.05;
  constexpr double forgetting = 0.95;
  const double remembered = 1 + (best_imbalance_ - 1) * forgetting;
  best_imbalance_ = std::exchange(has_just_cut_, false) ? imbalance : std::min(remembered, imbalance);
  return imbalance > tolerance * best_imbalance_;
}

void LoadBalancer::run(bool must_cut, Subdomain& subdomain, Partition& partition, MpiProcessGroup& group) {
  if (group.size() == 1) return;
  const std::vector<double> loads = group.all_gather(subdomain.work());
  const double mean = std::accumulate(loads.begin(), loads.end(), 0.0) / group.size();
  if (mean == 0) return;
  if (has_drifted(std::ranges::max(loads) / mean) || must_cut || !partition.is_made()) {
    partition.cut(subdomain.sample_work(), group);
    has_just_cut_ = true;
    ++group.traffic.rebalances;
  }
  migrate_bodies(subdomain, partition, group);
}

}  // namespace scree::distributed
