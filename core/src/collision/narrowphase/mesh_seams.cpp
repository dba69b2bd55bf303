// A mesh that lies wholly on one side of a contact's plane can meet what is on the other side only along that normal.
// So a slanting contact with another piece is with a hidden edge, unless that piece rises through the plane there.
#include "collision/narrowphase/mesh_seams.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include "collision/geometry/manifold_points.hpp"
#include "collision/geometry/mesh_tree.hpp"

namespace scree::SCREE_ISA::seams {
namespace {

/// Whether any corner under a node of a mesh's tree is lower than a level.
bool dips_below(const MeshGeometry& mesh, std::uint32_t index, const Vec3& up, float level) {
  const BoundsTree::Node& node = mesh.tree.node(index);
  for (std::uint32_t slot = 0; slot < node.size; ++slot) {
    const Bounds box = node.boxes.get(slot);
    if (dot(up, box.low + box.high) - dot(abs(up), box.high - box.low) >= 2 * level) continue;
    const std::uint32_t child = node.children[slot];
    const auto is_lower = [&](std::uint32_t vertex) { return dot(up, mesh.vertices[vertex]) < level; };
    if (node.is_leaf ? std::ranges::any_of(mesh.triangles[child], is_lower) : dips_below(mesh, child, up, level))
      return true;
  }
  return false;
}

/// Places are in world axes, from the rider's origin.
struct SeamPlane {
  Position up;
  double level;

  [[nodiscard]] double height_of(const Position& point) const { return dot(point, up) - level; }
};

/// Tells which contacts of one mesh part are with hidden edges.
class EdgeJudge {
 public:
  EdgeJudge(const Rider& rider, const Part& part, float slop) : rider_(rider), part_(part), slop_(slop) {}

  [[nodiscard]] bool has_rider_above(const SeamPlane& plane, float depth) const {
    const geometry::Frame frame = geometry::Frame::at({}, rider_.pose().orientation).place(geometry::frame_of(part_));
    return !dips_below(*part_.mesh, part_.mesh->tree.root(), geometry::narrow(unrotate(frame.axes, plane.up)),
                       static_cast<float>(-plane.height_of(frame.origin) - depth - 2 * slop_));
  }

  [[nodiscard]] bool is_beneath(const GroundContact& contact, const SeamPlane& plane) const {
    if (length_squared(geometry::widen(contact.manifold.normal) - plane.up) < 1e-4) return false;
    const Part& piece = piece_of(contact);
    if (piece.kind == PartKind::Plane || piece.kind > PartKind::Box) return false;
    if (piece.kind != PartKind::Mesh)
      return plane.height_of(geometry::Convex::of(piece, frame_of(contact)).support(plane.up)) <= 2 * slop_;
    return std::ranges::all_of(contact.manifold.points,
                               [&](const Vec3& point) { return is_flush(contact, places_of(contact, point), plane); });
  }

  /// On uneven ground no plane has the whole rider above it. There, each point must be at a triangle of another mesh
  /// that goes on in front of the contact's plane.
  [[nodiscard]] bool is_continued(const GroundContact& contact, Contacts all) const {
    if (piece_of(contact).kind != PartKind::Mesh) return false;
    const Position normal = geometry::widen(contact.manifold.normal);
    return std::ranges::all_of(contact.manifold.points, [&](const Vec3& point) {
      const Places places = places_of(contact, point);
      bool is_hidden = false;
      for (std::size_t i = 0; i < all.size() && !is_hidden; ++i) {
        if (all[i].pair == contact.pair || (i > 0 && all[i].pair == all[i - 1].pair) ||
            piece_of(all[i]).kind != PartKind::Mesh)
          continue;
        for_each_triangle_at(all[i], places,
                             [&](const Position& place, const geometry::Triangle& corners, Position up) {
                               const auto is_in_front = [&](const Position& corner) {
                                 return dot(corner - place, normal) > reach() + 0.25 * length(corner - place);
                               };
                               if (dot(up, geometry::widen(centre()) - place) < 0) up = -up;
                               is_hidden = is_hidden || (std::ranges::any_of(corners, is_in_front) &&
                                                         is_flush(contact, places, {up, dot(up, corners[0])}));
                             });
      }
      return is_hidden;
    });
  }

 private:
  /// Where a point of a contact is now, and where it will have slid to when the gap is closed.
  using Places = std::array<Position, 2>;

  [[nodiscard]] double reach() const { return 6 * slop_; }
  [[nodiscard]] Vec3 centre() const { return rotate(rider_.pose().orientation, rider_.pose().centre); }

  [[nodiscard]] const Part& piece_of(const GroundContact& contact) const {
    return rider_.in.shape_of(contact.ground).parts[contact.pair.ground_part];
  }

  [[nodiscard]] geometry::Frame frame_of(const GroundContact& contact) const {
    const Pose& pose = rider_.in.bodies.poses[contact.ground];
    return geometry::Frame::at(pose.origin - rider_.pose().origin, pose.orientation);
  }

  [[nodiscard]] Places places_of(const GroundContact& contact, const Vec3& point) const {
    const Velocity& velocity = rider_.in.bodies.velocities[rider_.index];
    const Vec3& normal = contact.manifold.normal;
    const Vec3 now = point - contact.manifold.shift;
    const Vec3 own = velocity.linear + cross(velocity.angular, now + normal * contact.separation - centre());
    const float closing = -dot(own, normal);
    const float time =
        closing > 0 ? std::clamp(contact.separation / closing, 0.0F, geometry::cast_steps * rider_.in.step.dt) : 0;
    return {geometry::widen(now), geometry::widen(now + (own + normal * closing) * time)};
  }

  /// Calls visit(place, corners, normal) for the triangles of a contact's piece that are within reach of each place.
  template <class Visit>
  void for_each_triangle_at(const GroundContact& contact, const Places& places, const Visit& visit) const {
    const MeshGeometry& mesh = *piece_of(contact).mesh;
    const geometry::Frame frame = frame_of(contact).place(geometry::frame_of(piece_of(contact)));
    for (const Position& place : std::span(places).first(places[0] == places[1] ? 1 : 2)) {
      double limit = reach() + length(places[1] - places[0]) / 4;
      walk_in_order(MeshTree{mesh}, Bubble(frame.local(place)), limit, [&](std::uint32_t triangle) {
        geometry::Triangle corners = mesh.corners(triangle);
        for (Position& corner : corners) corner = frame.place(corner);
        const Position area = cross(corners[1] - corners[0], corners[2] - corners[0]);
        if (area != Position{} && distance_to_triangle(corners, normalized(area), place) <= limit)
          visit(place, corners, normalized(area));
      });
    }
  }

  /// Whether a contact's mesh is at one of the places, and at neither rises steeply enough to account for its normal.
  [[nodiscard]] bool is_flush(const GroundContact& contact, const Places& places, const SeamPlane& plane) const {
    const double sine = length(cross(geometry::widen(contact.manifold.normal), plane.up));
    const auto is_above = [&](const Position& corner) { return plane.height_of(corner) > 2 * slop_; };
    bool is_near = false;
    bool rises = false;
    for_each_triangle_at(
        contact, places, [&](const Position& place, const geometry::Triangle& corners, const Position& normal) {
          is_near = is_near || plane.height_of(place) <=
                                   4 * slop_ + length(places[1] - places[0]) / 4;  // An open shell keeps two slops off.
          rises = rises || (length(cross(normal, plane.up)) > sine / 2 && std::ranges::any_of(corners, is_above));
        });
    return is_near && !rises;
  }

  const Rider& rider_;
  const Part& part_;
  double slop_;
};

void drop_contact(const Rider& rider, GroundContact& contact) {
  contact.is_explained = true;
  Contact& pending = rider.scratch.pending[contact.pending];
  pending.take_forces({});
  pending.flags &= static_cast<std::uint16_t>(~(Contact::Distant | Contact::LeftToCast));
  pending.kind = ContactKind::Apart;
  rider.scratch.kept[contact.pending] = nullptr;
}

}  // namespace

void drop_hidden_edges(const Rider& rider, Contacts contacts) {
  const Part& part = rider.in.shape_of(rider.index).parts[contacts[0].pair.rider_part];
  const float radius = rider.pose().bounding_radius;
  const float size = rider.in.step.tolerances.size(radius, radius);
  const EdgeJudge judge(rider, part, Tolerances::thin_slop(size, part.inner_radius));
  for (GroundContact& contact : contacts) {
    if (rider.touches(contact) && judge.is_continued(contact, contacts)) drop_contact(rider, contact);
  }
  const float depth = std::max(-std::ranges::min(contacts, {}, &GroundContact::separation).separation, 0.0F);
  // A body lies on few planes at once.
  constexpr int most_planes = 4;
  for (int i = 0; i < most_planes; ++i) {
    GroundContact& bearer = *std::ranges::min_element(
        contacts, {}, [](const GroundContact& contact) { return std::pair(contact.is_explained, contact.separation); });
    if (std::exchange(bearer.is_explained, true) || bearer.separation > Tolerances::standing_margin(size)) return;
    if (!rider.touches(bearer)) continue;
    const SeamPlane plane{geometry::widen(bearer.manifold.normal),
                          dot(bearer.manifold.points[0] - bearer.manifold.shift, bearer.manifold.normal)};
    std::optional<bool> separates;
    for (GroundContact& contact : contacts) {
      if (contact.pair == bearer.pair || !rider.touches(contact) || !judge.is_beneath(contact, plane)) continue;
      if (!separates) separates = judge.has_rider_above(plane, depth);
      if (*separates) drop_contact(rider, contact);
    }
  }
}

}  // namespace scree::SCREE_ISA::seams
