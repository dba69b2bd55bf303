#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "parallel/buffer.hpp"
#include "step/reports/touch.hpp"

namespace scree {

/// In doubles, since a floor may bear a million points.
struct LoadSum {
  Position force;
  Position torque;
};

/// Each body's share of a list of contact points, and its total load. The first request, from any thread, finds all.
class LoadTable {
 public:
  explicit LoadTable(Memory* memory) : entries_(memory), earlier_(memory) {}

  /// Call this when the points have changed.
  void forget() { is_current_.store(false, std::memory_order_relaxed); }
  [[nodiscard]] LoadSum of(BodyId body, std::span<const ContactPoint> points, std::span<const ForceArms> arms) const;
  void append_points(BodyId body, std::span<const ContactPoint> points, std::span<const ForceArms> arms,
                     std::vector<ContactPoint>& found) const;

 private:
  struct Entry {
    LoadSum sum;
    std::uint64_t round = 0;  ///< an entry from an earlier one counts as zero, which saves clearing them all
    std::uint32_t generation = 0;
    std::uint32_t last = none;  ///< the body's last point
  };

  /// A blank one if the body has no point.
  [[nodiscard]] Entry entry_of(BodyId body, std::span<const ContactPoint> points,
                               std::span<const ForceArms> arms) const;
  void add_up(std::span<const ContactPoint> points, std::span<const ForceArms> arms) const;
  /// Returns the body's point before this one.
  std::uint32_t add(BodyId body, std::uint32_t point, const Vec3& force, const Vec3& torque) const;

  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_current_{false};
  mutable std::uint64_t round_ = 0;
  mutable Buffer<Entry> entries_;                         ///< by slot
  mutable Buffer<std::array<std::uint32_t, 2>> earlier_;  ///< by point: the one before it, for a and for b
};

}  // namespace scree
