// An error's code says what kind of failure it is, however deep in a call it arose.
#include <sstream>

#include "support/worlds.hpp"

namespace scree {
namespace {

struct ErrorCodes : testing::Test {
  World world = sleepy_world();
  BodyId floor = add_floor(world);
  BodyId ball = add(world, Sphere{}, {.position = {0, 1, 0}});

  static std::optional<ErrorCode> code_of(const std::function<void()>& call) {
    try {
      call();
    } catch (const Error& error) {
      return error.code();
    }
    return std::nullopt;
  }
};

TEST_F(ErrorCodes, TellBadValuesFromStaleHandlesInSingleAndBulkCalls) {
  const ShapeId gone = world.add_shape(Box{});
  world.remove_shape(gone);
  EXPECT_EQ(code_of([&] { world.step(-1); }), ErrorCode::BadValue);
  EXPECT_EQ(code_of([&] { world.set_material(ball, {.friction = -1}); }), ErrorCode::BadValue);
  EXPECT_EQ(code_of([&] { world.add_bodies(std::array{BodyDefinition{.shape = gone}}); }), ErrorCode::StaleHandle);
  EXPECT_EQ(code_of([&] { world.add_shape(Compound{{{gone}}}); }), ErrorCode::StaleHandle);
  EXPECT_EQ(code_of([&] { world.add_shape(ScaledHull{gone}); }), ErrorCode::StaleHandle);
  world.remove_body(ball);
  EXPECT_EQ(code_of([&] { world.wake(ball); }), ErrorCode::StaleHandle);
  EXPECT_EQ(code_of([&] { world.wake({}); }), ErrorCode::StaleHandle);
  EXPECT_EQ(code_of([&] { world.remove_bodies(std::array{floor, ball}); }), ErrorCode::StaleHandle);
  EXPECT_EQ(code_of([&] { remove_joint(world, {3, 1}); }), ErrorCode::StaleHandle);
}

TEST_F(ErrorCodes, CallsThatDoNotSuitTheObjectOrItsState) {
  EXPECT_EQ(code_of([&] { world.set_velocity(floor, {1, 0, 0}); }), ErrorCode::Unsuitable);
  EXPECT_EQ(code_of([&] { world.set_motion(floor, Motion::Dynamic); }), ErrorCode::Unsuitable);
  EXPECT_EQ(code_of([&] { world.remove_shape(world.shape(ball)); }), ErrorCode::Unsuitable);
  EXPECT_EQ(code_of([&] { (void)contact_points(world); }), ErrorCode::Unsuitable);
  EXPECT_EQ(code_of([&] { Snapshot().restore(world); }), ErrorCode::Unsuitable);
}

TEST_F(ErrorCodes, LimitsPassed) {
  const auto nest = [&] {
    ShapeId shape = world.shape(ball);
    for (int depth = 0; depth < 1000; ++depth) shape = world.add_shape(Compound{{{shape}}});
  };
  EXPECT_EQ(code_of(nest), ErrorCode::LimitPassed);
}

TEST_F(ErrorCodes, DamagedFilesDifferFromMissingOnesAndFromBadOptions) {
  std::ostringstream out;
  write_checkpoint(out, world);
  const auto load = [](const std::string& bytes, const ResumeOptions& options = {}) {
    std::istringstream in(bytes);
    return code_of([&] { (void)read_checkpoint(in, options); });
  };
  std::string newer = out.str();
  newer[checkpoint_signature.size()] = 99;
  EXPECT_EQ(load(newer), ErrorCode::BadFile);
  EXPECT_EQ(load(out.str().substr(0, 100)), ErrorCode::BadFile);
  EXPECT_EQ(load(out.str(), {.threads = -1}), ErrorCode::BadValue);
  EXPECT_EQ(code_of([] { (void)load_checkpoint("no such folder/world.snap"); }), ErrorCode::InputOutput);
  Packet packet = pack_states(world);
  packet.pop_back();
  EXPECT_EQ(code_of([&] { apply_states(world, packet); }), ErrorCode::BadFile);
}

}  // namespace
}  // namespace scree
