#include "run/state_source.hpp"

#include <type_traits>
#include <utility>

#include "input/csv_reader.hpp"
#include "input/from_text.hpp"
#include "input/input_file.hpp"
#include "model/schema/model.hpp"
#include "run/messages.hpp"
#include "run/snapshot_file.hpp"
#include "run/state_file.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t first_number = 3;  // after step, id and name

const std::vector<std::string>& state_columns() {
  static const std::vector<std::string> columns = [] {
    CsvReader header(state_header, ',');
    header.next();
    return header.cells();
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
    row.fields.insert(row.fields.end(),
                      {field("dynamic", world.motion(body) == Motion::Dynamic), field("awake", world.is_awake(body)),
                       field("mass", world.mass_properties(body).mass)});
    const auto add_number = [&]<class T>(const schema::Field& declared, const T& value) {
      if constexpr (std::is_floating_point_v<T>) row.fields.push_back(field(declared.name, value));
    };
    const BodyDefinition properties = world.properties(body);
    schema::declare_properties(schema::Flattened{add_number}, properties);
    return true;
  }

  [[nodiscard]] std::vector<Field> settings() const override {
    const WorldSettings world = scene_.made.world.settings();
    return {field("step", scene_.steps_done),
            field("dt", scene_.dt),
            field("substeps", scene_.substeps),
            field("gravity[0]", world.gravity.x),
            field("gravity[1]", world.gravity.y),
            field("gravity[2]", world.gravity.z),
            field("sleep", world.sleep),
            field("length_scale", world.length_scale),
            field("max_refinement", world.max_refinement),
            field("accuracy", world.accuracy)};
  }

 private:
  OpenScene scene_;
  std::size_t next_ = 0;
};

class CsvSource : public StateSource {
 public:
  explicit CsvSource(const std::filesystem::path& path) : path_(path), bytes_(open_input(path)) {
    const std::string other =
        "is neither a snapshot nor a --state file, whose first line is " + std::string(state_header);
    try {
      if (rows_.next() && rows_.cells() == state_columns()) return;
    } catch (const Error& error) {
      throw Error(other + "; " + error.what());
    }
    throw Error(other);
  }

  bool read(BodyRow& row) override try {
    if (!rows_.next()) return false;
    if (const std::size_t count = rows_.cells().size(); count != state_columns().size())
      rows_.fail("has " + counted(count, "field", "fields") + ", not " + number_text(state_columns().size()));
    row = {.step = number<std::int64_t>(0), .id = number<std::uint64_t>(1), .name = rows_.cells()[2]};
    const std::pair place(row.step, row.id);
    if (std::exchange(last_place_, place) >= place) rows_.fail("rows must ascend by step, and then by id");
    for_each_number(BodyState{}, [&](auto kind) {
      const std::size_t column = first_number + row.fields.size();
      row.fields.push_back(field(state_columns()[column], number<decltype(kind)>(column)));
    });
    return true;
  } catch (const Error& error) {
    throw Error(path_.string() + ": " + error.what());
  }

 private:
  template <class Number>
  [[nodiscard]] Number number(std::size_t column) const {
    const std::string_view text = rows_.cell(column);
    const std::optional<Number> value = from_text<Number>(text);
    if (!value) rows_.fail(state_columns()[column] + ": cannot be " + in_quotes(text));
    return *value;
  }

  std::filesystem::path path_;
  std::ifstream bytes_;
  TextStream text_{bytes_};
  CsvReader rows_{text_};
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
