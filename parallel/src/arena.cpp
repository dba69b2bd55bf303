#include "parallel/arena.hpp"

#include <algorithm>
#include <functional>

#include "parallel/backoff.hpp"

namespace scree {
namespace {

constexpr std::size_t smallest_slab = std::size_t{16} << 10;
constexpr std::size_t largest_usual_slab = std::size_t{16} << 20;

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
  for (const Slab& slab : slabs_) memory_->deallocate(slab.data, slab.size, cache_line);
}

void SlabPool::keep_spare(std::size_t jitter) {
  // At worst each slab ends in a gap just short of the largest request, and the other arena has just opened the
  // biggest. Neither that bound nor the peak depends on timing, so neither does the decision to allocate.
  const auto surely_holds = [&](std::size_t bytes) {
    std::size_t usable = 0;
    std::size_t biggest = 0;
    for (const Slab& slab : slabs_) {
      const std::size_t room = slab.size - std::min(slab.size, largest_request_);
      usable += room;
      biggest = std::max(biggest, room);
    }
    return usable - biggest >= bytes;
  };
  // The gap between the two margins lets the peak fluctuate without a new slab each time.
  if (surely_holds(peak_bytes_ + peak_bytes_ / 32)) return;
  while (!surely_holds(peak_bytes_ + peak_bytes_ / 7 + jitter)) add_slab(largest_request_);
}

void* SlabPool::take(std::uint32_t owner, std::size_t& owner_bytes, std::size_t bytes) {
  bytes = whole_lines(bytes);
  const SpinGuard guard(locked_);
  latest_ = find_room(owner, bytes);
  Slab& slab = slabs_[latest_];
  slab.owner = owner;
  slab.used += bytes;
  owner_bytes += bytes;
  live_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, live_bytes_);
  largest_request_ = std::max(largest_request_, bytes);
  return slab.data + (slab.used - bytes);
}

std::size_t SlabPool::find_room(std::uint32_t owner, std::size_t bytes) {
  const auto fits = [&](std::size_t i, std::uint32_t holder) {
    return slabs_[i].owner == holder && slabs_[i].size - slabs_[i].used >= bytes;
  };
  if (latest_ < slabs_.size() && fits(latest_, owner)) return latest_;
  for (const std::uint32_t holder : {owner, no_owner}) {
    for (std::size_t i = 0; i < slabs_.size(); ++i) {
      if (fits(i, holder)) return i;
    }
  }
  add_slab(bytes);
  return slabs_.size() - 1;
}

void SlabPool::add_slab(std::size_t request) {
  // A slab holds several requests, so that little is wasted at its end. It is a small share of the peak, so that little
  // is wasted when an arena has only just started it.
  request = std::max(request, largest_request_);
  const std::size_t usual = std::clamp(std::max(4 * request, peak_bytes_ / 24), smallest_slab, largest_usual_slab);
  const std::size_t size = whole_lines(std::max(usual, 2 * request));
  slabs_.reserve(slabs_.size() + 1);
  slabs_.push_back({static_cast<std::byte*>(memory_->allocate(size, cache_line)), size, 0, 0, no_owner});
}

void SlabPool::give_back(const void* data, std::size_t bytes) noexcept {
  const SpinGuard guard(locked_);
  Slab& slab = *std::find_if(slabs_.begin(), slabs_.end(), [&](const Slab& candidate) {
    return !std::less<>()(data, candidate.data) && std::less<>()(data, candidate.data + candidate.size);
  });
  slab.given_back += whole_lines(bytes);
  if (slab.given_back == slab.used) slab = {slab.data, slab.size, 0, 0, no_owner};
}

void SlabPool::release(std::uint32_t owner, std::size_t bytes) noexcept {
  const SpinGuard guard(locked_);
  live_bytes_ -= bytes;
  for (Slab& slab : slabs_) {
    if (slab.owner == owner) slab = {slab.data, slab.size, 0, 0, no_owner};
  }
}

}  // namespace scree
