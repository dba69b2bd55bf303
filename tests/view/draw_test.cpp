#include "scree/draw.hpp"

#include <limits>
#include <set>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// By the divergence theorem, which gives the right answer only for a closed surface that faces outwards.
ShapeProperties solid_within(const TriangleMesh& mesh) {
  const Position apex{0.3, -0.7, 0.2};
  double volume = 0;
  Position moment;
  for (const auto& [a, b, c] : mesh.triangles) {
    const std::array p{widen(mesh.vertices[a]) - apex, widen(mesh.vertices[b]) - apex, widen(mesh.vertices[c]) - apex};
    const double piece = dot(p[0], cross(p[1], p[2])) / 6;
    volume += piece;
    moment += (p[0] + p[1] + p[2]) * (piece / 4);
  }
  return {.volume = static_cast<float>(volume), .centroid = vector_cast<float>(apex + moment / volume)};
}

void expect_normals_follow_faces(const TriangleMesh& mesh) {
  ASSERT_EQ(mesh.normals.size(), mesh.vertices.size());
  for (const auto& corners : mesh.triangles) {
    const Vec3& first = mesh.vertices[corners[0]];
    const Vec3 face = normalized(cross(mesh.vertices[corners[1]] - first, mesh.vertices[corners[2]] - first));
    for (const std::uint32_t corner : corners) {
      ASSERT_NEAR(length(mesh.normals[corner]), 1, 1e-5);
      ASSERT_GT(dot(mesh.normals[corner], face), 0.75);
    }
  }
}

std::vector<std::pair<ShapeKind, ShapeId>> add_solids(World& world) {
  const ShapeId cone = world.add_shape(Cone{0.4F, 0.7F});
  const ShapeId hull = world.add_shape(Hull{{{1, 1, 1}, {3, 1, 1}, {1, 2, 1}, {1, 1, 4}, {2, 2, 3}}});
  const CustomConvex far_ball{[](const Vec3& direction) { return direction * 0.6F + Vec3{2, 0, 1}; }};
  const Quat turn = axis_angle({1, 2, 3}, 1);
  return {{ShapeKind::Sphere, world.add_shape(Sphere{0.7F})},
          {ShapeKind::Ellipsoid, world.add_shape(Ellipsoid{{0.3F, 0.9F, 0.5F}})},
          {ShapeKind::Box, world.add_shape(Box{{0.2F, 0.5F, 1.5F}})},
          {ShapeKind::Cylinder, world.add_shape(Cylinder{0.4F, 0.7F})},
          {ShapeKind::Cone, cone},
          {ShapeKind::Capsule, world.add_shape(Capsule{0.3F, 0.8F})},
          {ShapeKind::Capsule, world.add_shape(Capsule{0.3F, 0})},
          {ShapeKind::Hull, hull},
          {ShapeKind::Custom, world.add_shape(far_ball)},
          {ShapeKind::Compound, world.add_shape(Compound{{{cone, {0, 1, 0}, turn}}})},
          {ShapeKind::Compound, world.add_shape(Compound{{{cone, {-3, 0, 0}}, {hull, {0, 1, 0}, turn}}})}};
}

TEST(Tessellation, EnclosesEachSolidsVolumeAboutItsCentroid) {
  World world = sleepy_world();
  for (const auto& [kind, shape] : add_solids(world)) {
    SCOPED_TRACE(shape.index);
    const TriangleMesh mesh = tessellate(world, shape, {.segments = 62});
    const ShapeProperties exact = world.shape_properties(shape);
    EXPECT_NEAR(solid_within(mesh).volume / exact.volume, 1, kind == ShapeKind::Custom ? 0.02 : 0.005);
    EXPECT_TRUE(is_close(solid_within(mesh).centroid, exact.centroid, 0.003));
    expect_normals_follow_faces(mesh);
  }
}

TEST(Tessellation, LeavesOutSensorChildren) {
  World world = sleepy_world();
  const ShapeId cube = world.add_shape(Box{});
  const ShapeId cart = world.add_shape(Compound{{{.shape = cube, .position = {3, 0, 0}, .sensor = true}, {cube}}});
  EXPECT_NEAR(solid_within(tessellate(world, cart)).volume, 1, 1e-5);
  EXPECT_TRUE(is_close(solid_within(tessellate(world, cart)).centroid, Vec3{}, 1e-5));
}

TEST(Tessellation, LiesInTheOutlineAndScalesFromTheUnitMesh) {
  World world = sleepy_world();
  for (const auto& [kind, shape] : add_solids(world)) {
    SCOPED_TRACE(shape.index);
    const ShapeOutline outline = shape_outline(world, shape);
    const Vec3& half = outline.half_extents;
    const TriangleMesh mesh = tessellate(world, shape);
    EXPECT_EQ(outline.kind, kind);
    float fullest = 0;
    for (const Vec3& vertex : mesh.vertices) {
      const Vec3 v = vertex - outline.centre;
      fullest = std::max({fullest, std::abs(v.x) / half.x, std::abs(v.y) / half.y, std::abs(v.z) / half.z});
    }
    EXPECT_LT(fullest, 1.0001);
    EXPECT_GT(fullest, kind == ShapeKind::Compound ? 0.6 : 0.999);
    if (!has_unit_mesh(kind)) continue;
    const TriangleMesh unit = unit_mesh(kind);
    ASSERT_EQ(unit.triangles, mesh.triangles);
    for (std::size_t i = 0; i < unit.vertices.size(); ++i) {
      const Vec3& v = unit.vertices[i];
      ASSERT_TRUE(is_close({v.x * half.x, v.y * half.y, v.z * half.z}, mesh.vertices[i], 1e-6));
    }
  }
}

TEST(Tessellation, LeavesOutHolesKeepsCreasesAndLaysPlanes) {
  World world = sleepy_world();
  constexpr float hole = std::numeric_limits<float>::quiet_NaN();
  const TriangleMesh field = tessellate(world, world.add_shape(HeightField{3, 3, {hole, 0, 0, 0, 0.1F, 0, 0, 0, 0}}));
  EXPECT_EQ(field.triangles.size(), 7U);
  EXPECT_EQ(field.vertices.size(), 8U);  // The slopes are gentle, so no vertex is repeated.
  expect_normals_follow_faces(field);

  const Mesh corner{.vertices = {{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .triangles = {{0, 1, 2}, {0, 2, 3}}};
  EXPECT_EQ(tessellate(world, world.add_shape(corner)).vertices.size(), 6U);

  const Vec3 normal = normalized(Vec3{1, 2, -2});
  const TriangleMesh square = tessellate(world, world.add_shape(Plane{normal, 4}), {.plane_extent = 3.0F});
  expect_normals_follow_faces(square);
  for (const Vec3& vertex : square.vertices) {
    EXPECT_NEAR(dot(vertex, normal), 4, 1e-5);
    EXPECT_NEAR(length(vertex - normal * 4.0F), 3 * std::sqrt(2), 1e-5);
  }
}

std::vector<Colour> colours_of(const World& world, ColourBy by, const std::vector<BodyId>& bodies) {
  std::vector<Colour> colours(bodies.size());
  colour_bodies(world, {by}, bodies, colours);
  return colours;
}

TEST(Colours, IslandsAreJoinedByContactsAndJointsButNotByTheFloor) {
  World world = sleepy_world();
  add_floor(world);
  std::vector<std::vector<BodyId>> islands;
  for (int i = 0; i < 6; ++i) islands.push_back(add_stack(world, 3, {3.0 * i, 0, 0}));
  add_joint(world, {islands[0][0], islands[5][0], {7, 0.5, 0}, {}, FixedJoint{}});
  islands[0].insert(islands[0].end(), islands[5].begin(), islands[5].end());
  islands.pop_back();
  for (const int steps : {2, 200}) {  // awake, and then asleep
    run(world, steps);
    std::set<int> reds;
    for (const std::vector<BodyId>& island : islands) {
      const std::vector<Colour> colours = colours_of(world, ColourBy::Island, island);
      EXPECT_EQ(colours, std::vector(island.size(), colours[0]));
      reds.insert(colours[0].red);
    }
    EXPECT_GE(reds.size(), 3U);
    const Colour state = colours_of(world, ColourBy::Sleep, islands[1])[0];
    EXPECT_EQ(state.blue > state.red, steps == 200);
  }
}

TEST(Colours, ShowSpeedAndHowManyColoursTheSolverNeeds) {
  World world = awake_world();
  add_floor(world);
  const std::vector<BodyId> bodies{add_stack(world, 1)[0], add_stack(world, 2, {3, 0, 0})[1],
                                   add_stack(world, 3, {6, 0, 0})[1],
                                   add(world, Sphere{}, {.position = {0, 9, 0}, .velocity = {50, 0, 0}})};
  run(world, 2);
  // One contact needs the first colour, two that share a body need the second, and a body in flight has none.
  const std::vector<Colour> solver = colours_of(world, ColourBy::SolverColour, bodies);
  EXPECT_EQ(solver[0], solver[1]);
  EXPECT_NE(solver[0], solver[2]);
  EXPECT_NE(solver[3], solver[0]);
  EXPECT_NE(solver[3], solver[2]);
  const std::vector<Colour> speed = colours_of(world, ColourBy::Speed, bodies);
  EXPECT_GT(speed[0].blue, 2 * speed[0].red);
  EXPECT_GT(speed[3].red, 2 * speed[3].blue);

  world.remove_body(bodies[2]);  // Its neighbours' contacts still name it.
  EXPECT_EQ(colours_of(world, ColourBy::SolverColour, {bodies[0]})[0], solver[0]);
}

TEST(Overlays, RedArrowsAreAccelerationsAndGreenOnesImpulses) {
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 10.0F});
  add_floor(world);
  const BodyId falling = add(world, Sphere{}, {.position = {5, 100, 0}});
  const BodyId hanging = add(world, Sphere{}, {.position = {-5, 3, 0}, .mass = 4.0F});
  add_joint(world, {hanging, {}, {-5, 5, 0}, {}, BallJoint{}});
  run(world, 90);
  DebugDraw pen;
  pen.before_step(world, frame);
  world.step(frame);
  add(world, Sphere{}, {.position = {0, 50, 0}, .velocity = {9, 0, 0}});  // It was not in the step.

  const Drawing reds = pen.draw(world, {.accelerations = true, .acceleration_scale = 0.25F});
  ASSERT_EQ(reds.arrows.size(), 1U);
  EXPECT_EQ(reds.arrows[0].from, world.position(falling));
  EXPECT_TRUE(is_close(reds.arrows[0].to - reds.arrows[0].from, {0, -g / 4, 0}, 0.002));
  EXPECT_GT(reds.arrows[0].colour.red, 4 * reds.arrows[0].colour.green);
  const DrawnLine cut = pen.draw(world, {.accelerations = true, .longest_arrow = 0.5F}).arrows.at(0);
  EXPECT_NEAR(length(cut.to - cut.from), 0.5, 1e-6);

  const Drawing greens = pen.draw(world, {.impulses = true, .impulse_scale = 2.0F});
  EXPECT_EQ(greens.arrows.size(), 5U);
  Position sum;
  for (const auto& [from, to, colour] : greens.arrows) {
    sum += to - from;
    EXPECT_GT(colour.green, 4 * colour.red);
  }
  EXPECT_TRUE(is_close(sum, {0, 2 * (10 + 4) * g * frame, 0}, 0.02));
}

TEST(Overlays, MarkContactsBoxesAndJointsFarFromTheOrigin) {
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const Position place{1e6, 0.5, -1e6};
  const BodyId cube = add(world, Box{}, {.position = place, .orientation = axis_angle({0, 1, 0}, pi / 4)});
  add(world, Sphere{}, {.position = {0, 9, 0}});
  world.remove_body(world.bodies().back());
  run(world, 2);
  DebugDraw pen;

  const Drawing contacts = pen.draw(world, {.contacts = true});
  ASSERT_EQ(contacts.points.size(), 4U);
  for (const DrawnPoint& point : contacts.points) EXPECT_NEAR(length(point.position - place), std::sqrt(0.75), 0.002);

  const Drawing boxes = pen.draw(world, {.boxes = true});
  ASSERT_EQ(boxes.lines.size(), 12U);
  double edges = 0;
  for (const DrawnLine& line : boxes.lines) edges += length(line.to - line.from);
  EXPECT_NEAR(edges, 4 + 8 * std::sqrt(2), 0.002);

  const Position anchor = place + Position{0, 2, 0};
  add_joint(world, {{}, cube, anchor, {}, HingeJoint{.axis = {0, 0, 1}}});
  const Drawing joints = pen.draw(world, {.joints = true});
  ASSERT_EQ(joints.points.size(), 2U);
  for (const DrawnPoint& point : joints.points) EXPECT_TRUE(is_close(point.position, anchor, 1e-5));
  EXPECT_TRUE(is_close(joints.lines.back().to - joints.lines.back().from, {0, 0, 1}, 1e-5));
}

TEST(Drawing, RefusesBadArguments) {
  World world = sleepy_world();
  const ShapeId ball = world.add_shape(Sphere{});
  const std::array stale{BodyId{}};
  std::array<Colour, 1> colours;
  DebugDraw pen;
  EXPECT_TRUE(refuses(world, "shape", [&] { (void)tessellate(world, {}); }));
  EXPECT_TRUE(refuses(world, "segments", [&] { (void)tessellate(world, ball, {.segments = 3}); }));
  EXPECT_TRUE(refuses(world, "plane_extent", [&] { (void)tessellate(world, ball, {.plane_extent = 0.0F}); }));
  EXPECT_TRUE(refuses(world, "kind", [&] { (void)unit_mesh(ShapeKind::Hull); }));
  EXPECT_TRUE(refuses(world, "bodies[0]", [&] { colour_bodies(world, {}, stale, colours); }));
  EXPECT_TRUE(refuses(world, "colours", [&] { colour_bodies(world, {}, {}, colours); }));
  EXPECT_TRUE(refuses(world, "dt", [&] { pen.before_step(world, 0); }));
  EXPECT_TRUE(refuses(world, "impulses", [&] { pen.draw(world, {.impulses = true}); }));
}

}  // namespace
}  // namespace scree
