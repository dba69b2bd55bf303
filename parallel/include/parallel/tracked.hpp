#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include "parallel/buffer.hpp"
#include "parallel/page_tree.hpp"

namespace scree {

/// A flat array that knows which of its pages have been written since it was last saved, so that a snapshot copies only
/// those. Indexing only reads: a write that did not go through `edit` would not compile. What `edit` returns must not
/// be kept past the next save or load. Threads may edit different values at once.
/// Values that have a destructor need a `std::pmr::vector`, and copying one must not throw.
template <class T, class Values = Buffer<T>>
class Tracked {
 public:
  explicit Tracked(Memory* memory) : values_(memory), pages_(format, memory) {}

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  [[nodiscard]] const T& back() const { return values_[size() - 1]; }
  const T& operator[](std::size_t i) const { return values_[i]; }
  [[nodiscard]] const Values& values() const { return values_; }

  T& edit(std::size_t i) {
    if (i < pages_.watched()) pages_.mark(i / values_a_page);
    return values_[i];
  }

  std::span<T> edit(std::size_t first, std::size_t count) {
    const std::size_t end = std::min(first + count, pages_.watched());
    for (std::size_t i = first; i < end; i = (i | (values_a_page - 1)) + 1) pages_.mark(i / values_a_page);
    return {values_.data() + first, count};
  }

  /// For any change to the values from `first` on, and to how many there are.
  Values& edit_from(std::size_t first) {
    pages_.change_from(first);
    return values_;
  }
  Values& edit_all() { return edit_from(0); }

  void reserve(std::size_t count) { values_.reserve(count); }
  void resize(std::size_t count) { edit_from(count).resize(count); }
  void assign(std::size_t count, const T& value) { edit_all().assign(count, value); }
  void grow_to(std::size_t count, const T& value) { values_.grow_to(count, value); }
  std::span<T> extend(std::size_t count) { return values_.extend(count); }
  void push_back(const T& value) { values_.push_back(value); }
  void pop_back() { edit_from(size() - 1).pop_back(); }
  void clear() { edit_all().clear(); }

  // For snapshots, whose own arrays hold only pages. One thread at a time may save an array, while others read it.
  void save() const { pages_.save(data(), size()); }
  void share_saved(const Tracked& from) noexcept { pages_.share(from.pages_); }
  void reserve_for_load(const Tracked& from) { pages_.reserve_for_load(from.pages_); }
  /// There must be room for the values too.
  void load(const Tracked& from) {
    resize(from.pages_.saved_size());
    pages_.load(from.pages_, values_.data());
  }

 private:
  // Small pages keep scattered edits cheap, and cost a snapshot some 5% in headers.
  static constexpr std::size_t values_a_page = std::bit_floor(std::max<std::size_t>(512 / sizeof(T), 1));

  static void construct_values(void* to, const void* from, std::size_t count) {
    std::uninitialized_copy_n(static_cast<const T*>(from), count, static_cast<T*>(to));
  }
  static void assign_values(void* to, const void* from, std::size_t count) {
    std::copy_n(static_cast<const T*>(from), count, static_cast<T*>(to));
  }
  static void destroy_values(void* values, std::size_t count) { std::destroy_n(static_cast<T*>(values), count); }

  static constexpr bool is_plain = std::is_same_v<Values, Buffer<T>>;
  static constexpr PageFormat format{sizeof(T), values_a_page, is_plain ? nullptr : construct_values,
                                     is_plain ? nullptr : assign_values, is_plain ? nullptr : destroy_values};

  Values values_;
  mutable PageTree pages_;
};

}  // namespace scree
