// Where the solver is softer than an elastic material, bodies are moved apart to the overlap that their load asks for.
// That cannot work in a bed that is squeezed, whose load follows from its overlaps. It needs the true stiffness.
#pragma once

#include "dynamics/contacts/contact_store.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Raises the demands of elastic bodies that are squeezed, before the whole step is solved.
void demand_for_squeezes(const ShapeTable& shapes, const ContactStore& contacts, const StepParameters& step,
                         Bodies& bodies, Team& team);

}  // namespace scree
