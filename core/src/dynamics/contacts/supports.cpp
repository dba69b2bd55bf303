#include "dynamics/contacts/supports.hpp"

#include <algorithm>

#include "base/math/algebra.hpp"

namespace scree {
namespace {

/// A blend of pushes that is no longer than this nearly cancels, as between the sides of a groove of 23°.
constexpr float nearly_none = 0.2F;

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

/// The mean of a support's points, from its dynamic body's origin.
inline Vec3 middle_of(const SharedAxes& frame, const Contact& support, const Manifold& manifold) {
  Vec3 sum = manifold.first.position;
  float count = 1;
  for (std::size_t i = 0; support.is_wide() && i < 3; ++i) {
    const Manifold::Point& point = WideManifold::of(manifold).others[i];
    const float present = point.separation < no_point ? 1 : 0;
    sum += point.position * present;
    count += present;
  }
  const Vec3 from_b = sum * (1 / count) - manifold.normal * manifold.radius;
  return frame.from(support.a, support.has(Contact::FixedA) ? from_b : from_b + manifold.offset);
}

/// Whether some blend of the pushes nearly cancels: whether the origin is close to their convex hull. It closes in on
/// the nearest point by Gilbert's method. for_each(visit) calls visit(support, manifold).
template <class ForEach>
bool can_cancel(const SharedAxes& frame, Vec3 blend, const ForEach& for_each) {
  constexpr int most_iterations = 16;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const float size = length(blend);
    if (size < nearly_none) return true;
    Vec3 opposed = blend * (1 / size);
    for_each([&](const Contact& support, const Manifold& manifold) {
      const Vec3 push = push_of(frame, support, manifold);
      if (dot(push, blend) < dot(opposed, blend)) opposed = push;
    });
    if (dot(opposed, blend) >= nearly_none * size) return false;
    const Vec3 towards = opposed - blend;
    blend += towards * std::min(-dot(blend, towards) / length_squared(towards), 1.0F);
  }
  return false;
}

/// for_each(visit) goes through the body's supports, of which `first` is the first.
template <class ForEach>
bool has_slow_mode(const Bodies& bodies, BodyIndex body, const Contact& first, const Manifold& first_manifold,
                   const ForEach& for_each) {
  constexpr float narrow_share = 0.2F;
  const float narrow = narrow_share * bodies.poses[body].bounding_radius;
  const SharedAxes frame{bodies, first.a};
  const Vec3 first_push = push_of(frame, first, first_manifold);
  const Vec3 first_middle = middle_of(frame, first, first_manifold);
  // No push along a normal can tilt a sphere.
  bool may_rock = bodies.traits[body].kind != PartKind::Sphere;
  bool has_others = false;
  float least_agreement = 1;
  for_each([&](const Contact& support, const Manifold& manifold) {
    if (&support == &first) return;
    has_others = true;
    least_agreement = std::min(dot(push_of(frame, support, manifold), first_push), least_agreement);
    may_rock = may_rock && length_squared(middle_of(frame, support, manifold) - first_middle) < narrow * narrow;
  });
  return (has_others && may_rock) || (least_agreement < nearly_none && can_cancel(frame, first_push, for_each));
}

BodyIndex owner_of(const Contact& contact) { return std::min(contact.a, contact.b); }
BodyIndex dynamic_body_of(const Contact& support) { return support.has(Contact::FixedA) ? support.b : support.a; }

}  // namespace

void judge_supports(const Bodies& bodies, const ContactList& list, std::uint32_t first, std::span<Degree> degrees) {
  const BodyIndex body = owner_of(list.contacts[first]);
  const auto for_each = [&](const auto& visit) {
    for (const Contact& contact : list.contacts.subspan(first)) {
      if (owner_of(contact) != body) break;
      if (is_support(contact)) visit(contact, list.manifolds[contact.manifold]);
    }
  };
  const Contact& support = list.contacts[first];
  degrees[body].has_slow_mode = has_slow_mode(bodies, body, support, list.manifolds[support.manifold], for_each);
}

void judge_foreign_supports(const Bodies& bodies, ContactStore& contacts, Buffer<ForeignSupport>& found) {
  const std::span<const ContactList> lists = contacts.lists();
  found.clear();
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    for (std::uint32_t place = 0; lists[list].has_foreign_supports && place < lists[list].contacts.size(); ++place) {
      const Contact& contact = lists[list].contacts[place];
      if (is_support(contact) && dynamic_body_of(contact) != owner_of(contact))
        found.push_back({dynamic_body_of(contact), list, place});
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
    contacts.next_degrees()[body].has_slow_mode =
        has_slow_mode(bodies, body, first, list.manifolds[first.manifold], for_each);
  }
}

}  // namespace scree
