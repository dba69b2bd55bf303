#include "support/failing_new.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace scree {
namespace {

std::atomic<long> allocations{0};
std::atomic<long> blocks_held{0};
thread_local long successes_left = -1;

void release(void* pointer) {
  if (pointer != nullptr) --blocks_held;
#ifdef _WIN32
  _aligned_free(pointer);
#else
  std::free(pointer);
#endif
}

}  // namespace

long global_allocations() { return allocations; }
long global_blocks_held() { return blocks_held; }

FailingNew::FailingNew(long count) { successes_left = count; }
FailingNew::~FailingNew() { successes_left = -1; }

}  // namespace scree

// The array forms call these. Inlined, they would look to GCC like malloc paired with delete.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++scree::allocations;
  if (scree::successes_left >= 0) {
    if (scree::successes_left-- == 0) throw std::bad_alloc();
  }
  const auto unit = static_cast<std::size_t>(alignment);
#ifdef _WIN32
  void* const pointer = _aligned_malloc(std::max(bytes, unit), unit);
#else
  void* const pointer = std::aligned_alloc(unit, (std::max(bytes, unit) + unit - 1) / unit * unit);
#endif
  if (pointer == nullptr) throw std::bad_alloc();
  ++scree::blocks_held;
  return pointer;
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  return operator new (bytes, std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__});
}
// A sanitizer has its own version of this form, whose memory would end up in the replaced delete.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}
[[gnu::noinline]] void operator delete(void* pointer) noexcept { scree::release(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::size_t) noexcept { scree::release(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::align_val_t) noexcept { scree::release(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::size_t, std::align_val_t) noexcept {
  scree::release(pointer);
}
