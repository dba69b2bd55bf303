// The bodies of a snapshot or of a --state file, one after another, for comparing them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace scree::tools {

/// A number with its name. A double holds any float, and still has other bits than every other float has.
struct Field {
  std::string_view name;
  double value = 0;
  bool is_float = false;
};

struct BodyRow {
  std::int64_t step = 0;
  std::uint64_t id = 0;
  std::string name;
  std::vector<Field> fields;  ///< the columns of --state; a snapshot adds the body's properties
};

/// Rows ascend by step, and within a step by id. Whatever is amiss throws an `Error` that names the file.
class StateSource {
 public:
  StateSource() = default;
  StateSource(const StateSource&) = delete;
  StateSource& operator=(const StateSource&) = delete;
  virtual ~StateSource() = default;

  /// Returns false at the end.
  virtual bool read(BodyRow& row) = 0;
  /// Those that decide the coming steps. Only a snapshot has them.
  [[nodiscard]] virtual std::vector<Field> settings() const { return {}; }
};

std::unique_ptr<StateSource> open_states(const std::filesystem::path& path);

}  // namespace scree::tools
