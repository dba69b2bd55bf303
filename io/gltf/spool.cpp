#include "gltf/spool.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

namespace scree::tools::gltf {

Spool::Spool(std::filesystem::path target) : target_(std::move(target)) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(target_), error);
  const bool is_stream = error || target_ == "-" || fs::is_other(target_, error);
  std::string name = (is_stream ? fs::temp_directory_path() : resolved.parent_path()) / ".scree-spool-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) fail();
  unlink(name.c_str());
  stream_.reset(fdopen(descriptor, "wb"));
  if (stream_ == nullptr) fail();
}

void Spool::append(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail();
  size_ += bytes.size();
}

std::size_t Spool::append_item(std::string_view json) {
  if (items_ > 0) append(",");
  append(json);
  return items_++;
}

void Spool::read(std::uint64_t offset, std::span<std::byte> bytes) {
  if (std::fflush(stream_.get()) != 0) fail();
  errno = EIO;  // for a read that falls short without a cause
  const ssize_t count = pread(fileno(stream_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count != std::ssize(bytes)) fail();
}

void Spool::copy_to(OutputFile& file) {
  std::vector<std::byte> block;
  for (std::uint64_t done = 0; done < size_; done += block.size()) {
    block.resize(std::min<std::uint64_t>(size_ - done, std::size_t{1} << 16));
    read(done, block);
    file.write(bytes_of(std::span(block)));
  }
}

void Spool::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), target_.string() + ": writing its temporary file failed");
}

}  // namespace scree::tools::gltf
