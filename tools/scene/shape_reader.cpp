#include "scene/shape_reader.hpp"

#include <algorithm>

#include "input/vertex_file.hpp"
#include "output/text.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

Vec3 positive_vector(const JsonValue& value) {
  const Vec3 vector = value.vector();
  for (const JsonValue component : value) static_cast<void>(component.positive());
  return vector;
}

/// One factor, or one for each axis.
Vec3 read_scale(const JsonValue& value) {
  if (value.is(JsonKind::Array)) return positive_vector(value);
  const float factor = value.positive();
  return {factor, factor, factor};
}

Plane read_plane(const JsonValue& object) {
  object.expect_keys({"type", "normal", "offset"});
  Plane plane;
  if (const auto normal = object.find("normal")) plane.normal = normal->vector();
  if (const auto offset = object.find("offset")) plane.offset = offset->real();
  return plane;
}

}  // namespace

void ShapeReader::define(const JsonValue& member) {
  const std::uint32_t index = slot_named(member.key(), member);
  if (slots_[index].shape) member.fail("the name is defined twice");
  SceneShape shape = read(member);
  slots_[index] = {.shape = std::move(shape), .place = member.place()};
}

ShapeId ShapeReader::use(const JsonValue& value) {
  if (value.is(JsonKind::String)) return {.index = slot_named(value.string(), value)};
  if (!value.is(JsonKind::Object)) value.fail_expecting("a shape, or the name of one");

  fingerprint_.clear();
  value.append_fingerprint(fingerprint_);
  const auto [entry, is_new] = by_fingerprint_.try_emplace(fingerprint_, static_cast<std::uint32_t>(slots_.size()));
  const std::uint32_t index = entry->second;
  if (is_new) {
    slots_.push_back({.place = value.place()});
    SceneShape shape = read(value);
    slots_[index].shape = std::move(shape);
  }
  return {.index = index};
}

std::uint32_t ShapeReader::slot_named(std::string_view name, const JsonValue& where) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  slots_.push_back({.place = where.place()});
  return by_name_[std::string(name)] = static_cast<std::uint32_t>(slots_.size() - 1);
}

SceneShape ShapeReader::read(const JsonValue& object) {
  if (!object.find("type")) {
    // If "type" is only misspelt, say that instead.
    object.expect_keys({"type", "radius", "half_extents", "half_height", "normal", "offset", "points", "file", "scale",
                        "children", "vertices", "triangles"});
  }
  const JsonValue type_value = object.at("type");
  const std::string_view type = type_value.string();
  if (type == "mesh" || type == "cylinder" || type == "cone") {
    type_value.fail(in_quotes(type) + " is not supported yet; a \"hull\" can stand in for a convex shape");
  }
  static_cast<void>(type_value.choice({"sphere", "box", "capsule", "plane", "hull", "compound"}));

  if (type == "sphere") {
    object.expect_keys({"type", "radius"});
    return Sphere{object.at("radius").positive()};
  }
  if (type == "box") {
    object.expect_keys({"type", "half_extents"});
    return Box{positive_vector(object.at("half_extents"))};
  }
  if (type == "capsule") {
    object.expect_keys({"type", "radius", "half_height"});
    return Capsule{object.at("radius").positive(), object.at("half_height").not_negative()};
  }
  if (type == "plane") return read_plane(object);
  if (type == "hull") return read_hull(object);
  return read_compound(object);
}

Hull ShapeReader::read_hull(const JsonValue& object) {
  object.expect_keys({"type", "points", "file", "scale"});
  const auto points = object.find("points");
  const auto file = object.find("file");
  if (points.has_value() == file.has_value()) object.fail(R"(a hull needs either "points" or "file")");

  Hull hull;
  if (points) {
    for (const JsonValue point : points->expect(JsonKind::Array)) hull.points.push_back(point.vector());
  } else {
    std::string name(file->string());
    if (name.find('\0') != std::string::npos) file->fail_expecting("a file name");
    std::replace(name.begin(), name.end(), '\\', '/');  // as written on Windows
    const std::filesystem::path path = directory_ / name;
    try {
      if (!files_.contains(path)) files_.emplace(path, read_vertices(path));
    } catch (const Error& error) {
      file->fail(path.string() + ": " + error.what());
    }
    hull.points = files_.at(path);
  }
  if (const auto value = object.find("scale")) {
    const Vec3 scale = read_scale(*value);
    for (Vec3& point : hull.points) point = {point.x * scale.x, point.y * scale.y, point.z * scale.z};
  }
  return hull;
}

Compound ShapeReader::read_compound(const JsonValue& object) {
  object.expect_keys({"type", "children"});
  Compound compound;
  for (const JsonValue item : object.at("children").expect(JsonKind::Array)) {
    item.expect_keys({"shape", "position", "orientation"});
    Compound::Child child{.shape = use(item.at("shape"))};
    if (const auto position = item.find("position")) child.position = position->vector();
    if (const auto orientation = item.find("orientation")) child.orientation = orientation->rotation();
    compound.children.push_back(child);
  }
  return compound;
}

void ShapeReader::check_names_are_defined() const {
  std::vector<std::string_view> defined;
  const std::pair<const std::string, std::uint32_t>* first_missing = nullptr;
  for (const auto& entry : by_name_) {
    if (slots_[entry.second].shape) {
      defined.push_back(entry.first);
    } else if (first_missing == nullptr || entry.second < first_missing->second) {
      first_missing = &entry;
    }
  }
  if (first_missing == nullptr) return;
  const auto& [name, index] = *first_missing;
  throw Error(slots_[index].place + ": \"shapes\" has no " + in_quotes(name) + suggestion(name, defined));
}

struct ShapeReader::Ordering {
  Scene& scene;
  std::vector<ShapeId> ids;
  std::vector<std::uint32_t> ancestors;  ///< the compounds that wait for the shape in hand
  std::uint64_t compound_parts = 0;
};

void ShapeReader::move_in_order(std::uint32_t index, Ordering& ordering) {
  Slot& slot = slots_[index];
  if (!slot.shape) return;
  std::vector<std::uint32_t>& ancestors = ordering.ancestors;
  if (auto member = std::find(ancestors.begin(), ancestors.end(), index); member != ancestors.end()) {
    std::string cycle;
    for (; member != ancestors.end(); ++member) cycle += slots_[*member].place + " -> ";
    throw Error(slot.place + ": the shape contains itself: " + cycle + slot.place);
  }

  if (auto* compound = std::get_if<Compound>(&*slot.shape)) {
    ancestors.push_back(index);
    const auto check_depth = [&](std::size_t below) {
      if (ancestors.size() + below <= limits::compound_depth) return;
      throw Error(slots_[ancestors.front()].place + ": compounds are nested more than " +
                  count_text(limits::compound_depth) + " deep");
    };
    check_depth(0);
    for (Compound::Child& child : compound->children) {
      move_in_order(child.shape.index, ordering);
      const Slot& inner = slots_[child.shape.index];
      check_depth(inner.depth);
      slot.depth = std::max(slot.depth, inner.depth + 1);
      slot.parts += inner.parts;
      ordering.compound_parts += inner.parts;
      if (ordering.compound_parts > limits::compound_parts) {
        throw Error(slot.place + ": the scene's compounds have more than " + count_text(limits::compound_parts) +
                    " parts");
      }
      child.shape = ordering.ids[child.shape.index];
    }
    ancestors.pop_back();
  } else {
    slot.parts = 1;
  }
  ordering.ids[index] = ordering.scene.add_shape(std::move(*slot.shape));
  ordering.scene.places.shapes.push_back(std::move(slot.place));
  slot.shape.reset();
}

std::vector<ShapeId> ShapeReader::move_into(Scene& scene) {
  check_names_are_defined();
  by_fingerprint_ = {};
  for (const auto& [path, vertices] : files_) scene.places.hull_files.push_back(path);
  scene.shapes.reserve(slots_.size());
  scene.places.shapes.reserve(slots_.size());
  Ordering ordering{.scene = scene, .ids = std::vector<ShapeId>(slots_.size())};
  for (std::uint32_t index = 0; index < slots_.size(); ++index) move_in_order(index, ordering);
  return std::move(ordering.ids);
}

}  // namespace scree::tools
