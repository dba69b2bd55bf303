#include "bench/scenes/workload.hpp"

#include <algorithm>
#include <cmath>

#include "bench/scenes/statistics.hpp"
#include "run/stopwatch.hpp"

namespace scree::tools::bench {

void Workload::set_steps(std::int64_t steps) {
  if (steps != scene.steps && rays.empty()) quality = {};
  scene.steps = steps;
}

std::size_t dynamic_bodies(const Scene& scene) {
  const auto is_dynamic = [](const BodyDefinition& body) { return body.motion == Motion::Dynamic; };
  return static_cast<std::size_t>(std::count_if(scene.bodies.begin(), scene.bodies.end(), is_dynamic));
}

Simulation::Simulation(Workload workload, const Execution& execution)
    : made_(make_world(workload.scene, execution)), dt_(workload.scene.dt), substeps_(workload.scene.substeps) {
  if (workload.replaced_share > 0) {
    handles_ = made_.world.bodies();
    definitions_ = std::move(workload.scene.bodies);
    for (std::size_t body = 0; body < definitions_.size(); ++body) {
      definitions_[body].shape = made_.world.shape(handles_[body]);
      if (definitions_[body].motion == Motion::Dynamic) candidates_.push_back(body);
    }
    const double count = std::ceil(workload.replaced_share * static_cast<double>(candidates_.size()));
    leaving_.resize(static_cast<std::size_t>(count));
    arriving_.resize(leaving_.size());
  }
  workload.scene = {};
  for (std::int64_t settled = 0; settled < workload.settling_steps; ++settled) step();
  rays_ = std::move(workload.rays);
  hits_.resize(rays_.size());
}

double Simulation::step() {
  choose_replacements();
  return seconds_of([&] { do_timed_work(); });
}

TaskTrace Simulation::traced_step() {
  choose_replacements();
  return trace_tasks(made_.world, [&] { do_timed_work(); });
}

void Simulation::do_timed_work() {
  if (!rays_.empty()) return cast_ray(made_.world, rays_, hits_);
  if (!leaving_.empty()) replace();
  made_.step(dt_, substeps_);
}

StepProfile Simulation::profile() const {
  return rays_.empty() ? made_.world.profile() : StepProfile{.serial_seconds = no_figure};
}

std::vector<double> Simulation::hit_distances() const {
  std::vector<double> distances;
  for (const std::optional<Hit>& hit : hits_) {
    if (hit) distances.push_back(hit->distance);
  }
  return distances;
}

std::vector<BodyState> Simulation::states() const {
  const std::span<const BodyId> bodies = handles_.empty() ? made_.bodies() : handles_;
  std::vector<BodyState> states(bodies.size());
  made_.world.read_states(bodies, states);
  return states;
}

void Simulation::choose_replacements() {
  for (std::size_t i = 0; i < leaving_.size(); ++i) {
    std::swap(candidates_[i], candidates_[i + random_.below(candidates_.size() - i)]);
    leaving_[i] = handles_[candidates_[i]];
    const BodyState state = made_.world.state(leaving_[i]);
    BodyDefinition& twin = arriving_[i] = definitions_[candidates_[i]];
    twin.position = state.position;
    twin.orientation = state.orientation;
    twin.velocity = state.velocity;
    twin.angular_velocity = state.angular_velocity;
  }
}

void Simulation::replace() {
  made_.world.remove_bodies(leaving_);
  const std::vector<BodyId> arrived = made_.world.add_bodies(arriving_);
  for (std::size_t i = 0; i < arrived.size(); ++i) handles_[candidates_[i]] = arrived[i];
}

}  // namespace scree::tools::bench
