#include "api/c/characters.hpp"

#include "api/c/worlds.hpp"

namespace scree::c {
namespace {

Character character_of(const World& world, const scree_character& given) {
  Character character{.settings = {.shape = {given.radius, given.half_height},
                                   .up = from_c(given.up),
                                   .mass = given.mass,
                                   .gravity_scale = given.gravity_scale,
                                   .max_slope = given.max_slope,
                                   .step_height = given.step_height,
                                   .snap_distance = given.snap_distance,
                                   .overlap_threshold = given.overlap_threshold,
                                   .push_force = given.push_force,
                                   .controlled_damping = given.controlled_damping,
                                   .physical_damping = given.physical_damping,
                                   .material = material_of(world, given.material),
                                   .filter = from_c(given.filter)},
                      .position = from_c(given.position),
                      .controlled_velocity = from_c(given.controlled_velocity),
                      .physical_velocity = from_c(given.physical_velocity),
                      .body = from_c(given.body),
                      .velocity = from_c(given.velocity)};
  const auto add_force = [&](const char* name, const scree_vec3& force, bool tangential) {
    if (check::finite(name, from_c(force)) != Vec3{}) character.forces.set(name, {from_c(force), tangential});
  };
  add_force("force", given.force, false);
  add_force("tangential_force", given.tangential_force, true);
  if (given.on_ground) {
    character.ground = {from_c(given.ground_body), from_c(given.ground_point),    from_c(given.ground_normal),
                        given.ground_material,     from_c(given.ground_velocity), given.gripping};
  }
  return character;
}

scree_vec3 sum_of(const CharacterForces& forces, bool tangential) {
  Vec3 sum;
  for (const CharacterForces::Entry& entry : forces.entries()) {
    if (entry.force.tangential == tangential) sum += entry.force.value;
  }
  return to_c(sum);
}

scree_status change_body(scree_world* world, scree_character* given, void (*change)(World&, Character&)) {
  return with_world(world, [&](World& w) {
    Character character = character_of(w, read("character", given, plain_character({})));
    if (given->struct_size < offsetof(scree_character, body) + sizeof given->body)
      check::fail("struct_size", "is too small for the struct to hold a body");
    change(w, character);
    given->body = to_c(character.body);
  });
}

void keep_contacts(scree_world& world, std::span<const Character> characters) {
  world.character_contacts.clear();
  for (std::size_t i = 0; i < characters.size(); ++i) {
    for (const CharacterContact& contact : characters[i].contacts) {
      world.character_contacts.push_back({i, to_c(contact.body), to_c(contact.point), to_c(contact.normal),
                                          contact.material, contact.normal_force, to_c(contact.tangential_force)});
    }
  }
}

}  // namespace

std::vector<Character> read_characters(const World& world, const scree_character* characters, std::size_t count) {
  return read_each("characters", characters, count, plain_character({}),
                   [&](const scree_character& given) { return character_of(world, given); });
}

scree_character plain_character(const Character& character) {
  const CharacterSettings& settings = character.settings;
  const CharacterGround ground = character.ground.value_or(CharacterGround{});
  return {.radius = settings.shape.radius,
          .half_height = settings.shape.half_height,
          .up = to_c(settings.up),
          .mass = settings.mass,
          .gravity_scale = settings.gravity_scale,
          .max_slope = settings.max_slope,
          .step_height = settings.step_height,
          .snap_distance = settings.snap_distance,
          .overlap_threshold = settings.overlap_threshold,
          .push_force = settings.push_force,
          .controlled_damping = settings.controlled_damping,
          .physical_damping = settings.physical_damping,
          .material = to_c(settings.material),
          .filter = to_c(settings.filter),
          .position = to_c(character.position),
          .controlled_velocity = to_c(character.controlled_velocity),
          .physical_velocity = to_c(character.physical_velocity),
          .force = sum_of(character.forces, false),
          .tangential_force = sum_of(character.forces, true),
          .body = to_c(character.body),
          .velocity = to_c(character.velocity),
          .on_ground = character.ground.has_value(),
          .gripping = ground.gripping,
          .ground_body = to_c(ground.body),
          .ground_material = ground.material,
          .ground_normal = to_c(ground.normal),
          .ground_velocity = to_c(ground.velocity),
          .ground_point = to_c(ground.point)};
}

}  // namespace scree::c

using namespace scree;
using namespace scree::c;

scree_status scree_character_init(scree_character* character, size_t size) {
  return initialise("character", character, size, plain_character({}));
}

scree_status scree_attach_body(scree_world* world, scree_character* character) {
  return change_body(world, character, attach_body);
}

scree_status scree_detach_body(scree_world* world, scree_character* character) {
  return change_body(world, character, detach_body);
}

scree_status scree_move_characters(scree_world* world, scree_character* characters, size_t count, float dt) {
  return with_world(world, [&](World& w) {
    std::vector<Character> moved = read_characters(w, characters, count);
    move_characters(w, moved, dt);
    if (count != 0) Results("characters", characters, characters->struct_size, count).fill(moved, plain_character);
    // The move has been made, so only the list of its contacts can still be lost.
    world->character_contacts_lost = guarded([&] { keep_contacts(*world, moved); }) != SCREE_OK;
  });
}

scree_status scree_get_character_contacts(const scree_world* world, scree_character_contact* contacts, size_t size,
                                          size_t capacity, size_t* count) {
  return guarded([&] {
    if (required("world", world).character_contacts_lost) throw std::bad_alloc();
    Results("contacts", contacts, size, capacity).list(world->character_contacts, std::identity{}, count);
  });
}
