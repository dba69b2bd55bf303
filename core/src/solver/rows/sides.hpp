// The bodies on the two sides of a row. A row holds eight constraints that share no body.
#pragma once

#include <cstdint>
#include <type_traits>

#include "bodies/body_lanes.hpp"
#include "contacts/contact.hpp"
#include "solver/solver_bodies.hpp"

namespace scree::SCREE_ISA {

/// Which solver bodies and contacts a row's lanes stand for. Spare lanes repeat the first, and write what it writes.
/// Against a static or kinematic body, the dynamic one is `b` whichever it is in the contact, and `a` is unused.
struct Links {
  PerLane<std::uint32_t> a;
  PerLane<std::uint32_t> b;
  PerLane<Contact*> contacts;

  [[nodiscard]] PerLane<Row> rows(Row Contact::*side) const {
    PerLane<Row> result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) result[lane] = contacts[lane]->*side;
    return result;
  }

  [[nodiscard]] Quad read(Vec3 Contact::*field) const {
    return gather([&](std::size_t lane) { return &(contacts[lane]->*field); });
  }

  void write(Vec3 Contact::*field, const Quad& quad) const {
    scatter([&](std::size_t lane) { return &(contacts[lane]->*field); }, quad);
  }
};

/// The twists of eight bodies.
struct Twists {
  WideVec3 linear;
  Lanes inverse_mass{};
  WideVec3 angular;

  Twists() = default;
  Twists(const Buffer<Twist>& twists, const PerLane<std::uint32_t>& bodies) {
    const Quad first = gather(twists, &Twist::linear, bodies);
    linear = xyz(first);
    inverse_mass = first[3];
    angular = xyz(gather(twists, &Twist::angular, bodies));
  }

  void store(Buffer<Twist>& twists, const PerLane<std::uint32_t>& bodies) const {
    scatter(twists, &Twist::linear, bodies, quad_of(linear, inverse_mass));
    scatter(twists, &Twist::angular, bodies, quad_of(angular, 0.0F));
  }
};

/// The angular half of a constraint's Jacobian. With `Fixed`, A takes no impulse and its whole speed is a constant.
template <bool Fixed>
struct Lever {
  std::conditional_t<Fixed, Lanes, WideVec3> a;
  WideVec3 b;

  /// The speed along `other` that a unit impulse along this one gives by turning the bodies.
  [[nodiscard]] Lanes response(const Lever& other) const {
    if constexpr (Fixed) {
      return dot(b, other.b);
    } else {
      return dot(a, other.a) + dot(b, other.b);
    }
  }
};

/// Impulses act on B, and the opposite way on A.
template <bool Fixed>
struct Sides {
  Twists a;
  Twists b;

  Sides(const Buffer<Twist>& twists, const Links& links) : b(twists, links.b) {
    if constexpr (!Fixed) a = Twists(twists, links.a);
  }

  void store(Buffer<Twist>& twists, const Links& links) const {
    if constexpr (!Fixed) a.store(twists, links.a);
    b.store(twists, links.b);
  }

  [[nodiscard]] WideVec3 linear() const { return Fixed ? b.linear : b.linear - a.linear; }
  [[nodiscard]] Lanes inverse_mass() const { return Fixed ? b.inverse_mass : a.inverse_mass + b.inverse_mass; }

  /// A lever's share of the relative speed. For displacements, `seconds` is how long a fixed body has been moving.
  [[nodiscard]] Lanes along(const Lever<Fixed>& lever, float seconds = 1) const {
    if constexpr (Fixed) {
      return dot(lever.b, b.angular) - lever.a * seconds;
    } else {
      return dot(lever.b, b.angular) - dot(lever.a, a.angular);
    }
  }

  void push(const WideVec3& impulse) {
    if constexpr (!Fixed) a.linear -= impulse * a.inverse_mass;
    b.linear += impulse * b.inverse_mass;
  }

  void turn(const Lever<Fixed>& lever, const Lanes& impulse) {
    if constexpr (!Fixed) a.angular -= lever.a * impulse;
    b.angular += lever.b * impulse;
  }
};

/// Only the linear half of eight bodies' relative twist.
template <bool Fixed>
WideVec3 relative_linear(const Buffer<Twist>& twists, const Links& links) {
  const WideVec3 b = xyz(gather(twists, &Twist::linear, links.b));
  if constexpr (Fixed) {
    return b;
  } else {
    return b - xyz(gather(twists, &Twist::linear, links.a));
  }
}

/// Takes a torque in world axes to a body's twist.
struct TorqueMap {
  WideBasis columns;
  Lanes strongest;  ///< the largest inverse moment

  TorqueMap(const SolverBodies& solver, const PerLane<std::uint32_t>& bodies) {
    const WideBasis axes = basis_of(xyzw(gather(solver.frames, &AngularFrame::axes, bodies)));
    const WideVec3 roots = xyz(gather(solver.frames, &AngularFrame::roots, bodies));
    columns = {axes.x * roots.x, axes.y * roots.y, axes.z * roots.z};
    const Lanes root = max(max(roots.x, roots.y), roots.z);
    strongest = root * root;
  }

  WideVec3 operator()(const WideVec3& torque) const { return unrotate(columns, torque); }
};

}  // namespace scree::SCREE_ISA
