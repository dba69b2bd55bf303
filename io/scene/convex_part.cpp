#include "scene/convex_part.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "scene/surfaces.hpp"

namespace scree::tools {
namespace {

Quaternion<double> exact_rotation(const Quat& q) { return normalized(Quaternion<double>{q.x, q.y, q.z, q.w}); }

Position corner_towards(const Position& direction, const Position& half_extents) {
  return {std::copysign(half_extents.x, direction.x), std::copysign(half_extents.y, direction.y),
          std::copysign(half_extents.z, direction.z)};
}

/// The point of a circle about the y axis that lies farthest along a direction.
Position rim_towards(const Position& direction, double radius, double height) {
  const double sideways = length(Position{direction.x, 0, direction.z});
  const double scale = sideways > 0 ? radius / sideways : 0;
  return {direction.x * scale, height, direction.z * scale};
}

/// The point of a bounded shape that lies farthest along a unit direction, in the shape's frame.
Position farthest_point(const SceneShape& shape, const Position& direction) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return direction * double{sphere->radius};
  if (const auto* box = std::get_if<Box>(&shape))
    return corner_towards(direction, vector_cast<double>(box->half_extents));
  if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    return corner_towards(direction, {0, capsule->half_height, 0}) + direction * double{capsule->radius};
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    return rim_towards(direction, cylinder->radius, std::copysign(double{cylinder->half_height}, direction.y));
  }
  if (const auto* cone = std::get_if<Cone>(&shape)) {
    const Position apex{0, cone->half_height, 0};
    const Position rim = rim_towards(direction, cone->radius, -cone->half_height);
    return dot(apex - rim, direction) > 0 ? apex : rim;
  }
  if (const auto* ellipsoid = std::get_if<Ellipsoid>(&shape)) {
    const auto stretched = [r = ellipsoid->radii](const Position& v) {
      return Position{v.x * r.x, v.y * r.y, v.z * r.z};
    };
    return stretched(normalized(stretched(direction)));
  }
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    Position farthest;
    double most = -std::numeric_limits<double>::infinity();
    for (const auto& triangle : mesh->triangles) {
      for (std::size_t i = 0; i < 3 && triangle[0] != triangle[1]; ++i) {
        const Position corner = vector_cast<double>(mesh->vertices.at(triangle[i]));
        if (dot(corner, direction) > most) farthest = corner;
        most = std::max(most, dot(corner, direction));
      }
    }
    return farthest;
  }
  const std::vector<Vec3>& points = std::get<Hull>(shape).points;
  return vector_cast<double>(*std::max_element(points.begin(), points.end(), [&](const Vec3& a, const Vec3& b) {
    return dot(vector_cast<double>(a), direction) < dot(vector_cast<double>(b), direction);
  }));
}

Position farthest_point(const ConvexPart& part, const Position& direction) {
  const Position local = farthest_point(*part.shape, rotate(inverse(part.orientation), direction));
  return part.position + rotate(part.orientation, local * part.scale);
}

/// The simplex of Gilbert, Johnson and Keerthi's search for the origin in a convex set.
class Simplex {
 public:
  /// Takes a point that lies past the origin, drops those that no longer help, and returns the way from what is
  /// left towards the origin: zero if the origin is enclosed.
  Position add(const Position& a) {
    const auto [b, c, d] = points_;
    if (size_ == 0) return keep({a}, -a);
    if (size_ == 1) return edge(a, b);
    if (size_ == 2) return triangle(a, b, c);
    for (const auto& [first, second, opposite] : {std::array{b, c, d}, std::array{c, d, b}, std::array{d, b, c}}) {
      const Position normal = cross(first - a, second - a);
      if (dot(normal, -a) * dot(normal, opposite - a) < 0) return triangle(a, first, second);
    }
    return {};
  }

 private:
  Position keep(std::initializer_list<Position> points, const Position& direction) {
    std::copy(points.begin(), points.end(), points_.begin());
    size_ = points.size();
    return direction;
  }

  Position edge(const Position& a, const Position& b) {
    if (dot(b - a, -a) <= 0) return keep({a}, -a);
    return keep({a, b}, cross(cross(b - a, -a), b - a));
  }

  Position triangle(const Position& a, const Position& b, const Position& c) {
    const Position normal = cross(b - a, c - a);
    if (dot(cross(normal, c - a), -a) > 0) return edge(a, dot(c - a, -a) > 0 ? c : b);
    if (dot(cross(b - a, normal), -a) > 0) return edge(a, b);
    return keep({a, b, c}, dot(normal, -a) > 0 ? normal : -normal);
  }

  std::array<Position, 3> points_;
  std::size_t size_ = 0;
};

}  // namespace

ConvexPart whole_body(std::span<const SceneShape> shapes, const BodyDefinition& body) {
  return {&shapes[body.shape.index], body.position, exact_rotation(body.orientation), 1,
          body.motion == Motion::Dynamic};
}

void for_each_leaf(std::span<const SceneShape> shapes, const ConvexPart& whole,
                   const std::function<void(const ConvexPart&)>& visit) {
  if (const auto* scaled = std::get_if<ScaledHull>(whole.shape))
    return visit({&shapes[scaled->hull.index], whole.position, whole.orientation, scaled->scale});
  const auto* compound = std::get_if<Compound>(whole.shape);
  if (compound == nullptr) return visit(whole);
  for (const Compound::Child& child : compound->children) {
    if (child.sensor) continue;
    const Position position = whole.position + rotate(whole.orientation, vector_cast<double>(child.position));
    const Quaternion<double> orientation = whole.orientation * exact_rotation(child.orientation);
    for_each_leaf(shapes, {&shapes[child.shape.index], position, orientation, 1, whole.is_solid}, visit);
  }
}

void PartLister::for_each_part(const BodyDefinition& body, const std::function<void(const ConvexPart&)>& visit) {
  const SceneShape& shape = shapes_[body.shape.index];
  if (!is_surface(shape)) return for_each_leaf(shapes_, whole_body(shapes_, body), visit);
  const Quaternion<double> orientation = exact_rotation(body.orientation);
  if (body.motion == Motion::Dynamic) {
    ConvexPart whole = whole_body(shapes_, body);
    if (std::holds_alternative<HeightField>(shape)) {
      const auto [mesh, is_new] = meshes_.try_emplace(body.shape.index);
      if (is_new) mesh->second = mesh_of(shape);
      whole.shape = &mesh->second;
    }
    return visit(whole);
  }
  SceneShape corners = Hull{};
  for_each_triangle(shape, [&](const Triangle& triangle) {
    std::get<Hull>(corners).points.assign(triangle.begin(), triangle.end());
    visit({&corners, body.position, orientation});
  });
}

Region bounds_of(const ConvexPart& part) {
  if (std::holds_alternative<Plane>(*part.shape)) {
    constexpr double far = std::numeric_limits<double>::infinity();
    return {{-far, -far, -far}, {far, far, far}};
  }
  const auto extreme = [&](double sign) {
    return Position{farthest_point(part, {sign, 0, 0}).x, farthest_point(part, {0, sign, 0}).y,
                    farthest_point(part, {0, 0, sign}).z};
  };
  return {extreme(-1), extreme(1)};
}

bool may_overlap(const ConvexPart& part, const Region& region) {
  const auto corner = [&](const Position& direction) {
    return region.centre() + corner_towards(direction, region.size() * 0.5);
  };
  if (const auto* plane = std::get_if<Plane>(part.shape)) {
    const Position normal = rotate(part.orientation, normalized(vector_cast<double>(plane->normal)));
    return dot(normal, corner(-normal) - part.position) < plane->offset;
  }

  // The simplex only proposes directions. "Apart" rests on one that separates, so rounding there cannot mislead.
  constexpr int most_attempts = 32;
  Simplex simplex;
  Position direction = region.centre() - part.position;
  if (dot(direction, direction) == 0) direction = {0, 1, 0};
  for (int attempt = 0; attempt < most_attempts && dot(direction, direction) > 0; ++attempt) {
    direction = normalized(direction);
    const Position difference = farthest_point(part, direction) - corner(-direction);
    if (dot(difference, direction) < 0) return false;
    direction = simplex.add(difference);
  }
  return true;
}

}  // namespace scree::tools
