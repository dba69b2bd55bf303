#include "run/diff.hpp"

#include <algorithm>
#include <bit>

#include "output/text.hpp"
#include "run/messages.hpp"
#include "run/state_source.hpp"

namespace scree::tools {
namespace {

/// One of the two files, with the row that is to be compared next.
struct Side {
  std::string file;
  std::unique_ptr<StateSource> source;
  std::vector<Field> settings = source->settings();
  BodyRow row;
  bool has_row = source->read(row);

  explicit Side(const std::filesystem::path& path) : file(path.string()), source(open_states(path)) {}

  void advance() { has_row = source->read(row); }
  [[nodiscard]] bool is_at(std::int64_t step) const { return has_row && row.step == step; }
  [[nodiscard]] bool is_snapshot() const { return !settings.empty(); }
  /// Reads to the end, and says where that is.
  std::string ending() {
    if (row.fields.empty()) return file + " has no bodies";
    while (has_row) advance();
    return file + (is_snapshot() ? " is at step " : " ends at step ") + number_text(row.step);
  }
};

std::string value_text(const Field& field) {
  return field.is_float ? number_text(static_cast<float>(field.value)) : number_text(field.value);
}

/// Describes the first field that both have and that differs. Empty if there is none.
std::string first_difference(const Side& a, const std::vector<Field>& of_a, const Side& b,
                             const std::vector<Field>& of_b) {
  const auto bits = [](const Field& field) { return std::bit_cast<std::uint64_t>(field.value); };
  const auto [in_a, in_b] = std::ranges::mismatch(of_a, of_b, {}, bits, bits);
  if (in_a == of_a.end() || in_b == of_b.end()) return "";
  return std::string(in_a->name) + " is " + value_text(*in_a) + " in " + a.file + " and " + value_text(*in_b) + " in " +
         b.file;
}

struct StepComparison {
  std::uint64_t bodies = 0;
  std::uint64_t differing = 0;
  std::string first;
};

/// Both must be at the step, and are left past it.
StepComparison compare_step(Side& a, Side& b, std::int64_t step) {
  StepComparison result;
  while (a.is_at(step) || b.is_at(step)) {
    const bool in_a = a.is_at(step) && (!b.is_at(step) || a.row.id <= b.row.id);
    const bool in_b = b.is_at(step) && (!a.is_at(step) || b.row.id <= a.row.id);
    const Side& holder = in_a ? a : b;
    const std::string difference =
        in_a && in_b ? first_difference(a, a.row.fields, b, b.row.fields) : "is only in " + holder.file;
    ++result.bodies;
    if (!difference.empty() && result.differing++ == 0) {
      result.first = body_title(holder.row.id, holder.row.name) + ": " + difference;
    }
    if (in_a) a.advance();
    if (in_b) b.advance();
  }
  return result;
}

}  // namespace

Comparison compare_states(const std::filesystem::path& a_path, const std::filesystem::path& b_path) {
  Side a(a_path);
  Side b(b_path);
  const bool are_empty = !a.has_row && !b.has_row;
  std::uint64_t equal_steps = 0;
  std::int64_t last_equal = 0;
  const auto agreement = [&] {
    return equal_steps == 1 ? "at step " + number_text(last_equal)
                            : "at " + count_text(equal_steps) + " steps, up to step " + number_text(last_equal);
  };
  while (a.has_row && b.has_row) {
    if (a.row.step != b.row.step) {
      (a.row.step < b.row.step ? a : b).advance();
      continue;
    }
    const std::int64_t step = a.row.step;
    if (const auto [bodies, differing, first] = compare_step(a, b, step); differing > 0) {
      return {false, "step " + number_text(step) + ", " + first + "\nThat step differs in " + count_text(differing) +
                         " of " + counted(bodies, "body", "bodies") + "." +
                         (equal_steps == 0 ? "" : " Before it, the states are the same " + agreement() + ".") + "\n"};
    }
    ++equal_steps;
    last_equal = step;
  }

  if (equal_steps == 0 && !are_empty)
    return {false, "No step is in both: " + a.ending() + ", and " + b.ending() + ".\n"};
  const std::string same = are_empty ? "Neither has any bodies" : "The states are the same " + agreement();
  // A snapshot is one moment of a run. Two series that end apart are not the same run.
  const bool end_together = a.row.step == last_equal && b.row.step == last_equal;
  if (!end_together && !a.is_snapshot() && !b.is_snapshot()) {
    return {false, same + ", but " + a.ending() + " and " + b.ending() + ".\n"};
  }
  const std::string setting = first_difference(a, a.settings, b, b.settings);
  return {setting.empty(), same + (setting.empty() ? "" : ", but " + setting) + ".\n"};
}

}  // namespace scree::tools
