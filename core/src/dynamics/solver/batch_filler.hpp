#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/contacts/batch_links.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {

/// How many batches the contacts of one colour need. Those that found no colour may share bodies, so each gets a batch.
inline std::uint32_t batches_for(std::size_t contacts, std::size_t colour) {
  return static_cast<std::uint32_t>(colour == overflow_colour ? contacts : (contacts + lane_count - 1) / lane_count);
}

/// Notes that the batches of one colour share no body. `independent` is the first one's place in `independent_batches`.
inline void note_colour(std::uint8_t* independent, std::uint32_t batches, std::size_t colour) {
  const std::uint32_t most = colour == overflow_colour ? 1 : 255;
  for (std::uint32_t i = 0; i < batches; ++i) independent[i] = static_cast<std::uint8_t>(std::min(batches - i, most));
}

/// Puts the contacts of one colour into the lanes of a run's batches, each of which begins with its `BatchLinks`.
class BatchFiller {
 public:
  BatchFiller() = default;
  BatchFiller(const BatchRun& run, std::uint32_t first_batch, std::size_t colour)
      : batch_(run.batches + first_batch * batch_size(run.kind)),
        batch_size_(static_cast<std::uint32_t>(batch_size(run.kind))),
        lane_(0),
        alone_(colour == overflow_colour) {}

  void add(const Link& link) {
    prefetch(batch_ + batch_size_, sizeof(BatchLinks));
    links().a.set(lane_, link.a);
    links().b.set(lane_, link.b);
    links().contacts[lane_] = link.contact;
    lane_ = static_cast<std::uint16_t>((lane_ + 1) % lane_count);
    batch_ += lane_ == 0 ? batch_size_ : 0;
    if (alone_) finish();
  }

  /// Fills the rest of a batch with copies of its first lane.
  void finish() {
    if (lane_ == 0) return;
    for (BatchLinks& batch = links(); lane_ < lane_count; ++lane_) {
      batch.a.set(lane_, batch.a[0]);
      batch.b.set(lane_, batch.b[0]);
      batch.contacts[lane_] = batch.contacts[0];
    }
    lane_ = 0;
    batch_ += batch_size_;
  }

 private:
  [[nodiscard]] BatchLinks& links() const { return *reinterpret_cast<BatchLinks*>(batch_); }

  std::byte* batch_;
  std::uint32_t batch_size_;
  std::uint16_t lane_;
  bool alone_;
};

}  // namespace scree::SCREE_ISA
