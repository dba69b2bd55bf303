// What `Solid` needs of eight hulls. Each is searched by itself, in its own frame.
#pragma once

#include "collision/narrowphase/curved/face.hpp"

namespace scree::SCREE_ISA::curved {

Lanes hull_extents(const PerLane<const Part*>& hulls, const WideVec3& up);

/// The normals of the faces that the points are furthest in front of.
WideVec3 hull_normals_towards(const PerLane<const Part*>& hulls, const WideVec3& point);

/// The edge that is nearest to `point` where `by_point`, and otherwise the flattest one at the highest vertex.
Line hull_edges(const PerLane<const Part*>& hulls, const WideVec3& up, const WideVec3& point, const Mask& by_point);

/// The flattest face at the highest vertex. Only the sides that come within `reach` of `point` matter.
Face hull_faces(const PerLane<const Part*>& hulls, const WideVec3& up, const WideVec3& point, const Lanes& reach);

}  // namespace scree::SCREE_ISA::curved
