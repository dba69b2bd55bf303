// What a user would keep beside a world to follow its events, and a scene to try it on.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include <gmock/gmock.h>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {

using tools::Random;

inline World reporting(World world) {
  set_reports(world, {.contacts = true, .bodies = true});
  return world;
}

template <class T>
std::vector<T> copy_of(std::span<const T> values) {
  return {values.begin(), values.end()};
}

/// The pairs that have begun and not ended. It fails the test at an event that is doubled, unmatched or out of order.
template <class Pair>
struct OpenPairs {
  std::set<Pair> open;
  std::size_t starts = 0;
  std::size_t ends = 0;

  void take(std::span<const Pair> started, std::span<const Pair> ended) {
    EXPECT_TRUE(std::ranges::is_sorted(started) && std::ranges::is_sorted(ended));
    for (const Pair& pair : started) EXPECT_TRUE(open.insert(pair).second) << "a pair began twice";
    for (const Pair& pair : ended) EXPECT_EQ(open.erase(pair), 1U) << "a pair ended that had not begun";
    starts += started.size();
    ends += ended.size();
  }
};

struct Touches : OpenPairs<BodyPairEvent> {
  std::vector<HitEvent> hits;

  void read(const World& world) {
    const ContactEvents events = contact_events(world);
    take(events.began, events.ended);
    hits.insert(hits.end(), events.hits.begin(), events.hits.end());
  }
};

struct Visits : OpenPairs<SensorEvent> {
  void read(const World& world) { take(sensor_events(world).entered, sensor_events(world).left); }
};

template <class Observer>
void watch(World& world, Observer& observer, int steps) {
  for (int step = 0; step < steps; ++step) {
    world.step(frame);
    observer.read(world);
  }
}

inline std::set<BodyPairEvent> pairs_with_points(const World& world) {
  std::set<BodyPairEvent> pairs;
  for (const ContactPoint& point : contact_points(world)) pairs.insert({point.a, point.b});
  return pairs;
}

/// Takes a step, and checks that gravity and the reported load account for what it did to each body. The integrator
/// scales down the angular momentum of a body whose tumbling would gain energy. Returns how many it did that to.
inline int expect_balanced_step(World& world, std::span<const BodyId> bodies) {
  std::vector<std::pair<Vec3, Vec3>> before;
  for (const BodyId body : bodies) before.emplace_back(world.velocity(body), spin_momentum(world, body));
  world.step(frame);
  int guarded = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const float mass = world.mass_properties(bodies[i]).mass;
    const ContactLoad load = contact_load(world, bodies[i]);
    const Vec3 gained = world.velocity(bodies[i]) - before[i].first - world.settings().gravity * frame;
    const double tolerance = 2e-4 * mass * (1 + length(gained));
    EXPECT_TRUE(is_close(load.force * frame, gained * mass, tolerance)) << "body " << i;

    const Vec3 actual = spin_momentum(world, bodies[i]);
    Vec3 expected = before[i].second + load.torque * frame;
    if (length(actual) < length(expected) - tolerance / 2) {
      expected *= length(actual) / length(expected);
      ++guarded;
    }
    EXPECT_TRUE(is_close(actual, expected, tolerance)) << "body " << i;
  }
  return guarded;
}

/// Bodies of every shape above a bin, some bouncy, some with rolling friction and some with their mass off centre.
inline std::vector<BodyId> pour_into_bin(World& world, int side, int layers, std::uint64_t seed) {
  add_bin(world, 0.8F * static_cast<float>(side) + 0.2F, 20);
  Random random(seed);
  const auto specimens = add_specimens(world);
  std::vector<BodyId> bodies;
  for (const Position& point : lattice(side, layers, 1.6)) {
    // Spheres, the first kind, get extra chances, so that many touch each other.
    const std::uint64_t kind = random.below(specimen_count + 2);
    BodyDefinition body{.shape = specimens[kind < specimen_count ? kind : 0].shape,
                        .position = point,
                        .orientation = random.orientation(),
                        .velocity = vector_cast<float>(random.in_ball() * 2.0)};
    body.material.restitution = random.below(3) == 0 ? 0.6F : 0;
    body.material.rolling_friction = random.below(2) == 0 ? 0.1F : 0;
    if (random.below(5) == 0) body.centre_of_mass = Vec3{0.05F, 0.05F, 0};
    bodies.push_back(world.add_body(body));
  }
  return bodies;
}

}  // namespace scree
