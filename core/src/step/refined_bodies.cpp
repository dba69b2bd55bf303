#include "step/refined_bodies.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "dynamics/contacts/placed_manifold.hpp"
#include "model/bodies/images.hpp"
#include "model/settings/tolerances.hpp"
#include "parallel/collect.hpp"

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

bool began_with_gap(const Contact& contact, const ContactList& list, const Bodies& bodies) {
  return separation_of(contact, list, bodies) > most_gap_under_load(contact, bodies);
}

/// A solved contact has the forces of the end of the step. They are a good warm start, unless it began with a gap.
void forget_forces(Contact& contact, const ContactList& list) {
  contact.take_forces({});
  if (contact.is_wide()) WideManifold::of(list.manifolds[contact.manifold]).forces = {};
}

void withdraw_contacts(const Verdicts& verdicts, bool solved, const ContactList& list, const Bodies& bodies,
                       std::span<std::uint8_t> companies) {
  for (Contact& contact : list.contacts) {
    if (contact.has(Contact::Refined) || !contact.touches()) continue;
    if (!verdicts.refines(contact.has(Contact::FixedA) ? contact.b : contact.a)) continue;
    contact.flags |= Contact::Refined;
    const bool has_gap = began_with_gap(contact, list, bodies);
    const std::uint8_t company = !has_gap && contact.compression != 0 ? Supported
                                 : contact.has(Contact::Fixed)        ? 0
                                                                      : Crowded;
    const auto flags = static_cast<std::uint8_t>(company | (contact.compression != 0 ? Pressed : 0));
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (bodies.traits[index].has(Traits::Fixed)) continue;
      const std::atomic_ref known(companies[index]);
      if ((flags & ~known.load(std::memory_order_relaxed)) != 0) known.fetch_or(flags, std::memory_order_relaxed);
    }
    if (solved && has_gap) forget_forces(contact, list);
  }
}

/// It is twice as wide as the box around these bodies.
Bounds region_around(std::span<const BodyIndex> indices, std::span<const Bounds> boxes) {
  Bounds region = boxes[indices[0]];
  for (const BodyIndex index : indices) region = joined(region, boxes[index]);
  const Vec3 room = (region.high - region.low) / 2;
  return {region.low - room, region.high + room};
}

}  // namespace

void forget_forces_across_gaps(const ContactStore& contacts, const Bodies& bodies, Team& team) {
  team.for_tiles("forget forces across gaps", bodies.tiles(), [&](std::uint32_t tile, std::size_t) {
    const ContactList& list = contacts.lists()[tile];
    for (Contact& contact : list.contacts) {
      if (contact.touches() && began_with_gap(contact, list, bodies)) forget_forces(contact, list);
    }
  });
}

template <class Visit>
void RefinedBodies::Group::for_each_member(Team* team, std::string_view name, const Visit& visit) const {
  const auto visit_member = [&](std::size_t index) { visit(static_cast<BodyIndex>(index)); };
  for_each_index(team, name, Blocks(size(), tiles_for(size()).length()), visit_member);
}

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

void RefinedBodies::commit(Bodies& bodies, FastMotions& fast_motions, Team& team) const {
  const std::span<FastMotion> paths = fast_motions.extend(results_.size());
  team.for_bodies("commit parts", static_cast<std::uint32_t>(results_.size()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Result& result = results_[i];
      bodies.poses.edit(result.index) = result.pose;
      bodies.velocities.edit(result.index) = result.velocity;
      paths[i] = {.index = result.index, .is_cast = true};
    }
  });
}

RefinedBodies::Group::Group(RefinedBodies& refined, const Verdicts& verdicts, Verdict verdict,
                            std::span<const Bounds> boxes, const JointList& list, Bodies& bodies, Team& team)
    : refined_(refined),
      bodies_(bodies),
      team_(team),
      awake_count_(bodies.awake_count),
      shapeless_count_(bodies.shapeless_count),
      is_shaken_(!verdicts.shaken.empty()) {
  list_members(verdicts, verdict, boxes, list);
  refined_.members_.resize(size());
  refined_.earlier_swaps_.assign(size(), none);
  for (BodyIndex index = 0; index < size() && outer_index(index) < size(); ++index)
    refined_.earlier_swaps_[outer_index(index)] = index;
  bring_to_front();
  bodies_.awake_count = size();
  bodies_.shapeless_count = 0;
}

RefinedBodies::Group::~Group() {
  if (is_in_front_) put_back(nullptr);
}

// Each member is swapped with the body at its new index. If that is a later member's old index, the two swaps must
// come in order. So the swaps form chains, and different chains share no body.
void RefinedBodies::Group::bring_to_front() {
  const auto bring = [&](BodyIndex index) {
    bodies_.swap_bodies(index, outer_index(index));
    refined_.members_[index] = {bodies_.poses[index], bodies_.velocities[index], bodies_.loads[index],
                                bodies_.contacts[index], bodies_.traits[index]};
  };
  for_each_member(&team_, "gather refined bodies", [&](BodyIndex first) {
    if (outer_index(first) == first) return bring(first);
    if (refined_.earlier_swaps_[first] != none) return;
    for (BodyIndex index = first; index < size(); index = outer_index(index)) bring(index);
  });
  is_in_front_ = true;
}

void RefinedBodies::Group::put_back(Team* team) {
  const auto put = [&](BodyIndex index) {
    const Member& member = refined_.members_[index];
    bodies_.poses.edit(index) = member.pose;
    bodies_.velocities.edit(index) = member.velocity;
    bodies_.loads.edit(index) = member.load;
    bodies_.traits.edit(index) = member.traits;
    bodies_.contacts.edit(index) = member.contacts;
    bodies_.swap_bodies(index, outer_index(index));
  };
  is_in_front_ = false;
  for_each_member(team, "put refined bodies back", [&](BodyIndex last) {
    if (outer_index(last) == last) return put(last);
    if (outer_index(last) < size()) return;
    for (BodyIndex index = last; index != none; index = refined_.earlier_swaps_[index]) put(index);
  });
  bodies_.awake_count = awake_count_;
  bodies_.shapeless_count = shapeless_count_;
}

void RefinedBodies::Group::list_members(const Verdicts& verdicts, Verdict verdict, std::span<const Bounds> boxes,
                                        const JointList& list) {
  Buffer<BodyIndex>& members = refined_.outer_indices_;
  members.clear();
  refined_.joints_.clear();
  const Tiling tiles = bodies_.tiles();
  verdicts.list(verdict, tiles, members);
  if (members.empty()) return;

  const std::size_t dynamic = members.size();
  std::optional<Bounds> region;
  for (std::uint32_t tile = 0; tile < tiles.count(); ++tile) {
    if (!verdicts.has_kinematic_body(tile)) continue;
    if (!region) region = region_around(members, boxes);
    for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile); ++index) {
      if (bodies_.traits[index].has(Traits::Kinematic) && overlap(bodies_.space, boxes[index], *region))
        members.push_back(index);
    }
  }
  for (const JointLink& link : list.links) {
    if (verdicts.of(link.hosts[0]) != verdict) continue;
    refined_.joints_.push_back({.joint = link.joint});
    for (std::size_t side = 0; side < 2; ++side) {
      const JointedSource& source = list.source_of(link, side);
      if (source.is_stand_in() && bodies_.is_awake(source.index)) members.push_back(source.index);
    }
  }
  if (members.size() == dynamic) return;
  std::ranges::sort(members);
  members.resize(static_cast<std::size_t>(std::unique(members.begin(), members.end()) - members.begin()));
}

void RefinedBodies::Group::shorten_lag(const StepParameters& outer, const StepParameters& inner,
                                       const JointStore& joints) const {
  // A field's acceleration is not known here, and another rank may have the contacts that support a body.
  if (outer.field != nullptr || inner.boundary != nullptr) return;
  for_each_member(&team_, "shorten lag", [&](BodyIndex index) {
    Member& member = refined_.members_[index];
    const std::uint8_t company = refined_.company_[outer_index(index)];
    if (member.traits.has(Traits::Fixed) || joints.holds(member.pose.slot)) return;
    if (!is_shaken_ && (company & Supported) != 0) return;
    const Vec3 acceleration =
        scale(outer.gravity * bodies_.inertias[index].gravity_scale + member.load.force * member.velocity.inverse_mass,
              member.traits.linear_freedom());
    // A slow one among others is about to come to rest, and would be left with the difference as a velocity.
    const bool is_slow =
        std::abs(dot(member.velocity.linear, acceleration)) <= length_squared(acceleration) * outer.substep;
    if (!is_shaken_ && is_slow && (company & Crowded) != 0) return;
    member.lag = acceleration * ((outer.substep - inner.substep) * (0.5F - outer.late_share));
    if (!is_shaken_ || (company & Pressed) == 0) bodies_.velocities.edit(index).linear += member.lag;
  });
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
  for_each_member(&team_, "reload refined bodies", [&](BodyIndex index) {
    bodies_.loads.edit(index) = refined_.members_[index].load;
    bodies_.traits.edit(index) = refined_.members_[index].traits;
  });
}

void RefinedBodies::Group::end_part(const JointStore& joints) const {
  for (auto& [joint, sum] : refined_.joints_) {
    sum.force += joints.loads[joint].force;
    sum.torque += joints.loads[joint].torque;
  }
}

void RefinedBodies::Group::keep_results() const {
  const std::span<Result> results = refined_.results_.extend(size());
  std::atomic<bool> any_fixed{false};
  for_each_member(&team_, "keep results of parts", [&](BodyIndex index) {
    const Member& member = refined_.members_[index];
    results[index] = {bodies_.poses[index], bodies_.velocities[index], outer_index(index)};
    results[index].velocity.linear -= member.lag;
    if (!member.traits.has(Traits::Fixed)) return;
    results[index].index = none;
    any_fixed.store(true, std::memory_order_relaxed);
  });
  if (any_fixed) refined_.results_.erase_if([](const Result& result) { return result.index == none; });
}

bool RefinedBodies::Group::finish(int parts, const ContactStore& inner, ContactStore& outer, JointStore& joints) {
  if (is_shaken_) drop_lag_of_pressed(inner);
  keep_results();
  const auto range_of = [&](BodyIndex index) -> ContactRange& { return refined_.members_[index].contacts; };
  outer.take_over(inner, range_of, bodies_, team_);
  put_back(&team_);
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
