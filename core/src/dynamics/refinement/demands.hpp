// How short a step each body needs: the limits, and what a body remembers from step to step.
#pragma once

#include <algorithm>
#include <cstdint>

#include "model/bodies/bodies.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/team.hpp"

namespace scree {

constexpr float most_turn = 0.2F;         ///< rad, between two collision detections
constexpr float overload_ratio = 64;      ///< of masses
constexpr float greatest_demand = 1e17F;  ///< within what a checkpoint accepts
/// The marks that `Demand::rocking` can have. The first two fade to zero.
constexpr std::int8_t is_rocking = 8;
constexpr std::int8_t was_struck = -8;
constexpr std::int8_t in_easy_pile = -16;

inline bool is_lately_struck(const Demand& demand) { return demand.rocking < 0 && demand.rocking != in_easy_pile; }

/// A large pile that is well within its limits is measured only in every fourth step.
inline bool is_let_off(const Demand& demand, const StepParameters& step) {
  return demand.rocking == in_easy_pile && step.number % 4 != 0 && step.dt == step.longest_dt;
}

/// The `Demand::sag` of a grain in a bed at this pressure. A contact bears about P d² with half a grain's mass, and the
/// worst of a grain's at a peak bears four times that. `T` is float or lanes.
template <class T>
T sag_under(float pressure, const T& thickness, const T& inverse_mass) {
  return thickness * inverse_mass * (8 * pressure);
}

/// A body's `Demand` as shares of what one step allows a small island. Above 1, the step is too long for it.
struct Excess {
  float sag = 0;
  float turn = 0;
  bool rocks = false;

  [[nodiscard]] bool any() const { return std::max({sag, turn, rocks ? 2.0F : 0.0F}) > 1; }
};

class DemandLimits {
 public:
  explicit DemandLimits(const StepParameters& step)
      : per_sag_(step.substep * step.substep / step.accuracy),
        per_turn_(step.dt / most_turn),
        least_sag_(step.accuracy / (2 * step.longest_substep * step.longest_substep)),
        least_turn_(most_turn / (2 * step.longest_dt)),
        steady_sag_(step.substep < step.longest_substep ? 1 / (2 * per_sag_) : 0),
        share_of_step_(step.dt / step.longest_dt),
        has_substeps_(step.substeps > 1) {}

  [[nodiscard]] Excess excess_of(const Demand& demand) const {
    return {std::max(demand.sag, demand.peak) * per_sag_, demand.turn * per_turn_, has_substeps_ && demand.rocking > 0};
  }

  /// A sag that needs this step's level, and no deeper one.
  [[nodiscard]] float steady_sag() const { return steady_sag_; }

  /// Hysteresis: a change of stiffness disturbs a stack, so it returns to a softer level only when the sag is well
  /// within that level's limit.
  template <class T>
  [[nodiscard]] T lifted(const T& sag) const {
    using std::max;
    using std::min;
    return max(sag, min(sag * 2.5F, T(steady_sag_)));
  }

  /// A demand that the unrefined step easily meets is not kept. Both may be floats or lanes.
  template <class T>
  [[nodiscard]] auto is_worth_keeping(const T& sag, const T& turn) const {
    using std::max;
    return max(sag - least_sag_, turn - least_turn_) > T(0.0F);
  }

  /// Returns whether the demand is now in excess.
  bool raise(Demand& demand, float sag, float turn) const {
    demand.sag = std::min(std::max(demand.sag, sag), greatest_demand);
    demand.turn = std::min(std::max(demand.turn, turn), greatest_demand);
    return excess_of(demand).any();
  }

  /// The same for a sag that contacts have shown. An impact needs a short step only while it lasts, so later steps
  /// remember a sag only in proportion to the share of this one in which it was seen.
  bool raise_for_contacts(Demand& demand, float sag, float turn) const {
    demand.peak = std::min(std::max(demand.peak, sag), greatest_demand);
    return raise(demand, std::min(demand.sag + sag * share_of_step_, sag), turn);
  }

 private:
  float per_sag_;
  float per_turn_;
  float least_sag_;
  float least_turn_;
  float steady_sag_;
  float share_of_step_;
  bool has_substeps_;
};

/// For a value that other threads may be raising too.
void raise_to(float& shared, float value);
/// The same for one of a body's demands.
void raise_shared(float Demand::*field, BodyIndex index, float value, Bodies& bodies);

/// Returns whether a demand from before this step or part is over a limit. In a whole step, it first lets the demands
/// die away a little, so that an island comes back to a longer step slowly.
bool review_demands(const ShapeTable& shapes, const StepParameters& step, Bodies& bodies, Team& team);

}  // namespace scree
