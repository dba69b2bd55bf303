#include "support/failing_new.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace scree {
namespace {

std::atomic<long> allocations{0};
thread_local long successes_left = -1;

}  // namespace

long global_allocations() { return allocations; }

FailingNew::FailingNew(long count) { successes_left = count; }
FailingNew::~FailingNew() { successes_left = -1; }

}  // namespace scree

// The array forms call these. Inlined, they would look to GCC like malloc paired with delete.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++scree::allocations;
  if (scree::successes_left >= 0 && scree::successes_left-- == 0) throw std::bad_alloc();
  const auto unit = static_cast<std::size_t>(alignment);
  if (void* pointer = std::aligned_alloc(unit, (std::max(bytes, unit) + unit - 1) / unit * unit)) return pointer;
  throw std::bad_alloc();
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
[[gnu::noinline]] void operator delete(void* pointer) noexcept { std::free(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::size_t) noexcept { std::free(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::align_val_t) noexcept { std::free(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::size_t, std::align_val_t) noexcept { std::free(pointer); }
