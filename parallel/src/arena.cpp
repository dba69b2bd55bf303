#include "parallel/arena.hpp"

#include <algorithm>
#include <functional>

#include "parallel/backoff.hpp"

namespace scree {
namespace {

constexpr std::size_t smallest_slab = std::size_t{16} << 10;
constexpr std::size_t extents_a_request = 6;

// The lock is held for some tens of nanoseconds; a mutex would put its waiters to sleep for far longer.
class SpinGuard {
 public:
  explicit SpinGuard(std::atomic<bool>& locked) : locked_(locked) {
    Backoff backoff;
    while (locked_.load(std::memory_order_relaxed) || locked_.exchange(true, std::memory_order_acquire)) {
      backoff.pause();
    }
  }
  SpinGuard(const SpinGuard&) = delete;
  SpinGuard& operator=(const SpinGuard&) = delete;
  ~SpinGuard() { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool>& locked_;
};

}  // namespace

SlabPool::~SlabPool() {
  for (const std::span<std::byte> slab : slabs_) memory_->deallocate(slab.data(), slab.size(), cache_line);
}

void SlabPool::keep_spare(std::size_t jitter) {
  // Each slab may end in a gap just short of the largest request, and there are more gaps between arenas. Neither that
  // nor the peak depends on timing, so neither does the decision to allocate.
  std::size_t usable = 0;
  for (const std::span<std::byte> slab : slabs_) usable += slab.size() - std::min(slab.size(), largest_usual_request_);
  const std::size_t needed = peak_bytes_ + std::max(3 * largest_usual_request_, peak_bytes_ / 12);
  // The gap between the two margins lets the peak fluctuate without a new slab each time.
  if (needed + peak_bytes_ / 32 <= std::min(assured_bytes_, usable)) return;
  const std::size_t wanted = needed + peak_bytes_ / 4 + 2 * jitter;
  if (usable < wanted) add_slab(wanted - usable);
  assured_bytes_ = wanted;
}

void* SlabPool::take(std::uint32_t owner, std::size_t& owner_bytes, std::size_t bytes, Request request) {
  bytes = whole_lines(bytes);
  const SpinGuard guard(locked_);
  if (request == Request::Usual) largest_usual_request_ = std::max(largest_usual_request_, bytes);
  const auto fits = [&](const Extent& extent) { return extent.owner == no_owner && extent.size >= bytes; };
  const auto place = static_cast<std::size_t>(std::ranges::find_if(extents_, fits) - extents_.begin());
  if (place == extents_.size()) add_slab(std::max(bytes, peak_bytes_ / 4));
  std::byte* const data = extents_[place].data;
  cut(place, bytes);
  extents_[place].owner = owner;
  join(place, place);
  owner_bytes += bytes;
  live_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, live_bytes_);
  return data;
}

void SlabPool::add_slab(std::size_t room) {
  // A slab holds many requests, so that little is wasted at its end. A small pool has only a few in all.
  const std::size_t request = largest_usual_request_;
  const std::size_t usual = std::clamp(peak_bytes_, 4 * request, 12 * request);
  const std::size_t size = whole_lines(std::max({smallest_slab, usual, room + request}));
  slabs_.reserve(slabs_.size() + 1);
  extents_.reserve(std::max(extents_.size() + 1, extents_.capacity() * 2 / 3 +
                                                     extents_a_request * size / std::max(request, smallest_slab / 4)));
  slabs_.push_back({static_cast<std::byte*>(memory_->allocate(size, cache_line)), size});
  extents_.push_back({slabs_.back().data(), size, static_cast<std::uint32_t>(slabs_.size()), no_owner});
}

void SlabPool::cut(std::size_t place, std::size_t bytes) {
  if (extents_[place].size == bytes) return;
  extents_.extend(1);
  std::shift_right(&extents_[place], extents_.end(), 1);
  Extent& rest = extents_[place + 1];
  extents_[place] = {rest.data, bytes, rest.slab, rest.owner};
  rest.data += bytes;
  rest.size -= bytes;
}

void SlabPool::join(std::size_t first, std::size_t last) {
  Extent* kept = &extents_[first == 0 ? 0 : first - 1];
  Extent* const end = extents_.data() + std::min(last + 2, extents_.size());
  for (const Extent* next = kept + 1; next != end; ++next) {
    if (next->slab == kept->slab && next->owner == kept->owner) {
      kept->size += next->size;
    } else {
      *++kept = *next;
    }
  }
  if (++kept != end) extents_.resize(static_cast<std::size_t>(std::copy(end, extents_.end(), kept) - extents_.data()));
}

void SlabPool::give_back(const void* data, std::size_t bytes) noexcept {
  const SpinGuard guard(locked_);
  // How many gaps there are depends on timing, so they must never make the list grow.
  if (2 * (extents_.size() + 2) > extents_.capacity()) return;
  const auto holds_data = [&](const Extent& extent) {
    return !std::less<>()(data, extent.data) && std::less<>()(data, extent.data + extent.size);
  };
  auto place = static_cast<std::size_t>(std::ranges::find_if(extents_, holds_data) - extents_.begin());
  if (const auto before = static_cast<std::size_t>(static_cast<const std::byte*>(data) - extents_[place].data);
      before != 0)
    cut(place++, before);
  cut(place, bytes);
  extents_[place].owner = no_owner;
  join(place, place);
}

void SlabPool::release(std::uint32_t owner, std::size_t bytes) noexcept {
  if (bytes == 0) return;
  const SpinGuard guard(locked_);
  live_bytes_ -= bytes;
  for (Extent& extent : extents_) {
    if (extent.owner == owner) extent.owner = no_owner;
  }
  join(0, extents_.size());
}

}  // namespace scree
