#include "run/measures.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace scree::tools {
namespace {

Position centre_of(const BodyState& state, const MassProperties& mass) {
  return state.position + vector_cast<double>(rotate(state.orientation, mass.centre_of_mass));
}

Totals summed(const Totals& mine, Processes& processes) {
  const auto& [bodies, awake, translation, rotation, potential, p, l] = mine;
  std::array n{static_cast<double>(bodies),
               static_cast<double>(awake),
               translation,
               rotation,
               potential,
               p.x,
               p.y,
               p.z,
               l.x,
               l.y,
               l.z};
  processes.sum(n);
  return {static_cast<std::uint64_t>(n[0]),
          static_cast<std::uint64_t>(n[1]),
          n[2],
          n[3],
          n[4],
          {n[5], n[6], n[7]},
          {n[8], n[9], n[10]}};
}

struct PointOfPair {
  std::uint64_t pair = 0;  ///< An index is enough to tell bodies apart, since all the points are of one step.
  std::size_t place = 0;

  friend auto operator<=>(const PointOfPair&, const PointOfPair&) = default;
};

/// A counting sort by the first body leaves only each body's few points to be compared.
std::vector<PointOfPair> in_order_of_pairs(std::span<const ContactPoint> points) {
  std::vector<std::size_t> ends;
  for (const ContactPoint& point : points) {
    if (point.a.index >= ends.size()) ends.resize(point.a.index + 1);
    ++ends[point.a.index];
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  std::vector<PointOfPair> order(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    order[ends[points[i].a.index]++] = {std::uint64_t{points[i].a.index} << 32U | points[i].b.index, i};
  for (std::size_t begin = 0; const std::size_t end : ends)
    std::sort(order.data() + std::exchange(begin, end), order.data() + end);
  return order;
}

}  // namespace

std::size_t count_touching_pairs(const World& world) {
  std::vector<PointOfPair> order = in_order_of_pairs(contact_points(world));
  const auto is_same_pair = [](const PointOfPair& x, const PointOfPair& y) { return x.pair == y.pair; };
  return static_cast<std::size_t>(std::unique(order.begin(), order.end(), is_same_pair) - order.begin());
}

Position centre_of_mass(const World& world, BodyId body) {
  return centre_of(world.state(body), world.mass_properties(body));
}

ContactPoint in_order_of_ids(const SceneWorld& made, ContactPoint point) {
  if (made.id_of(point.a) < made.id_of(point.b)) return point;
  std::swap(point.a, point.b);
  std::swap(point.point_a, point.point_b);
  std::swap(point.local_a, point.local_b);
  std::swap(point.material_a, point.material_b);
  std::swap(point.child_a, point.child_b);
  for (Vec3* vector : {&point.normal, &point.friction_force, &point.friction_torque}) *vector = -*vector;
  return point;
}

std::vector<TouchingPair> touching_pairs(const SceneWorld& made) {
  const std::span<const ContactPoint> points = contact_points(made.world);
  const std::vector<PointOfPair> order = in_order_of_pairs(points);

  const bool is_periodic = periodic_box(made.world).has_value();
  std::vector<TouchingPair> pairs;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const ContactPoint point = in_order_of_ids(made, points[order[i].place]);
    Position middle = (point.point_a + point.point_b) / 2.0;
    if (is_periodic) {
      // The two points may be at opposite faces of the box, and so may two contacts of one pair.
      middle = point.point_b + periodic_offset(made.world, point.point_b, point.point_a) / 2.0;
      if (i > 0 && order[i].pair == order[i - 1].pair)
        middle = pairs.back().point + periodic_offset(made.world, pairs.back().point, middle);
    }
    if (i == 0 || order[i].pair != order[i - 1].pair) pairs.push_back({.a = point.a, .b = point.b, .point = middle});
    TouchingPair& pair = pairs.back();
    pair.force += point.normal * point.normal_force + point.friction_force;
    pair.normal_force += point.normal_force;
    pair.overlap = std::max(pair.overlap, -point.separation);
    if (point.normal_force > 0) pair.point += (middle - pair.point) * double{point.normal_force / pair.normal_force};
  }
  return pairs;
}

Totals totals_of(const SceneWorld& made, Processes& processes) {
  const World& world = made.world;
  const Vector3<double> gravity = vector_cast<double>(world.settings().gravity);
  Totals totals;
  for (const BodyId body : made.bodies()) {
    if (world.motion(body) != Motion::Dynamic || !world.is_enabled(body)) continue;
    const BodyState state = world.state(body);
    const MassProperties properties = world.mass_properties(body);
    const double mass = properties.mass;
    const Position centre = centre_of(state, properties);
    const Vector3<double> velocity = vector_cast<double>(state.velocity);
    const Vec3 own_spin = rotate(inverse(state.orientation), state.angular_velocity);
    const Vector3<double> spin_momentum = vector_cast<double>(rotate(state.orientation, properties.inertia * own_spin));
    ++totals.bodies;
    totals.awake += world.is_awake(body) ? 1 : 0;
    totals.translation += mass * dot(velocity, velocity) / 2;
    totals.rotation += dot(vector_cast<double>(state.angular_velocity), spin_momentum) / 2;
    totals.potential -= mass * double{world.gravity_scale(body)} * dot(gravity, centre);
    totals.momentum += velocity * mass;
    totals.angular_momentum += cross(centre, velocity * mass) + spin_momentum;
  }
  return summed(totals, processes);
}

}  // namespace scree::tools
