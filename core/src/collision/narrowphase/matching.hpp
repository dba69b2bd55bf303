// Matches new contacts with the last step's, so that the solver can be warm-started from their forces.
#pragma once

#include <algorithm>
#include <array>

#include "collision/narrowphase/inputs.hpp"
#include "simd/prefetch.hpp"

namespace scree {

struct EarlierContact {
  const Contact* contact = nullptr;
  const Manifold* manifold = nullptr;  ///< null between balls
};

/// The first of the last step's contacts of `owner` with `partner` that is_wanted(contact) accepts, or an empty one.
template <class IsWanted>
inline EarlierContact find_earlier_contact(const NarrowInputs& in, BodyIndex owner, BodyIndex partner,
                                           const IsWanted& is_wanted) {
  const ContactRange& range = in.bodies.contacts[owner];
  const Slot slot = in.bodies.poses[partner].slot;
  for (const Contact& contact : in.contacts.contacts_in(range)) {
    if (contact.partner != slot) continue;
    prefetch(&contact + 16);
    EarlierContact earlier{&contact};
    if (contact.manifold != none) {
      earlier.manifold = &in.contacts.manifold_of(contact, range);
      prefetch(earlier.manifold + 8, sizeof(WideManifold));
    }
    if (is_wanted(earlier)) return earlier;
  }
  return {};
}

/// The share of its forces that a manifold keeps when its normal turns. `T` is float or lanes.
template <class T>
inline T normal_agreement(const Vector3<T>& earlier, const Vector3<T>& now) {
  using std::max;
  return max(dot(earlier, now), T(0.0F));
}

inline float select(bool condition, float yes, float no) { return condition ? yes : no; }

/// Adds the force of a point of the last step to the nearest new point, or the first of several that are equally near.
/// Unlike matching by feature ids, this never drops a load.
template <class T>
inline void add_to_nearest_point(const Vector3<T>& position, T force, const std::array<Vector3<T>, 4>& points,
                                 std::array<T, 4>& forces) {
  using std::min;
  std::array<T, 4> distances;
  for (std::size_t i = 0; i < points.size(); ++i) distances[i] = length_squared(points[i] - position);
  const T least = min(min(distances[0], distances[1]), min(distances[2], distances[3]));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const T given = select(distances[i] <= least, force, 0.0F);
    forces[i] += given;
    force -= given;
  }
}

}  // namespace scree
