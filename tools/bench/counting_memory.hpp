#pragma once

#include <atomic>
#include <cstddef>
#include <memory_resource>

namespace scree::tools::bench {

/// Passes requests on to the default resource, and remembers the most bytes that were ever held at once.
class CountingMemory final : public std::pmr::memory_resource {
 public:
  [[nodiscard]] std::size_t peak_bytes() const { return peak_; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* block = upstream_->allocate(bytes, alignment);
    const std::size_t held = held_ += bytes;
    std::size_t peak = peak_;
    while (peak < held && !peak_.compare_exchange_weak(peak, held)) {
    }
    return block;
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    held_ -= bytes;
    upstream_->deallocate(block, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::pmr::memory_resource* upstream_ = std::pmr::get_default_resource();
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

}  // namespace scree::tools::bench
