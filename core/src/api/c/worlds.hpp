#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/c/host.hpp"
#include "scree/world.hpp"

struct scree_world {
  scree_world(scree::c::HostMemory::Holder held, std::pmr::memory_resource* chosen, const scree_executor& jobs,
              std::int32_t threads)
      : memory(std::move(held)),
        resource(chosen),
        executor(jobs, threads),
        character_contacts(chosen),
        saved_characters(chosen),
        saved_attachment(chosen) {}

  scree::c::HostMemory::Holder memory;
  std::pmr::memory_resource* resource;
  scree::c::HostExecutor executor;
  std::optional<scree::World> world;  ///< there by the time that the caller has the handle

  std::pmr::vector<scree_character_contact> character_contacts;
  bool character_contacts_lost = false;  ///< for want of memory
  std::pmr::vector<scree_character> saved_characters;
  std::pmr::string saved_attachment;
};

namespace scree::c {

/// Calls work(World&) under guard. The World is const if the handle is.
template <class Handle, class Work>
scree_status with_world(Handle* handle, const Work& work) noexcept {
  return guarded([&] { work(*required("world", handle).world); });
}

/// `fill` gives the handle its world. The settings may be those of a new world or of one that is resumed.
template <class Settings, class Fill>
scree_status make_world(const Settings* given, const Settings& defaults, scree_world** made, const Fill& fill) {
  return guarded([&] {
    required("world", made) = nullptr;
    const Settings settings = read_or_default(given, defaults);
    std::unique_ptr<scree_world, void (*)(scree_world*)> handle(
        create<scree_world>(HostMemory::make(settings.allocator), settings.executor, settings.threads),
        destroy<scree_world>);
    fill(*handle, settings);
    *made = handle.release();
  });
}

inline Isa isa_of(scree_isa isa) { return choice<Isa>("isa", isa, SCREE_ISA_AVX2); }

}  // namespace scree::c
