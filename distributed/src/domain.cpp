// Domain: the public calls, each as one collective operation.
#include "load_balancer.hpp"
#include "parallel/float_mode.hpp"

namespace scree::distributed {

struct Domain::Data {
  Data(MPI_Comm communicator, World& world) : group(communicator), partition(communicator), subdomain(world, group) {}

  void together(FunctionRef<void()> work) {
    const FloatGuard guard;
    group.together(work);
  }

  void migrate(bool must_cut) {
    balancer.run(must_cut, subdomain, partition, group);
    has_migrated = true;
  }

  MpiProcessGroup group;
  Partition partition;
  Subdomain subdomain;
  LoadBalancer balancer;
  std::uint64_t steps = 0;
  bool has_migrated = false;  ///< since the last step
};

Domain::Domain(MPI_Comm communicator, World& world) : data_(std::make_unique<Data>(communicator, world)) {}
Domain::~Domain() = default;

void Domain::enrol(BodyId body, GlobalId id) { data_->subdomain.enrol(body, id); }

void Domain::step(float dt, int substeps) {
  constexpr std::uint64_t steps_between_migrations = 8;
  Data& data = *data_;
  data.together([&] {
    data.subdomain.check_ids();
    if (data.steps % steps_between_migrations == 0) data.migrate(false);
    ++data.steps;
    data.group.traffic.ghosts +=
        data.subdomain.step(data.partition.cell(), std::exchange(data.has_migrated, false), dt, substeps);
  });
}

void Domain::rebalance() {
  data_->together([&] {
    data_->subdomain.check_ids();
    data_->migrate(true);
  });
}

Tenure Domain::tenure(BodyId body) const { return data_->subdomain.tenure(body); }
GlobalId Domain::id_of(BodyId body) const { return data_->subdomain.id_of(body); }
std::optional<BodyId> Domain::find(GlobalId id) const { return data_->subdomain.find(id); }
int Domain::rank_at(const Position& position) const {
  return data_->partition.rank_at(check::finite("position", position));
}
Traffic Domain::traffic() const { return data_->group.traffic; }

std::vector<ContactLoad> Domain::contact_loads(std::span<const BodyId> bodies) {
  std::vector<ContactLoad> loads;
  data_->together([&] {
    data_->subdomain.check_ids();
    loads = data_->subdomain.contact_loads(bodies);
  });
  return loads;
}

void Domain::save(const std::filesystem::path& path, std::string_view attachment) {
  data_->together([&] { data_->subdomain.save(path, attachment); });
}

std::string Domain::load(const std::filesystem::path& path, const ResumeOptions& options) {
  std::string attachment;
  data_->together([&] {
    attachment = data_->subdomain.load(path, options);
    data_->balancer = {};
    data_->steps = 0;
    data_->migrate(true);
  });
  return attachment;
}

}  // namespace scree::distributed
