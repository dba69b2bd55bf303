#include "dynamics/refinement/demands.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/math/algebra.hpp"

namespace scree {
namespace {

constexpr float most_turn = 0.2F;         ///< rad, between two collision detections
constexpr float most_joint_turn = 0.15F;  ///< rad, in a substep
constexpr float least_rocking = 1e-4F;    ///< rad, in the full step
constexpr float overload_ratio = 64;      ///< of masses
constexpr float greatest_demand = 1e17F;  ///< within what a checkpoint accepts

bool is_centred(Traits traits) { return !traits.has(Traits::OffCentre | Traits::Placed); }

bool is_cylinder(const Part& part) { return part.kind == PartKind::Curved && part.curve == Curve::Cylinder; }

class DemandMeter {
 public:
  DemandMeter(const ShapeTable& shapes, const JointStore& joints, const SolverState& solver, const StepParameters& step,
              Bodies& bodies)
      : shapes_(shapes),
        joints_(joints),
        articulations_(solver.joints.articulations),
        solver_(solver.bodies),
        step_(step),
        bodies_(bodies) {}

  /// Returns whether the body's demand is in excess.
  [[nodiscard]] bool measure(BodyIndex index, float sag) const {
    const float lasting_sag = sag > 0 ? sag - jolt(index) * step_.dt : 0;
    Demand found{.sag = lasting_sag / (2 * shape_of(index).inner_radius * step_.substep * step_.substep)};
    const bool is_jointed = articulations_.holds(index);
    if (is_in_crowd(index)) {
      found.sag /= 8;
    } else if (is_jointed || !bodies_.traits[index].has(Traits::Ball)) {
      const float turn = effective_turn(index, principal_turn(index), is_jointed) / step_.dt;
      if (sag >= 0) found.turn = turn;
      // A joint must not deflect a bullet by more than its bounding radius from the path that collision detection
      // assumed.
      if (is_jointed && (sag >= 0 || bodies_.traits[index].has(Traits::Bullet)))
        found.turn =
            std::max(found.turn, (sag >= 0 ? 1 : most_turn) * jolt(index) / bodies_.poses[index].bounding_radius);
      // A joint's error grows with the square of the substep, as a sag does.
      if (is_jointed)
        found.sag = std::max({found.sag, step_.accuracy * turn * turn / (most_joint_turn * most_joint_turn),
                              articulations_.of(index).gap / (step_.substep * step_.substep)});
    }
    return raise_demand(found, index, step_, bodies_);
  }

  /// A contact's Jacobians are from the start of the step, so its force lags. Where a curved surface holds a body in
  /// stable equilibrium, the lag would amplify its rocking, and a turntable would push its rider outwards. Returns
  /// whether this contact needs a shorter step for that reason.
  [[nodiscard]] bool note_rocking(const Contact& contact) const {
    if (!(contact.normal_force > 0) || contact.has(Contact::Refined)) return false;
    const bool is_on_curve = (contact.kind == ContactKind::OnePoint || contact.kind == ContactKind::TwoPoints) &&
                             (shape_of(contact.a).has_curve || shape_of(contact.b).has_curve);
    if (!is_on_curve && !contact.has(Contact::Fixed)) return false;
    bool rocks = false;
    for (const auto& [index, other] : {std::pair(contact.a, contact.b), std::pair(contact.b, contact.a)}) {
      if (bodies_.traits[index].has(Traits::Fixed) || is_in_crowd(index)) continue;
      const bool rides = bodies_.traits[other].has(Traits::Kinematic) && bodies_.velocities[other].angular != Vec3{};
      if (!(rides || (is_on_curve && may_rock(index, other, contact))) || !is_turning(index) || !is_supported(index))
        continue;
      std::atomic_ref(bodies_.demands[index].rocking).store(1, std::memory_order_relaxed);
      std::atomic_ref(bodies_.any_demand).store(true, std::memory_order_relaxed);
      rocks = step_.substeps > 1;
    }
    return rocks;
  }

  /// One body that goes past another turns the line between them, as if it had turned itself. Two balls are exempt,
  /// since their contact is worked out for the moment at which they meet. Returns as `measure` does.
  [[nodiscard]] bool note_passing(const Contact& contact) const {
    if (!contact.touches() || contact.kind == ContactKind::Balls ||
        contact.has(Contact::Fixed | Contact::Refined | Contact::LeftToCast))
      return false;
    const Vec3 velocity = bodies_.velocities[contact.b].linear - bodies_.velocities[contact.a].linear;
    const float radii = bodies_.poses[contact.a].bounding_radius + bodies_.poses[contact.b].bounding_radius;
    const float least = radii * most_turn / step_.dt;
    if (!(length_squared(velocity) > least * least)) return false;
    if (is_in_crowd(contact.a) || is_in_crowd(contact.b)) return false;
    raise_to(bodies_.demands[std::min(contact.a, contact.b)].turn, std::min(length(velocity) / radii, greatest_demand));
    std::atomic_ref(bodies_.any_demand).store(true, std::memory_order_relaxed);
    return true;
  }

  /// Continuous collision ignores a bullet's joints. So a jointed bullet is refined, and the solver takes its impacts.
  [[nodiscard]] bool note_jointed_bullet(const Contact& contact) const {
    if (!contact.has(Contact::LeftToCast) || contact.has(Contact::Refined)) return false;
    bool found = false;
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (!bodies_.traits[index].has(Traits::Bullet) || !joints_.holds(bodies_.poses[index].slot)) continue;
      std::atomic_ref(bodies_.demands[index].rocking).store(1, std::memory_order_relaxed);
      std::atomic_ref(bodies_.any_demand).store(true, std::memory_order_relaxed);
      found = true;
    }
    return found;
  }

  /// A light body hardly slows a far heavier one at first, so its sag shows only once the heavy one has gathered speed.
  /// This predicts the sag from the weight. Returns as `measure` does.
  [[nodiscard]] bool note_overload(const Contact& contact) const {
    if (!(contact.compression > 0) || contact.has(Contact::Fixed | Contact::Refined | Contact::OnBoundary))
      return false;
    const auto inverse_mass = [&](BodyIndex index) { return bodies_.velocities[index].inverse_mass; };
    const auto [heavy, light] =
        std::minmax(contact.a, contact.b, [&](BodyIndex a, BodyIndex b) { return inverse_mass(a) < inverse_mass(b); });
    if (inverse_mass(light) < overload_ratio * inverse_mass(heavy) || !is_sinking(heavy) || !is_supported(light))
      return false;
    const float thickness = 2 * shape_of(light).inner_radius;
    const float sag =
        std::min(step_.tolerances.gravity * inverse_mass(light) / inverse_mass(heavy) / thickness, greatest_demand);
    raise_to(bodies_.demands[light].sag, sag);
    std::atomic_ref(bodies_.any_demand).store(true, std::memory_order_relaxed);
    return Excess({.sag = sag}, step_).any();
  }

  /// A bounce that reverses a spin hides the turn that came before it. And no loss covers its error in energy, so the
  /// host's own step is allowed only half the usual turn. Returns as `measure` does.
  [[nodiscard]] bool note_bounce(const Contact& contact) const {
    if (!contact.touches() || !contact.has(Contact::Bouncy) || contact.has(Contact::Refined | Contact::OnBoundary))
      return false;
    bool excess = false;
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (bodies_.traits[index].has(Traits::Fixed | Traits::Ball) || solver_.in_contact[index] == 0 ||
          is_in_crowd(index))
        continue;
      const Vec3 first_spin = unrotate(solver_.frames[index].axes, bodies_.velocities[index].angular);
      const float rate = effective_turn(index, first_spin, articulations_.holds(index));
      const float turn = std::max(rate, std::min(2 * rate, 1.5F * most_turn / step_.longest_dt));
      if (!Excess({.turn = turn}, step_).any()) continue;
      raise_to(bodies_.demands[index].turn, std::min(turn, greatest_demand));
      std::atomic_ref(bodies_.any_demand).store(true, std::memory_order_relaxed);
      excess = true;
    }
    return excess;
  }

  /// Whether a body could be the cause of rocking or passing.
  [[nodiscard]] bool is_lively(BodyIndex index) const {
    const float least = bodies_.poses[index].bounding_radius * most_turn / step_.dt;
    return length_squared(bodies_.velocities[index].linear) > least * least ||
           (!bodies_.traits[index].has(Traits::Ball) && is_turning(index));
  }

  /// Whether it presses on something, and yet falls almost freely.
  [[nodiscard]] bool is_sinking(BodyIndex index) const {
    const Vec3 change = solver_.velocity[index].linear - bodies_.velocities[index].linear;
    return solver_.sags[index] > 0 && 2 * dot(change, step_.gravity) > length_squared(step_.gravity) * step_.dt;
  }

 private:
  /// Whether its joints are iterated, as in a crowd of figures or a mesh. Those lose more energy than a long step
  /// makes, and are too many to refine for anything but a gross sag.
  [[nodiscard]] bool is_in_crowd(BodyIndex index) const {
    return joints_.size() != 0 && !articulations_.holds(index) && joints_.holds(bodies_.poses[index].slot);
  }

  /// m/s: how much more the body's velocity has changed than gravity would explain. It tells a passing impact from a
  /// lasting load.
  [[nodiscard]] float jolt(BodyIndex index) const {
    const float change = length(solver_.velocity[index].linear - bodies_.velocities[index].linear);
    return std::max(change - 2 * step_.tolerances.gravity * step_.dt, 0.0F);
  }

  /// Whether it is neither falling nor being struck.
  [[nodiscard]] bool is_supported(BodyIndex index) const {
    const Vec3 change = solver_.velocity[index].linear - bodies_.velocities[index].linear;
    return jolt(index) == 0 && 2 * std::abs(dot(change, step_.gravity)) <= length_squared(step_.gravity) * step_.dt;
  }

  [[nodiscard]] bool is_turning(BodyIndex index) const {
    const float least = least_rocking * step_.dt / step_.longest_dt;
    return solver_.in_contact[index] != 0 && length_squared(principal_turn(index)) > least * least;
  }

  [[nodiscard]] const ShapeRecord& shape_of(BodyIndex index) const {
    return shapes_.records()[bodies_.poses[index].shape];
  }

  [[nodiscard]] Vec3 principal_turn(BodyIndex index) const {
    return scale(solver_.frames[index].roots, solver_.displacement[index].angular);
  }

  /// A solid of revolution presents the same surface however it spins about its axis. That spin matters only through
  /// the gyroscopic torque, which is weaker for a more slender body.
  [[nodiscard]] float effective_turn(BodyIndex index, const Vec3& principal, bool is_jointed) const {
    const Traits traits = bodies_.traits[index];
    if (!is_centred(traits) || !(traits.kind == PartKind::Capsule || is_cylinder(shape_of(index).parts[0])))
      return length(principal);
    const Vec3 turn = unrotate(bodies_.poses[index].orientation, rotate(solver_.frames[index].axes, principal));
    const Vec3& roots = solver_.frames[index].roots;
    const auto [least, most] = std::minmax({roots.x, roots.y, roots.z});
    const float stoutness = least > 0 ? std::min(2 * least * least / (most * most), 1.0F) : 1;
    return length(Vec3{turn.x, turn.y * (is_jointed ? 0.25F : stoutness / 8), turn.z});
  }

  /// A centred sphere is in neutral balance on anything, and so is a centred capsule or lying cylinder on the flat.
  [[nodiscard]] bool may_rock(BodyIndex index, BodyIndex other, const Contact& contact) const {
    const Traits traits = bodies_.traits[index];
    if (!is_centred(traits)) return true;
    if (traits.kind == PartKind::Sphere) return false;
    const bool is_roller = traits.kind == PartKind::Capsule ||
                           (is_cylinder(shape_of(index).parts[0]) && contact.kind == ContactKind::TwoPoints);
    return !is_roller || (shape_of(other).has_curve && bodies_.traits[other].has(Traits::Fixed));
  }

  const ShapeTable& shapes_;
  const JointStore& joints_;
  const Articulations& articulations_;
  const SolverBodies& solver_;
  const StepParameters& step_;
  Bodies& bodies_;
};

}  // namespace

Excess::Excess(const Demand& demand, const StepParameters& step)
    : sag(demand.sag * step.substep * step.substep / step.accuracy),
      turn(demand.turn * step.dt / most_turn),
      rocks(demand.rocking > 0 && step.substeps > 1) {}

void raise_to(float& shared, float value) {
  const std::atomic_ref most(shared);
  for (float seen = most.load(std::memory_order_relaxed); seen < value;) {
    if (most.compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
  }
}

bool raise_demand(Demand found, BodyIndex index, const StepParameters& step, Bodies& bodies) {
  // Hysteresis: a change of stiffness disturbs a stack, so it returns to a softer level only when the sag is well
  // within that level's limit.
  if (step.substep < step.longest_substep)
    found.sag = std::max(found.sag, std::min(2.5F * found.sag, step.accuracy / (2 * step.substep * step.substep)));
  // A demand that the unrefined step easily meets is not stored.
  if (!(found.sag * step.longest_substep * step.longest_substep > step.accuracy / 2) &&
      !(found.turn * step.longest_dt > most_turn / 2))
    return false;
  Demand& demand = bodies.demands[index];
  demand.sag = std::min(std::max(demand.sag, found.sag), greatest_demand);
  demand.turn = std::min(std::max(demand.turn, found.turn), greatest_demand);
  std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
  return Excess(demand, step).any();
}

void fade_demands(const ShapeTable& shapes, const StepParameters& step, Bodies& bodies, bool reordered, Team& team) {
  // A body that has woken brings the demand that it fell asleep with.
  if (!bodies.any_demand && !reordered) return;
  bodies.any_demand = false;
  team.for_ranges("fade demands", bodies.awake_count, 8192, [&](std::size_t begin, std::size_t end, std::size_t) {
    bool any = false;
    for (std::size_t index = begin; index < end; ++index) {
      Demand& demand = bodies.demands[index];
      if (demand == Demand{}) continue;
      // A heavy load oscillates slowly, so its demand must fade slowly, or the contacts would soften between bounces.
      const float thickness = 2 * shapes.records()[bodies.poses[index].shape].inner_radius;
      // In a body that tumbles, it is an impact.
      const bool is_upright = length_squared(bodies.velocities[index].angular) * step.dt * step.dt < 1e-5F;
      const bool is_overloaded = demand.sag * thickness > overload_ratio * step.tolerances.gravity &&
                                 step.tolerances.gravity > 0 && is_upright;
      demand = {demand.sag * (is_overloaded ? 0.96F : 0.75F), demand.turn * 0.75F,
                std::max(demand.rocking - 0.125F, 0.0F)};
      any = true;
    }
    if (any) std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
  });
}

bool measure_demands(const ShapeTable& shapes, const ContactStore& contacts, const JointStore& joints,
                     const SolverState& solver, const Verdicts& verdicts, const StepParameters& step, Bodies& bodies,
                     Team& team) {
  const DemandMeter meter(shapes, joints, solver, step, bodies);
  const Tiling tiles = bodies.tiles();
  std::atomic<bool> in_excess{false};
  std::atomic<bool> any_lively{false};
  float most_inverse_mass = 0;
  float most_sinking_mass = 0;
  team.for_each("measure demands", tiles.count(), [&](std::size_t block, std::size_t) {
    const auto tile = static_cast<std::uint32_t>(block);
    bool excess = false;
    bool lively = false;
    float lightest = 0;
    float heaviest_sinking = unlimited;  // both are inverse masses
    for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile); ++index) {
      if (solver.bodies.in_contact[index] == 0 || bodies.traits[index].has(Traits::Fixed) || verdicts.refines(index))
        continue;
      excess |= meter.measure(index, solver.bodies.sags[index]);
      lively = lively || meter.is_lively(index);
      const float inverse_mass = bodies.velocities[index].inverse_mass;
      lightest = std::max(lightest, inverse_mass);
      if (inverse_mass < heaviest_sinking && meter.is_sinking(index)) heaviest_sinking = inverse_mass;
    }
    raise_to(most_inverse_mass, lightest);
    raise_to(most_sinking_mass, 1 / heaviest_sinking);
    if (excess) in_excess.store(true, std::memory_order_relaxed);
    if (lively) any_lively.store(true, std::memory_order_relaxed);
  });
  for (const Proxy& proxy : solver.pieces) {
    if (meter.measure(proxy.split_body, solver.bodies.sags[proxy.body])) in_excess = true;
  }
  // A ghost is in no island of the solver's, so the loop above has skipped it.
  if (step.boundary != nullptr && std::ranges::any_of(step.boundary->links, [&](const Link& link) {
        return meter.is_lively(link.contact->a) || meter.is_lively(link.contact->b);
      }))
    any_lively = true;
  if (!any_lively && most_sinking_mass * most_inverse_mass < overload_ratio / 2) return in_excess;
  team.for_each("measure contacts", tiles.count(), [&](std::size_t tile, std::size_t) {
    bool excess = false;
    for (const Contact& contact : contacts.lists()[tile].contacts) {
      excess |= meter.note_rocking(contact);
      excess |= meter.note_passing(contact);
      excess |= meter.note_overload(contact);
      excess |= meter.note_bounce(contact);
      excess |= meter.note_jointed_bullet(contact);
    }
    if (excess) in_excess.store(true, std::memory_order_relaxed);
  });
  return in_excess;
}

}  // namespace scree
