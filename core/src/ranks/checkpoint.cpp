#include "ranks/checkpoint.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "ranks/migration_packet.hpp"
#include "state/checkpoint/files.hpp"
#include "state/checkpoint/replace_file.hpp"
#include "state/checkpoint/sections.hpp"

namespace scree::distributed {
namespace {

namespace fs = std::filesystem;
using checkpoint::Refusal;

std::vector<Bytes> pack_own_bodies(RankState& state) {
  History history = state.history;
  history.copy_all();
  Clusters clusters(state);
  Bundles bundles;
  for (const Pose& pose : state.bodies.poses) bundles.add(clusters.take(pose.slot));
  std::vector<Bytes> packets;
  packets.reserve(bundles.lists.size());
  for (const std::vector<Slot>& slots : bundles.lists) packets.push_back(pack(state, history, slots));
  return packets;
}

Bytes head_of(RankState& state, std::string_view attachment, const std::vector<std::uint64_t>& packet_sizes) {
  const WorldState& local = state.local;
  std::vector<Slot> shared;
  for (Slot slot = 0; slot < state.bodies.slots.size(); ++slot) {
    if (state.ids.knows(slot) && state.ids[slot].tenure == Tenure::Shared) shared.push_back(slot);
  }
  Bytes head = encode([&](checkpoint::Encoder& out) {
    checkpoint::write_setup(out, local);
    checkpoint::write_material_pairs(out, state.bodies.overrides);
    out(local.reporter.chosen(), local.steady_substep, attachment, pack(state, state.history, shared), packet_sizes);
  });
  const std::span<const std::byte> signature = std::as_bytes(std::span(checkpoint::distributed_signature));
  head.insert(head.begin(), signature.begin(), signature.end());
  return head;
}

std::ifstream open_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Refusal("cannot be opened: " + std::generic_category().message(errno), ErrorCode::InputOutput);
  return file;
}

CheckpointHead read_head(std::ifstream& file, const ResumeOptions& options) {
  std::string signature(checkpoint::distributed_signature.size(), '\0');
  checkpoint::read_some(file, std::as_writable_bytes(std::span(signature)));
  if (signature == checkpoint_signature)
    throw Refusal("was saved by a single process, and MPI ranks cannot resume from that");
  if (signature != checkpoint::distributed_signature)
    throw Refusal("is not a Scree checkpoint, or its start is damaged");

  const auto source = [&](std::span<std::byte> bytes) { return checkpoint::read_some(file, bytes); };
  checkpoint::FrameReader frames(source);
  checkpoint::Decoder in(frames);
  World world = checkpoint::read_setup(in, options);
  checkpoint::read_material_pairs(in, world_state(world).bodies.overrides);
  set_reports(world, in.read<Reports>());
  world_state(world).steady_substep = check::not_negative("steady_substep", in.read<float>());
  CheckpointHead head{std::move(world), in.read<std::string>(), in.read<Bytes>()};
  const auto sizes = in.read<std::vector<std::uint64_t>>();
  if (frames.skip_rest()) throw Refusal("is damaged: it holds more than it lists");

  auto end = static_cast<std::uint64_t>(file.tellg());
  for (const std::uint64_t size : sizes) head.packet_starts.push_back(std::exchange(end, end + size));
  if (const auto found = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg()); found != end)
    throw Refusal("is damaged: it has " + std::to_string(found) + " bytes, and lists " + std::to_string(end));
  return head;
}

}  // namespace

void save_checkpoint_of_ranks(const fs::path& path, std::string_view attachment, RankState& state,
                              ProcessGroup& group) {
  const bool leads = group.rank() == 0;
  std::vector<Bytes> pieces;
  group.each_alone([&] {
    std::error_code missing;
    if (path.empty()) check::fail("path", "must not be empty");
    if (!files::is_replaceable(path) || fs::is_directory(path, missing))
      check::fail(path.string(), "is not a file that can be replaced", ErrorCode::InputOutput);
    state.ids.check_complete(state.team);
    pieces = pack_own_bodies(state);
  });

  std::vector<std::uint64_t> sizes;
  sizes.reserve(pieces.size());
  for (const Bytes& piece : pieces) sizes.push_back(piece.size());
  if (!leads) group.send(0, Tag::Sizes, sizes);
  for (int from = 1; leads && from < group.size(); ++from)
    std::ranges::copy(group.receive<std::uint64_t>(from, Tag::Sizes), std::back_inserter(sizes));
  if (leads) pieces.insert(pieces.begin(), head_of(state, attachment, sizes));

  struct Portion {
    std::uint64_t bytes = 0;
    std::uint32_t random = 0;
  };
  Portion mine{.random = std::random_device()()};
  for (const Bytes& piece : pieces) mine.bytes += piece.size();
  const std::vector<Portion> portions = group.all_gather(mine);
  std::uint64_t offset = 0;
  for (int rank = 0; rank < group.rank(); ++rank) offset += portions[rank].bytes;

  const fs::path partial = files::partial_path(path, portions[0].random);
  const auto write = [&](checkpoint::Sink sink) { std::ranges::for_each(pieces, sink); };
  group.each_alone([&] {
    if (leads) files::create_partial(path, partial);
  });
  try {
    group.each_alone([&] { checkpoint::write_partial(path, partial, offset, write); });
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
  group.each_alone([&] {
    if (leads) files::replace(path, partial);
  });
}

CheckpointHead read_head(const fs::path& path, const ResumeOptions& options) {
  std::optional<CheckpointHead> head;
  checkpoint::read_named(path.string(), [&] {
    std::ifstream file = open_file(path);
    head.emplace(read_head(file, options));
  });
  return std::move(*head);
}

void read_bodies(const fs::path& path, const CheckpointHead& head, int rank, int ranks, RankState& state) {
  checkpoint::read_named(path.string(), [&] {
    unpack(state, head.shared_bodies);
    std::ifstream file = open_file(path);
    const auto source = [&](std::span<std::byte> bytes) { return checkpoint::read_some(file, bytes); };
    const std::size_t count = head.packet_starts.size();
    for (std::size_t packet = count * rank / ranks; packet < count * (rank + 1) / ranks; ++packet) {
      file.seekg(static_cast<std::streamoff>(head.packet_starts[packet]));
      unpack_from(state, source);
    }
  });
}

}  // namespace scree::distributed
