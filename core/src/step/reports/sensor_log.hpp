#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "model/bodies/query_trees.hpp"
#include "model/settings/tolerances.hpp"
#include "scree/events.hpp"
#include "step/reports/pair_sets.hpp"

namespace scree {

/// Which bodies are in which sensors, and how the last step changed that.
class SensorLog {
 public:
  explicit SensorLog(Memory* memory) : visits_(memory), sort_space_(memory), inside_(memory), collector_(memory) {}

  /// If memory runs out there are no events, and the next call reports the changes.
  void record(const Bodies& bodies, const ShapeTable& shapes, QueryTrees& query_trees, const Tolerances& tolerances,
              Team& team);

  [[nodiscard]] SensorEvents events() const { return {visits_.came, visits_.gone}; }

  /// Those that have begun and not ended, ascending.
  [[nodiscard]] std::span<const SensorEvent> visits() const { return visits_.present; }
  void add_visit(const SensorEvent& visit) { visits_.present.push_back(visit); }

  static constexpr auto state() { return std::tuple(&SensorLog::visits_, &SensorLog::still_since_); }

 private:
  void find_candidates(const Bodies& bodies, const ShapeTable& shapes, QueryTrees& query_trees,
                       const Tolerances& tolerances, Team& team);
  void find_visits(const Bodies& bodies, const ShapeTable& shapes, const Tolerances& tolerances, Team& team);

  PairSetDifference<SensorEvent> visits_;
  std::optional<std::uint64_t> still_since_;  ///< `Bodies::transitions`, if no body was awake at the last look

  // Working memory.
  SortSpace sort_space_;  ///< its keys are the candidates
  Buffer<bool> inside_;   ///< by candidate
  Collector collector_;
};

}  // namespace scree
