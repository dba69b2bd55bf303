// A contact is tuned to the mass of its own bodies, and cannot stop a far heavier load that comes at a light link
// through its joints. So each point at which a link touches a static body also has a backstop, a quarter of the link's
// thickness below the surface. That is an equation of the articulation, like a joint's limit, and holds any load.
#pragma once

#include <cstddef>

#include "dynamics/solver/joints/articulated_joint.hpp"

namespace scree {

class Backstop {
 public:
  /// Calls visit(contact, point) for the points at which a dynamic body touches static ones.
  template <class Visit>
  static void for_each_point(BodyIndex index, const SolverContext& context, const Visit& visit) {
    const ContactRange& range = context.bodies.contacts[index];
    if (range.count == 0) return;
    for (const Contact& contact : context.lists[range.list].contacts.subspan(range.first, range.count)) {
      if (!contact.touches() || context.bodies.is_awake(contact.a == index ? contact.b : contact.a)) continue;
      const Manifold& manifold = context.manifold_of(contact);
      visit(contact, std::size_t{0});
      for (std::size_t i = 0; contact.is_wide() && i < 3; ++i) {
        if (WideManifold::of(manifold).others[i].separation < no_point) visit(contact, i + 1);
      }
    }
  }

  /// Makes `axis` too. `whole_mass` is the articulation's, and `may_lift` says that nothing fixed holds it.
  Backstop(const Contact& contact, std::size_t point, ArticulatedBody& link, std::uint32_t piece, double whole_mass,
           bool may_lift, ArticulatedAxis& axis, const SolverContext& context);

  /// As for an `ArticulatedJoint`.
  void place() const;
  void measure() const { axis_.next_position = height_at(link_.next); }

  /// The backstop acts only between these two calls, after the soft contact has been solved.
  void engage(double substep) const;
  void release() const;

  [[nodiscard]] const ArticulatedAxis& axis() const { return axis_; }
  [[nodiscard]] double link_thickness() const { return thickness_; }
  /// m: beyond what the load explains, and up to a tenth of the link's thickness. Negative if there is none.
  [[nodiscard]] double stray_overlap() const { return stray_; }
  /// Adds this substep's impulse to what is reported for the contact.
  void report(const SolverContext& context) const;

 private:
  [[nodiscard]] double height_at(const BodyPose& pose) const;

  const Contact& contact_;
  std::size_t point_;
  ArticulatedBody& link_;
  ArticulatedAxis& axis_;
  Vec3d normal_;       ///< towards the link, in world axes
  Vec3d local_arm_;    ///< from its centre of mass to the point, in its own axes
  double offset_ = 0;  ///< of the height
  double thickness_ = 0;
  double stray_ = 0;
};

}  // namespace scree
