// Finds what lies along a fast body's path, in every copy of a periodic box that the path crosses.
#pragma once

#include "collision/broadphase/tree_walk.hpp"
#include "collision/continuous/path.hpp"
#include "model/bodies/images.hpp"

namespace scree {

/// Calls visit(id, image) for each box of a tree that the body's sphere may reach, as in `walk_in_order`.
template <class Visit>
void walk_along(const Path& path, const Bodies& bodies, const BoundsTree& tree, const double& limit,
                const Visit& visit) {
  const Position half = Position{1, 1, 1} * double{bodies.poses[path.index].bounding_radius};
  const auto walk = [&](const Path& way, const Image& image) {
    const baseline::Beam beam(way.centre_at(way.since), half, geometry::widen(way.velocity));
    baseline::walk_in_order(tree, beam, limit, [&](std::uint32_t id) { visit(id, image); });
  };
  const PeriodicSpace& space = bodies.space;
  if (!space.is_on()) return walk(path, {});
  space.for_each_image_along({path.centre_at(path.since), half + space.travel_of_images(path.since + limit)},
                             geometry::widen(path.velocity), limit, centred_box_of(tree),
                             [&](const Image& image) { walk(path.in(image.opposite()), image); });
}

}  // namespace scree
