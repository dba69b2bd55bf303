#include "state/checkpoint/frames.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/bytes/crc32.hpp"
#include "base/bytes/little_endian.hpp"
#include "scree/checkpoint.hpp"
#include "state/checkpoint/files.hpp"

namespace scree::checkpoint {
namespace {

std::span<const std::byte> signature() { return std::as_bytes(std::span(checkpoint_signature)); }

std::uint32_t header_checksum(std::uint32_t version) { return crc32(to_little_endian(version), crc32(signature())); }

}  // namespace

FrameWriter::FrameWriter(Sink sink) : sink_(sink), frame_(frame_size), checksum_(header_checksum(format_version)) {
  sink_(signature());
  sink_(to_little_endian(format_version));
}

void FrameWriter::put_across_frames(std::span<const std::byte> bytes) {
  while (bytes.size() > frame_size - used_) {
    const std::size_t room = frame_size - used_;
    put(bytes.first(room));
    flush();
    bytes = bytes.subspan(room);
  }
  put(bytes);
}

void FrameWriter::flush() {
  const std::span<const std::byte> content(frame_.data(), used_);
  checksum_ = crc32(content, checksum_);
  sink_(to_little_endian(static_cast<std::uint32_t>(used_)));
  sink_(content);
  sink_(to_little_endian(checksum_));
  used_ = 0;
}

void FrameWriter::finish() {
  if (used_ != 0) flush();
  flush();
}

FrameReader::FrameReader(Source source) : source_(source), frame_(frame_size), rest_(frame_.data(), 0) {
  std::array<std::byte, checkpoint_signature.size()> start{};
  offset_ = source_(start);
  if (offset_ == 0) throw Refusal("is empty");
  if (std::ranges::equal(start, std::as_bytes(std::span(distributed_signature))))
    throw Refusal("was saved by MPI ranks: open it with scree-mpi or scree::distributed");
  if (!std::equal(start.begin(), start.begin() + offset_, signature().begin()))
    throw Refusal("is not a Scree checkpoint, or its start is damaged");
  version_ = read_word();
  if (version_ == 0) throw Refusal("is damaged: there is no format version 0");
  if (version_ > format_version) {
    throw Refusal("is from a newer release: it has format version " + std::to_string(version_) +
                  ", and this release reads up to " + std::to_string(format_version));
  }
  checksum_ = header_checksum(version_);
}

void FrameReader::read_exactly(std::span<std::byte> bytes) {
  const std::size_t count = source_(bytes);
  offset_ += count;
  if (count < bytes.size()) throw Refusal("is damaged: it is cut short after " + std::to_string(offset_) + " bytes");
}

std::uint32_t FrameReader::read_word() {
  std::array<std::byte, 4> bytes{};
  read_exactly(bytes);
  return from_little_endian<std::uint32_t>(bytes.data());
}

bool FrameReader::next_frame() {
  const std::uint64_t start = offset_;
  const auto damage = [&](const char* cause) {
    return Refusal("is damaged: the frame at byte " + std::to_string(start) + " " + cause);
  };
  const std::uint32_t size = read_word();
  if (size > frame_size) throw damage("is longer than any can be");
  read_exactly({frame_.data(), size});
  rest_ = {frame_.data(), size};
  checksum_ = crc32(rest_, checksum_);
  if (read_word() != checksum_) throw damage("does not match its checksum");
  return size != 0;
}

void FrameReader::get_across_frames(std::span<std::byte> bytes) {
  while (bytes.size() > rest_.size()) {
    const std::size_t ready = rest_.size();
    get(bytes.first(ready));
    if (!next_frame()) throw Refusal("is damaged: it ends before all that it lists");
    bytes = bytes.subspan(ready);
  }
  get(bytes);
}

bool FrameReader::skip_rest() {
  bool any = !rest_.empty();
  while (next_frame()) any = true;
  return any;
}

}  // namespace scree::checkpoint
