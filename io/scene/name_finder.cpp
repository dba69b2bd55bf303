#include "scene/name_finder.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "output/text.hpp"
#include "scene/limits.hpp"

namespace scree::tools {

Reference read_reference(const JsonValue& value, const char* wanted) {
  if (value.is(JsonKind::String)) return std::string(value.string());
  if (!value.is(JsonKind::Number)) value.fail_expecting(wanted);
  return value.whole(0, limits::bodies);
}

NameFinder::NameFinder(std::string noun, const char* numbering, std::size_t count, std::span<const std::string> names,
                       const std::function<std::string(std::size_t)>& place_of)
    : noun_(std::move(noun)), numbering_(numbering), count_(count), names_(names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) sorted_.push_back(i);
  }
  std::sort(sorted_.begin(), sorted_.end(),
            [&](std::size_t a, std::size_t b) { return std::tie(names[a], a) < std::tie(names[b], b); });
  const auto twin = std::adjacent_find(sorted_.begin(), sorted_.end(),
                                       [&](std::size_t a, std::size_t b) { return names[a] == names[b]; });
  if (twin != sorted_.end())
    throw Error(place_of(twin[1]) + ".name: " + in_quotes(names[*twin]) + " is already used by " + place_of(*twin));
}

NameFinder NameFinder::of_bodies(const Scene& scene) {
  return {"body", "with ids from 0", scene.bodies.size(), scene.names.bodies,
          [&](std::size_t body) { return scene.places.of_body(body); }};
}

NameFinder NameFinder::of_joints(const Scene& scene) {
  return {"joint", "counted from 0", scene.joints.size(), scene.names.joints,
          [](std::size_t joint) { return "joints[" + number_text(joint) + "]"; }};
}

std::optional<std::size_t> NameFinder::find_name(const std::string& name) const {
  const auto found =
      std::partition_point(sorted_.begin(), sorted_.end(), [&](std::size_t i) { return names_[i] < name; });
  return found != sorted_.end() && names_[*found] == name ? std::optional(*found) : std::nullopt;
}

std::size_t NameFinder::find(const Reference& reference, const std::string& place) const {
  if (const auto* number = std::get_if<std::uint64_t>(&reference)) {
    if (*number < count_) return *number;
    throw Error(place + ": there is no " + noun_ + " " + number_text(*number) + "; the scene has " +
                count_text(count_) + ", " + numbering_);
  }
  const auto& name = std::get<std::string>(reference);
  if (const std::optional<std::size_t> found = find_name(name)) return *found;
  std::vector<std::string_view> choices;
  choices.reserve(sorted_.size());
  for (const std::size_t i : sorted_) choices.push_back(names_[i]);
  throw Error(place + ": no " + noun_ + " is named " + in_quotes(name) + suggestion(name, choices));
}

bool has_bodies(const Scene& scene, std::span<const Reference> references) {
  if (references.empty()) return true;
  const std::set<std::string_view> names(scene.names.bodies.begin(), scene.names.bodies.end());
  return std::ranges::all_of(references, [&](const Reference& reference) {
    if (const auto* id = std::get_if<std::uint64_t>(&reference)) return *id < scene.bodies.size();
    const auto* name = std::get_if<std::string>(&reference);
    return name == nullptr || names.contains(*name);
  });
}

}  // namespace scree::tools
