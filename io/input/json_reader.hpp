// Reads a JSON file of any length in little memory. Comments are allowed.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>

#include "input/json_value.hpp"

namespace scree::tools {

inline constexpr std::size_t deepest_json_nesting = 128;
inline constexpr std::size_t most_json_values_held = 10'000'000;
inline constexpr std::size_t longest_json_string = 4096;

/// Sees each item of the root's arrays and objects as soon as it is whole, and returns true to drop it from the tree.
using JsonItemSink = std::function<bool(const JsonValue&)>;

/// Throws `Error` with the line and column of bad syntax. The message does not name the file.
JsonTree read_json(const std::filesystem::path& path, const JsonItemSink& take_item);

/// The same for text in memory. All of it is kept, and a string may be as long as 1 GiB.
JsonTree parse_json(std::string_view text);

}  // namespace scree::tools
