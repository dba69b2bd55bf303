#include "step/refined_bodies.hpp"
#include "model/bodies/images.hpp"

#include <algorithm>
#include <atomic>

#include "model/settings/tolerances.hpp"

namespace scree {
namespace {

/// A supported body has a contact that bears a load. A crowded one has any other with a dynamic body. A pressed one
/// had a load when it was last solved, whatever the gap is now.
enum Company : std::uint8_t { Supported = 1, Crowded = 2, Pressed = 4 };

/// An elastic contact is kept at the overlap that its material asks for, which may be none, or a little stretched.
float most_gap_under_load(const Contact& contact, const Bodies& bodies) {
  if (!contact.has(Contact::Elastic)) return 0;
  const float radius = std::min(bodies.poses[contact.a].bounding_radius, bodies.poses[contact.b].bounding_radius);
  return Tolerances::bond_range(2 * radius);
}

/// A solved contact has the forces of the end of the step. They are a good warm start, unless it began with a gap.
void withdraw_contacts(const Verdicts& verdicts, bool solved, const ContactList& list, const Bodies& bodies,
                       std::span<std::uint8_t> companies) {
  for (Contact& contact : list.contacts) {
    if (contact.has(Contact::Refined) || !contact.touches()) continue;
    if (!verdicts.refines(contact.has(Contact::FixedA) ? contact.b : contact.a)) continue;
    contact.flags |= Contact::Refined;
    const bool has_gap = separation_of(contact, list, bodies) > most_gap_under_load(contact, bodies);
    const std::uint8_t company = !has_gap && contact.compression != 0 ? Supported
                                 : contact.has(Contact::Fixed)        ? 0
                                                                      : Crowded;
    const auto flags = static_cast<std::uint8_t>(company | (contact.compression != 0 ? Pressed : 0));
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (bodies.traits[index].has(Traits::Fixed)) continue;
      const std::atomic_ref known(companies[index]);
      if ((flags & ~known.load(std::memory_order_relaxed)) != 0) known.fetch_or(flags, std::memory_order_relaxed);
    }
    if (!solved || !has_gap) continue;
    contact.take_forces({});
    if (contact.is_wide()) WideManifold::of(list.manifolds[contact.manifold]).forces = {};
  }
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
  if (!any_) company_.assign(bodies.awake_count, 0);
  any_ = true;
  team.for_tiles("withdraw contacts", bodies.tiles(), [&](std::uint32_t tile, std::size_t) {
    withdraw_contacts(verdicts, solved, contacts.lists()[tile], bodies, company_);
  });
}

void RefinedBodies::restore_joints(JointStore& joints) const noexcept {
  for (const SavedJoint& saved : saved_joints_) {
    if (saved.joint == none) continue;
    joints.loads.edit(saved.joint) = saved.load;
    joints.drives.edit(saved.joint) = saved.drives;
  }
}

void RefinedBodies::commit(Bodies& bodies, FastMotions& fast_motions) const noexcept {
  for (const Result& result : results_) {
    bodies.poses.edit(result.index) = result.pose;
    bodies.velocities.edit(result.index) = result.velocity;
    fast_motions.add({.index = result.index, .is_cast = true});
  }
}

RefinedBodies::Group::Group(RefinedBodies& refined, const Verdicts& verdicts, Verdict verdict,
                            std::span<const Bounds> boxes, const JointList& list, Bodies& bodies)
    : refined_(refined),
      bodies_(bodies),
      awake_count_(bodies.awake_count),
      shapeless_count_(bodies.shapeless_count),
      is_shaken_(!verdicts.shaken.empty()) {
  list_members(verdicts, verdict, boxes, list);
  const auto count = static_cast<BodyIndex>(refined_.members_.size());
  for (BodyIndex index = 0; index < count; ++index) bodies_.swap_bodies(index, outer_index(index));
  bodies_.awake_count = count;
  bodies_.shapeless_count = 0;
}

RefinedBodies::Group::~Group() {
  for (auto index = static_cast<BodyIndex>(refined_.members_.size()); index-- > 0;) {
    const Member& member = refined_.members_[index];
    bodies_.poses.edit(index) = member.pose;
    bodies_.velocities.edit(index) = member.velocity;
    bodies_.loads.edit(index) = member.load;
    bodies_.traits.edit(index) = member.traits;
    bodies_.contacts.edit(index) = member.contacts;
    bodies_.swap_bodies(index, member.index);
  }
  bodies_.awake_count = awake_count_;
  bodies_.shapeless_count = shapeless_count_;
}

void RefinedBodies::Group::list_members(const Verdicts& verdicts, Verdict verdict, std::span<const Bounds> boxes,
                                        const JointList& list) {
  Buffer<Member>& members = refined_.members_;
  members.clear();
  refined_.joints_.clear();
  const auto add_member = [&](BodyIndex index) {
    members.push_back({bodies_.poses[index], bodies_.velocities[index], bodies_.loads[index], bodies_.contacts[index],
                       bodies_.traits[index], index});
  };
  const Tiling tiles = bodies_.tiles();
  Bounds region;
  for (std::uint32_t tile = 0; tile < tiles.count(); ++tile) {
    for (BodyIndex index = tiles.begin(tile); verdicts.may_be_in(tile, verdict) && index < tiles.end(tile); ++index) {
      if (verdicts.of(index) != verdict) continue;
      region = members.empty() ? boxes[index] : joined(region, boxes[index]);
      add_member(index);
    }
  }
  if (members.empty()) return;

  const std::size_t dynamic = members.size();
  const Vec3 room = (region.high - region.low) / 2;
  region = {region.low - room, region.high + room};
  for (std::uint32_t tile = 0; tile < tiles.count(); ++tile) {
    for (BodyIndex index = tiles.begin(tile); verdicts.has_kinematic_body(tile) && index < tiles.end(tile); ++index) {
      if (bodies_.traits[index].has(Traits::Kinematic) && overlap(bodies_.space, boxes[index], region))
        add_member(index);
    }
  }
  for (const JointLink& link : list.links) {
    if (verdicts.of(link.hosts[0]) != verdict) continue;
    refined_.joints_.push_back({.joint = link.joint});
    for (std::size_t side = 0; side < 2; ++side) {
      const JointedSource& source = list.source_of(link, side);
      if (source.is_stand_in() && bodies_.is_awake(source.index)) add_member(source.index);
    }
  }
  if (members.size() == dynamic) return;
  std::ranges::sort(members, {}, &Member::index);
  const auto same = [](const Member& a, const Member& b) { return a.index == b.index; };
  members.resize(static_cast<std::size_t>(std::unique(members.begin(), members.end(), same) - members.begin()));
}

void RefinedBodies::Group::shorten_lag(const StepParameters& outer, const StepParameters& inner,
                                       const JointStore& joints) const {
  // A field's acceleration is not known here, and another rank may have the contacts that support a body.
  if (outer.field != nullptr || inner.boundary != nullptr) return;
  for (BodyIndex index = 0; index < refined_.members_.size(); ++index) {
    Member& member = refined_.members_[index];
    const std::uint8_t company = refined_.company_[member.index];
    if (member.traits.has(Traits::Fixed) || joints.holds(member.pose.slot)) continue;
    if (!is_shaken_ && (company & Supported) != 0) continue;
    const Vec3 acceleration =
        scale(outer.gravity * bodies_.inertias[index].gravity_scale + member.load.force * member.velocity.inverse_mass,
              member.traits.linear_freedom());
    // A slow one among others is about to come to rest, and would be left with the difference as a velocity.
    const bool is_slow =
        std::abs(dot(member.velocity.linear, acceleration)) <= length_squared(acceleration) * outer.substep;
    if (!is_shaken_ && is_slow && (company & Crowded) != 0) continue;
    member.lag = acceleration * ((outer.substep - inner.substep) * (0.5F - outer.late_share));
    if (!is_shaken_ || (company & Pressed) == 0) bodies_.velocities.edit(index).linear += member.lag;
  }
}

void RefinedBodies::Group::drop_lag_of_pressed(const ContactStore& inner) const {
  for (BodyIndex index = 0; index < refined_.members_.size(); ++index) {
    for (const Contact& contact : inner.contacts_in(bodies_.contacts[index])) {
      if (!contact.touches() || !(contact.compression > 0)) continue;
      for (const BodyIndex side : {index, bodies_.slots[contact.partner].index}) {
        if (bodies_.is_awake(side)) refined_.members_[side].lag = {};
      }
    }
  }
}

void RefinedBodies::Group::start_part() const {
  for (BodyIndex index = 0; index < refined_.members_.size(); ++index) {
    bodies_.loads.edit(index) = refined_.members_[index].load;
    bodies_.traits.edit(index) = refined_.members_[index].traits;
  }
}

void RefinedBodies::Group::end_part(const JointStore& joints) const {
  for (auto& [joint, sum] : refined_.joints_) {
    sum.force += joints.loads[joint].force;
    sum.torque += joints.loads[joint].torque;
  }
}

bool RefinedBodies::Group::finish(int parts, const ContactStore& inner, ContactStore& outer, JointStore& joints) const {
  if (is_shaken_) drop_lag_of_pressed(inner);
  for (BodyIndex index = 0; index < refined_.members_.size(); ++index) {
    Member& member = refined_.members_[index];
    const bool is_dynamic = !member.traits.has(Traits::Fixed);
    bodies_.velocities.edit(index).linear -= member.lag;
    if (is_dynamic) refined_.results_.push_back({bodies_.poses[index], bodies_.velocities[index], member.index});
    member.contacts =
        outer.take_over(inner, bodies_.contacts[index], is_dynamic ? ContactRange{} : member.contacts, bodies_);
  }
  bool any_overloaded = false;
  for (const auto& [joint, sum] : refined_.joints_) {
    JointLoad& load = joints.loads.edit(joint);
    load.force = sum.force / static_cast<float>(parts);
    load.torque = sum.torque / static_cast<float>(parts);
    any_overloaded = any_overloaded || load.is_overloaded();
  }
  return any_overloaded;
}

}  // namespace scree
