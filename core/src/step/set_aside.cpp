#include "step/set_aside.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include "model/bodies/validity.hpp"
#include "model/shapes/custom_geometry.hpp"
#include "step/body_editor.hpp"

namespace scree {
namespace {

constexpr CollisionFilter meets_nothing{.category = 0, .mask = 0};

bool is_aside(const Bodies& bodies, BodyIndex index) {
  return bodies.traits[index].has(Traits::Static) && bodies.filters.of(bodies.poses[index].slot) == meets_nothing;
}

/// Lists the bodies whose indices pass a test. If this throws it has listed none, and otherwise nothing more can fail.
template <class Test>
void list_where(WorldState& s, const Test& test) {
  std::size_t count = s.set_aside.size();
  for (BodyIndex index = 0; index < s.bodies.size(); ++index) count += test(index) ? 1 : 0;
  if (count == s.set_aside.size()) return;
  s.set_aside.reserve(count);
  BodyEditor(s).reserve(0, count);
  BodyEditor(s).reserve_for({.filter = meets_nothing}, 0);
  for (BodyIndex index = 0; index < s.bodies.size(); ++index) {
    if (test(index)) s.set_aside.push_back(s.bodies.id_of(s.bodies.poses[index].slot));
  }
}

/// A different direction in each step. No component is ever zero.
Vec3 trial_direction(std::uint32_t step_number) {
  const std::uint32_t bits = step_number * 0x9E3779B9U;
  const auto part = [&](unsigned shift) { return static_cast<float>(bits >> shift & 1023U) - 511.5F; };
  return normalized(Vec3{part(2), part(12), part(22)});
}

bool is_broken(const Part& part, const Vec3& direction) {
  return part.kind == PartKind::Curved && part.curve == Curve::Custom &&
         !(farthest_point(part, direction) && farthest_point(part, -direction));
}

/// Floats overflow on size alone, whatever the units. So the likeliest cause in an island is the body that brings the
/// most extreme numbers to it: this is its speed in free flight, times how far its mass or inertia is from 1.
double overflow_score(const Bodies& bodies, BodyIndex index, const StepParameters& step) {
  const auto size = [](const Vec3& v) { return length(vector_cast<double>(v)); };
  const auto oddness = [](double value) { return value > 0 ? std::max(value, 1 / value) : 1; };
  const Velocity& velocity = bodies.velocities[index];
  const Inertia& inertia = bodies.inertias[index];
  const double mobility = size(inertia.inverse_moments);
  const double acceleration = size(step.gravity) * std::abs(inertia.gravity_scale) +
                              size(bodies.loads[index].force) * velocity.inverse_mass +
                              size(bodies.loads[index].torque) * mobility;
  const double speed = 1 + size(velocity.linear) + size(velocity.angular) + acceleration * step.dt;
  const double product = speed * std::max(oddness(velocity.inverse_mass), std::sqrt(oddness(mobility)));
  // A checkpoint can bring a load that is NaN. No comparison would pick its body out, and the step would never end.
  return std::isnan(product) ? std::numeric_limits<double>::infinity() : product;
}

/// The overflow score of each `Spoiled` body, raised by the drives of its joints, and 0 for the other awake bodies.
Buffer<double> suspicions(const WorldState& s, const SolverState& solver, const StepParameters& step) {
  Buffer<double> all(s.settings.memory);
  all.assign(s.bodies.awake_count, 0);
  for (BodyIndex index = 0; index < all.size(); ++index) {
    if (solver.bodies.in_contact[index] == Spoiled) all[index] = overflow_score(s.bodies, index, step);
  }
  for (const JointLink& link : solver.joints.links) {
    for (const Drive& drive : s.joints.drives[link.joint]) {
      const double pull = double{drive.stiffness} * std::abs(drive.target - drive.start);
      const double driven = 1 + std::max<double>(drive.max_force > 0 ? std::abs(drive.speed) : 0, pull);
      for (const BodyIndex index : link.hosts) {
        if (all[index] > 0) all[index] = std::max(all[index], overflow_score(s.bodies, index, step) * driven);
      }
    }
  }
  return all;
}

void forget_forces(JointStore& joints, const JointLink& link) {
  const std::uint32_t joint = link.joint;
  take_back_solve(link, joints.loads.edit(joint), joints.drives.edit(joint));
  for (const Slot body : joints.joints[joint].bodies) {
    if (body != none) joints.strains.edit(body) = 0;
  }
}

/// Clears the warm start of the chosen bodies' contacts and joints.
template <class Test>
void forget_forces_where(WorldState& s, const JointList& joints, const Test& test) {
  for (BodyIndex index = 0; index < s.bodies.awake_count; ++index) {
    if (!test(index)) continue;
    // Marking the shape as new makes the narrow phase ignore the contacts that other bodies own too.
    s.bodies.surfaces.edit(index).reshaped_at = s.step_number;
    s.bodies.contacts.edit(index) = {};
    s.bodies.reshaped = true;
  }
  for (const JointLink& link : joints.links) {
    if (test(link.hosts[0])) forget_forces(s.joints, link);
  }
}

void list_culprits(WorldState& s, const FailedAttempt& attempt, Islands& islands, Team& team) {
  const SolverState& solver = attempt.solver;
  islands.find(s.contacts.lists(), solver.joints, s.bodies.tiles(), team);
  const Buffer<double> suspicion = suspicions(s, solver, attempt.step);
  Buffer<double> greatest(s.settings.memory);  // by the root of each island
  greatest.assign(suspicion.size(), 0);
  for (BodyIndex index = 0; index < suspicion.size(); ++index) {
    greatest[islands.island_of(index)] = std::max(greatest[islands.island_of(index)], suspicion[index]);
  }
  // The threshold falls faster with each attempt, so a pile with thousands of faults takes only a few.
  const int halvings = attempt.number < 32 ? attempt.number * attempt.number : 1000;
  list_where(s, [&](BodyIndex index) {
    if (!s.bodies.is_awake(index)) return false;
    return solver.bodies.in_contact[index] == BadField ||
           (suspicion[index] > 0 && suspicion[index] >= std::ldexp(greatest[islands.island_of(index)], -halvings));
  });
  forget_forces_where(s, solver.joints, [&](BodyIndex index) { return greatest[islands.island_of(index)] > 0; });
}

}  // namespace

void set_aside_broken_shapes(WorldState& s) {
  if (!s.shapes.has_custom() || s.bodies.awake_count == 0) return;
  const Vec3 direction = trial_direction(s.step_number);
  for (std::uint32_t shape = 0; shape < s.shapes.records().size(); ++shape) {
    const ShapeRecord& record = s.shapes.records()[shape];
    if (s.shapes.entries()[shape].users == 0 ||
        std::ranges::none_of(std::span(record.parts, record.part_count),
                             [&](const Part& part) { return is_broken(part, direction); }))
      continue;
    list_where(s, [&](BodyIndex index) {
      return s.bodies.poses[index].shape == shape && s.bodies.is_enabled(index) && !is_aside(s.bodies, index);
    });
    set_aside_listed(s);
  }
}

void set_aside_culprits(WorldState& s, const FailedAttempt& attempt, Islands& islands, Team& team) {
  try {
    list_culprits(s, attempt, islands, team);
  } catch (...) {
    forget_forces_where(s, attempt.solver.joints, [](BodyIndex) { return true; });
    s.forces.take_back(s.bodies);
    throw;
  }
  s.forces.take_back(s.bodies);
  set_aside_listed(s);
}

void list_held_back(WorldState& s, FastMotions& fast_motions) noexcept {
  const auto is_held = [&](BodyIndex index) { return s.bodies.velocities[index].rest_time == held_back; };
  bool listed = true;
  try {
    list_where(s, is_held);
  } catch (const std::bad_alloc&) {
    listed = false;
  }
  FastMotion* const fast = fast_motions.room.data();
  const auto stays = [&](const FastMotion& fast_motion) {
    return fast_motion.index == none || is_held(fast_motion.index);
  };
  fast_motions.count = static_cast<std::size_t>(std::remove_if(fast, fast + fast_motions.count, stays) - fast);
  for (BodyIndex index = 0; index < s.bodies.size(); ++index) {
    if (!is_held(index)) continue;
    Velocity& velocity = s.bodies.velocities.edit(index);
    velocity.rest_time = 0;
    if (listed) velocity.linear = velocity.angular = {};
  }
}

void set_aside_listed(WorldState& s) noexcept {
  std::ranges::sort(s.set_aside);
  s.set_aside.resize(
      static_cast<std::size_t>(std::unique(s.set_aside.begin(), s.set_aside.end()) - s.set_aside.begin()));
  for (const BodyId body : s.set_aside) {
    const BodyIndex index = s.bodies.slots[body.index].index;
    if (is_aside(s.bodies, index)) continue;
    const std::uint32_t own = s.bodies.poses[index].shape;
    const ShapeId shape = s.shapes.is_hull_of_mesh(own) ? s.shapes.id_of(own) : ShapeId{own};
    BodyEditor editor(s);
    editor.set_motion(body.index, Motion::Static, shape, mass_of(s.bodies, index));
    editor.set_filter(body.index, meets_nothing);
  }
}

}  // namespace scree
