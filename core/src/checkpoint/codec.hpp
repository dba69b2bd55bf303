// How values become bytes: numbers little-endian, lists after their length, and records field by field.
#pragma once

#include <limits>
#include <ranges>
#include <string>
#include <type_traits>

#include "bytes/little_endian.hpp"
#include "checkpoint/frames.hpp"
#include "checkpoint/records.hpp"
#include "math/checks.hpp"

namespace scree::checkpoint {

/// The most elements of any list. A world has no more bodies than this.
constexpr std::size_t longest_list = std::size_t{1} << 31U;

template <class T>
concept Record = requires(T& value) {
  fields(value);
};
template <class T>
concept FixedArray = std::ranges::range<T> && requires {
  std::tuple_size<T>::value;
};
template <class T>
concept Optional = requires(T& value) {
  value.has_value();
};
template <class T>
concept Variant = requires {
  std::variant_size<T>::value;
};

class Encoder {
 public:
  explicit Encoder(FrameWriter& frames) : frames_(frames) {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  /// Starts a list whose elements follow one by one.
  void count(std::size_t size) {
    if (size > longest_list) check::fail("checkpoint", "a list of " + std::to_string(size) + " is too long to save");
    put(static_cast<std::uint32_t>(size));
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      put(static_cast<std::uint8_t>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
      frames_.put(to_little_endian(value));
    } else if constexpr (Record<T>) {
      std::apply(*this, fields(value));
    } else if constexpr (Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (Variant<T>) {
      put(static_cast<std::uint8_t>(value.index()));
      std::visit(*this, value);
    } else {
      if constexpr (!FixedArray<T>) count(value.size());
      for (const auto& element : value) put(element);
    }
  }

  FrameWriter& frames_;
};

/// A list grows only as its elements arrive, so a false length cannot claim memory.
class Decoder {
 public:
  explicit Decoder(FrameReader& frames) : frames_(frames) {}

  /// Of the format that is being read.
  [[nodiscard]] std::uint32_t version() const { return frames_.version(); }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  /// Reads the length of a list, and calls read_one(i) for each element. An error is told which one it is about.
  template <class ReadOne>
  void each(const char* list, const ReadOne& read_one) {
    check_each(list, count(), read_one);
  }

 private:
  std::size_t count() {
    const auto size = read<std::uint32_t>();
    if (size > longest_list) throw Refusal("is damaged: it claims a list of " + std::to_string(size) + " elements");
    return size;
  }

  std::uint8_t choice(std::size_t choices) {
    const auto chosen = read<std::uint8_t>();
    if (chosen >= choices) throw Refusal("is damaged: it has a flag or a kind that does not exist");
    return chosen;
  }

  template <std::size_t Index = 0, class T>
  void get_alternative(std::size_t index, T& value) {
    if constexpr (Index < std::variant_size_v<T>) {
      index == Index ? get(value.template emplace<Index>()) : get_alternative<Index + 1>(index, value);
    }
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = choice(2) == 1;
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(read<std::uint8_t>());
    } else if constexpr (std::is_arithmetic_v<T>) {
      std::array<std::byte, sizeof(T)> bytes;
      frames_.get(bytes);
      value = from_little_endian<T>(bytes.data());
    } else if constexpr (Record<T>) {
      std::apply([&](auto&... field) { (this->get(field), ...); }, fields(value));
    } else if constexpr (Optional<T>) {
      if (read<bool>()) get(value.emplace());
    } else if constexpr (Variant<T>) {
      get_alternative(choice(std::variant_size_v<T>), value);
    } else if constexpr (FixedArray<T>) {
      for (auto& element : value) get(element);
    } else {
      for (std::size_t left = count(); left > 0; --left) value.push_back(read<typename T::value_type>());
    }
  }

  FrameReader& frames_;
};

}  // namespace scree::checkpoint
