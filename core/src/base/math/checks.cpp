#include "base/math/checks.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "scree/error.hpp"

namespace scree::check {
namespace {

bool in_range(double value) { return std::abs(value) <= largest; }

template <class T>
std::string text_of(const Vector3<T>& v) {
  return std::string("(").append(check::text_of(v.x)) + ", " + check::text_of(v.y) + ", " + check::text_of(v.z) + ")";
}

[[noreturn]] void fail_range(std::string_view field, const std::string& value) {
  fail(field, "must be finite and within ±1e18, got " + value);
}

template <class T>
Vector3<T> finite_vector(std::string_view field, const Vector3<T>& value) {
  if (!in_range(value.x) || !in_range(value.y) || !in_range(value.z)) fail_range(field, text_of(value));
  return value;
}

}  // namespace

void fail(std::string_view field, std::string_view cause, ErrorCode code) {
  throw Error(std::string(field).append(": ").append(cause), code);
}

std::string text_of(double value) {
  if (std::isnan(value)) return "NaN";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, 6).ptr};
}

float finite(std::string_view field, float value) {
  if (!in_range(value)) fail_range(field, text_of(value));
  return value;
}

Vec3 finite(std::string_view field, const Vec3& value) { return finite_vector(field, value); }

Position finite(std::string_view field, const Position& value) { return finite_vector(field, value); }

float positive(std::string_view field, float value) {
  if (finite(field, value) <= 0) fail(field, "must be positive, got " + text_of(value));
  return value;
}

Vec3 positive(std::string_view field, const Vec3& value) {
  finite(field, value);
  if (value.x <= 0 || value.y <= 0 || value.z <= 0) fail(field, "must be positive, got " + text_of(value));
  return value;
}

float not_negative(std::string_view field, float value) {
  if (finite(field, value) < 0) fail(field, "must not be negative, got " + text_of(value));
  return value;
}

double between(std::string_view field, double value, double low, double high) {
  if (value >= low && value <= high) return value;
  fail(field, "must be from " + text_of(low) + " to " + text_of(high) + ", got " + text_of(value));
}

Quat rotation(std::string_view field, const Quat& value) {
  const Position axis{value.x, value.y, value.z};
  const double norm = std::sqrt(dot(axis, axis) + double{value.w} * value.w);
  if (!(std::abs(norm - 1) <= 0.1)) fail(field, "must be a unit quaternion, got one of length " + text_of(norm));
  return std::abs(norm - 1) < 3e-7 ? value : normalized(value);
}

}  // namespace scree::check
