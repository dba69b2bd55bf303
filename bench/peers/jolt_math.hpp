// Jolt's vectors and quaternions.
#pragma once

#include <Jolt/Jolt.h>

#include "scree/math.hpp"

namespace scree::tools::bench {

template <class T>
JPH::Vec3 to_jolt(const Vector3<T>& v) {
  const Vec3 narrow = vector_cast<float>(v);
  return {narrow.x, narrow.y, narrow.z};
}
inline JPH::Quat to_jolt(const Quat& q) { return JPH::Quat(q.x, q.y, q.z, q.w).Normalized(); }
inline Vec3 from_jolt(JPH::Vec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }
inline Quat from_jolt(JPH::QuatArg q) { return {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}; }

}  // namespace scree::tools::bench
