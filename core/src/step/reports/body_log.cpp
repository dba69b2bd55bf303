#include "step/reports/body_log.hpp"

#include <algorithm>
#include <utility>

namespace scree {

BodyLog::BodyLog(const Bodies& bodies, Memory* memory)
    : sleepers_(memory), awake_(memory), moved_(memory), slept_(memory), woken_(memory) {
  sleepers_.assign(bodies.slots.size(), 0);
  for (BodyIndex index = bodies.awake_count; index < bodies.size(); ++index) {
    const Slot slot = bodies.poses[index].slot;
    if (bodies.is_asleep(index)) sleepers_.edit(slot) = bodies.slots[slot].generation;
  }
}

// The lists need room for every body, since a fast body may still wake any sleeper.
void BodyLog::reserve(const Bodies& bodies) {
  sleepers_.grow_to(bodies.slots.size(), 0);
  for (Buffer<BodyId>* list : {&awake_, &moved_, &slept_, &woken_}) list->reserve(bodies.size());
}

void BodyLog::list_awake(const Bodies& bodies, Team& team) {
  // Sorting a few movers costs less than a pass over all the scenery.
  constexpr std::size_t slots_a_sorted_body = 32;
  if (slots_a_sorted_body * (bodies.awake_count + bodies.shapeless_count) < bodies.slots.size()) {
    awake_.clear();
    const auto add = [&](std::size_t index) { awake_.push_back(bodies.id_of(bodies.poses[index].slot)); };
    for (std::size_t index = 0; index < bodies.awake_count; ++index) add(index);
    for (std::size_t index = bodies.first_shapeless(); index < bodies.size(); ++index) add(index);
    return std::sort(awake_.begin(), awake_.end());
  }
  awake_.clear();
  collect(&team, "list awake bodies", bodies.slots.size(), awake_, [&](std::size_t i, const auto& emit) {
    const auto slot = static_cast<Slot>(i);
    if (bodies.is_active(bodies.slots[slot].index)) emit(bodies.id_of(slot));
  });
}

void BodyLog::record_motion(const Bodies& bodies, Team& team) {
  woken_.clear();
  if (transitions_ != bodies.transitions) {
    list_awake(bodies, team);
    select_values(&team, "list woken bodies", awake_, woken_,
                  [&](BodyId body) { return sleepers_[body.index] == body.generation; });
    for (const BodyId body : woken_) sleepers_.edit(body.index) = 0;
    transitions_ = bodies.transitions;
  }
  select_values(&team, "list moved bodies", awake_, moved_,
                [&](BodyId body) { return !bodies.is_parked(bodies.slots[body.index].index); });
}

void BodyLog::record_sleep(const Bodies& bodies, Team& team) {
  slept_.clear();
  if (std::exchange(any_forced_, false)) {
    collect(&team, "list sleepers", bodies.slots.size(), slept_, [&](std::size_t i, const auto& emit) {
      const auto slot = static_cast<Slot>(i);
      const BodyIndex index = bodies.slots[slot].index;
      if (index != none && bodies.is_asleep(index) && !was_asleep(bodies.id_of(slot))) emit(bodies.id_of(slot));
    });
  } else if (transitions_ != bodies.transitions) {
    select_values(&team, "list sleepers", awake_, slept_,
                  [&](BodyId body) { return bodies.is_asleep(bodies.slots[body.index].index); });
  }
  for (const BodyId body : slept_) sleepers_.edit(body.index) = body.generation;
}

}  // namespace scree
