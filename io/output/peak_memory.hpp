#pragma once

#include <cstdint>

namespace scree::tools {

/// The most physical memory that this process has held, in bytes.
std::uint64_t peak_memory();

}  // namespace scree::tools
