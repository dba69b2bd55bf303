#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>

#include "parallel/buffer.hpp"
#include "step/reports/touch.hpp"

namespace scree {

/// In doubles, since a floor may bear a million points.
struct LoadSum {
  Position force;
  Position torque;
};

/// Each body's total load from a list of contact points. The first request, from any thread, computes them all.
class LoadTable {
 public:
  explicit LoadTable(Memory* memory) : entries_(memory) {}

  /// Call this when the points have changed.
  void forget() { is_current_.store(false, std::memory_order_relaxed); }
  [[nodiscard]] LoadSum of(BodyId body, std::span<const ContactPoint> points, std::span<const ForceArms> arms) const;

 private:
  struct Entry {
    LoadSum sum;
    std::uint64_t round = 0;  ///< an entry from an earlier one counts as zero, which saves clearing them all
    std::uint32_t generation = 0;
  };

  void add_up(std::span<const ContactPoint> points, std::span<const ForceArms> arms) const;
  void add(BodyId body, const Vec3& force, const Vec3& torque) const;

  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_current_{false};
  mutable std::uint64_t round_ = 0;
  mutable Buffer<Entry> entries_;  ///< by slot
};

}  // namespace scree
