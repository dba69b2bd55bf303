#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>
#include <mutex>

namespace scree::tools::bench {

/// A memory resource that knows how much of what it has handed out has been touched.
class CountingMemory final : public std::pmr::memory_resource {
 public:
  /// The most bytes that were ever held at once, touched or not.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_; }
  /// Of the blocks now held. Outside Linux, and for small blocks, every byte counts.
  [[nodiscard]] std::size_t resident_bytes() const;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex mutex_;
  std::map<void*, std::size_t> mapped_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace scree::tools::bench
