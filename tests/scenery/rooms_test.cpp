// Thin things are thrown into the corners of a closed room with thin walls.
#include <gtest/gtest.h>

#include "scene/random.hpp"
#include "scenery/grounds.hpp"

namespace scree {
namespace {

constexpr float half_room = 0.5F;
constexpr float half_wall = 0.002F;

enum class Room : std::uint8_t { Boxes, Compound, KinematicBoxes, Mesh };

void add_room(World& world, Room room) {
  if (room == Room::Mesh) {
    add(world, box_mesh({half_room, half_room, half_room}), {.motion = Motion::Static});
    return;
  }
  Compound walls;
  for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    const float reach = axis.x != 0 ? half_room : half_room + 2 * half_wall;
    const ShapeId wall = world.add_shape(Box{Vec3{reach, reach, reach} + axis * (half_wall - reach)});
    for (const float side : {-1.0F, 1.0F}) walls.children.push_back({wall, axis * (side * (half_room + half_wall))});
  }
  if (room == Room::Compound) {
    add(world, walls, {.motion = Motion::Static});
    return;
  }
  for (const Compound::Child& wall : walls.children) {
    world.add_body({.shape = wall.shape,
                    .motion = room == Room::Boxes ? Motion::Static : Motion::Kinematic,
                    .position = vector_cast<double>(wall.position)});
  }
}

std::vector<ShapeId> add_thin_shapes(World& world, tools::Random& random) {
  Hull slanting_rod;
  for (int i = 0; i < 14; ++i) {
    const Position point = Position{i % 2 == 0 ? 0.09 : -0.09, 0, 0} + random.in_box({0, 0.005, 0.005});
    slanting_rod.points.push_back(rotate(axis_angle({1, 2, 3}, 1), vector_cast<float>(point)));
  }
  return {world.add_shape(Box{{0.09F, 0.004F, 0.004F}}), world.add_shape(Box{{0.09F, 0.002F, 0.06F}}),
          world.add_shape(Capsule{0.004F, 0.09F}),       world.add_shape(Cylinder{0.003F, 0.09F}),
          world.add_shape(Cylinder{0.05F, 0.001F}),      world.add_shape(slanting_rod)};
}

/// `speed` is along each of two axes. The bodies pass through each other.
BodyId throw_at_an_edge(World& world, ShapeId shape, double speed, tools::Random& random) {
  const Position way = Position{-1, -1, 0} + random.in_box({0.2, 0.2, 1});
  return world.add_body({.shape = shape,
                         .position = random.in_box({0.1, 0.1, 0.1}),
                         .orientation = random.orientation(),
                         .velocity = vector_cast<float>(way * speed),
                         .filter = {.group = -1}});
}

TEST(Rooms, HoldRodsAndPlatesThatAreThrownIntoTheirCorners) {
  for (const Room room : {Room::Boxes, Room::Compound, Room::KinematicBoxes, Room::Mesh}) {
    World world = awake_world();
    add_room(world, room);
    tools::Random random(1);
    const std::vector<ShapeId> shapes = add_thin_shapes(world, random);
    std::vector<BodyId> thrown(1200);
    for (std::size_t i = 0; i < thrown.size(); ++i)
      thrown[i] = throw_at_an_edge(world, shapes[i % shapes.size()], i < 600 ? 8 : 30, random);
    run(world, 25);
    for (std::size_t i = 0; i < thrown.size(); ++i)
      EXPECT_LT(outermost(world.position(thrown[i])), half_room) << "room " << static_cast<int>(room) << ", " << i;
  }
}

TEST(Rooms, LetNoPointThroughTheJointsOfTheirWalls) {
  constexpr Vec3 point{0, 0.08F, 0};
  World world = awake_world();
  add_room(world, Room::Boxes);
  Hull spike{{point}};
  for (const Position& corner : lattice(2, 1, 0.012))
    spike.points.push_back(vector_cast<float>(Position{corner.x, -point.y, corner.z}));
  const std::array shapes{world.add_shape(Cone{0.008F, point.y}), world.add_shape(spike)};
  tools::Random random(1);
  std::vector<BodyId> thrown(800);
  for (std::size_t i = 0; i < thrown.size(); ++i) thrown[i] = throw_at_an_edge(world, shapes[i % 2], 30, random);
  for (int step = 0; step < 6; ++step) {
    world.step(frame);
    for (std::size_t i = 0; i < thrown.size(); ++i) {
      const Position tip = world.position(thrown[i]) + vector_cast<double>(rotate(world.orientation(thrown[i]), point));
      ASSERT_LT(outermost(tip), half_room + 2 * half_wall) << i << " in step " << step;
    }
  }
}

}  // namespace
}  // namespace scree
