#include "output/output_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include "output/platform.hpp"
#include "scree/error.hpp"
#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || is_same_name(resolved(a), resolved(b));
}

}  // namespace

void refuse_output(const fs::path& path, const std::string& cause) {
  throw Error(path.string() + ": cannot be written: " + cause, ErrorCode::InputOutput);
}

void fail_writing(const fs::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), path.string() + ": writing failed");
}

OutputFile::OutputFile(fs::path path) try : path_(std::move(path)) {
  is_standard_output_ = path_ == "-" || is_open_as(path_, stdout);
  if (is_standard_output_ || is_open_as(path_, stderr)) {
    // Opening it again by name would truncate a file that the shell is appending to.
    stream_ = duplicate_stream(is_standard_output_ ? stdout : stderr);
  } else if (files::is_replaceable(path_)) {
    stream_ = open_movable(partial_.emplace(path_).path());
  } else {
    stream_ = files::open_in_place(path_);
  }
  if (stream_ == nullptr) refuse_output(path_, std::generic_category().message(errno));
} catch (const std::system_error& error) {
  throw Error(error.what(), ErrorCode::InputOutput);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code ignored;
  if (published_size_) fs::resize_file(path_, *published_size_, ignored);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail_writing(path_);
  size_ += text.size();
}

void OutputFile::flush() {
  if (!(partial_ ? files::flush_to_disk(stream_) : std::fflush(stream_) == 0)) fail_writing(path_);
}

void OutputFile::publish() {
  if (!replaces_a_file()) return;
  flush();
  partial_->commit();
  published_size_ = size_;
}

void OutputFile::finish() {
  if (stream_ == nullptr) return;
  flush();
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_writing(path_);
}

void OutputFile::commit() {
  finish();
  if (partial_) partial_->commit();
  published_size_.reset();
}

fs::path resolved(const fs::path& path) try {
  return fs::weakly_canonical(fs::absolute(files::target_of(path)));
} catch (const std::system_error&) {
  return path;  // Opening it will give the cause.
}

void check_distinct(const std::vector<FileRole>& inputs, const std::vector<FileRole>& outputs) {
  std::vector<FileRole> taken = inputs;
  for (const FileRole& output : outputs) {
    if (output.path.empty() || output.path == "-" || files::is_device(output.path)) continue;  // not overwritten
    // A descriptor that the shell has not opened would soon be one of our own.
    if (std::error_code ignored;
        !fs::exists(output.path, ignored) && !ignored && files::descriptor_named(output.path) >= 0)
      refuse_output(output.path, "it is not open");
    for (const FileRole& other : taken) {
      if (!other.path.empty() && same_file(output.path, other.path)) {
        throw Error(output.role + " " + output.path.string() + ": would overwrite " + other.role);
      }
    }
    taken.push_back(output);
  }
}

}  // namespace scree::tools
