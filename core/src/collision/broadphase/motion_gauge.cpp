#include "collision/broadphase/motion_gauge.hpp"

#include <algorithm>
#include <utility>

#include "collision/broadphase/axes.hpp"
#include "collision/broadphase/sample.hpp"

namespace scree {
namespace {

constexpr float steps_to_last = 4;
constexpr std::size_t bodies_per_fast_one = 6;

bool moved_fast(const Bounds& before, const Bounds& now) {
  const float allowed = fat_margin / steps_to_last * (extent(now, 0) + extent(now, 1) + extent(now, 2));
  return std::any_of(axes.begin(), axes.end(), [&](std::size_t axis) {
    return along(before.low, axis) - along(now.low, axis) > allowed ||
           along(now.high, axis) - along(before.high, axis) > allowed;
  });
}

}  // namespace

void MotionGauge::observe(std::span<const Bounds> boxes, bool same_bodies) {
  same_bodies = std::exchange(body_count_, boxes.size()) == boxes.size() && same_bodies;
  const std::size_t count = std::min(watched_.size(), (boxes.size() + 3) / 4);
  std::size_t fast = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Bounds& box = boxes[sample_index(i, boxes.size())];
    fast += moved_fast(std::exchange(watched_[i], box), box) ? 1 : 0;
  }
  // If the bodies were reordered, the samples say nothing about motion. But reordering in consecutive steps makes fat
  // boxes as useless as fast motion does.
  calm_ = same_bodies ? fast * bodies_per_fast_one <= count : calm_ && had_same_bodies_;
  had_same_bodies_ = same_bodies;
}

}  // namespace scree
