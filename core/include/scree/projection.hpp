// How long a world's frames would take on more cores, from a trace of one thread's work. See docs/scaling.md.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scree/export.hpp"
#include "scree/task_trace.hpp"

namespace scree {

class World;

/// Calls `frame`, during which the world uses only the calling thread, and returns the tasks of its steps, characters
/// and batches of queries. The rest of the time is serial work, in the phase "host". No other thread may use the world
/// meanwhile. The results of the simulation are the same as ever.
[[nodiscard]] SCREE_API TaskTrace trace_tasks(World& world, const std::function<void()>& frame);

/// What it costs for cores to work together. None may be negative.
struct CoreCosts {
  double barrier = 2e-6;  ///< s at the end of each parallel stage
  double signal = 0;      ///< s for one core to learn what another has done
  double byte = 0;        ///< s to bring a byte from another core's cache
  double start = 0;       ///< s to call in a helper thread and dismiss it; once for each doubling of the cores
  std::optional<double>
      bandwidth;  ///< bytes/s: if given, it limits each stage, but never to less than one core's speed
  std::optional<double> pair_barrier;  ///< s: if given, it takes the place of `barrier` on two cores
};

/// Measures them between two threads, in some 0.2 s. It leaves `bandwidth` unset, and `barrier` no lower than its
/// default. There is no result if the two threads never ran at once.
[[nodiscard]] SCREE_API std::optional<CoreCosts> measure_core_costs();

/// How much longer something takes than if its work were shared perfectly, by cause.
struct LostTime {
  double serial_work = 0;    ///< s
  double too_few_tasks = 0;  ///< s, or tasks that are too uneven
  double waiting = 0;        ///< s, at barriers and for earlier tasks
  double moving_data = 0;    ///< s, between cores
  double bandwidth = 0;      ///< s

  [[nodiscard]] double idle() const { return serial_work + too_few_tasks + waiting; }
  [[nodiscard]] double total() const { return idle() + moving_data + bandwidth; }
};

/// Means over the frames, of one phase or of all.
struct ProjectedTime {
  std::string name;
  double one_core_seconds = 0;
  double seconds = 0;
  double bytes = 0;  ///< about how much memory its tasks go through
  LostTime lost;

  [[nodiscard]] double speed_up() const { return seconds > 0 ? one_core_seconds / seconds : 1; }
  /// The share of the cores' time in which they have no task.
  [[nodiscard]] double idle_share() const { return seconds > 0 ? lost.idle() / seconds : 0; }
};

/// The frames on one number of cores.
struct Projection {
  int cores = 1;
  ProjectedTime frame;
  std::vector<ProjectedTime> phases;
  double p99_seconds = 0;  ///< 99 frames in 100 take no longer
  double worst_seconds = 0;
  std::size_t worst_frame = 0;  ///< counted from 0
};

/// Replays traces on several numbers of cores, by the rules of the real scheduler.
class SCREE_API Projector {
 public:
  static constexpr int most_cores = 4096;

  /// It projects onto `cores`, and onto 1, 2, 3, 4, 6, 8, 12, 16, … up to the highest of them.
  Projector(std::span<const int> cores, const CoreCosts& costs);

  void add(const TaskTrace& frame);
  /// By ascending number of cores. Empty until a frame has been added.
  [[nodiscard]] std::vector<Projection> projections() const;

 private:
  CoreCosts costs_;
  std::vector<Projection> sums_;
  std::vector<std::vector<double>> frame_seconds_;  ///< by number of cores, then by frame
};

/// A few sentences on a `Projector`'s results: the cores beyond which more stop paying, what limits them, and the
/// fewest that keep 99 frames in 100 within a budget.
[[nodiscard]] SCREE_API std::string conclusion(std::span<const Projection> projections,
                                               std::optional<double> budget_seconds = std::nullopt);

}  // namespace scree
