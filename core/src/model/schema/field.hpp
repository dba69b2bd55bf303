// How a record declares its fields. The checks, the binary codec, scene files, the C API and the Python arrays all
// follow these declarations. model/schema/model.hpp has those of bodies, materials, joints and worlds.
//
// A declaration is an overload of `declare` that calls `field` once for each member:
//
//   constexpr void declare(Of<Spring>, auto&& field, auto&... spring) {
//     field({1, "stiffness", "N/m", not_negative}, spring.stiffness...);
//   }
//
// The member gives the field's type and its default. Several records can be walked side by side, to copy or compare
// them. They need only have members of the same names, so a C struct can be walked beside a C++ one.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "base/math/checks.hpp"

namespace scree::schema {

/// The values that a number may take. NaN is in no range.
struct Range {
  double least = -check::largest;
  double most = check::largest;
  bool excludes_least = false;
  bool allows_infinity = false;

  [[nodiscard]] constexpr bool holds(double value) const {
    if (allows_infinity && value == std::numeric_limits<double>::infinity()) return true;
    return (excludes_least ? value > least : value >= least) && value <= most;
  }
};

inline constexpr Range not_negative{.least = 0};
inline constexpr Range positive{.least = 0, .excludes_least = true};

/// Format version 1 had no tags. It held the fields whose tags are below this, in the order of their declaration.
inline constexpr std::uint8_t first_tag_after_version_1 = 100;

struct Field {
  /// Names the field in binary files, and so never changes. A new field takes its record's first free tag from 100 up.
  std::uint8_t tag = 0;
  /// Its key in scene files, its keyword in Python, and its name in errors.
  std::string_view name;
  std::string_view unit;
  Range range;
};

/// Chooses the overload of `declare` for a type.
template <class T>
struct Of {};

struct AnyVisitor {
  void operator()(const Field& field, const auto&... values) const;
};

template <class T>
concept Record = requires(T& record) {
  declare(Of<std::remove_const_t<T>>{}, AnyVisitor{}, record);
};
template <class T>
concept Optional = requires(T& value) {
  value.has_value();
};

/// Calls visit(field, value...) for each field of a record, and of any others beside it.
template <Record T>
constexpr void for_each_field(auto&& visit, T& record, auto&... others) {
  declare(Of<std::remove_const_t<T>>{}, visit, record, others...);
}

/// A visitor that takes the fields of a nested record, such as a body's material, as if they were its owner's.
template <class Visit>
struct Flattened {
  Visit visit;

  template <class T>
  constexpr void operator()(const Field& field, T& value) const {
    if constexpr (Record<T>) {
      for_each_field(*this, value);
    } else {
      visit(field, value);
    }
  }
};
template <class Visit>
Flattened(Visit) -> Flattened<Visit>;

/// Declares fields that only binary files hold, with the tags 1, 2, 3 and so on. Such a list is that of format
/// version 1, and never grows: a later field follows it with a tag of its own.
constexpr void version_1_fields(auto&& field, auto&... values) {
  std::uint8_t tag = 0;
  (field(Field{++tag}, values), ...);
}

}  // namespace scree::schema
