#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "parallel/buffer.hpp"

namespace scree {

/// The memory behind some arenas, which must not outlive it. A request takes the first free room that fits, in the
/// oldest slab, so pages that are already resident are reused before new ones are touched.
class SlabPool {
 public:
  explicit SlabPool(Memory* memory) : memory_(memory), slabs_(memory), extents_(memory) {}
  SlabPool(const SlabPool&) = delete;
  SlabPool& operator=(const SlabPool&) = delete;
  ~SlabPool();

  /// Adds untouched slabs until two arenas can hold the most that they ever have, and a little more, in whatever order
  /// the requests arrive. Call it between steps. `jitter` is how many bytes of the demand itself may depend on timing.
  void keep_spare(std::size_t jitter = 0);

 private:
  friend class Arena;

  static constexpr std::uint32_t no_owner = 0;

  /// As much of a slab in a row as has one owner, or none.
  struct Extent {
    std::byte* data;
    std::size_t size;
    std::uint32_t slab;
    std::uint32_t owner;
  };

  enum class Request : std::uint8_t { Usual, Large };

  void* take(std::uint32_t owner, std::size_t& owner_bytes, std::size_t bytes, Request request);
  void give_back(const void* data, std::size_t bytes) noexcept;
  void release(std::uint32_t owner, std::size_t bytes) noexcept;
  void add_slab(std::size_t room);
  /// Cuts an extent in two, unless that would leave the second empty.
  void cut(std::size_t place, std::size_t bytes);
  /// Joins those from `first` to `last` to their neighbours, where they have the same owner.
  void join(std::size_t first, std::size_t last);

  Memory* memory_;
  Buffer<std::span<std::byte>> slabs_;
  Buffer<Extent> extents_;  ///< by slab, and then by address
  std::atomic<bool> locked_{false};
  std::size_t live_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::size_t assured_bytes_ = 0;  ///< how much `keep_spare` last made room for
  std::size_t largest_usual_request_ = 0;
  std::uint32_t owner_count_ = 0;
};

/// Arrays that any thread may ask for and that are all freed together.
class Arena {
 public:
  explicit Arena(SlabPool& pool) : pool_(&pool), owner_(++pool.owner_count_) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { reset(); }

  /// Resets an arena as it ends.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.reset(); }

   private:
    Arena& arena_;
  };

  /// The array starts on a cache line and is unwritten.
  template <class T>
  std::span<T> allocate(std::size_t count) {
    return take<T>(count, SlabPool::Request::Usual);
  }

  /// The same for the working memory of one phase, which has an element for each body of the world. Such arrays are
  /// few, and are not asked for by tasks, so the pool does not allow for a gap of their size in every slab.
  template <class T>
  std::span<T> allocate_large(std::size_t count) {
    return take<T>(count, SlabPool::Request::Large);
  }

  /// Several arrays in one request, since each request takes a lock that all threads share.
  template <class... T>
  std::tuple<std::span<T>...> allocate_together(const std::array<std::size_t, sizeof...(T)>& counts) {
    static_assert(((std::is_trivially_destructible_v<T> && alignof(T) <= cache_line) && ...));
    constexpr std::array<std::size_t, sizeof...(T)> sizes{sizeof(T)...};
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) bytes += whole_lines(counts[i] * sizes[i]);
    std::byte* next = allocate<std::byte>(bytes).data();
    const std::size_t* count = counts.data();
    return {carve<T>(next, count)...};
  }

  /// Says that the arrays of one request, to any arena of the pool, are no longer needed. Reusing their room keeps
  /// fewer pages resident and in cache; the pool still holds enough to do without it.
  template <class... T>
  void give_back(std::span<T>... arrays) noexcept {
    const void* first = nullptr;
    ((first = first == nullptr && !arrays.empty() ? arrays.data() : first), ...);
    if (first != nullptr) pool_->give_back(first, (whole_lines(arrays.size_bytes()) + ...));
  }

  void reset() noexcept { pool_->release(owner_, std::exchange(bytes_, 0)); }

  void swap(Arena& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(owner_, other.owner_);
    std::swap(bytes_, other.bytes_);
  }

 private:
  template <class T>
  std::span<T> take(std::size_t count, SlabPool::Request request) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= cache_line);
    if (count == 0) return {};
    return {static_cast<T*>(pool_->take(owner_, bytes_, count * sizeof(T), request)), count};
  }

  template <class T>
  static std::span<T> carve(std::byte*& next, const std::size_t*& counts) {
    const std::size_t count = *counts++;
    if (count == 0) return {};
    return {reinterpret_cast<T*>(std::exchange(next, next + whole_lines(count * sizeof(T)))), count};
  }

  SlabPool* pool_;
  std::uint32_t owner_;
  std::size_t bytes_ = 0;  ///< taken since the last reset
};

}  // namespace scree
