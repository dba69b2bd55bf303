#include "scene/scene_world.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "output/text.hpp"
#include "scene/limits.hpp"

namespace scree::tools {

SceneWorld::SceneWorld(World made, std::vector<RunningEmitter> emitters, std::vector<Sink> sinks,
                       std::vector<JointId> joints)
    : world(std::move(made)),
      bodies_(world.bodies()),
      next_id_(bodies_.size()),
      joints_(std::move(joints)),
      emitters_(std::move(emitters)),
      sinks_(std::move(sinks)) {
  if (!bodies_.empty() && bodies_.back().index >= bodies_.size()) write_out_tags();
}

void SceneWorld::step(float dt, int substeps) {
  emitted_.clear();
  sunk_.clear();
  // The world refuses any other step, and nothing should have changed by then.
  if (dt > 0 && std::isfinite(dt) && substeps > 0) {
    if (timeline.is_due(seconds_, dt)) play_timeline(dt);
    run_emitters(seconds_ + dt);
  }
  if (!sinks_.empty() || !regions.empty()) note_positions();
  world.step(dt, substeps);
  seconds_ += dt;
  removed_before_.swap(removed_);
  removed_.clear();
  if (!regions.empty()) count_flows(dt);
  if (!sinks_.empty()) run_sinks(dt);
}

SceneWorld::Tag SceneWorld::tag_of(BodyId body) const {
  if (tags_.empty() && body.index < bodies_.size() && bodies_[body.index] == body) return {body, body.index};
  if (body.index < tags_.size() && body != BodyId{} && tags_[body.index].body == body) return tags_[body.index];
  for (const std::vector<Tag>* removed : {&removed_, &removed_before_}) {
    const auto found = std::ranges::lower_bound(*removed, body, {}, &Tag::body);
    if (found != removed->end() && found->body == body) return *found;
  }
  throw Error("body: is not one of the scene's", ErrorCode::StaleHandle);
}

std::string SceneWorld::name_of(BodyId body, const SceneNames& names) const {
  const Tag tag = tag_of(body);
  if (const Change* const change = timeline.change_that_added(tag.id)) return change->name;
  if (tag.emitter == no_emitter) return std::string(name_at(names.bodies, tag.id));
  const std::string& name = emitters_[tag.emitter].emitter.name;
  return name.empty() ? name : name + "[" + number_text(tag.number) + "]";
}

std::optional<BodyId> SceneWorld::find(std::uint64_t id) const {
  const auto found = std::ranges::lower_bound(bodies_, id, {}, [&](BodyId body) { return id_of(body); });
  return found != bodies_.end() && id_of(*found) == id ? std::optional(*found) : std::nullopt;
}

BodyId SceneWorld::add_body(const BodyDefinition& definition) {
  const BodyId body = world.add_body(definition);
  enrol(body, no_emitter, 0);
  return body;
}

void SceneWorld::remove_body(BodyId body) {
  static_cast<void>(tag_of(body));
  world.remove_body(body);
  forget({&body, 1});
}

void SceneWorld::catch_up() {
  std::vector<BodyId> gone;
  std::ranges::copy_if(bodies_, std::back_inserter(gone), [&](BodyId body) { return !world.contains(body); });
  if (!gone.empty()) forget(gone);
  if (world.body_count() == bodies_.size()) return;
  write_out_tags();
  for (const BodyId body : world.bodies()) {
    if (body.index >= tags_.size() || tags_[body.index].body != body) enrol(body, no_emitter, 0);
  }
}

void SceneWorld::relabel(std::span<const Tag> tags, std::vector<BodyId> listed) {
  tags_.assign(1, {});
  for (const Tag& tag : tags) {
    if (tag.body.index >= tags_.size()) tags_.resize(std::size_t{tag.body.index} + 1);
    tags_[tag.body.index] = tag;
  }
  bodies_ = std::move(listed);
}

void SceneWorld::forget(std::span<const BodyId> gone) {
  write_out_tags();
  const auto earlier = static_cast<std::ptrdiff_t>(removed_.size());
  for (const BodyId body : gone) removed_.push_back(std::exchange(tags_[body.index], {}));
  std::ranges::sort(removed_.begin() + earlier, removed_.end(), {}, &Tag::body);
  std::ranges::inplace_merge(removed_, removed_.begin() + earlier, {}, &Tag::body);
  std::erase_if(bodies_, [&](BodyId body) { return tags_[body.index].body != body; });
}

void SceneWorld::write_out_tags() {
  if (!tags_.empty()) return;
  tags_.resize(bodies_.empty() ? 1 : std::size_t{bodies_.back().index} + 1);
  for (std::size_t id = 0; id < bodies_.size(); ++id) tags_[bodies_[id].index] = {bodies_[id], id};
}

void SceneWorld::enrol(BodyId body, std::uint32_t emitter, std::uint64_t number) {
  write_out_tags();
  if (body.index >= tags_.size()) tags_.resize(std::size_t{body.index} + 1);
  // A body that was removed from the world directly may have left its index to this one.
  if (const BodyId gone = tags_[body.index].body; gone != BodyId{}) forget({&gone, 1});
  tags_[body.index] = {body, next_id_++, emitter, number};
  bodies_.push_back(body);
}

void SceneWorld::play_timeline(float dt) {
  const auto find_body = [&](std::uint64_t id) {
    const std::optional<BodyId> body = find(id);
    return body && world.contains(*body) ? body : std::nullopt;
  };
  const auto find_joint = [&](std::uint64_t i) {
    return i < joints_.size() && contains(world, joints_[i]) ? std::optional(joints_[i]) : std::nullopt;
  };
  timeline.play(seconds_, dt,
                {world, find_body, find_joint, [&](const BodyDefinition& body) { return id_of(add_body(body)); },
                 [&](BodyId body) { remove_body(body); }});
}

void SceneWorld::run_emitters(double until) {
  for (std::uint32_t emitter = 0; emitter < emitters_.size(); ++emitter) {
    RunningEmitter& running = emitters_[emitter];
    running.emit(seconds_, until, [&](const BodyDefinition& drawn) {
      if (world.body_count() >= limits::bodies || !bodies_in_the_way(world, drawn).empty()) return false;
      const BodyId body = world.add_body(drawn);
      running.mass += world.mass_properties(body).mass;
      enrol(body, emitter, running.emitted);
      emitted_.push_back(body);
      return true;
    });
  }
}

void SceneWorld::note_positions() {
  starts_.resize(bodies_.size());
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    if (world.contains(bodies_[i])) starts_[i] = world.position(bodies_[i]);
  }
}

void SceneWorld::count_flows(float dt) {
  const std::vector<Vector3<double>> masses = mass_passed(world, places_of(regions), bodies_, starts_);
  for (std::size_t i = 0; i < regions.size(); ++i) regions[i].count_step(masses[i], dt);
}

void SceneWorld::run_sinks(float dt) {
  const SinkFinder& finder = sink_finder_ ? *sink_finder_ : sink_finder_.emplace(sinks_);
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    const BodyId body = bodies_[i];
    if (world.contains(body) && finder.count_if_caught(sinks_, world, body, starts_[i], dt)) sunk_.push_back(body);
  }
  if (sunk_.empty()) return;
  world.remove_bodies(sunk_);
  forget(sunk_);
}

}  // namespace scree::tools
