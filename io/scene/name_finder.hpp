// Looks up the bodies and joints that a file refers to, by number or by name.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "input/json_value.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

/// Nothing, a number or a name.
using Reference = std::variant<std::monostate, std::uint64_t, std::string>;

/// `wanted` describes it, for the error.
Reference read_reference(const JsonValue& value, const char* wanted);

/// The scene must outlive it, and keep its names.
class NameFinder {
 public:
  /// These throw `Error` if two have the same name.
  static NameFinder of_bodies(const Scene& scene);
  static NameFinder of_joints(const Scene& scene);

  [[nodiscard]] std::optional<std::size_t> find_name(const std::string& name) const;
  /// Of a number or a name. If there is none such, the `Error` starts with `place`.
  [[nodiscard]] std::size_t find(const Reference& reference, const std::string& place) const;

 private:
  NameFinder(std::string noun, const char* numbering, std::size_t count, std::span<const std::string> names,
             const std::function<std::string(std::size_t)>& place_of);

  std::string noun_;
  const char* numbering_;
  std::size_t count_;
  std::span<const std::string> names_;
  std::vector<std::size_t> sorted_;  ///< the positions of the names that are not empty, in alphabetical order
};

/// Whether the scene already has every body that is referred to.
bool has_bodies(const Scene& scene, std::span<const Reference> references);

}  // namespace scree::tools
