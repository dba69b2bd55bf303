// The file that all ranks save together: a signature, a head with all that they share, and then their parcels.
// docs/checkpoint-format.md defines it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "channel.hpp"
#include "share.hpp"

namespace scree::distributed {

/// Collective.
void save_shares(const std::filesystem::path& path, std::string_view attachment, Share& share, Channel& channel);

struct CheckpointHead {
  World world;  ///< with no body yet
  std::string attachment;
  Bytes shared_bodies;
  std::vector<std::uint64_t> parcel_starts;  ///< in the file
};

CheckpointHead read_head(const std::filesystem::path& path, const ResumeOptions& options);
/// Adds the shared bodies, and an even part of the parcels, to what was the head's world.
void read_share(const std::filesystem::path& path, const CheckpointHead& head, int rank, int ranks, Share& share);

}  // namespace scree::distributed
