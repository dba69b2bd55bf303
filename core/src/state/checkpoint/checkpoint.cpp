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

std::optional<SavedPeriodicBox> describe_periodic_box(const WorldState& state) {
  if (!state.bodies.space.is_on()) return std::nullopt;
  SavedPeriodicBox saved{state.bodies.space.box(), state.box.coasting, state.box.last_dt};
  if (!state.box.stress) return saved;
  const auto& [c, k] = *state.box.stress;
  saved.stress = std::array{Position{c.xx, c.yy, c.zz}, Position{c.xy, c.xz, c.yz}, Position{k.xx, k.yy, k.zz},
                            Position{k.xy, k.xz, k.yz}};
  return saved;
}

void restore_periodic_box(World& world, const SavedPeriodicBox& saved) {
  set_periodic_box(world, saved.box);
  BoxState& state = world_state(world).box;
  state.coasting = check::finite("coasting", saved.coasting);
  state.last_dt = check::not_negative("last_dt", saved.last_dt);
  if (!saved.stress) return;
  const auto tensor = [](const Position& normal, const Position& shear) {
    return Symmetric3<double>{normal.x, normal.y, normal.z, shear.x, shear.y, shear.z};
  };
  const std::array<Position, 4>& rows = *saved.stress;
  state.stress = PeriodicStress{tensor(rows[0], rows[1]), tensor(rows[2], rows[3])};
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

void write_setup(Encoder& out, const WorldState& state) {
  out(SavedSetup{state.settings, state.field != nullptr, state.bodies.overrides.materials(),
                 state.contact_hook != nullptr, describe_periodic_box(state)});
  write_shapes(out, state.shapes);
}

World read_setup(Decoder& in, const ResumeOptions& options) {
  const auto setup = in.read<SavedSetup>();
  World world = empty_world(setup.settings, options);
  check_each("materials", setup.materials.size(), [&](std::size_t i) { world.define_material(setup.materials[i]); });
  if (setup.has_force_field) {
    if (!options.field) throw Refusal("had a force field, whose function must be given as field", ErrorCode::BadValue);
    set_force_field(world, options.field);
  }
  if (setup.has_contact_hook) {
    if (!options.contact_hook) throw Refusal("had a contact hook, whose function must be given as contact_hook");
    set_contact_hook(world, options.contact_hook);
  }
  if (setup.periodic) restore_periodic_box(world, *setup.periodic);
  WorldState& state = world_state(world);
  read_shapes(in, state.shapes, options, state.settings.memory);
  return world;
}

void write(Sink sink, const World& world, const CheckpointExtras& extras) {
  const WorldState& state = world_state(world);
  FrameWriter frames(sink);
  Encoder out(frames);
  write_setup(out, state);
  write_bodies(out, state);
  write_joints(out, state.joints);
  write_sleep(out, state.bodies);
  write_reports(out, state.reporter, state.bodies);
  out.count(extras.characters.size());
  for (const Character& character : extras.characters) out(character, character.forces.entries());
  out(extras.attachment, continuation_revision);
  write_continuation(out, state);
  frames.finish();
}

Checkpoint read(Source source, const ResumeOptions& options) {
  const FloatGuard guard;
  FrameReader frames(source);
  Decoder in(frames);
  World world = read_setup(in, options);
  WorldState& state = world_state(world);
  read_bodies(in, world);
  read_joints(in, state.joints, state.bodies);
  read_sleep(in, state.bodies, state.resting, state.joints);
  read_reports(in, state.reporter, state.bodies);
  Checkpoint loaded{std::move(world), read_characters(in), in.read<std::string>()};

  const bool continues = in.read<std::uint32_t>() == continuation_revision;
  if (continues) read_continuation(in, state);
  if (frames.skip_rest() && continues) throw Refusal("is damaged: it holds more than it lists");
  state.contacts.clear_lists(state.bodies);
  reset_query_trees(loaded.world);
  return loaded;
}

}  // namespace scree::checkpoint
