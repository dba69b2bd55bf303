#include "output/output_directory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>
#include <utility>

#include "output/output_file.hpp"
#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {

namespace fs = std::filesystem;

OutputDirectory::OutputDirectory(fs::path path) : path_(std::move(path)) {
  if (path_ == "-") refuse_output(path_, "a directory cannot go to standard output");
  std::error_code error;
  if (fs::exists(path_, error) && !fs::is_directory(path_, error)) refuse_output(path_, "it is not a directory");
  is_new_ = fs::create_directories(path_, error);
  if (error) refuse_output(path_, error.message());

  hidden_ = (path_ / ".scree-XXXXXX").string();
  const StopSignalsHeld held;
  if (mkdtemp(hidden_.data()) == nullptr) refuse_output(path_, std::generic_category().message(errno));
  temporary_.path = hidden_.c_str();
  temporary_.directory = open(hidden_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  remove_on_signal(temporary_);
}

OutputDirectory::~OutputDirectory() {
  waiting_.close();
  temporary_.remove();
  forget(temporary_);
  close(temporary_.directory);
  if (is_new_) rmdir(path_.c_str());  // if it is still empty
}

fs::path OutputDirectory::next_hidden_path() { return fs::path(hidden_) / std::to_string(temporary_.numbered++); }

std::fstream OutputDirectory::open_scratch() {
  const fs::path hidden = next_hidden_path();
  std::fstream scratch(hidden, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  if (!scratch) fail_writing(path_);
  unlink(hidden.c_str());
  return scratch;
}

void OutputDirectory::add(const std::string& name, const std::function<void(std::ostream&)>& write) {
  if (!waiting_.is_open()) waiting_ = open_scratch();
  const fs::path hidden = next_hidden_path();
  std::ofstream file(hidden, std::ios::binary);
  write(file);
  file.close();
  if (!file || !(waiting_ << hidden.filename().string() << ' ' << name << '\n')) fail_writing(path_ / name);
}

void OutputDirectory::finish() {
  if (waiting_.is_open() && !waiting_.flush()) fail_writing(path_);
}

void OutputDirectory::commit() {
  finish();
  std::fstream list = std::exchange(waiting_, {});
  list.seekg(0);
  for (std::string number, name; std::getline(list, number, ' ') && std::getline(list, name);) {
    const fs::path waiting = fs::path(hidden_) / number;
    // Replacing waits for the disk, which would be slow for each of thousands of new files.
    if (fs::exists(fs::symlink_status(path_ / name))) {
      files::replace(path_ / name, waiting);
    } else if (std::rename(waiting.c_str(), (path_ / name).c_str()) != 0) {
      fail_writing(path_ / name);
    }
  }
}

}  // namespace scree::tools
