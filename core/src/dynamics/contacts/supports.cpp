#include "dynamics/contacts/supports.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/math/algebra.hpp"
#include "dynamics/contacts/placed_manifold.hpp"

namespace scree {
namespace {

/// The mean of its points.
Vec3 middle_of(const Contact& contact, const Manifold& manifold) {
  const unsigned present = points_present(contact, &manifold);
  Vec3 sum;
  for (unsigned left = present; left != 0; left &= left - 1)
    sum += point_of(manifold, static_cast<std::size_t>(std::countr_zero(left))).position;
  return sum / static_cast<float>(std::popcount(present)) - manifold.normal * manifold.radius;
}

/// Those of one dynamic body.
class Supports {
 public:
  void add(const Bodies& bodies, const Contact& contact, const Manifold& manifold) {
    constexpr float same_way = 0.99F;
    const Quat& frame = bodies.poses[contact.a].orientation;
    const Vec3 point =
        rotate(frame, middle_of(contact, manifold) + (contact.has(Contact::FixedA) ? Vec3{} : manifold.offset));
    if (contacts_++ == 0) first_point_ = point;
    squared_spread_ = std::max(squared_spread_, length_squared(point - first_point_));
    const Vec3 normal = rotate(frame, manifold.normal);
    const Vec3 push = contact.has(Contact::FixedA) ? normal : -normal;
    if (std::ranges::none_of(known(), [&](const Vec3& other) { return dot(other, push) > same_way; }))
      directions_[count_++ % directions_.size()] = push;
  }

  [[nodiscard]] bool have_slow_mode(const Bodies& bodies, BodyIndex body) const {
    constexpr float narrow_share = 0.2F;
    const float narrow = narrow_share * bodies.poses[body].bounding_radius;
    // No push along a normal can tilt a sphere.
    const bool may_rock = contacts_ > 1 && bodies.traits[body].kind != PartKind::Sphere;
    return (may_rock && squared_spread_ < narrow * narrow) || can_cancel();
  }

 private:
  /// Whether some blend of the pushes nearly cancels: whether the origin is close to their convex hull. It closes in on
  /// the nearest point by Gilbert's method.
  [[nodiscard]] bool can_cancel() const {
    constexpr float nearly_none = 0.2F;  // as between the sides of a groove of 23°
    constexpr int most_iterations = 16;
    if (count_ < 2) return false;
    Vec3 blend = directions_[0];
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      const float size = length(blend);
      if (size < nearly_none) return true;
      const Vec3 opposed = std::ranges::min(known(), {}, [&](const Vec3& push) { return dot(push, blend); });
      if (dot(opposed, blend) >= nearly_none * size) return false;
      const Vec3 towards = opposed - blend;
      blend += towards * std::min(-dot(blend, towards) / length_squared(towards), 1.0F);
    }
    return false;
  }

  [[nodiscard]] std::span<const Vec3> known() const {
    return {directions_.data(), std::min(count_, directions_.size())};
  }

  std::array<Vec3, 16> directions_;  ///< the latest in which they push, less those that are nearly alike
  std::size_t count_ = 0;
  std::size_t contacts_ = 0;
  Vec3 first_point_;          ///< from the body's origin, in world axes
  float squared_spread_ = 0;  ///< of the other contacts, from there
};

BodyIndex owner_of(const Contact& contact) { return std::min(contact.a, contact.b); }
BodyIndex dynamic_body_of(const Contact& support) { return support.has(Contact::FixedA) ? support.b : support.a; }

}  // namespace

void judge_supports(const Bodies& bodies, const ContactList& list, std::uint32_t first, std::span<Degree> degrees) {
  const BodyIndex body = owner_of(list.contacts[first]);
  Supports supports;
  for (const Contact& contact : list.contacts.subspan(first)) {
    if (owner_of(contact) != body) break;
    if (is_support(contact)) supports.add(bodies, contact, list.manifolds[contact.manifold]);
  }
  degrees[body].has_slow_mode = supports.have_slow_mode(bodies, body);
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

  for (const ForeignSupport* next = found.begin(); next != found.end();) {
    const BodyIndex body = next->body;
    Supports supports;
    for (; next != found.end() && next->body == body; ++next) {
      const Contact& contact = lists[next->list].contacts[next->place];
      supports.add(bodies, contact, lists[next->list].manifolds[contact.manifold]);
    }
    const ContactRange& range = bodies.contacts[body];
    for (const Contact& contact : contacts.contacts_in(range)) {
      if (is_support(contact)) supports.add(bodies, contact, contacts.manifold_of(contact, range));
    }
    contacts.next_degrees()[body].has_slow_mode = supports.have_slow_mode(bodies, body);
  }
}

}  // namespace scree
