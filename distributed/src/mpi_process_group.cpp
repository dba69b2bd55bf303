#include "mpi_process_group.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>

#include "scree/error.hpp"

namespace scree::distributed {
namespace {

/// Another rank has failed.
struct Alarm {};

/// What the other ranks are told of a failure. It has a fixed size, since memory may be what has run out.
struct FailureReport {
  std::optional<ErrorCode> code;  ///< if it was an `Error`
  std::array<char, 1024> text{};

  [[noreturn]] void raise() const {
    if (code) throw Error(text.data(), *code);
    throw std::runtime_error(text.data());
  }
};

FailureReport report_of(const std::exception_ptr& failure) {
  const auto report = [](std::optional<ErrorCode> code, std::string_view text) {
    FailureReport made{code};
    text.copy(made.text.data(), made.text.size() - 1);
    return made;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return report(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return report({}, "out of memory");
  } catch (const std::exception& error) {
    return report({}, error.what());
  } catch (...) {
    return report({}, "a callback threw an exception");
  }
}

int count_of(std::size_t bytes) {
  if (bytes > std::numeric_limits<int>::max()) throw std::length_error("a message would pass 2 GB: use more ranks");
  return static_cast<int>(bytes);
}

}  // namespace

MpiProcessGroup::MpiProcessGroup(MPI_Comm host) {
  int is_ready = 0;
  MPI_Initialized(&is_ready);
  if (is_ready == 0) throw Error("communicator: MPI has not been initialised", ErrorCode::Unsuitable);
  if (host == MPI_COMM_NULL) throw Error("communicator: must not be MPI_COMM_NULL");
  for (MPI_Comm* own : {&work_, &alarms_}) {
    MPI_Comm_dup(host, own);
    MPI_Comm_set_errhandler(*own, MPI_ERRORS_ARE_FATAL);
  }
  MPI_Comm_rank(work_, &rank_);
  MPI_Comm_size(work_, &size_);
  for (const int turn : {0, 1}) MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, turn, alarms_, &alarms_heard_[turn]);
}

MpiProcessGroup::~MpiProcessGroup() {
  // Leak the buffers: MPI cannot cancel a collective or an unmatched send, and may still touch them.
  if (has_failed_) transfers_.release();  // NOLINT(bugprone-unused-return-value)
  int is_over = 0;
  MPI_Finalized(&is_over);
  if (is_over != 0) return;
  for (MPI_Request& alarm : alarms_heard_) {
    if (alarm == MPI_REQUEST_NULL) continue;
    MPI_Cancel(&alarm);
    MPI_Wait(&alarm, MPI_STATUS_IGNORE);
  }
  if (has_failed_) return;
  MPI_Comm_free(&work_);
  MPI_Comm_free(&alarms_);
}

void MpiProcessGroup::together(FunctionRef<void()> work) {
  if (has_failed_) throw Error("domain: has failed, and cannot go on", ErrorCode::Unsuitable);
  std::optional<FailureReport> agreed;
  try {
    try {
      work();
    } catch (const FailureReport& report) {
      agreed = report;
    }
    close_operation();
  } catch (const Alarm&) {
    agree_on_failure(nullptr);
  } catch (...) {
    agree_on_failure(std::current_exception());
  }
  if (agreed) agreed->raise();
}

void MpiProcessGroup::each_alone(FunctionRef<void()> work) {
  std::vector<FailureReport> report;
  try {
    work();
  } catch (...) {
    report.push_back(report_of(std::current_exception()));
  }
  const std::vector<int> failed = all_gather(static_cast<int>(report.size()));
  const auto first = static_cast<int>(std::ranges::find(failed, 1) - failed.begin());
  if (first == size_) return;
  for (int to = 0; rank_ == first && to < size_; ++to) send(to, Tag::Failure, report);
  throw FailureReport(receive<FailureReport>(first, Tag::Failure)[0]);
}

/// For when every message has been received, so that no wait here can block.
void MpiProcessGroup::release_transfers() {
  for (Transfer& transfer : *transfers_) MPI_Wait(&transfer.request, MPI_STATUS_IGNORE);
  transfers_->clear();
}

/// A rank that has failed never reaches the barrier, so the others are sure to receive its alarm before they return.
void MpiProcessGroup::close_operation() {
  barrier();
  release_transfers();
  turn_ = 1 - turn_;
}

/// Every rank throws the error of the lowest rank that failed.
void MpiProcessGroup::agree_on_failure(const std::exception_ptr& own) {
  has_failed_ = true;
  FailureReport report = own ? report_of(own) : FailureReport{};
  for (int to = 0; own && to < size_; ++to) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, to, turn_, alarms_, &request);
    MPI_Request_free(&request);
  }
  int first = own ? rank_ : size_;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, alarms_);
  MPI_Bcast(&report, sizeof(report), MPI_BYTE, first, alarms_);
  report.raise();
}

void MpiProcessGroup::post(int to, Tag tag, Bytes bytes) {
  if (to != rank_) {
    ++traffic.messages;
    traffic.bytes += bytes.size();
  }
  Transfer& sent = transfers_->emplace_back(Transfer{std::move(bytes)});
  MPI_Isend(sent.bytes.data(), count_of(sent.bytes.size()), MPI_BYTE, to, static_cast<int>(tag), work_, &sent.request);
}

MpiProcessGroup::Ticket MpiProcessGroup::listen(int from, Tag tag, std::size_t size) {
  Transfer& awaited = transfers_->emplace_back(Transfer{Bytes(size)});
  MPI_Irecv(awaited.bytes.data(), count_of(size), MPI_BYTE, from, static_cast<int>(tag), work_, &awaited.request);
  return transfers_->size() - 1;
}

Bytes MpiProcessGroup::finish(Ticket ticket) {
  Transfer& transfer = (*transfers_)[ticket];
  std::array requests{transfer.request, alarms_heard_[turn_]};
  int done = 0;
  MPI_Waitany(requests.size(), requests.data(), &done, MPI_STATUS_IGNORE);
  transfer.request = requests[0];
  alarms_heard_[turn_] = requests[1];
  if (done == 1) throw Alarm{};
  return std::move(transfer.bytes);
}

Bytes MpiProcessGroup::fetch(int from, Tag tag) {
  MPI_Status status;
  for (int has_come = 0; has_come == 0;) {
    int is_alarmed = 0;
    MPI_Test(&alarms_heard_[turn_], &is_alarmed, MPI_STATUS_IGNORE);
    if (is_alarmed != 0) throw Alarm{};
    MPI_Iprobe(from, static_cast<int>(tag), work_, &has_come, &status);
  }
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  return finish(listen(from, tag, static_cast<std::size_t>(size)));
}

Bytes MpiProcessGroup::exchange(Bytes mine, bool to_each_its_own) {
  ++traffic.collectives;
  const int each = count_of(mine.size()) / (to_each_its_own ? size_ : 1);
  const Transfer& out = transfers_->emplace_back(Transfer{std::move(mine)});
  Transfer& in = transfers_->emplace_back(Transfer{Bytes(static_cast<std::size_t>(each) * size_)});
  const auto start = to_each_its_own ? MPI_Ialltoall : MPI_Iallgather;
  start(out.bytes.data(), each, MPI_BYTE, in.bytes.data(), each, MPI_BYTE, work_, &in.request);
  return finish(transfers_->size() - 1);
}

unsigned MpiProcessGroup::reduce_flags(unsigned own) {
  ++traffic.collectives;
  Transfer& flags = transfers_->emplace_back(Transfer{bytes_of(std::span<const unsigned>(&own, 1))});
  MPI_Iallreduce(MPI_IN_PLACE, flags.bytes.data(), 1, MPI_UNSIGNED, MPI_BOR, work_, &flags.request);
  const unsigned all = records_in<unsigned>(finish(transfers_->size() - 1))[0];
  // A step may have thousands of parts, whose messages must not all be kept until it ends.
  release_transfers();
  return all;
}

void MpiProcessGroup::barrier() {
  ++traffic.collectives;
  MPI_Ibarrier(work_, &transfers_->emplace_back().request);
  finish(transfers_->size() - 1);
}

}  // namespace scree::distributed
