// How a call's arguments and results cross between Python and C++: as named columns of bytes, which are copies.
// scree/_columns.py is the other side. Nothing here touches the interpreter, so a whole call runs without the GIL.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/schema/model.hpp"
#include "scree/scree.hpp"

namespace scree::tools {
struct OpenScene;
}

namespace scree::python {

static_assert(std::endian::native == std::endian::little,
              "Python reads a handle as one integer, index in the low half");

/// The name by which Python knows a type. It is empty for a type that cannot cross.
template <class T>
constexpr std::string_view kind_of() {
  using std::is_same_v;
  if (is_same_v<T, bool>) return "flag";
  if (is_same_v<T, float>) return "float";
  if (is_same_v<T, double>) return "double";
  if (is_same_v<T, std::int32_t>) return "int32";
  if (is_same_v<T, std::uint32_t>) return "uint32";
  if (is_same_v<T, std::int64_t>) return "int64";
  if (is_same_v<T, std::uint64_t>) return "uint64";
  if (is_same_v<T, Vector3<bool>>) return "axes";
  if (is_same_v<T, Vec3>) return "vector";
  if (is_same_v<T, Position>) return "point";
  if (is_same_v<T, Quat>) return "rotation";
  if (is_same_v<T, InertiaTensor>) return "inertia";
  if (is_same_v<T, BodyId>) return "body";
  if (is_same_v<T, ShapeId>) return "shape";
  if (is_same_v<T, JointId>) return "joint";
  if (is_same_v<T, JointAxis>) return "joint_axis";
  if (is_same_v<T, Motion>) return "motion";
  if (is_same_v<T, Isa>) return "isa";
  if (is_same_v<T, Integrator>) return "integrator";
  return {};
}

/// Turns field(name, value), which reads or writes a column, into a visitor of declared fields. An optional record has
/// no column. An optional number that is not set comes out as NaN. Other optional results are left to the caller.
auto as_columns(auto& field) {
  return schema::Flattened{[&field]<class T>(const schema::Field& declared, T& value) {
    if constexpr (schema::Optional<T>) {
      if constexpr (std::is_same_v<T, const std::optional<float>>) {
        field(declared.name, value.value_or(std::numeric_limits<float>::quiet_NaN()));
      } else if constexpr (!std::is_const_v<T> && !schema::Record<typename T::value_type>) {
        field(declared.name, value);
      }
    } else {
      field(declared.name, value);
    }
  }};
}

/// The columns of a record that model/schema/model.hpp declares.
inline constexpr auto declared_fields = [](auto& record, auto& field) {
  schema::for_each_field(as_columns(field), record);
};

/// A column has an element for each row, or one for them all.
struct Arguments {
  std::size_t rows = 1;
  std::map<std::string, std::string, std::less<>> columns;

  /// Fills in the fields of one row after another. A field keeps its value if it has no column.
  class Reader {
   public:
    explicit Reader(const Arguments& arguments) : arguments_(arguments) {}

    /// Every row must name the same fields in the same order, since each name is looked up only once.
    void start(std::size_t row) {
      row_ = row;
      next_ = 0;
    }

    template <class T>
    void operator()(std::string_view name, T& value) {
      if (const char* element = next(name, sizeof(T))) value = decode<T>(element);
    }

    template <class T>
    void operator()(std::string_view name, std::optional<T>& value) {
      if (const char* element = next(name, sizeof(T))) value = decode<T>(element);
    }

    /// Fills in a declared record from columns whose names start with `group`, such as "motor.".
    template <class Record>
    void record(std::string_view group, Record& record) {
      group_ = group;
      declared_fields(record, *this);
      group_ = {};
    }

    std::string_view prefix;  ///< goes before each name

   private:
    struct Source {
      const char* first = nullptr;
      std::size_t stride = 0;
    };

    const char* next(std::string_view name, std::size_t size) {
      if (next_ == sources_.size()) look_up(name, size);
      const Source& source = sources_[next_++];
      return source.first + source.stride * row_;
    }

    void look_up(std::string_view name, std::size_t size);

    const Arguments& arguments_;
    std::string_view group_;
    std::vector<Source> sources_;
    std::size_t row_ = 0;
    std::size_t next_ = 0;
  };

  [[nodiscard]] bool has(std::string_view name) const { return columns.contains(name); }
  /// Empty if there is no such column.
  [[nodiscard]] std::string_view bytes(std::string_view name) const;

  /// Calls fields(record, reader) for each record, which is a row.
  template <class Record, class Fields>
  void read_into(std::vector<Record>& records, const Fields& fields) const {
    if (records.size() > rows) throw std::logic_error("more records than rows");
    Reader reader(*this);
    for (std::size_t row = 0; row < records.size(); ++row) {
      reader.start(row);
      fields(records[row], reader);
    }
  }

  template <class Record, class Fields>
  [[nodiscard]] std::vector<Record> read(const Fields& fields) const {
    std::vector<Record> records(rows);
    read_into(records, fields);
    return records;
  }

  /// An element for each row.
  template <class T>
  [[nodiscard]] std::vector<T> column(std::string_view name) const {
    if (bytes(name).size() == rows * sizeof(T)) return list<T>(name);
    return read<T>([name](T& value, Reader& field) { field(name, value); });
  }

  /// A column that has a length of its own, such as a mesh's vertices.
  template <class T>
  [[nodiscard]] std::vector<T> list(std::string_view name) const {
    const std::string_view all = bytes(name);
    std::vector<T> values(all.size() / sizeof(T));
    std::copy_n(all.data(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
    return values;
  }

 private:
  template <class T>
  static T decode(const char* element) {
    std::array<char, sizeof(T)> copy{};
    std::memcpy(copy.data(), element, sizeof(T));
    return std::bit_cast<T>(copy);
  }
};

inline std::string_view Arguments::bytes(std::string_view name) const {
  const auto found = columns.find(name);
  return found != columns.end() ? std::string_view(found->second) : std::string_view();
}

inline void Arguments::Reader::look_up(std::string_view name, std::size_t size) {
  const std::string_view column = arguments_.bytes(std::string(prefix).append(group_).append(name));
  if (!column.empty() && column.size() != size && column.size() != size * arguments_.rows) {
    throw std::logic_error(std::string(name).append(": the column has the wrong size"));
  }
  sources_.push_back({column.empty() ? nullptr : column.data(), column.size() > size ? size : 0});
}

struct Results {
  struct Column {
    std::string name;
    std::string_view kind;
    std::vector<char> bytes;
  };

  std::vector<Column> columns;

  /// Adds columns with a row for each record. fields(record, field) calls field(name, value) once for each column.
  template <class Records, class Fields>
  void write(const Records& records, const Fields& fields) {
    const std::size_t first = columns.size();
    const typename Records::value_type sample{};
    auto declare = [&]<class T>(std::string_view name, const T&) {
      static_assert(!kind_of<T>().empty());
      columns.push_back({std::string(name), kind_of<T>(), std::vector<char>(records.size() * sizeof(T))});
    };
    fields(sample, declare);
    for (std::size_t row = 0; row < records.size(); ++row) {
      Column* next = columns.data() + first;
      auto store = [&]<class T>(std::string_view, const T& value) {
        std::memcpy((next++)->bytes.data() + row * sizeof(T), &value, sizeof(T));
      };
      fields(records[row], store);
    }
  }

  template <class Values>
  void column(std::string_view name, const Values& values) {
    write(values, [name](const auto& value, auto& field) { field(name, value); });
  }

  template <class T>
  void one(std::string_view name, const T& value) {
    column(name, std::span(&value, 1));
  }

  /// Each text is followed by a byte that UTF-8 never uses.
  void texts(std::string_view name, std::span<const std::string> values) {
    std::vector<char>& bytes = columns.emplace_back(Column{std::string(name), "text"}).bytes;
    for (const std::string& value : values) {
      bytes.insert(bytes.end(), value.begin(), value.end());
      bytes.push_back('\xFF');
    }
  }
};

/// Calls work(i) for each row, and says which row an error is about, as the library's bulk calls do.
template <class Work>
void for_each_row(std::size_t rows, const Work& work) {
  std::size_t i = 0;
  try {
    for (; i < rows; ++i) work(i);
  } catch (const Error& error) {
    throw Error("rows[" + std::to_string(i) + "]." + error.what(), error.code());
  }
}

/// What work(handle) returns for each handle of a column.
template <class Id, class Work>
auto map_column(const Arguments& in, std::string_view name, const Work& work) {
  const std::vector<Id> handles = in.column<Id>(name);
  std::vector<decltype(work(Id{}))> results(handles.size());
  for_each_row(handles.size(), [&](std::size_t i) { results[i] = work(handles[i]); });
  return results;
}

inline constexpr auto load_fields = [](auto& load, auto& field) {
  field("force", load.force);
  field("torque", load.torque);
};

/// What Python can ask of a world or a scene, by name.
template <class Subject>
using CallsOn = std::map<std::string_view, void (*)(Subject& subject, const Arguments& in, Results& out)>;
using Calls = CallsOn<World>;

Calls shape_calls();
Calls body_calls();
Calls character_calls();
Calls equipment_calls();
Calls joint_calls();
Calls periodic_calls();
Calls query_calls();
Calls world_calls();
CallsOn<tools::OpenScene> scene_calls();

/// A row for each. Their contacts are further columns, of another length.
std::vector<Character> read_characters(const Arguments& in);
void write_characters(std::span<const Character> characters, Results& out);

/// A row for each.
void write_measures(std::span<const RegionMeasures> all, Results& out);

/// The settings of a new world.
WorldSettings read_settings(const Arguments& in);

}  // namespace scree::python
