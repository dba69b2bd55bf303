#include "cli/view_command.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace scree::tools {

void hand_over_if_view(int count, char** arguments) {
  if (count < 2 || std::string_view(arguments[1]) != "view") return;
  // Without /proc, a program that was found on the PATH leaves its neighbour to be found there too.
  std::error_code no_proc;
  std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", no_proc);
  if (no_proc) self = arguments[0];
  std::string viewer = self.replace_filename("scree-view").string();

  std::vector<char*> passed(arguments + 1, arguments + count + 1);
  passed.front() = viewer.data();
  execvp(viewer.c_str(), passed.data());
  if (errno != ENOENT) throw std::system_error(errno, std::generic_category(), "cannot start " + viewer);
  throw std::runtime_error("the viewer was not built: there is no " + viewer +
                           "\nIt needs GLFW, libepoxy, stb and Dear ImGui. In Scree's source folder, run:\n"
                           "  tools/setup --viewer && cmake -B build -DSCREE_BUILD_VIEWER=ON && cmake --build build");
}

}  // namespace scree::tools
