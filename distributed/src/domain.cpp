// Domain: a front, and the order of a step.
#include <algorithm>

#include "checkpoint.hpp"
#include "halo_exchange.hpp"
#include "math/digest.hpp"
#include "migration.hpp"
#include "scan.hpp"

namespace scree::distributed {
namespace {

constexpr std::uint64_t steps_between_migrations = 8;

/// All that goes when a checkpoint replaces the world.
struct Run {
  Run(World& world, Cuts& cuts, Channel& channel)
      : share(world), migration(share, cuts, channel), ghosts(share, channel), exchange(share.bodies, channel) {}

  Share share;
  Migration migration;
  Ghosts ghosts;
  HaloExchange exchange;
  std::vector<float> reaches;
  std::uint64_t steps = 0;
  bool has_migrated = false;  ///< since the ghosts were last chosen
};

std::uint64_t terms_of(const Simulation& simulation, float dt, int substeps) {
  const WorldSettings& settings = simulation.settings;
  Digest digest;
  for (const double value : {dt, settings.length_scale, settings.split_impulse ? 1.0F : 0.0F}) digest.add(value);
  for (const double value : {static_cast<float>(settings.max_refinement), settings.accuracy}) digest.add(value);
  digest.add(static_cast<std::uint64_t>(substeps));
  digest.add(std::uint64_t{simulation.shapes.entries().size()});
  return digest.value();
}

/// Only bodies that were refined keep their demands from one step to the next.
bool has_demands(const Share& share) {
  const auto note = [&](Row row, int& found) {
    found |= share.bodies.demands[row] != Demand{} && share.roster.owns(row) ? 1 : 0;
  };
  const std::vector<int> found =
      scan_rows<int>(share.simulation.team, "find demands", share.bodies.first_speck(), note);
  return std::ranges::find(found, 1) != found.end();
}

void step_world(Run& run, float dt, int substeps) {
  Simulation& simulation = run.share.simulation;
  const std::uint32_t number = simulation.step_number;
  simulation.boundary = &run.exchange;
  try {
    run.share.world.step(dt, substeps);
  } catch (...) {
    simulation.boundary = nullptr;
    throw;
  }
  simulation.boundary = nullptr;
  if (simulation.set_aside.empty() && simulation.step_number != number) return;
  const std::string who =
      simulation.set_aside.empty() ? "a body" : title_of(run.share.roster[simulation.set_aside[0].index].id);
  throw std::runtime_error("the state of " + who +
                           " is not finite; look for extreme speeds, masses or sizes, or use a smaller dt");
}

}  // namespace

struct Domain::Data {
  Data(MPI_Comm communicator, World& its_world) : world(its_world), channel(communicator), cuts(communicator) {}

  void together(FunctionRef<void()> work) {
    const FloatGuard guard;
    channel.together(work);
  }

  void migrate(bool must_cut) {
    run->migration.run(must_cut);
    run->has_migrated = true;
  }

  [[nodiscard]] const Roster::Entry& entry_of(BodyId body) const {
    check::body(run->share.bodies, body);
    if (!run->share.roster.knows(body.index)) check::fail("body", "has not been given an id with enrol");
    return run->share.roster[body.index];
  }

  World& world;
  Channel channel;
  Cuts cuts;
  std::unique_ptr<Run> run = std::make_unique<Run>(world, cuts, channel);
};

Domain::Domain(MPI_Comm communicator, World& world) : data_(std::make_unique<Data>(communicator, world)) {}
Domain::~Domain() = default;

void Domain::enrol(BodyId body, GlobalId id) {
  check::body(data_->run->share.bodies, body);
  data_->run->share.roster.enrol(body.index, id);
}

void Domain::step(float dt, int substeps) {
  Run& run = *data_->run;
  Share& share = run.share;
  data_->together([&] {
    share.roster.check_complete();
    if (run.steps++ % steps_between_migrations == 0) data_->migrate(false);

    const Bulletin mine{survey(share, data_->cuts.cell(), dt, run.reaches), !share.history.empty(), has_demands(share),
                        terms_of(share.simulation, dt, substeps)};
    const std::vector<Bulletin> bulletins = data_->channel.all_gather(mine);
    if (bulletins[0].terms != mine.terms)
      check::fail("step", "every rank must have the same dt, substeps, settings and shapes");
    run.ghosts.exchange(bulletins, run.reaches, std::exchange(run.has_migrated, false));
    share.history.install();

    run.exchange.set_halo(run.ghosts.halo());
    run.exchange.has_demands = std::ranges::any_of(bulletins, &Bulletin::has_demands);
    step_world(run, dt, substeps);
  });
}

void Domain::rebalance() {
  data_->together([&] {
    data_->run->share.roster.check_complete();
    data_->migrate(true);
  });
}

Tenure Domain::tenure(BodyId body) const { return data_->entry_of(body).tenure; }
GlobalId Domain::id_of(BodyId body) const { return data_->entry_of(body).id; }

std::optional<BodyId> Domain::find(GlobalId id) const {
  const Share& share = data_->run->share;
  const Slot slot = share.roster.find(id);
  return slot == none ? std::nullopt : std::optional(share.bodies.id_of(slot));
}

int Domain::rank_at(const Position& position) const { return data_->cuts.rank_at(check::finite("position", position)); }
Traffic Domain::traffic() const { return data_->channel.traffic; }

std::vector<ContactLoad> Domain::contact_loads(std::span<const BodyId> bodies) {
  std::vector<ContactLoad> loads;
  data_->together([&] {
    data_->run->share.roster.check_complete();
    loads = data_->run->ghosts.contact_loads(bodies);
  });
  return loads;
}

void Domain::save(const std::filesystem::path& path, std::string_view attachment) {
  data_->together([&] { save_shares(path, attachment, data_->run->share, data_->channel); });
}

std::string Domain::load(const std::filesystem::path& path, const ResumeOptions& options) {
  std::string attachment;
  Channel& channel = data_->channel;
  data_->together([&] {
    CheckpointHead head = read_head(path, options);
    World old = std::exchange(data_->world, std::move(head.world));
    try {
      data_->run = std::make_unique<Run>(data_->world, data_->cuts, channel);
    } catch (...) {
      data_->world = std::move(old);
      throw;
    }
    read_share(path, head, channel.rank(), channel.size(), data_->run->share);
    data_->migrate(true);
    attachment = std::move(head.attachment);
  });
  return attachment;
}

}  // namespace scree::distributed
