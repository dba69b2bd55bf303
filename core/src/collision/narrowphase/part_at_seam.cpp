// Each piece is collided alone, so a rider meets its edge even where a neighbour carries the surface on. Such a contact
// lies in or beneath the plane of another. The pieces concerned are then taken as triangles and collided together, as
// one mesh, whose inner edges are hidden by the rules of geometry/triangles/mesh_pass.cpp.
#include "collision/narrowphase/part_at_seam.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "collision/geometry/near_triangles.hpp"
#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/neighbours.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "model/shapes/swing.hpp"

namespace scree::SCREE_ISA::seams {
namespace {

using geometry::Convex;
using geometry::Frame;
using geometry::MeshManifold;
using geometry::narrow;
using geometry::PlacedPiece;
using geometry::widen;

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
      if (piece[0].is_at_seam) add_triangles({&piece_of(piece[0]), frame_of(piece[0])}, label_of(piece[0]), scratch);
    });
    const auto may_catch = [&](const GroundContact& contact) { return contact.is_redone && runs_into(contact); };
    if (const auto ahead = std::ranges::find_if(contacts_, may_catch); ahead != contacts_.end()) {
      add_pieces_on_the_way(*ahead, scratch);
      drop_buried_sides(scratch.triangles);
    }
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
    if (nearest().separation < -part_.inner_radius / 2) return false;
    // A body lies on few planes at once.
    constexpr int most_barriers = 4;
    for (int i = 0; i < most_barriers; ++i) {
      GroundContact& barrier = *std::ranges::min_element(contacts_, {}, [](const GroundContact& contact) {
        return std::pair(contact.is_explained, contact.separation);
      });
      if (std::exchange(barrier.is_explained, true)) break;
      if (piece_of(barrier).kind <= PartKind::Box) mark_beneath(barrier);
    }
    for (GroundContact& contact : contacts_) {
      if (!contact.is_redone && contact.separation > slop_ && runs_into(contact) && is_off_the_faces(contact))
        contact.is_at_seam = contact.is_redone = true;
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

  [[nodiscard]] bool runs_into(const GroundContact& contact) const {
    const float closing = -dot(displacement_, contact.manifold.normal);
    return rider_.touches(contact) && closing > std::max(contact.separation * geometry::nearly_closed, slop_);
  }

  /// A contact that lies ahead is a plane, and its points are level with the rider as that is now. Unless they are on a
  /// face, they cannot tell whether the rider will clear the piece's edge, or come down on a neighbour first.
  [[nodiscard]] bool is_off_the_faces(const GroundContact& contact) const {
    const Part& piece = piece_of(contact);
    if (piece.kind == PartKind::Plane || piece.kind > PartKind::Box) return false;
    if (piece.kind == PartKind::Mesh) return is_slanted(contact.manifold.normal - nearest().manifold.normal);
    if (is_slanted(contact.manifold.normal - narrow(top_of(contact, contact.manifold.normal).normal))) return true;
    const Convex solid{.part = &piece, .frame = frame_of(contact)};
    return std::ranges::any_of(contact.manifold.points, [&](const Vec3& point) {
      const Convex ball = Convex::ball(widen(point - contact.manifold.shift) - arm_);
      return separation(solid, ball, slop_ / 4).distance > 2 * slop_ + rounding_of(contact);
    });
  }

  [[nodiscard]] const GroundContact& nearest() const {
    return *std::ranges::min_element(contacts_, {}, &GroundContact::separation);
  }

  void mark_beneath(GroundContact& barrier) {
    const Vec3 up = surface_normal(barrier);
    // A rolling part touches in one place, which must not count once for each piece.
    const bool rolls = part_.kind >= PartKind::Curved && rocks(rider_.scratch.pending[barrier.pending]);
    const auto height_of = [&](const GroundContact& contact) {
      const auto height = [&](std::size_t i) { return dot(contact.manifold.points[i] - contact.manifold.shift, up); };
      return std::max({height(0), height(1), height(2), height(3)});
    };
    const float level = height_of(barrier) + 2 * slop_ + rounding_of(barrier);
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
      if (!is_uneven && !is_wedge && height_of(contact) > level + rounding_of(contact)) continue;
      const bool is_doubtful = rolls || is_slanted(contact.manifold.normal - up);
      if (is_doubtful && !is_wedge && !may_hide_edge(contact, up, level - dot(narrow(arm_), up))) continue;
      contact.is_explained = true;
      if (piece_of(contact).kind > PartKind::Box) continue;
      contact.is_at_seam = barrier.is_at_seam = true;
      contact.is_redone = contact.is_redone || is_doubtful;
      // Of the two sides of a wedge, either may be the deeper.
      barrier.is_redone = barrier.is_redone || rolls || is_wedge;
    }
  }

  /// A long rider that lies over a piece's edge touches it along its own normal, whose plane would soon leave the
  /// ground.
  [[nodiscard]] Vec3 surface_normal(const GroundContact& contact) const {
    const Vec3& normal = contact.manifold.normal;
    if (piece_of(contact).kind <= PartKind::Mesh) return normal;
    const Vec3 face = narrow(top_of(contact, normal).normal);
    return dot(face, normal) > 0.9F ? face : normal;
  }

  [[nodiscard]] geometry::Feature top_of(const GroundContact& contact, const Vec3& up) const {
    return geometry::feature_of({.part = &piece_of(contact), .frame = frame_of(contact)}, widen(up));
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
    const geometry::Feature top = top_of(contact, up);
    return std::ranges::any_of(top.corners(), [&](const Position& corner) { return dot(corner, widen(up)) <= level; });
  }

  /// What marks the triangles of a piece, above the bits for their materials. Pieces that keep their contacts share 0.
  [[nodiscard]] std::uint32_t label_of(const GroundContact& first) const {
    return first.is_redone ? static_cast<std::uint32_t>(&first - contacts_.data() + 1) << 8U : 0;
  }

  /// A piece that the rider only passes over has no contact, but it hides the side of the next all the same.
  void add_pieces_on_the_way(const GroundContact& ahead, geometry::MeshScratch& scratch) const {
    const Position centre = rider_.pose().origin + arm_;
    Buffer<PlacedPiece>& pieces = rider_.scratch.seams.pieces;
    find_static_pieces({in_.bodies, in_.shapes}, rider_.statics,
                       {.rider = {rider_.index, ahead.pair.rider_part},
                        .ground = ahead.ground,
                        .centre = centre,
                        .radius = part_.bounding_radius + approach_.margin,
                        .travel = approach_.displacement * double{geometry::cast_steps}},
                       pieces);
    for (PlacedPiece& piece : pieces) {
      piece.frame.origin -= centre;
      const auto has_it = [&](const GroundContact& contact) {
        return contact.is_at_seam && &piece_of(contact) == piece.part &&
               length(frame_of(contact).origin - piece.frame.origin) <= slop_;
      };
      if (std::ranges::none_of(contacts_, has_it)) add_triangles(piece, 0, scratch);
    }
  }

  /// A part that is above a floor cannot reach the sides of its pieces. Left in, they would pass for the walls of a
  /// step that it must clear before it lands.
  void drop_buried_sides(Buffer<geometry::LocalTriangle>& triangles) const {
    geometry::Feature top;
    double least = geometry::endless;
    for (const PlacedPiece& piece : rider_.scratch.seams.pieces) {
      if (piece.part->kind <= PartKind::Mesh) continue;
      const Convex solid{.part = piece.part, .frame = piece.frame};
      const geometry::Separation gap = separation(solid, convex_, slop_ / 4, {}, std::max(least, 0.0));
      if (gap.distance < least) top = feature_of(solid, gap.normal);
      least = std::min(least, gap.distance);
    }
    if (!top.is_polygon()) return;
    const double level = dot(top.points[0], top.normal);
    if (dot(convex_.support(-top.normal), top.normal) - convex_.radius < level - part_.inner_radius / 2) return;
    triangles.erase_if([&](const geometry::LocalTriangle& triangle) {
      const auto& [a, b, c] = triangle.corners;
      const Position area = widen(cross(b - a, c - a));
      const auto is_beneath = [&](const Vec3& corner) { return dot(widen(corner), top.normal) <= level + slop_; };
      return std::abs(dot(area, top.normal)) < length(area) / 2 && std::ranges::all_of(triangle.corners, is_beneath);
    });
  }

  void add_triangles(const PlacedPiece& placed, std::uint32_t label, geometry::MeshScratch& scratch) const {
    const Part& piece = *placed.part;
    const Frame& frame = placed.frame;
    const geometry::Locality locality = geometry::locality_of(part_, approach_, 0);
    if (piece.kind != PartKind::Mesh) {
      return geometry::add_near_faces({.part = &piece, .frame = frame}, approach_.displacement, locality, label,
                                      scratch.triangles);
    }
    Convex within = convex_;
    within.frame = frame.local(convex_.frame);
    find_near_triangles(*piece.mesh, within, {unrotate(frame.axes, approach_.displacement), approach_.margin, slop_}, 0,
                        scratch.near);
    for (const std::uint32_t triangle : scratch.near) {
      geometry::Triangle corners = piece.mesh->corners(triangle);
      for (Position& corner : corners) corner = frame.place(corner);
      const std::uint32_t material = label != 0 ? piece.mesh->material_index(triangle) : 0;
      geometry::add_local_triangle(corners, locality, label | material, scratch.triangles);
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

}  // namespace

void smooth_part(const Rider& rider, Contacts contacts) { PartAtSeam(rider, contacts).smooth(); }

}  // namespace scree::SCREE_ISA::seams
