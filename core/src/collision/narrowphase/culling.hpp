// Quick tests that drop pairs whose boxes overlap but whose bodies cannot collide in this step. They keep the order.
#pragma once

#include "base/math/wide.hpp"
#include "collision/narrowphase/candidate.hpp"

namespace scree::SCREE_ISA {

/// Drops the pairs that filters keep apart, those with a sensor, and those of two fixed bodies.
void cull_by_filters(const Bodies& bodies, Buffer<BodyPair>& pairs);

/// Tests the bounding spheres of two moving bodies. It must keep no pair that `moving_collider` rules out.
void cull_by_spheres(const NarrowInputs& in, Buffer<BodyPair>& pairs);
/// The lanes that the same test keeps, where each B is a periodic image at this offset from its A.
std::uint32_t images_that_meet(const NarrowInputs& in, const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b,
                               const WideVec3& offset, const WideVec3& image_velocity);

/// Tests the first body's bounding sphere against the second's own box, for a second body that is static. Turned
/// scenery has an axis-aligned box far larger than itself. A plane's box is all of space, so it is tested by its side.
void cull_by_boxes(const NarrowInputs& in, Buffer<BodyPair>& pairs);

}  // namespace scree::SCREE_ISA
