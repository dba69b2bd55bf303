#include "collision/narrowphase/moving_mesh_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/neighbours.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "dynamics/contacts/placed_manifold.hpp"

namespace scree {
namespace {

using geometry::narrow;
using geometry::widen;

/// How far two dynamic meshes look for spare contacts. In a fine mesh that is a few triangles' width.
float widest_lookout(const Part& mesh) {
  const MeshFeatures& features = *mesh.mesh->features;
  const auto triangles =
      static_cast<float>((features.coarse != nullptr ? *features.coarse : *mesh.mesh).triangles.size());
  return features.radius * std::min(0.25F, 4 / std::sqrt(triangles));
}

void look_further(const NarrowInputs& in, const MeshPair& pair, const Part& mesh,
                  std::span<const EarlierContact> earlier, float standing_margin, geometry::MeshMotion& motion) {
  if (earlier.empty()) {
    motion.lookout = widest_lookout(mesh);
  } else if (!earlier[0].contact->touches()) {
    motion.lookout = std::min(widest_lookout(mesh), 1.5F * (earlier[0].manifold->first.separation + motion.margin));
  }
  if (pair.shared_travel <= standing_margin) return;
  const auto travel_of = [&](BodyIndex index) {
    const Vec3 travel =
        unrotate(in.bodies.poses[pair.blank.a].orientation, in.bodies.velocities[index].linear * in.step.dt);
    return travel * std::min(1.0F, mesh.mesh->features->radius / length(travel));
  };
  motion.if_stopped = {travel_of(pair.blank.b), -travel_of(pair.blank.a)};
}

/// Carries the last step's points along with B, as the solver did, to see how deep they are now. One that would be
/// very deep has been put somewhere else.
void recall_sunk_contacts(const MeshPair& pair, std::span<const EarlierContact> earlier, const Vec3& arm, float radius,
                          Buffer<geometry::SunkContact>& sunk) {
  sunk.clear();
  for (const EarlierContact& old : earlier) {
    const Manifold& from = *old.manifold;
    // A and B change places if the smaller has just been made static or kinematic.
    const Vec3 offset = pair.offset;
    if (4 * length(from.offset + unrotate(pair.motion.rotation, offset)) < length(from.offset - offset)) continue;
    const Quat turned = pair.motion.rotation * inverse(from.rotation);
    geometry::SunkContact deepest{from.normal};
    for (std::size_t i = 0; i < (old.contact->is_wide() ? baseline::max_points : 1); ++i) {
      const Manifold::Point& point = point_of(from, i);
      const Vec3 position = rotate(turned, point.position);
      const Vec3 shift = offset - from.offset + (position - point.position);
      const float depth = -point.separation - dot(from.normal, shift);
      if (depth > deepest.depth) deepest = {from.normal, position - arm, depth};
    }
    if (deepest.depth > 0 && deepest.depth < radius) sunk.push_back(deepest);
  }
}

}  // namespace

// A gap comes first among a pair's contacts. It is kept only once the spare contacts have been sought in full.
bool MovingMeshPairs::can_recycle(const MeshPair& pair, const Part& part, std::span<const EarlierContact> earlier) {
  if (pair.needs_new_contacts(earlier)) return false;
  const Manifold& manifold = *earlier[0].manifold;
  const MeshFeatures& features = *part.mesh->features;
  const float size = size_of_part(pair.size, features.radius);
  const Vec3 centre = part.position + rotate(part.orientation, features.centre);
  const Vec3 arm = rotate(pair.motion.rotation, centre);
  const float moved =
      distance_moved(pair.offset - manifold.offset + (arm - rotate(manifold.rotation, centre)),
                     inverse(manifold.rotation) * pair.motion.rotation,
                     pair.motion.displacement + cross(pair.motion.turn, arm), pair.motion.turn, features.radius);
  const float standing_margin = Tolerances::standing_margin(size);
  if (earlier[0].contact->touches()) return moved < standing_margin / 8 && pair.shared_travel <= standing_margin;
  const float gap = manifold.first.separation;
  return (earlier.size() > 1 || gap >= widest_lookout(part)) &&
         moved + pair.shared_travel < gap - pair.falling - standing_margin / 4;
}

void MovingMeshPairs::collide(const NarrowInputs& in, const MeshPair& pair, const Part& obstacle, const Part& mesh,
                              std::uint32_t key, std::span<const EarlierContact> earlier, MeshResults& results) {
  const MeshFeatures& features = *mesh.mesh->features;
  const geometry::Frame frame =
      geometry::Frame::at(pair.motion.offset, pair.motion.rotation).place(geometry::frame_of(mesh));
  const Vec3 arm = narrow(frame.place(widen(features.centre)) - pair.motion.offset);
  const float size = size_of_part(pair.size, features.radius);
  const float gravity = in.step.tolerances.gravity;
  const float turn = std::min(length(pair.motion.turn), 1.0F);
  geometry::MeshMotion motion{
      .frame = frame,
      .displacement = pair.motion.displacement + cross(pair.motion.turn, arm),
      .turn = pair.motion.turn,
      .up = gravity > 0 ? unrotate(in.bodies.poses[pair.blank.a].orientation, in.step.gravity / -gravity) : Vec3{},
      .margin =
          pair.falling + Tolerances::standing_margin(size) / 2 + std::min(turn * turn / 2, 0.1F) * features.radius,
      .slop = Tolerances::thin_slop(size, std::min(mesh.inner_radius, radius_or_endless(obstacle.inner_radius))),
      .meets_solid = !pair.blank.has(Contact::FixedA)};
  const bool keeps_gap = obstacle.kind == PartKind::Mesh && motion.meets_solid;
  if (keeps_gap) look_further(in, pair, mesh, earlier, Tolerances::standing_margin(size), motion);
  recall_sunk_contacts(pair, earlier, arm, features.radius, moving_.sunk);
  moving_.neighbours.clear();
  if (statics_ != nullptr) {
    find_neighbours({in.bodies, in.shapes}, *statics_, {pair.blank.b, mesh, pair.blank.a, obstacle}, motion,
                    moving_.neighbours);
  }
  const std::span<const geometry::MeshManifold> found = collide_moving_mesh(obstacle, mesh, motion, scratch_, moving_);
  if (!motion.meets_solid)
    follow_arcs(motion, arm - rotate(pair.motion.rotation, in.bodies.poses[pair.blank.b].centre), scratch_.manifolds);
  const float gap = moving_.clearance;
  const Manifold head = pair.manifold_of_gap(key, 0, gap);
  if (keeps_gap && (gap > 0 || found.empty())) results.add(pair.blank, {head});
  results.add_all(in, pair.blank, found, head, arm, earlier);
}

}  // namespace scree
