// Where the last step spent its time, and how finely it was taken. Nothing here affects the simulation.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace scree {

/// An island at level n takes the step in 4ⁿ parts. See docs/accuracy.md.
inline constexpr int deepest_level = 6;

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
  std::size_t pairs = 0;         ///< of bodies that are near enough to be tested for contact
  std::size_t contacts = 0;      ///< manifolds that were solved

  /// The awake dynamic bodies and particles, by the deepest level at which each took any part of the step.
  std::array<std::size_t, deepest_level + 1> bodies_by_level{};
  /// The furthest that a load pressed any awake body into another, as a share of its thickness.
  float deepest_overlap = 0;
  /// Islands that needed a deeper level than `WorldSettings::max_refinement`.
  std::size_t islands_held_back = 0;
};

}  // namespace scree
