#include "input/written_number.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <string>

#include "input/input_file.hpp"
#include "output/text.hpp"

namespace scree::tools {
namespace {

struct NamedUnit {
  Dimension dimension;
  std::string_view names;  ///< each between bars
  Unit unit;
};

using enum Dimension;
constexpr double pi = std::numbers::pi;
constexpr std::array<NamedUnit, 26> units{{
    {None, "|-|1|", {}},
    {None, "|%|", {1, 100}},
    {Length, "|m|metre|metres|meter|meters|", {}},
    {Length, "|km|", {1000, 1}},
    {Length, "|cm|", {1, 100}},
    {Length, "|mm|", {1, 1000}},
    {Length, "|um|µm|μm|micron|microns|", {1, 1e6}},
    {Length, "|in|inch|inches|", {254, 1e4}},
    {Length, "|ft|feet|", {3048, 1e4}},
    {Speed, "|m/s|ms-1|mps|", {}},
    {Speed, "|cm/s|", {1, 100}},
    {Speed, "|mm/s|", {1, 1000}},
    {Speed, "|km/h|", {10, 36}},
    {Speed, "|ft/s|", {3048, 1e4}},
    {Spin, "|rad/s|1/s|s-1|", {}},
    {Spin, "|deg/s|°/s|", {pi, 180}},
    {Spin, "|rpm|", {pi, 30}},
    {Mass, "|kg|", {}},
    {Mass, "|g|", {1, 1000}},
    {Mass, "|mg|", {1, 1e6}},
    {Mass, "|t|", {1000, 1}},
    {Mass, "|lb|lbs|", {0.45359237, 1}},
    {Density, "|kg/m3|kgm-3|g/l|", {}},
    {Density, "|g/cm3|gcm-3|g/cc|g/ml|", {1000, 1}},
    {Density, "|kg/l|kg/dm3|t/m3|tm-3|", {1000, 1}},
    {Density, "|lb/ft3|", {0.45359237, 0.3048 * 0.3048 * 0.3048}},
}};

/// Removes the first of `starts` that the text starts with.
bool take(std::string_view& text, std::initializer_list<std::string_view> starts) {
  const auto* const start = std::ranges::find_if(starts, [&](std::string_view it) { return text.starts_with(it); });
  if (start != starts.end()) text.remove_prefix(start->size());
  return start != starts.end();
}

std::string_view take_digits(std::string_view& text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_minus(std::string_view& text) { return take(text, {"-", "−", "–"}); }

}  // namespace

std::string narrowed(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    // U+FF01 to U+FF5E, in the order of ASCII.
    const bool is_wide = text.size() >= 3 && text.substr(0, 3) >= "！" && text.substr(0, 3) <= "～";
    narrow += is_wide ? static_cast<char>(' ' + ((text[1] & 1) << 6 | (text[2] & 0x3F))) : text[0];
    text.remove_prefix(is_wide ? 3 : 1);
  }
  return narrow;
}

std::optional<Unit> find_unit(std::string_view name, Dimension dimension) {
  // Letter case is all that tells mega from milli. A megagram is a tonne, and the other two could be either.
  if (name.starts_with("MG") || name.starts_with("Mm")) return std::nullopt;
  const std::string lowered = name.starts_with("Mg") ? "t" + lower_case(name.substr(2)) : lower_case(name);
  std::string plain = "|";
  for (std::string_view rest = lowered; !rest.empty();) {
    if (take(rest, {"³"})) {
      plain += '3';
    } else if (!take(rest, {" ", "^", "*", "·"})) {
      plain += rest.front() == '_' ? '/' : rest.front();
      rest.remove_prefix(1);
    }
  }
  plain += '|';
  for (const NamedUnit& known : units) {
    if (known.dimension == dimension && known.names.find(plain) != std::string_view::npos) return known.unit;
  }
  return std::nullopt;
}

std::optional<WrittenNumber> read_written_number(std::string_view cell, char decimal_mark) {
  const std::string narrow = narrowed(cell);
  std::string_view text = narrow;
  take(text, {"'"});                                                   // marks a cell as text
  const bool is_bracketed = text.ends_with(')') && take(text, {"("});  // as accountants write a negative
  if (is_bracketed) text.remove_suffix(1);
  std::string plain = is_bracketed || take_minus(text) ? "-" : "";
  if (plain.empty()) take(text, {"+"});

  WrittenNumber number;
  const std::string_view other_mark = decimal_mark == '.' ? "," : ".";
  const std::string_view first_group = take_digits(text);
  plain += first_group;
  while (!first_group.empty() && first_group.size() <= 3 && first_group[0] != '0') {
    std::string_view rest = text;
    if (!take(rest, {other_mark, " ", "'", "’", "\u00A0", "\u202F", "\u2009"})) break;
    const std::string_view group = take_digits(rest);
    if (group.size() != 3) break;
    number.is_grouped |= text.starts_with(other_mark);
    plain += group;
    text = rest;
  }
  if (take(text, {{&decimal_mark, 1}})) plain.append(".").append(take_digits(text));
  if (take(text, {"e", "E"})) {
    plain += take_minus(text) ? "e-" : "e";
    if (plain.back() == 'e') take(text, {"+"});
    plain += take_digits(text);
  }

  if (text == "-" && take_minus(text)) plain.insert(0, "-");  // as some ledgers write it

  const std::optional<double> value = parse_number(plain);
  number.unit = trimmed(text);
  if (!value || number.unit.find_first_of(".,-0123456789") == 0) return std::nullopt;
  number.value = *value;
  return number;
}

}  // namespace scree::tools
