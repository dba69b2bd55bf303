#include "view/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "scree/draw.hpp"

namespace scree::tools::view {
namespace {

constexpr std::array axes{&Position::x, &Position::y, &Position::z};

/// Boxes along the ground's axes.
class Boxes {
 public:
  Boxes(const World& world, const Quat& ground)
      : world_(world), ground_(normalized(Quaternion<double>{ground.x, ground.y, ground.z, ground.w})) {}

  [[nodiscard]] WorldBox around(const Position& point) const {
    const Position turned = rotate(inverse(ground_), point);
    return {turned, turned};
  }

  /// Nothing for a plane.
  [[nodiscard]] std::optional<WorldBox> around(BodyId body) const {
    const BodyState state = world_.state(body);
    if (world_.shape(body) == ShapeId{}) return around(state.position);
    const auto [kind, centre, half] = shape_outline(world_, world_.shape(body));
    if (kind == ShapeKind::Plane) return {};
    Position world_half;
    for (const Vec3& edge : {Vec3{half.x, 0, 0}, Vec3{0, half.y, 0}, Vec3{0, 0, half.z}}) {
      const Position turned = around(vector_cast<double>(rotate(state.orientation, edge))).low;
      world_half += {std::abs(turned.x), std::abs(turned.y), std::abs(turned.z)};
    }
    const Position middle = around(state.position + vector_cast<double>(rotate(state.orientation, centre))).low;
    return WorldBox{middle - world_half, middle + world_half};
  }

  [[nodiscard]] Extent extent(const WorldBox& box) const {
    return {rotate(ground_, (box.low + box.high) / 2.0), vector_cast<float>(box.high - box.low) / 2.0F};
  }

 private:
  const World& world_;
  Quaternion<double> ground_;
};

void include(WorldBox& box, const WorldBox& other) {
  for (const auto axis : axes) {
    box.low.*axis = std::min(box.low.*axis, other.low.*axis);
    box.high.*axis = std::max(box.high.*axis, other.high.*axis);
  }
}

/// Leaves out one box in 200 at each end of each axis.
WorldBox around_most(std::vector<WorldBox> boxes) {
  const auto last_in = boxes.begin() + static_cast<std::ptrdiff_t>(boxes.size() / 200);
  WorldBox most;
  for (const auto axis : axes) {
    std::ranges::nth_element(boxes, last_in, {}, [&](const WorldBox& box) { return box.low.*axis; });
    most.low.*axis = last_in->low.*axis;
    std::ranges::nth_element(boxes, last_in, {}, [&](const WorldBox& box) { return -(box.high.*axis); });
    most.high.*axis = last_in->high.*axis;
  }
  return most;
}

double diagonal(const WorldBox& box) { return length(box.high - box.low); }

}  // namespace

Extent extent_of(const World& world, const Quat& ground, std::span<const Position> landmarks) {
  const Boxes boxes(world, ground);
  std::vector<WorldBox> dynamic;
  std::vector<WorldBox> scenery;
  for (const BodyId body : world.bodies()) {
    if (const std::optional<WorldBox> box = boxes.around(body))
      (world.motion(body) == Motion::Dynamic ? dynamic : scenery).push_back(*box);
  }
  const bool has_dynamic = !dynamic.empty();
  std::vector<WorldBox> subjects;
  if (has_dynamic) subjects.push_back(around_most(std::move(dynamic)));
  for (const Position& landmark : landmarks) subjects.push_back(boxes.around(landmark));
  if (subjects.empty()) subjects.push_back(scenery.empty() ? WorldBox{} : scenery.front());
  WorldBox whole = subjects.front();
  for (const WorldBox& box : subjects) include(whole, box);

  const float unit = world.settings().length_scale;
  const Ray down{boxes.extent(whole).centre, rotate(ground, {0, -1, 0}),
                 static_cast<float>(diagonal(whole)) * 2 + 20 * unit};
  if (const std::optional<Hit> hit = cast_ray(world, down, {.movers = false})) include(whole, boxes.around(hit->point));

  const WorldBox action = whole;
  for (const WorldBox& box : scenery) {
    WorldBox both = action;
    include(both, box);
    if (!has_dynamic || diagonal(both) < std::max(1.3 * diagonal(action), 25.0 * unit)) include(whole, box);
  }
  Extent extent = boxes.extent(whole);
  if (length(extent.half) < 2 * unit) extent.half += Vec3{2, 1, 2} * unit;
  return extent;
}

// From some of the dynamic bodies, look up at 35° in every direction. What fills a fair share of that view is a wall,
// unless it is a hillside.
void Walls::search(const World& world, const Quat& ground) {
  constexpr std::size_t rays = 400;
  constexpr std::size_t hits_of_a_wall = rays / 40;
  constexpr float golden_angle = 2.3999632F;
  constexpr float rise = 0.7F;

  std::vector<BodyId> dynamic;
  bool any_kinematic = false;
  for (const BodyId body : world.bodies()) {
    if (world.motion(body) == Motion::Dynamic) dynamic.push_back(body);
    any_kinematic = any_kinematic || world.motion(body) == Motion::Kinematic;
  }
  if (dynamic.empty()) return;

  const Vec3 up = rotate(ground, {0, 1, 0});
  const QueryFilter fixed{.movers = any_kinematic,
                          .accept = [&](BodyId body) { return world.motion(body) != Motion::Dynamic; }};
  // A lone body that passes a post should not turn it to glass.
  const std::size_t count = std::min(rays, 8 * dynamic.size());
  std::map<BodyId, std::size_t> hits;
  for (std::size_t i = 0; i < count; ++i) {
    const float angle = golden_angle * static_cast<float>(i);
    const Ray ray{world.position(dynamic[i * dynamic.size() / count]),
                  rotate(ground, {std::cos(angle), rise, std::sin(angle)})};
    const std::optional<Hit> hit = cast_ray(world, ray, fixed);
    if (!hit || hit->distance == 0 || dot(hit->normal, up) > 0.6F) continue;
    if (++hits[hit->body] >= std::min(hits_of_a_wall, count)) found_.insert(hit->body);
  }
}

}  // namespace scree::tools::view
