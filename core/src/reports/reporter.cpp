#include "reports/reporter.hpp"

#include <algorithm>

#include "math/checks.hpp"

namespace scree {

void Reporter::choose(const Reports& reports, const Bodies& bodies) {
  if (reports.bodies && !bodies_) bodies_.emplace(bodies, memory_);
  if (!reports.bodies) bodies_.reset();
  if (reports.contacts && !contacts_) contacts_.emplace(memory_);
  if (!reports.contacts) contacts_.reset();
  hit_speed_ = reports.hit_speed;
}

// A resting contact gives a little in every substep, which is no impact however low the user's limit is.
float Reporter::least_hit_speed(const Tolerances& tolerances) const {
  return std::max(hit_speed_.value_or(0), tolerances.sleep_speed);
}

void Reporter::record_contacts(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                               const StepParameters& step, Team& team) {
  if (bodies_) bodies_->reserve(bodies);
  if (contacts_) contacts_->record({bodies, shapes, contacts.lists(), step, least_hit_speed(step.tolerances)}, team);
}

void Reporter::record_motion(const Bodies& bodies, Team& team) {
  if (bodies_) bodies_->record_motion(bodies, team);
}

void Reporter::finish_step(const Bodies& bodies, const ShapeTable& shapes, BodyIndex& index,
                           const Buffer<Impact>& impacts, const StepParameters& step, Team& team) {
  if (bodies_) bodies_->record_sleep(bodies, team);
  if (contacts_) contacts_->finish(impacts, least_hit_speed(step.tolerances), team);
  sensors_.record(bodies, shapes, index, step.tolerances.slop, team);
}

const ContactLog& Reporter::contacts() const {
  if (!contacts_) check::fail("reports.contacts", "is off: switch it on with set_reports before the step");
  return *contacts_;
}

const BodyLog& Reporter::bodies() const {
  if (!bodies_) check::fail("reports.bodies", "is off: switch it on with set_reports before the step");
  return *bodies_;
}

}  // namespace scree
