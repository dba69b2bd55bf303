// The bodies on the two sides of a batch.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>

#include "dynamics/solver/contacts/batch_links.hpp"
#include "model/bodies/solver_bodies.hpp"

namespace scree::SCREE_ISA {

/// The inverse of a response, which is zero where locks leave nothing to move.
inline Lanes mass_of(const Lanes& response) {
  return select(response > std::numeric_limits<float>::min(), 1.0F / response, 0.0F);
}

/// The sum of term(i) over a manifold's points.
template <std::size_t Points, class Term>
auto sum_of(const Term& term) {
  if constexpr (Points == 1) {
    return term(0);
  } else if constexpr (Points == 2) {
    return term(0) + term(1);
  } else {
    return (term(0) + term(1)) + (term(2) + term(3));
  }
}

/// The twists of eight bodies.
struct Twists {
  WideVec3 linear;
  Lanes inverse_mass{};
  WideVec3 angular;

  Twists() = default;
  Twists(const Buffer<Twist>& twists, const BodyIndices& bodies) {
    forget_loads();
    const Twist* const records = twists.data();
    const Quad first = gather([&](std::size_t lane) { return &bodies.in(records, lane)->linear; });
    linear = xyz(first);
    inverse_mass = first[3];
    angular = xyz(gather([&](std::size_t lane) { return &bodies.in(records, lane)->angular; }));
  }

  void store(Buffer<Twist>& twists, const BodyIndices& bodies) const {
    scatter_pair([&, first = twists.data()](std::size_t lane) { return bodies.in(first, lane); },
                 quad_of(linear, inverse_mass), quad_of(angular, 0.0F));
  }
};

/// The angular half of a constraint's Jacobian. With `Fixed`, A takes no impulse and its whole speed is a constant.
template <bool Fixed>
struct AngularJacobian {
  std::conditional_t<Fixed, Lanes, WideVec3> a;
  WideVec3 b;

  /// The speed along `other` that a unit impulse along this one gives by turning the bodies.
  [[nodiscard]] Lanes response(const AngularJacobian& other) const {
    if constexpr (Fixed) {
      return dot(b, other.b);
    } else {
      return dot(a, other.a) + dot(b, other.b);
    }
  }
};

/// 0 along each body's locked axes and 1 along the others.
struct Freedom {
  WideVec3 a;
  WideVec3 b;
};

/// Impulses act on B, and the opposite way on A.
template <bool Fixed>
struct BatchBodies {
  Twists a;
  Twists b;
  const Freedom* freedom;  ///< null if nothing is locked

  explicit BatchBodies(const Freedom* locks) : freedom(locks) {}
  BatchBodies(const Buffer<Twist>& twists, const BatchLinks& links, const Freedom* locks = nullptr)
      : a(Fixed ? Twists() : Twists(twists, links.a)), b(twists, links.b), freedom(locks) {}

  /// Loads the sides one at a time, since both do not fit in the registers. Returns the relative speeds along `normal`
  /// at some points.
  template <std::size_t Points>
  std::array<Lanes, Points> load(const Buffer<Twist>& twists, const BatchLinks& links, const Freedom* locks,
                                 const WideVec3& normal, const std::array<AngularJacobian<Fixed>, Points>& jacobians) {
    freedom = locks;
    std::array<Lanes, Points> speeds;
    if constexpr (Fixed) {
      for (std::size_t i = 0; i < Points; ++i) speeds[i] = jacobians[i].a;
    } else {
      a = Twists(twists, links.a);
      for (std::size_t i = 0; i < Points; ++i) speeds[i] = dot(jacobians[i].a, a.angular);
    }
    b = Twists(twists, links.b);
    const Lanes of_centres = dot(normal, linear());
    for (std::size_t i = 0; i < Points; ++i) speeds[i] = of_centres + (dot(jacobians[i].b, b.angular) - speeds[i]);
    forget_loads();
    return speeds;
  }

  void store(Buffer<Twist>& twists, const BatchLinks& links) const {
    if constexpr (!Fixed) a.store(twists, links.a);
    b.store(twists, links.b);
  }

  /// Stores the sides as they would be after `push(impulse)` and turn(sides). Each is worked out by itself, which keeps
  /// it in registers; the compiler drops the work on the other.
  template <class Turn>
  void store_after(const WideVec3& impulse, const Turn& turn, Buffer<Twist>& twists, const BatchLinks& links) const {
    const auto changed = [&](Twists BatchBodies::*side) {
      BatchBodies sides(freedom);
      sides.*side = this->*side;
      sides.push(impulse);
      turn(sides);
      return sides.*side;
    };
    if constexpr (!Fixed) changed(&BatchBodies::a).store(twists, links.a);
    changed(&BatchBodies::b).store(twists, links.b);
  }

  [[nodiscard]] WideVec3 linear() const { return Fixed ? b.linear : b.linear - a.linear; }
  [[nodiscard]] Lanes inverse_mass() const { return Fixed ? b.inverse_mass : a.inverse_mass + b.inverse_mass; }

  /// A's and B's inverse masses along a direction. A trace is left of a locked one, to keep the batch's mass finite.
  [[nodiscard]] std::array<Lanes, 2> inverse_masses(const WideVec3& direction) const {
    if (freedom == nullptr) return {a.inverse_mass, b.inverse_mass};
    const auto share = [&](const WideVec3& free) {
      return max(1.0F - dot(direction, direction - scale(free, direction)), 1e-3F);
    };
    return {a.inverse_mass * share(freedom->a), b.inverse_mass * share(freedom->b)};
  }

  /// The angular part of the relative speed. For displacements, `seconds` is how long a fixed body has been moving.
  [[nodiscard]] Lanes along(const AngularJacobian<Fixed>& jacobian, float seconds = 1) const {
    if constexpr (Fixed) {
      return dot(jacobian.b, b.angular) - jacobian.a * seconds;
    } else {
      return dot(jacobian.b, b.angular) - dot(jacobian.a, a.angular);
    }
  }

  void push(const WideVec3& impulse) {
    if (freedom != nullptr) [[unlikely]] {
      if constexpr (!Fixed) a.linear -= scale(impulse, freedom->a) * a.inverse_mass;
      b.linear += scale(impulse, freedom->b) * b.inverse_mass;
    } else {
      if constexpr (!Fixed) a.linear -= impulse * a.inverse_mass;
      b.linear += impulse * b.inverse_mass;
    }
  }

  /// The part of an impulse's effect on `linear()` that locks prevent.
  [[nodiscard]] WideVec3 held_by_locks(const WideVec3& impulse) const {
    const WideVec3 on_b = (impulse - scale(impulse, freedom->b)) * b.inverse_mass;
    return Fixed ? on_b : on_b + (impulse - scale(impulse, freedom->a)) * a.inverse_mass;
  }

  void turn(const AngularJacobian<Fixed>& jacobian, const Lanes& impulse) {
    if constexpr (!Fixed) a.angular -= jacobian.a * impulse;
    b.angular += jacobian.b * impulse;
  }

  /// The same for a manifold's points. Their torques are summed first, so equal loads on either side cancel exactly.
  template <std::size_t Points>
  void turn(const std::array<AngularJacobian<Fixed>, Points>& jacobians, const std::array<Lanes, Points>& impulses) {
    if constexpr (Points == 1) {
      turn(jacobians[0], impulses[0]);
    } else {
      for (Lanes WideVec3::*axis : {&WideVec3::x, &WideVec3::y, &WideVec3::z}) {
        if constexpr (!Fixed)
          a.angular.*axis -= sum_of<Points>([&](std::size_t i) { return jacobians[i].a.*axis * impulses[i]; });
        b.angular.*axis += sum_of<Points>([&](std::size_t i) { return jacobians[i].b.*axis * impulses[i]; });
      }
    }
  }
};

/// Only the linear half of eight bodies' relative twist.
template <bool Fixed>
WideVec3 relative_linear(const Buffer<Twist>& twists, const BatchLinks& links) {
  if constexpr (Fixed) return xyz(gather(twists, &Twist::linear, links.b));
  const Twist* const first = twists.data();
  return xyz(gather_changes([&](std::size_t lane) { return links.a.in(first, lane); },
                            [&](std::size_t lane) { return links.b.in(first, lane); }));
}

/// Takes a torque in world axes to a body's twist.
struct TorqueMap {
  WideBasis columns;
  Lanes strongest;  ///< the largest inverse moment
  Lanes crowding;   ///< as in `AngularFrame`

  TorqueMap(const SolverBodies& solver, const BodyIndices& bodies) {
    const WideBasis axes = basis_of(xyzw(gather(solver.frames, &AngularFrame::axes, bodies)));
    const Quad second = gather(solver.frames, &AngularFrame::roots, bodies);
    const WideVec3 roots = xyz(second);
    crowding = second[3];
    columns = {axes.x * roots.x, axes.y * roots.y, axes.z * roots.z};
    const Lanes root = max(max(roots.x, roots.y), roots.z);
    strongest = root * root;
  }

  WideVec3 operator()(const WideVec3& torque) const { return unrotate(columns, torque); }
};

}  // namespace scree::SCREE_ISA
