#include "output/platform.hpp"

#include <fcntl.h>
#include <io.h>
#include <windows.h>
// These need what windows.h declares.
#include <psapi.h>
#include <shlwapi.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <random>
#include <string>
#include <tuple>

#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {

namespace fs = std::filesystem;

namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE handle_of(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

std::error_code last_system_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

/// The C runtime's own calls never let a file be renamed or removed while it is open.
std::FILE* open_shared(const fs::path& path, DWORD disposition, DWORD flags) {
  HANDLE file =
      CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, share_all, nullptr, disposition, flags, nullptr);
  if (file != INVALID_HANDLE_VALUE) return _fdopen(_open_osfhandle(reinterpret_cast<intptr_t>(file), _O_RDWR), "r+b");
  const std::error_condition cause = last_system_error().default_error_condition();
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
  return nullptr;
}

std::optional<std::tuple<DWORD, DWORD, DWORD>> identity_of(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileType(file) != FILE_TYPE_DISK || GetFileInformationByHandle(file, &facts) == 0) return std::nullopt;
  return std::tuple(facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow);
}

}  // namespace

void prepare_program() {
  for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  std::setvbuf(stderr, nullptr, _IONBF, 0);  // It would be buffered on its way to a file.
  // The console outlives us, and so would its code page.
  static const UINT found = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8) != 0) std::atexit([] { SetConsoleOutputCP(found); });
}

fs::path program_beside(const char* /*own_name*/, const char* name) {
  std::wstring self(UNICODE_STRING_MAX_CHARS, L'\0');
  self.resize(GetModuleFileNameW(nullptr, self.data(), static_cast<DWORD>(self.size())));
  return fs::path(self).replace_filename(name).replace_extension("exe");
}

// No call replaces a process, so this one waits for the other. Its command line goes on with the user's own quoting.
std::error_code hand_over(const fs::path& program, char** /*arguments*/) {
  std::wstring line = PathGetArgsW(GetCommandLineW());
  line.erase(0, line.find_first_not_of(L" \t"));
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = handle_of(stdin),
                     .hStdOutput = handle_of(stdout),
                     .hStdError = handle_of(stderr)};
  PROCESS_INFORMATION child{};
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &child) == 0)
    return last_system_error();
  SetConsoleCtrlHandler(nullptr, TRUE);  // Ctrl-C reaches both, and is the other's to answer.
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD status = EXIT_FAILURE;
  GetExitCodeProcess(child.hProcess, &status);
  std::exit(static_cast<int>(status));
}

std::size_t terminal_width() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(handle_of(stderr), &screen) == 0) return 0;
  return static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

std::uint64_t peak_memory() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize;
}

bool is_same_name(const fs::path& a, const fs::path& b) {
  return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, /*bIgnoreCase=*/TRUE) == CSTR_EQUAL;
}

bool is_open_as(const fs::path& path, std::FILE* stream) {
  const auto opened = identity_of(handle_of(stream));
  if (!opened || files::is_device(path)) return false;  // Looking at a pipe would use up its one connection.
  HANDLE named = CreateFileW(path.c_str(), 0, share_all, nullptr, OPEN_EXISTING, 0, nullptr);
  if (named == INVALID_HANDLE_VALUE) return false;
  const bool is_same = identity_of(named) == opened;
  CloseHandle(named);
  return is_same;
}

std::FILE* duplicate_stream(std::FILE* stream) {
  const int descriptor = _dup(_fileno(stream));
  return descriptor < 0 || _setmode(descriptor, _O_BINARY) < 0 ? nullptr : _fdopen(descriptor, "wb");
}

std::FILE* open_movable(const fs::path& path) { return open_shared(path, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL); }

std::FILE* open_scratch(const fs::path& folder) {
  return open_shared(folder / (".scree-spool-" + std::to_string(std::random_device()())), CREATE_NEW,
                     FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE);
}

}  // namespace scree::tools
