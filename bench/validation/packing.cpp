// Equal spheres under a low, even pressure. Flat walls would seed crystals, so there are none: a cloud is drawn
// together into a ball, whose outer shell then presses on a weightless core.
#include <algorithm>
#include <cmath>
#include <numbers>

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

double ball_volume(double radius) { return 4 * std::numbers::pi / 3 * radius * radius * radius; }

/// The volume that a grain shares with a larger ball whose centre is `distance` away.
double shared_volume(double radius, double distance) {
  constexpr double grain = 0.5;
  if (distance >= radius + grain) return 0;
  if (distance <= radius - grain) return ball_volume(grain);
  const double depth = radius + grain - distance;
  return std::numbers::pi * depth * depth *
         (distance * (distance + 2 * (radius + grain)) - 3 * (radius - grain) * (radius - grain)) / (12 * distance);
}

/// Pulls the grains that are beyond a radius towards the origin, with 1 N each.
ForceField pull_beyond(double radius) {
  return [=](const FieldSample& sample) {
    for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
      const Position& position = sample.states[i].position;
      const double distance = length(position);
      const double share = std::clamp(distance - radius, 0.0, 1.0);
      if (share > 0) sample.forces[i] = vector_cast<float>(position * (-share / distance));
    }
  };
}

double core_fraction(const SceneWorld& made, double radius) {
  double volume = 0;
  for (const BodyId body : made.bodies()) volume += shared_volume(radius, length(made.world.position(body)));
  return volume / ball_volume(radius);
}

/// The mean number of contacts that carry force, over the grains within a radius that are held. A grain with fewer
/// than `fewest` is a rattler, and its contacts do not count for its neighbours either.
double backbone_contacts(const SceneWorld& made, double radius, int fewest) {
  std::vector<int> counts(made.next_id());
  std::vector<bool> rattles(counts.size());
  const auto is_inside = [&](BodyId body) { return length(made.world.position(body)) < radius; };
  for (bool changed = true; std::exchange(changed, false);) {
    std::ranges::fill(counts, 0);
    for (const ContactPoint& point : contact_points(made.world)) {
      const std::uint64_t a = made.id_of(point.a);
      const std::uint64_t b = made.id_of(point.b);
      if (point.normal_force <= 0 || rattles[a] || rattles[b]) continue;
      ++counts[a];
      ++counts[b];
    }
    for (const BodyId body : made.bodies()) {
      const std::uint64_t id = made.id_of(body);
      if (!rattles[id] && counts[id] < fewest && is_inside(body)) rattles[id] = changed = true;
    }
  }
  double held = 0;
  double contacts = 0;
  for (const BodyId body : made.bodies()) {
    if (rattles[made.id_of(body)] || !is_inside(body)) continue;
    ++held;
    contacts += counts[made.id_of(body)];
  }
  return contacts / held;
}

Reference pack(float friction, double count, const Options& options) {
  constexpr double cloud_fraction = 0.25;
  const double cloud_radius = 0.5 * std::cbrt(count / cloud_fraction);
  const double core_radius = 0.5 * std::cbrt(count / frictionless.solid_fraction) - 3;
  const Position corner = Position{1, 1, 1} * (cloud_radius + 1);

  Scene scene{.settings = {.gravity = {}, .sleep = false}};
  Emitter cloud{
      .region = {-corner, corner},
      .count = static_cast<std::uint64_t>(cloud_fraction * 8 * corner.x * corner.y * corner.z / ball_volume(0.5)),
      .mix = grains(scene, {.friction = friction})};
  cloud.mix[0].body.damping = {.linear = 1, .angular = 1};
  scene.emitters.push_back(cloud);
  SceneWorld made = make_world(scene, {.threads = options.threads});
  while (made.next_id() < cloud.count) made.step(scene.dt);
  for (const BodyId body : made.world.bodies()) {
    if (length(made.world.position(body)) > cloud_radius) made.remove_body(body);
  }

  set_force_field(made.world, pull_beyond(0));
  run_for(made, scene, 15);
  set_force_field(made.world, pull_beyond(core_radius));
  // Without friction, the last small slips take far longer to die away.
  run_for(made, scene, friction > 0 ? 5 : options.quick ? 15 : 30);
  set_reports(made.world, {.contacts = true});
  made.step(scene.dt);
  return {friction, core_fraction(made, core_radius), backbone_contacts(made, core_radius, friction > 0 ? 2 : 4)};
}

}  // namespace

Outcome study_packing(const Options& options) {
  const double count = options.quick ? 2500 : 8000;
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
      // Statics fixes the number without friction. With it, the number depends on the contact law and the history.
      const auto range = friction > 0 ? std::nullopt : std::optional(std::array{z - 0.3, z + 0.3});
      outcome.findings.push_back({"contacts a grain" + where, ours.contacts, number_text(z), range, 2});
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
