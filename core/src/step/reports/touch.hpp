// Turns what the solver did at one contact into the points that users read.
#pragma once

#include <array>
#include <cstddef>

#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/contacts/placed_manifold.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "scree/events.hpp"

namespace scree {

/// From the two centres of mass to where a `ContactPoint`'s force acted.
struct ForceArms {
  Vec3 a;
  Vec3 b;
};

/// A bit for each point.
inline unsigned points_pushing(const AccumulatedImpulse& impulse) {
  unsigned bits = 0;
  for (std::size_t i = 0; i < impulse.normal.size(); ++i) bits |= (impulse.normal[i] != 0 ? 1U : 0U) << i;
  return bits;
}

/// A solved contact, with the geometry that the solver used. The bodies must not have moved since.
class Touch {
 public:
  Touch(const Bodies& bodies, const ContactList& list, std::size_t index, const StepParameters& step)
      : Touch(bodies, list.contacts[index], list.manifold_of(list.contacts[index]), list.accumulated[index], step.dt) {}
  Touch(const Bodies& bodies, const Contact& contact, const Manifold* manifold, const AccumulatedImpulse& impulse,
        float dt);

  [[nodiscard]] BodyPairEvent pair() const;
  /// These two give a bit for each point.
  [[nodiscard]] unsigned pushing() const { return points_pushing(accumulated_impulse_) & placed_.present; }
  [[nodiscard]] unsigned nearer_than(float separation) const;

  /// Writes the chosen points, which must include all that push.
  void write(unsigned chosen, const ShapeTable& shapes, ContactPoint* points, ForceArms* arms) const;
  /// N·s, on B.
  [[nodiscard]] Vec3 impulse() const {
    const std::array<float, 4>& normal = accumulated_impulse_.normal;
    return placed_.normal * ((normal[0] + normal[1]) + (normal[2] + normal[3])) + accumulated_impulse_.friction;
  }
  /// From each centre to where the impulse acts, as the surfaces meet. For this and the next, some point must push.
  [[nodiscard]] ForceArms mean_arms() const;
  [[nodiscard]] HitEvent hit(const ShapeTable& shapes) const;

 private:
  static constexpr std::size_t most_points = 4;

  void place_balls();
  [[nodiscard]] bool is_reversed() const { return a_.slot > b_.slot; }
  /// The magnitude of its normal impulse, which cohesion can make negative.
  [[nodiscard]] float load_at(std::size_t point) const;
  [[nodiscard]] float total_impulse() const;
  /// The mean of some points' values, weighted by their impulses.
  template <class T>
  [[nodiscard]] T weighted_mean(const std::array<T, most_points>& values) const;

  const Bodies& bodies_;
  const Contact& contact_;
  const Manifold* manifold_;  ///< null between balls
  const AccumulatedImpulse& accumulated_impulse_;
  const Pose& a_;
  const Pose& b_;
  float dt_;
  Image image_;  ///< of B
  Vec3 offset_;  ///< from A's origin to that of B's image
  PlacedManifold placed_;
};

}  // namespace scree
