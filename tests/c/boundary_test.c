// Callers that were built against an older or a newer header, and callers that make mistakes.
#include <math.h>

#include "expect.h"

static scree_body_info info_of(const scree_world* world, scree_body_id body) {
  scree_body_info info;
  OK(scree_get_body_info(world, body, &info, sizeof info));
  return info;
}

static void shorter_structs_get_the_defaults(scree_world* world) {
  typedef struct {
    uint32_t struct_size;
    scree_shape_id shape;
    scree_motion motion;
    scree_position position;
  } old_definition;
  struct {
    old_definition bodies[2];
    unsigned char beyond[sizeof(scree_body_definition)];
  } old;
  scree_body_id bodies[2];
  memset(&old, 0xEE, sizeof old);
  for (int i = 0; i < 2; ++i) {
    OK(scree_body_definition_init((scree_body_definition*)&old.bodies[i], sizeof(old_definition)));
    old.bodies[i].shape = cube_at(world, 0, 0).shape;
    old.bodies[i].position.x = 10 + i;
  }
  EXPECT(old.beyond[0] == 0xEE);
  OK(scree_add_bodies(world, (scree_body_definition*)old.bodies, 2, bodies));
  EXPECT(state_of(world, bodies[1]).position.x == 11 && state_of(world, bodies[1]).orientation.w == 1);
  EXPECT_NEAR(info_of(world, bodies[1]).mass_properties.mass, 1000, 0.01);
  EXPECT(info_of(world, bodies[1]).material.friction == 0.6F);

  struct {
    bool found;
    scree_body_id body;
    float distance;
  } hits[3] = {[2] = {.distance = 77}};
  const scree_ray rays[2] = {{{10, 3, 0}, {0, -1, 0}, INFINITY}, {{11, 4, 0}, {0, -1, 0}, INFINITY}};
  OK(scree_cast_rays(world, rays, 2, NULL, (scree_hit*)hits, sizeof *hits));
  EXPECT(same(hits[1].body, bodies[1]) && hits[1].distance == 3.5F && hits[2].distance == 77);
}

static void longer_structs_pass_until_a_new_field_is_set(scree_world* world) {
  struct {
    scree_body_definition known;
    double added[3];
  } newer[2];
  scree_body_id bodies[2];
  memset(newer, 0xEE, sizeof newer);
  for (int i = 0; i < 2; ++i) {
    OK(scree_body_definition_init(&newer[i].known, sizeof *newer));
    newer[i].known.shape = cube_at(world, 0, 0).shape;
    newer[i].known.user_data = 5 + i;
  }
  OK(scree_add_bodies(world, &newer->known, 2, bodies));

  struct {
    scree_body_info known;
    uint64_t added;
  } info = {.added = 9};
  OK(scree_get_body_info(world, bodies[1], &info.known, sizeof info));
  EXPECT(info.known.user_data == 6 && info.added == 0);

  newer[1].added[2] = 1;
  REFUSED(scree_add_bodies(world, &newer->known, 2, bodies), "definitions[1].struct_size: the struct sets a field");

  struct {
    scree_character known;
    double added;
  } walkers[2];
  for (int i = 0; i < 2; ++i) OK(scree_character_init(&walkers[i].known, sizeof *walkers));
  walkers[1].known.position.x = 50;
  OK(scree_move_characters(world, &walkers->known, 2, FRAME));
  EXPECT(walkers[1].known.struct_size == sizeof *walkers && walkers[1].known.position.x == 50);
  EXPECT_NEAR(walkers[1].known.physical_velocity.y, -GRAVITY * FRAME, 1e-4);
}

static void wrong_sizes_are_refused(scree_world* world) {
  scree_body_definition bodies[2] = {cube_at(world, 0, 0), cube_at(world, 2, 0)};
  scree_world_info info;
  bodies[1].struct_size -= 8;
  REFUSED(scree_add_bodies(world, bodies, 2, NULL), "definitions[1].struct_size: must be");
  REFUSED(scree_add_bodies(world, bodies, (size_t)-1, NULL), "definitions: cannot have");
  bodies->struct_size = 0xEEEEEEE8;
  REFUSED(scree_add_body(world, bodies, NULL), "struct_size: must be sizeof");
  bodies->struct_size = 0;
  REFUSED(scree_add_body(world, bodies, NULL), "struct_size: is 0; begin with");
  REFUSED(scree_body_definition_init(bodies, 0), "size:");
  REFUSED(scree_get_world_info(world, &info, sizeof info - 1), "size:");
}

static void null_pointers_are_refused(scree_world* world) {
  const scree_body_id body = add(world, cube_at(world, 0, 0));
  const uint64_t before = hash_of(world);
  const scree_ray ray = {{0, 3, 0}, {0, -1, 0}, 9};
  scree_shape_id shape;
  scree_hit hit;
  scree_mesh mesh;
  scree_world* made = world;
  size_t count;
  REFUSED(scree_create_world(NULL, NULL), "world: must not be null");
  REFUSED(scree_step(NULL, FRAME, 4), "world:");
  REFUSED(scree_world_settings_init(NULL, sizeof(scree_world_settings)), "settings:");
  REFUSED(scree_add_sphere(world, 1, NULL), "shape:");
  REFUSED(scree_add_hull(world, NULL, 4, &shape), "points:");
  REFUSED(scree_add_custom_convex(world, (scree_custom_convex){NULL, NULL}, &shape), "farthest_point:");
  OK(scree_mesh_init(&mesh, sizeof mesh));
  mesh.triangle_count = 1;
  REFUSED(scree_add_mesh(world, &mesh, &shape), "triangles: must not be null");
  REFUSED(scree_add_body(world, NULL, NULL), "definition:");
  REFUSED(scree_get_states(world, &body, 1, NULL), "states:");
  REFUSED(scree_apply_forces(world, NULL, 1, &ray.direction), "bodies:");
  REFUSED(scree_set_force(world, body, NULL, (scree_load){.force = {1, 0, 0}}, false), "name:");
  REFUSED(scree_get_bodies(world, NULL, 1, &count), "bodies:");
  REFUSED(scree_get_bodies(world, NULL, 0, NULL), "count:");
  REFUSED(scree_cast_ray(world, NULL, NULL, &hit, sizeof hit), "ray:");
  REFUSED(scree_cast_ray(world, &ray, NULL, NULL, sizeof hit), "hit:");
  REFUSED(scree_attach_body(world, NULL), "character:");
  REFUSED(scree_restore_snapshot(world, NULL), "snapshot:");
  REFUSED(scree_write_checkpoint(world, NULL, NULL, NULL), "write:");
  REFUSED(scree_load_checkpoint(NULL, NULL, &made), "path:");
  EXPECT(made == NULL && !scree_has_body(NULL, body) && hash_of(world) == before);

  OK(scree_add_bodies(world, NULL, 0, NULL));
  OK(scree_move_characters(world, NULL, 0, FRAME));
  scree_destroy_world(NULL);
  scree_destroy_snapshot(NULL);
}

static void bad_values_are_named(scree_world* world) {
  scree_body_definition cube = cube_at(world, 0, 0);
  const scree_body_id body = add(world, cube);
  scree_world_settings settings = one_thread();
  scree_joint_definition joint;
  scree_world* made;
  size_t count;
  // 256 would pass for 0 in the C++ enums, which have one byte.
  REFUSED(scree_set_motion(world, body, 256), "motion: must be one of its constants, 0 to 2, got 256");
  REFUSED(scree_set_integrator(world, -1), "integrator:");
  REFUSED(scree_get_pair_events(world, 4, NULL, 0, &count), "kind:");
  REFUSED(scree_get_body_events(world, 4, NULL, 0, &count), "kind:");
  settings.isa = 3;
  REFUSED(scree_create_world(&settings, &made), "isa:");

  OK(scree_joint_definition_init(&joint, sizeof joint));
  joint.second = body;
  joint.kind = SCREE_FIXED_JOINT;
  joint.motor.max_force = 1;
  REFUSED(scree_add_joints(world, &joint, 1, NULL), "definitions[0].motor: this kind of joint has none");
  joint.kind = 6;
  REFUSED(scree_add_joint(world, &joint, NULL), "kind:");

  cube.mass = NAN;
  REFUSED(scree_add_body(world, &cube, NULL), "mass:");
  cube.mass = SCREE_AUTO;
  cube.centre_of_mass.y = 0.1F;
  REFUSED(scree_add_body(world, &cube, NULL), "centre_of_mass:");
  OK(scree_remove_bodies(world, &body, 1));
  EXPECT(!scree_has_body(world, body));
  REFUSED(scree_wake(world, body), "body:");
}

static void lists_stop_at_the_capacity(scree_world* world) {
  scree_body_id added[3];
  scree_body_id listed[3] = {[2] = {77, 77}};
  size_t count;
  for (int i = 0; i < 3; ++i) added[i] = add(world, cube_at(world, 2 * i, 0));
  OK(scree_get_bodies(world, listed, 2, &count));
  EXPECT(count == 3 && same(listed[1], added[1]) && listed[2].index == 77);
}

static void long_messages_are_cut_between_characters(scree_world* world) {
  for (int shift = 0; shift < 2; ++shift) {
    char path[3000] = "a";
    for (int i = 0; i < 1400; ++i) strcat(path, "\xC3\xA9");
    EXPECT(scree_load_checkpoint(path + shift, NULL, &world) == SCREE_BAD_INPUT);
    const char* message = scree_last_error();
    EXPECT(strlen(message) > 1000 && message[strlen(message) - 1] == '\xA9');
  }
}

static void failures_have_codes(scree_world* world) {
  const scree_body_definition cube = cube_at(world, 0, 0);
  const scree_body_id body = add(world, cube);
  EXPECT(scree_step(world, -1, 4) == SCREE_BAD_INPUT && scree_last_error_code() == SCREE_ERROR_BAD_VALUE);
  EXPECT(scree_remove_shape(world, cube.shape) == SCREE_BAD_INPUT && scree_last_error_code() == SCREE_ERROR_UNSUITABLE);
  OK(scree_remove_bodies(world, &body, 1));
  EXPECT(scree_remove_bodies(world, &body, 1) == SCREE_BAD_INPUT);
  EXPECT(scree_last_error_code() == SCREE_ERROR_STALE_HANDLE);
  EXPECT(scree_save_checkpoint(world, NULL, "no such folder/world.snap") == SCREE_WRITE_FAILED);
  EXPECT(scree_last_error_code() == SCREE_ERROR_INPUT_OUTPUT);
}

int main(void) {
  void (*const tests[])(scree_world*) = {shorter_structs_get_the_defaults,
                                         longer_structs_pass_until_a_new_field_is_set,
                                         wrong_sizes_are_refused,
                                         null_pointers_are_refused,
                                         bad_values_are_named,
                                         failures_have_codes,
                                         lists_stop_at_the_capacity,
                                         long_messages_are_cut_between_characters};
  for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
    scree_world* world = world_with(one_thread());
    tests[i](world);
    scree_destroy_world(world);
  }
  return EXIT_SUCCESS;
}
