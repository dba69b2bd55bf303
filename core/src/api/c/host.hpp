// The caller's functions, as the C++ API takes them.
#pragma once

#include <atomic>
#include <memory>
#include <memory_resource>

#include "api/c/values.hpp"
#include "scree/contact_hook.hpp"
#include "scree/executor.hpp"
#include "scree/forces.hpp"

namespace scree::c {

/// It lives until it has no holder and every block is freed, since snapshots share geometry between worlds.
class HostMemory final : public std::pmr::memory_resource {
 public:
  struct Release {
    void operator()(HostMemory* memory) const noexcept;
  };
  using Holder = std::unique_ptr<HostMemory, Release>;

  /// Null for an allocator with no functions.
  static Holder make(const scree_allocator& allocator);
  static Holder share(const Holder& memory) noexcept;

 private:
  explicit HostMemory(const scree_allocator& allocator) : allocator_(allocator) {}

  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  scree_allocator allocator_;
  std::atomic<std::size_t> references_{1};
};

inline std::pmr::memory_resource* or_default(const HostMemory::Holder& memory) {
  return memory ? memory.get() : std::pmr::get_default_resource();
}

/// Makes the object behind a handle in the caller's memory. It is given a holder of that, and the `resource` to keep.
template <class Handle, class... Arguments>
Handle* create(const HostMemory::Holder& memory, const Arguments&... arguments) {
  std::pmr::polymorphic_allocator<> allocator(or_default(memory));
  return allocator.new_object<Handle>(HostMemory::share(memory), allocator.resource(), arguments...);
}

template <class Handle>
void destroy(Handle* handle) noexcept {
  if (handle != nullptr) std::pmr::polymorphic_allocator<>(handle->resource).delete_object(handle);
}

class HostExecutor final : public Executor {
 public:
  HostExecutor(const scree_executor& executor, std::int32_t threads);

  /// Null for an executor with no functions.
  Executor* if_given() { return executor_.start != nullptr ? this : nullptr; }

  [[nodiscard]] std::size_t concurrency() const override { return threads_; }
  void start(std::size_t count, Job job) override;
  void wait() noexcept override;

 private:
  scree_executor executor_;
  std::size_t threads_;
  void* batch_ = nullptr;
};

ForceField field_of(const scree_force_field& field);
ContactHook hook_of(const scree_contact_hook& hook);
CustomConvex convex_of(const scree_custom_convex& convex);

}  // namespace scree::c
