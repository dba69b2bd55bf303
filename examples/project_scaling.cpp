// Projects a host's own frames onto more cores than this machine has.
#include <array>
#include <iostream>
#include <optional>
#include <vector>

#include <scree/scree.hpp>

int main() {
  scree::World world({.sleep = false});
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  const scree::ShapeId ball = world.add_shape(scree::Sphere{0.5F});
  std::vector<scree::Ray> rays;
  for (int x = 0; x < 50; ++x) {
    for (int z = 0; z < 50; ++z) {
      for (int y = 0; y < 2; ++y) world.add_body({.shape = ball, .position = {1.0 * x, 0.5 + y, 1.0 * z}});
      rays.push_back({.origin = {1.0 * x, 10, 1.0 * z}, .direction = {0, -1, 0}});
    }
  }
  std::vector<std::optional<scree::Hit>> hits(rays.size());

  const std::array cores{4, 16, 64};
  scree::Projector projector(cores, scree::measure_core_costs().value_or(scree::CoreCosts{}));
  for (int frame = 0; frame < 20; ++frame) {
    projector.add(scree::trace_tasks(world, [&] {
      world.step(1.0F / 60);
      scree::cast_ray(world, rays, hits);
    }));
  }
  std::cout << scree::conclusion(projector.projections(), /*budget_seconds=*/0.004) << "\n";
  return projector.projections().back().cores == cores.back() && hits.back() ? 0 : 1;
}
