#include "collision/geometry/hull_view.hpp"
#include "collision/narrowphase/hull_pairs.hpp"
#include "collision/narrowphase/hulls/candidates.hpp"

namespace scree::SCREE_ISA {

SCREE_KERNEL ManifoldLanes collide_plane_hull(const PartPairs& pairs) {
  using namespace hulls;
  return collide_each(pairs, [](const Pair& pair, ManifoldPoints& manifold) {
    const HullView hull = view_of_hull(pair.b);
    const Basis<float>& axes = pair.placement.axes;
    const float height = pair.placement.origin.y;
    manifold.normal = {0, 1, 0};
    manifold.gap = height - hull.support(-unrotate(axes, manifold.normal)).value;
    const float max_separation = pair.max_separation(manifold.normal);
    if (manifold.gap > max_separation) return;

    const WideBasis wide_axes{broadcast(axes.x), broadcast(axes.y), broadcast(axes.z)};
    Candidates candidates;
    for (std::size_t first = 0; first < hull.vertex_count(); first += lane_count) {
      const WideVec3 vertex = rotate(wide_axes, load(hull.vertices[first / lane_count]));
      const Lanes separation = vertex.y + height;
      candidates.add(bits(separation <= max_separation) & used_lanes(hull.vertex_count() - first), vertex.x, vertex.z,
                     separation);
    }
    for (const Candidate& c : candidates.reduce(pair)) manifold.add({c.x, c.separation - height, c.y}, c.separation);
  });
}

}  // namespace scree::SCREE_ISA
