#pragma once

#include <cstdint>
#include <span>

#include "collision/continuous/impact.hpp"
#include "parallel/buffer.hpp"

namespace scree {

/// The contact points of islands that take a step in parts. A point that stays where it is through several parts is
/// reported once. Forces are means over the whole step.
class PartLog {
 public:
  explicit PartLog(Memory* memory) : points_(memory), entries_(memory), merged_(memory) {}

  void clear();
  /// `share` is the part's length over the whole step's. A body that rattles has thousands of impacts, so one that
  /// `is_cast` is compared with only its pair's latest points.
  void add(Impact point, float share, bool is_cast = false);
  /// Call this after adding the points of each part.
  void end_part();

  [[nodiscard]] std::span<const Impact> points() const { return points_; }

 private:
  struct Entry {
    BodyPairEvent pair;
    std::uint32_t point = 0;
    std::uint32_t last_part = 0;
  };

  Entry* find_earlier(const Impact& point, bool is_cast);

  Buffer<Impact> points_;
  Buffer<Entry> entries_;  ///< those of earlier parts come first, by pair
  Buffer<Entry> merged_;
  std::size_t earlier_ = 0;
  std::uint32_t part_ = 0;
};

}  // namespace scree
