// The command lines of scree and scree-mpi.
#pragma once

#include <optional>
#include <string>

#include "run/run.hpp"

namespace scree::tools {

/// Carries out scree's, and returns the exit status.
int run_program(int count, char** arguments);
/// Gives nothing if the user only asked for help or the version.
std::optional<RunOptions> read_mpi_command(int count, char** arguments, bool answers_help);

struct Failure {
  int status = 0;
  std::string cause;
};

/// What the exception that is being handled means to the user.
Failure current_failure();

}  // namespace scree::tools
