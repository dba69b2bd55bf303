// ImpactSolver: an impact at a seam between static pieces. A cast finds one piece, and may find it by an edge that a
// flush neighbour hides. It ends a little below the surface, where that edge would throw the body into the air.
#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "collision/continuous/impact_solver.hpp"
#include "collision/narrowphase/neighbours.hpp"
#include "model/bodies/images.hpp"

namespace scree {
namespace {

/// Calls visit(points) for each run of points that make one manifold.
template <class Points, class Visit>
void for_each_manifold(Points& points, const Visit& visit) {
  for (auto* first = points.begin(); first != points.end();) {
    auto* const end = std::find_if(first + 1, points.end(), [&](const auto& point) {
      return point.part != first->part || point.other != first->other || point.neighbour != first->neighbour ||
             point.normal != first->normal;
    });
    visit(std::span(first, end));
    first = end;
  }
}

template <class Point>
Position on_ground(const Point& point) {
  return point.position - geometry::widen(point.normal * point.separation);
}

/// Whether a surface rises as a wall does from a floor, by a point that may have sunk into that floor.
template <class Point>
bool is_on_wall(const geometry::Scenery& scenery, const Point& point, const Point& on_floor) {
  const Position up = geometry::widen(on_floor.normal);
  const Position foot = on_ground(point) + up * dot(on_ground(on_floor) - on_ground(point), up);
  return dot(point.normal, on_floor.normal) < 0.5F && scenery.rises_from(foot, up);
}

/// A point that slips into the joint between a wall and a floor is soonest freed from the wall by going under it, and
/// would lever the rest of its body through. It need not touch the floor for that, so the scenery is asked.
template <class Point>
void level_at_wall(const geometry::Scenery& scenery, std::span<Point> manifold) {
  const Point deepest = std::ranges::min(manifold, {}, &Point::separation);
  const Position normal = geometry::widen(deepest.normal);
  const std::optional<Position> up = scenery.surface_in_front({on_ground(deepest), normal});
  if (!up || dot(*up, normal) >= 0 || !scenery.rises_from(on_ground(deepest), *up)) return;
  for (Point& point : manifold) geometry::level_wedge(geometry::narrow(*up), point.normal, point.separation);
}

/// Compares the manifolds of one part of the fast body with two pieces.
struct SeamRules {
  float slop;

  template <class Points>
  [[nodiscard]] bool lies_beneath(const Points& points, const Points& plane) const {
    return std::ranges::all_of(points, [&](const auto& point) {
      return dot(geometry::narrow(on_ground(point) - on_ground(plane[0])), plane[0].normal) <= slop;
    });
  }

  template <class Points>
  [[nodiscard]] static bool are_parallel(const Points& a, const Points& b) {
    return length_squared(a[0].normal - b[0].normal) < 4e-8F;
  }

  template <class Points>
  [[nodiscard]] static bool are_neighbours(const Points& a, const Points& b) {
    return a[0].part == b[0].part && (a[0].neighbour != b[0].neighbour || a[0].other.part != b[0].other.part);
  }

  /// Whether `other` carries on the surface of `own`, or covers it.
  template <class Points>
  [[nodiscard]] bool continues(const Points& other, const Points& own) const {
    return are_neighbours(other, own) && lies_beneath(own, other);
  }

  /// On a round body, a face's point and an edge's each lie beneath the other's plane. The face's is the deeper.
  template <class Points>
  [[nodiscard]] bool hides(const Points& surface, const Points& edge) const {
    const auto least = [](const Points& points) {
      return std::ranges::min(points, {}, [](const auto& point) { return point.separation; }).separation;
    };
    return !are_parallel(surface, edge) && continues(surface, edge) &&
           (least(surface) < least(edge) || !lies_beneath(surface, edge));
  }
};

}  // namespace

bool ImpactSolver::gather_around(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step,
                                 float slop, const TimeOfImpact& hit, const Path& fast_body) {
  const Bodies& bodies = parts.bodies;
  const auto has_hook = [&](BodyIndex index) {
    return step.contact_hook != nullptr && is_hooked(bodies, index, fast_body.index);
  };
  const Path there{fast_body.index, hit.time, hit.time, fast_body.centre_at(hit.time)};
  neighbours_.clear();
  const auto search = [&](const Image& image, const Bounds& box) {
    statics.for_each_overlap(box, [&](Slot slot) {
      const BodyIndex index = bodies.slots[slot].index;
      if (index == hit.other && image.shift == hit.image.shift) return;
      if (image.is_shifted && !has_images(bodies, index)) return;
      if (bodies.may_collide(fast_body.index, index) && (has_hook(hit.other) || !has_hook(index)))
        neighbours_.push_back({slot, image});
    });
  };
  for_each_image_of_tree(bodies.space, statics, there.bounds(bodies, hit.time), search);
  if (neighbours_.empty() && !bodies.traits[hit.other].has(Traits::Compound)) return false;

  if (!opposes(hit)) use_point_of_cast(parts, hit, slop);
  around_.clear();
  around_.append(points_);
  std::ranges::sort(neighbours_, {}, [](const Piece& piece) { return std::pair(piece.slot, order_of(piece.image)); });
  for (std::uint32_t i = 0; i < neighbours_.size(); ++i) {
    const Path path = Path::of(bodies, bodies.slots[neighbours_[i].slot].index, step.dt).in(neighbours_[i].image);
    find_points(bodies, parts.shapes, statics, slop, hit, fast_body, path);
    for (Point& point : points_) point.neighbour = i + 1;
    around_.append(points_);
  }
  return true;
}

void ImpactSolver::cross_seams(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step,
                               float slop, TimeOfImpact& hit, const Path& fast_body) {
  if (hit.start == TimeOfImpact::Start::Deep || !parts.bodies.traits[hit.other].has(Traits::Static) ||
      !gather_around(parts, statics, step, slop, hit, fast_body))
    return;

  const Position centre = fast_body.centre_at(hit.time);
  const float radius = parts.bodies.poses[fast_body.index].bounding_radius + 4 * slop;
  find_static_pieces(parts, statics, {{fast_body.index, hit.part}, hit.other, centre, radius}, pieces_);
  const geometry::Scenery scenery(pieces_, centre, slop, near_);
  const SeamRules rules{slop};
  points_.clear();
  for_each_manifold(around_, [&](std::span<Point> manifold) {
    bool is_hidden = false;
    bool is_struck = manifold[0].neighbour == 0;
    for_each_manifold(around_, [&](std::span<Point> other) {
      is_hidden = is_hidden || (rules.hides(other, manifold) && !is_on_wall(scenery, manifold[0], other[0]));
      is_struck = is_struck || (other[0].neighbour == 0 &&
                                (SeamRules::are_parallel(manifold, other) ? rules.continues(manifold, other)
                                                                          : rules.hides(manifold, other)));
    });
    if (!is_struck || is_hidden) return;
    const std::size_t first = points_.size();
    points_.append(manifold);
    level_at_wall(scenery, std::span(points_).subspan(first));
  });
  if (!points_.empty() && !opposes(hit)) hit.normal = std::ranges::min(points_, {}, &Point::separation).normal;
}

}  // namespace scree
