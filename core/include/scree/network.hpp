// Sending bodies' states from one world to another. Packets are the same on every machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "scree/world.hpp"

namespace scree {

/// All that changes as a rigid body moves. In world axes.
struct MinimalState {
  Position position;
  Quat orientation;
  Vec3 momentum;          ///< kg·m/s
  Vec3 angular_momentum;  ///< kg·m²/s, about the centre of mass
};

/// Only a dynamic body has a momentum: these two throw `Error` for the other kinds.
[[nodiscard]] SCREE_API MinimalState minimal_state(const World& world, BodyId body);
SCREE_API void set_minimal_state(World& world, BodyId body, const MinimalState& state);

/// How far a body may be from the sender's once a packet has been applied. Each is from 1e-9 to 1e9.
struct Precision {
  float position = 0.001F;     ///< m, along each axis
  float orientation = 0.002F;  ///< rad
  float velocity = 0.01F;      ///< m/s: the momentum along each axis is within this times the mass
  float spin = 0.01F;          ///< rad/s: the same for the angular momentum and the least principal moment
};

using Packet = std::vector<std::byte>;

/// With a precision, minimal states are rounded to it. With none, poses and velocities are sent to the bit.
/// No packet depends on another, so any may be lost.
[[nodiscard]] SCREE_API Packet pack_states(const World& world, std::span<const BodyId> bodies,
                                           const std::optional<Precision>& precision = {});
/// For every body.
[[nodiscard]] SCREE_API Packet pack_states(const World& world, const std::optional<Precision>& precision = {});

/// Finds the bodies that are worth sending. It is a plain value: keep a copy for each packet that may yet be lost.
class SCREE_API ChangeTracker {
 public:
  explicit ChangeTracker(const std::optional<Precision>& precision = {});

  /// The bodies that would be packed differently than at the last call, new ones too, by ascending index.
  [[nodiscard]] std::vector<BodyId> changes(const World& world);

 private:
  std::optional<Precision> precision_;
  std::vector<std::uint64_t> digests_;  ///< by the index in a handle
};

struct AppliedStates {
  std::size_t changed = 0;
  std::vector<BodyId> unknown;  ///< the sender's handles that name no body here
};

/// A body that would itself be packed as the packet has it is left alone. The others are set, which wakes them and what
/// rests on them, and nothing else. A packet that is damaged or cannot be applied throws `Error`, and changes nothing.
/// `local` turns the sender's handles into this world's, if they differ.
SCREE_API AppliedStates apply_states(World& world, std::span<const std::byte> packet,
                                     const std::function<BodyId(BodyId)>& local = {});

}  // namespace scree
