#include <algorithm>
#include <cstddef>
#include <string>

#include "base/math/checks.hpp"
#include "model/shapes/extent.hpp"
#include "model/shapes/mass.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/shape.hpp"
#include "model/shapes/union_mass.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// A part's index fits 16 bits, with one value to spare.
constexpr std::size_t max_parts = 65535;

std::vector<ChildShape> checked(std::span<const ChildShape> children) {
  if (children.empty()) check::fail("children", "must not be empty");
  std::size_t parts = 0;
  for (const ChildShape& child : children) parts += child.shape->parts.size();
  if (parts > max_parts) {
    check::fail("children",
                "must hold at most " + std::to_string(max_parts) + " parts, counting those of nested compounds, got " +
                    std::to_string(parts),
                ErrorCode::LimitPassed);
  }

  std::vector<ChildShape> result;
  for (const ChildShape& child : children) {
    try {
      const Part& part = child.shape->parts.front();
      if (part.kind == PartKind::Plane) check::fail("shape", "must not be a plane");
      if (part.kind == PartKind::Mesh && part.mesh->features == nullptr)
        check::fail("shape", "must not be a height field; give that a body of its own, or use a mesh");
      result.push_back(
          {child.shape, check::finite("position", child.position), check::rotation("orientation", child.orientation)});
    } catch (const Error& error) {
      throw Error("children[" + std::to_string(result.size()) + "]." + error.what(), error.code());
    }
  }
  return result;
}

Position place(const ChildShape& child, const Basis<double>& basis, const Vec3& point) {
  return vector_cast<double>(child.position) + rotate(basis, vector_cast<double>(point));
}

ShapeProperties combined_mass(std::span<const ChildShape> children, const Shape& whole) {
  const auto integrate_from = [&](const Position& origin) {
    VolumeIntegrals integrals;
    for (const ChildShape& child : children) {
      const Basis<double> basis = exact_basis(child.orientation);
      const ShapeProperties& solid = child.shape->properties;
      integrals.add_solid(solid, place(child, basis, solid.centroid) - origin, basis);
    }
    return integrals;
  };
  // Second moments about a distant origin would cancel, so a first pass finds the centroid.
  const VolumeIntegrals rough = integrate_from({});
  const Position centroid = rough.first / rough.volume;
  const std::optional<VolumeIntegrals> overlapping = integrate_union(whole.parts, whole.part_solids, centroid);
  return mass_properties("children", overlapping ? *overlapping : integrate_from(centroid), centroid);
}

}  // namespace

Shape make_compound(std::span<const ChildShape> children, Memory* memory) {
  const std::vector<ChildShape> placed = checked(children);
  Shape shape(memory);
  for (const ChildShape& child : placed) {
    const Basis<double> basis = exact_basis(child.orientation);
    for (Part part : child.shape->parts) {
      part.position = vector_cast<float>(place(child, basis, part.position));
      part.orientation = check::rotation("children", child.orientation * part.orientation);
      shape.parts.push_back(part);
    }
    shape.geometries.insert(shape.geometries.end(), child.shape->geometries.begin(), child.shape->geometries.end());
    shape.part_solids.insert(shape.part_solids.end(), child.shape->part_solids.begin(), child.shape->part_solids.end());
    if (child.shape->part_solids.empty())
      shape.part_solids.emplace_back(child.shape->properties).centroid -= child.shape->parts[0].position;
  }
  shape.properties = combined_mass(placed, shape);

  Extent extent;
  double radius = 0;
  for (const Part& part : shape.parts) {
    const PartBounds own(part);
    const Basis<double> basis = exact_basis(part.orientation);
    const Position centre = vector_cast<double>(part.position) + rotate(basis, vector_cast<double>(own.centre));
    const Position half =
        rotate_extents(basis, vector_cast<double>(own.half_extents)) + Position{part.radius, part.radius, part.radius};
    extent.include(centre - half);
    extent.include(centre + half);
    radius = std::max(radius, length(centre - vector_cast<double>(shape.properties.centroid)) + own.radius);
  }
  shape.core = extent.rounded_outwards();
  shape.properties.bounding_radius = round_up(radius);
  return shape;
}

}  // namespace scree
