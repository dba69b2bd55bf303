// Saved copies of an array, which share the pages that are the same in each. It is a persistent radix tree with path
// copying (Driscoll, Sarnak, Sleator and Tarjan, "Making data structures persistent", 1989).
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "parallel/buffer.hpp"

namespace scree {

/// How an array is cut into pages. The functions are null for values that can be copied as bytes.
struct PageFormat {
  std::size_t value_size;
  std::size_t values_a_page;
  void (*construct)(void* to, const void* from, std::size_t count);
  void (*assign)(void* to, const void* from, std::size_t count);
  void (*destroy)(void* values, std::size_t count);
};

/// The last saved copy of an array, and which of the array's pages may differ from it. It holds no memory until the
/// first save. Copies that share pages may be used and destroyed on different threads.
class PageTree {
 public:
  PageTree(const PageFormat& format, Memory* memory) : changed_(memory), format_(&format), memory_(memory) {}
  PageTree(PageTree&& other) noexcept : PageTree(*other.format_, other.memory_) { swap(other); }
  PageTree& operator=(PageTree&& other) noexcept {
    swap(other);
    return *this;
  }
  PageTree(const PageTree&) = delete;
  PageTree& operator=(const PageTree&) = delete;
  ~PageTree();

  /// Values from this index on count as changed, so writing them needs no mark.
  [[nodiscard]] std::size_t watched() const { return watched_; }
  void change_from(std::size_t index) { watched_ = std::min(watched_, index); }
  /// The page must hold a watched value. Several threads may call this at once.
  void mark(std::size_t page) {
    const std::atomic_ref word(changed_[page / 64]);
    const std::uint64_t bit = std::uint64_t{1} << (page % 64);
    if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
  }

  [[nodiscard]] std::size_t saved_size() const { return size_; }
  /// Brings the copy up to date. If this throws, nothing has changed.
  void save(const void* values, std::size_t size);
  /// Takes another's copy, and gives it the pages that this frees for its next save.
  void share(PageTree& from) noexcept;
  /// After this, `load` cannot fail.
  void reserve_for_load(const PageTree& from);
  /// Takes another's copy, and writes the pages in which the array differs from it. The array must have that size.
  void load(const PageTree& from, void* values) noexcept;

 private:
  struct Page;

  /// Freed pages of one size.
  struct Spares {
    Page* first = nullptr;
    std::size_t count = 0;
  };

  void swap(PageTree& other) noexcept;
  [[nodiscard]] std::size_t pages_for(std::size_t size) const;
  [[nodiscard]] std::size_t bytes_of(unsigned height) const;
  [[nodiscard]] bool is_unchanged(std::size_t begin, std::size_t end) const;
  Page* make_page(unsigned height, std::size_t count);
  void release(Page* page, bool keep) noexcept;
  void adopt(Page* root, std::size_t size, bool keep) noexcept;
  Page* save_below(Page* old, unsigned height, std::size_t begin, const std::byte* values, std::size_t size);
  Page* save_leaf(Page* old, const std::byte* values, std::size_t count);
  void load_below(Page* page, Page* old, std::size_t begin, std::byte* values, std::size_t size) const noexcept;

  std::size_t watched_ = 0;
  Buffer<std::uint64_t> changed_;  ///< a bit for each page of the copy
  const PageFormat* format_;
  Memory* memory_;
  Page* root_ = nullptr;
  std::size_t size_ = 0;
  std::array<Spares, 2> spares_;  ///< leaves, then branches
};

}  // namespace scree
