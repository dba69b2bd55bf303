#include <csignal>
#include <cstdio>

#include "cli/command_line.hpp"

int main(int count, char** arguments) try {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is reported as a full disk is
  return scree::tools::run_program(count, arguments);
} catch (const std::exception&) {
  const auto [status, cause] = scree::tools::current_failure();
  std::fprintf(stderr, "scree: %s\n", cause.c_str());
  return status;
}
