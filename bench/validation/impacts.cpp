// Single impacts of elastic spheres, after Chung and Ooi (2011). Theory gives every result with nothing to fit.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/validation/study.hpp"
#include "output/text.hpp"
#include "scree/scree.hpp"

namespace scree::tools::validation {
namespace {

constexpr float default_dt = 1.0F / 60;

/// A sphere that strikes a rigid plane, or else its own mirror image.
struct Strike {
  Material material;
  float density = 0;
  float radius = 0;
  Vec3 velocity;
  bool on_plane = true;
};

struct Rebound {
  double overlap = 0;  ///< this and the next are the greatest
  double force = 0;
  double duration = 0;
  Vec3 velocity;
  Vec3 spin;
};

Rebound follow(const Strike& strike, float dt, double seconds) {
  World world({.gravity = {}, .sleep = false, .threads = 1});
  set_reports(world, {.contacts = true});
  BodyDefinition body{.shape = world.add_shape(Sphere{strike.radius}),
                      .position = {0, strike.radius, 0},
                      .velocity = strike.velocity,
                      .density = strike.density,
                      .material = strike.material};
  const BodyId sphere = world.add_body(body);
  body.position = -body.position;
  body.velocity = -body.velocity;
  const BodyDefinition plane{
      .shape = world.add_shape(Plane{}), .motion = Motion::Static, .material = {.friction = strike.material.friction}};
  world.add_body(strike.on_plane ? plane : body);

  Rebound rebound;
  for (int step = 0; step * double{dt} < seconds; ++step) {
    world.step(dt);
    const double force = contact_load(world, sphere).force.y;
    const double overlap = (strike.radius - world.position(sphere).y) * (strike.on_plane ? 1 : 2);
    rebound.overlap = std::max(rebound.overlap, overlap);
    rebound.force = std::max(rebound.force, force);
    rebound.duration += overlap > 0 ? dt : 0;
  }
  rebound.velocity = world.velocity(sphere);
  rebound.spin = world.angular_velocity(sphere);
  return rebound;
}

Finding within(const std::string& quantity, double value, double reference, double error, int decimals = 3) {
  return {quantity, value, fixed_text(reference, decimals), {{reference - error, reference + error}}, decimals};
}

void compare_with_hertz(const std::string& name, const Strike& strike, float dt, Outcome& outcome) {
  const double count = strike.on_plane ? 1 : 2;
  const double ratio = strike.material.poisson_ratio;
  const double modulus = strike.material.youngs_modulus / (1 - ratio * ratio) / count;
  const double constant = 4 * modulus * std::sqrt(strike.radius / count) / 3;
  const double mass = strike.density * 4 * std::numbers::pi * std::pow(double{strike.radius}, 3) / 3 / count;
  const double speed = -strike.velocity.y * count;
  const double overlap = std::pow(1.25 * mass * speed * speed / constant, 0.4);
  const double duration = 2.9433 * overlap / speed;
  const Rebound found = follow(strike, dt, 1.2 * duration);
  const auto add = [&](const char* quantity, double value, double reference, int decimals) {
    outcome.findings.push_back(within(name + ": " + quantity, value, reference, reference / 100, decimals));
  };
  add("overlap, µm", found.overlap * 1e6, overlap * 1e6, 1);
  add("force, kN", found.force / 1000, constant * std::pow(overlap, 1.5) / 1000, 2);
  add("duration, µs", found.duration * 1e6, duration * 1e6, 1);
}

/// Adds the worst errors over a series of restitutions, and over a series of angles at which the sphere slides
/// throughout. There the tangential impulse is μ times the normal one.
void compare_rebounds(const std::string& name, float dt, Outcome& outcome) {
  constexpr double seconds = 1e-4;
  constexpr float speed = 3.9F;
  Strike strike{{.friction = 0.092F, .youngs_modulus = 380e9F, .poisson_ratio = 0.23F}, 4000, 0.0025F, {0, -speed, 0}};
  double worst = 0;
  for (const float restitution : {0.2F, 0.4F, 0.6F, 0.8F, 1.0F}) {
    strike.material.restitution = restitution;
    worst = std::max<double>(worst, std::abs(follow(strike, dt, seconds).velocity.y / speed - restitution));
  }
  outcome.findings.push_back({"worst error in restitution, " + name, worst, "0", {{0, 0.01}}});

  strike.material.restitution = 0.98F;
  worst = 0;
  for (const float degrees : {40.0F, 50.0F, 60.0F, 70.0F, 80.0F}) {
    const float angle = degrees * std::numbers::pi_v<float> / 180;
    strike.velocity = Vec3{std::sin(angle), -std::cos(angle), 0} * speed;
    const Rebound found = follow(strike, dt, seconds);
    const double lost = 0.092 * 1.98 * -strike.velocity.y;
    worst = std::max({worst, std::abs((strike.velocity.x - found.velocity.x) / lost - 1),
                      std::abs(-found.spin.z * strike.radius / (2.5 * lost) - 1)});
  }
  outcome.findings.push_back({"worst error in oblique impulse and spin, %, " + name, 100 * worst, "0", {{0, 1}}, 2});
}

}  // namespace

Outcome study_impacts(const Options& /*options*/) {
  Outcome outcome;
  const Material glass{.restitution = 1, .youngs_modulus = 48e9F, .poisson_ratio = 0.2F};
  const Material aluminium{.restitution = 1, .youngs_modulus = 70e9F};
  compare_with_hertz("two glass spheres", {glass, 2800, 0.01F, {0, -10, 0}, false}, 2e-7F, outcome);
  compare_with_hertz("aluminium on a plane", {aluminium, 2699, 0.1F, {0, -0.2F, 0}}, 2e-6F, outcome);
  compare_rebounds("dt = 0.2 µs", 2e-7F, outcome);
  compare_rebounds("dt = 1/60 s", default_dt, outcome);
  return outcome;
}

}  // namespace scree::tools::validation
