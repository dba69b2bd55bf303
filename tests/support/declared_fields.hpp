// Lets a test cover every property that model/schema/model.hpp declares for a body, those that are added later too.
#pragma once

#include <gtest/gtest.h>

#include "model/schema/model.hpp"

namespace scree {

/// Gives each property a value that differs from its default and from those of the others.
inline BodyDefinition with_unusual_properties(BodyDefinition body) {
  unsigned count = 1;
  const auto change = [&]<class T>(const schema::Field& field, T& value) {
    ++count;
    const auto number = static_cast<float>(std::max(field.range.least, 0.0) + count / 64.0);
    if constexpr (std::is_same_v<T, bool>) {
      value = !value;
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(count);
    } else if constexpr (std::is_same_v<T, Vector3<bool>>) {
      value = {false, count % 2 == 0, count % 2 == 1};
    } else {
      value = T{number};
    }
  };
  schema::declare_properties(schema::Flattened{change}, body);
  return body;
}

inline void expect_same_properties(const BodyDefinition& a, const BodyDefinition& b) {
  const auto compare = [](const schema::Field& field, const auto& x, const auto& y) {
    EXPECT_TRUE(x == y) << "tag " << int{field.tag} << " " << field.name;
  };
  schema::declare_properties(compare, a, b);
}

}  // namespace scree
