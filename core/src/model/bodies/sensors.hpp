#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <tuple>

#include "model/bodies/body_records.hpp"
#include "parallel/buffer.hpp"

namespace scree {

/// Counts the bodies that are sensors or have such children, and lists those that were edited since the last step.
/// A step looks at no other sensor unless it is awake, or an awake body is near it.
class Sensors {
 public:
  explicit Sensors(Memory* memory) : edited_(memory) {}

  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::size_t size() const { return count_; }

  /// For a body that has been added, edited or removed.
  void update(Slot slot, bool sensed, bool senses) noexcept {
    count_ = count_ + (senses ? 1 : 0) - (sensed ? 1 : 0);
    if (sensed || senses) note(slot);
  }

  /// Has the next step look at a body's visits, even if it is not awake.
  void note(Slot slot) noexcept try {
    if (edited_.size() > 4 * count_) note_all();
    if (!all_edited_ && (edited_.empty() || edited_.back() != slot)) edited_.push_back(slot);
  } catch (const std::bad_alloc&) {
    note_all();
  }
  void note_all() noexcept { all_edited_ = true; }

  [[nodiscard]] bool all_edited() const { return all_edited_; }
  /// It may repeat a slot, and hold those of removed bodies.
  [[nodiscard]] std::span<const Slot> edited() const { return edited_; }
  void forget_edits() {
    edited_.clear();
    all_edited_ = false;
  }

  static constexpr auto state() { return std::tuple(&Sensors::count_, &Sensors::edited_, &Sensors::all_edited_); }

 private:
  std::size_t count_ = 0;
  Buffer<Slot> edited_;
  bool all_edited_ = false;
};

}  // namespace scree
