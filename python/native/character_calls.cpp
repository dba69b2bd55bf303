// Characters, which Python keeps as a column for each field.
#include "native/columns.hpp"

namespace scree::python {
namespace {

/// As in C, the named forces are summed into two.
struct CharacterRow {
  Character character;
  Vec3 force;
  Vec3 tangential_force;
  bool on_ground = false;
  CharacterGround ground;
};

constexpr auto character_fields = [](auto& row, auto& field) {
  auto& settings = row.character.settings;
  field("radius", settings.shape.radius);
  field("half_height", settings.shape.half_height);
  field("up", settings.up);
  field("mass", settings.mass);
  field("gravity_scale", settings.gravity_scale);
  field("max_slope", settings.max_slope);
  field("step_height", settings.step_height);
  field("snap_distance", settings.snap_distance);
  field("overlap_threshold", settings.overlap_threshold);
  field("push_force", settings.push_force);
  field("controlled_damping", settings.controlled_damping);
  field("physical_damping", settings.physical_damping);
  declared_fields(settings.material, field);
  declared_fields(settings.filter, field);
  field("position", row.character.position);
  field("controlled_velocity", row.character.controlled_velocity);
  field("physical_velocity", row.character.physical_velocity);
  field("force", row.force);
  field("tangential_force", row.tangential_force);
  field("body", row.character.body);
  field("velocity", row.character.velocity);
  field("on_ground", row.on_ground);
  field("gripping", row.ground.gripping);
  field("ground_body", row.ground.body);
  field("ground_point", row.ground.point);
  field("ground_normal", row.ground.normal);
  field("ground_material", row.ground.material);
  field("ground_velocity", row.ground.velocity);
};

struct ContactRow {
  std::int64_t character = 0;
  CharacterContact contact;
};

void move_all(World& world, const Arguments& in, Results& out) {
  std::vector<Character> characters = read_characters(in);
  move_characters(world, characters, in.list<float>("dt").at(0));
  write_characters(characters, out);
}

void write_bodies(std::span<const Character> characters, Results& out) {
  out.write(characters, [](const Character& character, auto& field) { field("body", character.body); });
}

/// After a bad value, the bodies that are new are removed again.
void attach_all(World& world, const Arguments& in, Results& out) {
  std::vector<Character> characters = read_characters(in);
  const auto before = in.column<BodyId>("body");
  try {
    for_each_row(characters.size(), [&](std::size_t i) { attach_body(world, characters[i]); });
  } catch (...) {
    for (std::size_t i = characters.size(); i-- > 0;) {
      if (before[i] == BodyId{}) detach_body(world, characters[i]);
    }
    throw;
  }
  write_bodies(characters, out);
}

void detach_all(World& world, const Arguments& in, Results& out) {
  std::vector<Character> characters = read_characters(in);
  // Refuses a stale handle before any body goes.
  map_column<BodyId>(in, "body", [&](BodyId body) { return body != BodyId{} ? world.shape(body) : ShapeId{}; });
  for_each_row(characters.size(), [&](std::size_t i) { detach_body(world, characters[i]); });
  write_bodies(characters, out);
}

}  // namespace

std::vector<Character> read_characters(const Arguments& in) {
  std::vector<Character> characters;
  for (CharacterRow& row : in.read<CharacterRow>(character_fields)) {
    Character& character = characters.emplace_back(std::move(row.character));
    if (row.force != Vec3{}) character.forces.set("force", {row.force});
    if (row.tangential_force != Vec3{}) character.forces.set("tangential_force", {row.tangential_force, true});
    if (row.on_ground) character.ground = row.ground;
  }
  return characters;
}

void write_characters(std::span<const Character> characters, Results& out) {
  std::vector<CharacterRow> rows;
  std::vector<ContactRow> contacts;
  for (const Character& character : characters) {
    for (const CharacterContact& contact : character.contacts) contacts.push_back({std::ssize(rows), contact});
    CharacterRow& row = rows.emplace_back(CharacterRow{.character = character,
                                                       .on_ground = character.ground.has_value(),
                                                       .ground = character.ground.value_or(CharacterGround{})});
    for (const auto& [name, force] : character.forces.entries())
      (force.tangential ? row.tangential_force : row.force) += force.value;
  }
  out.write(rows, character_fields);
  out.write(contacts, [](const ContactRow& row, auto& field) {
    field("contacts.character", row.character);
    field("contacts.body", row.contact.body);
    field("contacts.point", row.contact.point);
    field("contacts.normal", row.contact.normal);
    field("contacts.material", row.contact.material);
    field("contacts.normal_force", row.contact.normal_force);
    field("contacts.tangential_force", row.contact.tangential_force);
  });
}

Calls character_calls() {
  return {{"move_characters", move_all}, {"attach_body", attach_all}, {"detach_body", detach_all}};
}

}  // namespace scree::python
