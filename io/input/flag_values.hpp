// The values of command-line flags. Each throws an `Error` that reads "--flag: cause".
#pragma once

#include <cstdint>
#include <string_view>

#include "scree/world.hpp"

namespace scree::tools {

/// Takes "1000" and "1e3" alike.
std::int64_t whole_flag(std::string_view flag, std::string_view text, std::uint64_t least, std::uint64_t most);

/// A number, or a fraction such as "1/60".
float real_flag(std::string_view flag, std::string_view text, float least, float most);

Isa isa_flag(std::string_view flag, std::string_view text);

}  // namespace scree::tools
