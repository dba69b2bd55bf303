#pragma once

#include <span>
#include <string>
#include <string_view>

namespace scree::tools {

using Words = std::span<const std::string_view>;

/// The end of a message about a word that is not among `choices`: `; did you mean "radius"?` if one is close, else
/// the list of choices, or nothing if that would be long.
std::string suggestion(std::string_view word, Words choices);

}  // namespace scree::tools
