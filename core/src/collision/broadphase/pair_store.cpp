#include "collision/broadphase/pair_store.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "simd/prefetch.hpp"

namespace scree {
namespace {

constexpr std::size_t pages_at_once = 16;

}  // namespace

void PairStore::reset(Tiling tiles, std::size_t workers, std::size_t budget) {
  arena_.reset();
  tiles_ = tiles;
  first_pages_.assign(tiles.count(), nullptr);
  workers_.assign(workers, {});
  open_pages_.clear();
  open_pages_.resize(workers * tiles.count());
  most_pages_ = budget / Page::capacity + most_unfilled_pages();
  pages_taken_ = 0;
}

PairStore::Writer PairStore::writer(std::size_t worker) {
  if (!std::exchange(workers_[worker].in_use, true)) std::fill_n(open_pages(worker), tiles_.count(), &full_page_);
  Writer writer;
  writer.store_ = this;
  writer.worker_ = worker;
  writer.open_ = open_pages(worker);
  writer.tiles_ = tiles_;
  return writer;
}

// The number of partly filled pages depends on thread timing, so reserve for the worst case.
void PairStore::keep_spare() { pool_.keep_spare(most_unfilled_pages() * sizeof(Page)); }

std::size_t PairStore::most_unfilled_pages() const { return workers_.size() * (tiles_.count() + pages_at_once); }

PairStore::Page* PairStore::start_page(std::uint32_t tile, std::size_t worker) {
  std::span<Page>& blank = workers_[worker].blank_pages;
  if (blank.empty()) {
    blank = arena_.allocate<Page>(pages_at_once);
    pages_taken_.fetch_add(pages_at_once, std::memory_order_relaxed);
  }
  Page* const page = blank.data();
  blank = blank.subspan(1);
  page->size = 0;
  page->next = std::atomic_ref(first_pages_[tile]).exchange(page, std::memory_order_relaxed);
  return open_pages(worker)[tile] = page;
}

std::size_t PairStore::size(std::uint32_t tile) const {
  std::size_t total = 0;
  for (const Page* page = first_page(tile); page != nullptr; page = page->next) {
    prefetch(page, sizeof(Page));  // The pairs are read next.
    total += page->size;
  }
  return total;
}

void PairStore::replace(std::uint32_t tile, std::span<const BodyPair> pairs) {
  const std::uint32_t first_body = tiles_.begin(tile);
  Page** link = &first_pages_[tile];
  for (; !pairs.empty(); link = &(*link)->next) {
    Page& page = **link;
    const std::size_t size = std::min<std::size_t>(pairs.size(), Page::capacity);
    for (std::size_t i = 0; i < size; ++i) {
      page.a[i] = static_cast<std::uint16_t>(pairs[i].a - first_body);
      page.b[i] = pairs[i].b;
    }
    page.size = static_cast<std::uint32_t>(size);
    pairs = pairs.subspan(size);
  }
  *link = nullptr;
}

}  // namespace scree
