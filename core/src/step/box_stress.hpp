// Adds up the stress in a periodic box. Each sum is taken in an order that follows from the state alone.
#pragma once

#include <span>

#include "collision/continuous/impact.hpp"
#include "dynamics/contacts/contact_store.hpp"
#include "model/bodies/box_totals.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree {

/// The contacts that a pass has solved, for the whole step or a part of it, before its bodies move.
BoxTotals sum_contacts(const Bodies& bodies, const ContactStore& contacts, const StepParameters& step, Team& team);
/// The sleeping bodies, whose contacts keep the forces that they fell asleep with.
BoxTotals sum_sleepers(const Bodies& bodies, const ContactStore& contacts, const StepParameters& step, Team& team);
BoxTotals sum_impacts(const Bodies& bodies, std::span<const Impact> impacts, const StepParameters& step);
/// The masses and velocities of the bodies that a step moves.
BoxTotals sum_motion(const Bodies& bodies, const StepParameters& step, Team& team);

PeriodicStress stress_of(const BoxTotals& totals, double volume, double dt);

/// 1/s: a bound on the force at a contact, for a unit of its effective mass and of a speed that lasts a whole step.
double contact_impedance(const StepParameters& step);

}  // namespace scree
