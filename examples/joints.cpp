// A motor swings a gate open against its stop, and a lamp hangs from the gate until its rope is pulled too hard.
#include <cstdio>
#include <scree/scree.hpp>

int main() {
  scree::World world;
  const auto gate = world.add_body(
      {.shape = world.add_shape(scree::Box{.half_extents = {1, 0.5F, 0.05F}}), .position = {1, 2, 0}, .mass = 20.0F});
  const auto lamp =
      world.add_body({.shape = world.add_shape(scree::Sphere{.radius = 0.1F}), .position = {2, 1, 0}, .mass = 2.0F});

  const auto hinge =
      add_joint(world, {.second = gate,
                        .anchor = {0, 2, 0},
                        .kind = scree::HingeJoint{
                            .axis = {0, 1, 0}, .limits = {0, 1.5F}, .motor = {.velocity = 0.5F, .max_force = 40}}});
  add_joint(world, {.first = gate,
                    .second = lamp,
                    .anchor = {2, 1.5, 0},
                    .second_anchor = world.position(lamp),
                    .kind = scree::DistanceJoint{.limits = scree::JointLimits{0, 0.5F}},
                    .break_force = 200});

  for (int i = 0; i < 240; ++i) world.step(1.0F / 60);
  std::printf("The gate is open by %.2f rad, and its hinge carries %.0f N.\n", joint_position(world, hinge),
              joint_reaction(world, hinge).force.y);

  world.apply_force(lamp, {0, -500, 0});
  world.step(1.0F / 60);
  for (const scree::JointEvent& event : joint_events(world)) {
    std::printf("The rope broke under %.0f N.\n", length(event.reaction.force));
  }
}
