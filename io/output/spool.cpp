#include "output/spool.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "output/platform.hpp"
#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {

Spool::Spool(std::filesystem::path target) : target_(std::move(target)) {
  const bool is_file = target_ != "-" && files::is_replaceable(target_);
  stream_.reset(
      open_scratch(is_file ? files::target_of(target_).parent_path() : std::filesystem::temp_directory_path()));
  if (stream_ == nullptr) fail();
}

void Spool::append(std::string_view bytes) {
  if (std::exchange(is_reading_, false) && !files::seek(stream_.get(), size_)) fail();
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail();
  size_ += bytes.size();
}

std::size_t Spool::append_item(std::string_view json) {
  if (items_ > 0) append(",");
  append(json);
  return items_++;
}

void Spool::flush() {
  if (!is_reading_ && std::fflush(stream_.get()) != 0) fail();
}

void Spool::read(std::uint64_t offset, std::span<std::byte> bytes) {
  flush();
  is_reading_ = true;
  if (!files::seek(stream_.get(), offset)) fail();
  errno = EIO;  // for a read that falls short without a cause
  if (!bytes.empty() && std::fread(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail();
}

void Spool::read_blocks(const std::function<void(std::string_view)>& take, std::uint64_t offset) {
  for (std::vector<std::byte> block; offset < size_; offset += block.size()) {
    block.resize(std::min<std::uint64_t>(size_ - offset, std::size_t{1} << 16));
    read(offset, block);
    take(bytes_of(std::span(block)));
  }
}

void Spool::copy_to(OutputFile& file) {
  read_blocks([&](std::string_view block) { file.write(block); });
}

void Spool::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), target_.string() + ": writing its temporary file failed");
}

}  // namespace scree::tools
