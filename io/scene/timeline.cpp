#include "scene/timeline.hpp"

#include <algorithm>

#include "output/text.hpp"
#include "scree/error.hpp"
#include "scree/forces.hpp"

namespace scree::tools {
namespace {

using Addition = std::pair<std::uint64_t, std::uint64_t>;

/// The world says "field: cause". A complaint about the body as a whole is put on the key.
template <class Work>
void under_key(const std::string& key, const Work& work) try {
  work();
} catch (const Error& error) {
  const std::string message = error.what();
  constexpr std::string_view whole = "body:";
  throw Error(message.starts_with(whole) ? key + ": the body" + message.substr(whole.size()) : key + "." + message,
              error.code());
}

void change_force(const BodyChange& change, World& world, BodyId body) {
  constexpr std::string_view name = "scene";
  if (world.motion(body) != Motion::Dynamic)
    throw Error(std::string(change.force ? "force" : "torque") + ": the body must be dynamic");
  const LastingForce old = find_force(world, body, name).value_or(LastingForce{});
  const LastingForce next{change.force.value_or(old.force), change.torque.value_or(old.torque)};
  next == LastingForce{} ? static_cast<void>(remove_force(world, body, name)) : set_force(world, body, name, next);
}

std::vector<Keyframe> whole_keyframes(std::span<const WrittenKeyframe> written, Keyframe last) {
  std::vector<Keyframe> keyframes;
  for (const auto& [time, position, orientation] : written) {
    last = {time, position.value_or(last.position), orientation.value_or(last.orientation)};
    keyframes.push_back(last);
  }
  return keyframes;
}

void make_change(Timeline& timeline, std::uint64_t position, const Stage& stage) {
  const Change& change = timeline.changes[position];
  if (change.kind == Change::Kind::Gravity) return stage.world.set_gravity(change.gravity);
  if (change.kind == Change::Kind::Motor) {
    if (const std::optional<JointId> joint = stage.find_joint(change.target))
      set_joint_motor(stage.world, *joint, change.motor, change.axis);
    return;
  }
  if (change.kind == Change::Kind::Add) {
    return under_key("add", [&] {
      timeline.added.emplace_back(stage.add_body(change.added), position);
      if (const auto body = stage.find_body(timeline.added.back().first)) change.to_body.apply(stage.world, *body);
    });
  }
  const std::optional<std::uint64_t> id = change.is_of_added ? timeline.id_added_by(change.target) : change.target;
  const std::optional<BodyId> body = id ? stage.find_body(*id) : std::nullopt;
  if (body) change.kind == Change::Kind::Remove ? stage.remove_body(*body) : change.to_body.apply(stage.world, *body);
}

}  // namespace

void BodyChange::apply(World& world, BodyId body) const {
  if (ends_trajectory) end_trajectory(world, body);
  if (velocity) world.set_velocity(body, *velocity);
  if (angular_velocity) world.set_angular_velocity(body, *angular_velocity);
  if (surface_velocity) world.set_surface_velocity(body, *surface_velocity);
  if (force || torque) change_force(*this, world, body);
  if (held_force) under_key("hold_force", [&] { hold_force(world, body, *held_force); });
  if (!trajectory) return;
  const Keyframe start{0, world.position(body), world.orientation(body)};
  under_key("trajectory", [&] { set_trajectory(world, body, *trajectory, whole_keyframes(keyframes, start)); });
}

void Timeline::play(double now, double dt, const Stage& stage) {
  while (is_due(now, dt)) {
    const std::uint64_t position = done++;
    under_key("timeline[" + number_text(changes[position].number) + "]", [&] { make_change(*this, position, stage); });
  }
}

std::optional<std::uint64_t> Timeline::id_added_by(std::uint64_t position) const {
  const auto found = std::ranges::lower_bound(added, position, {}, &Addition::second);
  return found != added.end() && found->second == position ? std::optional(found->first) : std::nullopt;
}

const Change* Timeline::change_that_added(std::uint64_t id) const {
  const auto found = std::ranges::lower_bound(added, id, {}, &Addition::first);
  return found != added.end() && found->first == id ? &changes[found->second] : nullptr;
}

}  // namespace scree::tools
