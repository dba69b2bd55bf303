#include "step/reports/sensor_log.hpp"

#include <algorithm>
#include <new>

namespace scree {
namespace {

constexpr std::size_t pairs_a_task = 128;

}  // namespace

void SensorLog::Events::reserve(std::size_t count) {
  bodies.reserve(count);
  children.reserve(count);
}

void SensorLog::Events::assign(std::span<const Visit> visits) {
  bodies.resize(visits.size());
  children.resize(visits.size());
  std::ranges::transform(visits, bodies.begin(), &Visit::bodies);
  std::ranges::transform(visits, children.begin(), &Visit::children);
}

SensorLog::SensorLog(Memory* memory)
    : visits_(memory),
      dormant_(memory),
      were_still_(memory),
      entered_(memory),
      left_(memory),
      trails_(memory),
      pairs_(memory),
      edited_(memory),
      still_(memory),
      joining_(memory),
      leaving_(memory),
      batches_(memory),
      finders_(memory) {}

void SensorLog::prepare(const Bodies& bodies, const ContactStore& contacts, float dt, Team& team) {
  constexpr std::size_t new_visits = 64;
  const std::size_t visits = visits_.present.size() + new_visits;
  trails_.record_starts(bodies, contacts, dt, team);
  pairs_.reserve(visits);
  while (finders_.size() < team.size()) finders_.emplace_back(finders_.get_allocator().resource());
  for (VisitFinder& finder : finders_) finder.reserve(visits);
  batches_.reserve(visits / pairs_a_task + 1);
  visits_.next.clear();
  visits_.present.reserve(visits);
  visits_.reserve(visits);
}

void SensorLog::record(const Inputs& in, Team& team) {
  Sensors& sensors = in.bodies.sensors;
  entered_.assign({});
  left_.assign({});
  if (sensors.empty() && visits_.present.empty() && dormant_.empty()) return sensors.forget_edits();
  try {
    trails_.record_impacts(in.impacts, 0);
    trails_.finish(in.bodies, in.step);
    list_edited(in.bodies);
    list_still(in.bodies, team);
    sort_out_dormant(in.bodies, team);
    std::span<const std::uint64_t> pairs;
    if (!sensors.empty())
      pairs = pairs_.find({in.bodies, in.shapes, in.resting, trails_, in.step.tolerances, edited_, still_}, team);
    find_visits(in, pairs, team);
    publish(team);
    sensors.forget_edits();
  } catch (const std::bad_alloc&) {
    sensors.note_all();  // The bodies that have moved may be asleep by the next step.
  } catch (...) {
    sensors.note_all();
    throw;
  }
}

void SensorLog::list_edited(const Bodies& bodies) {
  edited_.clear();
  if (bodies.sensors.all_edited()) {
    for (BodyIndex index = bodies.awake_count; index < bodies.first_shapeless(); ++index) {
      if (bodies.traits[index].has(Traits::Senses) || bodies.is_asleep(index))
        edited_.push_back(bodies.poses[index].slot);
    }
  } else {
    for (const Slot slot : bodies.sensors.edited()) {
      const BodyIndex index = bodies.slots[slot].index;
      if (index != none) edited_.push_back(slot);
    }
  }
  edited_.erase_if([&](Slot slot) { return !bodies.is_enabled(bodies.slots[slot].index); });
  std::ranges::sort(edited_);
  edited_.resize(static_cast<std::size_t>(std::unique(edited_.begin(), edited_.end()) - edited_.begin()));
}

/// Also leaves only the resting bodies among the edited.
void SensorLog::list_still(const Bodies& bodies, Team& team) {
  const bool may_be_any =
      !bodies.sensors.empty() && !bodies.sensors.all_edited() && bodies.ever_seen.has(Traits::Kinematic);
  still_.clear();
  collect(&team, "find still sensors", may_be_any ? bodies.awake_count : 0, still_,
          [&](std::size_t i, const auto& emit) {
            const auto index = static_cast<BodyIndex>(i);
            const Traits traits = bodies.traits[index];
            if (traits.has(Traits::Senses) && traits.has(Traits::Kinematic) && !trails_.has_moved(bodies, index) &&
                !std::ranges::binary_search(edited_, bodies.poses[index].slot))
              emit(bodies.poses[index].slot);
          });
  std::ranges::sort(still_);
  edited_.erase_if([&](Slot slot) { return bodies.is_active(bodies.slots[slot].index); });
}

void SensorLog::sort_out_dormant(const Bodies& bodies, Team& team) {
  const auto rests = [&](BodyId body) {
    return bodies.contains(body) && !bodies.is_awake(bodies.slots[body.index].index) &&
           bodies.is_enabled(bodies.slots[body.index].index) && !std::ranges::binary_search(edited_, body.index);
  };
  const auto dormant = [&](const Visit& visit) {
    const auto [sensor, visitor] = visit.bodies;
    return !visit.is_over && rests(visitor) &&
           (rests(sensor) || (bodies.contains(sensor) && std::ranges::binary_search(still_, sensor.index))) &&
           bodies.is_asleep(bodies.slots[visitor.index].index) &&
           bodies.traits[bodies.slots[sensor.index].index].has(Traits::Senses);
  };
  const auto active = [&](const Visit& visit) { return !dormant(visit); };
  select_values(&team, "find dormant visits", visits_.present, leaving_, dormant);
  joining_.clear();
  if (transitions_ != bodies.transitions || bodies.sensors.all_edited() || !bodies.sensors.edited().empty() ||
      !std::ranges::equal(still_, were_still_))
    select_values(&team, "find woken visits", dormant_.values(), joining_, active);
  visits_.present.reserve(visits_.present.size() + joining_.size());
  dormant_.reserve(dormant_.size() + leaving_.size());
  were_still_.reserve_like(still_);

  if (!leaving_.empty()) visits_.present.erase_if(dormant);
  if (!joining_.empty()) dormant_.edit_all().erase_if(active);
  merge_into(visits_.present, joining_);
  if (!leaving_.empty()) merge_into(dormant_.edit_all(), leaving_);
  transitions_ = bodies.transitions;
  were_still_.clear();
  were_still_.append(still_);
}

// The tests are shared out by pair, since one sensor may hold most of the world.
void SensorLog::find_visits(const Inputs& in, std::span<const std::uint64_t> pairs, Team& team) {
  for (VisitFinder& finder : finders_) finder.findings.clear();
  batches_.resize((pairs.size() + pairs_a_task - 1) / pairs_a_task);
  const PairKeys packing(in.bodies);
  const VisitFinder::Inputs inputs{{in.bodies, in.shapes}, trails_, in.step.tolerances, visits_.present};
  team.for_ranges("test visitors", pairs.size(), pairs_a_task,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    VisitFinder& finder = finders_[worker];
                    const std::size_t first = finder.findings.size();
                    for (const std::uint64_t key : pairs.subspan(begin, end - begin))
                      finder.test(inputs, packing.pair<SensorEvent>(key));
                    batches_[begin / pairs_a_task] = {worker, first, finder.findings.size()};
                  });

  visits_.next.clear();
  std::size_t total = 0;
  for (const auto& [worker, first, end] : batches_) {
    for (const VisitFinder::Finding& finding : std::span(finders_[worker].findings).subspan(first, end - first)) {
      const Visit& visit = finding.visit;
      if (finding.is_inside || finding.is_new)
        visits_.next.push_back({visit.bodies, visit.trigger, visit.children, !finding.is_inside});
    }
    total += end - first;
  }
  // One worker may take all the tasks of a later step.
  if (finders_.empty()) return;
  finders_[0].reserve(total);
  level_scratch(finders_);
}

void SensorLog::publish(Team& team) {
  visits_.reserve(0);
  entered_.reserve(visits_.next.size());
  left_.reserve(visits_.present.size());
  visits_.settle(team);
  entered_.assign(visits_.came);
  left_.assign(visits_.gone);
  visits_.clear_events();
}

}  // namespace scree
