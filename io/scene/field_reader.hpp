// Reads the members of a JSON object into the fields that a record declares in model/schema/model.hpp.
#pragma once

#include <algorithm>
#include <vector>

#include "input/json_value.hpp"
#include "model/schema/model.hpp"

namespace scree::tools {

using Keys = std::initializer_list<std::string_view>;

/// The names of a record's fields, less those `left_out`, after some `others`.
template <schema::Record T>
std::vector<std::string_view> keys_of(Keys others = {}, Keys left_out = {}) {
  std::vector<std::string_view> keys(others);
  const auto add = [&](const schema::Field& field, const auto&) {
    if (std::ranges::count(left_out, field.name) == 0) keys.push_back(field.name);
  };
  const T record{};
  schema::for_each_field(schema::Flattened{add}, record);
  return keys;
}

float read_number(const JsonValue& json, const schema::Range& range);
InertiaTensor read_inertia(const JsonValue& json);
/// true, false, or an object with its fields.
std::optional<SplitImpulse> read_split_impulse(const JsonValue& json);

template <class T>
void read_value(const JsonValue& json, const schema::Range& range, T& value) {
  using std::is_same_v;
  if constexpr (is_same_v<T, bool>) {
    value = json.boolean();
  } else if constexpr (is_same_v<T, float>) {
    value = read_number(json, range);
  } else if constexpr (is_same_v<T, int>) {
    const double most = std::min<double>(range.most, std::numeric_limits<int>::max());
    value =
        range.least < 0
            ? json.integer()
            : static_cast<int>(json.whole(static_cast<std::uint64_t>(range.least), static_cast<std::uint64_t>(most)));
  } else if constexpr (std::is_unsigned_v<T>) {
    value = static_cast<T>(json.whole(0, std::numeric_limits<T>::max()));
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = schema::names_of(value);
    value = static_cast<T>(std::ranges::find(names, json.choice(names)) - names.begin());
  } else if constexpr (is_same_v<T, Vec3> || is_same_v<T, Position>) {
    value = vector_cast<decltype(value.x)>(json.point());
  } else if constexpr (is_same_v<T, Vector3<bool>>) {
    value = json.flags();
  } else if constexpr (is_same_v<T, InertiaTensor>) {
    value = read_inertia(json);
  } else if constexpr (is_same_v<T, std::optional<SplitImpulse>>) {
    value = read_split_impulse(json);
  } else if constexpr (schema::Optional<T>) {
    read_value(json, range, value.emplace());
  } else {
    static_assert(is_same_v<T, ShapeId> || is_same_v<T, Quat>, "only these two are left to the caller");
  }
}

/// Overwrites the fields that `object` gives, whose keys have been checked. It leaves a shape, an orientation and a
/// "material" to the caller, since a file may give those by name.
template <schema::Record T>
void read_fields(const JsonValue& object, T& record) {
  for (const JsonValue json : object) {
    const std::string_view key = json.key();
    const auto read = [&](const schema::Field& field, auto& value) {
      if (field.name == key) read_value(json, field.range, value);
    };
    if (key != "material") schema::for_each_field(schema::Flattened{read}, record);
  }
}

/// From an object that holds nothing else.
template <schema::Record T>
T read_record(const JsonValue& object) {
  static const std::vector<std::string_view> keys = keys_of<T>();
  object.expect_keys(keys);
  T record;
  read_fields(object, record);
  return record;
}

}  // namespace scree::tools
