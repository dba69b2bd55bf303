#include "broadphase/pair_store.hpp"

#include <atomic>
#include <utility>

#include "broadphase/pair_sort.hpp"

namespace scree {

void PairStore::reset(Tiling tiles, std::size_t workers) {
  arena_.reset();
  tiles_ = tiles;
  lists_.assign(tiles.count(), {nullptr, false});
  touched_.prepare(workers);
  tally_stride_ = tiles.count() + cache_line / sizeof(std::uint32_t);
  if (tallies_.size() < workers * tally_stride_) tallies_.assign(workers * tally_stride_, 0);
}

void PairStore::add(std::span<const BodyPair> pairs, std::size_t worker) {
  if (pairs.empty()) return;
  const Tiling tiles = tiles_;
  std::uint32_t* const tallies = &tallies_[worker * tally_stride_];
  std::uint32_t* const touched = touched_.room(worker, tiles.count());
  const std::span<std::uint32_t> b = arena_.allocate<std::uint32_t>(pairs.size());
  const std::span<std::uint16_t> a = arena_.allocate<std::uint16_t>(pairs.size());

  std::size_t run_count = 0;
  for (const BodyPair& pair : pairs) {
    const std::uint32_t tile = tiles.tile_of(pair.a);
    if (tallies[tile]++ == 0) touched[run_count++] = tile;
  }
  const auto clear_tallies = [&] {
    for (std::size_t i = 0; i < run_count; ++i) tallies[touched[i]] = 0;
  };
  std::span<Run> runs;
  try {
    runs = arena_.allocate<Run>(run_count);
  } catch (...) {
    clear_tallies();
    throw;
  }

  std::uint32_t start = 0;
  for (std::size_t i = 0; i < run_count; ++i) {
    const std::uint32_t size = std::exchange(tallies[touched[i]], start);
    Run* const next = std::atomic_ref(lists_[touched[i]].first).exchange(&runs[i], std::memory_order_relaxed);
    runs[i] = {next, &a[start], &b[start], size};
    start += size;
  }
  const std::uint32_t within_tile = (1U << tiles.shift) - 1;
  for (const BodyPair pair : pairs) {
    const std::uint32_t place = tallies[tiles.tile_of(pair.a)]++;
    a[place] = static_cast<std::uint16_t>(pair.a & within_tile);
    b[place] = pair.b;
  }
  clear_tallies();
}

std::size_t PairStore::size(std::uint32_t tile) const {
  std::size_t total = 0;
  for (const Run* run = first_run(tile); run != nullptr; run = run->next) total += run->size;
  return total;
}

void PairStore::sort(std::uint32_t tile, BodyPair* scratch) {
  if (std::exchange(lists_[tile].sorted, true)) return;
  BodyPair* end = scratch;
  for (const Run* run = first_run(tile); run != nullptr; run = run->next) {
    for (std::size_t i = 0, size = run->size; i < size; ++i) *end++ = {run->a[i], run->b[i]};
  }
  const BodyPair* sorted = sort_pairs({scratch, end}, end).data();
  for (const Run* run = first_run(tile); run != nullptr; run = run->next) {
    for (std::size_t i = 0, size = run->size; i < size; ++i, ++sorted) {
      run->a[i] = static_cast<std::uint16_t>(sorted->a);
      run->b[i] = sorted->b;
    }
  }
}

}  // namespace scree
