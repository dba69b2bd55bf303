#include "dynamics/solver/wall_ends.hpp"

#include "collision/geometry/near_parts.hpp"
#include "collision/geometry/pieces.hpp"
#include "collision/geometry/separation.hpp"
#include "dynamics/contacts/placed_manifold.hpp"
#include "dynamics/contacts/response.hpp"

namespace scree {
namespace {

/// The point is in the shape's frame.
bool is_within(const ShapeRecord& shape, const Position& point, double reach) {
  using geometry::Convex;
  double limit = 1;
  const baseline::SweptBox box{point, {reach, reach, reach}, {}};
  baseline::for_each_piece(shape, box.beam(), limit, [&](const Convex& piece, std::uint32_t) {
    if (separation(piece, Convex::ball(point), reach / 8, {}, reach).distance <= reach) limit = -1;
  });
  return limit < 0;
}

}  // namespace

bool wall_goes_on(const SolverContext& context, const Contact& support, std::size_t point, const Vec3& travel,
                  float elapsed, float reach) {
  const Bodies& bodies = context.bodies;
  const Manifold& manifold = context.manifold_of(support);
  const Pose a = pose_beside_b(bodies, support, &manifold);
  const Pose& b = bodies.poses[support.b];
  const PlacedManifold placed = place_manifold(support, manifold, a, b);
  const Pose& wall = support.has(Contact::FixedA) ? a : b;
  const Vec3 across = placed.normal * (support.has(Contact::FixedA) ? placed.separations[point] : 0);
  const Position from_wall = (b.origin - wall.origin) + geometry::widen(placed.on_b[point] - across);

  const Velocity& velocity = bodies.velocities[support.fixed_body()];
  const Vec3 arm = geometry::narrow(from_wall) - rotate(wall.orientation, wall.centre);
  const Vec3 slide = tangential(travel - (velocity.linear + cross(velocity.angular, arm)) * elapsed, placed.normal);
  return is_within(context.shapes.records()[wall.shape],
                   geometry::Frame::at({}, wall.orientation).local(from_wall + geometry::widen(slide)), reach);
}

}  // namespace scree
