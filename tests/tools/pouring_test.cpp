#include <cmath>
#include <map>
#include <numbers>

#include "scene/exact_math.hpp"
#include "scree/checkpoint.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* roomy = R"("region": {"min": [-50, 0, -50], "max": [50, 100, 50]})";

/// Mixed bodies fall on a ledge, and off it into a sink.
constexpr const char* stream = R"({"sleep": false,
  "shapes": {"pair": {"type": "compound", "children": [{"shape": {"type": "sphere", "radius": 1}, "position": [3, 0, 0]},
                      {"shape": {"type": "box", "half_extents": [1, 1, 1]}, "position": [4, 0, 0]}]}},
  "bodies": [{"name": "ledge", "motion": "static", "shape": {"type": "sphere", "radius": 1}}],
  "emitters": [{"name": "grain", "rate": 60, "region": {"min": [-1, 0.5, -1], "max": [1, 3, 1], "cylinder": "y"},
    "orientation": "random", "velocity_spread": 1, "diameter": {"distribution": "uniform", "min": 0.2, "max": 0.4, "classes": 8},
    "mix": [{"weight": 2}, {"shape": "pair"}, {"shape": {"type": "hull", "points": [[0,0,0], [1,0,0], [0,1,0], [0,0,1]]}}]}],
  "sinks": [{"name": "drain", "outside": true, "region": {"min": [-9, 0.2, -9], "max": [9, 9, 9]}}]})";

class Pouring : public ScratchTest {
 protected:
  static std::string emitter(const std::string& keys, const std::string& others = "") {
    return R"({"gravity": [0, 0, 0], "emitters": [{)" + keys + "}]" + others + "}";
  }
  SceneWorld made_of(const std::string& text, int threads = 1) { return make_world(load(text), {.threads = threads}); }

  static void run(SceneWorld& made, int steps) {
    for (int step = 0; step < steps; ++step) made.step(1.0F / 60);
  }

  /// Of the spheres with the same volumes, sorted.
  std::vector<double> diameters_from(const std::string& keys) {
    SceneWorld made = made_of(emitter(std::string(roomy) + R"(, "count": 5000, )" + keys));
    run(made, 1);
    std::vector<double> diameters;
    for (const BodyId body : made.bodies()) {
      diameters.push_back(std::cbrt(made.world.shape_properties(made.world.shape(body)).volume * 6 / std::numbers::pi));
    }
    EXPECT_EQ(diameters.size(), 5000U);
    std::ranges::sort(diameters);
    return diameters;
  }
};

/// Kolmogorov and Smirnov's distance, with each body weighed by a power of its diameter.
template <class Share>
double distance_from(const std::vector<double>& diameters, const Share& share_below, double power = 0) {
  double total = 0;
  for (const double diameter : diameters) total += std::pow(diameter, power);
  double passed = 0;
  double distance = 0;
  for (const double diameter : diameters) {
    passed += std::pow(diameter, power) / total;
    distance = std::max(distance, std::abs(passed - share_below(diameter)));
  }
  return distance;
}

TEST(ExactMath, AgreesWithTheCLibrary) {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const double x = random.uniform(-80, 80);
    EXPECT_NEAR(exact::exp(x) / std::exp(x), 1, 1e-13);
    EXPECT_NEAR(exact::log(std::exp(x)), x, 1e-13);
  }
}

TEST_F(Pouring, SizesFollowTheirDistribution) {
  // Chance passes 0.023 once in a hundred times, and half a class adds up to 0.016.
  constexpr double most = 0.039;
  const auto bell = [](double deviations) { return std::erfc(-deviations / std::numbers::sqrt2) / 2; };
  EXPECT_LT(distance_from(diameters_from(R"("diameter": {"distribution": "uniform", "min": 0.2, "max": 0.6})"),
                          [](double d) { return (d - 0.2) / 0.4; }),
            most);
  EXPECT_LT(distance_from(diameters_from(R"("shape": {"type": "capsule", "radius": 1, "half_height": 2},
                                            "diameter": {"distribution": "normal", "mean": 0.5, "deviation": 0.05})"),
                          [&](double d) { return bell((d - 0.5) / 0.05); }),
            most);
  EXPECT_LT(distance_from(diameters_from(R"("diameter": {"distribution": "lognormal", "median": 0.3, "sigma": 0.4})"),
                          [&](double d) { return bell(std::log(d / 0.3) / 0.4); }),
            most);
  EXPECT_LT(
      distance_from(
          diameters_from(R"("diameter": {"distribution": "sieve", "sizes": [0.2, 0.3, 0.4], "passing": [0, 30, 100]})"),
          [](double d) {
            return d < 0.3 ? 0.3 * std::log(d / 0.2) / std::log(1.5) : 1 - 0.7 * std::log(0.4 / d) / std::log(4.0 / 3);
          },
          3),
      most);
}

TEST_F(Pouring, RatesCountsAndTimesAreKept) {
  SceneWorld made = made_of(emitter(std::string(roomy) + R"(, "diameter": 0.1, "rate": 100, "start": 0.5, "stop": 2)"));
  for (const std::size_t expected : {0, 50, 100, 150, 150}) {
    run(made, 30);
    EXPECT_EQ(made.bodies().size(), expected);
  }
  made = made_of(emitter(std::string(roomy) + R"(, "diameter": 0.1, "rate": 1000, "count": 70)"));
  run(made, 30);
  EXPECT_EQ(made.next_id(), 70U);
  made = made_of(emitter(std::string(roomy) + R"(, "mass_rate": 2e4, "density": 2500,
      "mix": [{"diameter": {"distribution": "uniform", "min": 0.1, "max": 0.2}, "weight": 3}, {"diameter": 0.2, "mass": 7}])"));
  run(made, 30);
  EXPECT_NEAR(made.emitters()[0].mass, 1e4, 300);
}

TEST_F(Pouring, ACrowdedEmitterWaitsAndNeverOverlaps) {
  SceneWorld made = made_of(emitter(R"("count": 2000, "diameter": {"distribution": "uniform", "min": 0.3, "max": 0.6},
                                       "region": {"min": [-2, -2, -2], "max": [2, 2, 2], "cylinder": "z"})",
                                    R"(, "bodies": [{"motion": "static", "shape": {"type": "sphere", "radius": 1}}])"));
  run(made, 20);
  const std::span<const BodyId> bodies = made.bodies();
  EXPECT_GT(bodies.size(), 100U);
  EXPECT_EQ(made.emitters()[0].waiting + bodies.size() - 1, 2000U);
  const auto radius = [&](BodyId body) { return made.world.shape_properties(made.world.shape(body)).bounding_radius; };
  for (std::size_t a = 1; a < bodies.size(); ++a) {
    const Position at = made.world.position(bodies[a]);
    EXPECT_LE(std::max(std::hypot(at.x, at.y), std::abs(at.z)) + radius(bodies[a]), 2 + 1e-5);
    for (std::size_t b = 0; b < a; ++b)
      ASSERT_GE(length(at - made.world.position(bodies[b])), radius(bodies[a]) + radius(bodies[b]) - 1e-5);
  }
}

TEST_F(Pouring, IdsAreNeverReusedAndMemoryIs) {
  const Scene scene = load(stream);
  SceneWorld made = make_world(scene, {.threads = 1});
  set_reports(made.world, {.contacts = true});
  std::map<BodyId, std::uint64_t> ids{{made.bodies()[0], 0}};
  int ended_with_the_removed = 0;
  for (int step = 0; step < 600; ++step) {
    run(made, 1);
    for (const BodyId body : made.emitted()) {
      ASSERT_EQ(made.name_of(body, scene.names), "grain[" + std::to_string(ids.size() - 1) + "]");
      ids.emplace(body, ids.size());
      ASSERT_LT(std::max(body.index, made.world.contains(body) ? made.world.shape(body).index : 0), 150U);
    }
    for (const auto& [a, b] : contact_events(made.world).ended) {
      for (const BodyId body : {a, b}) ASSERT_EQ(made.id_of(body), ids.at(body));
      ended_with_the_removed += made.world.contains(a) && made.world.contains(b) ? 0 : 1;
    }
    for (const BodyId body : made.sunk()) ASSERT_FALSE(made.find(made.id_of(body)));
    for (const BodyId body : made.bodies()) ASSERT_EQ(made.find(ids.at(body)), body);
  }
  EXPECT_GT(ended_with_the_removed, 0);
  EXPECT_EQ(made.next_id(), 601U);
  EXPECT_EQ(made.sinks()[0].count + made.bodies().size(), 601U);
  double mass = made.sinks()[0].mass;
  for (const BodyId body : made.bodies().subspan(1)) mass += made.world.mass_properties(body).mass;
  EXPECT_NEAR(mass / made.emitters()[0].mass, 1, 1e-9);
}

TEST_F(Pouring, ASinkCatchesFastBodiesAndOnlyItsOwn) {
  SceneWorld made = made_of(R"({"gravity": [0, 0, 0], "shapes": {"s": {"type": "sphere", "radius": 0.1}}, "bodies": [
      {"shape": "s", "position": [0, 1, 0], "velocity": [0, -600, 0], "mass": 2},
      {"particle": true, "mass": 3},
      {"shape": "s", "position": [2, 1, 0], "velocity": [-120, -600, 0]},
      {"shape": "s", "position": [0.5, 0, 0], "motion": "kinematic"},
      {"shape": "s", "position": [-0.5, 0, 0], "category": 2}],
    "sinks": [{"mask": 1, "region": {"min": [-1, -0.001, -1], "max": [1, 0.001, 1]}}]})");
  run(made, 2);
  EXPECT_EQ(made.sinks()[0].count, 2U);
  EXPECT_NEAR(made.sinks()[0].mass, 5, 1e-5);
  EXPECT_EQ(made.id_of(made.bodies()[0]), 2U);
}

TEST_F(Pouring, BodiesEditedDirectlyAreCaughtUpWith) {
  SceneWorld made = made_of(R"({"fill": [{"count": 3, "diameter": 1, )" + std::string(roomy) + "}]}");
  const BodyDefinition twin{.shape = made.world.shape(made.bodies()[0])};
  made.world.remove_body(made.bodies()[1]);
  const BodyId direct = made.world.add_body(twin);
  made.catch_up();
  made.remove_body(made.bodies()[0]);
  EXPECT_EQ(made.id_of(made.add_body(twin)), 4U);
  EXPECT_EQ(made.find(3), direct);
  EXPECT_EQ(made.id_of(made.bodies()[0]), 2U);
  EXPECT_THROW(static_cast<void>(made.id_of({})), Error);
}

TEST_F(Pouring, ACheckpointGoesOnToTheSameBits) {
  SceneWorld whole = made_of(stream);
  run(whole, 100);
  std::stringstream file;
  write_checkpoint(file, whole.world, {.attachment = whole.save()});
  Checkpoint saved = read_checkpoint(file, {.threads = 2});
  SceneWorld resumed = SceneWorld::load(std::move(saved.world), saved.attachment);
  run(whole, 100);
  run(resumed, 100);
  EXPECT_GT(resumed.sinks()[0].count, 50U);
  EXPECT_EQ(resumed.world.state_hash(), whole.world.state_hash());
  EXPECT_EQ(resumed.save(), whole.save());
}

TEST_F(Pouring, DamagedOrForeignBytesAreRefused) {
  const auto refusal_of = [](const std::string& bytes) {
    return error_of([&] { static_cast<void>(SceneWorld::load(World({.threads = 1}), bytes)); });
  };
  std::string bytes = made_of(emitter(std::string(roomy) + R"(, "diameter": 1, "rate": 1)")).save();
  EXPECT_EQ(refusal_of(bytes), "no error");
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_NE(refusal_of(bytes.substr(0, at)), "no error");
    EXPECT_NE(refusal_of(std::string(bytes).replace(at, 1, 1, static_cast<char>(bytes[at] ^ 4))), "no error");
  }
  EXPECT_THAT(refusal_of(bytes.replace(5, 1, "\x03")), HasSubstr("newer Scree"));
  EXPECT_THAT(refusal_of(made_of(stream).save()), HasSubstr("another world"));
  const std::string plain = R"({"fill": [{"count": 1000, "diameter": 1, )" + std::string(roomy) + "}]}";
  EXPECT_EQ(made_of(plain).save().size(), made_of("{}").save().size());
}

TEST_F(Pouring, EmittersCountTowardsTheLengthScale) {
  const std::string fill = R"(, "fill": [{"count": 10, "diameter": 0.25, )" + std::string(roomy) + "}]";
  EXPECT_FLOAT_EQ(length_scale_of(load(emitter(std::string(roomy) + R"(, "diameter": 2, "rate": 1)", fill))), 2);
}

TEST_F(Pouring, WhatCannotWorkIsRefusedAtOnce) {
  const std::map<std::string, std::string> causes{
      {R"("diameter": 1)", R"(: an emitter needs "rate")"},
      {R"("rate": 1)", R"(: an emitter needs "shape")"},
      {R"("diameter": 1, "rate": 1, "mass_rate": 1)", ": has both"},
      {R"("diameter": 1, "rate": 1, "start": 2, "stop": 1)", ".stop: must be later"},
      {R"("diameter": 101, "rate": 1)", ".region: is 100 x 100 x 100 m"},
      {R"("diameter": 1, "count": 1e9)", ".count: with no sink"},
      {R"("diameter": 1, "rate": 1e30)", ".rate: with no sink"},
      {R"("diameter": 1, "rate": 1, "motion": "static")", ".motion: "},
      {R"("particle": true, "rate": 1)", ".mass: "},
      {R"("shape": {"type": "plane"}, "diameter": 1, "rate": 1)", ".diameter: the shape has no volume"},
      {R"("rate": 1, "mass": 1, "diameter": {"distribution": "uniform", "min": 1, "max": 2})",
       ": bodies of many sizes"},
      {R"("rate": 1, "diameter": {"distribution": "uniform", "min": 2, "max": 1})", ".diameter: has no sizes"},
      {R"("rate": 1, "diameter": {"distribution": "normal", "mean": 1, "deviation": 1})",
       ".diameter: three deviations"},
      {R"("rate": 1, "diameter": {"distribution": "sieve", "sizes": [1, 2], "passing": [10, 100]})",
       ".diameter.passing: must start"}};
  for (const auto& [keys, cause] : causes)
    EXPECT_THAT(refusal(emitter(roomy + (", " + keys))), StartsWith("emitters[0]" + cause));
  // The first fill would take gigabytes.
  EXPECT_THAT(refusal(R"({"fill": [{"count": 9e7, "diameter": 0.01, )" + std::string(roomy) +
                      R"(}, {"count": 9, "diameter": 50, )" + roomy + "}]}"),
              StartsWith("fill[1].count: 9 bodies do not fit; the region has room for 8"));
}

}  // namespace
}  // namespace scree::tools
