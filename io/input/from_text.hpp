// `std::from_chars`, also where the standard library has it only for integers, as on older macOS.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <type_traits>

#ifndef __cpp_lib_to_chars
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif
#endif

namespace scree::tools {

/// The number that the whole of `text` spells, in any locale. A float or a double is the nearest to the text, and may
/// be spelt as an infinity or a NaN.
template <class Number>
std::optional<Number> from_text(std::string_view text) {
  Number value{};
#ifndef __cpp_lib_to_chars
  if constexpr (std::is_floating_point_v<Number>) {
    // `strtod` would also take leading space, a plus sign and hexadecimal.
    if (text.empty() || text[0] == '+' || text.find_first_of(" \t\n\v\f\rxX") != text.npos) return std::nullopt;
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string ended(text);
    char* end = nullptr;
    errno = 0;
    value = static_cast<Number>(std::is_same_v<Number, float> ? strtof_l(ended.c_str(), &end, plain)
                                                              : strtod_l(ended.c_str(), &end, plain));
    const bool is_out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
    return is_out_of_range || end != ended.c_str() + ended.size() ? std::nullopt : std::optional(value);
  } else
#endif
  {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error != std::errc{} || end != text.data() + text.size() ? std::nullopt : std::optional(value);
  }
}

}  // namespace scree::tools
