// What every reader of users' files needs. Errors here do not name the file: the caller knows how to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

#include "scree/error.hpp"

namespace scree::tools {

/// Opens in binary mode. Throws `Error` with the cause, also for a directory, an empty file or a stand-in for a file.
std::ifstream open_input(const std::filesystem::path& path);

/// No more than `most` bytes from the start of a file.
std::string read_bytes(const std::filesystem::path& path, std::uint64_t most);

/// Throws an error that arose in reading a file again, with the file's name. A fault in its contents is a `BadFile`.
[[noreturn]] void refuse_file(const std::filesystem::path& path, const Error& error);

/// The finite number that the whole of `text` spells, in any locale.
std::optional<double> parse_number(std::string_view text);

/// Changes only A to Z.
std::string lower_case(std::string_view text);

}  // namespace scree::tools
