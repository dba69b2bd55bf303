#include "parallel/page_tree.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

namespace scree {
namespace {

constexpr unsigned fan_bits = 4;
constexpr std::size_t fan = std::size_t{1} << fan_bits;

unsigned height_over(std::size_t pages) {
  return (static_cast<unsigned>(std::bit_width(pages - 1)) + fan_bits - 1) / fan_bits;
}

}  // namespace

/// Its values follow it in memory, or its children if it is a branch. It never changes while it has users.
struct alignas(16) PageTree::Page {
  std::atomic<std::uint32_t> users;
  std::uint16_t count;
  std::uint16_t height;  ///< 0 for a leaf
  Memory* memory;

  void* values() { return this + 1; }
  Page** children() { return static_cast<Page**>(values()); }

  static Page* shared(Page* page) {
    if (page != nullptr) page->users.fetch_add(1, std::memory_order_relaxed);
    return page;
  }

  /// Changes of a count wait for memory one at a time, whereas these loads all wait at once.
  static void fetch(Page* const* pages, std::size_t how_many) {
    for (std::size_t i = 0; i < how_many; ++i) static_cast<void>(pages[i]->users.load(std::memory_order_relaxed));
  }

  // A tree of another height lines up with this one at its first page.
  static Page* lowered(Page* root, unsigned to_height) {
    while (root != nullptr && root->height > to_height) root = root->children()[0];
    return root;
  }
  static Page* child_of(Page* page, unsigned at_height, std::size_t i) {
    if (page == nullptr || page->height < at_height) return i == 0 ? page : nullptr;
    return i < page->count ? page->children()[i] : nullptr;
  }
};

PageTree::~PageTree() {
  release(root_, false);
  for (const unsigned height : {0U, 1U}) {
    while (Page* const page = spares_[height].first) {
      spares_[height].first = page->children()[0];
      memory_->deallocate(page, bytes_of(height), alignof(Page));
    }
  }
}

void PageTree::swap(PageTree& other) noexcept {
  std::swap(watched_, other.watched_);
  changed_.swap(other.changed_);
  std::swap(memory_, other.memory_);
  std::swap(root_, other.root_);
  std::swap(size_, other.size_);
  std::swap(spares_, other.spares_);
}

std::size_t PageTree::pages_for(std::size_t size) const {
  return (size + format_->values_a_page - 1) / format_->values_a_page;
}

std::size_t PageTree::bytes_of(unsigned height) const {
  const std::size_t bytes = height == 0 ? format_->values_a_page * format_->value_size : fan * sizeof(void*);
  return sizeof(Page) + (bytes + alignof(Page) - 1) / alignof(Page) * alignof(Page);
}

bool PageTree::is_unchanged(std::size_t begin, std::size_t end) const {
  if (end > watched_) return false;
  const int shift = std::countr_zero(format_->values_a_page);
  const std::size_t first = begin >> shift;
  const std::size_t last = (end - 1) >> shift;
  for (std::size_t word = first / 64; word <= last / 64; ++word) {
    std::uint64_t bits = changed_[word];
    if (word == last / 64) bits &= ~std::uint64_t{0} >> (63 - last % 64);
    if (word == first / 64) bits >>= first % 64;
    if (bits != 0) return false;
  }
  return true;
}

PageTree::Page* PageTree::make_page(unsigned height, std::size_t count) {
  Spares& spares = spares_[std::min(height, 1U)];
  void* place = spares.first;
  if (place == nullptr) {
    place = memory_->allocate(bytes_of(height), alignof(Page));
  } else {
    spares = {spares.first->children()[0], spares.count - 1};
  }
  return new (place) Page{{1}, static_cast<std::uint16_t>(count), static_cast<std::uint16_t>(height), memory_};
}

void PageTree::release(Page* page, bool keep) noexcept {
  if (page == nullptr || page->users.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (page->height > 0) {
    Page::fetch(page->children(), page->count);
    for (std::size_t i = 0; i < page->count; ++i) release(page->children()[i], keep);
  } else if (format_->destroy != nullptr) {
    format_->destroy(page->values(), page->count);
  }
  // No save needs more than a whole copy.
  Spares& spares = spares_[page->height == 0 ? 0 : 1];
  if (keep && page->memory == memory_ && spares.count <= pages_for(size_)) {
    page->children()[0] = spares.first;
    spares = {page, spares.count + 1};
  } else {
    page->memory->deallocate(page, bytes_of(page->height), alignof(Page));
  }
}

void PageTree::adopt(Page* root, std::size_t size, bool keep) noexcept {
  watched_ = size_ = size;
  changed_.assign((pages_for(size) + 63) / 64, 0);
  if (root != root_) release(std::exchange(root_, root), keep);
}

void PageTree::save(const void* values, std::size_t size) {
  if (size == 0) return adopt(nullptr, 0, true);
  changed_.reserve((pages_for(size) + 63) / 64);
  const unsigned height = height_over(pages_for(size));
  Page* const old = Page::lowered(root_, height);
  Page* const root = save_below(old, height, 0, static_cast<const std::byte*>(values), size);
  adopt(root == old && old != root_ ? Page::shared(old) : root, size, true);
}

// Returns `old` if that still holds the values, and otherwise a new page, of which the caller is the one user.
PageTree::Page* PageTree::save_below(Page* old, unsigned height, std::size_t begin, const std::byte* values,
                                     std::size_t size) {
  const std::size_t span = format_->values_a_page << (fan_bits * height);
  const std::size_t end = std::min(begin + span, size);
  const bool lines_up = old != nullptr && old->height == height && end == std::min(begin + span, size_);
  if (lines_up && is_unchanged(begin, end)) return old;
  if (height == 0) return save_leaf(lines_up ? old : nullptr, values + begin * format_->value_size, end - begin);

  if (lines_up) Page::fetch(old->children(), old->count);
  std::array<Page*, fan> children{};
  std::size_t count = 0;
  const auto old_child = [&](std::size_t i) { return Page::child_of(old, height, i); };
  try {
    bool is_same = lines_up;
    for (std::size_t first = begin; first < end; first += span / fan, ++count) {
      children[count] = save_below(old_child(count), height - 1, first, values, size);
      is_same = is_same && children[count] == old_child(count);
    }
    if (is_same) return old;
    Page* const page = make_page(height, count);
    for (std::size_t i = 0; i < count; ++i)
      page->children()[i] = children[i] == old_child(i) ? Page::shared(children[i]) : children[i];
    return page;
  } catch (...) {
    for (std::size_t i = 0; i < count; ++i) {
      if (children[i] != old_child(i)) release(children[i], true);
    }
    throw;
  }
}

// Many writes change nothing, as when one prop takes the place of another that is just as still.
PageTree::Page* PageTree::save_leaf(Page* old, const std::byte* values, std::size_t count) {
  const std::size_t bytes = count * format_->value_size;
  const bool is_plain = format_->construct == nullptr;
  if (is_plain && old != nullptr && std::memcmp(old->values(), values, bytes) == 0) return old;
  Page* const page = make_page(0, count);
  if (is_plain) {
    std::memcpy(page->values(), values, bytes);
  } else {
    format_->construct(page->values(), values, count);
  }
  return page;
}

void PageTree::share(PageTree& from) noexcept {
  watched_ = 0;
  size_ = from.size_;
  if (root_ != from.root_) from.release(std::exchange(root_, Page::shared(from.root_)), true);
}

void PageTree::reserve_for_load(const PageTree& from) { changed_.reserve((pages_for(from.size_) + 63) / 64); }

void PageTree::load(const PageTree& from, void* values) noexcept {
  Page* const root = from.root_;
  if (root != nullptr)
    load_below(root, Page::lowered(root_, root->height), 0, static_cast<std::byte*>(values), from.size_);
  adopt(root == root_ ? root : Page::shared(root), from.size_, false);
}

void PageTree::load_below(Page* page, Page* old, std::size_t begin, std::byte* values,
                          std::size_t size) const noexcept {
  const std::size_t span = format_->values_a_page << (fan_bits * page->height);
  if (page == old && is_unchanged(begin, std::min(begin + span, size))) return;
  if (page->height > 0) {
    for (std::size_t i = 0; i < page->count; ++i)
      load_below(page->children()[i], Page::child_of(old, page->height, i), begin + i * span / fan, values, size);
  } else if (format_->assign != nullptr) {
    format_->assign(values + begin * format_->value_size, page->values(), page->count);
  } else {
    std::memcpy(values + begin * format_->value_size, page->values(), page->count * format_->value_size);
  }
}

}  // namespace scree
