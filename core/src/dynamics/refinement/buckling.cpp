#include "dynamics/refinement/buckling.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/math/algebra.hpp"
#include "dynamics/refinement/demands.hpp"

namespace scree {
namespace {

constexpr float most_load = 0.2F;  ///< as a share of the critical one

/// A cheap bound: whether the body could buckle if its whole load were a column of bodies like it, standing on end.
bool may_buckle(const BucklingTest::Inputs& in, const Bodies& bodies, BodyIndex index) {
  if (in.solver.in_contact[index] == 0 || bodies.traits[index].has(Traits::Ball | Traits::Fixed)) return false;
  const float softening = in.step.longest_substep / in.step.substep;
  const float sag = in.solver.sags[index] * softening * softening;
  const float own_sag = in.step.tolerances.gravity * in.step.longest_substep * in.step.longest_substep;
  const float count = std::max(sag / own_sag, 1.0F);
  const float width = in.shapes.records()[bodies.poses[index].shape].inner_radius;
  return sag * (count + 2) / 3 * count * bodies.poses[index].bounding_radius > 4 * most_load * width * width;
}

bool bears_load(const Contact& contact) { return contact.touches() && contact.compression > 0; }

}  // namespace

class BucklingTest::Sums {
 public:
  Sums(const Inputs& in, const Bodies& bodies) : in_(in), bodies_(bodies), up_(-normalized(in.step.gravity)) {
    across_ = normalized(cross(up_, std::abs(up_.x) < 0.5F ? Vec3{1, 0, 0} : Vec3{0, 0, 1}));
  }

  void add_body(BodyIndex index, Run& run) const {
    const Pose& pose = bodies_.poses[index];
    const double mass = 1 / double{bodies_.velocities[index].inverse_mass};
    const Position velocity = upright(bodies_.velocities[index].linear);
    run.mass += mass;
    run.height += mass * upright(origin_of(index, run) + rotate(pose.orientation, pose.centre)).y;
    run.speed_x += mass * velocity.x;
    run.squared_speed += mass * length_squared(velocity);
    run.speed_z += mass * velocity.z;
    // The load that a joint carries is unknown here, so a jointed stack counts as supported.
    if (in_.joints.size() != 0 && in_.joints.holds(pose.slot)) run.support = endless;
    const ContactRange& range = bodies_.contacts[index];
    for (const Contact& contact : in_.contacts.contacts_in(range)) {
      if (bears_load(contact) && contact.manifold != none)
        add_contact(contact, in_.contacts.manifold_of(contact, range), index, run);
    }
  }

 private:
  [[nodiscard]] Position upright(const Vec3& v) const {
    return {dot(v, across_), dot(v, up_), dot(v, cross(across_, up_))};
  }
  [[nodiscard]] Vec3 origin_of(BodyIndex index, const Run& run) const {
    return vector_cast<float>(bodies_.space.shortest(bodies_.poses[index].origin - bodies_.poses[run.stack].origin));
  }

  void add_contact(const Contact& contact, const Manifold& manifold, BodyIndex owner, Run& run) const {
    std::array<Vec3, 4> points{manifold.first.position};
    std::size_t count = 1;
    float force = contact.normal_force;
    for (std::size_t i = 0; contact.is_wide() && i < 3; ++i) {
      const WideManifold& wide = WideManifold::of(manifold);
      if (wide.others[i].separation >= no_point) continue;
      points[count++] = wide.others[i].position;
      force += wide.forces[i + 1];
    }
    const Quat& orientation = bodies_.poses[contact.a].orientation;
    const double sag = contact.compression * in_.step.steady_substep * in_.step.steady_substep;
    const double strain =
        force * std::abs(dot(rotate(orientation, manifold.normal), up_)) * sag / static_cast<double>(count);
    // A point or a line resists no turning, but what rests on one is not a column either.
    const double width = in_.shapes.records()[bodies_.poses[owner].shape].inner_radius / 2;
    for (const Vec3& point : std::span(points).first(count)) {
      const auto [x, y, z] =
          upright(origin_of(contact.b, run) + rotate(orientation, point - manifold.normal * manifold.radius));
      run.strain += strain;
      run.x += strain * x;
      run.z += strain * z;
      run.xx += strain * (x * x + width * width);
      run.xz += strain * x * z;
      run.zz += strain * (z * z + width * width);
      run.lowest = std::min(run.lowest, y);
      if (contact.has(Contact::Fixed)) run.support = std::max(run.support, y);
    }
  }

  const Inputs& in_;
  const Bodies& bodies_;
  Vec3 up_;
  Vec3 across_;
};

void BucklingTest::Run::add(const Run& other) {
  for (double Run::*sum : {&Run::strain, &Run::x, &Run::z, &Run::xx, &Run::xz, &Run::zz, &Run::mass, &Run::height,
                           &Run::speed_x, &Run::speed_z, &Run::squared_speed})
    this->*sum += other.*sum;
  support = std::max(support, other.support);
  lowest = std::min(lowest, other.lowest);
}

/// Returns false if no stack can be slender.
bool BucklingTest::find_stacks(const Inputs& in, const Bodies& bodies, Team& team) {
  const auto for_each_suspect = [&](const auto& visit) {
    team.for_bodies("find stacks", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
      for (BodyIndex index = begin; index < end; ++index) {
        if (may_buckle(in, bodies, index)) visit(index);
      }
    });
  };
  std::atomic<bool> any{false};
  for_each_suspect([&](BodyIndex) { any.store(true, std::memory_order_relaxed); });
  if (!any) return false;
  stacks_.reset(team, bodies.awake_count);
  team.for_each("join stacks", in.contacts.lists().size(), [&](std::size_t tile, std::size_t) {
    for (const Contact& contact : in.contacts.lists()[tile].contacts) {
      if (bears_load(contact) && !contact.has(Contact::Fixed)) stacks_.unite(contact.a, contact.b);
    }
  });
  excesses_ = arena_.allocate_large<float>(bodies.awake_count);
  std::ranges::fill(excesses_, 0.0F);
  for_each_suspect(
      [&](BodyIndex index) { std::atomic_ref(excesses_[stacks_.find(index)]).store(1, std::memory_order_relaxed); });
  return true;
}

/// Computes the partial sums, and sorts them by stack in an order that does not depend on the threads.
void BucklingTest::add_up(const Inputs& in, const Bodies& bodies, Team& team) {
  const Tiling tiles = bodies.tiles();
  // Calls visit(body index, its stack, whether it starts a run).
  const auto for_each_member = [&](std::size_t tile, const auto& visit) {
    BodyIndex last = none;
    for (BodyIndex index = tiles.begin(static_cast<std::uint32_t>(tile));
         index < tiles.end(static_cast<std::uint32_t>(tile)); ++index) {
      const BodyIndex stack = stacks_.find(index);
      if (excesses_[stack] != 0) visit(index, stack, std::exchange(last, stack) != stack);
    }
  };
  first_runs_.assign(tiles.count() + 1, 0);
  team.for_each("count stacks", tiles.count(), [&](std::size_t tile, std::size_t) {
    for_each_member(tile, [&](BodyIndex, BodyIndex, bool starts) { first_runs_[tile + 1] += starts ? 1 : 0; });
  });
  std::partial_sum(first_runs_.begin(), first_runs_.end(), first_runs_.begin());
  runs_ = arena_.allocate_large<Run>(first_runs_.back());
  const Sums sums(in, bodies);
  team.for_each("weigh stacks", tiles.count(), [&](std::size_t tile, std::size_t) {
    std::uint32_t next = first_runs_[tile];
    for_each_member(tile, [&](BodyIndex index, BodyIndex stack, bool starts) {
      if (starts) runs_[next++] = {.stack = stack, .first = index};
      sums.add_body(index, runs_[next - 1]);
    });
  });
  std::ranges::sort(runs_, {}, [](const Run& run) { return std::tie(run.stack, run.first); });
}

float BucklingTest::excess_of(const Run& stack, const StepParameters& step) {
  const double height = stack.height / stack.mass - std::max(stack.support, stack.lowest);
  if (!(height > 0 && stack.strain > 0)) return 0;
  const auto spread = [&](double product, double first, double second) {
    return (product - first * second / stack.strain) / stack.strain;
  };
  const double xx = spread(stack.xx, stack.x, stack.x);
  const double xz = spread(stack.xz, stack.x, stack.z);
  const double zz = spread(stack.zz, stack.z, stack.z);
  const double least_spread = (xx + zz) / 2 - std::sqrt((xx - zz) * (xx - zz) / 4 + xz * xz);
  const double gravity = step.tolerances.gravity;
  // In a stack that is wide or moving fast, the contact forces come from impacts and not from weight.
  const bool is_standing = stack.squared_speed / stack.mass < gravity * height / 256;
  if (!(least_spread > 0 && height * height > 64 * least_spread && is_standing)) return 0;
  if (step.substep == step.longest_substep) {
    // In perfect balance it stands at any stiffness. So it is left alone until it sways, by a thousandth of its width.
    const double u = stack.speed_x / stack.mass;
    const double w = stack.speed_z / stack.mass;
    if (!((zz * u * u - 2 * xz * u * w + xx * w * w) * height / gravity > 1e-6 * (xx * zz - xz * xz))) return 0;
  }
  const double settlement = stack.strain / (stack.mass * gravity);
  return static_cast<float>(settlement * height / least_spread) / most_load;
}

bool BucklingTest::run(const Inputs& in, Bodies& bodies, Team& team) {
  // A stack that is not refined already takes a second or more to fall.
  constexpr std::uint32_t steps_between_tests = 16;
  const StepParameters& step = in.step;
  const bool is_due = step.dt < step.longest_dt ? step.start == 0 : step.number % steps_between_tests == 0;
  if (!is_due || step.tolerances.gravity == 0) return false;
  const Arena::Scope scope(arena_);
  if (!find_stacks(in, bodies, team)) return false;
  add_up(in, bodies, team);
  for (std::size_t i = 0; i < runs_.size();) {
    Run whole = runs_[i];
    for (++i; i < runs_.size() && runs_[i].stack == whole.stack; ++i) whole.add(runs_[i]);
    excesses_[whole.stack] = excess_of(whole, step);
  }
  const DemandLimits limits(step);
  std::atomic<bool> in_excess{false};
  team.for_bodies("stiffen stacks", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    for (BodyIndex index = begin; index < end; ++index) {
      const float sag = limits.lifted(excesses_[stacks_.find(index)] * step.accuracy / (step.substep * step.substep));
      if (!limits.is_worth_keeping(sag, 0.0F)) continue;
      std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
      if (limits.raise(bodies.demands.edit(index), sag, 0)) in_excess.store(true, std::memory_order_relaxed);
    }
  });
  return in_excess;
}

}  // namespace scree
