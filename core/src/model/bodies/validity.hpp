// A body's state is valid while it is within the range that the API accepts. No step stores any other.
#pragma once

#include <cmath>
#include <cstdint>

#include "base/math/algebra.hpp"
#include "base/math/checks.hpp"
#include "model/bodies/body_records.hpp"

namespace scree {

/// m/s or rad/s: the lowest invalid speed.
constexpr auto invalid_speed = static_cast<float>(check::largest);

/// For a velocity, a spin or a step's motion, in floats or lanes. NaN is invalid.
template <class T>
auto is_valid_rate(const Vector3<T>& rate) {
  return length_squared(rate) < T(invalid_speed * invalid_speed);
}

inline bool is_valid_place(const Position& place) {
  return std::abs(place.x) <= check::largest && std::abs(place.y) <= check::largest &&
         std::abs(place.z) <= check::largest;
}

/// For a quaternion that has been normalised, which leaves NaN or zero if it had overflowed.
template <class T>
auto is_valid_turn(const Quaternion<T>& q) {
  return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w) > T(0.5F);
}

/// A `Velocity::rest_time` that marks a body which was not moved, since its new state would have been invalid.
constexpr float held_back = -1;

/// What `SolverBodies::in_contact` holds, in place of 1, for a body whose result cannot be used.
enum SolverFault : std::uint8_t {
  BadField = 2,  ///< the force field's answer was left out, so the rest of its island is unharmed
  Spoiled = 3,   ///< its state was invalid before or after solving, so no force in its island can be trusted
};

}  // namespace scree
