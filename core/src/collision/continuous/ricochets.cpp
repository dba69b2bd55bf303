#include "collision/continuous/ricochets.hpp"

#include <algorithm>

#include "model/bodies/images.hpp"

namespace scree {

void wait_for_ricochets(const Bodies& bodies, CastState& state) {
  const auto path_of = [&](std::uint32_t number) -> const Path& { return state.fast_bodies[number].path; };
  const auto kind_of = [&](std::uint32_t number) {
    return bodies.traits[path_of(number).index].has(Traits::Bullet) ? 1U : 0U;
  };
  const auto is_of_first_kind = [&](std::uint32_t number) { return kind_of(number) == kind_of(state.active[0]); };
  if (std::ranges::all_of(state.active, is_of_first_kind)) return;

  const auto time_of = [&](std::uint32_t number) { return state.hits[number].time; };
  // How far a body can get in some time, whichever way it goes.
  const auto reach_of = [&](std::uint32_t number, double seconds) {
    return length(path_of(number).velocity) * seconds + bodies.poses[path_of(number).index].bounding_radius;
  };
  const auto around_impact = [&](std::uint32_t number, double seconds) {
    const double reach = reach_of(number, seconds);
    return bounds_around({path_of(number).centre_at(time_of(number)), {reach, reach, reach}});
  };
  const double latest = time_of(std::ranges::max(state.active, {}, time_of));
  for (BoundsTree& tree : state.ricochets) tree.clear();
  for (const std::uint32_t number : state.active) {
    if (bodies.traits[state.hits[number].other].has(Traits::Fixed))
      state.ricochets[kind_of(number)].insert(number, around_impact(number, latest - time_of(number)));
  }
  for (BoundsTree& tree : state.ricochets) tree.tidy();

  state.active.erase_if([&](std::uint32_t late) {
    const auto is_reached_by = [&](std::uint32_t early) {
      const double time = time_of(early);
      const double wait = time_of(late) - time;
      const Position offset = bodies.space.shortest(path_of(early).centre_at(time) - path_of(late).centre_at(time));
      return wait > 0 && length(offset) < reach_of(early, wait) + reach_of(late, wait);
    };
    const BoundsTree& others = state.ricochets[1 - kind_of(late)];
    bool waits = false;
    // Its reach is measured from where it was at the ricochet, which is as far again from its own impact.
    for_each_image_of_tree(
        bodies.space, others, around_impact(late, 2 * time_of(late)),
        [&](const Image&, const Bounds& box) { waits = waits || others.any_overlap(box, is_reached_by); });
    if (waits) state.postponed.push_back(late);
    return waits;
  });
}

}  // namespace scree
