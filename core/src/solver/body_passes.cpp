#include "solver/body_passes.hpp"

#include "bodies/accelerations.hpp"
#include "bodies/soundness.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

static_assert(sizeof(Twist) == sizeof(Lanes));

Lanes read(const Twist& twist) { return Lanes::load(reinterpret_cast<const float*>(&twist)); }
void write(Twist& twist, const Lanes& value) { value.store(reinterpret_cast<float*>(&twist)); }

SCREE_KERNEL void load_batch(const Bodies& bodies, const PerLane<Row>& rows, bool plain, const StepParameters& step,
                             SolverBodies& solver) {
  const Traits joint = joint_traits(bodies, rows);
  const WideInertia inertia = gather_inertia(bodies, rows, joint);
  const WideVec3 roots{sqrt(inertia.inverse_moments.x), sqrt(inertia.inverse_moments.y),
                       sqrt(inertia.inverse_moments.z)};
  const Quad linear = gather(bodies.velocities, &Velocity::linear, rows);
  const WideVec3 spin = unrotate(inertia.axes, xyz(gather(bodies.velocities, &Velocity::angular, rows)));
  const auto scaled = [](const Lanes& rate, const Lanes& root) { return select(root > 0.0F, rate / root, 0.0F); };
  const Quad angular{scaled(spin.x, roots.x), scaled(spin.y, roots.y), scaled(spin.z, roots.z), 0.0F};

  const Lanes h = step.substep;
  WideVec3 angular_kick{0.0F, 0.0F, 0.0F};
  if (joint.has(Traits::Loaded)) {
    angular_kick = scale(roots, unrotate(inertia.axes, xyz(gather(bodies.loads, &Load::torque, rows)))) * h;
  }
  scatter(solver.velocity, &Twist::linear, rows, linear);
  scatter(solver.velocity, &Twist::angular, rows, angular);
  // Its neighbours might slow such a body to a sound speed, but only by taking that speed themselves.
  Mask sound = is_sound_rate(xyz(linear)) & is_sound_rate(spin);
  if (!plain) {
    const WideVec3 kick = gather_acceleration(bodies, rows, joint, step.gravity, linear[3]) * h;
    scatter(solver.kick, &Twist::linear, rows, quad_of(kick, 0.0F));
    scatter(solver.kick, &Twist::angular, rows, quad_of(angular_kick, 0.0F));
    const Lanes kicks = static_cast<float>(step.substeps);
    sound = sound & is_sound_rate(kick * kicks) & is_sound_rate(scale(roots, angular_kick) * kicks);
  }
  for_each_lane(bits(!sound), [&](std::size_t lane) { solver.in_contact[rows[lane]] = Spoiled; });
  scatter(solver.frames, &AngularFrame::axes, rows, quad_of(inertia.axes));
  scatter(solver.frames, &AngularFrame::roots, rows, quad_of(roots, 0.0F));
  for (const Row row : rows) {
    solver.mark[row] = solver.velocity[row];
    solver.travel[row] = {};
  }
}

void prefetch_body(const Bodies& bodies, Row row, const SolverBodies& solver) {
  prefetch(&bodies.poses[row]);
  prefetch(&bodies.velocities[row]);
  prefetch(&bodies.inertias[row]);
  prefetch(&bodies.surfaces[row]);
  prefetch(&solver.velocity[row]);
  prefetch(&solver.mark[row]);
  prefetch(&solver.travel[row]);
  prefetch(&solver.frames[row]);
}

/// What gravity and forces add to each body of a set in one substep.
class Kicks {
 public:
  Kicks(const BodySet& set, const SolverBodies& solver)
      : twists_(set.plain ? &solver.plain_kick : solver.kick.data()), mask_(set.plain ? 0 : none) {}
  Lanes operator[](std::uint32_t body) const { return read(twists_[body & mask_]); }

 private:
  const Twist* twists_;
  std::uint32_t mask_;
};

/// Damping acts on the body's own motion, so it moves the mark too.
void damp(const BodySet& set, SolverBodies& solver) {
  for (const Damper& damper : set.dampers) {
    const Lanes lost = read(solver.mark[damper.body]) * read(damper.lost);
    write(solver.mark[damper.body], read(solver.mark[damper.body]) - lost);
    write(solver.velocity[damper.body], read(solver.velocity[damper.body]) - lost);
  }
}

}  // namespace

void load_bodies(const Bodies& bodies, std::span<const Row> rows, bool plain, const StepParameters& step,
                 SolverBodies& solver) {
  std::size_t fetched = 0;
  for (std::size_t first = 0; first < rows.size(); first += lane_count) {
    const RowRange run(first, rows.size());
    PerLane<Row> batch;
    for (std::size_t lane = 0; lane < lane_count; ++lane) batch[lane] = rows[run[lane]];
    for (; fetched < std::min(first + 3 * lane_count, rows.size()); ++fetched)
      prefetch_body(bodies, rows[fetched], solver);
    load_batch(bodies, batch, plain, step, solver);
  }
}

Damper damper_of(const Load& load, std::uint32_t body, float substep) {
  const auto lost = [&](float damping) { return Vec3{1, 1, 1} * (damping * substep / (1 + damping * substep)); };
  return {{.linear = lost(load.linear_damping), .angular = lost(load.angular_damping)}, body};
}

void accelerate(const BodySet& set, SolverBodies& solver) {
  Twist* const velocities = solver.velocity.data();
  Twist* const marks = solver.mark.data();
  const Kicks kicks(set, solver);
  for (const std::uint32_t body : set.bodies) {
    const Lanes velocity = read(velocities[body]);
    const Lanes impulses = velocity - read(marks[body]);
    const Lanes mark = velocity + kicks[body];
    write(marks[body], mark);
    write(velocities[body], mark + impulses);
  }
  damp(set, solver);
}

// Between the halves, `mark` holds the contact impulses themselves, so that a bounce does not count among them.
void accelerate_first_half(const BodySet& set, SolverBodies& solver) {
  const Kicks kicks(set, solver);
  for (const std::uint32_t body : set.bodies) {
    const Lanes velocity = read(solver.velocity[body]);
    const Lanes impulses = velocity - read(solver.mark[body]);
    write(solver.mark[body], impulses);
    write(solver.velocity[body], velocity + (kicks[body] + impulses) * 0.5F);
  }
}

void accelerate_second_half(const BodySet& set, SolverBodies& solver) {
  const Kicks kicks(set, solver);
  for (const std::uint32_t body : set.bodies) {
    const Lanes impulses = read(solver.mark[body]);
    const Lanes velocity = read(solver.velocity[body]) + (kicks[body] + impulses) * 0.5F;
    write(solver.velocity[body], velocity);
    write(solver.mark[body], velocity - impulses);
  }
  damp(set, solver);
}

void shift_velocities(const BodySet& set, float share, SolverBodies& solver) {
  // A resting body's impulses cancel its kick. Those of a blow are far larger, and say nothing about the next substep.
  const auto steady = [share](const Vec3& kick, const Vec3& impulses) {
    const float size = length(kick + impulses);
    return (kick + impulses) * (size > length(kick) ? share * length(kick) / size : share);
  };
  for (const std::uint32_t body : set.bodies) {
    const Twist& kick = set.plain ? solver.plain_kick : solver.kick[body];
    for (Vec3 Twist::*part : {&Twist::linear, &Twist::angular}) {
      const Vec3 change = steady(kick.*part, solver.velocity[body].*part - solver.mark[body].*part);
      solver.velocity[body].*part += change;
      solver.mark[body].*part += change;
    }
  }
}

void advance(const BodySet& set, float substep, SolverBodies& solver) {
  const Twist* const velocities = solver.velocity.data();
  Twist* const travels = solver.travel.data();
  for (const std::uint32_t body : set.bodies)
    write(travels[body], read(travels[body]) + read(velocities[body]) * substep);
}

bool check_results(const BodySet& set, Row awake_count, SolverBodies& solver) {
  static_assert(sizeof(AngularFrame) == sizeof(Lanes) && offsetof(AngularFrame, roots) == offsetof(Twist, angular));
  constexpr std::uint32_t rates = 0b0111'0111;
  const Mask angular = lanes_where([](std::size_t lane) { return lane >= lane_count / 2; });
  bool all_sound = true;
  for (const std::uint32_t body : set.bodies) {
    if (body >= awake_count) continue;  // a proxy, which ends as its hub does
    const Lanes roots = select(angular, Lanes::load(reinterpret_cast<const float*>(&solver.frames[body])), 1.0F);
    const Lanes size = (abs(read(solver.velocity[body])) + abs(read(solver.travel[body]))) * roots;
    if ((bits(size < unsound_speed) & rates) != rates) [[unlikely]]
      solver.in_contact[body] = Spoiled;
    all_sound &= solver.in_contact[body] < BadKick;
  }
  return all_sound;
}

}  // namespace scree::SCREE_ISA
