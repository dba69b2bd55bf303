#include <cstdio>

#include "cli/command_line.hpp"
#include "output/platform.hpp"

int main(int count, char** arguments) try {
  scree::tools::prepare_program();
  return scree::tools::run_program(count, arguments);
} catch (const std::exception&) {
  const auto [status, cause] = scree::tools::current_failure();
  std::fprintf(stderr, "scree: %s\n", cause.c_str());
  return status;
}
