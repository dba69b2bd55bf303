#pragma once

#include <array>
#include <cstddef>

namespace scree::character {

/// A list of fixed capacity. What does not fit is dropped, so the most important goes in first.
template <class T, std::size_t Capacity>
class ShortList {
 public:
  void add(const T& item) {
    if (size_ < Capacity) items_[size_++] = item;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) { return items_[i]; }
  const T& operator[](std::size_t i) const { return items_[i]; }
  T* begin() { return items_.data(); }
  T* end() { return items_.data() + size_; }
  [[nodiscard]] const T* begin() const { return items_.data(); }
  [[nodiscard]] const T* end() const { return items_.data() + size_; }

 private:
  std::array<T, Capacity> items_;
  std::size_t size_ = 0;
};

}  // namespace scree::character
