// Checks of users' numbers. Each returns the value that passed, or throws Error("field: cause").
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "scree/error.hpp"
#include "scree/math.hpp"

namespace scree::check {

/// The largest magnitude accepted for a length, speed, force or the like: its square is still a finite float.
constexpr double largest = 1e18;

[[noreturn]] void fail(std::string_view field, std::string_view cause, ErrorCode code = ErrorCode::BadValue);
std::string text_of(double value);

/// For an empty or stale handle. `fate` gives the likely cause, as in "body was removed".
template <class Id>
[[noreturn]] void fail_handle(std::string_view field, Id id, const char* fate) {
  if (id == Id{}) fail(field, "the handle is empty", ErrorCode::StaleHandle);
  fail(field,
       "handle " + std::to_string(id.index) + "." + std::to_string(id.generation) + " is stale: its " + fate +
           ", or is in another world",
       ErrorCode::StaleHandle);
}

float finite(std::string_view field, float value);
Vec3 finite(std::string_view field, const Vec3& value);
Position finite(std::string_view field, const Position& value);
float positive(std::string_view field, float value);
Vec3 positive(std::string_view field, const Vec3& value);
float not_negative(std::string_view field, float value);
double between(std::string_view field, double value, double low, double high);
/// Scales a quaternion that is within 10% of unit length. One that is already unit keeps its bits.
Quat rotation(std::string_view field, const Quat& value);

}  // namespace scree::check

namespace scree {

/// Calls check_one(i) for each element of a bulk call, and says which element an error is about.
template <class Check>
void check_each(const char* list, std::size_t count, const Check& check_one) {
  std::size_t i = 0;
  try {
    for (; i < count; ++i) check_one(i);
  } catch (const Error& error) {
    throw Error(std::string(list) + "[" + std::to_string(i) + "]." + error.what(), error.code());
  }
}

/// Throws unless a bulk call was given one value for each of its `count` bodies, or other `things`.
inline void check_same_count(const char* list, std::size_t values, std::size_t count, const char* things = "bodies") {
  if (values == count) return;
  check::fail(list, "has " + std::to_string(values) + " elements for " + std::to_string(count) + " " + things);
}

}  // namespace scree
