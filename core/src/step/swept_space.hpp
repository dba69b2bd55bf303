// The space that a spinning kinematic body passes through.
#pragma once

#include <array>
#include <cstddef>

#include "model/bodies/bodies.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// A few cylinders about the axis of spin. Parts whose surfaces stay in place, as a roller's does, are left out.
class SweptSpace {
 public:
  SweptSpace(const Bodies& bodies, const ShapeTable& shapes, BodyIndex driven);

  [[nodiscard]] bool empty() const { return count_ == 0; }
  /// Whether another body's bounding sphere may be in it within this time.
  [[nodiscard]] bool reaches(BodyIndex other, float dt) const;

 private:
  struct Cylinder {
    float low = 0;  ///< along the axis, from the centre of mass
    float high = 0;
    float radius = 0;
  };

  void add(const Part& part, const Vec3& own_axis, const Vec3& centre);

  const Bodies& bodies_;
  BodyIndex driven_;
  Vec3 axis_;                            ///< in the world
  std::array<Cylinder, 8> cylinders_{};  ///< the last also holds all further parts
  std::size_t count_ = 0;
};

}  // namespace scree
