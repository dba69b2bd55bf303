// A part's contacts with a mesh, which are found in floats and lanes, against GJK and EPA on every triangle in doubles.
#include <gtest/gtest.h>

#include <deque>

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/geometry/near_triangles.hpp"
#include "model/shapes/shape.hpp"
#include "scenery/grounds.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

using geometry::Convex;
using geometry::Vector;

constexpr std::uint64_t part_kinds = 7;

/// Its proportions are up to 20 to 1.
Shape random_part(std::uint64_t kind, double size, tools::Random& random) {
  const auto side = [&] { return static_cast<float>(size * (random.below(4) == 0 ? 0.05 : random.uniform(0.4, 1))); };
  const Vec3 half{side(), side(), side()};
  if (kind == 0) return make_shape(Sphere{half.x});
  if (kind == 1) return make_shape(Capsule{half.x, half.y});
  if (kind == 2) return make_shape(Box{half});
  if (kind == 3) return make_shape(Cylinder{half.x, half.y});
  if (kind == 4) return make_shape(Cone{half.x, half.y});
  if (kind == 5) return make_shape(Ellipsoid{half});
  Hull hull;
  for (std::uint64_t i = 8 + random.below(60); i > 0; --i)
    hull.points.push_back(scale(half, geometry::narrow(normalized(random.in_ball()))));
  return make_shape(hull);
}

/// One triangle about as large as the part, one that is ten thousand times larger, or rough ground.
Shape random_ground(std::uint64_t kind, double size, tools::Random& random) {
  Mesh mesh{.triangles = {{0, 1, 2}}};
  if (kind == 0) {
    for (int i = 0; i < 3; ++i) mesh.vertices.push_back(geometry::narrow(random.in_ball() * (2 * size)));
  } else if (kind == 1) {
    const Quat turn = random.orientation();
    for (const Vec3& corner : {Vec3{-1, 0, 0}, Vec3{1, 0, 0}, Vec3{0, 0, 1}})
      mesh.vertices.push_back(rotate(turn, corner * static_cast<float>(1e4 * size)));
  } else {
    const double roughness = random.uniform(0, 0.3) * size;
    mesh = soup_of(height_field(8, 8, static_cast<float>(0.4 * size), [&](float, float) {
      return static_cast<float>(random.uniform(-roughness, roughness));
    }));
  }
  return make_shape(mesh);
}

/// A random part on a straight path through random ground, at the point where it first touches.
struct Encounter {
  tools::Random random;
  double size;
  Shape part;
  Shape ground;
  Convex body;
  Vector way;  ///< unit
  double slop;
  bool meets = false;

  explicit Encounter(std::uint64_t seed)
      : random(seed),
        size(std::pow(10.0, random.uniform(-3, 2))),
        part(random_part(seed % part_kinds, size, random)),
        ground(random_ground(seed / part_kinds % 3, size, random)),
        way(normalized(random.in_ball())),
        slop(std::min(2 * part.parts[0].bounding_radius, 20 * part.parts[0].inner_radius) / 1000) {
    body = Convex::of(part.parts[0], geometry::Frame::at(way * (-8 * size), random.orientation()));
    double earliest = 16 * size;
    for (std::uint32_t i = 0; i < mesh().triangles.size(); ++i) {
      if (const auto arrival = geometry::cast(Convex::of(mesh().corners(i)), body, way, earliest, slop / 100)) {
        earliest = arrival->time;
        meets = earliest > 0;
      }
    }
    body = body.moved(way * earliest);
  }

  [[nodiscard]] const MeshGeometry& mesh() const { return *ground.parts[0].mesh; }

  /// Any normal bounds the distance from below, so those of some contacts may improve on EPA's.
  [[nodiscard]] double distance(const Convex& solid, const geometry::MeshContacts& contacts = {}) const {
    double least = geometry::endless;
    for (std::uint32_t i = 0; i < mesh().triangles.size(); ++i) {
      const Convex triangle = Convex::of(mesh().corners(i));
      double best = geometry::separation(triangle, solid, slop / 100).distance;
      for (const geometry::MeshManifold& manifold : contacts.manifolds)
        best = std::max(best, separation_along(triangle, solid, normalized(geometry::widen(manifold.normal))).distance);
      least = std::min(least, best);
    }
    return least;
  }
};

template <class Check>
void for_each_encounter(const Check& check) {
  geometry::MeshScratch scratch(std::pmr::get_default_resource());
  const auto [first, last] = chosen_seeds(1, 1050);
  std::uint64_t met = 0;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Encounter encounter(seed);
    if (!encounter.meets) continue;
    ++met;
    check(encounter, scratch);
  }
  EXPECT_GT(met, (last - first) / 2);
}

/// The least separation of any point once the part has moved, to first order.
double least_separation(const geometry::MeshContacts& contacts, const Vector& displacement = {}) {
  double least = geometry::endless;
  for (const geometry::MeshManifold& manifold : contacts.manifolds) {
    for (const geometry::MeshManifold::Point& point : manifold.points())
      least = std::min(least, point.separation + dot(displacement, geometry::widen(manifold.normal)));
  }
  return least;
}

TEST(MeshGeometry, DeepestPointHasTheTrueDepthAndLiesOnBoth) {
  for_each_encounter([](const Encounter& e, geometry::MeshScratch& scratch) {
    const Convex body = e.body.moved(e.way * (4 * e.slop));
    const auto contacts = baseline::collide_with_mesh(e.mesh(), body, {{}, e.slop, e.slop}, 0, scratch);
    // EPA can stop short on a thin ellipsoid, but no overlap is deeper than the way that the part has come.
    EXPECT_NEAR(least_separation(contacts), std::max(e.distance(body, contacts), -4 * e.slop), e.slop);
    for (const geometry::MeshManifold& manifold : contacts.manifolds) {
      for (const geometry::MeshManifold::Point& point : manifold.points()) {
        if (point.separation > 0) continue;
        const Vector on_core = body.frame.origin + geometry::widen(point.position);
        const Vector on_mesh = on_core - geometry::widen(manifold.normal) * (body.radius + point.separation);
        EXPECT_LT(e.distance(Convex::ball(on_mesh)), 12 * e.slop);
        EXPECT_LT(geometry::separation(body, Convex::ball(on_core), e.slop / 100).distance, 4 * e.slop);
      }
    }
  });
}

TEST(MeshGeometry, PartThatIsClearGetsNoOverlapAndATrueGap) {
  for_each_encounter([](Encounter& e, geometry::MeshScratch& scratch) {
    const Convex body = e.body.moved(e.way * (-e.slop * std::pow(10.0, e.random.uniform(0, 3))));
    const double distance = e.distance(body);
    const double margin = 20 * e.slop;
    const auto contacts =
        baseline::collide_with_mesh(e.mesh(), body, {{}, margin, e.slop}, static_cast<float>(e.size / 2), scratch);
    if (contacts.manifolds.empty()) {
      EXPECT_GT(distance, margin - e.slop);
      EXPECT_LT(contacts.gap, distance + e.slop);
      EXPECT_GT(contacts.gap, margin - e.slop);
    } else {
      EXPECT_GT(least_separation(contacts), -e.slop / 4);
      EXPECT_LT(least_separation(contacts), distance + e.slop);
    }
  });
}

TEST(MeshGeometry, ContactsStopAMovingPartWhereItWouldTouch) {
  for_each_encounter([](Encounter& e, geometry::MeshScratch& scratch) {
    const double travel = e.size * e.random.uniform(0.05, 1);
    const Convex body = e.body.moved(e.way * (-travel / 2));
    const auto contacts = baseline::collide_with_mesh(e.mesh(), body, {e.way * travel, 5 * e.slop, e.slop}, 0, scratch);
    // Wherever the contacts let it go, it is no more than a few slops deep.
    for (const double share : {0.55, 0.75, 1.0}) {
      if (least_separation(contacts, e.way * (share * travel)) < 0) continue;
      EXPECT_GT(e.distance(body.moved(e.way * (share * travel))), -3 * e.slop);
    }
    EXPECT_GT(least_separation(contacts), -e.slop);
  });
}

TEST(MeshGeometry, SearchListsEveryTriangleThatIsReached) {
  for_each_encounter([](Encounter& e, geometry::MeshScratch& scratch) {
    const Vector displacement = e.random.in_ball() * (e.size * (e.random.below(2) == 0 ? 0.1 : 5));
    const double margin = 20 * e.slop;
    baseline::find_near_triangles(e.mesh(), e.body, {displacement, margin}, 0, scratch.near);
    Convex swollen = e.body;
    swollen.radius += margin - e.slop;
    for (std::uint32_t i = 0; i < e.mesh().triangles.size(); ++i) {
      if (std::ranges::count(scratch.near, i) != 0) continue;
      EXPECT_FALSE(geometry::cast(Convex::of(e.mesh().corners(i)), swollen, displacement, 1, e.slop / 16)) << i;
    }
  });
}

/// Every number in a part's contacts.
std::vector<float> numbers_in(const geometry::MeshContacts& contacts) {
  if (contacts.manifolds.empty()) return {contacts.gap};
  std::vector<float> numbers;
  const auto add = [&](const Vec3& v, float w) { numbers.insert(numbers.end(), {v.x, v.y, v.z, w}); };
  for (const geometry::MeshManifold& manifold : contacts.manifolds) {
    add(manifold.normal, static_cast<float>(manifold.count));
    for (const geometry::MeshManifold::Point& point : manifold.points()) add(point.position, point.separation);
  }
  return numbers;
}

TEST(MeshGeometry, PartGetsTheSameContactsAmongOthersAsAlone) {
  geometry::MeshScratch alone(std::pmr::get_default_resource());
  geometry::MeshGroupScratch together(std::pmr::get_default_resource());
  std::uint64_t seed = 0;
  for (std::size_t count = 1; count <= geometry::MeshQuery::most_at_once; ++count) {
    std::deque<Encounter> encounters;
    std::vector<geometry::MeshQuery> queries;
    std::vector<std::vector<float>> expected;
    for (std::size_t i = 0; i < count; ++i) {
      // Three in a row share a mesh, and the first of them is clear of it.
      const Encounter& e = i % 3 == 0 ? encounters.emplace_back(++seed) : encounters.back();
      const Convex body = e.body.moved(e.way * (i % 3 == 0 ? -e.size : static_cast<double>(i) * e.slop));
      const geometry::Approach approach{e.way * e.slop, 5 * e.slop, e.slop};
      const auto lookout = static_cast<float>(e.size / 4);
      queries.push_back({&e.mesh(), body.frame.origin, body.moved(-body.frame.origin), approach, lookout});
      expected.push_back(numbers_in(baseline::collide_with_mesh(e.mesh(), body, approach, lookout, alone)));
    }
    std::vector<std::vector<float>> found(count);
    baseline::collide_with_meshes(queries, together, [&](std::size_t i, const geometry::MeshContacts& contacts) {
      found[i] = numbers_in(contacts);
    });
    EXPECT_EQ(found, expected) << count;
  }
}

}  // namespace
}  // namespace scree
