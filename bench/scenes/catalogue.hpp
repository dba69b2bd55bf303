// The built-in scenes, by name.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

struct BuiltIn {
  std::string_view name;
  std::string_view group;  ///< "standard", "shapes", "features" or "cliffs"
  std::string_view description;
  std::size_t bodies = 0;                ///< dynamic ones, at the standard size
  Workload (*make)(std::size_t bodies);  ///< with about that many dynamic bodies
  std::string_view counterpart;          ///< for a cliff, the plain scene whose cost it should have

  [[nodiscard]] Workload standard() const { return make(bodies); }
};

std::span<const BuiltIn> built_ins();

/// Null if there is none of that name.
const BuiltIn* find_built_in(std::string_view name);

/// Replaces the name of a group by its scenes, each after its counterpart, and drops repeated names.
std::vector<std::string> expand_groups(std::span<const std::string> names);

/// The end of a message about a name that is not in the catalogue.
std::string suggest_built_in(std::string_view name);

/// A line for each scene, for a help text.
std::string catalogue_text();

}  // namespace scree::tools::bench
