#include "state/checkpoint/replace_file.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <string>
#include <system_error>
#include <thread>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#elif __has_include(<unistd.h>)
#define SCREE_POSIX
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace scree::files {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int cause, const std::string& detail = "") {
  throw std::system_error(cause, std::generic_category(),
                          path.string() + ": cannot be written" + (detail.empty() ? "" : ": ") + detail);
}

#ifdef _WIN32
/// Only the wide calls reach every name, whatever the host program's code page. MSVCRT's modes have no "x".
std::FILE* open_stream(const fs::path& path, std::string_view mode) {
  const int flags = mode == "r+b" ? _O_RDWR : _O_WRONLY | _O_CREAT | (mode == "wbx" ? _O_EXCL : _O_TRUNC);
  const int descriptor = _wopen(path.c_str(), flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}
#else
std::FILE* open_stream(const fs::path& path, const char* mode) { return std::fopen(path.c_str(), mode); }
#endif

fs::path folder_of(const fs::path& file) { return file.parent_path() / "."; }

int descriptor_at(const fs::path& path) {
  const std::string name = path.filename().string();
  int number = -1;
  std::error_code ignored;
  const bool is_number =
      std::from_chars(name.data(), name.data() + name.size(), number).ptr == name.data() + name.size();
  return is_number && number >= 0 && fs::equivalent(folder_of(path), "/dev/fd", ignored) ? number : -1;
}

/// Throws if the system would refuse a rename over a file that is there, or if its owner has protected it.
void check_rename([[maybe_unused]] const fs::path& path, [[maybe_unused]] const fs::path& target) {
#ifdef _WIN32
  constexpr int writing = 2;
  if (_waccess(target.c_str(), writing) != 0) fail(path, EACCES, "it is read-only");
  std::FILE* file = open_stream(target, "r+b");
  if (const int error = errno; file == nullptr) fail(path, error, "another program may have it open");
  std::fclose(file);
#elif defined(SCREE_POSIX)
  struct stat file {};
  struct stat folder {};
  if (access(target.c_str(), W_OK) != 0 || stat(target.c_str(), &file) != 0 ||
      stat(folder_of(target).c_str(), &folder) != 0)
    fail(path, errno);
  const uid_t user = geteuid();
  if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.st_uid && user != folder.st_uid)
    fail(path, EPERM, "in its directory only a file's owner may replace it");
#endif
#ifdef STATX_ATTR_MOUNT_ROOT
  struct statx details {};
  if (statx(AT_FDCWD, target.c_str(), 0, 0, &details) != 0) return;
  if ((details.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0)
    fail(path, EBUSY, "a file that is mounted by itself cannot be replaced, so mount its directory instead");
  if ((details.stx_attributes & STATX_ATTR_APPEND) != 0) fail(path, EPERM, "it may only be appended to");
#endif
}

/// Not every user may give a file away, and not every file system has modes, so neither is an error.
void copy_access(const fs::path& target, const fs::path& partial, fs::perms added) {
  std::error_code ignored;
  const fs::file_status earlier = fs::status(target, ignored);
  if (!fs::exists(earlier)) return;
  fs::permissions(partial, (earlier.permissions() & fs::perms::all) | added, ignored);
#ifdef SCREE_POSIX
  struct stat file {};
  if (stat(target.c_str(), &file) != 0 || chown(partial.c_str(), file.st_uid, file.st_gid) == 0) return;
  [[maybe_unused]] const int status = chown(partial.c_str(), static_cast<uid_t>(-1), file.st_gid);
#endif
}

/// A rename survives a power cut only once its directory is on the disk. Not every file system can say so.
void sync_folder_of([[maybe_unused]] const fs::path& file) {
#ifdef SCREE_POSIX
  const int folder = open(folder_of(file).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
#endif
}

}  // namespace

fs::path target_of(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path target = path;
  std::error_code ignored;
  for (int links = 0; descriptor_at(target) < 0 && fs::is_symlink(target, ignored); ++links) {
    if (links == most_links) fail(path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

int descriptor_named(const fs::path& path) { return descriptor_at(target_of(path)); }

bool is_device(const fs::path& path) {
#ifdef _WIN32
  // GCC's `absolute` would drop one of the leading backslashes.
  std::array<wchar_t, _MAX_PATH> full{};
  return _wfullpath(full.data(), path.c_str(), full.size()) != nullptr &&
         std::wstring_view(full.data()).starts_with(LR"(\\.\)");
#else
  std::error_code ignored;
  return fs::is_other(path, ignored);
#endif
}

bool is_replaceable(const fs::path& path) { return !is_device(path) && descriptor_named(path) < 0; }

std::FILE* open_in_place(const fs::path& path) {
#ifdef SCREE_POSIX
  if (const int descriptor = descriptor_named(path); descriptor >= 0) {
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail(path, EBADF, "it is not open for writing");
    if (std::FILE* file = fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "wb")) return file;
    fail(path, errno);
  }
#endif
  std::FILE* file = open_stream(path, "wb");
  if (file == nullptr) fail(path, errno);
  return file;
}

fs::path partial_path(const fs::path& path, std::uint32_t random) {
  return target_of(path).parent_path() / (".scree-" + std::to_string(random) + ".partial");
}

void create_partial(const fs::path& path, const fs::path& partial) {
  const fs::path target = target_of(path);
  std::error_code cause;
  const fs::file_status earlier = fs::status(target, cause);
  if (fs::is_directory(earlier)) fail(path, EISDIR);
  if (earlier.type() == fs::file_type::none) fail(path, cause.default_error_condition().value());
  if (!target.has_filename()) fail(path, ENOENT, "it has no file name");
#ifdef _WIN32
  // Asked about such a name, Windows says only that there is no file.
  const std::wstring name = target.filename();
  if (name.size() > 255) fail(path, ENAMETOOLONG);
  if (name.find_first_of(L"<>:\"|?*") != name.npos) fail(path, EINVAL, "a name cannot hold any of < > : \" | ? *");
#endif
  if (fs::exists(earlier)) check_rename(path, target);

  std::FILE* file = open_stream(partial, "wbx");
  if (const int error = errno; file == nullptr)
    fail(path, error, error == ENOENT ? "its directory does not exist" : "");
  std::fclose(file);
  // Before any data goes in, so that a private file is never readable by others.
  copy_access(target, partial, fs::perms::owner_read | fs::perms::owner_write);
}

std::FILE* open_partial(const fs::path& partial) { return open_stream(partial, "r+b"); }

bool seek(std::FILE* file, std::uint64_t offset) {
#ifdef _WIN32
  return _fseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
#else
  return std::fseek(file, static_cast<long>(offset), SEEK_SET) == 0;
#endif
}

// Standard C++ cannot ask for data to reach the disk. Without a system call for it, a power cut may lose the file.
bool flush_to_disk(std::FILE* file) {
  if (std::fflush(file) != 0) return false;
#ifdef _WIN32
  return _commit(_fileno(file)) == 0;
#elif defined(SCREE_POSIX)
  return fsync(fileno(file)) == 0 || errno == EINVAL;
#else
  return true;
#endif
}

void replace(const fs::path& path, const fs::path& partial) {
  const fs::path target = target_of(path);
  copy_access(target, partial, fs::perms::none);
  std::error_code cause;
  fs::rename(partial, target, cause);
#ifdef _WIN32
  // A file that is open cannot be replaced, and virus scanners and indexers open each new one for a moment.
  for (int tries = 0; cause && tries < 40; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    fs::rename(partial, target, cause);
  }
#endif
  if (cause)
    throw std::system_error(cause,
                            path.string() + ": cannot be replaced, so the new file is left as " + partial.string());
  sync_folder_of(target);
}

}  // namespace scree::files
