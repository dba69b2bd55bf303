#include "dynamics/contacts/wedges.hpp"

#include <algorithm>
#include <array>

#include "base/math/algebra.hpp"

namespace scree {
namespace {

/// The directions in which fixed bodies can push one dynamic body.
class Pushes {
 public:
  void add(const Bodies& bodies, const Contact& contact, const Manifold& manifold) {
    constexpr float same_way = 0.99F;
    const Vec3 normal = rotate(bodies.poses[contact.a].orientation, manifold.normal);
    const Vec3 push = contact.has(Contact::FixedA) ? normal : -normal;
    if (std::ranges::none_of(known(), [&](const Vec3& other) { return dot(other, push) > same_way; }))
      directions_[count_++ % directions_.size()] = push;
  }

  /// Whether some blend of them nearly cancels: whether the origin is close to their convex hull. It closes in on the
  /// nearest point by Gilbert's method.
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

 private:
  [[nodiscard]] std::span<const Vec3> known() const {
    return {directions_.data(), std::min(count_, directions_.size())};
  }

  std::array<Vec3, 16> directions_;  ///< the latest ones
  std::size_t count_ = 0;
};

BodyIndex owner_of(const Contact& contact) { return std::min(contact.a, contact.b); }
BodyIndex dynamic_body_of(const Contact& support) { return support.has(Contact::FixedA) ? support.b : support.a; }

}  // namespace

void mark_if_wedged(const Bodies& bodies, const ContactList& list, std::uint32_t first, std::span<Degree> degrees) {
  const BodyIndex body = owner_of(list.contacts[first]);
  Pushes pushes;
  for (const Contact& contact : list.contacts.subspan(first)) {
    if (owner_of(contact) != body) break;
    if (is_support(contact)) pushes.add(bodies, contact, list.manifolds[contact.manifold]);
  }
  degrees[body].is_wedged = pushes.can_cancel();
}

void mark_wedged_by_foreign_supports(const Bodies& bodies, ContactStore& contacts, Buffer<ForeignSupport>& found) {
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
    Pushes pushes;
    for (; next != found.end() && next->body == body; ++next) {
      const Contact& contact = lists[next->list].contacts[next->place];
      pushes.add(bodies, contact, lists[next->list].manifolds[contact.manifold]);
    }
    const ContactRange& range = bodies.contacts[body];
    for (const Contact& contact : contacts.contacts_in(range)) {
      if (is_support(contact)) pushes.add(bodies, contact, contacts.manifold_of(contact, range));
    }
    contacts.next_degrees()[body].is_wedged = pushes.can_cancel();
  }
}

}  // namespace scree
