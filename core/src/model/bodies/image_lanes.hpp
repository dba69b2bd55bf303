// The images in which eight pairs of bodies meet.
#pragma once

#include "model/bodies/body_lanes.hpp"
#include "model/bodies/images.hpp"

namespace scree::SCREE_ISA {

/// Eight images of bodies B, as bodies A see them.
struct ImageLanes {
  WideVec3 offset;    ///< between the origins
  WideVec3 velocity;  ///< of each image, relative to its body
};

/// `offset` is between the bodies themselves, and wide_image(lane) gives the image for a pair with a wide body.
template <class Indices, class WideImage>
SCREE_NOINLINE ImageLanes find_images(const Bodies& bodies, const Indices& a, const Indices& b, WideVec3 offset,
                                      const WideImage& wide_image) {
  const WideVec3 beyond = abs(offset) - broadcast(bodies.space.half_sides());
  const std::uint32_t wide = bodies.ever_seen.has(Traits::Wide)
                                 ? bits(lanes_with(bodies, a, Traits::Wide) | lanes_with(bodies, b, Traits::Wide))
                                 : 0;
  WideVec3 velocity{0.0F, 0.0F, 0.0F};
  for_each_lane(bits(max(max(beyond.x, beyond.y), beyond.z) >= 0.0F) | wide, [&](std::size_t lane) {
    const Position between = bodies.poses[b[lane]].origin - bodies.poses[a[lane]].origin;
    const Image image = (wide >> lane & 1U) != 0 ? wide_image(lane) : bodies.space.nearest(between);
    set_lane(offset, lane, vector_cast<float>(image.place(between)));
    if (bodies.space.is_driven()) set_lane(velocity, lane, image.velocity);
  });
  return {offset, velocity};
}

/// From each A to the nearest image of its B, given the offsets between the bodies themselves. None may be wide.
template <class Indices>
WideVec3 nearest_offsets(const Bodies& bodies, const Indices& a, const Indices& b, const WideVec3& offset) {
  if (!bodies.space.is_on()) [[likely]]
    return offset;
  return find_images(bodies, a, b, offset, [](std::size_t) { return Image{}; }).offset;
}

}  // namespace scree::SCREE_ISA
