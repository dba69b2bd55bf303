// Messages between the ranks. Every wait here also listens for the alarm of a rank that has failed, so none hangs.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <deque>
#include <exception>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "parallel/function_ref.hpp"
#include "scree/distributed.hpp"

namespace scree::distributed {

using Bytes = std::vector<std::byte>;

enum class Tag : std::uint8_t {
  Parcel,
  Ghosts,
  History,
  Requests,
  Bodies,
  Changes,
  Loads,
  Roots,
  Pieces,
  IslandTotals,
  States,
  Sizes,
  Failure
};

/// Records travel as their bytes, so the ranks must run the same build.
class Channel {
 public:
  /// Stands for a message that is expected.
  using Ticket = std::size_t;

  explicit Channel(MPI_Comm host);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Runs one collective operation, which all the calls below must be part of. If it throws on any rank, it throws on
  /// all, and the channel is of no further use.
  void together(FunctionRef<void()> work);
  /// Runs work that sends and waits for nothing. If it throws on any rank, all leave `together` and the channel lives.
  void each_alone(FunctionRef<void()> work);

  template <class T>
  void send(int to, Tag tag, const std::vector<T>& records) {
    post(to, tag, bytes_of(std::span(records)));
  }
  template <class T>
  std::vector<T> receive(int from, Tag tag) {
    return records_in<T>(fetch(from, tag));
  }
  /// A message whose size is known can arrive while this rank works.
  template <class T>
  Ticket expect(int from, Tag tag, std::size_t count) {
    return listen(from, tag, count * sizeof(T));
  }
  template <class T>
  std::vector<T> redeem(Ticket ticket) {
    return records_in<T>(finish(ticket));
  }

  /// Every rank's record, by rank.
  template <class T>
  std::vector<T> all_gather(const T& mine) {
    return records_in<T>(exchange(bytes_of(std::span(&mine, 1)), false));
  }
  /// Gives record i to rank i, and returns what each had for this one.
  template <class T>
  std::vector<T> all_to_all(const std::vector<T>& records) {
    return records_in<T>(exchange(bytes_of(std::span(records)), true));
  }
  /// The bitwise or of every rank's flags. Each must first have received all that has been sent to it.
  unsigned reduce_flags(unsigned own);
  void barrier();

  Traffic traffic;

 private:
  struct Transfer {
    Bytes bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  template <class T>
  static Bytes bytes_of(std::span<const T> records) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::span<const std::byte> bytes = std::as_bytes(records);
    return {bytes.begin(), bytes.end()};
  }
  template <class T>
  static std::vector<T> records_in(const Bytes& bytes) {
    std::vector<T> records(bytes.size() / sizeof(T));
    if (!records.empty()) std::memcpy(static_cast<void*>(records.data()), bytes.data(), records.size() * sizeof(T));
    return records;
  }

  void post(int to, Tag tag, Bytes bytes);
  Ticket listen(int from, Tag tag, std::size_t size);
  Bytes finish(Ticket ticket);
  Bytes fetch(int from, Tag tag);
  Bytes exchange(Bytes mine, bool to_each_its_own);
  void release_transfers();
  void close_operation();
  [[noreturn]] void agree_on_failure(const std::exception_ptr& own);

  MPI_Comm work_ = MPI_COMM_NULL;
  MPI_Comm alarms_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  /// Operations take turns with two alarms, since a rank may fail in the next while another is still closing this one.
  std::array<MPI_Request, 2> alarms_heard_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int turn_ = 0;
  bool has_failed_ = false;
  std::unique_ptr<std::deque<Transfer>> transfers_ = std::make_unique<std::deque<Transfer>>();
};

}  // namespace scree::distributed
