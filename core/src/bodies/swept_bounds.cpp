#include "bodies/swept_bounds.hpp"

#include "bodies/body_lanes.hpp"
#include "bodies/resting_bounds.hpp"

namespace scree::SCREE_ISA {
namespace {

bool all_balls(const Bodies& bodies, const RowRange& rows) {
  unsigned flags = Traits::Ball;
  for (std::size_t lane = 0; lane < lane_count; ++lane) flags &= bodies.traits[rows[lane]].flags;
  return flags != 0;
}

SCREE_KERNEL void sweep_batch(const Bodies& bodies, const Buffer<ShapeRecord>& shapes, const StepParameters& step,
                              const RowRange& rows, Bounds* boxes) {
  static constexpr Pose at_origin;
  WideVec3 centre = xyz(gather_differences([](std::size_t) { return &at_origin.origin; },
                                           [&](std::size_t lane) { return &bodies.poses[rows[lane]].origin; }));
  const Lanes reach = gather(bodies.poses, &Pose::centre, rows)[3];
  Lanes swell = reach;
  WideVec3 half{0.0F, 0.0F, 0.0F};
  if (!all_balls(bodies, rows)) {
    PerLane<std::uint32_t> shape;
    for (std::size_t lane = 0; lane < lane_count; ++lane) shape[lane] = bodies.poses[rows[lane]].shape;
    const Quad core = gather(shapes, &ShapeRecord::core_centre, shape);
    const WideBasis basis = basis_of(xyzw(gather(bodies.poses, &Pose::orientation, rows)));
    centre += rotate(basis, xyz(core));
    half = rotate_extents(basis, xyz(gather(shapes, &ShapeRecord::core_half_extents, shape)));
    // No point of the core turns through a longer arc than this. For a plane the difference is NaN, and max gives 0.
    const Lanes turn = length(xyz(gather(bodies.velocities, &Velocity::angular, rows))) * step.dt;
    swell = core[3] + min(turn, 1.0F) * max(reach - core[3], 0.0F);
  }
  const WideVec3 half_travel = xyz(gather(bodies.velocities, &Velocity::linear, rows)) * Lanes(step.dt / 2);
  swell += step.tolerances.margin(reach, reach) * 0.5F;
  centre += half_travel;
  half += abs(half_travel) + WideVec3{swell, swell, swell} + rounding_allowance(centre);

  const WideVec3 low = centre - half;
  const WideVec3 high = centre + half;
  scatter([&](std::size_t lane) { return &boxes[rows[lane]].low.x; }, {low.x, low.y, low.z, high.x});
  scatter([&](std::size_t lane) { return &boxes[rows[lane]].low.z; }, {low.z, high.x, high.y, high.z});
}

}  // namespace

void sweep_bounds(const Bodies& bodies, const ShapeTable& shapes, const StepParameters& step, Row first,
                  Buffer<Bounds>& boxes, Team& team) {
  // The broad phase loads whole registers, which reach past the last box.
  boxes.reserve(bodies.awake_count + 2);
  boxes.resize(bodies.awake_count);
  const std::size_t grain = std::size_t{1} << bodies.tiles().shift;
  team.for_ranges("bounds", bodies.awake_count - first, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t row = first + begin; row < first + end; row += lane_count) {
      prefetch_motion(bodies, row);
      sweep_batch(bodies, shapes.records(), step, RowRange(row, first + end), boxes.data());
    }
  });
}

}  // namespace scree::SCREE_ISA
