#include "territory.hpp"

#include <algorithm>

#include "scan.hpp"
#include "simd/prefetch.hpp"

namespace scree::distributed {
namespace {

void check_supported(const Roster::Entry& entry, Traits traits) {
  if (traits.has(Traits::Fixed) != (entry.tenure == Tenure::Shared))
    check::fail(title_of(entry.id),
                "cannot become dynamic, or stop being so, on MPI ranks; remove it and add it again");
  if (traits.has(Traits::Bullet)) check::fail(title_of(entry.id), "bullets are not supported on MPI ranks");
}

}  // namespace

Territory survey(Share& share, const Region& cell, float dt, std::vector<float>& reaches) {
  const Bodies& bodies = share.bodies;
  const WorldSettings& settings = share.simulation.settings;
  const Tolerances tolerances = share.simulation.tolerances(dt);
  const Region close = cell.widened(4 * settings.length_scale);

  const Row rows = bodies.first_speck();
  reaches.resize(rows);
  const auto measure = [&](Row row, Territory& piece) {
    if (row + 16 < rows) prefetch(&share.roster.at_row(row + 16));
    const Roster::Entry& entry = share.roster.at_row(row);
    check_supported(entry, bodies.traits[row]);
    reaches[row] = -1;
    if (entry.tenure != Tenure::Own) return;
    // A pair's margin is no more than the sum of these: the larger body's has room for all of the fall.
    const float reach = bodies.poses[row].reach;
    reaches[row] = reach + length(bodies.velocities[row].linear) * dt + tolerances.margin(reach, reach);
    const Region box = Region::around(bodies.poses[row].origin, reaches[row]);
    (close.holds(box) ? piece.near : piece.far).include(box);
  };

  Territory whole;
  for (const Territory& piece : scan_rows<Territory>(share.simulation.team, "survey", rows, measure)) {
    whole.near.include(piece.near);
    whole.far.include(piece.far);
  }
  return whole;
}

}  // namespace scree::distributed
