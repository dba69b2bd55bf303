// A whole checkpoint: its sections in order.
#include "parallel/float_mode.hpp"
#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {
namespace {

World empty_world(WorldSettings settings, const ResumeOptions& options) {
  settings.threads = options.threads;
  settings.isa = options.isa;
  settings.memory = options.memory;
  settings.executor = options.executor;
  return World(settings);
}

std::vector<Character> read_characters(Decoder& in) {
  std::vector<Character> characters;
  in.each("characters", [&](std::size_t) {
    Character& character = characters.emplace_back(in.read<Character>());
    for (const auto& [name, force] : in.read<std::vector<CharacterForces::Entry>>()) character.forces.set(name, force);
  });
  return characters;
}

}  // namespace

void write_setup(Encoder& out, const Simulation& simulation) {
  const std::span<const Material> materials = simulation.bodies.overrides.materials();
  out(SavedSetup{simulation.settings, simulation.field != nullptr, {materials.begin(), materials.end()}});
  write_shapes(out, simulation.shapes);
}

World read_setup(Decoder& in, const ResumeOptions& options) {
  const auto setup = in.read<SavedSetup>();
  World world = empty_world(setup.settings, options);
  check_each("materials", setup.materials.size(), [&](std::size_t i) { world.define_material(setup.materials[i]); });
  if (setup.has_force_field) {
    if (!options.field) throw Refusal("had a force field, whose function must be given as field");
    set_force_field(world, options.field);
  }
  read_shapes(in, simulation_of(world), options);
  return world;
}

void write(Sink sink, const World& world, const CheckpointExtras& extras) {
  const Simulation& simulation = simulation_of(world);
  FrameWriter frames(sink);
  Encoder out(frames);
  write_setup(out, simulation);
  write_bodies(out, simulation);
  write_joints(out, simulation.joints);
  write_sleep(out, simulation.bodies);
  write_reports(out, simulation);
  out.count(extras.characters.size());
  for (const Character& character : extras.characters) out(character, character.forces.entries());
  out(extras.attachment, continuation_revision);
  write_continuation(out, simulation);
  frames.finish();
}

Checkpoint read(Source source, const ResumeOptions& options) {
  const FloatGuard guard;
  FrameReader frames(source);
  Decoder in(frames);
  World world = read_setup(in, options);
  Simulation& simulation = simulation_of(world);
  read_bodies(in, world);
  read_joints(in, simulation);
  read_sleep(in, simulation);
  read_reports(in, simulation);
  Checkpoint loaded{std::move(world), read_characters(in), in.read<std::string>()};

  const bool continues = in.read<std::uint32_t>() == continuation_revision;
  if (continues) read_continuation(in, simulation);
  if (frames.skip_rest() && continues) throw Refusal("is damaged: it holds more than it lists");
  simulation.contacts.clear_lists(simulation.bodies);
  simulation.index.forget();
  return loaded;
}

}  // namespace scree::checkpoint
