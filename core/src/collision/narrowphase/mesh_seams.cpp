// A mesh that lies wholly on one side of a contact's plane can meet what is on the other side only along that normal.
// So a slanting contact with another piece is with a hidden edge, unless that piece rises through the plane there.
#include "collision/narrowphase/mesh_seams.hpp"

#include <algorithm>
#include <array>
#include <optional>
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

/// The plane of a contact that bears a mesh. Places are in world axes, from the rider's origin.
class BearingPlane {
 public:
  BearingPlane(const Rider& rider, const GroundContact& bearer, float slop)
      : rider_(rider),
        part_(rider.in.shape_of(rider.index).parts[bearer.pair.rider_part]),
        up_(geometry::widen(bearer.manifold.normal)),
        level_(dot(bearer.manifold.points[0] - bearer.manifold.shift, bearer.manifold.normal)),
        slop_(slop) {}

  [[nodiscard]] bool has_rider_above(float depth) const {
    const geometry::Frame frame = geometry::Frame::at({}, rider_.pose().orientation).place(geometry::frame_of(part_));
    return !dips_below(*part_.mesh, part_.mesh->tree.root(), geometry::narrow(unrotate(frame.axes, up_)),
                       static_cast<float>(level_ - dot(frame.origin, up_) - depth - 2 * slop_));
  }

  [[nodiscard]] bool hides(const GroundContact& contact) const {
    const Position normal = geometry::widen(contact.manifold.normal);
    if (length_squared(normal - up_) < 1e-4) return false;
    const Pose& pose = rider_.in.bodies.poses[contact.ground];
    const Part& piece = rider_.in.shape_of(contact.ground).parts[contact.pair.ground_part];
    const geometry::Frame ground = geometry::Frame::at(pose.origin - rider_.pose().origin, pose.orientation);
    if (piece.kind == PartKind::Plane || piece.kind > PartKind::Box) return false;
    if (piece.kind != PartKind::Mesh) return !is_above(geometry::Convex::of(piece, ground).support(up_));
    return std::ranges::all_of(contact.manifold.points, [&](const Vec3& point) {
      const Position place = geometry::widen(point - contact.manifold.shift);
      return is_flush(*piece.mesh, ground.place(geometry::frame_of(piece)),
                      {place, place + slide_of(contact, geometry::narrow(place))}, length(cross(normal, up_)));
    });
  }

 private:
  [[nodiscard]] bool is_above(const Position& point) const { return dot(point, up_) > level_ + 2 * slop_; }

  /// How far a point of a contact moves along the contact's plane before the gap is closed.
  [[nodiscard]] Position slide_of(const GroundContact& contact, const Vec3& point) const {
    const Velocity& velocity = rider_.in.bodies.velocities[rider_.index];
    const Vec3& normal = contact.manifold.normal;
    const Vec3 arm = point + normal * contact.separation - rotate(rider_.pose().orientation, rider_.pose().centre);
    const Vec3 own = velocity.linear + cross(velocity.angular, arm);
    const float closing = -dot(own, normal);
    if (closing <= 0 || contact.separation <= 0) return {};
    return geometry::widen(own + normal * closing) *
           double{std::min(contact.separation / closing, geometry::cast_steps * rider_.in.step.dt)};
  }

  /// Whether a mesh comes near one of two places, and at neither rises steeply enough to account for a normal that
  /// leans by `sine`.
  [[nodiscard]] bool is_flush(const MeshGeometry& mesh, const geometry::Frame& frame,
                              const std::array<Position, 2>& places, double sine) const {
    bool is_near = false;
    bool rises = false;
    for (const Position& place : places) {
      const Position local = frame.local(place);
      double reach = 6 * slop_;
      walk_in_order(MeshTree{mesh}, Bubble(local), reach, [&](std::uint32_t triangle) {
        const geometry::Triangle corners = mesh.corners(triangle);
        const Position area = cross(corners[1] - corners[0], corners[2] - corners[0]);
        if (area == Position{} || distance_to_triangle(corners, normalized(area), local) > reach) return;
        is_near = is_near || !is_above(place - up_ * (2 * slop_));  // An open shell keeps that far off.
        rises = rises || (length(cross(rotate(frame.axes, area), up_)) > sine / 2 * length(area) &&
                          std::ranges::any_of(corners, [&](const Position& p) { return is_above(frame.place(p)); }));
      });
    }
    return is_near && !rises;
  }

  const Rider& rider_;
  const Part& part_;
  Position up_;
  double level_;
  double slop_;
};

}  // namespace

void drop_hidden_edges(const Rider& rider, Contacts contacts) {
  const Part& part = rider.in.shape_of(rider.index).parts[contacts[0].pair.rider_part];
  const float radius = rider.pose().bounding_radius;
  const float size = rider.in.step.tolerances.size(radius, radius);
  const float slop = Tolerances::thin_slop(size, part.inner_radius);
  const float depth = std::max(-std::ranges::min(contacts, {}, &GroundContact::separation).separation, 0.0F);
  // A body lies on few planes at once.
  constexpr int most_planes = 4;
  for (int i = 0; i < most_planes; ++i) {
    GroundContact& bearer = *std::ranges::min_element(
        contacts, {}, [](const GroundContact& contact) { return std::pair(contact.is_explained, contact.separation); });
    if (std::exchange(bearer.is_explained, true) || bearer.separation > Tolerances::standing_margin(size)) return;
    if (!rider.touches(bearer)) continue;
    const BearingPlane plane(rider, bearer, slop);
    std::optional<bool> separates;
    for (GroundContact& contact : contacts) {
      if (contact.pair == bearer.pair || !rider.touches(contact) || !plane.hides(contact)) continue;
      if (!separates) separates = plane.has_rider_above(depth);
      if (!*separates) break;
      contact.is_explained = true;
      Contact& pending = rider.scratch.pending[contact.pending];
      pending.take_forces({});
      pending.flags &= static_cast<std::uint16_t>(~(Contact::Distant | Contact::LeftToCast));
      pending.kind = ContactKind::Apart;
      rider.scratch.kept[contact.pending] = nullptr;
    }
  }
}

}  // namespace scree::SCREE_ISA::seams
