// Each piece is collided alone, so a rider meets its edge even where a neighbour carries the surface on. Such a contact
// lies in or beneath the plane of another. The pieces concerned are then taken as triangles and collided together, as
// one mesh, whose inner edges are hidden by the rules of geometry/triangles/mesh_contacts.cpp.
#include "collision/narrowphase/seams.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "collision/geometry/near_triangles.hpp"
#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "collision/narrowphase/seam_loads.hpp"
#include "model/shapes/swing.hpp"

namespace scree::SCREE_ISA {
namespace seams {
namespace {

using geometry::Convex;
using geometry::Frame;
using geometry::MeshManifold;
using geometry::narrow;
using geometry::widen;

/// Calls visit(run) for each run of contacts that have the same key.
template <class Key, class Visit>
void for_each_run(Contacts contacts, const Key& key, const Visit& visit) {
  while (!contacts.empty()) {
    std::size_t count = 1;
    while (count < contacts.size() && key(contacts[count]) == key(contacts[0])) ++count;
    visit(contacts.first(count));
    contacts = contacts.subspan(count);
  }
}

template <class Visit>
void for_each_piece_of(Contacts contacts, const Visit& visit) {
  for_each_run(
      contacts, [](const GroundContact& contact) { return contact.pair; }, visit);
}

/// A wheel's line of contact that crosses a seam comes out as a line on each piece. Every point adds to a contact's
/// stiffness, so the wheel would rise there. This keeps only the two ends of the whole line.
void join_lines(Buffer<MeshManifold>& manifolds, float near) {
  constexpr float parallel = 0.9995F;
  if (manifolds.size() < 2) return;
  const auto depth_of = [](const MeshManifold& manifold) { return manifold.points()[0].separation; };
  const Vec3 up = std::ranges::min_element(manifolds, {}, depth_of)->normal;
  const auto is_line = [&](const MeshManifold& m) { return m.count <= 2 && dot(m.normal, up) > parallel; };
  const auto for_each_point = [&](const auto& visit) {
    for (const MeshManifold& manifold : manifolds) {
      for (const MeshManifold::Point& point : manifold.points().first(is_line(manifold) ? manifold.count : 0))
        visit(point);
    }
  };
  std::array<const MeshManifold::Point*, 2> ends{};
  float longest = -1;
  bool is_cut = false;
  for_each_point([&](const MeshManifold::Point& a) {
    for_each_point([&](const MeshManifold::Point& b) {
      const float distance = length(b.position - a.position);
      is_cut = is_cut || (&a != &b && distance <= near);
      if (distance > longest) ends = {&a, distance > near ? &b : &a};
      longest = std::max(longest, distance);
    });
  });
  if (!is_cut) return;
  for (MeshManifold& manifold : manifolds) {
    if (!is_line(manifold)) continue;
    std::size_t kept = 0;
    for (const MeshManifold::Point& point : manifold.points()) {
      if (&point == ends[0] || &point == ends[1]) manifold.room[kept++] = point;
    }
    manifold.count = kept;
  }
  manifolds.erase_if([](const MeshManifold& manifold) { return manifold.count == 0; });
}

/// One part of a rider on the pieces that it touches. Places are in world axes, from the part's origin.
class PartAtSeam {
 public:
  PartAtSeam(const Rider& rider, Contacts contacts)
      : rider_(rider),
        in_(rider.in),
        contacts_(contacts),
        part_(in_.shape_of(rider.index).parts[contacts[0].pair.rider_part]),
        convex_(Convex::of(part_, Frame::at({}, rider.pose().orientation))),
        arm_(std::exchange(convex_.frame.origin, {})) {
    const Pose& pose = rider.pose();
    const Velocity& velocity = in_.bodies.velocities[rider.index];
    const Tolerances& tolerances = in_.step.tolerances;
    const float size = tolerances.size(pose.bounding_radius, pose.bounding_radius);
    const Vec3 turn = velocity.angular * in_.step.dt;
    const Vec3 own_turn = narrow(unrotate(convex_.frame.axes, widen(turn)));
    const float standing_margin = Tolerances::standing_margin(size_of_part(size, part_.bounding_radius));
    const float falling = tolerances.gravity * in_.step.dt * in_.step.dt / 2;
    const float turning = std::min({core_swing(part_, own_turn), surface_swing(part_, own_turn) + 4 * standing_margin,
                                    part_.bounding_radius - part_.radius});
    displacement_ = velocity.linear * in_.step.dt + cross(turn, narrow(arm_) - rotate(pose.orientation, pose.centre));
    slop_ = Tolerances::thin_slop(size, part_.inner_radius);
    approach_ = {widen(displacement_), std::min(falling, tolerances.length_scale / 2) + standing_margin + turning,
                 slop_};
  }

  void smooth() {
    for (GroundContact& contact : contacts_) {
      if (rider_.touches(contact)) continue;
      const Position up = widen(contact.manifold.normal);
      contact.manifold.points.fill(narrow(arm_ + convex_.support(-up) - up * (convex_.radius + contact.separation)));
    }
    if (!find_seams()) return;
    geometry::MeshScratch& scratch = rider_.scratch.seams.triangles;
    scratch.triangles.clear();
    for_each_piece_of(contacts_, [&](Contacts piece) {
      if (piece[0].is_at_seam) add_triangles(piece[0], scratch);
    });
    collide_with_triangles(convex_, approach_, scratch);
    if (part_.kind >= PartKind::Curved) join_lines(scratch.manifolds, 4 * slop_);
    for_each_piece_of(contacts_, [&](Contacts piece) {
      if (piece[0].is_redone) redo(piece, scratch.manifolds);
    });
  }

 private:
  [[nodiscard]] const Part& piece_of(const GroundContact& contact) const {
    return in_.shape_of(contact.ground).parts[contact.pair.ground_part];
  }

  [[nodiscard]] Frame frame_of(const GroundContact& contact) const {
    const Pose pose = rider_.ground_pose(contact);
    const Part& piece = piece_of(contact);
    return Frame::at(pose.origin - rider_.pose().origin - arm_, pose.orientation)
        .place(Frame::at(widen(piece.position), piece.orientation));
  }

  /// Marks the contacts, and returns whether any must be found again.
  bool find_seams() {
    // In a deep overlap, a solid knows the way out better than its faces do.
    if (std::ranges::min(contacts_, {}, &GroundContact::separation).separation < -part_.inner_radius / 2) return false;
    // A body lies on few planes at once.
    constexpr int most_barriers = 4;
    for (int i = 0; i < most_barriers; ++i) {
      GroundContact& barrier = *std::ranges::min_element(contacts_, {}, [](const GroundContact& contact) {
        return std::pair(contact.is_explained, contact.separation);
      });
      if (std::exchange(barrier.is_explained, true)) break;
      if (piece_of(barrier).kind <= PartKind::Box) mark_beneath(barrier);
    }
    if (std::ranges::none_of(contacts_, &GroundContact::is_redone)) return false;
    for_each_piece_of(contacts_, [&](Contacts piece) {
      const bool is_at_seam = std::ranges::any_of(piece, &GroundContact::is_at_seam);
      const bool is_redone = std::ranges::any_of(piece, &GroundContact::is_redone) ||
                             (is_at_seam && piece_of(piece[0]).kind == PartKind::Mesh);
      for (GroundContact& contact : piece) {
        contact.is_at_seam = is_at_seam;
        contact.is_redone = is_redone;
      }
    });
    return true;
  }

  void mark_beneath(GroundContact& barrier) {
    const Vec3 up = barrier.manifold.normal;
    // A rolling part touches in one place, which must not count once for each piece.
    const bool rolls = part_.kind >= PartKind::Curved && rocks(rider_.scratch.pending[barrier.pending]);
    const auto height_of = [&](const GroundContact& contact) {
      const auto height = [&](std::size_t i) { return dot(contact.manifold.points[i] - contact.manifold.shift, up); };
      return std::max({height(0), height(1), height(2), height(3)});
    };
    const float level = height_of(barrier) + 2 * slop_ + rounding_of(barrier);
    const float most_descent = std::max(-dot(displacement_, up), 0.0F) + static_cast<float>(approach_.margin);
    for (GroundContact& contact : contacts_) {
      if (contact.pair == barrier.pair || !rider_.touches(contact)) continue;
      // On uneven ground, the edge of the next tile may be above the plane and yet be hidden.
      const bool is_uneven = piece_of(contact).kind == PartKind::Mesh && piece_of(barrier).kind == PartKind::Mesh &&
                             dot(contact.manifold.normal, up) < 0.99F;
      // The foot of a wall that presses a rim into the floor is found again too.
      const bool is_wedge = part_.kind <= PartKind::Curved && dot(contact.manifold.normal, up) < -0.05F &&
                            std::ranges::any_of(contact.manifold.points, [&](const Vec3& point) {
                              return std::abs(dot(point - contact.manifold.shift, up) - level) <=
                                     4 * slop_ + std::max(contact.separation, 0.0F);
                            });
      const bool is_doubtful = rolls || is_slanted(contact.manifold.normal - up);
      // The points of a contact that lies ahead may be level with the rider as it is now, before it has come down.
      const float descent = is_doubtful && contact.separation > 0 ? most_descent : 0;
      if (!is_uneven && !is_wedge && height_of(contact) - descent > level + rounding_of(contact)) continue;
      if (is_doubtful && !is_wedge && !may_hide_edge(contact, up, level - dot(narrow(arm_), up))) continue;
      contact.is_explained = true;
      if (piece_of(contact).kind > PartKind::Box) continue;
      contact.is_at_seam = barrier.is_at_seam = true;
      contact.is_redone = contact.is_redone || is_doubtful;
      barrier.is_redone = barrier.is_redone || rolls;
    }
  }

  /// A manifold is measured in floats from the origin of one of its bodies.
  [[nodiscard]] float rounding_of(const GroundContact& contact) const {
    return length(rider_.scratch.kept[contact.pending]->offset) * 5e-7F;
  }

  /// Whether a difference between two normals could be felt.
  [[nodiscard]] bool is_slanted(const Vec3& lean) const {
    return length_squared(lean) > 1e-4F || std::abs(dot(lean, displacement_)) > slop_ / 256;
  }

  /// Whether a piece's top comes down to a level. That of a wall or a kerb does not.
  [[nodiscard]] bool may_hide_edge(const GroundContact& contact, const Vec3& up, float level) const {
    const Part& piece = piece_of(contact);
    if (piece.kind <= PartKind::Mesh) return piece.kind == PartKind::Mesh || dot(contact.manifold.normal, up) > 0.99F;
    if (piece.kind > PartKind::Box) return false;
    const geometry::Feature top = geometry::feature_of({.part = &piece, .frame = frame_of(contact)}, widen(up));
    return std::ranges::any_of(top.corners(), [&](const Position& corner) { return dot(corner, widen(up)) <= level; });
  }

  /// What marks the triangles of a piece, above the bits for their materials. Pieces that keep their contacts share 0.
  [[nodiscard]] std::uint32_t label_of(const GroundContact& first) const {
    return first.is_redone ? static_cast<std::uint32_t>(&first - contacts_.data() + 1) << 8U : 0;
  }

  void add_triangles(const GroundContact& first, geometry::MeshScratch& scratch) const {
    const Part& piece = piece_of(first);
    const Frame frame = frame_of(first);
    const geometry::Locality locality = geometry::locality_of(part_, approach_, 0);
    if (piece.kind != PartKind::Mesh) {
      return geometry::add_near_faces({.part = &piece, .frame = frame}, approach_.displacement, locality,
                                      label_of(first), scratch.triangles);
    }
    Convex within = convex_;
    within.frame = frame.local(convex_.frame);
    find_near_triangles(*piece.mesh, within, {unrotate(frame.axes, approach_.displacement), approach_.margin, slop_}, 0,
                        scratch.near);
    for (const std::uint32_t triangle : scratch.near) {
      geometry::Triangle corners = piece.mesh->corners(triangle);
      for (Position& corner : corners) corner = frame.place(corner);
      const std::uint32_t material = first.is_redone ? piece.mesh->material_index(triangle) : 0;
      geometry::add_local_triangle(corners, locality, label_of(first) | material, scratch.triangles);
    }
  }

  /// Gives a piece's contacts its manifolds, the most pressing first, and drops the contacts that are left over.
  void redo(Contacts piece, std::span<const MeshManifold> found) const {
    const auto rank = [&](const MeshManifold& manifold) {
      return std::pair(manifold.points()[0].separation + std::min(dot(manifold.normal, displacement_), 0.0F),
                       &manifold);
    };
    const MeshManifold* last = nullptr;
    for (GroundContact& contact : piece) {
      const MeshManifold* next = nullptr;
      for (const MeshManifold& manifold : found) {
        const bool is_left =
            (manifold.material & ~0xFFU) == label_of(piece[0]) && (last == nullptr || rank(manifold) > rank(*last));
        if (is_left && (next == nullptr || rank(manifold) < rank(*next))) next = &manifold;
      }
      Contact& pending = rider_.scratch.pending[contact.pending];
      pending.take_forces({});
      pending.flags &= static_cast<std::uint16_t>(~(Contact::Distant | Contact::LeftToCast));
      if (next != nullptr) {
        write(*next, contact);
        last = next;
      } else {
        pending.kind = ContactKind::Apart;
        rider_.scratch.kept[contact.pending] = nullptr;
      }
    }
  }

  void write(const MeshManifold& found, GroundContact& contact) const {
    WideManifold& manifold = rider_.edit(contact);
    Contact& pending = rider_.scratch.pending[contact.pending];
    const bool rider_is_a = pending.a == rider_.index;
    const Pose a = rider_is_a ? rider_.pose() : rider_.ground_pose(contact);
    const Pose b = rider_is_a ? rider_.ground_pose(contact) : rider_.pose();
    const Basis<float> of_a = basis_of(a.orientation);
    const std::span<const MeshManifold::Point> points = found.points();
    const auto point = [&](std::size_t i) {
      const auto [on_core, separation] = points[i < points.size() ? i : 0];
      Position from_b = arm_ + widen(on_core);
      if (rider_is_a) from_b -= (b.origin - a.origin) + widen(found.normal * (part_.radius + separation));
      return Manifold::Point{unrotate(of_a, narrow(from_b)), i < points.size() ? separation : no_point};
    };
    manifold = {{unrotate(of_a, narrow(b.origin - a.origin)), manifold.radius, inverse(a.orientation) * b.orientation,
                 unrotate(of_a, rider_is_a ? -found.normal : found.normal), manifold.parts, point(0)},
                {point(1), point(2), point(3)}};
    pending.kind = kind_by_point_count[points.size()];
    pending.mesh_material = static_cast<std::uint8_t>(found.material);
    defer_if_distant(in_.bodies, in_.step, points[0].separation, pending);
    contact.separation = points[0].separation;
    contact.manifold = rider_.view(contact);
  }

  const Rider& rider_;
  const NarrowInputs& in_;
  Contacts contacts_;
  const Part& part_;
  Convex convex_;
  Position arm_;  ///< from the rider's origin
  Vec3 displacement_;
  float slop_;
  geometry::Approach approach_;
};

/// Whether one static body can have seams: between its parts, or with its own periodic images.
bool is_in_pieces(const Bodies& bodies, BodyIndex ground) {
  const Traits traits = bodies.traits[ground];
  return traits.has(Traits::Compound) || (traits.has(Traits::Wide) && has_images(bodies, ground));
}

/// Whether a pending contact is with a static body, and touches it or else knows a plane that they are apart across.
bool is_with_ground(const Bodies& bodies, const NarrowScratch& scratch, std::size_t i) {
  const Contact& contact = scratch.pending[i];
  return contact.has(Contact::Fixed) && scratch.kept[i] != nullptr &&
         bodies.traits[std::max(contact.a, contact.b)].has(Traits::Static) &&
         (contact.touches() || length_squared(scratch.kept[i]->normal) > 0.5F);
}

SCREE_NOINLINE void smooth_rider(const Rider& rider, std::size_t first, std::size_t end, bool is_landing) {
  const Bodies& bodies = rider.in.bodies;
  Buffer<GroundContact>& contacts = rider.scratch.seams.contacts;
  contacts.clear();
  for (std::size_t i = first; i < end; ++i) {
    const Contact& contact = rider.scratch.pending[i];
    if (!is_with_ground(bodies, rider.scratch, i) || !(contact.touches() || is_landing)) continue;
    const Manifold& manifold = *rider.scratch.kept[i];
    const BodyIndex ground = std::max(contact.a, contact.b);
    const Image of_b = image_of(bodies, contact, &manifold);
    const Image image = ground == contact.b ? of_b : of_b.opposite();
    const GroundPair pair = ground_pair_of(bodies, rider.index, ground, image, manifold);
    // A mesh has met the pieces with their neighbours in view: see geometry/scenery.hpp.
    if (rider.in.shape_of(rider.index).parts[pair.rider_part].kind == PartKind::Mesh) continue;
    contacts.push_back(
        {pair,
         static_cast<std::uint32_t>(i),
         ground,
         contact.least_separation(manifold),
         {rider.pose(), pose_in(image, bodies.poses[ground]), contact.a == rider.index, contact, manifold},
         image});
  }
  std::ranges::sort(contacts, {},
                    [](const GroundContact& contact) { return std::pair(contact.pair, contact.pending); });
  for_each_run(
      contacts, [](const GroundContact& contact) { return contact.pair.rider_part; },
      [&](Contacts of_part) {
        if (of_part.front().pair != of_part.back().pair) PartAtSeam(rider, of_part).smooth();
      });
  contacts.erase_if([&](const GroundContact& contact) { return !contact.is_redone && !rider.touches(contact); });
  pass_on_loads(rider, contacts);
}

/// Most riders are near one piece, and have been for more than a step. This is all that they cost.
void visit_rider(const Rider& rider, std::size_t first, std::size_t end) {
  const Bodies& bodies = rider.in.bodies;
  const Buffer<Contact>& pending = rider.scratch.pending;
  const bool has_pieces = is_in_pieces(bodies, std::max(pending[first].a, pending[first].b));
  bool is_near_several = false;
  std::size_t touching = 0;
  std::size_t nearest = first;
  float least = no_point;
  for (std::size_t i = first; i < end; ++i) {
    if (!is_with_ground(bodies, rider.scratch, i)) continue;
    is_near_several = is_near_several || (i > first && has_pieces) || pending[i].partner != pending[first].partner;
    if (!pending[i].touches()) continue;
    ++touching;
    const float separation = pending[i].least_separation(*rider.scratch.kept[i]);
    if (separation < least) nearest = i;
    least = std::min(least, separation);
  }
  if (touching == 0) return;
  // A body that is about to land may be found to miss the piece beneath it, and to meet the edge of the next.
  const bool is_landing = least > 0;
  if ((is_near_several && (touching > 1 || is_landing)) || has_just_crossed(rider, nearest))
    smooth_rider(rider, first, end, is_landing);
}

}  // namespace
}  // namespace seams

SCREE_KERNEL void smooth_seams(const NarrowInputs& in, std::size_t static_bodies, NarrowScratch& scratch) {
  scratch.seams.manifolds.clear();
  if (scratch.resting_pairs.empty()) return;
  if (static_bodies == 1 && !seams::is_in_pieces(in.bodies, scratch.resting_pairs[0].b)) return;
  const std::span<const Contact> pending = scratch.pending;
  for (std::size_t first = 0, end = 1; first < pending.size(); first = end, ++end) {
    if (!seams::is_with_ground(in.bodies, scratch, first)) continue;
    // A static body comes after every awake one, so the rider owns the contact.
    const seams::Rider rider{in, scratch, std::min(pending[first].a, pending[first].b)};
    while (end < pending.size() && std::min(pending[end].a, pending[end].b) == rider.index) ++end;
    seams::visit_rider(rider, first, end);
  }
}

}  // namespace scree::SCREE_ISA
