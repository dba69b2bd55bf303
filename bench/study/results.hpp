// What `scree bench` finds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/scenes/judge.hpp"
#include "bench/scenes/statistics.hpp"
#include "bench/study/machine.hpp"
#include "scree/projection.hpp"

namespace scree::tools::bench {

enum class Scaling : std::uint8_t {
  Strong,  ///< the same bodies on more and more threads
  Weak,    ///< the same bodies for each thread
};

struct PhaseMean {
  std::string name;
  double ms = 0;
};

/// One scene at one size on one number of threads, over all repeats.
struct Measurement {
  std::string scene;
  Scaling scaling = Scaling::Strong;
  std::size_t bodies = 0;  ///< dynamic ones
  int threads = 1;
  std::int64_t steps = 0;  ///< timed ones, in each repeat

  std::vector<double> repeat_ms;  ///< the mean step of each repeat
  double mean_ms = 0;
  double p99_ms = 0;
  double spread = no_figure;  ///< of `repeat_ms`
  std::vector<PhaseMean> phases;
  double serial_fraction = 0;          ///< of the step time, spent outside parallel regions
  double bytes_per_body = 0;           ///< the resident part of the world's memory
  double reserved_bytes_per_body = 0;  ///< with the spare capacity that was never touched

  double awake_bodies = 0;  ///< this and the next two are means over the steps
  double pairs = 0;
  double contacts = 0;
  std::string state_hash;
  std::vector<Finding> quality;

  /// The CPU time that its threads got, over what they asked for. If other work took the cores, it has no speed-up.
  double cpu_share = no_figure;
  bool is_starved = false;

  std::vector<Projection> projections;  ///< of a run on one thread, for the numbers of cores that were asked for
  std::string conclusion;               ///< of the projection, in words

  double speed_up = no_figure;  ///< in bodies a second, over the fewest threads of the series
  double efficiency = no_figure;
  double karp_flatt = no_figure;

  [[nodiscard]] double ns_per_body() const { return 1e6 * mean_ms / static_cast<double>(bodies); }
  [[nodiscard]] double ns_per_contact() const { return contacts > 0 ? 1e6 * mean_ms / contacts : no_figure; }
  /// 0 for a phase that did not run.
  [[nodiscard]] double phase_ms(std::string_view name) const;
  /// "pass", "FAIL", or empty for a run that was not judged.
  [[nodiscard]] std::string verdict() const;
};

/// What the projections assume.
struct ProjectionBasis {
  CoreCosts costs;
  bool are_costs_measured = false;
  double bandwidth = 0;  ///< bytes/s, for the ceiling: the one that was given, or else this machine's

  /// The speed-up at which the step would go through its memory at that rate, and at least 1. NaN if its bytes are not
  /// known.
  [[nodiscard]] double ceiling_for(const Projection& projection) const {
    return projection.frame.bytes > 0
               ? std::max(projection.frame.one_core_seconds * bandwidth / projection.frame.bytes, 1.0)
               : no_figure;
  }
};

struct Results {
  std::string scree_version;
  std::string isa;
  Machine machine;
  std::vector<std::string> warnings;
  std::vector<Measurement> measurements;  ///< by scene, then scaling, then bodies, then threads
  std::optional<ProjectionBasis> basis;

  /// Of all measurements, in the order in which they first appear.
  [[nodiscard]] std::vector<std::string> phase_names() const;
  /// "Scree 0.1.0 (avx2) on ...".
  [[nodiscard]] std::string heading() const;
};

/// Whether two measurements are points of one scaling curve.
bool same_series(const Measurement& a, const Measurement& b);

/// Fills in the speed-up, the efficiency and the Karp-Flatt estimate.
void derive_scaling(std::vector<Measurement>& measurements);

}  // namespace scree::tools::bench
