#pragma once

#include <vector>

#include "ranks/rank_state.hpp"
#include "ranks/subdomain.hpp"

namespace scree::distributed {

/// Where a rank's bodies can reach in one step. Ranks whose bounds meet are neighbours.
struct RankBounds {
  Region near;  ///< of the bodies that keep close to its cell
  Region far;   ///< of the rest, so that one large or stray body does not swell the first

  /// In any image, if space is periodic.
  [[nodiscard]] bool overlaps(const Region& region, const PeriodicSpace& space) const {
    return near.overlaps(region) || far.overlaps(region) || (space.is_on() && overlaps_image(region, space));
  }
  [[nodiscard]] bool overlaps(const RankBounds& other, const PeriodicSpace& space) const {
    return overlaps(other.near, space) || overlaps(other.far, space);
  }
  [[nodiscard]] RankBounds widened(double by) const { return {near.widened(by), far.widened(by)}; }

 private:
  [[nodiscard]] bool overlaps_image(const Region& region, const PeriodicSpace& space) const;
};

/// Also gives how far each body can reach from its origin in this step, or -1 if no other rank needs a ghost of it.
/// Throws `Error` for a body that ranks cannot share.
RankBounds measure_bounds(RankState& state, const Region& cell, float dt, std::vector<float>& reaches);

}  // namespace scree::distributed
