// An edit wakes the bodies that it can affect, and no others.
#include <functional>
#include <sstream>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// Three crates asleep, 3 m apart on one slab. Each has its number, from 1, as its category's bit and material's id.
struct Waking : testing::Test {
  void SetUp() override {
    for (std::uint32_t i = 0; i < crates.size(); ++i) {
      crates[i] = add(world, Box{},
                      {.position = {3.0 * i, 0.5, 0}, .material = {.id = i + 1}, .filter = {.category = 2U << i}});
    }
    run(world, 60);
  }

  /// The numbers of the crates that an edit and the step after it wake. The world is then put back.
  std::string woken_by(const std::function<void()>& edit) {
    const Snapshot before(world);
    edit();
    world.step(frame);
    std::string numbers;
    for (std::size_t i = 0; i < crates.size(); ++i) numbers += world.is_awake(crates[i]) ? std::to_string(i + 1) : "";
    before.restore(world);
    return numbers;
  }

  World world = sleepy_world();
  BodyId slab =
      add(world, Box{{20, 0.5F, 20}}, {.motion = Motion::Static, .position = {0, -0.5, 0}, .material = {.id = 9}});
  std::array<BodyId, 3> crates;
};

TEST_F(Waking, ASensorSeesSleepersAndWakesNone) {
  for (const Motion motion : {Motion::Static, Motion::Kinematic}) {
    const BodyId sensor = add(world, Box{{4, 4, 4}}, {.motion = motion, .sensor = true});
    world.step(frame);
    EXPECT_EQ(sensor_events(world).entered.size(), 2U);
    world.set_pose(sensor, {8, 0, 0}, {});
    world.step(frame);
    EXPECT_EQ(sensor_events(world).entered.size(), 1U);
    EXPECT_EQ(sensor_events(world).left.size(), 2U);
    for (const bool enabled : {false, true}) {
      world.set_pair_enabled(sensor, crates[2], enabled);
      world.step(frame);
      EXPECT_EQ((enabled ? sensor_events(world).entered : sensor_events(world).left).size(), 1U);
    }
    world.remove_body(sensor);
    world.step(frame);
    EXPECT_EQ(sensor_events(world).left.size(), 1U);
    EXPECT_EQ(count_awake(world, crates), 0U);
  }
  EXPECT_EQ(woken_by([&] { world.set_sensor(slab, true); }), "123");
}

TEST_F(Waking, SceneryWakesWhatItsShapeTouches) {
  const auto place = [&](const auto& shape, const Position& position, const CollisionFilter& filter = {}) {
    return woken_by([&] { add(world, shape, {.motion = Motion::Static, .position = position, .filter = filter}); });
  };
  EXPECT_EQ(place(Plane{}, {0, -5, 0}), "");
  EXPECT_EQ(place(Plane{{-1, 0, 0}}, {6.4, 0, 0}), "3");
  EXPECT_EQ(place(Sphere{10}, {3, 10.99, 0}), "2");
  EXPECT_EQ(place(Box{{9, 1, 1}}, {}, {.mask = 2}), "1");
  const ShapeId post = world.add_shape(Box{});
  const Compound gate{{{post, {-2, 0, 0}}, {post, {9, 0, 0}}}};
  EXPECT_EQ(place(gate, {0, 0.5, 0}), "");
  const BodyId dome = add(world, Sphere{10}, {.motion = Motion::Static, .position = {-9, 9, 9}});
  EXPECT_EQ(woken_by([&] { world.remove_body(dome); }), "");
  EXPECT_EQ(woken_by([&] { world.remove_body(slab); }), "123");
}

TEST_F(Waking, AnEditThatNoContactFeelsWakesNothing) {
  EXPECT_EQ(woken_by([&] {
              world.set_damping(slab, {1, 1});
              world.set_gravity_scale(slab, 2);
              world.set_bullet(slab, true);
              world.set_locks(slab, {.linear = {.x = true}});
              world.set_mass_properties(slab, {900, {}, {150, 150, 150}});
              world.set_motion(slab, Motion::Kinematic);
              world.set_velocity(slab, {});
              world.set_motion(slab, Motion::Static);
              world.set_pair_enabled(crates[0], crates[1], false);
              set_force_field(world, {});
              for (const BodyId body : world.bodies()) {
                BodyDefinition same = world.properties(body);
                same.user_data = 7;
                world.set_properties(body, same);
                world.set_state(body, world.state(body));
                world.set_motion(body, world.motion(body));
                EXPECT_EQ(world.user_data(body), 7U);
              }
            }),
            "");
}

TEST_F(Waking, AFilterWakesThoseWhoseAnswerChanges) {
  EXPECT_EQ(woken_by([&] { world.set_filter(slab, {.category = 3}); }), "");
  EXPECT_EQ(woken_by([&] { world.set_filter(slab, {.mask = ~4U}); }), "2");
  EXPECT_EQ(woken_by([&] { world.set_pair_enabled(slab, crates[2], false); }), "3");
  EXPECT_EQ(woken_by([&] { world.set_material(slab, ice); }), "123");
}

TEST_F(Waking, GravityWakesWhatFeelsIt) {
  world.set_gravity_scale(crates[1], 0);
  world.set_pose(crates[1], {3, 5, 0}, {});
  run(world, 120);
  EXPECT_EQ(woken_by([&] { world.set_gravity({0, -5, 0}); }), "13");
}

TEST_F(Waking, APairOfMaterialsWakesThoseWithSuchAContact) {
  for (const Motion motion : {Motion::Static, Motion::Kinematic}) {
    world.set_motion(slab, motion);
    world.set_gravity({0, motion == Motion::Static ? -9.0F : -8.0F, 0});
    run(world, 60);
    EXPECT_EQ(woken_by([&] { world.set_pair_material(7, 8, ice); }), "");
    EXPECT_EQ(woken_by([&] { world.set_pair_material(1, 2, ice); }), "");
    EXPECT_EQ(woken_by([&] { world.set_pair_material(9, 2, std::nullopt); }), "");
    EXPECT_EQ(woken_by([&] { world.set_pair_material(9, 2, ice); }), "2");
    EXPECT_EQ(woken_by([&] {
                for (const std::uint32_t id : {1U, 3U, 4U}) world.set_pair_material(id, 9, ice);
              }),
              "13");
  }
}

TEST_F(Waking, APairOfMaterialsTellsTheTrianglesOfTheGroundApart) {
  world.remove_body(slab);
  add(world,
      HeightField{.columns = 4,
                  .rows = 2,
                  .heights = std::vector<float>(8),
                  .spacing_x = 3,
                  .spacing_z = 3,
                  .materials = {{.id = 20}, {.id = 21}},
                  .triangle_materials = {0, 0, 1, 1, 0, 0}},
      {.motion = Motion::Static, .position = {3, 0, 0}});
  for (const BodyId crate : crates) world.set_material(crate, {});
  run(world, 60);
  std::stringstream file;
  write_checkpoint(file, world);
  world = read_checkpoint(file, {.threads = 1}).world;
  EXPECT_EQ(woken_by([&] { world.set_pair_material(0, 21, ice); }), "2");
  EXPECT_EQ(woken_by([&] { world.set_pair_material(0, 20, ice); }), "13");
}

}  // namespace
}  // namespace scree
