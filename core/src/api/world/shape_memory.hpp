#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

#include "parallel/buffer.hpp"

namespace scree {

/// The global heap, with blocks aligned by hand. glibc leaves a sliver beside each small block that it aligns itself,
/// and now and then merges them all at once. While shapes stream in and out, that takes milliseconds.
class PaddedHeap final : public Memory {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    std::size_t room = bytes + alignment;
    void* const block = ::operator new(sizeof(void*) + room);
    void* start = static_cast<std::byte*>(block) + sizeof(void*);
    std::align(alignment, bytes, start, room);
    std::memcpy(static_cast<std::byte*>(start) - sizeof(void*), static_cast<const void*>(&block), sizeof(void*));
    return start;
  }

  void do_deallocate(void* start, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    void* block = nullptr;
    std::memcpy(static_cast<void*>(&block), static_cast<std::byte*>(start) - sizeof(void*), sizeof(void*));
    ::operator delete(block);
  }

  [[nodiscard]] bool do_is_equal(const Memory& other) const noexcept override { return this == &other; }
};

/// What a world with this memory makes its shapes from.
inline Memory* shape_memory(Memory* memory) {
  // It is never destroyed, since a world may itself be a static object.
  alignas(PaddedHeap) static std::array<std::byte, sizeof(PaddedHeap)> room;
  static auto* const heap = new (room.data()) PaddedHeap;
  return memory == std::pmr::new_delete_resource() ? heap : memory;
}

}  // namespace scree
