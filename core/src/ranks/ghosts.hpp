// Of two neighbours, the lower rank solves the contacts between their bodies. So the higher one sends it ghosts.
#pragma once

#include <span>
#include <vector>

#include "ranks/process_group.hpp"
#include "ranks/rank_bounds.hpp"

namespace scree::distributed {

/// Some bodies that a neighbour holds too, in an order that both know.
struct Neighbour {
  int rank = 0;
  std::vector<BodyId> bodies;
};

/// The bodies that a rank has in common with its neighbours.
struct Halo {
  std::vector<Neighbour> receivers;  ///< the lower ranks, each with this rank's bodies that it has ghosts of
  std::vector<Neighbour> owners;     ///< the higher ranks, each with the ghosts of its bodies here
};

/// What each rank tells all others before a step.
struct StepSummary {
  RankBounds bounds;
  bool has_history = false;
  bool has_demands = false;
  bool refuses = false;        ///< the step, before anything has changed
  std::uint64_t settings = 0;  ///< a digest of what must be the same on every rank
};

class Ghosts {
 public:
  Ghosts(RankState& state, ProcessGroup& group) : state_(state), group_(group) {}

  /// Brings the ghosts up to date. Adding or removing one slows the next step, so they are chosen generously when
  /// `afresh`, and otherwise only added to.
  void exchange(std::span<const StepSummary> summaries, std::span<const float> reaches, bool afresh);
  /// Collective.
  std::vector<ContactLoad> contact_loads(std::span<const BodyId> own);

  [[nodiscard]] const Halo& halo() const { return halo_; }

 private:
  void choose(Neighbour& receiver, const RankBounds& bounds, std::span<const float> reaches);
  void send(const Neighbour& receiver, bool with_history);
  Neighbour receive(int owner, bool with_history);
  void remove_unwanted(std::span<const Neighbour> earlier);

  RankState& state_;
  ProcessGroup& group_;
  Halo halo_;
};

}  // namespace scree::distributed
