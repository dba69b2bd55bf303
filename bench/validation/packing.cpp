// A gas of equal glass beads is compressed slowly in a periodic box, until it bears 10 kPa.
#include <algorithm>
#include <cmath>
#include <set>

#include "bench/validation/study.hpp"
#include "output/text.hpp"

namespace scree::tools::validation {
namespace {

/// From the abstract of Agnolin and Roux, arXiv 0705.3194.
struct Reference {
  float friction;
  double solid_fraction;
  double contacts;
};
constexpr Reference frictionless{0, 0.639, 6};
constexpr Reference frictional{0.3F, 0.593, 4.5};

/// The mean number of contacts that carry force, over the grains that are held. A grain with fewer than `fewest` is a
/// rattler, and its contacts do not count for its neighbours either.
double backbone_contacts(const SceneWorld& made, int fewest) {
  // A pair is reported once for each part of the step if its point has moved.
  std::set<std::pair<std::uint64_t, std::uint64_t>> pairs;
  for (const ContactPoint& point : contact_points(made.world)) {
    const std::uint64_t a = made.id_of(point.a);
    const std::uint64_t b = made.id_of(point.b);
    if (point.normal_force > 0) pairs.emplace(std::min(a, b), std::max(a, b));
  }
  std::vector<int> counts(made.next_id());
  std::vector<bool> rattles(counts.size());
  for (bool changed = true; std::exchange(changed, false);) {
    std::ranges::fill(counts, 0);
    for (const auto& [a, b] : pairs) {
      if (rattles[a] || rattles[b]) continue;
      ++counts[a];
      ++counts[b];
    }
    for (const BodyId body : made.bodies()) {
      const std::uint64_t id = made.id_of(body);
      if (!rattles[id] && counts[id] < fewest) rattles[id] = changed = true;
    }
  }
  double held = 0;
  double contacts = 0;
  for (const BodyId body : made.bodies()) {
    if (rattles[made.id_of(body)]) continue;
    ++held;
    contacts += counts[made.id_of(body)];
  }
  return contacts / held;
}

Reference pack(float friction, std::uint64_t count, const Options& options) {
  constexpr float pressure = 10'000;
  const Material glass{.friction = friction, .youngs_modulus = 70e9F};
  Scene scene = periodic_gas(count, glass, 0, 0.1);
  scene.periodic->pressure = {pressure, pressure, pressure};
  scene.periodic->max_strain_rate = 0.1F;
  SceneWorld made = make_world(scene, {.threads = options.threads});
  while (solid_fraction_of_box(made) < 0.55) made.step(scene.dt);
  // From here on, the strain of a step is less than the jammed packing's elastic one, so that it is not crushed.
  PeriodicBox box = *periodic_box(made.world);
  box.max_strain_rate = 0.025F;
  set_periodic_box(made.world, box);

  constexpr int most_rounds = 160;
  double fraction = 0;
  for (int round = 0; round < most_rounds; ++round) {
    run_for(made, scene, 3 * scene.dt);
    const double before = std::exchange(fraction, solid_fraction_of_box(made));
    const Symmetric3<double> stress = periodic_stress(made.world)->total();
    if (std::abs(fraction - before) < 1e-5 && stress.xx + stress.yy + stress.zz > 2.7 * pressure) break;
  }
  // A larger packing takes longer to shed the contacts that only its creeping loads.
  run_for(made, scene, options.quick ? 0.2 : 0.8);
  set_reports(made.world, {.contacts = true});
  made.step(scene.dt);
  return {friction, solid_fraction_of_box(made), backbone_contacts(made, friction > 0 ? 2 : 4)};
}

}  // namespace

Outcome study_packing(const Options& options) {
  const std::uint64_t count = options.quick ? 1000 : 4000;
  const std::vector<float> frictions = options.quick ? std::vector{0.0F, 0.3F} : std::vector{0.0F, 0.1F, 0.3F, 0.5F};
  Outcome outcome;
  Line fractions{"Scree"};
  Line contacts{"Scree"};
  for (const float friction : frictions) {
    const Reference ours = pack(friction, count, options);
    fractions.points.push_back({friction, ours.solid_fraction});
    contacts.points.push_back({friction, ours.contacts});
    for (const auto& [its_friction, fraction, z] : {frictionless, frictional}) {
      if (friction != its_friction) continue;
      const std::string where = ", friction " + number_text(friction);
      outcome.findings.push_back(
          {"solid fraction" + where, ours.solid_fraction, number_text(fraction), {{fraction - 0.01, fraction + 0.01}}});
      outcome.findings.push_back({"contacts a grain" + where, ours.contacts, number_text(z), {{z - 0.3, z + 0.3}}, 2});
    }
  }
  const auto chart = [](const std::string& title, const bench::Axis& axis, const Line& ours, double Reference::*value) {
    const Line theirs{"Agnolin and Roux",
                      {{frictionless.friction, frictionless.*value}, {frictional.friction, frictional.*value}}};
    return LineChart{title, {"friction", false, {0, 0.1, 0.2, 0.3, 0.4, 0.5}}, axis, {ours, theirs}};
  };
  outcome.charts = {{"packing", chart("Friction makes a packing looser",
                                      {"solid fraction", false, {0.56, 0.58, 0.6, 0.62, 0.64, 0.66}}, fractions,
                                      &Reference::solid_fraction)},
                    {"contacts", chart("Friction lets fewer contacts hold a grain",
                                       {"contacts a grain, without rattlers", false, {4, 4.5, 5, 5.5, 6, 6.5}},
                                       contacts, &Reference::contacts)}};
  return outcome;
}

}  // namespace scree::tools::validation
