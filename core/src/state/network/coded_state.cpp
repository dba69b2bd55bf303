// The quantisation step equals the allowed error, though rounding errs by only half of it. Two states that are coded
// alike are then within that error of each other, so a receiver that already agrees need not be disturbed.
#include "state/network/coded_state.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/math/algebra.hpp"
#include "model/bodies/body_checks.hpp"
#include "state/network/momentum.hpp"

namespace scree {
namespace {

using Scaled = CodedState::Scaled;

/// If three components differ by less than s, the largest differs by less than 3 s, and the angle by 2 √12 s < 7 s.
double orientation_step(const Precision& precision) { return std::min(precision.orientation, 1.0F) / 7.0; }

std::int64_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
float float_from(std::int64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }

CodedState encode_exactly(const BodyState& state) {
  const auto vector = [](const Vec3& v) { return Scaled{{bits_of(v.x), bits_of(v.y), bits_of(v.z)}}; };
  const Quat& q = state.orientation;
  return {std::bit_cast<std::array<std::int64_t, 3>>(state.position),
          {bits_of(q.x), bits_of(q.y), bits_of(q.z), bits_of(q.w)},
          vector(state.velocity),
          vector(state.angular_velocity)};
}

BodyState decode_exactly(const CodedState& coded) {
  const auto vector = [](const auto& c) { return Vec3{float_from(c[0]), float_from(c[1]), float_from(c[2])}; };
  const Vec3 axis = vector(coded.orientation);
  return {std::bit_cast<Position>(coded.position),
          {axis.x, axis.y, axis.z, float_from(coded.orientation[3])},
          vector(coded.linear.counts),
          vector(coded.angular.counts)};
}

class Rounder {
 public:
  [[nodiscard]] bool fits() const { return fits_; }

  std::array<std::int64_t, 3> counts(const Position& value, double step) {
    return {count(value.x, step), count(value.y, step), count(value.z, step)};
  }

  /// In steps of the largest power of two that is within the error.
  Scaled scaled(const Vec3& value, double error) {
    if (value == Vec3{}) return {};
    const int exponent = std::ilogb(error);
    const Scaled result{counts(vector_cast<double>(value), std::ldexp(1.0, exponent)), exponent};
    return result.counts == Scaled{}.counts ? Scaled{} : result;
  }

  std::array<std::int64_t, 4> orientation(const Quat& q, double step) {
    const std::array<float, 4> parts{q.x, q.y, q.z, q.w};
    const auto largest = std::ranges::max_element(parts, {}, [](float part) { return std::abs(part); }) - parts.begin();
    const auto other = [&](int i) { return count(parts[(largest + i) % 4], parts[largest] < 0 ? -step : step); };
    return {other(1), other(2), other(3), largest};
  }

 private:
  std::int64_t count(double value, double step) {
    const double rounded = std::round(value / step);
    fits_ = fits_ && std::abs(rounded) <= static_cast<double>(largest_count);
    return fits_ ? static_cast<std::int64_t>(rounded) : 0;
  }

  bool fits_ = true;
};

Position times(const std::array<std::int64_t, 3>& counts, double step) {
  return Position{static_cast<double>(counts[0]), static_cast<double>(counts[1]), static_cast<double>(counts[2])} *
         step;
}

Vec3 value_of(const Scaled& scaled) {
  const auto exponent = static_cast<int>(std::clamp<std::int64_t>(scaled.exponent, -512, 512));
  const Position value = times(scaled.counts, std::ldexp(1.0, exponent));
  if (length(value) > 1e38) check::fail("momentum", "is too large for a float", ErrorCode::LimitPassed);
  return vector_cast<float>(value);
}

Quat orientation_from(const std::array<std::int64_t, 4>& coded, double step) {
  const Position others = times({coded[0], coded[1], coded[2]}, step);
  if (dot(others, others) > 1) check::fail("orientation", "is no rotation", ErrorCode::BadFile);
  const auto largest = static_cast<std::size_t>(coded[3]);
  std::array<float, 4> parts{};
  parts[largest] = static_cast<float>(std::sqrt(1 - dot(others, others)));
  for (std::size_t i = 0; i < 3; ++i) parts[(largest + i + 1) % 4] = static_cast<float>(component(others, i));
  return {parts[0], parts[1], parts[2], parts[3]};
}

}  // namespace

Precision checked(const Precision& precision) {
  const auto check_one = [](const char* field, float value) { check::between(field, value, 1e-9F, 1e9); };
  check_one("precision.position", precision.position);
  check_one("precision.orientation", precision.orientation);
  check_one("precision.velocity", precision.velocity);
  check_one("precision.spin", precision.spin);
  return precision;
}

std::optional<CodedState> encode(const Bodies& bodies, BodyIndex index, const std::optional<Precision>& precision) {
  const BodyState state = state_of(bodies, index);
  if (!precision) return encode_exactly(state);
  Rounder round;
  CodedState coded{round.counts(state.position, precision->position),
                   round.orientation(state.orientation, orientation_step(*precision))};
  coded.holds_momenta = !bodies.traits[index].has(Traits::Fixed);
  if (coded.holds_momenta) {
    const MinimalState minimal = minimal_state_of(bodies, index);
    const Mass mass = mass_of(bodies, index);
    const Vec3& moments = mass.inertia.moments;
    coded.linear = round.scaled(minimal.momentum, double{precision->velocity} * mass.mass);
    coded.angular =
        round.scaled(minimal.angular_momentum, double{precision->spin} * std::min({moments.x, moments.y, moments.z}));
  } else {
    coded.linear = round.scaled(state.velocity, precision->velocity);
    coded.angular = round.scaled(state.angular_velocity, precision->spin);
  }
  return round.fits() ? std::optional(coded) : std::nullopt;
}

BodyState decode(const Bodies& bodies, BodyIndex index, const CodedState& coded,
                 const std::optional<Precision>& precision) {
  if (!precision) return decode_exactly(coded);
  const Position position = times(coded.position, precision->position);
  const Quat orientation = orientation_from(coded.orientation, orientation_step(*precision));
  const Vec3 linear = value_of(coded.linear);
  const Vec3 angular = value_of(coded.angular);
  if (!coded.holds_momenta) return {position, orientation, linear, angular};
  // A receiver may keep as kinematic what the sender simulates. Its mass properties still give the velocities.
  const bool has_mass = bodies.slots[bodies.poses[index].slot].mass > 0;
  if (!has_mass)
    check::fail("body", "has no mass here, so a momentum says nothing of its velocity", ErrorCode::Unsuitable);
  return state_from(bodies, index, {position, orientation, linear, angular});
}

}  // namespace scree
