// A silo is filled in batches. At rest its floor and walls must carry the grains' weight between them.
#include <algorithm>
#include <cmath>

#include "bench/validation/study.hpp"

namespace scree::tools::validation {

Outcome study_silo(const Options& options) {
  constexpr Material material{.friction = 0.5F};
  constexpr int walls = 12;
  constexpr double pouring_seconds = 0.25;
  constexpr double batch_seconds = 0.6;
  const int batches = options.quick ? 4 : 8;
  const double radius = options.quick ? 4 : 6;  // in diameters, as are the other lengths
  const double layer = 2 * radius;
  const double batch = std::round(3.6 * radius * radius * layer);

  Scene scene{.settings = {.sleep = false}};
  add_wall(scene, {0, 1, 0}, 0, material);
  add_prism(scene, walls, radius, material);
  const std::vector<BodyKind> mix = grains(scene, material, 0.1F);
  for (int i = 0; i < batches; ++i) {
    const double top = (i + 1) * layer + 2;
    scene.emitters.push_back({.region = in_diameters({-radius, top, -radius}, {radius, top + 10, radius}),
                              .cylinder_axis = 1,
                              .seed = static_cast<std::uint64_t>(i),
                              .rate = batch / pouring_seconds,
                              .start = i * batch_seconds,
                              .count = static_cast<std::uint64_t>(batch),
                              .mix = mix});
  }
  SceneWorld made = make_world(scene, {.threads = options.threads});

  Line floor{"floor", {{}}};
  Line sides{"walls", {{}}};
  Line both{"floor and walls", {{}}};
  double worst = 0;
  for (int i = 0; i < batches; ++i) {
    run_for(made, scene, batch_seconds - 2 * scene.dt);
    set_reports(made.world, {.contacts = true});
    made.step(scene.dt);
    // In grams.
    const auto load_on = [&](std::size_t id) {
      return double{contact_load(made.world, made.bodies()[id]).force.y / scene.settings.gravity.y} * 1000;
    };
    double weight = 0;
    for (const RunningEmitter& emitter : made.emitters()) weight += emitter.mass * 1000;
    double on_walls = 0;
    for (std::size_t wall = 1; wall <= walls; ++wall) on_walls += load_on(wall);
    floor.points.push_back({weight, load_on(0)});
    sides.points.push_back({weight, on_walls});
    both.points.push_back({weight, load_on(0) + on_walls});
    worst = std::max(worst, std::abs(both.points.back().y / weight - 1));
    set_reports(made.world, {});
    made.step(scene.dt);
  }

  const double weight = both.points.back().x;
  const Line ideal{"weight", {{0, 0}, {weight, weight}}, true};
  return {{{"worst error in the sum of the loads, %", 100 * worst, "0", {{0, 1}}},
           {"walls' share when full", sides.points.back().y / weight, "most", {{0.5, 1}}, 2}},
          {{"silo",
            {"What carries the grain in a silo",
             {"mass poured, g"},
             {"vertical load, as a mass in g"},
             {both, sides, floor, ideal}}}}};
}

}  // namespace scree::tools::validation
