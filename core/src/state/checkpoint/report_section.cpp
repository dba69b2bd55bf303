// The contacts and sensor overlaps in progress, so that a resumed run reports the same events.
#include <algorithm>
#include <iterator>

#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {
namespace {

/// The bodies may be gone, but their indices have been in use.
void check_indices(const Bodies& bodies, BodyId a, BodyId b) {
  if (std::max(a.index, b.index) >= bodies.slots.size()) check::fail("body", "never existed");
}

template <class Take>
void read_pairs(Decoder& in, const char* list, const Bodies& bodies, const Take& take) {
  SavedPair last;
  in.each(list, [&](std::size_t) {
    const auto pair = in.read<SavedPair>();
    check_indices(bodies, pair.a, pair.b);
    if (std::tie(pair.a, pair.b, pair.trigger) <= std::tie(last.a, last.b, last.trigger))
      check::fail("body", "is out of order");
    take(last = pair);
  });
}

void write_visits(Encoder& out, const SensorLog& log) {
  std::vector<Visit> visits;
  std::ranges::merge(log.visits()[0], log.visits()[1], std::back_inserter(visits), std::less<>());
  out.count(visits.size());
  for (const Visit& visit : visits)
    out(SavedPair{visit.bodies.sensor, visit.bodies.visitor, visit.trigger, visit.children});
}

void write_contact_log(Encoder& out, const ContactLog& log) {
  std::vector<BodyPairEvent> touching;
  std::ranges::merge(log.touching()[0], log.touching()[1], std::back_inserter(touching));
  out.count(touching.size());
  for (const BodyPairEvent& pair : touching)
    out(SavedPair{.a = pair.a, .b = pair.b, .children = log.children().origin_of(pair)});
  out.count(log.points().size());
  for (std::size_t i = 0; i < log.points().size(); ++i)
    out(SavedPoint{log.points()[i], {log.arms()[i].a, log.arms()[i].b}});
}

void read_contact_log(Decoder& in, const Bodies& bodies, ContactLog& log) {
  read_pairs(in, "touching", bodies, [&](const SavedPair& pair) {
    if (pair.trigger != no_index) check::fail("trigger", "is only for a visit");
    log.add_touching({pair.a, pair.b}, pair.children);
  });
  in.each("contact_points", [&](std::size_t) {
    const auto [point, arms] = in.read<SavedPoint>();
    check_indices(bodies, point.a, point.b);
    log.add_point(point, {arms[0], arms[1]});
  });
}

std::vector<Slot> slept_or_woken_since_last_step(const Bodies& bodies, const BodyLog& log) {
  std::vector<Slot> changed;
  for (Slot slot = 0; slot < bodies.slots.size(); ++slot) {
    const BodyIndex index = bodies.slots[slot].index;
    if (index != none && bodies.is_asleep(index) != log.was_asleep(bodies.id_of(slot))) changed.push_back(slot);
  }
  return changed;
}

}  // namespace

void write_reports(Encoder& out, const Reporter& reporter, const Bodies& bodies) {
  out(reporter.chosen());
  write_visits(out, reporter.sensors());
  if (reporter.chosen().contacts) write_contact_log(out, reporter.contacts());
  if (reporter.chosen().bodies) out(slept_or_woken_since_last_step(bodies, reporter.bodies()));
}

void read_reports(Decoder& in, Reporter& reporter, const Bodies& bodies) {
  const auto reports = in.read<Reports>();
  check::not_negative("hit_speed", reports.hit_speed.value_or(0));
  reporter.choose(reports, bodies);
  read_pairs(in, "visits", bodies, [&](const SavedPair& pair) {
    reporter.sensor_log().add_visit({{pair.a, pair.b}, pair.trigger, pair.children});
  });
  if (reports.contacts) read_contact_log(in, bodies, reporter.contact_log());
  if (!reports.bodies) return;
  in.each("woken", [&](std::size_t) {
    const auto slot = in.read<Slot>();
    index_at(bodies, slot);
    reporter.body_log().note_unreported(bodies.id_of(slot));
  });
}

}  // namespace scree::checkpoint
