#pragma once

#include <span>
#include <tuple>

#include "collision/broadphase/bounds_tree.hpp"
#include "model/bodies/bodies.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/union_find.hpp"

namespace scree {

/// Keeps the static and sleeping bodies in trees of slots, and puts bodies to sleep and wakes them. Waking cannot fail.
class RestingBodies {
 public:
  using BodyTest = FunctionRef<bool(BodyIndex)>;

  RestingBodies(Bodies& bodies, const ShapeTable& shapes, float length_scale, Memory* memory)
      : bodies_(bodies),
        shapes_(shapes),
        length_scale_(length_scale),
        statics_(memory),
        sleepers_(memory),
        found_(memory),
        islands_(memory) {}

  /// The threads that share the work when thousands of bodies sleep or wake. Call this before any does.
  void use(Team& team) { team_ = &team; }

  [[nodiscard]] const BoundsTree& statics() const { return statics_; }
  [[nodiscard]] const BoundsTree& sleepers() const { return sleepers_; }
  /// The box that a body has, or would have, in a tree.
  [[nodiscard]] Bounds bounds_of(BodyIndex index) const;
  /// Brings the trees into their fastest form. The team may be null.
  void tidy(Team* team);

  /// After this, adding that many static bodies and waking the bodies near them cannot fail.
  void reserve_statics(std::size_t more, std::size_t new_slots);
  void add_static(BodyIndex index) { statics_.insert(bodies_.poses[index].slot, bounds_of(index)); }
  void remove_static(BodyIndex index) { statics_.erase(bodies_.poses[index].slot); }

  /// After this, putting that many bodies to sleep cannot fail.
  void reserve_sleepers(std::size_t more);
  /// Stops an awake body. Its slot must already be in the ring of its island.
  void put_to_sleep(Slot slot);
  /// The same for many, whose indices must ascend.
  void put_to_sleep(std::span<const BodyIndex> indices);

  /// Wakes a sleeping body's whole island, or resets an awake body's sleep timer. Returns the body's new index.
  BodyIndex wake(Slot slot);
  /// Wakes these sleepers' islands, and reorders the list. Its order does not matter, and it may have repeats.
  void wake_each(std::span<Slot> slots);
  /// Wakes the sleepers that pass a test, of those whose boxes meet a body's. Returns the body's new index.
  BodyIndex wake_neighbours(Slot slot, BodyTest test);
  /// Wakes whatever may sleep against a body within a box, which is given in the frame of its shape.
  void wake_near(Slot slot, const Bounds& box) {
    wake_near(slot, box, [](BodyIndex) { return true; });
  }
  /// The same for those that pass a test.
  void wake_near(Slot slot, const Bounds& box, BodyTest test);
  /// Calls `wake` for the bodies that pass a test, which several threads may make at once.
  void wake_where(BodyTest test);
  void wake_all();

  static constexpr auto state() {
    using R = RestingBodies;
    return std::tuple(&R::length_scale_, &R::statics_, &R::sleepers_, &R::found_);
  }

 private:
  void wake_within(const Bounds& box, BodyTest test);
  void stop(BodyIndex index);
  /// Stops counting beyond `most`.
  [[nodiscard]] std::size_t island_size(Slot slot, std::size_t most) const;
  void wake_island(Slot slot);
  void wake_together(std::span<const Slot> slots) noexcept;
  void open_rings(std::span<const Slot> slots);
  void wake_opened();

  Bodies& bodies_;
  const ShapeTable& shapes_;
  Team* team_ = nullptr;
  float length_scale_;
  BoundsTree statics_;
  BoundsTree sleepers_;
  Buffer<std::uint32_t> found_;  ///< scratch, which always has room for every sleeper; empty between calls
  UnionFind islands_;
};

}  // namespace scree
