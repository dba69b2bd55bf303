// Reads the items of "bodies", "tables", "fill" and "emitters", which share most of their keys.
#pragma once

#include "input/json_value.hpp"
#include "scene/population.hpp"
#include "scene/shape_reader.hpp"

namespace scree::tools {

/// Checks every key, and reads all but "name" and those of `read_equipment`.
BodyDefinition read_body(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials);

BodyTable read_table(const JsonValue& object, const std::filesystem::path& directory, ShapeReader& shapes,
                     MaterialReader& materials);
WrittenFill read_fill(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials);
WrittenEmitter read_emitter(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials);
Sink read_sink(const JsonValue& object);
WatchedRegion read_watched_region(const JsonValue& object);

/// Adds to a count, and fails at `where` if that passes the limit.
void count_kinds(std::uint64_t& count, std::span<const WrittenKind> more, const JsonValue& where);

}  // namespace scree::tools
