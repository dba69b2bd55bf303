// Where the last step spent its time. Nothing here affects the simulation.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace scree {

struct PhaseTime {
  std::string_view name;  ///< static text; the set of phases may change between releases
  double seconds = 0;
};

/// One task that one thread ran.
struct TaskTime {
  std::string_view name;  ///< static text
  int thread = 0;         ///< 0 is the thread that called `step`
  double start = 0;       ///< seconds since the step began
  double seconds = 0;
};

/// The spans last until the next step.
struct StepProfile {
  double seconds = 0;
  double serial_seconds = 0;  ///< the part spent outside parallel regions
  std::span<const PhaseTime> phases;
  std::span<const TaskTime> tasks;  ///< empty unless `World::set_tracing` is on

  std::size_t awake_bodies = 0;  ///< dynamic and kinematic
  std::size_t pairs = 0;         ///< of bodies whose boxes overlap
  std::size_t contacts = 0;      ///< manifolds that were solved
};

}  // namespace scree
