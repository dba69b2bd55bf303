#include "ranks/subdomain.hpp"

#include <stdexcept>

#include "base/math/digest.hpp"
#include "ranks/checkpoint.hpp"
#include "ranks/halo_exchange.hpp"
#include "ranks/migration.hpp"
#include "ranks/migration_packet.hpp"
#include "ranks/scan.hpp"

namespace scree::distributed {
namespace {

/// A digest of all that must be the same on every rank.
std::uint64_t settings_digest(const WorldState& local, float dt, int substeps) {
  const WorldSettings& settings = local.settings;
  Digest digest;
  for (const double value : {dt, settings.length_scale, settings.split_impulse ? 1.0F : 0.0F}) digest.add(value);
  for (const double value : {static_cast<float>(settings.max_refinement), settings.accuracy}) digest.add(value);
  digest.add(static_cast<std::uint64_t>(substeps));
  digest.add(std::uint64_t{local.shapes.entries().size()});
  add_to_digest(digest, local.bodies.space);
  return digest.value();
}

/// Only bodies that were refined keep their demands from one step to the next.
bool has_demands(const RankState& state) {
  const auto note = [&](BodyIndex index, int& found) {
    found |= state.bodies.demands[index] != Demand{} && state.ids.owns(index) ? 1 : 0;
  };
  const std::vector<int> found = scan_bodies<int>(state.team, "find demands", state.bodies.first_shapeless(), note);
  return std::ranges::find(found, 1) != found.end();
}

bool is_refused(FunctionRef<void()> check) try {
  check();
  return false;
} catch (const Error&) {
  return true;
}

void step_world(RankState& state, RankBoundary& boundary, float dt, int substeps) {
  const WorldState& local = state.local;
  const std::uint32_t number = local.step_number;
  take_step(state.world, dt, substeps, &boundary);
  if (local.set_aside.empty() && local.step_number != number) return;
  const std::string who = local.set_aside.empty() ? "a body" : title_of(state.ids[local.set_aside[0].index].id);
  throw std::runtime_error("the state of " + who +
                           " is not finite; look for extreme speeds, masses or sizes, or use a smaller dt");
}

const GlobalIdMap::Entry& entry_of(const RankState& state, BodyId body) {
  check::body(state.bodies, body);
  if (!state.ids.knows(body.index)) check::fail("body", "has not been given an id with enrol", ErrorCode::Unsuitable);
  return state.ids[body.index];
}

}  // namespace

struct Subdomain::Data {
  Data(World& world, ProcessGroup& group)
      : state(world), ghosts(state, group), exchange(state.bodies, group, state.team) {}

  RankState state;
  Ghosts ghosts;
  HaloExchange exchange;
  std::vector<float> reaches;
};

Subdomain::Subdomain(World& world, ProcessGroup& group)
    : world_(world), group_(group), data_(std::make_unique<Data>(world, group)) {}
Subdomain::~Subdomain() = default;

void Subdomain::enrol(BodyId body, GlobalId id) {
  check::body(data_->state.bodies, body);
  data_->state.ids.enrol(body.index, id);
}

Tenure Subdomain::tenure(BodyId body) const { return entry_of(data_->state, body).tenure; }
GlobalId Subdomain::id_of(BodyId body) const { return entry_of(data_->state, body).id; }

std::optional<BodyId> Subdomain::find(GlobalId id) const {
  const Slot slot = data_->state.ids.find(id);
  return slot == none ? std::nullopt : std::optional(data_->state.bodies.id_of(slot));
}

void Subdomain::check_ids() const { data_->state.ids.check_complete(data_->state.team); }

std::size_t Subdomain::step(const Region& cell, bool has_migrated, float dt, int substeps) {
  auto& [state, ghosts, exchange, reaches] = *data_;
  const auto check_dt = [&local = state.local, dt] {
    local.trajectories.check_can_follow(local.bodies, dt, local.settings.max_refinement);
  };
  const StepSummary mine{measure_bounds(state, cell, dt, reaches), !state.history.empty(), has_demands(state),
                         is_refused(check_dt), settings_digest(state.local, dt, substeps)};
  const std::vector<StepSummary> summaries = group_.all_gather(mine);
  if (summaries[0].settings != mine.settings)
    check::fail("step", "every rank must have the same dt, substeps, settings and shapes");
  if (std::ranges::any_of(summaries, &StepSummary::refuses)) group_.each_alone(check_dt);
  ghosts.exchange(summaries, reaches, /*afresh=*/has_migrated);
  state.history.install(state.team);

  exchange.set_halo(ghosts.halo());
  exchange.has_demands = std::ranges::any_of(summaries, &StepSummary::has_demands);
  step_world(state, exchange, dt, substeps);

  std::size_t sent = 0;
  for (const Neighbour& receiver : ghosts.halo().receivers) sent += receiver.bodies.size();
  return sent;
}

std::vector<ContactLoad> Subdomain::contact_loads(std::span<const BodyId> bodies) {
  return data_->ghosts.contact_loads(bodies);
}

double Subdomain::work() const { return total_weight(data_->state); }
std::vector<LoadSample> Subdomain::sample_work() const { return sample_weights(data_->state); }

std::vector<Leavers> Subdomain::find_leavers(const Region& cell, FunctionRef<int(const Position&)> rank_at) const {
  return list_leavers(data_->state, cell, group_.rank(), rank_at);
}

std::vector<Bytes> Subdomain::take_out(std::span<const Leavers> leavers) {
  return pack_and_remove(data_->state, leavers);
}
void Subdomain::take_in(std::span<const std::byte> packet) { unpack(data_->state, packet); }

void Subdomain::save(const std::filesystem::path& path, std::string_view attachment) {
  save_checkpoint_of_ranks(path, attachment, data_->state, group_);
}

std::string Subdomain::load(const std::filesystem::path& path, const ResumeOptions& options) {
  CheckpointHead head = read_head(path, options);
  World old = std::exchange(world_, std::move(head.world));
  try {
    data_ = std::make_unique<Data>(world_, group_);
  } catch (...) {
    world_ = std::move(old);
    throw;
  }
  read_bodies(path, head, group_.rank(), group_.size(), data_->state);
  return std::move(head.attachment);
}

}  // namespace scree::distributed
