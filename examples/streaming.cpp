// An endless road. Chunks of scenery are added ahead of a driver and removed behind, and the same shapes serve them
// all.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <scree/scree.hpp>
#include <vector>

using namespace scree;

namespace {

constexpr double chunk_length = 32;  // m
constexpr int chunks_in_view = 2;    // to each side of the driver

class Scenery {
 public:
  explicit Scenery(World& world)
      : slab_(world.add_shape(Box{{chunk_length / 2, 0.5F, 10}})),
        post_(world.add_shape(Capsule{0.1F, 1})),
        crate_(world.add_shape(Box{})) {}

  void follow(World& world, const Position& driver) {
    const int here = static_cast<int>(std::lround(driver.x / chunk_length));
    for (int chunk = here - chunks_in_view; chunk <= here + chunks_in_view; ++chunk) {
      if (!loaded_.contains(chunk)) load(world, chunk);
    }
    // One chunk of slack keeps a driver on a border from loading and unloading at every frame.
    std::erase_if(loaded_, [&](const auto& entry) {
      const bool is_far = std::abs(entry.first - here) > chunks_in_view + 1;
      if (is_far) world.remove_bodies(entry.second);
      return is_far;
    });
  }

 private:
  void load(World& world, int chunk) {
    loaded_[chunk] = world.add_bodies(contents_of(chunk));
    world.put_to_sleep(loaded_[chunk]);
  }

  [[nodiscard]] std::vector<BodyDefinition> contents_of(int chunk) const {
    const double middle = chunk * chunk_length;
    std::vector<BodyDefinition> bodies{{.shape = slab_, .motion = Motion::Static, .position = {middle, -0.5, 0}}};
    for (int post = -8; post < 8; ++post)
      bodies.push_back({.shape = post_, .motion = Motion::Static, .position = {middle + 2 * post, 1, 9}});
    for (int level = 0; level < 3; ++level) bodies.push_back({.shape = crate_, .position = {middle, level + 0.5, -7}});
    return bodies;
  }

  ShapeId slab_;
  ShapeId post_;
  ShapeId crate_;
  std::map<int, std::vector<BodyId>> loaded_;
};

}  // namespace

int main() {
  World world;
  Scenery scenery(world);
  const BodyId driver = world.add_body({.shape = world.add_shape(Sphere{0.5F}),
                                        .position = {0, 0.5, 0},
                                        .velocity = {20, 0, 0},
                                        .angular_velocity = {0, 0, -40}});
  std::size_t most_awake = 0;
  for (int i = 0; i < 1200; ++i) {
    scenery.follow(world, world.position(driver));
    world.step(1.0F / 60);
    most_awake = std::max(most_awake, world.profile().awake_bodies);
  }
  const Position end = world.position(driver);
  std::printf("After %.0f m, the world holds %zu bodies.\n", end.x, world.body_count());
  return end.x > 350 && end.y > 0 && world.body_count() < 130 && most_awake == 1 ? 0 : 1;
}
