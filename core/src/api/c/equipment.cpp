// Trajectories, walls that hold a force, and the measures of regions.
#include "model/schema/equipment.hpp"

#include "api/c/values.hpp"
#include "api/c/worlds.hpp"
#include "scree/regions.hpp"

using namespace scree;
using namespace scree::c;

namespace {

std::vector<SampleRegion> regions_from_c(const scree_region* given, std::size_t count) {
  std::vector<SampleRegion> regions;
  const std::span<const scree_region> all = array_of("regions", given, count);
  check_each("regions", count, [&](std::size_t i) {
    SampleRegion& region = regions.emplace_back(SampleRegion{from_c(all[i].min), from_c(all[i].max), {}, all[i].mask});
    check_choice("form", all[i].form, SCREE_REGION_CYLINDER_Z);
    if (all[i].form != SCREE_REGION_BOX) region.cylinder_axis = static_cast<std::uint8_t>(all[i].form - 1);
  });
  return regions;
}

scree_region_measures region_measures_of(const RegionMeasures& measures) {
  const auto [xx, yy, zz, xy, xz, yz] = measures.stress.value_or(Symmetric3<double>{});
  return {measures.grains,          measures.mass,
          measures.solid_fraction,  measures.coordination(),
          {xx, yy, zz, xy, xz, yz}, measures.stress.has_value()};
}

scree_trajectory default_trajectory() { return record_to_c<scree_trajectory>(Trajectory{}); }

}  // namespace

scree_status scree_trajectory_init(scree_trajectory* trajectory, size_t size) {
  return initialise("trajectory", trajectory, size, default_trajectory());
}

scree_status scree_set_trajectory(scree_world* world, scree_body_id body, const scree_trajectory* trajectory,
                                  const scree_keyframe* keyframes, size_t count) {
  return with_world(world, [&](World& w) {
    set_trajectory(w, from_c(body), record_from_c<Trajectory>(w, read_or_default(trajectory, default_trajectory())),
                   from_c("keyframes", keyframes, count));
  });
}

scree_status scree_end_trajectory(scree_world* world, scree_body_id body) {
  return with_world(world, [&](World& w) { end_trajectory(w, from_c(body)); });
}

scree_status scree_has_trajectory(const scree_world* world, scree_body_id body, bool* has) {
  return with_world(world, [&](const World& w) { required("has", has) = has_trajectory(w, from_c(body)); });
}

scree_status scree_hold_force(scree_world* world, scree_body_id wall, scree_vec3 force, float max_speed) {
  return with_world(world, [&](World& w) { hold_force(w, from_c(wall), {from_c(force), max_speed}); });
}

scree_status scree_holds_force(const scree_world* world, scree_body_id body, bool* holds) {
  return with_world(world, [&](const World& w) { required("holds", holds) = holds_force(w, from_c(body)); });
}

scree_status scree_measure_regions(const scree_world* world, const scree_region* regions, size_t count,
                                   scree_region_measures* measures, size_t size) {
  return with_world(world, [&](const World& w) {
    const Results results("measures", measures, size, count);
    results.fill(measure_regions(w, regions_from_c(regions, count)), region_measures_of);
  });
}

scree_status scree_mass_passed(const scree_world* world, const scree_region* regions, size_t region_count,
                               const scree_body_id* bodies, const scree_position* earlier, size_t body_count,
                               scree_position* passed) {
  return with_world(world, [&](const World& w) {
    const std::span<Position> room = from_c("passed", passed, region_count);
    std::ranges::copy(mass_passed(w, regions_from_c(regions, region_count), from_c("bodies", bodies, body_count),
                                  from_c("earlier", earlier, body_count)),
                      room.begin());
  });
}
