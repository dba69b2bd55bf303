// The list of the outputs of `scree run`, from which its flags are made.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "run/run_output.hpp"

namespace scree::tools {

/// When an output gets `write_frame`, unless --every K makes it steps 0, K, 2K, ... and the last.
enum class Frames : std::uint8_t {
  None,  ///< not even with --every
  LastStep,
  EveryStep,  ///< and the starting state
};

/// What the world must record for an output.
struct Needs {
  bool contacts = false;
  bool body_events = false;
  bool tasks = false;
};

struct OutputKind {
  const char* flag;
  const char* value_name;
  const char* help;
  std::unique_ptr<RunOutput> (*open)(const std::filesystem::path& path);
  Frames frames = Frames::None;
  Needs needs;
  bool is_in_pieces = false;  ///< whether every process writes files of its own
};

std::span<const OutputKind> output_kinds();

}  // namespace scree::tools
