#include "run/state_source.hpp"

#include <type_traits>
#include <utility>

#include "input/input_file.hpp"
#include "run/csv_records.hpp"
#include "run/messages.hpp"
#include "run/snapshot_file.hpp"
#include "run/state_file.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t first_number = 3;  // after step, id and name

const std::vector<std::string_view>& state_columns() {
  static const std::vector<std::string_view> columns = [] {
    std::vector<std::string_view> names;
    for (std::size_t start = 0; start < state_header.size(); start += names.back().size() + 1) {
      names.push_back(state_header.substr(start, state_header.find(',', start) - start));
    }
    return names;
  }();
  return columns;
}

template <class Number>
Field field(std::string_view name, Number value) {
  return {name, static_cast<double>(value), std::is_same_v<Number, float>};
}

class SnapshotSource : public StateSource {
 public:
  explicit SnapshotSource(const std::filesystem::path& path) : scene_(open_snapshot(path, {.threads = 1})) {}

  bool read(BodyRow& row) override {
    if (next_ == scene_.made.bodies().size()) return false;
    const BodyId body = scene_.made.bodies()[next_++];
    const World& world = scene_.made.world;
    row.step = scene_.steps_done;
    row.id = scene_.made.id_of(body);
    row.name = scene_.made.name_of(body, scene_.names);
    row.fields.clear();
    for_each_number(world.state(body), [&](auto number) {
      row.fields.push_back(field(state_columns()[first_number + row.fields.size()], number));
    });
    const Material material = world.material(body);
    const Damping damping = world.damping(body);
    row.fields.insert(row.fields.end(),
                      {field("dynamic", world.motion(body) == Motion::Dynamic), field("awake", world.is_awake(body)),
                       field("mass", world.mass_properties(body).mass), field("friction", material.friction),
                       field("restitution", material.restitution), field("rolling_friction", material.rolling_friction),
                       field("linear_damping", damping.linear), field("angular_damping", damping.angular),
                       field("gravity_scale", world.gravity_scale(body))});
    return true;
  }

  [[nodiscard]] std::vector<Field> settings() const override {
    const WorldSettings world = scene_.made.world.settings();
    return {field("step", scene_.steps_done),     field("dt", scene_.dt),
            field("substeps", scene_.substeps),   field("gravity[0]", world.gravity.x),
            field("gravity[1]", world.gravity.y), field("gravity[2]", world.gravity.z),
            field("sleep", world.sleep),          field("length_scale", world.length_scale)};
  }

 private:
  OpenScene scene_;
  std::size_t next_ = 0;
};

/// Undoes `csv_field`, but for the apostrophe before a formula.
std::string unquoted(std::string_view field) {
  if (!field.starts_with('"')) return std::string(field);
  std::string text;
  for (std::size_t i = 1; i + 1 < field.size(); i += field[i] == '"' ? 2 : 1) text += field[i];
  return text;
}

class CsvSource : public StateSource {
 public:
  explicit CsvSource(const std::filesystem::path& path) : path_(path), stream_(open_input(path)), records_(stream_) {
    const std::string marked = "\xEF\xBB\xBF" + std::string(state_header);
    if (!records_.next() || (records_.text() != state_header && records_.text() != marked)) {
      throw Error("is neither a snapshot nor a --state file, whose first line is " + std::string(state_header));
    }
  }

  bool read(BodyRow& row) override {
    try {
      if (!records_.next()) return false;
      parse(row);
      return true;
    } catch (const Error& error) {
      throw Error(path_.string() + ": " + error.what());
    }
  }

 private:
  void parse(BodyRow& row) {
    const std::vector<std::string_view>& columns = state_columns();
    if (const std::size_t count = records_.fields().size(); count != columns.size()) {
      records_.fail("has " + counted(count, "field", "fields") + ", not " + number_text(columns.size()));
    }
    row.step = records_.number<std::int64_t>(0, columns[0]);
    row.id = records_.number<std::uint64_t>(1, columns[1]);
    row.name = unquoted(records_.fields()[2]);
    const std::pair place(row.step, row.id);
    if (std::exchange(last_place_, place) >= place) records_.fail("rows must ascend by step, and then by id");
    row.fields.clear();
    for_each_number(BodyState{}, [&](auto kind) {
      const std::size_t column = first_number + row.fields.size();
      row.fields.push_back(field(columns[column], records_.number<decltype(kind)>(column, columns[column])));
    });
  }

  std::filesystem::path path_;
  std::ifstream stream_;
  CsvRecords records_;
  std::optional<std::pair<std::int64_t, std::uint64_t>> last_place_;
};

}  // namespace

std::unique_ptr<StateSource> open_states(const std::filesystem::path& path) {
  if (is_snapshot(path)) return std::make_unique<SnapshotSource>(path);
  try {
    return std::make_unique<CsvSource>(path);
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

}  // namespace scree::tools
