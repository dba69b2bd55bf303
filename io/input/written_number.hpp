// Numbers and units as people and spreadsheets write them: "-1.234,5", "(0.5)", "2,5E-03", "12 mm".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scree::tools {

enum class Dimension : std::uint8_t { None, Length, Speed, Spin, Mass, Density };

/// A value in this unit, times the first and over the second, is in SI. Dividing keeps 9 mm exactly 0.009 m.
struct Unit {
  double times = 1;
  double over = 1;
};

/// In any letter case that leaves no doubt, and with powers written as "m3", "m^3" or "m³".
std::optional<Unit> find_unit(std::string_view name, Dimension dimension);

/// With the full-width letters, digits and signs of East Asian keyboards turned into ASCII.
std::string narrowed(std::string_view text);

struct WrittenNumber {
  double value = 0;
  bool is_grouped = false;  ///< the other mark, of point and comma, sets off its thousands
  std::string unit;         ///< whatever follows the number
};

/// Reads the start of a cell with this decimal mark, '.' or ','. Thousands may be set off by the other, by spaces or
/// by apostrophes, but only in threes.
std::optional<WrittenNumber> read_written_number(std::string_view cell, char decimal_mark);

}  // namespace scree::tools
