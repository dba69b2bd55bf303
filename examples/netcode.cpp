// An authoritative server and a predicting client, with six ticks of delay between them. The server rolls back for
// input that comes late. The client rolls back for states that come late, which also bring it what it could not
// foresee.
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <scree/network.hpp>
#include <scree/snapshot.hpp>

namespace {

constexpr float dt = 1.0F / 60;
constexpr int delay = 6;
constexpr int ticks = 360;

/// A ball, a row of crates, and the last few ticks of their history.
struct Timeline {
  scree::World world{{.threads = 1}};
  scree::BodyId ball;
  scree::BodyId last_crate;
  std::map<int, scree::Vec3> kicks;  ///< the player's input, by tick
  bool has_gust = false;
  int now = 0;
  std::array<scree::Snapshot, 2 * delay + 1> past;

  Timeline() {
    world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
    ball = world.add_body({.shape = world.add_shape(scree::Sphere{}),
                           .position = {0, 0.5, 0},
                           .mass = 20.0F,
                           .material = {.rolling_friction = 0.2F}});
    const scree::ShapeId crate = world.add_shape(scree::Box{});
    for (const double x : {4.0, 6.0, 8.0, 30.0})
      last_crate = world.add_body({.shape = crate, .position = {x, 0.5, 0.1}, .mass = 5.0F});
  }

  void run_to(int tick) {
    for (; now < tick; ++now) {
      past[now % past.size()].save(world);
      if (kicks.contains(now)) world.apply_impulse(ball, kicks[now]);
      if (has_gust && now == 100) world.apply_impulse(last_crate, {0, 0, 20});
      world.step(dt);
    }
  }

  void rewind_to(int tick) {
    if (tick < now) past[tick % past.size()].restore(world);
    now = tick;
  }
};

}  // namespace

int main() {
  const std::map<int, scree::Vec3> player{{10, {120, 0, 0}}, {70, {60, 0, 0}}};
  const scree::Precision precision;
  Timeline server;
  server.has_gust = true;
  Timeline client;
  client.kicks = player;
  scree::ChangeTracker tracker(precision);
  std::map<int, scree::Packet> on_the_wire;  // by the tick whose start they describe
  std::size_t bytes = 0;

  for (int tick = 0; tick < ticks; ++tick) {
    // The input of an earlier tick has reached the server, so that tick's start is now certain and can be sent.
    if (const int late = tick - delay; late >= 0) {
      if (player.contains(late)) server.kicks[late] = player.at(late);
      server.rewind_to(late);
      on_the_wire[late] = pack_states(server.world, tracker.changes(server.world), precision);
    }
    server.run_to(tick + 1);

    if (const auto packet = on_the_wire.extract(tick - 2 * delay)) {
      client.rewind_to(packet.key());
      apply_states(client.world, packet.mapped());
      bytes += packet.mapped().size();
    }
    client.run_to(tick + 1);
  }

  Timeline punctual;
  punctual.has_gust = true;
  punctual.kicks = player;
  punctual.run_to(ticks);
  const bool is_same = server.world.state_hash() == punctual.world.state_hash();
  double error = 0;
  for (const scree::BodyId body : server.world.bodies())
    error = std::max(error, length(client.world.position(body) - server.world.position(body)));

  std::printf("The server ended %s a world whose input came on time.\n",
              is_same ? "on the same bits as" : "apart from");
  std::printf("The client is within %.1f mm of it, for %zu bytes a tick.\n", error * 1000, bytes / ticks);
  return is_same && error < 0.005 ? 0 : 1;
}
