#include "collision/continuous/ricochets.hpp"

#include <algorithm>

namespace scree {

void wait_for_ricochets(const Bodies& bodies, CastState& state) {
  const auto is_bullet = [&](std::uint32_t number) {
    return bodies.traits[state.fast_bodies[number].path.index].has(Traits::Bullet);
  };
  Buffer<std::uint32_t>& ricochets = state.due;
  ricochets.clear();
  for (const std::uint32_t number : state.active) {
    if (bodies.traits[state.hits[number].other].has(Traits::Fixed)) ricochets.push_back(number);
  }
  std::uint32_t* const middle = std::partition(ricochets.begin(), ricochets.end(), is_bullet);
  const std::span<const std::uint32_t> of_bullets(ricochets.begin(), middle);
  const std::span<const std::uint32_t> of_others(middle, ricochets.end());

  const auto may_reach = [&](std::uint32_t early, std::uint32_t late) {
    const Path& a = state.fast_bodies[early].path;
    const Path& b = state.fast_bodies[late].path;
    const double time = state.hits[early].time;
    const double wait = state.hits[late].time - time;
    const double reach = (length(a.velocity) + length(b.velocity)) * wait + bodies.poses[a.index].bounding_radius +
                         bodies.poses[b.index].bounding_radius;
    return wait > 0 && length(bodies.space.shortest(a.centre_at(time) - b.centre_at(time))) < reach;
  };
  state.active.erase_if([&](std::uint32_t number) {
    const bool waits = std::ranges::any_of(is_bullet(number) ? of_others : of_bullets,
                                           [&](std::uint32_t early) { return may_reach(early, number); });
    if (waits) state.postponed.push_back(number);
    return waits;
  });
}

}  // namespace scree
