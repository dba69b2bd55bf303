// What load balancing and migration read and change in a rank's world.
#pragma once

#include "ranks/rank_state.hpp"
#include "ranks/subdomain.hpp"

namespace scree::distributed {

double total_weight(RankState& state);
std::vector<LoadSample> sample_weights(const RankState& state);

std::vector<Leavers> list_leavers(RankState& state, const Region& cell, int rank,
                                  FunctionRef<int(const Position&)> rank_at);
std::vector<Bytes> pack_and_remove(RankState& state, std::span<const Leavers> leavers);

}  // namespace scree::distributed
