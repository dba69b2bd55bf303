#include "input/suggest.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "input/input_file.hpp"
#include "output/text.hpp"

namespace scree::tools {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour to turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> table((a.size() + 1) * (b.size() + 1));
  const auto at = [&](std::size_t i, std::size_t j) -> std::size_t& { return table[i * (b.size() + 1) + j]; };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        at(i, j) = i + j;
        continue;
      }
      at(i, j) = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) at(i, j) = std::min(at(i, j), at(i - 2, j - 2) + 1);
    }
  }
  return at(a.size(), b.size());
}

}  // namespace

std::string suggestion(std::string_view word, Words choices) {
  constexpr std::size_t longest_compared = 64;
  constexpr std::size_t most_listed = 32;
  const std::string typed = lower_case(word.substr(0, longest_compared));

  const std::string_view* nearest = nullptr;
  std::pair<std::size_t, std::size_t> least{std::string::npos, 0};
  for (const std::string_view& choice : choices) {
    const std::string known = lower_case(choice.substr(0, longest_compared));
    const std::size_t distance = edit_distance(typed, known);
    const bool is_part =
        std::min(typed.size(), known.size()) >= 3 && (known.find(typed) != std::string::npos || typed.ends_with(known));
    // A shortened word, or one with a prefix, counts as no more than three slips.
    const std::pair rank{is_part ? std::min<std::size_t>(distance, 3) : distance, distance};
    if ((distance <= (typed.size() + 1) / 3 || is_part) && rank < least) {
      least = rank;
      nearest = &choice;
    }
  }
  if (nearest != nullptr) return "; did you mean " + in_quotes(*nearest) + "?";
  if (choices.size() > most_listed) return "";

  std::string list;
  for (const std::string_view choice : choices)
    list += (list.empty() ? "; the choices are " : ", ") + in_quotes(choice);
  return list;
}

}  // namespace scree::tools
