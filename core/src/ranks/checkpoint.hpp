// The file that all ranks save together: a signature, a head with all that they share, and then their packets.
// docs/checkpoint-format.md defines it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ranks/process_group.hpp"
#include "ranks/rank_state.hpp"
#include "scree/checkpoint.hpp"

namespace scree::distributed {

/// Collective.
void save_checkpoint_of_ranks(const std::filesystem::path& path, std::string_view attachment, RankState& state,
                              ProcessGroup& group);

struct CheckpointHead {
  World world;  ///< with no body yet
  std::string attachment;
  Bytes shared_bodies;
  std::vector<std::uint64_t> packet_starts;  ///< in the file
};

CheckpointHead read_head(const std::filesystem::path& path, const ResumeOptions& options);
/// Adds the shared bodies, and an even part of the packets, to what was the head's world.
void read_bodies(const std::filesystem::path& path, const CheckpointHead& head, int rank, int ranks, RankState& state);

}  // namespace scree::distributed
