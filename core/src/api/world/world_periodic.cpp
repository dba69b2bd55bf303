// The functions of scree/periodic.hpp.
#include "api/world/access.hpp"
#include "model/bodies/periodic_checks.hpp"
#include "parallel/float_mode.hpp"
#include "scree/periodic.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

void check_contents_fit(const WorldState& state, const PeriodicBox& box) {
  const PeriodicSpace space(box);
  const Bodies& bodies = state.bodies;
  if (space.is_driven() && state.joints.size() != 0)
    check::fail("box", "cannot shear, strain or hold a pressure in a world that has joints", ErrorCode::Unsuitable);
  check_each("bodies", bodies.slots.size(), [&](std::size_t slot) {
    const BodyIndex index = bodies.slots[slot].index;
    if (index == none) return;
    const Pose& pose = bodies.poses[index];
    check::fits(space, state.shapes[pose.shape], motion_of(bodies, index), definition_of(bodies, index).locks,
                pose.orientation);
  });
}

}  // namespace

void set_periodic_box(World& world, const std::optional<PeriodicBox>& box) {
  const FloatGuard guard;
  if (box == periodic_box(world)) return;
  WorldState& state = world_state(world);
  if (box) {
    check::periodic(*box);
    check_contents_fit(state, *box);
  }
  change_box(state, box, team_of(world));
}

std::optional<PeriodicBox> periodic_box(const World& world) {
  const PeriodicSpace& space = world_state(world).bodies.space;
  return space.is_on() ? std::optional(space.box()) : std::nullopt;
}

std::optional<PeriodicStress> periodic_stress(const World& world) { return world_state(world).box.stress; }

Position periodic_offset(const World& world, const Position& from, const Position& to) {
  const FloatGuard guard;
  return world_state(world).bodies.space.shortest(check::finite("to", to) - check::finite("from", from));
}

Vec3 periodic_flow(const World& world, const Position& point) {
  const FloatGuard guard;
  return vector_cast<float>(world_state(world).bodies.space.flow_at(check::finite("point", point)));
}

}  // namespace scree
