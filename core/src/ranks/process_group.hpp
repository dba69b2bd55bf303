// All that the core needs of MPI. distributed/ implements it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "parallel/function_ref.hpp"

namespace scree::distributed {

using Bytes = std::vector<std::byte>;

/// Messages with one tag arrive in the order in which they were sent.
enum class Tag : std::uint8_t {
  Migration,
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

/// The ranks of one simulation. Records travel as their bytes, so the ranks must run the same build. A send never
/// blocks. Any call that waits throws if another rank has failed.
class ProcessGroup {
 public:
  /// Stands for a message that is expected.
  using Ticket = std::size_t;

  ProcessGroup() = default;
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  virtual ~ProcessGroup() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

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
  std::vector<T> wait_for(Ticket ticket) {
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
  virtual unsigned reduce_flags(unsigned own) = 0;
  /// Runs work that sends and waits for nothing. If it throws on any rank it throws on all, and the group can go on.
  virtual void each_alone(FunctionRef<void()> work) = 0;

 protected:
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

 private:
  virtual void post(int to, Tag tag, Bytes bytes) = 0;
  virtual Ticket listen(int from, Tag tag, std::size_t size) = 0;
  virtual Bytes finish(Ticket ticket) = 0;
  /// Waits for a message of any size.
  virtual Bytes fetch(int from, Tag tag) = 0;
  /// An all-to-all, or else an all-gather.
  virtual Bytes exchange(Bytes mine, bool to_each_its_own) = 0;
};

}  // namespace scree::distributed
