// The numbers that glTF 2.0 gives to things, and the limits of what is read. docs/gltf.md lists the limits.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace scree::tools::gltf {

static_assert(std::endian::native == std::endian::little, "glTF's numbers are copied as they lie in memory");

inline constexpr std::string_view physics_extension = "KHR_physics_rigid_bodies";
inline constexpr std::string_view shapes_extension = "KHR_implicit_shapes";

/// A .glb is a header and up to two chunks, each with a header of its own.
struct GlbHeader {
  std::uint32_t magic = 0x46546C67;  ///< "glTF"
  std::uint32_t version = 2;
  std::uint32_t length = 0;
};

struct ChunkHeader {
  static constexpr std::uint32_t json = 0x4E4F534A;
  static constexpr std::uint32_t binary = 0x004E4942;

  std::uint32_t length = 0;
  std::uint32_t type = 0;
};

inline constexpr std::uint64_t most_file_bytes = 0xFFFFFFFF;
/// Over all colliders, with each scaled copy of a mesh counted: a short file could otherwise ask for billions.
inline constexpr std::uint64_t most_mesh_elements = 100'000'000;
/// Of materials that differ, of filters that differ, and of collision systems. The first two are compared in pairs.
inline constexpr std::uint64_t most_kinds = 1000;
inline constexpr std::uint64_t most_disabled_pairs = 4'000'000;
/// Those farther from a drive add nothing to its mass, or the work would grow as the square of a mechanism's size.
inline constexpr std::size_t most_joints_of_a_drive = 64;
/// m: no vertex or node may be farther out.
inline constexpr double farthest = 1e12;

}  // namespace scree::tools::gltf
