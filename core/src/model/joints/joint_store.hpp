#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

#include "model/bodies/body_graph.hpp"
#include "model/bodies/resting_bodies.hpp"
#include "model/joints/joint.hpp"

namespace scree {

/// A checked joint that is ready to be added, or to take the place of the one that it was copied from.
struct NewJoint {
  Joint joint;
  Drives drives;
  JointLoad load;
  JointControl control;
};

/// Every joint, in parallel arrays by the index in its handle. The dynamic bodies of a joint are both awake or both
/// asleep, and so are those of coupled joints. Only `reserve`, `change`, `couple` and `start_step` can fail, and then
/// they change nothing.
class JointStore {
 public:
  JointStore(Bodies& bodies, RestingBodies& resting, Memory* memory);

  Tracked<Joint> joints;
  Tracked<JointLoad> loads;
  Tracked<Drives> drives;
  /// Empty until some joint has a control, and then it covers at least those that do.
  Tracked<JointControl> controls;
  /// N·m, by body slot: force times arm, summed over the body's joints in the last step.
  Tracked<float> strains;
  /// Whether anything that a `JointList` holds has changed since it was made.
  bool changed = false;

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool contains(JointId id) const {
    return id.index < joints.size() && id.generation % 2 == 1 && joints[id.index].generation == id.generation;
  }
  /// Whether the body has a joint that is not suspended.
  [[nodiscard]] bool holds(Slot body) const {
    return graph_.first(body) != none && (bodies_.disabled_count == 0 || has_working_joint(body));
  }
  [[nodiscard]] std::span<const JointEvent> events() const { return events_; }

  [[nodiscard]] JointId id_of(std::uint32_t index) const { return {index, joints[index].generation}; }
  [[nodiscard]] NewJoint copy_of(std::uint32_t index) const;
  /// Whether a motor or a servo is moving the joint, however slowly. `slop` is for offsets, and then for angles.
  [[nodiscard]] bool is_running(std::uint32_t index, const std::array<float, 2>& slop) const;

  [[nodiscard]] std::size_t coupling_count() const { return coupling_count_; }
  /// The joint that one follows, or `none`.
  [[nodiscard]] std::uint32_t leader_of(std::uint32_t index) const {
    return joints[index].coupled ? controls[index].coupling.leader : none;
  }
  /// Calls visit(joint) for a joint's leader, and then for its followers.
  template <class Visit>
  void for_each_coupled(std::uint32_t index, const Visit& visit) const {
    if (!joints[index].coupled) return;
    if (leader_of(index) != none) visit(leader_of(index));
    for (std::uint32_t next = controls[index].first_follower; next != none; next = controls[next].next_follower)
      visit(next);
  }

  void reserve(std::size_t more, bool with_controls);
  JointId add(const NewJoint& joint);
  void remove(std::uint32_t index);
  /// Takes the drives, servos and pose drive of an edited copy. If they differ, it wakes the joint's bodies.
  void change(std::uint32_t index, const NewJoint& edited);
  /// The target of a drive's servo, or else of its spring.
  [[nodiscard]] float target(std::uint32_t index, std::size_t drive) const;
  void set_target(std::uint32_t index, std::size_t drive, float target);
  /// Replaces the joint's coupling. One with no leader ends it.
  void couple(std::uint32_t index, const Coupling& coupling);
  /// Forgets the forces of some joints, and counts their turns afresh. The indices must ascend.
  void reset(std::span<const std::uint32_t> indices);

  /// Removes and reports the joints of a body that is about to be removed.
  void remove_all_of(Slot body);
  /// Wakes the bodies that are jointed to one that has been changed.
  void disturb_all_of(Slot body);
  /// Forgets the forces in the joints of a body that has just been disabled.
  void unload_all_of(Slot body);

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
    return std::tuple(&J::joints, &J::loads, &J::drives, &J::controls, &J::strains, &J::graph_, &J::count_,
                      &J::coupling_count_, &J::queued_, &J::pending_, &J::events_);
  }
  void after_copy() { changed = true; }

 private:
  void wake(Slot body);
  void wake_bodies_of(std::uint32_t index);
  /// Updates the flags of a joint that is new or has new settings, and wakes its bodies.
  void disturb(std::uint32_t index);
  void uncouple(std::uint32_t index);
  void align_turns(std::uint32_t root, std::span<const std::uint32_t> indices);
  [[nodiscard]] bool has_working_joint(Slot body) const;
  void remove_queued(JointEvent::Cause cause);

  Bodies& bodies_;
  RestingBodies& resting_;

  BodyGraph graph_;
  std::size_t count_ = 0;
  std::size_t coupling_count_ = 0;
  /// The joints to remove, or in `disturb_all_of` the bodies to wake. This and the next have room for every joint, and
  /// this one for the joints that they are coupled to as well.
  Buffer<std::uint32_t> queued_;
  Buffer<JointEvent> pending_;
  Buffer<JointEvent> events_;
};

}  // namespace scree
