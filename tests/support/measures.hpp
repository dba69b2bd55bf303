// Physical quantities worked out from the public state, in doubles, and assertions about them.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <ostream>
#include <span>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "scree/scree.hpp"

namespace scree {

template <class T>
std::ostream& operator<<(std::ostream& out, const Vector3<T>& v) {
  return out << '(' << v.x << ", " << v.y << ", " << v.z << ')';
}

inline Position widen(const Vec3& v) { return vector_cast<double>(v); }

template <class T>
testing::AssertionResult is_close(const Vector3<T>& actual, const Vector3<T>& expected, double tolerance) {
  const double distance = length(vector_cast<double>(actual - expected));
  if (distance <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " is " << distance << " from " << expected << ", over " << tolerance;
}

/// Whether the call throws an `Error` that reads "place: cause", with `field` in the place, and changes no body.
inline testing::AssertionResult refuses(const World& world, std::string_view field, const std::function<void()>& call) {
  const std::uint64_t before = world.state_hash();
  try {
    call();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const std::size_t colon = message.find(": ");
    if (colon == std::string_view::npos || message.find(field) >= colon) {
      return testing::AssertionFailure() << '"' << message << "\" does not name " << field;
    }
    if (world.state_hash() != before) return testing::AssertionFailure() << "the world changed: " << message;
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "a bad " << field << " was accepted";
}

/// Radians, for small angles.
inline float angle_between(const Quat& a, const Quat& b) {
  const Quat turn = a * inverse(b);
  return 2 * length(Vec3{turn.x, turn.y, turn.z});
}

inline Position centre_of(const World& world, BodyId body) {
  return world.position(body) + widen(rotate(world.orientation(body), world.mass_properties(body).centre_of_mass));
}

/// The angular momentum about the body's own centre.
inline Vec3 spin_momentum(const World& world, BodyId body) {
  const Quat turn = world.orientation(body);
  return rotate(turn, world.mass_properties(body).inertia * rotate(inverse(turn), world.angular_velocity(body)));
}

struct Totals {
  Position momentum;
  Position angular_momentum;  ///< about the origin
  double kinetic_energy = 0;
};

/// Over all dynamic bodies.
inline Totals totals(const World& world) {
  Totals sum;
  for (const BodyId body : world.bodies()) {
    if (world.motion(body) != Motion::Dynamic) continue;
    const Position velocity = widen(world.velocity(body));
    const Position momentum = velocity * double{world.mass_properties(body).mass};
    const Position spin = widen(spin_momentum(world, body));
    sum.momentum += momentum;
    sum.angular_momentum += cross(centre_of(world, body), momentum) + spin;
    sum.kinetic_energy += (dot(momentum, velocity) + dot(spin, widen(world.angular_velocity(body)))) / 2;
  }
  return sum;
}

/// Kinetic and potential, of all dynamic bodies.
inline double energy_of(const World& world) {
  double energy = totals(world).kinetic_energy;
  for (const BodyId body : world.bodies()) {
    if (world.motion(body) == Motion::Dynamic)
      energy -= world.mass_properties(body).mass * dot(widen(world.settings().gravity), centre_of(world, body));
  }
  return energy;
}

/// Radians between the body's y axis and the world's.
inline double tilt_of(const World& world, BodyId body) {
  const Position up = widen(rotate(world.orientation(body), {0, 1, 0}));
  return std::atan2(std::hypot(up.x, up.z), up.y);
}

inline std::vector<BodyState> states_of(const World& world, std::span<const BodyId> bodies) {
  std::vector<BodyState> states(bodies.size());
  world.read_states(bodies, states);
  return states;
}

/// Like `std::max`, but a NaN on either side wins, so that it fails the limit that follows.
inline double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

inline double top_speed(const World& world, std::span<const BodyId> bodies) {
  double fastest = 0;
  for (const BodyId body : bodies) fastest = worse(fastest, length(world.velocity(body)));
  return fastest;
}

inline std::size_t count_awake(const World& world, std::span<const BodyId> bodies) {
  return std::count_if(bodies.begin(), bodies.end(), [&](BodyId body) { return world.is_awake(body); });
}

}  // namespace scree
