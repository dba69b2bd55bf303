// The bodies at one end of eight joints, in world axes.
#pragma once

#include <array>
#include <cstdint>

#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/context.hpp"
#include "model/joints/joint_list.hpp"

namespace scree::SCREE_ISA {

/// A jointed body for each lane.
class JointedIndices {
 public:
  void set(std::size_t lane, std::uint32_t jointed_body) { indices_.set(lane, jointed_body); }

  template <class Field>
  [[nodiscard]] Quad read(const SolverContext& context, Field JointedPose::*field) const {
    return gather(context.joint_list.poses, field, indices_);
  }
  void write(const SolverContext& context, Vec3 JointedPose::*field, const Quad& quad) const {
    scatter(context.joint_list.poses, field, indices_, quad);
  }

  template <class Field>
  [[nodiscard]] Quad read(const SolverContext& context, Field JointedBody::*field, std::size_t quad = 0) const {
    const JointedBody* const jointed_bodies = context.joint_list.jointed_bodies.data();
    return gather([&](std::size_t lane) {
      return reinterpret_cast<const float*>(&(jointed_bodies[indices_[lane]].*field)) + 4 * quad;
    });
  }

 private:
  BodyIndices indices_;
};

/// Any body's response to an impulse. It is read from the jointed bodies in each pass, which is faster than streaming a
/// copy for every joint.
struct AnyResponse {
  struct Kept {
    void prepare(const JointedIndices& /*jointed_bodies*/, const SolverContext& /*context*/) {}
  };

  WideBasis to_spin;
  Lanes moves;
  Symmetric3<Lanes> inverse_inertia;
  WideVec3 freedom;

  AnyResponse(const Kept& /*kept*/, const JointedIndices& jointed_bodies, const SolverContext& context) {
    const Quad x = jointed_bodies.read(context, &JointedBody::to_spin, 0);
    const Quad y = jointed_bodies.read(context, &JointedBody::to_spin, 1);
    const Quad z = jointed_bodies.read(context, &JointedBody::to_spin, 2);
    const Quad products = jointed_bodies.read(context, &JointedBody::products);
    const Quad free = jointed_bodies.read(context, &JointedBody::freedom);
    to_spin = {xyz(x), xyz(y), xyz(z)};
    inverse_inertia = {x[3], y[3], z[3], products[0], products[1], products[2]};
    freedom = xyz(free);
    moves = free[3];
  }

  [[nodiscard]] WideVec3 spin(const WideVec3& twist) const { return rotate(to_spin, twist); }
  [[nodiscard]] WideVec3 twist(const WideVec3& torque) const { return unrotate(to_spin, torque) * moves; }
  [[nodiscard]] WideVec3 allowed(const WideVec3& impulse) const { return scale(impulse, freedom); }

  /// The anchor's velocity for each unit of impulse there. A trace is left of a locked axis, as for contacts.
  [[nodiscard]] Symmetric3<Lanes> at_anchor(const WideVec3& r, const Lanes& inverse_mass) const {
    const Symmetric3<Lanes>& w = inverse_inertia;
    const WideVec3 first{w.xx, w.xy, w.xz};
    const WideVec3 second{w.xy, w.yy, w.yz};
    const WideVec3 third{w.xz, w.yz, w.zz};
    const WideVec3 x = cross(second * r.z - third * r.y, r);
    const WideVec3 y = cross(third * r.x - first * r.z, r);
    const WideVec3 z = cross(first * r.y - second * r.x, r);
    const auto along = [&](const Lanes& free) { return inverse_mass * max(free, 1e-3F); };
    return {x.x + along(freedom.x), y.y + along(freedom.y), z.z + along(freedom.z), x.y, x.z, y.z};
  }
};

/// The same for a body that has no locks and the same inertia every way.
struct RoundResponse {
  struct Kept {
    Lanes to_spin;
    Lanes from_torque;

    void prepare(const JointedIndices& jointed_bodies, const SolverContext& context) {
      to_spin = jointed_bodies.read(context, &JointedBody::to_spin)[0];
      from_torque = to_spin * jointed_bodies.read(context, &JointedBody::freedom)[3];
    }
  };

  const Kept& roots;

  RoundResponse(const Kept& kept, const JointedIndices& /*jointed_bodies*/, const SolverContext& /*context*/)
      : roots(kept) {}

  [[nodiscard]] WideVec3 spin(const WideVec3& twist) const { return twist * roots.to_spin; }
  [[nodiscard]] WideVec3 twist(const WideVec3& torque) const { return torque * roots.from_torque; }
  [[nodiscard]] static WideVec3 allowed(const WideVec3& impulse) { return impulse; }

  [[nodiscard]] Symmetric3<Lanes> at_anchor(const WideVec3& r, const Lanes& inverse_mass) const {
    const WideVec3 s = r * roots.from_torque;
    const WideVec3 squares = scale(s, s);
    return {inverse_mass + (squares.y + squares.z),
            inverse_mass + (squares.x + squares.z),
            inverse_mass + (squares.x + squares.y),
            -s.x * s.y,
            -s.x * s.z,
            -s.y * s.z};
  }
};

/// What a batch keeps of one end.
template <class Response>
struct JointEnd {
  BodyIndices bodies;
  JointedIndices jointed_bodies;
  WideVec3 arm;  ///< from the centre of mass to the anchor
  [[no_unique_address]] typename Response::Kept kept;
  Lanes lean;  ///< half a substep where the anchor's arc is allowed for, and otherwise 0
  WideVec3 local_arm;

  [[nodiscard]] Response response(const SolverContext& context) const { return {kept, jointed_bodies, context}; }
};

}  // namespace scree::SCREE_ISA
