#include "step/reports/contact_log.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <tuple>
#include <utility>

#include "model/bodies/pair_size.hpp"

namespace scree {
namespace {

/// A pair begins to touch within one slop, and parts beyond this many, so that one at rest never flickers.
constexpr float parting_slops = 4;
/// Beside the bits of a contact's chosen points.
constexpr unsigned hit_bit = 1U << 4U;

bool is_dormant(const Bodies& bodies, BodyId a, BodyId b) {
  if (!bodies.contains(a) || !bodies.contains(b)) return false;
  const BodyIndex index_a = bodies.slots[a.index].index;
  const BodyIndex index_b = bodies.slots[b.index].index;
  const auto sleeps_on = [&](BodyIndex sleeper, BodyIndex other) {
    return bodies.is_asleep(sleeper) && bodies.is_enabled(other) &&
           (bodies.is_asleep(other) || bodies.traits[other].has(Traits::Fixed));
  };
  return sleeps_on(index_a, index_b) || sleeps_on(index_b, index_a);
}

/// A contact that was about to close as the step ended has no impulse yet, so the next step reports its hit.
bool is_hit(const ContactLog::Inputs& in, const Contact& contact, const AccumulatedImpulse& accumulated_impulse) {
  const float size = pair_size(in.step.tolerances, in.bodies.poses[contact.a], in.bodies.poses[contact.b]);
  return accumulated_impulse.approach_speed >= in.hit_threshold.for_size(size) &&
         std::ranges::any_of(accumulated_impulse.normal, [](float push) { return push > 0; });
}

/// Places a point that was found later in the step on its bodies as they were when the step began.
ContactPoint as_step_began(ContactPoint point, const Bodies& bodies) {
  const auto place = [&](BodyId body, const Vec3& local) {
    const Pose& pose = bodies.poses[bodies.slots[body.index].index];
    return pose.origin + vector_cast<double>(rotate(pose.orientation, local));
  };
  point.point_a = place(point.a, point.local_a);
  point.point_b = place(point.b, point.local_b);
  point.separation = dot(vector_cast<float>(bodies.space.shortest(point.point_b - point.point_a)), point.normal);
  return point;
}

void keep_fastest_of_each_pair(Buffer<HitEvent>& hits) {
  std::ranges::sort(hits, {}, [](const HitEvent& hit) {
    return std::tuple(hit.a, hit.b, -hit.speed, hit.point.x, hit.point.y, hit.point.z, hit.normal.x, hit.normal.y,
                      hit.normal.z, hit.child_a, hit.child_b);
  });
  const auto same_pair = [](const HitEvent& x, const HitEvent& y) { return x.a == y.a && x.b == y.b; };
  hits.resize(static_cast<std::size_t>(std::unique(hits.begin(), hits.end(), same_pair) - hits.begin()));
}

}  // namespace

ContactLog::ContactLog(Memory* memory)
    : pairs_(memory),
      dormant_pairs_(memory),
      points_(memory),
      arms_(memory),
      hits_(memory),
      late_(memory),
      parts_(memory),
      children_(memory),
      dormant_loads_(memory),
      awake_loads_(memory),
      starts_(memory),
      chosen_(memory),
      next_hits_(memory),
      joining_(memory),
      leaving_(memory),
      sort_space_(memory) {}

void ContactLog::record(const Inputs& in, Team& team) {
  if (overdue_ != nullptr) late_.append(*overdue_);
  overdue_ = nullptr;
  has_compounds_ = in.bodies.ever_seen.has(Traits::Compound);
  sort_out_dormant_pairs(in.bodies, team);
  const Counts total = count_touches(in, team);
  list_pairs_and_hits(in, total, team);
  reserve_events(late_.size() + parts_.points().size());
  write_points(in, total, team);
  for (const Impact& part : parts_.points())
    add_point(as_step_began(part.contact, in.bodies), {part.arm_a, part.arm_b});
}

void ContactLog::record_part(const Inputs& in) {
  for (const ContactList& list : in.lists) {
    for (std::size_t i = 0; i < list.contacts.size(); ++i) {
      const unsigned chosen = choose_points(in, list, i);
      if (chosen == 0) continue;
      std::array<ContactPoint, 4> points;
      std::array<ForceArms, 4> arms;
      Touch(in.bodies, list, i, in.step).write(chosen, in.shapes, points.data(), arms.data());
      const Contact& contact = list.contacts[i];
      const float size = pair_size(in.step.tolerances, in.bodies.poses[contact.a], in.bodies.poses[contact.b]);
      for (int k = 0; k < std::popcount(chosen); ++k) {
        const float speed = points[k].normal_force > 0 ? list.accumulated[i].approach_speed : 0;
        parts_.add({points[k], speed, arms[k].a, arms[k].b, size}, in.step.dt / in.step.longest_dt);
      }
    }
  }
  parts_.end_part();
}

void ContactLog::record_impacts(std::span<const Impact> impacts, const StepParameters& part) {
  for (const Impact& impact : impacts) parts_.add(impact, part.dt / part.longest_dt, /*is_cast=*/true);
  parts_.end_part();
}

void ContactLog::sort_out_dormant_pairs(const Bodies& bodies, Team& team) {
  if (transitions_ == bodies.transitions) return;
  const auto dormant = [&](const BodyPairEvent& pair) { return is_dormant(bodies, pair.a, pair.b); };
  const auto active = [&](const BodyPairEvent& pair) { return !dormant(pair); };
  select_values(&team, "find dormant pairs", pairs_.present, leaving_, dormant);
  select_values(&team, "find woken pairs", dormant_pairs_.values(), joining_, active);
  pairs_.present.reserve(pairs_.present.size() + joining_.size());
  dormant_pairs_.reserve(dormant_pairs_.size() + leaving_.size());

  if (!leaving_.empty()) pairs_.present.erase_if(dormant);
  if (!joining_.empty()) dormant_pairs_.edit_all().erase_if(active);
  merge_into(pairs_.present, joining_);
  if (!leaving_.empty()) merge_into(dormant_pairs_.edit_all(), leaving_);
  some_slept_ = some_slept_ || !leaving_.empty();
  some_woke_ = some_woke_ || !joining_.empty();
  transitions_ = bodies.transitions;
}

void ContactLog::sort_out_dormant_points(const Bodies& bodies) {
  if (!some_slept_ && !some_woke_) return;
  const std::size_t end = some_slept_ ? points_.size() : dormant_points_;
  if (some_woke_) dormant_points_ = 0;
  for (std::size_t i = dormant_points_; i < end; ++i) {
    if (!is_dormant(bodies, points_[i].a, points_[i].b)) continue;
    points_.edit(dormant_points_) = points_[i];
    arms_.edit(dormant_points_++) = arms_[i];
  }
  some_slept_ = some_woke_ = false;
  dormant_loads_.forget();
}

unsigned ContactLog::choose_points(const Inputs& in, const ContactList& list, std::size_t index) const {
  const Contact& contact = list.contacts[index];
  if (!contact.touches() || contact.has(Contact::Refined)) return 0;
  // Most contacts bear a load at every point, and need no placing to be chosen.
  const unsigned present = points_present(contact, list.manifold_of(contact));
  const unsigned pushing = points_pushing(list.accumulated[index]) & present;
  if (pushing == present) return present;
  const Touch touch(in.bodies, list, index, in.step);
  const float slop = pair_slop(in.step.tolerances, in.shapes, in.bodies.poses[contact.a], in.bodies.poses[contact.b]);
  const unsigned firm = pushing | touch.nearer_than(slop);
  const unsigned near = firm | touch.nearer_than(parting_slops * slop);
  if (near == firm) return firm;
  // The parts of a step come before the pairs that have woken are sorted out.
  return pairs_.holds(touch.pair()) || std::ranges::binary_search(dormant_pairs_, touch.pair()) ? near : firm;
}

ContactLog::Counts ContactLog::count_touches(const Inputs& in, Team& team) {
  starts_.resize(in.lists.size());
  Counts total;
  for (std::size_t tile = 0; tile < in.lists.size(); ++tile) {
    starts_[tile] = total;
    total.contacts += in.lists[tile].contacts.size();
  }
  chosen_.assign(total.contacts, 0);
  team.for_each("count touches", in.lists.size(), [&](std::size_t tile, std::size_t) {
    const ContactList& list = in.lists[tile];
    Counts counts = starts_[tile];
    for (std::size_t i = 0; i < list.contacts.size(); ++i) {
      const unsigned chosen = choose_points(in, list, i);
      if (chosen == 0) continue;
      const bool hits = is_hit(in, list.contacts[i], list.accumulated[i]);
      chosen_[counts.contacts + i] = static_cast<std::uint8_t>(chosen | (hits ? hit_bit : 0));
      ++counts.touches;
      counts.points += static_cast<std::size_t>(std::popcount(chosen));
      counts.hits += hits ? 1 : 0;
    }
    starts_[tile] = counts;
  });
  for (Counts& start : starts_) {
    total.touches += std::exchange(start.touches, total.touches);
    total.points += std::exchange(start.points, total.points);
    total.hits += std::exchange(start.hits, total.hits);
  }
  return total;
}

void ContactLog::list_pairs_and_hits(const Inputs& in, const Counts& total, Team& team) {
  const PairKeys packing(in.bodies);
  Buffer<std::uint64_t>& keys = sort_space_.keys;
  keys.resize(total.touches);
  next_hits_.reserve_like(hits_);
  next_hits_.resize(total.hits);
  team.for_each("list touches", in.lists.size(), [&](std::size_t tile, std::size_t) {
    const ContactList& list = in.lists[tile];
    Counts place = starts_[tile];
    for (std::size_t i = 0; i < list.contacts.size(); ++i) {
      if (chosen_[place.contacts + i] == 0) continue;
      const Slot a = in.bodies.poses[list.contacts[i].a].slot;
      const Slot b = in.bodies.poses[list.contacts[i].b].slot;
      keys[place.touches++] = packing.key(std::min(a, b), std::max(a, b));
      if ((chosen_[place.contacts + i] & hit_bit) != 0)
        next_hits_[place.hits++] = Touch(in.bodies, list, i, in.step).hit(in.shapes);
    }
  });
  packing.sort(sort_space_, team);
  pairs_.next.clear();
  collect(&team, "list pairs", keys.size(), pairs_.next, [&](std::size_t i, const auto& emit) {
    if (i == 0 || keys[i] != keys[i - 1]) emit(packing.pair<BodyPairEvent>(keys[i]));
  });
}

void ContactLog::write_points(const Inputs& in, const Counts& total, Team& team) {
  std::size_t room = dormant_points_ + total.points + parts_.points().size();
  for (std::size_t i = dormant_points_; some_slept_ && i < points_.size(); ++i) {
    room += is_dormant(in.bodies, points_[i].a, points_[i].b) ? 1 : 0;
  }
  points_.reserve(room);
  arms_.reserve(room);

  sort_out_dormant_points(in.bodies);
  points_.resize(dormant_points_ + total.points);
  arms_.resize(points_.size());
  ContactPoint* const points = points_.edit_from(dormant_points_).data();
  ForceArms* const arms = arms_.edit_from(dormant_points_).data();
  awake_loads_.forget();
  team.for_each("write contact points", in.lists.size(), [&](std::size_t tile, std::size_t) {
    const ContactList& list = in.lists[tile];
    std::size_t place = dormant_points_ + starts_[tile].points;
    for (std::size_t i = 0; i < list.contacts.size(); ++i) {
      const unsigned chosen = chosen_[starts_[tile].contacts + i] & ~hit_bit;
      if (chosen == 0) continue;
      Touch(in.bodies, list, i, in.step).write(chosen, in.shapes, points + place, arms + place);
      place += static_cast<std::size_t>(std::popcount(chosen));
    }
  });
}

void ContactLog::reserve_events(std::size_t impacts) {
  pairs_.reserve(impacts);
  children_.reserve(pairs_.next.size() + impacts, pairs_.present.size(), has_compounds_);
  joining_.reserve(impacts);
  next_hits_.reserve(next_hits_.size() + impacts);
}

void ContactLog::finish(const Buffer<Impact>& impacts, const HitThreshold& threshold, Team& team) {
  announce(parts_.points(), threshold);
  try {
    points_.reserve(points_.size() + impacts.size());
    arms_.reserve(arms_.size() + impacts.size());
    for (const Impact& impact : impacts) add_point(impact.contact, {impact.arm_a, impact.arm_b});
    reserve_events(late_.size() + impacts.size());
    announce(impacts, threshold);
  } catch (const std::bad_alloc&) {
    overdue_ = &impacts;
  }
  announce(late_, threshold);
  late_.clear();
  keep_fastest_of_each_pair(next_hits_);
  hits_.swap(next_hits_);
  pairs_.settle(team);
  children_.record(pairs_.came, pairs_.gone, points().subspan(has_compounds_ ? dormant_points_ : points_.size()));
}

void ContactLog::announce(std::span<const Impact> impacts, const HitThreshold& threshold) {
  joining_.clear();
  for (const Impact& impact : impacts) {
    const ContactPoint& point = impact.contact;
    const BodyPairEvent pair{point.a, point.b};
    if (!std::ranges::binary_search(pairs_.next, pair) && !std::ranges::binary_search(dormant_pairs_, pair)) {
      joining_.push_back(pair);
    }
    if (impact.speed >= threshold.for_size(impact.size))
      next_hits_.push_back({point.a, point.b, point.point_a, point.normal, impact.speed, point.child_a, point.child_b});
  }
  std::ranges::sort(joining_);
  joining_.resize(static_cast<std::size_t>(std::unique(joining_.begin(), joining_.end()) - joining_.begin()));
  merge_into(pairs_.next, joining_);
}

void ContactLog::add_point(const ContactPoint& point, const ForceArms& arms) {
  points_.push_back(point);
  arms_.push_back(arms);
}

void ContactLog::after_copy() {
  overdue_ = nullptr;
  dormant_loads_.forget();
  awake_loads_.forget();
}

std::vector<ContactPoint> ContactLog::points_of(BodyId body) const {
  const std::span<const ForceArms> arms = arms_;
  std::vector<ContactPoint> found;
  dormant_loads_.append_points(body, points().first(dormant_points_), arms.first(dormant_points_), found);
  awake_loads_.append_points(body, points().subspan(dormant_points_), arms.subspan(dormant_points_), found);
  return found;
}

ContactLoad ContactLog::load(BodyId body) const {
  const std::span<const ForceArms> arms = arms_;
  const LoadSum dormant = dormant_loads_.of(body, points().first(dormant_points_), arms.first(dormant_points_));
  const LoadSum awake = awake_loads_.of(body, points().subspan(dormant_points_), arms.subspan(dormant_points_));
  return {vector_cast<float>(dormant.force + awake.force), vector_cast<float>(dormant.torque + awake.torque)};
}

}  // namespace scree
