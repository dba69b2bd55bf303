#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace scree::tools {

inline constexpr std::uint64_t largest_text_file = 1'000'000'000;

/// The whole of a text file as UTF-8, without a byte-order mark. It may be UTF-8 or UTF-16; what is neither is taken
/// as Windows-1252. An `Error` does not name the file.
std::string read_text(const std::filesystem::path& path);

}  // namespace scree::tools
