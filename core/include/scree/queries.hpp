// Asking a world what is where. A query sees every edit made so far, and any number may run at once between steps.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "scree/world.hpp"

namespace scree {

/// Which bodies a query sees.
struct QueryFilter {
  std::uint32_t mask = 0xFFFFFFFF;  ///< the category of a body, or of its child, must share a bit with this
  bool statics = true;
  bool movers = true;  ///< dynamic and kinematic bodies, awake or not
  bool sensors = false;
  BodyId ignore;
  /// If given, a body must also pass this. A batch calls it from several threads, and it must not change the world.
  std::function<bool(BodyId)> accept;
};

struct Ray {
  Position origin;
  Vec3 direction;  ///< of any length but zero
  float max_distance = std::numeric_limits<float>::infinity();
};

/// A convex shape, a mesh or a compound, somewhere in the world. It need not belong to a body.
struct PlacedShape {
  ShapeId shape;
  Position position;
  Quat orientation;
};

/// Moves a shape along a straight line, without turning it.
struct ShapeCast {
  PlacedShape start;
  Vec3 direction;  ///< of any length but zero
  float max_distance = std::numeric_limits<float>::infinity();
};

struct PointProbe {
  Position point;
  float max_distance = std::numeric_limits<float>::infinity();
};

/// A ray that starts inside a solid hits it at distance 0, at its own origin, with the normal against its direction.
/// A cast that starts in overlap hits at distance 0, with the normal along the shortest way out. So does a probe.
struct Hit {
  BodyId body;
  float distance = 0;          ///< m, along the cast or from the probe
  Position point;              ///< on the body
  Vec3 normal;                 ///< unit, out of the body; for a mesh, on the side that was met
  std::uint32_t part = 0;      ///< the triangle of a mesh, or the part of a compound, nested ones written out
  std::uint32_t material = 0;  ///< the `Material::id` there
  std::uint32_t child = 0;     ///< the index in `Compound::children`, if the body's shape is a compound

  friend constexpr bool operator==(const Hit&, const Hit&) = default;
};

/// The closest hit. Of bodies that are equally close, the one with the lowest index.
[[nodiscard]] SCREE_API std::optional<Hit> cast_ray(const World& world, const Ray& ray, const QueryFilter& filter = {});
/// Whether there is any hit, which is quicker to find than the closest.
[[nodiscard]] SCREE_API bool cast_ray_any(const World& world, const Ray& ray, const QueryFilter& filter = {});
/// The closest hit on each body, nearest first.
[[nodiscard]] SCREE_API std::vector<Hit> cast_ray_all(const World& world, const Ray& ray,
                                                      const QueryFilter& filter = {});
[[nodiscard]] SCREE_API std::optional<Hit> cast_shape(const World& world, const ShapeCast& cast,
                                                      const QueryFilter& filter = {});
/// The bodies whose true shapes touch or overlap the box or the shape, by ascending index.
[[nodiscard]] SCREE_API std::vector<BodyId> overlap_box(const World& world, const WorldBox& box,
                                                        const QueryFilter& filter = {});
[[nodiscard]] SCREE_API std::vector<BodyId> overlap_shape(const World& world, const PlacedShape& shape,
                                                          const QueryFilter& filter = {});
/// The nearest point of any body.
[[nodiscard]] SCREE_API std::optional<Hit> closest_point(const World& world, const PointProbe& probe,
                                                         const QueryFilter& filter = {});

// Batches write one result for each query, and run on the world's threads.

SCREE_API void cast_ray(const World& world, std::span<const Ray> rays, std::span<std::optional<Hit>> hits,
                        const QueryFilter& filter = {});
SCREE_API void cast_ray_any(const World& world, std::span<const Ray> rays, std::span<std::uint8_t> blocked,
                            const QueryFilter& filter = {});
SCREE_API void cast_ray_all(const World& world, std::span<const Ray> rays, std::span<std::vector<Hit>> hits,
                            const QueryFilter& filter = {});
SCREE_API void cast_shape(const World& world, std::span<const ShapeCast> casts, std::span<std::optional<Hit>> hits,
                          const QueryFilter& filter = {});
SCREE_API void overlap_box(const World& world, std::span<const WorldBox> boxes, std::span<std::vector<BodyId>> bodies,
                           const QueryFilter& filter = {});
SCREE_API void overlap_shape(const World& world, std::span<const PlacedShape> shapes,
                             std::span<std::vector<BodyId>> bodies, const QueryFilter& filter = {});
SCREE_API void closest_point(const World& world, std::span<const PointProbe> probes, std::span<std::optional<Hit>> hits,
                             const QueryFilter& filter = {});

}  // namespace scree
