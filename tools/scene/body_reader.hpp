// Reads the items of "bodies" and "fill", which share most of their keys.
#pragma once

#include "input/json_value.hpp"
#include "scene/fill.hpp"
#include "scene/shape_reader.hpp"

namespace scree::tools {

/// Checks every key, and reads all but "name".
BodyDefinition read_body(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials);

Fill read_fill(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials);

}  // namespace scree::tools
