#pragma once

#include <filesystem>
#include <vector>

#include "scree/math.hpp"

namespace scree::tools {

/// The distinct vertices of an OBJ or STL file (text or binary), sorted, so that a solid gives the same list in every
/// format. Throws `Error` with the line or triangle and the cause. The message does not name the file.
std::vector<Vec3> read_vertices(const std::filesystem::path& path);

}  // namespace scree::tools
