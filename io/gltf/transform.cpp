#include "gltf/transform.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace scree::tools::gltf {
namespace {

/// The shortest turn between two unit vectors, or half a turn about `across` if they are opposite.
Rotation turn_between(const Position& from, const Position& to, const Position& across) {
  const Position halfway = from + to;
  if (length(halfway) < 1e-9) return {across.x, across.y, across.z, 0};
  const Position axis = cross(from, halfway);
  return normalized(Rotation{axis.x, axis.y, axis.z, dot(halfway, halfway) / 2});
}

}  // namespace

Pose relative(const Pose& frame, const Pose& pose) {
  const Rotation back = inverse(frame.orientation);
  return {rotate(back, pose.position - frame.position), back * pose.orientation};
}

Transform Transform::of(const Pose& pose, const Position& scale) {
  Transform transform{.origin = pose.position};
  for (std::size_t i = 0; i < 3; ++i) transform.axes[i] = rotate(pose.orientation, unit_axes[i]) * components(scale)[i];
  return transform;
}

double Transform::size() const { return std::max({length(axes[0]), length(axes[1]), length(axes[2])}); }

Transform Transform::rounded() const {
  const auto round = [](const Position& v, double noise) {
    const auto one = [&](double value) { return std::abs(value) <= noise ? 0.0 : double{static_cast<float>(value)}; };
    return Position{one(v.x), one(v.y), one(v.z)};
  };
  Transform result{.origin = round(origin, 1e-9 * size())};
  for (std::size_t i = 0; i < 3; ++i) result.axes[i] = round(axes[i], 1e-6 * length(axes[i]));
  return result;
}

Transform operator*(const Transform& a, const Transform& b) {
  return {{a.direction(b.axes[0]), a.direction(b.axes[1]), a.direction(b.axes[2])}, a.point(b.origin)};
}

Transform relative(const Pose& frame, const Transform& transform) {
  return Transform::of({.orientation = inverse(frame.orientation)}) *
         Transform{transform.axes, transform.origin - frame.position};
}

Rotation rotation_along(const Axes& axes) {
  std::array<std::size_t, 3> order{0, 1, 2};
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return length(axes[i]); });
  if (length(axes[order[0]]) == 0) return {};
  const Position first = normalized(axes[order[0]]);
  const Rotation swing = turn_between(unit_axes[order[0]], first, unit_axes[order[1]]);
  for (const std::size_t i : {order[1], order[2]}) {
    const Position across = axes[i] - first * dot(first, axes[i]);
    if (length(across) <= 1e-9 * length(axes[i])) continue;
    // The twist is about `first` by construction, however near it is to half a turn.
    const Position from = rotate(swing, unit_axes[i]);
    const Rotation twist = turn_between(from, normalized(across), first);
    const Position axis = first * dot(first, Position{twist.x, twist.y, twist.z});
    const Rotation q = normalized(Rotation{axis.x, axis.y, axis.z, twist.w} * swing);
    return q.w < 0 ? Rotation{-q.x, -q.y, -q.z, -q.w} : q;
  }
  return swing;
}

}  // namespace scree::tools::gltf
