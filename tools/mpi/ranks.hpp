#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cli/command_line.hpp"

namespace scree::tools {

/// The program's own collective calls. Each starts with a reduction of the ranks' status, in which a rank that has
/// failed reports that. The others then throw its `Failure`.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator);

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  std::int64_t largest(std::int64_t mine);
  void barrier() { largest(0); }
  /// In the order of the ranks, so that the bits do not depend on MPI's.
  void sum(std::span<double> numbers);
  /// Modulo 2⁶⁴.
  std::uint64_t total(std::uint64_t mine);
  /// Every rank's numbers end to end, for all.
  std::vector<double> join(std::span<const double> mine);
  /// Every rank's bytes end to end for rank 0, and nothing for the others.
  std::string gather(const std::string& mine);

  /// Reports a failure in the reduction that the other ranks are in, or will reach next. Returns the failure of the
  /// lowest rank that has one.
  Failure fail(const Failure& mine);

 private:
  /// The lowest rank that has failed, or `size`; and the largest value.
  std::pair<int, std::int64_t> reduce_status(bool has_failed, std::int64_t value);
  Failure broadcast_failure(int rank, Failure failure);

  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace scree::tools
