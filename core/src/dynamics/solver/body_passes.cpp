#include "dynamics/solver/body_passes.hpp"

#include "model/bodies/accelerations.hpp"
#include "model/bodies/validity.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

static_assert(sizeof(Twist) == sizeof(Lanes));

Lanes read(const Twist& twist) { return Lanes::load(reinterpret_cast<const float*>(&twist)); }
void write(Twist& twist, const Lanes& value) { value.store(reinterpret_cast<float*>(&twist)); }
float greatest_linear(const Lanes& twist) { return std::max({twist[0], twist[1], twist[2]}); }

SCREE_KERNEL void load_batch(const Bodies& bodies, const PerLane<BodyIndex>& indices, bool plain,
                             const StepParameters& step, SolverBodies& solver) {
  const Traits joint = joint_traits(bodies, indices);
  const WideInertia inertia = gather_inertia(bodies, indices, joint);
  const WideVec3 roots{sqrt(inertia.inverse_moments.x), sqrt(inertia.inverse_moments.y),
                       sqrt(inertia.inverse_moments.z)};
  const Quad linear = gather(bodies.velocities, &Velocity::linear, indices);
  WideVec3 spin = xyz(gather(bodies.velocities, &Velocity::angular, indices));
  if (joint.has(Traits::Anisotropic) || joint.any_angular_lock())
    spin = as_if_unit(inertia.axes, spin, unrotate(inertia.axes, spin));
  const auto scaled = [](const Lanes& rate, const Lanes& root) { return select(root > 0.0F, rate / root, 0.0F); };
  const Quad angular{scaled(spin.x, roots.x), scaled(spin.y, roots.y), scaled(spin.z, roots.z), 0.0F};

  const Lanes h = step.substep;
  WideVec3 angular_impulse{0.0F, 0.0F, 0.0F};
  if (joint.has(Traits::Loaded)) {
    angular_impulse = scale(roots, unrotate(inertia.axes, xyz(gather(bodies.loads, &Load::torque, indices)))) * h;
  }
  scatter(solver.velocity, &Twist::linear, indices, linear);
  scatter(solver.velocity, &Twist::angular, indices, angular);
  // A body with an invalid speed is flagged now, before its contacts can pass that speed to its neighbours.
  Mask valid = is_valid_rate(xyz(linear)) & is_valid_rate(spin);
  if (!plain) {
    const WideVec3 external_impulse = gather_acceleration(bodies, indices, joint, step.gravity, linear[3]) * h;
    scatter(solver.external_impulse, &Twist::linear, indices, quad_of(external_impulse, 0.0F));
    scatter(solver.external_impulse, &Twist::angular, indices, quad_of(angular_impulse, 0.0F));
    const Lanes substeps = static_cast<float>(step.substeps);
    valid =
        valid & is_valid_rate(external_impulse * substeps) & is_valid_rate(scale(roots, angular_impulse) * substeps);
  }
  for_each_lane(bits(!valid), [&](std::size_t lane) { solver.in_contact[indices[lane]] = Spoiled; });
  scatter(solver.frames, &AngularFrame::axes, indices, quad_of(inertia.axes));
  scatter(solver.frames, &AngularFrame::roots, indices, quad_of(roots, 0.0F));
  for (const BodyIndex index : indices) {
    solver.free_velocity[index] = solver.velocity[index];
    solver.displacement[index] = {};
  }
}

void prefetch_body(const Bodies& bodies, BodyIndex index, const SolverBodies& solver) {
  prefetch(&bodies.poses[index]);
  prefetch(&bodies.velocities[index]);
  prefetch(&bodies.inertias[index]);
  prefetch(&bodies.surfaces[index]);
  prefetch(&solver.velocity[index]);
  prefetch(&solver.free_velocity[index]);
  prefetch(&solver.displacement[index]);
  prefetch(&solver.frames[index]);
}

/// What gravity and forces add to each body of a set in one substep.
class ExternalImpulses {
 public:
  ExternalImpulses(const BodySet& set, const SolverBodies& solver)
      : twists_(set.plain ? &solver.gravity_impulse : solver.external_impulse.data()), mask_(set.plain ? 0 : none) {}
  Lanes operator[](std::uint32_t body) const { return read(twists_[body & mask_]); }

 private:
  const Twist* twists_;
  std::uint32_t mask_;
};

/// Damping is not a contact impulse, so it changes the free velocity too.
void damp(const BodySet& set, SolverBodies& solver) {
  for (const Damper& damper : set.dampers) {
    const Lanes lost = read(solver.free_velocity[damper.body]) * read(damper.lost);
    write(solver.free_velocity[damper.body], read(solver.free_velocity[damper.body]) - lost);
    write(solver.velocity[damper.body], read(solver.velocity[damper.body]) - lost);
  }
}

}  // namespace

void load_bodies(const Bodies& bodies, std::span<const BodyIndex> indices, bool plain, const StepParameters& step,
                 SolverBodies& solver) {
  std::size_t fetched = 0;
  for (std::size_t first = 0; first < indices.size(); first += lane_count) {
    const LaneRange run(first, indices.size());
    PerLane<BodyIndex> batch;
    for (std::size_t lane = 0; lane < lane_count; ++lane) batch[lane] = indices[run[lane]];
    for (; fetched < std::min(first + 3 * lane_count, indices.size()); ++fetched)
      prefetch_body(bodies, indices[fetched], solver);
    load_batch(bodies, batch, plain, step, solver);
  }
}

Damper damper_of(const Load& load, std::uint32_t body, float substep) {
  const auto lost = [&](float damping) { return Vec3{1, 1, 1} * (damping * substep / (1 + damping * substep)); };
  return {{.linear = lost(load.linear_damping), .angular = lost(load.angular_damping)}, body};
}

float accelerate(const BodySet& set, SolverBodies& solver) {
  Lanes most = 0.0F;
  Twist* const velocities = solver.velocity.data();
  Twist* const free_velocities = solver.free_velocity.data();
  const ExternalImpulses external_impulses(set, solver);
  for (const std::uint32_t body : set.bodies) {
    const Lanes velocity = read(velocities[body]);
    const Lanes impulses = velocity - read(free_velocities[body]);
    // It is rounded as the two halves are, so a bounce elsewhere in the group changes no bit.
    const Lanes half = (external_impulses[body] + impulses) * 0.5F;
    const Lanes next = (velocity + half) + half;
    write(velocities[body], next);
    write(free_velocities[body], next - impulses);
    most = max(abs(half), most);
  }
  damp(set, solver);
  return 2 * greatest_linear(most);
}

// Between the halves, `free_velocity` holds the contact impulses themselves, so that a bounce does not count among
// them.
void accelerate_first_half(const BodySet& set, SolverBodies& solver) {
  const ExternalImpulses external_impulses(set, solver);
  for (const std::uint32_t body : set.bodies) {
    const Lanes velocity = read(solver.velocity[body]);
    const Lanes impulses = velocity - read(solver.free_velocity[body]);
    write(solver.free_velocity[body], impulses);
    write(solver.velocity[body], velocity + (external_impulses[body] + impulses) * 0.5F);
  }
}

float accelerate_second_half(const BodySet& set, SolverBodies& solver) {
  const ExternalImpulses external_impulses(set, solver);
  Lanes most = 0.0F;
  for (const std::uint32_t body : set.bodies) {
    const Lanes impulses = read(solver.free_velocity[body]);
    const Lanes half = (external_impulses[body] + impulses) * 0.5F;
    const Lanes velocity = read(solver.velocity[body]) + half;
    write(solver.velocity[body], velocity);
    write(solver.free_velocity[body], velocity - impulses);
    most = max(abs(half), most);
  }
  damp(set, solver);
  return 2 * greatest_linear(most);
}

void shift_velocities(const BodySet& set, float share, SolverBodies& solver) {
  // A resting body's contact impulses cancel its external impulse. An impact's are far larger and do not predict the
  // next substep, so the sum is clamped.
  const auto steady = [share](const Vec3& external_impulse, const Vec3& impulses) {
    const float size = length(external_impulse + impulses);
    return (external_impulse + impulses) *
           (size > length(external_impulse) ? share * length(external_impulse) / size : share);
  };
  for (const std::uint32_t body : set.bodies) {
    const Twist& external_impulse = set.plain ? solver.gravity_impulse : solver.external_impulse[body];
    for (Vec3 Twist::*part : {&Twist::linear, &Twist::angular}) {
      const Vec3 change =
          steady(external_impulse.*part, solver.velocity[body].*part - solver.free_velocity[body].*part);
      solver.velocity[body].*part += change;
      solver.free_velocity[body].*part += change;
    }
  }
}

void advance(const BodySet& set, float substep, SolverBodies& solver) {
  const Twist* const velocities = solver.velocity.data();
  Twist* const displacements = solver.displacement.data();
  for (const std::uint32_t body : set.bodies)
    write(displacements[body], read(displacements[body]) + read(velocities[body]) * substep);
}

bool check_results(const BodySet& set, BodyIndex awake_count, SolverBodies& solver) {
  static_assert(sizeof(AngularFrame) == sizeof(Lanes) && offsetof(AngularFrame, roots) == offsetof(Twist, angular));
  constexpr std::uint32_t rates = 0b0111'0111;
  const Mask angular = lanes_where([](std::size_t lane) { return lane >= lane_count / 2; });
  bool all_valid = true;
  for (const std::uint32_t body : set.bodies) {
    if (body >= awake_count) continue;  // a proxy has the result of its split body
    const Lanes roots = select(angular, Lanes::load(reinterpret_cast<const float*>(&solver.frames[body])), 1.0F);
    const Lanes size = (abs(read(solver.velocity[body])) + abs(read(solver.displacement[body]))) * roots;
    if ((bits(size < invalid_speed) & rates) != rates) [[unlikely]]
      solver.in_contact[body] = Spoiled;
    all_valid &= solver.in_contact[body] < BadField;
  }
  return all_valid;
}

}  // namespace scree::SCREE_ISA
