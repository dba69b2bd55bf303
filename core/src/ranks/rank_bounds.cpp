#include "ranks/rank_bounds.hpp"

#include <algorithm>

#include "ranks/scan.hpp"
#include "simd/prefetch.hpp"

namespace scree::distributed {
namespace {

void check_supported(const GlobalIdMap::Entry& entry, Traits traits) {
  if (traits.has(Traits::Fixed) != (entry.tenure == Tenure::Shared))
    check::fail(title_of(entry.id), "cannot become dynamic, or stop being so, on MPI ranks; remove it and add it again",
                ErrorCode::Unsuitable);
  if (traits.has(Traits::Bullet))
    check::fail(title_of(entry.id), "bullets are not supported on MPI ranks", ErrorCode::Unsuitable);
}

}  // namespace

bool RankBounds::overlaps_image(const Region& region, const PeriodicSpace& space) const {
  bool found = false;
  for (const Region& own : {near, far}) {
    space.for_each_image(CentredBox::between(region.low, region.high), CentredBox::between(own.low, own.high),
                         [&](const Image& /*image*/) { found = true; });
  }
  return found;
}

RankBounds measure_bounds(RankState& state, const Region& cell, float dt, std::vector<float>& reaches) {
  const Bodies& bodies = state.bodies;
  const WorldSettings& settings = state.local.settings;
  const Tolerances tolerances = tolerances_for(settings, dt);
  const Region close = cell.widened(4 * settings.length_scale);
  const auto of_images = static_cast<float>(length(bodies.space.travel_of_images(dt)) / 2);

  const BodyIndex count = bodies.first_shapeless();
  reaches.resize(count);
  const auto measure = [&](BodyIndex index, RankBounds& piece) {
    if (index + 16 < count) prefetch(&state.ids.at_index(index + 16));
    const GlobalIdMap::Entry& entry = state.ids.at_index(index);
    check_supported(entry, bodies.traits[index]);
    reaches[index] = -1;
    if (entry.tenure != Tenure::Own || !bodies.is_enabled(index)) return;
    // Two bodies' margins add up to at least their pair's, since the larger body's own covers the fall in a step.
    const float radius = bodies.poses[index].bounding_radius;
    reaches[index] = radius + length(bodies.velocities[index].linear) * dt + tolerances.margin(radius, radius);
    reaches[index] += of_images;
    const Region box = Region::around(bodies.poses[index].origin, reaches[index]);
    (close.holds(box) ? piece.near : piece.far).include(box);
  };

  RankBounds whole;
  for (const RankBounds& piece : scan_bodies<RankBounds>(state.team, "survey", count, measure)) {
    whole.near.include(piece.near);
    whole.far.include(piece.far);
  }
  return whole;
}

}  // namespace scree::distributed
