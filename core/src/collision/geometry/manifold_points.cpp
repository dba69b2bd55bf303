#include "collision/geometry/manifold_points.hpp"

#include <cmath>
#include <utility>

#include "collision/geometry/widest_points.hpp"
#include "simd/native.hpp"

namespace scree::geometry {
namespace {

/// A feature in the axes of the normal, from B's origin.
class Outline {
 public:
  Outline(const Feature& feature, const Basis<double>& axes, const Vector& origin)
      : count_(feature.count), normal_(unrotate(axes, feature.normal)) {
    for (std::size_t i = 0; i < count_; ++i) points_[i] = unrotate(axes, feature.points[i] - origin);
  }

  [[nodiscard]] std::size_t size() const { return count_; }
  const Vector& operator[](std::size_t i) const { return points_[i]; }

  /// Of a polygon's plane, over a point.
  [[nodiscard]] double height_at(const Vector& p) const { return p.z - dot(normal_, p - (*this)[0]) / normal_.z; }

  /// Keeps the part where inside(point) >= 0 (Sutherland and Hodgman, 1974).
  template <class Inside>
  void cut(const Inside& inside) {
    std::array<double, capacity> depths;
    std::size_t outside = 0;
    for (std::size_t i = 0; i < count_; ++i) outside += (depths[i] = inside(points_[i])) < 0 ? 1 : 0;
    if (outside == count_) count_ = 0;
    if (outside == 0 || count_ == 0) return;

    Unwritten<Vector, capacity + 2> kept;
    std::size_t size = 0;
    for (std::size_t last = count_ - 1, i = 0; i < count_ && size < capacity; last = i++) {
      const bool is_way_back = count_ == 2 && i == 0;
      if ((depths[i] < 0) != (depths[last] < 0) && !is_way_back) {
        kept[size++] = points_[last] + (points_[i] - points_[last]) * (depths[last] / (depths[last] - depths[i]));
      }
      if (depths[i] >= 0) kept[size++] = points_[i];
    }
    count_ = std::min(size, capacity);
    for (std::size_t i = 0; i < count_; ++i) points_[i] = kept[i];
  }

  /// The polygon is widened by `tie`, so that a side which runs along one of its own is not cut by noise.
  void cut_to(const Outline& polygon, double tie) {
    double area = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i)
      area += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]).z;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Vector tail = polygon[i];
      const Vector side = (polygon[i + 1 < polygon.size() ? i + 1 : 0] - tail) * std::copysign(1.0, area);
      const double widening = tie * (std::abs(side.x) + std::abs(side.y));
      cut([&](const Vector& p) { return side.x * (p.y - tail.y) - side.y * (p.x - tail.x) + widening; });
    }
  }

 private:
  static constexpr std::size_t capacity = 2 * Feature::most_points;

  Unwritten<Vector, capacity> points_;
  std::size_t count_;
  Vector normal_;
};

/// Calls add(point on B, height of A there) for the ends of the stretch along which two segments lie together.
template <class Add>
void add_common_stretch(const Outline& a, Outline& b, double slop, const Add& add) {
  const Vector span = a[1] - a[0];
  const double squared_length = span.x * span.x + span.y * span.y;
  if (!(squared_length > slop * slop)) return;
  const auto share = [&](const Vector& p) {
    return (span.x * (p.x - a[0].x) + span.y * (p.y - a[0].y)) / squared_length;
  };
  b.cut(share);
  b.cut([&](const Vector& p) { return 1 - share(p); });
  constexpr double most_aside = 10;  // slops
  for (std::size_t i = 0; i < b.size(); ++i) {
    const Vector below = a[0] + span * share(b[i]);
    const Vector aside{b[i].x - below.x, b[i].y - below.y, 0};
    if (length(aside) <= most_aside * slop) add(b[i], below.z);
  }
}

/// Iteration leaves a normal slightly off on a curved body, which would set it rolling on a level face.
void snap_to_face(const Convex& a, const Convex& b, Touch& touch, double tolerance) {
  constexpr double least_agreement = 0.9999;
  for (const auto& [convex, sense] : {std::pair(&a, 1.0), std::pair(&b, -1.0)}) {
    const Feature feature = feature_of(*convex, touch.at.normal * sense);
    if (!feature.is_polygon() || dot(feature.normal, touch.at.normal) * sense < least_agreement) continue;
    const Separation snapped = separation_along(a, b, feature.normal * sense);
    if (snapped.distance < touch.at.distance - 4 * tolerance) continue;
    const bool is_single = sense > 0 && feature_of(b, -snapped.normal).count == 1;
    touch.at = {snapped.distance, snapped.normal, is_single ? snapped.on_b : touch.at.on_b};
    return;
  }
}

}  // namespace

// Inlined into the kernels that fall back on it, this would add minutes to their build.
[[gnu::noinline]] Touch predict_touch(const Convex& a, const Convex& b, const Approach& approach, const Vector& guess) {
  const double tolerance = approach.tolerance();
  const Separation now = separation(a, b, tolerance, guess, approach.margin, approach.displacement);
  if (now.distance > approach.max_separation(now.normal)) return {now};
  const double closing = approach.closing(now.normal);
  if (closing <= std::max(now.distance * nearly_closed, approach.slop / 64) || now.distance < -approach.slop ||
      a.is(PartKind::Plane))
    return {now, {}, true};
  if (now.distance <= approach.slop) {
    // B touches A. If it can skim past A, the normal is turned to be at right angles to its motion.
    const Vector across = now.normal + approach.displacement * (closing / length_squared(approach.displacement));
    if (length(approach.displacement) > 8 * std::max(closing, approach.slop) &&
        separation_along(a, b, normalized(across)).distance > std::min(now.distance, 0.0) - approach.slop / 4) {
      return {{now.distance, normalized(across), now.on_b}, {}, true};
    }
    if (closing <= 2 * approach.slop) return {now, {}, true};
  }

  const Convex lean = b.shrunk(approach.slop);
  const std::optional<Arrival> arrival = cast(a, lean, approach.displacement, cast_steps, approach.slop / 16);
  if (!arrival) return {now};
  if (arrival->time == 0) return {now, {}, true};
  const Vector shift = approach.displacement * arrival->time;
  const Vector on_b = b.frame.origin + (arrival->at.on_b - shift - b.frame.origin) * (b.scale / lean.scale);
  return {{separation_along(a, b, arrival->at.normal).distance, arrival->at.normal, on_b}, shift, true};
}

void ManifoldPoints::start(const Basis<double>& axes, double slop) {
  axes_ = axes;
  slop_ = static_cast<float>(slop);
  count_ = 0;
}

void ManifoldPoints::add(const Vector& offset, double separation) {
  if (count_ == points_.size()) reduce();
  const Vec3 flat = narrow({dot(offset, axes_.x), dot(offset, axes_.y), separation});
  const Vec3 position = narrow(offset);
  points_[count_++] = {flat.x, flat.y, flat.z, {position.x, position.y, position.z}};
}

std::span<const ManifoldPoints::Point> ManifoldPoints::reduce() {
  count_ = widest_points(std::span(points_).first(count_), slop_).size();
  return {points_.data(), count_};
}

SCREE_KERNEL double add_overlap(const Convex& a, const Convex& b, const Facing& facing, double least, double most,
                                double slop, ManifoldPoints& manifold) {
  if (facing.feature.count < 2) return endless;
  const Basis<double>& axes = facing.axes;
  // Only the sideways part of the shift counts, so that separations are those at the start.
  const Vector origin = b.frame.origin + facing.shift - axes.z * dot(facing.shift, axes.z);
  Outline below(feature_of(a, axes.z), axes, origin);
  Outline above(facing.feature, axes, b.frame.origin);

  double deepest = endless;
  const auto add = [&](const Vector& on_b, double height_of_a) {
    const double separation = on_b.z - height_of_a - (a.radius + b.radius);
    if (!(separation >= least && separation <= most)) return;
    manifold.add(rotate(axes, on_b), separation);
    deepest = std::min(deepest, separation);
  };
  if (a.is(PartKind::Plane)) {
    for (std::size_t i = 0; i < above.size(); ++i) add(above[i], dot(a.frame.origin - origin, axes.z));
  } else if (below.size() >= 3) {
    above.cut_to(below, slop / 32);
    for (std::size_t i = 0; i < above.size(); ++i) add(above[i], below.height_at(above[i]));
  } else if (below.size() == 2 && above.size() >= 3) {
    below.cut_to(above, slop / 32);
    for (std::size_t i = 0; i < below.size(); ++i) add({below[i].x, below[i].y, above.height_at(below[i])}, below[i].z);
  } else if (below.size() == 2) {
    add_common_stretch(below, above, slop, add);
  }
  return deepest;
}

void add_touch(const Convex& a, const Convex& b, const Touch& touch, const Facing& facing, const Approach& approach,
               ManifoldPoints& manifold) {
  const double distance = touch.at.distance;
  const double deepest = add_overlap(a, b, facing, distance - approach.slop, approach.max_separation(facing.axes.z),
                                     approach.slop, manifold);
  if (deepest > distance + approach.slop / 4) manifold.add(touch.at.on_b - b.frame.origin, distance);
}

double collide(const Convex& a, const Convex& b, const Approach& approach, const Vector& guess,
               ManifoldPoints& manifold) {
  Touch touch = predict_touch(a, b, approach, guess);
  if (touch.is_near && !a.is(PartKind::Plane)) snap_to_face(a, b, touch, approach.tolerance());
  manifold.start(axes_about(touch.at.normal), approach.slop);
  if (touch.is_near) add_touch(a, b, touch, Facing(b, touch.at.normal, touch.shift), approach, manifold);
  return touch.at.distance;
}

}  // namespace scree::geometry
