#include "collision/continuous/traced_paths.hpp"

#include <algorithm>

#include "collision/continuous/path_walk.hpp"

namespace scree {
namespace {

/// The same path, with the step's time running from its end to its start.
Path reversed(Path path, double dt) {
  path.anchor = dt - path.anchor;
  path.velocity = -path.velocity;
  path.spin = -path.spin;
  return path;
}

/// s: how far back a path is clear of fixed bodies.
double time_clear(const CastInputs& in, const Path& path, const BoundsTree& kinematics, Caster& caster) {
  const Bodies& bodies = in.bodies;
  const double dt = in.step.dt;
  const ShapeRecord& shape = in.shapes.records()[bodies.poses[path.index].shape];
  if (shape.part_count == 1 && !could_tunnel(bodies, path, shape.parts[0], dt)) return dt;
  const FastBody back{.path = reversed(path, dt), .slides = true};
  double clear = dt;
  const auto test = [&](BodyIndex index, const Image& image) {
    if (!bodies.may_collide(path.index, index) || (image.is_shifted && !has_images(bodies, index))) return;
    TimeOfImpact hit{.time = dt};
    caster.find_time_of_impact(bodies, in.shapes, in.resting.statics(), in.step.tolerances, back,
                               reversed(Path::of(bodies, index, in.step.dt), dt).in(image), hit);
    clear = std::min(clear, hit.time);
  };
  caster.forget_passed();
  walk_along(back.path, bodies, in.resting.statics(), dt,
             [&](Slot slot, const Image& image) { test(bodies.slots[slot].index, image); });
  walk_along(back.path, bodies, kinematics, dt, test);
  return clear;
}

}  // namespace

void trim_traced_paths(const CastInputs& in, std::span<const FastMotion> fast_motions, CastState& state, Team& team) {
  if (std::ranges::none_of(fast_motions, &FastMotion::is_cast)) return;
  constexpr std::size_t paths_a_task = 64;
  team.for_ranges("trim traced paths", fast_motions.size(), paths_a_task,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    for (std::size_t i = begin; i < end; ++i) {
                      Path& path = state.fast_bodies[i].path;
                      if (!fast_motions[i].is_cast) continue;
                      path.since = in.bodies.traits[path.index].has(Traits::Bullet)
                                       ? in.trails.straight_since(in.bodies.poses[path.index].slot) - in.step.start
                                       : in.step.dt - time_clear(in, path, state.moving, state.scratch[worker].caster);
                    }
                  });
}

}  // namespace scree
