#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <new>
#include <stdexcept>

#include "parallel/buffer.hpp"

namespace scree {

/// Counts allocations, fills them with rubbish, and can fail one.
class TestMemory final : public Memory {
 public:
  [[nodiscard]] long allocations() const { return allocations_; }
  [[nodiscard]] std::size_t bytes_held() const { return bytes_held_; }
  /// Lets `count` more allocations succeed and fails the next. A negative count fails none.
  void fail_after(long count) { failing_ = count < 0 ? -1 : allocations_ + count; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (bytes % alignment != 0) throw std::logic_error("a pool resource might not align this size");
    if (allocations_++ == failing_) throw std::bad_alloc();
    bytes_held_ += bytes;
    return std::memset(std::pmr::new_delete_resource()->allocate(bytes, alignment), 0xA5, bytes);
  }

  void do_deallocate(void* pointer, std::size_t bytes, std::size_t alignment) override {
    bytes_held_ -= bytes;
    std::pmr::new_delete_resource()->deallocate(pointer, bytes, alignment);
  }

  [[nodiscard]] bool do_is_equal(const Memory& other) const noexcept override { return this == &other; }

  std::atomic<long> allocations_{0};
  std::atomic<long> failing_{-1};
  std::atomic<std::size_t> bytes_held_{0};
};

}  // namespace scree
