// Turns the touches between two meshes into a few manifolds. As for a convex part on a mesh, they are accepted faces
// first and deepest first, and each hides the pairs of triangles that its plane separates. Whether a corner or an edge
// can have a normal is asked of the triangles around it, so the obstacle needs no record of its neighbours.
#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>
#include <optional>
#include <tuple>

#include "collision/geometry/facets.hpp"
#include "collision/geometry/mesh_manifolds.hpp"
#include "collision/geometry/mesh_tree.hpp"
#include "collision/geometry/moving_mesh.hpp"

namespace scree::geometry {
namespace {

/// Whether a small ball can lie on a corner or an edge in the direction of a normal. For an edge, only the faces that
/// run along it count, since it may end at a wall.
bool stands_out(const ObstacleSurface& surface, const Vector& point, const Vector& normal, const Vector& edge,
                double radius, double lean) {
  const Vector centre = point + normal * radius;
  double limit = radius * std::sqrt(1.0 - lean * lean);
  facets::walk(surface, baseline::Bubble(centre), limit, [&](std::uint32_t triangle) {
    const Triangle corners = surface.corners(triangle);
    const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (area == Vector{} || std::abs(dot(area, edge)) > 0.02 * length(area)) return;
    if (distance_to_triangle(corners, normalized(area), centre) < limit) limit = -1;
  });
  return limit >= 0;
}

class TouchSorter {
 public:
  TouchSorter(const MeshPair& pair, const MeshPair& rough, MeshScratch& scratch, MovingMeshScratch& moving)
      : pair_(pair),
        rough_(rough),
        slop_(pair.motion.slop),
        sunk_(moving.sunk),
        obstacle_{pair.obstacle.part},
        alone_({&obstacle_, 1}, pair.centre, slop_, moving.near),
        around_(moving.neighbours, pair.centre, slop_, moving.near),
        touches_(moving.touches),
        order_(moving.order),
        manifolds_(scratch.manifolds),
        set_(scratch.manifolds, slop_, most_manifolds) {}

  /// Cups that nest touch all round. So touches that are unlike any so far go first, and the rest get what room is
  /// left.
  SCREE_CALLED_KERNEL void run() {
    order_.resize(touches_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](std::uint32_t i) {
      const FeatureTouch::Kind kind = touches_[i].kind;
      return std::tuple(touches_[i].is_rough,
                        kind == FeatureTouch::Kind::Edges ? FeatureTouch::Kind::ObstacleCorner : kind,
                        touches_[i].separation, i);
    });
    const auto is_needed = [](const FeatureTouch& touch) { return !touch.is_spare; };
    accept_those(most_manifolds, [&](const FeatureTouch& touch) { return is_needed(touch) && is_new(touch); });
    accept_those(most_manifolds / 3, is_needed);
    accept_those(std::min(manifolds_.size() + most_spare, most_manifolds),
                 [&](const FeatureTouch& touch) { return touch.is_spare && is_new(touch); });
    set_.finish();
  }

 private:
  static constexpr std::size_t most_manifolds = 24;
  static constexpr std::size_t most_spare = 6;

  /// Whether no manifold nearby has a like normal.
  [[nodiscard]] bool is_new(const FeatureTouch& touch) const {
    const float apart = pair_.mesh.features->radius / 2;
    return std::none_of(seeds_.begin(), seeds_.begin() + manifolds_.size(), [&](const FeatureTouch* seed) {
      return dot(seed->normal, touch.normal) > 0.9F &&
             length_squared(seed->position - touch.position) < apart * apart &&
             (seed->kind == touch.kind || seed->separation <= touch.separation);
    });
  }

  template <class IsWanted>
  void accept_those(std::size_t most, const IsWanted& is_wanted) {
    for (const std::uint32_t index : order_) {
      FeatureTouch& touch = touches_[index];
      if (manifolds_.size() >= most) return;
      if (!touch.is_open || !is_wanted(touch)) continue;
      touch.is_open = !is_from_aside(touch) && is_real(touch);
      if (touch.is_open) accept(shortest_way_out(touch));
    }
  }

  /// The sine of an angle by which a normal may be off, and yet be put right by the step's turn.
  [[nodiscard]] double turning_lean() const {
    return std::min(0.03F + 2 * length(pair_.motion.turn), most_feature_lean);
  }

  /// Whether a touch is on the side of the obstacle's triangle that is away from the mesh's centre. So is that of a
  /// hook, but also that of a flat rim that has sunk through.
  [[nodiscard]] static bool comes_from_behind(const FeatureTouch& touch) {
    const auto& [a, b, c] = touch.obstacle_triangle;
    const Vector face = widen(cross(b - a, c - a));
    return dot(face, widen(touch.normal)) * dot(face, widen(a)) > 0;
  }

  /// Whether a fixed obstacle and its neighbours leave a touch exposed. One at the foot of a wall is levelled.
  [[nodiscard]] bool fits_scenery(FeatureTouch& touch) const {
    const auto place = [&](const Vec3& point) { return pair_.centre + widen(point); };
    const auto& [a, b, c] = touch.obstacle_triangle;
    const Triangle triangle{place(a), place(b), place(c)};
    const SceneryTouch seen{place(touch.on_obstacle), widen(touch.normal), widen(touch.obstacle_edge)};
    const float sunk = sunk_.empty() ? 0 : std::ranges::max(sunk_, {}, &SunkContact::depth).depth;
    if (around_.covers(triangle, place(touch.position), seen, sunk + 2 * slop_)) return false;
    if (touch.kind == FeatureTouch::Kind::OwnCorner)  // It has an edge only from `dives_under`.
      return touch.obstacle_edge == Vec3{} || around_.surface_in_front(seen) || alone_.surface_in_front(seen);
    std::optional<Vector> up = around_.surface_in_front(seen);
    if (!up && !touch.is_rough) {
      // Within the obstacle, a normal may lean by as much as the step's turn could put right, if the surface bends.
      up = alone_.surface_in_front(seen);
      const Vector face = normalized(widen(cross(b - a, c - a)));
      if (up && dot(*up, seen.normal) >= 0 &&
          length(cross(*up, seen.normal)) <= std::min(turning_lean(), 0.03 + length(cross(*up, face))))
        return true;
    }
    if (!up) return true;
    if (dot(*up, seen.normal) > 0.01 || !alone_.is_wall(triangle, seen.point, *up)) return false;
    level_wedge(narrow(*up), touch.normal, touch.separation);
    touch.is_levelled = true;
    return true;
  }

  [[nodiscard]] bool is_real(FeatureTouch& touch) const {
    if (touch.is_levelled) return true;
    const MeshPair& pair = touch.is_rough ? rough_ : pair_;
    const Frame& frame = pair_.motion.frame;
    const Vector normal = widen(touch.normal);
    const bool is_from_behind = !pair_.motion.meets_solid && comes_from_behind(touch);
    if (touch.kind != FeatureTouch::Kind::ObstacleCorner &&
        !stands_out({.mesh = &pair.mesh}, frame.local(pair_.centre + widen(touch.position)),
                    unrotate(frame.axes, -normal), unrotate(frame.axes, widen(touch.own_edge)), 4 * slop_,
                    is_from_behind ? turning_lean() : most_feature_lean))
      return false;
    if (!pair_.motion.meets_solid && !fits_scenery(touch)) return false;
    return touch.kind == FeatureTouch::Kind::OwnCorner || touch.is_levelled ||
           stands_out(pair.obstacle, pair_.centre + widen(touch.on_obstacle), normal, widen(touch.obstacle_edge),
                      4 * slop_, most_feature_lean);
  }

  /// Whether a fixed corner or edge is deep behind a face that it never went through, and much nearer to another.
  [[nodiscard]] bool is_from_aside(const FeatureTouch& touch) const {
    const float depth = -touch.separation;
    if (pair_.motion.meets_solid || touch.kind == FeatureTouch::Kind::OwnCorner || depth < 4 * slop_) return false;
    const auto went_through = [&](const SunkContact& contact) {
      return dot(contact.normal, touch.normal) > 0.7F && contact.depth > depth / 4;
    };
    if (std::ranges::any_of(sunk_, went_through)) return false;
    const MeshGeometry& mesh = (touch.is_rough ? rough_ : pair_).mesh;
    const Vector point = pair_.motion.frame.local(pair_.centre + widen(touch.on_obstacle));
    const Vector normal = unrotate(pair_.motion.frame.axes, widen(touch.normal));
    double limit = 0.9 * depth;
    baseline::walk_in_order(baseline::MeshTree{mesh}, baseline::Bubble(point), limit, [&](std::uint32_t triangle) {
      const Triangle corners = mesh.corners(triangle);
      const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
      // The far side of a thin wall is no way out.
      if (std::abs(dot(area, normal)) >= 0.95 * length(area)) return;
      if (distance_to_triangle(corners, normalized(area), point) < limit) limit = -1;
    });
    return limit < 0;
  }

  /// Whether the plane of one touch has the two triangles of another on its two sides.
  [[nodiscard]] static bool hides(const FeatureTouch& seed, const FeatureTouch& touch, float slack) {
    const auto is_below = [&](const Vec3& corner) { return dot(seed.normal, corner - seed.on_obstacle) <= slack; };
    const auto is_above = [&](const Vec3& corner) { return dot(seed.normal, corner - seed.position) >= -slack; };
    return std::ranges::all_of(touch.obstacle_triangle, is_below) && std::ranges::all_of(touch.own_triangle, is_above);
  }

  /// A corner that has sunk a little into a face near its border is also well behind the next face.
  FeatureTouch& shortest_way_out(FeatureTouch& deep) {
    for (std::size_t i = 0; i < touches_.size() && deep.separation < 0; ++i) {
      FeatureTouch& other = touches_[i];
      if (other.is_open && other.separation <= 0 && other.separation > deep.separation &&
          std::abs(dot(other.normal, deep.normal)) < 0.7F && hides(other, deep, slop_ / 4) && is_real(other))
        return other;
    }
    return deep;
  }

  void accept(const FeatureTouch& seed) {
    seeds_[manifolds_.size()] = &seed;
    MeshManifold& manifold = *new (manifolds_.extend(1).data()) MeshManifold;
    manifold.normal = seed.normal;
    manifold.material = seed.material;
    float deepest = seed.separation;
    for (FeatureTouch& touch : touches_) {
      if (!touch.is_open || touch.material != seed.material ||
          dot(touch.normal, seed.normal) < baseline::meshes::same_normal)
        continue;
      touch.is_open = false;
      set_.add(manifold, touch.position, touch.separation);
      deepest = std::min(deepest, touch.separation);
    }
    for (FeatureTouch& touch : touches_) {
      if (!touch.is_open) continue;
      const float agreement = dot(touch.normal, seed.normal);
      const bool is_gentle = agreement > 0.5F;
      // A corner over a gentle face has that face's normal, which is no ghost.
      if (is_gentle && (touch.kind == FeatureTouch::Kind::OwnCorner || touch.material != seed.material)) continue;
      if (!hides(seed, touch, seed.separation - deepest + slop_ / 4)) continue;
      touch.is_open = false;
      const float height = seed.separation + dot(seed.normal, touch.position - seed.position);
      if (is_gentle && !touch.is_later)
        set_.add(manifold, touch.position, std::max({touch.separation / agreement, height, deepest}));
    }
  }

  const MeshPair& pair_;
  const MeshPair& rough_;
  float slop_;
  std::span<const SunkContact> sunk_;
  PlacedPiece obstacle_;
  Scenery alone_;
  Scenery around_;  ///< without the obstacle
  std::span<FeatureTouch> touches_;
  Buffer<std::uint32_t>& order_;
  Buffer<MeshManifold>& manifolds_;
  baseline::meshes::ManifoldSet set_;
  std::array<const FeatureTouch*, most_manifolds> seeds_{};  ///< by manifold
};

/// Whether a contact is as deep as a piercing edge goes, and so will draw it out.
bool is_drawn_out(const Piercing& piercing, std::span<const MeshManifold> manifolds, float slop) {
  return std::ranges::any_of(manifolds, [&](const MeshManifold& manifold) {
    const float separation = manifold.points()[0].separation;
    // The surface may curve away from the contact's plane. A flat shell gets no such allowance on a face with that
    // normal, or it could lie across the face at a slight angle.
    const float slope = std::abs(dot(manifold.normal, piercing.face)) > baseline::meshes::same_normal ? 0 : 0.45F;
    return separation < 2 * slop && std::ranges::all_of(piercing.ends, [&](const Vec3& end) {
             return dot(manifold.normal, end) >= separation - 4 * slop - slope * length(end);
           });
  });
}

/// The way out of the piercings that no contact will undo, or zero if there are none or they do not agree.
Vec3 way_to_untangle(std::span<const Piercing> piercings, std::span<const MeshManifold> manifolds, float slop) {
  Vec3 inward;
  Vec3 towards_centre;
  float count = 0;
  for (const Piercing& piercing : piercings) {
    if (is_drawn_out(piercing, manifolds, slop)) continue;
    inward += piercing.inward;
    towards_centre += piercing.towards_centre;
    ++count;
  }
  // On a flat obstacle, its normal is the better guide wherever the solids agree with it.
  const bool is_flat = length(towards_centre) > 0.95F * count;
  const bool is_guided = length(inward) > count / 2;
  if (is_flat) return normalized(is_guided && dot(inward, towards_centre) < 0 ? -towards_centre : towards_centre);
  if (is_guided) return normalized(inward);
  return length(towards_centre) > count / 2 ? normalized(towards_centre) : Vec3{};
}

/// Returns the way to untangle what is left.
Vec3 collide_from(const MeshPair& pair, const MeshPair& rough, const Vec3& way_out, MeshScratch& scratch,
                  MovingMeshScratch& moving) {
  find_feature_touches(pair, rough, way_out, scratch, moving);
  TouchSorter(pair, rough, scratch, moving).run();
  return way_to_untangle(moving.piercings, scratch.manifolds, pair.motion.slop);
}

}  // namespace

bool collide_untangled(const MeshPair& pair, MeshScratch& scratch, MovingMeshScratch& moving) {
  collide_from(pair, pair, {}, scratch, moving);
  return std::ranges::all_of(moving.piercings, [&](const Piercing& piercing) {
    return is_drawn_out(piercing, scratch.manifolds, pair.motion.slop);
  });
}

void collide_meshes(const MeshPair& pair, const MeshPair& rough, MeshScratch& scratch, MovingMeshScratch& moving) {
  // Meshes that were placed in each other, or driven in unforeseen, are viewed from ever further back.
  const Vec3 way = collide_from(pair, rough, {}, scratch, moving);
  if (way == Vec3{}) return;
  for (const float share : {1.0F / 27, 1.0F / 9, 1.0F / 3, 1.0F}) {
    if (collide_from(pair, rough, way * (share * pair.mesh.features->radius), scratch, moving) == Vec3{}) return;
  }
}

}  // namespace scree::geometry
