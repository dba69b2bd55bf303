#include "collision/geometry/separation.hpp"

#include <algorithm>

#include "collision/geometry/penetration.hpp"
#include "simd/native.hpp"

namespace scree::geometry {
namespace {

/// Gilbert, Johnson and Keerthi (1988). Any direction bounds the distance from below and the simplex from above; each
/// new direction is the one from the origin to the simplex.
SCREE_KERNEL Separation between_cores(const Convex& a, const Convex& b, double tolerance, Vector direction,
                                      double enough, const Vector& displacement) {
  constexpr int most_iterations = 64;
  Simplex simplex;
  Separation best{.distance = -endless, .normal = direction};
  double upper = endless;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Vertex vertex = lowest_vertex(a, b, direction);
    const double lower = dot(vertex.difference, direction);
    if (lower + std::min(dot(displacement, direction), 0.0) > enough) return {lower, direction, vertex.on_b};
    if (lower > best.distance) {
      best.distance = lower;
      best.normal = direction;
    }
    if (iteration == 0) best.on_b = vertex.on_b;
    if (upper - best.distance <= tolerance) return best;

    simplex.add(vertex);
    const Vertex nearest = simplex.reduce(true);
    const double distance = length(nearest.difference);
    if (simplex.size == 4 || distance <= tolerance / 1024) return penetration(a, b, simplex, best.normal, tolerance);
    if (!(distance < upper)) break;  // Only rounding is left.
    upper = distance;
    best.on_b = nearest.on_b;
    direction = nearest.difference * (1 / distance);
  }
  return best;
}

}  // namespace

Separation separation_along(const Convex& a, const Convex& b, const Vector& normal) {
  const Vector on_b = b.support(-normal);
  const Vector on_a = a.is(PartKind::Plane) ? a.frame.origin : a.support(normal);
  return {dot(on_b - on_a, normal) - (a.radius + b.radius), normal, on_b};
}

Separation separation(const Convex& a, const Convex& b, double tolerance, const Vector& guess, double enough,
                      const Vector& displacement) {
  if (a.is(PartKind::Plane)) return separation_along(a, b, a.frame.axes.y);
  const Vector direction = guess != Vector{} ? guess : b.frame.origin - a.frame.origin;
  const double radii = a.radius + b.radius;
  Separation result =
      between_cores(a, b, tolerance, length_squared(direction) > 0 ? normalized(direction) : Vector{0, 1, 0},
                    enough + radii, displacement);
  result.distance -= radii;
  return result;
}

// Conservative advancement (Mirtich, 1996): B cannot touch A before it has closed the gap along the present normal.
// The gap is convex in time, so this is Newton's method from the safe side.
std::optional<Arrival> cast(const Convex& a, const Convex& b, const Vector& velocity, double limit, double tolerance) {
  constexpr int most_iterations = 64;
  Arrival arrival;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    arrival.at = separation(a, b.moved(velocity * arrival.time), tolerance / 4, arrival.at.normal);
    if (arrival.at.distance <= tolerance) return arrival;
    const double closing = -dot(velocity, arrival.at.normal);
    if (!(closing > 0)) return std::nullopt;
    arrival.time += (arrival.at.distance - tolerance / 2) / closing;
    if (!(arrival.time <= limit)) return std::nullopt;
  }
  return arrival;
}

}  // namespace scree::geometry
