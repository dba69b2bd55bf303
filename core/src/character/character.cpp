// The public calls. Moves are worked out in parallel from the world as it stands, and only then applied, in order.
#include "scree/character.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <numbers>

#include "api/world/access.hpp"
#include "character/move.hpp"
#include "model/schema/checks.hpp"
#include "parallel/float_mode.hpp"
#include "step/kinematic_targets.hpp"

namespace scree {
namespace {

using character::Crowd;
using character::Outcome;
using character::Touch;

void check_settings(const CharacterSettings& settings) {
  check::positive("settings.shape.radius", settings.shape.radius);
  check::not_negative("settings.shape.half_height", settings.shape.half_height);
  if (check::finite("settings.up", settings.up) == Vec3{}) check::fail("settings.up", "must not be zero");
  check::positive("settings.mass", settings.mass);
  check::finite("settings.gravity_scale", settings.gravity_scale);
  if (check::not_negative("settings.max_slope", settings.max_slope) >= std::numbers::pi_v<float> / 2)
    check::fail("settings.max_slope", "must be below π/2 radians, got " + check::text_of(settings.max_slope));
  check::not_negative("settings.step_height", settings.step_height);
  check::not_negative("settings.snap_distance", settings.snap_distance);
  check::not_negative("settings.overlap_threshold", settings.overlap_threshold);
  check::not_negative("settings.push_force", settings.push_force);
  check::not_negative("settings.controlled_damping", settings.controlled_damping);
  check::not_negative("settings.physical_damping", settings.physical_damping);
  try {
    schema::checked(settings.material);
  } catch (const Error& error) {
    throw Error(std::string("settings.material.") + error.what(), error.code());
  }
}

void check_attached(const Bodies& bodies, BodyId body) {
  if (body == BodyId{}) return;
  const Traits traits = bodies.traits[check::body(bodies, body)];
  const bool is_round = traits.kind == PartKind::Capsule || traits.kind == PartKind::Sphere;
  if (!traits.has(Traits::Kinematic) || !is_round || traits.has(Traits::Placed))
    check::fail("body", "must be the kinematic capsule that attach_body made", ErrorCode::Unsuitable);
}

void check_character(const Bodies& bodies, const Character& character) {
  check_settings(character.settings);
  check::finite("position", character.position);
  check::finite("controlled_velocity", character.controlled_velocity);
  check::finite("physical_velocity", character.physical_velocity);
  if (character.ground) check::finite("ground.velocity", character.ground->velocity);
  check_attached(bodies, character.body);
}

/// Input that is within range can still make a result that is not.
void check_outcome(const Outcome& outcome, float dt) {
  check::finite("physical_velocity", outcome.physical_velocity);
  check::finite("position", outcome.end);
  check::finite("velocity", (outcome.end - outcome.start) / double{dt});
  for (const Touch& touch : outcome.touches) {
    for (const Vec3& push : {touch.impulse, touch.force})
      check::finite("contacts", cross(touch.arm, check::finite("contacts", push)));
  }
}

std::pmr::vector<Crowd::Member> members_of(std::span<const Character> characters, Memory* memory) {
  std::pmr::vector<Crowd::Member> members(memory);
  members.reserve(characters.size());
  for (std::size_t i = 0; i < characters.size(); ++i) {
    if (characters[i].body != BodyId{}) members.push_back({characters[i].body.index, i});
  }
  std::ranges::sort(members, {}, [](const Crowd::Member& member) { return std::pair(member.slot, member.index); });
  if (const auto twice = std::ranges::adjacent_find(members, {}, &Crowd::Member::slot); twice != members.end()) {
    check::fail("characters[" + std::to_string(twice[1].index) + "].body",
                "is also the body of characters[" + std::to_string(twice->index) + "]");
  }
  return members;
}

/// The shortest turn that takes y to `up`, or to its opposite, which is the same to a capsule.
Quat upright(const Vec3& up) {
  const Position axis = normalized(vector_cast<double>(up.y < 0 ? -up : up));
  return normalized(Quat{static_cast<float>(axis.z), 0, static_cast<float>(-axis.x), static_cast<float>(1 + axis.y)});
}

void remove_if_unused(World& world, ShapeId shape) {
  if (view_of(world).shapes.users(shape.index) == 0) world.remove_shape(shape);
}

void apply_outcome(World& world, Character& character, const Outcome& outcome, float dt) {
  const Image home = view_of(world).bodies.space.home_of(outcome.end);
  character.position = home.place(outcome.end);
  character.controlled_velocity = outcome.controlled_velocity;
  character.physical_velocity = home.carry(outcome.physical_velocity);
  character.velocity = vector_cast<float>((outcome.end - outcome.start) / double{dt});
  character.ground = outcome.ground;
  character.contacts.clear();
  for (const Touch& touch : outcome.touches) {
    character.contacts.push_back(touch.contact);
    if (touch.impulse == Vec3{} && touch.force == Vec3{}) continue;
    world.apply_impulse(touch.contact.body, touch.impulse);
    world.apply_angular_impulse(touch.contact.body, cross(touch.arm, touch.impulse));
    world.apply_force(touch.contact.body, touch.force);
    world.apply_torque(touch.contact.body, cross(touch.arm, touch.force));
  }
  if (character.body == BodyId{}) return;
  // The step takes the body from the start to the end. Setting it needlessly would wake its neighbours.
  const BodyState state{outcome.start, world.orientation(character.body), character.velocity};
  if (state != world.state(character.body)) world.set_state(character.body, state);
}

}  // namespace

void CharacterForces::set(std::string_view name, const Force& force) {
  const FloatGuard guard;
  if (name.empty()) check::fail("name", "must not be empty");
  check::finite("force.value", force.value);
  const auto place =
      std::ranges::lower_bound(entries_, name, {}, [](const Entry& entry) { return std::string_view(entry.name); });
  if (place != entries_.end() && place->name == name) {
    place->force = force;
  } else {
    entries_.insert(place, {std::string(name), force});
  }
}

std::optional<CharacterForces::Force> CharacterForces::find(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, name, &Entry::name);
  return entry != entries_.end() ? std::optional(entry->force) : std::nullopt;
}

bool CharacterForces::remove(std::string_view name) {
  const auto entry = std::ranges::find(entries_, name, &Entry::name);
  if (entry == entries_.end()) return false;
  entries_.erase(entry);
  return true;
}

void attach_body(World& world, Character& character) {
  const FloatGuard guard;
  check_character(view_of(world).bodies, character);
  const CharacterSettings& settings = character.settings;
  const float radius = settings.shape.radius - character::body_inset(settings.shape);
  const ShapeId shape = settings.shape.half_height > 0 ? world.add_shape(Capsule{radius, settings.shape.half_height})
                                                       : world.add_shape(Sphere{radius});
  try {
    if (character.body == BodyId{}) {
      character.body = world.add_body({.shape = shape,
                                       .motion = Motion::Kinematic,
                                       .position = character.position,
                                       .orientation = upright(settings.up),
                                       .material = settings.material,
                                       .filter = settings.filter});
      return;
    }
    const ShapeId old = world.shape(character.body);
    world.set_shape(character.body, shape);
    remove_if_unused(world, old);
    world.set_state(character.body, {character.position, upright(settings.up)});
    world.set_material(character.body, settings.material);
    world.set_filter(character.body, settings.filter);
  } catch (...) {
    remove_if_unused(world, shape);
    throw;
  }
}

void detach_body(World& world, Character& character) {
  if (character.body == BodyId{}) return;
  check_attached(view_of(world).bodies, character.body);
  const ShapeId shape = world.shape(character.body);
  world.remove_body(character.body);
  character.body = {};
  remove_if_unused(world, shape);
}

void move_characters(World& world, std::span<Character> characters, float dt) {
  const FloatGuard guard;
  const WorldView view = view_of(world);
  check::positive("dt", dt);
  check_each("characters", characters.size(), [&](std::size_t i) { check_character(view.bodies, characters[i]); });

  Memory* const memory = view.settings.memory;
  const std::pmr::vector<Crowd::Member> members = members_of(characters, memory);
  const Crowd crowd{characters, members};
  std::pmr::vector<Outcome> outcomes(characters.size(), memory);
  Team& team = team_of(world);
  team.run([&] {
    view.query_trees.update(&team);
    constexpr std::size_t grain = 8;
    const TargetPursuit pursuit(world_state(world), dt);
    team.for_ranges("characters", characters.size(), grain,
                    [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                      std::array<std::byte, std::size_t{48} * 1024> room;
                      for (std::size_t i = begin; i < end; ++i) {
                        std::pmr::monotonic_buffer_resource scratch(room.data(), room.size(), memory);
                        character::Move(view, crowd, characters[i], dt, &scratch).run(outcomes[i]);
                      }
                    });
  });
  check_each("characters", characters.size(), [&](std::size_t i) {
    check_outcome(outcomes[i], dt);
    characters[i].contacts.reserve(outcomes[i].touches.size());
  });
  for (std::size_t i = 0; i < characters.size(); ++i) apply_outcome(world, characters[i], outcomes[i], dt);
}

}  // namespace scree
