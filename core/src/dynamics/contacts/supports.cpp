#include "dynamics/contacts/supports.hpp"

#include <algorithm>

#include "base/math/algebra.hpp"

namespace scree {
namespace {

/// The length of the shortest blend of two walls' normals is the sine of half their angle.
constexpr float wedging_blend = 0.55F;  ///< 67°; the corner of a room has 0.58
constexpr float slow_blend = 0.2F;      ///< 23°

/// The axes of the first support's body A. The others mostly have the same, and then need no turning.
struct SharedAxes {
  const Bodies& bodies;
  BodyIndex body;

  [[nodiscard]] Vec3 from(BodyIndex other, const Vec3& v) const {
    return other == body ? v : unrotate(bodies.poses[body].orientation, rotate(bodies.poses[other].orientation, v));
  }
};

/// The direction in which a support pushes its dynamic body.
inline Vec3 push_of(const SharedAxes& frame, const Contact& support, const Manifold& manifold) {
  return frame.from(support.a, manifold.normal) * (support.has(Contact::FixedA) ? 1.0F : -1.0F);
}

/// The middle of a support of one or two points, from its dynamic body's origin.
inline Vec3 middle_of(const SharedAxes& frame, const Contact& support, const Manifold& manifold) {
  const Vec3& first = manifold.first.position;
  const Vec3 middle = support.is_wide() ? (first + WideManifold::of(manifold).others[0].position) * 0.5F : first;
  const Vec3 from_b = middle - manifold.normal * manifold.radius;
  return frame.from(support.a, support.has(Contact::FixedA) ? from_b : from_b + manifold.offset);
}

/// Whether the best blend of the pushes nearly cancels, but not quite: whether the origin is just outside their convex
/// hull. Pushes that do cancel, as between a gripper's jaws, leave nothing to move the body. It closes in on the hull's
/// nearest point by Gilbert's method. for_each(visit) calls visit(support, manifold).
template <class ForEach>
bool nearly_cancel(const SharedAxes& frame, Vec3 blend, float nearly_none, const ForEach& for_each) {
  constexpr int most_iterations = 32;
  constexpr float none_at_all = 0.002F;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const float size = length(blend);
    if (size < none_at_all) return false;
    Vec3 opposed = blend * (1 / size);
    for_each([&](const Contact& support, const Manifold& manifold) {
      const Vec3 push = push_of(frame, support, manifold);
      if (dot(push, blend) < dot(opposed, blend)) opposed = push;
    });
    const float least_size = dot(opposed, blend) / size;
    if (least_size >= nearly_none) return false;
    if (least_size >= none_at_all && size < nearly_none) return true;
    const Vec3 towards = opposed - blend;
    blend += towards * std::min(-dot(blend, towards) / length_squared(towards), 1.0F);
  }
  return length(blend) < nearly_none;
}

/// Whether two fixed bodies keep their places on each other.
bool move_as_one(const Bodies& bodies, BodyIndex a, BodyIndex b) {
  const Velocity& first = bodies.velocities[a];
  const Velocity& second = bodies.velocities[b];
  return a == b || (first.linear == second.linear && first.angular == Vec3{} && second.angular == Vec3{});
}

/// for_each(visit) goes through the body's supports, of which `first` is the first.
template <class ForEach>
void judge(const Bodies& bodies, const Contact& first, const Manifold& first_manifold, const ForEach& for_each,
           std::span<Degree> degrees) {
  const BodyIndex body = first.dynamic_body();
  constexpr float narrow_share = 0.2F;
  const float narrow = narrow_share * bodies.poses[body].bounding_radius;
  const SharedAxes frame{bodies, first.a};
  const Vec3 first_push = push_of(frame, first, first_manifold);
  float least_agreement = 1;
  bool may_rock = bodies.traits[body].kind != PartKind::Sphere;  // No push along a normal can tilt a sphere.
  std::size_t pivots = 0;
  Vec3 first_pivot;
  bool has_feet = false;
  Vec3 last_foot;
  for_each([&](const Contact& support, const Manifold& manifold) {
    const Vec3 push = push_of(frame, support, manifold);
    least_agreement = std::min(dot(push, first_push), least_agreement);
    if (support.is_wide() && support.compression > 0) {
      has_feet = has_feet || dot(push, last_foot) > side_by_side;
      last_foot = push;
    }
    if (support.kind == ContactKind::FourPoints) {
      // A face that bears a load is as wide as its own points, which the solver judges.
      may_rock = may_rock && !(support.compression > 0);
    } else if (may_rock) {
      const Vec3 pivot = middle_of(frame, support, manifold);
      if (pivots++ == 0) first_pivot = pivot;
      may_rock = length_squared(pivot - first_pivot) < narrow * narrow;
    }
  });
  Degree& degree = degrees[body];
  degree.has_feet = has_feet;
  degree.is_wedged = least_agreement < slow_blend && nearly_cancel(frame, first_push, wedging_blend, for_each);
  degree.has_slow_mode =
      (may_rock && pivots > 1) || (degree.is_wedged && nearly_cancel(frame, first_push, slow_blend, for_each));
  if (!degree.is_wedged) return;
  bool is_rigid = true;
  bool is_flying = true;
  for_each([&](const Contact& support, const Manifold&) {
    // Walls that close on a body may hold it by friction, and an elastic contact is meant to give.
    is_rigid = is_rigid && !support.has(Contact::Elastic | Contact::MovingImage) &&
               move_as_one(bodies, first.fixed_body(), support.fixed_body());
    is_flying = is_flying && support.has(Contact::Distant);
  });
  degree.is_wedged = is_rigid;
  // One that slides down a side of a wide funnel is better cast, since only a cast sees where that side ends.
  degree.flies_into_wedge = is_rigid && (is_flying || degree.has_slow_mode);
}

}  // namespace

void judge_supports(const Bodies& bodies, const ContactList& list, std::uint32_t first, std::span<Degree> degrees) {
  const BodyIndex body = list.contacts[first].owner();
  const auto for_each = [&](const auto& visit) {
    for (const Contact& contact : list.contacts.subspan(first)) {
      if (contact.owner() != body) break;
      if (is_support(contact)) visit(contact, list.manifolds[contact.manifold]);
    }
  };
  const Contact& support = list.contacts[first];
  judge(bodies, support, list.manifolds[support.manifold], for_each, degrees);
}

void judge_foreign_supports(const Bodies& bodies, ContactStore& contacts, Buffer<ForeignSupport>& found) {
  const std::span<const ContactList> lists = contacts.lists();
  found.clear();
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    for (std::uint32_t place = 0; lists[list].has_foreign_supports && place < lists[list].contacts.size(); ++place) {
      const Contact& contact = lists[list].contacts[place];
      if (is_support(contact) && contact.dynamic_body() != contact.owner())
        found.push_back({contact.dynamic_body(), list, place});
    }
  }
  if (!std::ranges::is_sorted(found)) std::ranges::sort(found);

  for (std::span<const ForeignSupport> rest = found; !rest.empty();) {
    const BodyIndex body = rest[0].body;
    const std::span foreign(rest.begin(), std::ranges::upper_bound(rest, body, {}, &ForeignSupport::body));
    rest = rest.subspan(foreign.size());
    const auto for_each = [&](const auto& visit) {
      for (const ForeignSupport& each : foreign) {
        const Contact& contact = lists[each.list].contacts[each.place];
        visit(contact, lists[each.list].manifolds[contact.manifold]);
      }
      for (const Contact& contact : contacts.contacts_in(bodies.contacts[body])) {
        if (is_support(contact)) visit(contact, contacts.manifold_of(contact, bodies.contacts[body]));
      }
    };
    const ContactList& list = lists[foreign[0].list];
    const Contact& first = list.contacts[foreign[0].place];
    judge(bodies, first, list.manifolds[first.manifold], for_each, contacts.next_degrees());
  }
}

}  // namespace scree
