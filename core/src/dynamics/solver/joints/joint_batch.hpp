#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <type_traits>

#include "dynamics/solver/joints/batch_controls.hpp"
#include "dynamics/solver/joints/block.hpp"
#include "dynamics/solver/joints/geometries.hpp"
#include "dynamics/solver/joints/joint_ends.hpp"

namespace scree::SCREE_ISA {

/// Eight joints of one kind. Impulses act on B, the second body, and the opposite way on A.
template <class Geometry, class Response = AnyResponse>
class JointBatch {
 public:
  /// Reads the joints, and subtracts the last step's impulses from the free velocities to warm-start the first substep.
  void prepare(const SolverContext& context) {
    const JointList& list = context.joint_list;
    const auto link = [&](std::size_t lane) -> const JointLink& { return list.links[links_[lane]]; };
    const auto read_end = [&](JointEnd<Response>& end, std::size_t side) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        end.bodies.set(lane, list.source_of(link(lane), side).body);
        end.jointed_bodies.set(lane, link(lane).ends[side].jointed_body);
      }
      end.local_arm = xyz(gather([&](std::size_t lane) { return &link(lane).ends[side]; }));
      end.kept.prepare(end.jointed_bodies, context);
      end.lean = Lanes::generate(
          [&](std::size_t lane) { return list.source_of(link(lane), side).joints > 1 ? 0 : context.step.substep / 2; });
      if constexpr (turns) {
        frames_[side] =
            xyzw(gather([&](std::size_t lane) { return &context.joints.joints[link(lane).joint].frames[side]; }));
      }
    };
    read_end(a_, 0);
    read_end(b_, 1);
    first_offset_ = xyz(gather_differences([&](std::size_t lane) { return &list.source_of(link(lane), 0).centre; },
                                           [&](std::size_t lane) { return &list.source_of(link(lane), 1).centre; }));
    for (std::size_t lane = 0; context.bodies.space.is_on() && lane < lane_count; ++lane) {
      const Position offset = list.source_of(link(lane), 1).centre - list.source_of(link(lane), 0).centre;
      set_lane(first_offset_, lane,
               vector_cast<float>(image_of(context.bodies, context.joints.joints[link(lane).joint]).place(offset)));
    }
    for (std::size_t lane = 0; lane < lane_count; ++lane) links_[lane] = link(lane).joint;

    const float h = context.step.substep;
    unrolled<(count + 3) / 4>([&](auto quad) {
      const Quad forces = gather([&](std::size_t lane) { return &load(context, lane).forces[4 * quad]; });
      for (std::size_t i = 4 * quad; i < std::min(count, 4 * quad + 4); ++i) impulse_[i] = forces[i % 4] * h;
    });
    unrolled<count - rigid>([&](auto i) { axes_.position[rigid + i] = laws_[i].prepare(drive(context, i), h); });
    if constexpr (is_posed) axes_.target = prepare_pose_drives(laws_, links_, context);
    total_ = {};

    place(context);
    Pair free_velocities(*this, context.solver.free_velocity, context);
    factor(free_velocities);
    given_ = free_velocities.apply(about_centres(wrench_of(impulse_)), -1);
    free_velocities.store(*this, context.solver.free_velocity);
  }

  void solve(const SolverContext& context) {
    if constexpr (count > rigid) {
      if (!context.joints.controls.empty()) steer(context);
    }
    Pair bodies(*this, context.solver.velocity, context);
    pass<true>(bodies, impulse_, laws_, context);
  }

  /// A rigid pass from zero impulse. Its result counts in the reported reaction, but not in the warm start.
  void conform(const SolverContext& context) {
    Pair bodies(*this, context.solver.velocity, context);
    Vector impulse;
    impulse.fill(0.0F);
    typename Solver::Laws limits = laws_;
    for (DriveLaw& law : limits) law.has_motor = law.has_spring = false;
    const std::array kept = given_;
    add_to_total(pass<false>(bodies, impulse, limits, context));
    given_ = kept;
  }

  /// Call after the bodies have moved. The next substep, if any, must warm-start along the new axes, so the difference
  /// from the impulses that were applied is subtracted from the free velocities.
  void relax(const SolverContext& context, bool last) {
    for (std::size_t lane = 0; last && lane < lane_count; ++lane) prefetch(&context.joints.loads[links_[lane]]);
    const Wrench given = wrench_of(impulse_);
    place(context);
    Pair bodies(*this, context.solver.velocity, context);
    factor(bodies);
    if (!last) update_warm_start(bodies, given.force, context);
    add_to_total(given);
    add_to_total(pass<false>(bodies, impulse_, laws_, context));
    if (last) store(context);
  }

 private:
  static constexpr std::size_t count = Geometry::count;
  static constexpr std::size_t linear = Geometry::linear;
  static constexpr std::size_t rigid = Geometry::rigid;
  static constexpr bool turns = Geometry::angular != 0;
  static constexpr bool is_posed = std::is_same_v<Geometry, PosedGeometry<Lanes>>;
  using Solver = Block<count, rigid>;
  using Vector = typename Solver::Vector;

  /// An impulse at the anchors, and an angular one.
  struct Wrench {
    WideVec3 force;
    WideVec3 torque;
  };

  /// The same about each body's centre of mass.
  struct Push {
    WideVec3 force;
    WideVec3 torque_a;
    WideVec3 torque_b;
  };

  /// Both bodies, loaded for one pass.
  struct Pair {
    Twists a;
    Twists b;
    Response on_a;
    Response on_b;

    Pair(const JointBatch& batch, const Buffer<Twist>& twists, const SolverContext& context)
        : a(twists, batch.a_.bodies),
          b(twists, batch.b_.bodies),
          on_a(batch.a_.response(context)),
          on_b(batch.b_.response(context)) {}

    /// Returns the changes in the twists' angular parts, with A's negated.
    std::array<WideVec3, 2> apply(const Push& push, float sign) {
      const std::array turns_by{on_a.twist(push.torque_a), on_b.twist(push.torque_b)};
      a.linear -= on_a.allowed(push.force) * (a.inverse_mass * sign);
      b.linear += on_b.allowed(push.force) * (b.inverse_mass * sign);
      a.angular -= turns_by[0] * Lanes(sign);
      b.angular += turns_by[1] * Lanes(sign);
      return turns_by;
    }

    void store(const JointBatch& batch, Buffer<Twist>& twists) const {
      a.store(twists, batch.a_.bodies);
      b.store(twists, batch.b_.bodies);
    }
  };

  [[nodiscard]] JointLoad& load(const SolverContext& context, std::size_t lane) const {
    return context.joints.loads.edit(links_[lane]);
  }

  [[nodiscard]] auto drive(const SolverContext& context, std::size_t i) const {
    return [this, i, &drives = context.joints.drives](std::size_t lane) {
      return &drives.edit(links_[lane])[Geometry::drives[i]];
    };
  }

  SCREE_CALLED_KERNEL void steer(const SolverContext& context) {
    for (std::size_t i = 0; i < count - rigid; ++i)
      steer_servos(laws_[i], links_, Geometry::drives[i], axes_.position[rigid + i], block_.mass(rigid + i), context);
  }

  SCREE_CALLED_KERNEL void place(const SolverContext& context) {
    const WideQuat a = xyzw(a_.jointed_bodies.read(context, &JointedPose::orientation));
    const WideQuat b = xyzw(b_.jointed_bodies.read(context, &JointedPose::orientation));
    const WideVec3 shift = xyz(b_.jointed_bodies.read(context, &JointedPose::shift)) -
                           xyz(a_.jointed_bodies.read(context, &JointedPose::shift));
    a_.arm = rotate(a, a_.local_arm);
    b_.arm = rotate(b, b_.local_arm);
    const WideVec3 gap = (first_offset_ + (b_.arm - a_.arm)) + shift;
    if constexpr (Geometry::carried) a_.arm += gap;
    if constexpr (turns) {
      axes_.place(gap, a * frames_[0], b * frames_[1]);
    } else {
      axes_.place(gap, a, b);
    }
  }

  /// The part of a vector that is along a linear axis.
  [[nodiscard]] Lanes along(std::size_t i, const WideVec3& v) const {
    if constexpr (Geometry::world_axes) {
      return component(v, i);
    } else {
      return dot(axes_.along[i], v);
    }
  }

  SCREE_CALLED_KERNEL void factor(const Pair& bodies) {
    // Axes that are nearly redundant, such as those of a tiny body on a long arm, are kept clear of rounding.
    constexpr float padding = 2e-6F;
    const auto trace = [](const Symmetric3<Lanes>& m) { return m.xx + m.yy + m.zz; };
    const Symmetric3<Lanes> a = bodies.on_a.at_anchor(a_.arm, bodies.a.inverse_mass);
    const Symmetric3<Lanes> b = bodies.on_b.at_anchor(b_.arm, bodies.b.inverse_mass);
    const Symmetric3<Lanes> point{a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
    typename Solver::Matrix k;
    unrolled<linear>([&](auto j) {
      WideVec3 velocity;
      if constexpr (Geometry::world_axes) {
        velocity = std::array<WideVec3, 3>{{{point.xx}, {point.xy, point.yy}, {point.xz, point.yz, point.zz}}}[j];
      } else {
        velocity = point * axes_.along[j];
      }
      unrolled<j + 1>([&](auto i) { k[j][i] = along(i, velocity); });
      k[j][j] += trace(point) * padding;
    });
    if constexpr (turns) {
      unrolled<Geometry::angular>([&](auto j) {
        const WideVec3 spin_a = bodies.on_a.inverse_inertia * axes_.about[j];
        const WideVec3 spin_b = bodies.on_b.inverse_inertia * axes_.about[j];
        const WideVec3 velocity = cross(spin_a, a_.arm) + cross(spin_b, b_.arm);
        unrolled<linear>([&](auto i) { k[linear + j][i] = along(i, velocity); });
        unrolled<j + 1>([&](auto i) { k[linear + j][linear + i] = dot(axes_.about[i], spin_a + spin_b); });
        k[linear + j][linear + j] +=
            (trace(bodies.on_a.inverse_inertia) + trace(bodies.on_b.inverse_inertia)) * padding;
      });
    }
    block_.factor(k, laws_);
  }

  [[nodiscard]] Wrench wrench_of(const Vector& impulse) const {
    Wrench wrench;
    if constexpr (Geometry::world_axes) {
      wrench.force = {impulse[0], impulse[1], impulse[2]};
    } else {
      unrolled<linear>([&](auto i) { wrench.force += axes_.along[i] * impulse[i]; });
    }
    unrolled<Geometry::angular>([&](auto i) { wrench.torque += axes_.about[i] * impulse[linear + i]; });
    return wrench;
  }

  [[nodiscard]] Push about_centres(const Wrench& wrench) const {
    const Push push{wrench.force, cross(a_.arm, wrench.force), cross(b_.arm, wrench.force)};
    return turns ? Push{push.force, push.torque_a + wrench.torque, push.torque_b + wrench.torque} : push;
  }

  /// Returns what it added.
  template <bool Pushes>
  Wrench pass(Pair& bodies, Vector& impulse, typename Solver::Laws& laws, const SolverContext& context) {
    const WideVec3 spin_a = bodies.on_a.spin(bodies.a.angular);
    const WideVec3 spin_b = bodies.on_b.spin(bodies.b.angular);
    const WideVec3 swing_a = cross(spin_a, a_.arm);
    const WideVec3 swing_b = cross(spin_b, b_.arm);
    WideVec3 velocity = (bodies.b.linear - bodies.a.linear) + (swing_b - swing_a);
    // An anchor moves along an arc, so its mean velocity over the coming substep leans towards the centre. Without
    // this, a whirled body would drift outwards until the push matched it. It is not for the links of a chain: there
    // the two passes share the work, which already amounts to the mean, and more would feed the chain's shaking.
    if constexpr (Pushes) velocity += cross(spin_b, swing_b) * b_.lean - cross(spin_a, swing_a) * a_.lean;
    Vector speed;
    unrolled<linear>([&](auto i) { speed[i] = along(i, velocity); });
    unrolled<Geometry::angular>([&](auto i) { speed[linear + i] = dot(axes_.about[i], spin_b - spin_a); });

    if constexpr (Pushes && linear == 1) {
      // A distance also grows by motion across it.
      const Lanes across = max(length_squared(velocity) - speed[0] * speed[0], 0.0F);
      speed[0] += min(across * min(a_.lean, b_.lean) / axes_.position[0], sqrt(across));
    }

    if constexpr (Pushes && is_posed) {
      const WideVec3 error{axes_.position[rigid], axes_.position[rigid + 1], axes_.position[rigid + 2]};
      const Lanes response = (block_.response(rigid) + block_.response(rigid + 1) + block_.response(rigid + 2)) / 3.0F;
      limit_pose_drives(laws, links_, error, spin_b - spin_a, response, context);
    }

    const Vector change = block_.template solve<Pushes>(speed, axes_.position, impulse, laws, context);
    unrolled<count>([&](auto i) { impulse[i] += change[i]; });
    const Wrench wrench = wrench_of(change);
    const std::array turned = bodies.apply(about_centres(wrench), 1);
    given_ = {given_[0] + turned[0], given_[1] + turned[1]};
    bodies.store(*this, context.solver.velocity);
    return wrench;
  }

  void add_to_total(const Wrench& wrench) {
    total_[0] += wrench.force;
    if constexpr (turns) total_[1] += wrench.torque;
  }

  void update_warm_start(const Pair& bodies, const WideVec3& force_before, const SolverContext& context) {
    const Push after = about_centres(wrench_of(impulse_));
    const auto add = [&](Vec3 Twist::*part, const BodyIndices& indices, const WideVec3& change) {
      const Quad free_velocity = gather(context.solver.free_velocity, part, indices);
      scatter(context.solver.free_velocity, part, indices, quad_of(xyz(free_velocity) + change, free_velocity[3]));
    };
    const std::array due{bodies.on_a.twist(after.torque_a), bodies.on_b.twist(after.torque_b)};
    add(&Twist::angular, a_.bodies, due[0] - given_[0]);
    add(&Twist::angular, b_.bodies, given_[1] - due[1]);
    given_ = due;
    if constexpr (!Geometry::world_axes) {
      add(&Twist::linear, a_.bodies, bodies.on_a.allowed(after.force - force_before) * bodies.a.inverse_mass);
      add(&Twist::linear, b_.bodies, bodies.on_b.allowed(force_before - after.force) * bodies.b.inverse_mass);
    }
  }

  void store(const SolverContext& context) const {
    unrolled<(count + 3) / 4>([&](auto quad) {
      Quad forces{0.0F, 0.0F, 0.0F, 0.0F};
      for (std::size_t i = 4 * quad; i < std::min(count, 4 * quad + 4); ++i) forces[i % 4] = impulse_[i] * context.rate;
      scatter([&](std::size_t lane) { return &load(context, lane).forces[4 * quad]; }, forces);
    });
    unrolled<count - rigid>(
        [&](auto i) { laws_[i].store(drive(context, i), axes_.position[rigid + i], context.rate); });

    const auto report = [&](Vec3 JointLoad::*field, const WideVec3& impulse) {
      const auto address = [&](std::size_t lane) { return &(load(context, lane).*field); };
      WideVec3 mean = impulse * Lanes(1 / context.step.dt);
      const Lanes limit = gather(address)[3];
      scatter(address, quad_of(mean, limit));
      if (any(length_squared(mean) > limit * limit)) {
        std::atomic_ref(context.joint_list.any_overloaded).store(true, std::memory_order_relaxed);
      }
      return mean;
    };
    if constexpr (turns) report(&JointLoad::torque, total_[1]);
    const Lanes pull = length(report(&JointLoad::force, total_[0]));
    for (const JointEnd<Response>* end : {&a_, &b_}) {
      Quad shift = end->jointed_bodies.read(context, &JointedPose::shift);
      shift[3] += pull * length(end->arm);
      end->jointed_bodies.write(context, &JointedPose::shift, shift);
    }
  }

  /// In the `JointList` when the batch is laid out, which needs it to be first, and in the `JointStore` once prepared.
  PerLane<std::uint32_t> links_;
  JointEnd<Response> a_;
  JointEnd<Response> b_;
  Geometry axes_;
  Vector impulse_;                 ///< in this substep so far
  std::array<WideVec3, 2> given_;  ///< what that has added to the twists' angular parts, with A's negated
  Solver block_;

  WideVec3 first_offset_;                      ///< between the centres, when the step began
  std::array<WideVec3, turns ? 2 : 1> total_;  ///< the step's impulse and angular impulse
  [[no_unique_address]] std::array<WideQuat, turns ? 2 : 0> frames_;
  [[no_unique_address]] typename Solver::Laws laws_;
};

}  // namespace scree::SCREE_ISA
