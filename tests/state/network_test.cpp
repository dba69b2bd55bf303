#include "scree/network.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "state/fairground.hpp"

namespace scree {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T>
double largest_part(const Vector3<T>& v) {
  return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
}

TEST(MinimalState, IsMassTimesVelocityAndInertiaTimesSpin) {
  World world = weightless_world();
  // A quarter turn about z brings the box's x axis to y.
  const BodyId box = add(world, Box{{0.5F, 1, 1.5F}},
                         {.orientation = normalized(Quat{0, 0, 1, 1}),
                          .velocity = {1, 2, 3},
                          .angular_velocity = {0, 2, 0},
                          .mass = 12.0F});
  MinimalState state = minimal_state(world, box);
  EXPECT_EQ(state.momentum, (Vec3{12, 24, 36}));
  EXPECT_LT(length(state.angular_momentum - Vec3{0, (4 + 9) * 2, 0}), 1e-4);

  state.orientation = {};
  set_minimal_state(world, box, state);
  EXPECT_LT(length(world.angular_velocity(box) - Vec3{0, 26.0F / (1 + 9), 0}), 1e-5);
  EXPECT_THROW((void)minimal_state(world, add_floor(world)), Error);
}

// The fixtures were laid out from docs/state.md, and not by `pack_states`. The rounded one has steps of 2⁻¹⁰ m.
TEST(Packets, Version1IsApplied) {
  for (const char* name : {"version_1_exact.packet", "version_1_rounded.packet"}) {
    World world = weightless_world();
    const BodyId ball = add(world, Sphere{}, {});
    std::ifstream file(std::filesystem::path(SCREE_SOURCE_DIRECTORY) / "tests/state/data" / name, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    apply_states(world, std::as_bytes(std::span(bytes)));
    EXPECT_EQ(world.state(ball), (BodyState{{1, -2, 3}, {}, {4, 5, -6}, {0.5F, 0, -1}})) << name;
  }
}

TEST(Packets, ExactOnesGiveTheSameHash) {
  Fairground server(4);
  Fairground client(4);
  for (int step = 0; step < 90; ++step) {
    server.advance();
    apply_states(client.world, pack_states(server.world));
    ASSERT_EQ(client.world.state_hash(), server.world.state_hash()) << step;
  }
}

TEST(Packets, RoundedOnesKeepTheStatedErrors) {
  for (const Precision& precision :
       {Precision{}, Precision{0.05F, 0.1F, 0.3F, 0.7F}, Precision{1e-6F, 1e-4F, 1e-4F, 1e-3F}}) {
    Fairground server(4);
    Fairground client(4);
    double worst_position = 0;
    for (int step = 0; step < 60; ++step) {
      server.advance();
      apply_states(client.world, pack_states(server.world, precision));
      for (const BodyId body : server.world.bodies()) {
        const BodyState sent = server.world.state(body);
        const BodyState got = client.world.state(body);
        worst_position = std::max(worst_position, largest_part(got.position - sent.position));
        ASSERT_LE(angle_between(got.orientation, sent.orientation), precision.orientation);
        ASSERT_LE(largest_part(got.velocity - sent.velocity), precision.velocity);
        if (server.world.motion(body) != Motion::Dynamic) continue;
        const InertiaTensor inertia = server.world.mass_properties(body).inertia;
        ASSERT_LE(largest_part(minimal_state(client.world, body).angular_momentum -
                               minimal_state(server.world, body).angular_momentum),
                  precision.spin * std::min({inertia.xx, inertia.yy, inertia.zz}));
      }
    }
    EXPECT_LE(worst_position, precision.position);
    EXPECT_GT(worst_position, precision.position / 4);
  }
}

TEST(Packets, RoundedOnesAreLessThanHalfTheSize) {
  Fairground fair(8);
  for (int step = 0; step < 50; ++step) fair.advance();
  EXPECT_LT(2 * pack_states(fair.world, Precision{}).size(), pack_states(fair.world).size());
}

struct TwoStacks {
  World world = sleepy_world();
  BodyId floor = add_floor(world);
  std::vector<BodyId> near = add_stack(world, 2);
  std::vector<BodyId> far = add_stack(world, 2, {1e6, 0, 0});

  TwoStacks() { run(world, 90); }
};

TEST(Packets, WakeOnlyWhatTheyChange) {
  for (const std::optional<Precision>& precision : {std::optional<Precision>(), std::optional(Precision{})}) {
    TwoStacks server;
    TwoStacks client;
    ChangeTracker tracker(precision);
    EXPECT_EQ(tracker.changes(server.world), server.world.bodies());
    EXPECT_TRUE(tracker.changes(server.world).empty());
    EXPECT_EQ(apply_states(client.world, pack_states(server.world, precision)).changed, 0U);
    EXPECT_FALSE(client.world.is_awake(client.near[0]));

    server.world.set_velocity(server.far[1], {0, 2, 0});
    const BodyId newcomer = add(server.world, Sphere{}, {.position = {9, 9, 9}});
    EXPECT_THAT(tracker.changes(server.world), ElementsAre(server.far[1], newcomer));
    const AppliedStates applied = apply_states(client.world, pack_states(server.world, precision));
    EXPECT_EQ(applied.changed, 1U);
    EXPECT_THAT(applied.unknown, ElementsAre(newcomer));
    EXPECT_NEAR(client.world.velocity(client.far[1]).y, 2, 0.01);
    EXPECT_TRUE(client.world.is_awake(client.far[1]));
    EXPECT_FALSE(client.world.is_awake(client.near[0]) || client.world.is_awake(client.near[1]));
  }
}

TEST(Packets, ReachAKinematicProxyUnderAnotherHandle) {
  World server = weightless_world();
  const BodyId sent = add(server, Box{}, {.position = {1, 2, 3}, .velocity = {4, 0, 0}, .angular_velocity = {0, 5, 0}});
  World client = weightless_world();
  add_floor(client);
  const BodyId proxy = add(client, Box{}, {.motion = Motion::Kinematic});
  apply_states(client, pack_states(server, Precision{}), [&](BodyId body) { return body == sent ? proxy : BodyId{}; });
  EXPECT_LT(length(client.position(proxy) - Position{1, 2, 3}), 0.002);
  EXPECT_LT(length(client.velocity(proxy) - Vec3{4, 0, 0}), 0.02);
  EXPECT_LT(length(client.angular_velocity(proxy) - Vec3{0, 5, 0}), 0.02);
}

TEST(Packets, BadOnesChangeNothing) {
  TwoStacks server;
  TwoStacks client;
  for (const BodyId body : {server.near[1], server.far[1]}) server.world.set_velocity(body, {1, 0, 0});
  const std::uint64_t before = client.world.state_hash();
  const Packet whole = pack_states(server.world, Precision{});
  for (std::size_t i = 0; i < whole.size(); ++i) {
    Packet changed = whole;
    changed[i] ^= std::byte{4};
    EXPECT_THROW(apply_states(client.world, changed), Error);
    EXPECT_THROW(apply_states(client.world, std::span(whole).first(i)), Error);
  }
  EXPECT_EQ(client.world.state_hash(), before);

  client.world.set_motion(client.far[1], Motion::Static);
  EXPECT_THAT([&] { apply_states(client.world, whole); },
              ThrowsMessage<Error>(HasSubstr("body 4.1: velocity: a static")));
  EXPECT_EQ(client.world.velocity(client.near[1]), Vec3{});

  EXPECT_THAT([&] { (void)pack_states(server.world, Precision{.spin = 0}); },
              ThrowsMessage<Error>(HasSubstr("precision.spin")));
  server.world.set_pose(server.far[1], {1e17, 0, 0}, {});
  EXPECT_THAT([&] { (void)pack_states(server.world, Precision{}); },
              ThrowsMessage<Error>(HasSubstr("too fine for body 4.1")));
}

}  // namespace
}  // namespace scree
