#include "api/c/host.hpp"

#include <new>
#include <string>

namespace scree::c {
namespace {

/// The engine expects a failed allocation to throw `bad_alloc`, and nothing else.
struct Misaligned : std::bad_alloc, CallbackFailure {
  Misaligned() : CallbackFailure{"allocator: it returned a block without the alignment that was asked for"} {}
};

}  // namespace

void HostMemory::Release::operator()(HostMemory* memory) const noexcept {
  if (--memory->references_ != 0) return;
  const scree_allocator allocator = memory->allocator_;
  memory->~HostMemory();
  allocator.deallocate(allocator.context, memory, sizeof(HostMemory), alignof(HostMemory));
}

HostMemory::Holder HostMemory::make(const scree_allocator& allocator) {
  if ((allocator.allocate == nullptr) != (allocator.deallocate == nullptr))
    check::fail("allocator", "must have both allocate and deallocate, or neither");
  if (allocator.allocate == nullptr) return nullptr;
  void* const block = allocator.allocate(allocator.context, sizeof(HostMemory), alignof(HostMemory));
  if (block == nullptr) throw std::bad_alloc();
  return Holder(new (block) HostMemory(allocator));
}

HostMemory::Holder HostMemory::share(const Holder& memory) noexcept {
  if (memory) ++memory->references_;
  return Holder(memory.get());
}

void* HostMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
  // malloc may answer a request for nothing with null.
  bytes = std::max<std::size_t>(bytes, 1);
  void* const block = allocator_.allocate(allocator_.context, bytes, alignment);
  if (block == nullptr) throw std::bad_alloc();
  if (reinterpret_cast<std::uintptr_t>(block) % alignment != 0) {
    allocator_.deallocate(allocator_.context, block, bytes, alignment);
    throw Misaligned();
  }
  ++references_;
  return block;
}

void HostMemory::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  allocator_.deallocate(allocator_.context, block, std::max<std::size_t>(bytes, 1), alignment);
  Release{}(this);
}

HostExecutor::HostExecutor(const scree_executor& executor, std::int32_t threads)
    : executor_(executor), threads_(static_cast<std::size_t>(threads)) {
  if ((executor.start == nullptr) != (executor.wait == nullptr))
    check::fail("executor", "must have both start and wait, or neither");
  if (executor.start != nullptr && threads < 1)
    check::fail("threads", "must be at least 1 with an executor, got " + std::to_string(threads));
}

void HostExecutor::start(std::size_t count, Job job) {
  batch_ = executor_.start(executor_.context, count, job.function, job.context);
}

void HostExecutor::wait() noexcept { executor_.wait(executor_.context, batch_); }

ForceField field_of(const scree_force_field& field) {
  if (field.sample == nullptr) return {};
  return [field](const FieldSample& sample) {
    const scree_field_sample theirs{.time = sample.time,
                                    .count = sample.bodies.size(),
                                    .bodies = reinterpret_cast<const scree_body_id*>(sample.bodies.data()),
                                    .states = reinterpret_cast<const scree_body_state*>(sample.states.data()),
                                    .masses = sample.masses.data(),
                                    .forces = reinterpret_cast<scree_vec3*>(sample.forces.data()),
                                    .torques = reinterpret_cast<scree_vec3*>(sample.torques.data())};
    if (!field.sample(field.context, &theirs)) throw CallbackFailure{"field: its function returned false"};
  };
}

// The caller gets pointers, so that the struct can grow.
ContactHook hook_of(const scree_contact_hook& hook) {
  static_assert(sizeof(scree_pending_contact) == sizeof(PendingContact) &&
                offsetof(scree_pending_contact, enabled) == offsetof(PendingContact, enabled));
  if (hook.edit == nullptr) return {};
  return [hook](std::span<PendingContact> contacts) {
    std::array<scree_pending_contact*, 256> pointers{};
    while (!contacts.empty()) {
      const std::size_t count = std::min(contacts.size(), pointers.size());
      for (std::size_t i = 0; i < count; ++i) pointers[i] = reinterpret_cast<scree_pending_contact*>(&contacts[i]);
      if (!hook.edit(hook.context, pointers.data(), count))
        throw CallbackFailure{"contact_hook: its function returned false"};
      contacts = contacts.subspan(count);
    }
  };
}

CustomConvex convex_of(const scree_custom_convex& convex) {
  if (convex.farthest_point == nullptr) return {};
  return {[convex](const Vec3& direction) {
    const scree_vec3 towards = to_c(direction);
    scree_vec3 point{};
    convex.farthest_point(convex.context, &towards, &point);
    return from_c(point);
  }};
}

}  // namespace scree::c
