// Reports on any threads, with little memory, and with bad input.
#include <bit>
#include <limits>

#include <oneapi/tbb/global_control.h>

#include "events/observers.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

/// Everything that a step reported, field by field.
class Transcript {
 public:
  explicit Transcript(const World& world) {
    for (const ContactPoint& p : contact_points(world)) {
      put(p.a, p.b, p.point_a, p.point_b, p.local_a, p.local_b, p.normal, p.separation, p.normal_force);
      put(p.friction_force, p.friction_torque);
    }
    for (const HitEvent& hit : contact_events(world).hits) put(hit.a, hit.b, hit.point, hit.normal, hit.speed);
    put(contact_events(world).began, contact_events(world).ended);
    put(sensor_events(world).entered, sensor_events(world).left);
    put(body_events(world).moved, body_events(world).slept, body_events(world).woken);
    for (const BodyId body : world.bodies()) put(contact_load(world, body).force, contact_load(world, body).torque);
  }

  friend bool operator==(const Transcript&, const Transcript&) = default;

 private:
  template <class... Values>
  void put(const Values&... values) {
    (put_one(values), ...);
  }
  void put_one(double value) { words_.push_back(std::bit_cast<std::uint64_t>(value)); }
  void put_one(BodyId body) { put(body.index, body.generation); }
  void put_one(const BodyPairEvent& event) { put(event.a, event.b); }
  void put_one(const SensorEvent& event) { put(event.sensor, event.visitor); }
  template <class T>
  void put_one(const Vector3<T>& v) {
    put(v.x, v.y, v.z);
  }
  template <class T>
  void put_one(std::span<const T> values) {
    put(static_cast<double>(values.size()));
    for (const T& value : values) put(value);
  }

  std::vector<std::uint64_t> words_;
};

void add_sensors(World& world, int side) {
  const ShapeId ball = world.add_shape(Sphere{1});
  for (const Position& point : lattice(side, 1, 2)) {
    world.add_body({.shape = ball, .motion = Motion::Static, .position = point, .sensor = true});
  }
}

TEST(Reports, AreTheSameOnAnyThreadCountAndInstructionSet) {
  const tbb::global_control allowance(tbb::global_control::max_allowed_parallelism, 8);
  const auto make = [](int threads, Isa isa) {
    World world = reporting(World({.threads = threads, .isa = isa}));
    pour_into_bin(world, 16, 3, 9);
    add_sensors(world, 10);
    add(world, Box{}, {.motion = Motion::Static, .position = {50, -0.5, 0}});
    add_stack(world, 2, {50, 0, 0});
    return world;
  };
  std::array worlds{make(1, Isa::Auto), make(2, Isa::Baseline), make(7, Isa::Auto)};
  std::size_t sleepers = 0;
  for (int step = 0; step < 60; ++step) {
    for (World& world : worlds) {
      if (step % 7 == 6) world.remove_body(world.bodies()[10 + step]);
      world.step(frame);
    }
    const Transcript first(worlds[0]);
    ASSERT_TRUE(Transcript(worlds[1]) == first && Transcript(worlds[2]) == first) << step;
    sleepers += body_events(worlds[0]).slept.size();
  }
  EXPECT_GT(worlds[0].profile().awake_bodies, 512U);
  EXPECT_GT(contact_points(worlds[0]).size(), 500U);
  EXPECT_GE(sleepers, 2U);
}

TEST(Reports, ChangeNoBitOfASleeplessWorld) {
  std::array worlds{awake_world(), awake_world()};
  for (World& world : worlds) pour_into_bin(world, 4, 4, 10);
  for (int step = 0; step < 100; ++step) {
    if (step % 10 == 0) set_reports(worlds[1], {.contacts = step % 30 != 20, .bodies = step % 20 == 0});
    for (World& world : worlds) world.step(frame);
    ASSERT_EQ(worlds[0].state_hash(), worlds[1].state_hash()) << step;
  }
}

TEST(Reports, ThousandsOfPairsBeginAndEndOnce) {
  World world = reporting(weightless_world());
  add_floor(world);
  add(world, Plane{{0, 1, 0}, 1}, {.motion = Motion::Static, .sensor = true});
  const ShapeId sphere = world.add_shape(Sphere{});
  std::vector<BodyId> leavers;
  for (const Position& point : lattice(100, 1, 2)) {
    const BodyId ball = world.add_body({.shape = sphere, .position = {point.x, 0.5, point.z}});
    if (ball.index % 10 == 0) leavers.push_back(ball);
  }
  Touches touches;
  Visits visits;
  for (int step = 0; step < 2; ++step) {
    watch(world, touches, 1);
    visits.read(world);
    if (step == 0) world.remove_bodies(leavers);
  }
  EXPECT_TRUE(touches.starts == 10'000 && visits.starts == 10'000);
  EXPECT_TRUE(touches.ends == 1000 && visits.ends == 1000);
  EXPECT_EQ(touches.open, pairs_with_points(world));
  EXPECT_EQ(body_events(world).moved.size(), 9000U);
}

TEST(Reports, SteadyStepAllocatesNothing) {
  for (const bool sleep : {false, true}) {
    TestMemory memory;
    World world = reporting(World({.sleep = sleep, .threads = 2, .memory = &memory}));
    const BodyId floor = add_floor(world);
    for (const Position& point : lattice(18, 1, 2)) add_stack(world, 1, {point.x, 0, point.z});
    add_sensors(world, 8);
    add(world, Sphere{}, {.position = {0, 2, 40}, .material = elastic});
    add(world, Box{}, {.motion = Motion::Static, .position = {0, 2.5, 40}, .sensor = true});
    Touches touches;
    const auto play = [&](int steps) {
      for (int step = 0; step < steps; ++step) {
        watch(world, touches, 1);
        EXPECT_LT(contact_load(world, floor).force.y, 0);
      }
    };
    play(200);
    const long before = memory.allocations();
    touches.hits.clear();
    play(140);
    EXPECT_EQ(memory.allocations(), before);
    EXPECT_EQ(touches.hits.size(), 2U);
  }
}

TEST(Reports, HoldNoMemoryOnceTheyAreOff) {
  std::array<TestMemory, 2> memories;
  std::array worlds{World({.sleep = false, .threads = 1, .memory = memories.data()}),
                    reporting(World({.sleep = false, .threads = 1, .memory = &memories[1]}))};
  for (World& world : worlds) {
    add_floor(world);
    add_stack(world, 3);
    run(world, 5);
    set_reports(world, {});
  }
  EXPECT_EQ(memories[1].bytes_held(), memories[0].bytes_held());
}

struct Tallies {
  Touches touches;
  Visits visits;
  int failed_steps = 0;
};

/// Drops balls through a sensor onto the floor, while the `k`-th allocation of each step fails.
Tallies rain(long k) {
  TestMemory memory;
  World world = reporting(World({.sleep = false, .threads = 1, .memory = &memory}));
  add_floor(world);
  add(world, Box{{50, 1, 50}}, {.motion = Motion::Static, .position = {0, 3, 0}, .sensor = true});
  Random random(11);
  for (const Position& point : lattice(8, 1, 2)) {
    add(world, Sphere{}, {.position = point + Position{0, random.uniform(4, 7), 0}, .material = {.restitution = 0.3F}});
  }
  Tallies tallies;
  for (int step = 0; step < 150; ++step) {
    const Transcript before(world);
    memory.fail_after(k);
    try {
      world.step(frame);
    } catch (const std::bad_alloc&) {
      ++tallies.failed_steps;
      EXPECT_TRUE(Transcript(world) == before) << "step " << step;
      world.step(frame);
    }
    memory.fail_after(-1);
    tallies.touches.read(world);
    tallies.visits.read(world);
    EXPECT_EQ(tallies.touches.open, pairs_with_points(world));
  }
  return tallies;
}

TEST(Reports, LoseAndDoubleNoEventWhenMemoryRunsOut) {
  const Tallies plenty = rain(-1);
  EXPECT_EQ(plenty.visits.ends, 64U);
  EXPECT_GE(plenty.touches.hits.size(), 128U);
  int failed_steps = 0;
  for (long k = 0; k < 12; ++k) {
    SCOPED_TRACE(k);
    const Tallies scarce = rain(k);
    failed_steps += scarce.failed_steps;
    EXPECT_EQ(scarce.visits.ends, 64U);
    EXPECT_EQ(scarce.touches.starts, plenty.touches.starts);
    EXPECT_EQ(scarce.touches.ends, plenty.touches.ends);
    EXPECT_EQ(scarce.touches.hits.size(), plenty.touches.hits.size());
  }
  EXPECT_GT(failed_steps, 20);
}

TEST(Reports, AreOffUntilAskedForAndEmptyUntilAStep) {
  World world({.length_scale = 0.25F, .threads = 1});
  const BodyId floor = add_floor(world);
  add_stack(world, 1);
  world.step(frame);
  EXPECT_FALSE(reports(world).contacts || reports(world).bodies);
  EXPECT_EQ(reports(world).hit_speed, std::nullopt);
  EXPECT_TRUE(refuses(world, "contacts", [&] { (void)contact_events(world); }));
  EXPECT_TRUE(refuses(world, "contacts", [&] { (void)contact_points(world); }));
  EXPECT_TRUE(refuses(world, "contacts", [&] { (void)contact_load(world, floor); }));
  EXPECT_TRUE(refuses(world, "bodies", [&] { (void)body_events(world); }));
  EXPECT_TRUE(sensor_events(world).entered.empty());

  set_reports(world, {.contacts = true, .bodies = true});
  EXPECT_TRUE(contact_points(world).empty() && body_events(world).moved.empty());
  EXPECT_EQ(contact_load(world, floor).force, Vec3{});
  world.step(frame);
  set_reports(world, {.contacts = true, .hit_speed = 3.0F});
  EXPECT_EQ(reports(world).hit_speed, 3.0F);
  EXPECT_EQ(contact_events(world).began.size(), 1U);
}

TEST(Reports, BadArgumentsAreRefused) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  World world = reporting(awake_world());
  const BodyId floor = add_floor(world);
  const BodyId stale = add_stack(world, 1)[0];
  world.remove_body(stale);
  for (const float speed : {-1.0F, nan, std::numeric_limits<float>::infinity()}) {
    EXPECT_TRUE(refuses(world, "hit_speed", [&] { set_reports(world, {.hit_speed = speed}); }));
  }
  EXPECT_TRUE(reports(world).contacts);
  for (const BodyId bad : {stale, BodyId{}, BodyId{99, 1}}) {
    EXPECT_TRUE(refuses(world, "body", [&] { (void)contact_load(world, bad); }));
    EXPECT_TRUE(refuses(world, "body", [&] { (void)world.filter(bad); }));
    EXPECT_TRUE(refuses(world, "body", [&] { world.set_filter(bad, {}); }));
    EXPECT_TRUE(refuses(world, "body", [&] { world.set_sensor(bad, true); }));
    EXPECT_TRUE(refuses(world, "body", [&] { world.set_surface_velocity(bad, {}); }));
    EXPECT_TRUE(refuses(world, "body", [&] { world.set_pair_enabled(floor, bad, false); }));
  }
  EXPECT_TRUE(refuses(world, "b", [&] { world.set_pair_enabled(floor, floor, false); }));
  EXPECT_TRUE(refuses(world, "surface_velocity", [&] { world.set_surface_velocity(floor, {nan, 0, 0}); }));
  EXPECT_TRUE(refuses(world, "surface_velocity", [&] { add(world, Box{}, {.surface_velocity = {0, nan, 0}}); }));
  EXPECT_TRUE(refuses(world, "b", [&] { world.set_pair_material(0, 0, Material{}); }));
  EXPECT_TRUE(refuses(world, "friction", [&] { world.set_pair_material(1, 2, Material{.friction = -1}); }));
  EXPECT_TRUE(refuses(world, "restitution", [&] { world.set_pair_material(1, 2, Material{.restitution = 2}); }));
}

}  // namespace
}  // namespace scree
