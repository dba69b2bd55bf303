// Smooth, inelastic spheres between elastic walls. Kinetic theory gives Haff's law with nothing to fit:
// T = T₀ / (1 + t / τ)², where 1 / τ = (1 − e²) ω / 6 and ω = 4 n d² g √(π T₀ / m) is a grain's collision rate.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/validation/study.hpp"
#include "output/text.hpp"

namespace scree::tools::validation {
namespace {

constexpr double gas_fraction = 0.02;
constexpr double number_density = gas_fraction / bead_volume;  ///< grains a m³
constexpr double last_time = 4;                                ///< in units of τ, by when T is a twenty-fifth of T₀

/// Twice the kinetic energy of one degree of freedom, over the mass.
double temperature(const SceneWorld& made) {
  double sum = 0;
  for (const BodyId body : made.bodies()) sum += dot(made.world.velocity(body), made.world.velocity(body));
  return sum / (3 * static_cast<double>(made.emitters()[0].emitted));
}

/// By Box and Muller's method.
double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

/// T / T₀ against t / τ.
std::vector<Point> cool(float restitution, const Options& options) {
  const std::uint64_t count = options.quick ? 2000 : 10'000;
  // Centres keep half a diameter from a wall, and grains near one have fewer partners. To first order, the two
  // together are as if each wall stood a quarter of a diameter further in.
  const double half_width = (std::cbrt(static_cast<double>(count) / number_density) + diameter / 2) / 2;
  const Position corner = Position{1, 1, 1} * half_width;

  Scene scene{.settings = {.gravity = {}, .sleep = false}};
  for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    for (const Vec3& normal : {axis, -axis})
      add_wall(scene, normal, half_width / diameter, {.friction = 0, .restitution = 1});
  }
  scene.emitters.push_back(
      {.region = {-corner, corner}, .count = count, .mix = grains(scene, {.friction = 0, .restitution = restitution})});
  SceneWorld made = make_world(scene, {.threads = options.threads});
  made.step(scene.dt);
  Random random(1);
  constexpr double thermal_speed = 0.2;  // m/s along each axis: more than a diameter a step
  for (const BodyId body : made.emitted()) {
    made.world.set_velocity(
        body, vector_cast<float>(Position{normal(random), normal(random), normal(random)} * thermal_speed));
  }

  const double start = temperature(made);
  const double crowding = (1 - gas_fraction / 2) / std::pow(1 - gas_fraction, 3);  // g, by Carnahan and Starling
  const double collision_rate =
      4 * number_density * diameter * diameter * crowding * std::sqrt(std::numbers::pi * start);
  const double tau = 6 / ((1 - double{restitution} * restitution) * collision_rate);
  constexpr int samples = 16;
  const double interval = std::round(last_time * tau / samples / scene.dt) * scene.dt;
  std::vector<Point> points{{0, 1}};
  for (int sample = 1; sample <= samples; ++sample) {
    run_for(made, scene, interval);
    points.push_back({sample * interval / tau, temperature(made) / start});
  }
  return points;
}

}  // namespace

Outcome study_gas(const Options& options) {
  Outcome outcome;
  LineChart chart{"A granular gas cools by Haff's law",
                  {"1 + t / τ", true, {1, 2, 3, 4, 5}},
                  {"T / T₀", true, {0.04, 0.1, 0.2, 0.5, 1}}};
  for (const float restitution : options.quick ? std::vector{0.8F} : std::vector{0.7F, 0.8F, 0.9F}) {
    Line ours{"Scree, e = " + number_text(restitution)};
    std::vector<Point> straightened;
    for (const auto& [time, share] : cool(restitution, options)) {
      ours.points.push_back({1 + time, share});
      straightened.push_back({time, 1 / std::sqrt(share)});
    }
    outcome.findings.push_back(
        {"cooling rate over theory's, e = " + number_text(restitution), slope_of(straightened), "1", {{0.95, 1.05}}});
    chart.lines.push_back(ours);
  }
  chart.lines.push_back({"Haff's law", {{1, 1}, {1 + last_time, std::pow(1 + last_time, -2)}}, true});
  outcome.charts = {{"gas", chart}};
  return outcome;
}

}  // namespace scree::tools::validation
