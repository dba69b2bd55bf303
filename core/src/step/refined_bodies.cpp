#include "step/refined_bodies.hpp"

#include <algorithm>

namespace scree {
namespace {

/// A solved contact has the forces of the end of the step. They are a fair start unless it has yet to close.
void withdraw_contacts(const Verdicts& verdicts, bool solved, const ContactList& list, const Bodies& bodies) {
  for (Contact& contact : list.contacts) {
    if (contact.has(Contact::Refined) || !contact.touches()) continue;
    if (!verdicts.refines(contact.has(Contact::FixedA) ? contact.b : contact.a)) continue;
    contact.flags |= Contact::Refined;
    if (!solved || separation_of(contact, list, bodies) <= 0) continue;
    contact.take_forces({});
    if (contact.is_wide()) WideManifold::of(list.manifolds[contact.manifold]).forces = {};
  }
}

Vec3 shift_between(const Pose& from, const Pose& to) {
  return vector_cast<float>(to.origin - from.origin) +
         (rotate(to.orientation, to.centre) - rotate(from.orientation, from.centre));
}

Bounds enclosing(const Bounds& a, const Bounds& b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y), std::max(a.high.z, b.high.z)}};
}

}  // namespace

void RefinedBodies::clear() {
  any_ = any_rested = false;
  results_.clear();
  saved_joints_.clear();
}

void RefinedBodies::withdraw(const Verdicts& verdicts, bool solved, const ContactStore& contacts, const JointList& list,
                             const JointStore& joints, const Bodies& bodies, Team& team) {
  saved_joints_.grow_to(list.links.size(), {.joint = none});
  for (std::size_t i = 0; i < list.links.size(); ++i) {
    const JointLink& link = list.links[i];
    if (saved_joints_[i].joint != none || !verdicts.refines(link.hosts[0])) continue;
    SavedJoint& saved = saved_joints_[i] = {joints.loads[link.joint], joints.drives[link.joint], link.joint};
    if (solved) take_back_solve(link, saved.load, saved.drives);
    for (Drive& drive : saved.drives) drive.earlier_position = drive.position;
  }
  any_ = true;
  team.for_each("withdraw contacts", contacts.lists().size(), [&](std::size_t tile, std::size_t) {
    withdraw_contacts(verdicts, solved, contacts.lists()[tile], bodies);
  });
}

void RefinedBodies::restore_joints(JointStore& joints) const noexcept {
  for (const SavedJoint& saved : saved_joints_) {
    if (saved.joint == none) continue;
    joints.loads[saved.joint] = saved.load;
    joints.drives[saved.joint] = saved.drives;
  }
}

void RefinedBodies::commit(Bodies& bodies, Departures& departures) const noexcept {
  for (const Result& result : results_) {
    bodies.poses[result.row] = result.pose;
    bodies.velocities[result.row] = result.velocity;
    departures.add({result.row, result.shift, {}, result.pose.orientation, /*in_contact=*/true, /*is_swept=*/true});
  }
}

RefinedBodies::Group::Group(RefinedBodies& refined, const Verdicts& verdicts, Verdict verdict,
                            std::span<const Bounds> boxes, const JointList& list, Bodies& bodies)
    : refined_(refined),
      bodies_(bodies),
      awake_count_(bodies.awake_count),
      speck_count_(bodies.speck_count),
      moves_(bodies.moves) {
  list_members(verdicts, verdict, boxes, list);
  const auto count = static_cast<Row>(refined_.members_.size());
  for (Row row = 0; row < count; ++row) bodies_.swap_rows(row, outer_row(row));
  bodies_.awake_count = count;
  bodies_.speck_count = 0;
  bodies_.moves = std::max<Row>(count, 1);  // A rank takes part in collective parts even with no body.
}

RefinedBodies::Group::~Group() {
  for (auto row = static_cast<Row>(refined_.members_.size()); row-- > 0;) {
    const Member& member = refined_.members_[row];
    bodies_.poses[row] = member.pose;
    bodies_.velocities[row] = member.velocity;
    bodies_.loads[row] = member.load;
    bodies_.traits[row] = member.traits;
    bodies_.contacts[row] = member.contacts;
    bodies_.swap_rows(row, member.row);
  }
  bodies_.awake_count = awake_count_;
  bodies_.speck_count = speck_count_;
  bodies_.moves = moves_;
}

void RefinedBodies::Group::list_members(const Verdicts& verdicts, Verdict verdict, std::span<const Bounds> boxes,
                                        const JointList& list) {
  Buffer<Member>& members = refined_.members_;
  members.clear();
  refined_.joints_.clear();
  const auto enrol = [&](Row row) {
    members.push_back({bodies_.poses[row], bodies_.velocities[row], bodies_.loads[row], bodies_.contacts[row],
                       bodies_.traits[row], row});
  };
  Bounds region;
  for (Row row = 0; row < awake_count_; ++row) {
    if (verdicts.of(row) != verdict) continue;
    region = members.empty() ? boxes[row] : enclosing(region, boxes[row]);
    enrol(row);
  }
  if (members.empty()) return;

  const std::size_t dynamic = members.size();
  const Vec3 room = (region.high - region.low) / 2;
  region = {region.low - room, region.high + room};
  for (Row row = 0; row < awake_count_; ++row) {
    if (bodies_.traits[row].has(Traits::Kinematic) && overlap(boxes[row], region)) enrol(row);
  }
  for (const JointLink& link : list.links) {
    if (verdicts.of(link.hosts[0]) != verdict) continue;
    refined_.joints_.push_back({.joint = link.joint});
    for (std::size_t side = 0; side < 2; ++side) {
      const MountSource& source = list.source_of(link, side);
      if (source.is_stand_in() && bodies_.is_awake(source.row)) enrol(source.row);
    }
  }
  if (members.size() == dynamic) return;
  std::ranges::sort(members, {}, &Member::row);
  const auto same = [](const Member& a, const Member& b) { return a.row == b.row; };
  members.resize(static_cast<std::size_t>(std::unique(members.begin(), members.end(), same) - members.begin()));
}

void RefinedBodies::Group::start_part() const {
  for (Row row = 0; row < refined_.members_.size(); ++row) {
    bodies_.loads[row] = refined_.members_[row].load;
    bodies_.traits[row] = refined_.members_[row].traits;
  }
}

void RefinedBodies::Group::end_part(const JointStore& joints) const {
  for (auto& [joint, sum] : refined_.joints_) {
    sum.force += joints.loads[joint].force;
    sum.torque += joints.loads[joint].torque;
  }
}

bool RefinedBodies::Group::finish(int parts, const ContactStore& inner, ContactStore& outer, JointStore& joints) const {
  for (Row row = 0; row < refined_.members_.size(); ++row) {
    Member& member = refined_.members_[row];
    const bool is_dynamic = !member.traits.has(Traits::Fixed);
    if (is_dynamic)
      refined_.results_.push_back(
          {bodies_.poses[row], bodies_.velocities[row], member.row, shift_between(member.pose, bodies_.poses[row])});
    member.contacts =
        outer.take_over(inner, bodies_.contacts[row], is_dynamic ? ContactRange{} : member.contacts, bodies_);
  }
  bool any_overloaded = false;
  for (const auto& [joint, sum] : refined_.joints_) {
    JointLoad& load = joints.loads[joint];
    load.force = sum.force / static_cast<float>(parts);
    load.torque = sum.torque / static_cast<float>(parts);
    any_overloaded = any_overloaded || load.is_overloaded();
  }
  return any_overloaded;
}

}  // namespace scree
