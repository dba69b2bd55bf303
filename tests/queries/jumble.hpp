// A seeded world with every kind of shape, and a second description of it that libccd can judge.
#pragma once

#include <ccd/ccd.h>

#include <algorithm>
#include <functional>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {

/// A convex solid, known by its support function.
struct KnownSolid {
  std::function<Position(const Position&)> farthest;
  Position centre;        ///< a point within
  double reach = 0;       ///< from the centre
  Position plane_normal;  ///< if not zero, this is the half space below the centre

  [[nodiscard]] KnownSolid placed(const Position& position, const Quat& orientation) const {
    const auto turn = normalized(Quaternion<double>{orientation.x, orientation.y, orientation.z, orientation.w});
    return {
        [=, inner = farthest](const Position& d) { return position + rotate(turn, inner(rotate(inverse(turn), d))); },
        position + rotate(turn, centre), reach, rotate(turn, plane_normal)};
  }
  [[nodiscard]] KnownSolid swollen(double radius) const {
    return {[=, inner = farthest](const Position& d) { return inner(d) + normalized(d) * radius; }, centre,
            reach + radius};
  }
  [[nodiscard]] KnownSolid swept(const Position& path) const {
    return {[=, inner = farthest](const Position& d) { return inner(d) + (dot(d, path) > 0 ? path : Position{}); },
            centre + path / 2.0, reach + length(path) / 2};
  }
  [[nodiscard]] double extent(const Position& d) const {
    return dot(plane_normal == Position{} ? farthest(d) : centre, d);
  }
};

inline KnownSolid solid_around(const std::vector<Position>& points) {
  KnownSolid solid{
      [=](const Position& d) { return std::ranges::max(points, {}, [&](const Position& p) { return dot(p, d); }); }};
  for (const Position& point : points) solid.centre += point / static_cast<double>(points.size());
  for (const Position& point : points) solid.reach = std::max(solid.reach, length(point - solid.centre));
  return solid;
}

inline KnownSolid solid_box(const Position& half) {
  return {[=](const Position& d) {
            return Position{std::copysign(half.x, d.x), std::copysign(half.y, d.y), std::copysign(half.z, d.z)};
          },
          {},
          length(half)};
}

/// The hull of two discs about y.
inline KnownSolid solid_between_discs(double lower, double upper, double half_height) {
  return {[=](const Position& d) {
            const Position outward = d.x == 0 && d.z == 0 ? Position{} : normalized(Position{d.x, 0, d.z});
            const Position low = outward * lower - Position{0, half_height, 0};
            const Position high = outward * upper + Position{0, half_height, 0};
            return dot(low, d) > dot(high, d) ? low : high;
          },
          {},
          lower + half_height};
}

/// Only `a` may be a plane.
inline bool meet(const KnownSolid& a, const KnownSolid& b) {
  if (a.plane_normal != Position{}) return -b.extent(-a.plane_normal) <= a.extent(a.plane_normal);
  if (length(a.centre - b.centre) > a.reach + b.reach) return false;
  // libccd can circle for ever on flat faces, so after enough questions a solid shrinks to a point.
  struct Asked {
    const KnownSolid& solid;
    mutable int questions_left = 1000;
  };
  ccd_t settings;
  CCD_INIT(&settings);
  settings.support1 = settings.support2 = [](const void* opaque, const ccd_vec3_t* d, ccd_vec3_t* result) {
    const auto& asked = *static_cast<const Asked*>(opaque);
    const Position p =
        --asked.questions_left > 0 ? asked.solid.farthest({d->v[0], d->v[1], d->v[2]}) : asked.solid.centre;
    ccdVec3Set(result, p.x, p.y, p.z);
  };
  settings.center1 = settings.center2 = [](const void* opaque, ccd_vec3_t* result) {
    const Position& p = static_cast<const Asked*>(opaque)->solid.centre;
    ccdVec3Set(result, p.x, p.y, p.z);
  };
  settings.mpr_tolerance = 1e-8;
  const Asked first{a};
  const Asked second{b};
  return ccdMPRIntersect(&first, &second, &settings) != 0;
}

struct Twin {
  ShapeId shape;
  std::vector<KnownSolid> pieces;

  [[nodiscard]] std::vector<KnownSolid> placed(const Position& position, const Quat& orientation) const {
    std::vector<KnownSolid> result;
    for (const KnownSolid& piece : pieces) result.push_back(piece.placed(position, orientation));
    return result;
  }
};

/// One of each convex kind, and a compound. Each holds its own origin.
inline std::vector<Twin> add_solid_twins(World& world, tools::Random& random) {
  Hull hull;
  std::vector<Position> corners;
  for (int i = 0; i < 30; ++i) {
    hull.points.push_back(vector_cast<float>(normalized(random.in_ball()) * 0.7 + Position{0.1, 0, 0}));
    corners.push_back(widen(hull.points.back()));
  }
  const KnownSolid egg{[](const Position& d) {
                         const Position stretched{0.5625 * d.x, 0.0625 * d.y, 0.25 * d.z};
                         return stretched / std::sqrt(dot(stretched, d));
                       },
                       {},
                       0.75};
  const KnownSolid soap = solid_box({0.4, 0.2, 0.1}).swollen(0.2).placed({0.1, 0, 0}, {});
  std::vector<Twin> twins{
      {world.add_shape(Sphere{0.6F}), {solid_box({}).swollen(0.6)}},
      {world.add_shape(Box{{0.7F, 0.3F, 0.5F}}), {solid_box({0.7, 0.3, 0.5})}},
      {world.add_shape(Capsule{0.3F, 0.6F}), {solid_box({0, 0.6, 0}).swollen(0.3)}},
      {world.add_shape(Cylinder{0.5F, 0.4F}), {solid_between_discs(0.5, 0.5, 0.4)}},
      {world.add_shape(Cone{0.6F, 0.7F}), {solid_between_discs(0.6, 0, 0.7)}},
      {world.add_shape(Ellipsoid{{0.75F, 0.25F, 0.5F}}), {egg}},
      {world.add_shape(hull), {solid_around(corners)}},
      {world.add_shape(CustomConvex{[=](const Vec3& d) { return vector_cast<float>(soap.farthest(widen(d))); }}),
       {soap}}};
  Compound compound;
  Twin cluster;
  for (const std::size_t kind : {1, 2, 4, 6}) {
    const Vec3 position = kind == 1 ? Vec3{} : vector_cast<float>(random.in_ball());
    compound.children.push_back({twins[kind].shape, position, random.orientation()});
    cluster.pieces.push_back(twins[kind].pieces[0].placed(widen(position), compound.children.back().orientation));
  }
  cluster.shape = world.add_shape(compound);
  twins.push_back(cluster);
  return twins;
}

inline Twin add_mesh_twin(World& world, tools::Random& random) {
  Mesh mesh;
  Twin twin;
  for (std::uint32_t i = 0; i < 40; ++i) {
    const Position middle = random.in_box({3, 3, 3});
    std::vector<Position> corners;
    for (int corner = 0; corner < 3; ++corner) {
      mesh.vertices.push_back(vector_cast<float>(middle + random.in_ball()));
      corners.push_back(widen(mesh.vertices.back()));
    }
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    twin.pieces.push_back(solid_around(corners));
  }
  twin.shape = world.add_shape(mesh);
  return twin;
}

inline Twin add_field_twin(World& world, tools::Random& random) {
  HeightField field{.columns = 5, .rows = 5};
  for (int i = 0; i < 25; ++i) field.heights.push_back(static_cast<float>(random.uniform(-0.5, 0.5)));
  const auto at = [&](int x, int z) { return Position{x - 2.0, field.heights[z * 5 + x], z - 2.0}; };
  Twin twin{world.add_shape(field)};
  for (int z = 0; z < 4; ++z) {
    for (int x = 0; x < 4; ++x) {
      twin.pieces.push_back(solid_around({at(x, z), at(x, z + 1), at(x + 1, z)}));
      twin.pieces.push_back(solid_around({at(x + 1, z), at(x, z + 1), at(x + 1, z + 1)}));
    }
  }
  return twin;
}

struct Jumble {
  explicit Jumble(const Position& middle = {}, const WorldSettings& settings = {.threads = 1})
      : centre(middle), world(settings) {
    const auto add_twin = [&](const Twin& twin, Motion motion, const Position& position, const Quat& orientation) {
      world.add_body(
          {.shape = twin.shape, .motion = motion, .position = centre + position, .orientation = orientation});
      pieces.push_back(twin.placed(position, orientation));
    };
    for (std::size_t i = 0; i < 10 * twins.size(); ++i) {
      const Position position = random.in_box({6, 6, 6});
      const Quat orientation = random.orientation();
      add_twin(twins[i % twins.size()], static_cast<Motion>(random.below(3)), position, orientation);
    }
    const Twin mesh = add_mesh_twin(world, random);
    add_twin(mesh, Motion::Static, {2, 1, 0}, random.orientation());
    const Twin field = add_field_twin(world, random);
    add_twin(field, Motion::Kinematic, {-3, 0, 2}, random.orientation());
    const Position up = normalized(Position{1, 8, 0});
    add_twin({world.add_shape(Plane{{1, 8, 0}, -1}), {{.centre = -up, .plane_normal = up}}}, Motion::Static, {0, -5, 0},
             normalized(Quat{0.1F, 0, 0, 1}));
  }

  Position somewhere() { return centre + random.in_box({7, 7, 7}); }
  Vec3 heading() { return vector_cast<float>(random.in_ball() * 3.0); }
  const Twin& some_twin() { return twins[random.below(twins.size())]; }

  Position centre;
  World world;
  tools::Random random{41};
  std::vector<Twin> twins = add_solid_twins(world, random);
  std::vector<std::vector<KnownSolid>> pieces;  ///< by body index, and from the centre
};

}  // namespace scree
