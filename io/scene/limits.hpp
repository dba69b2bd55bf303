// The limits of a scene file and of the flags that override it. docs/scene-files.md lists them.
#pragma once

#include <cstdint>

namespace scree::tools::limits {

inline constexpr std::uint64_t version = 1;
inline constexpr std::uint64_t steps = 1'000'000'000;
inline constexpr float least_dt = 1e-12F;
inline constexpr float most_dt = 1e9F;
inline constexpr std::uint64_t substeps = 1000;
inline constexpr float least_accuracy = 1e-6F;
inline constexpr float most_accuracy = 1;
inline constexpr std::uint64_t threads = 1024;
inline constexpr std::uint64_t bodies = 100'000'000;
inline constexpr std::uint64_t fills = 1000;  ///< and as many tables, emitters, sinks and regions
inline constexpr std::uint64_t changes = 100'000;
inline constexpr std::uint64_t emitted = 1'000'000'000'000'000;
inline constexpr std::uint64_t size_classes = 1000;
inline constexpr std::uint64_t size_ratio = 1'000'000;
/// Over all fills and emitters, with each size class as one.
inline constexpr std::uint64_t kinds = 1'000'000;
inline constexpr std::uint64_t mesh_materials = 256;
inline constexpr std::uint64_t compound_depth = 32;
/// Over all compounds, with nested ones written out: a few lines of ten children each would otherwise mean billions.
inline constexpr std::uint64_t compound_parts = 4'000'000;

}  // namespace scree::tools::limits
