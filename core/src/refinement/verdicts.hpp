// Decides, island by island, whether a step is too long.
#pragma once

#include <cstdint>
#include <span>

#include "contacts/contact_store.hpp"
#include "joints/joint_list.hpp"
#include "parallel/union_find.hpp"
#include "settings/step_parameters.hpp"

namespace scree {

/// An island that does not stay takes the step in four parts, each of which finds its contacts again.
enum class Verdict : std::uint8_t {
  Stay,
  Split,    ///< the parts share out the substeps, as far as there are enough
  Stiffen,  ///< each part has as many as the whole had, which makes contacts and joints 16 times as stiff
};

class Verdicts {
 public:
  struct Inputs {
    const ContactStore& contacts;
    const JointList& joints;
    const StepParameters& step;
  };

  explicit Verdicts(Memory* memory) : islands_(memory), totals_(memory), verdicts_(memory) {}

  /// Starts a step, in which every body stays until `judge` says otherwise.
  void clear() { verdicts_.clear(); }
  /// Judges the islands that have stayed so far by their bodies' demands. Returns whether any more are to be refined.
  bool judge(const Inputs& in, const Bodies& bodies, Team& team);

  [[nodiscard]] Verdict of(Row row) const { return row < verdicts_.size() ? verdicts_[row] : Verdict::Stay; }
  [[nodiscard]] bool refines(Row row) const { return of(row) != Verdict::Stay; }
  [[nodiscard]] bool has_islands() const { return !verdicts_.empty(); }
  /// The lowest row of the body's island, once `judge` has found them.
  [[nodiscard]] Row island_of(Row row) { return islands_.find(row); }

 private:
  /// An island's. They are whole numbers, so that the order in which threads add to them does not matter.
  struct Totals {
    std::uint64_t sag = 0;
    std::uint64_t turn = 0;
    std::uint32_t bodies = 0;
    std::uint32_t rocking = 0;
    std::uint32_t shared = 0;  ///< bodies that another process has too
  };

  void add_up(const Inputs& in, const Bodies& bodies, Team& team);
  static Verdict verdict_for(const Totals& totals);

  UnionFind islands_;
  Buffer<Totals> totals_;     ///< by an island's lowest row
  Buffer<Verdict> verdicts_;  ///< by row; empty until the islands have been found
};

}  // namespace scree
