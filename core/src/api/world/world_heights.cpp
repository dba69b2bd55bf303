// World: reading and editing height fields.
#include <algorithm>

#include "api/world/world_data.hpp"
#include "model/shapes/height_field.hpp"

namespace scree {
namespace {

/// Lists the bodies that have a height field, in ascending order. A world may have very many others, so `known` keeps
/// the bodies with triangles that the last search found. It serves for as long as it accounts for all of the users.
std::vector<Slot> find_field_users(const Bodies& bodies, const ShapeTable& shapes, ShapeId field, Buffer<Slot>& known) {
  const auto known_users = [&] {
    std::vector<Slot> users;
    for (const Slot slot : known) {
      const BodyIndex index = slot < bodies.slots.size() ? bodies.slots[slot].index : none;
      if (index != none && shapes.id_of(bodies.poses[index].shape) == field) users.push_back(slot);
    }
    return users;
  };
  if (std::vector<Slot> users = known_users(); users.size() == shapes.users(field.index)) return users;
  known.clear();
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    if (bodies.traits[index].has(Traits::Mesh)) known.push_back(bodies.poses[index].slot);
  }
  std::sort(known.begin(), known.end());
  return known_users();
}

}  // namespace

HeightPatch World::heights(ShapeId field, std::uint32_t first_column, std::uint32_t first_row, std::uint32_t columns,
                           std::uint32_t rows) const {
  return read_heights(check::shape(data_->shapes, field), {first_column, first_row, columns, rows});
}

void World::set_heights(ShapeId field, const HeightPatch& patch) {
  const FloatGuard guard;
  Data& data = *data_;
  const std::optional<EditedField> edited = with_heights(check::shape(data.shapes, field), patch, data.settings.memory);
  const std::vector<Slot> users = find_field_users(data.bodies, data.shapes, field, data.bodies_with_triangles);
  const auto is_fixed = [&](Slot slot) { return data.bodies.traits[data.bodies.slots[slot].index].has(Traits::Fixed); };
  if (users.size() != data.shapes.users(field.index) || !std::ranges::all_of(users, is_fixed))
    check::fail("shape", "cannot be edited while a dynamic body has it", ErrorCode::Unsuitable);
  if (!edited) return;

  BodyEditor editor = data.editor();
  editor.reserve(0, users.size());
  data.shapes.replace(field.index, edited->solid);
  for (const Slot slot : users) editor.follow_edit(slot, edited->changed);
}

}  // namespace scree
