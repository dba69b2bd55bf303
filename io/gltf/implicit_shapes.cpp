#include "gltf/implicit_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "gltf/document.hpp"

namespace scree::tools::gltf {
namespace {

constexpr const char* faceted =
    "a round shape that is tapered, sheared or scaled unevenly collides as a hull, within 2% of its radius";
constexpr const char* thickened = "a flat shape is given a thickness of 1 mm, or 1% of its width if that is less";

/// Scales that went through floats, such as Blender's 0.99999994, differ by far less than this.
constexpr double tolerance = 1e-4;

bool are_alike(double a, double b) { return std::abs(a - b) <= tolerance * std::max(a, b); }

double thickness_for(double width) { return std::min(1e-3, width / 100); }

/// 48 unit vectors about y. Square roots have the same bits on every machine, which sines need not.
std::vector<Position> circle() {
  const double cosine = std::sqrt((1 + (std::sqrt(6.0) + std::sqrt(2.0)) / 4) / 2);
  const double sine = std::sqrt(1 - cosine * cosine);
  std::vector<Position> points{{1, 0, 0}};
  while (points.size() < 48) {
    const Position last = points.back();
    points.push_back({last.x * cosine - last.z * sine, 0, last.x * sine + last.z * cosine});
  }
  return points;
}

/// Every 15° in latitude and longitude.
void add_sphere(std::vector<Position>& points, double height, double radius) {
  const std::vector<Position> around = circle();
  points.insert(points.end(), {{0, height + radius, 0}, {0, height - radius, 0}});
  for (std::size_t ring = 2; ring < around.size() / 2; ring += 2) {
    for (std::size_t i = 0; i < around.size(); i += 2)
      points.push_back(around[i] * (radius * around[ring].z) + Position{0, height + radius * around[ring].x, 0});
  }
}

void add_rim(std::vector<Position>& points, double height, double radius) {
  for (const Position& direction : circle()) points.push_back(direction * radius + Position{0, height, 0});
}

/// The extension takes the size of a scale and not its sign, so a mirror does not stand a cone on its head.
class Stretch {
 public:
  explicit Stretch(const Transform& transform) : transform_(transform) {
    for (std::size_t i = 0; i < 3; ++i) {
      Position& axis = transform_.axes[i];
      if (dot(axis, unit_axes[i]) < 0) axis = -axis;
      is_sheared_ = is_sheared_ || length(cross(axis, unit_axes[i])) > tolerance * length(axis);
    }
    scale_ = {transform_.axes[0].x, transform_.axes[1].y, transform_.axes[2].z};
  }

  [[nodiscard]] const Position& scale() const { return scale_; }
  [[nodiscard]] Vec3 of(const Position& v) const {
    return vector_cast<float>(Position{v.x * scale_.x, v.y * scale_.y, v.z * scale_.z});
  }
  [[nodiscard]] bool is_sheared() const { return is_sheared_; }
  /// Whether a solid stays one, and its circles about y stay circles.
  [[nodiscard]] bool is_round() const { return is_solid() && are_alike(scale_.x, scale_.z); }
  [[nodiscard]] bool is_even() const { return is_round() && are_alike(scale_.x, scale_.y); }
  [[nodiscard]] bool is_solid() const { return !is_sheared_ && std::min({scale_.x, scale_.y, scale_.z}) > 0; }

  [[nodiscard]] Fitted hull(const std::vector<Position>& points, const char* caveat) const {
    std::vector<Vec3> stretched(points.size());
    std::ranges::transform(points, stretched.begin(),
                           [&](const Position& p) { return vector_cast<float>(transform_.direction(p)); });
    Fitted fitted = fit_hull(std::move(stretched));
    if (fitted.caveat == nullptr) fitted.caveat = caveat;
    return fitted;
  }

 private:
  Transform transform_;
  Position scale_;
  bool is_sheared_ = false;
};

/// A shape's own object may be left out, and so may each length in it.
double length_of(const JsonValue& shape, std::string_view key, double otherwise) {
  const auto value = find_path(shape, {shape.at("type").string(), key});
  return value ? value->not_negative() : otherwise;
}

/// Blender gives a flat object a box with no height, though the extension forbids it.
Fitted fit_box(const JsonValue& shape, const Stretch& stretch) {
  Position half{0.5, 0.5, 0.5};
  if (const auto size = find_path(shape, {"box", "size"})) {
    half = size->point() / 2.0;
    std::array sorted = components(half);
    std::ranges::sort(sorted);
    if (sorted[0] < 0 || sorted[1] == 0) size->fail("must be positive");
  }
  if (stretch.is_sheared()) {
    std::vector<Position> corners;
    for (const double x : {-half.x, half.x}) {
      for (const double y : {-half.y, half.y}) corners.insert(corners.end(), {{x, y, -half.z}, {x, y, half.z}});
    }
    return stretch.hull(corners, nullptr);
  }
  Vec3 extents = stretch.of(half);
  const float widest = std::max({extents.x, extents.y, extents.z});
  const char* caveat = nullptr;
  for (float* extent : {&extents.x, &extents.y, &extents.z}) {
    const auto least = static_cast<float>(thickness_for(2.0 * widest) / 2);
    if (*extent > std::min(1e-6F * widest, least / 2)) continue;
    *extent = least;
    caveat = thickened;
  }
  return {Box{extents}, caveat};
}

Fitted fit_sphere(double radius, const Stretch& stretch) {
  const Vec3 radii = stretch.of({radius, radius, radius});
  if (stretch.is_even()) return {Sphere{radii.x}};
  if (stretch.is_solid()) return {Ellipsoid{radii}};
  std::vector<Position> points;
  add_sphere(points, 0, radius);
  return stretch.hull(points, faceted);
}

/// A capsule or a cylinder. A capsule's height is between the centres of its spheres.
Fitted fit_column(const JsonValue& shape, bool is_capsule, const Stretch& stretch) {
  const double half_height = length_of(shape, "height", 0.5) / 2;
  const double bottom = length_of(shape, "radiusBottom", 0.25);
  const double top = length_of(shape, "radiusTop", 0.25);
  const double widest = std::max(top, bottom);
  if (widest == 0) shape.fail("radiusTop and radiusBottom must not both be 0");

  const Vec3 size = stretch.of({widest, half_height, widest});
  if (is_capsule && half_height == 0) return fit_sphere(widest, stretch);
  if (is_capsule && are_alike(top, bottom) && stretch.is_even()) return {Capsule{size.x, size.y}};
  if (!is_capsule && half_height > 0 && stretch.is_round()) {
    if (are_alike(top, bottom)) return {Cylinder{size.x, size.y}};
    if (top == 0 || bottom == 0) return {.shape = Cone{size.x, size.y}, .is_upside_down = bottom == 0};
  }
  std::vector<Position> points;
  const auto add_end = is_capsule ? add_sphere : add_rim;
  add_end(points, -half_height, bottom);
  add_end(points, half_height, top);
  return stretch.hull(points, faceted);
}

}  // namespace

Fitted fit_solid(const JsonValue& shape, const Transform& stretch) {
  const std::string_view type = shape.at("type").choice({"box", "sphere", "capsule", "cylinder", "plane"});
  if (type == "box") return fit_box(shape, Stretch(stretch));
  if (type != "sphere") return fit_column(shape, type == "capsule", Stretch(stretch));
  const auto radius = find_path(shape, {"sphere", "radius"});
  return fit_sphere(radius ? radius->positive() : 0.5, Stretch(stretch));
}

Fitted fit_plane(const JsonValue& shape, const Transform& transform) {
  const auto size_x = find_path(shape, {"plane", "sizeX"});
  const auto size_z = find_path(shape, {"plane", "sizeZ"});
  const auto sides = find_path(shape, {"plane", "doubleSided"});
  const bool is_double_sided = sides && sides->boolean();
  const auto& [x, y, z] = transform.axes;
  if (length(cross(z, x)) == 0) shape.fail("a node scales this plane to a line");
  if (!size_x && !size_z && !is_double_sided) {
    Position normal = normalized(cross(z, x));
    if (dot(normal, y) < 0) normal = -normal;
    return {Plane{vector_cast<float>(normal), static_cast<float>(dot(normal, transform.origin))}};
  }

  const auto half_side = [](const std::optional<JsonValue>& size, const Position& axis) {
    return size ? axis * (size->positive() / 2.0) : normalized(axis) * 1000.0;
  };
  const Position across = half_side(size_x, x);
  const Position along = half_side(size_z, z);
  Mesh mesh{.triangles = {{0, 1, 2}, {0, 2, 3}}};
  for (const Position& corner : {-across - along, along - across, across + along, across - along})
    mesh.vertices.push_back(vector_cast<float>(transform.origin + corner));
  if (!size_x || !size_z)
    return {mesh, "a plane that is endless one way only, or endless and double-sided, ends 1 km out"};
  return {mesh, is_double_sided ? nullptr : "a plane with a size collides on both sides"};
}

Fitted fit_hull(std::vector<Vec3> points) {
  // As when a hull is built: the farthest points from a point, from a line and from a plane.
  const Position start = vector_cast<double>(points.front());
  const auto farthest_by = [&](const auto& distance) {
    const auto from_start = [&](const Vec3& p) { return distance(vector_cast<double>(p) - start); };
    return vector_cast<double>(std::ranges::max(points, {}, from_start)) - start;
  };
  const Position along = farthest_by([](const Position& v) { return length(v); });
  const Position area = cross(along, farthest_by([&](const Position& v) { return length(cross(along, v)); }));
  const double noise = 1e-6 * (length(along) + length(start));
  if (length(area) <= noise * length(along)) return {Hull{std::move(points)}};  // a line, which the world refuses
  const Position normal = normalized(area);
  const auto height = [&](const Position& v) { return std::abs(dot(v, normal)); };
  if (height(farthest_by(height)) > noise) return {Hull{std::move(points)}};

  const Vec3 half = vector_cast<float>(normal * std::max(thickness_for(length(along)) / 2, noise));
  Hull hull;
  for (const Vec3& p : points) hull.points.insert(hull.points.end(), {p - half, p + half});
  return {std::move(hull), thickened};
}

}  // namespace scree::tools::gltf
