// Decides, for eight parts at a time, whose contacts with a mesh can be recycled and how far the others must look.
#include "collision/narrowphase/parts_on_meshes.hpp"

#include <algorithm>
#include <new>

#include "collision/geometry/moving_mesh.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "model/bodies/body_lanes.hpp"
#include "model/shapes/swing.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::MeshQuery;
using geometry::widen;

/// The move that would have undone a part's overlap in the last step, if that was deep. A thin part with one end sunk
/// in can settle until its centre is through the mesh, and must not then be taken to be on the other side.
Vec3 way_out(const Part& part, std::span<const EarlierContact> earlier) {
  Vec3 way;
  float deepest = part.inner_radius / 2;
  for (const EarlierContact& old : earlier) {
    const float depth = old.contact->touches() ? -old.contact->least_separation(*old.manifold) : 0;
    if (depth > deepest) way = old.manifold->normal * depth;
    deepest = std::max(deepest, depth);
  }
  return way;
}

/// Up to eight parts, and how they move in their meshes' bodies. Spare lanes repeat the last.
class PartsInMotion {
 public:
  PartsInMotion(std::span<const PartOnMesh> some, std::span<const MeshPair> all_pairs,
                std::span<const EarlierContact> all_earlier) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const PartOnMesh& one = some[std::min(lane, some.size() - 1)];
      lanes_[lane] = {&all_pairs[one.pair], one.part, one.mesh->mesh, all_earlier.data() + one.first_earlier,
                      one.end_earlier - one.first_earlier};
    }
    load_pairs();
    load_parts();
    load_earlier();
    own_turn_ = unrotate(orientation_, unrotate(rotation_, turn_));
    arm = rotate(rotation_, position_);
    displacement += cross(turn_, arm);
    size_of_part_ = size_of_part(size_, bounding_radius_);
    standing_margin_ = Tolerances::standing_margin(size_of_part_);
    carried_ = min(shared_travel_, 4.0F * bounding_radius_);
  }

  /// The parts that will still be near enough to where their contacts were found.
  [[nodiscard]] std::uint32_t recyclable() const {
    const auto quad = [&](auto member) { return gather([&](std::size_t lane) { return &(earlier_[lane]->*member); }); };
    const WideVec3 shift = offset_ - xyz(quad(&Manifold::offset));
    const WideQuat earlier_rotation = xyzw(quad(&Manifold::rotation));
    const WideQuat turned = inverse(earlier_rotation) * rotation_;
    const WideVec3 drift = WideVec3{turned.x, turned.y, turned.z} * Lanes(2.0F);
    const Mask touches = mask_from_bits(touching_);
    const Lanes room =
        select(touches,
               select(mask_from_bits(curved_), most_movement(size_of_part_, true), most_movement(size_of_part_, false)),
               quad(&Manifold::first)[3] - falling_ - carried_ - standing_margin_ * 0.5F);
    // A manifold's points are measured from the body's origin, so they go stale even if the part itself stays put.
    const Lanes so_far = select(touches, length(shift) + length(cross(drift, position_)),
                                length(shift + arm - rotate(earlier_rotation, position_)));
    const Lanes swing = swing_of(abs(unrotate(orientation_, drift)) + abs(own_turn_));
    const Lanes moved = so_far + length(displacement) + swing;
    // A needle could roll right over within that room, and hang under its old points with its centre through the mesh.
    const Mask may_roll_under = swing > inner_radius_;
    return bits((moved < room) & !(touches & (may_roll_under | (shared_travel_ > standing_margin_)))) & ~stale_;
  }

  /// Fills in the members that a query needs.
  void plan() {
    basis = basis_of(rotation_ * orientation_);
    const Lanes swing = swing_of(own_turn_);
    // A wheel's spin moves none of its surface, but it leans as it rolls, so both ends of its tread keep their points.
    const Lanes surface_swing = select(lanes_where([&](std::size_t lane) { return is_turned(*lanes_[lane].part); }),
                                       length(WideVec3{own_turn_.x, 0.0F, own_turn_.z}) * core_radius_, swing);
    const Lanes turning = min(min(swing, surface_swing + 4.0F * standing_margin_), core_radius_);
    const Lanes movement = length(displacement) + swing;
    const Lanes half_margin = standing_margin_ * 0.5F;
    // Most of the margin is there for recycling, and a moving body's manifold will not be recycled.
    margin = falling_ + carried_ + turning + select(movement > half_margin, half_margin * 0.5F, standing_margin_);
    slop = Tolerances::thin_slop(size_, inner_radius_);
    lookout = lookout_for(movement);
    least_gap = 2.0F * movement + falling_ + half_margin;
  }

  /// After `plan`: the parts that stay outside the box of their mesh's shape, as far as they look.
  [[nodiscard]] std::uint32_t outside_shapes() const {
    const auto of_shape = [&](auto member) {
      return xyz(gather([&](std::size_t lane) { return &(lanes_[lane].pair->shape_of_a->*member); }));
    };
    const WideVec3 half_way = displacement * Lanes(0.5F);
    const WideVec3 centre = offset_ + arm + half_way;
    const WideVec3 half = of_shape(&ShapeRecord::core_half_extents) + abs(half_way);
    const WideVec3 middle = of_shape(&ShapeRecord::core_centre);
    const WideVec3 rounding = (abs(offset_) + abs(arm) + abs(middle) + half) * Lanes(1e-5F);
    const WideVec3 beyond = abs(centre - middle) - half - rounding;
    return bits(max(max(beyond.x, beyond.y), beyond.z) > bounding_radius_ + max(margin, 0.0F) + lookout);
  }

  WideVec3 arm;           ///< from B's origin to the part's
  WideVec3 displacement;  ///< of the part's origin
  WideBasis basis;
  Lanes margin;
  Lanes slop;
  Lanes lookout;
  Lanes least_gap;  ///< that would last long enough to be worth keeping

 private:
  struct Lane {
    const MeshPair* pair;
    const Part* part;
    const MeshGeometry* mesh;
    const EarlierContact* earlier;
    std::size_t earlier_count;
  };

  void load_pairs() {
    const auto quad = [&](const auto& field) {
      return gather([&](std::size_t lane) { return field(*lanes_[lane].pair); });
    };
    rotation_ = xyzw(quad([](const MeshPair& pair) { return &pair.motion.rotation; }));
    displacement = xyz(quad([](const MeshPair& pair) { return &pair.motion.displacement; }));
    turn_ = xyz(quad([](const MeshPair& pair) { return &pair.motion.turn; }));
    offset_ = xyz(quad([](const MeshPair& pair) { return &pair.offset; }));
    const Quad lengths = quad([](const MeshPair& pair) { return &pair.size; });
    size_ = lengths[0];
    falling_ = lengths[1];
    shared_travel_ = lengths[2];
    radius_of_a_ = lengths[3];
  }

  void load_parts() {
    const auto quad = [&](auto member) {
      return gather([&](std::size_t lane) { return &(lanes_[lane].part->*member); });
    };
    const Quad core = quad(&Part::half_extents);
    const Quad place = quad(&Part::position);
    half_extents_ = xyz(core);
    position_ = xyz(place);
    bounding_radius_ = place[3];
    core_radius_ = bounding_radius_ - core[3];
    inner_radius_ = Lanes::generate([&](std::size_t lane) { return lanes_[lane].part->inner_radius; });
    orientation_ = xyzw(quad(&Part::orientation));
    const Lanes along_y = select(core[1] >= max(core[0], core[2]), 1.0F, 0.0F);
    const Lanes along_x = select(core[0] >= core[2], 1.0F - along_y, 0.0F);
    longest_ = {along_x, along_y, 1.0F - along_y - along_x};
  }

  void load_earlier() {
    static constexpr Manifold absent;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const std::span earlier(lanes_[lane].earlier, lanes_[lane].earlier_count);
      const bool is_curved = lanes_[lane].part->kind == PartKind::Curved;
      const bool is_stale =
          lanes_[lane].pair->needs_new_contacts(earlier) ||
          (is_curved && std::ranges::any_of(earlier, [](const EarlierContact& old) { return rocks(*old.contact); }));
      earlier_[lane] = earlier.empty() ? &absent : earlier[0].manifold;
      touching_ |= (!earlier.empty() && earlier[0].contact->touches() ? 1U : 0U) << lane;
      curved_ |= (is_curved ? 1U : 0U) << lane;
      stale_ |= (is_stale ? 1U : 0U) << lane;
    }
  }

  [[nodiscard]] Lanes swing_of(const WideVec3& turn) const {
    return core_swing(half_extents_, longest_, core_radius_, turn);
  }

  /// A part that is clear of the mesh looks some steps ahead, and is not tested again until it may have closed the gap.
  /// Among triangles that are larger than itself, looking further costs little.
  [[nodiscard]] Lanes lookout_for(const Lanes& movement) const {
    const Lanes triangles =
        Lanes::generate([&](std::size_t lane) { return static_cast<float>(lanes_[lane].mesh->triangle_count()); });
    const Lanes triangle_width = radius_of_a_ / sqrt(triangles);
    const Lanes furthest =
        max(min(4.0F * movement, bounding_radius_ * 0.25F),
            select(triangle_width > 2.0F * bounding_radius_, min(8.0F * movement, triangle_width), 0.0F));
    const Lanes wanted = furthest + standing_margin_ * 0.5F;
    return select((wanted > 2.0F * movement) & !mask_from_bits(touching_), wanted, 0.0F);
  }

  PerLane<Lane> lanes_;
  PerLane<const Manifold*> earlier_;
  // These have a bit for each lane.
  std::uint32_t touching_ = 0;
  std::uint32_t curved_ = 0;
  std::uint32_t stale_ = 0;
  // As in `MeshPair`.
  WideVec3 offset_;
  WideQuat rotation_;
  WideVec3 turn_;
  Lanes size_;
  Lanes falling_;
  Lanes shared_travel_;
  Lanes radius_of_a_;
  // As in `Part`.
  WideVec3 half_extents_;
  WideVec3 position_;
  WideQuat orientation_;
  Lanes bounding_radius_;
  Lanes core_radius_;
  Lanes inner_radius_;
  WideVec3 longest_;
  WideVec3 own_turn_;  ///< in the part's frame
  Lanes size_of_part_;
  Lanes standing_margin_;
  Lanes carried_;  ///< the margin for a part that goes along with a dynamic mesh, as a ball does in a falling cup
};

class PartCollider {
 public:
  PartCollider(const NarrowInputs& in, std::span<const MeshPair> pairs, PartsOnMeshes& waiting, MeshResults& results,
               std::span<MeshResults::Range> found)
      : in_(in), pairs_(pairs), waiting_(waiting), results_(results), found_(found) {}

  void add(std::span<const PartOnMesh> some) {
    if (count_ + some.size() > MeshQuery::most_at_once) run_queries();
    PartsInMotion parts(some, pairs_, waiting_.earlier);
    const std::uint32_t recycled = parts.recyclable() & first_lanes(some.size());
    const std::uint32_t others = first_lanes(some.size()) & ~recycled;
    if (others != 0) {
      parts.plan();
      // A part outside the box keeps no gap, since that would cost more than this test.
      for_each_lane(others & ~parts.outside_shapes(), [&](std::size_t lane) { ask(some[lane], parts, lane); });
    }
    for_each_lane(recycled, [&](std::size_t lane) {
      const PartOnMesh& part = some[lane];
      found_[part.found] = results_.added_by([&] { results_.recycle(pairs_[part.pair].blank, earlier_of(part)); });
    });
  }

  SCREE_NOINLINE void run_queries() {
    collide_with_meshes({queries_.data(), count_}, waiting_.scratch,
                        [&](std::size_t index, const geometry::MeshContacts& found) { take(requests_[index], found); });
    count_ = 0;
  }

 private:
  /// What turns the answer to a query into contacts.
  struct Request {
    const PartOnMesh* part;
    Vec3 arm;
    float least_gap;
  };

  [[nodiscard]] std::span<const EarlierContact> earlier_of(const PartOnMesh& part) const {
    return {waiting_.earlier.data() + part.first_earlier, waiting_.earlier.data() + part.end_earlier};
  }

  /// Whether the mesh has a frame of its own within its shape.
  static bool is_placed(const MeshPair& pair) { return pair.shape_of_a->part_tree != nullptr; }

  void ask(const PartOnMesh& part, const PartsInMotion& parts, std::size_t lane) {
    const auto vector = [&](const WideVec3& wide) { return widen(lane_of(wide, lane)); };
    const MeshPair& pair = pairs_[part.pair];
    requests_[count_] = {&part, lane_of(parts.arm, lane), parts.least_gap[lane]};
    MeshQuery& query = *new (&queries_[count_++]) MeshQuery{
        part.mesh->mesh,
        pair.motion.offset + vector(parts.arm),
        {.part = part.part,
         .frame = {{}, {vector(parts.basis.x), vector(parts.basis.y), vector(parts.basis.z)}},
         .radius = part.part->radius},
        {vector(parts.displacement), parts.margin[lane], parts.slop[lane], way_out(*part.part, earlier_of(part))},
        parts.lookout[lane]};
    if (is_placed(pair)) move_into_frame(*part.mesh, query);
  }

  SCREE_NOINLINE static void move_into_frame(const Part& mesh, MeshQuery& query) {
    const geometry::Frame frame = geometry::frame_of(mesh);
    query.centre = frame.local(query.centre);
    query.centred.frame.axes = frame.local(query.centred.frame).axes;
    query.approach.displacement = unrotate(frame.axes, query.approach.displacement);
    query.approach.viewpoint = unrotate(mesh.orientation, query.approach.viewpoint);
  }

  void take(const Request& request, const geometry::MeshContacts& found) {
    const PartOnMesh& part = *request.part;
    const MeshPair& pair = pairs_[part.pair];
    const Manifold head = pair.manifold_of_gap(part.key, part.part->radius, found.gap);
    found_[part.found] = results_.added_by([&] {
      if (!found.manifolds.empty()) {
        if (is_placed(pair)) geometry::turn_manifolds(geometry::axes_of(part.mesh->orientation), found.manifolds);
        results_.add_all(in_, pair.blank, found.manifolds, head, request.arm, earlier_of(part));
      } else if (found.gap > request.least_gap) {
        results_.add(pair.blank, {head});
      }
    });
  }

  const NarrowInputs& in_;
  std::span<const MeshPair> pairs_;
  PartsOnMeshes& waiting_;
  MeshResults& results_;
  std::span<MeshResults::Range> found_;
  Unwritten<MeshQuery, MeshQuery::most_at_once> queries_;
  Unwritten<Request, MeshQuery::most_at_once> requests_;
  std::size_t count_ = 0;
};

}  // namespace

SCREE_CALLED_KERNEL void collide_parts_with_meshes(const NarrowInputs& in, std::span<const MeshPair> pairs,
                                                   PartsOnMeshes& waiting, MeshResults& results,
                                                   std::span<MeshResults::Range> found) {
  PartCollider collider(in, pairs, waiting, results, found);
  const std::span<const PartOnMesh> parts = waiting.parts;
  for (std::size_t first = 0; first < parts.size(); first += lane_count)
    collider.add(parts.subspan(first, std::min(lane_count, parts.size() - first)));
  collider.run_queries();
}

}  // namespace scree::SCREE_ISA
