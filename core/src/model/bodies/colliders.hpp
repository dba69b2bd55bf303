#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "collision/broadphase/pair_tree.hpp"
#include "model/bodies/bodies.hpp"
#include "model/bodies/resting_bounds.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree {

/// A body whose motion is to rule out no pair. A sensor meets nothing.
inline Collider collider_anywhere(const Bodies& bodies, BodyIndex index, const Vec3& place = {}) {
  const Traits traits = bodies.traits[index];
  return {.start = place,
          .end = place,
          .filter = traits.has(Traits::Sensor) ? CollisionFilter{.mask = 0} : bodies.outer_filter(index),
          .is_fixed = traits.has(Traits::Fixed)};
}

/// Some balls also get contacts with the bodies that they would run into if those were stopped, up to this many of
/// their radii ahead. Otherwise a falling cloud of grains sinks deep into itself as its front lands.
constexpr float following_radii = 4;

/// m: a body with these traits does so if its radius is less.
inline float widest_looking_ahead(const Traits& traits, const StepParameters& step) {
  const std::array widest{0.0F, step.tolerances.fine_radius(step.longest_dt), std::numeric_limits<float>::infinity()};
  const bool is_free_ball = (traits.flags & (Traits::Ball | Traits::Fixed)) == Traits::Ball;
  return widest[static_cast<std::size_t>(is_free_ball) << static_cast<unsigned>(traits.has(Traits::Elastic))];
}

inline bool looks_ahead(const Bodies& bodies, const StepParameters& step, BodyIndex index) {
  return bodies.poses[index].bounding_radius < widest_looking_ahead(bodies.traits[index], step);
}

/// False only if no body does.
inline bool any_looks_ahead(const Bodies& bodies, const StepParameters& step) {
  return bodies.ever_seen.has(Traits::Elastic) ||
         bodies.least_inner_radius < step.tolerances.fine_radius(step.longest_dt);
}

/// The spheres of two of these meet whenever `cull_by_spheres` would keep the pair, however that rounds.
inline Collider moving_collider(const Bodies& bodies, const StepParameters& step, BodyIndex index) {
  const Pose& pose = bodies.poses[index];
  const Vec3 start = vector_cast<float>(pose.origin);
  const Vec3 displacement = bodies.velocities[index].linear * step.dt;
  const Vec3 rounding = rounding_allowance(abs(start) * 2.0F + abs(displacement) * 16.0F);
  const float padding = rounding.x + rounding.y + rounding.z;
  if (!std::isfinite(padding)) return collider_anywhere(bodies, index);

  Collider collider = collider_anywhere(bodies, index, start);
  collider.end += displacement;
  float margin = step.tolerances.margin(pose.bounding_radius, pose.bounding_radius);
  if (looks_ahead(bodies, step, index))
    margin += std::min(length(displacement), following_radii * pose.bounding_radius);
  collider.radius = (pose.bounding_radius + margin) * 1.001F + padding;
  return collider;
}

}  // namespace scree
