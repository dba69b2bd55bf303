#include "collision/narrowphase/mesh_results.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "collision/narrowphase/distant_contacts.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/matching.hpp"

namespace scree {
namespace {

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

SCREE_CALLED_KERNEL void MeshResults::add_all(const NarrowInputs& in, const Contact& blank,
                                              std::span<const geometry::MeshManifold> found, Manifold head,
                                              const Vec3& arm, std::span<const EarlierContact> earlier) {
  for (const geometry::MeshManifold& manifold : found) {
    const std::span<const geometry::MeshManifold::Point> points = manifold.points();
    Contact contact = blank;
    contact.kind = baseline::kind_by_point_count[points.size()];
    contact.mesh_material = static_cast<std::uint8_t>(manifold.material);
    defer_if_distant(in.bodies, in.step, points[0].separation, contact);
    // An absent point sits on the first.
    const auto point = [&](std::size_t i) {
      return i < points.size() ? Manifold::Point{points[i].position + arm, points[i].separation}
                               : Manifold::Point{points[0].position + arm, no_point};
    };
    head.normal = manifold.normal;
    head.first = point(0);
    add(contact, {head, {point(1), point(2), point(3)}});
  }
  const std::size_t count = found.size();
  for (const EarlierContact& old : earlier) {
    if (count != 0 && old.contact->touches())
      warm_start(old, std::span(waiting_).last(count), std::span(fresh_).last(count));
  }
}

}  // namespace scree
