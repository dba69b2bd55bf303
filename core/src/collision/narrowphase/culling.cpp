#include "collision/narrowphase/culling.hpp"

#include <limits>

#include "model/bodies/body_lanes.hpp"
#include "model/bodies/colliders.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Keeps the pairs in the lanes that may_meet(a, b) gives.
template <class MayMeet>
SCREE_KERNEL void keep_pairs(const Bodies& bodies, Buffer<BodyPair>& pairs, const MayMeet& may_meet) {
  constexpr std::size_t look_ahead = 4 * lane_count;
  const std::size_t count = pairs.size();
  if (count == 0) return;
  // Where a body has several pairs, few of them are the first to need its records.
  const bool is_sparse = count < std::size_t{2} * (pairs.back().a - pairs[0].a);
  pairs.grow_to(count + look_ahead + lane_count, BodyPair(pairs.back()));
  BodyPair* kept = pairs.data();
  for (std::size_t first = 0; first < count; first += lane_count) {
    const BodyPair* const batch = &pairs[first];
    PerLane<BodyIndex> a;
    PerLane<BodyIndex> b;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      a[lane] = batch[lane].a;
      b[lane] = batch[lane].b;
    }
    for (std::size_t lane = 0; is_sparse && lane < lane_count; ++lane) {
      for (const BodyIndex index : {batch[look_ahead + lane].a, batch[look_ahead + lane].b}) {
        prefetch(&bodies.poses[index]);
        prefetch(&bodies.velocities[index]);
      }
    }
    const std::uint32_t near = bits(may_meet(a, b)) & first_lanes(std::min(count - first, lane_count));
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      *kept = batch[lane];
      kept += (near >> lane) & 1U;
    }
  }
  pairs.resize(static_cast<std::size_t>(kept - pairs.data()));
}

WideVec3 velocity_of(const Bodies& bodies, const PerLane<BodyIndex>& indices) {
  return xyz(gather(bodies.velocities, &Velocity::linear, indices));
}

/// Whether a point comes within `limit` of the origin, in this share of its displacement.
Mask comes_within(const WideVec3& start, const WideVec3& displacement, const Lanes& share, const Lanes& limit) {
  // With no displacement the quotient is NaN, and clamp gives 0.
  const Lanes nearest = clamp(-dot(start, displacement) / length_squared(displacement), 0.0F, share);
  return length_squared(start + displacement * nearest) <= limit * limit;
}

/// Whether a body at `offset` from another `looks_ahead`, and would meet it if that were stopped.
Mask follows(const NarrowInputs& in, const PerLane<BodyIndex>& indices, const WideVec3& offset, const Lanes& radius,
             const Lanes& limit) {
  const WideVec3 displacement = velocity_of(in.bodies, indices) * Lanes(in.step.dt);
  const Lanes share = min(radius * following_radii / length(displacement), 1.0F);
  const Lanes widest =
      Lanes::generate([&](std::size_t lane) { return widest_looking_ahead(in.bodies.traits[indices[lane]], in.step); });
  // One that goes further than it looks may also be knocked aside.
  const Lanes ahead = radius * following_radii;
  const Lanes aside = limit + select(length_squared(displacement) > ahead * ahead, ahead, 0.0F);
  const Mask is_near = comes_within(offset, displacement, share, limit) | (length_squared(offset) <= aside * aside);
  return is_near & (radius < widest);
}

Mask spheres_meet(const NarrowInputs& in, const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b,
                  const WideVec3& offset, const WideVec3& velocity) {
  const Lanes radius_a = gather_bounding_radius(in.bodies, a);
  const Lanes radius_b = gather_bounding_radius(in.bodies, b);
  const Lanes limit = radius_a + radius_b + in.step.tolerances.margin(radius_a, radius_b);
  const Mask meet = comes_within(offset, velocity * Lanes(in.step.dt), 1.0F, limit);
  if (!any_looks_ahead(in.bodies, in.step)) return meet;
  return meet | follows(in, b, offset, radius_b, limit) | follows(in, a, -offset, radius_a, limit);
}

/// How far points are above the planes in whose bodies' frames they are given, less what rounding may have added.
Lanes least_height(const NarrowInputs& in, const PerLane<BodyIndex>& planes, const WideVec3& point) {
  const WideVec3 origin = xyz(gather([&](std::size_t lane) { return &in.shape_of(planes[lane]).parts->position; }));
  const WideQuat turn = xyzw(gather([&](std::size_t lane) { return &in.shape_of(planes[lane]).parts->orientation; }));
  return dot(basis_of(turn).y, point - origin) - length(origin) * 1e-6F;
}

}  // namespace

void cull_by_filters(const Bodies& bodies, Buffer<BodyPair>& pairs) {
  if (pairs.empty()) return;
  Traits owners;
  for (BodyIndex index = pairs[0].a; index <= pairs.back().a; ++index) owners.flags |= bodies.traits[index].flags;
  if (!owners.has(Traits::Fixed | Traits::Wall) && !bodies.filters.in_use() && bodies.sensors.empty()) return;
  pairs.erase_if([&](const BodyPair& pair) {
    return (bodies.traits[pair.a].has(Traits::Fixed) && bodies.traits[pair.b].has(Traits::Fixed)) ||
           !bodies.may_collide(pair.a, pair.b);
  });
}

void cull_by_spheres(const NarrowInputs& in, Buffer<BodyPair>& pairs) {
  keep_pairs(in.bodies, pairs, [&](const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b) {
    const Velocity* const velocities = in.bodies.velocities.data();
    const Quad velocity = gather_changes([&](std::size_t lane) { return velocities + a[lane]; },
                                         [&](std::size_t lane) { return velocities + b[lane]; });
    return spheres_meet(in, a, b, gather_offsets(in.bodies, a, b), xyz(velocity));
  });
}

SCREE_KERNEL std::uint32_t images_that_meet(const NarrowInputs& in, const PerLane<BodyIndex>& a,
                                            const PerLane<BodyIndex>& b, const WideVec3& offset,
                                            const WideVec3& image_velocity) {
  return bits(spheres_meet(in, a, b, offset, velocity_of(in.bodies, b) - velocity_of(in.bodies, a) + image_velocity));
}

void cull_by_boxes(const NarrowInputs& in, Buffer<BodyPair>& pairs) {
  const Bodies& bodies = in.bodies;
  keep_pairs(bodies, pairs, [&](const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b) {
    PerLane<std::uint32_t> shape;
    for (std::size_t lane = 0; lane < lane_count; ++lane) shape[lane] = bodies.poses[b[lane]].shape;
    const Quad core = gather(in.shapes.records(), &ShapeRecord::core_centre, shape);
    const WideVec3 half = xyz(gather(in.shapes.records(), &ShapeRecord::core_half_extents, shape));
    const WideVec3 offset = gather_offsets(bodies, b, a);
    const WideVec3 local = unrotate(xyzw(gather(bodies.poses, &Pose::orientation, b)), offset);
    const WideVec3 beyond = abs(local - xyz(core)) - half;
    const Lanes rounding = length(offset) * 1e-6F;
    const Lanes radius = gather_bounding_radius(bodies, a);
    const Lanes margin = in.step.tolerances.margin(radius, gather_bounding_radius(bodies, b));
    const Lanes displacement = length(velocity_of(bodies, a)) * in.step.dt;
    const Mask near = max(max(beyond.x, beyond.y), beyond.z) <= radius + core[3] + displacement + margin + rounding;
    const Mask is_plane = core[3] >= std::numeric_limits<float>::infinity();
    if (!any(is_plane)) return near;

    // The plane kernels move a turning point along its tangent, which leaves the body's sphere.
    const Lanes turn = length(xyz(gather(bodies.velocities, &Velocity::angular, a))) * in.step.dt;
    const Lanes limit = radius * (1.0F + 2.0F * turn) + displacement + margin + rounding;
    return near & !(is_plane & (least_height(in, b, local) > limit));
  });
}

}  // namespace scree::SCREE_ISA
