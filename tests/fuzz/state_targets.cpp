// Checkpoints and packets. An input is what lies under the checksums, so that the fuzzer reaches the checks behind
// them.
#include <limits>
#include <sstream>
#include <stdexcept>

#include "base/bytes/crc32.hpp"
#include "base/bytes/little_endian.hpp"
#include "fuzz/targets.hpp"
#include "scree/checkpoint.hpp"
#include "scree/network.hpp"
#include "scree/scree.hpp"
#include "scree/snapshot.hpp"

namespace scree::fuzz {
namespace {

constexpr float frame = 1.0F / 60;
constexpr std::size_t word_size = 4;

std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

void append_word(std::string& text, std::size_t word) {
  for (const std::byte byte : to_little_endian(static_cast<std::uint32_t>(word))) text += static_cast<char>(byte);
}

/// The input's first byte is the format version.
std::string framed(std::string_view input) {
  std::string file(checkpoint_signature);
  append_word(file, input.starts_with('\1') ? 1 : 2);
  std::string_view content = input.substr(input.empty() ? 0 : 1);
  std::uint32_t checksum = crc32(bytes_of(file));
  for (bool ended = false; !ended;) {
    const std::string_view part = content.substr(0, 65536);
    content.remove_prefix(part.size());
    append_word(file, part.size());
    file += part;
    append_word(file, checksum = crc32(bytes_of(part), checksum));
    ended = part.empty();
  }
  return file;
}

std::string saved(const World& world, std::span<const Character> characters) {
  std::ostringstream file;
  write_checkpoint(file, world, {characters, "note"});
  return file.str();
}

void breeze(const FieldSample& sample) {
  for (Vec3& force : sample.forces) force.x = 1;
}

/// Custom shapes are refused: a file holds only their handles, and sampling one costs as much as a hundred inputs.
Checkpoint loaded(const std::string& bytes) {
  std::istringstream file(bytes);
  return read_checkpoint(file, {.threads = 1, .field = breeze});
}

/// Each has a few bodies and some of the features, since the fuzzer does best with short inputs.
World small_world(int variant, std::vector<Character>& characters) {
  World world({.threads = 1, .split_impulse = variant == 1 ? std::optional(SplitImpulse{}) : std::nullopt});
  const auto add = [&](const auto& geometry, BodyDefinition body) {
    body.shape = world.add_shape(geometry);
    return world.add_body(body);
  };
  const Mesh tent{{{-2, 0, -2}, {2, 0, -2}, {0, 0, 2}, {0, -1, 0}}, {{0, 1, 2}, {0, 1, 3}}, {{}, {.id = 2}}, {1, 0}};
  variant == 2 ? add(tent, {.motion = Motion::Static}) : add(Plane{}, {.motion = Motion::Static});
  const BodyId low = add(Box{}, {.position = {0, 0.5, 0}, .material = {.id = 1}});
  const BodyId high = add(Sphere{}, {.position = {0, 1.5, 0}, .bullet = true});
  set_reports(world, {.contacts = variant != 1, .bodies = variant != 2});
  if (variant == 0) {
    add(Cylinder{}, {.motion = Motion::Static, .sensor = true});
    add(Sphere{}, {.position = {0, 2.5, 0}});
    world.add_body({.mass = 1.0F, .particle = true});
  } else if (variant == 1) {
    const BodyId arm = add(Capsule{}, {.position = {2, 1, 0}});
    add_joint(world, {.first = low, .second = arm, .kind = HingeJoint{.limits = {-1, 1}, .motor = {1, 9}}});
    remove_joint(world, add_joint(world, {.second = high, .kind = FixedJoint{}}));
    add_joint(world, {.first = arm, .second = high, .kind = GenericJoint{}, .break_force = 1e9F});
    set_force(world, arm, "lift", {{0, 5, 0}, {}, true});
    world.set_pair_enabled(low, high, false);
  } else if (variant == 2) {
    add(Compound{{{world.shape(low)}, {world.shape(high), {0.6F, 0, 0}}}}, {.position = {0, 0.5, -1.2}});
    add(tent, {.position = {0, 3, 0}});
    world.set_pair_material(1, 2, Material{});
  } else if (variant == 3) {
    add(Hull{tent.vertices}, {.motion = Motion::Kinematic, .position = {2, 1, 0}, .surface_velocity = {1, 0, 0}});
    characters.push_back({.position = {-1, 0.9, 0}, .controlled_velocity = {1, 0, 0}});
    characters[0].forces.set("wind", {{1, 0, 0}});
    attach_body(world, characters[0]);
  } else {
    add(Ellipsoid{{0.3F, 0.5F, 0.4F}}, {.position = {1, 0.5, 0}});
    set_force_field(world, breeze);
  }
  for (int step = 0; step < (variant == 0 ? 60 : 3); ++step) {
    move_characters(world, characters, frame);
    world.step(frame);
  }
  world.remove_body(add(Cone{}, {}));
  return world;
}

void expect_finite(const World& world) {
  for (const BodyId body : world.bodies()) {
    const auto [position, q, velocity, spin] = world.state(body);
    if (!std::isfinite(length(position) + length(velocity) + length(spin) + q.x + q.y + q.z + q.w))
      throw std::logic_error("a body is not finite");
  }
}

}  // namespace

void run_checkpoint(std::string_view input) {
  auto [world, characters, attachment] = loaded(framed(input));
  try {
    move_characters(world, characters, frame);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a character is checked when it is used
  }
  try {
    world.step(frame, 2);
    static_cast<void>(cast_ray_all(world, {{0.1, 9, 0.1}, {0, -1, 0}}));
    const Snapshot snapshot(world);
    world.set_gravity({1, -9, 0});
    world.step(frame, 1);
    expect_finite(world);
    Checkpoint again = loaded(saved(world, {}));
    if (again.world.state_hash() != world.state_hash()) throw std::logic_error("saving it again changed it");
    snapshot.restore(world);
    world.remove_bodies(world.bodies());
    world.add_body({.shape = world.add_shape(Sphere{})});
    world.step(frame, 1);
  } catch (const Error& error) {
    throw std::logic_error(std::string("a world that was loaded cannot be used: ") + error.what());
  }
}

std::vector<std::string> checkpoint_seeds() {
  std::vector<std::string> seeds;
  for (int variant = 0; variant < 5; ++variant) {
    std::vector<Character> characters;
    const World world = small_world(variant, characters);
    const std::string file = saved(world, characters);
    // It has one frame, and then the empty one.
    const std::size_t start = checkpoint_signature.size() + 2 * word_size;
    seeds.push_back('\2' + file.substr(start, file.size() - start - 3 * word_size));
  }
  return seeds;
}

void run_packet(std::string_view input) {
  std::vector<Character> characters;
  static const Snapshot start(small_world(3, characters));
  World world({.threads = 1});
  start.restore(world);
  std::string packet(input);
  append_word(packet, crc32(bytes_of(input)));
  const std::uint64_t before = world.state_hash();
  try {
    apply_states(world, bytes_of(packet));
  } catch (const Error&) {
    if (world.state_hash() != before) throw std::logic_error("a packet that was refused changed the world");
    throw;
  }
  world.step(frame, 1);
  expect_finite(world);
}

std::vector<std::string> packet_seeds() {
  std::vector<Character> characters;
  World world = small_world(3, characters);
  world.set_state(world.bodies()[1], {{0, 3, 1}, {0, 0.6F, 0, 0.8F}, {1, 2, 3}, {3, 2, 1}});
  world.step(frame);
  std::vector<std::string> seeds;
  for (const Packet& packet : {pack_states(world), pack_states(world, Precision{})})
    seeds.emplace_back(reinterpret_cast<const char*>(packet.data()), packet.size() - word_size);
  return seeds;
}

}  // namespace scree::fuzz
