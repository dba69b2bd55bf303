#include "large_world.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <string>
#include <vector>

#include "scene/random.hpp"
#include "scree/scree.hpp"

namespace scree::tools::bench {
namespace {

constexpr float frame = 1.0F / 60;
constexpr std::size_t prop_count = 200'000;
constexpr std::size_t props_a_frame = 500;
constexpr double half_width = 1000;

/// Processor time, so that a worst frame is the engine's and not another program's. The work must be on one thread.
template <class Work>
double milliseconds_of(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

enum class Streaming : std::uint8_t {
  None,
  Scattered,  ///< any props go, and others come anywhere
  Regions,    ///< the oldest square of 100 m goes and the next comes, and each prop has a shape of its own
};

/// A height field, props on it, and balls that roll in a lane between them.
class OpenWorld {
 public:
  OpenWorld(Streaming streaming, int movers, int sleepers) : streaming_(streaming) {
    constexpr std::uint32_t side = 257;
    const HeightField ground{.columns = side,
                             .rows = side,
                             .heights = std::vector<float>(std::size_t{side} * side),
                             .spacing_x = 8,
                             .spacing_z = 8};
    world.add_body({.shape = world.add_shape(ground), .motion = Motion::Static});
    while (props.bodies.size() < prop_count) props.bodies.push_back(add_prop());
    for (int i = 0; i < sleepers; ++i) {
      const Vector3<int> place{i / 2 % 200 * 2, i % 2, i / 400 * 2};
      world.add_body({.shape = crate_, .position = vector_cast<double>(place) + Position{-200, 10.5, -200}});
    }
    world.add_body(
        {.shape = world.add_shape(Box{{300, 0.5F, 300}}), .motion = Motion::Static, .position = {0, 9.5, 0}});
    const ShapeId ball = world.add_shape(Sphere{});
    for (int i = 0; i < movers; ++i)
      world.add_body({.shape = ball, .position = {-900.0 + 3 * i, 0.5, -half_width - 10}, .velocity = {5, 0, 0}});
    for (int step = 0; step < 60; ++step) play();
  }

  void stream() {
    for (std::size_t i = 0; streaming_ != Streaming::None && i < props_a_frame; ++i) {
      BodyId& prop =
          props.bodies[streaming_ == Streaming::Regions ? props.added % prop_count : random_.below(prop_count)];
      const ShapeId shape = world.shape(prop);
      world.remove_body(prop);
      if (shape != crate_) world.remove_shape(shape);
      prop = add_prop();
    }
  }

  void play() {
    world.step(frame);
    benchmark::DoNotOptimize(
        cast_ray(world, {random_.in_box({half_width, 0, half_width}) + Position{0, 30, 0}, {0, -1, 0}}));
  }

  /// The host's own record, which must go back with the world.
  struct Props {
    std::vector<BodyId> bodies;
    std::size_t added = 0;
  };

  World world{{.threads = 1}};
  Props props;

 private:
  BodyId add_prop() {
    const std::size_t region = props.added++ / props_a_frame;
    BodyDefinition prop{
        .shape = crate_, .motion = Motion::Static, .position = random_.in_box({half_width, 0, half_width})};
    if (streaming_ == Streaming::Regions) {
      const Position square = vector_cast<double>(Vector3<std::size_t>{region / 20, 0, region % 20});
      prop.position = prop.position / 20.0 + square * 100.0 - Position{half_width - 50, 0, half_width - 50};
      prop.shape = world.add_shape(Box{});
    }
    prop.position.y = 0.5;
    return world.add_body(prop);
  }

  Streaming streaming_;
  Random random_{1};
  ShapeId crate_ = world.add_shape(Box{});
};

/// Level rays of 100 m among the props.
double milliseconds_of_rays(const World& world) {
  Random random(2);
  const std::vector<BodyId> bodies = world.bodies();
  std::vector<Ray> rays(20'000);
  for (Ray& ray : rays)
    ray = {world.position(bodies[random.below(bodies.size())]) + Position{1, 0, 1}, {0.6F, 0, 0.8F}, 100};
  return milliseconds_of([&] {
    for (const Ray& ray : rays) benchmark::DoNotOptimize(cast_ray(world, ray));
  });
}

void time_streaming(benchmark::State& state, Streaming streaming) {
  OpenWorld open(streaming, 20, 0);
  state.counters["rays_before_ms"] = milliseconds_of_rays(open.world);
  double worst = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double time = milliseconds_of([&] {
      open.stream();
      open.play();
    });
    worst = std::max(worst, time);
    state.SetIterationTime(time / 1000);
  }
  state.counters["worst_ms"] = worst;
  state.counters["rays_after_ms"] = milliseconds_of_rays(open.world);
}

/// Each iteration takes two frames with a save after each, and then goes back to the first. It times one save and the
/// restore.
void time_rollback(benchmark::State& state, Streaming streaming, int sleepers) {
  OpenWorld open(streaming, 1, sleepers);
  set_reports(open.world, {.contacts = true, .bodies = true});
  for (int step = 0; sleepers > 0 && step < 60; ++step) open.play();
  std::array<Snapshot, 8> ring;
  for (Snapshot& snapshot : ring) snapshot.save(open.world);
  std::size_t turn = 0;
  const auto count = [&](const char* name, double time) {
    state.counters[name] = {state.counters[name].value + time, benchmark::Counter::kAvgIterations};
    return time;
  };
  for ([[maybe_unused]] auto iteration : state) {
    open.stream();
    open.play();
    Snapshot& earlier = ring[turn++ % ring.size()];
    const double save = count("save_ms", milliseconds_of([&] { earlier.save(open.world); }));
    const OpenWorld::Props props = open.props;
    open.stream();
    count("frame_ms", milliseconds_of([&] { open.play(); }));
    ring[turn++ % ring.size()].save(open.world);
    const double restore = count("restore_ms", milliseconds_of([&] { earlier.restore(open.world); }));
    open.props = props;
    count("frame_after_ms", milliseconds_of([&] { open.play(); }));
    state.SetIterationTime((save + restore) / 1000);
  }
}

/// 100,000 cubes in one island fall asleep, and a ball then wakes them.
void time_sleep(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    World world({.threads = static_cast<int>(state.range(0))});
    world.add_body({.shape = world.add_shape(Plane{}), .motion = Motion::Static});
    const ShapeId cube = world.add_shape(Box{});
    BodyId last;
    for (int i = 0; i < 100'000; ++i) {
      const Position place = vector_cast<double>(Vector3<int>{i % 400, 0, i / 400}) * 1.005;
      last = world.add_body({.shape = cube, .position = place + Position{0, 0.5, 0}});
    }
    const auto report = [&](const std::string& name) {
      const StepProfile profile = world.profile();
      state.counters[name + "_ms"] = 1000 * profile.seconds;
      state.counters[name + "_serial_ms"] = 1000 * profile.serial_seconds;
      return profile.seconds;
    };
    while (world.is_awake(last)) world.step(frame);
    double seconds = report("sleep");
    world.add_body({.shape = world.add_shape(Sphere{}), .position = {9, 1.51, 9}, .velocity = {0, -1, 0}});
    world.step(frame);
    seconds += report("wake");
    state.SetIterationTime(seconds);
  }
}

template <class... Arguments>
auto* add_case(const std::string& name, std::int64_t iterations, Arguments... arguments) {
  return benchmark::RegisterBenchmark(("large_world/" + name).c_str(), arguments...)
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

void add_large_world_cases(std::span<const int> thread_counts) {
  add_case("stream/scattered", 3000, time_streaming, Streaming::Scattered);
  add_case("stream/regions", 3000, time_streaming, Streaming::Regions);
  add_case("rollback/still", 500, time_rollback, Streaming::None, 0);
  add_case("rollback/sleepers", 500, time_rollback, Streaming::None, 20'000);
  add_case("rollback/scattered", 100, time_rollback, Streaming::Scattered, 0);
  add_case("rollback/regions", 100, time_rollback, Streaming::Regions, 0);
  for (const int threads : thread_counts) add_case("sleep", 1, time_sleep)->ArgName("threads")->Arg(threads);
}

}  // namespace scree::tools::bench
