// Sorts a part's contact points on a mesh into manifolds.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>

#include "collision/geometry/hull_view.hpp"
#include "collision/geometry/mesh_contacts.hpp"

namespace scree::SCREE_ISA::meshes {

/// Normals within 1.8° share a manifold.
constexpr float same_normal = 0.9995F;

/// Chooses up to four of a manifold's points by the rules of `geometry::widest_points`. A face on a fine mesh has
/// dozens, so they are scored in lanes.
class PointChoice {
 public:
  PointChoice(geometry::MeshManifold& manifold, float slop) : manifold_(manifold), slop_(slop) {
    const Basis<float> axes = geometry::axes_about(manifold.normal);
    for (std::size_t first = 0; first == 0 || first < manifold.count; first += lane_count) {
      const Quad quad =
          gather([&](std::size_t lane) { return &manifold.room[std::min(first + lane, manifold.count - 1)]; });
      blocks_[first / lane_count] = {dot(xyz(quad), broadcast(axes.x)), dot(xyz(quad), broadcast(axes.y)), quad[3]};
    }
  }

  void keep_widest() {
    choose();
    std::copy_n(kept_.begin(), count_, manifold_.room.data());
    manifold_.count = count_;
  }

 private:
  // A point is x and y across the normal, with its separation as z.
  static Lanes distance(const WideVec3& a, const WideVec3& b) {
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
  }
  /// Twice the triangle's, and positive if it runs anticlockwise.
  static Lanes area(const WideVec3& a, const WideVec3& b, const WideVec3& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  }

  void choose() {
    const float least = -highest([](const WideVec3& p) { return -p.z; }).value;
    const WideVec3 a = keep(highest([&](const WideVec3& p) {
                              return select(p.z <= least + slop_ / 4, p.x + 0.37F * p.y, hulls::lowest_float);
                            }).index);
    touching_ = std::max(kept_[0].separation, 0.0F) + slop_ / 2;
    const float spacing = 2 * slop_;
    WideVec3 b;
    WideVec3 c;
    WideVec3 d;
    if (!keep_best(
            spacing, [&](const WideVec3& p) { return distance(a, p); }, b))
      return;
    const Lanes sliver = spacing * distance(a, b);
    if (!keep_best(
            sliver, [&](const WideVec3& p) { return abs(area(a, b, p)); }, c))
      return;
    const Lanes outwards = times_sign(-1.0F, area(a, b, c));
    const auto gain = [&](const WideVec3& p) {
      return max(max(outwards * area(a, b, p), outwards * area(b, c, p)), outwards * area(c, a, p));
    };
    keep_best(max(sliver, spacing * distance(a, c)), gain, d);
  }

  template <class Score>
  [[nodiscard]] hulls::Maximum highest(const Score& score) const {
    return hulls::find_maximum(manifold_.count, [&](std::size_t block) { return score(blocks_[block]); });
  }

  WideVec3 keep(std::size_t index) {
    kept_[count_++] = manifold_.room[index];
    return broadcast(lane_of(blocks_[index / lane_count], index % lane_count));
  }

  template <class Gain>
  bool keep_best(const Lanes& least_gain, const Gain& gain_of, WideVec3& chosen) {
    // A point that is still in the air carries nothing. Ties go to one side, whatever the noise.
    const hulls::Maximum best = highest([&](const WideVec3& p) {
      const Lanes gain = gain_of(p);
      const Lanes bias = select(p.x + 0.37F * p.y > 0.0F, 1.0002F, 1.0F);
      return select(gain > least_gain, gain * bias / (2 * slop_ + max(p.z - touching_, 0.0F)), 0.0F);
    });
    if (best.value > 0) chosen = keep(best.index);
    return best.value > 0;
  }

  geometry::MeshManifold& manifold_;
  float slop_;
  float touching_ = 0;
  Unwritten<WideVec3, geometry::MeshManifold::capacity / lane_count> blocks_;
  std::array<geometry::MeshManifold::Point, 4> kept_;
  std::size_t count_ = 0;
};

class ManifoldSet {
 public:
  ManifoldSet(Buffer<geometry::MeshManifold>& manifolds, float slop, std::size_t most)
      : manifolds_(manifolds), slop_(slop), most_(most) {
    manifolds_.clear();
  }

  /// The manifold for a normal and a material. It stays in place only until the next call.
  /// A part that touches `at_one_point` can hold only one normal in a manifold.
  geometry::MeshManifold& find(const Vec3& normal, std::uint32_t material, bool at_one_point) {
    const bool is_full = manifolds_.size() == most_;
    float best = at_one_point ? 0.999999F : same_normal;
    geometry::MeshManifold* found = is_full ? manifolds_.data() : nullptr;
    if (is_full) best = -1;
    for (geometry::MeshManifold& manifold : manifolds_) {
      const float agreement = dot(manifold.normal, normal);
      if (!(agreement > best) || (manifold.material != material && !is_full)) continue;
      best = agreement;
      found = &manifold;
    }
    if (found != nullptr) return *found;
    found = new (manifolds_.extend(1).data()) geometry::MeshManifold;
    found->normal = normal;
    found->material = material;
    return *found;
  }

  /// Once the set is full, a new contact joins the manifold that is most like it. A ball in a funnel might so keep only
  /// the contacts on one side. So two others are joined instead, if that does less harm. `travel` is how far the part
  /// may move.
  void make_room(const Vec3& normal, float separation, float travel) {
    if (manifolds_.size() == most_) [[unlikely]]
      join_for(normal, separation, travel);
  }

  void add(geometry::MeshManifold& manifold, const Vec3& position, float separation) const {
    if (manifold.count == geometry::MeshManifold::capacity) thin(manifold);
    manifold.room[manifold.count++] = {position, separation};
  }

  void finish() const {
    for (geometry::MeshManifold& manifold : manifolds_) {
      if (manifold.count > 1) thin(manifold);
    }
  }

 private:
  /// How deep a part could get into one plane, in moving by `travel` along another that it is held to.
  static float harm_of_joining(const Vec3& kept, const Vec3& dropped, float further_away, float travel) {
    return travel * length(kept - dropped) - further_away;
  }

  static float least_separation(const geometry::MeshManifold& manifold) {
    float least = std::numeric_limits<float>::infinity();
    for (const geometry::MeshManifold::Point& point : manifold.points()) least = std::min(least, point.separation);
    return least;
  }

  SCREE_CALLED_KERNEL void join_for(const Vec3& normal, float separation, float travel) {
    float least_harm = std::numeric_limits<float>::infinity();
    for (const geometry::MeshManifold& manifold : manifolds_)
      least_harm = std::min(least_harm,
                            harm_of_joining(manifold.normal, normal, separation - least_separation(manifold), travel));
    least_harm -= std::abs(least_harm) / 4;  // so that the choice does not flicker
    geometry::MeshManifold* kept = nullptr;
    geometry::MeshManifold* dropped = nullptr;
    for (geometry::MeshManifold& first : manifolds_) {
      for (geometry::MeshManifold& second : manifolds_) {
        const float further_away = least_separation(second) - least_separation(first);
        const float harm = harm_of_joining(first.normal, second.normal, further_away, travel);
        if (&first == &second || !(harm < least_harm)) continue;
        least_harm = harm;
        kept = &first;
        dropped = &second;
      }
    }
    if (dropped == nullptr) return;
    for (const auto& [position, gap] : dropped->points()) add(*kept, position, gap);
    manifolds_.erase_if([&](const geometry::MeshManifold& manifold) { return &manifold == dropped; });
  }

  SCREE_CALLED_KERNEL void thin(geometry::MeshManifold& manifold) const { PointChoice(manifold, slop_).keep_widest(); }

  Buffer<geometry::MeshManifold>& manifolds_;
  float slop_;
  std::size_t most_;
};

}  // namespace scree::SCREE_ISA::meshes
