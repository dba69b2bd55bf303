// Checks records against their declarations. A bad value throws Error("field: cause").
#pragma once

#include <span>
#include <string>

#include "model/schema/model.hpp"

namespace scree::schema {

[[noreturn]] void fail_range(const Field& field, double value);
[[noreturn]] void fail_choice(const Field& field, int value, std::span<const std::string_view> names);

template <Record T>
const T& checked(const T& record, std::string_view name = {});

/// Flags, handles and unsigned numbers have no bad values. An inertia is checked along with the rest of a body's mass.
struct CheckField {
  template <class T>
  void operator()(const Field& field, const T& value) const {
    if constexpr (Optional<T>) {
      if (value) (*this)(field, *value);
    } else if constexpr (Record<T>) {
      checked(value, field.name);
    } else if constexpr (std::is_enum_v<T>) {
      const auto names = names_of(value);
      if (static_cast<std::size_t>(value) >= names.size()) fail_choice(field, static_cast<int>(value), names);
    } else if constexpr (std::is_signed_v<T>) {
      if (!field.range.holds(value)) fail_range(field, value);
    } else if constexpr (std::is_same_v<T, Vec3> || std::is_same_v<T, Position>) {
      check::finite(field.name, value);
    } else if constexpr (std::is_same_v<T, Quat>) {
      check::rotation(field.name, value);
    }
  }
};

/// Returns the record if it passes. Given a name, an error reads "name.field: cause".
template <Record T>
const T& checked(const T& record, std::string_view name) try {
  for_each_field(CheckField{}, record);
  return record;  // NOLINT(bugprone-return-const-ref-from-parameter)
} catch (const Error& error) {
  if (name.empty()) throw;
  throw Error(std::string(name).append(".").append(error.what()), error.code());
}

}  // namespace scree::schema
