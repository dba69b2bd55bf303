#include "run/processes.hpp"

#include <bit>

#include "run/report.hpp"
#include "run/saver.hpp"

namespace scree::tools {

Processes& Processes::alone() {
  static Processes processes;
  return processes;
}

// Floats that are not negative compare as their bit patterns do.
float Processes::largest_magnitude(float mine) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(largest(std::bit_cast<std::uint32_t>(mine))));
}

void Processes::merge(const Rows& rows, const Write& write) {
  std::string row;
  for (std::size_t i = 0; i < rows.count; ++i) {
    rows.write(i, row);
    write(row);
  }
}

std::unique_ptr<Saver> Processes::make_saver(const RunOptions& options) { return std::make_unique<Saver>(options); }

std::unique_ptr<OpenScene> Processes::open(const RunOptions& options) {
  return std::make_unique<OpenScene>(open_scene(options.scene, options.execution));
}

void Processes::step(OpenScene& scene) { scene.step(); }

std::vector<ContactLoad> Processes::contact_loads(const World& world, std::span<const BodyId> bodies) {
  std::vector<ContactLoad> loads;
  loads.reserve(bodies.size());
  for (const BodyId body : bodies) loads.push_back(contact_load(world, body));
  return loads;
}

void Processes::complete(RunReport& report) {
  report.bodies = report.scene.made.world.body_count();
  report.state_hash = report.scene.made.world.state_hash();
}

}  // namespace scree::tools
