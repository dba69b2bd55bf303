// What the checkpoints of a world and of a distributed one share: files that are replaced whole, and named in errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>

#include "checkpoint/frames.hpp"

namespace scree::checkpoint {

/// A distributed checkpoint starts with these bytes.
inline constexpr std::string_view distributed_signature = "\x89SCRMP\r\n";

/// Writes a new file, or from `offset` on into one that is there, and sees it on to the disk. Errors name `known_as`.
void write_file(const std::filesystem::path& path, std::optional<std::uint64_t> offset,
                const std::filesystem::path& known_as, FunctionRef<void(Sink)> write);
/// A name beside the file that a path leads to.
std::filesystem::path partial_path(const std::filesystem::path& path, std::uint32_t random);
void replace_file(const std::filesystem::path& path, const std::filesystem::path& partial);

/// As a `Source` does.
std::size_t read_some(std::istream& stream, std::span<std::byte> bytes);
/// Turns what `read` throws about a file into an `Error` that starts with its name.
void read_named(const std::string& name, FunctionRef<void()> read);

}  // namespace scree::checkpoint
