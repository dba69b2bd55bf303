// An active-set method (Lawson and Hanson, "Solving Least Squares Problems", 1974). Each point is given a trace of
// compliance, so that each set of points has one answer, which a system in the body's six freedoms gives.
#include "dynamics/solver/block_solve.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace scree {
namespace {

constexpr std::size_t freedom_count = std::tuple_size_v<Freedoms>;
using FreedomMatrix = std::array<Freedoms, freedom_count>;

double inner_product_of(const Freedoms& a, const Freedoms& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_scaled(Freedoms& sum, const Freedoms& v, double factor) {
  for (std::size_t i = 0; i < freedom_count; ++i) sum[i] += v[i] * factor;
}

/// It is well above the rounding error of a Jacobian in floats, and well below the response of a groove of 1°.
double compliance_of(const BlockPoint& point) { return 1e-5 * inner_product_of(point.jacobian, point.jacobian); }

/// The matrix is positive definite, so it needs no pivoting.
Freedoms solve_linear(FreedomMatrix matrix, Freedoms right) {
  for (std::size_t pivot = 0; pivot < freedom_count; ++pivot) {
    for (std::size_t row = pivot + 1; row < freedom_count; ++row) {
      const double factor = -matrix[row][pivot] / matrix[pivot][pivot];
      add_scaled(matrix[row], matrix[pivot], factor);
      right[row] += right[pivot] * factor;
    }
  }
  Freedoms solution{};
  for (std::size_t row = freedom_count; row-- > 0;)
    solution[row] = (right[row] - inner_product_of(matrix[row], solution)) / matrix[row][row];
  return solution;
}

/// The change in velocity if the points that push are stopped, and the others let go.
Freedoms stop_pushing_points(std::span<const BlockPoint> points) {
  FreedomMatrix matrix{};
  for (std::size_t i = 0; i < freedom_count; ++i) matrix[i][i] = 1;
  Freedoms right{};
  for (const BlockPoint& point : points) {
    if (!point.pushes) {
      add_scaled(right, point.jacobian, -point.impulse);
      continue;
    }
    const double stiffness = 1 / compliance_of(point);
    for (std::size_t i = 0; i < freedom_count; ++i)
      add_scaled(matrix[i], point.jacobian, point.jacobian[i] * stiffness);
    add_scaled(right, point.jacobian, -point.speed * stiffness);
  }
  return solve_linear(matrix, right);
}

/// The change in a point's impulse that goes with a change in velocity.
double change_for(const BlockPoint& point, const Freedoms& velocity) {
  return -(point.speed + inner_product_of(point.jacobian, velocity)) / compliance_of(point);
}

/// Takes the impulses towards those for a change in velocity. If one falls to zero on the way, it lets that point go
/// and returns false.
bool move_towards(const Freedoms& velocity, std::span<BlockPoint> points) {
  double share = 1;
  BlockPoint* released = nullptr;
  for (BlockPoint& point : points) {
    if (!point.pushes) continue;
    const double room = point.impulse + point.change;
    const double fall = point.change - change_for(point, velocity);
    if (fall <= 0 || fall * share <= room) continue;
    share = room / fall;
    released = &point;
  }
  for (BlockPoint& point : points) {
    if (point.pushes)
      point.change = std::max(point.change + (change_for(point, velocity) - point.change) * share, -point.impulse);
  }
  if (released != nullptr) *released = {released->jacobian, released->speed, released->impulse, -released->impulse};
  return released == nullptr;
}

/// Brings in the point that most needs to push. Returns false if none does.
bool add_pushing_point(const Freedoms& velocity, std::span<BlockPoint> points) {
  BlockPoint* neediest = nullptr;
  double most = 0;
  for (BlockPoint& point : points) {
    if (point.pushes || !(compliance_of(point) > 0)) continue;
    const double need = point.impulse + change_for(point, velocity);
    if (need <= most) continue;
    most = need;
    neediest = &point;
  }
  if (neediest != nullptr) neediest->pushes = true;
  return neediest != nullptr;
}

}  // namespace

Freedoms solve_block(std::span<BlockPoint> points) {
  // Each iteration leaves valid impulses and less energy, so it is safe to stop at any of them.
  constexpr int most_iterations = 64;
  for (BlockPoint& point : points) {
    point.pushes = point.impulse > 0 && compliance_of(point) > 0;
    point.change = 0;
  }
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Freedoms velocity = stop_pushing_points(points);
    if (move_towards(velocity, points) && !add_pushing_point(velocity, points)) break;
  }
  Freedoms velocity{};
  for (const BlockPoint& point : points) add_scaled(velocity, point.jacobian, point.change);
  return velocity;
}

}  // namespace scree
