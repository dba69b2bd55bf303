#include "output/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "scree/error.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGABRT, SIGXCPU, SIGXFSZ};

// A signal handler can reach only globals, and may take no lock.
std::array<std::atomic<const char*>, 16> temporaries;

extern "C" void remove_temporaries_and_stop(int signal) {
  for (const auto& slot : temporaries) {
    if (const char* path = slot.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void swap_temporary(const char* from, const char* to) {
  for (auto& slot : temporaries) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

void remove_on_signal(const char* path) {
  swap_temporary(nullptr, path);
  for (const int signal : stop_signals) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_temporaries_and_stop) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

/// Makes a signal wait while a file exists that the handler does not know of yet.
class StopSignalsHeld {
 public:
  StopSignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : stop_signals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  StopSignalsHeld(const StopSignalsHeld&) = delete;
  StopSignalsHeld& operator=(const StopSignalsHeld&) = delete;
  ~StopSignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
  throw Error(path.string() + ": cannot be written: " + cause);
}

std::string last_cause() { return std::generic_category().message(errno); }

bool is_open_as(const fs::path& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
         named.st_ino == opened.st_ino;
}

/// Unlike `fs::canonical`, this also follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path target = path;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(target, ignored); ++links) {
    if (links == most_links) refuse(path, std::generic_category().message(ELOOP));
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::is_other(a, error)) return false;  // a device or a pipe is not overwritten
  if (fs::equivalent(a, b, error)) return true;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(follow_links(path)), error);
  };
  return resolved(a) == resolved(b) && !error;
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  is_standard_output_ = path_ == "-" || is_open_as(path_, STDOUT_FILENO);
  if (is_standard_output_ || is_open_as(path_, STDERR_FILENO)) {
    // Opening it again by name would truncate a file that the shell is appending to.
    stream_ = fdopen(dup(is_standard_output_ ? STDOUT_FILENO : STDERR_FILENO), "wb");
  } else if (fs::is_directory(path_, ignored)) {
    refuse(path_, "it is a directory");
  } else if (fs::is_other(path_, ignored)) {
    stream_ = std::fopen(path_.c_str(), "wb");
  } else {
    open_temporary();
  }
  if (stream_ == nullptr) refuse(path_, last_cause());
}

void OutputFile::open_temporary() {
  target_ = follow_links(path_);
  if (!target_.has_filename()) refuse(path_, "it has no file name");
  struct stat earlier {};
  const bool exists = stat(target_.c_str(), &earlier) == 0;
  if (exists ? access(target_.c_str(), W_OK) != 0 : errno != ENOENT) refuse(path_, last_cause());

  const std::string stem = (target_.parent_path() / ".scree-").string() + std::to_string(getpid()) + "-";
  for (int attempt = 0; stream_ == nullptr; ++attempt) {
    temporary_ = stem + std::to_string(attempt) + ".tmp";
    const StopSignalsHeld held;
    stream_ = std::fopen(temporary_.c_str(), "wbx");
    if (stream_ != nullptr) {
      remove_on_signal(temporary_.c_str());
    } else if (errno != EEXIST) {
      refuse(path_, errno == ENOENT ? "its directory does not exist" : last_cause());
    }
  }
  if (exists) fchmod(fileno(stream_), earlier.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  swap_temporary(temporary_.c_str(), nullptr);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void OutputFile::finish() {
  if (stream_ == nullptr) return;
  if (std::fflush(stream_) != 0) fail();
  if (!temporary_.empty() && fsync(fileno(stream_)) != 0 && errno != EINVAL) fail();
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  finish();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  swap_temporary(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void OutputFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), path_.string() + ": writing failed");
}

void check_distinct(const std::vector<FileRole>& inputs, const std::vector<FileRole>& outputs) {
  std::vector<FileRole> taken = inputs;
  for (const FileRole& output : outputs) {
    if (output.path.empty()) continue;
    for (const FileRole& other : taken) {
      if (!other.path.empty() && same_file(output.path, other.path)) {
        throw Error(output.role + " " + output.path.string() + ": would overwrite " + other.role);
      }
    }
    taken.push_back(output);
  }
}

}  // namespace scree::tools
