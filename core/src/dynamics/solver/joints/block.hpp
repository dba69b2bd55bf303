#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/joints/drive_law.hpp"

namespace scree::SCREE_ISA {

/// Calls visit(i) for each i below `Count`, as a compile-time constant.
template <std::size_t Count, class Visit>
SCREE_INLINE void unrolled(const Visit& visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) { (visit(std::integral_constant<std::size_t, I>{}), ...); }
  (std::make_index_sequence<Count>{});
}

/// Solves a joint's axes together. The locked ones are eliminated, as in an LDLᵀ factorisation, and so are solved
/// exactly. Each of the others then sees the mass that it really moves: a door's about its hinge, not its centre.
///
/// The first `Rigid` axes are locked. If there are none, each lane's limits say which of its own are.
template <std::size_t Count, std::size_t Rigid>
class Block {
 public:
  using Vector = std::array<Lanes, Count>;
  /// Entry [j][i], for j ≥ i, is the speed along axis j that a unit impulse along axis i gives.
  using Matrix = std::array<Vector, Count>;
  using Laws = std::array<DriveLaw, Count - Rigid>;

  SCREE_KERNEL void factor(Matrix k, const Laws& laws) {
    const auto entry = [&](std::size_t j, std::size_t i) -> Lanes& { return j > i ? k[j][i] : k[i][j]; };
    unrolled<lockable>([&](auto i) {
      response_[i] = k[i][i];
      mass_[i] = mass_of(k[i][i]);
      for_coupled(i, [&](auto j) {
        const Lanes ratio = entry(j, i) * mass_[i];
        coupling(j, i) = if_locked(i, laws, j > i ? ratio : unless_locked(j, laws, ratio));
      });
      for_coupled(i, [&](auto j) {
        for_coupled(i, [&](auto other) {
          if (other <= j) k[j][other] -= coupling(j, i) * entry(other, i);
        });
      });
    });
    for_driven([&](auto i) {
      response_[i] = by_lane ? if_locked(i, laws, response_[i]) + unless_locked(i, laws, k[i][i]) : k[i][i];
      mass_[i] = mass_of(response_[i]);
      unrolled<Count>([&](auto j) {
        if (j <= i) return;
        const Lanes ratio = unless_locked(i, laws, unless_locked(j, laws, k[j][i] * mass_[i]));
        coupling(j, i) = by_lane ? coupling(j, i) + ratio : ratio;
      });
    });
  }

  /// Returns the change in the impulses. With `Push`, locked axes are soft and close their gaps. Without, they are
  /// rigid and only stop moving.
  template <bool Push>
  SCREE_KERNEL Vector solve(Vector speed, const Vector& position, const Vector& impulse, Laws& laws,
                            const SolverContext& context) {
    const Softness& soft = context.in_joints;
    Vector residual = speed;
    if constexpr (Push) {
      unrolled<lockable>([&](auto i) {
        if constexpr (by_lane) {
          residual[i] += if_locked(i, laws, position[i] - laws[i].low) * soft.rate;
        } else {
          residual[i] += position[i] * soft.rate;
        }
      });
    }

    Vector change;
    unrolled<lockable>([&](auto i) {
      const Lanes error = if_locked(i, laws, residual[i]);
      change[i] = -mass_[i] * error;
      if constexpr (Push) {
        Lanes own = impulse[i];
        for_coupled(i, [&](auto j) { own += coupling(j, i) * impulse[j]; });
        change[i] = change[i] * soft.share - if_locked(i, laws, own) * (1.0F - soft.share);
      }
      for_coupled(i, [&](auto j) {
        residual[j] -= coupling(j, i) * error;
        speed[j] += coupling(j, i) * (response_[i] * change[i]);
      });
    });

    for_driven([&](auto i) {
      DriveLaw& law = laws[i - Rigid];
      if (by_lane && all(law.is_locked())) return;
      const Lanes driven =
          unless_locked(i, laws, law.solve<Push>({position[i], speed[i], response_[i], mass_[i], impulse[i]}, context));
      change[i] = by_lane ? change[i] + driven : driven;
      unrolled<Count>([&](auto j) {
        if (j > i) speed[j] += coupling(j, i) * (response_[i] * driven);
      });
    });

    unrolled<lockable>([&](auto from_last) {
      const std::integral_constant<std::size_t, lockable - 1 - from_last> i;
      for_coupled(i, [&](auto j) { change[i] -= if_locked(i, laws, coupling(j, i) * change[j]); });
    });
    return change;
  }

  /// The mass that an axis moves, with the joint's locked axes held, and its inverse.
  [[nodiscard]] const Lanes& mass(std::size_t axis) const { return mass_[axis]; }
  [[nodiscard]] const Lanes& response(std::size_t axis) const { return response_[axis]; }

 private:
  static constexpr bool by_lane = Rigid == 0;
  static constexpr std::size_t lockable = by_lane ? Count : Rigid;  // NOLINT(bugprone-branch-clone): equal for a weld

  /// Calls visit(j) for the axes that may be left when axis i is eliminated.
  template <class Index, class Visit>
  static void for_coupled(Index /*i*/, const Visit& visit) {
    unrolled<Count>([&](auto j) {
      if constexpr (j > Index::value || (by_lane && j < Index::value)) visit(j);
    });
  }

  template <class Visit>
  static void for_driven(const Visit& visit) {
    unrolled<Count - Rigid>([&](auto i) { visit(std::integral_constant<std::size_t, Rigid + i>{}); });
  }

  static Lanes if_locked(std::size_t i, const Laws& laws, const Lanes& value) {
    if constexpr (by_lane) return select(laws[i].is_locked(), value, 0.0F);
    return value;
  }

  static Lanes unless_locked(std::size_t i, const Laws& laws, const Lanes& value) {
    if constexpr (by_lane) return select(laws[i].is_locked(), 0.0F, value);
    return value;
  }

  /// The speed along axis j that comes with a unit of speed given along axis i.
  Lanes& coupling(std::size_t j, std::size_t i) { return coupling_[by_lane ? j * Count + i : j * (j - 1) / 2 + i]; }

  Vector mass_;
  std::array<Lanes, by_lane ? Count * Count : Count*(Count - 1) / 2> coupling_;
  Vector response_;
};

}  // namespace scree::SCREE_ISA
