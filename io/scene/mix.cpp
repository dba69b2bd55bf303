#include "scene/mix.hpp"

#include <algorithm>
#include <numbers>

#include "output/text.hpp"
#include "scene/exact_math.hpp"
#include "scene/limits.hpp"
#include "scene/surfaces.hpp"

namespace scree::tools {
namespace {

constexpr double usual_density = 1000;
constexpr std::size_t most_hull_corners = 512;

double sphere_volume(double diameter) { return std::numbers::pi / 6 * diameter * diameter * diameter; }

/// Scales a primitive or a mesh, or the places of a compound's children.
void scale(SceneShape& shape, float factor) {
  const auto scale_lengths = [&](auto& it) {
    if constexpr (requires { it.radius; }) it.radius *= factor;
    if constexpr (requires { it.half_height; }) it.half_height *= factor;
    if constexpr (requires { it.half_extents; }) it.half_extents *= factor;
    if constexpr (requires { it.radii; }) it.radii *= factor;
    if constexpr (requires { it.vertices; }) {
      for (Vec3& vertex : it.vertices) vertex *= factor;
    }
  };
  std::visit(scale_lengths, shape);
  if (auto* compound = std::get_if<Compound>(&shape)) {
    for (Compound::Child& child : compound->children) child.position *= factor;
  }
}

std::uint64_t parts_of(const Scene& scene, ShapeId shape) {
  const auto* compound = std::get_if<Compound>(&scene.shapes[shape.index]);
  if (compound == nullptr) return 1;
  std::uint64_t parts = 0;
  for (const Compound::Child& child : compound->children) parts += parts_of(scene, child.shape);
  return parts;
}

}  // namespace

std::vector<BodyKind> MixMaker::make(const WrittenMix& mix) {
  std::vector<BodyKind> kinds;
  for (const auto& [kind, sizes] : mix) {
    if (sizes.empty()) {
      kinds.push_back(kind);
      continue;
    }
    const float volume = properties_[kind.body.shape.index].volume;
    if (!(volume > 0)) throw Error("diameter: the shape has no volume to scale");
    const auto* sphere = std::get_if<Sphere>(&scene_.shapes[kind.body.shape.index]);
    const double own_diameter = sphere != nullptr ? 2.0 * sphere->radius : exact::cbrt(volume / sphere_volume(1));
    for (const auto& [diameter, share] : sizes) {
      BodyKind& sized = kinds.emplace_back(kind);
      sized.body.shape = scaled(kind.body.shape, static_cast<float>(diameter / own_diameter));
      sized.weight *= share;
    }
  }
  return kinds;
}

double MixMaker::mean_mass(const WrittenMix& mix) const {
  double mass = 0;
  double weights = 0;
  for (const auto& [kind, sizes] : mix) {
    double volume = sizes.empty() ? properties_[kind.body.shape.index].volume : 0;
    for (const auto& [diameter, share] : sizes) volume += share * sphere_volume(diameter);
    mass += kind.weight * (kind.body.mass ? *kind.body.mass : volume * kind.body.density.value_or(usual_density));
    weights += kind.weight;
  }
  return mass / weights;
}

ShapeId MixMaker::scaled(ShapeId original, float factor) {
  if (const auto known = scaled_.find({original.index, factor}); known != scaled_.end()) return known->second;
  const SceneShape& given = scene_.shapes[original.index];
  const auto* hull = std::get_if<Hull>(&given);
  SceneShape shape = hull != nullptr     ? SceneShape(ScaledHull{original, factor})
                     : is_surface(given) ? mesh_of(given)
                                         : given;
  scale(shape, factor);
  parts_ += hull != nullptr ? std::min(hull->points.size(), most_hull_corners) : parts_of(scene_, original);
  if (const auto* mesh = std::get_if<Mesh>(&shape)) parts_ += mesh->triangles.size() / 4;
  if (parts_ > limits::compound_parts) {
    throw Error("diameter: the scaled shapes have more than " + count_text(limits::compound_parts) +
                R"( parts and points; use fewer "classes", or a simpler shape)");
  }
  if (auto* compound = std::get_if<Compound>(&shape)) {
    for (Compound::Child& child : compound->children) child.shape = scaled(child.shape, factor);
  }
  scene_.places.shapes.push_back(scene_.places.shapes[original.index] + " (scaled by " + number_text(factor) + ")");
  return scaled_[{original.index, factor}] = scene_.add_shape(std::move(shape));
}

}  // namespace scree::tools
