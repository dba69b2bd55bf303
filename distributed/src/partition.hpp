#pragma once

#include <span>

#include "mpi_process_group.hpp"
#include "ranks/subdomain.hpp"

struct Zoltan_Struct;  // NOLINT(readability-identifier-naming)

namespace scree::distributed {

/// Space, cut into a cell for each rank by Zoltan's recursive coordinate bisection (Berger and Bokhari, 1987).
class Partition {
 public:
  explicit Partition(MPI_Comm communicator);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  ~Partition();

  /// Collective. Gives the cells equal shares of all ranks' samples, of which there must be one at least.
  void cut(std::span<const LoadSample> samples, MpiProcessGroup& group);

  /// Until the first cut, all of space is rank 0's.
  [[nodiscard]] bool is_made() const { return is_made_; }
  [[nodiscard]] int rank_at(const Position& position) const;
  /// This rank's part of space.
  [[nodiscard]] const Region& cell() const { return cell_; }

 private:
  Zoltan_Struct* zoltan_ = nullptr;
  Region cell_ = Region::everywhere();
  bool is_made_ = false;
};

}  // namespace scree::distributed
