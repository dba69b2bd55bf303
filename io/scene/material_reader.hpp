// Gathers a file's named materials. A name may be used before it is defined, so coefficients come only with `complete`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "input/json_value.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

class MaterialReader {
 public:
  /// Takes a member of "materials".
  void define(const JsonValue& member);
  /// Takes an item of "material_pairs".
  void add_pair(const JsonValue& object);
  /// Takes a name. Of the result only the id is known, and `complete` supplies each coefficient not set meanwhile.
  Material use(const JsonValue& name);

  /// Checks that every name is defined, and gives the scene its pairs and the materials of its bodies and shapes.
  void apply_to(Scene& scene) const;
  /// After `apply_to`.
  void complete(Material& material) const;
  [[nodiscard]] bool has(std::string_view name) const { return ids_.contains(name); }
  /// After `apply_to`. Throws `Error`, with no place, for a name that is not defined.
  [[nodiscard]] Material named(std::string_view name) const;

 private:
  struct Entry {
    std::string name;
    std::string first_use;
    std::optional<Material> material;
  };

  std::uint32_t id_of(std::string_view name, const JsonValue& where);
  void check_names_are_defined() const;
  [[nodiscard]] std::string complaint_about(std::string_view name) const;

  std::vector<Entry> entries_{{.material = Material{}}};  ///< by id; 0 stands for all that have no name
  std::map<std::string, std::uint32_t, std::less<>> ids_;
  std::vector<MaterialPair> pairs_;
  std::map<std::array<std::uint32_t, 2>, std::size_t> pair_positions_;
};

}  // namespace scree::tools
