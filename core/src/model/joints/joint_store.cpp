#include "model/joints/joint_store.hpp"

#include <algorithm>

namespace scree {
namespace {

bool suspends_collision(const Joint& joint) {
  return !joint.collide_connected && joint.bodies[0] != none && joint.bodies[1] != none;
}

}  // namespace

JointStore::JointStore(Bodies& bodies, RestingBodies& resting, Memory* memory)
    : joints(memory),
      loads(memory),
      drives(memory),
      strains(memory),
      bodies_(bodies),
      resting_(resting),
      graph_(memory),
      queued_(memory),
      pending_(memory),
      events_(memory) {}

void JointStore::reserve(std::size_t more) {
  if (more == 0) return;
  const std::size_t slots = bodies_.slots.size();
  joints.reserve(count_ + more);
  loads.reserve(count_ + more);
  drives.reserve(count_ + more);
  queued_.reserve(count_ + more);
  pending_.reserve(pending_.size() + count_ + more);
  strains.grow_to(slots, 0);
  graph_.reserve(more, slots);
  bodies_.filters.reserve_pairs(more, slots);
}

JointId JointStore::add(const NewJoint& joint) {
  const auto [first, second] = joint.joint.bodies;
  const std::uint32_t index = graph_.add(first, second);
  if (index == joints.size()) {
    joints.push_back({});
    loads.extend(1);
    drives.extend(1);
  }
  const std::uint32_t generation = joints[index].generation + 1;
  joints[index] = joint.joint;
  joints[index].generation = generation;
  loads[index] = joint.load;
  drives[index] = joint.drives;
  if (suspends_collision(joint.joint)) bodies_.filters.suspend_pair(first, second);
  ++count_;
  changed = true;
  disturb(index);
  return {index, generation};
}

void JointStore::remove(std::uint32_t index) {
  Joint& joint = joints[index];
  if (suspends_collision(joint)) bodies_.filters.resume_pair(joint.bodies[0], joint.bodies[1]);
  graph_.remove(index);
  ++joint.generation;
  --count_;
  changed = true;
  for (const Slot body : joint.bodies) {
    wake(body);
    if (body != none && !holds(body)) strains.edit(body) = 0;
  }
}

void JointStore::disturb(std::uint32_t index) {
  Joint& joint = joints[index];
  const bool driven = !std::ranges::all_of(drives[index], &Drive::is_idle);
  const bool powered = std::ranges::any_of(drives[index], &Drive::is_powered);
  changed = changed || driven != joint.driven || powered != joint.powered;
  joint.powered = powered;
  joint.driven = driven;
  for (const Slot body : joint.bodies) wake(body);
}

void JointStore::wake(Slot body) {
  if (body != none) resting_.wake(body);
}

void JointStore::remove_all_of(Slot body) {
  graph_.for_each(body, [&](BodyGraph::Edge index, Slot) { queue_removal(index); });
  remove_queued(JointEvent::Cause::BodyRemoved);
}

void JointStore::disturb_all_of(Slot body) {
  // The order of waking decides the bodies' indices, so it must not depend on the order of the graph's edges.
  graph_.for_each(body, [&](BodyGraph::Edge, Slot partner) { queued_.push_back(partner); });
  std::sort(queued_.begin(), queued_.end());
  for (const Slot partner : queued_) wake(partner);
  changed = changed || !queued_.empty();
  queued_.clear();
}

void JointStore::remove_queued(JointEvent::Cause cause) {
  const auto id_of = [&](Slot body) { return body == none ? BodyId{} : bodies_.id_of(body); };
  std::sort(queued_.begin(), queued_.end());
  for (const std::uint32_t index : queued_) {
    const Joint& joint = joints[index];
    pending_.push_back({.joint = {index, joint.generation},
                        .first = id_of(joint.bodies[0]),
                        .second = id_of(joint.bodies[1]),
                        .cause = cause,
                        .reaction = {loads[index].force, loads[index].torque},
                        .user_data = joint.user_data});
    remove(index);
  }
  queued_.clear();
}

void JointStore::add_pending_event(const JointEvent& event) {
  pending_.reserve(pending_.size() + count_ + 1);
  pending_.push_back(event);
}

void JointStore::skip_index(std::uint32_t generation) {
  graph_.reserve(1, 0);
  graph_.add(none, none);
  joints.push_back({.generation = generation});
  loads.push_back({});
  drives.push_back({});
}

void JointStore::start_step() { events_.reserve(pending_.size() + count_); }

void JointStore::end_step() {
  remove_queued(JointEvent::Cause::Broke);
  events_.clear();
  events_.append(pending_);
  pending_.clear();
}

}  // namespace scree
