#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace scree::tools {

/// The path that a flag or a file spells. On Windows, `path` itself would not take plain `char`s to be UTF-8.
inline std::filesystem::path utf8_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

}  // namespace scree::tools
