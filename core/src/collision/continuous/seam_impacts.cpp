// ImpactSolver: an impact at a seam between static pieces. A cast finds one piece, and may find it by an edge that a
// flush neighbour hides. It ends a little below the surface, where that edge would throw the body into the air.
#include <algorithm>
#include <span>
#include <utility>

#include "collision/continuous/impact_solver.hpp"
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

/// Compares the manifolds of one part of the fast body with two pieces.
struct SeamRules {
  float slop;

  template <class Points>
  [[nodiscard]] bool lies_beneath(const Points& points, const Points& plane) const {
    const auto on_ground = [](const auto& point) {
      return point.position - geometry::widen(point.normal * point.separation);
    };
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

bool ImpactSolver::is_on_wall(const BodyParts& parts, const TimeOfImpact& hit, std::span<const Point> points,
                              const Vec3& up, float slop) {
  const std::uint32_t neighbour = points[0].neighbour;
  const Pose pose =
      pose_in(neighbour == 0 ? hit.image : neighbours_[neighbour - 1].image, parts.bodies.poses[points[0].other.body]);
  const Part& part = parts.shapes.records()[pose.shape].parts[points[0].other.part];
  if (part.kind > PartKind::Box) return false;
  const geometry::PlacedPiece piece{&part,
                                    geometry::Frame::at(pose.origin, pose.orientation).place(geometry::frame_of(part))};
  const geometry::Scenery wall({&piece, 1}, {}, slop, near_);
  return std::ranges::any_of(points, [&](const Point& point) {
    return wall.rises_from(point.position - geometry::widen(point.normal * point.separation), geometry::widen(up));
  });
}

void ImpactSolver::cross_seams(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step,
                               float slop, TimeOfImpact& hit, const Path& fast_body) {
  if (hit.is_deep || !parts.bodies.traits[hit.other].has(Traits::Static) ||
      !gather_around(parts, statics, step, slop, hit, fast_body))
    return;

  const SeamRules rules{slop};
  points_.clear();
  for_each_manifold(around_, [&](std::span<Point> manifold) {
    bool is_hidden = false;
    Vec3 floor;
    bool is_struck = manifold[0].neighbour == 0;
    for_each_manifold(around_, [&](std::span<Point> other) {
      if (rules.hides(other, manifold)) {
        const Vec3 up = other[0].normal;
        const bool is_wall = dot(manifold[0].normal, up) < 0.5F && is_on_wall(parts, hit, manifold, up, slop);
        is_hidden = is_hidden || !is_wall;
        if (is_wall) floor = up;
      }
      is_struck = is_struck || (other[0].neighbour == 0 &&
                                (SeamRules::are_parallel(manifold, other) ? rules.continues(manifold, other)
                                                                          : rules.hides(manifold, other)));
    });
    if (!is_struck || is_hidden) return;
    for (Point point : manifold) {
      if (floor != Vec3{}) geometry::level_wedge(floor, point.normal, point.separation);
      points_.push_back(point);
    }
  });
  if (!points_.empty() && !opposes(hit)) hit.normal = std::ranges::min(points_, {}, &Point::separation).normal;
}

}  // namespace scree
