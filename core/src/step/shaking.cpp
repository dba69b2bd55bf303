#include "step/shaking.hpp"

#include <algorithm>

#include "dynamics/refinement/demands.hpp"
#include "model/bodies/colliders.hpp"
#include "model/bodies/images.hpp"

namespace scree {
namespace {

constexpr BodyIndex bodies_a_run = 64;

}  // namespace

bool sweeps_past(const Bodies& bodies, BodyIndex driven, BodyIndex other, float dt) {
  const Pose& pose = bodies.poses[driven];
  const Vec3 arm = vector_cast<float>(bodies.space.shortest(bodies.poses[other].origin - pose.origin)) -
                   rotate(pose.orientation, pose.centre);
  const Velocity& velocity = bodies.velocities[driven];
  return length(velocity.linear + cross(velocity.angular, arm)) * dt > bodies.poses[other].bounding_radius / 2;
}

void wake_swept_bodies(const Bodies& bodies, const ShapeTable& shapes, float dt, RestingBodies& resting) {
  const BodyIndex awake = bodies.ever_seen.has(Traits::Kinematic) ? bodies.awake_count : 0;
  for (BodyIndex driven = 0; driven < awake; ++driven) {
    // Up to a radian in a step, its contacts find them.
    if (!bodies.traits[driven].has(Traits::Kinematic) || length(bodies.velocities[driven].angular) * dt <= 1) continue;
    const SweptSpace space(bodies, shapes, driven);
    const Pose& pose = bodies.poses[driven];
    if (space.empty()) continue;
    resting.wake_near(
        pose.slot,
        widened({pose.centre, pose.centre}, pose.bounding_radius + length(bodies.velocities[driven].linear) * dt),
        [&](BodyIndex sleeper) { return space.reaches(sleeper, dt); });
  }
}

ShakenList::ShakenList(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes,
                       ShakingScratch& scratch, Buffer<Verdicts::Shaken>& shaken)
    : bodies_(bodies), step_(step), boxes_(boxes), scratch_(scratch), shaken_(shaken) {
  scratch_.runs.clear();
  scratch_.tree.clear();
  shaken_.clear();
}

void ShakenList::find_runs() {
  Buffer<Bounds>& runs = scratch_.runs;
  for (BodyIndex index = 0; index < bodies_.awake_count; ++index) {
    if (index % bodies_a_run == 0) runs.push_back(boxes_[index]);
    runs.back() = joined(runs.back(), boxes_[index]);
  }
}

void ShakenList::search_runs(const Bounds& box) {
  const Buffer<Bounds>& runs = scratch_.runs;
  if (runs.empty()) find_runs();
  tests_ += runs.size();
  for (BodyIndex first = 0; first < bodies_.awake_count; first += bodies_a_run) {
    if (!overlap(bodies_.space, runs[first / bodies_a_run], box)) continue;
    tests_ += bodies_a_run;
    for (BodyIndex index = first; index < std::min(first + bodies_a_run, bodies_.awake_count); ++index) {
      if (overlap(bodies_.space, boxes_[index], box)) scratch_.near.push_back(index);
    }
  }
}

void ShakenList::search_tree(const Bounds& box) {
  BoundsTree& tree = scratch_.tree;
  if (tree.empty()) {
    for (BodyIndex index = 0; index < bodies_.awake_count; ++index) tree.insert(index, boxes_[index]);
    tree.tidy();
  }
  Buffer<BodyIndex>& near = scratch_.near;
  for_each_overlap(bodies_.space, tree, box, [&](BodyIndex index) {
    if (overlap(bodies_.space, boxes_[index], box)) near.push_back(index);
  });
  std::ranges::sort(near);
  near.resize(static_cast<std::size_t>(std::unique(near.begin(), near.end()) - near.begin()));
}

std::span<const BodyIndex> ShakenList::bodies_near(const Bounds& box) {
  constexpr std::size_t tests_to_enter_tree = 32;
  scratch_.near.clear();
  // In a driven periodic box any two bodies count as near, which the tree would not find.
  const bool tree_pays = tests_ > tests_to_enter_tree * bodies_.awake_count && !bodies_.space.is_driven();
  tree_pays ? search_tree(box) : search_runs(box);
  return scratch_.near;
}

void ShakenList::add_near(BodyIndex driven, Test may_join, Test is_thrown) {
  first_ = none;
  const std::size_t earlier = shaken_.size();
  for (const BodyIndex index : bodies_near(boxes_[driven])) {
    if (bodies_.may_collide(driven, index) && may_join(index)) add(index);
  }
  if (std::ranges::none_of(shaken_.begin() + earlier, shaken_.end(), is_thrown, &Verdicts::Shaken::body))
    shaken_.resize(earlier);
}

void ShakenList::add(BodyIndex index) {
  if (!bodies_.is_awake(index) || bodies_.traits[index].has(Traits::Fixed)) return;
  if (first_ == none) first_ = index;
  shaken_.push_back({index, first_});
}

void ShakenList::add_stirred(const ShapeTable& shapes, const ContactStore& contacts, Test test) {
  if (!bodies_.ever_seen.has(Traits::Kinematic)) return;
  for (BodyIndex driven = 0; driven < bodies_.awake_count; ++driven) {
    if (!bodies_.traits[driven].has(Traits::Kinematic)) continue;
    const float rate = length(bodies_.velocities[driven].angular);
    if (rate * step_.longest_dt <= most_turn || !test(driven)) continue;
    const std::size_t earlier = shaken_.size();
    if (rate * step_.dt > most_turn) add_swept_bodies(SweptSpace(bodies_, shapes, driven), driven);
    if (shaken_.size() == earlier && any_looks_ahead(bodies_, step_)) add_stirred_grains(driven, contacts);
  }
}

void ShakenList::add_swept_bodies(const SweptSpace& space, BodyIndex driven) {
  if (space.empty()) return;
  // Grains that it throws may hit others that are beyond its reach.
  const auto is_in_reach = [&](BodyIndex near) { return space.reaches(near, step_.dt); };
  add_near(
      driven, [&](BodyIndex near) { return is_in_reach(near) || looks_ahead(bodies_, step_, near); }, is_in_reach);
}

void ShakenList::add_stirred_grains(BodyIndex driven, const ContactStore& contacts) {
  const auto is_grain = [&](BodyIndex index) { return looks_ahead(bodies_, step_, index); };
  add_near(driven, is_grain, [&](BodyIndex grain) {
    const auto [owner, partner] = std::minmax(grain, driven);
    const auto touches = [slot = bodies_.poses[partner].slot](const Contact& contact) {
      return contact.partner == slot && contact.touches();
    };
    return sweeps_past(bodies_, driven, grain, step_.dt) &&
           std::ranges::any_of(contacts.contacts_in(bodies_.contacts[owner]), touches);
  });
}

}  // namespace scree
