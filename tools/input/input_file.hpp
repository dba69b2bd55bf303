// What every reader of users' files needs. Errors here do not name the file: the caller knows how to.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace scree::tools {

/// Opens in binary mode. Throws `Error` with the cause, also for a directory or an empty file.
std::ifstream open_input(const std::filesystem::path& path);

/// Throws `Error` if a file that starts so is UTF-16 or UTF-32 text.
void refuse_wide_text(std::string_view start);

/// The finite number that the whole of `text` spells, in any locale.
std::optional<double> parse_number(std::string_view text);

/// Changes only A to Z.
std::string lower_case(std::string_view text);

}  // namespace scree::tools
