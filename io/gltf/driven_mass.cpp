#include "gltf/driven_mass.hpp"

#include <algorithm>

#include "gltf/format.hpp"
#include "gltf/motion.hpp"

namespace scree::tools::gltf {
namespace {

/// A force and a torque, or a velocity and a spin, at a body's centre of mass.
struct Spatial {
  Position linear;
  Position angular;
};

double power(const Spatial& a, const Spatial& b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }

/// One row of a Jacobian: the speed of an axis is the sum of its powers with two bodies' velocities.
struct Row {
  std::array<std::size_t, 2> bodies{};
  std::array<Spatial, 2> parts{};

  [[nodiscard]] double speed(std::span<const Spatial> velocities) const {
    return power(parts[0], velocities[bodies[0]]) + power(parts[1], velocities[bodies[1]]);
  }
};

/// Some bodies, and the axes that are locked among them.
class Mechanism {
 public:
  void add_locks_of(const FileJoint& joint) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (joint.rules.linear[axis].range() == 0) add_lock(row_of(joint, false, axis));
      if (joint.rules.angular[axis].range() == 0) add_lock(row_of(joint, true, axis));
    }
    const Position rod = joint.second.node.pose.position - joint.first.node.pose.position;
    if (joint.rules.distance.range() == 0 && length(rod) > 0) add_lock(row_along(joint, rod / length(rod), {}));
  }

  Row row_of(const FileJoint& joint, bool is_angular, std::size_t axis) {
    const Position along = rotate(joint.first.node.pose.orientation, unit_axes[axis]);
    return is_angular ? row_along(joint, {}, along) : row_along(joint, along, {});
  }

  /// Of a row by itself: its speed after a unit impulse.
  [[nodiscard]] double free_mobility(const Row& row) const {
    return power(row.parts[0], response(row, 0)) + power(row.parts[1], response(row, 1));
  }

  /// The same once the locks have pushed back. Their impulses λ solve J M⁻¹ Jᵀ λ = -J v, here by conjugate gradients
  /// with the diagonal as preconditioner. The locks may be redundant, and stopping early only gives too small a mass.
  [[nodiscard]] double mobility(const Row& driven) const {
    std::vector<Spatial> velocities(bodies_.size());
    push(velocities, driven, 1);
    std::vector<double> direction(locks_.size());
    std::vector<double> scaled(locks_.size());
    double mobility = free_mobility(driven);
    double last_error = 1;
    for (std::size_t iteration = 0; iteration < 8 * locks_.size() && iteration < most_iterations; ++iteration) {
      double error = 0;
      for (std::size_t i = 0; i < locks_.size(); ++i) {
        const double speed = locks_[i].speed(velocities);
        scaled[i] = -speed / diagonal_[i];
        error -= speed * scaled[i];
      }
      // Any tighter, and the rounding in a file's axes would jam a closed loop of hinges.
      if (!(error > 1e-10 * mobility) || !(mobility > 0)) break;
      std::vector<Spatial> change(bodies_.size());
      for (std::size_t i = 0; i < locks_.size(); ++i) {
        direction[i] = scaled[i] + direction[i] * error / last_error;
        push(change, locks_[i], direction[i]);
      }
      double curvature = 0;
      for (std::size_t i = 0; i < locks_.size(); ++i) curvature += direction[i] * locks_[i].speed(change);
      const double step = error / curvature;
      for (std::size_t body = 0; body < bodies_.size(); ++body) {
        velocities[body].linear += change[body].linear * step;
        velocities[body].angular += change[body].angular * step;
      }
      mobility -= step * error;
      last_error = error;
    }
    return mobility;
  }

 private:
  static constexpr std::size_t most_iterations = 500;

  struct Body {
    const Assembly* assembly = nullptr;
    double inverse_mass = 0;
    Axes inverse_inertia{};  ///< in world axes
  };

  void add_lock(const Row& row) {
    if (!(free_mobility(row) > 0)) return;
    locks_.push_back(row);
    diagonal_.push_back(free_mobility(row));
  }

  Row row_along(const FileJoint& joint, const Position& force, const Position& torque) {
    Row row;
    for (const std::size_t side : {0U, 1U}) {
      const End& end = side == 0 ? joint.first : joint.second;
      if (!end.is_dynamic()) continue;
      const double sign = side == 0 ? -1 : 1;
      const Position arm = joint.second.node.pose.position - centre_in_world(end.assembly->whole);
      row.bodies[side] = index_of(*end.assembly);
      row.parts[side] = {force * sign, (torque + cross(arm, force)) * sign};
    }
    return row;
  }

  std::size_t index_of(const Assembly& assembly) {
    const std::size_t index = std::ranges::find(bodies_, &assembly, &Body::assembly) - bodies_.begin();
    if (index < bodies_.size()) return index;
    const BodyDefinition& body = assembly.whole;
    const auto column = [&](std::size_t axis) {
      const Vec3 local = rotate(inverse(body.orientation), vector_cast<float>(unit_axes[axis]));
      return vector_cast<double>(rotate(body.orientation, *body.inertia * local));
    };
    const auto [x, y, z] = Axes{column(0), column(1), column(2)};
    const double determinant = dot(x, cross(y, z));
    bodies_.push_back({&assembly,
                       1.0 / *body.mass,
                       {cross(y, z) / determinant, cross(z, x) / determinant, cross(x, y) / determinant}});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (components(body.locks.linear)[axis]) add_lock({{index}, {Spatial{unit_axes[axis], {}}}});
      if (components(body.locks.angular)[axis]) add_lock({{index}, {Spatial{{}, unit_axes[axis]}}});
    }
    return index;
  }

  [[nodiscard]] Spatial response(const Row& row, std::size_t side) const {
    const Body& body = bodies_[row.bodies[side]];
    return {row.parts[side].linear * body.inverse_mass,
            Transform{body.inverse_inertia}.direction(row.parts[side].angular)};
  }

  void push(std::span<Spatial> velocities, const Row& row, double impulse) const {
    for (const std::size_t side : {0U, 1U}) {
      const Spatial change = response(row, side);
      velocities[row.bodies[side]].linear += change.linear * impulse;
      velocities[row.bodies[side]].angular += change.angular * impulse;
    }
  }

  std::vector<Body> bodies_{Body{}};  ///< the first is whatever does not move
  std::vector<Row> locks_;
  std::vector<double> diagonal_;
};

}  // namespace

DrivenMasses::DrivenMasses(std::span<const FileJoint> joints) {
  for (const FileJoint& joint : joints) {
    for (const End* end : {&joint.first, &joint.second}) {
      if (end->is_dynamic()) joints_of_[end->assembly].push_back(&joint);
    }
  }
}

/// The joint itself, and then the nearest first.
std::vector<const FileJoint*> DrivenMasses::joints_around(const FileJoint& joint) const {
  std::vector<const FileJoint*> found{&joint};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const End* end : {&found[next]->first, &found[next]->second}) {
      if (!end->is_dynamic()) continue;
      for (const FileJoint* other : joints_of_.at(end->assembly)) {
        if (found.size() == most_joints_of_a_drive) return found;
        if (std::ranges::find(found, other) == found.end()) found.push_back(other);
      }
    }
  }
  return found;
}

double DrivenMasses::of(const FileJoint& joint, bool is_angular, std::size_t axis) const {
  Mechanism mechanism;
  for (const FileJoint* each : joints_around(joint)) mechanism.add_locks_of(*each);
  const Row driven = mechanism.row_of(joint, is_angular, axis);
  const double alone = mechanism.free_mobility(driven);
  const double mobility = mechanism.mobility(driven);
  // An axis that cannot move at the start, as at a dead centre, has no finite mass. Its own two bodies' stands in.
  return 1 / (mobility > 1e-9 * alone ? mobility : alone);
}

}  // namespace scree::tools::gltf
