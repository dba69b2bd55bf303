// Bodies from the rows of a CSV file or a LAMMPS dump.
#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "input/json_value.hpp"
#include "input/sheet.hpp"
#include "scene/material_reader.hpp"
#include "scene/shape_reader.hpp"

namespace scree::tools {

/// An item of "tables".
struct BodyTable {
  std::string place;
  std::filesystem::path path;
  SheetOptions options;
  BodyDefinition body;  ///< what a row leaves out
  bool has_shape = false;
  bool updates = false;  ///< its rows give new states to the bodies with their ids, and add none
  std::optional<std::array<double, 2>> ids;
};

/// Reads the keys that are not a body's.
BodyTable read_table_keys(const JsonValue& object, const std::filesystem::path& directory);

/// Appends a body for each row, of which there may be `most`, or updates the scene's. An `Error` starts with the
/// table's place and file.
void apply_table(const BodyTable& table, std::uint64_t most, const ShapesByName& shapes,
                 const MaterialReader& materials, Scene& scene);

}  // namespace scree::tools
