#include "step/reports/reporter.hpp"

#include "base/math/checks.hpp"

namespace scree {

void Reporter::choose(const Reports& reports, const Bodies& bodies) {
  if (reports.bodies && !bodies_) bodies_.emplace(bodies, memory_);
  if (!reports.bodies) bodies_.reset();
  if (reports.contacts && !contacts_) contacts_.emplace(memory_);
  if (!reports.contacts) contacts_.reset();
  hit_speed_ = reports.hit_speed;
}

void Reporter::start_step() {
  if (contacts_) contacts_->start_step();
  sensors_.trails().start_step();
}

void Reporter::record_part(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                           const StepParameters& part, Team& team) {
  if (contacts_) contacts_->record_part({bodies, shapes, contacts.lists(), part, {part.tolerances, hit_speed_}});
  if (!bodies.sensors.empty()) sensors_.trails().record_part(bodies, shapes, contacts, part, team);
}

void Reporter::record_impacts(const Bodies& bodies, std::span<const Impact> impacts,
                              std::span<const Waypoint> waypoints, const StepParameters& part) {
  if (!bodies.sensors.empty()) sensors_.trails().record_impacts(waypoints, part.start);
  if (contacts_) contacts_->record_impacts(impacts, part);
}

void Reporter::record_contacts(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                               const StepParameters& step, Team& team) {
  if (bodies_) bodies_->reserve(bodies);
  if (!bodies.sensors.empty()) sensors_.prepare(bodies, contacts, step.dt, team);
  if (contacts_) contacts_->record({bodies, shapes, contacts.lists(), step, {step.tolerances, hit_speed_}}, team);
}

void Reporter::record_motion(const Bodies& bodies, Team& team) {
  if (bodies_) bodies_->record_motion(bodies, team);
}

void Reporter::finish_step(const Bodies& bodies, const Buffer<Impact>& impacts, const StepParameters& step,
                           Team& team) {
  if (bodies_) bodies_->record_sleep(bodies, team);
  if (contacts_) contacts_->finish(impacts, {step.tolerances, hit_speed_}, team);
}

const ContactLog& Reporter::contacts() const {
  if (!contacts_)
    check::fail("reports.contacts", "is off: switch it on with set_reports before the step", ErrorCode::Unsuitable);
  return *contacts_;
}

const BodyLog& Reporter::bodies() const {
  if (!bodies_)
    check::fail("reports.bodies", "is off: switch it on with set_reports before the step", ErrorCode::Unsuitable);
  return *bodies_;
}

}  // namespace scree
