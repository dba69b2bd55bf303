// Scree for C99, and for any language that can call C. docs/c-api.md introduces it. A name or a field means what its
// counterpart does in the C++ headers. Units are SI and angles are radians.
//
// Errors.   A call that fails returns a status other than SCREE_OK, and leaves the world as it was.
// Pointers. None may be null, unless its comment says so or it is an array of no elements. Nothing is kept after a
//           call but functions and their contexts.
// Lists.    A call that ends in `capacity, count` writes at most `capacity` elements, and sets `*count` to how many
//           there are in all.
// Growth.   A struct that starts with `struct_size` may gain fields at its end, so begin with its `_init` function. So
//           may a result that is passed along with its `size`, which is the sizeof one element. The rest never change.
// Threads.  Calls that take a const world may run together. Any other needs the world to itself. Different worlds are
//           independent. Callbacks may come from several threads at once, and must not call their world or longjmp.
#ifndef SCREE_SCREE_H
#define SCREE_SCREE_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "scree/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors

typedef int32_t scree_status;
enum {
  SCREE_OK,
  SCREE_BAD_INPUT,        ///< the call was refused; scree_last_error_code tells the causes apart
  SCREE_OUT_OF_MEMORY,    ///< the world stays usable
  SCREE_WRITE_FAILED,     ///< a checkpoint could not be written
  SCREE_CALLBACK_FAILED,  ///< one of yours returned false, or a misaligned block
  SCREE_UNEXPECTED        ///< a fault in Scree, or a C++ exception from a callback
};

/// Why this thread's latest failed call failed, in UTF-8, as "field: cause". It lasts until the thread's next failure.
SCREE_API const char* scree_last_error(void);

/// What kind of failure it was. A later release may add more at the end.
typedef int32_t scree_error_code;
enum {
  SCREE_ERROR_NONE,          ///< no call has failed, or the status says all: memory, a callback or the unexpected
  SCREE_ERROR_BAD_VALUE,     ///< an argument is null or out of range, or disagrees with another
  SCREE_ERROR_STALE_HANDLE,  ///< a handle names nothing in this world
  SCREE_ERROR_UNSUITABLE,    ///< the call does not suit this kind of object, or the state that it is in
  SCREE_ERROR_LIMIT_PASSED,  ///< there is more of something than Scree can hold
  SCREE_ERROR_BAD_FILE,      ///< a checkpoint is damaged, is of another kind, or is from a newer release
  SCREE_ERROR_INPUT_OUTPUT   ///< a file is missing, or cannot be read or written
};
/// Of the failure that scree_last_error describes.
SCREE_API scree_error_code scree_last_error_code(void);

/// Of the library that is running, such as "1.2.3".
SCREE_API const char* scree_version(void);

// ---- Values

/// Marks a number as not given, where that is the default. A vector is not given if all of its numbers are so marked.
#define SCREE_AUTO (-FLT_MAX)

// clang-format off
typedef struct scree_vec3 { float x, y, z; } scree_vec3;
typedef struct scree_position { double x, y, z; } scree_position;
typedef struct scree_quat { float x, y, z, w; } scree_quat;
typedef struct scree_inertia { float xx, yy, zz, xy, xz, yz; } scree_inertia;

// Handles within one world. A generation of 0 names nothing.
typedef struct scree_shape_id { uint32_t index, generation; } scree_shape_id;
typedef struct scree_body_id { uint32_t index, generation; } scree_body_id;
typedef struct scree_joint_id { uint32_t index, generation; } scree_joint_id;

/// A coefficient that is SCREE_AUTO, and any that a later release adds, is that of the material defined for `id`, or else
/// the default.
typedef struct scree_material { float friction, restitution, rolling_friction; uint32_t id; } scree_material;
typedef struct scree_collision_filter { uint32_t category, mask; int32_t group; } scree_collision_filter;
typedef struct scree_damping { float linear, angular; } scree_damping;
typedef struct scree_axis_locks { bool linear[3], angular[3]; } scree_axis_locks;
/// In N and N·m, in world axes.
typedef struct scree_load { scree_vec3 force, torque; } scree_load;
// clang-format on

// ---- The host's memory and threads

/// Both functions or neither. The context must outlive the world, its snapshots, and the worlds restored from those.
typedef struct scree_allocator {
  /// Returns null if it cannot. The alignment is a power of two, and need not divide the size.
  void* (*allocate)(void* context, size_t bytes, size_t alignment);
  void (*deallocate)(void* context, void* block, size_t bytes, size_t alignment);
  void* context;
} scree_allocator;

typedef void (*scree_job)(void* job_context, size_t index);

/// Both functions or neither. A world has one batch at a time, but worlds that share a context may overlap theirs.
typedef struct scree_executor {
  /// Arranges for job(job_context, i) to be called at most once for each i below `count`, and returns any value that
  /// names this batch. The calling thread can finish alone, so jobs may run late, one by one or never.
  void* (*start)(void* context, size_t count, scree_job job, void* job_context);
  /// Returns when none of the batch's jobs is running or still to run.
  void (*wait)(void* context, void* batch);
  void* context;
} scree_executor;

// ---- Worlds

typedef struct scree_world scree_world;

typedef int32_t scree_isa;
enum { SCREE_ISA_AUTO, SCREE_ISA_BASELINE, SCREE_ISA_AVX2 };

typedef int32_t scree_integrator;
enum { SCREE_SEMI_IMPLICIT_EULER, SCREE_EXPLICIT_EULER, SCREE_VERLET };

enum { SCREE_DEFAULT_SUBSTEPS = 4 };
enum { SCREE_DEEPEST_LEVEL = 6 };

typedef struct scree_world_settings {
  uint32_t struct_size;
  scree_vec3 gravity;
  float length_scale;           ///< m: tolerances follow each pair's size, up to this
  float restitution_threshold;  ///< m/s, or SCREE_AUTO to follow each pair's size
  scree_integrator integrator;
  bool sleep;
  bool split_impulse;
  float split_impulse_percent;
  float split_impulse_slop;  ///< m, or SCREE_AUTO
  /// The calling one included; 0 for all that the machine offers. With an executor it must be given.
  int32_t threads;
  scree_isa isa;
  scree_allocator allocator;
  scree_executor executor;
} scree_world_settings;

typedef struct scree_world_info {
  scree_vec3 gravity;
  scree_integrator integrator;
  int32_t threads;
  scree_isa isa;
  uint64_t bodies;
  uint64_t joints;
  // Of the last step.
  uint64_t awake_bodies;
  uint64_t pairs;
  uint64_t contacts;
  double step_seconds;
  // The rest of the settings that it was made with.
  float length_scale;
  float restitution_threshold;
  bool sleep;
  bool split_impulse;
  float split_impulse_percent;
  float split_impulse_slop;
  uint32_t reserved;
} scree_world_info;

typedef struct scree_refinement_info {
  int32_t max_refinement;
  float accuracy;
  // Of the last step.
  uint64_t bodies_by_level[SCREE_DEEPEST_LEVEL + 1];
  uint64_t islands_held_back;
  double deepest_overlap;  ///< as a share of a body's thickness
} scree_refinement_info;

/// The threads and the executor are those among which the worlds are shared out.
typedef struct scree_step_options {
  uint32_t struct_size;
  int32_t substeps;
  int32_t threads;  ///< as in scree_world_settings
  scree_executor executor;
} scree_step_options;

/// Each `_init` function takes sizeof the struct, and writes the defaults.
SCREE_API scree_status scree_world_settings_init(scree_world_settings* settings, size_t size);
/// Null settings are the defaults. If it fails, `*world` is null.
SCREE_API scree_status scree_create_world(const scree_world_settings* settings, scree_world** world);
/// Does nothing to null.
SCREE_API void scree_destroy_world(scree_world* world);
SCREE_API scree_status scree_step(scree_world* world, float dt, int32_t substeps);
SCREE_API scree_status scree_step_options_init(scree_step_options* options, size_t size);
/// Steps worlds in parallel. A null or repeated world is refused before any steps. One that fails does not stop the
/// others: the status and last error are those of the first to fail in the list, and `statuses` gets each world's own.
/// The options and the statuses may be null.
SCREE_API scree_status scree_step_worlds(scree_world* const* worlds, size_t count, float dt,
                                         const scree_step_options* options, scree_status* statuses);
SCREE_API scree_status scree_set_gravity(scree_world* world, scree_vec3 gravity);
SCREE_API scree_status scree_set_integrator(scree_world* world, scree_integrator integrator);
/// From 0, which never refines, to SCREE_DEEPEST_LEVEL. A new world has 4.
SCREE_API scree_status scree_set_max_refinement(scree_world* world, int32_t level);
/// As a share of a body's thickness. A new world has 0.01.
SCREE_API scree_status scree_set_accuracy(scree_world* world, float share);
SCREE_API scree_status scree_get_world_info(const scree_world* world, scree_world_info* info, size_t size);
SCREE_API scree_status scree_get_refinement_info(const scree_world* world, scree_refinement_info* info, size_t size);
SCREE_API scree_status scree_get_state_hash(const scree_world* world, uint64_t* hash);

// ---- Periodic boundaries. scree/periodic.hpp describes each field.

typedef struct scree_periodic_box {
  uint32_t struct_size;
  bool axes[3];  ///< whether x, y and z are periodic
  bool isotropic;
  scree_position min;
  scree_position max;
  double shear_offset;
  float shear_rate;
  int32_t flow_axis;  ///< 0, 1 or 2
  int32_t gradient_axis;
  scree_vec3 strain_rate;
  scree_vec3 pressure;    ///< Pa, or 0 along an axis that holds none
  float max_strain_rate;  ///< 1/s, or SCREE_AUTO
} scree_periodic_box;

/// Pa. Compression is positive.
typedef struct scree_stress_tensor {
  double xx, yy, zz, xy, xz, yz;
} scree_stress_tensor;

typedef struct scree_periodic_stress {
  scree_stress_tensor total;
  scree_stress_tensor contact;
  scree_stress_tensor kinetic;
} scree_periodic_stress;

SCREE_API scree_status scree_periodic_box_init(scree_periodic_box* box, size_t size);
/// With a null box, space is no longer periodic.
SCREE_API scree_status scree_set_periodic_box(scree_world* world, const scree_periodic_box* box);
/// The box as it is now. If space is not periodic, none of its `axes` is set.
SCREE_API scree_status scree_get_periodic_box(const scree_world* world, scree_periodic_box* box, size_t size);
/// It fails unless the last step measured the stress.
SCREE_API scree_status scree_get_periodic_stress(const scree_world* world, scree_periodic_stress* stress, size_t size);
/// From one point to the nearest image of another.
SCREE_API scree_status scree_get_periodic_offset(const scree_world* world, scree_position from, scree_position to,
                                                 scree_position* offset);
/// The velocity at a point of a uniform flow that shears and strains with the box.
SCREE_API scree_status scree_get_periodic_flow(const scree_world* world, scree_position point, scree_vec3* velocity);

// ---- Shapes

typedef struct scree_mesh {
  uint32_t struct_size;
  const scree_vec3* vertices;
  size_t vertex_count;
  const uint32_t* triangles;  ///< three indices for each
  size_t triangle_count;
  const scree_material* materials;
  size_t material_count;
  const uint8_t* triangle_materials;  ///< one for each triangle, or null
} scree_mesh;

typedef struct scree_height_field {
  uint32_t struct_size;
  uint32_t columns;
  uint32_t rows;
  float spacing_x;
  float spacing_z;
  const float* heights;  ///< columns × rows of them
  const scree_material* materials;
  size_t material_count;
  const uint8_t* triangle_materials;  ///< two for each cell, or null
} scree_height_field;

typedef struct scree_compound_child {
  scree_shape_id shape;
  scree_vec3 position;
  scree_quat orientation;
} scree_compound_child;

/// A child with a material, a filter or a sensor flag of its own. Unlike `scree_compound_child`, it can gain fields.
typedef struct scree_child_definition {
  uint32_t struct_size;
  scree_shape_id shape;
  scree_vec3 position;
  scree_quat orientation;
  bool sensor;
  bool has_material;  ///< if not, it has the body's
  bool has_filter;    ///< likewise
  scree_material material;
  scree_collision_filter filter;
} scree_child_definition;

/// `farthest_point` writes a point of the solid that lies farthest along a unit direction.
typedef struct scree_custom_convex {
  void (*farthest_point)(void* context, const scree_vec3* direction, scree_vec3* point);
  void* context;
} scree_custom_convex;

typedef struct scree_shape_properties {
  float volume;
  scree_vec3 centroid;
  scree_inertia unit_inertia;
  float bounding_radius;
} scree_shape_properties;

SCREE_API scree_status scree_add_sphere(scree_world* world, float radius, scree_shape_id* shape);
SCREE_API scree_status scree_add_box(scree_world* world, scree_vec3 half_extents, scree_shape_id* shape);
SCREE_API scree_status scree_add_capsule(scree_world* world, float radius, float half_height, scree_shape_id* shape);
SCREE_API scree_status scree_add_cylinder(scree_world* world, float radius, float half_height, scree_shape_id* shape);
SCREE_API scree_status scree_add_cone(scree_world* world, float radius, float half_height, scree_shape_id* shape);
SCREE_API scree_status scree_add_ellipsoid(scree_world* world, scree_vec3 radii, scree_shape_id* shape);
SCREE_API scree_status scree_add_plane(scree_world* world, scree_vec3 normal, float offset, scree_shape_id* shape);
SCREE_API scree_status scree_add_hull(scree_world* world, const scree_vec3* points, size_t count,
                                      scree_shape_id* shape);
SCREE_API scree_status scree_add_scaled_hull(scree_world* world, scree_shape_id hull, float scale,
                                             scree_shape_id* shape);
SCREE_API scree_status scree_add_custom_convex(scree_world* world, scree_custom_convex convex, scree_shape_id* shape);
SCREE_API scree_status scree_add_compound(scree_world* world, const scree_compound_child* children, size_t count,
                                          scree_shape_id* shape);
SCREE_API scree_status scree_child_definition_init(scree_child_definition* definition, size_t size);
SCREE_API scree_status scree_add_compound_of(scree_world* world, const scree_child_definition* children, size_t count,
                                             scree_shape_id* shape);
SCREE_API scree_status scree_mesh_init(scree_mesh* mesh, size_t size);
SCREE_API scree_status scree_add_mesh(scree_world* world, const scree_mesh* mesh, scree_shape_id* shape);
SCREE_API scree_status scree_height_field_init(scree_height_field* field, size_t size);
SCREE_API scree_status scree_add_height_field(scree_world* world, const scree_height_field* field,
                                              scree_shape_id* shape);
/// `columns` and `rows` give the rectangle that is wanted, and are cut down to the part that lies within the field.
/// Its heights are written row by row, unless `heights` is null.
SCREE_API scree_status scree_get_heights(const scree_world* world, scree_shape_id field, uint32_t first_column,
                                         uint32_t first_row, uint32_t* columns, uint32_t* rows, float* heights);
SCREE_API scree_status scree_set_heights(scree_world* world, scree_shape_id field, uint32_t first_column,
                                         uint32_t first_row, uint32_t columns, uint32_t rows, const float* heights);
SCREE_API scree_status scree_remove_shape(scree_world* world, scree_shape_id shape);
/// False for a null world.
SCREE_API bool scree_has_shape(const scree_world* world, scree_shape_id shape);
SCREE_API scree_status scree_get_shapes(const scree_world* world, scree_shape_id* shapes, size_t capacity,
                                        size_t* count);
SCREE_API scree_status scree_get_shape_properties(const scree_world* world, scree_shape_id shape,
                                                  scree_shape_properties* properties, size_t size);

// ---- Bodies

typedef int32_t scree_motion;
enum { SCREE_DYNAMIC, SCREE_KINEMATIC, SCREE_STATIC };

typedef struct scree_body_definition {
  uint32_t struct_size;
  scree_shape_id shape;
  scree_motion motion;
  scree_position position;
  scree_quat orientation;
  scree_vec3 velocity;
  scree_vec3 angular_velocity;
  float density;              ///< kg/m³, or SCREE_AUTO
  float mass;                 ///< kg, or SCREE_AUTO
  scree_vec3 centre_of_mass;  ///< or SCREE_AUTO
  scree_inertia inertia;      ///< or SCREE_AUTO
  scree_material material;
  scree_damping damping;
  float gravity_scale;
  scree_collision_filter filter;
  scree_vec3 surface_velocity;
  scree_axis_locks locks;
  bool sensor;
  bool bullet;
  bool particle;
  uint64_t user_data;
  bool hooked;
  bool enabled;
  bool can_sleep;
  bool reserved[5];
} scree_body_definition;

typedef struct scree_body_state {
  scree_position position;
  scree_quat orientation;
  scree_vec3 velocity;
  scree_vec3 angular_velocity;
} scree_body_state;

typedef struct scree_target_pose {
  scree_position position;
  scree_quat orientation;
} scree_target_pose;

typedef struct scree_mass_properties {
  float mass;
  scree_vec3 centre_of_mass;
  scree_inertia inertia;
} scree_mass_properties;

typedef struct scree_body_info {
  scree_shape_id shape;
  scree_motion motion;
  scree_mass_properties mass_properties;
  scree_material material;
  scree_damping damping;
  float gravity_scale;
  scree_collision_filter filter;
  scree_vec3 surface_velocity;
  scree_axis_locks locks;
  bool sensor;
  bool bullet;
  bool particle;
  bool collides_as_hull;
  bool awake;
  uint64_t user_data;
  bool hooked;
  bool enabled;
  bool can_sleep;
  bool reserved[5];
} scree_body_info;

SCREE_API scree_status scree_body_definition_init(scree_body_definition* definition, size_t size);
/// Here and for joints, the place for the new handles may be null.
SCREE_API scree_status scree_add_body(scree_world* world, const scree_body_definition* definition, scree_body_id* body);
SCREE_API scree_status scree_add_bodies(scree_world* world, const scree_body_definition* definitions, size_t count,
                                        scree_body_id* bodies);
SCREE_API scree_status scree_remove_bodies(scree_world* world, const scree_body_id* bodies, size_t count);
/// False for a null world.
SCREE_API bool scree_has_body(const scree_world* world, scree_body_id body);
SCREE_API scree_status scree_get_bodies(const scree_world* world, scree_body_id* bodies, size_t capacity,
                                        size_t* count);

SCREE_API scree_status scree_get_states(const scree_world* world, const scree_body_id* bodies, size_t count,
                                        scree_body_state* states);
SCREE_API scree_status scree_set_states(scree_world* world, const scree_body_id* bodies, size_t count,
                                        const scree_body_state* states);
SCREE_API scree_status scree_reset_bodies(scree_world* world, const scree_body_id* bodies, size_t count);
SCREE_API scree_status scree_set_pose(scree_world* world, scree_body_id body, scree_position position,
                                      scree_quat orientation);
SCREE_API scree_status scree_set_velocity(scree_world* world, scree_body_id body, scree_vec3 velocity);
SCREE_API scree_status scree_set_angular_velocity(scree_world* world, scree_body_id body, scree_vec3 velocity);
SCREE_API scree_status scree_get_point_velocity(const scree_world* world, scree_body_id body, scree_position point,
                                                scree_vec3* velocity);
SCREE_API scree_status scree_get_bounds(const scree_world* world, scree_body_id body, scree_position* low,
                                        scree_position* high);

/// The next step moves each kinematic body to its pose, and the one after that stops it there.
SCREE_API scree_status scree_set_target_poses(scree_world* world, const scree_body_id* bodies, size_t count,
                                              const scree_target_pose* poses);
/// The pose is written only if there is one.
SCREE_API scree_status scree_get_target_pose(const scree_world* world, scree_body_id body, bool* found,
                                             scree_target_pose* pose);

SCREE_API scree_status scree_get_body_info(const scree_world* world, scree_body_id body, scree_body_info* info,
                                           size_t size);
SCREE_API scree_status scree_set_shape(scree_world* world, scree_body_id body, scree_shape_id shape);
SCREE_API scree_status scree_set_motion(scree_world* world, scree_body_id body, scree_motion motion);
SCREE_API scree_status scree_set_mass_properties(scree_world* world, scree_body_id body,
                                                 scree_mass_properties properties);
SCREE_API scree_status scree_set_material(scree_world* world, scree_body_id body, scree_material material);
SCREE_API scree_status scree_set_damping(scree_world* world, scree_body_id body, scree_damping damping);
SCREE_API scree_status scree_set_gravity_scale(scree_world* world, scree_body_id body, float scale);
SCREE_API scree_status scree_set_locks(scree_world* world, scree_body_id body, scree_axis_locks locks);
SCREE_API scree_status scree_set_user_data(scree_world* world, scree_body_id body, uint64_t user_data);
SCREE_API scree_status scree_set_filter(scree_world* world, scree_body_id body, scree_collision_filter filter);
SCREE_API scree_status scree_set_surface_velocity(scree_world* world, scree_body_id body, scree_vec3 velocity);
SCREE_API scree_status scree_set_sensor(scree_world* world, scree_body_id body, bool sensor);
SCREE_API scree_status scree_set_bullet(scree_world* world, scree_body_id body, bool bullet);
SCREE_API scree_status scree_set_hooked(scree_world* world, scree_body_id body, bool hooked);
SCREE_API scree_status scree_set_enabled(scree_world* world, scree_body_id body, bool enabled);
SCREE_API scree_status scree_set_can_sleep(scree_world* world, scree_body_id body, bool can_sleep);
SCREE_API scree_status scree_wake(scree_world* world, scree_body_id body);
SCREE_API scree_status scree_put_to_sleep(scree_world* world, const scree_body_id* bodies, size_t count);

/// An entry in a world's table of materials. Unlike `scree_material`, it can gain fields.
typedef struct scree_material_definition {
  uint32_t struct_size;
  uint32_t id;
  float friction;
  float restitution;
  float rolling_friction;
  float youngs_modulus;  ///< Pa, or 0 for a rigid material
  float poisson_ratio;
  float surface_energy;  ///< J/m²
} scree_material_definition;

SCREE_API scree_status scree_material_definition_init(scree_material_definition* definition, size_t size);
/// It serves each `scree_material` that is given with its id from now on.
SCREE_API scree_status scree_define_material(scree_world* world, const scree_material_definition* definition);
/// Fails if no material has been defined for the id.
SCREE_API scree_status scree_get_material(const scree_world* world, uint32_t id, scree_material_definition* definition,
                                          size_t size);
SCREE_API scree_status scree_get_materials(const scree_world* world, scree_material_definition* definitions,
                                           size_t size, size_t capacity, size_t* count);

SCREE_API scree_status scree_set_pair_enabled(scree_world* world, scree_body_id a, scree_body_id b, bool enabled);
SCREE_API scree_status scree_is_pair_enabled(const scree_world* world, scree_body_id a, scree_body_id b, bool* enabled);
/// `a` and `b` are material ids. A null material restores the usual mixing.
SCREE_API scree_status scree_set_pair_material(scree_world* world, uint32_t a, uint32_t b,
                                               const scree_material* material);
/// The material is written only if the pair has one.
SCREE_API scree_status scree_get_pair_material(const scree_world* world, uint32_t a, uint32_t b, bool* found,
                                               scree_material* material);

// ---- Forces

SCREE_API scree_status scree_apply_forces(scree_world* world, const scree_body_id* bodies, size_t count,
                                          const scree_vec3* forces);
SCREE_API scree_status scree_apply_torques(scree_world* world, const scree_body_id* bodies, size_t count,
                                           const scree_vec3* torques);
SCREE_API scree_status scree_apply_impulses(scree_world* world, const scree_body_id* bodies, size_t count,
                                            const scree_vec3* impulses);
SCREE_API scree_status scree_apply_angular_impulses(scree_world* world, const scree_body_id* bodies, size_t count,
                                                    const scree_vec3* impulses);
SCREE_API scree_status scree_apply_force_at(scree_world* world, scree_body_id body, scree_vec3 force,
                                            scree_position point);
SCREE_API scree_status scree_apply_impulse_at(scree_world* world, scree_body_id body, scree_vec3 impulse,
                                              scree_position point);

/// A force that lasts from step to step, under a name of 1 to 31 bytes. Removing one that is not there does nothing.
SCREE_API scree_status scree_set_force(scree_world* world, scree_body_id body, const char* name, scree_load load,
                                       bool tangential);
SCREE_API scree_status scree_remove_force(scree_world* world, scree_body_id body, const char* name);

typedef struct scree_named_force {
  char name[32];  ///< ends in a zero
  bool tangential;
  scree_load load;
} scree_named_force;

/// By name.
SCREE_API scree_status scree_get_forces(const scree_world* world, scree_body_id body, scree_named_force* forces,
                                        size_t size, size_t capacity, size_t* count);

/// The library makes this, and may add fields at its end. Each array has `count` elements.
typedef struct scree_field_sample {
  float time;  ///< seconds since the step began
  size_t count;
  const scree_body_id* bodies;
  const scree_body_state* states;
  const float* masses;
  scree_vec3* forces;  ///< zero until the field writes them
  scree_vec3* torques;
} scree_field_sample;

/// If `sample` returns false the step fails, and no body moves. With no function there is no field.
typedef struct scree_force_field {
  bool (*sample)(void* context, const scree_field_sample* sample);
  void* context;
} scree_force_field;

SCREE_API scree_status scree_set_force_field(scree_world* world, scree_force_field field);

// ---- The contact hook

/// The library makes this, and may add fields at its end. The hook may change those from `friction` on.
typedef struct scree_pending_contact {
  scree_body_id a;  ///< the hooked body
  scree_body_id b;
  uint64_t user_data_a;
  uint64_t user_data_b;
  uint32_t child_a;
  uint32_t child_b;
  uint32_t material_a;
  uint32_t material_b;
  scree_position point;
  scree_vec3 normal;  ///< from a to b
  float separation;
  scree_vec3 velocity;  ///< of b relative to a
  float friction;
  float restitution;
  float rolling_friction;
  scree_vec3 surface_velocity;
  bool enabled;
} scree_pending_contact;

/// If `edit` returns false the step fails. With no function there is no hook.
typedef struct scree_contact_hook {
  bool (*edit)(void* context, scree_pending_contact* const* contacts, size_t count);
  void* context;
} scree_contact_hook;

SCREE_API scree_status scree_set_contact_hook(scree_world* world, scree_contact_hook hook);

// ---- Joints. Where an axis is angular, read rad for m and N·m for N.

typedef int32_t scree_joint_kind;
enum {
  SCREE_BALL_JOINT,
  SCREE_HINGE_JOINT,
  SCREE_SLIDER_JOINT,
  SCREE_FIXED_JOINT,
  SCREE_DISTANCE_JOINT,
  SCREE_GENERIC_JOINT
};

/// A generic joint has the last six, a fixed joint none, and the others only the first.
typedef int32_t scree_joint_axis;
enum { SCREE_MAIN_AXIS, SCREE_ALONG_X, SCREE_ALONG_Y, SCREE_ALONG_Z, SCREE_ABOUT_X, SCREE_ABOUT_Y, SCREE_ABOUT_Z };

// clang-format off
/// An end that is SCREE_AUTO is infinite.
typedef struct scree_joint_limits { float low, high; } scree_joint_limits;
typedef struct scree_joint_motor { float velocity, max_force; } scree_joint_motor;
/// A target of SCREE_AUTO is the position when the joint was added.
typedef struct scree_joint_spring { float stiffness, damping, target; } scree_joint_spring;
/// Likewise for the target. For no top speed, give INFINITY.
typedef struct scree_joint_servo { float target, max_force, max_speed; } scree_joint_servo;
/// A target of SCREE_AUTO is the pose at which the joint's angles are zero.
typedef struct scree_joint_pose_drive {
  scree_quat target;
  float stiffness, damping, max_torque;
} scree_joint_pose_drive;
typedef struct scree_joint_frame { scree_position position; scree_quat orientation; } scree_joint_frame;
// clang-format on

/// An empty leader means that there is none.
typedef struct scree_joint_coupling {
  scree_joint_id leader;
  double ratio;
  double offset;  ///< or SCREE_AUTO, for that which the present positions have
  scree_joint_axis axis;
  scree_joint_axis leader_axis;
} scree_joint_coupling;

typedef struct scree_generic_axis {
  scree_joint_limits limits;  ///< locked by default
  scree_joint_motor motor;
  scree_joint_spring spring;
} scree_generic_axis;

/// Anchors and axes are in the world frame, unless `has_frames`. Setting a field that the kind lacks is an error.
typedef struct scree_joint_definition {
  uint32_t struct_size;
  scree_joint_kind kind;
  scree_body_id first;  ///< either may be left empty, for the world
  scree_body_id second;
  scree_position anchor;
  scree_position second_anchor;  ///< or SCREE_AUTO
  scree_vec3 axis;               ///< ball, hinge, slider and generic
  /// Hinge, slider, distance, and a ball's twist. With both ends SCREE_AUTO, and no motor, spring or servo, a distance
  /// joint is a rod.
  scree_joint_limits limits;
  scree_joint_motor motor;        ///< hinge, slider, distance, and a ball's twist
  scree_joint_spring spring;      ///< likewise
  float cone;                     ///< ball
  scree_vec3 y_axis;              ///< generic; or SCREE_AUTO
  scree_generic_axis linear[3];   ///< generic
  scree_generic_axis angular[3];  ///< generic
  float break_force;
  float break_torque;
  bool collide_connected;
  uint64_t user_data;
  bool has_frames;  ///< whether `frames` take the place of the anchors
  float nearest_angle;
  scree_joint_frame frames[2];
  scree_joint_servo servo;             ///< as for `motor`
  scree_joint_servo linear_servos[3];  ///< generic
  scree_joint_servo angular_servos[3];
  scree_joint_pose_drive pose_drive;  ///< ball
  scree_joint_coupling coupling;
} scree_joint_definition;

SCREE_API scree_status scree_joint_definition_init(scree_joint_definition* definition, size_t size);
SCREE_API scree_status scree_add_joint(scree_world* world, const scree_joint_definition* definition,
                                       scree_joint_id* joint);
SCREE_API scree_status scree_add_joints(scree_world* world, const scree_joint_definition* definitions, size_t count,
                                        scree_joint_id* joints);
SCREE_API scree_status scree_remove_joint(scree_world* world, scree_joint_id joint);
/// False for a null world.
SCREE_API bool scree_has_joint(const scree_world* world, scree_joint_id joint);
SCREE_API scree_status scree_get_joint_position(const scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                                float* position);
SCREE_API scree_status scree_get_joint_anchors(const scree_world* world, scree_joint_id joint, scree_position* first,
                                               scree_position* second);
SCREE_API scree_status scree_get_joint_reaction(const scree_world* world, scree_joint_id joint, scree_load* reaction);
SCREE_API scree_status scree_set_joint_limits(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                              scree_joint_limits limits);
SCREE_API scree_status scree_set_joint_motor(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                             scree_joint_motor motor);
SCREE_API scree_status scree_set_joint_spring(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                              scree_joint_spring spring);
SCREE_API scree_status scree_set_joint_servo(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                             scree_joint_servo servo);
SCREE_API scree_status scree_set_joint_pose_drive(scree_world* world, scree_joint_id joint,
                                                  scree_joint_pose_drive drive);
SCREE_API scree_status scree_set_joint_coupling(scree_world* world, scree_joint_id joint,
                                                scree_joint_coupling coupling);

SCREE_API scree_status scree_get_joints(const scree_world* world, scree_joint_id* joints, size_t capacity,
                                        size_t* count);
SCREE_API scree_status scree_get_joints_of(const scree_world* world, scree_body_id body, scree_joint_id* joints,
                                           size_t capacity, size_t* count);
/// All that can be set on a joint, as it stands now. Added, it makes the same joint.
SCREE_API scree_status scree_get_joint_definition(const scree_world* world, scree_joint_id joint,
                                                  scree_joint_definition* definition, size_t size);
/// In these four, `axes` has one for each joint, or is null for the main axes.
SCREE_API scree_status scree_get_joint_positions(const scree_world* world, const scree_joint_id* joints,
                                                 const scree_joint_axis* axes, size_t count, float* positions);
SCREE_API scree_status scree_get_joint_speeds(const scree_world* world, const scree_joint_id* joints,
                                              const scree_joint_axis* axes, size_t count, float* speeds);
SCREE_API scree_status scree_get_joint_targets(const scree_world* world, const scree_joint_id* joints,
                                               const scree_joint_axis* axes, size_t count, float* targets);
SCREE_API scree_status scree_set_joint_targets(scree_world* world, const scree_joint_id* joints,
                                               const scree_joint_axis* axes, size_t count, const float* targets);

// ---- Queries. A null filter is the default one. For no limit, a `max_distance` is INFINITY.

typedef struct scree_query_filter {
  uint32_t struct_size;
  uint32_t mask;
  bool statics;
  bool movers;
  bool sensors;
  scree_body_id ignore;
  bool (*accept)(void* context, scree_body_id body);  ///< may be null
  void* context;
} scree_query_filter;

typedef struct scree_ray {
  scree_position origin;
  scree_vec3 direction;
  float max_distance;
} scree_ray;

typedef struct scree_placed_shape {
  scree_shape_id shape;
  scree_position position;
  scree_quat orientation;
} scree_placed_shape;

typedef struct scree_shape_cast {
  scree_placed_shape start;
  scree_vec3 direction;
  float max_distance;
} scree_shape_cast;

typedef struct scree_point_probe {
  scree_position point;
  float max_distance;
} scree_point_probe;

typedef struct scree_hit {
  bool found;  ///< if not, the rest is zero
  scree_body_id body;
  float distance;
  scree_vec3 normal;
  uint32_t part;
  uint32_t material;
  scree_position point;
  uint32_t child;
} scree_hit;

SCREE_API scree_status scree_query_filter_init(scree_query_filter* filter, size_t size);
SCREE_API scree_status scree_cast_ray(const scree_world* world, const scree_ray* ray, const scree_query_filter* filter,
                                      scree_hit* hit, size_t size);
SCREE_API scree_status scree_cast_ray_all(const scree_world* world, const scree_ray* ray,
                                          const scree_query_filter* filter, scree_hit* hits, size_t size,
                                          size_t capacity, size_t* count);
SCREE_API scree_status scree_overlap_box(const scree_world* world, scree_position low, scree_position high,
                                         const scree_query_filter* filter, scree_body_id* bodies, size_t capacity,
                                         size_t* count);
SCREE_API scree_status scree_overlap_shape(const scree_world* world, const scree_placed_shape* shape,
                                           const scree_query_filter* filter, scree_body_id* bodies, size_t capacity,
                                           size_t* count);

// These write one result for each of `count` queries, and run on the world's threads.

SCREE_API scree_status scree_cast_rays(const scree_world* world, const scree_ray* rays, size_t count,
                                       const scree_query_filter* filter, scree_hit* hits, size_t size);
SCREE_API scree_status scree_cast_rays_any(const scree_world* world, const scree_ray* rays, size_t count,
                                           const scree_query_filter* filter, uint8_t* blocked);
SCREE_API scree_status scree_cast_shapes(const scree_world* world, const scree_shape_cast* casts, size_t count,
                                         const scree_query_filter* filter, scree_hit* hits, size_t size);
SCREE_API scree_status scree_closest_points(const scree_world* world, const scree_point_probe* probes, size_t count,
                                            const scree_query_filter* filter, scree_hit* hits, size_t size);

// ---- Events of the last step

typedef struct scree_reports {
  uint32_t struct_size;
  bool contacts;    ///< for contact events, hits, points and loads
  bool bodies;      ///< for the bodies that moved, slept and woke
  float hit_speed;  ///< m/s, or SCREE_AUTO
} scree_reports;

typedef int32_t scree_pair_event_kind;
enum { SCREE_CONTACT_BEGAN, SCREE_CONTACT_ENDED, SCREE_SENSOR_ENTERED, SCREE_SENSOR_LEFT };

/// A body is set aside when its state stops being finite. That needs no report.
typedef int32_t scree_body_event_kind;
enum { SCREE_BODY_MOVED, SCREE_BODY_SLEPT, SCREE_BODY_WOKEN, SCREE_BODY_SET_ASIDE };

typedef int32_t scree_joint_event_cause;
enum { SCREE_JOINT_BROKE, SCREE_JOINT_BODY_REMOVED };

/// `a` is the sensor, or else the body with the lower index.
typedef struct scree_body_pair {
  scree_body_id a;
  scree_body_id b;
} scree_body_pair;

/// A child of each body of such a pair.
typedef struct scree_child_pair {
  uint32_t a;
  uint32_t b;
} scree_child_pair;

typedef struct scree_hit_event {
  scree_body_id a;
  scree_body_id b;
  scree_position point;
  scree_vec3 normal;  ///< from a to b
  float speed;
  uint32_t child_a;
  uint32_t child_b;
} scree_hit_event;

/// Forces act on b, and the opposite way on a.
typedef struct scree_contact_point {
  scree_body_id a;
  scree_body_id b;
  scree_position point_a;
  scree_position point_b;
  scree_vec3 local_a;
  scree_vec3 local_b;
  scree_vec3 normal;  ///< from a to b
  float separation;
  float normal_force;
  scree_vec3 friction_force;
  scree_vec3 friction_torque;
  uint32_t material_a;
  uint32_t material_b;
  uint32_t child_a;
  uint32_t child_b;
} scree_contact_point;

typedef struct scree_joint_event {
  scree_joint_id joint;  ///< stale by now
  scree_body_id first;
  scree_body_id second;
  scree_joint_event_cause cause;
  scree_load reaction;
  uint64_t user_data;
} scree_joint_event;

SCREE_API scree_status scree_reports_init(scree_reports* reports, size_t size);
SCREE_API scree_status scree_set_reports(scree_world* world, const scree_reports* reports);
SCREE_API scree_status scree_get_reports(const scree_world* world, scree_reports* reports, size_t size);
SCREE_API scree_status scree_get_pair_events(const scree_world* world, scree_pair_event_kind kind,
                                             scree_body_pair* pairs, size_t capacity, size_t* count);
/// One for each of those pairs, in the same order.
SCREE_API scree_status scree_get_pair_event_children(const scree_world* world, scree_pair_event_kind kind,
                                                     scree_child_pair* children, size_t capacity, size_t* count);
SCREE_API scree_status scree_get_body_events(const scree_world* world, scree_body_event_kind kind,
                                             scree_body_id* bodies, size_t capacity, size_t* count);
SCREE_API scree_status scree_get_hit_events(const scree_world* world, scree_hit_event* events, size_t size,
                                            size_t capacity, size_t* count);
SCREE_API scree_status scree_get_joint_events(const scree_world* world, scree_joint_event* events, size_t size,
                                              size_t capacity, size_t* count);
SCREE_API scree_status scree_get_contact_points(const scree_world* world, scree_contact_point* points, size_t size,
                                                size_t capacity, size_t* count);
SCREE_API scree_status scree_get_contact_points_of(const scree_world* world, scree_body_id body,
                                                   scree_contact_point* points, size_t size, size_t capacity,
                                                   size_t* count);
SCREE_API scree_status scree_get_contact_load(const scree_world* world, scree_body_id body, scree_load* load);

// ---- Equipment. These mean what they do in equipment.hpp.

typedef struct scree_trajectory {
  uint32_t struct_size;
  scree_vec3 velocity;
  scree_position point;
  scree_vec3 axis;
  float angular_speed;
  float frequency;
  scree_vec3 amplitude;
  scree_vec3 phase;
  float angular_amplitude;
  bool repeat;
  uint8_t reserved[7];
} scree_trajectory;

typedef struct scree_keyframe {
  double time;
  scree_position position;
  scree_quat orientation;
} scree_keyframe;

SCREE_API scree_status scree_trajectory_init(scree_trajectory* trajectory, size_t size);
/// For a kinematic body. The trajectory may be null if there are only keyframes.
SCREE_API scree_status scree_set_trajectory(scree_world* world, scree_body_id body, const scree_trajectory* trajectory,
                                            const scree_keyframe* keyframes, size_t count);
SCREE_API scree_status scree_end_trajectory(scree_world* world, scree_body_id body);
SCREE_API scree_status scree_has_trajectory(const scree_world* world, scree_body_id body, bool* has);
/// Makes a dynamic body a wall that slides along the force, and presses with it.
SCREE_API scree_status scree_hold_force(scree_world* world, scree_body_id wall, scree_vec3 force, float max_speed);
SCREE_API scree_status scree_holds_force(const scree_world* world, scree_body_id body, bool* holds);

// ---- Regions. These mean what they do in regions.hpp.

typedef int32_t scree_region_form;
enum { SCREE_REGION_BOX, SCREE_REGION_CYLINDER_X, SCREE_REGION_CYLINDER_Y, SCREE_REGION_CYLINDER_Z };

typedef struct scree_region {
  scree_position min;
  scree_position max;
  scree_region_form form;
  uint32_t mask;  ///< a grain's category must share a bit with this
} scree_region;

typedef struct scree_region_measures {
  double grains;
  double mass;
  double solid_fraction;
  double coordination;
  double stress[6];  ///< Pa, positive in compression: xx, yy, zz, xy, xz and yz
  bool has_stress;   ///< whether contacts are reported
  uint8_t reserved[7];
} scree_region_measures;

SCREE_API scree_status scree_measure_regions(const scree_world* world, const scree_region* regions, size_t count,
                                             scree_region_measures* measures, size_t size);
/// Writes the kg that have passed through each region along x, y and z since the bodies had their earlier positions.
SCREE_API scree_status scree_mass_passed(const scree_world* world, const scree_region* regions, size_t region_count,
                                         const scree_body_id* bodies, const scree_position* earlier, size_t body_count,
                                         scree_position* passed);

// ---- Characters

/// A capsule that walks. It is a plain value that you own, so a copy of it is its snapshot.
typedef struct scree_character {
  uint32_t struct_size;
  float radius;
  float half_height;
  scree_vec3 up;
  float mass;
  float gravity_scale;
  float max_slope;
  float step_height;
  float snap_distance;
  float overlap_threshold;
  float push_force;
  float controlled_damping;
  float physical_damping;
  scree_material material;
  scree_collision_filter filter;

  scree_position position;         ///< of the capsule's centre
  scree_vec3 controlled_velocity;  ///< what input asks for
  scree_vec3 physical_velocity;    ///< add to it to jump
  scree_vec3 force;                ///< N; it lasts from move to move
  scree_vec3 tangential_force;     ///< likewise, but it acts only along the surface that the character touches
  scree_body_id body;              ///< from scree_attach_body

  // What the last move found. The rest is zero unless it is on the ground.
  scree_vec3 velocity;
  bool on_ground;
  bool gripping;
  scree_body_id ground_body;
  uint32_t ground_material;
  scree_vec3 ground_normal;
  scree_vec3 ground_velocity;
  scree_position ground_point;
} scree_character;

typedef struct scree_character_contact {
  uint64_t character;  ///< its index in the array that was moved
  scree_body_id body;
  scree_position point;
  scree_vec3 normal;
  uint32_t material;
  float normal_force;
  scree_vec3 tangential_force;
} scree_character_contact;

SCREE_API scree_status scree_character_init(scree_character* character, size_t size);
/// Gives it a kinematic capsule for others to meet. Call it again after changing the shape, material or filter.
SCREE_API scree_status scree_attach_body(scree_world* world, scree_character* character);
SCREE_API scree_status scree_detach_body(scree_world* world, scree_character* character);
/// Call it just before scree_step, with the same `dt`.
SCREE_API scree_status scree_move_characters(scree_world* world, scree_character* characters, size_t count, float dt);
/// What the characters touched in the last scree_move_characters, by ascending character. Snapshots leave them out.
SCREE_API scree_status scree_get_character_contacts(const scree_world* world, scree_character_contact* contacts,
                                                    size_t size, size_t capacity, size_t* count);

// ---- Snapshots, which are kept in memory

/// It may outlive its world. Several worlds may be restored from one at once.
typedef struct scree_snapshot scree_snapshot;

/// If it fails, `*snapshot` is null.
SCREE_API scree_status scree_create_snapshot(const scree_world* world, scree_snapshot** snapshot);
/// Replaces what it holds, in the memory that it already has.
SCREE_API scree_status scree_save_snapshot(const scree_world* world, scree_snapshot* snapshot);
/// Makes any world what the saved one was, handles too. The world keeps its own threads and memory.
SCREE_API scree_status scree_restore_snapshot(scree_world* world, const scree_snapshot* snapshot);
/// Does nothing to null.
SCREE_API void scree_destroy_snapshot(scree_snapshot* snapshot);

// ---- Checkpoints, which any machine and every later release can open. Paths are UTF-8.

/// What is saved beside the world.
typedef struct scree_checkpoint_extras {
  uint32_t struct_size;
  const scree_character* characters;
  size_t character_count;
  const void* attachment;  ///< any bytes of your own
  size_t attachment_size;
} scree_checkpoint_extras;

/// What a file cannot hold. The first four mean what they do in the world's settings.
typedef struct scree_resume_options {
  uint32_t struct_size;
  int32_t threads;
  scree_isa isa;
  scree_allocator allocator;
  scree_executor executor;
  scree_force_field field;  ///< needed if the world had one
  /// Needed if it had custom shapes. It is given a shape's handle, and fills in `convex`.
  bool (*custom_shape)(void* context, scree_shape_id shape, scree_custom_convex* convex);
  void* context;
  scree_contact_hook contact_hook;  ///< needed if the world had one
} scree_resume_options;

/// Takes the next bytes of a checkpoint, and returns whether it could.
typedef bool (*scree_writer)(void* context, const void* bytes, size_t size);

SCREE_API scree_status scree_checkpoint_extras_init(scree_checkpoint_extras* extras, size_t size);
SCREE_API scree_status scree_resume_options_init(scree_resume_options* options, size_t size);
/// The old file is kept until the new one is complete. Here and below, extras and options may be null.
SCREE_API scree_status scree_save_checkpoint(const scree_world* world, const scree_checkpoint_extras* extras,
                                             const char* path);
SCREE_API scree_status scree_write_checkpoint(const scree_world* world, const scree_checkpoint_extras* extras,
                                              scree_writer write, void* context);
/// These make a world, as scree_create_world does.
SCREE_API scree_status scree_load_checkpoint(const char* path, const scree_resume_options* options,
                                             scree_world** world);
SCREE_API scree_status scree_read_checkpoint(const void* bytes, size_t size, const scree_resume_options* options,
                                             scree_world** world);
/// The extras of the checkpoint that a world came from.
SCREE_API scree_status scree_get_saved_characters(const scree_world* world, scree_character* characters, size_t size,
                                                  size_t capacity, size_t* count);
SCREE_API scree_status scree_get_saved_attachment(const scree_world* world, void* bytes, size_t capacity,
                                                  size_t* count);

#ifdef __cplusplus
}
#endif

#endif
