// How the normal impulse at each point of a manifold changes the speeds at the others.
#pragma once

#include <array>
#include <cstddef>

#include "dynamics/contacts/response.hpp"
#include "dynamics/solver/contacts/batch_bodies.hpp"

namespace scree::SCREE_ISA {

/// The most that one iteration may take off a speed straight along the normal, as a multiple of that speed.
constexpr float most_straight_gain = 1.5F;

template <std::size_t Points>
class ManifoldResponse {
 public:
  using PerPoint = std::array<Lanes, Points>;

  template <bool Fixed>
  ManifoldResponse(const BatchBodies<Fixed>& sides, const WideVec3& normal,
                   const std::array<AngularJacobian<Fixed>, Points>& jacobians) {
    const std::array<Lanes, 2> inverse_masses = sides.inverse_masses(normal);
    const Lanes linear = Fixed ? inverse_masses[1] : inverse_masses[0] + inverse_masses[1];
    for (std::size_t i = 0; i < Points; ++i) {
      for (std::size_t j = 0; j <= i; ++j) speed_[i][j] = speed_[j][i] = linear + jacobians[i].response(jacobians[j]);
    }
  }

  /// The relaxation factor for solving all points together. They overshoot by at most the largest row sum of the
  /// response matrix (Gershgorin), and an overshoot below 2 converges. The limit is lower for motion straight along the
  /// normal, as in an impact.
  [[nodiscard]] Lanes safe_share(const PerPoint& masses) const {
    constexpr float most_any_way = 1.8F;
    Lanes any_way = 0.0F;
    Lanes straight = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      any_way = max(any_way, sum_of<Points>([&](std::size_t j) { return abs(speed_[i][j]) * masses[j]; }));
      straight += sum_of<Points>([&](std::size_t j) { return speed_[i][j] * masses[j]; }) * masses[i];
    }
    straight = straight / sum_of<Points>([&](std::size_t i) { return masses[i]; });
    return min(1.0F / max(any_way * (1 / most_any_way), straight * (1 / most_straight_gain)), 1.0F);
  }

  /// An estimate for the matrix times the masses, from its principal minors. It is small if the points are close
  /// together for the body's size. Four points in a plane also have an eigenvalue of zero, which moves nothing and is
  /// left out.
  [[nodiscard]] Lanes least_eigenvalue(const PerPoint& masses) const {
    const auto at = [&](std::size_t i, std::size_t j) { return speed_[i][j] * masses[j]; };
    const auto of_pair = [&](std::size_t i, std::size_t j) { return at(i, i) * at(j, j) - at(i, j) * at(j, i); };
    if constexpr (Points == 2) return of_pair(0, 1) * 0.5F;
    constexpr float rounding = 1e-3F;
    Lanes of_pairs = rounding;
    Lanes of_triples = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      for (std::size_t j = 0; j < i; ++j) of_pairs += of_pair(i, j);
      const std::size_t j = (i + 1) % Points;
      const std::size_t k = (i + 2) % Points;
      of_triples += at(i, i) * of_pair(j, k) - at(j, j) * at(i, k) * at(k, i) - at(k, k) * at(i, j) * at(j, i) +
                    2.0F * at(i, j) * at(j, k) * at(k, i);
    }
    return of_triples / of_pairs;
  }

  /// Adds the effect of some impulses. Each point takes the others in the same order, as seen from itself, so the
  /// corners of a rectangle round alike.
  void add_to_speeds(PerPoint& speeds, const PerPoint& impulses) const {
    for (std::size_t i = 0; i < Points; ++i) {
      for (std::size_t k = 0; k < Points; ++k) speeds[i] += impulses[i ^ k] * speed_[i][i ^ k];
    }
  }

  /// The impulses that would just stop the points that have a mass.
  [[nodiscard]] PerPoint stopping_impulses(const PerPoint& before, const PerPoint& masses) const {
    constexpr int iterations = Points == 1 ? 1 : 12;
    PerPoint speeds = before;
    PerPoint impulses;
    impulses.fill(0.0F);
    for (int iteration = 0; iteration < iterations; ++iteration) {
      for (std::size_t i = 0; i < Points; ++i) {
        const Lanes change = accumulate_normal_impulse(impulses[i], -masses[i] * speeds[i]);
        for (std::size_t j = 0; j < Points; ++j) speeds[j] += change * speed_[i][j];
      }
    }
    ImpactEnergy<Lanes> energy;
    for (std::size_t i = 0; i < Points; ++i) energy.add(impulses[i], before[i], speeds[i]);
    for (Lanes& impulse : impulses) impulse *= energy.work() * mass_of(energy.curvature());
    return impulses;
  }

 private:
  std::array<PerPoint, Points> speed_;  ///< at each point, from a unit impulse at each
};

}  // namespace scree::SCREE_ISA
