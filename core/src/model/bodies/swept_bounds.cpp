#include "model/bodies/swept_bounds.hpp"

#include <limits>

#include "model/bodies/body_lanes.hpp"
#include "model/bodies/resting_bounds.hpp"

namespace scree::SCREE_ISA {
namespace {

bool all_balls(const Bodies& bodies, const LaneRange& indices) {
  unsigned flags = Traits::Ball;
  for (std::size_t lane = 0; lane < lane_count; ++lane) flags &= bodies.traits[indices[lane]].flags;
  return flags != 0;
}

SCREE_KERNEL void bound_batch(const Bodies& bodies, const Buffer<ShapeRecord>& shapes, const StepParameters& step,
                              const LaneRange& indices, Bounds* boxes) {
  static constexpr Pose at_origin;
  WideVec3 centre = xyz(gather_differences([](std::size_t) { return &at_origin.origin; },
                                           [&](std::size_t lane) { return &bodies.poses[indices[lane]].origin; }));
  const Lanes radius = gather(bodies.poses, &Pose::centre, indices)[3];
  Lanes swell = radius;
  WideVec3 half{0.0F, 0.0F, 0.0F};
  if (!all_balls(bodies, indices)) {
    PerLane<std::uint32_t> shape;
    for (std::size_t lane = 0; lane < lane_count; ++lane) shape[lane] = bodies.poses[indices[lane]].shape;
    const Quad core = gather(shapes, &ShapeRecord::core_centre, shape);
    const WideBasis basis = basis_of(xyzw(gather(bodies.poses, &Pose::orientation, indices)));
    const WideVec3 middle = rotate(basis, xyz(core));
    half = rotate_extents(basis, xyz(gather(shapes, &ShapeRecord::core_half_extents, shape)));
    // No point of the core turns through a longer arc than this. For a plane the difference is NaN, and max gives 0.
    const Lanes turn = length(xyz(gather(bodies.velocities, &Velocity::angular, indices))) * step.dt;
    swell = core[3] + min(turn, 1.0F) * max(radius - core[3], 0.0F);
    // A rounded body is far from the corners of its own box, and its bounding sphere may be the tighter.
    const Mask is_bounded = radius < std::numeric_limits<float>::infinity();
    for (const std::size_t axis : {0, 1, 2}) {
      const Lanes reach = component(half, axis) + swell;
      const Lanes from = max(component(middle, axis) - reach, -radius);
      const Lanes to = min(component(middle, axis) + reach, radius);
      component(centre, axis) += select(is_bounded, (from + to) * 0.5F, 0.0F);
      component(half, axis) = (to - from) * 0.5F;
    }
    swell = 0.0F;
  }
  const WideVec3 half_displacement = xyz(gather(bodies.velocities, &Velocity::linear, indices)) * Lanes(step.dt / 2);
  swell += step.tolerances.margin(radius, radius) * 0.5F;
  centre += half_displacement;
  half += abs(half_displacement) + WideVec3{swell, swell, swell} + rounding_allowance(centre);

  const WideVec3 low = centre - half;
  const WideVec3 high = centre + half;
  scatter([&](std::size_t lane) { return &boxes[indices[lane]].low.x; }, {low.x, low.y, low.z, high.x});
  scatter([&](std::size_t lane) { return &boxes[indices[lane]].low.z; }, {low.z, high.x, high.y, high.z});
}

}  // namespace

void find_swept_bounds(const Bodies& bodies, const ShapeTable& shapes, const StepParameters& step, BodyIndex first,
                       Buffer<Bounds>& boxes, Team& team) {
  // The broad phase loads whole registers, which reach past the last box.
  boxes.reserve(bodies.awake_count + 2);
  boxes.resize(bodies.awake_count);
  const Tiling tiles = tiles_for(bodies.awake_count - first);
  team.for_tiles("bounds", tiles, [&](std::uint32_t tile, std::size_t) {
    const std::size_t end = first + tiles.end(tile);
    for (std::size_t index = first + tiles.begin(tile); index < end; index += lane_count) {
      prefetch_motion(bodies, index);
      bound_batch(bodies, shapes.records(), step, LaneRange(index, end), boxes.data());
    }
  });
}

}  // namespace scree::SCREE_ISA
