#include "dynamics/refinement/squeezes.hpp"

#include <cmath>

#include "dynamics/contacts/placed_manifold.hpp"
#include "dynamics/refinement/demands.hpp"
#include "model/bodies/mixing.hpp"

namespace scree {
namespace {

class SqueezeMeter {
 public:
  SqueezeMeter(const ShapeTable& shapes, const StepParameters& step, Bodies& bodies)
      : shapes_(shapes),
        step_(step),
        bodies_(bodies),
        is_all_squeezed_(bodies.space.is_straining() || (step.gravity == Vec3{} && step.field == nullptr)) {}

  void measure(const ContactList& list) const {
    for (std::size_t i = 0; i < list.contacts.size(); ++i) {
      const Contact& contact = list.contacts[i];
      if (!contact.has(Contact::Elastic) || !contact.touches() || !(contact.compression > 0)) continue;
      if (!is_all_squeezed_ && !is_pressed_down(contact, list)) continue;
      const auto overlap = static_cast<float>(-separation_of(contact, list, bodies_));
      // An impact, or a body that was placed in another, leaves more overlap than its load explains.
      if (!(overlap > 0 && overlap < contact.compression * step_.dt * step_.dt)) continue;
      const float compliance = contact.has(Contact::Overridden)
                                   ? 2 * Compliance<float>::of(list.surfaces[i].material).normal
                                   : compliance_of(contact.a) + compliance_of(contact.b);
      if (compliance > 0) raise(contact, overlap, compliance);
    }
  }

 private:
  [[nodiscard]] bool is_boundary(BodyIndex index) const {
    return bodies_.traits[index].has(Traits::Fixed | Traits::Wall);
  }

  /// Under gravity, it is a lid that shows a bed to have nowhere to go.
  [[nodiscard]] bool is_pressed_down(const Contact& contact, const ContactList& list) const {
    if (contact.kind == ContactKind::Balls || is_boundary(contact.a) == is_boundary(contact.b)) return false;
    const Vec3 normal = rotate(bodies_.poses[contact.a].orientation, list.manifolds[contact.manifold].normal);
    return dot(is_boundary(contact.a) ? normal : -normal, step_.gravity) > step_.tolerances.gravity / 2;
  }

  [[nodiscard]] float compliance_of(BodyIndex index) const {
    return Compliance<float>::of(bodies_.overrides.of(bodies_.poses[index].slot).material).normal;
  }

  /// The excess is the material's stiffness over the solver's, with a margin for a large island's leniency, and for the
  /// few of its bodies that touch a lid.
  void raise(const Contact& contact, float overlap, float compliance) const {
    constexpr float margin = 8;
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (is_boundary(index)) continue;
      const float radius = shapes_.records()[bodies_.poses[index].shape].inner_radius;
      const float stiffness = std::sqrt(radius * overlap) / compliance;
      const float sag = margin * step_.accuracy * 2 * stiffness * bodies_.velocities[index].inverse_mass;
      raise_shared(&Demand::sag, index, sag, bodies_);
    }
  }

  const ShapeTable& shapes_;
  const StepParameters& step_;
  Bodies& bodies_;
  bool is_all_squeezed_;  ///< whether nothing but a squeeze is likely to cause a lasting load
};

}  // namespace

void demand_for_squeezes(const ShapeTable& shapes, const ContactStore& contacts, const StepParameters& step,
                         Bodies& bodies, Team& team) {
  if (!bodies.ever_seen.has(Traits::Elastic) || step.box_load.yields()) return;
  const SqueezeMeter meter(shapes, step, bodies);
  team.for_tiles("measure squeezes", bodies.tiles(),
                 [&](std::uint32_t tile, std::size_t) { meter.measure(contacts.lists()[tile]); });
}

}  // namespace scree
