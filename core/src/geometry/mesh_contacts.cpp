// Alone, a triangle's edges stand in a body's way even where the next triangle carries the surface on. So contacts are
// accepted in turn, faces first and the deepest first, and each leaves a barrier: the plane that it holds the body
// above. What lies beneath a barrier cannot be struck, and only widens that barrier's patch. This needs no record of
// which triangles are neighbours, so it serves meshes with duplicate vertices, T-junctions and any winding.
#include "geometry/mesh_contacts.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace scree::geometry {

class MeshCollider::Pass {
 public:
  Pass(MeshCollider& collider, const MeshGeometry& mesh, const Convex& body, const Approach& approach)
      : own_(collider), mesh_(mesh), body_(body), approach_(approach) {}

  void run() {
    for (const std::uint32_t triangle : own_.near_) classify(triangle);
    sort_deepest_first(own_.faces_);
    for (const Nearby& face : own_.faces_) {
      if (!merge_if_covered(face)) accept(face);
    }
    own_.rims_.erase_if([&](Nearby& rim) {
      return merge_if_covered(rim) || add_if_gentle(rim) ||
             !(rim.touch = foresee(Convex::of(rim.corners), body_, approach_, rim.normal)).is_near;
    });
    sort_deepest_first(own_.rims_);
    for (const Nearby& rim : own_.rims_) {
      if (merge_if_covered(rim)) continue;
      is_foot_of_slope(rim) ? add_slope(rim) : accept(rim);
    }
    own_.patches_.erase_if([](const MeshPatch& patch) { return patch.patch.empty(); });
  }

 private:
  /// Normals within 1.8° share a patch.
  static constexpr double same_normal = 0.9995;

  static void sort_deepest_first(Buffer<Nearby>& triangles) {
    std::ranges::sort(triangles, {}, [](const Nearby& t) { return std::tuple(t.touch.at.distance, t.index); });
  }

  void classify(std::uint32_t index) {
    const Triangle corners = mesh_.corners(index);
    const Vector& centre = body_.frame.origin;
    const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double twice_area = length(area);
    const Vector wound = area * (1 / twice_area);
    const double height = dot(wound, centre - corners[0]);
    const Vector normal = height < 0 ? -wound : wound;
    const double closing = approach_.closing(normal);
    const Vector lowest = body_.support(-normal);
    const double gap = dot(normal, lowest - corners[0]) - body_.radius;
    if (gap > approach_.margin + closing) return;

    const Vector shift = gap > 0 && closing > gap ? approach_.travel * (gap / closing) : Vector{};

    double outside_now = -endless;
    double outside_then = -endless;
    double longest = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const Vector side = corners[(i + 1) % 3] - corners[i];
      const double side_length = length(side);
      const Vector out = cross(side, wound) * (1 / side_length);

      outside_now = std::max(outside_now, dot(out, lowest - corners[i]));
      outside_then = std::max(outside_then, dot(out, lowest + shift - corners[i]));
      longest = std::max(longest, side_length);
    }
    const double tie = approach_.slop / 32;
    const bool lies_on_it = gap <= approach_.slop && outside_now <= tie;
    // A sliver's normal is mostly rounding. And a core that reaches far through the plane may be passing the triangle
    // by.
    const bool is_face = (lies_on_it || outside_then <= tie) && twice_area > approach_.slop * longest &&
                         gap + body_.radius > -approach_.margin;
    (is_face ? own_.faces_ : own_.rims_)
        .push_back({corners, normal, {{gap, normal, lowest}, lies_on_it ? Vector{} : shift, true}, index});
  }

  Patch& patch_for(const Vector& normal, std::uint32_t triangle, const Facing& facing) {
    const std::uint8_t material = mesh_.material_index(triangle);
    // A body that touches at a point can hold only one normal in a patch.
    double best = facing.feature.count == 1 ? 0.999999 : same_normal;
    const bool is_full = own_.patches_.size() == most_patches;
    if (is_full) best = -endless;
    MeshPatch* found = nullptr;
    for (MeshPatch& patch : own_.patches_) {
      const double agreement = dot(patch.patch.normal(), normal);
      if (!(agreement > best) || (patch.material != material && !is_full)) continue;
      best = agreement;
      found = &patch;
    }
    if (found == nullptr) {
      found = own_.patches_.extend(1).data();
      found->material = material;
      found->patch.start(normal, approach_.slop);
    }
    return found->patch;
  }

  void accept(const Nearby& triangle) {
    const Vector& normal = triangle.touch.at.normal;
    const Convex convex = Convex::of(triangle.corners);
    own_.barriers_.push_back({Facing(body_, normal, triangle.touch.shift), dot(convex.support(normal), normal)});
    const Facing& facing = own_.barriers_.back().facing;
    add_touch(convex, body_, triangle.touch, facing, approach_, patch_for(normal, triangle.index, facing));
  }

  void add_overlap_along(const Facing& facing, const Nearby& triangle, double least) {
    if (facing.feature.count == 1) return;
    const Vector& normal = facing.axes.z;
    const std::size_t patches = own_.patches_.size();
    Patch& patch = patch_for(normal, triangle.index, facing);
    add_overlap(Convex::of(triangle.corners), body_, facing, least, approach_.reach(normal), approach_.slop, patch);
    if (patch.empty()) own_.patches_.resize(patches);
  }

  bool merge_if_covered(const Nearby& triangle) {
    for (const Barrier& barrier : own_.barriers_) {
      const auto height = [&](std::size_t i) { return barrier.height_of(triangle.corners[i]); };
      const double top = std::max({height(0), height(1), height(2)});
      if (top > approach_.slop / 4) continue;
      if (top >= -approach_.reach(barrier.facing.axes.z)) add_overlap_along(barrier.facing, triangle, -endless);
      return true;
    }
    return false;
  }

  /// Whether the triangle comes nearest just where it rises out of a barrier. A body that runs up to a slope is nearest
  /// to the crease, but will meet the face. The edge of a pillar is different: all of it is as near as its foot.
  [[nodiscard]] bool is_foot_of_slope(const Nearby& rim) const {
    constexpr double least_lean = 0.02;
    const Vector foot = rim.touch.at.surface_a(body_) + rim.touch.shift -
                        rim.touch.at.normal * dot(rim.touch.shift, rim.touch.at.normal);
    return std::ranges::any_of(own_.barriers_, [&](const Barrier& barrier) {
      if (barrier.height_of(foot) > approach_.slop || dot(barrier.facing.axes.z, rim.touch.at.normal) > same_normal)
        return false;
      return std::ranges::all_of(rim.corners, [&](const Vector& corner) {
        return barrier.height_of(corner) <= approach_.slop ||
               dot(rim.touch.at.normal, corner - foot) < -least_lean * length(corner - foot);
      });
    });
  }

  /// On smooth ground, most triangles are beside a barrier and have the body clear of their plane all through the step.
  /// Their edges then cannot matter.
  bool add_if_gentle(const Nearby& rim) {
    constexpr double gentle = 0.9;
    const auto is_alike = [&](const Barrier& barrier) { return dot(barrier.facing.axes.z, rim.normal) > gentle; };
    if (rim.touch.at.distance < approach_.closing(rim.normal) || std::ranges::none_of(own_.barriers_, is_alike))
      return false;
    if (own_.barriers_[0].facing.feature.count > 1) add_slope(rim);
    return true;
  }

  void add_slope(const Nearby& rim) {
    add_overlap_along(Facing(body_, rim.normal, rim.touch.shift), rim,
                      std::min(rim.touch.at.distance, 0.0) - approach_.margin);
  }

  MeshCollider& own_;
  const MeshGeometry& mesh_;
  const Convex& body_;
  const Approach& approach_;
};

std::span<MeshCollider::MeshPatch> MeshCollider::collide(const MeshGeometry& mesh, const Convex& body,
                                                         const Approach& approach, TriangleFinder* find) {
  find(mesh, body, approach, near_);
  if (near_.empty()) return {};
  faces_.clear();
  rims_.clear();
  barriers_.clear();
  patches_.clear();
  Pass(*this, mesh, body, approach).run();
  return patches_;
}

}  // namespace scree::geometry
