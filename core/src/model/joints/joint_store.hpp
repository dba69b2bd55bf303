#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

#include "model/bodies/body_graph.hpp"
#include "model/bodies/resting_bodies.hpp"
#include "model/joints/joint.hpp"

namespace scree {

/// A checked joint that is ready to be added.
struct NewJoint {
  Joint joint;
  Drives drives;
  JointLoad load;
};

/// Every joint, in parallel arrays by the index in its handle. The dynamic bodies of a joint are both awake or both
/// asleep. Only `reserve` and `start_step` can fail.
class JointStore {
 public:
  JointStore(Bodies& bodies, RestingBodies& resting, Memory* memory);

  Buffer<Joint> joints;
  Buffer<JointLoad> loads;
  Buffer<Drives> drives;
  /// N·m, by body slot: force times arm, summed over the body's joints in the last step.
  Tracked<float> strains;
  /// Whether anything that a `JointList` holds has changed since it was made.
  bool changed = false;

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool contains(JointId id) const {
    return id.index < joints.size() && id.generation % 2 == 1 && joints[id.index].generation == id.generation;
  }
  [[nodiscard]] bool holds(Slot body) const { return graph_.first(body) != none; }
  [[nodiscard]] std::span<const JointEvent> events() const { return events_; }

  void reserve(std::size_t more);
  JointId add(const NewJoint& joint);
  void remove(std::uint32_t index);
  /// Updates the flags of a joint that is new or has new settings, and wakes its bodies.
  void disturb(std::uint32_t index);

  /// Removes and reports the joints of a body that is about to be removed.
  void remove_all_of(Slot body);
  /// Wakes the bodies that are jointed to one that has been changed.
  void disturb_all_of(Slot body);

  void start_step();
  /// Queues an overloaded joint to break at the end of the step. Calls must come in a deterministic order.
  void queue_removal(std::uint32_t index) { queued_.push_back(index); }
  /// Breaks the overloaded joints, and publishes the step's events.
  void end_step();

  // For checkpoints, which rebuild a store index by index.
  [[nodiscard]] const BodyGraph& graph() const { return graph_; }
  /// The events that the next step will publish.
  [[nodiscard]] std::span<const JointEvent> pending_events() const { return pending_; }
  void add_pending_event(const JointEvent& event);
  /// Appends an index that holds no joint. It is not reused until `release`.
  void skip_index(std::uint32_t generation);
  void release(std::uint32_t index) { graph_.remove(index); }

  static constexpr auto state() {
    using J = JointStore;
    return std::tuple(&J::joints, &J::loads, &J::drives, &J::strains, &J::graph_, &J::count_, &J::queued_, &J::pending_,
                      &J::events_);
  }
  void after_copy() { changed = true; }

 private:
  void wake(Slot body);
  void remove_queued(JointEvent::Cause cause);

  Bodies& bodies_;
  RestingBodies& resting_;

  BodyGraph graph_;
  std::size_t count_ = 0;
  /// The joints to remove, or in `disturb_all_of` the bodies to wake. This and the next have room for every joint.
  Buffer<std::uint32_t> queued_;
  Buffer<JointEvent> pending_;
  Buffer<JointEvent> events_;
};

}  // namespace scree
