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

template <class Pair, class Take>
void read_pairs(Decoder& in, const char* list, const Bodies& bodies, const Take& take) {
  Pair last;
  in.each(list, [&](std::size_t) {
    const auto pair = in.read<Pair>();
    const auto [a, b] = pair;
    check_indices(bodies, a, b);
    if (pair <= last) check::fail("body", "is out of order");
    take(last = pair);
  });
}

void write_contact_log(Encoder& out, const ContactLog& log) {
  std::vector<BodyPairEvent> touching;
  std::ranges::merge(log.touching()[0], log.touching()[1], std::back_inserter(touching));
  out(touching);
  out.count(log.points().size());
  for (std::size_t i = 0; i < log.points().size(); ++i)
    out(SavedPoint{log.points()[i], {log.arms()[i].a, log.arms()[i].b}});
}

void read_contact_log(Decoder& in, const Bodies& bodies, ContactLog& log) {
  read_pairs<BodyPairEvent>(in, "touching", bodies, [&](const BodyPairEvent& pair) { log.add_touching(pair); });
  in.each("contact_points", [&](std::size_t) {
    const auto [point, arms] = in.read<SavedPoint>();
    check_indices(bodies, point.a, point.b);
    log.add_point(point, {arms[0], arms[1]});
  });
}

std::vector<Slot> woken_since_last_step(const Bodies& bodies, const BodyLog& log) {
  std::vector<Slot> woken;
  for (Slot slot = 0; slot < bodies.slots.size(); ++slot) {
    const BodyIndex index = bodies.slots[slot].index;
    if (index != none && !bodies.is_asleep(index) && log.was_asleep(bodies.id_of(slot))) woken.push_back(slot);
  }
  return woken;
}

}  // namespace

void write_reports(Encoder& out, const Reporter& reporter, const Bodies& bodies) {
  out(reporter.chosen(), reporter.sensors().visits());
  if (reporter.chosen().contacts) write_contact_log(out, reporter.contacts());
  if (reporter.chosen().bodies) out(woken_since_last_step(bodies, reporter.bodies()));
}

void read_reports(Decoder& in, Reporter& reporter, const Bodies& bodies) {
  const auto reports = in.read<Reports>();
  check::not_negative("hit_speed", reports.hit_speed.value_or(0));
  reporter.choose(reports, bodies);
  read_pairs<SensorEvent>(in, "visits", bodies,
                          [&](const SensorEvent& visit) { reporter.sensor_log().add_visit(visit); });
  if (reports.contacts) read_contact_log(in, bodies, reporter.contact_log());
  if (!reports.bodies) return;
  in.each("woken", [&](std::size_t) {
    const auto slot = in.read<Slot>();
    index_at(bodies, slot);
    reporter.body_log().note_asleep(bodies.id_of(slot));
  });
}

}  // namespace scree::checkpoint
