#include "step/set_aside.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include "bodies/soundness.hpp"
#include "shapes/custom_geometry.hpp"
#include "step/body_editor.hpp"

namespace scree {
namespace {

constexpr CollisionFilter meets_nothing{.category = 0, .mask = 0};

bool is_aside(const Bodies& bodies, Row row) {
  return bodies.traits[row].has(Traits::Static) && bodies.filters.of(bodies.poses[row].slot) == meets_nothing;
}

/// Lists the bodies whose rows pass a test. If this throws it has listed none, and otherwise nothing more can fail.
template <class Test>
void list_where(Simulation& s, const Test& test) {
  std::size_t count = s.set_aside.size();
  for (Row row = 0; row < s.bodies.size(); ++row) count += test(row) ? 1 : 0;
  if (count == s.set_aside.size()) return;
  s.set_aside.reserve(count);
  BodyEditor(s).reserve(0, count);
  BodyEditor(s).reserve_for({.filter = meets_nothing}, 0);
  for (Row row = 0; row < s.bodies.size(); ++row) {
    if (test(row)) s.set_aside.push_back(s.bodies.id_of(s.bodies.poses[row].slot));
  }
}

/// Wanders over the sphere from step to step. No component is ever zero.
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
double wildness(const Bodies& bodies, Row row, const StepParameters& step) {
  const auto size = [](const Vec3& v) { return length(vector_cast<double>(v)); };
  const auto oddness = [](double value) { return value > 0 ? std::max(value, 1 / value) : 1; };
  const Velocity& velocity = bodies.velocities[row];
  const Inertia& inertia = bodies.inertias[row];
  const double mobility = size(inertia.inverse_moments);
  const double acceleration = size(step.gravity) * std::abs(inertia.gravity_scale) +
                              size(bodies.loads[row].force) * velocity.inverse_mass +
                              size(bodies.loads[row].torque) * mobility;
  const double speed = 1 + size(velocity.linear) + size(velocity.angular) + acceleration * step.dt;
  const double product = speed * std::max(oddness(velocity.inverse_mass), std::sqrt(oddness(mobility)));
  // A checkpoint can bring a load that is NaN. No comparison would pick its body out, and the step would never end.
  return std::isnan(product) ? std::numeric_limits<double>::infinity() : product;
}

/// How much each spoiled body is to be suspected, and 0 for the other awake ones.
Buffer<double> suspicions(const Simulation& s, const StepParameters& step) {
  Buffer<double> all(s.settings.memory);
  all.assign(s.bodies.awake_count, 0);
  for (Row row = 0; row < all.size(); ++row) {
    if (s.work.solver.bodies.in_contact[row] == Spoiled) all[row] = wildness(s.bodies, row, step);
  }
  for (const JointLink& link : s.work.solver.joints.links) {
    for (const Drive& drive : s.joints.drives[link.joint]) {
      const double pull = double{drive.stiffness} * std::abs(drive.target - drive.start);
      const double driven = 1 + std::max<double>(drive.max_force > 0 ? std::abs(drive.speed) : 0, pull);
      for (const Row row : link.hosts) {
        if (all[row] > 0) all[row] = std::max(all[row], wildness(s.bodies, row, step) * driven);
      }
    }
  }
  return all;
}

void forget_forces(JointStore& joints, const JointLink& link) {
  const std::uint32_t joint = link.joint;
  take_back_solve(link, joints.loads[joint], joints.drives[joint]);
  for (const Slot body : joints.joints[joint].bodies) {
    if (body != none) joints.strains[body] = 0;
  }
}

/// Wipes the forces that the chosen bodies' contacts and joints would start from.
template <class Test>
void forget_forces_where(Simulation& s, const Test& test) {
  for (Row row = 0; row < s.bodies.awake_count; ++row) {
    if (!test(row)) continue;
    // Contacts that another body owns are passed over as they are for a new shape.
    s.bodies.surfaces[row].reshaped_at = s.step_number;
    s.bodies.contacts[row] = {};
    s.bodies.reshaped = true;
  }
  for (const JointLink& link : s.work.solver.joints.links) {
    if (test(link.hosts[0])) forget_forces(s.joints, link);
  }
}

void list_culprits(Simulation& s, const StepParameters& step, int attempt) {
  UnionFind& islands = s.island_scratch.islands;
  islands.reset(s.team, s.bodies.awake_count);
  join_islands(s.contacts.lists(), s.work.solver.joints, islands, s.team);
  const Buffer<double> suspicion = suspicions(s, step);
  Buffer<double> greatest(s.settings.memory);  // by the root of each island
  greatest.assign(suspicion.size(), 0);
  for (Row row = 0; row < suspicion.size(); ++row) {
    greatest[islands.find(row)] = std::max(greatest[islands.find(row)], suspicion[row]);
  }
  // The net widens ever faster, so that a pile with thousands of faults takes a few attempts and not thousands.
  const int halvings = attempt < 32 ? attempt * attempt : 1000;
  list_where(s, [&](Row row) {
    if (!s.bodies.is_awake(row)) return false;
    return s.work.solver.bodies.in_contact[row] == BadKick ||
           (suspicion[row] > 0 && suspicion[row] >= std::ldexp(greatest[islands.find(row)], -halvings));
  });
  forget_forces_where(s, [&](Row row) { return greatest[islands.find(row)] > 0; });
}

}  // namespace

void set_aside_broken_shapes(Simulation& s) {
  if (!s.shapes.has_custom() || s.bodies.awake_count == 0) return;
  const Vec3 direction = trial_direction(s.step_number);
  for (std::uint32_t shape = 0; shape < s.shapes.records().size(); ++shape) {
    const ShapeRecord& record = s.shapes.records()[shape];
    if (s.shapes.entries()[shape].users == 0 ||
        std::ranges::none_of(std::span(record.parts, record.part_count),
                             [&](const Part& part) { return is_broken(part, direction); }))
      continue;
    list_where(s, [&](Row row) { return s.bodies.poses[row].shape == shape && !is_aside(s.bodies, row); });
    set_aside_listed(s);
  }
}

void set_aside_culprits(Simulation& s, const StepParameters& step, int attempt) {
  try {
    list_culprits(s, step, attempt);
  } catch (...) {
    forget_forces_where(s, [](Row) { return true; });
    s.forces.take_back(s.bodies);
    throw;
  }
  s.forces.take_back(s.bodies);
  set_aside_listed(s);
}

void list_held_back(Simulation& s) noexcept {
  const auto is_held = [&](Row row) { return s.bodies.velocities[row].rest_time == held_back; };
  bool listed = true;
  try {
    list_where(s, is_held);
  } catch (const std::bad_alloc&) {
    listed = false;
  }
  Departure* const fast = s.work.departures.room.data();
  const auto stays = [&](const Departure& departure) { return departure.row == none || is_held(departure.row); };
  s.work.departures.count =
      static_cast<std::size_t>(std::remove_if(fast, fast + s.work.departures.count, stays) - fast);
  for (Velocity& velocity : s.bodies.velocities) {
    if (velocity.rest_time != held_back) continue;
    velocity.rest_time = 0;
    if (listed) velocity.linear = velocity.angular = {};
  }
}

void set_aside_listed(Simulation& s) noexcept {
  std::ranges::sort(s.set_aside);
  s.set_aside.resize(
      static_cast<std::size_t>(std::unique(s.set_aside.begin(), s.set_aside.end()) - s.set_aside.begin()));
  for (const BodyId body : s.set_aside) {
    const Row row = s.bodies.slots[body.index].row;
    if (is_aside(s.bodies, row)) continue;
    const std::uint32_t own = s.bodies.poses[row].shape;
    const ShapeId shape = s.shapes.is_hull_of_mesh(own) ? s.shapes.id_of(own) : ShapeId{own};
    BodyEditor editor(s);
    editor.set_motion(body.index, Motion::Static, shape, mass_of(s.bodies, row));
    editor.set_filter(body.index, meets_nothing);
  }
}

}  // namespace scree
