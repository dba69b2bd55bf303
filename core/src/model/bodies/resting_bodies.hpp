#pragma once

#include <optional>
#include <tuple>

#include "collision/broadphase/bounds_tree.hpp"
#include "model/bodies/bodies.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// Keeps the static and sleeping bodies in trees of slots, and puts bodies to sleep and wakes them.
class RestingBodies {
 public:
  RestingBodies(Bodies& bodies, const ShapeTable& shapes, float length_scale, Memory* memory)
      : bodies_(bodies),
        shapes_(shapes),
        length_scale_(length_scale),
        statics_(memory),
        sleepers_(memory),
        found_(memory) {}

  [[nodiscard]] const BoundsTree& statics() const { return statics_; }
  [[nodiscard]] const BoundsTree& sleepers() const { return sleepers_; }
  /// Brings the trees into their fastest form.
  void tidy();
  [[nodiscard]] bool is_tidy() const { return statics_.is_tidy() && sleepers_.is_tidy(); }

  /// After this, adding that many static bodies and waking the bodies near them cannot fail.
  void reserve_statics(std::size_t more, std::size_t new_slots);
  void add_static(BodyIndex index) { statics_.insert(bodies_.poses[index].slot, bounds_of(index)); }
  void remove_static(BodyIndex index) { statics_.erase(bodies_.poses[index].slot); }

  /// After this, putting that many bodies to sleep cannot fail.
  void reserve_sleepers(std::size_t more);
  /// Stops an awake body. Its slot must already be in the ring of its island.
  void put_to_sleep(Slot slot);

  /// Wakes a sleeping body's whole island, or resets an awake body's sleep timer. Returns the body's new index.
  BodyIndex wake(Slot slot);
  /// Wakes whatever sleeps against a body, which is about to change or has just changed. Returns its new index.
  BodyIndex wake_neighbours(Slot slot);
  /// Wakes whatever sleeps against a box, which is given in the frame of a body's shape.
  void wake_near(Slot slot, const Bounds& box);
  void wake_all();
  /// The same, for edits that may come in thousands. Only a step runs the sleep timers, so all but the first call
  /// before each step cost nothing.
  void wake_all_before(std::uint32_t step_number);

  static constexpr auto state() {
    using R = RestingBodies;
    return std::tuple(&R::length_scale_, &R::statics_, &R::sleepers_, &R::sleeper_count_, &R::all_woken_before_,
                      &R::found_);
  }

 private:
  [[nodiscard]] Bounds bounds_of(BodyIndex index) const;
  void wake_within(const Bounds& box);

  Bodies& bodies_;
  const ShapeTable& shapes_;
  float length_scale_;
  BoundsTree statics_;
  BoundsTree sleepers_;
  std::size_t sleeper_count_ = 0;
  std::optional<std::uint32_t> all_woken_before_;  ///< the number of a step
  Buffer<Slot> found_;                             ///< always has room for every sleeper
};

}  // namespace scree
