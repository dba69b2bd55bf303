#pragma once

#include <span>

#include "scene/scene.hpp"

namespace JPH {
class Body;
class PhysicsSystem;
}  // namespace JPH

namespace scree::tools::bench {

/// Gives Jolt its own constraint for each of a scene's ball joints and hinges, with their limits, and keeps jointed
/// bodies from colliding. `bodies` are in the order of `Scene::bodies`. Any other kind of joint throws.
void add_jolt_joints(JPH::PhysicsSystem& system, const Scene& scene, std::span<JPH::Body* const> bodies);

}  // namespace scree::tools::bench
