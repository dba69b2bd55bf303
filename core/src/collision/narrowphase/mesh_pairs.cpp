#include "collision/narrowphase/mesh_pairs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "collision/geometry/near_parts.hpp"
#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/hook_calls.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/matching.hpp"
#include "collision/narrowphase/motion_on_mesh.hpp"
#include "collision/narrowphase/neighbours.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "model/bodies/pair_size.hpp"
#include "model/shapes/swing.hpp"

namespace scree {
namespace {

using geometry::narrow;
using geometry::widen;

/// Adds the forces of a contact of the last step to the new contact whose normal is most like its own.
void warm_start(const EarlierContact& earlier, std::span<Contact> contacts, std::span<WideManifold> manifolds) {
  const Contact& old = *earlier.contact;
  const Manifold& from = *earlier.manifold;
  const auto to =
      std::ranges::max_element(manifolds, {}, [&](const Manifold& m) { return dot(m.normal, from.normal); });
  Contact& contact = contacts[static_cast<std::size_t>(to - manifolds.begin())];
  const float agreement = normal_agreement(from.normal, to->normal);
  contact.friction += old.friction * agreement;
  contact.torque += old.torque * agreement;
  contact.compression = std::max(contact.compression, old.compression * agreement);

  const std::array points{to->first.position, to->others[0].position, to->others[1].position, to->others[2].position};
  to->forces[0] = contact.normal_force;
  add_to_nearest_point(from.first.position, old.normal_force * agreement, points, to->forces);
  for (std::size_t i = 1; old.is_wide() && i < points.size(); ++i) {
    const WideManifold& wide = WideManifold::of(from);
    add_to_nearest_point(wide.others[i - 1].position, wide.forces[i] * agreement, points, to->forces);
  }
  contact.normal_force = std::exchange(to->forces[0], 0.0F);
}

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

}  // namespace

/// Two bodies, of which at least one has a mesh.
class MeshPairs::Pair {
 public:
  Pair(MeshPairs& own, const NarrowInputs& in, const Contact& blank, const Image& image, Buffer<Contact>& pending)
      : own_(own),
        in_(in),
        blank_(blank),
        pending_(pending),
        shape_(in.shape_of(blank.b)),
        motion_(in.bodies, blank.a, blank.b, image, in.step.dt),
        own_turn_(unrotate(motion_.rotation, motion_.turn)),
        size_(pair_size(in.step.tolerances, in.bodies.poses[blank.a], in.bodies.poses[blank.b])),
        margin_(in.step.tolerances.margin(in.bodies.poses[blank.a].bounding_radius,
                                          in.bodies.poses[blank.b].bounding_radius)) {
    if (blank.has(Contact::Fixed)) return;
    shared_travel_ = in.step.dt * std::min(length(in.bodies.velocities[blank.a].linear),
                                           length(in.bodies.velocities[blank.b].linear));
  }

  void run(const EarlierContacts& all_earlier, geometry::MeshCollider* collide) {
    // A group of parts that is clear of the mesh keeps no gaps. In a small compound, those save more than its test.
    constexpr std::uint32_t few_parts = 64;
    const auto is_near = [&](const Bounds& box) {
      if (shape_.part_count <= few_parts) return true;
      const float size = size_of_part(size_, shape_.widest_part);
      const baseline::RelativeSweep sweep{geometry::Frame::at(motion_.offset, motion_.rotation),
                                          widen(motion_.displacement), widen(motion_.turn),
                                          falling() + Tolerances::standing_margin(size)};
      return baseline::may_meet(in_.shape_of(blank_.a), sweep.of(box));
    };
    baseline::for_each_near_part(shape_, is_near, [&](std::uint32_t part) {
      if (BodyParts{in_.bodies, in_.shapes}.collide({blank_.a}, {blank_.b, part}))
        run_parts(in_.shape_of(blank_.a).parts[0], shape_.parts[part], part, all_earlier, collide);
    });
  }

  /// `key` is for `Manifold::parts`.
  void run_parts(const Part& a, const Part& b, std::uint32_t key, const EarlierContacts& all_earlier,
                 geometry::MeshCollider* collide) {
    const std::span<const EarlierContact> earlier = all_earlier.between(key);
    if (can_recycle(b, earlier)) return recycle(earlier);
    b.kind == PartKind::Mesh ? compute_for_mesh(a, b, key, earlier) : compute(a, b, key, earlier, collide);
  }

 private:
  /// The margin for what gravity adds to the displacement.
  [[nodiscard]] float falling() const { return margin_ - Tolerances::standing_margin(size_); }

  /// The margin for a convex part that goes along with a dynamic mesh, as a ball does in a falling cup.
  [[nodiscard]] float carried(const Part& part) const { return std::min(shared_travel_, 4 * part.bounding_radius); }

  [[nodiscard]] bool can_recycle(const Part& part, std::span<const EarlierContact> earlier) const {
    if (earlier.empty() || in_.is_edited(blank_.a)) return false;
    const Manifold& manifold = *earlier[0].manifold;
    const bool touches = earlier[0].contact->touches();
    // The hook may have dropped some of the part's manifolds, and must be offered them again.
    if (touches && is_hooked(in_.bodies, blank_.a, blank_.b)) return false;
    if (part.kind == PartKind::Mesh) return can_recycle_for_mesh(part, earlier);
    const bool is_curved = part.kind == PartKind::Curved;
    const float size = size_of_part(size_, part.bounding_radius);
    if (touches && shared_travel_ > Tolerances::standing_margin(size)) return false;
    const float room =
        touches ? most_movement(size, is_curved)
                : manifold.first.separation - falling() - carried(part) - Tolerances::standing_margin(size) / 2;
    const Vec3 shift = narrow(motion_.offset) - manifold.offset;
    const Quat turned = inverse(manifold.rotation) * motion_.rotation;
    const Vec3 drift = Vec3{turned.x, turned.y, turned.z} * 2;
    float moved = 0;
    if (part.position == Vec3{}) {
      moved = length(shift) + length(motion_.displacement);
    } else if (touches) {
      // A manifold's points are measured from the body's origin, so they go stale even if the part itself stays put.
      moved = length(shift) + length(cross(drift, part.position)) +
              length(motion_.displacement + cross(motion_.turn, rotate(motion_.rotation, part.position)));
    } else {
      const Vec3 arm = rotate(motion_.rotation, part.position);
      moved = length(shift + arm - rotate(manifold.rotation, part.position)) +
              length(motion_.displacement + cross(motion_.turn, arm));
    }
    if (!(moved < room)) return false;
    return moved + core_swing(part, abs(in_part(part, drift)) + abs(in_part(part, own_turn_))) < room &&
           !(is_curved && std::ranges::any_of(earlier, [](const EarlierContact& e) { return rocks(*e.contact); }));
  }

  /// A gap comes first among a pair's contacts. It is kept only once the spare contacts have been sought in full.
  [[nodiscard]] bool can_recycle_for_mesh(const Part& part, std::span<const EarlierContact> earlier) const {
    const Manifold& manifold = *earlier[0].manifold;
    const MeshFeatures& features = *part.mesh->features;
    const float size = size_of_part(size_, features.radius);
    const Vec3 centre = part.position + rotate(part.orientation, features.centre);
    const Vec3 arm = rotate(motion_.rotation, centre);
    const float moved =
        distance_moved(narrow(motion_.offset) - manifold.offset + (arm - rotate(manifold.rotation, centre)),
                       inverse(manifold.rotation) * motion_.rotation, motion_.displacement + cross(motion_.turn, arm),
                       motion_.turn, features.radius);
    const float standing_margin = Tolerances::standing_margin(size);
    if (earlier[0].contact->touches()) return moved < standing_margin / 8 && shared_travel_ <= standing_margin;
    const float gap = manifold.first.separation;
    return (earlier.size() > 1 || gap >= widest_lookout(part)) &&
           moved + shared_travel_ < gap - falling() - standing_margin / 4;
  }

  /// How far two dynamic meshes look for spare contacts. In a fine mesh that is a few triangles' width.
  static float widest_lookout(const Part& mesh) {
    const MeshFeatures& features = *mesh.mesh->features;
    const auto triangles =
        static_cast<float>((features.coarse != nullptr ? *features.coarse : *mesh.mesh).triangles.size());
    return features.radius * std::min(0.25F, 4 / std::sqrt(triangles));
  }

  static Vec3 in_part(const Part& part, const Vec3& of_body) {
    return part.orientation == Quat{} ? of_body : unrotate(part.orientation, of_body);
  }

  void recycle(std::span<const EarlierContact> earlier) {
    for (const EarlierContact& old : earlier) {
      own_.results_.push_back({static_cast<std::uint32_t>(pending_.size()), 0, old.manifold});
      Contact& contact = pending_.extend(1)[0] = blank_;
      contact.take_forces(*old.contact);
      contact.kind = old.contact->kind;
      contact.mesh_material = old.contact->mesh_material;
    }
  }

  void compute(const Part& mesh, const Part& part, std::uint32_t key, std::span<const EarlierContact> earlier,
               geometry::MeshCollider* collide) {
    const Vec3 arm = rotate(motion_.rotation, part.position);
    const Basis<float> basis =
        basis_of(part.orientation == Quat{} ? motion_.rotation : motion_.rotation * part.orientation);
    geometry::Convex convex{.part = &part,
                            .frame = {motion_.offset + widen(arm), {widen(basis.x), widen(basis.y), widen(basis.z)}},
                            .radius = part.radius};
    const Vec3 displacement = motion_.displacement + cross(motion_.turn, arm);
    const Vec3 turn = in_part(part, own_turn_);
    const float swing = core_swing(part, turn);
    const float standing_margin = Tolerances::standing_margin(size_of_part(size_, part.bounding_radius));
    // A wheel's spin moves none of its surface, but it leans as it rolls, so both ends of its tread keep their points.
    const float turning =
        std::min({swing, surface_swing(part, turn) + 4 * standing_margin, part.bounding_radius - part.radius});
    const float movement = length(displacement) + swing;
    // Most of the margin is there for recycling, and a moving body's manifold will not be recycled.
    geometry::Approach approach{.displacement = widen(displacement),
                                .margin = falling() + carried(part) + turning +
                                          (movement > standing_margin / 2 ? standing_margin / 4 : standing_margin),
                                .slop = Tolerances::thin_slop(size_, part.inner_radius),
                                .viewpoint = way_out(part, earlier)};
    // A part that is clear of the mesh looks some steps ahead, and is not tested again until it may have closed the
    // gap. Among triangles that are larger than itself, looking further costs little.
    const float triangle_width =
        in_.bodies.poses[blank_.a].bounding_radius / std::sqrt(static_cast<float>(mesh.mesh->triangle_count()));
    const float furthest =
        std::max(std::min(4 * movement, part.bounding_radius / 4),
                 triangle_width > 2 * part.bounding_radius ? std::min(8 * movement, triangle_width) : 0);
    const float wanted = furthest + standing_margin / 2;
    const bool was_touching = !earlier.empty() && earlier[0].contact->touches();
    const float lookout = !was_touching && wanted > 2 * movement ? wanted : 0;

    const bool is_placed = in_.shape_of(blank_.a).part_tree != nullptr;
    if (is_placed) {
      const geometry::Frame frame = geometry::frame_of(mesh);
      convex.frame = frame.local(convex.frame);
      approach.displacement = unrotate(frame.axes, approach.displacement);
      approach.viewpoint = unrotate(mesh.orientation, approach.viewpoint);
    }
    const geometry::MeshContacts found = collide(*mesh.mesh, convex, approach, lookout, own_.scratch_);
    const Manifold head{narrow(motion_.offset), part.radius, motion_.rotation, {}, key, {{}, found.gap}};
    if (found.manifolds.empty()) {
      if (found.gap > 2 * movement + falling() + standing_margin / 2) add(blank_, {head});
      return;
    }
    if (is_placed) geometry::turn_manifolds(geometry::axes_of(mesh.orientation), own_.scratch_.manifolds);
    add_all(found.manifolds, head, arm, earlier);
  }

  [[gnu::noinline]] void compute_for_mesh(const Part& obstacle, const Part& mesh, std::uint32_t key,
                                          std::span<const EarlierContact> earlier) {
    const MeshFeatures& features = *mesh.mesh->features;
    const geometry::Frame frame = geometry::Frame::at(motion_.offset, motion_.rotation).place(geometry::frame_of(mesh));
    const Vec3 arm = narrow(frame.place(widen(features.centre)) - motion_.offset);
    const float size = size_of_part(size_, features.radius);
    const float gravity = in_.step.tolerances.gravity;
    const float turn = std::min(length(motion_.turn), 1.0F);
    geometry::MeshMotion motion{
        .frame = frame,
        .displacement = motion_.displacement + cross(motion_.turn, arm),
        .turn = motion_.turn,
        .up = gravity > 0 ? unrotate(in_.bodies.poses[blank_.a].orientation, in_.step.gravity / -gravity) : Vec3{},
        .margin = falling() + Tolerances::standing_margin(size) / 2 + std::min(turn * turn / 2, 0.1F) * features.radius,
        .slop = Tolerances::thin_slop(size, std::min(mesh.inner_radius, radius_or_endless(obstacle.inner_radius))),
        .meets_solid = !blank_.has(Contact::FixedA)};
    const bool keeps_gap = obstacle.kind == PartKind::Mesh && motion.meets_solid;
    if (keeps_gap) look_further(mesh, earlier, Tolerances::standing_margin(size), motion);
    recall_sunk_contacts(earlier, arm, features.radius);
    own_.moving_.neighbours.clear();
    if (own_.statics_ != nullptr) {
      find_neighbours({in_.bodies, in_.shapes}, *own_.statics_, {blank_.b, mesh, blank_.a, obstacle}, motion,
                      own_.moving_.neighbours);
    }
    const std::span<const geometry::MeshManifold> found =
        collide_moving_mesh(obstacle, mesh, motion, own_.scratch_, own_.moving_);
    if (!motion.meets_solid)
      follow_arcs(motion, arm - rotate(motion_.rotation, in_.bodies.poses[blank_.b].centre), own_.scratch_.manifolds);
    const float gap = own_.moving_.clearance;
    const Manifold head{narrow(motion_.offset), 0, motion_.rotation, {}, key, {{}, gap}};
    if (keeps_gap && (gap > 0 || found.empty())) add(blank_, {head});
    add_all(found, head, arm, earlier);
  }

  void look_further(const Part& mesh, std::span<const EarlierContact> earlier, float standing_margin,
                    geometry::MeshMotion& motion) const {
    if (earlier.empty()) {
      motion.lookout = widest_lookout(mesh);
    } else if (!earlier[0].contact->touches()) {
      motion.lookout = std::min(widest_lookout(mesh), 1.5F * (earlier[0].manifold->first.separation + motion.margin));
    }
    if (shared_travel_ <= standing_margin) return;
    const auto travel_of = [&](BodyIndex index) {
      const Vec3 travel =
          unrotate(in_.bodies.poses[blank_.a].orientation, in_.bodies.velocities[index].linear * in_.step.dt);
      return travel * std::min(1.0F, mesh.mesh->features->radius / length(travel));
    };
    motion.if_stopped = {travel_of(blank_.b), -travel_of(blank_.a)};
  }

  /// Carries the last step's points along with B, as the solver did, to see how deep they are now. One that would be
  /// very deep has been put somewhere else.
  void recall_sunk_contacts(std::span<const EarlierContact> earlier, const Vec3& arm, float radius) {
    own_.moving_.sunk.clear();
    for (const EarlierContact& old : earlier) {
      const Manifold& from = *old.manifold;
      // A and B change places if the smaller has just been made static or kinematic.
      const Vec3 offset = narrow(motion_.offset);
      if (4 * length(from.offset + unrotate(motion_.rotation, offset)) < length(from.offset - offset)) continue;
      const Quat turned = motion_.rotation * inverse(from.rotation);
      geometry::SunkContact deepest{from.normal};
      for (std::size_t i = 0; i < (old.contact->is_wide() ? baseline::max_points : 1); ++i) {
        const Manifold::Point& point = i == 0 ? from.first : WideManifold::of(from).others[i - 1];
        const Vec3 position = rotate(turned, point.position);
        const Vec3 shift = offset - from.offset + (position - point.position);
        const float depth = -point.separation - dot(from.normal, shift);
        if (depth > deepest.depth) deepest = {from.normal, position - arm, depth};
      }
      if (deepest.depth > 0 && deepest.depth < radius) own_.moving_.sunk.push_back(deepest);
    }
  }

  /// The points are measured from the end of `arm`.
  SCREE_CALLED_KERNEL void add_all(std::span<const geometry::MeshManifold> found, Manifold head, const Vec3& arm,
                                   std::span<const EarlierContact> earlier) {
    for (const geometry::MeshManifold& manifold : found) {
      const std::span<const geometry::MeshManifold::Point> points = manifold.points();
      Contact contact = blank_;
      contact.kind = baseline::kind_by_point_count[points.size()];
      contact.mesh_material = static_cast<std::uint8_t>(manifold.material);
      defer_if_distant(in_.bodies, in_.step, points[0].separation, contact);
      // An absent point sits on the first.
      const auto point = [&](std::size_t i) {
        return i < points.size() ? Manifold::Point{points[i].position + arm, points[i].separation}
                                 : Manifold::Point{points[0].position + arm, no_point};
      };
      head.normal = manifold.normal;
      head.first = point(0);
      add(contact, {head, {point(1), point(2), point(3)}});
    }
    const std::size_t count = found.size();
    for (const EarlierContact& old : earlier) {
      if (count != 0 && old.contact->touches())
        warm_start(old, std::span(pending_).last(count), std::span(own_.fresh_).last(count));
    }
  }

  void add(const Contact& contact, const WideManifold& manifold) {
    own_.results_.push_back(
        {static_cast<std::uint32_t>(pending_.size()), static_cast<std::uint32_t>(own_.fresh_.size()), nullptr});
    own_.fresh_.extend(1)[0] = manifold;
    pending_.extend(1)[0] = contact;
  }

  MeshPairs& own_;
  const NarrowInputs& in_;
  const Contact& blank_;
  Buffer<Contact>& pending_;
  const ShapeRecord& shape_;
  MotionOnMesh motion_;
  Vec3 own_turn_;  ///< in the body's frame
  float size_;
  float margin_;
  /// How far two dynamic bodies both go in the step. If something stops one, that is added to their displacement.
  float shared_travel_ = 0;
};

SCREE_KERNEL void MeshPairs::add(const NarrowInputs& in, const Contact& blank, const Image& image,
                                 const EarlierContacts& earlier, geometry::MeshCollider* collide,
                                 Buffer<Contact>& pending) {
  Pair(*this, in, blank, image, pending).run(earlier, collide);
}

void MeshPairs::add_parts(const NarrowInputs& in, const Contact& blank, const Image& image, std::uint32_t of_a,
                          std::uint32_t of_b, const EarlierContacts& earlier, geometry::MeshCollider* collide,
                          Buffer<Contact>& pending) {
  const ShapeRecord& a = in.shape_of(blank.a);
  const ShapeRecord& b = in.shape_of(blank.b);
  const bool ascending = in.bodies.poses[blank.a].slot < in.bodies.poses[blank.b].slot;
  const std::uint32_t key = a.is_mesh() || b.is_mesh() ? of_a + of_b
                            : ascending                ? pack_parts(of_a, of_b)
                                                       : pack_parts(of_b, of_a);
  Pair(*this, in, blank, image, pending).run_parts(a.parts[of_a], b.parts[of_b], key, earlier, collide);
}

void MeshPairs::write_manifolds(std::span<const Manifold*> kept) const {
  for (const Result& result : results_)
    kept[result.pending_contact] = result.recycled != nullptr ? result.recycled : &fresh_[result.fresh];
}

}  // namespace scree
