// Triangles tested one by one give ghost collisions at internal edges, where the surface in fact goes on. So contacts
// are accepted in turn, faces first and the deepest first, and each leaves a barrier: the plane that it holds the body
// above. What lies beneath a barrier cannot be hit, and only widens that barrier's manifold. This needs no record of
// which triangles are neighbours, so it serves meshes with duplicate vertices, T-junctions and any winding.
#include "collision/geometry/mesh_contacts.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <tuple>

#include "simd/native.hpp"

namespace scree::geometry {

namespace {

/// The space straight above and below a triangle.
struct Prism {
  const Triangle& corners;
  const Vector& normal;  ///< unit, and right-handed about the corners

  [[nodiscard]] Vector side(std::size_t i) const { return corners[i == 2 ? 0 : i + 1] - corners[i]; }
  [[nodiscard]] double longest_side() const {
    return std::sqrt(std::max({length_squared(side(0)), length_squared(side(1)), length_squared(side(2))}));
  }

  [[nodiscard]] bool holds(const Vector& point, double tie) const {
    const auto excess = [&](std::size_t i) {
      const double outside = dot(cross(side(i), normal), point - corners[i]);
      return outside * std::abs(outside) - tie * tie * length_squared(side(i));
    };
    return std::max({excess(0), excess(1), excess(2)}) <= 0;
  }
};

}  // namespace

class MeshCollider::Pass {
 public:
  Pass(MeshCollider& collider, const MeshGeometry& mesh, const Convex& body, const Approach& approach)
      : own_(collider), mesh_(mesh), body_(body), approach_(approach) {}

  void run() {
    for (const std::uint32_t triangle : own_.near_) classify(triangle & ~out_of_reach, triangle < out_of_reach);
    sort_deepest_first(own_.faces_);
    for (const Nearby& face : own_.faces_) {
      if (!merge_if_covered(face)) accept(face, true);
    }
    std::size_t kept = 0;
    for (Nearby& rim : own_.rims_) {
      if (merge_if_covered(rim) || add_if_gentle(rim)) continue;
      rim.touch = predict_touch(Convex::of(rim.corners), body_, approach_, rim.normal);
      if (rim.touch.is_near) own_.rims_[kept++] = rim;
    }
    own_.rims_.resize(kept);
    sort_deepest_first(own_.rims_);
    for (const Nearby& rim : own_.rims_) {
      if (merge_if_covered(rim)) continue;
      is_foot_of_slope(rim) ? add_slope(rim) : accept(rim, false);
    }
    own_.manifolds_.erase_if([](const MeshManifold& manifold) { return manifold.points.empty(); });
  }

 private:
  /// Normals within 1.8° share a manifold.
  static constexpr double same_normal = 0.9995;

  static void sort_deepest_first(Buffer<Nearby>& triangles) {
    if (triangles.size() > 1)
      std::ranges::sort(triangles, {}, [](const Nearby& t) { return std::tuple(t.touch.at.distance, t.index); });
  }

  SCREE_KERNEL void classify(std::uint32_t index, bool in_reach) {
    const Triangle corners = mesh_.corners(index);

    const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double twice_area = length(area);
    const Vector wound = area * (1 / twice_area);
    const double height = dot(wound, body_.frame.origin - corners[0]);
    const Vector normal = height < 0 ? -wound : wound;
    const double closing = approach_.closing(normal);
    const Vector lowest = body_.support(-normal);
    const double gap = dot(normal, lowest - corners[0]) - body_.radius;
    if (gap > approach_.margin + closing) return;

    const Vector shift = gap > 0 && closing > gap ? approach_.displacement * (gap / closing) : Vector{};

    const Prism outline{corners, wound};
    const double tie = approach_.slop / 32;
    const bool lies_on_it = gap <= approach_.slop && outline.holds(lowest, tie);
    // A sliver's normal is mostly rounding. And a core that reaches far through the plane may be passing the triangle
    // by.
    const bool is_face =
        (lies_on_it || ((gap > approach_.slop || shift != Vector{}) && outline.holds(lowest + shift, tie))) &&
        twice_area > approach_.slop * outline.longest_side() && gap + body_.radius > -approach_.margin;
    Nearby& found = (is_face ? own_.faces_ : own_.rims_).extend(1)[0];
    found.corners = corners;
    found.normal = found.touch.at.normal = normal;
    found.touch.at.distance = gap;
    found.touch.at.on_b = lowest;
    found.touch.shift = lies_on_it ? Vector{} : shift;
    found.index = index;
    found.in_reach = in_reach;
  }

  ManifoldPoints& manifold_for(const Vector& normal, std::uint32_t triangle, const Facing& facing) {
    const std::uint8_t material = mesh_.material_index(triangle);
    // A body that touches at a point can hold only one normal in a manifold.
    double best = facing.feature.count == 1 ? 0.999999 : same_normal;
    const bool is_full = own_.manifolds_.size() == most_manifolds;
    if (is_full) best = -endless;
    MeshManifold* found = nullptr;
    for (MeshManifold& manifold : own_.manifolds_) {
      const double agreement = dot(manifold.points.normal(), normal);
      if (!(agreement > best) || (manifold.material != material && !is_full)) continue;
      best = agreement;
      found = &manifold;
    }
    if (found == nullptr) {
      found = own_.manifolds_.extend(1).data();
      found->material = material;
      found->points.start(normal == facing.axes.z ? facing.axes : axes_about(normal), approach_.slop);
    }
    return found->points;
  }

  void accept(const Nearby& triangle, bool is_face) {
    const Vector& normal = triangle.touch.at.normal;
    const Convex convex = Convex::of(triangle.corners);
    Barrier& barrier = *new (own_.barriers_.extend(1).data())
                           Barrier{Facing(body_, normal, triangle.touch.shift), dot(convex.support(normal), normal)};
    const Facing& facing = barrier.facing;
    const auto is_low = [&](const Vector& corner) {
      return barrier.height_of(corner) - body_.radius <= approach_.max_separation(normal);
    };
    // A body that stands on one corner, with the rest of it clear, touches nowhere else.
    barrier.can_widen = std::ranges::count_if(facing.feature.corners(), is_low) != 1 || !is_face;
    if (!barrier.can_widen)
      return manifold_for(normal, triangle.index, facing)
          .add(triangle.touch.at.on_b - body_.frame.origin, triangle.touch.at.distance);
    add_touch(convex, body_, triangle.touch, facing, approach_, manifold_for(normal, triangle.index, facing));
  }

  void add_overlap_along(const Facing& facing, const Nearby& triangle, double least) {
    if (facing.feature.count == 1) return;
    const Vector& normal = facing.axes.z;
    const std::size_t manifolds = own_.manifolds_.size();
    ManifoldPoints& manifold = manifold_for(normal, triangle.index, facing);
    add_overlap(Convex::of(triangle.corners), body_, facing, least, approach_.max_separation(normal), approach_.slop,
                manifold);
    if (manifold.empty()) own_.manifolds_.resize(manifolds);
  }

  bool merge_if_covered(const Nearby& triangle) {
    for (const Barrier& barrier : own_.barriers_) {
      const auto height = [&](std::size_t i) { return barrier.height_of(triangle.corners[i]); };
      const double top = std::max({height(0), height(1), height(2)});
      if (top > approach_.slop / 4) continue;
      if (barrier.can_widen && top >= -approach_.max_separation(barrier.facing.axes.z))
        add_overlap_along(barrier.facing, triangle, -endless);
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

  /// On smooth ground, most triangles lie beside a barrier and have edges that cannot be hit in this step. They need
  /// no search for the nearest points.
  bool add_if_gentle(const Nearby& rim) {
    constexpr double gentle = 0.9;
    const Barrier* const alike = std::ranges::find_if(
        own_.barriers_, [&](const Barrier& barrier) { return dot(barrier.facing.axes.z, rim.normal) > gentle; });
    if (alike == own_.barriers_.end()) return false;
    if (rim.touch.at.distance >= approach_.closing(rim.normal)) {
      add_corners_over(rim, alike->facing);
    } else if (!rim.in_reach) {
      add_overlap_along(alike->facing, rim, 0);
    } else {
      return false;
    }
    return true;
  }

  /// For a body that is wholly above the triangle's plane.
  void add_corners_over(const Nearby& triangle, const Facing& facing) {
    if (facing.feature.count == 1) return;
    const Triangle& t = triangle.corners;
    for (const Vector& corner : facing.feature.corners()) {
      const double separation = dot(corner - t[0], triangle.normal) - body_.radius;
      if (separation > approach_.max_separation(triangle.normal)) continue;
      const bool is_wound = dot(cross(t[1] - t[0], t[2] - t[0]), triangle.normal) > 0;
      if (Prism{t, is_wound ? triangle.normal : -triangle.normal}.holds(corner, 0))
        manifold_for(triangle.normal, triangle.index, facing).add(corner - body_.frame.origin, separation);
    }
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

std::span<MeshCollider::MeshManifold> MeshCollider::collide(const MeshGeometry& mesh, const Convex& body,
                                                            const Approach& approach, TriangleFinder* find) {
  find(mesh, body, approach, near_);
  if (near_.empty()) return {};
  faces_.clear();
  rims_.clear();
  barriers_.clear();
  manifolds_.clear();
  Pass(*this, mesh, body, approach).run();
  return manifolds_;
}

}  // namespace scree::geometry
