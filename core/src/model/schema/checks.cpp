#include "model/schema/checks.hpp"

namespace scree::schema {

void fail_range(const Field& field, double value) {
  const Range& range = field.range;
  std::string cause = "must be from " + check::text_of(range.least) + " to " + check::text_of(range.most);
  if (range.least == 0 && value <= 0) cause = range.excludes_least ? "must be positive" : "must not be negative";
  if (!Range{}.holds(value)) cause = "must be finite and within ±1e18";
  cause += ", got " + check::text_of(value);
  if (!field.unit.empty()) cause.append(" ").append(field.unit);
  check::fail(field.name, cause);
}

void fail_choice(const Field& field, int value, std::span<const std::string_view> names) {
  std::string cause = "must be one of ";
  for (const std::string_view name : names) cause.append(name).append(", ");
  check::fail(field.name, cause + "got " + std::to_string(value));
}

}  // namespace scree::schema
