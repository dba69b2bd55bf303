// The origin's barycentric weights say whether it projects inside. If not, the nearest point is on a side opposite a
// negative weight. Trying each such side, rather than deducing one, stays correct when the simplex is nearly flat.
#include "collision/geometry/simplex.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace scree::geometry {
namespace {

Vertex reduce_segment(Simplex& simplex) {
  const Vertex a = simplex.vertices[0];
  const Vertex b = simplex.vertices[1];
  const Vector span = b.difference - a.difference;
  const double along = -dot(a.difference, span);
  const double squared_length = length_squared(span);
  if (along > 0 && along < squared_length) {
    const double t = along / squared_length;
    return {a.difference + span * t, a.on_b + (b.on_b - a.on_b) * t};
  }
  simplex.size = 1;
  return simplex.vertices[0] = along <= 0 ? a : b;
}

template <std::size_t Size>
Vertex reduce_to_side(Simplex& simplex, const std::array<double, Size>& weights, bool is_flat, bool is_growing) {
  // Nearly always the origin faces one side alone, and that side is the answer.
  if (!is_flat && std::ranges::count_if(weights, [](double weight) { return weight > 0; }) == Size - 1) {
    const auto left_out = static_cast<std::size_t>(
        std::ranges::find_if(weights, [](double weight) { return !(weight > 0); }) - weights.begin());
    for (std::size_t i = left_out; i + 1 < Size; ++i) simplex.vertices[i] = simplex.vertices[i + 1];
    simplex.size = Size - 1;
    return simplex.reduce(is_growing && left_out != Size - 1);
  }
  const Simplex whole = simplex;
  Vertex nearest = whole.vertices[0];
  double least = std::numeric_limits<double>::infinity();
  simplex.size = 1;
  // A side without the newest vertex was the last simplex, or part of it, so it is tried only if no other will do.
  const bool others_face = std::any_of(weights.begin(), weights.end() - 1, [](double weight) { return !(weight > 0); });
  for (std::size_t left_out = 0; left_out < (others_face && is_growing ? Size - 1 : Size); ++left_out) {
    if (weights[left_out] > 0 && !is_flat) continue;
    Simplex side = whole;
    side.size = 0;
    for (std::size_t i = 0; i < Size; ++i) {
      if (i != left_out) side.add(whole.vertices[i]);
    }
    const Vertex point = side.reduce(is_growing && left_out != Size - 1);
    if (length_squared(point.difference) < least) {
      least = length_squared(point.difference);
      nearest = point;
      simplex = side;
    }
  }
  return nearest;
}

template <std::size_t Size>
Vector blend_on_b(const Simplex& simplex, const std::array<double, Size>& weights) {
  Vector sum;
  double total = 0;
  for (std::size_t i = 0; i < Size; ++i) {
    sum += simplex.vertices[i].on_b * weights[i];
    total += weights[i];
  }
  return sum * (1 / total);
}

/// The squared sine below which rounding decides the signs of the weights.
constexpr double flatness = 1e-22;

Vertex reduce_triangle(Simplex& simplex, bool is_growing) {
  const Vector& a = simplex.vertices[0].difference;
  const Vector ab = simplex.vertices[1].difference - a;
  const Vector ac = simplex.vertices[2].difference - a;
  const Vector normal = cross(ab, ac);
  const double area = length_squared(normal);
  const double weight_b = dot(normal, cross(ac, a));
  const double weight_c = dot(normal, cross(a, ab));
  const std::array weights{area - weight_b - weight_c, weight_b, weight_c};
  const bool is_flat = !(area > flatness * length_squared(ab) * length_squared(ac));
  if (is_flat || !(weights[0] > 0 && weight_b > 0 && weight_c > 0))
    return reduce_to_side(simplex, weights, is_flat, is_growing);
  return {normal * (dot(normal, a) / area), blend_on_b(simplex, weights)};
}

Vertex reduce_tetrahedron(Simplex& simplex, bool is_growing) {
  const Vector& a = simplex.vertices[0].difference;
  const Vector ab = simplex.vertices[1].difference - a;
  const Vector ac = simplex.vertices[2].difference - a;
  const Vector ad = simplex.vertices[3].difference - a;
  const double volume = dot(ab, cross(ac, ad));
  std::array weights{0.0, -dot(a, cross(ac, ad)) * volume, -dot(a, cross(ad, ab)) * volume,
                     -dot(a, cross(ab, ac)) * volume};
  weights[0] = volume * volume - weights[1] - weights[2] - weights[3];
  const bool is_flat = !(volume * volume > flatness * length_squared(ab) * length_squared(ac) * length_squared(ad));
  if (is_flat || !(weights[0] > 0 && weights[1] > 0 && weights[2] > 0 && weights[3] > 0))
    return reduce_to_side(simplex, weights, is_flat, is_growing);
  return {{}, blend_on_b(simplex, weights)};
}

}  // namespace

Vertex Simplex::reduce(bool is_growing) {
  if (size == 1) return vertices[0];
  return size == 2   ? reduce_segment(*this)
         : size == 3 ? reduce_triangle(*this, is_growing)
                     : reduce_tetrahedron(*this, is_growing);
}

}  // namespace scree::geometry
