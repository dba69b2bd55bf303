// Two polyhedral surfaces first meet with a corner of one on a face of the other, or with an edge of each. This lists
// those that are near, or that the step will bring together.
//
// A contact sinks in under its load, so the side of a face that a corner belongs on is not just the side that it is on.
// It is that of a viewpoint: a point inside the solid behind the corner, moved back by the depth that is remembered.
#include <algorithm>
#include <cmath>

#include "collision/geometry/facets.hpp"
#include "collision/geometry/moving_mesh.hpp"

namespace scree::geometry {
namespace facets {
namespace {

bool is_within_step(const MeshMotion& motion, const FeatureTouch& touch) {
  const float closing = std::max(-dot(touch.normal, motion.displacement_at(touch.position)), 0.0F);
  return touch.separation <= motion.margin + cast_steps * closing;
}

class TouchSearch {
 public:
  /// `motion` is the pair's own, or one that looks less or more far ahead.
  TouchSearch(const MeshPair& pair, const MeshMotion& motion, const Vec3& way_out, MeshScratch& scratch,
              MovingMeshScratch& moving)
      : pair_(pair),
        motion_(motion),
        features_(*pair.mesh.features),
        axes_{narrow(motion_.frame.axes.x), narrow(motion_.frame.axes.y), narrow(motion_.frame.axes.z)},
        way_out_(way_out),
        scratch_(scratch),
        moving_(moving) {
    for (const SunkContact& contact : moving.sunk) {
      const Vec3 way = contact.normal * allowance(contact);
      ways_ = joined(ways_, {way, way});
    }
    const Vec3 margin = Vec3{1, 1, 1} * (motion_.margin + skin_slops * motion_.slop);
    ways_ = joined(ways_, {ways_.low + way_out, ways_.high + way_out});
    ways_ = {ways_.low - margin, ways_.high + margin};
  }

  void search(std::uint32_t index) {
    const BoundsTree::Node& node = pair_.mesh.tree.node(index);
    if (node.is_leaf) return test_leaf(node);
    for (std::uint32_t slot = 0; slot < node.size; ++slot) {
      if (may_touch(node.boxes.get(slot))) search(node.children[slot]);
    }
  }

 private:
  /// How two features lie along the normal that points to the moving mesh's proper side.
  struct Gap {
    Vec3 normal;
    float distance;
    Vec3 view;
    Vec3 displacement;
  };

  [[nodiscard]] float allowance(const SunkContact& contact) const { return 1.5F * contact.depth + motion_.slop / 2; }

  /// The sweep of a box that is measured from the moving mesh's centre.
  [[nodiscard]] baseline::Beam beam_of(const Vec3& middle, const Vec3& half) const {
    const float swing = cast_steps * length(motion_.turn) * length(half);
    return {pair_.centre + widen(middle + (ways_.low + ways_.high) / 2),
            widen(half + (ways_.high - ways_.low) / 2 + Vec3{swing, swing, swing}),
            widen(motion_.displacement_at(middle) * cast_steps)};
  }

  /// The faces of a box or a hull have no tree.
  [[nodiscard]] bool may_reach_solid(const Vec3& middle, const Vec3& half, const Vec3& travel, float swell) const {
    const Vector beyond = abs(pair_.centre + widen(middle + (travel + ways_.low + ways_.high) / 2)) -
                          widen(half + (abs(travel) + ways_.high - ways_.low) / 2 + pair_.obstacle.part->half_extents);
    return std::max({beyond.x, beyond.y, beyond.z}) <= swell;
  }

  /// For a box in the mesh's own frame. The box of a large, slanting triangle says little, so its plane is tried too.
  [[nodiscard]] SCREE_CALLED_KERNEL bool may_touch(const Bounds& box) const {
    const Vec3 half = (box.high - box.low) / 2;
    const Vec3 middle = rotate(axes_, box.low + half - features_.centre);
    const Vec3 travel = motion_.displacement_at(middle) * cast_steps;
    const float swell = cast_steps * length(motion_.turn) * length(half);
    if (pair_.obstacle.mesh == nullptr && !may_reach_solid(middle, rotate_extents(axes_, half), travel, swell))
      return false;
    double limit = 1;
    walk(pair_.obstacle, beam_of(middle, rotate_extents(axes_, half)), limit, [&](std::uint32_t index) {
      const auto [a, b, c] = pair_.obstacle.corners(index);
      const Vector area = cross(b - a, c - a);
      if (area == Vector{}) return;
      const Vector exact = normalized(area);
      const Vec3 normal = narrow(exact);
      const double height = dot(exact, pair_.centre - a + widen(middle + (travel + ways_.low + ways_.high) / 2));
      const float reach = dot(abs(unrotate(axes_, normal)), half) + std::abs(dot(normal, travel)) / 2 +
                          dot(abs(normal), ways_.high - ways_.low) / 2 + swell;
      if (std::abs(height) <= reach) limit = -1;
    });
    return limit < 0;
  }

  SCREE_CALLED_KERNEL void test_leaf(const BoundsTree::Node& node) {
    std::array<Facet, BoxBlock::width> own;
    Bounds all;
    for (std::uint32_t slot = 0; slot < node.size; ++slot) {
      for (std::size_t i = 0; i < 3; ++i) {
        const Vec3& vertex = pair_.mesh.vertices[pair_.mesh.triangles[node.children[slot]][i]];
        own[slot].corners[i] = rotate(axes_, vertex - features_.centre);
      }
      all = slot == 0 ? box_of(own[0].corners) : joined(all, box_of(own[slot].corners));
    }
    moving_.facets.clear();
    walk(pair_.obstacle, beam_of((all.low + all.high) / 2, (all.high - all.low) / 2), 1,
         [&](std::uint32_t triangle) { add_obstacle(triangle); });
    for (std::uint32_t slot = 0; slot < node.size && !moving_.facets.empty(); ++slot) {
      if (complete(own[slot])) test_triangle(own[slot], node.children[slot]);
    }
  }

  void add_obstacle(std::uint32_t triangle) {
    // Within this many slops, rounding stays far below the difference that counts as a tie.
    constexpr double most_slops = 65536;
    const double reach = features_.radius * (1 + cast_steps * length(motion_.turn)) + length(ways_.high - ways_.low) +
                         cast_steps * length(motion_.displacement);
    const MeshGeometry* const mesh = pair_.obstacle.mesh;
    Triangle corners = pair_.obstacle.corners(triangle);
    for (Vector& corner : corners) corner -= pair_.centre;
    scratch_.triangles.clear();
    add_local_triangle(corners, {reach, std::max(most_slops * motion_.slop, 4 * reach)},
                       mesh != nullptr ? mesh->material_index(triangle) : 0, scratch_.triangles);
    const MeshFeatures* const solid = motion_.meets_solid && mesh != nullptr ? mesh->features.get() : nullptr;
    for (const LocalTriangle& local : scratch_.triangles) {
      Facet facet{.corners = local.corners,
                  .features = {.corners = 7, .edges = 7},
                  .material = static_cast<std::uint8_t>(local.material)};
      if (!complete(facet)) continue;
      if (solid != nullptr && scratch_.triangles.size() == 1) {
        facet.features = solid->triangles[triangle];
        for (std::size_t i = 0; i < 3; ++i) facet.inward[i] = solid->inward[mesh->triangles[triangle][i]];
      }
      facet.way_out = way_out_;
      for (const SunkContact& contact : moving_.sunk) {
        const Heights heights = heights_of(facet.corners, contact.normal, contact.position);
        const float within = allowance(contact) + motion_.margin;
        if (least_of(heights) > contact.depth + within || most_of(heights) < contact.depth - within) continue;
        facet.way_out += contact.normal * std::max(allowance(contact) - dot(contact.normal, facet.way_out), 0.0F);
      }
      moving_.facets.push_back(facet);
    }
  }

  void test_triangle(Facet& own, std::uint32_t triangle) {
    own.features = features_.triangles[triangle];
    own.features.inward = rotate(axes_, own.features.inward);
    own.material = pair_.mesh.material_index(triangle);
    std::array<Vec3, 3> later;
    for (std::size_t i = 0; i < 3; ++i) {
      own.inward[i] = rotate(axes_, features_.inward[pair_.mesh.triangles[triangle][i]]);
      later[i] = own.corners[i] + motion_.displacement_at(own.corners[i]) * cast_steps;
    }
    for (std::size_t i = 0; i < 3; ++i) {
      const Bounds swept = joined({own.corners[i], own.corners[i]}, {later[i], later[i]});
      corner_reach_[i] = {swept.low + ways_.low, swept.high + ways_.high};
    }
    reach_ = joined(joined(corner_reach_[0], corner_reach_[1]), corner_reach_[2]);
    const float own_travel = std::max({std::abs(dot(own.normal, later[0] - own.corners[0])),
                                       std::abs(dot(own.normal, later[1] - own.corners[1])),
                                       std::abs(dot(own.normal, later[2] - own.corners[2]))});
    for (const Facet& other : moving_.facets) {
      if (!overlap(reach_, other.box)) continue;
      range_ = motion_.margin + skin_slops * motion_.slop + length(other.way_out);
      const Heights above = heights_of(own.corners, other.normal, other.corners[0]);
      const Heights then = heights_of(later, other.normal, other.corners[0]);
      if (std::min(least_of(above), least_of(then)) > range_ || std::max(most_of(above), most_of(then)) < -range_)
        continue;
      const Heights below = heights_of(other.corners, own.normal, own.corners[0]);
      if (least_of(below) > range_ + own_travel || most_of(below) < -range_ - own_travel) continue;
      if (moving_.clearance > pair_.motion.margin)
        moving_.clearance = std::min(moving_.clearance, distance_bound(own, other, moving_.clearance));
      test_pair(own, other, above, below);
    }
  }

  SCREE_CALLED_KERNEL void test_pair(const Facet& own, const Facet& other, const Heights& above, const Heights& below) {
    own_ = &own;
    other_ = &other;
    skin_ = own.features.inward == Vec3{} && other.features.inward == Vec3{} ? skin_slops * motion_.slop : 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3& corner = other.corners[i];
      if (own.features.has_corner(i) && overlap(corner_reach_[i], other.box)) test_own_corner(i, above[i]);
      if (other.features.has_corner(i) && overlap(reach_, {corner, corner})) test_obstacle_corner(i, -below[i]);
      if (own.features.has_edge(i) && other.longest_side > own.features.span) {
        const Bounds edge = joined(corner_reach_[i], corner_reach_[after(i)]);
        for (std::size_t j = 0; j < 3 && overlap(edge, other.box); ++j) {
          const Vec3& tail = other.corners[j];
          const Vec3& head = other.corners[after(j)];
          if (other.features.has_edge(j) && overlap(edge, joined({tail, tail}, {head, head}))) test_edges(i, j);
        }
      }
      test_piercing(own, i, above, other, 1);
      test_piercing(other, i, below, own, -1);
    }
  }

  /// `height` is the moving feature's along `axis`. The last two terms only settle an exact tie.
  [[nodiscard]] Gap gap_along(const Vec3& axis, float height, const Vec3& inward, const Vec3& position) const {
    const Vec3 view = inward + other_->way_out - position * (motion_.slop / (4 * features_.radius)) +
                      motion_.up * (motion_.slop / 256);
    const float sense = height + dot(axis, view) < 0 ? -1 : 1;
    return {axis * sense, height * sense, view, motion_.displacement_at(position)};
  }

  [[nodiscard]] bool is_in_reach(const Gap& gap) const {
    const float closing = std::max(-dot(gap.normal, gap.displacement), 0.0F);
    return gap.distance >= std::max(motion_.margin - pair_.motion.margin, 0.0F) - range_ &&
           gap.distance - skin_ <= motion_.margin + cast_steps * closing;
  }

  /// Adds a touch if meet(shift, tie, touch) says that the features are over each other once the mesh is so shifted.
  template <class Meet>
  void offer(const Gap& gap, FeatureTouch::Kind kind, const Meet& meet) {
    FeatureTouch touch{.normal = gap.normal, .separation = gap.distance - skin_, .kind = kind};
    const float separation = touch.separation;
    const float closing = -dot(gap.normal, gap.displacement);
    const float depth = std::max(-gap.distance, 0.0F);
    const float tie = motion_.slop / 8 + depth / 4;
    // A touch that the step closes is judged where it would be a slop deep, so that a graze does not count.
    const float slop = motion_.slop;
    const bool strikes = separation > -slop && closing > std::max(separation, 2 * slop);
    const bool is_near = separation <= motion_.margin && !strikes;
    shrinking_ = depth > 0 ? 0 : 1.5F * slop;
    if (!is_near || !meet(depth > 0 ? gap.view * (depth / dot(gap.normal, gap.view)) : Vec3{}, tie, touch)) {
      touch.is_later = true;
      if (!strikes && (separation <= 0 || closing <= 0)) return;
      if (!meet(gap.displacement * std::min((separation + slop) / closing, cast_steps), tie, touch)) return;
    }
    touch.is_spare = !is_within_step(pair_.motion, touch);
    touch.own_triangle = own_->corners;
    touch.obstacle_triangle = other_->corners;
    const MeshGeometry* const mesh = pair_.obstacle.mesh;
    touch.material = pack_materials(mesh != nullptr ? mesh->materials.size() : 0, other_->material, own_->material);
    moving_.touches.push_back(touch);
  }

  /// Until it has sunk in, a solid is taken to be a little smaller, and so slides over a ledge lower than the slop.
  [[nodiscard]] Vec3 shrinkage(std::size_t corner) const {
    const Vec3& inward = own_->inward[corner];
    return inward == Vec3{} ? inward : inward * std::min(shrinking_ / length(inward), 1.0F);
  }

  void test_own_corner(std::size_t i, float height) {
    const Vec3& corner = own_->corners[i];
    const Gap gap = gap_along(other_->normal, height, own_->inward[i] - other_->features.inward, corner);
    if (!is_in_reach(gap) || !corner_leads(*own_, i, -gap.normal)) return;
    offer(gap, FeatureTouch::Kind::OwnCorner, [&](const Vec3& shift, float tie, FeatureTouch& touch) {
      touch.position = corner;
      touch.on_obstacle = corner + shift - gap.normal * (gap.distance + dot(gap.normal, shift));
      return is_over(other_->corners, other_->normal, touch.on_obstacle + shrinkage(i), tie) ||
             dives_under(*other_, motion_, shift, touch);
    });
  }

  void test_obstacle_corner(std::size_t i, float height) {
    const Vec3& corner = other_->corners[i];
    const Gap gap = gap_along(own_->normal, height, own_->features.inward - other_->inward[i], corner);
    if (!is_in_reach(gap) || !corner_leads(*other_, i, gap.normal)) return;
    offer(gap, FeatureTouch::Kind::ObstacleCorner, [&](const Vec3& shift, float tie, FeatureTouch& touch) {
      touch.on_obstacle = corner;
      touch.position = corner - shift + gap.normal * (gap.distance + dot(gap.normal, shift));
      const auto& [a, b, c] = own_->corners;
      return is_over({a + shrinkage(0), b + shrinkage(1), c + shrinkage(2)}, own_->normal, touch.position, tie);
    });
  }

  void test_edges(std::size_t i, std::size_t j) {
    const Vec3& p = own_->corners[i];
    const Vec3& q = other_->corners[j];
    const float own_length = length(own_->corners[after(i)] - p);
    const float other_length = length(other_->corners[after(j)] - q);
    const Vec3 u = (own_->corners[after(i)] - p) / own_length;
    const Vec3 v = (other_->corners[after(j)] - q) / other_length;
    const float sine = length(cross(u, v));
    if (!(sine > 1e-3F)) return;
    const Vec3 axis = cross(u, v) / sine;
    // How far along each edge they pass, for an offset from the moving one's start to the other's.
    const auto along_own = [&](const Vec3& offset) { return dot(cross(offset, v), axis) / sine; };
    const auto along_other = [&](const Vec3& offset) { return dot(cross(offset, u), axis) / sine; };
    const Vec3 nearest = p + u * std::clamp(along_own(q - p), 0.0F, own_length);
    const Vec3 inward = (own_->inward[i] + own_->inward[after(i)] - other_->inward[j] - other_->inward[after(j)]) / 2;
    const Gap gap = gap_along(axis, dot(axis, nearest - q), inward, nearest);
    if (!is_in_reach(gap) || !edge_leads(*own_, u, -gap.normal) || !edge_leads(*other_, v, gap.normal)) return;
    const auto kind = sine > 0.1F ? FeatureTouch::Kind::Edges : FeatureTouch::Kind::NearlyParallelEdges;
    offer(gap, kind, [&](const Vec3& shift, float tie, FeatureTouch& touch) {
      const float s = along_own(q - p - shift);
      const float t = along_other(q - p - shift);
      touch.position = p + u * std::clamp(s, 0.0F, own_length);
      touch.on_obstacle = q + v * std::clamp(t, 0.0F, other_length);
      touch.own_edge = u;
      touch.obstacle_edge = v;
      return s >= -tie && s <= own_length + tie && t >= -tie && t <= other_length + tie &&
             s >= dot(shrinkage(i), u) - tie && s <= own_length + dot(shrinkage(after(i)), u) + tie;
    });
  }

  void test_piercing(const Facet& facet, std::size_t i, const Heights& heights, const Facet& face, float sense) {
    const float tail = heights[i];
    const float head = heights[after(i)];
    if (std::min(tail, head) > -motion_.slop / 2 || std::max(tail, head) < motion_.slop / 2) return;
    const Vec3 side = facet.corners[after(i)] - facet.corners[i];
    const float share = tail / (tail - head);
    const Vec3 point = facet.corners[i] + side * share;
    if (!is_over(face.corners, face.normal, point, -motion_.slop / 8)) return;
    moving_.piercings.push_back({{side * (-share * sense), side * ((1 - share) * sense)},
                                 own_->features.inward == Vec3{} ? face.normal : Vec3{},
                                 unit_or_zero(own_->features.inward) - unit_or_zero(other_->features.inward),
                                 dot(other_->normal, point) > 0 ? -other_->normal : other_->normal});
  }

  const MeshPair& pair_;
  const MeshMotion& motion_;
  const MeshFeatures& features_;
  Basis<float> axes_;  ///< of the moving mesh
  Vec3 way_out_;
  Bounds ways_;  ///< around every way out, with the margin
  MeshScratch& scratch_;
  MovingMeshScratch& moving_;
  // The pair of triangles in hand.
  const Facet* own_ = nullptr;
  const Facet* other_ = nullptr;
  std::array<Bounds, 3> corner_reach_;  ///< around all that each own corner can meet
  Bounds reach_;                        ///< and the own triangle
  float range_ = 0;                     ///< the greatest depth
  float skin_ = 0;
  float shrinking_ = 0;
};

}  // namespace
}  // namespace facets

void find_feature_touches(const MeshPair& pair, const MeshPair& rough, const Vec3& way_out, MeshScratch& scratch,
                          MovingMeshScratch& moving) {
  const MeshMotion& motion = pair.motion;
  MeshMotion near = motion;
  if (&rough.mesh != &pair.mesh || rough.obstacle.mesh != pair.obstacle.mesh) {
    const float radius = pair.mesh.features->radius;
    const float travel = length(motion.displacement) + length(motion.turn) * radius;
    const float share = travel > radius / 24 ? radius / 24 / travel : 1;
    near.displacement *= share;
    near.turn *= share;
    near.margin = std::min(motion.margin, radius / 16);
  }
  moving.touches.clear();
  moving.piercings.clear();
  moving.clearance = motion.lookout;
  MeshMotion wider = near;
  wider.margin = std::max(near.margin, motion.lookout);
  facets::TouchSearch(pair, wider, way_out, scratch, moving).search(pair.mesh.tree.root());
  const float clearance = moving.clearance > motion.margin ? moving.clearance : 0;
  const std::size_t piercings = moving.piercings.size();

  moving.clearance = 0;
  const auto add_beyond = [&](const MeshMotion& known, const MeshMotion& further) {
    const std::size_t first = moving.touches.size();
    facets::TouchSearch(rough, further, way_out, scratch, moving).search(rough.mesh.tree.root());
    for (FeatureTouch& touch : std::span(moving.touches).subspan(first)) {
      touch.is_open = !facets::is_within_step(known, touch);
      touch.is_rough = true;
    }
  };
  if (near.displacement != motion.displacement || near.turn != motion.turn || near.margin != motion.margin)
    add_beyond(near, motion);
  for (const Vec3& displacement : motion.if_stopped) {
    MeshMotion stopped = near;
    stopped.displacement = displacement;
    if (displacement != Vec3{}) add_beyond(motion, stopped);
  }
  moving.piercings.resize(piercings);
  moving.clearance = clearance;
}

}  // namespace scree::geometry
