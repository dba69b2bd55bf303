#include "scene/body_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "input/input_file.hpp"
#include "output/text.hpp"
#include "scene/geometry_reader.hpp"
#include "scene/limits.hpp"
#include "scene/material_fields.hpp"
#include "scene/table_shapes.hpp"

namespace scree::tools {
namespace {

// clang-format off
enum Column : std::uint8_t {
  X, Y, Z, Qx, Qy, Qz, Qw, Vx, Vy, Vz, Wx, Wy, Wz,
  Radius, Diameter, GivenMass, GivenDensity, HalfX, HalfY, HalfZ, GivenVolume,
  Name, ShapeName, MaterialName, MotionName, Id, Step, FirstCoefficient,
};
// clang-format on

using enum Dimension;
constexpr std::array<SheetColumn, FirstCoefficient> fixed_columns{{
    {"x", Length, "|posx|positionx|xpos|xposition|px|points0|", true},
    {"y", Length, "|posy|positiony|ypos|yposition|py|points1|", true},
    {"z", Length, "|posz|positionz|zpos|zposition|pz|points2|", true},
    {"qx", None, "|orientationx|quati|"},
    {"qy", None, "|orientationy|quatj|"},
    {"qz", None, "|orientationz|quatk|"},
    {"qw", None, "|orientationw|quatw|"},
    {"vx", Speed, "|velx|velocityx|xvelocity|v0|vel0|velocity0|"},
    {"vy", Speed, "|vely|velocityy|yvelocity|v1|vel1|velocity1|"},
    {"vz", Speed, "|velz|velocityz|zvelocity|v2|vel2|velocity2|"},
    {"wx", Spin, "|omegax|angularvelocityx|omega0|angularvelocity0|"},
    {"wy", Spin, "|omegay|angularvelocityy|omega1|angularvelocity1|"},
    {"wz", Spin, "|omegaz|angularvelocityz|omega2|angularvelocity2|"},
    {"radius", Length, "|r|"},
    {"diameter", Length, "|d|"},
    {"mass", Mass},
    {"density", Density},
    {"half_x", Length},
    {"half_y", Length},
    {"half_z", Length},
    {"volume"},
    {"name"},
    {"shape"},
    {"material"},
    {"motion"},
    {"id", None},
    {"step", None},
}};

/// Those, and then one for each number of a material.
const std::vector<SheetColumn>& table_columns() {
  static const std::vector<SheetColumn> all = [] {
    std::vector<SheetColumn> list(fixed_columns.begin(), fixed_columns.end());
    const Material plain;
    for_each_material_number(plain, [&](const schema::Field& field, const auto&) {
      list.push_back({field.name, None});
    });
    return list;
  }();
  return all;
}

std::string range_text(const schema::Range& range) {
  if (range.most < check::largest)
    return "from " + number_text(static_cast<float>(range.least)) + " to " +
           number_text(static_cast<float>(range.most));
  return range.excludes_least ? "above " + number_text(range.least) : number_text(range.least) + " or more";
}

/// Turns the rows of a sheet into bodies.
class RowReader {
 public:
  RowReader(const BodyTable& table, const ShapesByName& shapes, const MaterialReader& materials, Scene& scene)
      : sheet_(table.path, table_columns(), table.options),
        table_(table),
        shapes_(shapes),
        materials_(materials),
        scene_(scene) {
    if (table.options.step && !sheet_.has(Step)) throw Error(R"(has no column "step" to choose from)");
    if ((table.ids || table.updates) && !sheet_.has(Id))
      throw Error(R"(has no column "id", which "ids" and "update" need)");
    step_ = table.options.step;
    while (!table.options.step && sheet_.has(Step) && sheet_.next())
      step_ = std::max(step_, std::optional(whole(Step)));
    for (const std::string& warning : sheet_.warnings()) warn(warning);
  }

  void add_bodies(std::uint64_t most) {
    std::uint64_t count = 0;
    while (next()) ++count;
    if (count > most)
      throw Error("has " + count_text(count) + " rows, and a scene may have at most " + count_text(limits::bodies) +
                  " bodies");
    if (count == 0) has_no_rows();
    scene_.bodies.reserve(scene_.bodies.size() + count);
    ScenePlaces::Table& place =
        scene_.places.tables.emplace_back(ScenePlaces::Table{table_.place, scene_.bodies.size()});
    while (next()) {
      BodyDefinition body = table_.body;
      read_state(body);
      read_properties(body);
      body.shape = shape();
      scene_.bodies.push_back(body);
      place.rows.push_back(static_cast<std::uint32_t>(sheet_.row()));
      if (const std::string_view given = name(); !given.empty()) scene_.name_last_body(std::string(given));
    }
  }

  void update_bodies() {
    std::vector<bool> is_updated(scene_.bodies.size());
    while (next()) {
      if (whole(Id) >= static_cast<double>(is_updated.size()))
        sheet_.fail(Id, "the scene has only " + count_text(is_updated.size()) + " bodies, with ids from 0");
      const auto id = static_cast<std::size_t>(whole(Id));
      if (is_updated[id]) sheet_.fail(Id, "an earlier row has this id");
      if (const std::string_view own = name_at(scene_.names.bodies, id);
          !name().empty() && trimmed(name()) != trimmed(own))
        sheet_.fail(Name, "body " + number_text(id) + " of the scene " +
                              (own.empty() ? "has no name" : "is " + in_quotes(own)));
      is_updated[id] = true;
      BodyDefinition& body = scene_.bodies[id];
      read_state(body);
      read_properties(body);
      body.shape = given_shape().value_or(body.shape);
    }
    if (std::ranges::count(is_updated, true) == 0) has_no_rows();
  }

 private:
  void warn(const std::string& text) {
    scene_.warnings.push_back(table_.place + ": " + table_.path.string() + ": " + text);
  }

  void has_no_rows() {
    if (table_.options.step || table_.ids) throw Error(R"(has no row with the "step" and "ids" that are asked for)");
    warn("has no rows below its header");
  }

  bool next() {
    while (sheet_.next()) {
      if (step_ && whole(Step) != *step_) continue;
      if (!table_.ids || (whole(Id) >= (*table_.ids)[0] && whole(Id) <= (*table_.ids)[1])) return true;
    }
    return false;
  }

  [[nodiscard]] double whole(Column column) const {
    const double value = sheet_.number(column).value_or(-1);
    if (value < 0 || value != std::floor(value)) fail_expecting(column, "a whole number");
    return value;
  }

  [[nodiscard]] std::optional<float> real(std::size_t column) const {
    const std::optional<double> value = sheet_.number(column);
    return value ? std::optional(static_cast<float>(*value)) : std::nullopt;
  }

  [[nodiscard]] std::optional<float> positive(Column column) const {
    const std::optional<float> value = real(column);
    if (value && *value < std::numeric_limits<float>::min()) fail_expecting(column, "positive");
    return value;
  }

  [[noreturn]] void fail_expecting(std::size_t column, const std::string& wanted) const {
    sheet_.fail(column, "must be " + wanted + ", got " + in_quotes(sheet_.text(column)));
  }

  /// Without the apostrophe that keeps a spreadsheet from taking it for a formula.
  [[nodiscard]] std::string_view name(Column column = Name) const {
    const std::string_view text = sheet_.text(column);
    return text.starts_with('\'') && looks_like_formula(text.substr(1)) ? text.substr(1) : text;
  }

  void read_state(BodyDefinition& body) const {
    body.position = {sheet_.number(X).value_or(0), sheet_.number(Y).value_or(0), sheet_.number(Z).value_or(0)};
    const auto vector = [&](Column x, Column y, Column z, const Vec3& usual) {
      return Vec3{real(x).value_or(usual.x), real(y).value_or(usual.y), real(z).value_or(usual.z)};
    };
    body.velocity = vector(Vx, Vy, Vz, body.velocity);
    body.angular_velocity = vector(Wx, Wy, Wz, body.angular_velocity);

    constexpr std::array parts{Qx, Qy, Qz, Qw};
    const auto is_empty = [&](Column column) { return sheet_.text(column).empty(); };
    if (std::ranges::all_of(parts, is_empty)) return;
    if (const auto missing = std::ranges::find_if(parts, is_empty); missing != parts.end())
      sheet_.fail(*missing, "is missing, and an orientation needs all of qx, qy, qz and qw");
    const Vec3 axis = vector(Qx, Qy, Qz, {});
    body.orientation = {axis.x, axis.y, axis.z, real(Qw).value_or(1)};
  }

  /// A table that gives friction, restitution and rolling friction may name materials that the scene does not have.
  Material material_named(std::string_view material) {
    std::vector<std::string>& names = scene_.names.materials;
    const bool gives_all =
        sheet_.has(FirstCoefficient) && sheet_.has(FirstCoefficient + 1) && sheet_.has(FirstCoefficient + 2);
    if (!gives_all || materials_.has(material)) {
      try {
        return materials_.named(material);
      } catch (const Error& error) {
        sheet_.fail(MaterialName, error.what());
      }
    }
    const auto [entry, is_new] = own_materials_.try_emplace(std::string(material));
    if (is_new) {
      entry->second = static_cast<std::uint32_t>(std::ranges::find(names, material) - names.begin());
      if (entry->second == names.size()) names.emplace_back(material);
    }
    return {.id = entry->second};
  }

  void read_properties(BodyDefinition& body) {
    if (const std::string_view material = name(MaterialName); !material.empty())
      body.material = material_named(material);
    std::size_t next = FirstCoefficient;
    for_each_material_number(body.material, [&](const schema::Field& field, auto& coefficient) {
      const std::size_t column = next++;
      const std::optional<float> value = real(column);
      if (!value) return;
      if (!field.range.holds(*value)) fail_expecting(column, range_text(field.range));
      coefficient = *value;
    });
    const std::optional<float> mass = positive(GivenMass);
    const std::optional<float> density = positive(GivenDensity);
    if (mass && density)
      sheet_.fail(GivenMass, R"(the row has a density too; give one of them, or leave one out in "columns")");
    if (mass || density) {
      body.mass = mass;
      body.density = density;
    }
    const std::string motion = lower_case(narrowed(sheet_.text(MotionName)));
    if (motion.empty()) return;
    if (motion != "dynamic" && motion != "static" && motion != "kinematic")
      fail_expecting(MotionName, "dynamic, static or kinematic");
    body.motion = motion == "static" ? Motion::Static : motion == "kinematic" ? Motion::Kinematic : Motion::Dynamic;
  }

  std::optional<ShapeId> given_shape() {
    std::optional<float> radius = positive(Radius);
    if (const std::optional<float> diameter = positive(Diameter)) {
      if (radius && std::abs(2 * *radius - *diameter) > 1e-3F * *diameter)
        sheet_.fail(Diameter, "is not twice the row's radius");
      radius = *diameter / 2;
    }
    const std::string_view shape_name = sheet_.text(ShapeName);
    if (radius) {
      if (!shape_name.empty() && lower_case(shape_name) != "sphere")
        sheet_.fail(ShapeName, "the row also has a size, which makes it a sphere; give one of them");
      return shared_shape(Sphere{*radius}, {*radius, *radius, *radius});
    }
    if (shape_name.empty()) return std::nullopt;
    if (const std::optional<ShapeId> described = described_shape(shape_name)) return described;
    if (const auto found = shapes_.find(shape_name); found != shapes_.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(shapes_.size());
    for (const auto& [known, id] : shapes_) names.push_back(known);
    sheet_.fail(ShapeName, "\"shapes\" has no " + in_quotes(shape_name) + suggestion(shape_name, names));
  }

  ShapeId shape() {
    if (const std::optional<ShapeId> given = given_shape()) return *given;
    if (table_.has_shape) return table_.body.shape;
    throw Error("row " + number_text(sheet_.row()) +
                R"(: has no radius, diameter or shape, and the table has no "shape")");
  }

  std::optional<ShapeId> described_shape(std::string_view kind) {
    if (sheet_.text(HalfX).empty()) return std::nullopt;
    const auto half = [&](Column column) {
      if (sheet_.text(column).empty()) sheet_.fail(column, "is missing, and a shape needs half_x, half_y and half_z");
      return *positive(column);
    };
    const Vec3 halves{half(HalfX), half(HalfY), half(HalfZ)};
    const std::optional<SceneShape> described = table_shape(kind, halves);
    return described ? std::optional(shared_shape(*described, halves)) : std::nullopt;
  }

  ShapeId shared_shape(const SceneShape& described, const Vec3& half) {
    const auto [entry, is_new] = made_shapes_.try_emplace({described.index(), half.x, half.y, half.z});
    if (is_new) {
      entry->second = scene_.add_shape(described);
      scene_.places.shapes.push_back(table_.place + ", row " + number_text(sheet_.row()));
    }
    return entry->second;
  }

  Sheet sheet_;
  const BodyTable& table_;
  const ShapesByName& shapes_;
  const MaterialReader& materials_;
  Scene& scene_;
  std::optional<double> step_;
  std::map<std::tuple<std::size_t, float, float, float>, ShapeId> made_shapes_;
  std::map<std::string, std::uint32_t> own_materials_;
};

}  // namespace

BodyTable read_table_keys(const JsonValue& object, const std::filesystem::path& directory) {
  BodyTable table{.place = object.place(), .path = path_in(directory, object.at("file"))};
  if (const auto encoding = object.find("encoding")) table.options.encoding = encoding->string();
  if (const auto mark = object.find("decimal")) table.options.decimal_mark = mark->choice({".", ","})[0];
  if (const auto update = object.find("update")) table.updates = update->boolean();
  constexpr std::uint64_t largest = std::uint64_t{1} << 53;
  if (const auto step = object.find("step")) table.options.step = static_cast<double>(step->whole(0, largest));
  if (const auto ids = object.find("ids")) {
    const auto [first, last] = ids->pair("the first and the last id, or null for no last");
    table.ids = {static_cast<double>(first.whole(0, largest)),
                 static_cast<double>(last.is(JsonKind::Null) ? largest : last.whole(0, largest))};
  }
  if (const auto headings = object.find("columns")) {
    const std::vector<std::string_view> names = names_of(table_columns());
    for (const JsonValue member : headings->expect(JsonKind::Object)) {
      const auto [entry, is_new] = table.options.headings.try_emplace(std::string(member.key()));
      if (!is_new) member.fail("is given twice");
      if (member.is(JsonKind::Null)) continue;
      const auto found = std::ranges::find(names, member.string());
      if (found == names.end())
        member.fail("there is no column " + in_quotes(member.string()) + suggestion(member.string(), names));
      entry->second = static_cast<std::size_t>(found - names.begin());
    }
  }
  return table;
}

void apply_table(const BodyTable& table, std::uint64_t most, const ShapesByName& shapes,
                 const MaterialReader& materials, Scene& scene) {
  scene.places.shape_files.push_back(table.path);
  try {
    RowReader rows(table, shapes, materials, scene);
    if (table.updates) {
      rows.update_bodies();
    } else {
      rows.add_bodies(most);
    }
  } catch (const Error& error) {
    throw Error(table.place + ": " + table.path.string() + ": " + error.what());
  }
}

}  // namespace scree::tools
