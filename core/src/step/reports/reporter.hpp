#pragma once

#include <optional>
#include <tuple>

#include "collision/continuous/impact.hpp"
#include "dynamics/contacts/contact_store.hpp"
#include "model/settings/step_parameters.hpp"
#include "step/reports/body_log.hpp"
#include "step/reports/contact_log.hpp"
#include "step/reports/sensor_log.hpp"

namespace scree {

/// Keeps the last step's contacts and events.
class Reporter {
 public:
  explicit Reporter(Memory* memory) : memory_(memory), sensors_(memory) {}

  /// If this throws, nothing has changed.
  void choose(const Reports& reports, const Bodies& bodies);
  [[nodiscard]] Reports chosen() const { return {contacts_.has_value(), bodies_.has_value(), hit_speed_}; }
  [[nodiscard]] bool reports_contacts() const { return contacts_.has_value(); }

  void start_step();
  /// These two are for each part of a step that some islands have split: before its bodies move, and after its casts.
  void record_part(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                   const StepParameters& part, Team& team);
  void record_impacts(const Bodies& bodies, std::span<const Impact> impacts, std::span<const Waypoint> waypoints,
                      const StepParameters& part);
  /// Between the solver and the moving of the bodies. It may run out of memory, and the step then fails.
  void record_contacts(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                       const StepParameters& step, Team& team);
  /// After the casts, and before any body changes its index.
  void record_visits(const SensorLog::Inputs& in, Team& team) { sensors_.record(in, team); }
  /// After the bodies have moved and before any falls asleep. It needs no memory.
  void record_motion(const Bodies& bodies, Team& team);
  /// At the very end. If memory runs out, events wait for a later step; so `impacts` must be left as they are until
  /// the next `record_contacts` has returned.
  void finish_step(const Bodies& bodies, const Buffer<Impact>& impacts, const StepParameters& step, Team& team);

  /// Drops the pairs and contact points of some bodies, with no events. The slots must ascend.
  void forget(std::span<const Slot> slots);

  /// These two throw `Error` if their report is off.
  [[nodiscard]] const ContactLog& contacts() const;
  [[nodiscard]] const BodyLog& bodies() const;
  [[nodiscard]] const SensorLog& sensors() const { return sensors_; }

  // For a checkpoint that is being loaded, and whose reports have been chosen.
  ContactLog& contact_log() { return *contacts_; }
  BodyLog& body_log() { return *bodies_; }
  SensorLog& sensor_log() { return sensors_; }

  static constexpr auto state() { return std::tuple(&Reporter::contacts_, &Reporter::bodies_, &Reporter::sensors_); }

 private:
  Memory* memory_;
  std::optional<float> hit_speed_;
  std::optional<ContactLog> contacts_;
  std::optional<BodyLog> bodies_;
  SensorLog sensors_;
};

}  // namespace scree
