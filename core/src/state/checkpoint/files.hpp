// What the checkpoints of a world and of a distributed one share: files that are replaced whole, and named in errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>

#include "state/checkpoint/frames.hpp"

namespace scree::checkpoint {

/// A distributed checkpoint starts with these bytes.
inline constexpr std::string_view distributed_signature = "\x89SCRMP\r\n";

/// Writes from `offset` on into the partial file of `path`, and flushes it to the disk.
void write_partial(const std::filesystem::path& path, const std::filesystem::path& partial, std::uint64_t offset,
                   FunctionRef<void(Sink)> write);

/// As a `Source` does.
std::size_t read_some(std::istream& stream, std::span<std::byte> bytes);
/// Turns what `read` throws about a file into an `Error` that starts with its name.
void read_named(const std::string& name, FunctionRef<void()> read);

}  // namespace scree::checkpoint
