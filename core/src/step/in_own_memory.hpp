#pragma once

#include <memory>
#include <memory_resource>
#include <new>

#include "scree/world.hpp"

namespace scree {

/// A base class for an object that is allocated from its own `settings.memory`, yet is held by a plain `unique_ptr`.
template <class Data>
struct InOwnMemory {
  static std::unique_ptr<Data> make(const WorldSettings& settings) {
    return std::unique_ptr<Data>(std::pmr::polymorphic_allocator<>(settings.memory).new_object<Data>(settings));
  }

  void operator delete(InOwnMemory* base, std::destroying_delete_t /*tag*/) {
    auto* const data = static_cast<Data*>(base);
    std::pmr::polymorphic_allocator<>(data->settings.memory).delete_object(data);
  }

 private:
  friend Data;
  InOwnMemory() = default;
};

}  // namespace scree
