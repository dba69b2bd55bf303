#include "gltf/joint_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>

#include "output/text.hpp"

namespace scree::tools::gltf {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// A bound that is left out is `none`. So is one of the huge numbers that exporters write for infinity, which may not
/// even fit a float.
float bound_of(const JsonValue& holder, std::string_view key, float none) {
  const auto value = holder.find(key);
  if (!value) return none;
  value->expect(JsonKind::Number);
  try {
    return std::abs(value->real()) < 1e15F ? value->real() : none;
  } catch (const Error&) {
    return none;
  }
}

double amount_of(const JsonValue& holder, std::string_view key) {
  const auto value = holder.find(key);
  return value ? value->not_negative() : 0;
}

JointLimits overlap(const JointLimits& a, const JointLimits& b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

class RuleReader {
 public:
  RuleReader(const Node& node, SceneBuilder& builder) : node_(node), builder_(builder) {}

  void read_limit(const JsonValue& limit) {
    builder_.warn_of_other_keys(node_, limit, {"linearAxes", "angularAxes", "min", "max", "stiffness", "damping"});
    const bool is_angular = limit.find("angularAxes").has_value();
    if (is_angular == limit.find("linearAxes").has_value()) limit.fail(R"(must have "linearAxes" or "angularAxes")");
    const std::string_view key = is_angular ? "angularAxes" : "linearAxes";
    std::set<std::size_t> axes;
    for (const JsonValue& axis : items_of(limit, key)) axes.insert(axis.whole(0, 2));
    if (axes.empty()) limit.at(key).fail("must name an axis");

    JointLimits range{bound_of(limit, "min", -infinity), bound_of(limit, "max", infinity)};
    if (range.low > range.high) limit.at("min").fail_expecting("at most max, which is " + number_text(range.high));
    // Over several axes, a limit is on a distance or on an angle's size, which cannot be negative.
    if (axes.size() > 1 && range.high < 0) limit.at("max").fail_expecting("zero or more over several axes");
    if (axes.size() > 1) range.low = std::max(range.low, 0.0F);

    if (axes.size() == 1 || range == locked) {
      for (const std::size_t axis : axes) confine((is_angular ? rules.angular : rules.linear)[axis], range, limit);
    } else if (!is_angular && axes.size() == 3) {
      confine(rules.distance, range, limit);
    } else {
      read_round_limit(limit, axes, is_angular, range);
    }
  }

  void read_drive(const JsonValue& drive, const DrivenMass& driven_mass) {
    builder_.warn_of_other_keys(
        node_, drive, {"type", "mode", "axis", "maxForce", "positionTarget", "velocityTarget", "stiffness", "damping"});
    const bool is_angular = drive.at("type").choice({"linear", "angular"}) == "angular";
    const std::size_t axis = drive.at("axis").whole(0, 2);
    const auto mode = drive.find("mode");
    const bool is_by_mass = mode && mode->choice({"force", "acceleration"}) == "acceleration";
    const double mass = is_by_mass ? driven_mass(is_angular, axis) : 1;
    const double stiffness = amount_of(drive, "stiffness") * mass;
    const double damping = amount_of(drive, "damping") * mass;
    const auto target = [&](std::string_view key) { return drive.find(key) ? drive.at(key).real() : 0.0F; };
    const float position = target("positionTarget");
    const float velocity = target("velocityTarget");
    const float most = bound_of(drive, "maxForce", infinity);
    if (most < 0) drive.at("maxForce").fail_expecting("zero or more");

    AxisRule& rule = (is_angular ? rules.angular : rules.linear)[axis];
    if (rule.range() == 0 || most == 0 || stiffness + damping == 0) return;
    // A motor can be capped and a spring cannot. A drive that is soon at its cap is most like a motor.
    if (stiffness == 0 && most <= damping * std::max(std::abs(velocity), 1.0F)) {
      rule.motor = {velocity, most};
      return builder_.warn(node_, "a drive holds its velocity with up to maxForce, and does not ease off near it");
    }
    if (most < infinity) builder_.warn(node_, "a drive that acts as a spring or a damper is not held to its maxForce");
    rule.stiffness += stiffness;
    rule.damping += damping;
    rule.pull += stiffness * position + damping * velocity;
    // A motor with no force to speak of keeps the bodies awake, however slowly they are driven.
    if (stiffness == 0 && velocity != 0 && rule.motor.max_force == 0)
      rule.motor = {velocity, static_cast<float>(1e-9 * damping * std::abs(velocity))};
  }

  JointRules rules;

 private:
  void confine(AxisRule& rule, const JointLimits& range, const JsonValue& limit) {
    const bool is_soft = bound_of(limit, "stiffness", infinity) < infinity;
    if (is_soft && range.low == range.high) {
      rule.stiffness += amount_of(limit, "stiffness");
      rule.damping += amount_of(limit, "damping");
      rule.pull += amount_of(limit, "stiffness") * range.low;
    } else if (binds(limit)) {
      rule.limits = overlap(rule.limits, range);
      if (rule.range() < 0) limit.fail("leaves no room within the joint's other limits");
    }
  }

  /// For a limit that becomes a hard one or none.
  bool binds(const JsonValue& limit) {
    if (bound_of(limit, "stiffness", infinity) == infinity) return true;
    if (amount_of(limit, "stiffness") == 0) {
      if (amount_of(limit, "damping") > 0) builder_.warn(node_, "a limit with damping and no stiffness is left out");
      return false;
    }
    builder_.warn(node_, "a soft limit with room between min and max acts as a hard one");
    return true;
  }

  /// A cylinder, a cone, or a bound on the whole rotation.
  void read_round_limit(const JsonValue& limit, const std::set<std::size_t>& axes, bool is_angular,
                        const JointLimits& range) {
    if (!binds(limit)) return;
    if (range.low > 0) builder_.warn(node_, "the min of a limit over several axes is left out");
    if (range.high >= (is_angular ? std::numbers::pi_v<float> : infinity)) return;
    if (is_angular && axes.size() == 2 && !rules.cone) {
      rules.cone = {3 - *axes.begin() - *axes.rbegin(), range.high};
      return;
    }
    for (const std::size_t axis : axes)
      box_in((is_angular ? rules.angular : rules.linear)[axis], range.high, node_, builder_);
  }

  const Node& node_;
  SceneBuilder& builder_;
};

}  // namespace

GenericAxis AxisRule::measured(double sign, double start) const {
  const auto measure = [&](double position) { return static_cast<float>(sign * position - start); };
  const auto [low, high] = std::minmax({measure(limits.low), measure(limits.high)});
  GenericAxis axis{.limits = {low, high}};
  if (range() == 0) return axis;
  axis.motor = {static_cast<float>(sign * motor.velocity), motor.max_force};
  // A constant force is modelled as a very weak spring, whose target is thirty years away at the drive's speed.
  const double spring = pull == 0 ? stiffness : std::max(stiffness, 1e-9 * damping);
  axis.spring = {.stiffness = static_cast<float>(spring), .damping = static_cast<float>(damping)};
  if (spring > 0) axis.spring.target = measure(pull / spring);
  return axis;
}

bool JointRules::is_pinned() const {
  return std::ranges::all_of(linear, [](const AxisRule& rule) { return rule.limits == locked; });
}

void box_in(AxisRule& rule, float radius, const Node& node, SceneBuilder& builder) {
  rule.limits = overlap(rule.limits, {-radius, radius});
  if (rule.range() < 0) throw Error(node.label() + ": the limits of its joint leave no room between them");
  builder.warn(node, "a round limit over several axes acts on each of them alone, and so is square");
}

JointRules read_limits(const JsonValue& description, const Node& node, SceneBuilder& builder) {
  builder.warn_of_other_keys(node, description, {"limits", "drives"});
  for (const std::string_view key : {"limits", "drives"}) {
    constexpr std::size_t most = 64;  // they are read anew for each joint that shares them
    const auto list = description.find(key);
    if (list && list->size() > most) list->fail("a joint may have at most " + number_text(most));
  }
  RuleReader reader(node, builder);
  for (const JsonValue& limit : items_of(description, "limits")) reader.read_limit(limit);
  return reader.rules;
}

JointRules with_drives(const JointRules& limits, const JsonValue& description, const DrivenMass& driven_mass,
                       const Node& node, SceneBuilder& builder) {
  RuleReader reader(node, builder);
  reader.rules = limits;
  for (const JsonValue& drive : items_of(description, "drives")) reader.read_drive(drive, driven_mass);
  return reader.rules;
}

}  // namespace scree::tools::gltf
