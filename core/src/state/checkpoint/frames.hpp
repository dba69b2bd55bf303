// A checkpoint's outer layer: a header, and then frames that each end in the checksum of all that came before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "model/schema/codec.hpp"
#include "parallel/function_ref.hpp"

namespace scree::checkpoint {

constexpr std::uint32_t format_version = 2;
constexpr std::size_t frame_size = 65536;

using schema::Refusal;

using Sink = FunctionRef<void(std::span<const std::byte>)>;
/// Fills as much of the span as it can, and says how much.
using Source = FunctionRef<std::size_t(std::span<std::byte>)>;

class FrameWriter {
 public:
  explicit FrameWriter(Sink sink);

  void put(std::span<const std::byte> bytes) {
    if (bytes.size() > frame_size - used_) return put_across_frames(bytes);
    std::memcpy(frame_.data() + used_, bytes.data(), bytes.size());
    used_ += bytes.size();
  }
  void finish();

 private:
  void put_across_frames(std::span<const std::byte> bytes);
  void flush();

  Sink sink_;
  std::vector<std::byte> frame_;
  std::size_t used_ = 0;
  std::uint32_t checksum_ = 0;
};

/// It hands out no byte until that byte's frame has been checked.
class FrameReader {
 public:
  explicit FrameReader(Source source);

  void get(std::span<std::byte> bytes) {
    if (bytes.size() > rest_.size()) return get_across_frames(bytes);
    std::memcpy(bytes.data(), rest_.data(), bytes.size());
    rest_ = rest_.subspan(bytes.size());
  }
  /// Checks the frames that are left, and says whether they held anything.
  bool skip_rest();
  [[nodiscard]] schema::Layout layout() const {
    return version_ == 1 ? schema::Layout::Version1 : schema::Layout::Tagged;
  }

 private:
  void get_across_frames(std::span<std::byte> bytes);
  void read_exactly(std::span<std::byte> bytes);
  std::uint32_t read_word();
  /// False for the empty frame that ends the file.
  bool next_frame();

  Source source_;
  std::vector<std::byte> frame_;
  std::span<const std::byte> rest_;
  std::uint64_t offset_ = 0;
  std::uint32_t version_ = 0;
  std::uint32_t checksum_ = 0;
};

using Encoder = schema::Encoder<FrameWriter>;
using Decoder = schema::Decoder<FrameReader>;

}  // namespace scree::checkpoint
