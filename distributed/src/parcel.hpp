// Bodies as bytes, with their joints and contacts. They migrate in this form, and are saved in it.
#pragma once

#include <span>
#include <vector>

#include "channel.hpp"
#include "share.hpp"

namespace scree::distributed {

/// Finds *clusters*: the own bodies that joints and switched-off pairs hold together, and which stay on one rank.
class Clusters {
 public:
  explicit Clusters(const Share& share) : share_(share), is_taken_(share.bodies.slots.size()) {}

  /// The cluster of an own body, or nothing if that has been taken before. It lasts until the next call.
  std::span<const Slot> take(Slot slot);

 private:
  const Share& share_;
  std::vector<bool> is_taken_;
  std::vector<Slot> members_;
};

/// Deals whole clusters into lists, each of a size that suits one parcel.
struct Bundles {
  std::vector<std::vector<Slot>> lists;

  void add(std::span<const Slot> cluster);
};

/// The bodies are whole clusters, or all the shared ones.
Bytes pack(Share& share, History& history, std::span<const Slot> slots);
/// Adds the bodies to the world, in place of any ghosts of theirs.
void unpack_from(Share& share, checkpoint::Source source);
void unpack(Share& share, std::span<const std::byte> bytes);

Bytes encode(FunctionRef<void(checkpoint::Encoder&)> write);
void decode(std::span<const std::byte> bytes, FunctionRef<void(checkpoint::Decoder&)> read);

}  // namespace scree::distributed
