// Accumulates the batches' impulses for the contact reports. These are separate passes, so they cost nothing when
// reports are off.
#pragma once

#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/context.hpp"

namespace scree::SCREE_ISA {

/// -1 in the lanes where the contact's bodies were swapped to make the dynamic one B.
template <bool Fixed>
Lanes sense_of(const BatchLinks& links) {
  if constexpr (!Fixed) return 1.0F;
  return select(links.lanes_with(Contact::FixedB), -1.0F, 1.0F);
}

class Accumulators {
 public:
  Accumulators(const SolverContext& context, const BatchLinks& links) {
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      accumulated_[lane] = &context.accumulated_of(*links.contacts[lane]);
  }

  void add(const Quad& normal, const WideVec3& friction, const WideVec3& torque) const {
    add(&AccumulatedImpulse::normal, normal);
    add(&AccumulatedImpulse::friction, quad_of(friction, 0.0F));
    add(&AccumulatedImpulse::torque, quad_of(torque, 0.0F));
  }

  void note_place(const WideVec3& centre, const WideVec3& drift) const {
    scatter([&](std::size_t lane) { return &accumulated_[lane]->drift; }, quad_of(drift, 0.0F));
    scatter([&](std::size_t lane) { return &accumulated_[lane]->centre; }, quad_of(centre, 0.0F));
  }

  void note_approach(const Lanes& speed) const {
    const auto address = [&](std::size_t lane) { return &accumulated_[lane]->friction; };
    const Quad so_far = gather(address);
    scatter(address, quad_of(xyz(so_far), max(speed, so_far[3])));
  }

 private:
  template <class Field>
  void add(Field AccumulatedImpulse::*field, const Quad& more) const {
    const auto address = [&](std::size_t lane) { return &(accumulated_[lane]->*field); };
    const Quad sum = gather(address);
    scatter(address, {sum[0] + more[0], sum[1] + more[1], sum[2] + more[2], sum[3] + more[3]});
  }

  PerLane<AccumulatedImpulse*> accumulated_;
};

}  // namespace scree::SCREE_ISA
