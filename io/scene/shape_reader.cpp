#include "scene/shape_reader.hpp"

#include <algorithm>

#include "output/text.hpp"
#include "scene/field_reader.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

Plane read_plane(const JsonValue& object) {
  object.expect_keys({"type", "normal", "offset"});
  Plane plane;
  if (const auto normal = object.find("normal")) plane.normal = normal->vector();
  if (const auto offset = object.find("offset")) plane.offset = offset->real();
  return plane;
}

/// A child that has any key of a material or a filter has one of its own.
void read_child_properties(const JsonValue& object, Compound::Child& child, MaterialReader& materials) {
  static const std::vector<std::string_view> of_material = keys_of<Material>();
  static const std::vector<std::string_view> of_filter = keys_of<CollisionFilter>();
  const auto is_given = [&](std::string_view key) { return object.find(key).has_value(); };
  if (std::ranges::any_of(of_material, is_given)) {
    const auto name = object.find("material");
    read_fields(object, child.material.emplace(name ? materials.use(*name) : Material{}));
  }
  if (std::ranges::any_of(of_filter, is_given)) read_fields(object, child.filter.emplace());
  if (const auto sensor = object.find("sensor")) child.sensor = sensor->boolean();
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

ShapeId ShapeReader::use_none() {
  if (none_) return *none_;
  slots_.push_back({.shape = no_shape});
  return none_.emplace(ShapeId{.index = static_cast<std::uint32_t>(slots_.size() - 1)});
}

ShapeId ShapeReader::use_sphere(const JsonValue& diameter) {
  slots_.push_back({.shape = Sphere{0.5F}, .place = diameter.place()});
  return {.index = static_cast<std::uint32_t>(slots_.size() - 1)};
}

ShapesByName ShapeReader::by_name(std::span<const ShapeId> ids) const {
  ShapesByName shapes;
  for (const auto& [name, index] : by_name_) shapes.emplace_hint(shapes.end(), name, ids[index]);
  return shapes;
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
                        "children", "vertices", "triangles", "radii", "heights", "spacing", "materials",
                        "triangle_materials"});
  }
  const std::string_view type = object.at("type").choice({"sphere", "box", "capsule", "cylinder", "cone", "ellipsoid",
                                                          "plane", "hull", "mesh", "height_field", "compound"});
  if (type == "sphere") {
    object.expect_keys({"type", "radius"});
    return Sphere{object.at("radius").positive()};
  }
  if (type == "box") {
    object.expect_keys({"type", "half_extents"});
    return Box{object.at("half_extents").positive_vector()};
  }
  if (type == "capsule") {
    object.expect_keys({"type", "radius", "half_height"});
    return Capsule{object.at("radius").positive(), object.at("half_height").not_negative()};
  }
  if (type == "cylinder" || type == "cone") {
    object.expect_keys({"type", "radius", "half_height"});
    const float radius = object.at("radius").positive();
    const float half_height = object.at("half_height").positive();
    return type == "cone" ? SceneShape(Cone{radius, half_height}) : Cylinder{radius, half_height};
  }
  if (type == "ellipsoid") {
    object.expect_keys({"type", "radii"});
    return Ellipsoid{object.at("radii").positive_vector()};
  }
  if (type == "plane") return read_plane(object);
  if (type == "hull") return geometry_.hull(object);
  if (type == "mesh") return geometry_.mesh(object);
  if (type == "height_field") return geometry_.height_field(object);
  return read_compound(object);
}

Compound ShapeReader::read_compound(const JsonValue& object) {
  object.expect_keys({"type", "children"});
  Compound compound;
  for (const JsonValue item : object.at("children").expect(JsonKind::Array)) {
    static const auto keys =
        keys_of<Material>({"shape", "position", "orientation", "category", "mask", "group", "sensor"});
    item.expect_keys(keys);
    Compound::Child child{.shape = use(item.at("shape"))};
    if (const auto position = item.find("position")) child.position = position->vector();
    if (const auto orientation = item.find("orientation")) child.orientation = orientation->rotation();
    read_child_properties(item, child, materials_);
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
  scene.places.shape_files = geometry_.files();
  scene.shapes.reserve(slots_.size());
  scene.places.shapes.reserve(slots_.size());
  Ordering ordering{.scene = scene, .ids = std::vector<ShapeId>(slots_.size())};
  for (std::uint32_t index = 0; index < slots_.size(); ++index) move_in_order(index, ordering);
  return std::move(ordering.ids);
}

}  // namespace scree::tools
