// Height fields beside the same surfaces as meshes, and edits of their heights.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <sstream>

#include "parallel/test_memory.hpp"
#include "scenery/grounds.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

constexpr BodyDefinition fixed_ground{.motion = Motion::Static};

/// The triangles that the manual promises, with their numbers.
Mesh mesh_like(const HeightField& field) {
  Mesh mesh{.materials = field.materials, .triangle_materials = field.triangle_materials};
  const auto add_triangle = [&](std::array<std::uint32_t, 3> ends) {
    const bool is_hole = std::isnan(field.heights[ends[0]] + field.heights[ends[1]] + field.heights[ends[2]]);
    mesh.triangles.push_back(is_hole ? std::array<std::uint32_t, 3>{} : ends);
  };
  for (std::uint32_t z = 0; z < field.rows; ++z) {
    for (std::uint32_t x = 0; x < field.columns; ++x) {
      const std::uint32_t i = z * field.columns + x;
      mesh.vertices.push_back({static_cast<float>((x - (field.columns - 1) / 2.0) * field.spacing_x),
                               std::isnan(field.heights[i]) ? 0 : field.heights[i],
                               static_cast<float>((z - (field.rows - 1) / 2.0) * field.spacing_z)});
      if (x + 1 == field.columns || z + 1 == field.rows) continue;
      add_triangle({i, i + field.columns, i + 1});
      add_triangle({i + 1, i + field.columns, i + field.columns + 1});
    }
  }
  return mesh;
}

std::vector<float> rough_heights(std::size_t count, double low, double high, tools::Random& random) {
  std::vector<float> heights(count);
  for (float& height : heights) height = random.below(30) == 0 ? NAN : static_cast<float>(random.uniform(low, high));
  return heights;
}

/// Its sizes lie on both sides of those of the nodes and blocks.
HeightField rough_field(std::uint64_t seed, tools::Random& random) {
  constexpr std::array<std::uint32_t, 11> sizes{2, 3, 5, 9, 10, 17, 33, 34, 65, 66, 140};
  constexpr std::array<std::uint32_t, 7> material_counts{0, 1, 2, 3, 5, 17, 256};
  HeightField field{.columns = sizes[seed % 11], .rows = sizes[(seed * 4 + seed / 11) % 11], .spacing_x = 0.7F};
  field.heights = rough_heights(std::size_t{field.columns} * field.rows, -0.5, 0.5, random);
  field.heights[0] = field.heights[1] = field.heights[field.columns] = 0;
  for (std::uint32_t id = 0; id < material_counts[seed % 7]; ++id) field.materials.push_back({.id = id + 1});
  for (std::uint32_t i = 0; !field.materials.empty() && i < 2 * (field.columns - 1) * (field.rows - 1); ++i)
    field.triangle_materials.push_back(static_cast<std::uint8_t>(random.below(field.materials.size())));
  return field;
}

/// Writes a random patch to the field, and returns it.
HeightPatch edit_at_random(HeightField& field, tools::Random& random) {
  const auto below = [&](std::uint32_t count) { return static_cast<std::uint32_t>(random.below(count)); };
  HeightPatch patch{below(field.columns), below(field.rows)};
  patch.columns = 1 + below(field.columns - patch.first_column);
  patch.rows = 1 + below(field.rows - patch.first_row);
  const double level = random.uniform(-4, 4);
  patch.heights = rough_heights(std::size_t{patch.columns} * patch.rows, level, level + 1, random);
  for (std::uint32_t i = 0; i < patch.heights.size(); ++i) {
    const std::uint32_t row = patch.first_row + i / patch.columns;
    field.heights[row * field.columns + patch.first_column + i % patch.columns] = patch.heights[i];
  }
  return patch;
}

bool have_same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

int expect_same_hit(const std::optional<Hit>& found, const std::optional<Hit>& wanted) {
  const auto fields = [](const std::optional<Hit>& hit) {
    const Hit value = hit.value_or(Hit{});
    return std::tuple(hit.has_value(), value.distance, value.part, value.material, value.normal.y);
  };
  EXPECT_EQ(fields(found), fields(wanted));
  return wanted ? 1 : 0;
}

/// Returns how many queries hit.
int expect_acts_as_mesh(World& world, const HeightField& field, const BodyDefinition& ground, tools::Random& random) {
  World twin = awake_world();
  add(twin, mesh_like(field), ground);
  const Box brick{{0.3F, 0.2F, 0.6F}};
  const std::array bricks{world.add_shape(brick), twin.add_shape(brick)};
  const std::array bodies{world.add_body({.shape = bricks[0]}), twin.add_body({.shape = bricks[1]})};
  const QueryFilter only_ground{.movers = false};
  const auto somewhere = [&](double height) {
    const Vec3 local = vector_cast<float>(random.in_box({field.columns * 0.37, height, field.rows * 0.52}));
    return ground.position + vector_cast<double>(rotate(ground.orientation, local));
  };
  int hits = 0;
  for (int i = 0; i < 30; ++i) {
    const Position from = somewhere(i % 2 == 0 ? 1 : 6);
    const Vec3 way = i % 3 == 0 ? rotate(ground.orientation, {0, -1, 0}) : vector_cast<float>(somewhere(1) - from);
    const Quat turn = random.orientation();
    const PlacedShape here{bricks[0], from, turn};
    const PlacedShape there{bricks[1], from, turn};
    hits += expect_same_hit(cast_ray(world, {from, way}, only_ground), cast_ray(twin, {from, way}, only_ground));
    expect_same_hit(cast_shape(world, {here, way}, only_ground), cast_shape(twin, {there, way}, only_ground));
    expect_same_hit(closest_point(world, {from}, only_ground), closest_point(twin, {from}, only_ground));
    EXPECT_EQ(overlap_shape(world, here, only_ground).size(), overlap_shape(twin, there, only_ground).size());
    world.set_pose(bodies[0], from, turn);
    twin.set_pose(bodies[1], from, turn);
    // In a deeper overlap, the way out may depend on which of two triangles is taken first.
    if (const float depth = review(twin).deepest_overlap; depth < 0.1F) {
      EXPECT_NEAR(review(world).deepest_overlap, depth, 1e-3);
    }
  }
  world.remove_body(bodies[0]);
  return hits;
}

TEST(HeightFields, ActAsTheSameMeshBeforeAndAfterEditsAndCheckpoints) {
  const auto [first, last] = chosen_seeds(1, 33);
  std::uint64_t hits = 0;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(seed);
    tools::Random random(seed);
    HeightField field = rough_field(seed, random);
    BodyDefinition ground = fixed_ground;
    if (seed % 2 == 0) ground.orientation = random.orientation();
    ground.position = random.in_ball() * 1e4;
    World world = awake_world();
    const ShapeId shape = world.shape(add(world, field, ground));
    hits += expect_acts_as_mesh(world, field, ground, random);
    for (int edit = 0; edit < 3; ++edit) world.set_heights(shape, edit_at_random(field, random));
    if (seed % 3 == 0) {
      std::stringstream file;
      write_checkpoint(file, world);
      world = read_checkpoint(file, {.threads = 1}).world;
      world.set_heights(shape, edit_at_random(field, random));
    }
    EXPECT_TRUE(have_same_bits(world.heights(shape).heights, field.heights));
    hits += expect_acts_as_mesh(world, field, ground, random);
    const ShapeId mesh = world.add_shape(mesh_like(field));
    EXPECT_EQ(tessellate(world, shape).vertices, tessellate(world, mesh).vertices);
  }
  EXPECT_GT(hits, (last - first) * 20);
}

TEST(HeightFields, AMillionSamplesAreSmallAndAnEditCopiesLittle) {
  HeightField field = height_field(1024, 1024, 1);
  field.materials.resize(16);
  field.triangle_materials.assign(std::size_t{2} * 1024 * 1024, 15);
  TestMemory memory;
  World world({.threads = 1, .memory = &memory});
  const std::size_t empty = memory.bytes_held();
  const ShapeId shape = world.add_shape(field);
  EXPECT_LT(memory.bytes_held() - empty, 6'000'000U);
  world.add_body({.shape = shape, .motion = Motion::Static});
  const Snapshot before(world);
  const std::size_t unedited = memory.bytes_held();
  world.set_heights(shape, {504, 504, 16, 16, std::vector(256, -3.0F)});
  EXPECT_LT(memory.bytes_held() - unedited, 100'000U);
  std::stringstream file;
  write_checkpoint(file, world);
  EXPECT_LT(file.str().size(), field.heights.size() * sizeof(float) + field.triangle_materials.size() + 10'000);
}

/// A level square of 7 x 7 samples about the middle of a field of 41 x 41.
HeightPatch plateau(float height) { return {17, 17, 7, 7, std::vector(49, height)}; }

float ground_height(const World& world) {
  const std::optional<Hit> hit = cast_ray(world, {{0.1, 500, 0.2}, {0, -1, 0}}, {.movers = false});
  return hit ? static_cast<float>(hit->point.y) : NAN;
}

TEST(Craters, WakeOnlyWhatIsNearOnEveryBodyThatHasTheField) {
  World world = sleepy_world();
  const ShapeId field = world.add_shape(height_field(40, 40, 1));
  std::vector<BodyId> near;
  std::vector<BodyId> far;
  for (const double x : {0.0, 100.0, 1e6}) {
    world.add_body({.shape = field,
                    .motion = x == 100 ? Motion::Kinematic : Motion::Static,
                    .position = {x, 0, 0},
                    .orientation = axis_angle({0, 1, 0}, x > 0 ? pi / 2 : 0)});
    near.push_back(add(world, Box{}, {.position = {x + 1, 0.5, 1}}));
    far.push_back(add(world, Box{}, {.position = {x + 6, 0.5, 1}}));
    run(world, 60);
    // Each edit must find the body that has been added since the last.
    world.set_heights(field, {0, 0, 1, 1, {x == 100 ? 2.0F : 1.0F}});
  }
  world.set_heights(field, world.heights(field));
  for (const BodyId body : near) ASSERT_FALSE(world.is_awake(body));
  world.set_heights(field, plateau(-30));
  for (const BodyId body : far) EXPECT_FALSE(world.is_awake(body));
  run(world, 30);
  for (const BodyId body : near) EXPECT_NEAR(world.velocity(body).y, -g / 2, 1e-3);
  for (const BodyId body : far) EXPECT_FALSE(world.is_awake(body));
  run(world, 200);
  for (const BodyId body : near) EXPECT_NEAR(world.position(body).y, -29.5, 2e-3);
}

TEST(Craters, QueriesSeeHolesAndHillsAtOnce) {
  for (const Motion motion : {Motion::Static, Motion::Kinematic}) {
    World world = awake_world();
    const ShapeId field = world.shape(add(world, height_field(40, 40, 1), {.motion = motion}));
    const Ray level{{-100, 200, 0.3}, {1, 0, 0}};
    EXPECT_FALSE(cast_ray_any(world, level));
    world.set_heights(field, plateau(400));
    EXPECT_NEAR(cast_ray(world, level).value_or(Hit{}).point.x, -3.5, 1e-4);
    world.set_heights(field, plateau(NAN));
    EXPECT_FALSE(cast_ray_any(world, {{0, 500, 0}, {0, -1, 0}}));
    world.set_heights(field, plateau(-2));
    EXPECT_EQ(cast_ray(world, {{0, 500, 0}, {0, -1, 0}}).value_or(Hit{}).distance, 502);
  }
}

TEST(Craters, RememberedContactsAndGapsAreFoundAgainEvenAfterACheckpoint) {
  World world = awake_world();
  const ShapeId field = world.shape(add(world, height_field(40, 40, 1), fixed_ground));
  const BodyId resting = add(world, Box{}, {.position = {-1, 0.5, 0}});
  const BodyId hovering =
      add(world, Box{}, {.position = {1.5, 0.6, 0}, .velocity = {0, -0.06F, 0}, .gravity_scale = 0});
  const std::vector<BodyId> stack = add_stack(world, 10, {10, 0, 0});
  run(world, 20);
  HeightPatch patch = plateau(-1);
  for (std::size_t i = 0; i < 49; ++i) patch.heights[i] = i % 7 > 3 ? 0.079F : -1;
  world.set_heights(field, patch);
  std::stringstream file;
  write_checkpoint(file, world);
  World resumed = read_checkpoint(file, {.threads = 1}).world;
  run(world, 6);
  run(resumed, 6);
  EXPECT_NEAR(world.velocity(resting).y, -g / 10, 1e-3);
  EXPECT_NEAR(world.position(hovering).y, 0.579, 5e-4);
  EXPECT_EQ(resumed.state_hash(), world.state_hash());

  // Digging in every step leaves the load on the rest of the ground as it was.
  run(world, 240);
  for (int step = 0; step < 30; ++step) {
    world.set_heights(field, {0, 0, 1, 1, {static_cast<float>(step)}});
    world.step(frame);
    ASSERT_LT(length(world.velocity(stack.back())), 1e-3) << step;
  }
}

TEST(Craters, RollBackAndStayOutOfOtherWorlds) {
  World world = sleepy_world();
  const ShapeId field = world.shape(add(world, height_field(40, 40, 1), fixed_ground));
  add_stack(world, 2);
  run(world, 60);
  const Snapshot level(world);
  World clone = sleepy_world();
  level.restore(clone);
  const auto dig = [&](World& in) {
    in.set_heights(field, plateau(-1));
    run(in, 40);
    return in.state_hash();
  };
  const std::uint64_t hash = dig(world);
  const Snapshot dug(world);
  EXPECT_NEAR(ground_height(clone), 0, 1e-9);
  level.restore(world);
  EXPECT_NEAR(ground_height(world), 0, 1e-9);
  EXPECT_EQ(dig(world), hash);
  EXPECT_EQ(dig(clone), hash);
  world.set_heights(field, plateau(5));
  dug.restore(world);
  EXPECT_NEAR(ground_height(world), -1, 1e-9);
}

TEST(Craters, AFieldOfNothingButHolesCanBeSavedAndFilled) {
  World world = awake_world();
  const ShapeId field = world.shape(add(world, height_field(2, 2, 1), fixed_ground));
  world.set_heights(field, {0, 0, 3, 3, std::vector(9, NAN)});
  const BodyId ball = add(world, Sphere{}, {.position = {0, 0.5, 0}});
  std::stringstream file;
  write_checkpoint(file, world);
  world = read_checkpoint(file, {.threads = 1}).world;
  run(world, 10);
  world.set_heights(field, {0, 0, 3, 3, std::vector(9, -1.0F)});
  run(world, 60);
  EXPECT_NEAR(world.position(ball).y, -0.5, 1e-3);
}

TEST(Craters, BadEditsAreRefusedAndFailedOnesChangeNothing) {
  using testing::StartsWith;
  TestMemory memory;
  World world({.threads = 1, .memory = &memory});
  const ShapeId field = world.add_shape(height_field(40, 40, 1, [](float x, float) { return x * x / 100; }));
  const BodyId body = world.add_body({.shape = field, .motion = Motion::Static});
  const std::vector<float> heights = world.heights(field).heights;
  const auto refusal_of = [&](const HeightPatch& patch) { return refusal([&] { world.set_heights(field, patch); }); };
  EXPECT_THAT(refusal_of({41, 0, 1, 1, {0}}), StartsWith("first_column: must be at most 40"));
  EXPECT_THAT(refusal_of({0, 40, 1, 2, {0, 0}}), StartsWith("rows: must be at most 1"));
  EXPECT_THAT(refusal_of({2, 0, UINT32_MAX, 0}), StartsWith("columns:"));
  EXPECT_THAT(refusal_of({0, 0, 2, 2, {0}}), StartsWith("heights: has 1"));
  EXPECT_THAT(refusal_of({0, 0, 2, 1, {0, INFINITY}}), StartsWith("heights[1]"));
  EXPECT_THAT(refusal([&] {
                (void)world.heights(world.add_shape(box_mesh({1, 1, 1})));
              }),
              StartsWith("shape: must be"));
  EXPECT_THAT(refusal([&] { world.add_shape(HeightField{2, 2, {0, NAN, 0, 0}}); }), StartsWith("heights: must make"));
  EXPECT_EQ(world.heights(field, 38, 39, 10, 10).heights.size(), 6U);
  world.set_motion(body, Motion::Dynamic);
  EXPECT_THAT(refusal_of(plateau(1)), testing::HasSubstr("dynamic body"));
  world.set_motion(body, Motion::Static);
  for (long allowed = 0; ground_height(world) < 1; ++allowed) {
    ASSERT_TRUE(have_same_bits(world.heights(field).heights, heights));
    memory.fail_after(allowed);
    try {
      world.set_heights(field, plateau(90));
    } catch (const std::bad_alloc&) {
      ASSERT_LT(allowed, 100);
    }
    memory.fail_after(-1);
  }
  // A dynamic body has the shape as it is now.
  world.set_motion(body, Motion::Dynamic);
  EXPECT_NEAR(cast_ray(world, {{0, 100, 0}, {0, -1, 0}}).value_or(Hit{}).distance, 10, 1e-3);
}

}  // namespace
}  // namespace scree
