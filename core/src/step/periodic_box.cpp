#include "step/periodic_box.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include "dynamics/contacts/rank_boundary.hpp"
#include "model/bodies/images.hpp"
#include "step/body_editor.hpp"
#include "step/box_stress.hpp"

namespace scree {
namespace {

double volume_of_box(const PeriodicBox& box) {
  const Position size = box.max - box.min;
  return size.x * size.y * size.z;
}

/// Pa·s: the stress that a unit strain rate causes within a step, given what it would if the contacts lasted. In shear
/// they last for a strain of about 5%, and beyond that the bed resists only as its solid fraction follows the
/// inertial number.
double impedance_in_shear(double of_contacts, double pressure, double inertial_time, double shear_rate, double dt) {
  const double of_flow = pressure * (3 / shear_rate + 6 * dt) / (shear_rate * inertial_time);
  return std::max(of_contacts / (1 + shear_rate * dt / 0.05), std::min(of_contacts, of_flow));
}

/// Sets the strain rates of the axes that hold a pressure, by proportional and integral control.
///
/// The gains are shares of the most stress that a strain rate can cause within one step, so the loop is stable however
/// stiff the contacts are. Where the step is short, the integral part is the inertia of a box that the pressure
/// accelerates. It leaks over a few inertial times, d √(ρ / P), which damps the box's breathing.
void hold_pressure(PeriodicBox& box, BoxState& state, const BoxTotals& totals, const StepParameters& step) {
  constexpr double proportional_gain = 0.4;
  constexpr double integral_gain = 0.05;
  constexpr double inertial_times_to_leak = 5;
  constexpr double most_inertial_number = 0.01;
  constexpr double most_strain_in_a_step = 0.005;

  const Symmetric3<double> stress = state.stress->total();
  const Position wanted = vector_cast<double>(box.pressure);
  const Position held{wanted.x > 0 ? 1.0 : 0, wanted.y > 0 ? 1.0 : 0, wanted.z > 0 ? 1.0 : 0};
  const double count = dot(held, held);
  Position excess = scale(Position{stress.xx, stress.yy, stress.zz} - wanted, held);
  if (box.isotropic) excess = held * (dot(excess, held) / count);

  // Each grain has some three contacts, each with half its mass, and a third of those lie along an axis.
  const double inertia = totals.inertia / volume_of_box(box);
  const double per_contact = totals.contact_time > 0 ? totals.impedance / totals.contact_time : contact_impedance(step);
  const double pressure = dot(wanted, held) / count;
  const double inertial_time = std::sqrt(inertia / pressure);
  const double shear_rate = std::abs(box.shear_rate);
  double impedance = inertia / 2 * per_contact;
  if (shear_rate > 0 && inertia > 0)
    impedance = impedance_in_shear(impedance, pressure, inertial_time, shear_rate, step.dt);
  const double usual_rate = most_inertial_number / inertial_time + shear_rate / 10;
  const double most =
      std::min(box.max_strain_rate ? *box.max_strain_rate : usual_rate, most_strain_in_a_step / step.dt);
  // A sheared gas has stiff contacts from the start, and so a low gain. It gathers speed until it begins to resist.
  const bool is_loose = shear_rate > 0 && dot(excess, held) / count < -0.875 * pressure;
  const double kept = is_loose ? 1 : 1 / (1 + step.dt / (inertial_times_to_leak * inertial_time));
  for (const std::size_t axis : axes) {
    if (component(held, axis) == 0) continue;
    const double push = impedance > 0 ? component(excess, axis) / impedance : 0;
    double& coasting = component(state.coasting, axis);
    if (component(excess, axis) > pressure) coasting = std::max(coasting, 0.0);  // It has jammed.
    coasting = std::clamp(coasting * kept + integral_gain * push, -most, most);
    component(box.strain_rate, axis) = static_cast<float>(std::clamp(coasting + proportional_gain * push, -most, most));
  }
}

/// A body keeps its velocity relative to the flow, so that a change of the box's rates reaches all of it at once, and
/// not as a wave from its faces.
void follow_flow(Bodies& bodies, BodyIndex index, const PeriodicSpace& before) {
  const Traits traits = bodies.traits[index];
  if (traits.has(Traits::Fixed)) return;
  const Position centre = centre_of_pose(bodies.poses[index]);
  const Vec3 change = vector_cast<float>(bodies.space.flow_at(centre) - before.flow_at(centre));
  if (change != Vec3{}) bodies.velocities.edit(index).linear += scale(change, traits.linear_freedom());
}

void wrap_active_bodies(WorldState& state, const PeriodicSpace* flow_before, Team& team) {
  Bodies& bodies = state.bodies;
  team.for_ranges("wrap bodies", bodies.active_count(), 4096, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) {
      const BodyIndex index = bodies.active_at(i);
      if (flow_before != nullptr) follow_flow(bodies, index, *flow_before);
      if (!is_in_box(bodies, state.shapes, index)) wrap_into_box(bodies, state.shapes, index);
    }
  });
}

/// For a box whose sides have changed. No body may be asleep, and so none changes its index.
void refit_bodies_to_box(WorldState& state) {
  const Bodies& bodies = state.bodies;
  for (BodyIndex index = 0; index < bodies.first_shapeless(); ++index) {
    const Pose& pose = bodies.poses[index];
    if (bodies.traits[index].has(Traits::Wide) == bodies.space.is_wide(pose.bounding_radius) &&
        is_in_box(bodies, state.shapes, index))
      continue;
    BodyEditor editor(state);
    editor.reserve(0, bodies.traits[index].has(Traits::Static) ? 1 : 0);
    editor.refit(pose.slot);
  }
}

}  // namespace

void prepare_box(WorldState& state, float dt) {
  const Bodies& bodies = state.bodies;
  const PeriodicBox& box = bodies.space.box();
  const Vec3 strain = abs(box.strain_rate) * dt;
  if (const float most = std::max({strain.x, strain.y, strain.z}); most > 0.5F) {
    check::fail("dt", "would strain the periodic box by " + check::text_of(most) + " in one step; the most is 0.5",
                ErrorCode::LimitPassed);
  }
  if (bodies.space.is_straining()) {
    const PeriodicBox next = bodies.space.box_after(dt);
    const double side = PeriodicSpace(next).shortest_side();
    const Position size = next.max - next.min;
    bool has_room = side >= 1e-9 && side >= length(next.min) * 1e-9 && length(size) < check::largest / 4;
    for (BodyIndex index = 0; index < bodies.first_shapeless() && has_room; ++index) {
      const Pose& pose = bodies.poses[index];
      const Traits traits = bodies.traits[index];
      const bool is_locked = traits.angular_locked(0) && traits.angular_locked(1) && traits.angular_locked(2);
      has_room = 2.0 * pose.bounding_radius < side || traits.has(Traits::Fixed) || is_locked ||
                 2.0 * state.shapes[pose.shape].shape.properties.bounding_radius < side;
    }
    if (!has_room) {
      check::fail("periodic",
                  "this step would strain the box until its shortest side is " +
                      check::text_of(static_cast<float>(side)) +
                      " m, which does not suit its bodies: each dynamic one must be shorter than that",
                  ErrorCode::LimitPassed);
    }
  }
  if (!state.resting.sleepers().empty()) state.resting.wake_all();
}

void follow_box(WorldState& state, BoxTotals totals, const StepParameters& step, Team& team) {
  PeriodicSpace& space = state.bodies.space;
  PeriodicBox next = space.is_driven() ? space.box_after(step.dt) : space.box();
  state.box.stress.reset();
  state.box.last_dt = step.dt;
  if (step.report_contacts && volume_of_box(next) > 0) {
    totals += sum_motion(state.bodies, step, team);
    if (step.boundary != nullptr) step.boundary->sum_over_ranks(totals);
    state.box.stress = stress_of(totals, volume_of_box(next), step.dt);
  }
  if (next.pressure != Vec3{} && state.box.stress) hold_pressure(next, state.box, totals, step);
  const PeriodicSpace before = std::exchange(space, PeriodicSpace(next));
  wrap_active_bodies(state, before.is_straining() || space.is_straining() ? &before : nullptr, team);
  try {
    if (before.is_straining()) refit_bodies_to_box(state);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // The bodies have moved, so the step must not fail now. The next one tries again.
  }
}

void change_box(WorldState& state, const std::optional<PeriodicBox>& box, Team& team) {
  Bodies& bodies = state.bodies;
  BodyEditor(state).reserve(0, state.resting.statics().size());
  team.run([] {});  // If the threads cannot start, this throws before anything has changed.
  state.resting.wake_all();
  const PeriodicSpace before = std::exchange(bodies.space, box ? PeriodicSpace(*box) : PeriodicSpace());
  const PeriodicBox& old = before.box();
  if (!box || box->pressure != old.pressure || box->isotropic != old.isotropic) state.box.coasting = {};
  if (!box) state.box.stress.reset();
  team.run([&] { wrap_active_bodies(state, &before, team); });
  refit_bodies_to_box(state);
  bodies.changes.note_all();
  ++bodies.edits;
}

}  // namespace scree
