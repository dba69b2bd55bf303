#include "collision/narrowphase/mesh_pairs.hpp"

#include <algorithm>
#include <array>

#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {
namespace {

using geometry::narrow;
using geometry::widen;

std::size_t point_count(const Contact& contact) {
  return contact.kind == ContactKind::FourPoints ? 4 : contact.is_wide() ? 2 : 1;
}

const Manifold::Point& point_of(const Manifold& manifold, std::size_t i) {
  return i == 0 ? manifold.first : WideManifold::of(manifold).others[i - 1];
}

/// Hands an earlier contact's forces to the new one whose normal is most like its own, and each to the nearest point.
void inherit(const Contact& earlier, const Manifold& from, std::span<Contact> contacts,
             std::span<WideManifold> manifolds) {
  const auto heir =
      std::ranges::max_element(manifolds, {}, [&](const Manifold& m) { return dot(m.normal, from.normal); });
  Contact& contact = contacts[static_cast<std::size_t>(heir - manifolds.begin())];
  const float agreement = std::max(dot(heir->normal, from.normal), 0.0F);
  contact.friction += earlier.friction * agreement;
  contact.torque += earlier.torque * agreement;
  contact.compression = std::max(contact.compression, earlier.compression * agreement);
  for (std::size_t i = 0; i < point_count(earlier); ++i) {
    const auto distance = [&](std::size_t to) {
      return length_squared(point_of(*heir, to).position - point_of(from, i).position);
    };
    const std::size_t to = std::ranges::min(std::array<std::size_t, 4>{0, 1, 2, 3}, {}, distance);
    (to == 0 ? contact.normal_force : heir->forces[to]) +=
        agreement * (i == 0 ? earlier.normal_force : WideManifold::of(from).forces[i]);
  }
}

}  // namespace

/// Where a body stands in a mesh's frame, and how it will move there in this step.
struct MeshPairs::Motion {
  Position offset;
  Quat rotation;
  Vec3 displacement;  ///< of its origin
  Vec3 turn;

  Motion(const Bodies& bodies, BodyIndex mesh, BodyIndex body, float dt) {
    const Pose& frame = bodies.poses[mesh];
    const Pose& pose = bodies.poses[body];
    const Velocity& carrier = bodies.velocities[mesh];
    const Velocity& own = bodies.velocities[body];
    const Position between = pose.origin - frame.origin;
    const bool is_turned = frame.orientation != Quat{};
    offset = is_turned ? unrotate(geometry::axes_of(frame.orientation), between) : between;
    rotation = is_turned ? inverse(frame.orientation) * pose.orientation : pose.orientation;
    Vec3 velocity = own.linear - carrier.linear;
    if (bodies.traits[body].has(Traits::OffCentre))
      velocity -= cross(own.angular, rotate(pose.orientation, pose.centre));
    if (carrier.angular != Vec3{})
      velocity -= cross(carrier.angular, narrow(between) - rotate(frame.orientation, frame.centre));
    displacement = velocity * dt;
    turn = (own.angular - carrier.angular) * dt;
    if (!is_turned) return;
    displacement = unrotate(frame.orientation, displacement);
    turn = unrotate(frame.orientation, turn);
  }

  [[nodiscard]] float distance_from(const Manifold& manifold, float reach) const {
    return distance_moved(narrow(offset) - manifold.offset, rotation * inverse(manifold.rotation), displacement, turn,
                          reach);
  }
};

void MeshPairs::add(const NarrowInputs& in, const Contact& blank, Buffer<Contact>& pending) {
  list_earlier(in, blank.a, blank.b);
  const Motion motion(in.bodies, blank.a, blank.b, in.step.dt);
  const ShapeRecord& shape = in.shape_of(blank.b);
  const float size = pair_size(in.step.tolerances, in.bodies.poses[blank.a], in.bodies.poses[blank.b]);
  std::span<const Earlier> rest = earlier_;
  for (std::uint32_t part = 0; part < shape.part_count; ++part) {
    const auto end = std::ranges::find_if(rest, [&](const Earlier& e) { return e.manifold->parts != part; });
    const std::span<const Earlier> earlier(rest.begin(), end);
    rest = rest.subspan(earlier.size());
    const bool is_curved = shape.parts[part].kind == PartKind::Curved;
    const bool still_serve =
        !earlier.empty() &&
        motion.distance_from(*earlier[0].manifold, in.bodies.poses[blank.b].bounding_radius) <
            most_movement(size, is_curved) &&
        !(is_curved && std::ranges::any_of(earlier, [](const Earlier& e) { return rocks(*e.contact); }));
    still_serve ? recycle(blank, earlier, pending) : compute(in, blank, motion, part, earlier, pending);
  }
}

void MeshPairs::hand_over(std::span<const Manifold*> kept) const {
  for (const Result& result : results_)
    kept[result.pending_contact] = result.recycled != nullptr ? result.recycled : &fresh_[result.fresh];
}

void MeshPairs::list_earlier(const NarrowInputs& in, BodyIndex mesh, BodyIndex body) {
  earlier_.clear();
  if (in.is_new_pair(mesh, body)) return;
  const auto search = [&](BodyIndex owner, BodyIndex partner) {
    const ContactRange& range = in.bodies.contacts[owner];
    for (const Contact& contact : in.contacts.contacts_in(range)) {
      if (contact.partner == in.bodies.poses[partner].slot && contact.manifold != none)
        earlier_.push_back({&contact, &in.contacts.manifold_of(contact, range)});
    }
  };
  search(std::min(mesh, body), std::max(mesh, body));
  if (earlier_.empty() && in.reordered) search(std::max(mesh, body), std::min(mesh, body));
}

void MeshPairs::recycle(const Contact& blank, std::span<const Earlier> earlier, Buffer<Contact>& pending) {
  for (const auto& [contact, manifold] : earlier) {
    results_.push_back({static_cast<std::uint32_t>(pending.size()), 0, manifold});
    pending.push_back({blank.a, blank.b, blank.partner, none, contact->friction, contact->normal_force, contact->torque,
                       contact->compression, contact->kind, contact->mesh_material, blank.flags});
  }
}

void MeshPairs::compute(const NarrowInputs& in, const Contact& blank, const Motion& motion, std::uint32_t index,
                        std::span<const Earlier> earlier, Buffer<Contact>& pending) {
  const Part& part = in.shape_of(blank.b).parts[index];
  const auto convex = geometry::Convex::of(part, geometry::Frame::at(motion.offset, motion.rotation));
  const Vec3 arm = narrow(convex.frame.origin - motion.offset);
  // Spin about a capsule's own axis moves none of its surface.
  const Vec3 turn = part.kind == PartKind::Capsule ? cross(motion.turn, narrow(convex.frame.axes.y)) : motion.turn;
  const float turning = std::min(length(turn), 1.0F) * (part.bounding_radius - part.radius);
  const Pose& mesh = in.bodies.poses[blank.a];
  const Pose& body = in.bodies.poses[blank.b];
  const float size = pair_size(in.step.tolerances, mesh, body);
  // Most of the margin is there so that a manifold can be reused, which that of a moving body will not be.
  const float standing_margin = Tolerances::standing_margin(size);
  const bool is_moving = length(motion.displacement) + length(motion.turn) * part.bounding_radius > standing_margin / 2;
  const float falling = in.step.tolerances.margin(mesh.bounding_radius, body.bounding_radius) - standing_margin;
  const geometry::Approach approach{.displacement = widen(motion.displacement + cross(motion.turn, arm)),
                                    .margin = falling + turning + (is_moving ? standing_margin / 4 : standing_margin),
                                    .slop = Tolerances::thin_slop(size, part.inner_radius),
                                    .falling = falling,
                                    .turning = turning,
                                    .turn = widen(motion.turn)};

  const std::size_t first_pending = pending.size();
  const std::size_t first_fresh = fresh_.size();
  for (auto& [patch, material] :
       collider_.collide(*in.shape_of(blank.a).parts[0].mesh, convex, approach, in.find_triangles)) {
    const std::span<const geometry::ManifoldPoints::Point> points = patch.reduce();
    Contact contact = blank;
    contact.kind = points.size() == 1   ? ContactKind::OnePoint
                   : points.size() == 2 ? ContactKind::TwoPoints
                                        : ContactKind::FourPoints;
    contact.mesh_material = material;
    defer_if_distant(in.bodies, in.step, points[0].separation, contact);

    // An absent point sits on the first.
    const auto point = [&](std::size_t i) {
      return i < points.size() ? Manifold::Point{points[i].position() + arm, points[i].separation}
                               : Manifold::Point{points[0].position() + arm, no_point};
    };
    results_.push_back(
        {static_cast<std::uint32_t>(pending.size()), static_cast<std::uint32_t>(fresh_.size()), nullptr});
    fresh_.push_back({{narrow(motion.offset), part.radius, motion.rotation, narrow(patch.normal()), index, point(0)},
                      {point(1), point(2), point(3)}});
    pending.push_back(contact);
  }
  if (pending.size() == first_pending) return;
  for (const auto& [contact, manifold] : earlier)
    inherit(*contact, *manifold, std::span(pending).subspan(first_pending), std::span(fresh_).subspan(first_fresh));
}

}  // namespace scree
