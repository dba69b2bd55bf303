// Gathers a file's shapes. A name may be used before it is defined, so ids are provisional until `move_into`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/json_value.hpp"
#include "scene/geometry_reader.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

using ShapesByName = std::map<std::string, ShapeId, std::less<>>;

class ShapeReader {
 public:
  /// Files are looked for relative to `directory`.
  ShapeReader(std::filesystem::path directory, MaterialReader& materials)
      : geometry_(std::move(directory), materials), materials_(materials) {}

  /// Takes a member of "shapes".
  void define(const JsonValue& member);
  /// Takes the value of a "shape" key: a name, or a shape in place. Those that are written alike share an id.
  ShapeId use(const JsonValue& value);
  /// For a particle that has no "shape" key.
  ShapeId use_none();
  /// For bodies that have a "diameter" and no "shape".
  ShapeId use_sphere(const JsonValue& diameter);
  /// Moves the shapes into the scene, children first, and returns the final id for each provisional index.
  std::vector<ShapeId> move_into(Scene& scene);
  /// The members of "shapes", by the result of `move_into`.
  [[nodiscard]] ShapesByName by_name(std::span<const ShapeId> ids) const;

 private:
  struct Slot {
    std::optional<SceneShape> shape;
    std::string place;  ///< of its definition; until there is one, of its first use
    std::uint32_t parts = 0;
    std::uint32_t depth = 0;  ///< of the compounds in it, itself included
  };
  struct Ordering;

  std::uint32_t slot_named(std::string_view name, const JsonValue& where);
  SceneShape read(const JsonValue& object);
  Compound read_compound(const JsonValue& object);
  void check_names_are_defined() const;
  void move_in_order(std::uint32_t index, Ordering& ordering);

  GeometryReader geometry_;
  MaterialReader& materials_;
  std::vector<Slot> slots_;
  std::optional<ShapeId> none_;
  std::map<std::string, std::uint32_t, std::less<>> by_name_;
  std::unordered_map<std::string, std::uint32_t> by_fingerprint_;
  std::string fingerprint_;  ///< kept for its storage
};

}  // namespace scree::tools
