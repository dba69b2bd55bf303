#include "collision/narrowphase/manifolds.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "collision/narrowphase/any_convex.hpp"
#include "collision/narrowphase/curved/form.hpp"
#include "collision/narrowphase/curved/pairs.hpp"
#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/gentle_curves.hpp"
#include "collision/narrowphase/hull_pairs.hpp"
#include "collision/narrowphase/matching.hpp"
#include "collision/narrowphase/primitives/pairs.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "collision/narrowphase/relative_motion.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree::SCREE_ISA {
namespace {

/// How one pair of kinds is handled.
struct Method {
  CollisionKernel collide = nullptr;
  bool recycles = false;        ///< whether reusing a manifold is cheaper than finding it again
  bool remembers_gaps = false;  ///< the same for parts that are apart
  bool is_curved = false;       ///< whether its points may lie on a curve
};

constexpr std::array<Method, part_kind_count* part_kind_count> methods = [] {
  using enum PartKind;
  std::array<Method, part_kind_count * part_kind_count> table{};
  table[bucket_of(Plane, Hull)] = {collide_plane_hull};
  table[bucket_of(Plane, Box)] = {collide_plane_box};
  table[bucket_of(Plane, Capsule)] = {collide_plane_capsule};
  table[bucket_of(Plane, Sphere)] = {collide_plane_sphere};
  table[bucket_of(Hull, Hull)] = {collide_hull_hull, true, true};
  table[bucket_of(Hull, Box)] = {collide_hull_box, true, true};
  table[bucket_of(Hull, Capsule)] = {collide_hull_capsule, true, true};
  table[bucket_of(Hull, Sphere)] = {collide_hull_sphere, true, true};
  table[bucket_of(Box, Hull)] = {collide_box_hull, true, true};
  table[bucket_of(Box, Box)] = {collide_box_box, true};
  table[bucket_of(Box, Capsule)] = {collide_box_capsule, true};
  table[bucket_of(Box, Sphere)] = {collide_box_sphere};
  table[bucket_of(Capsule, Capsule)] = {collide_capsule_capsule};
  table[bucket_of(Capsule, Sphere)] = {collide_capsule_sphere};
  table[bucket_of(Sphere, Sphere)] = {collide_capsule_sphere};  // A sphere is a capsule of no length.
  for (const PartKind other : {Plane, Hull, Box, Curved})
    table[bucket_of(other, Curved)] = {collide_curved, true, true, true};
  for (const PartKind other : {Capsule, Sphere}) table[bucket_of(Curved, other)] = table[bucket_of(Curved, Curved)];
  return table;
}();

constexpr WideManifold no_manifold;
/// A body B is vast if its bounding radius is this many times A's.
constexpr float vast_ratio = 64;

/// Up to eight candidates of one bucket. Unused lanes repeat the last.
struct Batch {
  std::span<const Candidate> candidates;
  PerLane<const Part*> part_a;
  PerLane<const Part*> part_b;
  PerLane<const Manifold*> earlier;
  PerLane<BodyIndex> a;
  PerLane<BodyIndex> b;
  PerLane<const Contact*> pending;
  const NarrowScratch& scratch;

  Batch(std::span<const Candidate> rest, const NarrowScratch& listed)
      : candidates(rest.first(std::min(rest.size(), lane_count))), scratch(listed) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Candidate& candidate = candidates[std::min(lane, candidates.size() - 1)];
      part_a[lane] = candidate.a;
      part_b[lane] = candidate.b;
      earlier[lane] = candidate.manifold != nullptr ? candidate.manifold : &no_manifold;
      pending[lane] = &scratch.pending[candidate.contact];
      a[lane] = pending[lane]->a;
      b[lane] = pending[lane]->b;
    }
  }

  /// The image of B.
  [[nodiscard]] Image image(const Bodies& bodies, std::size_t lane) const {
    if (!either_is_wide(bodies, a[lane], b[lane])) return nearest_image(bodies, a[lane], b[lane]);
    return scratch.images[static_cast<std::size_t>(pending[lane] - scratch.pending.data())];
  }
  [[nodiscard]] RelativePose pose(const Bodies& bodies) const {
    return {bodies, a, b, [&](std::size_t lane) { return image(bodies, lane); }};
  }

  [[nodiscard]] Quad earlier_first_point() const {
    return gather([&](std::size_t lane) { return &earlier[lane]->first; });
  }
};

/// The lanes whose bodies will still be near enough to where their manifold was found.
SCREE_KERNEL std::uint32_t still_valid(const NarrowInputs& in, const Method& method, const Batch& batch) {
  const RelativePose pose = batch.pose(in.bodies);
  const RelativeMotion motion(in.bodies, batch.a, batch.b, pose, in.step.dt);
  const Drift drift(pose, batch.earlier);
  const Lanes moved = distance_moved(drift.shift, drift.turn, motion.displacement, motion.turn, motion.bounding_radius);

  const Mask apart = lanes_where([&](std::size_t lane) { return !batch.pending[lane]->touches(); });
  const Lanes radius_a = gather_bounding_radius(in.bodies, batch.a);
  const Lanes size = in.step.tolerances.size(radius_a, motion.bounding_radius);
  const Lanes spare_gap = batch.earlier_first_point()[3] - Tolerances::standing_margin(size) * 0.5F;
  const Mask is_valid = moved < select(apart, spare_gap, most_movement(size, method.is_curved));
  if (batch.part_b[0]->kind < PartKind::Curved) return bits(is_valid);
  // The drift of a vast round body, seen from a small one that lies on it, is mostly rounding error.
  return bits(is_valid & (apart | (motion.bounding_radius < radius_a * vast_ratio)));
}

/// Recycles the manifolds that are still valid, and leaves the other candidates in the bucket.
void recycle(const NarrowInputs& in, const Method& method, Buffer<Candidate>& bucket, NarrowScratch& scratch) {
  // Those that cannot be recycled go to the front. Unlike std::partition, this has no branch to mispredict.
  Candidate* known = bucket.begin();
  for (Candidate& candidate : bucket) {
    const bool is_stale =
        candidate.manifold == nullptr || (method.is_curved && rocks(scratch.pending[candidate.contact]));
    // The others swap with themselves. Through `known`, each would wait for the last one's stores.
    std::swap(candidate, known[(&candidate - known) * (is_stale ? 0 : 1)]);
    known += is_stale ? 1 : 0;
  }
  Candidate* left = known;
  for (Candidate* first = known; first < bucket.end();
       first += std::min<std::ptrdiff_t>(lane_count, bucket.end() - first)) {
    const Batch batch({first, bucket.end()}, scratch);
    const std::uint32_t valid = still_valid(in, method, batch);
    for (std::size_t lane = 0; lane < batch.candidates.size(); ++lane) {
      const bool keep = ((valid >> lane) & 1U) != 0;
      scratch.kept[first[lane].contact] = keep ? first[lane].manifold : nullptr;
      *left = first[lane];
      left += keep ? 0 : 1;
    }
  }
  bucket.resize(static_cast<std::size_t>(left - bucket.begin()));
}

/// The height of B's part above a plane, in doubles: the plane's origin may be any distance away.
Lanes height_above_plane(const Bodies& bodies, const Batch& batch, const WideVec3& normal, const WideVec3& rest) {
  return dot(normal, rest) + Lanes::generate([&](std::size_t lane) {
           const Position offset = bodies.poses[batch.b[lane]].origin - bodies.poses[batch.a[lane]].origin;
           return static_cast<float>(dot(vector_cast<double>(lane_of(normal, lane)), offset));
         });
}

/// If B moves sideways by this share of its radius while it closes a gap, it may miss A altogether.
constexpr float least_sideways_share = 0.125F;

ManifoldLanes collide_looking_ahead(const Method& method, const PartPairs& pairs, const Lanes& radius,
                                    const Lanes& step_margin) {
  ManifoldLanes manifolds = method.collide(pairs);
  const Lanes approach = -dot(manifolds.normal, pairs.displacement);
  const Lanes least = radius * least_sideways_share;
  const Mask doubtful = (length_squared(pairs.displacement) - approach * approach > least * least) &
                        (manifolds.gap > pairs.slop) & (approach > manifolds.gap * geometry::nearly_closed);
  if (!any(doubtful) || pairs.a[0]->kind == PartKind::Plane) return manifolds;
  const Mask has_point = manifolds.least_separation() < no_point;
  look_ahead(method.collide, pairs, bits(doubtful & has_point) & first_lanes(pairs.count), step_margin, manifolds);
  return manifolds;
}

/// The tolerances for a batch's new manifolds.
struct Lengths {
  Lanes margin;
  Lanes slop;
  Lanes radius_a;  ///< the bounding radius of body A

  Lengths(const NarrowInputs& in, const Batch& batch, const RelativeMotion& motion)
      : radius_a(gather_bounding_radius(in.bodies, batch.a)) {
    const Lanes& radius_b = motion.bounding_radius;
    const Lanes inner_radius = Lanes::generate([&](std::size_t lane) {
      return std::min(radius_or_endless(batch.part_a[lane]->inner_radius), batch.part_b[lane]->inner_radius);
    });
    margin = in.step.tolerances.margin(radius_a, radius_b);
    if (any(motion.hidden_approach > 0.0F)) [[unlikely]] {
      const Mask is_dynamic =
          !(lanes_with(in.bodies, batch.a, Traits::Fixed) | lanes_with(in.bodies, batch.b, Traits::Fixed));
      margin += select(is_dynamic, motion.hidden_approach, 0.0F);
    }
    slop = Tolerances::thin_slop(in.step.tolerances.size(radius_a, radius_b), inner_radius);
  }
};

/// The dynamic bodies that have a flat or straight side and meet a far larger curved part.
SmallBodies small_bodies_on_curves(const Bodies& bodies, const Batch& batch, const Lanes& radius_a,
                                   const Lanes& radius_b) {
  const auto lying_on = [&](const Part& ground, const Part& part, const PerLane<BodyIndex>& body,
                            const Mask& is_small) {
    const bool may_lie =
        ground.kind >= PartKind::Curved && part.kind != PartKind::Plane && part.kind != PartKind::Sphere;
    return may_lie && any(is_small) ? bits(is_small & !lanes_with(bodies, body, Traits::Fixed)) : 0U;
  };
  return {lying_on(*batch.part_b[0], *batch.part_a[0], batch.a, radius_b > radius_a * least_ground_ratio),
          lying_on(*batch.part_a[0], *batch.part_b[0], batch.b, radius_a > radius_b * least_ground_ratio)};
}

/// Runs a kernel, which works between the frames of two parts, and gives its result between the frames of the bodies.
ManifoldLanes collide_parts(const NarrowInputs& in, const Method& method, const Batch& batch, const RelativePose& pose,
                            const RelativeMotion& motion, const Lengths& lengths) {
  const auto of_a = [&](auto Part::*field) {
    return gather([&](std::size_t i) { return &(batch.part_a[i]->*field); });
  };
  const auto of_b = [&](auto Part::*field) {
    return gather([&](std::size_t i) { return &(batch.part_b[i]->*field); });
  };
  const Quad place_b = of_b(&Part::position);
  const Lanes core_radius = place_b[3] - of_b(&Part::half_extents)[3];
  const unsigned either = joint_traits(in.bodies, batch.a).flags | joint_traits(in.bodies, batch.b).flags;
  constexpr unsigned may_be_flush = Traits::Fixed | Traits::Compound;
  PartPairs pairs{.a = batch.part_a,
                  .b = batch.part_b,
                  .count = batch.candidates.size(),
                  .offset = pose.offset,
                  .rotation = pose.rotation,
                  .displacement = motion.displacement,
                  .margin = lengths.margin + min(length(motion.turn), 1.0F) * core_radius,
                  .hint = xyz(gather([&](std::size_t lane) { return &batch.earlier[lane]->normal; })),
                  .at_seam = (either & may_be_flush) == 0 ? Lanes(1) < 0.0F
                                                          : lanes_with(in.bodies, batch.a, may_be_flush) |
                                                                lanes_with(in.bodies, batch.b, may_be_flush),
                  .slop = lengths.slop};
  const auto collide = [&] {
    ManifoldLanes manifolds = collide_looking_ahead(method, pairs, place_b[3], lengths.margin);
    const SmallBodies small = small_bodies_on_curves(in.bodies, batch, lengths.radius_a, motion.bounding_radius);
    const auto image_at = [&](std::size_t lane) { return batch.image(in.bodies, lane); };
    if ((small.a | small.b) != 0) rest_on_gentle_curves(in, batch.a, batch.b, image_at, pairs, small, manifolds);
    return manifolds;
  };
  if ((either & Traits::Placed) == 0) return collide();

  const WideQuat turn_a = xyzw(of_a(&Part::orientation));
  const WideBasis axes = basis_of(turn_a);
  const WideVec3 arm_b = rotate(pose.rotation, xyz(place_b));
  const WideVec3 between = arm_b - xyz(of_a(&Part::position));
  pairs.offset = unrotate(axes, pose.offset + between);
  pairs.rotation = inverse(turn_a) * pose.rotation * xyzw(of_b(&Part::orientation));
  pairs.displacement = unrotate(axes, motion.displacement + cross(motion.turn, arm_b));
  pairs.hint = unrotate(axes, pairs.hint);
  if (batch.part_a[0]->kind == PartKind::Plane) {
    pairs.offset = {
        0.0F, height_above_plane(in.bodies, batch, rotate(pose.axes_a, axes.y), rotate(pose.axes_a, between)), 0.0F};
  }
  ManifoldLanes manifolds = collide();
  manifolds.normal = rotate(axes, manifolds.normal);
  for (WideVec3& point : manifolds.point) point = rotate(axes, point) + arm_b;
  return manifolds;
}

/// Drops the points that cannot close within the step and moves the others to the front.
void keep_closing_points(ManifoldLanes& manifolds, const RelativeMotion& motion, const Lanes& margin) {
  const Lanes approach = -dot(manifolds.normal, motion.displacement);
  const WideVec3 tilt = cross(motion.turn, manifolds.normal);
  for (std::size_t i = max_points; i-- > 0;) {
    const Lanes closing = max(approach + dot(tilt, manifolds.point[i]), 0.0F);
    const Mask drop = !(manifolds.separation[i] <= closing + margin);
    for (std::size_t j = i; j + 1 < max_points; ++j) {
      manifolds.point[j] = select(drop, manifolds.point[j + 1], manifolds.point[j]);
      manifolds.separation[j] = select(drop, manifolds.separation[j + 1], manifolds.separation[j]);
    }
    manifolds.separation.back() = select(drop, no_point, manifolds.separation.back());
  }
  // An absent point sits on the first, so that it is never nearer to anything and its arm is finite.
  for (std::size_t i = 1; i < max_points; ++i) {
    manifolds.point[i] = select(manifolds.separation[i] < no_point, manifolds.point[i], manifolds.point[0]);
  }
}

/// The normal forces that the new points are warm-started with. Points are kept from B's origin, which the least turn
/// of A moves far if B `is_vast`. They are then compared by where they are on A.
Quad warm_start_forces(const ManifoldLanes& manifolds, const Batch& batch, const WideVec3& offset,
                       const Mask& is_vast) {
  const WideVec3 earlier_normal = xyz(gather([&](std::size_t lane) { return &batch.earlier[lane]->normal; }));
  const Lanes agreement = normal_agreement(earlier_normal, manifolds.normal);
  WideVec3 shift{0.0F, 0.0F, 0.0F};
  if (any(is_vast)) [[unlikely]] {
    const Quad then = gather([&](std::size_t lane) { return &batch.earlier[lane]->offset; });
    shift = select(is_vast, (xyz(then) - offset) - (earlier_normal - manifolds.normal) * then[3], shift);
  }
  PerLane<const WideManifold*> wide;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    wide[lane] = batch.pending[lane]->is_wide() ? &WideManifold::of(*batch.earlier[lane]) : &no_manifold;
  }
  Quad earlier = gather([&](std::size_t lane) { return &wide[lane]->forces; });
  earlier[0] = Lanes::generate([&](std::size_t lane) { return batch.pending[lane]->normal_force; });
  Quad forces{0.0F, 0.0F, 0.0F, 0.0F};
  for (std::size_t from = 0; from < max_points; ++from) {
    if (!any(abs(earlier[from]) > 0.0F)) continue;
    const WideVec3 position = xyz(from == 0 ? batch.earlier_first_point()
                                            : gather([&](std::size_t lane) { return &wide[lane]->others[from - 1]; }));
    add_to_nearest_point(position + shift, earlier[from] * agreement, manifolds.point, forces);
  }
  return forces;
}

SCREE_KERNEL void compute_batch(const NarrowInputs& in, const Method& method, const Batch& batch,
                                NarrowScratch& scratch) {
  const RelativePose pose = batch.pose(in.bodies);
  const RelativeMotion motion(in.bodies, batch.a, batch.b, pose, in.step.dt);
  const Lengths lengths(in, batch, motion);
  ManifoldLanes manifolds = collide_parts(in, method, batch, pose, motion, lengths);
  keep_closing_points(manifolds, motion, lengths.margin);

  const Mask touching = manifolds.separation[0] < no_point;
  const std::uint32_t one = bits(touching);
  const std::uint32_t two = bits(manifolds.separation[1] < no_point);
  const std::uint32_t three = bits(manifolds.separation[2] < no_point);
  std::uint32_t keep = first_lanes(batch.candidates.size()) & (method.remembers_gaps ? ~0U : one);

  const Mask is_vast = motion.bounding_radius > lengths.radius_a * vast_ratio;
  const Quad forces =
      one != 0 ? warm_start_forces(manifolds, batch, pose.offset, is_vast) : Quad{0.0F, 0.0F, 0.0F, 0.0F};
  const PerLane<float> first_force = select(touching, forces[0], 0.0F).values();
  for (std::size_t lane = 0; lane < batch.candidates.size(); ++lane) {
    Contact& contact = scratch.pending[batch.candidates[lane].contact];
    contact.kind = kind_by_point_count[((one >> lane) & 1U) + ((two >> lane) & 1U) + ((three >> lane) & 1U)];
    contact.normal_force = first_force[lane];
  }
  const Lanes nearest = manifolds.least_separation();
  for_each_lane(bits(touching & (nearest > lengths.margin)) & keep, [&](std::size_t lane) {
    Contact& contact = scratch.pending[batch.candidates[lane].contact];
    defer_if_distant(in.bodies, in.step, nearest[lane], contact);
  });
  if (keep == 0) return;
  WideManifold discarded;
  PerLane<WideManifold*> out;
  out.fill(&discarded);
  WideManifold* next = scratch.fresh.extend(static_cast<std::size_t>(std::popcount(keep))).data();
  for_each_lane(keep, [&](std::size_t lane) { scratch.kept[batch.candidates[lane].contact] = out[lane] = next++; });

  const Lanes radius = gather([&](std::size_t lane) { return &batch.part_b[lane]->half_extents; })[3];
  scatter([&](std::size_t lane) { return &out[lane]->offset; }, quad_of(pose.offset, radius));
  scatter([&](std::size_t lane) { return &out[lane]->rotation; }, quad_of(pose.rotation));
  scatter([&](std::size_t lane) { return &out[lane]->normal; }, quad_of(manifolds.normal, 0.0F));
  scatter([&](std::size_t lane) { return &out[lane]->first; },
          quad_of(manifolds.point[0], select(touching, manifolds.separation[0], manifolds.gap)));
  if (two != 0) {
    for (std::size_t i = 1; i < max_points; ++i) {
      scatter([&](std::size_t lane) { return &out[lane]->others[i - 1]; },
              quad_of(manifolds.point[i], manifolds.separation[i]));
    }
    scatter([&](std::size_t lane) { return &out[lane]->forces; }, forces);
  }
  for_each_lane(keep, [&](std::size_t lane) { out[lane]->parts = batch.candidates[lane].parts; });
}

/// Moves to the front the curved pairs that can share batches with the first, and returns them.
std::span<Candidate> gather_like_first(std::span<Candidate> candidates) {
  const auto forms = [](const Candidate& c) { return std::pair(form_of(*c.a), form_of(*c.b)); };
  const auto is_alike = [&, first = forms(candidates[0])](const Candidate& c) { return forms(c) == first; };
  return {candidates.begin(), std::partition(candidates.begin(), candidates.end(), is_alike)};
}

}  // namespace

void find_manifolds(const NarrowInputs& in, NarrowScratch& scratch) {
  scratch.kept.assign(scratch.pending.size(), nullptr);
  scratch.meshes.write_manifolds(scratch.kept);
  std::size_t to_compute = 0;
  for (std::size_t i = 0; i < methods.size(); ++i) {
    if (scratch.buckets[i].empty()) continue;
    if (methods[i].recycles) recycle(in, methods[i], scratch.buckets[i], scratch);
    to_compute += scratch.buckets[i].size();
  }
  // `kept` points into this buffer, so it must not move from here on.
  scratch.fresh.clear();
  scratch.fresh.reserve(to_compute);
  for (std::size_t i = 0; i < methods.size(); ++i) {
    for (std::span<Candidate> rest = scratch.buckets[i]; !rest.empty();) {
      const std::span<const Candidate> alike = methods[i].is_curved ? gather_like_first(rest) : rest;
      for (std::size_t first = 0; first < alike.size(); first += lane_count)
        compute_batch(in, methods[i], Batch(alike.subspan(first), scratch), scratch);
      rest = rest.subspan(alike.size());
    }
  }
}

}  // namespace scree::SCREE_ISA
