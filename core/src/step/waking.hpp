// Which bodies an edit can affect, so that it wakes no others.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "step/world_state.hpp"

namespace scree {

/// Whether two bodies have parts that may collide, and are near enough for a contact where they are.
bool may_touch(const Bodies& bodies, const ShapeTable& shapes, float length_scale, BodyIndex a, BodyIndex b) noexcept;

/// The pairs of materials in the contacts of bodies that sleep, or are about to. Hosts set thousands of pairs at a
/// time, so the list is kept until a step is taken, or a body is edited or wakes.
class MaterialsAtRest {
 public:
  explicit MaterialsAtRest(Memory* memory) : entries_(memory), slots_(memory) {}

  /// It may run out of memory.
  void update(WorldState& state, Team& team);
  /// Wakes the bodies that have a contact between these two materials.
  void wake(std::uint32_t a, std::uint32_t b, WorldState& state) noexcept;

 private:
  struct Entry {
    std::uint32_t low_id;
    std::uint32_t high_id;
    Slot body;

    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  void add(std::uint32_t a, std::uint32_t b, Slot body);
  void add_contacts_of(BodyIndex owner, const WorldState& state);
  void add_neighbours_of(BodyIndex index, const WorldState& state);

  Buffer<Entry> entries_;  ///< ascending
  Buffer<Slot> slots_;
  /// The step's number, and the bodies' `edits` and `transitions`.
  std::optional<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>> listed_at_;
};

}  // namespace scree
