// A dynamic body's contacts with static ones, all seen from the dynamic body, whichever of the two is A.
#pragma once

#include <array>
#include <cstdint>

#include "collision/narrowphase/inputs.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "dynamics/contacts/contact_image.hpp"

namespace scree {

/// The two parts that a manifold is between. The rider is the dynamic body.
struct GroundPair {
  std::uint32_t rider_part = 0;
  Slot ground = 0;
  std::uint32_t ground_part = 0;
  std::array<float, 3> shift{};  ///< tells the ground's periodic images apart

  friend auto operator<=>(const GroundPair&, const GroundPair&) = default;
};

inline GroundPair ground_pair_of(const Bodies& bodies, BodyIndex rider, BodyIndex ground, const Image& image,
                                 const Manifold& manifold) {
  const auto [x, y, z] = vector_cast<float>(image.shift);
  const std::array shift{x, y, z};
  const Slot slot = bodies.poses[ground].slot;
  if (bodies.traits[ground].has(Traits::Mesh)) return {manifold.parts, slot, 0, shift};
  if (bodies.traits[rider].has(Traits::Mesh)) return {0, slot, manifold.parts, shift};
  const std::uint32_t first = first_part(manifold.parts);
  const std::uint32_t second = second_part(manifold.parts);
  return bodies.poses[rider].slot < slot ? GroundPair{first, slot, second, shift}
                                         : GroundPair{second, slot, first, shift};
}

/// A manifold as it was when computed, in world axes and measured from the rider's origin.
struct GroundManifold {
  Vec3 normal;                 ///< towards the rider
  std::array<Vec3, 4> points;  ///< on the ground's surface. An absent one sits on the first
  Vec3 shift;                  ///< how far the rider has moved since

  GroundManifold(const Pose& rider, const Pose& ground, bool rider_is_a, const Contact& contact, const Manifold& from) {
    const Basis<float> of_a = basis_of(rider_is_a ? ground.orientation * inverse(from.rotation) : ground.orientation);
    const float sense = rider_is_a ? -1 : 1;
    normal = rotate(of_a, from.normal) * sense;
    shift = vector_cast<float>(rider.origin - ground.origin) - rotate(of_a, from.offset) * sense;
    const auto on_ground = [&](const Manifold::Point& point) {
      const Vec3 on_b = point.position - from.normal * from.radius;
      return rotate(of_a, rider_is_a ? on_b + from.offset : on_b - from.normal * point.separation);
    };
    points.fill(on_ground(from.first));
    for (std::size_t i = 1; contact.is_wide() && i < points.size(); ++i) {
      const Manifold::Point& point = WideManifold::of(from).others[i - 1];
      if (point.separation < no_point) points[i] = on_ground(point);
    }
  }
};

/// One of this step's contacts.
struct GroundContact {
  GroundPair pair;
  std::uint32_t pending = 0;  ///< its index among the pending contacts
  BodyIndex ground = 0;
  float separation = 0;
  GroundManifold manifold;
  Image image;                ///< of the ground
  bool is_explained = false;  ///< it has been a barrier, or lies beneath one
  bool is_at_seam = false;
  bool is_redone = false;  ///< it is found again, with the other pieces at the seam
};

}  // namespace scree
