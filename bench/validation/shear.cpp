// Beads are sheared steadily in a periodic box, at a held normal stress P. The ratio of shear stress to P then depends
// only on the inertial number, I = γ̇ d √(ρ / P).
#include <algorithm>
#include <cmath>

#include "bench/validation/study.hpp"
#include "output/text.hpp"

namespace scree::tools::validation {
namespace {

/// The usual fit to experiments with glass beads.
double friction_of_glass_beads(double inertial_number) {
  return 0.382 + (0.643 - 0.382) / (1 + 0.279 / inertial_number);
}

struct SteadyShear {
  double friction = 0;
  double solid_fraction = 0;
  double pressure_share = 0;  ///< of that which was to be held
};

constexpr float held_stress = 200;  // Pa, as under 14 mm of beads

SteadyShear mean_over(SceneWorld& made, const Scene& scene, double seconds) {
  const double steps = std::round(seconds / scene.dt);
  double shear_stress = 0;
  double normal_stress = 0;
  double fractions = 0;
  for (auto left = std::lround(steps); left > 0; --left) {
    made.step(scene.dt);
    const Symmetric3<double> stress = periodic_stress(made.world)->total();
    shear_stress -= stress.xy;
    normal_stress += stress.yy;
    fractions += solid_fraction_of_box(made);
  }
  return {shear_stress / normal_stress, fractions / steps, normal_stress / steps / held_stress};
}

SteadyShear shear_at(double inertial_number, const Options& options) {
  const double rate = inertial_number / diameter * std::sqrt(held_stress / glass_density);
  Scene scene = periodic_gas(options.quick ? 400 : 2000, {.friction = 0.5F, .restitution = 0.5F}, 0.1F, 0.1);
  scene.settings.restitution_threshold = 0.05F;  // the default under gravity
  scene.periodic->pressure = {held_stress, held_stress, held_stress};
  scene.periodic->isotropic = true;
  scene.periodic->max_strain_rate = 2;
  SceneWorld made = make_world(scene, {.threads = options.threads});
  while (solid_fraction_of_box(made) < 0.55) made.step(scene.dt);

  const PeriodicBox box = *periodic_box(made.world);
  set_periodic_box(
      made.world,
      PeriodicBox{
          .min = box.min, .max = box.max, .shear_rate = static_cast<float>(rate), .pressure = {0, held_stress, 0}});
  run_for(made, scene, 3 / rate);
  // At this step, the box takes some seconds to find its height.
  for (int round = 0; round < 20; ++round) {
    if (std::abs(mean_over(made, scene, 0.5).pressure_share - 1) < 0.03) break;
  }
  return mean_over(made, scene, std::max(3 / rate, 1.0));
}

}  // namespace

Outcome study_shear(const Options& options) {
  Outcome outcome;
  Line ours{"Scree"};
  Line fit{"glass beads", {}, true};
  std::vector<Point> fractions;
  double worst = 0;
  for (const double number : options.quick ? std::vector{0.03, 0.2} : std::vector{0.01, 0.03, 0.1, 0.2}) {
    const SteadyShear shear = shear_at(number, options);
    const double expected = friction_of_glass_beads(number);
    worst = std::max(worst, std::abs(shear.pressure_share - 1));
    ours.points.push_back({number, shear.friction});
    fit.points.push_back({number, expected});
    fractions.push_back({number, shear.solid_fraction});
    outcome.findings.push_back({"μ at I = " + number_text(number),
                                shear.friction,
                                fixed_text(expected, 3),
                                {{expected - 0.04, expected + 0.04}}});
  }
  outcome.findings.push_back(
      {"slope of the solid fraction against I", slope_of(fractions), "a fall", {{-0.4, -0.1}}, 2});
  outcome.findings.push_back({"worst error in the held stress, %", 100 * worst, "0", {{0, 5}}, 1});
  outcome.charts = {{"shear",
                     {"Friction rises with the rate of shear",
                      {"inertial number I", true, {0.01, 0.03, 0.1, 0.3}},
                      {"shear stress over normal stress", false, {0.3, 0.4, 0.5, 0.6}},
                      {ours, fit}}}};
  return outcome;
}

}  // namespace scree::tools::validation
