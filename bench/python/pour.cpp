// The C++ half of time_pour.py, which describes the scene. It prints its seconds and the world's hash.
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <scree/scree.hpp>
#include <string>
#include <vector>

int main(int count, char** arguments) {
  if (count != 4) {
    std::fputs("Usage: scree-pour LAYERS LAYER_SIZE THREADS < POSITIONS\n", stderr);
    return 2;
  }
  std::vector layers(std::stoul(arguments[1]), std::vector<scree::Position>(std::stoul(arguments[2])));
  for (auto& layer : layers) {
    if (std::fread(layer.data(), sizeof(scree::Position), layer.size(), stdin) != layer.size()) return 2;
  }

  const auto start = std::chrono::steady_clock::now();
  scree::World world({.threads = std::stoi(arguments[3])});
  const auto step = [&](int steps) {
    for (int i = 0; i < steps; ++i) world.step(1.0F / 60);
  };
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  const scree::ShapeId grain = world.add_shape(scree::Sphere{0.05F});
  std::vector<scree::BodyDefinition> grains;
  for (const auto& layer : layers) {
    grains.clear();
    for (const scree::Position& position : layer) {
      grains.push_back(
          {.shape = grain, .position = position, .velocity = {0, -2, 0}, .material = {.rolling_friction = 0.3F}});
    }
    world.add_bodies(grains);
    step(4);
  }
  step(180);
  std::vector<scree::BodyState> states(world.body_count());
  world.read_states(world.bodies(), states);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("%.6f %" PRIu64 "\n", seconds.count(), world.state_hash());
}
