#include "scene/body_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "output/text.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

using namespace std::string_view_literals;

template <std::size_t First, std::size_t Second>
constexpr auto joined(const std::array<std::string_view, First>& a, const std::array<std::string_view, Second>& b) {
  std::array<std::string_view, First + Second> both{};
  std::copy(b.begin(), b.end(), std::copy(a.begin(), a.end(), both.begin()));
  return both;
}

constexpr std::array shared_keys{"shape"sv,          "orientation"sv,
                                 "velocity"sv,       "angular_velocity"sv,
                                 "motion"sv,         "density"sv,
                                 "mass"sv,           "friction"sv,
                                 "restitution"sv,    "rolling_friction"sv,
                                 "linear_damping"sv, "angular_damping"sv,
                                 "gravity_scale"sv,  "centre_of_mass"sv,
                                 "inertia"sv,        "locks"sv,
                                 "user_data"sv,      "bullet"sv,
                                 "material"sv,       "surface_velocity"sv,
                                 "category"sv,       "mask"sv,
                                 "group"sv,          "sensor"sv,
                                 "particle"sv};
constexpr auto body_keys = joined(std::array{"position"sv, "name"sv}, shared_keys);
constexpr auto kind_keys =
    joined(shared_keys, std::array{"velocity_spread"sv, "angular_velocity_spread"sv, "diameter"sv});
constexpr auto mix_keys = joined(std::array{"weight"sv}, kind_keys);
constexpr auto fill_keys = joined(std::array{"count"sv, "region"sv, "seed"sv, "gap"sv, "mix"sv, "name"sv}, kind_keys);
constexpr auto emitter_keys =
    joined(std::array{"count"sv, "region"sv, "seed"sv, "mix"sv, "name"sv, "rate"sv, "mass_rate"sv, "start"sv, "stop"sv},
           kind_keys);
constexpr std::array update_keys{"file"sv, "update"sv, "encoding"sv, "decimal"sv, "columns"sv, "step"sv, "ids"sv};
constexpr auto table_keys = joined(update_keys, shared_keys);

constexpr std::uint64_t any_whole = std::numeric_limits<std::uint64_t>::max();

Motion read_motion(const JsonValue& value) {
  const std::string_view motion = value.choice({"dynamic", "static", "kinematic"});
  if (motion == "static") return Motion::Static;
  return motion == "kinematic" ? Motion::Kinematic : Motion::Dynamic;
}

InertiaTensor read_inertia(const JsonValue& value) {
  if (!value.is(JsonKind::Array) || value.size() != 3) value.fail_expecting("[xx, yy, zz], or three rows of three");
  if (!(*value.begin()).is(JsonKind::Array)) {
    const Vec3 diagonal = value.vector();
    return {.xx = diagonal.x, .yy = diagonal.y, .zz = diagonal.z};
  }
  std::array<Vec3, 3> rows;
  for (const JsonValue row : value) rows[row.position()] = row.vector();
  const auto& [x, y, z] = rows;
  // A tensor that was rotated and printed is symmetric only up to rounding.
  const float asymmetry = std::max({std::abs(x.y - y.x), std::abs(x.z - z.x), std::abs(y.z - z.y)});
  if (asymmetry > 1e-5F * std::abs(x.x + y.y + z.z)) value.fail("must be a symmetric matrix");
  return {.xx = x.x, .yy = y.y, .zz = z.z, .xy = x.y, .xz = x.z, .yz = y.z};
}

AxisLocks read_locks(const JsonValue& object) {
  object.expect_keys({"linear", "angular"});
  AxisLocks locks;
  if (const auto linear = object.find("linear")) locks.linear = linear->flags();
  if (const auto angular = object.find("angular")) locks.angular = angular->flags();
  return locks;
}

std::uint32_t read_bits(const JsonValue& value) {
  return static_cast<std::uint32_t>(value.whole(0, std::numeric_limits<std::uint32_t>::max()));
}

/// Overwrites what `object` gives, so that a kind in a mix can start from its fill's values.
void read_properties(const JsonValue& object, BodyDefinition& body, MaterialReader& materials) {
  if (const auto name = object.find("material")) body.material = materials.use(*name);
  read_coefficients(object, body.material);
  const auto mass = object.find("mass");
  const auto density = object.find("density");
  if (mass && density) object.fail(R"(has both "density" and "mass"; give one of them)");
  if (mass || density) {
    body.mass = mass ? std::optional(mass->positive()) : std::nullopt;
    body.density = density ? std::optional(density->positive()) : std::nullopt;
  }
  for (const JsonValue value : object) {
    const std::string_view key = value.key();
    if (key == "motion") body.motion = read_motion(value);
    if (key == "velocity") body.velocity = value.vector();
    if (key == "angular_velocity") body.angular_velocity = value.vector();
    if (key == "linear_damping") body.damping.linear = value.not_negative();
    if (key == "angular_damping") body.damping.angular = value.not_negative();
    if (key == "gravity_scale") body.gravity_scale = value.real();
    if (key == "centre_of_mass") body.centre_of_mass = value.vector();
    if (key == "inertia") body.inertia = read_inertia(value);
    if (key == "locks") body.locks = read_locks(value);
    if (key == "user_data") body.user_data = value.whole(0, any_whole);
    if (key == "surface_velocity") body.surface_velocity = value.vector();
    if (key == "category") body.filter.category = read_bits(value);
    if (key == "mask") body.filter.mask = read_bits(value);
    if (key == "group") body.filter.group = value.integer();
    if (key == "sensor") body.sensor = value.boolean();
    if (key == "particle") body.particle = value.boolean();
    if (key == "bullet") body.bullet = value.boolean();
  }
}

WrittenKind read_kind(const JsonValue& object, WrittenKind written, ShapeReader& shapes, MaterialReader& materials) {
  BodyKind& kind = written.kind;
  read_properties(object, kind.body, materials);
  if (const auto shape = object.find("shape")) kind.body.shape = shapes.use(*shape);
  if (const auto orientation = object.find("orientation")) {
    kind.random_orientation = orientation->is(JsonKind::String) && orientation->choice({"random"}) == "random";
    if (!kind.random_orientation) kind.body.orientation = orientation->rotation();
  }
  if (const auto spread = object.find("velocity_spread")) kind.velocity_spread = spread->not_negative();
  if (const auto spread = object.find("angular_velocity_spread")) kind.angular_velocity_spread = spread->not_negative();
  if (const auto weight = object.find("weight")) kind.weight = weight->positive();
  if (const auto diameter = object.find("diameter")) written.sizes = read_sizes(*diameter);
  const BodyDefinition& body = kind.body;
  if (written.sizes.size() > 1 && (body.mass || body.inertia || body.centre_of_mass))
    object.fail(R"(bodies of many sizes cannot share one "mass", "inertia" or "centre_of_mass"; give "density")");
  return written;
}

/// `what` is "a fill" or "an emitter".
WrittenMix read_mix(const JsonValue& object, const std::string& what, ShapeReader& shapes, MaterialReader& materials) {
  WrittenKind common = read_kind(object, {}, shapes, materials);
  // Returns whether a kind that has no "shape" key needs none.
  const auto imply_shape = [&](const JsonValue& item, WrittenKind& written) {
    if (!written.sizes.empty()) {
      written.kind.body.shape = shapes.use_sphere(item);
    } else if (written.kind.body.particle) {
      written.kind.body.shape = shapes.use_none();
    }
    return !written.sizes.empty() || written.kind.body.particle;
  };
  const bool has_shape = object.find("shape").has_value();
  const auto items = object.find("mix");
  if (!items) {
    if (!has_shape && !imply_shape(object, common)) object.fail(what + R"( needs "shape", "diameter" or "mix")");
    return {common};
  }
  if (items->expect(JsonKind::Array).size() == 0) items->fail("must not be empty");
  WrittenMix mix;
  std::uint64_t kinds = 0;
  for (const JsonValue item : *items) {
    item.expect_keys(mix_keys);
    WrittenKind& written = mix.emplace_back(read_kind(item, common, shapes, materials));
    if (!has_shape && !item.find("shape") && !imply_shape(item, written)) static_cast<void>(item.at("shape"));
    count_kinds(kinds, {&written, 1}, item);
  }
  return mix;
}

Region read_corners(const JsonValue& object) {
  const Region region{object.at("min").point(), object.at("max").point()};
  const Position size = region.size();
  if (std::min({size.x, size.y, size.z}) <= 0) object.fail(R"("max" must exceed "min" on every axis)");
  return region;
}

Region read_region(const JsonValue& object) {
  object.expect_keys({"min", "max"});
  return read_corners(object);
}

/// In a double, so that a rate times a time is as exact as it can be.
double read_double(const JsonValue& value, float (JsonValue::*check)() const) {
  static_cast<void>((value.*check)());
  return value.number();
}

}  // namespace

void count_kinds(std::uint64_t& count, std::span<const WrittenKind> more, const JsonValue& where) {
  for (const WrittenKind& written : more) count += std::max<std::size_t>(written.sizes.size(), 1);
  if (count > limits::kinds)
    where.fail("a scene may have at most " + count_text(limits::kinds) + " kinds of body, with each size class as one");
}

BodyDefinition read_body(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials) {
  object.expect_keys(body_keys);
  BodyDefinition body;
  if (const auto position = object.find("position")) body.position = position->point();
  if (const auto orientation = object.find("orientation")) body.orientation = orientation->rotation();
  read_properties(object, body, materials);
  body.shape = body.particle && !object.find("shape") ? shapes.use_none() : shapes.use(object.at("shape"));
  return body;
}

BodyTable read_table(const JsonValue& object, const std::filesystem::path& directory, ShapeReader& shapes,
                     MaterialReader& materials) {
  object.expect_keys(table_keys);
  BodyTable table = read_table_keys(object, directory);
  for (const JsonValue value : object) {
    if (table.updates && std::ranges::count(update_keys, value.key()) == 0)
      value.fail("has no use in a table that updates bodies");
  }
  if (const auto orientation = object.find("orientation")) table.body.orientation = orientation->rotation();
  read_properties(object, table.body, materials);
  const auto shape = object.find("shape");
  table.has_shape = shape || table.body.particle;
  if (table.has_shape) table.body.shape = shape ? shapes.use(*shape) : shapes.use_none();
  return table;
}

WrittenFill read_fill(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials) {
  object.expect_keys(fill_keys);
  Fill fill{.count = object.at("count").whole(0, limits::bodies), .region = read_region(object.at("region"))};
  if (const auto seed = object.find("seed")) fill.seed = seed->whole(0, any_whole);
  if (const auto gap = object.find("gap")) fill.gap = gap->not_negative();
  if (const auto name = object.find("name")) fill.name = name->string();
  return {std::move(fill), read_mix(object, "a fill", shapes, materials)};
}

WrittenEmitter read_emitter(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials) {
  object.expect_keys(emitter_keys);
  const JsonValue region = object.at("region");
  region.expect_keys({"min", "max", "cylinder"});
  WrittenEmitter written{.emitter = {.region = read_corners(region), .seed = object.position()}};
  Emitter& emitter = written.emitter;
  if (const auto axis = region.find("cylinder"))
    emitter.cylinder_axis = static_cast<std::uint8_t>(axis->choice({"x", "y", "z"})[0] - 'x');
  for (const JsonValue value : object) {
    const std::string_view key = value.key();
    if (key == "name") emitter.name = value.string();
    if (key == "seed") emitter.seed = value.whole(0, any_whole);
    if (key == "count") emitter.count = value.whole(0, limits::emitted);
    if (key == "rate") emitter.rate = read_double(value, &JsonValue::positive);
    if (key == "mass_rate") written.mass_rate = read_double(value, &JsonValue::positive);
    if (key == "start") emitter.start = read_double(value, &JsonValue::not_negative);
    if (key == "stop") emitter.stop = read_double(value, &JsonValue::positive);
  }
  if (written.mass_rate && object.find("rate")) object.fail(R"(has both "rate" and "mass_rate"; give one of them)");
  if (!written.mass_rate && !object.find("rate") && !object.find("count"))
    object.fail(R"(an emitter needs "rate", "mass_rate" or "count")");
  if (emitter.stop <= emitter.start) object.at("stop").fail(R"(must be later than "start")");
  written.mix = read_mix(object, "an emitter", shapes, materials);
  return written;
}

Sink read_sink(const JsonValue& object) {
  object.expect_keys({"name", "region", "outside", "mask"});
  Sink sink{.region = read_region(object.at("region"))};
  if (const auto name = object.find("name")) sink.name = name->string();
  if (const auto outside = object.find("outside")) sink.outside = outside->boolean();
  if (const auto mask = object.find("mask")) sink.mask = read_bits(*mask);
  return sink;
}

}  // namespace scree::tools
