// An arm with a servo in each joint picks up a block, and holds it up on the other side.
#include <array>
#include <cmath>
#include <cstdio>
#include <scree/scree.hpp>

namespace {

constexpr double shoulder_height = 0.2;
constexpr double link_length = 0.4;
constexpr double hand_length = 0.13;  ///< from the wrist to the point between the fingertips

class Arm {
 public:
  /// With all angles at zero it reaches along +x, and its hand points down.
  explicit Arm(scree::World& world) : world_(world) {
    const auto hinge = [](const scree::Vec3& axis, float torque) {
      return scree::HingeJoint{.axis = axis, .servo = {.max_force = torque, .max_speed = 1.5F}};
    };
    const scree::Vec3 bar{0.17F, 0.02F, 0.02F};
    const Link turret =
        add_link({}, {0, shoulder_height, 0}, {0, -0.08, 0}, {0.04F, 0.1F, 0.04F}, hinge({0, 1, 0}, 40));
    const Link upper = add_link(turret, {}, {link_length / 2, 0, 0}, bar, hinge({0, 0, 1}, 60));
    const Link fore = add_link(upper, {link_length, 0, 0}, {link_length / 2, 0, 0}, bar, hinge({0, 0, 1}, 30));
    const Link palm = add_link(fore, {link_length, 0, 0}, {0, -0.05, 0}, {0.03F, 0.02F, 0.07F}, hinge({0, 0, 1}, 10));

    const scree::Vec3 finger{0.02F, 0.04F, 0.01F};
    const scree::SliderJoint grip{.axis = {0, 0, -1}, .servo = {.max_force = 40, .max_speed = 0.1F}};
    const Link left = add_link(palm, {0, -0.11, 0.06}, {}, finger, grip);
    const Link right = add_link(palm, {0, -0.11, -0.06}, {}, finger, scree::SliderJoint{.axis = {0, 0, 1}});
    set_joint_coupling(world, right.joint, scree::JointCoupling{.leader = left.joint, .ratio = 1});
    servos_ = {turret.joint, upper.joint, fore.joint, palm.joint, left.joint};
  }

  /// Takes the fingertips to a point, with the elbow up and the hand pointing down.
  void reach(const scree::Position& point, bool closed) const {
    const double out = std::hypot(point.x, point.z);
    const double up = point.y + hand_length - shoulder_height;
    const auto rise = static_cast<float>(std::atan2(up, out));
    const auto bend = static_cast<float>(std::acos(std::hypot(out, up) / (2 * link_length)));
    const auto heading = static_cast<float>(std::atan2(-point.z, point.x));
    // The fingers aim past the block, and so squeeze it with the whole of their force.
    const std::array targets{heading, rise + bend, -2 * bend, bend - rise, closed ? 0.05F : 0};
    set_joint_targets(world_, servos_, targets);
  }

 private:
  struct Link {
    scree::BodyId body;
    scree::JointId joint;
    scree::Position pivot;   ///< in the world
    scree::Position centre;  ///< from the pivot
  };

  /// `offset` is from the parent's pivot to the link's own.
  Link add_link(const Link& parent, const scree::Position& offset, const scree::Position& centre,
                const scree::Vec3& half_extents, const scree::JointKind& kind) {
    const scree::Position pivot = parent.pivot + offset;
    const auto body = world_.add_body(
        {.shape = world_.add_shape(scree::Box{half_extents}), .position = pivot + centre, .density = 2700.0F});
    const std::array frames{scree::JointFrame{offset - parent.centre}, scree::JointFrame{-centre}};
    const auto joint = add_joint(world_, {.first = parent.body, .second = body, .kind = kind, .frames = frames});
    return {body, joint, pivot, centre};
  }

  scree::World& world_;
  std::array<scree::JointId, 5> servos_;
};

}  // namespace

int main() {
  scree::World world;
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  const scree::Position start{0.5, 0.03, 0};
  const scree::Position goal{0, 0.3, 0.6};
  const auto block = world.add_body(
      {.shape = world.add_shape(scree::Box{.half_extents = {0.03F, 0.03F, 0.03F}}), .position = start, .mass = 0.5F});
  const Arm arm(world);

  const auto move = [&](const scree::Position& point, bool closed) {
    arm.reach(point, closed);
    for (int step = 0; step < 90; ++step) world.step(1.0F / 60);
  };
  const scree::Position above = start + scree::Position{0, 0.15, 0};
  move(above, false);
  move(start, false);
  move(start, true);
  move(above, true);
  move(goal, true);
  const double miss = length(world.position(block) - goal);
  std::printf("The block is held %.2f mm from its goal.\n", 1000 * miss);
  return miss < 0.002 ? 0 : 1;
}
