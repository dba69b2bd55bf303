#include "bench/scenes/copies.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/scenes/scene_parts.hpp"
#include "scene/shape_properties.hpp"

namespace scree::tools::bench {
namespace {

const Plane* plane_of(const Scene& scene, const BodyDefinition& body) {
  return std::get_if<Plane>(&scene.shapes[body.shape.index]);
}

/// The axes along which a shifted copy feels the same planes and cannot fall onto another.
std::vector<Position> free_axes(const Scene& scene) {
  std::vector<Position> axes{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
  const auto keep_square_to = [&](const Vec3& direction) {
    constexpr double rounding = 1e-6;
    const Position d = vector_cast<double>(direction);
    std::erase_if(axes, [&](const Position& axis) { return std::abs(dot(axis, d)) > rounding * length(d); });
  };
  keep_square_to(scene.settings.gravity);
  for (const BodyDefinition& body : scene.bodies) {
    if (const Plane* plane = plane_of(scene, body)) keep_square_to(rotate(normalized(body.orientation), plane->normal));
  }
  return axes;
}

/// From one copy to the next: twice the scene's extent along the axis, which leaves a pile room to spread.
Position stride_along(const Position& axis, const Scene& scene) {
  const std::vector<ShapeProperties> shapes = shape_properties_of(scene);
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const BodyDefinition& body : scene.bodies) {
    if (plane_of(scene, body) != nullptr) continue;
    const ShapeProperties& shape = shapes[body.shape.index];
    const double radius = length(shape.centroid) + shape.bounding_radius;
    low = std::min(low, dot(axis, body.position) - radius);
    high = std::max(high, dot(axis, body.position) + radius);
  }
  for (const JointDefinition& joint : scene.joints) {  // a pendulum swings as far beyond its anchor
    low = std::min(low, dot(axis, joint.anchor));
    high = std::max(high, dot(axis, joint.anchor));
  }
  return axis * (2 * (high - low));
}

/// How many of each the scene had before it was copied.
struct Originals {
  std::size_t bodies = 0;
  std::size_t joints = 0;
  std::size_t pairs = 0;
};

void add_copy(Scene& scene, const Originals& originals, const Position& shift) {
  std::vector<BodyId> twins;
  for (std::size_t index = 0; index < originals.bodies; ++index) {
    BodyDefinition body = scene.bodies[index];
    const bool is_shared = plane_of(scene, body) != nullptr;
    twins.push_back(scene_body(is_shared ? index : scene.bodies.size()));
    body.position += shift;
    if (!is_shared) scene.bodies.push_back(body);
  }
  const auto twin_of = [&](BodyId body) { return body == BodyId{} ? body : twins[body.index]; };
  for (std::size_t index = 0; index < originals.joints; ++index) {
    JointDefinition joint = scene.joints[index];
    joint.first = twin_of(joint.first);
    joint.second = twin_of(joint.second);
    if (!joint.frames) joint.anchor += shift;
    if (joint.frames && joint.first == scene.joints[index].first) (*joint.frames)[0].position += shift;
    if (joint.frames && joint.second == scene.joints[index].second) (*joint.frames)[1].position += shift;
    if (joint.coupling)
      joint.coupling->leader = scene_joint(scene.joints.size() - index + joint.coupling->leader.index);
    if (joint.second_anchor) *joint.second_anchor += shift;
    scene.joints.push_back(joint);
  }
  for (std::size_t index = 0; index < originals.pairs; ++index) {
    const auto [a, b] = scene.disabled_pairs[index];
    scene.disabled_pairs.push_back({twin_of(a), twin_of(b)});
  }
}

}  // namespace

Workload copies_of(Workload original, std::size_t bodies) {
  Scene& scene = original.scene;
  const std::size_t each = dynamic_bodies(scene);
  const std::size_t copies = each == 0 ? 1 : rounded(static_cast<double>(bodies) / static_cast<double>(each), 1);
  const std::vector<Position> axes = free_axes(scene);
  if (copies == 1 || axes.empty()) return original;

  const bool is_row = axes.size() == 1;
  const std::size_t columns = is_row ? copies : square_side(copies, 1, 1);
  const Position across = stride_along(axes[0], scene);
  const Position along = is_row ? Position{} : stride_along(axes[1], scene);
  const Originals originals{scene.bodies.size(), scene.joints.size(), scene.disabled_pairs.size()};
  scene.bodies.reserve(originals.bodies * copies);
  for (std::size_t copy = 1; copy < copies; ++copy) {
    const std::size_t row = copy / columns;
    add_copy(scene, originals, across * static_cast<double>(copy % columns) + along * static_cast<double>(row));
  }
  original.quality = {};
  return original;
}

}  // namespace scree::tools::bench
