#include "output/output_directory.hpp"

#include <fstream>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include "output/output_file.hpp"
#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {

namespace fs = std::filesystem;

namespace {

void put_in_place(const fs::path& waiting, const fs::path& path) {
  // Replacing waits for the disk, which would be slow for each of thousands of new files.
  if (fs::exists(fs::symlink_status(path))) return files::replace(path, waiting);
  std::error_code cause;
  fs::rename(waiting, path, cause);
  if (cause) throw std::system_error(cause, path.string() + ": writing failed");
}

}  // namespace

OutputDirectory::OutputDirectory(fs::path path) : path_(std::move(path)) {
  if (path_ == "-") refuse_output(path_, "a directory cannot go to standard output");
  std::error_code error;
  if (files::is_device(path_) || (fs::exists(path_, error) && !fs::is_directory(path_, error)))
    refuse_output(path_, "it is not a directory");
  is_new_ = fs::create_directories(path_, error);
  if (error) refuse_output(path_, error.message());

  const StopSignalsHeld held;
  do {
    hidden_.path = path_ / (".scree-" + std::to_string(std::random_device()()));
  } while (!fs::create_directory(hidden_.path, error) && !error);
  if (error) refuse_output(path_, error.message());
  fs::permissions(hidden_.path, fs::perms::owner_all, error);  // A file in it may be about to replace a private one.
  remove_on_signal(hidden_);
}

OutputDirectory::~OutputDirectory() {
  waiting_.reset();
  hidden_.remove();
  forget(hidden_);
  std::error_code is_not_empty;
  if (is_new_) fs::remove(path_, is_not_empty);
}

void OutputDirectory::add(const std::string& name, const std::function<void(std::ostream&)>& write) {
  if (!waiting_) waiting_.emplace(path_ / name);
  const StopSignalsHeld held;  // Windows cannot remove a file that a stream has open.
  const std::string number = std::to_string(hidden_.numbered++);
  std::ofstream file(hidden_.path / number, std::ios::binary);
  write(file);
  file.close();
  if (!file) fail_writing(path_ / name);
  waiting_->append(number + ' ' + name + '\n');
}

void OutputDirectory::finish() {
  if (waiting_) waiting_->flush();
}

void OutputDirectory::commit() {
  std::optional<Spool> list = std::exchange(waiting_, std::nullopt);
  if (!list) return;
  std::string lines;
  list->read_blocks([&](std::string_view block) {
    lines += block;
    std::istringstream whole(lines.substr(0, lines.rfind('\n') + 1));
    lines.erase(0, lines.rfind('\n') + 1);
    for (std::string number, name; std::getline(whole, number, ' ') && std::getline(whole, name);)
      put_in_place(hidden_.path / number, path_ / name);
  });
}

}  // namespace scree::tools
