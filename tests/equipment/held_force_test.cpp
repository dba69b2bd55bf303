// Walls that hold a force, on beds of millimetre beads.
#include <gtest/gtest.h>

#include "equipment/beads.hpp"

namespace scree {
namespace {

// The bed weighs 0.01 N. A lid of 100 kg stands for one that was given no thought.
TEST(HeldForce, ALidOfAnyMassSettlesOnLightBeadsAndPressesWithItsForce) {
  for (const auto& [force, mass] : {std::pair{0.002F, 100.0F}, {0.2F, 1e-6F}}) {
    World world = sleepy_world();
    set_reports(world, {.contacts = true});
    const BodyId floor = add_cell(world, 3.6F * bead_radius);
    const std::vector<BodyId> beads = scatter_beads(world, 3, 3, {.friction = 0.3F, .restitution = 0.5F});
    const BodyId lid = add(world, Box{{0.02F, 0.002F, 0.02F}}, {.position = {0, 0.0145, 0}, .mass = mass});
    hold_force(world, lid, {{0, -force, 0}, 0.03F});
    run(world, 3);
    EXPECT_NEAR(world.velocity(lid).y, -0.03, 1e-4) << force;
    run(world, 27);
    const double height = world.position(lid).y;
    for (int step = 0; step < 8; ++step) {
      world.step(frame);
      EXPECT_NEAR(contact_load(world, lid).force.y / force, 1, 0.01) << force;
      EXPECT_NEAR(-contact_load(world, floor).force.y / (force + 27 * bead_mass * g), 1, 0.01) << force;
      EXPECT_NEAR(world.position(lid).y, height, 0.01 * bead_size) << force;
    }
    for (const BodyId bead : beads) {
      EXPECT_GT(world.position(bead).y, 0.95 * bead_radius);
      EXPECT_LT(world.position(bead).y, height - 0.002 - 0.95 * bead_radius);
    }
  }
}

TEST(HeldForce, BeadsBearItWithLittleOrNoGravity) {
  for (const float gravity : {0.0F, 0.1F}) {
    World world({.gravity = {0, -gravity, 0}, .threads = 1});
    add_floor(world);
    for (const Position& place : lattice(2, 1, 2 * bead_size)) add_bead(world, {place.x, bead_radius, place.z});
    const double height = bead_size + 0.001;
    const BodyId lid = add(world, Box{{0.01F, 0.001F, 0.01F}}, {.position = {0, height, 0}});
    hold_force(world, lid, {{0, -10, 0}, 0.005F});
    run(world, 30);
    EXPECT_NEAR(world.position(lid).y, height, 0.02 * bead_size) << gravity;
  }
}

TEST(HeldForce, WallsCrossEachOtherAndFollowANewForce) {
  World world({.gravity = {}, .threads = 1});
  set_reports(world, {.contacts = true});
  const BodyId floor = add_floor(world, ice);
  const BodyId side = add(world, Plane{{1, 0, 0}}, {.motion = Motion::Static, .material = ice});
  add_bead(world, {bead_radius, bead_radius, 0});
  const BodyId top = add(world, Box{{0.02F, 0.001F, 0.02F}}, {.position = {0, 0.005, 0}, .material = ice});
  const BodyId ram = add(world, Box{{0.001F, 0.02F, 0.02F}}, {.position = {0.005, 0, 0}, .material = ice});
  hold_force(world, top, {{0, -0.02F, 0}, 0.01F});
  for (const float force : {0.01F, 0.03F}) {
    hold_force(world, ram, {{-force, 0, 0}, 0.01F});
    run(world, 20);
    EXPECT_NEAR(contact_load(world, floor).force.y, -0.02, 1e-4);
    EXPECT_NEAR(contact_load(world, side).force.x, -force, 1e-4);
  }
  EXPECT_EQ(joint_count(world), 2U);
  EXPECT_THROW(hold_force(world, floor, {{0, 1, 0}, 1}), Error);
  EXPECT_THROW(hold_force(world, ram, {{}, 1}), Error);
  EXPECT_THROW(hold_force(world, ram, {{1, 0, 0}, 0}), Error);
}

}  // namespace
}  // namespace scree
