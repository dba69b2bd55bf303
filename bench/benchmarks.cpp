// Google Benchmark cases: step/SCENE and cliff/SCENE time a whole run, and phase/SCENE/PHASE one part of the step.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "bench/scenes/catalogue.hpp"
#include "bench/scenes/scene_parts.hpp"
#include "bench/scenes/scenery_scenes.hpp"
#include "bench/study/machine.hpp"
#include "large_world.hpp"
#include "machine_limits.hpp"
#include "run/stopwatch.hpp"
#include "scene/fill.hpp"
#include "scene/shape_properties.hpp"
#include "scree/snapshot.hpp"

namespace scree::tools::bench {
namespace {

/// The steps that one case of a phase takes.
constexpr int phase_steps = 30;

int threads_of(const benchmark::State& state) { return static_cast<int>(state.range(0)); }

/// Takes a step for each iteration. `seconds_of_step` gets the step's whole time, and returns the part to report.
template <class Seconds>
void time_steps(benchmark::State& state, const BuiltIn& scene, Simulation& simulation, Seconds seconds_of_step) {
  double bodies = 0;
  double contacts = 0;
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(seconds_of_step(simulation.step()));
    bodies += static_cast<double>(scene.bodies);
    contacts += static_cast<double>(simulation.profile().contacts);
  }
  const auto seconds_each = benchmark::Counter::kIsRate | benchmark::Counter::kInvert;
  state.counters["per_body"] = {bodies, seconds_each};
  if (contacts > 0) state.counters["per_contact"] = {contacts, seconds_each};
}

void time_run(benchmark::State& state, const BuiltIn* scene) {
  Simulation simulation(scene->standard(), {.threads = threads_of(state)});
  time_steps(state, *scene, simulation, [](double seconds) { return seconds; });
}

/// A scene at the end of its run, where the work of a step is steady. Its phases take turns on it, which saves a
/// whole run for each.
class SteadyScene {
 public:
  Simulation& get(const BuiltIn* scene, int threads) {
    if (!simulation_ || scene != scene_ || threads != threads_) {
      Workload workload = scene->standard();
      workload.settling_steps += workload.scene.steps;
      simulation_.emplace(std::move(workload), Execution{.threads = threads});
      scene_ = scene;
      threads_ = threads;
    }
    return *simulation_;
  }

 private:
  const BuiltIn* scene_ = nullptr;
  int threads_ = 0;
  std::optional<Simulation> simulation_;
};

void time_phase(benchmark::State& state, const BuiltIn* scene, std::string_view name, SteadyScene* steady) {
  Simulation& simulation = steady->get(scene, threads_of(state));
  time_steps(state, *scene, simulation, [&](double /*whole step*/) {
    double seconds = 0;
    for (const PhaseTime& phase : simulation.world().profile().phases)
      seconds += phase.name == name ? phase.seconds : 0;
    return seconds;
  });
}

void time_particles(benchmark::State& state) {
  constexpr std::int64_t count = 1'000'000;
  constexpr std::int64_t pose_and_velocity_bytes = 96;
  World world({.threads = threads_of(state)});
  for (std::int64_t i = 0; i < count; ++i) {
    world.add_body({.position = {static_cast<double>(i), 0, 0}, .velocity = {0, 0, 1}, .mass = 1.0F, .particle = true});
  }
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(seconds_of([&] { world.step(1.0F / 60); }));
  state.SetBytesProcessed(state.iterations() * count * pose_and_velocity_bytes);
}

void time_mesh_building(benchmark::State& state) {
  const Mesh mesh = rolling_ground(1000, 500);
  for ([[maybe_unused]] auto iteration : state) {
    World world({.threads = threads_of(state)});
    state.SetIterationTime(seconds_of([&] { world.add_shape(mesh); }));
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(mesh.triangles.size()));
}

void time_hull_building(benchmark::State& state) {
  Random random(1);
  std::vector<Hull> hulls(10'000);
  for (Hull& hull : hulls) hull = rock(random);
  for ([[maybe_unused]] auto iteration : state) {
    World world({.threads = 1});
    state.SetIterationTime(seconds_of([&] {
      for (const Hull& hull : hulls) world.add_shape(hull);
    }));
  }
}

void time_material_pairs(benchmark::State& state) {
  Random random(1);
  const std::vector<std::uint32_t> ids = shuffled(100'000, random);
  for ([[maybe_unused]] auto iteration : state) {
    World world({.threads = 1});
    world.add_bodies(std::vector(ids.size(), BodyDefinition{.shape = world.add_shape(Sphere{})}));
    state.SetIterationTime(seconds_of([&] {
      for (const std::uint32_t id : ids) world.set_pair_material(0, id + 1, Material{});
    }));
  }
}

void time_fills(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    Scene scene;
    const BodyKind ball{.body = {.shape = scene.add_shape(Sphere{0.3F})}};
    std::vector<Fill> fills(1000, {.count = 100, .region = {{}, {93, 93, 93}}, .mix = {ball}});
    for (std::size_t fill = 0; fill < fills.size(); ++fill) fills[fill].seed = fill;
    const std::vector<ShapeProperties> properties = shape_properties_of(scene);
    Filler filler(scene, properties);
    state.SetIterationTime(seconds_of([&] {
      for (const Fill& fill : fills) filler.add(fill);
    }));
  }
}

/// 5,000 boxes in stacks of five, kept awake so that every contact is live.
void time_snapshot(benchmark::State& state, bool restores) {
  World world({.sleep = false, .threads = threads_of(state)});
  world.add_body({.shape = world.add_shape(Plane{}), .motion = Motion::Static});
  const ShapeId box = world.add_shape(Box{});
  for (int i = 0; i < 5000; ++i) {
    const Vector3<int> place{i / 125 * 2, i % 5, i / 5 % 25 * 2};
    world.add_body({.shape = box, .position = vector_cast<double>(place) + Position{0, 0.5, 0}});
  }
  for (int step = 0; step < 60; ++step) world.step(1.0F / 60);
  Snapshot snapshot(world);
  for ([[maybe_unused]] auto iteration : state) {
    world.step(1.0F / 60);
    state.SetIterationTime(seconds_of([&] { restores ? snapshot.restore(world) : snapshot.save(world); }));
  }
}

/// The phases belong to the engine, so a small world is asked for them.
std::vector<std::string_view> phase_names() {
  Simulation simulation(find_built_in("small")->standard(), {.threads = 1});
  std::vector<std::string_view> names;
  for (int step = 0; step < phase_steps; ++step) {
    simulation.step();
    for (const PhaseTime& phase : simulation.world().profile().phases) {
      if (std::find(names.begin(), names.end(), phase.name) == names.end()) names.push_back(phase.name);
    }
  }
  return names;
}

template <class... Arguments>
void add_case(std::string name, int threads, std::int64_t steps, Arguments... arguments) {
  std::replace(name.begin(), name.end(), ' ', '_');
  benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->ArgName("threads")
      ->Arg(threads)
      ->Iterations(steps)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void add_cases(SteadyScene& steady) {
  std::vector<int> thread_counts{1};
  if (const int cores = this_machine().usable_cores(); cores > 1) thread_counts.push_back(cores);
  const std::vector<std::string_view> phases = phase_names();

  add_machine_cases(thread_counts);
  add_large_world_cases(thread_counts);
  add_case("build/hulls", 1, 3, time_hull_building);
  add_case("build/material_pairs", 1, 3, time_material_pairs);
  add_case("build/fills", 1, 3, time_fills);
  add_case("snapshot/save", 1, 500, time_snapshot, false);
  add_case("snapshot/restore", 1, 500, time_snapshot, true);
  for (const int threads : thread_counts) {
    add_case("build/mesh", threads, 3, time_mesh_building);
    add_case("step/particles", threads, 100, time_particles);
  }
  for (const BuiltIn& scene : built_ins()) {
    const std::string name(scene.name);
    const bool is_standard = scene.group == "standard";
    const std::int64_t steps = scene.make(1).scene.steps;
    for (const int threads : thread_counts) {
      add_case((scene.group == "cliffs" ? "cliff/" : "step/") + name, threads, steps, time_run, &scene);
      if (!is_standard) continue;
      for (const std::string_view phase : phases) {
        add_case("phase/" + name + "/" + std::string(phase), threads, phase_steps, time_phase, &scene, phase, &steady);
      }
    }
  }
}

}  // namespace
}  // namespace scree::tools::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  scree::tools::bench::SteadyScene steady;
  scree::tools::bench::add_cases(steady);
  const std::size_t cases = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return cases == 0 ? 2 : 0;
}
