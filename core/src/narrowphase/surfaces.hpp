// What surfaces are made of where they touch, for the bodies that have more than one plain material.
#pragma once

#include "bodies/bodies.hpp"
#include "contacts/contact.hpp"
#include "shapes/mesh_geometry.hpp"
#include "shapes/shape_table.hpp"

namespace scree {

/// `mesh_material` matters only if the body has a mesh with materials.
inline Material material_at(const Bodies& bodies, const ShapeTable& shapes, Row row, std::uint8_t mesh_material) {
  if (bodies.traits[row].has(Traits::Mesh)) {
    const MeshGeometry& mesh = *shapes.records()[bodies.poses[row].shape].parts[0].mesh;
    if (!mesh.materials.empty()) return mesh.materials[mesh_material];
  }
  return bodies.material(row);
}

inline ContactSurface surface_between(const Bodies& bodies, const ShapeTable& shapes, Row a, Row b,
                                      std::uint8_t mesh_material) {
  const auto belt = [&](Row row) {
    return rotate(bodies.poses[row].orientation, bodies.finishes.of(bodies.poses[row].slot).velocity);
  };
  return {
      bodies.finishes.mix(material_at(bodies, shapes, a, mesh_material), material_at(bodies, shapes, b, mesh_material)),
      belt(b) - belt(a)};
}

}  // namespace scree
