#include "collision/narrowphase/mesh_pairs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "model/bodies/pair_size.hpp"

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

}  // namespace

/// A body's pose in a mesh's frame, and how it will move there in this step.
struct MeshPairs::Motion {
  Position offset;
  Quat rotation;
  Vec3 displacement;  ///< of its origin
  Vec3 turn;

  Motion(const Bodies& bodies, BodyIndex mesh, BodyIndex body, float dt) {
    const Pose& frame = bodies.poses[mesh];
    const Pose& pose = bodies.poses[body];
    const Velocity& mesh_velocity = bodies.velocities[mesh];
    const Velocity& own = bodies.velocities[body];
    const Position between = pose.origin - frame.origin;
    const bool is_turned = frame.orientation != Quat{};
    offset = is_turned ? unrotate(geometry::axes_of(frame.orientation), between) : between;
    rotation = is_turned ? inverse(frame.orientation) * pose.orientation : pose.orientation;
    Vec3 velocity = own.linear - mesh_velocity.linear;
    if (bodies.traits[body].has(Traits::OffCentre))
      velocity -= cross(own.angular, rotate(pose.orientation, pose.centre));
    if (mesh_velocity.angular != Vec3{})
      velocity -= cross(mesh_velocity.angular, narrow(between) - rotate(frame.orientation, frame.centre));
    displacement = velocity * dt;
    turn = (own.angular - mesh_velocity.angular) * dt;
    if (!is_turned) return;
    displacement = unrotate(frame.orientation, displacement);
    turn = unrotate(frame.orientation, turn);
  }

  [[nodiscard]] float distance_from(const Manifold& manifold, float radius) const {
    return distance_moved(narrow(offset) - manifold.offset, rotation * inverse(manifold.rotation), displacement, turn,
                          radius);
  }
};

void MeshPairs::add(const NarrowInputs& in, const Contact& blank, Buffer<Contact>& pending) {
  list_earlier(in, blank.a, blank.b);
  const Motion motion(in.bodies, blank.a, blank.b, in.step.dt);
  const ShapeRecord& shape = in.shape_of(blank.b);
  const float size = pair_size(in.step.tolerances, in.bodies.poses[blank.a], in.bodies.poses[blank.b]);
  std::span<const EarlierContact> rest = earlier_;
  for (std::uint32_t part = 0; part < shape.part_count; ++part) {
    const auto end = std::ranges::find_if(rest, [&](const EarlierContact& e) { return e.manifold->parts != part; });
    const std::span<const EarlierContact> earlier(rest.begin(), end);
    rest = rest.subspan(earlier.size());
    const bool is_curved = shape.parts[part].kind == PartKind::Curved;
    const bool can_recycle =
        !earlier.empty() &&
        motion.distance_from(*earlier[0].manifold, in.bodies.poses[blank.b].bounding_radius) <
            most_movement(size, is_curved) &&
        !(is_curved && std::ranges::any_of(earlier, [](const EarlierContact& e) { return rocks(*e.contact); }));
    if (!can_recycle) {
      compute(in, blank, motion, part, earlier, pending);
      continue;
    }
    for (const auto& [old, manifold] : earlier) {
      results_.push_back({static_cast<std::uint32_t>(pending.size()), 0, manifold});
      Contact& contact = pending.extend(1)[0] = blank;
      contact.take_forces(*old);
      contact.kind = old->kind;
      contact.mesh_material = old->mesh_material;
    }
  }
}

void MeshPairs::write_manifolds(std::span<const Manifold*> kept) const {
  for (const Result& result : results_)
    kept[result.pending_contact] = result.recycled != nullptr ? result.recycled : &fresh_[result.fresh];
}

void MeshPairs::list_earlier(const NarrowInputs& in, BodyIndex mesh, BodyIndex body) {
  earlier_.clear();
  if (in.is_new_pair(mesh, body)) return;
  const auto search = [&](BodyIndex owner, BodyIndex partner) {
    find_earlier_contact(in, owner, partner, [&](const EarlierContact& earlier) {
      if (earlier.manifold != nullptr) earlier_.push_back(earlier);
      return false;
    });
  };
  search(std::min(mesh, body), std::max(mesh, body));
  if (earlier_.empty() && in.reordered) search(std::max(mesh, body), std::min(mesh, body));
}

void MeshPairs::compute(const NarrowInputs& in, const Contact& blank, const Motion& motion, std::uint32_t index,
                        std::span<const EarlierContact> earlier, Buffer<Contact>& pending) {
  const Part& part = in.shape_of(blank.b).parts[index];
  const auto convex = geometry::Convex::of(part, geometry::Frame::at(motion.offset, motion.rotation));
  const Vec3 arm = narrow(convex.frame.origin - motion.offset);
  // Spin about a capsule's own axis moves none of its surface.
  const Vec3 turn = part.kind == PartKind::Capsule ? cross(motion.turn, narrow(convex.frame.axes.y)) : motion.turn;
  const float turning = std::min(length(turn), 1.0F) * (part.bounding_radius - part.radius);
  const Pose& mesh = in.bodies.poses[blank.a];
  const Pose& body = in.bodies.poses[blank.b];
  const float size = pair_size(in.step.tolerances, mesh, body);
  // Most of the margin is there for recycling, and a moving body's manifold will not be recycled.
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
  for (auto& [manifold, material] :
       collider_.collide(*in.shape_of(blank.a).parts[0].mesh, convex, approach, in.find_triangles)) {
    const std::span<const geometry::ManifoldPoints::Point> points = manifold.reduce();
    Contact contact = blank;
    contact.kind = baseline::kind_by_point_count[points.size()];
    contact.mesh_material = material;
    defer_if_distant(in.bodies, in.step, points[0].separation, contact);

    // An absent point sits on the first.
    const auto point = [&](std::size_t i) {
      return i < points.size() ? Manifold::Point{points[i].position() + arm, points[i].separation}
                               : Manifold::Point{points[0].position() + arm, no_point};
    };
    results_.push_back(
        {static_cast<std::uint32_t>(pending.size()), static_cast<std::uint32_t>(fresh_.size()), nullptr});
    fresh_.push_back({{narrow(motion.offset), part.radius, motion.rotation, narrow(manifold.normal()), index, point(0)},
                      {point(1), point(2), point(3)}});
    pending.push_back(contact);
  }
  if (pending.size() == first_pending) return;
  for (const EarlierContact& old : earlier)
    warm_start(old, std::span(pending).subspan(first_pending), std::span(fresh_).subspan(first_fresh));
}

}  // namespace scree
