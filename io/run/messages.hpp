// What a run tells its user on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace scree::tools {

/// A line that starts with "scree: ". It takes the place of a progress bar, which is then drawn below it.
void tell(const std::string& text);
void warn(const std::string& text);
/// Silences this process, for when another one prints the messages.
void mute_messages();

/// Such as `body 3 ("crate")`, or `body 3`.
std::string body_title(std::uint64_t id, std::string_view name);

/// Such as "1 body" or "50,000 bodies".
std::string counted(std::uint64_t count, const char* one, const char* many);

/// Such as "sinks[2]".
std::string list_place(const char* list, std::size_t index);

}  // namespace scree::tools
