// A platform that bodies and characters pass through from below, and land on from above.
#include <cmath>
#include <cstdio>
#include <span>
#include <vector>

#include <scree/scree.hpp>

namespace {

void let_through_from_below(std::span<scree::PendingContact> contacts) {
  for (scree::PendingContact& contact : contacts) {
    const bool is_on_top = contact.normal.y > 0.7F;
    const bool is_part_way_through = contact.separation < -0.03F;
    contact.enabled = is_on_top && !is_part_way_through;
  }
}

}  // namespace

int main() {
  scree::World world;
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  const scree::ShapeId board = world.add_shape(scree::Box{{5, 0.05F, 5}});
  world.add_body({.shape = board, .motion = scree::Motion::Static, .position = {0, 1.95, 0}, .hooked = true});
  scree::set_contact_hook(world, let_through_from_below);

  const scree::ShapeId sphere = world.add_shape(scree::Sphere{0.1F});
  const scree::BodyId lobbed = world.add_body({.shape = sphere, .position = {-2, 0.1, 0}, .velocity = {0, 8, 0}});
  const scree::BodyId shot = world.add_body({.shape = sphere, .position = {2, 0.1, 0}, .velocity = {0, 40, 0}});
  std::vector<scree::Character> jumpers{{.position = {0, 0.9, 0}, .physical_velocity = {0, 7, 0}}};

  constexpr float dt = 1.0F / 60;
  for (int step = 0; step < 600; ++step) {
    scree::move_characters(world, jumpers, dt);
    world.step(dt);
  }
  bool all_on_top = true;
  for (const double foot :
       {world.position(lobbed).y - 0.1, world.position(shot).y - 0.1, jumpers[0].position.y - 0.9}) {
    std::printf("came to rest at a height of %.3f m\n", foot);
    all_on_top = all_on_top && std::abs(foot - 2) < 0.01;
  }
  return all_on_top ? 0 : 1;
}
