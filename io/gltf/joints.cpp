#include "gltf/joints.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gltf/driven_mass.hpp"
#include "gltf/format.hpp"
#include "gltf/joint_rules.hpp"
#include "gltf/motion.hpp"

namespace scree::tools::gltf {
namespace {

constexpr double pi = std::numbers::pi;
/// rad: frames that went through floats may be this far apart and still be meant as one.
constexpr double aligned = 1e-4;
constexpr GenericAxis free_axis{.limits = {}};

double moment_about(const BodyDefinition& body, const Position& axis) {
  const Vec3 local = rotate(inverse(body.orientation), vector_cast<float>(axis));
  return dot(local, *body.inertia * local);
}

/// Scree measures a twist about one axis, which can make whole turns, and a swing of that axis, which cannot.
std::size_t twist_axis_of(const JointRules& rules) {
  if (rules.cone) return rules.cone->axis;
  const auto& turns = rules.angular;
  for (std::size_t i = 0; i < 3; ++i) {
    const AxisRule& y = turns[(i + 1) % 3];
    const AxisRule& z = turns[(i + 2) % 3];
    const bool others_swing = std::min(y.range(), z.range()) > 0 && std::max(y.range(), z.range()) <= pi * 1.001;
    if (turns[i].range() == 0 && others_swing) return i;
    if (turns[i].limits != JointLimits{} && y.is_idle() && z.is_idle()) return i;
  }
  const auto freedom = [](const AxisRule& rule) { return std::pair(rule.range(), rule.is_driven()); };
  return static_cast<std::size_t>(std::ranges::max_element(turns, {}, freedom) - turns.begin());
}

bool is_driven(const GenericAxis& axis) {
  return axis.motor.max_force > 0 || axis.spring.stiffness > 0 || axis.spring.damping > 0;
}
bool is_idle(const GenericAxis& axis) { return axis.limits == JointLimits{} && !is_driven(axis); }
bool is_locked(const GenericAxis& axis) { return axis.limits == locked; }

/// The simpler kinds are solved faster, and a chain of balls more stiffly.
JointKind simplest(const GenericJoint& joint) {
  const auto& [twist, y, z] = joint.angular;
  if (!std::ranges::all_of(joint.linear, is_locked)) return joint;
  if (is_locked(y) && is_locked(z)) {
    if (is_locked(twist)) return FixedJoint{};
    return HingeJoint{joint.axis, twist.limits, twist.motor, twist.spring};
  }
  if (is_idle(y) && is_idle(z) && !is_driven(twist)) return BallJoint{.axis = joint.axis, .twist = twist.limits};
  return joint;
}

GenericJoint free_joint_in(const Rotation& frame) {
  return {vector_cast<float>(rotate(frame, unit_axes[0])),
          vector_cast<float>(rotate(frame, unit_axes[1])),
          {free_axis, free_axis, free_axis},
          {free_axis, free_axis, free_axis}};
}

/// Scree's angles are zero as the bodies stand, and glTF's where the two frames agree. So each limit and target is
/// moved by the angle that the joint starts with.
class JointMaker {
 public:
  JointMaker(const End& first, const End& second, const JointRules& rules, bool collides, SceneBuilder& builder)
      : first_(first),
        second_(second),
        rules_(rules),
        collides_(collides),
        builder_(builder),
        x_(twist_axis_of(rules)) {
    Rotation other = second.node.pose.orientation;
    frame_ = first.node.pose.orientation;
    for (std::size_t i = 0; i < x_; ++i) {
      constexpr Rotation x_to_y{0.5, 0.5, 0.5, 0.5};
      frame_ = frame_ * x_to_y;
      other = other * x_to_y;
    }
    measure_start(inverse(frame_) * other);
  }

  void add() {
    if (rules_.cone && !rules_.is_pinned()) {
      for (const std::size_t i : {1U, 2U})
        box_in(rules_.angular[(x_ + i) % 3], rules_.cone->angle, first_.node, builder_);
      rules_.cone.reset();
    }
    // With x along the second frame's, a swing that is locked stays the same whatever the twist.
    GenericJoint joint = free_joint_in(frame_ * swing_);
    GenericJoint offsets = free_joint_in(frame_);
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t axis = (x_ + i) % 3;
      const double sign = components(first_.node.signs)[axis];
      offsets.linear[i] = rules_.linear[axis].measured(sign, 0);
      joint.angular[i] = rules_.angular[axis].measured(sign * first_.node.handedness(), start_[i]);
    }
    if (is_swung()) warn_if_skewed(joint);
    if (!is_swung() || rules_.is_pinned())
      joint.linear = offsets.linear;
    else
      add_unless_idle(offsets);
    if (rules_.cone) add_cone(joint);
    add_unless_idle(joint);

    if (rules_.distance.is_idle() && added_ > 0) return;
    const GenericAxis distance = rules_.distance.measured(1, 0);
    add(DistanceJoint{distance.limits, distance.motor, distance.spring});
  }

 private:
  [[nodiscard]] bool is_swung() const { return swing_ != Rotation{}; }

  /// Decomposes the second frame, relative to the first, into a twist about x and then a swing.
  void measure_start(const Rotation& turn) {
    const bool has_twist = std::hypot(turn.x, turn.w) > 1e-9;
    const Rotation twist = has_twist ? normalized(Rotation{turn.x, 0, 0, turn.w}) : Rotation{};
    double angle = std::remainder(2 * std::atan2(twist.x, twist.w), 2 * pi);
    const JointLimits range =
        rules_.angular[x_].measured(components(first_.node.signs)[x_] * first_.node.handedness(), 0).limits;
    if (const double middle = (double{range.low} + range.high) / 2;
        std::isfinite(middle) && (angle < range.low || angle > range.high))
      angle = middle + std::remainder(angle - middle, 2 * pi);
    if (std::abs(angle) > aligned) start_[0] = angle;

    const Rotation swing = turn * inverse(twist);
    const double sine = std::hypot(swing.y, swing.z);
    const double tilt = 2 * std::atan2(sine, swing.w);
    if (tilt <= aligned) return;
    swing_ = swing;
    start_[1] = tilt * swing.y / sine;
    start_[2] = tilt * swing.z / sine;
  }

  /// Swings do not add up as numbers do, which matters unless the swing is locked or nothing depends on it.
  void warn_if_skewed(const GenericJoint& joint) {
    const auto is_held = [](const GenericAxis& axis) { return axis.limits.low == axis.limits.high; };
    if (std::ranges::all_of(joint.angular, is_idle) || (is_held(joint.angular[1]) && is_held(joint.angular[2]))) return;
    builder_.warn(first_.node, "its joint starts bent, so its angular limits and drives are only near the file's");
  }

  void add_cone(GenericJoint& joint) {
    if (!is_swung()) {
      add(BallJoint{joint.axis, rules_.cone->angle, joint.angular[0].limits});
      joint.linear.fill(free_axis);
      joint.angular[0].limits = {};
      return;
    }
    // A ball joint's cone is about the axis as it starts. A rope between points on the two axes makes the true one.
    const End& end = second_.is_dynamic() ? second_ : first_;
    const Position across = rotate(frame_, unit_axes[1]);
    const double gyration = std::sqrt(moment_about(end.assembly->whole, across) / *end.assembly->whole.mass);
    const double arm = gyration + length(centre_in_world(end.assembly->whole) - end.node.pose.position);
    const auto chord = static_cast<float>(2 * arm * std::sin(rules_.cone->angle / 2.0));
    add(DistanceJoint{.limits = JointLimits{0, chord}}, rotate(frame_, unit_axes[0]) * arm,
        rotate(frame_ * swing_, unit_axes[0]) * arm);
  }

  void add_unless_idle(const GenericJoint& joint) {
    if (!std::ranges::all_of(joint.linear, is_idle) || !std::ranges::all_of(joint.angular, is_idle))
      add(simplest(joint));
  }

  void add(const JointKind& kind, const Position& first_offset = {}, const Position& second_offset = {}) {
    builder_.add_joint(first_.node, {.first = first_.body(),
                                     .second = second_.body(),
                                     .anchor = first_.node.pose.position + first_offset,
                                     .second_anchor = second_.node.pose.position + second_offset,
                                     .kind = kind,
                                     .collide_connected = collides_});
    ++added_;
  }

  End first_;
  End second_;
  JointRules rules_;
  bool collides_;
  SceneBuilder& builder_;
  std::size_t x_;   ///< which of the file's axes is the twist's
  Rotation frame_;  ///< the first node's, with its axes renamed so that that one is x
  Rotation swing_;
  std::array<double, 3> start_{};
  std::size_t added_ = 0;
};

/// A frame that nothing moves is fixed in the static collider above it, if there is one, so that the two need not
/// collide.
End end_at(const Node& node, const Assemblies& assemblies) {
  const Node* holder = node.motion_node != nullptr ? node.motion_node : node.fixture;
  const auto found = holder != nullptr ? assemblies.find(holder->index()) : assemblies.end();
  return {node, found != assemblies.end() ? &found->second : nullptr};
}

/// The joint itself sees to the first two.
void keep_pieces_apart(const End& first, const End& second, SceneBuilder& builder) {
  if (first.assembly == nullptr || second.assembly == nullptr) return;
  const auto is_solid = [&](std::size_t body) { return !builder.scene().bodies[body].sensor; };
  for (const std::size_t a : first.assembly->bodies) {
    for (const std::size_t b : second.assembly->bodies) {
      const bool is_jointed = scene_body(a) == first.body() && scene_body(b) == second.body();
      if (!is_jointed && is_solid(a) && is_solid(b)) builder.disable_pair(a, b);
    }
  }
}

const char* why_left_out(const End& first, const End& second) {
  if (second.node.motion_node != nullptr && second.assembly == nullptr)
    return "its joint is left out, as the body at the other end is not in the scene";
  if (!first.is_dynamic() && !second.is_dynamic()) return "its joint is left out, as neither end is on a dynamic body";
  return first.assembly == second.assembly ? "its joint is left out, as both ends are on one body" : nullptr;
}

}  // namespace

void add_joints(const JsonValue& root, const Nodes& nodes, const Assemblies& assemblies, SceneBuilder& builder) {
  const List descriptions(root, {"extensions", physics_extension, "physicsJoints"});
  std::vector<FileJoint> joints;
  for (const Node& node : nodes.all()) {
    const auto joint = node.physics("joint");
    if (!joint || !node.is_present) continue;
    builder.warn_of_other_keys(node, *joint, {"connectedNode", "joint", "enableCollision"});
    const JsonValue description = descriptions.at(joint->at("joint"));
    const End first = end_at(node, assemblies);
    const End second = end_at(nodes.at(joint->at("connectedNode")), assemblies);
    if (const char* cause = why_left_out(first, second)) {
      builder.warn(node, cause);
      continue;
    }
    joints.push_back({first, second, read_limits(description, node, builder)});
  }

  // A drive's mass depends on the limits of the joints around it, so they are all read first.
  const DrivenMasses masses(joints);
  for (const FileJoint& joint : joints) {
    const Node& node = joint.first.node;
    const JsonValue json = *node.physics("joint");
    const DrivenMass driven_mass = [&](bool is_angular, std::size_t axis) {
      return masses.of(joint, is_angular, axis);
    };
    const JointRules rules = with_drives(joint.rules, descriptions.at(json.at("joint")), driven_mass, node, builder);
    const auto flag = json.find("enableCollision");
    const bool collides = flag && flag->boolean();
    JointMaker(joint.first, joint.second, rules, collides, builder).add();
    if (!collides) keep_pieces_apart(joint.first, joint.second, builder);
  }
}

}  // namespace scree::tools::gltf
