// A migration packet is bodies as bytes, with their joints and contacts. Checkpoints are made of them too.
#pragma once

#include <span>
#include <vector>

#include "ranks/process_group.hpp"
#include "ranks/rank_state.hpp"

namespace scree::distributed {

/// Finds *clusters*: the own bodies that joints and switched-off pairs hold together, and which stay on one rank.
class Clusters {
 public:
  explicit Clusters(const RankState& state) : state_(state), is_taken_(state.bodies.slots.size()) {}

  /// The cluster of an own body, or nothing if an earlier call returned it. The span lasts until the next call.
  std::span<const Slot> take(Slot slot);

 private:
  const RankState& state_;
  std::vector<bool> is_taken_;
  std::vector<Slot> members_;
};

/// Sorts whole clusters into lists, each with about as many bodies as one packet should hold.
struct Bundles {
  std::vector<std::vector<Slot>> lists;

  void add(std::span<const Slot> cluster);
};

/// `slots` must be whole clusters, or all the static and kinematic bodies.
Bytes pack(RankState& state, History& history, std::span<const Slot> slots);
/// Adds the bodies to the world, in place of any ghosts of theirs.
void unpack_from(RankState& state, checkpoint::Source source);
void unpack(RankState& state, std::span<const std::byte> bytes);

Bytes encode(FunctionRef<void(checkpoint::Encoder&)> write);
void decode(std::span<const std::byte> bytes, FunctionRef<void(checkpoint::Decoder&)> read);

}  // namespace scree::distributed
