// When a manifold from an earlier step can be used again. The idea of recycling contacts is Box3D's.
#pragma once

#include <algorithm>

#include "base/math/algebra.hpp"
#include "dynamics/contacts/contact.hpp"
#include "model/settings/tolerances.hpp"

namespace scree {

/// A bound on how far any point of B within `radius` will have moved over A, between the finding of a manifold and the
/// end of this step. `shift` and `drift` are its motion so far, and `displacement` and `turn` what this step adds.
template <class T, class Rotation>
T distance_moved(const Vector3<T>& shift, const Rotation& drift, const Vector3<T>& displacement, const Vector3<T>& turn,
                 const T& radius) {
  const T angle = 2.0F * length(Vector3<T>{drift.x, drift.y, drift.z}) + length(turn);
  return length(shift) + length(displacement) + angle * radius;
}

/// The size that sets the standing margin of one part, given that of the pair of bodies. A large compound's own would
/// give each small part contacts with all that is around it, and keep them long after they had ceased to fit.
template <class T>
T size_of_part(const T& size, const T& bounding_radius) {
  using std::min;
  return min(size, bounding_radius * 2.0F);
}

/// How far touching parts may move before a new point could have come into contact.
template <class T>
T most_movement(const T& size, bool is_curved) {
  // Four points cover only part of a round face. They are found again much sooner, to follow the way that it leans.
  constexpr float curved_share = 0.05F;
  return Tolerances::standing_margin(size) * (is_curved ? curved_share / 2 : 0.5F);
}

/// A curved body's contact point or line moves as it turns. Recycled points would be pivots for it to fall off.
inline bool rocks(const Contact& contact) {
  return contact.kind == ContactKind::OnePoint || contact.kind == ContactKind::TwoPoints;
}

}  // namespace scree
