#include "collision/continuous/mesh_cast.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "collision/continuous/time_of_impact.hpp"
#include "collision/narrowphase/neighbours.hpp"

namespace scree {
namespace {

using namespace geometry;

/// A cast at one time, looking some seconds ahead.
struct MeshMoment {
  Frame other;  ///< in the world
  MeshMotion motion;
  Vector centre;  ///< of the mesh, in the other body's frame

  MeshMoment(const MeshCast& cast, double time, double ahead) : other(cast.other.frame_at(cast.bodies, time)) {
    motion.frame = other.local(cast.path.frame_at(cast.bodies, time)).place(frame_of(cast.mesh));
    centre = motion.frame.place(widen(cast.mesh.mesh->features->centre));
    const Vector spin = widen(cast.path.spin_at(time));
    const Vector other_spin = widen(cast.other.spin_at(time));
    const Position place = other.place(centre);
    const Vector velocity = widen(cast.path.velocity - cast.other.velocity) +
                            cross(spin, place - cast.path.centre_at(time)) -
                            cross(other_spin, place - cast.other.centre_at(time));
    motion.displacement = narrow(unrotate(other.axes, velocity * ahead));
    motion.turn = narrow(unrotate(other.axes, (spin - other_spin) * ahead));
    motion.up = motion.displacement == Vec3{} ? Vec3{} : narrow(-normalized(widen(motion.displacement)));
    motion.margin = cast.slop;
    motion.slop = cast.slop;
    motion.meets_solid = !cast.bodies.traits[cast.other.index].has(Traits::Fixed);
  }
};

/// A sliding mesh lies a little beneath the surface, and so runs deep into the edge of a flush piece. If a contact is
/// `deep`, this is the normal of one across it that only grazes, or else of a face that is `pierced`. Otherwise it is
/// zero.
Vec3 way_over(std::span<const MeshManifold> found, const Vec3& pierced, float deep, float graze) {
  for (const MeshManifold& edge : found) {
    if (edge.points()[0].separation > deep) continue;
    for (const MeshManifold& top : found) {
      if (std::abs(top.points()[0].separation) < graze && std::abs(dot(top.normal, edge.normal)) < 0.8F)
        return top.normal;
    }
    if (pierced != Vec3{} && dot(pierced, edge.normal) < 0.5F) return pierced;
  }
  return {};
}

}  // namespace

std::span<const MeshManifold> MeshCaster::collide(const MeshCast& cast, const MeshMotion& motion) {
  find_neighbours({cast.bodies, cast.shapes}, cast.statics,
                  {cast.path.index, cast.mesh, cast.other.index, cast.obstacle}, motion, moving_.neighbours);
  return collide_moving_mesh(cast.obstacle, cast.mesh, motion, triangles_, moving_);
}

bool MeshCaster::find_time_of_impact(const MeshCast& cast, double start, float depth, TimeOfImpact& earliest) {
  // Over this turn, a point leaves its tangent by less than the depth of a sliding body's cast.
  constexpr double most_turn = 0.1;
  constexpr int most_slices = 64;
  const double rate = cast.path.turn_rate() + cast.other.turn_rate();
  const double short_slice = rate > 0 ? most_turn / rate : endless;
  const double long_slice = std::max(short_slice, (earliest.time - start) / most_slices);
  const MeshFeatures& features = *cast.mesh.mesh->features;
  const PartKind kind = cast.obstacle.kind;
  const bool meets_triangles = kind == PartKind::Mesh || (cast.bodies.traits[cast.other.index].has(Traits::Fixed) &&
                                                          (kind == PartKind::Hull || kind == PartKind::Box));
  // Once an open shell has crossed another surface, nothing tells which side it came from.
  if (!features.is_closed && meets_triangles) depth = std::min(depth, 1.5F * cast.slop);
  float level = 0;  // the separation that it starts with
  double time = start;
  moving_.sunk.clear();
  bool is_near = true;
  Vec3 lift;
  for (int iteration = 0; iteration < 8 * most_slices && time < earliest.time; ++iteration) {
    // A mesh that spins very fast takes long slices while it is clear, and once half of the iterations are spent.
    const double slice = is_near && iteration < 4 * most_slices ? short_slice : long_slice;
    const double ahead = std::min(earliest.time - time, slice);
    MeshMoment now(cast, time, ahead);
    now.motion.frame.origin += widen(lift);
    now.motion.margin += depth + std::min(length_squared(now.motion.turn), 1.0F) / 2 * features.radius;
    const std::span<const MeshManifold> found = collide(cast, now.motion);
    for (std::size_t i = 0; iteration == 0 && i < found.size(); ++i)
      level = std::min(level, found[i].points()[0].separation - cast.slop / 4);
    if (!std::exchange(is_near, !found.empty()) && is_near && ahead > short_slice) continue;

    if (iteration > 0 && lift == Vec3{} && depth > 2 * cast.slop) {
      const bool pierces = cast.obstacle.kind == PartKind::Mesh && !moving_.piercings.empty();
      const Vec3 pierced = pierces ? rotate(cast.obstacle.orientation, moving_.piercings[0].towards_centre) : Vec3{};
      lift = way_over(found, pierced, level - depth / 2, depth / 4) * (depth / 2);
      if (lift != Vec3{}) continue;
    }

    float share = 1;
    for (const MeshManifold& manifold : found) {
      for (const auto& [position, separation] : manifold.points()) {
        const float closing = -dot(manifold.normal, now.motion.displacement_at(position));
        if (!(closing > 0)) continue;
        if (iteration > 0 && separation <= level - depth / 2) {
          earliest = {time, cast.other.index, narrow(rotate(now.other.axes, widen(manifold.normal))),
                      now.other.place(now.centre + widen(position))};
          earliest.depth = -separation;
          return true;
        }
        share = std::min(share, (separation - level + depth) / closing);
      }
    }
    if (share == 1 && ahead < slice) break;

    moving_.sunk.clear();
    for (const MeshManifold& manifold : found) {
      SunkContact deepest{manifold.normal};
      for (const auto& [position, separation] : manifold.points()) {
        const float later = separation + dot(manifold.normal, now.motion.displacement_at(position)) * share;
        if (-later > deepest.depth) deepest = {manifold.normal, position, -later};
      }
      if (deepest.depth > 0) moving_.sunk.push_back(deepest);
    }
    time += ahead * share;
  }
  return false;
}

std::span<const MeshManifold> MeshCaster::find_contacts(const MeshCast& cast, const TimeOfImpact& hit,
                                                        Position& centre) {
  const MeshMoment now(cast, hit.time, 0);
  centre = now.centre;
  moving_.sunk.assign(
      1, {narrow(unrotate(now.other.axes, widen(hit.normal))), narrow(now.other.local(hit.point) - centre), hit.depth});
  return collide(cast, now.motion);
}

}  // namespace scree
