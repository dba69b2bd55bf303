#include "mpi/scene_part.hpp"

#include <algorithm>

#include "gltf/load_gltf.hpp"
#include "mpi/division.hpp"
#include "output/bytes.hpp"
#include "run/snapshot_file.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

/// An emitted body carries its emitter and its number, which make its name, in its `user_data`.
constexpr unsigned number_bits = 52;
static_assert(limits::emitted < std::uint64_t{1} << number_bits && limits::fills < 1U << (64 - number_bits));

/// A snapshot's attachment is this, the first id of an emitted body, the next id, and the usual record of a run.
constexpr std::string_view signature = "scree-mpi run\n";

}  // namespace

ScenePart::ScenePart(const std::filesystem::path& path, const Execution& execution, OpenScene& scene, Ranks& ranks)
    : scene_(scene), world_(scene.made.world), ranks_(ranks) {
  if (ranks.largest(is_snapshot(path) ? 1 : 0) != 0) {
    resume(path, execution);
  } else {
    const Slice slice{static_cast<std::uint64_t>(ranks.rank()), static_cast<std::uint64_t>(ranks.size())};
    start(is_gltf_path(path) ? load_gltf(path) : load_scene(path, slice), execution);
  }
}

void ScenePart::start(Scene whole, const Execution& execution) {
  refuse_unsupported(whole);
  const std::vector<bool> of_others =
      bodies_of_others(whole, {static_cast<std::uint64_t>(ranks_.rank()), static_cast<std::uint64_t>(ranks_.size())});
  const Omissions omissions = whole.omissions;
  first_emitted_id_ = next_id_ = omissions.id_of(whole.bodies.size());
  scene_ = open_scene(std::move(whole), execution, of_others);

  ranks_.barrier();
  domain_.emplace(ranks_.communicator(), world_);
  auto made = scene_.made.bodies().begin();
  for (std::size_t body = 0; body < of_others.size(); ++body) {
    if (!of_others[body]) domain_->enrol(*made++, omissions.id_of(body));
  }
  ranks_.barrier();
  domain_->rebalance();
}

void ScenePart::resume(const std::filesystem::path& path, const Execution& execution) {
  domain_.emplace(ranks_.communicator(), world_);
  const std::string attachment = domain_->load(path, {.threads = execution.threads, .isa = execution.isa});
  constexpr std::size_t id_size = sizeof(std::uint64_t);
  if (!attachment.starts_with(signature) || attachment.size() < signature.size() + 2 * id_size)
    throw Error(path.string() + ": was saved by another program, and has no record of a run");
  const std::string_view rest = std::string_view(attachment).substr(signature.size());
  first_emitted_id_ = from_bytes<std::uint64_t>(rest);
  next_id_ = from_bytes<std::uint64_t>(rest.substr(id_size));
  try {
    OpenScene resumed = resume_run(World({.threads = 1}), rest.substr(2 * id_size));
    resumed.made.world = std::move(world_);
    scene_ = std::move(resumed);
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

void ScenePart::save(const std::filesystem::path& path) {
  const SceneWorld& made = scene_.made;
  OpenScene bodiless{.made = SceneWorld(World({.threads = 1}), {made.emitters().begin(), made.emitters().end()},
                                        {made.sinks().begin(), made.sinks().end()}),
                     .names = ranks_.rank() == 0 ? scene_.names : SceneNames{},
                     .dt = scene_.dt,
                     .substeps = scene_.substeps,
                     .hit_speed = scene_.hit_speed,
                     .steps_done = scene_.steps_done,
                     .steps_left = scene_.steps_left,
                     .time = scene_.time,
                     .levels = scene_.levels,
                     .csv_digests = scene_.csv_digests,
                     .log_sums = scene_.log_sums};
  bodiless.made.timeline = made.timeline;
  bodiless.made.regions = made.regions;
  std::string attachment(signature);
  append_bytes(attachment, first_emitted_id_);
  append_bytes(attachment, next_id_);
  attachment += record_of_run(bodiless);
  ranks_.barrier();
  domain_->save(path, attachment);
}

SceneWorld::Tag ScenePart::tag_of(BodyId body) const {
  const std::uint64_t id = domain_->id_of(body);
  const std::uint64_t data = world_.user_data(body);
  if (scene_.made.timeline.change_that_added(id) != nullptr) return {body, id};
  if (id < first_emitted_id_ || data >> number_bits >= scene_.made.emitters().size()) return {body, id};
  return {body, id, static_cast<std::uint32_t>(data >> number_bits), data % (std::uint64_t{1} << number_bits)};
}

void ScenePart::list_bodies() {
  if (std::exchange(is_listed_, true)) return;
  std::vector<SceneWorld::Tag> tags = sunk_;
  std::vector<std::pair<std::uint64_t, BodyId>> by_id;
  for (const BodyId body : world_.bodies()) {
    tags.push_back(tag_of(body));
    if (owns(body) || (ranks_.rank() == 0 && domain_->tenure(body) == distributed::Tenure::Shared))
      by_id.emplace_back(tags.back().id, body);
  }
  std::ranges::sort(by_id);
  std::vector<BodyId> listed;
  listed.reserve(by_id.size());
  for (const auto& [id, body] : by_id) listed.push_back(body);
  scene_.made.relabel(tags, std::move(listed));
}

std::uint64_t ScenePart::add_from_timeline(const BodyDefinition& definition) {
  const std::uint64_t id = next_id_++;
  if (definition.motion != Motion::Dynamic || domain_->rank_at(definition.position) == ranks_.rank())
    domain_->enrol(world_.add_body(definition), id);
  return id;
}

void ScenePart::play_timeline() {
  const auto find_body = [&](std::uint64_t id) {
    const std::optional<BodyId> body = domain_->find(id);
    return body && domain_->tenure(*body) != distributed::Tenure::Ghost ? body : std::nullopt;
  };
  const auto find_joint = [&](std::uint64_t position) -> std::optional<JointId> {
    for (const JointId joint : all_joints(world_)) {
      if (joint_definition(world_, joint).user_data == position) return joint;
    }
    return std::nullopt;
  };
  scene_.made.timeline.play(
      scene_.time, scene_.dt,
      {world_, find_body, find_joint, [&](const BodyDefinition& body) { return add_from_timeline(body); },
       [&](BodyId body) { world_.remove_body(body); }});
}

void ScenePart::run_emitter(std::uint64_t number, RunningEmitter& running) {
  const std::uint64_t emitted_before = running.emitted;
  double mass = 0;
  running.emit(scene_.time, scene_.time + scene_.dt, [&](BodyDefinition drawn) {
    const bool is_blocked = std::ranges::any_of(bodies_in_the_way(world_, drawn), [&](BodyId body) {
      return domain_->tenure(body) != distributed::Tenure::Ghost;
    });
    if (ranks_.largest(is_blocked ? 1 : 0) != 0) return false;
    const std::uint64_t id = next_id_++;
    if (domain_->rank_at(drawn.position) != ranks_.rank()) return true;
    drawn.user_data = number << number_bits | running.emitted;
    const BodyId body = world_.add_body(drawn);
    domain_->enrol(body, id);
    mass += world_.mass_properties(body).mass;
    return true;
  });
  if (running.emitted == emitted_before) return;
  ranks_.sum({&mass, 1});
  running.mass += mass;
}

void ScenePart::note_positions() {
  const std::vector<BodyId> bodies = world_.bodies();
  starts_.assign(bodies.empty() ? 0 : std::size_t{bodies.back().index} + 1, {});
  for (const BodyId body : bodies)
    starts_[body.index] = {body, world_.position(body), domain_->id_of(body), owns(body)};
}

std::map<distributed::GlobalId, Position> ScenePart::starts_of_migrants() {
  constexpr std::size_t numbers_each = 4;
  std::vector<double> mine;
  for (const auto& [body, position, id, is_own] : starts_) {
    if (is_own && !(world_.contains(body) && owns(body)))
      mine.insert(mine.end(), {static_cast<double>(id), position.x, position.y, position.z});
  }
  const std::vector<double> all = ranks_.join(mine);
  std::map<distributed::GlobalId, Position> starts;
  for (std::size_t i = 0; i < all.size(); i += numbers_each)
    starts[static_cast<distributed::GlobalId>(all[i])] = {all[i + 1], all[i + 2], all[i + 3]};
  return starts;
}

void ScenePart::count_flows() {
  const std::map<distributed::GlobalId, Position> migrants = starts_of_migrants();
  std::vector<BodyId> bodies = world_.bodies();
  std::erase_if(bodies, [&](BodyId body) { return !owns(body); });
  std::vector<Position> earlier;
  for (const BodyId body : bodies) {
    const auto migrant = migrants.find(domain_->id_of(body));
    earlier.push_back(migrant != migrants.end() ? migrant->second : starts_.at(body.index).position);
  }
  std::vector<WatchedRegion>& regions = scene_.made.regions;
  std::vector<double> masses;
  for (const auto& [x, y, z] : mass_passed(world_, places_of(regions), bodies, earlier))
    masses.insert(masses.end(), {x, y, z});
  ranks_.sum(masses);
  for (std::size_t i = 0; i < regions.size(); ++i)
    regions[i].count_step({masses[3 * i], masses[3 * i + 1], masses[3 * i + 2]}, scene_.dt);
}

void ScenePart::run_sinks() {
  const std::span<Sink> sinks = scene_.made.edit_sinks();
  const SinkFinder finder(sinks);
  std::vector<Sink> here(sinks.begin(), sinks.end());
  for (Sink& sink : here) sink.mass = static_cast<double>(sink.count = 0);
  for (const BodyId body : world_.bodies()) {
    if (!owns(body)) continue;
    // A body that has just come from another rank is taken to have moved in a straight line.
    const bool was_here = body.index < starts_.size() && starts_[body.index].body == body;
    const Position from = was_here ? starts_[body.index].position
                                   : world_.position(body) - vector_cast<double>(world_.velocity(body) * scene_.dt);
    if (finder.count_if_caught(here, world_, body, from, scene_.dt)) sunk_.push_back(tag_of(body));
  }
  for (const SceneWorld::Tag& tag : sunk_) world_.remove_body(tag.body);

  std::vector<double> taken;
  for (const Sink& sink : here) taken.insert(taken.end(), {static_cast<double>(sink.count), sink.mass});
  ranks_.sum(taken);
  for (std::size_t i = 0; i < sinks.size(); ++i) {
    sinks[i].count += static_cast<std::uint64_t>(taken[2 * i]);
    sinks[i].mass += taken[2 * i + 1];
  }
}

void ScenePart::step() {
  is_listed_ = false;
  sunk_.clear();
  play_timeline();
  for (std::uint64_t number = 0; RunningEmitter & running : scene_.made.edit_emitters()) run_emitter(number++, running);
  const bool has_sinks = !scene_.made.sinks().empty();
  const bool has_regions = !scene_.made.regions.empty();
  if (has_sinks || has_regions) note_positions();
  ranks_.barrier();
  try {
    domain_->step(scene_.dt, scene_.substeps);
  } catch (const Error& error) {
    is_refused_ = error.code() == ErrorCode::Unsuitable;
    throw;
  }
  if (has_regions) count_flows();
  if (has_sinks) run_sinks();
  scene_.count_step();
}

}  // namespace scree::tools
