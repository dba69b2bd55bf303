// Contacts across the faces of a periodic box that shears or strains.
#pragma once

#include <array>
#include <span>

#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/solver/contacts/batch_links.hpp"

namespace scree::SCREE_ISA {

/// The lanes of a batch whose B is an image that moves relative to its body. While a pass works on the batch, each such
/// body is given its image's velocity and displacement. So no contact law needs to know of images.
struct alignas(32) MovingImages {
  SCREE_NOINLINE void prepare(const BatchLinks& links, const SolverContext& context) {
    solver_ = &context.solver;
    count_ = 0;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Contact& contact = *links.contacts[lane];
      if (!contact.has(Contact::MovingImage) || (lane > 0 && &contact == links.contacts[0])) continue;
      const Vec3 velocity = image_of(context.bodies, contact, context.list_of(contact).manifold_of(contact)).velocity;
      lanes_[count_++] = {contact.has(Contact::FixedB) ? -velocity : velocity, links.b[lane]};
    }
  }

  /// `elapsed` is the time that the displacements cover, or 0 for a pass that does not read them.
  SCREE_NOINLINE static void enter(std::span<const MovingImages> batches, float elapsed) {
    for (const MovingImages& batch : batches) batch.add(1, elapsed);
  }
  SCREE_NOINLINE static void leave(std::span<const MovingImages> batches, float elapsed) {
    for (const MovingImages& batch : batches) batch.add(-1, elapsed);
  }

 private:
  struct Lane {
    Vec3 velocity;
    std::uint32_t body;
  };

  void add(float sign, float elapsed) const {
    for (const Lane& lane : std::span(lanes_).first(count_)) {
      solver_->velocity[lane.body].linear += lane.velocity * sign;
      if (elapsed != 0) solver_->displacement[lane.body].linear += lane.velocity * (sign * elapsed);
    }
  }

  SolverBodies* solver_;
  std::size_t count_;
  std::array<Lane, lane_count> lanes_;
};

}  // namespace scree::SCREE_ISA
