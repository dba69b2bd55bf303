// What the outputs of a run work out from the world.
#pragma once

#include <vector>

#include "run/processes.hpp"

namespace scree::tools {

/// In the world.
Position centre_of_mass(const World& world, BodyId body);

/// The same point, with the body of the lower id as `a`. The world goes by handles, which later bodies reuse.
ContactPoint in_order_of_ids(const SceneWorld& made, ContactPoint point);

/// All the contact points between two bodies, summed. `a` has the lower id, and forces act on `b`.
struct TouchingPair {
  BodyId a;
  BodyId b;
  Position point;          ///< the mean, weighted by normal force
  Vec3 force;              ///< N, friction included
  float normal_force = 0;  ///< N
  float overlap = 0;       ///< m, the deepest
};

/// In the order of their handles.
std::vector<TouchingPair> touching_pairs(const SceneWorld& made);
std::size_t count_touching_pairs(const World& world);

/// Over the dynamic bodies.
struct Totals {
  std::uint64_t bodies = 0;
  std::uint64_t awake = 0;
  double translation = 0;            ///< J
  double rotation = 0;               ///< J
  double potential = 0;              ///< J, of gravity; zero at the origin
  Vector3<double> momentum;          ///< kg·m/s
  Vector3<double> angular_momentum;  ///< kg·m²/s, about the origin
};

Totals totals_of(const SceneWorld& made, Processes& processes = Processes::alone());

}  // namespace scree::tools
