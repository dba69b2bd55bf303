#include "input/flag_values.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "input/input_file.hpp"
#include "input/suggest.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

[[noreturn]] void refuse(std::string_view flag, const std::string& wanted, std::string_view text) {
  throw Error(std::string(flag) + ": must be " + wanted + ", got " + in_quotes(text));
}

}  // namespace

std::int64_t whole_flag(std::string_view flag, std::string_view text, std::uint64_t least, std::uint64_t most) {
  const double number = parse_number(text).value_or(-1);
  if (number < static_cast<double>(least) || number > static_cast<double>(most) || number != std::floor(number)) {
    refuse(flag, "a whole number from " + count_text(least) + " to " + count_text(most), text);
  }
  return static_cast<std::int64_t>(number);
}

float real_flag(std::string_view flag, std::string_view text, float least, float most) {
  constexpr double unreadable = std::numeric_limits<double>::quiet_NaN();
  const std::size_t slash = text.find('/');
  double number = parse_number(text.substr(0, slash)).value_or(unreadable);
  if (slash != std::string_view::npos) number /= parse_number(text.substr(slash + 1)).value_or(unreadable);
  // The limits are floats, so a number that is typed as a limit is shown must be rounded in the same way.
  const bool is_float = std::abs(number) <= std::numeric_limits<float>::max();
  if (!is_float || static_cast<float>(number) < least || static_cast<float>(number) > most) {
    refuse(flag, "a number or fraction from " + number_text(least) + " to " + number_text(most), text);
  }
  return static_cast<float>(number);
}

Isa isa_flag(std::string_view flag, std::string_view text) {
  constexpr std::array choices{Isa::Auto, Isa::Baseline, Isa::Avx2};
  std::vector<std::string_view> names;
  for (const Isa isa : choices) {
    if (lower_case(text) == to_string(isa)) return isa;
    names.push_back(to_string(isa));
  }
  throw Error(std::string(flag) + ": unknown value " + in_quotes(text) + suggestion(text, names));
}

}  // namespace scree::tools
