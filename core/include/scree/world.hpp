#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "scree/body.hpp"
#include "scree/export.hpp"
#include "scree/math.hpp"
#include "scree/profile.hpp"
#include "scree/shapes.hpp"

namespace scree {

class Executor;

/// The instruction set that the kernels run on. It changes the speed, never the result.
enum class Isa : std::uint8_t {
  Auto,      ///< the fastest that this CPU has
  Baseline,  ///< SSE2 on x86, NEON on ARM
  Avx2,
};

/// "auto", "baseline" or "avx2".
SCREE_API std::string_view to_string(Isa isa);

/// How a body that touches nothing follows its forces. See docs/forces.md.
enum class Integrator : std::uint8_t {
  SemiImplicitEuler,  ///< first order; energy oscillates but does not drift
  ExplicitEuler,      ///< first order; an oscillation gains energy
  Verlet,             ///< second order, and exact under gravity; energy does not drift
};

/// Overlap is undone by moving bodies apart after each step, by `percent` · max(depth − slop, 0), shared by inverse
/// mass.
struct SplitImpulse {
  float percent = 0.8F;       ///< above 0, and at most 1
  std::optional<float> slop;  ///< m; 0.005 of the pair's size if not given
};

struct WorldSettings {
  Vec3 gravity{0, -9.81F, 0};  ///< m/s²
  /// m: tolerances follow the diameter of each pair's smaller body, up to this. Small bodies need no change to it.
  float length_scale = 1;
  /// m/s: slower impacts do not bounce. If not given, it is the speed of a fall through a twentieth of the pair's
  /// size: 1 m/s for bodies of 1 m, and 4 cm/s for a bead of 2 mm. Without gravity, every impact then bounces.
  std::optional<float> restitution_threshold;
  /// Whether bodies that are in equilibrium are left out of the step until something disturbs them.
  bool sleep = true;
  /// How many threads a step may use, the calling one included; 0 for all that the machine offers.
  int threads = 0;
  Isa isa = Isa::Auto;
  /// Where all that the world keeps gets its memory; the default resource if null. It must be safe to call from
  /// several threads, and outlive the world, its snapshots and the worlds restored from those.
  std::pmr::memory_resource* memory = nullptr;
  Integrator integrator = Integrator::SemiImplicitEuler;
  /// If given, contacts are rigid and overlap is undone in this way. Otherwise they are soft, and push it out.
  std::optional<SplitImpulse> split_impulse;
  /// If given, it supplies the threads and `threads` is ignored. It must outlive the world. See executor.hpp.
  Executor* executor = nullptr;
  /// The deepest level to which an island may be refined, from 0, which never refines, to `deepest_level`. It caps the
  /// work: at level n an island takes the step in 4ⁿ parts. See docs/accuracy.md.
  int max_refinement = 4;
  /// The overlap that a lasting load may cause before its island is refined, as a share of a body's thickness: from
  /// 10⁻⁶ to 1. A large island is allowed up to four times as much.
  float accuracy = 0.01F;
};

/// Shapes, bodies, and the step that moves them. Queries, events, forces, joints and characters have headers of their
/// own.
///
/// A call with a bad argument or a stale handle throws `Error` and changes nothing; a bulk call checks all of its
/// elements first. A call that runs out of memory throws `std::bad_alloc`, and the world stays usable.
/// Calls that take a const world, free functions too, may run together on many threads. Any other call needs the world
/// to itself. Different worlds are independent.
class SCREE_API World {
 public:
  static constexpr int default_substeps = 4;

  World();
  explicit World(const WorldSettings& settings);
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Advances by `dt` seconds, finding contacts once and solving them in each of `substeps` equal parts.
  /// Forces and torques act throughout the step and are then cleared.
  void step(float dt, int substeps = default_substeps);

  // ---- Settings

  /// With the threads, instruction set, threshold and memory that are in use in place of the automatic choices.
  [[nodiscard]] WorldSettings settings() const;
  /// Wakes every body whose gravity scale is not 0.
  void set_gravity(const Vec3& gravity);
  void set_integrator(Integrator integrator);
  /// These two hold from the next step on. They wake no body, so a host may change them at every frame.
  void set_max_refinement(int level);
  void set_accuracy(float share);

  // ---- Shapes

  ShapeId add_shape(const Sphere& sphere);
  ShapeId add_shape(const Box& box);
  ShapeId add_shape(const Capsule& capsule);
  ShapeId add_shape(const Cylinder& cylinder);
  ShapeId add_shape(const Cone& cone);
  ShapeId add_shape(const Ellipsoid& ellipsoid);
  ShapeId add_shape(const CustomConvex& convex);
  ShapeId add_shape(const Plane& plane);
  ShapeId add_shape(const Hull& hull);
  ShapeId add_shape(const ScaledHull& scaled);
  ShapeId add_shape(const Mesh& mesh);
  ShapeId add_shape(const HeightField& field);
  ShapeId add_shape(const Compound& compound);
  /// No body may be using the shape. Compounds that were made from it keep working.
  void remove_shape(ShapeId shape);
  [[nodiscard]] ShapeProperties shape_properties(ShapeId shape) const;
  /// As much of a rectangle as lies within a height field; by default, the whole field.
  [[nodiscard]] HeightPatch heights(ShapeId field, std::uint32_t first_column = 0, std::uint32_t first_row = 0,
                                    std::uint32_t columns = UINT32_MAX, std::uint32_t rows = UINT32_MAX) const;
  /// Changes a height field for every body that has it, none of which may be dynamic, and wakes what sleeps near the
  /// change. Snapshots and other worlds keep the heights that they had.
  void set_heights(ShapeId field, const HeightPatch& patch);
  [[nodiscard]] bool contains_shape(ShapeId shape) const;
  /// Every shape, by ascending index.
  [[nodiscard]] std::vector<ShapeId> shapes() const;

  // ---- Bodies

  BodyId add_body(const BodyDefinition& definition);
  std::vector<BodyId> add_bodies(std::span<const BodyDefinition> definitions);
  void remove_body(BodyId body);
  void remove_bodies(std::span<const BodyId> bodies);
  [[nodiscard]] bool contains(BodyId body) const;
  [[nodiscard]] std::size_t body_count() const;
  /// Every body, by ascending index.
  [[nodiscard]] std::vector<BodyId> bodies() const;

  // ---- State. A change wakes the body and whatever was resting on it.

  [[nodiscard]] Position position(BodyId body) const;
  [[nodiscard]] Quat orientation(BodyId body) const;
  [[nodiscard]] Vec3 velocity(BodyId body) const;
  [[nodiscard]] Vec3 angular_velocity(BodyId body) const;
  [[nodiscard]] BodyState state(BodyId body) const;
  void read_states(std::span<const BodyId> bodies, std::span<BodyState> states) const;
  /// m/s: of the point of the body that is at this place in the world. It leaves out the surface velocity.
  [[nodiscard]] Vec3 point_velocity(BodyId body, const Position& point) const;
  /// The smallest box around the body where it stands. That of a mesh which is turned may be larger, and that of a
  /// plane is infinite.
  [[nodiscard]] WorldBox bounds(BodyId body) const;

  void set_pose(BodyId body, const Position& position, const Quat& orientation);
  void set_velocity(BodyId body, const Vec3& velocity);
  void set_angular_velocity(BodyId body, const Vec3& angular_velocity);
  void set_state(BodyId body, const BodyState& state);
  void set_states(std::span<const BodyId> bodies, std::span<const BodyState> states);
  /// Makes bodies as if they had just been added in their present states: it forgets their contacts, their joints'
  /// forces and turns, their pending forces and their rest. Static ones are skipped. If no other body can move, the
  /// steps that follow are those of a new world, to the bit. See docs/state.md.
  void reset_bodies(std::span<const BodyId> bodies);

  // ---- Targets, for kinematic bodies

  /// The next step moves the body to this pose at a steady velocity, whatever its `dt`, so that it carries what rides
  /// on it. The step after that stops it, unless it has a new target. Setting its state drops the target. A disabled
  /// body is put there at once.
  void set_target_pose(BodyId body, const Position& position, const Quat& orientation);
  void set_target_poses(std::span<const BodyId> bodies, std::span<const TargetPose> poses);
  /// Nothing once the body has stopped there.
  [[nodiscard]] std::optional<TargetPose> target_pose(BodyId body) const;

  // ---- Forces and impulses, in world axes. Unless zero they wake a dynamic body. They do nothing to the other kinds,
  // or to a disabled body.

  void apply_force(BodyId body, const Vec3& force);
  void apply_force_at(BodyId body, const Vec3& force, const Position& point);
  void apply_torque(BodyId body, const Vec3& torque);
  void apply_impulse(BodyId body, const Vec3& impulse);
  void apply_impulse_at(BodyId body, const Vec3& impulse, const Position& point);
  void apply_angular_impulse(BodyId body, const Vec3& impulse);

  void apply_forces(std::span<const BodyId> bodies, std::span<const Vec3> forces);
  void apply_torques(std::span<const BodyId> bodies, std::span<const Vec3> torques);
  void apply_impulses(std::span<const BodyId> bodies, std::span<const Vec3> impulses);
  void apply_angular_impulses(std::span<const BodyId> bodies, std::span<const Vec3> impulses);

  // ---- Properties

  /// The body's definition as it stands now, but for its density, mass, centre of mass and inertia, which are unset.
  [[nodiscard]] BodyDefinition properties(BodyId body) const;
  /// Changes all that a definition says but the shape, motion, state and mass, and whether the body is a particle.
  void set_properties(BodyId body, const BodyDefinition& properties);

  [[nodiscard]] ShapeId shape(BodyId body) const;
  [[nodiscard]] Motion motion(BodyId body) const;
  /// For a static or kinematic body, those that it would have as a dynamic one.
  [[nodiscard]] MassProperties mass_properties(BodyId body) const;
  [[nodiscard]] Material material(BodyId body) const;
  [[nodiscard]] Damping damping(BodyId body) const;
  [[nodiscard]] float gravity_scale(BodyId body) const;
  [[nodiscard]] AxisLocks locks(BodyId body) const;
  [[nodiscard]] std::uint64_t user_data(BodyId body) const;
  [[nodiscard]] CollisionFilter filter(BodyId body) const;
  [[nodiscard]] Vec3 surface_velocity(BodyId body) const;
  [[nodiscard]] bool is_sensor(BodyId body) const;
  [[nodiscard]] bool is_bullet(BodyId body) const;
  [[nodiscard]] bool is_hooked(BodyId body) const;
  [[nodiscard]] bool is_particle(BodyId body) const;
  [[nodiscard]] bool is_enabled(BodyId body) const;
  [[nodiscard]] bool can_sleep(BodyId body) const;
  /// Whether the body is a dynamic one whose mesh is convex, and so collides as a hull of the same shape.
  [[nodiscard]] bool collides_as_hull(BodyId body) const;

  /// Keeps the body's density, and takes its mass, centre and inertia from the new shape.
  void set_shape(BodyId body, ShapeId shape);
  void set_motion(BodyId body, Motion motion);
  /// Keeps the body's pose, its velocity and its angular momentum.
  void set_mass_properties(BodyId body, const MassProperties& properties);
  void set_material(BodyId body, const Material& material);
  void set_damping(BodyId body, const Damping& damping);
  void set_gravity_scale(BodyId body, float scale);
  void set_locks(BodyId body, const AxisLocks& locks);
  void set_user_data(BodyId body, std::uint64_t user_data);
  void set_filter(BodyId body, const CollisionFilter& filter);
  void set_surface_velocity(BodyId body, const Vec3& velocity);
  void set_sensor(BodyId body, bool sensor);
  void set_bullet(BodyId body, bool bullet);
  void set_hooked(BodyId body, bool hooked);
  /// Disabling a body wakes what rested on it. The next step reports the end of its contacts and sensor overlaps.
  void set_enabled(BodyId body, bool enabled);
  void set_can_sleep(BodyId body, bool can_sleep);

  // ---- Materials

  /// Enters a material in the world's table under its id, in place of any that has that id. A body takes a copy of its
  /// material, so those that are already in the world do not change.
  void define_material(const Material& material);
  [[nodiscard]] std::optional<Material> find_material(std::uint32_t id) const;
  /// The whole table, by ascending id.
  [[nodiscard]] std::vector<Material> materials() const;

  // ---- Pairs

  /// A pair that is switched off does not collide, whatever its filters say. This lasts until either body is removed.
  void set_pair_enabled(BodyId a, BodyId b, bool enabled);
  [[nodiscard]] bool is_pair_enabled(BodyId a, BodyId b) const;
  /// Sets the coefficients for contacts between two `Material::id`s, not both 0, or with nothing restores the usual
  /// mixing. Wakes the bodies that have such a contact.
  void set_pair_material(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material);
  [[nodiscard]] std::optional<Material> pair_material(std::uint32_t a, std::uint32_t b) const;

  // ---- Sleep

  /// False for static and disabled bodies, and true for other kinematic ones.
  [[nodiscard]] bool is_awake(BodyId body) const;
  /// Wakes a sleeping body along with its island.
  void wake(BodyId body);
  /// Stops a dynamic body and puts it to sleep now, with all the dynamic bodies that touch it or are jointed to it,
  /// however indirectly. They need not have taken a step, so bodies can start asleep. An island stays awake if one of
  /// its bodies cannot sleep, or is jointed to a kinematic body that is moving.
  void put_to_sleep(BodyId body);
  void put_to_sleep(std::span<const BodyId> bodies);

  // ---- Inspection

  /// A digest of every body's handle and state. Worlds that were given the same calls have the same hash.
  [[nodiscard]] std::uint64_t state_hash() const;
  [[nodiscard]] StepProfile profile() const;
  /// Whether steps record `StepProfile::tasks`.
  void set_tracing(bool tracing);
  [[nodiscard]] bool is_tracing() const;
  /// The bodies whose state stopped being finite in the last step, by ascending index. Each was left at its last finite
  /// pose as a static body that collides with nothing, so that the fault does not spread. The span lasts until the
  /// next step.
  [[nodiscard]] std::span<const BodyId> set_aside() const;

 private:
  friend struct WorldAccess;
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace scree
