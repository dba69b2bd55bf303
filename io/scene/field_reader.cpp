#include "scene/field_reader.hpp"

#include <array>
#include <cmath>

namespace scree::tools {

/// `World` refuses the few values that pass here and lie outside the range.
float read_number(const JsonValue& json, const schema::Range& range) {
  if (range.least == 0 && range.excludes_least) return json.positive();
  if (range.most < check::largest) return json.between(static_cast<float>(range.least), static_cast<float>(range.most));
  return range.least == 0 ? json.not_negative() : json.real();
}

InertiaTensor read_inertia(const JsonValue& json) {
  if (!json.is(JsonKind::Array) || json.size() != 3) json.fail_expecting("[xx, yy, zz], or three rows of three");
  if (!(*json.begin()).is(JsonKind::Array)) {
    const Vec3 diagonal = json.vector();
    return {.xx = diagonal.x, .yy = diagonal.y, .zz = diagonal.z};
  }
  std::array<Vec3, 3> rows;
  for (const JsonValue row : json) rows[row.position()] = row.vector();
  const auto& [x, y, z] = rows;
  // A tensor that was rotated and printed is symmetric only up to rounding.
  const float asymmetry = std::max({std::abs(x.y - y.x), std::abs(x.z - z.x), std::abs(y.z - z.y)});
  if (asymmetry > 1e-5F * std::abs(x.x + y.y + z.z)) json.fail("must be a symmetric matrix");
  return {.xx = x.x, .yy = y.y, .zz = z.z, .xy = x.y, .xz = x.z, .yz = y.z};
}

std::optional<SplitImpulse> read_split_impulse(const JsonValue& json) {
  if (!json.is(JsonKind::Boolean)) return read_record<SplitImpulse>(json);
  return json.boolean() ? std::optional(SplitImpulse{}) : std::nullopt;
}

}  // namespace scree::tools
