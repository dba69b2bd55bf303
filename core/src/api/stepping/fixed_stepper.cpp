#include <algorithm>
#include <cmath>

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"
#include "scree/stepping.hpp"

namespace scree {
namespace {

DrawnPose pose_at(const Bodies& bodies, BodyIndex index) {
  return {bodies.poses[index].origin, bodies.poses[index].orientation};
}

Quat mix(const Quat& a, float of_a, const Quat& b, float of_b) {
  return normalized(
      Quat{a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b});
}

/// The shorter way round, at a steady rate. The arc is halved until its chord is as good, since sines round differently
/// from one platform to another.
Quat turn_between(Quat from, Quat to, float share) {
  if (from == to) return to;
  const auto cosine = [&] { return (to * inverse(from)).w; };
  if (cosine() < 0) from = {-from.x, -from.y, -from.z, -from.w};
  while (cosine() < 0.9998F) {
    const bool is_in_second_half = share >= 0.5F;
    (is_in_second_half ? from : to) = mix(from, 1, to, 1);
    share = 2 * share - (is_in_second_half ? 1.0F : 0.0F);
  }
  return mix(from, 1 - share, to, share);
}

}  // namespace

FixedStepper::FixedStepper(float dt, int most_steps) : dt_(dt), most_steps_(most_steps) {
  const FloatGuard guard;
  check::positive("dt", dt);
  if (most_steps < 1) check::fail("most_steps", "must be positive, got " + std::to_string(most_steps));
}

int FixedStepper::advance(World& world, double seconds, const std::function<void(float dt)>& step) {
  const FloatGuard guard;
  if (!(seconds >= 0 && seconds <= check::largest))
    check::fail("seconds", "must be finite and not negative, got " + check::text_of(seconds));
  const int due = static_cast<int>(std::min<double>(std::floor((owed_ + seconds) / dt_), most_steps_));
  owed_ = std::fmod(owed_ + seconds, double{dt_});
  if (due == 0) return 0;

  const auto take_step = [&] { step ? step(dt_) : world.step(dt_); };
  tracks_.clear();
  for (int i = 1; i < due; ++i) take_step();
  // A body that the step wakes has to be caught too, so the sleepers are noted as well.
  const Bodies& before = view_of(world).bodies;
  tracks_.resize(before.slots.size());
  for (BodyIndex index = 0; index < before.size(); ++index) {
    const Slot slot = before.poses[index].slot;
    if (!before.traits[index].has(Traits::Static))
      tracks_[slot] = {before.id_of(slot), pose_at(before, index), pose_at(before, index)};
  }
  take_step();
  const Bodies& after = view_of(world).bodies;
  for (Track& track : tracks_) {
    if (after.contains(track.body)) track.to = pose_at(after, after.slots[track.body.index].index);
  }
  return due;
}

DrawnPose FixedStepper::pose(const World& world, BodyId body) const {
  const FloatGuard guard;
  const Bodies& bodies = view_of(world).bodies;
  const DrawnPose now = pose_at(bodies, check::body(bodies, body));
  if (body.index >= tracks_.size()) return now;
  const Track& track = tracks_[body.index];
  if (track.body != body || track.to != now || track.from == now) return now;
  return {track.from.position + bodies.space.shortest(now.position - track.from.position) * double{blend()},
          turn_between(track.from.orientation, now.orientation, blend())};
}

void FixedStepper::read_poses(const World& world, std::span<const BodyId> bodies, std::span<DrawnPose> poses) const {
  check_same_count("poses", poses.size(), bodies.size());
  check_each("bodies", bodies.size(), [&](std::size_t i) { poses[i] = pose(world, bodies[i]); });
}

}  // namespace scree
