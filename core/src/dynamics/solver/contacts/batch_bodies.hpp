// The bodies on the two sides of a batch. A batch holds eight constraints that share no body.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "dynamics/contacts/contact.hpp"
#include "model/bodies/body_lanes.hpp"
#include "model/bodies/solver_bodies.hpp"

namespace scree::SCREE_ISA {

/// A solver body for each lane. Its records are 32 bytes and x86 can scale an index by 8 for free, so indices are
/// kept multiplied by 4.
class BodyIndices {
 public:
  void set(std::size_t lane, std::uint32_t body) { scaled_[lane] = body * 4; }
  std::uint32_t operator[](std::size_t lane) const { return scaled_[lane] / 4; }

  template <class Record>
  Record* in(Record* records, std::size_t lane) const {
    static_assert(sizeof(Record) == 32);
    using Word = std::conditional_t<std::is_const_v<Record>, const std::uint64_t, std::uint64_t>;
    return reinterpret_cast<Record*>(reinterpret_cast<Word*>(records) + scaled_[lane]);
  }

 private:
  PerLane<std::uint32_t> scaled_;
};

template <class Record, class Field>
Quad gather(const Buffer<Record>& records, Field Record::*field, const BodyIndices& bodies) {
  return gather([&, first = records.data()](std::size_t lane) { return &(bodies.in(first, lane)->*field); });
}

template <class Record, class Field>
void scatter(Buffer<Record>& records, Field Record::*field, const BodyIndices& bodies, const Quad& quad) {
  scatter([&, first = records.data()](std::size_t lane) { return &(bodies.in(first, lane)->*field); }, quad);
}

/// Which solver bodies and contacts a batch's lanes stand for. Spare lanes repeat the first, and write what it writes.
/// Against a static or kinematic body, the dynamic one is `b` whichever it is in the contact, and `a` is unused.
struct BatchLinks {
  BodyIndices a;
  BodyIndices b;
  PerLane<Contact*> contacts;

  [[nodiscard]] PerLane<BodyIndex> indices(BodyIndex Contact::*side) const {
    PerLane<BodyIndex> result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) result[lane] = contacts[lane]->*side;
    return result;
  }

  /// Gives a lane's address, for `gather` and `scatter`.
  [[nodiscard]] auto field(Vec3 Contact::*member) const {
    return [this, member](std::size_t lane) { return &(contacts[lane]->*member); };
  }
  [[nodiscard]] Quad read(Vec3 Contact::*member) const { return gather(field(member)); }
};

/// The inverse of a response, which is zero where locks leave nothing to move.
inline Lanes mass_of(const Lanes& response) {
  return select(response > std::numeric_limits<float>::min(), 1.0F / response, 0.0F);
}

/// The twists of eight bodies.
struct Twists {
  WideVec3 linear;
  Lanes inverse_mass{};
  WideVec3 angular;

  Twists() = default;
  Twists(const Buffer<Twist>& twists, const BodyIndices& bodies) {
    const Quad first = gather(twists, &Twist::linear, bodies);
    linear = xyz(first);
    inverse_mass = first[3];
    angular = xyz(gather(twists, &Twist::angular, bodies));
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

  BatchBodies(const Buffer<Twist>& twists, const BatchLinks& links, const Freedom* locks = nullptr)
      : b(twists, links.b), freedom(locks) {
    if constexpr (!Fixed) a = Twists(twists, links.a);
  }

  void store(Buffer<Twist>& twists, const BatchLinks& links) const {
    if constexpr (!Fixed) a.store(twists, links.a);
    b.store(twists, links.b);
  }

  [[nodiscard]] WideVec3 linear() const { return Fixed ? b.linear : b.linear - a.linear; }
  [[nodiscard]] Lanes inverse_mass() const { return Fixed ? b.inverse_mass : a.inverse_mass + b.inverse_mass; }

  /// A's and B's inverse masses along a direction. A trace is left of a locked one, to keep the batch's mass finite.
  [[nodiscard]] std::array<Lanes, 2> inverse_masses(const WideVec3& direction) const {
    if (freedom == nullptr) return {a.inverse_mass, b.inverse_mass};
    const auto share = [&](const WideVec3& free) { return max(dot(direction, scale(free, direction)), 1e-3F); };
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

  void turn(const AngularJacobian<Fixed>& jacobian, const Lanes& impulse) {
    if constexpr (!Fixed) a.angular -= jacobian.a * impulse;
    b.angular += jacobian.b * impulse;
  }
};

/// Only the linear half of eight bodies' relative twist.
template <bool Fixed>
WideVec3 relative_linear(const Buffer<Twist>& twists, const BatchLinks& links) {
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
