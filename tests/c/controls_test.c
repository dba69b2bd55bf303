// Targets, disabling, sleep on request, reading back what was set, and many worlds.
#include "expect.h"

static scree_body_info info_of(const scree_world* world, scree_body_id body) {
  scree_body_info info;
  OK(scree_get_body_info(world, body, &info, sizeof info));
  return info;
}

static void a_body_moves_to_its_target_and_stops(scree_world* world) {
  scree_body_definition definition = cube_at(world, 0, 0);
  definition.motion = SCREE_KINEMATIC;
  const scree_body_id body = add(world, definition);
  scree_target_pose pose = {{2, 0, 0}, {0, 0, 0, 1}};
  bool found = false;
  OK(scree_set_target_poses(world, &body, 1, &pose));
  pose.position.x = 0;
  OK(scree_get_target_pose(world, body, &found, &pose));
  EXPECT(found && pose.position.x == 2);
  OK(scree_step(world, 0.5F, 4));
  scree_vec3 velocity;
  OK(scree_get_point_velocity(world, body, pose.position, &velocity));
  EXPECT(velocity.x == 4);
  run(world, 1);
  scree_position low;
  scree_position high;
  OK(scree_get_bounds(world, body, &low, &high));
  EXPECT(low.x == 1.5 && high.x == 2.5);
  OK(scree_get_target_pose(world, body, &found, &pose));
  EXPECT(!found);
}

static void bodies_are_disabled_and_put_to_sleep(scree_world* world) {
  scree_body_definition definition = cube_at(world, 0, 0);
  definition.enabled = false;
  const scree_body_id body = add(world, definition);
  run(world, 5);
  EXPECT(state_of(world, body).position.y == 0 && !info_of(world, body).enabled && info_of(world, body).can_sleep);
  OK(scree_set_enabled(world, body, true));
  EXPECT(info_of(world, body).awake);
  OK(scree_put_to_sleep(world, &body, 1));
  EXPECT(!info_of(world, body).awake);
  OK(scree_set_can_sleep(world, body, false));
  EXPECT(info_of(world, body).awake && !info_of(world, body).can_sleep);
}

static void one_body_has_its_own_contacts(scree_world* world) {
  scree_reports reports;
  OK(scree_reports_init(&reports, sizeof reports));
  reports.contacts = true;
  OK(scree_set_reports(world, &reports));
  reports.contacts = false;
  OK(scree_get_reports(world, &reports, sizeof reports));
  EXPECT(reports.contacts && !reports.bodies && reports.hit_speed == SCREE_AUTO);
  add_floor(world);
  add(world, cube_at(world, 0, 0.5));
  const scree_body_id body = add(world, cube_at(world, 5, 0.5));
  run(world, 3);
  scree_contact_point points[8];
  size_t count = 0;
  OK(scree_get_contact_points_of(world, body, points, sizeof *points, 8, &count));
  EXPECT(count == 4 && same(points[3].b, body));
}

static void hulls_are_scaled_and_shapes_are_listed(scree_world* world) {
  const scree_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  scree_shape_id hull;
  scree_shape_id scaled;
  OK(scree_add_hull(world, corners, 4, &hull));
  OK(scree_add_scaled_hull(world, hull, 3, &scaled));
  scree_shape_properties properties;
  OK(scree_get_shape_properties(world, scaled, &properties, sizeof properties));
  EXPECT_NEAR(properties.volume, 27.0 / 6, 1e-5);
  OK(scree_remove_shape(world, hull));
  scree_shape_id shapes[2];
  size_t count = 0;
  OK(scree_get_shapes(world, shapes, 2, &count));
  EXPECT(count == 1 && shapes[0].index == scaled.index);
  EXPECT(scree_has_shape(world, scaled) && !scree_has_shape(world, hull));
}

static void materials_forces_and_settings_are_read_back(scree_world* world) {
  scree_material_definition glass;
  OK(scree_material_definition_init(&glass, sizeof glass));
  glass.id = 7;
  OK(scree_define_material(world, &glass));
  glass.id = 0;
  size_t count = 0;
  OK(scree_get_materials(world, &glass, sizeof glass, 1, &count));
  EXPECT(count == 1 && glass.id == 7);

  scree_material pair = {0.25F, 0, 0, 0};
  bool found = false;
  OK(scree_set_pair_material(world, 7, 8, &pair));
  pair.friction = 0;
  OK(scree_get_pair_material(world, 8, 7, &found, &pair));
  EXPECT(found && pair.friction == 0.25F);

  const scree_body_id body = add(world, cube_at(world, 0, 0));
  OK(scree_set_force(world, body, "wind", (scree_load){{1, 2, 3}, {0, 0, 0}}, true));
  scree_named_force force;
  OK(scree_get_forces(world, body, &force, sizeof force, 1, &count));
  EXPECT(count == 1 && strcmp(force.name, "wind") == 0 && force.tangential && force.load.force.z == 3);

  scree_world_info info;
  OK(scree_get_world_info(world, &info, sizeof info));
  EXPECT(info.length_scale == 1 && info.sleep && !info.split_impulse && info.restitution_threshold == SCREE_AUTO);
}

static bool refuse(void* context, const scree_field_sample* sample) { return context != NULL && sample != NULL; }

static void many_worlds_step_though_one_fails(scree_world* alone) {
  scree_world* worlds[] = {world_with(one_thread()), world_with(one_thread()), world_with(one_thread())};
  add(alone, cube_at(alone, 0, 0));
  for (int i = 0; i < 3; ++i) add(worlds[i], cube_at(worlds[i], 0, 0));
  scree_world* twice[] = {worlds[0], worlds[0]};
  REFUSED(scree_step_worlds(twice, 2, FRAME, NULL, NULL), "worlds[1]: ");
  OK(scree_step_worlds(worlds, 3, FRAME, NULL, NULL));

  scree_step_options options;
  OK(scree_step_options_init(&options, sizeof options));
  options.threads = 2;
  scree_status statuses[3];
  OK(scree_set_force_field(worlds[1], (scree_force_field){refuse, NULL}));
  EXPECT(scree_step_worlds(worlds, 3, FRAME, &options, statuses) == SCREE_CALLBACK_FAILED);
  EXPECT(statuses[0] == SCREE_OK && statuses[1] == SCREE_CALLBACK_FAILED && statuses[2] == SCREE_OK);
  run(alone, 2);
  EXPECT(hash_of(worlds[0]) == hash_of(alone) && hash_of(worlds[2]) == hash_of(alone));
  for (int i = 0; i < 3; ++i) scree_destroy_world(worlds[i]);
}

static void equipment_moves_presses_and_is_measured(scree_world* world) {
  scree_body_definition definition = cube_at(world, 0, 0);
  definition.motion = SCREE_KINEMATIC;
  const scree_body_id table = add(world, definition);
  const scree_body_id crate = add(world, cube_at(world, 0, 1));
  const scree_body_id lid = add(world, cube_at(world, 0, 2));
  scree_trajectory trajectory;
  OK(scree_trajectory_init(&trajectory, sizeof trajectory));
  trajectory.velocity.y = 0.25F;
  const scree_keyframe lift = {1, {0, 0.25, 0}, {0, 0, 0, 1}};
  const scree_vec3 down = {0, -5000, 0};
  OK(scree_set_trajectory(world, table, &trajectory, &lift, 1));
  OK(scree_hold_force(world, lid, down, 0.1F));
  for (int step = 0; step < 64; ++step) OK(scree_step(world, 1.0F / 64, 4));
  bool yes = false;
  OK(scree_holds_force(world, lid, &yes));
  EXPECT(yes);
  OK(scree_end_trajectory(world, table));
  OK(scree_has_trajectory(world, table, &yes));
  EXPECT(!yes);

  const scree_region region = {{-1, 0, -1}, {1, 4, 1}, SCREE_REGION_BOX, 1};
  scree_region_measures found;
  OK(scree_measure_regions(world, &region, 1, &found, sizeof found));
  EXPECT(found.solid_fraction == 1.0 / 16 && found.coordination == 2 && !found.has_stress);
  const scree_position start = {0, 1, 0};
  scree_position passed;
  OK(scree_mass_passed(world, &region, 1, &crate, &start, 1, &passed));
  EXPECT(passed.y > 0.12 * found.mass && passed.y < 0.13 * found.mass);
}

int main(void) {
  void (*const tests[])(scree_world*) = {a_body_moves_to_its_target_and_stops,
                                         bodies_are_disabled_and_put_to_sleep,
                                         one_body_has_its_own_contacts,
                                         hulls_are_scaled_and_shapes_are_listed,
                                         materials_forces_and_settings_are_read_back,
                                         equipment_moves_presses_and_is_measured,
                                         many_worlds_step_though_one_fails};
  for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
    scree_world* world = world_with(one_thread());
    tests[i](world);
    scree_destroy_world(world);
  }
  return EXIT_SUCCESS;
}
