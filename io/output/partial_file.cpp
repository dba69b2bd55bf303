#include "output/partial_file.hpp"

#include <random>
#include <system_error>
#include <utility>

#include "scree/error.hpp"
#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {

namespace fs = std::filesystem;

PartialFile::PartialFile(fs::path target, std::optional<std::uint32_t> random) try : target_(std::move(target)) {
  temporary_.path = path_for(target_, random ? *random : std::random_device()());
  const StopSignalsHeld held;
  files::create_partial(target_, path());
  remove_on_signal(temporary_);
} catch (const std::system_error& error) {
  throw Error(error.what(), ErrorCode::InputOutput);
}

PartialFile::~PartialFile() {
  if (!is_waiting_) return;
  temporary_.remove();
  forget(temporary_);
}

fs::path PartialFile::path_for(const fs::path& target, std::uint32_t random) {
  return files::partial_path(target, random);
}

void PartialFile::commit() {
  if (!std::exchange(is_waiting_, false)) return;
  const StopSignalsHeld held;
  forget(temporary_);
  files::replace(target_, path());
}

}  // namespace scree::tools
