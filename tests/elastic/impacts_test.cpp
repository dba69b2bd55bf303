// Single impacts, after Chung and Ooi, "Benchmark tests for verifying discrete element modelling codes at particle
// impact level", 2011.
#include <algorithm>

#include "elastic/beads.hpp"

namespace scree {
namespace {

constexpr float ball_radius = 0.01F;

Material with_restitution(Material material, float restitution) {
  material.restitution = restitution;
  return material;
}

struct History {
  double overlap = 0;
  double force = 0;
  double duration = 0;
};

History follow(World& world, BodyId body, int steps, float dt) {
  set_reports(world, {.contacts = true});
  History history;
  for (int step = 0; step < steps; ++step) {
    world.step(dt);
    for (const ContactPoint& point : contact_points(world, body)) {
      history.overlap = std::max<double>(history.overlap, -point.separation);
      history.force = std::max<double>(history.force, point.normal_force);
      history.duration += point.separation < 0 ? dt : 0;
    }
  }
  return history;
}

TEST(ElasticImpacts, TwoGlassSpheresFollowHertz) {
  World world = weightless_world();
  const BodyId left = add_bead(world, ball_radius, {-0.0101, 0, 0}, glass, {10, 0, 0});
  add_bead(world, ball_radius, {0.0101, 0, 0}, glass, {-10, 0, 0});
  const History history = follow(world, left, 70, 1e-6F);
  EXPECT_NEAR(history.overlap, 274e-6, 1e-6);
  EXPECT_NEAR(history.force, 10.7e3, 50);
  EXPECT_NEAR(history.duration, 40.3e-6, 1e-6);
  EXPECT_NEAR(world.velocity(left).x, -10, 0.002);
}

TEST(ElasticImpacts, ASphereOnARigidPlaneFollowsHertz) {
  const Material aluminium{.restitution = 1, .youngs_modulus = 70e9F};
  World world = weightless_world();
  add_floor(world);
  const BodyId ball = add_bead(world, 0.1F, {0, 0.10001, 0}, aluminium, {0, -0.2F, 0});
  const Theory theory(0.1, aluminium, {});
  const double deepest = theory.deepest(bead_mass(0.1), 0.2);
  const History history = follow(world, ball, 200, 5e-6F);
  EXPECT_NEAR(history.overlap / deepest, 1, 0.002);
  EXPECT_NEAR(history.force / theory.force(deepest), 1, 0.003);
  EXPECT_NEAR(history.duration, theory.duration(bead_mass(0.1), 0.2), 5e-6);
  EXPECT_NEAR(world.velocity(ball).y, 0.2, 1e-4);
}

TEST(ElasticImpacts, AnImpactIsResolvedAfterLongSteps) {
  World world = weightless_world();
  const BodyId left = add_bead(world, ball_radius, {-0.0101, 0, 0}, glass);
  const BodyId right = add_bead(world, ball_radius, {0.0101, 0, 0}, glass);
  run(world, 2);
  world.set_velocity(left, {10, 0, 0});
  world.set_velocity(right, {-10, 0, 0});
  EXPECT_NEAR(follow(world, left, 70, 1e-6F).force, 10.7e3, 50);
}

/// The share of its speed with which a body leaves a floor, or another like it.
double rebound(const Material& material, float speed, float dt, double phase, bool on_floor) {
  World world = weightless_world();
  const double height = (on_floor ? 1 : 2) * double{ball_radius} + (1 + phase) * speed * dt;
  const BodyId other = on_floor ? add_floor(world, material) : add_bead(world, ball_radius, {}, material);
  const BodyId ball = add_bead(world, ball_radius, {0, height, 0}, material, {0, -speed, 0});
  const double duration = Theory(ball_radius, material, material).duration(bead_mass(ball_radius), speed);
  run(world, 4 + static_cast<int>(1.5 * duration / dt), dt);
  return (world.velocity(ball).y - world.velocity(other).y) / speed;
}

TEST(ElasticImpacts, TheReboundIsAsAskedAtAnyStep) {
  double phase = 0;
  for (const auto& [material, speed] : {std::pair(glass, 20.0F), {glass, 0.3F}, {soft, 1.0F}}) {
    const double duration = Theory(ball_radius, material, material).duration(bead_mass(ball_radius), speed);
    for (const float restitution : {0.0F, 0.2F, 0.5F, 0.8F, 1.0F}) {
      for (int i = 0; duration / 50 * std::pow(1.5, i) < 1.5 * frame; ++i) {
        const auto dt = static_cast<float>(duration / 50 * std::pow(1.5, i));
        for (const bool on_floor : {false, true}) {
          phase = std::fmod(phase + 0.618034, 1);
          const double found = rebound(with_restitution(material, restitution), speed, dt, phase, on_floor);
          EXPECT_NEAR(found, restitution, 0.015) << speed << " m/s, dt " << dt << ", floor " << on_floor;
          EXPECT_LT(found, 1.001) << speed << " m/s, dt " << dt << ", floor " << on_floor;
        }
      }
    }
  }
}

TEST(ElasticImpacts, ABoxThatLandsFlatReboundsAsAsked) {
  for (const float restitution : {0.5F, 1.0F}) {
    for (const float dt : {2e-5F, 2e-4F, frame}) {
      World world = weightless_world();
      add_floor(world);
      const BodyId box =
          add(world, Box{{0.02F, 0.005F, 0.01F}},
              {.position = {0, 0.0051, 0}, .velocity = {0, -0.3F, 0}, .material = with_restitution(soft, restitution)});
      run(world, 2 + static_cast<int>(4e-3F / dt), dt);
      EXPECT_NEAR(world.velocity(box).y / 0.3, restitution, 0.02) << dt;
      EXPECT_LT(length(world.angular_velocity(box)), 0.1) << dt;
    }
  }
}

// A sphere that slides throughout takes a tangential impulse of μ times the normal one.
TEST(ElasticImpacts, AGlancingSphereSlidesByCoulombsLaw) {
  const Material material = with_restitution(glass, 0.98F);
  for (const float dt : {1e-6F, 1e-4F, frame}) {
    for (const float angle : {70 * degree, 80 * degree}) {
      World world = weightless_world();
      add_floor(world, material);
      const Vec3 velocity = Vec3{std::sin(angle), -std::cos(angle), 0} * 3.9F;
      const BodyId ball = add_bead(world, ball_radius, {0, 0.01001, 0}, material, velocity);
      run(world, 2 + static_cast<int>(2e-4F / dt), dt);
      const double lost = 0.35 * 1.98 * -velocity.y;
      EXPECT_NEAR((velocity.x - world.velocity(ball).x) / lost, 1, 0.01) << dt;
      EXPECT_NEAR(-world.angular_velocity(ball).z * ball_radius / (2.5 * lost), 1, 0.015) << dt;
    }
  }
}

/// The slip with which a glass sphere leaves, by small explicit steps of the same laws. It comes at 1 m/s.
double slip_by_brute_force(double angle, bool on_floor) {
  constexpr double dt = 2e-9;
  const double count = on_floor ? 1 : 2;
  const Theory theory(ball_radius / count, glass, glass);
  const double mass = bead_mass(ball_radius) / count;
  double approach = std::cos(angle);
  double slip = std::sin(angle);
  double friction = 0;
  double overlap = approach * dt;
  while (overlap > 0) {
    if (approach < 0) friction *= std::sqrt(overlap / (overlap - approach * dt));
    const double load = theory.constant() * overlap * std::sqrt(overlap);
    friction -= 8 * theory.shear * std::sqrt(theory.radius * overlap) * slip * dt;
    friction = std::clamp(friction, -0.35 * load, 0.35 * load);
    approach -= load / mass * dt;
    slip += 3.5 * friction / mass * dt;
    overlap += approach * dt;
  }
  return slip;
}

// At a steep angle the contact sticks, and its tangential spring can throw the contact point back. Rigid friction
// would only stop it.
TEST(ElasticImpacts, TheTangentialSpringReversesTheSlipAndGainsNoEnergy) {
  ASSERT_LT(slip_by_brute_force(45 * degree, true), -0.1);
  for (const bool on_floor : {false, true}) {
    for (const float angle : {5 * degree, 15 * degree, 30 * degree, 45 * degree, 55 * degree}) {
      World world = weightless_world();
      const BodyId other =
          on_floor ? add_floor(world, glass) : add_bead(world, ball_radius, {0, -ball_radius, 0}, glass);
      const BodyId ball =
          add_bead(world, ball_radius, {0, ball_radius, 0}, glass, Vec3{std::sin(angle), -std::cos(angle), 0});
      const double before = energy_of(world);
      run(world, 300, 5e-7F);
      EXPECT_LT(energy_of(world), before * 1.0005) << angle;
      const double slip = world.velocity(ball).x - world.velocity(other).x +
                          (world.angular_velocity(ball).z + world.angular_velocity(other).z) * ball_radius;
      EXPECT_NEAR(slip, slip_by_brute_force(angle, on_floor), 0.015) << angle;
    }
  }
}

}  // namespace
}  // namespace scree
