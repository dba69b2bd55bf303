// What surfaces are made of where they touch, for the bodies that have more than one plain material.
#pragma once

#include "dynamics/contacts/contact.hpp"
#include "model/bodies/bodies.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// `mesh_material` matters only if the body has a mesh with materials.
inline Material material_at(const Bodies& bodies, const ShapeTable& shapes, BodyIndex index,
                            std::uint8_t mesh_material) {
  if (bodies.traits[index].has(Traits::Mesh)) {
    const MeshGeometry& mesh = *shapes.records()[bodies.poses[index].shape].parts[0].mesh;
    if (!mesh.materials.empty()) return mesh.materials[mesh_material];
  }
  return bodies.material(index);
}

inline ContactSurface surface_between(const Bodies& bodies, const ShapeTable& shapes, BodyIndex a, BodyIndex b,
                                      std::uint8_t mesh_material) {
  const auto belt = [&](BodyIndex index) {
    return rotate(bodies.poses[index].orientation, bodies.overrides.of(bodies.poses[index].slot).velocity);
  };
  return {bodies.overrides.mix(material_at(bodies, shapes, a, mesh_material),
                               material_at(bodies, shapes, b, mesh_material)),
          belt(b) - belt(a)};
}

}  // namespace scree
