// ImpactSolver: which of an impact's points count, and the contact hook's say in that.
#include <algorithm>

#include "collision/continuous/impact_solver.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {

bool ImpactSolver::opposes(const TimeOfImpact& hit) const {
  return std::ranges::any_of(points_, [&](const Point& point) { return dot(point.normal, hit.normal) > 0.5F; });
}

// A cast takes a mesh one triangle at a time. So a part that has sunk through one meets the next from behind as it
// rises, and would be sent on through. Its manifold knows which side it is on.
void ImpactSolver::keep_side_of_mesh(TimeOfImpact& hit, float slop) const {
  const Point* const sunk = std::ranges::find_if(points_, [&](const Point& point) {
    return point.part == hit.part && point.separation < -slop && dot(point.normal, hit.normal) < -0.5F;
  });
  if (sunk != points_.end() && !opposes(hit)) hit.normal = sunk->normal;
}

// In a deep overlap the manifold's normals may not oppose the motion, so the cast's normal is used.
void ImpactSolver::use_point_of_cast(const BodyParts& parts, const TimeOfImpact& hit, float slop) {
  points_.assign(1,
                 {hit.point, hit.normal, -std::max(slop, hit.depth), parts.of_piece(hit.other, hit.piece), hit.part});
}

void ImpactSolver::ask_hook(const BodyParts& parts, const StepParameters& step, double time, const Path& fast_body,
                            const Path& other) {
  const auto velocity_at = [&](const Path& path, const Position& point) {
    return path.velocity + cross(path.spin_at(time), geometry::narrow(point - path.centre_at(time)));
  };
  // A cast shrinks the fast body by up to this much. The overlap that comes of that is not the bodies' own.
  const float shrinking = Tolerances::standing_margin(
      pair_size(step.tolerances, parts.bodies.poses[fast_body.index], parts.bodies.poses[other.index]));
  hooked_.clear();
  for (Point* first = points_.begin(); first != points_.end();) {
    Point* const end = std::find_if(first + 1, points_.end(), [&](const Point& point) {
      return point.part != first->part || point.other != first->other || point.normal != first->normal;
    });
    const Point& deepest = *std::ranges::min_element(first, end, {}, &Point::separation);
    for (; first != end; ++first) first->answer = static_cast<std::uint32_t>(hooked_.size());
    const Position& point = deepest.position;
    hooked_.push_back(
        describe_for_hook(parts, {.a = deepest.other,
                                  .b = {fast_body.index, deepest.part, deepest.mesh_material},
                                  .point = point,
                                  .normal = deepest.normal,
                                  .separation = std::min(deepest.separation + shrinking, 0.0F),
                                  .velocity = velocity_at(fast_body, point) - velocity_at(other, point)}));
  }
  call_hook(*step.contact_hook, hooked_);
}

void ImpactSolver::drop_refused_points() {
  points_.erase_if([&](const Point& point) { return !hooked_[point.answer].enabled; });
}

bool ImpactSolver::hook_keeps(const BodyParts& parts, const BoundsTree& statics, const StepParameters& step,
                              const TimeOfImpact& hit, const Path& fast_body, const Path& other) {
  const Bodies& bodies = parts.bodies;
  const float slop = pair_slop(step.tolerances, parts.shapes, bodies.poses[fast_body.index], bodies.poses[other.index]);
  find_points(bodies, parts.shapes, statics, slop, hit, fast_body, other);
  const BodyPart met = parts.of_piece(other.index, hit.piece);
  points_.erase_if([&](const Point& point) { return point.part != hit.part || point.other.part != met.part; });
  if (!opposes(hit)) use_point_of_cast(parts, hit, slop);
  ask_hook(parts, step, hit.time, fast_body, other);
  drop_refused_points();
  return opposes(hit);
}

}  // namespace scree
