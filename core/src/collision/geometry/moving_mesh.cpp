#include "collision/geometry/moving_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "collision/geometry/face_triangles.hpp"
#include "collision/geometry/facets.hpp"
#include "collision/geometry/mesh_manifolds.hpp"
#include "collision/geometry/mesh_tree.hpp"

namespace scree::geometry {
namespace {

/// Only the corners that stand out can touch a plane.
class PlaneContacts {
 public:
  /// `height` is that of the mesh's centre.
  PlaneContacts(const MeshGeometry& mesh, const MeshMotion& motion, const Vector& normal, double height,
                MeshScratch& scratch)
      : mesh_(mesh),
        motion_(motion),
        normal_(narrow(normal)),
        up_(narrow(unrotate(motion.frame.axes, normal))),
        tilt_(narrow(unrotate(motion.frame.axes, widen(cross(normal_, motion.turn))))),
        height_(static_cast<float>(height)),
        manifolds_(scratch.manifolds, motion.slop, most_materials) {
    search(mesh.tree.root());
    manifolds_.finish();
  }

 private:
  static constexpr std::size_t most_materials = 8;

  /// Whether any of a box may come within the margin. Its middle is measured from the mesh's centre.
  [[nodiscard]] bool is_near(const Vec3& middle, const Vec3& half) const {
    const Vec3 later = up_ + tilt_;
    const float now = dot(up_, middle) - dot(abs(up_), half);
    const float then = dot(later, middle) - dot(abs(later), half) + dot(normal_, motion_.displacement);
    return height_ + std::min(now, then) <= motion_.margin;
  }

  void search(std::uint32_t index) {
    const MeshFeatures& features = *mesh_.features;
    const BoundsTree::Node& node = mesh_.tree.node(index);
    for (std::uint32_t slot = 0; slot < node.size; ++slot) {
      const std::uint32_t child = node.children[slot];
      if (!node.is_leaf) {
        const Bounds box = node.boxes.get(slot);
        if (is_near((box.low + box.high) / 2 - features.centre, (box.high - box.low) / 2)) search(child);
        continue;
      }
      for (std::size_t i = 0; i < 3; ++i) {
        if (!features.triangles[child].has_corner(i)) continue;
        const Vec3 corner = mesh_.vertices[mesh_.triangles[child][i]] - features.centre;
        if (!is_near(corner, {})) continue;
        manifolds_.add(manifolds_.find(normal_, mesh_.material_index(child), false),
                       narrow(rotate(motion_.frame.axes, widen(corner))), height_ + dot(up_, corner));
      }
    }
  }

  const MeshGeometry& mesh_;
  const MeshMotion& motion_;
  Vec3 normal_;
  Vec3 up_;    ///< the normal in the mesh's axes
  Vec3 tilt_;  ///< how the step changes it
  float height_;
  baseline::meshes::ManifoldSet manifolds_;
};

float turning_margin(const MeshGeometry& mesh, const MeshMotion& motion) {
  return motion.margin + std::min(length(motion.turn), 1.0F) * mesh.features->radius;
}

/// How far from its centre a mesh may meet something.
double reach_of(const MeshGeometry& mesh, const MeshMotion& motion) {
  return mesh.features->radius + turning_margin(mesh, motion) + cast_steps * length(motion.displacement);
}

/// The normal of the face of a box that is all that a ball about `centre` can meet of it.
std::optional<Vector> lone_face(const Part& part, const Vector& centre, double reach) {
  if (part.kind != PartKind::Box) return std::nullopt;
  const Vector half = widen(part.half_extents);
  const Vector beyond = abs(centre) - half;
  const std::size_t axis = beyond.x >= std::max(beyond.y, beyond.z) ? 0 : beyond.y >= beyond.z ? 1 : 2;
  if (std::max(component(beyond, (axis + 1) % 3), component(beyond, (axis + 2) % 3)) > -reach) return std::nullopt;
  Vector normal;
  component(normal, axis) = std::copysign(1.0, component(centre, axis));
  return normal;
}

/// The convex part is taken to move against the mesh, and the contacts are then turned round.
void collide_with_convex(Part part, const MeshGeometry& mesh, const MeshMotion& motion, const Vector& centre,
                         std::span<const SunkContact> sunk, MeshScratch& scratch) {
  Vector middle;
  if (part.kind == PartKind::Box) {
    const Vector half = widen(part.half_extents);
    const double reach = reach_of(mesh, motion);
    // Floats could not hold the mesh's slop across a vast box, so only the part of it nearby is kept.
    for (const std::size_t axis : axes) {
      const double low = std::max(-component(half, axis), component(centre, axis) - 3 * reach);
      const double high = std::min(component(half, axis), component(centre, axis) + 3 * reach);
      if (low >= high) return;
      component(middle, axis) = (low + high) / 2;
      component(part.half_extents, axis) = static_cast<float>((high - low) / 2);
    }
    part.bounding_radius = length(part.half_extents);
    part.inner_radius = std::min({part.half_extents.x, part.half_extents.y, part.half_extents.z});
  }
  const Basis<double>& axes = motion.frame.axes;
  Approach approach{unrotate(axes, -widen(motion.displacement)), turning_margin(mesh, motion), motion.slop};
  for (const SunkContact& contact : sunk) {
    if (contact.depth > std::max(part.inner_radius / 2, length(approach.viewpoint)))
      approach.viewpoint = narrow(unrotate(axes, widen(contact.normal * -contact.depth)));
  }
  const Convex convex{.part = &part, .frame = motion.frame.local(Frame{middle}), .radius = part.radius};
  baseline::collide_with_mesh(mesh, convex, approach, 0, scratch);
  for (MeshManifold& manifold : scratch.manifolds) {
    const Vector normal = -rotate(axes, widen(manifold.normal));
    manifold.normal = narrow(normal);
    for (MeshManifold::Point& point : std::span(manifold.room.data(), manifold.count)) {
      const Vector on_core = middle + rotate(axes, widen(point.position));
      point.position = narrow(on_core + normal * (double{part.radius} + point.separation) - centre);
    }
  }
}

/// Takes a fixed box or hull as the mesh of its faces, whose touches can be judged one by one. Returns false if the two
/// are deep in each other, where a solid knows the way out better than its faces do.
bool collide_with_faces(const Part& part, const MeshGeometry& mesh, const MeshMotion& motion, const Vector& centre,
                        MeshScratch& scratch, MovingMeshScratch& moving) {
  const double reach = reach_of(mesh, motion);
  bool holds_centre = true;
  moving.faces.clear();
  for_each_face_triangle(
      part, {},
      [&](const Vector& normal, double offset) {
        holds_centre = holds_centre && dot(normal, centre) < offset;
        return std::abs(dot(normal, centre) - offset) <= reach;
      },
      [&](const Triangle& corners) { moving.faces.push_back(corners); });
  const MeshPair pair{{.part = &part, .faces = moving.faces}, mesh, motion, centre};
  return !holds_centre && collide_untangled(pair, scratch, moving);
}

/// Whether the surface at a point, in the mesh's own frame, has no solid behind it.
bool is_sheet_at(const MeshGeometry& mesh, const Vector& point) {
  double limit = std::numeric_limits<float>::max();
  bool is_sheet = false;
  baseline::walk_in_order(baseline::MeshTree{mesh}, baseline::Bubble(point), limit, [&](std::uint32_t triangle) {
    const Triangle corners = mesh.corners(triangle);
    const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (area == Vector{}) return;
    const double distance = distance_to_triangle(corners, normalized(area), point);
    if (distance < limit) is_sheet = mesh.features->triangles[triangle].inward == Vec3{};
    limit = std::min(limit, distance);
  });
  return is_sheet;
}

/// An open shell keeps as far from a fixed box, hull or plane as from a fixed mesh, or their seam would be a step.
void add_skin(const MeshGeometry& mesh, const MeshMotion& motion, const Vector& centre,
              std::span<MeshManifold> manifolds) {
  for (MeshManifold& manifold : manifolds) {
    if (!is_sheet_at(mesh, motion.frame.local(centre + widen(manifold.room[0].position)))) continue;
    for (MeshManifold::Point& point : std::span(manifold.room.data(), manifold.count))
      point.separation -= facets::skin_slops * motion.slop;
  }
}

/// A copy is as true as its own size needs, which is too little for a much smaller partner.
const MeshGeometry* copy_of(const MeshGeometry& mesh, const MeshGeometry& partner, bool is_rough) {
  const MeshFeatures* const features = mesh.features.get();
  if (features == nullptr || features->radius > 2 * partner.features->radius) return &mesh;
  if (is_rough && features->rough != nullptr) return features->rough.get();
  return features->coarse != nullptr ? features->coarse.get() : &mesh;
}

}  // namespace

void follow_arcs(const MeshMotion& motion, const Vec3& arm, std::span<MeshManifold> manifolds) {
  for (MeshManifold& manifold : manifolds) {
    const std::span points(manifold.room.data(), manifold.count);
    for (auto& [position, separation] : points) {
      const Vec3 along = cross(motion.turn, arm + position);
      const Vec3 inwards = cross(motion.turn, along);
      const float closing = -dot(manifold.normal, motion.displacement_at(position));
      const float bend = dot(manifold.normal, inwards);
      if (separation <= 0 || closing <= 0 || bend <= motion.slop / 2) continue;
      const float time =
          std::min((closing - std::sqrt(std::max(closing * closing - 2 * bend * separation, 0.0F))) / bend, 1.0F);
      position += along * time + inwards * (time * time / 2);
      separation -= bend * time * time / 2;
    }
    std::iter_swap(points.begin(), std::ranges::min_element(points, {}, &MeshManifold::Point::separation));
  }
}

void turn_manifolds(const Basis<double>& axes, std::span<MeshManifold> manifolds) {
  for (MeshManifold& manifold : manifolds) {
    manifold.normal = narrow(rotate(axes, widen(manifold.normal)));
    for (MeshManifold::Point& point : std::span(manifold.room.data(), manifold.count))
      point.position = narrow(rotate(axes, widen(point.position)));
  }
}

std::span<const MeshManifold> collide_moving_mesh(const Part& obstacle, const Part& mesh, const MeshMotion& motion,
                                                  MeshScratch& scratch, MovingMeshScratch& moving) {
  const Frame frame = frame_of(obstacle);
  const auto inwards = [&](Vec3& v) { v = narrow(unrotate(frame.axes, widen(v))); };
  MeshMotion local = motion;
  local.frame = frame.local(motion.frame);
  for (Vec3* v : {&local.displacement, &local.turn, &local.up}) inwards(*v);
  for (SunkContact& contact : moving.sunk) {
    inwards(contact.normal);
    inwards(contact.position);
  }

  const MeshGeometry& geometry = *mesh.mesh;
  const Vector centre = local.frame.place(widen(geometry.features->centre));
  const bool is_fixed_solid = !motion.meets_solid && obstacle.kind != PartKind::Mesh && obstacle.kind <= PartKind::Box;
  bool needs_skin = is_fixed_solid && !geometry.features->is_closed;
  if (needs_skin) local.margin += facets::skin_slops * motion.slop;
  scratch.manifolds.clear();
  if (obstacle.kind == PartKind::Plane) {
    const PlaneContacts on_plane(geometry, local, {0, 1, 0}, centre.y, scratch);
  } else if (obstacle.kind == PartKind::Mesh) {
    // Against large triangles a fine mesh is cheap, and rolls more smoothly than its coarse copy would.
    const float spacing =
        2 * length(PartBounds(obstacle).half_extents) / std::sqrt(static_cast<float>(obstacle.mesh->triangle_count()));
    const bool is_dense = spacing < geometry.features->radius / 4;
    const auto pair_of = [&](bool is_rough) {
      return MeshPair{{&obstacle, is_dense ? copy_of(*obstacle.mesh, geometry, is_rough) : obstacle.mesh},
                      is_dense ? *copy_of(geometry, geometry, is_rough) : geometry,
                      local,
                      centre};
    };
    collide_meshes(pair_of(false), pair_of(true), scratch, moving);
  } else if (const std::optional<Vector> normal = lone_face(obstacle, centre, reach_of(geometry, local))) {
    const double height = dot(*normal, centre) - dot(abs(*normal), widen(obstacle.half_extents));
    const PlaneContacts on_face(geometry, local, *normal, height, scratch);
  } else if (is_fixed_solid && collide_with_faces(obstacle, geometry, local, centre, scratch, moving)) {
    needs_skin = false;
  } else {
    scratch.manifolds.clear();
    collide_with_convex(obstacle, geometry, local, centre, moving.sunk, scratch);
  }

  if (needs_skin) add_skin(geometry, local, centre, scratch.manifolds);
  turn_manifolds(frame.axes, scratch.manifolds);
  return scratch.manifolds;
}

}  // namespace scree::geometry
