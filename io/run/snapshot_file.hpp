// The file of --save: the library's checkpoint, with the rest of an `OpenScene` as its attachment.
// docs/resuming.md defines that.
#pragma once

#include <filesystem>

#include "output/output_file.hpp"
#include "run/open_scene.hpp"

namespace scree::tools {

/// Whether the file starts as a checkpoint does. One that is named *.snap counts too, so that damage to its first
/// bytes is reported as that.
bool is_snapshot(const std::filesystem::path& path);

/// Also opens a checkpoint that another program saved, with a warning. Throws `Error`, naming the file.
OpenScene open_snapshot(const std::filesystem::path& path, const Execution& execution);

/// The attachment, and the scene that it makes with its world.
std::string record_of_run(const OpenScene& scene);
OpenScene resume_run(World world, std::string_view record);

/// The caller commits the file.
void write_snapshot(OutputFile& file, const OpenScene& scene);

/// Replaces the file atomically, as `save_checkpoint` does. It leaves the process's signals alone.
void save_scene(const std::filesystem::path& path, const OpenScene& scene);

}  // namespace scree::tools
