#pragma once

#include <span>

#include "channel.hpp"
#include "region.hpp"

struct Zoltan_Struct;  // NOLINT(readability-identifier-naming)

namespace scree::distributed {

/// Space, cut into a cell for each rank by Zoltan's recursive coordinate bisection (Berger and Bokhari, 1987).
class Cuts {
 public:
  struct Sample {
    Position position;
    float weight = 0;
  };

  explicit Cuts(MPI_Comm communicator);
  Cuts(const Cuts&) = delete;
  Cuts& operator=(const Cuts&) = delete;
  ~Cuts();

  /// Collective. Gives the cells equal shares of all ranks' samples, of which there must be one at least.
  void cut(std::span<const Sample> samples, Channel& channel);

  /// Until then, all of space is rank 0's.
  [[nodiscard]] bool are_made() const { return are_made_; }
  [[nodiscard]] int rank_at(const Position& position) const;
  /// This rank's.
  [[nodiscard]] const Region& cell() const { return cell_; }

 private:
  Zoltan_Struct* zoltan_ = nullptr;
  Region cell_ = Region::everywhere();
  bool are_made_ = false;
};

}  // namespace scree::distributed
