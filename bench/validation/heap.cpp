// Grains are poured on a rough disc until they spill over its edge, and the cone that stays is measured.
// Lengths here are in diameters.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/validation/study.hpp"
#include "output/text.hpp"

namespace scree::tools::validation {
namespace {

void add_rough_disc(Scene& scene, int radius, const Material& material) {
  std::vector<Position> places;
  for (int x = -radius; x <= radius; ++x) {
    for (int z = -radius; z <= radius; ++z) {
      if (x * x + z * z <= radius * radius) places.push_back({1.0 * x, 0, 1.0 * z});
    }
  }
  add_carpet(scene, places, material);
}

/// The height of the surface against the distance from the axis, in rings. A ring's grains have their mean height
/// half way up, and that is far steadier than the height of the topmost one.
std::vector<Point> profile_of(const SceneWorld& made, int radius) {
  std::vector<double> sums(static_cast<std::size_t>(radius));
  std::vector<double> counts(sums.size());
  for (const BodyId body : made.bodies()) {
    const auto [x, y, z] = made.world.position(body) / diameter;
    const auto ring = static_cast<std::size_t>(std::hypot(x, z));
    if (ring >= sums.size() || made.world.motion(body) != Motion::Dynamic) continue;
    sums[ring] += y;
    ++counts[ring];
  }
  std::vector<Point> profile;
  for (std::size_t ring = 0; ring < sums.size(); ++ring) {
    profile.push_back({static_cast<double>(ring) + 0.5, 2 * sums[ring] / std::max(counts[ring], 1.0)});
  }
  return profile;
}

std::vector<Point> pour(float rolling_friction, int radius, const Options& options) {
  const Material material{.friction = 0.5F, .rolling_friction = rolling_friction};
  const double size = radius;
  const double rate = 0.1 * size * size / fall_time;
  const double seconds = 11 * size * fall_time;
  Scene scene{.settings = {.sleep = false}};
  add_rough_disc(scene, radius, material);
  scene.emitters.push_back(
      {.region = in_diameters({-size / 4, 0.85 * size, -size / 4}, {size / 4, 0.85 * size + 3, size / 4}),
       .cylinder_axis = 1,
       .rate = rate,
       .stop = seconds,
       .mix = grains(scene, material, 0.1F)});
  scene.sinks.push_back(
      {.region = in_diameters({-2 * size, -1, -2 * size}, {2 * size, 3 * size, 2 * size}), .outside = true});
  SceneWorld made = make_world(scene, {.threads = options.threads});
  run_for(made, scene, seconds + 30 * fall_time);
  return profile_of(made, radius);
}

}  // namespace

Outcome study_heap(const Options& options) {
  const int radius = options.quick ? 10 : 16;
  LineChart profiles{"Heaps, by rolling friction", {"distance from the axis, in diameters"}, {"height, in diameters"}};
  Line angles{"Scree"};
  for (const float rolling :
       options.quick ? std::vector{0.0F, 0.1F, 0.3F} : std::vector{0.0F, 0.05F, 0.1F, 0.2F, 0.3F}) {
    const std::vector<Point> profile = pour(rolling, radius, options);
    // The stream blunts the tip, and the edge rounds the foot.
    const double slope = -slope_of({profile.begin() + radius / 3, profile.end() - radius / 8});
    angles.points.push_back({rolling, std::atan(slope) * 180 / std::numbers::pi});
    profiles.lines.push_back({number_text(rolling), profile});
  }
  double least_rise = 90;
  for (std::size_t i = 1; i < angles.points.size(); ++i)
    least_rise = std::min(least_rise, angles.points[i].y - angles.points[i - 1].y);
  return {{{"least rise in the angle from one heap to the next, degrees", least_rise, "a rise", {{0.5, 90}}, 1}},
          {{"heap",
            {"A heap is steeper with rolling friction", {"rolling friction"}, {"angle of repose, degrees"}, {angles}}},
           {"heap-profiles", profiles}}};
}

}  // namespace scree::tools::validation
