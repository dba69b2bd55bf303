// How a stage's blocks are dealt out. The scheduler and its replay both follow these rules.
#pragma once

#include <algorithm>
#include <cstdint>

namespace scree {

/// Each worker owns a run of blocks, the same in every stage of that size, so that their memory stays in its cache.
class Shares {
 public:
  Shares(std::uint32_t blocks, std::size_t workers)
      : count_(static_cast<std::uint32_t>(std::min<std::size_t>(workers, blocks))),
        length_(blocks / count_),
        longer_(blocks % count_) {}

  /// Only the workers below this take part.
  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] std::uint32_t begin(std::uint32_t worker) const { return length_ * worker + std::min(worker, longer_); }
  [[nodiscard]] std::uint32_t end(std::uint32_t worker) const { return begin(worker + 1); }
  [[nodiscard]] std::uint32_t owner_of(std::uint32_t block) const {
    return block < begin(longer_) ? block / (length_ + 1) : (block - longer_) / length_;
  }
  /// Whose share a worker turns to at its nth visit, starting from its own. No two workers keep the same order.
  [[nodiscard]] std::uint32_t visited_by(std::uint32_t worker, std::uint32_t visit) const {
    return worker + visit < count_ ? worker + visit : worker + visit - count_;
  }

 private:
  std::uint32_t count_;
  std::uint32_t length_;
  std::uint32_t longer_;  ///< how many shares have one more block
};

}  // namespace scree
