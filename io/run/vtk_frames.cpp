#include "run/vtk_frames.hpp"

#include <algorithm>
#include <map>

#include "run/measures.hpp"
#include "scree/draw.hpp"

namespace scree::tools {
namespace {

/// The numbers in the `kind` array, which must not follow the library's enumeration if that changes.
std::uint8_t kind_number(ShapeKind kind) {
  constexpr std::array kinds{ShapeKind::Sphere, ShapeKind::Ellipsoid, ShapeKind::Box,  ShapeKind::Cylinder,
                             ShapeKind::Cone,   ShapeKind::Capsule,   ShapeKind::Hull, ShapeKind::Compound};
  const ShapeKind acts_as = kind == ShapeKind::Mesh ? ShapeKind::Hull : kind;
  return static_cast<std::uint8_t>(std::ranges::find(kinds, acts_as) - kinds.begin());
}

/// Bodies share shapes, and the outline of a hull takes a pass over its corners.
class Outlines {
 public:
  explicit Outlines(const World& world) : world_(world) {}

  const ShapeOutline& of(ShapeId shape) {
    const auto [entry, is_new] = known_.try_emplace(shape);
    if (is_new && shape != ShapeId{}) entry->second = shape_outline(world_, shape);
    return entry->second;
  }

 private:
  const World& world_;
  std::map<ShapeId, ShapeOutline> known_;
};

}  // namespace

PolyData body_points(const SceneWorld& made, Processes& processes) {
  PolyData data(PolyData::Cells::Vertices);
  const auto ids = data.point_array<std::uint64_t>("id");
  const auto kinds = data.point_array<std::uint8_t>("kind");
  const auto radii = data.point_array<float>("radius");
  const auto sizes = data.point_array<float>("size", 3);
  const auto offsets = data.point_array<float>("offset", 3);
  const auto orientations = data.point_array<float>("orientation", 4);
  const auto velocities = data.point_array<float>("velocity", 3);
  const auto spins = data.point_array<float>("angular_velocity", 3);
  const auto forces = data.point_array<float>("force", 3);
  const auto masses = data.point_array<float>("mass");
  const auto awake = data.point_array<std::uint8_t>("awake");

  const World& world = made.world;
  Outlines outlines(world);
  std::vector<BodyId> bodies;
  std::ranges::copy_if(made.bodies(), std::back_inserter(bodies),
                       [&](BodyId body) { return world.motion(body) == Motion::Dynamic; });
  const std::vector<ContactLoad> loads = processes.contact_loads(world, bodies);
  for (std::size_t i = 0; const BodyId body : bodies) {
    const auto [position, q, velocity, spin] = world.state(body);
    const auto [kind, centre, half] = outlines.of(world.shape(body));
    data.corners().add(data.point_count());
    data.points().add(position);
    ids.add(made.id_of(body));
    kinds.add(kind_number(kind));
    radii.add(std::max({half.x, half.y, half.z}));
    sizes.add(half * 2.0F);
    offsets.add(rotate(q, centre));
    for (const float part : {q.w, q.x, q.y, q.z}) orientations.add(part);  // VTK has the scalar first
    velocities.add(velocity);
    spins.add(spin);
    forces.add(loads[i++].force);
    masses.add(world.mass_properties(body).mass);
    awake.add(world.is_awake(body) ? 1 : 0);
  }
  return data;
}

PolyData contact_lines(const SceneWorld& made) {
  PolyData data(PolyData::Cells::Lines);
  const auto first_ids = data.cell_array<std::uint64_t>("id_a");
  const auto second_ids = data.cell_array<std::uint64_t>("id_b");
  const auto forces = data.cell_array<float>("force", 3);
  const auto normal_forces = data.cell_array<float>("normal_force");
  const auto overlaps = data.cell_array<float>("overlap");

  const World& world = made.world;
  for (const TouchingPair& pair : touching_pairs(made)) {
    for (const BodyId body : {pair.a, pair.b}) {
      const bool is_free = world.contains(body) && world.motion(body) == Motion::Dynamic;
      data.corners().add(data.point_count());
      data.points().add(is_free ? centre_of_mass(world, body) : pair.point);
    }
    first_ids.add(made.id_of(pair.a));
    second_ids.add(made.id_of(pair.b));
    forces.add(pair.force);
    normal_forces.add(pair.normal_force);
    overlaps.add(pair.overlap);
  }
  return data;
}

std::vector<PlacedShape> placed_shapes(const SceneWorld& made, Motion motion) {
  const World& world = made.world;
  std::vector<PlacedShape> shapes;
  for (const BodyId body : made.bodies()) {
    if (world.motion(body) != motion || world.is_sensor(body) || world.shape(body) == ShapeId{}) continue;
    shapes.push_back({made.id_of(body), world.shape(body), world.position(body), world.orientation(body)});
  }
  return shapes;
}

PolyData surfaces(const World& world, const std::vector<PlacedShape>& shapes) {
  PolyData data(PolyData::Cells::Triangles);
  const auto ids = data.cell_array<std::uint64_t>("id");
  std::map<ShapeId, TriangleMesh> meshes;
  for (const auto& [id, shape, position, orientation] : shapes) {
    const auto [entry, is_new] = meshes.try_emplace(shape);
    if (is_new) entry->second = tessellate(world, shape);
    const std::int64_t first = data.point_count();
    for (const Vec3& vertex : entry->second.vertices) {
      data.points().add(position + vector_cast<double>(rotate(orientation, vertex)));
    }
    for (const auto& triangle : entry->second.triangles) {
      for (const std::uint32_t corner : triangle) data.corners().add(first + corner);
      ids.add(id);
    }
  }
  return data;
}

}  // namespace scree::tools
