#pragma once

#include <cstddef>

namespace scree {

/// An array whose elements are not initialised. `Vector3` zeroes itself, and for a large, mostly unused array that
/// costs more than the work that is done in it.
template <class T, std::size_t Size>
class Unwritten {
 public:
  Unwritten() {}  // NOLINT(modernize-use-equals-default): that would construct the elements

  T& operator[](std::size_t i) { return items_[i]; }
  const T& operator[](std::size_t i) const { return items_[i]; }
  [[nodiscard]] T* data() { return items_; }
  [[nodiscard]] const T* data() const { return items_; }

 private:
  union {
    T items_[Size];
  };
};

}  // namespace scree
