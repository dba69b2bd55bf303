// Decides, island by island, whether a step is too long.
#pragma once

#include <cstdint>
#include <span>

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/islands/islands.hpp"
#include "model/joints/joint_list.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree {

/// A refined island takes the step in four parts, and runs collision detection again in each.
enum class Verdict : std::uint8_t {
  Stay,
  Split,    ///< the parts share out the substeps, as far as there are enough
  Stiffen,  ///< each part has as many as the whole had, which makes contacts and joints 16 times as stiff
  /// Sixteen such parts, for a pile that each of four would only stiffen again. That spares their collision detection.
  StiffenTwice,
};

enum class IslandKind : std::uint8_t {
  Small,
  Large,
  EasyPile,  ///< very large, and well within its limits
};

class Verdicts {
 public:
  struct Inputs {
    const ContactStore& contacts;
    const JointList& joints;
    const StepParameters& step;
    bool any_excess = true;  ///< whether some body's demand is over a limit
    bool may_stiffen_twice = false;
  };

  /// A body near a kinematic one that moves too quickly for the step, and the first of those near that one.
  struct Shaken {
    BodyIndex body = 0;
    BodyIndex first = 0;
  };

  Verdicts(Islands& islands, SlabPool& pool, Memory* memory)
      : shaken(memory),
        joined(memory),
        islands_(islands),
        arena_(pool),
        summed_by_tile_(memory),
        kinds_(memory),
        verdicts_(memory),
        tile_flags_(memory) {}

  /// Starts a step, in which every body stays until `judge` says otherwise.
  void clear() {
    verdicts_.clear();
    collective_ = 0;
    knows_piles_ = false;
  }
  /// Does nothing if they have been found since `clear`.
  void find_islands(const ContactStore& contacts, const JointList& joints, const Tiling& tiles, Team& team);
  /// Judges the islands that are not yet refined, by their bodies' demands. Returns whether any more are to be refined.
  /// If ranks share the step, all must call it, and an island that crosses them is judged as a whole.
  bool judge(const Inputs& in, const Bodies& bodies, Team& team);

  /// Call when the whole step has been judged. Only refined islands keep their demands, which bring them back to the
  /// whole step gradually.
  void forget_demands_that_were_met(const StepParameters& step, Bodies& bodies, Team& team);

  [[nodiscard]] Verdict of(BodyIndex index) const {
    return index < verdicts_.size() ? verdicts_[index] : Verdict::Stay;
  }
  [[nodiscard]] bool refines(BodyIndex index) const { return of(index) != Verdict::Stay; }
  /// Whether any rank has a ghost with this verdict. All ranks then take its parts together.
  [[nodiscard]] bool is_collective(Verdict verdict) const { return (collective_ & flag_of(verdict)) != 0; }
  /// Appends the bodies that have this verdict, once `judge` has refined some.
  void list(Verdict verdict, const Tiling& tiles, Buffer<BodyIndex>& found) const;
  [[nodiscard]] bool has_kinematic_body(std::uint32_t tile) const { return (tile_flags_[tile] & kinematic_flag) != 0; }
  [[nodiscard]] bool has_islands() const { return !verdicts_.empty(); }
  /// The lowest body index of the body's island, once they have been found.
  [[nodiscard]] BodyIndex island_of(BodyIndex index) { return islands_.island_of(index); }

  /// Given before the step is judged. Those with the same `first` may be thrown at each other, so they are one island,
  /// which is refined whatever its demands.
  Buffer<Shaken> shaken;
  /// Given before too: pairs that are in one island, though they may have no contact.
  Buffer<BodyPair> joined;

 private:
  /// It comes after the verdicts' flags.
  static constexpr unsigned kinematic_flag = 8;

  /// `Stay` has none.
  static unsigned flag_of(Verdict verdict) { return 1U << static_cast<unsigned>(verdict) >> 1U; }

  void sum_pieces(const Inputs& in, const Bodies& bodies, std::uint32_t tile);
  void add_up(const Inputs& in, const Bodies& bodies, Team& team);
  bool assign(const Inputs& in, const Bodies& bodies, Team& team);
  bool is_boundary_over_limit(const RankBoundary& boundary);

  Islands& islands_;
  Arena arena_;  ///< for the next two, which last only through one `judge`
  std::span<BodyIndex> summed_pieces_;
  std::span<IslandTotals> totals_;  ///< by summed piece; an island's first has those of all
  Buffer<std::span<const BodyIndex>> summed_by_tile_;
  Buffer<IslandKind> kinds_;  ///< by piece
  Buffer<Verdict> verdicts_;  ///< by body index; empty until the islands have been found
  Buffer<unsigned> tile_flags_;
  unsigned collective_ = 0;
  bool knows_piles_ = false;  ///< whether `kinds_` is from the demands that the last `judge` was given
};

}  // namespace scree
