// In periodic space, the images between which a contact acts. A contact does not store them: they are the nearest, or
// for a wide body those that its manifold's offset gives.
#pragma once

#include "dynamics/contacts/contact.hpp"
#include "model/bodies/images.hpp"

namespace scree {

/// The image of B that A touches, for a contact of this step. Between balls the manifold is null.
inline Image image_of(const Bodies& bodies, const Contact& contact, const Manifold* manifold) {
  if (!bodies.space.is_on()) [[likely]]
    return {};
  if (manifold == nullptr || !either_is_wide(bodies, contact.a, contact.b))
    return nearest_image(bodies, contact.a, contact.b);
  return nearest_image(bodies, contact.a, contact.b, rotate(bodies.poses[contact.a].orientation, manifold->offset));
}

/// A's pose, in the image that touches B itself.
inline Pose pose_beside_b(const Bodies& bodies, const Contact& contact, const Manifold* manifold) {
  return pose_in(image_of(bodies, contact, manifold).opposite(), bodies.poses[contact.a]);
}

/// A manifold from an earlier step does not say which body was A. It is the one for which the offset still fits.
struct KeptImage {
  Image image;  ///< of the partner, as the owner sees it
  bool owner_is_a = true;

  KeptImage(const Bodies& bodies, BodyIndex owner, BodyIndex partner, const Manifold& manifold) {
    const Pose& own = bodies.poses[owner];
    const Pose& other = bodies.poses[partner];
    const auto misfit = [&](const Vec3& offset, Image& found) {
      found = nearest_image(bodies, owner, partner, offset);
      return length_squared(found.place(other.origin - own.origin) - vector_cast<double>(offset));
    };
    Image as_b;
    const double misfit_as_a = misfit(rotate(own.orientation, manifold.offset), image);
    owner_is_a = misfit_as_a <= misfit(-rotate(other.orientation, manifold.offset), as_b);
    if (!owner_is_a) image = as_b;
  }
};

}  // namespace scree
