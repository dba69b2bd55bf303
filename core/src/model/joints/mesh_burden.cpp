#include "model/joints/mesh_burden.hpp"

#include <span>

#include "base/math/algebra.hpp"
#include "model/bodies/body_values.hpp"

namespace scree {
namespace {

/// A branch or a train that is longer than this counts as a part of the mesh.
constexpr std::size_t longest_branch = 32;

class BurdenMeter {
 public:
  BurdenMeter(const JointStore& store, const Bodies& bodies, const Vec3& gravity)
      : store_(store), bodies_(bodies), gravity_(gravity) {}

  [[nodiscard]] std::optional<ServoBurden> of_axis(std::uint32_t index, std::size_t drive) const {
    const std::optional<ServoBurden> first = of_side(index, drive, 0);
    const std::optional<ServoBurden> second = of_side(index, drive, 1);
    if (!first) return second;
    if (!second) return ServoBurden{first->inertia, -first->force};
    const double both = first->inertia + second->inertia;
    if (both == 0) return {};
    return ServoBurden{first->inertia * second->inertia / both,
                       (second->force * first->inertia - first->force * second->inertia) / both};
  }

 private:
  /// For a unit speed of one side along the axis, with the other still.
  [[nodiscard]] std::optional<ServoBurden> of_side(std::uint32_t index, std::size_t drive, std::size_t side) const {
    const Joint& joint = store_.joints[index];
    std::array<Slot, longest_branch> branch{joint.bodies[side]};
    const std::size_t count = list_branch(index, joint.bodies[1 - side], branch);
    if (count == 0) return {};

    const Placement carrier(bodies_, joint.bodies[0]);
    const Position anchor = Placement(bodies_, joint.bodies[1]).to_world(joint.anchors[1]);
    Vec3 axis;
    component(axis, drive % 3) = 1;
    axis = rotate(carrier.orientation * joint.frames[0], axis);
    if (const Vec3 gap = vector_cast<float>(bodies_.space.shortest(anchor - carrier.to_world(joint.anchors[0])));
        joint.type == JointType::Distance && length(gap) > 0)
      axis = normalized(gap);
    const Vec3 spin = drive >= twist_drive ? axis : Vec3{};

    ServoBurden burden;
    for (const Slot slot : std::span(branch).first(count)) {
      const BodyIndex body = bodies_.slots[slot].index;
      const Pose& pose = bodies_.poses[body];
      const Inertia& inertia = bodies_.inertias[body];
      const float mass = bodies_.slots[slot].mass;
      const Vec3 arm =
          vector_cast<float>(bodies_.space.shortest(pose.origin - anchor)) + rotate(pose.orientation, pose.centre);
      const Vec3 velocity = drive >= twist_drive ? cross(spin, arm) : axis;
      const Vec3 principal = unrotate(pose.orientation * inertia.axes, spin);
      burden.inertia +=
          mass * length_squared(velocity) + dot(principal, scale(principal, inverse_or_zero(inertia.inverse_moments)));
      burden.force += dot(velocity, gravity_ * (mass * inertia.gravity_scale) + bodies_.loads[body].force) +
                      dot(spin, bodies_.loads[body].torque);
    }
    return burden;
  }

  /// Fills in the bodies that hang with the first, and returns their number, or 0 if they are not free to move. A
  /// distance joint holds nothing rigid, so it is not followed.
  std::size_t list_branch(std::uint32_t cut, Slot other_side, std::span<Slot> branch) const {
    const auto is_held = [&](Slot slot) {
      return slot == none || slot == other_side || bodies_.traits[bodies_.slots[slot].index].has(Traits::Fixed);
    };
    std::size_t count = 1;
    bool is_free = !is_held(branch[0]);
    for (std::size_t i = 0; is_free && i < count; ++i) {
      store_.graph().for_each(branch[i], [&](BodyGraph::Edge edge, Slot next) {
        if (!is_free || edge == cut || store_.joints[edge].type == JointType::Distance ||
            std::ranges::count(branch.first(count), next) != 0)
          return;
        is_free = !is_held(next) && count < branch.size();
        if (is_free) branch[count++] = next;
      });
    }
    return is_free ? count : 0;
  }

  const JointStore& store_;
  const Bodies& bodies_;
  Vec3 gravity_;
};

}  // namespace

std::optional<ServoBurden> estimate_burden(const JointStore& store, const Bodies& bodies, std::uint32_t joint,
                                           std::size_t drive, const Vec3& gravity) {
  const BurdenMeter meter(store, bodies, gravity);
  if (!store.joints[joint].coupled) return meter.of_axis(joint, drive);

  struct Wheel {
    std::uint32_t joint = none;
    std::size_t drive = 0;
    double speed = 1;
    std::uint32_t driven_by = none;
  };
  std::array<Wheel, longest_branch> train{Wheel{joint, drive}};
  ServoBurden total;
  for (std::size_t i = 0, count = 1; i < count; ++i) {
    const Wheel& wheel = train[i];
    const std::optional<ServoBurden> own = meter.of_axis(wheel.joint, wheel.drive);
    if (!own && i == 0) return {};
    total.inertia += own.value_or(ServoBurden{}).inertia * wheel.speed * wheel.speed;
    total.force += own.value_or(ServoBurden{}).force * wheel.speed;
    store.for_each_coupled(wheel.joint, [&](std::uint32_t other) {
      const bool leads = other == store.leader_of(wheel.joint);
      const Coupling& gear = store.controls[leads ? wheel.joint : other].coupling;
      if (other == wheel.driven_by || count == train.size() || (leads ? gear.drive : gear.leader_drive) != wheel.drive)
        return;
      train[count++] = {other, leads ? gear.leader_drive : gear.drive,
                        leads ? wheel.speed / gear.ratio : wheel.speed * gear.ratio, wheel.joint};
    });
  }
  return total;
}

}  // namespace scree
