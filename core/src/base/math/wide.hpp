// Vectors and quaternions with a lane for each of eight bodies or contacts.
#pragma once

#include <cstddef>

#include "base/math/algebra.hpp"
#include "simd/gather.hpp"
#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

using scree::abs;

using WideVec3 = Vector3<Lanes>;
using WideQuat = Quaternion<Lanes>;
using WideBasis = Basis<Lanes>;

inline WideVec3 broadcast(const Vec3& v) { return {v.x, v.y, v.z}; }
inline WideQuat broadcast(const Quat& q) { return {q.x, q.y, q.z, q.w}; }

inline WideVec3 xyz(const Quad& quad) { return {quad[0], quad[1], quad[2]}; }
inline WideQuat xyzw(const Quad& quad) { return {quad[0], quad[1], quad[2], quad[3]}; }
inline Quad quad_of(const WideVec3& v, const Lanes& fourth) { return {v.x, v.y, v.z, fourth}; }
inline Quad quad_of(const WideQuat& q) { return {q.x, q.y, q.z, q.w}; }

inline Vec3 lane_of(const WideVec3& v, std::size_t lane) { return {v.x[lane], v.y[lane], v.z[lane]}; }
inline Quat lane_of(const WideQuat& q, std::size_t lane) { return {q.x[lane], q.y[lane], q.z[lane], q.w[lane]}; }

inline void set_lane(WideVec3& v, std::size_t lane, const Vec3& value) {
  v.x.set(lane, value.x);
  v.y.set(lane, value.y);
  v.z.set(lane, value.z);
}

inline WideVec3 select(const Mask& mask, const WideVec3& yes, const WideVec3& no) {
  return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}

inline WideQuat select(const Mask& mask, const WideQuat& yes, const WideQuat& no) {
  return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z), select(mask, yes.w, no.w)};
}

struct Tangents {
  WideVec3 first;
  WideVec3 second;
};

/// Completes a unit normal to a right-handed frame, without a branch or a square root
/// (Duff and others, "Building an Orthonormal Basis, Revisited", 2017).
inline Tangents tangents_of(const WideVec3& n) {
  const Lanes sign = times_sign(1.0F, n.z);
  const Lanes a = -1.0F / (sign + n.z);
  const Lanes b = n.x * n.y * a;
  return {{1.0F + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}};
}

}  // namespace scree::SCREE_ISA
