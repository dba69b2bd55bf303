#include "solver/hubs.hpp"

#include <algorithm>
#include <cmath>

namespace scree {
namespace {

/// The angular part of a twist carries the root of the inertia, so it scales with the root of the share.
void take_share(SolverBodies& solver, Row hub, const Proxy& proxy) {
  const float root = std::sqrt(proxy.share);
  for (Buffer<Twist>* twists : {&solver.velocity, &solver.mark, &solver.kick, &solver.travel}) {
    const Twist whole = (*twists)[hub];
    (*twists)[proxy.body] = {whole.linear, whole.inverse_mass / proxy.share, whole.angular * root};
  }
  // The weld is one more link for a load to pass through. Contacts stiffer than it can follow would make a light hub
  // hum.
  constexpr float weld_allowance = 3;
  solver.frames[proxy.body] = {solver.frames[hub].axes, solver.frames[hub].roots / root,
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

void split_hubs(SolverState& state) {
  // Proxies were numbered in whatever order the tiles ran; sums over them must follow the tiles' own order.
  Buffer<Proxy>& proxies = state.proxies;
  Buffer<std::uint64_t>& order = state.proxy_order;
  proxies.clear();
  order.clear();
  for (const TilePlan& plan : state.plans) proxies.append(plan.proxies);
  const std::size_t count = proxies.size();
  for (std::size_t i = 0; i < count; ++i) order.push_back(std::uint64_t{proxies[i].hub} << 32U | i);
  if (!std::ranges::is_sorted(order)) std::sort(order.begin(), order.end());

  state.pieces.clear();
  state.hub_ends.clear();
  for (std::size_t i = 0; i < count;) {
    const auto hub = static_cast<Row>(order[i] >> 32U);
    const std::size_t first = state.pieces.size();
    constexpr float own_share = 0.5F;
    state.pieces.push_back({.hub = hub, .body = hub, .share = own_share});
    float load = 0;
    for (; i < count && order[i] >> 32U == hub; ++i) {
      state.pieces.push_back(proxies[static_cast<std::uint32_t>(order[i])]);
      load += state.pieces.back().share;
    }
    for (std::size_t piece = first + 1; piece < state.pieces.size(); ++piece) {
      state.pieces[piece].share *= (1 - own_share) / load;
      take_share(state.bodies, hub, state.pieces[piece]);
    }
    take_share(state.bodies, hub, state.pieces[first]);
    state.hub_ends.push_back(static_cast<std::uint32_t>(state.pieces.size()));
  }
}

void weld_hubs(const SolverState& state, Buffer<Twist>& twists, Team& team) {
  team.for_ranges("weld hubs", state.hub_ends.size(), 8, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t hub = begin; hub < end; ++hub) {
      const std::uint32_t first = hub == 0 ? 0 : state.hub_ends[hub - 1];
      weld({&state.pieces[first], state.hub_ends[hub] - first}, twists);
    }
  });
}

}  // namespace scree
