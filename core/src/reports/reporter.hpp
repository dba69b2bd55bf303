#pragma once

#include <span>

#include "contacts/contact_store.hpp"
#include "continuous/impact.hpp"
#include "query/body_index.hpp"
#include "step/parameters.hpp"

namespace scree {

/// Keeps the last step's contacts and events.
class Reporter {
 public:
  explicit Reporter(Memory* /*memory*/) {}

  [[nodiscard]] bool reports_contacts() const { return false; }
  /// Between the solver and the moving of the bodies. It may run out of memory, and the step then fails.
  void record_contacts(const Bodies&, const ShapeTable&, const ContactStore&, const StepParameters&, Team&) {}
  /// After the bodies have moved and before any falls asleep. Running out of memory must not fail the step.
  void record_motion(const Bodies&, Team&) {}
  /// At the very end. Running out of memory must not fail the step.
  void finish_step(const Bodies&, const ShapeTable&, BodyIndex&, std::span<const Impact>, const StepParameters&,
                   Team&) {}
};

}  // namespace scree
