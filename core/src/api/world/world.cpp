// World: construction, the step, shapes and inspection, and the functions of access.hpp.
#include "api/world/access.hpp"
#include "api/world/world_data.hpp"
#include "base/math/digest.hpp"
#include "model/schema/checks.hpp"
#include "parallel/float_mode.hpp"
#include "simd/cpu.hpp"

namespace scree {
namespace {

Isa choose_isa(Isa wanted) {
  if (wanted > Isa::Avx2) check::fail("isa", "must be Auto, Baseline or Avx2");
  if (wanted == Isa::Avx2 && !can_run_avx2()) check::fail("isa", "this CPU cannot run avx2", ErrorCode::Unsuitable);
  return wanted != Isa::Auto ? wanted : can_run_avx2() ? Isa::Avx2 : Isa::Baseline;
}

/// Checks one setting, beside the defaults of the rest.
WorldSettings checked_setting(const WorldSettings& settings) {
  const FloatGuard guard;
  return schema::checked(settings);
}

WorldSettings resolved(WorldSettings settings) {
  check::between("threads", settings.threads, 0, 4096);
  settings.isa = choose_isa(settings.isa);
  if (settings.memory == nullptr) settings.memory = std::pmr::get_default_resource();
  return settings;
}

}  // namespace

std::string_view to_string(Isa isa) { return isa == Isa::Avx2 ? "avx2" : isa == Isa::Baseline ? "baseline" : "auto"; }

World::World() : World(WorldSettings{}) {}
World::World(const WorldSettings& settings) {
  const FloatGuard guard;
  data_ = Data::make(resolved(schema::checked(settings)));
}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

void World::step(float dt, int substeps) { take_step(*this, dt, substeps, nullptr); }

WorldSettings World::settings() const { return data_->settings; }

void World::set_gravity(const Vec3& gravity) {
  const FloatGuard guard;
  if (checked_setting({.gravity = gravity}).gravity == data_->settings.gravity) return;
  data_->settings.gravity = gravity;
  data_->resting.wake_where([&](BodyIndex index) { return data_->bodies.inertias[index].gravity_scale != 0; });
}

void World::set_integrator(Integrator integrator) {
  data_->settings.integrator = checked_setting({.integrator = integrator}).integrator;
}

void World::set_max_refinement(int level) {
  data_->settings.max_refinement = checked_setting({.max_refinement = level}).max_refinement;
}

void World::set_accuracy(float share) { data_->settings.accuracy = checked_setting({.accuracy = share}).accuracy; }

ShapeId World::add_shape(const Sphere& sphere) { return data_->add_shape(sphere); }
ShapeId World::add_shape(const Box& box) { return data_->add_shape(box); }
ShapeId World::add_shape(const Capsule& capsule) { return data_->add_shape(capsule); }
ShapeId World::add_shape(const Cylinder& cylinder) { return data_->add_shape(cylinder); }
ShapeId World::add_shape(const Cone& cone) { return data_->add_shape(cone); }
ShapeId World::add_shape(const Ellipsoid& ellipsoid) { return data_->add_shape(ellipsoid); }
ShapeId World::add_shape(const CustomConvex& convex) { return data_->add_shape(convex, data_->shapes.next_id()); }
ShapeId World::add_shape(const Mesh& mesh) { return data_->add_shape(mesh); }
ShapeId World::add_shape(const HeightField& field) { return data_->add_shape(field); }
ShapeId World::add_shape(const Plane& plane) { return data_->add_shape(plane); }
ShapeId World::add_shape(const Hull& hull) { return data_->add_shape(hull); }

ShapeId World::add_shape(const ScaledHull& scaled) {
  const FloatGuard guard;
  ShapeTable& shapes = data_->shapes;
  if (!shapes.contains(scaled.hull)) check::fail("hull", "is not a shape of this world", ErrorCode::StaleHandle);
  return shapes.add(
      scaled_hull_of(shapes.entries()[scaled.hull.index].solid, scaled.scale, shape_memory(data_->settings.memory)));
}

ShapeId World::add_shape(const Compound& compound) {
  const FloatGuard guard;
  std::vector<SolidChild> children;
  check_each("children", compound.children.size(), [&](std::size_t i) {
    const Compound::Child& child = compound.children[i];
    check::shape(data_->shapes, child.shape);
    children.push_back({data_->shapes.entries()[child.shape.index].solid,
                        child.position,
                        child.orientation,
                        {child.material, child.filter, child.sensor}});
  });
  return data_->shapes.add(compound_of(children, shape_memory(data_->settings.memory)));
}

void World::remove_shape(ShapeId shape) {
  check::shape(data_->shapes, shape);
  if (const std::size_t users = data_->shapes.users(shape.index); users != 0) {
    check::fail("shape", "is still used by " + std::to_string(users) + (users == 1 ? " body" : " bodies"),
                ErrorCode::Unsuitable);
  }
  data_->shapes.remove(shape.index);
}

ShapeProperties World::shape_properties(ShapeId shape) const {
  const FloatGuard guard;
  const Solid& solid = check::shape(data_->shapes, shape);
  try {
    return moving_shape(solid).properties;
  } catch (const Error&) {
    return solid.shape.properties;  // A mesh may be good scenery, though it is too large or too small to have a mass.
  }
}

bool World::contains_shape(ShapeId shape) const { return data_->shapes.contains(shape); }

std::vector<ShapeId> World::shapes() const {
  const ShapeTable& table = data_->shapes;
  std::vector<ShapeId> all;
  for (std::uint32_t index = 0; index < table.entries().size(); ++index) {
    const ShapeId shape{index, table.entries()[index].generation};
    if (table.contains(shape)) all.push_back(shape);
  }
  return all;
}

std::uint64_t World::state_hash() const {
  const FloatGuard guard;
  const Bodies& bodies = data_->bodies;
  Digest digest;
  for (Slot slot = 0; slot < bodies.slots.size(); ++slot) {
    if (bodies.slots[slot].index == none) continue;
    const auto [position, orientation, velocity, angular_velocity] = state_of(bodies, bodies.slots[slot].index);
    digest.add(std::uint64_t{slot} << 32U | bodies.slots[slot].generation);
    digest.add(position);
    for (const double value : {orientation.x, orientation.y, orientation.z, orientation.w}) digest.add(value);
    digest.add(velocity);
    digest.add(angular_velocity);
  }
  add_to_digest(digest, bodies.space);
  return digest.value();
}

std::span<const BodyId> World::set_aside() const { return data_->set_aside; }

StepProfile World::profile() const { return data_->profiler.profile(); }

void World::set_tracing(bool tracing) {
  data_->team.set_tracing(tracing);
  data_->is_tracing = tracing;
}

bool World::is_tracing() const { return data_->is_tracing; }

struct WorldAccess {
  static Simulation& of(const World& world) { return *world.data_; }
};

WorldView view_of(const World& world) {
  const Simulation& simulation = WorldAccess::of(world);
  return {simulation.settings, simulation.bodies, simulation.shapes, simulation.query_trees,
          simulation.contact_hook.get()};
}

WorldState& world_state(World& world) { return WorldAccess::of(world); }
const WorldState& world_state(const World& world) { return WorldAccess::of(world); }
Team& team_of(const World& world) { return WorldAccess::of(world).team; }
const Census& census_of(const World& world) { return WorldAccess::of(world).census; }
void reset_query_trees(World& world) { WorldAccess::of(world).query_trees.forget(); }
void free_batches(World& world) {
  for (PlanScratch& scratch : WorldAccess::of(world).scratch.work.solver.scratch) scratch.batches.shrink_to_fit(0);
}
Overlap find_deepest_overlap(World& world) { return find_deepest_overlap(WorldAccess::of(world)); }

void check_step(float dt, int substeps) {
  check::between("dt", check::positive("dt", dt), 1e-12F, 1e9);
  check::between("substeps", substeps, 1, 10'000);
}

void take_step(World& world, float dt, int substeps, RankBoundary* boundary) {
  const FloatGuard guard;
  check_step(dt, substeps);
  if (world_state(world).bodies.space.is_driven()) prepare_box(world_state(world), dt);
  const TrajectoryStep along_trajectories(world_state(world), dt);
  const TargetPursuit pursuit(world_state(world), dt);
  take_step(WorldAccess::of(world), dt, substeps, boundary);
}

}  // namespace scree
