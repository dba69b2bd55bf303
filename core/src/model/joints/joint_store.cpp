#include "model/joints/joint_store.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/joints/joint_state.hpp"
#include "model/joints/servo.hpp"

namespace scree {
namespace {

bool suspends_collision(const Joint& joint) {
  return !joint.collide_connected && joint.bodies[0] != none && joint.bodies[1] != none;
}

/// A joint in a train of coupled ones. Its position is gain × that of the joint that leads them all, plus offset.
struct Geared {
  std::uint32_t joint = none;
  std::size_t drive = 0;
  double gain = 1;
  double offset = 0;
};

/// Calls visit(geared) for the joints that follow `root`, directly or not, from its `drive`.
template <class Visit>
void for_each_geared(const Tracked<JointControl>& controls, const Geared& root, const Visit& visit) {
  visit(root);
  Geared at = root;
  for (std::uint32_t next = controls[root.joint].first_follower; next != none || at.joint != root.joint;) {
    if (next == none) {
      const JointControl& done = controls[at.joint];
      const Coupling& up = done.coupling;
      at = {up.leader, up.leader_drive, at.gain / up.ratio, (at.offset - up.offset) / up.ratio};
      next = done.next_follower;
    } else if (const Coupling& down = controls[next].coupling; down.leader_drive == at.drive) {
      at = {next, down.drive, at.gain * down.ratio, at.offset * down.ratio + down.offset};
      visit(at);
      next = controls[next].first_follower;
    } else {
      next = controls[next].next_follower;
    }
  }
}

}  // namespace

JointStore::JointStore(Bodies& bodies, RestingBodies& resting, Memory* memory)
    : joints(memory),
      loads(memory),
      drives(memory),
      controls(memory),
      strains(memory),
      bodies_(bodies),
      resting_(resting),
      graph_(memory),
      queued_(memory),
      pending_(memory),
      events_(memory) {}

NewJoint JointStore::copy_of(std::uint32_t index) const {
  return {joints[index], drives[index], loads[index], joints[index].has_control() ? controls[index] : JointControl{}};
}

bool JointStore::is_running(std::uint32_t index, const std::array<float, 2>& slop) const {
  for (std::size_t i = 0; i < drives[index].size(); ++i) {
    const Drive& drive = drives[index][i];
    const float least = slop[i / twist_drive];
    if (joints[index].has_servo(i) ? is_under_way(controls[index].servos[i], drive, least) : drive.is_running(least))
      return true;
  }
  return false;
}

void JointStore::reserve(std::size_t more, bool with_controls) {
  if (more == 0) return;
  const std::size_t slots = bodies_.slots.size();
  joints.reserve(count_ + more);
  loads.reserve(count_ + more);
  drives.reserve(count_ + more);
  if (with_controls) controls.grow_to(joints.size() + more, {});
  queued_.reserve(count_ + more + 4 * (coupling_count_ + (with_controls ? more : 0)));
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
  joints.edit(index) = joint.joint;
  joints.edit(index).generation = generation;
  loads.edit(index) = joint.load;
  drives.edit(index) = joint.drives;
  if (index < controls.size()) {
    controls.edit(index) = joint.control;
    controls.edit(index).coupling = {};
  }
  if (suspends_collision(joint.joint)) bodies_.filters.suspend_pair(first, second);
  ++count_;
  changed = true;
  disturb(index);
  if (joint.control.coupling.leader != none) couple(index, joint.control.coupling);
  return {index, generation};
}

void JointStore::remove(std::uint32_t index) {
  Joint& joint = joints.edit(index);
  while (joint.coupled) uncouple(leader_of(index) != none ? index : controls[index].first_follower);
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

void JointStore::change(std::uint32_t index, const NewJoint& edited) {
  Joint& joint = joints.edit(index);
  const bool has_control = edited.joint.has_control() || joint.has_control();
  if (has_control) controls.grow_to(joints.size(), {});
  const bool has_new_kind = edited.joint.servos != joint.servos || edited.joint.posed != joint.posed;
  if (!has_new_kind && edited.drives == drives[index] && (!has_control || edited.control == controls[index])) return;
  // A pose drive's axes come between the others, whose forces would be taken for its own.
  if (edited.joint.posed != joint.posed)
    std::fill(loads.edit(index).forces.begin() + 3, loads.edit(index).forces.end(), 0.0F);
  changed = changed || has_new_kind;
  joint = edited.joint;
  drives.edit(index) = edited.drives;
  if (has_control) controls.edit(index) = edited.control;
  disturb(index);
}

float JointStore::target(std::uint32_t index, std::size_t drive) const {
  return joints[index].has_servo(drive) ? controls[index].servos[drive].target : drives[index][drive].target;
}

void JointStore::set_target(std::uint32_t index, std::size_t drive, float target) {
  float& kept =
      joints[index].has_servo(drive) ? controls.edit(index).servos[drive].target : drives.edit(index)[drive].target;
  if (std::exchange(kept, target) != target) wake_bodies_of(index);
}

void JointStore::couple(std::uint32_t index, const Coupling& coupling) {
  if (coupling.leader == none) return uncouple(index);
  controls.grow_to(std::size_t{std::max(index, coupling.leader)} + 1, {});
  queued_.reserve(count_ + 4 * (coupling_count_ + 1));
  if (coupling == controls[index].coupling) return;
  uncouple(index);
  std::uint32_t* place = &controls.edit(coupling.leader).first_follower;
  while (*place < index) place = &controls.edit(*place).next_follower;
  controls.edit(index).next_follower = std::exchange(*place, index);
  controls.edit(index).coupling = coupling;
  ++coupling_count_;
  changed = true;
  for (const std::uint32_t joint : {index, coupling.leader}) {
    joints.edit(joint).coupled = true;
    wake_bodies_of(joint);
  }
}

void JointStore::uncouple(std::uint32_t index) {
  const std::uint32_t leader = leader_of(index);
  if (leader == none) return;
  std::uint32_t* place = &controls.edit(leader).first_follower;
  while (*place != index) place = &controls.edit(*place).next_follower;
  *place = std::exchange(controls.edit(index).next_follower, none);
  controls.edit(index).coupling = {};
  --coupling_count_;
  changed = true;
  for (const std::uint32_t joint : {index, leader}) {
    joints.edit(joint).coupled = controls[joint].coupling.leader != none || controls[joint].first_follower != none;
    wake_bodies_of(joint);
  }
}

void JointStore::reset(std::span<const std::uint32_t> indices) {
  for (const std::uint32_t index : indices) {
    loads.edit(index) = {.break_force = loads[index].break_force, .break_torque = loads[index].break_torque};
    for (Drive& drive : drives.edit(index)) drive.motor_force = drive.spring_force = drive.position = 0;
    drives.edit(index)[twist_drive].position = first_twist(bodies_, joints[index], drives[index][twist_drive]);
    wake_bodies_of(index);
  }
  for (const std::uint32_t index : indices) {
    if (joints[index].coupled && leader_of(index) == none) align_turns(index, indices);
  }
}

/// A fast wheel of a train may have made many turns to reach its pose. The slowest joint, or a rack, says how many.
void JointStore::align_turns(std::uint32_t root, std::span<const std::uint32_t> indices) {
  for (std::size_t drive = 0; drive < drives[root].size(); ++drive) {
    const auto is_reset = [&](const Geared& geared) { return std::ranges::binary_search(indices, geared.joint); };
    const auto ambiguity = [&](const Geared& geared) {
      return geared.drive == twist_drive && is_reset(geared) ? std::abs(geared.gain) : 0;
    };
    Geared surest{root, drive};
    for_each_geared(controls, {root, drive}, [&](const Geared& geared) {
      if (ambiguity(geared) < ambiguity(surest)) surest = geared;
    });
    const double earlier = drives[surest.joint][surest.drive].position;
    const double position = axis_state(bodies_, joints[surest.joint], surest.drive, earlier).position;
    for_each_geared(controls, {root, drive}, [&](const Geared& geared) {
      if (ambiguity(geared) == 0) return;
      const double near = geared.gain * (position - surest.offset) / surest.gain + geared.offset;
      drives.edit(geared.joint)[twist_drive].position =
          static_cast<float>(axis_state(bodies_, joints[geared.joint], twist_drive, near).position);
    });
  }
}

void JointStore::disturb(std::uint32_t index) {
  Joint& joint = joints.edit(index);
  const bool driven = !std::ranges::all_of(drives[index], &Drive::is_idle);
  const bool powered = std::ranges::any_of(drives[index], &Drive::is_powered);
  changed = changed || driven != joint.driven || powered != joint.powered;
  joint.powered = powered;
  joint.driven = driven;
  wake_bodies_of(index);
}

void JointStore::wake_bodies_of(std::uint32_t index) {
  for (const Slot body : joints[index].bodies) wake(body);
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
  graph_.for_each(body, [&](BodyGraph::Edge index, Slot partner) {
    queued_.push_back(partner);
    for_each_coupled(index, [&](std::uint32_t other) {
      for (const Slot end : joints[other].bodies) queued_.push_back(end);
    });
  });
  std::sort(queued_.begin(), queued_.end());
  for (const Slot partner : queued_) wake(partner);
  changed = changed || !queued_.empty();
  queued_.clear();
}

void JointStore::unload_all_of(Slot body) {
  graph_.for_each(body, [&](BodyGraph::Edge index, Slot partner) {
    loads.edit(index) = {.break_force = loads[index].break_force, .break_torque = loads[index].break_torque};
    for (Drive& drive : drives.edit(index)) drive.motor_force = drive.spring_force = 0;
    strains.edit(body) = 0;
    if (partner != none && !holds(partner)) strains.edit(partner) = 0;
  });
}

bool JointStore::has_working_joint(Slot body) const {
  if (!joints[graph_.first(body)].is_suspended(bodies_)) return true;
  bool found = false;
  graph_.for_each(body, [&](BodyGraph::Edge index, Slot) { found = found || !joints[index].is_suspended(bodies_); });
  return found;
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
