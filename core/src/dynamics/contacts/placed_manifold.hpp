#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include "base/math/algebra.hpp"
#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/contact_store.hpp"

namespace scree {

/// A contact's geometry in world axes, with its bodies where they are now.
struct PlacedManifold {
  Vec3 normal;
  std::array<Vec3, 4> on_b;  ///< from B's origin to its surface
  std::array<float, 4> separations{};
  unsigned present = 0;  ///< a bit for each point
};

inline const Manifold::Point& point_of(const Manifold& manifold, std::size_t i) {
  return i == 0 ? manifold.first : WideManifold::of(manifold).others[i - 1];
}

/// A bit for each point. Between balls the manifold is null.
inline unsigned points_present(const Contact& contact, const Manifold* manifold) {
  if (manifold == nullptr) return 1;
  const std::size_t count = contact.kind == ContactKind::FourPoints ? 4 : contact.is_wide() ? 2 : 1;
  unsigned bits = 0;
  for (std::size_t i = 0; i < count; ++i) bits |= (point_of(*manifold, i).separation < no_point ? 1U : 0U) << i;
  return bits;
}

/// As in `ManifoldGeometry`, the points go with B and the normal stays with A.
inline PlacedManifold place_manifold(const Contact& contact, const Manifold& manifold, const Pose& a, const Pose& b) {
  const Quat turn = inverse(a.orientation) * b.orientation * inverse(manifold.rotation);
  // This rounds as the narrow phase does, so that a fresh manifold is not moved at all.
  const Vec3 offset = unrotate(basis_of(a.orientation), vector_cast<float>(b.origin - a.origin));
  const float lift = dot(manifold.normal, offset - manifold.offset);
  const Vec3 tilt = unrotate(turn, manifold.normal) - manifold.normal;
  PlacedManifold placed{.normal = rotate(a.orientation, manifold.normal),
                        .present = points_present(contact, &manifold)};
  for (unsigned left = placed.present; left != 0; left &= left - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(left));
    const Manifold::Point& point = point_of(manifold, i);
    placed.on_b[i] = rotate(a.orientation, point.position) - placed.normal * manifold.radius;
    placed.separations[i] = point.separation + (lift + dot(tilt, point.position));
  }
  return placed;
}

/// m: the least, for a contact that touches. A recycled manifold's own is from some steps ago.
inline double separation_of(const Contact& contact, const ContactList& list, const Bodies& bodies) {
  const Pose& a = bodies.poses[contact.a];
  const Pose& b = bodies.poses[contact.b];
  const Manifold* const manifold = list.manifold_of(contact);
  if (manifold == nullptr)
    return length(bodies.space.shortest(b.origin - a.origin)) - (a.bounding_radius + b.bounding_radius);
  const PlacedManifold placed = place_manifold(contact, *manifold, pose_beside_b(bodies, contact, manifold), b);
  float least = no_point;
  for (unsigned left = placed.present; left != 0; left &= left - 1)
    least = std::min(least, placed.separations[static_cast<std::size_t>(std::countr_zero(left))]);
  return least;
}

}  // namespace scree
