#include "output/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "scree/error.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;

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
    if (links == most_links) refuse_output(path, std::generic_category().message(ELOOP));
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

/// A rename survives a power cut only once its directory is on the disk. Not every file system can say so.
void sync_directory_of(const fs::path& file) {
  const int directory = open((file.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  fsync(directory);
  close(directory);
}

}  // namespace

void refuse_output(const fs::path& path, const std::string& cause) {
  throw Error(path.string() + ": cannot be written: " + cause);
}

void fail_writing(const fs::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), path.string() + ": writing failed");
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  is_standard_output_ = path_ == "-" || is_open_as(path_, STDOUT_FILENO);
  if (is_standard_output_ || is_open_as(path_, STDERR_FILENO)) {
    // Opening it again by name would truncate a file that the shell is appending to.
    stream_ = fdopen(dup(is_standard_output_ ? STDOUT_FILENO : STDERR_FILENO), "wb");
  } else if (fs::is_directory(path_, ignored)) {
    refuse_output(path_, "it is a directory");
  } else if (fs::is_other(path_, ignored)) {
    stream_ = std::fopen(path_.c_str(), "wb");
  } else {
    open_temporary();
  }
  if (stream_ == nullptr) refuse_output(path_, last_cause());
}

void OutputFile::open_temporary() {
  target_ = follow_links(path_);
  if (!target_.has_filename()) refuse_output(path_, "it has no file name");
  struct stat earlier {};
  const bool exists = stat(target_.c_str(), &earlier) == 0;
  if (exists ? access(target_.c_str(), W_OK) != 0 : errno != ENOENT) refuse_output(path_, last_cause());

  const std::string stem = (target_.parent_path() / ".scree-").string() + std::to_string(getpid()) + "-";
  for (int attempt = 0; stream_ == nullptr; ++attempt) {
    temporary_path_ = stem + std::to_string(attempt) + ".tmp";
    const StopSignalsHeld held;
    stream_ = std::fopen(temporary_path_.c_str(), "wbx");
    if (stream_ != nullptr) {
      temporary_.path = temporary_path_.c_str();
      remove_on_signal(temporary_);
    } else if (errno != EEXIST) {
      refuse_output(path_, errno == ENOENT ? "its directory does not exist" : last_cause());
    }
  }
  if (exists) fchmod(fileno(stream_), earlier.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code ignored;
  if (published_size_) fs::resize_file(target_, *published_size_, ignored);
  if (temporary_path_.empty()) return;
  temporary_.remove();
  forget(temporary_);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail_writing(path_);
}

void OutputFile::flush() {
  if (std::fflush(stream_) != 0) fail_writing(path_);
  if (replaces_a_file() && fsync(fileno(stream_)) != 0 && errno != EINVAL) fail_writing(path_);
}

void OutputFile::rename_temporary() {
  if (temporary_path_.empty()) return;
  if (std::rename(temporary_path_.c_str(), target_.c_str()) != 0) fail_writing(path_);
  forget(temporary_);
  temporary_path_.clear();
  sync_directory_of(target_);
}

void OutputFile::publish() {
  if (!replaces_a_file()) return;
  flush();
  rename_temporary();
  published_size_ = ftello(stream_);
}

void OutputFile::finish() {
  if (stream_ == nullptr) return;
  flush();
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_writing(path_);
}

void OutputFile::commit() {
  finish();
  rename_temporary();
  published_size_.reset();
}

void check_distinct(const std::vector<FileRole>& inputs, const std::vector<FileRole>& outputs) {
  std::vector<FileRole> taken = inputs;
  for (const FileRole& output : outputs) {
    if (output.path.empty() || output.path == "-") continue;
    for (const FileRole& other : taken) {
      if (!other.path.empty() && same_file(output.path, other.path)) {
        throw Error(output.role + " " + output.path.string() + ": would overwrite " + other.role);
      }
    }
    taken.push_back(output);
  }
}

}  // namespace scree::tools
