#include "scree/checkpoint.hpp"

#include <gmock/gmock.h>
#include <zlib.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "state/fairground.hpp"
#include "tools/scratch.hpp"

namespace scree {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Checkpoint open(const std::string& bytes, const ResumeOptions& options = Fairground::functions()) {
  std::istringstream stream(bytes);
  return read_checkpoint(stream, options);
}

std::string bytes_of(const World& world) {
  std::ostringstream stream;
  write_checkpoint(stream, world);
  return std::move(stream).str();
}

// These two follow docs/checkpoint-format.md, with zlib's checksum.
std::string content_of(const std::string& file) {
  std::string content;
  std::uint32_t size = 0;
  for (std::size_t at = 12; at < file.size(); at += size + 8) {
    std::memcpy(&size, &file[at], 4);
    content += file.substr(at + 4, size);
  }
  return content;
}

std::string framed(const std::string& content) {
  std::string file = std::string(checkpoint_signature) + std::string("\2\0\0\0", 4);
  const auto sum = [](uLong so_far, const std::string& bytes) {
    return crc32(so_far, reinterpret_cast<const Bytef*>(bytes.data()), static_cast<uInt>(bytes.size()));
  };
  const auto word = [](std::uint32_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
  uLong checksum = sum(0, file);
  for (std::size_t at = 0, size = 1; size != 0; at += size) {
    const std::string frame = content.substr(at, 65536);
    size = frame.size();
    checksum = sum(checksum, frame);
    file += word(size) + frame + word(checksum);
  }
  return file;
}

TEST(Checkpoint, ResumingAtEveryThirdStepChangesNothing) {
  for (const std::uint64_t seed : {1, 2}) {
    const WorldSettings settings{.threads = 1,
                                 .integrator = seed == 1 ? Integrator::SemiImplicitEuler : Integrator::Verlet,
                                 .split_impulse = seed == 1 ? std::nullopt : std::optional(SplitImpulse{})};
    const std::vector<std::string> unbroken = Fairground(3, seed, settings).play(0, 210);
    Fairground fair(3, seed, settings);
    std::vector<std::string> seen;
    for (int step = 0; step < 210; ++step) {
      fair.edit(step);
      if (step % 3 == 0) {
        const std::string bytes = fair.checkpoint();
        fair = Fairground(open(bytes));
        ASSERT_TRUE(fair.checkpoint() == bytes) << step;
      }
      seen.push_back(fair.advance());
    }
    EXPECT_EQ(first_difference(seen, unbroken), -1);
  }
}

TEST(Checkpoint, AWorldOfSeveralTilesResumesOnAnyThreads) {
  Fairground fair(14);
  fair.play(0, 70);
  const std::string bytes = fair.checkpoint();
  const std::vector<std::string> future = fair.play(70, 100);
  for (const int threads : {1, 3}) {
    EXPECT_EQ(first_difference(Fairground(open(bytes, Fairground::functions(threads))).play(70, 100), future), -1);
  }
  EXPECT_GT(bytes.size(), 2 * 65536U);
  EXPECT_TRUE(framed(content_of(bytes)) == bytes);
}

TEST(Checkpoint, TheFutureOfAThousandCubesDoesNotDiffer) {
  const auto play = [](World& world, int first, int end) {
    std::vector<BodyId> seen;
    for (int step = first; step < end; ++step) {
      for (int i = 0; step == 80 && i < 10; ++i) {
        world.remove_body(world.bodies()[1 + 90 * i]);
        seen.push_back(add(world, Box{}, {.position = {1.5 * i - 7, 14, 0}}));
      }
      world.step(frame);
      for (const auto& events : {contact_events(world).began, contact_events(world).ended}) {
        for (const auto& [a, b] : events) seen.insert(seen.end(), {a, b});
      }
    }
    return std::pair(seen, world.state_hash());
  };
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{});
  for (const Position& place : lattice(10, 10, 1.1)) world.add_body({.shape = cube, .position = place});
  play(world, 0, 60);
  const std::string bytes = bytes_of(world);
  const auto future = play(world, 60, 600);
  for (const int threads : {1, 3, 16}) {
    World resumed = open(bytes, {.threads = threads}).world;
    EXPECT_TRUE(play(resumed, 60, 600) == future) << threads;
  }
}

// What the fixture must hold is known from how a Fairground is built, whatever has become of the solver.
void expect_fixture_opens_whole(const char* name, int max_refinement, float accuracy) {
  Checkpoint loaded = load_checkpoint(tools::source_directory / "tests/state/data" / name, Fairground::functions());
  EXPECT_EQ(loaded.world.settings().max_refinement, max_refinement);
  EXPECT_EQ(loaded.world.settings().accuracy, accuracy);
  const Fairground made(2);
  EXPECT_EQ(loaded.attachment, "fair\xFFground");
  ASSERT_EQ(loaded.characters.size(), 2U);
  EXPECT_EQ(loaded.characters[1].forces.find("wind"), made.characters[1].forces.find("wind"));
  EXPECT_EQ(loaded.characters[1].body, made.characters[1].body);
  const World& world = loaded.world;
  ASSERT_EQ(world.bodies(), made.world.bodies());
  EXPECT_EQ(joint_count(world), joint_count(made.world) - 1);  // the weak one has broken
  // The files hold the hills as a mesh, whose centroid is not a height field's.
  const auto hills = [](const World& of, double x) {
    return cast_ray(of, {{x, 1, 4.5}, {0, -1, 0}}, {.movers = false});
  };
  for (const double x : {2.5, 3.7, 5.2}) EXPECT_NEAR(hills(world, x)->distance, hills(made.world, x)->distance, 1e-6);
  std::vector<float> other_masses;
  for (const BodyId body : world.bodies()) {
    const auto radius = [&](const World& of) {
      return of.shape(body) == ShapeId{} ? 0 : of.shape_properties(of.shape(body)).bounding_radius;
    };
    if (body != hills(world, 3.7)->body) {
      EXPECT_FLOAT_EQ(radius(world), radius(made.world));
    }
    EXPECT_EQ(world.motion(body), made.world.motion(body));
    EXPECT_EQ(world.material(body), made.world.material(body));
    EXPECT_EQ(world.damping(body), made.world.damping(body));
    EXPECT_EQ(world.user_data(body), made.world.user_data(body));
    EXPECT_EQ(world.is_sensor(body), made.world.is_sensor(body));
    EXPECT_EQ(world.surface_velocity(body), made.world.surface_velocity(body));
    const float mass = world.mass_properties(body).mass;
    if (std::abs(mass - made.world.mass_properties(body).mass) > 4e-7F * mass) other_masses.push_back(mass);
  }
  // An egg that overlaps a box keeps the mass that it was saved with, which counts the overlap twice.
  World scales;
  const float egg = scales.shape_properties(scales.add_shape(Fairground::functions().custom_shape({}))).volume;
  ASSERT_EQ(other_masses.size(), 1U);
  EXPECT_NEAR(other_masses[0], 1000 * (egg + 1 * 0.5 * 0.9), 1e-3);
  const BodyId top_cube = world.bodies()[7];
  EXPECT_FALSE(world.is_awake(top_cube));
  EXPECT_NEAR(world.position(top_cube).y, 2.5, 0.01);
  EXPECT_NEAR(contact_load(world, top_cube).force.y, 1000 * g, 50);
  EXPECT_NEAR(world.orientation(world.bodies()[4]).y, std::sin(0.5 * 120 * frame), 1e-4);
  loaded.world.step(frame);
  EXPECT_NEAR(world.position(top_cube).y, 2.5, 0.01);
}

TEST(Checkpoint, Version1OpensWhole) {
  expect_fixture_opens_whole("version_1.snap", WorldSettings{}.max_refinement, WorldSettings{}.accuracy);
}

TEST(Checkpoint, Version2OpensWhole) {
  expect_fixture_opens_whole("version_2.snap", 3, 0.02F);
  const auto path = tools::source_directory / "tests/state/data/version_2.snap";
  EXPECT_EQ(load_checkpoint(path, Fairground::functions()).world.find_material(9), (Material{0.25F, 0.5F, 0.125F, 9}));
}

TEST(Checkpoint, OpensWithoutAnotherSolversContinuation) {
  World world = awake_world();
  add_floor(world);
  const std::vector<BodyId> stack = add_stack(world, 5);
  run(world, 60);
  std::ostringstream stream;
  write_checkpoint(stream, world, {.attachment = "the end"});
  std::string content = content_of(stream.str());
  content.replace(content.find("the end") + 7, std::string::npos, "what some other solver wrote");

  World resumed = open(framed(content)).world;
  EXPECT_EQ(resumed.state_hash(), world.state_hash());
  run(resumed, 120);
  EXPECT_NEAR(resumed.position(stack.back()).y, 4.5, 0.01);
}

TEST(Checkpoint, EveryChangedByteAndEveryCutIsRefused) {
  World world = sleepy_world();
  add_floor(world);
  add_stack(world, 2);
  world.step(frame);
  const std::string whole = bytes_of(world);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
    EXPECT_THROW(open(changed), Error) << i;
    EXPECT_THROW(open(whole.substr(0, i)), Error) << i;
  }
}

using CheckpointFile = tools::ScratchTest;

TEST_F(CheckpointFile, RefusalsNameTheFileAndTheCause) {
  const auto expect_refused = [&](const std::string& bytes, const char* cause, const ResumeOptions& options = {}) {
    const std::filesystem::path path = write("run.snap", bytes);
    EXPECT_THAT([&] { (void)load_checkpoint(path, options); },
                ThrowsMessage<Error>(testing::AllOf(HasSubstr("run.snap: "), HasSubstr(cause))));
  };
  const std::string whole = bytes_of(sleepy_world());
  expect_refused("", "is empty");
  expect_refused("{\"version\": 1}", "is not a Scree checkpoint");
  expect_refused(whole.substr(0, 30), "cut short after 30 bytes");
  expect_refused(std::string(whole).replace(8, 1, "\3"), "newer release: it has format version 3");
  expect_refused(std::string(whole).replace(20, 1, "?"), "the frame at byte 12 does not match its checksum");
  expect_refused(framed(content_of(whole) + "more"), "holds more than it lists");
  // A setup with no fields, and then a mesh that claims a billion vertices.
  expect_refused(framed(std::string("\0\1\0\0\0\x08\1\0\0\0\x40", 11)), "ends before");
  expect_refused(framed("\xC8"), "newer release: it has a field with the unknown tag 200");

  const std::string fair = Fairground(1).checkpoint();
  expect_refused(fair, "force field");
  expect_refused(fair, "custom shape", {.field = Fairground::functions().field});
  EXPECT_THAT([] { (void)load_checkpoint("no/such.snap"); }, ThrowsMessage<Error>(HasSubstr("no/such.snap: cannot")));
}

TEST_F(CheckpointFile, SavingReplacesAFileAndLeavesNothingBeside) {
  const std::filesystem::path path = directory / u8"été 日本.snap";
  std::ofstream(path) << "old";
  World world = sleepy_world();
  add_stack(world, 3);
  save_checkpoint(path, world);
  EXPECT_EQ(load_checkpoint(path).world.state_hash(), world.state_hash());
  EXPECT_THAT(file_names(), testing::ElementsAre("été 日本.snap"));
  EXPECT_THROW(save_checkpoint(path / "inside", world), std::system_error);
  std::ofstream closed;
  EXPECT_THROW(write_checkpoint(closed, world), std::system_error);
}

#ifndef _WIN32  // where links need a privilege
TEST_F(CheckpointFile, SavingFollowsALinkWhetherOrNotItsFileIsThere) {
  const std::filesystem::path link = write("other", "").parent_path() / "latest";
  std::filesystem::create_symlink("run.snap", link);
  World world = sleepy_world();
  for (int time = 0; time < 2; ++time) {
    add_stack(world, 3);
    save_checkpoint(link, world);
    EXPECT_TRUE(std::filesystem::is_symlink(link));
    EXPECT_EQ(load_checkpoint(directory / "run.snap").world.state_hash(), world.state_hash());
    EXPECT_EQ(file_names().size(), 3U);
  }
}
#endif

}  // namespace
}  // namespace scree
