// Checks of users' numbers. Each returns the value that passed, or throws Error("field: cause").
#pragma once

#include <string>
#include <string_view>

#include "scree/math.hpp"

namespace scree::check {

/// The largest magnitude accepted for a length, speed, force or the like: its square is still a finite float.
constexpr double largest = 1e18;

[[noreturn]] void fail(std::string_view field, std::string_view cause);
std::string text_of(double value);

float finite(std::string_view field, float value);
Vec3 finite(std::string_view field, const Vec3& value);
Position finite(std::string_view field, const Position& value);
float positive(std::string_view field, float value);
Vec3 positive(std::string_view field, const Vec3& value);
float not_negative(std::string_view field, float value);
/// Scales a quaternion that is within 10% of unit length. One that is already unit keeps its bits.
Quat rotation(std::string_view field, const Quat& value);

}  // namespace scree::check
