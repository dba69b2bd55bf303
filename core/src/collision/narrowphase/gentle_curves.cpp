#include "collision/narrowphase/gentle_curves.hpp"

#include "collision/geometry/gentle_curve.hpp"
#include "collision/narrowphase/curved/form.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"
#include "model/bodies/images.hpp"

namespace scree::SCREE_ISA {
namespace {

geometry::Flatness flatness_for(const Part& body, const StepParameters& step, float slop, double pressing) {
  const float margin = Tolerances::standing_margin(step.tolerances.size(body.bounding_radius, body.bounding_radius));
  // Without gravity, the load comes from forces that are unknown here, and so is the speed of the rocking.
  const float small_fall = step.tolerances.gravity > 0 ? 2 * slop : margin / 4;
  return {slop, small_fall, margin, pressing * step.longest_dt * step.longest_dt};
}

/// Fills the manifold of one lane, or leaves it empty if the kernel's should stand. It places the parts again in
/// doubles: the rounding of a float offset from the large one's centre would be enough to keep a stack shaking.
void rest_one_pair(const hulls::Pair& pair, const Pose& pose_a, const Pose& pose_b, bool is_a_small,
                   const StepParameters& step, const ManifoldLanes& found, hulls::ManifoldPoints& manifold) {
  using namespace geometry;
  const Part& body = is_a_small ? pair.a : pair.b;
  const Part& ground = is_a_small ? pair.b : pair.a;
  if (form_of(ground) == Form::Custom || form_of(body) == Form::Ellipsoid ||
      ground.bounding_radius < least_ground_ratio * body.bounding_radius)
    return;
  const Frame frame_a = Convex::of(pair.a, Frame::at({}, pose_a.orientation)).frame;
  const double sense = is_a_small ? -1 : 1;
  const Vector normal = widen(lane_of(found.normal, pair.lane));
  const double pressing = -sense * dot(widen(step.gravity), rotate(frame_a.axes, normal));
  if (pressing < 0) return;  // The large body is on top, and must be free to roll.

  std::size_t deepest = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < max_points; ++i) {
    count += found.separation[i][pair.lane] < no_point ? 1 : 0;
    if (found.separation[i][pair.lane] < found.separation[deepest][pair.lane]) deepest = i;
  }
  const double separation = found.separation[deepest][pair.lane];
  if (separation > body.bounding_radius) return;

  const Frame frame_b =
      frame_a.local(Convex::of(pair.b, Frame::at(pose_b.origin - pose_a.origin, pose_b.orientation)).frame);
  const Frame ground_frame = is_a_small ? frame_b : Frame{};
  const Frame body_frame = is_a_small ? Frame{} : frame_b;
  const Vector on_b = frame_b.origin + widen(lane_of(found.point[deepest], pair.lane)) - normal * double{pair.b.radius};
  const NearestPoint nearest{ground_frame.local(is_a_small ? on_b : on_b - normal * separation),
                             unrotate(ground_frame.axes, normal * sense), separation, count == 1};
  ManifoldPoints points;
  if (!rest_on_gentle_curve(ground, {.part = &body, .frame = ground_frame.local(body_frame), .radius = body.radius},
                            nearest, flatness_for(body, step, pair.slop, pressing), points))
    return;

  const Vector a_to_b = rotate(ground_frame.axes, points.normal()) * sense;
  manifold.normal = narrow(a_to_b);
  manifold.gap = found.gap[pair.lane];
  for (const ManifoldPoints::Point& point : points.reduce()) {
    Vector position = rotate(ground_frame.axes, widen(point.position()));
    if (is_a_small)
      position += a_to_b * (double{point.separation} + body.radius + ground.radius) - widen(pair.placement.origin);
    manifold.add(narrow(position), point.separation);
    manifold.gap = std::min(manifold.gap, point.separation);
  }
}

}  // namespace

void rest_on_gentle_curves(const NarrowInputs& in, const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b,
                           FunctionRef<Image(std::size_t lane)> image_at, const PartPairs& pairs,
                           const SmallBodies& small, ManifoldLanes& manifolds) {
  const std::uint32_t lanes =
      (small.a | small.b) & bits(manifolds.least_separation() < no_point) & first_lanes(pairs.count);
  if (lanes == 0) return;
  const ManifoldLanes flat =
      hulls::collide_each(pairs, lanes, [&](const hulls::Pair& pair, hulls::ManifoldPoints& manifold) {
        rest_one_pair(pair, in.bodies.poses[a[pair.lane]], pose_in(image_at(pair.lane), in.bodies.poses[b[pair.lane]]),
                      (small.a >> pair.lane & 1U) != 0, in.step, manifolds, manifold);
      });
  manifolds.take(flat.separation[0] < no_point, flat);
}

}  // namespace scree::SCREE_ISA
