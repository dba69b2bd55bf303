// A car with sprung wheels drives round a bend. Servos steer its front wheels, and motors turn its rear ones.
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <scree/scree.hpp>

namespace {

constexpr float wheelbase = 2.6F;
constexpr float track = 1.6F;
constexpr float wheel_radius = 0.35F;

/// It faces along +z, and its left is +x.
class Car {
 public:
  explicit Car(scree::World& world)
      : world_(world),
        chassis_(world.add_body({.shape = world.add_shape(scree::Box{.half_extents = {0.7F, 0.2F, 1.9F}}),
                                 .position = {0, 0.6, 0},
                                 .mass = 1200.0F})) {
    const auto tyre = world.add_shape(scree::Cylinder{.radius = wheel_radius, .half_height = 0.1F});
    for (std::size_t side = 0; side < 2; ++side) {
      const double x = side == 0 ? track / 2 : -track / 2;
      front_[side] = add_wheel(tyre, {x, wheel_radius, wheelbase / 2}, {-0.7F, 0.7F});
      rear_[side] = add_wheel(tyre, {x, wheel_radius, -wheelbase / 2}, {0, 0});
    }
  }

  /// `curvature` is that of the rear axle's path, and positive to the left.
  void drive(float speed, float curvature) const {
    for (std::size_t side = 0; side < 2; ++side) {
      // The inner wheels follow a tighter circle, so they are steered further and turn more slowly.
      const float path = 1 - curvature * (side == 0 ? track / 2 : -track / 2);
      const scree::JointServo steering{
          .target = std::atan(wheelbase * curvature / path), .max_force = 3000, .max_speed = 1.5F};
      set_joint_servo(world_, front_[side], steering, scree::JointAxis::AboutY);
      set_joint_motor(world_, rear_[side], {speed * path / wheel_radius, 600}, scree::JointAxis::AboutX);
    }
  }

  [[nodiscard]] scree::BodyId chassis() const { return chassis_; }

 private:
  scree::JointId add_wheel(scree::ShapeId tyre, const scree::Position& hub, const scree::JointLimits& lock) {
    const auto wheel = world_.add_body({.shape = tyre,
                                        .position = hub,
                                        .orientation = scree::axis_angle({0, 0, 1}, std::numbers::pi_v<float> / 2),
                                        .mass = 25.0F,
                                        .material = {.friction = 1.5F}});
    scree::GenericJoint strut;
    strut.linear[1] = {.limits = {-0.1F, 0.2F}, .spring = {.stiffness = 35'000, .damping = 3500}};
    strut.angular[0].limits = {};
    strut.angular[1].limits = lock;
    return add_joint(world_, {.first = chassis_, .second = wheel, .anchor = hub, .kind = strut});
  }

  scree::World& world_;
  scree::BodyId chassis_;
  std::array<scree::JointId, 2> front_;
  std::array<scree::JointId, 2> rear_;
};

}  // namespace

int main() {
  scree::World world;
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  const Car car(world);
  constexpr float speed = 6;
  constexpr float radius = 12;
  for (int step = 0; step < 360; ++step) {
    car.drive(speed, step < 120 ? 0 : 1 / radius);
    world.step(1.0F / 60);
  }
  const float yaw_rate = world.angular_velocity(car.chassis()).y;
  std::printf("The car turns at %.3f rad/s. Rolling without slip gives %.3f.\n", yaw_rate, speed / radius);
  return std::abs(yaw_rate * radius / speed - 1) < 0.03F ? 0 : 1;
}
