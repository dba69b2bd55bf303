// Bulk measures of the grains in a part of space. They are worked out between steps. See docs/results.md.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "scree/world.hpp"

namespace scree {

/// A box along the world's axes. Its grains are the enabled dynamic bodies, but for sensors and walls that hold a
/// force.
struct SampleRegion {
  Position min;
  Position max;
  std::optional<std::uint8_t> cylinder_axis;  ///< 0, 1 or 2 narrows it to the cylinder inside, along x, y or z
  std::uint32_t mask = 0xFFFFFFFF;            ///< a grain's category must share a bit with this
};

/// Each grain counts by the share of its volume that is in the region.
struct RegionMeasures {
  double grains = 0;
  double mass = 0;  ///< kg
  double solid_fraction = 0;
  /// For each grain, how many bodies press on it as the last step ended, walls too. A force of less than a thousandth
  /// of the lighter grain's weight does not count.
  double contacts = 0;
  /// Pa, positive in compression: the mean over the last step of the stress from contacts. It needs
  /// `Reports::contacts`.
  std::optional<Symmetric3<double>> stress;

  [[nodiscard]] double coordination() const { return grains > 0 ? contacts / grains : 0; }
};

/// On MPI ranks, `is_ghost` names the bodies that other ranks own. Each member's sum over the ranks is then the whole.
[[nodiscard]] SCREE_API std::vector<RegionMeasures> measure_regions(const World& world,
                                                                    std::span<const SampleRegion> regions,
                                                                    const std::function<bool(BodyId)>& is_ghost = {});

/// kg: the net mass that has passed through each region along x, y and z, as grains went in straight lines from
/// `earlier` positions to their present ones. It is the mean over the region's cross-sections, so a grain that goes
/// half way through counts half. Bodies that have been removed are skipped.
[[nodiscard]] SCREE_API std::vector<Vector3<double>> mass_passed(const World& world,
                                                                 std::span<const SampleRegion> regions,
                                                                 std::span<const BodyId> bodies,
                                                                 std::span<const Position> earlier);

}  // namespace scree
