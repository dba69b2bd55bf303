// What the fuzzer does with an input, for each parser that we wrote. Any outcome but a result or an `Error` is a fault.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scree::fuzz {

struct Target {
  std::string_view name;
  /// Throws `Error` if the input is refused. What it accepts is also put in a world, and stepped.
  void (*run)(std::string_view input);
  /// Good inputs, to start from.
  std::vector<std::string> (*seeds)();
};

std::span<const Target> targets();

/// The contents of each file in a folder of the source tree that has one of the extensions, by name.
std::vector<std::string> files_in(const std::filesystem::path& folder, std::string_view extensions);

void run_gltf(std::string_view input);
void run_mesh(std::string_view input);
void run_scene(std::string_view input);
void run_table(std::string_view input);
void run_checkpoint(std::string_view input);
void run_packet(std::string_view input);
std::vector<std::string> gltf_seeds();
std::vector<std::string> mesh_seeds();
std::vector<std::string> scene_seeds();
std::vector<std::string> table_seeds();
std::vector<std::string> checkpoint_seeds();
std::vector<std::string> packet_seeds();

}  // namespace scree::fuzz
