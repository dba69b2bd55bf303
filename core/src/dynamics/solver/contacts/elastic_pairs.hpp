// The constants of Hertz's and Mindlin's laws for eight contacts, from their shapes and materials.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "collision/narrowphase/surfaces.hpp"
#include "dynamics/solver/contacts/contact_law.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree::SCREE_ISA {

struct PairShape {
  Lanes radius;    ///< R, where 1/R is the sum of the curvatures
  Lanes thinnest;  ///< the least inner radius of a dynamic part
  Lanes size;

  static PairShape of_balls(const SolverContext& context, const BodySources& bodies) {
    const Lanes a = gather(context.bodies.poses, &Pose::centre, bodies.a)[3];
    const Lanes b = gather(context.bodies.poses, &Pose::centre, bodies.b)[3];
    return {a * b / (a + b), min(a, b), context.step.tolerances.size(a, b)};
  }

  /// A sphere, a capsule or an ellipsoid is as curved as the largest ball within it, and any other part is flat.
  /// Between two flat parts, the thinner dynamic one counts as such a ball.
  static PairShape of_parts(const SolverContext& context, const BatchLinks& links) {
    const Bodies& bodies = context.bodies;
    PerLane<float> radii;
    PerLane<float> thinnest;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Contact& contact = *links.contacts[lane];
      float curvature = 0;
      float least = std::numeric_limits<float>::infinity();
      for (const BodyPart& at : BodyParts{bodies, context.shapes}.of_contact(contact, &context.manifold_of(contact))) {
        const Pose& pose = bodies.poses[at.body];
        const Part& part = context.shapes.records()[pose.shape].parts[at.part];
        if (part.kind > PartKind::Curved || (part.kind == PartKind::Curved && part.curve == Curve::Ellipsoid))
          curvature += 1 / part.inner_radius;
        if (!bodies.traits[at.body].has(Traits::Fixed))
          least = std::min({least, radius_or_endless(part.inner_radius), pose.bounding_radius});
      }
      radii[lane] = curvature > 0 ? 1 / curvature : least;
      thinnest[lane] = least;
    }
    return {Lanes::load(radii.data()), Lanes::load(thinnest.data()), pair_size(context, links)};
  }
};

/// A rigid pair's stiffnesses are infinite.
struct ElasticPair {
  Lanes hertz;     ///< the normal force is this times the overlap to the power 3/2: 4 E* √R / 3
  Lanes mindlin;   ///< the tangential stiffness is this times the root of the overlap: 8 G* √R
  Lanes pull_off;  ///< N

  ElasticPair(const SolverContext& context, const BatchLinks& links, const Lanes& radius) {
    const Bodies& bodies = context.bodies;
    std::array<PerLane<const Material*>, 2> materials;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Contact& contact = *links.contacts[lane];
      if (contact.has(Contact::Overridden)) {
        materials[0][lane] = materials[1][lane] = &context.surface_of(contact).material;
      } else {
        materials[0][lane] = &bodies.overrides.of(bodies.poses[contact.a].slot).material;
        materials[1][lane] = &bodies.overrides.of(bodies.poses[contact.b].slot).material;
      }
    }
    static_assert(offsetof(Material, surface_energy) == offsetof(Material, id) + 3 * sizeof(float));
    const Quad a = gather([&](std::size_t lane) { return &materials[0][lane]->id; });
    const Quad b = gather([&](std::size_t lane) { return &materials[1][lane]->id; });
    const auto compliance_of = [](const Quad& material) {
      return Compliance<Lanes>::of(select(material[1] > 0.0F, 1.0F / material[1], 0.0F), material[2]);
    };
    const Compliance<Lanes> compliance = compliance_of(a) + compliance_of(b);
    const Lanes root = sqrt(radius);
    hertz = root * (4.0F / 3) / compliance.normal;
    mindlin = root * 8.0F / compliance.shear;
    pull_off = sqrt(a[3] * b[3]) * radius * (3 * std::numbers::pi_v<float>);
  }
};

}  // namespace scree::SCREE_ISA
