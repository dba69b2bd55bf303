#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "model/bodies/bodies.hpp"
#include "parallel/collect.hpp"
#include "scree/events.hpp"

namespace scree {

/// Which bodies moved, slept and woke in the last step.
class BodyLog {
 public:
  BodyLog(const Bodies& bodies, Memory* memory);

  /// After this, the two calls that follow it in a step need no memory.
  void reserve(const Bodies& bodies);
  /// Call this before any body falls asleep.
  void record_motion(const Bodies& bodies, Team& team);
  void record_sleep(const Bodies& bodies, Team& team);

  [[nodiscard]] BodyEvents events() const { return {moved_, slept_, woken_}; }

  /// Whether a body slept as the last step ended. If it is awake now, the next step reports it as woken.
  [[nodiscard]] bool was_asleep(BodyId body) const {
    return body.index < sleepers_.size() && sleepers_[body.index] == body.generation;
  }
  /// Call this when bodies have been put to sleep between steps.
  void note_forced_sleep() { any_forced_ = true; }
  /// For a new log: the body has woken, or has been put to sleep, since the last step.
  void note_unreported(BodyId body) {
    any_forced_ = any_forced_ || was_asleep(body);
    sleepers_.edit(body.index) = was_asleep(body) ? 0 : body.generation;
  }

  static constexpr auto state() {
    using L = BodyLog;
    return std::tuple(&L::sleepers_, &L::awake_, &L::transitions_, &L::moved_, &L::slept_, &L::woken_, &L::any_forced_);
  }

 private:
  /// By ascending slot.
  void list_awake(const Bodies& bodies, Team& team);

  Tracked<std::uint32_t> sleepers_;  ///< by slot: the generation of a body that is known to sleep, or else 0
  Buffer<BodyId> awake_;
  std::optional<std::uint64_t> transitions_;  ///< as in `Bodies`, when that list was made
  Buffer<BodyId> moved_;
  Buffer<BodyId> slept_;
  Buffer<BodyId> woken_;
  bool any_forced_ = false;
};

}  // namespace scree
