// Jointed things, and measures of them.
#pragma once

#include <vector>

#include "scree/joints.hpp"
#include "support/worlds.hpp"

namespace scree {

constexpr Vec3 x_axis{1, 0, 0};
constexpr Vec3 y_axis{0, 1, 0};
constexpr Vec3 z_axis{0, 0, 1};
constexpr float boundless = std::numeric_limits<float>::infinity();

struct Rig {
  std::vector<BodyId> bodies;
  std::vector<JointId> joints;
};

inline double gap_of(const World& world, JointId joint) {
  const auto [first, second] = joint_anchors(world, joint);
  return length(second - first);
}

inline double widest_gap(const World& world, const Rig& rig) {
  double widest = 0;
  for (const JointId joint : rig.joints) widest = worse(widest, gap_of(world, joint));
  return widest;
}

/// Kinetic and potential, under the default gravity.
inline double energy_of(const World& world, const Rig& rig) {
  double energy = totals(world).kinetic_energy;
  for (const BodyId body : rig.bodies) energy += world.mass_properties(body).mass * g * centre_of(world, body).y;
  return energy;
}

/// Links of 0.5 m and 1 kg, level along x from `start`, where the first hangs from the world.
template <class Geometry>
Rig add_chain(World& world, const Geometry& link, int links, const Position& start = {}, const JointKind& kind = {}) {
  const ShapeId shape = world.add_shape(link);
  Rig chain;
  for (int i = 0; i < links; ++i) {
    const Position anchor = start + Position{0.5 * i, 0, 0};
    const BodyId last = i == 0 ? BodyId{} : chain.bodies.back();
    chain.bodies.push_back(world.add_body({.shape = shape, .position = anchor + Position{0.25, 0, 0}, .mass = 1.0F}));
    chain.joints.push_back(
        add_joint(world, {.first = last, .second = chain.bodies.back(), .anchor = anchor, .kind = kind}));
  }
  return chain;
}

/// Balls of 1 kg, 0.5 m apart and level, hung from the world along one edge.
inline Rig add_net(World& world, int side, const Position& corner = {}) {
  const ShapeId knot = world.add_shape(Sphere{0.1F});
  Rig net;
  const auto tie = [&](BodyId other, const Position& anchor) {
    net.joints.push_back(add_joint(world, {.first = other, .second = net.bodies.back(), .anchor = anchor}));
  };
  for (int x = 0; x < side; ++x) {
    for (int z = 0; z < side; ++z) {
      const Position place = corner + Position{0.5 * x, 0, 0.5 * z};
      const std::size_t index = net.bodies.size();
      net.bodies.push_back(world.add_body({.shape = knot, .position = place, .mass = 1.0F}));
      tie(x == 0 ? BodyId{} : net.bodies[index - side], place - Position{0.25, 0, 0});
      if (z != 0) tie(net.bodies[index - 1], place - Position{0, 0, 0.25});
    }
  }
  return net;
}

/// A base that turns about y, an upright upper arm and a level forearm, with the same spring on each hinge.
inline Rig add_robot_arm(World& world, const JointSpring& spring) {
  Rig arm;
  const auto add_link = [&](const Vec3& half_extents, const Position& centre, float mass, double pivot,
                            const Vec3& axis) {
    const BodyId last = arm.bodies.empty() ? BodyId{} : arm.bodies.back();
    BodyDefinition body{.position = centre, .mass = mass};
    body.filter.mask = 0;
    arm.bodies.push_back(add(world, Box{half_extents}, body));
    const HingeJoint hinge{.axis = axis, .spring = spring};
    arm.joints.push_back(
        add_joint(world, {.first = last, .second = arm.bodies.back(), .anchor = {0, pivot, 0}, .kind = hinge}));
  };
  add_link({0.06F, 0.08F, 0.06F}, {0, 0.2, 0}, 3.7F, 0.12, y_axis);
  add_link({0.04F, 0.2F, 0.04F}, {0, 0.45, 0}, 8.4F, 0.25, z_axis);
  add_link({0.2F, 0.035F, 0.035F}, {0.2, 0.65, 0}, 2.3F, 0.65, z_axis);
  return arm;
}

/// The mean time between a signal's upward crossings of zero, sampled after each step.
template <class Signal>
double period_of(World& world, int steps, const Signal& signal) {
  std::vector<double> crossings;
  double last = signal();
  for (int step = 0; step < steps; ++step) {
    world.step(frame);
    const double now = signal();
    if (last < 0 && now >= 0) crossings.push_back((step + last / (last - now)) * frame);
    last = now;
  }
  return crossings.size() < 2 ? 0 : (crossings.back() - crossings.front()) / static_cast<double>(crossings.size() - 1);
}

}  // namespace scree
