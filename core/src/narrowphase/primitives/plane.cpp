#include "narrowphase/primitives/common.hpp"
#include "narrowphase/primitives/pairs.hpp"

namespace scree::SCREE_ISA {
namespace primitives {
namespace {

/// Collects the points of B's core that are near enough to the plane y = 0.
class PlanePatches {
 public:
  /// B's core reaches `depth` below its origin.
  PlanePatches(const PartPairs& pairs, const Lanes& radius, const Lanes& depth)
      : height_(pairs.offset.y - radius),
        limit_(pairs.margin - min(pairs.travel.y, 0.0F)),
        patches_(without_points({0.0F, 1.0F, 0.0F}, height_ - depth)) {}

  void offer(std::size_t index, const WideVec3& point) { offer(index, point, height_ + point.y <= limit_); }
  void offer_if(const Mask& wanted, std::size_t index, const WideVec3& point) {
    offer(index, point, wanted & (height_ + point.y <= limit_));
  }

  [[nodiscard]] const Patches& patches() const { return patches_; }

 private:
  void offer(std::size_t index, const WideVec3& point, const Mask& present) {
    set_point(patches_, index, present, point, height_ + point.y);
  }

  Lanes height_;
  Lanes limit_;
  Patches patches_;
};

}  // namespace
}  // namespace primitives

using namespace primitives;

SCREE_KERNEL Patches collide_plane_box(const PartPairs& pairs) {
  const WideVec3 half = sizes_of(pairs.b).half_extents;
  const WideBasis axes = basis_of(pairs.rotation);
  const WideVec3 up{axes.x.y, axes.y.y, axes.z.y};
  const BoxFace face = face_against(up, axes, half);
  PlanePatches plane(pairs, 0.0F, dot(abs(up), half));
  // Opposite corners follow each other, so that a solver's first two rows already balance the box.
  plane.offer(0, face.at(face.half_width, face.half_length));
  plane.offer(1, face.at(-face.half_width, -face.half_length));
  plane.offer(2, face.at(face.half_width, -face.half_length));
  plane.offer(3, face.at(-face.half_width, face.half_length));
  return plane.patches();
}

SCREE_KERNEL Patches collide_plane_capsule(const PartPairs& pairs) {
  const auto [half, radius] = sizes_of(pairs.b);
  const WideVec3 axis = basis_of(pairs.rotation).y;
  const WideVec3 top = axis * times_sign(half.y, axis.y);
  PlanePatches plane(pairs, radius, top.y);
  plane.offer(0, -top);
  plane.offer_if(top.x * top.x + top.z * top.z > pairs.slop * pairs.slop, 1, top);
  return plane.patches();
}

SCREE_KERNEL Patches collide_plane_sphere(const PartPairs& pairs) {
  PlanePatches plane(pairs, sizes_of(pairs.b).radius, 0.0F);
  plane.offer(0, {});
  return plane.patches();
}

}  // namespace scree::SCREE_ISA
