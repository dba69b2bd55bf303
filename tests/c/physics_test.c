// Each part of the C API, against what physics or geometry says.
#include <math.h>

#include "expect.h"

static scree_hit look_down(const scree_world* world, double x, const scree_query_filter* filter) {
  scree_hit hit;
  OK(scree_cast_ray(world, &(scree_ray){{x, 10, 0.01}, {0, -1, 0}, INFINITY}, filter, &hit, sizeof hit));
  return hit;
}

static void ball_of_radius(void* radius, const scree_vec3* direction, scree_vec3* point) {
  const float r = *(const float*)radius;
  *point = (scree_vec3){r * direction->x, r * direction->y, r * direction->z};
}

static void solids_have_their_volumes(scree_world* world) {
  const double pi = 3.14159265;
  const double volumes[] = {32 * pi / 3, 48, 4 * pi / 3 + 4 * pi, 4 * pi, 4 * pi / 3, 8 * pi, 1.0 / 6, 32 * pi / 3, 96};
  const scree_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  static float radius = 2;
  scree_shape_id shapes[9];
  scree_shape_properties properties;
  OK(scree_add_sphere(world, 2, &shapes[0]));
  OK(scree_add_box(world, (scree_vec3){1, 2, 3}, &shapes[1]));
  OK(scree_add_capsule(world, 1, 2, &shapes[2]));
  OK(scree_add_cylinder(world, 1, 2, &shapes[3]));
  OK(scree_add_cone(world, 1, 2, &shapes[4]));
  OK(scree_add_ellipsoid(world, (scree_vec3){1, 2, 3}, &shapes[5]));
  OK(scree_add_hull(world, corners, 4, &shapes[6]));
  OK(scree_add_custom_convex(world, (scree_custom_convex){ball_of_radius, &radius}, &shapes[7]));
  const scree_compound_child children[] = {{shapes[1], {0, 0, 0}, {0, 0, 0, 1}}, {shapes[1], {6, 0, 0}, {0, 0, 0, 1}}};
  OK(scree_add_compound(world, children, 2, &shapes[8]));
  for (int i = 0; i < 9; ++i) {
    OK(scree_get_shape_properties(world, shapes[i], &properties, sizeof properties));
    EXPECT_NEAR(properties.volume, volumes[i], volumes[i] / 50);
    OK(scree_remove_shape(world, shapes[i]));
  }
  EXPECT_NEAR(properties.centroid.x, 3, 1e-5);
}

static void surfaces_have_their_heights_and_materials(scree_world* world) {
  const scree_material materials[] = {{.id = 7}, {.id = 8}};
  scree_body_definition body = cube_at(world, 0, 0);
  body.motion = SCREE_STATIC;
  scree_mesh mesh;
  OK(scree_mesh_init(&mesh, sizeof mesh));
  mesh.vertices = (scree_vec3[]){{-1, 2, -1}, {1, 2, -1}, {0, 2, 1}};
  mesh.vertex_count = 3;
  mesh.triangles = (uint32_t[]){0, 1, 2};
  mesh.triangle_count = 1;
  mesh.materials = materials;
  mesh.material_count = 2;
  mesh.triangle_materials = (uint8_t[]){1};
  OK(scree_add_mesh(world, &mesh, &body.shape));
  add(world, body);
  EXPECT(look_down(world, 0, NULL).distance == 8 && look_down(world, 0, NULL).material == 8);

  scree_height_field field;
  OK(scree_height_field_init(&field, sizeof field));
  field.columns = 3;
  field.rows = 2;
  field.spacing_x = 2;
  field.heights = (float[]){0, 1, 2, 0, 1, 2};
  field.materials = materials;
  field.material_count = 2;
  field.triangle_materials = (uint8_t[]){0, 0, 1, 1};
  OK(scree_add_height_field(world, &field, &body.shape));
  body.position.x = 20;
  add(world, body);
  EXPECT_NEAR(look_down(world, 21, NULL).point.y, 1.5, 1e-5);
  EXPECT(look_down(world, 19, NULL).material == 7 && look_down(world, 21, NULL).material == 8);

  OK(scree_set_heights(world, body.shape, 1, 0, 2, 2, (float[]){-4, -6, -4, -6}));
  EXPECT_NEAR(look_down(world, 21, NULL).point.y, -5, 1e-5);
  uint32_t columns = 9;
  uint32_t rows = 9;
  float heights[3];
  OK(scree_get_heights(world, body.shape, 0, 1, &columns, &rows, NULL));
  EXPECT(columns == 3 && rows == 1);
  OK(scree_get_heights(world, body.shape, 0, 1, &columns, &rows, heights));
  EXPECT(heights[0] == 0 && heights[1] == -4 && heights[2] == -6);
  EXPECT(scree_set_heights(world, body.shape, 1, 0, 3, 1, heights) != SCREE_OK);
}

static bool lift(void* works, const scree_field_sample* sample) {
  for (size_t i = 0; i < sample->count; ++i) sample->forces[i].y = 3 * sample->masses[i];
  return *(const bool*)works;
}

static void pushes_follow_newton(scree_world* world) {
  static bool works = true;
  const scree_body_id cube = add(world, cube_at(world, 0, 0));
  OK(scree_set_gravity(world, (scree_vec3){0, -1, 0}));
  OK(scree_set_force_field(world, (scree_force_field){lift, &works}));
  OK(scree_set_force(world, cube, "wind", (scree_load){.force = {0, 0, 50}}, false));
  OK(scree_apply_impulses(world, &cube, 1, &(scree_vec3){20, 0, 0}));
  OK(scree_apply_forces(world, &cube, 1, &(scree_vec3){600, 0, 0}));
  OK(scree_apply_angular_impulses(world, &cube, 1, &(scree_vec3){0, 5, 0}));
  OK(scree_apply_torques(world, &cube, 1, &(scree_vec3){0, 100, 0}));
  run(world, 60);
  OK(scree_remove_force(world, cube, "wind"));
  run(world, 60);
  const scree_body_state state = state_of(world, cube);
  EXPECT_NEAR(state.velocity.x, 2 + 1, 1e-3);
  EXPECT_NEAR(state.velocity.y, 2 * (3 - 1), 1e-3);
  EXPECT_NEAR(state.velocity.z, 5, 1e-3);
  EXPECT_NEAR(state.angular_velocity.y, (5 + 100.0 / 60) / (10.0 / 6), 1e-3);

  works = false;
  FAILS(scree_step(world, FRAME, 4), SCREE_CALLBACK_FAILED, "field:");
  EXPECT(state_of(world, cube).position.x == state.position.x);
  OK(scree_set_force_field(world, (scree_force_field){NULL, NULL}));
  run(world, 1);
}

static void hinge_turns_carries_its_load_and_ends(scree_world* world) {
  scree_joint_definition hinge;
  scree_joint_id joint;
  scree_joint_event event;
  scree_position first, second;
  scree_load load;
  float angle;
  size_t count;
  OK(scree_joint_definition_init(&hinge, sizeof hinge));
  hinge.kind = SCREE_HINGE_JOINT;
  hinge.second = add(world, cube_at(world, 4, 0));
  hinge.anchor.x = 4;
  hinge.user_data = 12;
  OK(scree_add_joint(world, &hinge, &joint));
  OK(scree_set_joint_motor(world, joint, SCREE_MAIN_AXIS, (scree_joint_motor){2, INFINITY}));
  run(world, 60);
  OK(scree_get_joint_position(world, joint, SCREE_MAIN_AXIS, &angle));
  EXPECT_NEAR(angle, 2, 0.02);
  OK(scree_get_joint_reaction(world, joint, &load));
  EXPECT_NEAR(load.force.y, 10 * GRAVITY, 0.5);
  OK(scree_get_joint_anchors(world, joint, &first, &second));
  EXPECT(first.x == 4);
  EXPECT_NEAR(second.x, 4, 0.01);

  OK(scree_set_joint_motor(world, joint, SCREE_MAIN_AXIS, (scree_joint_motor){0, 0}));
  OK(scree_set_joint_spring(world, joint, SCREE_MAIN_AXIS, (scree_joint_spring){100, 20, 0}));
  OK(scree_set_joint_limits(world, joint, SCREE_MAIN_AXIS, (scree_joint_limits){1, SCREE_AUTO}));
  run(world, 120);
  OK(scree_get_joint_position(world, joint, SCREE_MAIN_AXIS, &angle));
  EXPECT_NEAR(angle, 1, 0.02);

  EXPECT(scree_has_joint(world, joint));
  OK(scree_remove_bodies(world, &hinge.second, 1));
  run(world, 1);
  OK(scree_get_joint_events(world, &event, sizeof event, 1, &count));
  EXPECT(count == 1 && event.cause == SCREE_JOINT_BODY_REMOVED && event.user_data == 12 &&
         same(event.second, hinge.second));
  REFUSED(scree_remove_joint(world, joint), "joint:");
}

static bool all_but(void* body, scree_body_id other) { return !same(*(const scree_body_id*)body, other); }

static void queries_find_what_is_there(scree_world* world) {
  const scree_body_id ground = add_floor(world);
  const scree_body_definition definition = cube_at(world, 0, 2);
  scree_body_id cube = add(world, definition);
  scree_body_id found[2];
  scree_hit hits[2];
  uint8_t blocked[2];
  size_t count;
  const scree_ray rays[] = {{{0, 10, 0}, {0, -2, 0}, INFINITY}, {{0, 10, 0}, {0, 1, 0}, INFINITY}};
  OK(scree_cast_rays(world, rays, 2, NULL, hits, sizeof *hits));
  EXPECT(hits[0].found && same(hits[0].body, cube) && hits[0].distance == 7.5F && hits[0].normal.y == 1 &&
         !hits[1].found);
  OK(scree_cast_rays_any(world, rays, 2, NULL, blocked));
  EXPECT(blocked[0] && !blocked[1]);
  OK(scree_cast_ray_all(world, rays, NULL, hits, sizeof *hits, 2, &count));
  EXPECT(count == 2 && hits[1].distance == 10);

  const scree_shape_cast cast = {{definition.shape, {5, 2, 0}, {0, 0, 0, 1}}, {-1, 0, 0}, 9};
  OK(scree_cast_shapes(world, &cast, 1, NULL, hits, sizeof *hits));
  EXPECT_NEAR(hits->distance, 4, 1e-3);
  OK(scree_closest_points(world, &(scree_point_probe){{0, 2, 1}, 9}, 1, NULL, hits, sizeof *hits));
  EXPECT_NEAR(hits->point.z, 0.5, 1e-4);
  OK(scree_overlap_box(world, (scree_position){-1, -1, -1}, (scree_position){1, 1, 1}, NULL, found, 2, &count));
  EXPECT(count == 1 && same(*found, ground));
  OK(scree_overlap_shape(world, &(scree_placed_shape){definition.shape, {0, 2.9, 0}, {0, 0, 0, 1}}, NULL, found, 2,
                         &count));
  EXPECT(count == 1 && same(*found, cube));

  scree_query_filter filters[4];
  for (int i = 0; i < 4; ++i) OK(scree_query_filter_init(&filters[i], sizeof *filters));
  filters[1].movers = false;
  filters[2].ignore = cube;
  filters[3].accept = all_but;
  filters[3].context = &cube;
  for (int i = 0; i < 4; ++i) EXPECT(same(look_down(world, 0, &filters[i]).body, i == 0 ? cube : ground));
}

static void events_tell_of_a_fall(scree_world* world) {
  const scree_body_id ground = add_floor(world);
  const scree_body_id cube = add(world, cube_at(world, 0, 5.5));
  scree_body_definition gate = cube_at(world, 0, 3);
  gate.motion = SCREE_STATIC;
  gate.sensor = true;
  const scree_body_id sensor = add(world, gate);
  scree_reports reports;
  scree_hit_event hit = {.speed = 0};
  size_t count, pairs[4] = {0}, bodies[4] = {0};
  EXPECT(scree_get_hit_events(world, &hit, sizeof hit, 1, &count) == SCREE_BAD_INPUT);
  OK(scree_reports_init(&reports, sizeof reports));
  reports.contacts = reports.bodies = true;
  OK(scree_set_reports(world, &reports));
  for (int step = 0; step < 180; ++step) {
    run(world, 1);
    OK(scree_get_hit_events(world, &hit, sizeof hit, 1, &count));
    for (int kind = 0; kind < 4; ++kind) {
      scree_body_pair pair;
      OK(scree_get_pair_events(world, kind, &pair, 1, &count));
      pairs[kind] += count;
      EXPECT(count == 0 || (same(pair.a, kind >= SCREE_SENSOR_ENTERED ? sensor : ground) && same(pair.b, cube)));
      OK(scree_get_body_events(world, kind, NULL, 0, &count));
      bodies[kind] += count;
    }
  }
  EXPECT(pairs[SCREE_CONTACT_BEGAN] == pairs[SCREE_CONTACT_ENDED] + 1);
  EXPECT(pairs[SCREE_SENSOR_ENTERED] == 1 && pairs[SCREE_SENSOR_LEFT] == 1);
  EXPECT(bodies[SCREE_BODY_MOVED] > 60 && bodies[SCREE_BODY_SLEPT] == 1 && bodies[SCREE_BODY_SET_ASIDE] == 0);
  EXPECT_NEAR(hit.speed, 9.9, 0.2);  // √(2 g 5 m)

  scree_contact_point points[4];
  scree_load load;
  OK(scree_get_contact_points(world, points, sizeof *points, 4, &count));
  EXPECT(count == 4 && same(points[3].b, cube) && points[3].normal.y == 1);
  EXPECT_NEAR(points[3].local_b.y, -0.5, 1e-3);
  EXPECT_NEAR(points[0].normal_force + points[1].normal_force + points[2].normal_force + points[3].normal_force,
              10 * GRAVITY, 0.5);
  OK(scree_get_contact_load(world, ground, &load));
  EXPECT_NEAR(load.force.y, -10 * GRAVITY, 0.5);
}

static void character_walks_up_to_a_wall(scree_world* world) {
  const scree_body_id ground = add_floor(world);
  scree_body_definition block = cube_at(world, 3, 0.5);
  block.motion = SCREE_STATIC;
  add(world, block);
  scree_character walker;
  OK(scree_character_init(&walker, sizeof walker));
  walker.position.y = 0.9;
  walker.controlled_velocity.x = 2;
  OK(scree_attach_body(world, &walker));
  for (int step = 0; step < 120; ++step) {
    OK(scree_move_characters(world, &walker, 1, FRAME));
    run(world, 1);
  }
  EXPECT_NEAR(walker.position.x, 2.5 - 0.3, 0.02);
  EXPECT_NEAR(state_of(world, walker.body).position.x, walker.position.x, 1e-3);
  EXPECT(walker.on_ground && same(walker.ground_body, ground));

  scree_character_contact contacts[4];
  size_t count;
  float support = 0;
  OK(scree_get_character_contacts(world, contacts, sizeof *contacts, 4, &count));
  EXPECT(count == 2);
  for (size_t i = 0; i < count; ++i) support += contacts[i].normal_force * contacts[i].normal.y;
  EXPECT_NEAR(support, 80 * GRAVITY, 8);
  const scree_body_id body = walker.body;
  OK(scree_detach_body(world, &walker));
  EXPECT(!scree_has_body(world, body) && walker.body.generation == 0);
}

static void cap_holds_back_a_heavy_load(scree_world* world) {
  add_floor(world);
  add(world, cube_at(world, 0, 0.5));
  scree_body_definition load = cube_at(world, 0, 1.5);
  load.mass = 3000;
  add(world, load);
  REFUSED(scree_set_max_refinement(world, SCREE_DEEPEST_LEVEL + 1), "max_refinement");
  REFUSED(scree_set_accuracy(world, 0), "accuracy");
  OK(scree_set_max_refinement(world, 0));
  OK(scree_set_accuracy(world, 0.02F));
  run(world, 15);
  scree_refinement_info info;
  OK(scree_get_refinement_info(world, &info, sizeof info));
  EXPECT(info.max_refinement == 0 && info.accuracy == 0.02F);
  EXPECT(info.bodies_by_level[0] == 2 && info.islands_held_back == 1 && info.deepest_overlap > 0.02);
  OK(scree_set_max_refinement(world, 1));
  run(world, 1);
  OK(scree_get_refinement_info(world, &info, sizeof info));
  EXPECT(info.bodies_by_level[0] == 0 && info.bodies_by_level[1] == 2);
}

static void mesh_is_a_child_with_its_own_mass(scree_world* world) {
  scree_mesh mesh;
  scree_compound_child child = {.position = {0, 2, 0}, .orientation = {0, 0, 0, 1}};
  scree_body_definition body = cube_at(world, 0, 0);
  scree_shape_properties properties;
  OK(scree_mesh_init(&mesh, sizeof mesh));
  mesh.vertices = (scree_vec3[]){{-1, 0, -1}, {1, 0, -1}, {0, 0, 1}};
  mesh.vertex_count = 3;
  mesh.triangles = (uint32_t[]){0, 1, 2};
  mesh.triangle_count = 1;
  OK(scree_add_mesh(world, &mesh, &child.shape));
  OK(scree_add_compound(world, &child, 1, &body.shape));
  add(world, body);
  OK(scree_get_shape_properties(world, body.shape, &properties, sizeof properties));
  EXPECT_NEAR(properties.volume, 2 * 0.02, 1e-6);
  EXPECT_NEAR(look_down(world, 0, NULL).distance, 8, 1e-6);
}

int main(void) {
  void (*const tests[])(scree_world*) = {solids_have_their_volumes,
                                         surfaces_have_their_heights_and_materials,
                                         pushes_follow_newton,
                                         hinge_turns_carries_its_load_and_ends,
                                         queries_find_what_is_there,
                                         events_tell_of_a_fall,
                                         character_walks_up_to_a_wall,
                                         cap_holds_back_a_heavy_load,
                                         mesh_is_a_child_with_its_own_mass};
  for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
    scree_world* world = world_with(one_thread());
    tests[i](world);
    scree_destroy_world(world);
  }
  return EXIT_SUCCESS;
}
