#include "bench/study/counting_memory.hpp"

#include <algorithm>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace scree::tools::bench {
namespace {

// A large block gets fresh pages, since those that the heap recycles may have been touched by an earlier world.
#ifdef __linux__
void* map_pages(std::size_t bytes) {
  constexpr std::size_t least_bytes = std::size_t{32} << 10U;
  if (bytes < least_bytes) return nullptr;
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? nullptr : block;
}

void unmap_pages(void* block, std::size_t bytes) { munmap(block, bytes); }

std::size_t untouched_bytes(void* block, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages(bytes / page);
  if (mincore(block, pages.size() * page, pages.data()) != 0) return 0;
  return page *
         static_cast<std::size_t>(std::ranges::count_if(pages, [](unsigned char state) { return state % 2 == 0; }));
}
#else
void* map_pages(std::size_t) { return nullptr; }
void unmap_pages(void*, std::size_t) {}
std::size_t untouched_bytes(void*, std::size_t) { return 0; }
#endif

}  // namespace

std::size_t CountingMemory::resident_bytes() const {
  std::size_t resident = held_;
  for (const auto& [block, bytes] : mapped_) resident -= untouched_bytes(block, bytes);
  return resident;
}

void* CountingMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
  const std::scoped_lock lock(mutex_);
  void* block = map_pages(bytes);
  if (block != nullptr) {
    mapped_.emplace(block, bytes);
  } else {
    block = std::pmr::get_default_resource()->allocate(bytes, alignment);
  }
  held_ += bytes;
  peak_ = std::max(peak_, held_);
  return block;
}

void CountingMemory::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  const std::scoped_lock lock(mutex_);
  held_ -= bytes;
  if (mapped_.erase(block) != 0) {
    unmap_pages(block, bytes);
  } else {
    std::pmr::get_default_resource()->deallocate(block, bytes, alignment);
  }
}

}  // namespace scree::tools::bench
