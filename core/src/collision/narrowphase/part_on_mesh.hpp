// What a convex part of B asks of a mesh of A in each step.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/narrowphase/earlier_contacts.hpp"
#include "collision/narrowphase/mesh_pair.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "model/shapes/swing.hpp"

namespace scree::part_on_mesh {

using geometry::narrow;
using geometry::widen;

/// The margin for a part that goes along with a dynamic mesh, as a ball does in a falling cup.
inline float carried(const MeshPair& pair, const Part& part) {
  return std::min(pair.shared_travel, 4 * part.bounding_radius);
}

inline Vec3 in_part(const Part& part, const Vec3& of_body) {
  return part.orientation == Quat{} ? of_body : unrotate(part.orientation, of_body);
}

/// Whether the mesh has a frame of its own within its shape.
inline bool is_placed(const NarrowInputs& in, const MeshPair& pair) {
  return in.shape_of(pair.blank.a).part_tree != nullptr;
}

/// The move that would have undone a part's overlap in the last step, if that was deep. A thin part with one end sunk
/// in can settle until its centre is through the mesh, and must not then be taken to be on the other side.
inline Vec3 way_out(const Part& part, std::span<const EarlierContact> earlier) {
  Vec3 way;
  float deepest = part.inner_radius / 2;
  for (const EarlierContact& old : earlier) {
    const float depth = old.contact->touches() ? -old.contact->least_separation(*old.manifold) : 0;
    if (depth > deepest) way = old.manifold->normal * depth;
    deepest = std::max(deepest, depth);
  }
  return way;
}

/// Whether the last step's contacts, of which there must be some, still serve.
inline bool can_recycle(const MeshPair& pair, const Part& part, std::span<const EarlierContact> earlier) {
  const Manifold& manifold = *earlier[0].manifold;
  const bool touches = earlier[0].contact->touches();
  const bool is_curved = part.kind == PartKind::Curved;
  const float size = size_of_part(pair.size, part.bounding_radius);
  if (touches && pair.shared_travel > Tolerances::standing_margin(size)) return false;
  const float room =
      touches ? most_movement(size, is_curved)
              : manifold.first.separation - pair.falling - carried(pair, part) - Tolerances::standing_margin(size) / 2;
  const Vec3 shift = narrow(pair.motion.offset) - manifold.offset;
  const Quat turned = inverse(manifold.rotation) * pair.motion.rotation;
  const Vec3 drift = Vec3{turned.x, turned.y, turned.z} * 2;
  float moved = 0;
  if (part.position == Vec3{}) {
    moved = length(shift) + length(pair.motion.displacement);
  } else if (touches) {
    // A manifold's points are measured from the body's origin, so they go stale even if the part itself stays put.
    moved = length(shift) + length(cross(drift, part.position)) +
            length(pair.motion.displacement + cross(pair.motion.turn, rotate(pair.motion.rotation, part.position)));
  } else {
    const Vec3 arm = rotate(pair.motion.rotation, part.position);
    moved = length(shift + arm - rotate(manifold.rotation, part.position)) +
            length(pair.motion.displacement + cross(pair.motion.turn, arm));
  }
  if (!(moved < room)) return false;
  return moved + core_swing(part, abs(in_part(part, drift)) + abs(in_part(part, pair.own_turn))) < room &&
         !(is_curved && std::ranges::any_of(earlier, [](const EarlierContact& e) { return rocks(*e.contact); }));
}

struct Plan {
  geometry::MeshQuery query;
  Vec3 arm;         ///< from B's origin to the part's
  float least_gap;  ///< that would last long enough to be worth keeping
};

inline Plan plan(const NarrowInputs& in, const MeshPair& pair, const Part& mesh, const Part& part,
                 std::span<const EarlierContact> earlier) {
  const Vec3 arm = rotate(pair.motion.rotation, part.position);
  const Basis<float> basis =
      basis_of(part.orientation == Quat{} ? pair.motion.rotation : pair.motion.rotation * part.orientation);
  geometry::Convex convex{.part = &part,
                          .frame = {pair.motion.offset + widen(arm), {widen(basis.x), widen(basis.y), widen(basis.z)}},
                          .radius = part.radius};
  const Vec3 displacement = pair.motion.displacement + cross(pair.motion.turn, arm);
  const Vec3 turn = in_part(part, pair.own_turn);
  const float swing = core_swing(part, turn);
  const float standing_margin = Tolerances::standing_margin(size_of_part(pair.size, part.bounding_radius));
  // A wheel's spin moves none of its surface, but it leans as it rolls, so both ends of its tread keep their points.
  const float turning =
      std::min({swing, surface_swing(part, turn) + 4 * standing_margin, part.bounding_radius - part.radius});
  const float movement = length(displacement) + swing;
  // Most of the margin is there for recycling, and a moving body's manifold will not be recycled.
  geometry::Approach approach{.displacement = widen(displacement),
                              .margin = pair.falling + carried(pair, part) + turning +
                                        (movement > standing_margin / 2 ? standing_margin / 4 : standing_margin),
                              .slop = Tolerances::thin_slop(pair.size, part.inner_radius),
                              .viewpoint = way_out(part, earlier)};
  // A part that is clear of the mesh looks some steps ahead, and is not tested again until it may have closed the
  // gap. Among triangles that are larger than itself, looking further costs little.
  const float triangle_width =
      in.bodies.poses[pair.blank.a].bounding_radius / std::sqrt(static_cast<float>(mesh.mesh->triangle_count()));
  const float furthest =
      std::max(std::min(4 * movement, part.bounding_radius / 4),
               triangle_width > 2 * part.bounding_radius ? std::min(8 * movement, triangle_width) : 0);
  const float wanted = furthest + standing_margin / 2;
  const bool was_touching = !earlier.empty() && earlier[0].contact->touches();
  const float lookout = !was_touching && wanted > 2 * movement ? wanted : 0;

  if (is_placed(in, pair)) {
    const geometry::Frame frame = geometry::frame_of(mesh);
    convex.frame = frame.local(convex.frame);
    approach.displacement = unrotate(frame.axes, approach.displacement);
    approach.viewpoint = unrotate(mesh.orientation, approach.viewpoint);
  }
  return {{mesh.mesh, convex, approach, lookout}, arm, 2 * movement + pair.falling + standing_margin / 2};
}

}  // namespace scree::part_on_mesh
