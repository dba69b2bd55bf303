// Runs a test once with its joints solved exactly, and once with them iterated.
#pragma once

#include <gtest/gtest.h>

#include "joints/rigs.hpp"

namespace scree {

/// The parameter says whether the joints are iterated.
class BothSolvers : public testing::TestWithParam<bool> {
 protected:
  /// All that is jointed to a mesh is iterated. This one is weightless, still and far away, on a slack rope.
  static void choose_solver(World& world, BodyId body) {
    if (!GetParam()) return;
    const Rig net = add_net(world, 18, {100, 0, 0});
    for (const BodyId knot : net.bodies) world.set_gravity_scale(knot, 0);
    add_joint(world, {.first = net.bodies[0],
                      .second = body,
                      .anchor = world.position(net.bodies[0]),
                      .second_anchor = world.position(body),
                      .kind = DistanceJoint{JointLimits{0, 1e4F}}});
  }

  /// The iterated joints are soft, so some errors have two bounds.
  static double within(double exact, double iterated) { return GetParam() ? iterated : exact; }
};

inline std::string solver_name(const testing::TestParamInfo<bool>& info) { return info.param ? "Iterated" : "Exact"; }

/// A body that collides with nothing.
template <class Geometry>
BodyId add_part(World& world, const Geometry& geometry, const Position& position, float mass) {
  return add(world, geometry, {.position = position, .mass = mass, .filter = {.mask = 0}});
}

/// The least and the greatest position of a joint through some steps.
inline std::array<float, 2> range_of(World& world, JointId joint, int steps) {
  std::array<float, 2> range{boundless, -boundless};
  for (int step = 0; step < steps; ++step) {
    world.step(frame);
    range = {std::min(range[0], joint_position(world, joint)), std::max(range[1], joint_position(world, joint))};
  }
  return range;
}

}  // namespace scree
