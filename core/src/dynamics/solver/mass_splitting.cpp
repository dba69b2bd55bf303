#include "dynamics/solver/mass_splitting.hpp"

#include <algorithm>
#include <cmath>

namespace scree {
namespace {

/// The angular part of a twist carries the root of the inertia, so it scales with the root of the share.
void take_share(SolverBodies& solver, BodyIndex split_body, const Proxy& proxy) {
  const float root = std::sqrt(proxy.share);
  for (Buffer<Twist>* twists :
       {&solver.velocity, &solver.free_velocity, &solver.external_impulse, &solver.displacement}) {
    const Twist whole = (*twists)[split_body];
    (*twists)[proxy.body] = {whole.linear, whole.inverse_mass / proxy.share, whole.angular * root};
  }
  // Merging the pieces is one more link for a load to pass through. Contacts stiffer than it can follow would make a
  // light split body vibrate.
  constexpr float weld_allowance = 3;
  solver.frames[proxy.body] = {solver.frames[split_body].axes, solver.frames[split_body].roots / root,
                               weld_allowance * proxy.contacts};
}

void weld(std::span<const Proxy> pieces, Buffer<Twist>& twists) {
  // Summing differences keeps pieces that already agree exactly as they are.
  const Vec3 first = twists[pieces[0].body].linear;
  Vec3 linear;
  Vec3 angular;
  for (const Proxy& piece : pieces) {
    linear += (twists[piece.body].linear - first) * piece.share;
    angular += twists[piece.body].angular * std::sqrt(piece.share);
  }
  for (const Proxy& piece : pieces) {
    twists[piece.body].linear = first + linear;
    twists[piece.body].angular = angular * std::sqrt(piece.share);
  }
}

}  // namespace

void split_masses(SolverState& state) {
  // Proxies were numbered in whatever order the tiles ran; sums over them must follow the tiles' own order.
  Buffer<Proxy>& proxies = state.proxies;
  Buffer<std::uint64_t>& order = state.proxy_order;
  proxies.clear();
  order.clear();
  for (const TilePlan& plan : state.plans) proxies.append(plan.proxies);
  const std::size_t count = proxies.size();
  for (std::size_t i = 0; i < count; ++i) order.push_back(std::uint64_t{proxies[i].split_body} << 32U | i);
  if (!std::ranges::is_sorted(order)) std::sort(order.begin(), order.end());

  state.pieces.clear();
  state.split_ends.clear();
  for (std::size_t i = 0; i < count;) {
    const auto split_body = static_cast<BodyIndex>(order[i] >> 32U);
    const std::size_t first = state.pieces.size();
    constexpr float own_share = 0.5F;
    state.pieces.push_back({.split_body = split_body, .body = split_body, .share = own_share});
    float load = 0;
    for (; i < count && order[i] >> 32U == split_body; ++i) {
      state.pieces.push_back(proxies[static_cast<std::uint32_t>(order[i])]);
      load += state.pieces.back().share;
    }
    for (std::size_t piece = first + 1; piece < state.pieces.size(); ++piece) {
      state.pieces[piece].share *= (1 - own_share) / load;
      take_share(state.bodies, split_body, state.pieces[piece]);
    }
    take_share(state.bodies, split_body, state.pieces[first]);
    state.split_ends.push_back(static_cast<std::uint32_t>(state.pieces.size()));
  }
}

void merge_split_bodies(const SolverState& state, Buffer<Twist>& twists, Team& team) {
  team.for_ranges("weld hubs", state.split_ends.size(), 8, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t split_body = begin; split_body < end; ++split_body) {
      const std::uint32_t first = split_body == 0 ? 0 : state.split_ends[split_body - 1];
      weld({&state.pieces[first], state.split_ends[split_body] - first}, twists);
    }
  });
}

}  // namespace scree
