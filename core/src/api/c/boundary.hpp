// What every call of the C API does with its arguments, its results and exceptions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "base/math/checks.hpp"
#include "scree/scree.h"

namespace scree::c {

/// Thrown when one of the caller's functions returns false.
struct CallbackFailure {
  const char* message;
};

/// Keeps the message of the exception that is being handled, and returns its status.
scree_status report_failure() noexcept;

template <class Work>
scree_status guarded(const Work& work) noexcept {
  try {
    work();
    return SCREE_OK;
  } catch (...) {
    return report_failure();
  }
}

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) check::fail(name, "must not be null");
  return *pointer;
}

/// The count catches a negative number that was passed as a size_t.
void check_array(const char* name, const void* first, std::size_t count, std::size_t element_size);

template <class T>
std::span<T> array_of(const char* name, T* first, std::size_t count) {
  check_array(name, first, count, sizeof(T));
  return {first, count};
}

void check_choice(const char* name, std::int32_t value, std::int32_t last);

/// For a C++ enum whose values are those of the C constants from 0 to `last`.
template <class Enum>
Enum choice(const char* name, std::int32_t value, std::int32_t last) {
  check_choice(name, value, last);
  return static_cast<Enum>(value);
}

// ---- Structs that can grow

struct Layout {
  std::size_t size;
  std::size_t alignment;
};

template <class T>
constexpr Layout layout_of{sizeof(T), alignof(T)};

/// Checks the size that the caller's compiler gave a struct.
std::size_t checked_size(const char* name, std::size_t size, Layout ours);
/// Copies the fields that both sides know of a struct that starts with its size.
void read_struct(const void* theirs, void* ours, Layout layout);
/// Copies such a struct to the caller. The fields that only the caller knows become zero.
void write_struct(const void* ours, Layout layout, void* theirs, std::size_t size);

/// The fields that the caller's struct lacks keep their defaults.
template <class T>
T read(const char* name, const T* given, T defaults) {
  required(name, given);
  read_struct(given, &defaults, layout_of<T>);
  return defaults;
}

template <class T>
T read_or_default(const T* given, T defaults) {
  if (given != nullptr) read_struct(given, &defaults, layout_of<T>);
  return defaults;
}

/// Checks that an element of an array has the size of the first, which is 0 until that has been seen.
void check_stride(std::size_t size, std::size_t& stride);

/// Reads and converts each of an array of such structs.
template <class T, class Convert>
auto read_each(const char* name, const T* given, std::size_t count, const T& defaults, const Convert& convert) {
  check_array(name, given, count, sizeof(T));
  std::vector<std::invoke_result_t<Convert, T>> converted;
  converted.reserve(count);
  std::size_t stride = 0;
  check_each(name, count, [&](std::size_t i) {
    const auto* theirs = reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(given) + i * stride);
    check_stride(theirs->struct_size, stride);
    converted.push_back(convert(read(name, theirs, defaults)));
  });
  return converted;
}

/// The caller's room for some results.
template <class T>
class Results {
 public:
  Results(const char* name, T* first, std::size_t size, std::size_t capacity = 1)
      : first_(reinterpret_cast<std::byte*>(first)),
        size_(checked_size("size", size, layout_of<T>)),
        capacity_(capacity) {
    check_array(name, first, capacity, size);
  }

  void set(std::size_t i, T value) const {
    if constexpr (requires { value.struct_size; }) value.struct_size = static_cast<std::uint32_t>(size_);
    write_struct(&value, layout_of<T>, first_ + i * size_, size_);
  }

  /// Writes as many as fit.
  template <class Items, class Convert>
  void fill(const Items& items, const Convert& convert) const {
    for (std::size_t i = 0; i < std::min(capacity_, items.size()); ++i) set(i, convert(items[i]));
  }

  /// Also reports how many there are in all.
  template <class Items, class Convert>
  void list(const Items& items, const Convert& convert, std::size_t* count) const {
    required("count", count) = items.size();
    fill(items, convert);
  }

 private:
  std::byte* first_;
  std::size_t size_;
  std::size_t capacity_;
};

/// The body of an `_init` function.
template <class T>
scree_status initialise(const char* name, T* given, std::size_t size, const T& defaults) {
  return guarded([&] { Results(name, given, size).set(0, defaults); });
}

}  // namespace scree::c
