// Triangles tested one by one give ghost collisions at internal edges, where the surface in fact goes on. So contacts
// are accepted in turn, faces first and the deepest first, and each leaves a barrier: the plane that it holds the body
// above. What lies beneath a barrier cannot be hit, and only widens that barrier's manifold. This needs no record of
// which triangles are neighbours, so it serves meshes with duplicate vertices, T-junctions and any winding.
#include "collision/geometry/mesh_pass.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <new>

#include "collision/geometry/mesh_manifolds.hpp"
#include "collision/geometry/rim_tests.hpp"
#include "collision/geometry/triangle_batch.hpp"
#include "collision/geometry/triangle_overlap.hpp"
#include "collision/geometry/triangle_touch.hpp"

namespace scree::SCREE_ISA::meshes {
namespace {

using geometry::Barrier;
using geometry::FacingSide;
using geometry::LocalTriangle;
using geometry::narrow;
using geometry::widen;

constexpr float far_away = std::numeric_limits<float>::infinity();

class MeshPass {
 public:
  MeshPass(const PartAmongTriangles& part, std::size_t most_manifolds)
      : body_(*part.centred, *part.approach),
        local_(part.scratch->triangles),
        barriers_(part.scratch->barriers),
        manifolds_(part.scratch->manifolds, body_.slop, most_manifolds) {
    Buffer<std::byte>& room = part.scratch->batches;
    const std::size_t count = (local_.size() + lane_count - 1) / lane_count;
    barriers_.clear();
    room.resize(count * sizeof(TriangleBatch));
    batches_ = {reinterpret_cast<TriangleBatch*>(room.data()), count};
    for (std::size_t i = 0; i < count; ++i) new (&batches_[i]) TriangleBatch(body_, triangles_of(i));
  }

  void accept_faces() {
    for (Pick face = take_deepest(true); face.batch != nullptr; face = take_deepest(true))
      is_round_a_corner(face) ? treat_as_rim(face) : accept(face, true);
  }

  void predict_rims() {
    for (TriangleBatch& batch : batches_) {
      if (batch.open != 0) add_gentle(batch);
      if (batch.open != 0) batch.open = predict_touches(body_, batch.triangles, batch.open, batch.touch);
    }
  }

  void accept_rims() {
    const RimTests tests(body_, batches_, barriers_);
    bool may_wedge = !body_.is_round();
    for (Pick rim = take_deepest(false); rim.batch != nullptr; rim = take_deepest(false)) {
      if (tests.leads_through_a_neighbour(rim)) push_back_through_face(rim);
      if (may_wedge && sink_walls(rim)) {
        may_wedge = false;
        continue;
      }
      if (tests.is_crease_of_hollow(rim, nearest_)) {
        accept_plane(rim);
        continue;
      }
      tests.is_foot_of_slope(rim) || tests.is_inner_edge(rim) ? add_slope(rim) : accept(rim, false);
    }
  }

  void finish() const { manifolds_.finish(); }

  /// If it has found no contact.
  [[nodiscard]] float gap() const {
    float least = far_away;
    for (std::size_t i = 0; i < local_.size(); ++i)
      least = std::min(least, batches_[i / lane_count].touch.at.distance[i % lane_count]);
    return least;
  }

 private:
  [[nodiscard]] std::span<LocalTriangle> triangles_of(std::size_t batch) const {
    return local_.subspan(batch * lane_count, std::min(lane_count, local_.size() - batch * lane_count));
  }

  Pick take_deepest(bool only_faces) {
    Pick deepest;
    float least = far_away;
    for (TriangleBatch& batch : batches_) {
      const PerLane<float> distances = batch.touch.at.distance.values();
      for_each_lane(batch.open & (only_faces ? batch.faces : ~0U), [&](std::size_t lane) {
        if (distances[lane] < least) deepest = {&batch, lane};
        least = std::min(least, distances[lane]);
      });
    }
    if (deepest.batch != nullptr) deepest.batch->open &= ~(1U << deepest.lane);
    return deepest;
  }

  /// Whether a face falls steeply away from another triangle, which the part all but clears. A box that has sunk a
  /// little into a floor is within the outline of a face that is buried there, but does not meet it.
  [[nodiscard]] bool is_round_a_corner(const Pick& face) const {
    const WideVec3 normal = broadcast(lane_of(face.batch->triangles.normal, face.lane));
    return std::ranges::any_of(batches_, [&](const TriangleBatch& batch) {
      const TriangleLanes& top = batch.triangles;
      const Mask is_steep = (dot(top.normal, normal) < 0.5F) & (batch.touch.at.distance > -body_.margin);
      const std::uint32_t steep = bits(is_steep) & batch.wide & batch.open;
      if (steep == 0) return false;
      const auto& [a, b, c] = face.triangle().corners;
      const Lanes rise =
          top_of({broadcast(a), broadcast(b), broadcast(c)}, top.normal) - dot(top.corners[0], top.normal);
      return (bits(rise <= body_.slop / 4) & steep) != 0;
    });
  }

  static void treat_as_rim(const Pick& face) {
    face.batch->open |= 1U << face.lane;
    face.batch->faces &= ~(1U << face.lane);
  }

  void find_side(const Vec3& up, const Vec3& shift, FacingSide& side) const {
    side.up = up;
    side.sideways = shift - up * dot(shift, up);
    if (body_.is_round()) {
      side.count = body_.part.kind == PartKind::Sphere ? 1 : 2;
      side.corners[1] = body_.axes.y * body_.part.half_extents.y;
      side.corners[0] = -side.corners[1];
      return;
    }
    const geometry::Feature feature = geometry::feature_of(body_.convex, -widen(up));
    side.normal = narrow(feature.normal);
    side.count = feature.count;
    for (std::size_t i = 0; i < feature.count; ++i) side.corners[i] = narrow(feature.points[i]);
  }

  SCREE_CALLED_KERNEL void accept(const Pick& pick, bool is_face) {
    const Vec3 normal = pick.normal();
    const float distance = pick.distance();
    nearest_ = std::min(nearest_, distance);
    const auto top = [&](std::size_t i) { return dot(pick.triangle().corners[i], normal); };
    Barrier& barrier = *new (barriers_.extend(1).data()) Barrier;
    barrier.offset = std::max({top(0), top(1), top(2)});
    manifolds_.make_room(normal, distance, body_.margin + length(body_.displacement));
    const FacingSide& side = barrier.side;
    find_side(normal, pick.shift(), barrier.side);

    // A body that stands on one corner, with the rest of it clear, touches nowhere else.
    const float most = body_.max_separation(normal);
    const auto is_low = [&](const Vec3& corner) { return barrier.height_of(corner) - body_.part.radius <= most; };
    const bool can_widen = side.count > 1 && (!is_face || std::count_if(side.corners.data(),
                                                                        side.corners.data() + side.count, is_low) != 1);
    float deepest = far_away;
    for (TriangleBatch& batch : batches_) {
      const Lanes height = top_of(batch.triangles.corners, broadcast(normal)) - barrier.offset;
      const std::uint32_t covered = bits(height <= body_.slop / 4) & batch.open;
      batch.open &= ~covered;
      const std::uint32_t beside = (covered & bits(height >= -most)) | (&batch == pick.batch ? 1U << pick.lane : 0);
      if (can_widen && beside != 0)
        deepest = std::min(deepest, add_overlaps(side, batch, beside, distance - body_.slop));
    }
    if (deepest > distance + body_.slop / 4)
      manifolds_.add(manifolds_.find(normal, pick.triangle().material, side.count == 1), pick.on_b(), distance);
  }

  /// Adds the corners of the regions in which a side lies over some triangles, unless their separation is too large or
  /// is below `least`. Returns the least that it added.
  SCREE_CALLED_KERNEL float add_overlaps(const FacingSide& side, const TriangleBatch& batch, std::uint32_t lanes,
                                         float least) {
    const float most = body_.max_separation(side.up);
    float deepest = far_away;
    geometry::MeshManifold* manifold = nullptr;
    const auto add_point = [&](std::size_t lane, const Vec3& position, float separation) {
      const std::uint32_t material = batch.local[lane].material;
      if (manifold == nullptr || manifold->material != material) manifold = &manifolds_.find(side.up, material, false);
      manifolds_.add(*manifold, position, separation);
      deepest = std::min(deepest, separation);
    };
    // The points wait until there are enough for one loop, since the length of each is hard to predict.
    std::array<Quad, 8> waiting;
    std::uint64_t wanted = 0;
    std::size_t count = 0;
    const auto add_waiting = [&] {
      for (count = 0; wanted != 0; wanted &= wanted - 1) {
        const auto bit = static_cast<std::size_t>(std::countr_zero(wanted));
        const Quad& found = waiting[bit / lane_count];
        const std::size_t lane = bit % lane_count;
        add_point(lane, {found[0][lane], found[1][lane], found[2][lane]}, found[3][lane]);
      }
    };
    const auto add_among = [&](std::uint32_t among) {
      return [&, among](const Mask& found, const WideVec3& point, const Lanes& height) {
        const Lanes separation = height - body_.part.radius;
        const std::uint64_t kept = bits(found & (separation >= least) & (separation <= most)) & among;
        waiting[count] = quad_of(point, separation);
        wanted |= kept << (count * lane_count);
        count += kept != 0 ? 1 : 0;
        if (count == waiting.size()) add_waiting();
      };
    };
    const Overlaps overlaps(side, batch.triangles, body_.tie());
    const std::uint32_t flat = bits(overlaps.is_flat()) & batch.wide & lanes;
    if (side.count > 2) {
      for (std::size_t i = 0; i < side.count; ++i) overlaps.find_corner(side.corners[i], add_among(flat));
      overlaps.clip_edges(add_among(lanes));
      add_waiting();
      return deepest;
    }
    overlaps.clip_segment(add_among(flat));
    add_waiting();
    // A segment may lie along the top edge of a steep triangle.
    for_each_lane(lanes & ~flat, [&](std::size_t lane) {
      const geometry::Facing facing(body_.convex, widen(side.up), widen(side.sideways));
      geometry::ManifoldPoints found;
      found.start(facing.axes, body_.slop);
      add_overlap(batch.triangles.convex(lane), body_.convex, facing, least, most, body_.slop, found);
      for (const geometry::ManifoldPoints::Point& point : found.reduce())
        add_point(lane, point.position(), point.separation);
    });
    return deepest;
  }

  /// On smooth ground, most triangles lie beside a barrier, and the body stays above their planes through the step.
  /// They need no search for the nearest points, and take only the corners that are straight over them.
  void add_gentle(TriangleBatch& batch) {
    constexpr float gentle = 0.9F;
    const TriangleLanes& triangles = batch.triangles;
    const std::uint32_t clear = bits(batch.touch.at.distance >= body_.closing(triangles.normal)) & batch.wide;
    for (const Barrier& barrier : barriers_) {
      const FacingSide& side = barrier.side;
      const std::uint32_t alike = bits(dot(triangles.normal, broadcast(side.up)) > gentle) & clear & batch.open;
      batch.open &= ~alike;
      for (std::size_t i = 0; alike != 0 && side.count > 1 && i < side.count; ++i) {
        const WideVec3 corner = broadcast(side.corners[i]);
        const Lanes separation = dot(corner - triangles.corners[0], triangles.normal) - body_.part.radius;
        const Mask is_over = triangles.holds(corner, 0) & (separation <= body_.max_separation(triangles.normal));
        for_each_lane(bits(is_over) & alike, [&](std::size_t lane) {
          manifolds_.add(manifolds_.find(lane_of(triangles.normal, lane), batch.local[lane].material, false),
                         side.corners[i], separation[lane]);
        });
      }
    }
  }

  void push_back_through_face(const Pick& rim) const {
    const std::uint32_t own = 1U << rim.lane;
    SeparationLanes& at = rim.batch->touch.at;
    at = choose(mask_from_bits(own), separation_from_planes(body_, rim.batch->triangles, own), at);
  }

  /// A sharp rim that has sunk a little into a floor finds the foot of a wall above it, and would be wedged under that.
  /// So the walls are made to go on a little way into the floor. Returns whether they were; the rim is then open again.
  SCREE_CALLED_KERNEL bool sink_walls(const Pick& rim) {
    const auto is_wall = [](const Barrier& floor, const Vec3& face) {
      return std::abs(dot(floor.side.up, face)) < 0.5F;
    };
    const Barrier* const floor = std::ranges::find_if(barriers_, [&](const Barrier& barrier) {
      return dot(barrier.side.up, rim.normal()) < -0.05F &&
             is_wall(barrier, lane_of(rim.batch->triangles.normal, rim.lane));
    });
    if (floor == barriers_.end() || rim.distance() < -body_.part.inner_radius) return false;
    rim.batch->open |= 1U << rim.lane;
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      TriangleBatch& batch = batches_[i];
      const std::uint32_t open = batch.open;
      if (open == 0) continue;
      const std::span<LocalTriangle> some = triangles_of(i);
      for_each_lane(open, [&](std::size_t lane) {
        const Vec3 face = lane_of(batch.triangles.normal, lane);
        for (Vec3& corner : some[lane].corners) {
          if (is_wall(*floor, face) && std::abs(floor->height_of(corner)) <= 2 * body_.slop)
            corner += normalized(face * dot(face, floor->side.up) - floor->side.up) * (16 * body_.slop);
        }
      });
      batch = TriangleBatch(body_, some);
      batch.open = predict_touches(body_, batch.triangles, open, batch.touch);
    }
    return true;
  }

  /// A wheel meets the plane along its whole tread. Pushed at one end, it would be tipped over.
  void accept_plane(const Pick& rim) {
    push_back_through_face(rim);
    accept(rim, false);
    const Barrier& plane = barriers_.back();
    if (plane.side.count != 2) return;
    for (const Vec3& end : std::span(plane.side.corners.data(), 2)) {
      const float separation = plane.height_of(end) - body_.part.radius;
      if (separation <= body_.max_separation(plane.side.up))
        manifolds_.add(manifolds_.find(plane.side.up, rim.triangle().material, false), end, separation);
    }
  }

  void add_slope(const Pick& rim) {
    FacingSide side;
    find_side(lane_of(rim.batch->triangles.normal, rim.lane), rim.shift(), side);
    if (side.count > 1) add_overlaps(side, *rim.batch, 1U << rim.lane, std::min(rim.distance(), 0.0F) - body_.margin);
  }

  MovingPart body_;
  std::span<LocalTriangle> local_;
  Buffer<Barrier>& barriers_;
  ManifoldSet manifolds_;
  std::span<TriangleBatch> batches_;
  float nearest_ = far_away;  ///< the least distance of a barrier
};

}  // namespace

// Each stage is a long chain of arithmetic, on whose results the next one branches. So all the parts take one stage
// before any takes the next, and the processor overlaps their chains.
SCREE_CALLED_KERNEL void find_manifolds(std::span<PartAmongTriangles> parts, std::size_t most_manifolds) {
  Unwritten<MeshPass, geometry::MeshGroupScratch::size> room;
  for (std::size_t i = 0; i < parts.size(); ++i) new (&room[i]) MeshPass(parts[i], most_manifolds);
  const std::span<MeshPass> passes(room.data(), parts.size());
  for (MeshPass& pass : passes) pass.accept_faces();
  for (MeshPass& pass : passes) pass.predict_rims();
  for (MeshPass& pass : passes) pass.accept_rims();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    passes[i].finish();
    if (parts[i].scratch->manifolds.empty()) parts[i].gap = std::min(parts[i].gap, passes[i].gap());
  }
}

}  // namespace scree::SCREE_ISA::meshes
