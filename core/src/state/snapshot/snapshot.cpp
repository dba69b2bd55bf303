#include "scree/snapshot.hpp"

#include <vector>

#include "api/world/access.hpp"
#include "state/snapshot/copy_state.hpp"

namespace scree {

struct Snapshot::Data : WorldState, InOwnMemory<Data> {
  using WorldState::WorldState;

  std::vector<Character> characters;
  std::vector<Character> next_characters;
};

Snapshot::Snapshot() = default;
Snapshot::Snapshot(const World& world, std::span<const Character> characters) { save(world, characters); }
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

void Snapshot::save(const World& world, std::span<const Character> characters) {
  const Simulation& simulation = simulation_of(world);
  const bool is_reused = data_ != nullptr && data_->settings.memory == simulation.settings.memory;
  std::unique_ptr<Data> fresh = is_reused ? nullptr : Data::make(simulation.settings);
  Data& data = is_reused ? *data_ : *fresh;

  data.next_characters.assign(characters.begin(), characters.end());
  const auto queries_held = simulation.index.hold();
  copy_state(data, simulation);
  data.characters.swap(data.next_characters);
  if (!is_reused) data_ = std::move(fresh);
}

void Snapshot::restore(World& world) const {
  if (empty()) check::fail("snapshot", "is empty: save a world in it first");
  Simulation& simulation = simulation_of(world);
  copy_state(simulation, *data_);
  simulation.index.forget();
}

bool Snapshot::empty() const { return data_ == nullptr; }

std::span<const Character> Snapshot::characters() const {
  return empty() ? std::span<const Character>() : data_->characters;
}

}  // namespace scree
