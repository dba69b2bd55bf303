#include "scene/body_reader.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "output/text.hpp"
#include "scene/field_reader.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

using namespace std::string_view_literals;

/// A kind of body in a table, a fill or an emitter has no position, and a file gives both locks under one key.
std::vector<std::string_view> keys_with(Keys others, Words more = {}) {
  std::vector<std::string_view> keys = keys_of<BodyDefinition>(others, {"position", "linear_locks", "angular_locks"});
  keys.emplace_back("locks");
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

constexpr std::array kind_keys{"velocity_spread"sv, "angular_velocity_spread"sv, "diameter"sv};
constexpr std::array update_keys{"file"sv, "update"sv, "encoding"sv, "decimal"sv, "columns"sv, "step"sv, "ids"sv};
const auto body_keys = keys_with({"position", "name", "force", "torque", "trajectory", "hold_force"});
const auto mix_keys = keys_with({"weight"}, kind_keys);
const auto fill_keys = keys_with({"count", "region", "seed", "gap", "mix", "name"}, kind_keys);
const auto emitter_keys =
    keys_with({"count", "region", "seed", "mix", "name", "rate", "mass_rate", "start", "stop"}, kind_keys);
const auto table_keys = keys_with({}, update_keys);

constexpr std::uint64_t any_whole = std::numeric_limits<std::uint64_t>::max();

AxisLocks read_locks(const JsonValue& object) {
  object.expect_keys({"linear", "angular"});
  AxisLocks locks;
  if (const auto linear = object.find("linear")) locks.linear = linear->flags();
  if (const auto angular = object.find("angular")) locks.angular = angular->flags();
  return locks;
}

/// Overwrites what `object` gives, so that a kind in a mix can start from its fill's values.
void read_properties(const JsonValue& object, BodyDefinition& body, MaterialReader& materials) {
  if (const auto name = object.find("material")) body.material = materials.use(*name);
  const auto mass = object.find("mass");
  const auto density = object.find("density");
  if (mass && density) object.fail(R"(has both "density" and "mass"; give one of them)");
  if (mass || density) body.mass = body.density = std::nullopt;
  if (const auto locks = object.find("locks")) body.locks = read_locks(*locks);
  read_fields(object, body);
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

std::optional<std::uint8_t> read_cylinder_axis(const JsonValue& region) {
  region.expect_keys({"min", "max", "cylinder"});
  const auto axis = region.find("cylinder");
  return axis ? std::optional(static_cast<std::uint8_t>(axis->choice({"x", "y", "z"})[0] - 'x')) : std::nullopt;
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
  if (const auto orientation = object.find("orientation")) body.orientation = orientation->rotation();
  read_properties(object, body, materials);
  body.shape = body.particle && !object.find("shape") ? shapes.use_none() : shapes.use(object.at("shape"));
  // Such a wall does not turn, and so may span a periodic box.
  if (object.find("hold_force")) body.locks.angular = {true, true, true};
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
  const std::optional<std::uint8_t> cylinder_axis = read_cylinder_axis(region);
  WrittenEmitter written{.emitter = {.region = read_corners(region), .seed = object.position()}};
  Emitter& emitter = written.emitter;
  emitter.cylinder_axis = cylinder_axis;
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
  if (const auto mask = object.find("mask")) read_value(*mask, {}, sink.mask);
  return sink;
}

WatchedRegion read_watched_region(const JsonValue& object) {
  object.expect_keys({"name", "region", "mask"});
  const std::optional<std::uint8_t> cylinder_axis = read_cylinder_axis(object.at("region"));
  const Region box = read_corners(object.at("region"));
  WatchedRegion watched{.name = std::string(object.at("name").string()), .region = {box.min, box.max, cylinder_axis}};
  if (const auto mask = object.find("mask")) read_value(*mask, {}, watched.region.mask);
  return watched;
}

}  // namespace scree::tools
