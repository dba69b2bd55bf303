#include "cli/view_command.hpp"

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "output/platform.hpp"

namespace scree::tools {

void hand_over_if_view(int count, char** arguments) {
  if (count < 2 || std::string_view(arguments[1]) != "view") return;
  const std::filesystem::path viewer = program_beside(arguments[0], "scree-view");
  const std::error_code cause = hand_over(viewer, arguments);
  if (cause != std::errc::no_such_file_or_directory) throw std::system_error(cause, "cannot start " + viewer.string());
  throw std::runtime_error("the viewer was not built: there is no " + viewer.string() +
                           "\nIt needs GLFW, libepoxy, stb and Dear ImGui. In Scree's source folder, run:\n"
                           "  tools/setup --viewer && cmake -B build -DSCREE_BUILD_VIEWER=ON && cmake --build build");
}

}  // namespace scree::tools
