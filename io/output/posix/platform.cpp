#include "output/platform.hpp"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

namespace scree::tools {

namespace fs = std::filesystem;

void prepare_program() { std::signal(SIGXFSZ, SIG_IGN); }

fs::path program_beside(const char* own_name, const char* name) {
  // Without /proc, a program that was found on the PATH leaves its neighbour to be found there too.
  std::error_code no_proc;
  fs::path self = fs::read_symlink("/proc/self/exe", no_proc);
  if (no_proc) self = own_name;
  return self.replace_filename(name);
}

std::error_code hand_over(const fs::path& program, char** arguments) {
  std::string name = program.string();
  char* const command = std::exchange(arguments[1], name.data());
  execvp(name.c_str(), arguments + 1);
  arguments[1] = command;
  return {errno, std::generic_category()};
}

std::size_t terminal_width() {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (terminal != nullptr && std::string_view(terminal) == "dumb")) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::uint64_t peak_memory() {
  // On Linux, getrusage also counts what the parent held when it started us.
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
#ifdef __APPLE__
  constexpr std::uint64_t unit = 1;
#else
  constexpr std::uint64_t unit = 1024;
#endif
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * unit;
}

bool is_same_name(const fs::path& a, const fs::path& b) { return a == b; }

bool is_open_as(const fs::path& path, std::FILE* stream) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(fileno(stream), &opened) == 0 && named.st_dev == opened.st_dev &&
         named.st_ino == opened.st_ino;
}

std::FILE* duplicate_stream(std::FILE* stream) { return fdopen(dup(fileno(stream)), "wb"); }

std::FILE* open_movable(const fs::path& path) { return std::fopen(path.c_str(), "r+b"); }

std::FILE* open_scratch(const fs::path& folder) {
  std::string name = folder / ".scree-spool-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) return nullptr;
  unlink(name.c_str());
  return fdopen(descriptor, "w+b");
}

}  // namespace scree::tools
