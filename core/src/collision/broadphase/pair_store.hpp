#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "collision/broadphase/pair.hpp"
#include "parallel/arena.hpp"
#include "parallel/buffer.hpp"
#include "parallel/tiling.hpp"

namespace scree {

/// Pairs grouped by the tile of their first body, at six bytes each. Any worker may add to any tile. Afterwards, each
/// tile is read by one task.
class PairStore {
 public:
  /// Some pairs that one worker found for one tile.
  struct Page {
    /// So that a 64-bit mask has a bit for each pair.
    static constexpr std::uint32_t capacity = 64;

    Page* next;
    std::uint32_t size;
    std::array<std::uint32_t, capacity> b;
    std::array<std::uint16_t, capacity> a;  ///< from the start of the tile
  };

  /// Adds pairs for one worker.
  class Writer {
   public:
    void add(std::uint32_t a, std::uint32_t b) const {
      const std::uint32_t tile = tiles_.tile_of(a);
      Page* page = open_[tile];
      if (page->size == Page::capacity) [[unlikely]] {
        page = store_->start_page(tile, worker_);
      }
      const std::uint32_t place = page->size++;
      page->a[place] = static_cast<std::uint16_t>(a - tiles_.begin(tile));
      page->b[place] = b;
    }

   private:
    friend class PairStore;

    PairStore* store_;
    std::size_t worker_;
    Page** open_;
    Tiling tiles_;
  };

  explicit PairStore(Memory* memory) : pool_(memory), first_pages_(memory), open_pages_(memory), workers_(memory) {}

  static constexpr std::size_t no_budget = std::numeric_limits<std::size_t>::max();

  /// Empties the store.
  void reset(Tiling tiles, std::size_t workers, std::size_t budget = no_budget);
  /// True only if more pairs than the budget have been added. A search may then stop, and leave the store incomplete.
  [[nodiscard]] bool is_over_budget() const { return pages_taken_.load(std::memory_order_relaxed) > most_pages_; }
  Writer writer(std::size_t worker);
  /// Call this after the last pair is added, so that the next step can add as many without allocating.
  void keep_spare();

  [[nodiscard]] const Page* first_page(std::uint32_t tile) const { return first_pages_[tile]; }
  [[nodiscard]] std::size_t size(std::uint32_t tile) const;
  /// Replaces the tile's pairs with these, in this order. There must be no more than it had.
  void replace(std::uint32_t tile, std::span<const BodyPair> pairs);

 private:
  struct alignas(cache_line) WorkerPages {
    std::span<Page> blank_pages;
    bool in_use = false;
  };

  [[nodiscard]] std::size_t most_unfilled_pages() const;
  Page* start_page(std::uint32_t tile, std::size_t worker);
  Page** open_pages(std::size_t worker) { return open_pages_.data() + worker * tiles_.count(); }

  SlabPool pool_;
  Arena arena_{pool_};
  Tiling tiles_;
  Buffer<Page*> first_pages_;
  /// The page that each worker is filling for each tile. It starts as `full_page_`, so the first `add` gets a new one.
  Buffer<Page*> open_pages_;
  Buffer<WorkerPages> workers_;
  std::size_t most_pages_ = no_budget;
  std::atomic<std::size_t> pages_taken_{0};
  Page full_page_{.size = Page::capacity};
};

}  // namespace scree
