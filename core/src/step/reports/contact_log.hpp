#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

#include "collision/continuous/impact.hpp"
#include "step/reports/child_log.hpp"
#include "step/reports/load_table.hpp"
#include "step/reports/pair_sets.hpp"
#include "step/reports/part_log.hpp"
#include "step/reports/touch.hpp"

namespace scree {

/// How fast an impact must be to count as a hit.
struct HitThreshold {
  Tolerances tolerances;
  std::optional<float> hit_speed;  ///< the user's

  /// A resting contact is no impact, however low the user's limit is.
  [[nodiscard]] float for_size(float size) const {
    return std::max(hit_speed.value_or(tolerances.drop_speed(size)), tolerances.resting_speed(size));
  }
};

/// The last step's contact points, loads and contact events.
///
/// The step does not visit a *dormant* pair, which is a sleeping body with a sleeping or fixed one. Such pairs and
/// their points are kept apart, and looked at again only after some body has slept or woken.
class ContactLog {
 public:
  struct Inputs {
    const Bodies& bodies;
    const ShapeTable& shapes;
    std::span<const ContactList> lists;
    const StepParameters& step;
    HitThreshold hit_threshold;
  };

  explicit ContactLog(Memory* memory);

  void start_step() { parts_.clear(); }
  /// These two are for each part of a step that some islands have split, and come before `record`.
  void record_part(const Inputs& in);
  void record_impacts(std::span<const Impact> impacts, const StepParameters& part);
  /// Before the bodies move. It also reserves the memory that `finish` needs. If it throws, the reports do not change.
  void record(const Inputs& in, Team& team);
  /// Adds the impacts and publishes the events. If memory runs out, the next `record` reads the impacts instead.
  void finish(const Buffer<Impact>& impacts, const HitThreshold& threshold, Team& team);

  [[nodiscard]] ContactEvents events() const { return {pairs_.came, pairs_.gone, hits_}; }
  [[nodiscard]] std::span<const ContactPoint> points() const { return points_; }
  [[nodiscard]] std::vector<ContactPoint> points_of(BodyId body) const;
  [[nodiscard]] ContactLoad load(BodyId body) const;

  void forget(std::span<const Slot> slots);

  /// The pairs that have begun and not ended, in two ascending lists.
  [[nodiscard]] std::array<std::span<const BodyPairEvent>, 2> touching() const {
    return {pairs_.present, dormant_pairs_};
  }
  [[nodiscard]] const ChildLog& children() const { return children_; }
  [[nodiscard]] std::span<const ForceArms> arms() const { return arms_; }
  /// These two fill a new log. Pairs must ascend.
  void add_touching(const BodyPairEvent& pair, const ChildPair& children) {
    pairs_.present.push_back(pair);
    children_.add({pair, children});
  }
  void add_point(const ContactPoint& point, const ForceArms& arms);

  static constexpr auto state() {
    using L = ContactLog;
    return std::tuple(&L::pairs_, &L::dormant_pairs_, &L::points_, &L::arms_, &L::hits_, &L::dormant_points_,
                      &L::transitions_, &L::some_slept_, &L::some_woke_, &L::late_, &L::children_);
  }
  void after_copy();

 private:
  /// What one tile writes, or where it starts.
  struct Counts {
    std::size_t contacts = 0;
    std::size_t touches = 0;
    std::size_t points = 0;
    std::size_t hits = 0;
  };

  void sort_out_dormant_pairs(const Bodies& bodies, Team& team);
  void sort_out_dormant_points(const Bodies& bodies);
  [[nodiscard]] unsigned choose_points(const Inputs& in, const ContactList& list, std::size_t index) const;
  Counts count_touches(const Inputs& in, Team& team);
  void list_pairs_and_hits(const Inputs& in, const Counts& total, Team& team);
  void write_points(const Inputs& in, const Counts& total, Team& team);
  void reserve_events(std::size_t impacts);
  void announce(std::span<const Impact> impacts, const HitThreshold& threshold);

  PairSetDifference<BodyPairEvent> pairs_;  ///< all but the dormant
  Tracked<BodyPairEvent> dormant_pairs_;
  Tracked<ContactPoint> points_;  ///< the dormant first
  Tracked<ForceArms> arms_;       ///< by point
  Buffer<HitEvent> hits_;
  std::size_t dormant_points_ = 0;
  std::uint64_t transitions_ = 0;  ///< as in `Bodies`, when the pairs were last sorted out
  bool some_slept_ = false;        ///< these two, since the points were last sorted out
  bool some_woke_ = false;
  const Buffer<Impact>* overdue_ = nullptr;
  Buffer<Impact> late_;  ///< a copy of the overdue impacts
  PartLog parts_;
  ChildLog children_;
  bool has_compounds_ = false;  ///< whether any body may have been one in this step

  LoadTable dormant_loads_;
  LoadTable awake_loads_;

  // Working memory.
  Buffer<Counts> starts_;        ///< by tile
  Buffer<std::uint8_t> chosen_;  ///< for each contact, a bit for each point that is reported
  Buffer<HitEvent> next_hits_;
  Buffer<BodyPairEvent> joining_;
  Buffer<BodyPairEvent> leaving_;
  SortSpace sort_space_;
};

}  // namespace scree
