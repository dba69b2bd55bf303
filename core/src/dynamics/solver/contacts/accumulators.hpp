// Sums the batches' impulses for the contact reports. These are separate passes, so they cost nothing when reports are
// off.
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

/// A batch's `AccumulatedImpulse`s, on the solver's B. They stay in lanes until the last substep is done.
struct Accumulators {
  Lanes size;  ///< of the pair
  Lanes approach_speed = 0.0F;
  Quad normal{0.0F, 0.0F, 0.0F, 0.0F};
  WideVec3 friction{0.0F, 0.0F, 0.0F};
  WideVec3 torque{0.0F, 0.0F, 0.0F};

  template <std::size_t Points>
  void add(const std::array<Lanes, Points>& impulses, const WideVec3& more_friction, const WideVec3& more_torque) {
    for (std::size_t i = 0; i < Points; ++i) normal[i] += impulses[i];
    friction += more_friction;
    torque += more_torque;
  }

  void note_approach(const Lanes& speed) { approach_speed = max(speed, approach_speed); }

  template <bool Fixed>
  void store(const SolverContext& context, const BatchLinks& links) const {
    const PerLane<AccumulatedImpulse*> records = records_of(context, links);
    const Lanes sense = sense_of<Fixed>(links);
    // A backstop adds its own.
    Quad total = gather([&](std::size_t lane) { return &records[lane]->normal; });
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += normal[i];
    scatter([&](std::size_t lane) { return &records[lane]->normal; }, total);
    scatter([&](std::size_t lane) { return &records[lane]->friction; }, quad_of(friction * sense, approach_speed));
    scatter([&](std::size_t lane) { return &records[lane]->torque; }, quad_of(torque * sense, 0.0F));
  }

  static void prefetch_records(const SolverContext& context, const BatchLinks& links) {
    for (const AccumulatedImpulse* record : records_of(context, links))
      prefetch(record, offsetof(AccumulatedImpulse, centre));
  }

  static void store_place(const WideVec3& centre, const WideVec3& drift, const SolverContext& context,
                          const BatchLinks& links) {
    const PerLane<AccumulatedImpulse*> records = records_of(context, links);
    scatter([&](std::size_t lane) { return &records[lane]->drift; }, quad_of(drift, 0.0F));
    scatter([&](std::size_t lane) { return &records[lane]->centre; }, quad_of(centre, 0.0F));
  }

 private:
  static PerLane<AccumulatedImpulse*> records_of(const SolverContext& context, const BatchLinks& links) {
    PerLane<AccumulatedImpulse*> records;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      records[lane] = &context.accumulated_of(*links.contacts[lane]);
    return records;
  }
};

}  // namespace scree::SCREE_ISA
