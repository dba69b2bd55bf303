#include "scree/snapshot.hpp"

#include <vector>

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"
#include "state/snapshot/copy_state.hpp"
#include "step/in_own_memory.hpp"

namespace scree {

struct Snapshot::Data : SavedState, InOwnMemory<Data> {
  using SavedState::SavedState;

  std::vector<Character> characters;
  std::vector<Character> next_characters;
};

Snapshot::Snapshot() = default;
Snapshot::Snapshot(const World& world, std::span<const Character> characters) { save(world, characters); }
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

void Snapshot::save(const World& world, std::span<const Character> characters) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  const bool is_reused = data_ != nullptr && data_->settings.memory == state.settings.memory;
  std::unique_ptr<Data> fresh = is_reused ? nullptr : Data::make(state.settings);
  Data& data = is_reused ? *data_ : *fresh;

  data.next_characters.assign(characters.begin(), characters.end());
  const auto queries_held = view_of(world).query_trees.hold();
  save_state(data, state);
  data.characters.swap(data.next_characters);
  if (!is_reused) data_ = std::move(fresh);
}

void Snapshot::restore(World& world) const {
  if (empty()) check::fail("snapshot", "is empty: save a world in it first", ErrorCode::Unsuitable);
  restore_state(world_state(world), *data_);
  reset_query_trees(world);
}

bool Snapshot::empty() const { return data_ == nullptr; }

std::span<const Character> Snapshot::characters() const {
  return empty() ? std::span<const Character>() : data_->characters;
}

}  // namespace scree
