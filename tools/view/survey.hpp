// What the viewer finds out about a scene in order to show it well: where the action is, and what would hide it.
#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "view/camera.hpp"

namespace scree::tools::view {

/// The box around the dynamic bodies but for a few strays, the `landmarks`, the ground beneath them, and the scenery
/// that is not much larger.
Extent extent_of(const World& world, const Quat& ground, std::span<const Position> landmarks = {});

/// Whether a plane with this unit normal can be stood on.
inline bool is_floor(const Vec3& normal, const Vec3& up) { return dot(normal, up) > 0.5F; }

/// The static and kinematic bodies that stand around or over the dynamic ones, such as a bin's walls or a drum.
class Walls {
 public:
  /// Adds those that it finds now. It never takes one away, so nothing flickers.
  void search(const World& world, const Quat& ground);
  [[nodiscard]] bool contains(BodyId body) const { return found_.contains(body); }

 private:
  std::set<BodyId> found_;
};

}  // namespace scree::tools::view
