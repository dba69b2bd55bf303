#include "collision/continuous/impact_solver.hpp"

#include <algorithm>
#include <utility>

#include "collision/geometry/near_parts.hpp"
#include "dynamics/contacts/response.hpp"
#include "dynamics/integration/tumbling.hpp"
#include "model/bodies/pair_size.hpp"
#include "model/bodies/world_inertia.hpp"

namespace scree {
namespace {

using namespace geometry;

/// How long gravity acts between `time` and the step's final velocity. Euler's methods shift that by half a substep.
float acceleration_time(double time, const StepParameters& step) {
  return static_cast<float>(step.dt - time) - step.substep * (0.5F - step.late_share);
}

/// One of the two bodies, at the time of impact.
struct ImpactBody {
  Position centre;
  Quat orientation;
  Vec3 velocity;
  Vec3 spin;
  Vec3 inverse_mass;  ///< along each axis
  WorldInertia inertia{};
  std::optional<Inertia> tumbling;

  ImpactBody(const Bodies& bodies, const FastBody& fast_body, double time, const StepParameters& step)
      : centre(fast_body.path.centre_at(time)),
        orientation(fast_body.path.orientation_at(time)),
        velocity(fast_body.velocity - fast_body.acceleration * acceleration_time(time, step)),
        spin(fast_body.spin) {
    const BodyIndex index = fast_body.path.index;
    if (bodies.traits[index].has(Traits::Fixed)) return;
    inverse_mass = bodies.traits[index].linear_freedom() * bodies.velocities[index].inverse_mass;
    inertia = world_inertia(bodies, index);
    if (bodies.traits[index].any_angular_lock()) return;
    inertia.axes = orientation * bodies.inertias[index].axes;
    tumbling = tumbling_inertia(bodies, index);
    if (!tumbling) return;
    if (fast_body.path.inertia) {
      spin = fast_body.path.spin_at(time);
      return;
    }
    if (fast_body.changed_in != 0) return;  // It has been stopped at its last impact.
    // A path with contacts has only the mean spin, so the final spin is traced back as `turn_and_tumble` would.
    const Quat last_axes = bodies.poses[index].orientation * tumbling->axes;
    const Vec3 local = unrotate(last_axes, spin);
    spin = baseline::slenderness_of(tumbling->inverse_moments) > 0
               ? rotate(inertia.axes, local)
               : inertia.spin_from(rotate(last_axes, scale(local, reciprocal(tumbling->inverse_moments))));
  }

  [[nodiscard]] Vec3 arm(const Position& point) const { return narrow(point - centre); }
  [[nodiscard]] Vec3 velocity_at(const Position& point) const { return velocity + cross(spin, arm(point)); }

  [[nodiscard]] float response(const Position& point, const Vec3& direction) const {
    const Vec3 torque = cross(arm(point), direction);
    return dot(direction, scale(inverse_mass, direction)) + dot(torque, inertia.spin_from(torque));
  }

  void push(const Position& point, const Vec3& impulse) {
    velocity += scale(inverse_mass, impulse);
    spin += inertia.spin_from(cross(arm(point), impulse));
  }

  void restart_path(FastBody& fast_body, double time, const StepParameters& step) const {
    const auto left = static_cast<float>(step.dt - time);
    const Vec3 final_velocity = velocity + fast_body.acceleration * acceleration_time(time, step);
    Path& path = fast_body.path;
    const Vec3 mean_velocity = velocity + fast_body.acceleration * (left / 2);
    path = {path.index, time, time, centre, orientation, mean_velocity, spin, tumbling};
    fast_body.velocity = final_velocity;
    fast_body.spin = path.spin_at(step.dt);
  }
};

/// The same impact with A and B exchanged.
Impact reversed(Impact impact) {
  ContactPoint& contact = impact.contact;
  std::swap(contact.a, contact.b);
  std::swap(contact.local_a, contact.local_b);
  std::swap(contact.material_a, contact.material_b);
  std::swap(contact.child_a, contact.child_b);
  std::swap(impact.arm_a, impact.arm_b);
  contact.normal = -contact.normal;
  contact.friction_force = -contact.friction_force;
  contact.friction_torque = -contact.friction_torque;
  return impact;
}

}  // namespace

/// The impulses of one impact. They act on the fast body, and in reverse on the other.
class ImpactSolver::Impulses {
 public:
  Impulses(ImpactBody& fast_body, ImpactBody& other, std::span<Point> points)
      : fast_body_(fast_body), other_(other), points_(points) {
    for (Point& point : points_) {
      point.mass = mass_along(point.position, point.normal);
      point.speed_before = speed_of(point);
    }
  }

  [[nodiscard]] float approach_speed() const {
    return -std::ranges::min(points_, {}, &Point::speed_before).speed_before;
  }
  [[nodiscard]] float speed_of(const Point& point) const { return dot(point.normal, velocity_at(point.position)); }

  /// The relative speed that a unit impulse gives along its own direction.
  [[nodiscard]] float response(const Position& point, const Vec3& direction) const {
    return fast_body_.response(point, direction) + other_.response(point, direction);
  }

  /// Stops all the points together, and then applies Poisson restitution.
  void bounce(float restitution) {
    constexpr int iterations = 32;
    for (int iteration = 0; iteration < (points_.size() == 1 ? 1 : iterations); ++iteration) stop_points();
    ImpactEnergy<float> energy;
    for (const Point& point : points_) energy.add(point.impulse, point.speed_before, speed_of(point));
    if (!(energy.curvature() > 0)) return;
    for (Point& point : points_) {
      const float change = point.impulse * ((1 + restitution) * energy.work() / energy.curvature() - 1);
      point.impulse += change;
      push(point.position, point.normal * change);
    }
  }

  /// Coulomb friction at `centre`. Returns its impulse.
  Vec3 apply_friction(const Position& centre, const Vec3& normal, const ContactSurface& surface) {
    constexpr int iterations = 16;
    const float limit = surface.material.friction * load();
    Vec3 total;
    for (Point& point : points_) point.committed = point.impulse;
    for (int iteration = 0; iteration < iterations && limit > 0; ++iteration) {
      const Vec3 slip = tangential(velocity_at(centre) + surface.velocity, normal);
      if (!(length_squared(slip) > 0)) break;
      const Vec3 allowed = coulomb_impulse(total - slip * mass_along(centre, normalized(slip)), limit);
      push(centre, allowed - total);
      total = allowed;
      stop_points();  // Friction can tip the body into the surface.
    }
    return total;
  }

  [[nodiscard]] float load() const {
    float sum = 0;
    for (const Point& point : points_) sum += point.impulse;
    return sum;
  }

  /// The point at which the impulses so far act together.
  [[nodiscard]] Position centre_of_pressure() const {
    Position offset;
    for (const Point& point : points_) offset += (point.position - points_[0].position) * double{point.impulse};
    return points_[0].position + (load() > 0 ? offset / double{load()} : offset);
  }

 private:
  [[nodiscard]] Vec3 velocity_at(const Position& point) const {
    return fast_body_.velocity_at(point) - other_.velocity_at(point);
  }

  [[nodiscard]] float mass_along(const Position& point, const Vec3& direction) const {
    const float inverse_mass = response(point, direction);
    return inverse_mass > 0 ? 1 / inverse_mass : 0;
  }

  void push(const Position& point, const Vec3& impulse) {
    fast_body_.push(point, impulse);
    other_.push(point, -impulse);
  }

  void stop_points() {
    for (Point& point : points_) {
      const float change = accumulate_normal_impulse(point.impulse, -point.mass * speed_of(point), point.committed);
      push(point.position, point.normal * change);
    }
  }

  ImpactBody& fast_body_;
  ImpactBody& other_;
  std::span<Point> points_;
};

void ImpactSolver::find_points(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics, float slop,
                               const TimeOfImpact& hit, const Path& fast_body, const Path& other) {
  points_.clear();
  const double time = hit.time;
  const Frame frame = other.frame_at(bodies, time);
  const Frame within = frame.local(fast_body.frame_at(bodies, time));
  const ShapeRecord& shape = shapes.records()[bodies.poses[fast_body.index].shape];
  const ShapeRecord& target = shapes.records()[bodies.poses[other.index].shape];
  const BodyParts parts{bodies, shapes};
  const Approach approach{.margin = slop, .slop = slop};
  const baseline::RelativeSweep still{.frame = within, .margin = slop};
  const auto is_near = [&](const Bounds& box) { return baseline::may_meet(target, still.of(box)); };
  baseline::for_each_near_part(shape, is_near, [&](std::uint32_t index) {
    if (const Part& mesh = shape.parts[index]; mesh.kind == PartKind::Mesh) {
      baseline::for_each_part_in(target, still.of(mesh), [&](std::uint32_t met) {
        add_mesh_points(parts, {bodies, shapes, statics, fast_body, other, mesh, target.parts[met], slop}, hit,
                        {fast_body.index, index}, {other.index, met});
      });
      return;
    }
    const Convex convex = Convex::of(shape.parts[index], within);
    const auto take = [&](const Vec3& position, const Vector& normal, float separation, const BodyPart& met) {
      if (!parts.collide({fast_body.index, index}, met)) return;
      const Vector on_surface = convex.frame.origin + widen(position) - normal * convex.radius;
      points_.push_back({frame.place(on_surface), narrow(rotate(frame.axes, normal)), separation, met, index});
    };
    const baseline::SweptBox box{convex.frame.origin, convex.half_extents(), {}};
    const auto meet = [&](std::uint32_t number) {
      const Part& met = target.parts[number];
      if (met.kind != PartKind::Mesh) {
        ManifoldPoints manifold;
        collide(Convex::of(met), convex, approach, {}, manifold);
        for (const ManifoldPoints::Point& point : manifold.reduce())
          take(point.position(), manifold.normal(), point.separation, {other.index, number});
        return;
      }
      Convex local = convex;
      local.frame = frame_of(met).local(convex.frame);
      if (baseline::collide_with_mesh(*met.mesh, local, approach, 0, meshes_).manifolds.empty()) return;
      turn_manifolds(axes_of(met.orientation), meshes_.manifolds);
      for (const MeshManifold& manifold : meshes_.manifolds) {
        const BodyPart where{other.index, number, static_cast<std::uint8_t>(manifold.material)};
        for (const MeshManifold::Point& point : manifold.points())
          take(point.position, widen(manifold.normal), point.separation, where);
      }
    };
    target.part_tree != nullptr ? baseline::for_each_part_in(target, box, meet) : meet(0);
  });
}

void ImpactSolver::add_mesh_points(const BodyParts& parts, const MeshCast& cast, const TimeOfImpact& hit, BodyPart own,
                                   BodyPart met) {
  if (!parts.collide(own, met)) return;
  const Frame frame = cast.other.frame_at(parts.bodies, hit.time);
  const std::size_t materials = cast.obstacle.kind == PartKind::Mesh ? cast.obstacle.mesh->materials.size() : 0;
  Position centre;
  for (const MeshManifold& manifold : fast_meshes_.find_contacts(cast, hit, centre)) {
    std::tie(met.mesh_material, own.mesh_material) =
        unpack_materials(materials, static_cast<std::uint8_t>(manifold.material));
    for (const auto& [position, separation] : manifold.points()) {
      points_.push_back({.position = frame.place(centre + widen(position)),
                         .normal = narrow(rotate(frame.axes, widen(manifold.normal))),
                         .separation = separation,
                         .other = met,
                         .part = own.part,
                         .mesh_material = own.mesh_material});
    }
  }
}

Impact ImpactSolver::resolve(const Bodies& bodies, const ShapeTable& shapes, const BoundsTree& statics,
                             const StepParameters& step, TimeOfImpact hit, FastBody& fast_body, FastBody& other) {
  const Pose& pose = bodies.poses[fast_body.path.index];
  const Pose& other_pose = bodies.poses[other.path.index];
  const float size = pair_size(step.tolerances, pose, other_pose);
  const float slop = pair_slop(step.tolerances, shapes, pose, other_pose);
  other.move_to_image(hit.image);
  find_points(bodies, shapes, statics, slop, hit, fast_body.path, other.path);
  if (shapes.records()[other_pose.shape].has_mesh) keep_side_of_mesh(hit, slop);
  const auto left = static_cast<float>(step.dt - hit.time);
  ImpactBody moving(bodies, fast_body, hit.time, step);
  ImpactBody target(bodies, other, hit.time, step);
  const BodyParts parts{bodies, shapes};
  cross_seams(parts, statics, step, slop, hit, fast_body.path);
  const bool has_hook = step.contact_hook != nullptr && is_hooked(bodies, other.path.index, fast_body.path.index);
  if (has_hook) {
    ask_hook(parts, step, hit.time, fast_body.path, other.path);
    drop_refused_points();
  }
  if (!opposes(hit)) {
    use_point_of_cast(parts, hit, slop);
    if (has_hook) ask_hook(parts, step, hit.time, fast_body.path, other.path);
  }
  const auto depth_along_path = [&](const Point& point) { return point.separation * dot(point.normal, hit.normal); };
  const Point main = std::ranges::min(points_, {}, depth_along_path);
  const BodyIndex a = other.path.index;
  const BodyIndex b = fast_body.path.index;
  const ContactSurface surface = has_hook && hooked_[main.answer].enabled
                                     ? surface_from_hook(bodies, a, b, hooked_[main.answer])
                                     : parts.surface_between(main.other, {b, main.part, main.mesh_material});

  Impulses impulses(moving, target, points_);
  const float speed = impulses.approach_speed();
  // Lifting the body out of its overlap adds potential energy, which is taken from the bounce.
  const float lifting =
      dot(fast_body.acceleration, main.normal) * std::min(main.separation, 0.0F) / bodies.velocities[b].inverse_mass;
  // A path in free flight is the chord of a parabola, and so below it. A ball's bounce is owed that height.
  // In any other's, it is less than the error of the tumble.
  const float falling = fast_body.slides || !bodies.traits[a].has(Traits::Fixed) || !bodies.traits[b].has(Traits::Ball)
                            ? 0
                            : dot(fast_body.acceleration, main.normal);
  const float owed = falling * falling * static_cast<float>(hit.time - fast_body.path.since) * left / 2 /
                     bodies.velocities[b].inverse_mass;
  const float work = std::max(lifting, 0.0F) - owed * surface.material.restitution * surface.material.restitution;
  const float lost = work != 0 ? 2 * work * impulses.response(main.position, main.normal) / (speed * speed) : 0;
  const bool bounces = can_bounce(-speed, step.tolerances.bounce_speed(size));
  impulses.bounce(bounces ? restitution_after_loss(surface.material.restitution, lost) : 0);
  const Position friction_point = impulses.centre_of_pressure();
  const Vec3 friction = impulses.apply_friction(friction_point, main.normal, surface);

  const Position point = impulses.centre_of_pressure();
  const auto local = [&](const ImpactBody& body, BodyIndex index) {
    return unrotate(body.orientation, body.arm(point)) + bodies.poses[index].centre;
  };
  const Impact impact{{.a = bodies.id_of(bodies.poses[a].slot),
                       .b = bodies.id_of(bodies.poses[b].slot),
                       .point_a = hit.image.opposite().place(point),
                       .point_b = point,
                       .local_a = local(target, a),
                       .local_b = local(moving, b),
                       .normal = main.normal,
                       .normal_force = impulses.load() / step.dt,
                       .friction_force = friction / step.dt,
                       .friction_torque = cross(narrow(friction_point - point), friction) / step.dt,
                       .material_a = parts.material(main.other).id,
                       .material_b = parts.material({b, main.part, main.mesh_material}).id,
                       .child_a = parts.child(main.other),
                       .child_b = parts.child({b, main.part})},
                      speed,
                      target.arm(point),
                      moving.arm(point),
                      size};

  moving.centre -= widen(scale(main.normal, bodies.traits[b].linear_freedom()) * std::min(main.separation, 0.0F));
  fast_body.slides = fast_body.slides || impulses.speed_of(main) * left <
                                             step.tolerances.margin(pose.bounding_radius, other_pose.bounding_radius);
  moving.restart_path(fast_body, hit.time, step);
  if (!bodies.traits[a].has(Traits::Fixed)) target.restart_path(other, hit.time, step);
  other.move_to_image(hit.image.opposite());
  return impact.contact.a < impact.contact.b ? impact : reversed(impact);
}

}  // namespace scree
