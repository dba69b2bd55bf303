// Messages between the ranks, over MPI. A rank that fails sends an alarm, which ends every wait on the others.
#pragma once

#include <array>
#include <deque>
#include <exception>
#include <memory>

#include "ranks/process_group.hpp"
#include "scree/distributed.hpp"

namespace scree::distributed {

class MpiProcessGroup final : public ProcessGroup {
 public:
  explicit MpiProcessGroup(MPI_Comm host);
  ~MpiProcessGroup() override;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  /// Runs one collective operation, which every message must be part of. If it throws on any rank, it throws on all.
  /// The group is then of no further use, unless the exception came from `each_alone`.
  void together(FunctionRef<void()> work);
  void each_alone(FunctionRef<void()> work) override;
  unsigned reduce_flags(unsigned own) override;
  void barrier();

  Traffic traffic;

 private:
  struct Transfer {
    Bytes bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void post(int to, Tag tag, Bytes bytes) override;
  Ticket listen(int from, Tag tag, std::size_t size) override;
  Bytes finish(Ticket ticket) override;
  Bytes fetch(int from, Tag tag) override;
  Bytes exchange(Bytes mine, bool to_each_its_own) override;
  void release_transfers();
  void close_operation();
  [[noreturn]] void agree_on_failure(const std::exception_ptr& own);

  MPI_Comm work_ = MPI_COMM_NULL;
  MPI_Comm alarms_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  /// Operations alternate between two alarms, since a rank may fail in the next while another is closing this one.
  std::array<MPI_Request, 2> alarms_heard_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int turn_ = 0;
  bool has_failed_ = false;
  std::unique_ptr<std::deque<Transfer>> transfers_ = std::make_unique<std::deque<Transfer>>();
};

}  // namespace scree::distributed
