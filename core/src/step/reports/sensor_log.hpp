#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "parallel/tracked.hpp"
#include "step/reports/sensor_pairs.hpp"
#include "step/reports/visits.hpp"

namespace scree {

/// Which bodies are in which sensors, and how the last step changed that.
///
/// A visit is *dormant* while its visitor sleeps, its sensor is still, and neither has been edited. Such visits are
/// kept apart, and looked at again only after a sensor has been edited or has started to move, or some body has woken.
class SensorLog {
 public:
  struct Inputs {
    Bodies& bodies;  ///< of which only the list of edited sensors changes
    const ShapeTable& shapes;
    const RestingBodies& resting;
    std::span<const Waypoint> impacts;
    const StepParameters& step;
  };

  explicit SensorLog(Memory* memory);

  /// They are to be filled in through the step if any body senses.
  [[nodiscard]] Trails& trails() { return trails_; }
  /// Before the bodies move. It makes room for some new visits too, so that `record` seldom needs memory.
  void prepare(const Bodies& bodies, const ContactStore& contacts, float dt, Team& team);
  /// After the bodies have moved, and before any changes its index. If memory runs out or a custom shape throws, there
  /// are no events, and the next call reports the changes that have lasted. Only the shape's exception is passed on.
  void record(const Inputs& in, Team& team);

  [[nodiscard]] SensorEvents events() const { return {entered_.bodies, left_.bodies}; }
  [[nodiscard]] EventChildren children() const { return {entered_.children, left_.children}; }

  void forget(std::span<const Slot> slots);

  /// Those that have begun and not ended, in two ascending lists.
  [[nodiscard]] std::array<std::span<const Visit>, 2> visits() const { return {visits_.present, dormant_}; }
  void add_visit(const Visit& visit) { visits_.present.push_back(visit); }

  static constexpr auto state() {
    using L = SensorLog;
    return std::tuple(&L::visits_, &L::dormant_, &L::transitions_, &L::were_still_, &L::entered_, &L::left_);
  }

 private:
  struct Events {
    explicit Events(Memory* memory) : bodies(memory), children(memory) {}

    Buffer<SensorEvent> bodies;
    Buffer<ChildPair> children;

    void reserve(std::size_t count);
    void assign(std::span<const Visit> visits);
    static constexpr auto state() { return std::tuple(&Events::bodies, &Events::children); }
  };

  /// What one task has found, among its worker's findings.
  struct Batch {
    std::size_t worker;
    std::size_t first;
    std::size_t end;
  };

  void list_edited(const Bodies& bodies);
  void list_still(const Bodies& bodies, Team& team);
  void sort_out_dormant(const Bodies& bodies, Team& team);
  void find_visits(const Inputs& in, std::span<const std::uint64_t> pairs, Team& team);
  void publish(Team& team);

  PairSetDifference<Visit> visits_;  ///< all but the dormant
  Tracked<Visit> dormant_;
  std::uint64_t transitions_ = 0;  ///< as in `Bodies`, when the dormant visits were last looked at
  Buffer<Slot> were_still_;        ///< `still_` at that time
  Events entered_;
  Events left_;

  // Working memory.
  Trails trails_;
  SensorPairs pairs_;
  Buffer<Slot> edited_;  ///< the resting ones, ascending
  Buffer<Slot> still_;   ///< as in `SensorPairs::Inputs`
  Buffer<Visit> joining_;
  Buffer<Visit> leaving_;
  Buffer<Batch> batches_;
  std::pmr::vector<VisitFinder> finders_;  ///< by worker
};

}  // namespace scree
