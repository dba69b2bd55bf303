// The binary form of checkpoints, saved runs and migration packets, which docs/checkpoint-format.md defines: numbers
// little-endian, a list after its length, and a record as its fields, each after its tag.
#pragma once

#include <bitset>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <variant>

#include "base/bytes/little_endian.hpp"
#include "model/schema/model.hpp"

namespace scree::schema {

/// Why a file cannot be opened at all. It is not an `Error`, so its message is not prefixed with the field being read.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& message, ErrorCode kind = ErrorCode::BadFile)
      : std::runtime_error(message), code(kind) {}

  ErrorCode code;
};

/// Version 1 of each format had no tags. In the record of a scene's emitters and sinks, it also had 64-bit lengths.
enum class Layout : std::uint8_t { Tagged, Version1, Version1WithLongLengths };

/// The most elements of any list. A world has no more bodies than this.
constexpr std::size_t longest_list = std::size_t{1} << 31U;
constexpr std::uint8_t end_of_record = 0;

template <class T, class... Wanted>
concept OneOf = (std::is_same_v<std::remove_const_t<T>, Wanted> || ...);

// Values that can never gain a field are written with no tags.
auto components(OneOf<Vec3, Position, Vector3<bool>> auto& v) { return std::tie(v.x, v.y, v.z); }
auto components(OneOf<Quat> auto& q) { return std::tie(q.x, q.y, q.z, q.w); }
auto components(OneOf<InertiaTensor> auto& m) { return std::tie(m.xx, m.yy, m.zz, m.xy, m.xz, m.yz); }
auto components(OneOf<BodyId, ShapeId, JointId> auto& id) { return std::tie(id.index, id.generation); }
auto components(OneOf<std::pair<std::uint64_t, std::uint64_t>> auto& pair) { return std::tie(pair.first, pair.second); }

template <class T>
concept HasComponents = requires(T& value) {
  components(value);
};
template <class T>
concept FixedArray = std::ranges::range<T> && requires {
  std::tuple_size<T>::value;
};
template <class T>
concept Variant = requires {
  std::variant_size<T>::value;
};

/// A `Writer` takes bytes through `put`.
template <class Writer>
class Encoder {
 public:
  explicit Encoder(Writer& writer) : writer_(writer) {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  /// Starts a list whose elements follow one by one.
  void count(std::size_t size) {
    if (size > longest_list)
      throw Error("checkpoint: a list of " + std::to_string(size) + " is too long to save", ErrorCode::LimitPassed);
    put(static_cast<std::uint32_t>(size));
  }

  /// Writes the fields that `declare_fields` passes to its argument.
  void record(const auto& declare_fields) {
    declare_fields([this](const Field& field, const auto& value) { (*this)(field.tag, value); });
    put(end_of_record);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      put(static_cast<std::uint8_t>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
      writer_.put(to_little_endian(value));
    } else if constexpr (HasComponents<T>) {
      std::apply(*this, components(value));
    } else if constexpr (Record<T>) {
      record([&](const auto& field) { for_each_field(field, value); });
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

  Writer& writer_;
};

/// A `Reader` fills a span through `get`, or throws `Refusal`, and tells its `layout`. A list grows only as its
/// elements arrive, so a false length cannot claim memory.
template <class Reader>
class Decoder {
 public:
  explicit Decoder(Reader& reader) : reader_(reader) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  /// Reads the length of a list, and calls read_one(i) for each element. An error gets the element's index.
  template <class ReadOne>
  void each(const char* list, const ReadOne& read_one) {
    check_each(list, count(), read_one);
  }

  /// Reads the fields that `declare_fields` passes to its argument. Those that the file lacks keep their values.
  void record(const auto& declare_fields) {
    const bool has_tags = reader_.layout() == Layout::Tagged;
    std::uint8_t next = has_tags ? read<std::uint8_t>() : end_of_record;
    std::bitset<256> seen;
    // One pass reads them all, unless they were declared in another order when they were written.
    do {
      const std::uint8_t first = next;
      declare_fields([&](const Field& field, auto& value) {
        if (has_tags ? field.tag != next : field.tag >= first_tag_after_version_1) return;
        this->get(value);
        if (!has_tags) return;
        seen.set(next);
        next = read<std::uint8_t>();
        if (seen[next]) throw Refusal("is damaged: it gives a field twice");
      });
      // Skipping an unknown field would simulate something other than what was saved.
      if (next != end_of_record && next == first)
        throw Refusal("is from a newer release: it has a field with the unknown tag " + std::to_string(next));
    } while (next != end_of_record);
  }

 private:
  std::size_t count() {
    const bool is_long = reader_.layout() == Layout::Version1WithLongLengths;
    const std::uint64_t size = is_long ? read<std::uint64_t>() : read<std::uint32_t>();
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
      reader_.get(bytes);
      value = from_little_endian<T>(bytes.data());
    } else if constexpr (HasComponents<T>) {
      std::apply(*this, components(value));
    } else if constexpr (Record<T>) {
      // A record whose first version does not follow its declaration has its own `read_version_1`.
      if constexpr (requires { read_version_1(*this, value); }) {
        if (reader_.layout() != Layout::Tagged) return read_version_1(*this, value);
      }
      record([&](const auto& field) { for_each_field(field, value); });
    } else if constexpr (Optional<T>) {
      read<bool>() ? get(value.emplace()) : value.reset();
    } else if constexpr (Variant<T>) {
      get_alternative(choice(std::variant_size_v<T>), value);
    } else if constexpr (FixedArray<T>) {
      for (auto& element : value) get(element);
    } else {
      for (std::size_t left = count(); left > 0; --left) value.push_back(read<typename T::value_type>());
    }
  }

  Reader& reader_;
};

struct StringWriter {
  std::string bytes;

  void put(std::span<const std::byte> more) { bytes.append(reinterpret_cast<const char*>(more.data()), more.size()); }
};

struct StringReader {
  std::string_view rest;
  Layout found = Layout::Tagged;

  [[nodiscard]] Layout layout() const { return found; }
  void get(std::span<std::byte> wanted) {
    if (rest.size() < wanted.size()) throw Refusal("is damaged: it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(wanted.data()), wanted.size()));
  }
};

}  // namespace scree::schema
