// What bodies are made of where they touch, for those that have more than one plain material or filter.
#pragma once

#include <array>
#include <span>
#include <tuple>
#include <utility>

#include "collision/narrowphase/pair_order.hpp"
#include "dynamics/contacts/contact.hpp"
#include "model/bodies/bodies.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// One part of a body's shape.
struct BodyPart {
  BodyIndex body = 0;
  std::uint32_t part = 0;
  std::uint8_t mesh_material = 0;  ///< matters only if the part is a mesh with materials

  friend bool operator==(const BodyPart&, const BodyPart&) = default;
};

/// Looks up what a part has of its own, and otherwise gives its body's.
struct BodyParts {
  const Bodies& bodies;
  const ShapeTable& shapes;

  /// `piece` is an index that `for_each_piece` gives.
  [[nodiscard]] BodyPart of_piece(BodyIndex body, std::uint32_t piece) const {
    if (!bodies.traits[body].has(Traits::Mesh)) return {body, part_of_piece(piece), material_of_piece(piece)};
    return {body, 0, shapes.records()[bodies.poses[body].shape].parts[0].mesh->material_index(piece)};
  }

  /// A's and B's. Between balls the manifold is null.
  [[nodiscard]] std::array<BodyPart, 2> of_contact(const Contact& contact, const Manifold* manifold) const {
    const std::uint32_t parts = manifold != nullptr ? manifold->parts : 0;
    const bool ascending = bodies.poses[contact.a].slot < bodies.poses[contact.b].slot;
    BodyPart a{contact.a, ascending ? first_part(parts) : second_part(parts)};
    BodyPart b{contact.b, ascending ? second_part(parts) : first_part(parts)};
    if (bodies.traits[a.body].has(Traits::Mesh)) std::tie(a.part, b.part) = std::pair(0U, parts);
    if (bodies.traits[b.body].has(Traits::Mesh)) std::tie(a.part, b.part) = std::pair(parts, 0U);
    if (contact.mesh_material != 0)
      std::tie(a.mesh_material, b.mesh_material) = unpack_materials(mesh_materials(a).size(), contact.mesh_material);
    return {a, b};
  }

  [[nodiscard]] const Part& part(const BodyPart& at) const {
    return shapes.records()[bodies.poses[at.body].shape].parts[at.part];
  }

  [[nodiscard]] std::uint32_t child(const BodyPart& at) const {
    const ChildTable::Entry* const entry = entry_for(at);
    return entry != nullptr ? entry->child : at.part;
  }

  [[nodiscard]] Material material(const BodyPart& at) const {
    if (const std::span<const Material> own = mesh_materials(at); !own.empty())
      return own[at.mesh_material < own.size() ? at.mesh_material : 0];
    const ChildTable::Entry* const entry = entry_for(at);
    const Material of_body = bodies.material(at.body);
    return entry != nullptr ? entry->properties.material.value_or(of_body) : of_body;
  }

  [[nodiscard]] CollisionFilter filter(const BodyPart& at) const {
    const CollisionFilter of_body = bodies.filters.of(bodies.poses[at.body].slot);
    const ChildTable::Entry* const entry = entry_for(at);
    CollisionFilter own = entry != nullptr ? entry->properties.filter.value_or(of_body) : of_body;
    if (own.group == 0) own.group = of_body.group;
    return own;
  }

  [[nodiscard]] bool is_sensor(const BodyPart& at) const {
    const ChildTable::Entry* const entry = entry_for(at);
    return bodies.traits[at.body].has(Traits::Sensor) || (entry != nullptr && entry->properties.sensor);
  }

  /// For parts of two bodies that pass `Bodies::may_collide`.
  [[nodiscard]] bool collide(const BodyPart& a, const BodyPart& b) const {
    if (!bodies.traits[a.body].has(Traits::ChildFilters) && !bodies.traits[b.body].has(Traits::ChildFilters))
      return true;
    return !is_sensor(a) && !is_sensor(b) && filters_allow(filter(a), filter(b));
  }

  /// m/s, in world axes.
  [[nodiscard]] Vec3 belt(BodyIndex body) const {
    return rotate(bodies.poses[body].orientation, bodies.overrides.of(bodies.poses[body].slot).velocity);
  }

  [[nodiscard]] ContactSurface surface_between(const BodyPart& a, const BodyPart& b) const {
    return {bodies.overrides.mix(material(a), material(b)), belt(b.body) - belt(a.body)};
  }

 private:
  [[nodiscard]] std::span<const Material> mesh_materials(const BodyPart& at) const {
    const ShapeRecord& shape = shapes.records()[bodies.poses[at.body].shape];
    if (!shape.has_mesh_materials || at.part >= shape.part_count || shape.parts[at.part].kind != PartKind::Mesh)
      return {};
    return shape.parts[at.part].mesh->materials;
  }

  [[nodiscard]] const ChildTable::Entry* entry_for(const BodyPart& at) const {
    if (!bodies.traits[at.body].has(Traits::Compound)) return nullptr;
    const ChildTable* const table = shapes[bodies.poses[at.body].shape].children.get();
    return table != nullptr && at.part < table->parts.size() ? &table->parts[at.part] : nullptr;
  }
};

}  // namespace scree
