// Saving a world to a file that any machine, and every later release, can open. docs/checkpoint-format.md defines it.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scree/character.hpp"
#include "scree/contact_hook.hpp"
#include "scree/forces.hpp"
#include "scree/world.hpp"

namespace scree {

/// What is saved beside the world.
struct CheckpointExtras {
  std::span<const Character> characters;
  std::string_view attachment;  ///< any bytes of your own
};

/// What a file cannot hold. The first four mean what they do in `WorldSettings`.
struct ResumeOptions {
  int threads = 0;
  Isa isa = Isa::Auto;
  std::pmr::memory_resource* memory = nullptr;
  Executor* executor = nullptr;
  /// Needed if the world had a force field.
  ForceField field;
  /// Needed if it had custom shapes. It is given the handle that `add_shape` returned for one.
  std::function<CustomConvex(ShapeId)> custom_shape;
  /// Needed if it had a contact hook.
  ContactHook contact_hook;
};

/// A world with the handles of the one that was saved. Within one release it continues bit for bit.
struct Checkpoint {
  World world;
  std::vector<Character> characters;
  std::string attachment;
};

/// Replaces the file atomically, once the new one is wholly on the disk. Throws `std::system_error` if it cannot, and
/// the old file is then intact. It only reads the world.
SCREE_API void save_checkpoint(const std::filesystem::path& path, const World& world,
                               const CheckpointExtras& extras = {});
/// Throws `Error`, naming the file, if it is missing, damaged or from a newer release.
[[nodiscard]] SCREE_API Checkpoint load_checkpoint(const std::filesystem::path& path,
                                                   const ResumeOptions& options = {});

/// The same on binary streams. Writing throws `std::system_error` if the stream fails.
SCREE_API void write_checkpoint(std::ostream& stream, const World& world, const CheckpointExtras& extras = {});
[[nodiscard]] SCREE_API Checkpoint read_checkpoint(std::istream& stream, const ResumeOptions& options = {});

/// Every checkpoint starts with these bytes.
inline constexpr std::string_view checkpoint_signature = "\x89SCREE\r\n";

}  // namespace scree
