#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory_resource>
#include <span>
#include <type_traits>
#include <utility>

#if defined(_MSC_VER)
#define SCREE_NOINLINE __declspec(noinline)
#else
#define SCREE_NOINLINE [[gnu::noinline]]
#endif

namespace scree {

using Memory = std::pmr::memory_resource;
constexpr std::size_t cache_line = 64;

/// Rounds up to whole cache lines. Otherwise libstdc++'s pool resources would not align the block to one.
constexpr std::size_t whole_lines(std::size_t bytes) { return (bytes + cache_line - 1) / cache_line * cache_line; }

/// A growing array of plain values. Unlike std::vector it leaves new elements unwritten, so that resizing is not a
/// serial pass over memory and spare capacity is never paged in. It starts on a cache line and keeps its memory.
template <class T>
class Buffer {
 public:
  explicit Buffer(Memory* memory) : memory_(memory) { static_assert(std::is_trivially_destructible_v<T>); }
  Buffer(Buffer&& other) noexcept : memory_(other.memory_) { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] T* begin() { return data_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] T* end() { return data_ + size_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  [[nodiscard]] T& back() { return data_[size_ - 1]; }
  T& operator[](std::size_t i) { return data_[i]; }
  const T& operator[](std::size_t i) const { return data_[i]; }

  /// Growing adds 50%, so that a size which fluctuates from step to step soon stops allocating.
  void reserve(std::size_t count) {
    if (count > capacity_) [[unlikely]] {
      grow(count + count / 2);
    }
  }

  void reserve_exactly(std::size_t count) {
    if (count > capacity_) grow(count);
  }

  void reserve_like(const Buffer& other) { reserve_exactly(other.capacity_); }

  /// Keeps the first `count` elements, and gives up all other memory.
  void shrink_to_fit(std::size_t count) {
    Buffer smaller(memory_);
    if (count != 0) smaller.grow(count);
    smaller.append({data_, count});
    swap(smaller);
  }

  void resize(std::size_t count) {
    reserve(count);
    size_ = count;
  }

  void assign(std::size_t count, const T& value) {
    clear();
    resize(count);
    std::fill_n(data_, count, value);
  }

  /// Adds copies of `value` until there are at least `count` elements.
  void grow_to(std::size_t count, const T& value) {
    if (count > size_) std::ranges::fill(extend(count - size_), value);
  }

  /// Adds `count` unwritten elements and returns them.
  std::span<T> extend(std::size_t count) {
    resize(size_ + count);
    return {end() - count, count};
  }

  void push_back(T value) { extend(1)[0] = value; }
  void append(std::span<const T> values) { std::copy(values.begin(), values.end(), extend(values.size()).begin()); }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  template <class Test>
  void erase_if(const Test& test) {
    size_ = static_cast<std::size_t>(std::remove_if(begin(), end(), test) - begin());
  }

  void swap(Buffer& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  SCREE_NOINLINE void grow(std::size_t capacity) {
    void* grown = memory_->allocate(whole_lines(capacity * sizeof(T)), cache_line);
    if (size_ != 0) std::memcpy(grown, data_, size_ * sizeof(T));
    release();
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  void release() {
    if (data_ != nullptr) memory_->deallocate(data_, whole_lines(capacity_ * sizeof(T)), cache_line);
  }

  Memory* memory_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace scree
