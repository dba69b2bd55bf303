#include "view/camera.hpp"

#include <algorithm>
#include <cmath>

namespace scree::tools::view {
namespace {

Vec3 offset_of(const Camera& camera, ScreenPoint point, float depth) {
  return rotate(camera.orientation(), Vec3{point.x, point.y, -Camera::focal_length} * (depth / Camera::focal_length));
}

}  // namespace

Quat turn_from_y(const Vec3& direction) {
  if (direction.y < -0.99999F) return {1, 0, 0, 0};
  return normalized(Quat{direction.z, 0, -direction.x, 1 + direction.y});
}

Ray Camera::ray_through(ScreenPoint point) const { return {eye(), normalized(offset_of(*this, point, 1))}; }

Position Camera::point_at(ScreenPoint point, float depth) const {
  return eye() + vector_cast<double>(offset_of(*this, point, depth));
}

void Camera::orbit(ScreenPoint move) {
  constexpr float radians_per_half_height = 2;
  yaw -= move.x * radians_per_half_height;
  pitch = std::clamp(pitch - move.y * radians_per_half_height, -steepest_pitch, steepest_pitch);
}

void Camera::pan(ScreenPoint move) { target = point_at({-move.x, -move.y}, distance); }

void Camera::zoom(float notches) { distance = std::clamp(distance * std::pow(0.88F, notches), 1e-9F, 1e12F); }

void Camera::frame(const Extent& extent, float aspect) {
  constexpr float margin = 1.08F;
  target = extent.centre;
  distance = 0;
  const Quat to_view = inverse(orientation()) * ground;
  for (const float x : {-extent.half.x, extent.half.x}) {
    for (const float y : {-extent.half.y, extent.half.y}) {
      for (const float z : {-extent.half.z, extent.half.z}) {
        const Vec3 corner = rotate(to_view, {x, y, z});
        const float aside = std::max(std::abs(corner.x) / aspect, std::abs(corner.y));
        distance = std::max(distance, corner.z + aside * focal_length * margin);
      }
    }
  }
}

}  // namespace scree::tools::view
