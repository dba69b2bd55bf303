// The contact hook and the properties of a compound's children.
#include "expect.h"

static bool drop_child_one(void* context, scree_pending_contact* const* contacts, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    scree_pending_contact* contact = contacts[i];
    EXPECT(contact->user_data_a == 5 && contact->material_a == (contact->child_a == 2 ? 7U : 0U));
    contact->enabled = contact->child_a != 1;
  }
  return *(const bool*)context;
}

int main(void) {
  scree_world* world = world_with(one_thread());
  scree_body_definition row = cube_at(world, 0, 0);
  scree_child_definition children[5];
  for (int i = 0; i < 5; ++i) {
    OK(scree_child_definition_init(&children[i], sizeof children[i]));
    children[i].shape = row.shape;
    children[i].position.x = 3.0F * (float)i;
  }
  children[2].has_material = true;
  children[2].material.id = 7;
  children[3].has_filter = true;
  children[3].filter.mask = 2;
  children[4].sensor = true;
  children[2].material.friction = -1;
  REFUSED(scree_add_compound_of(world, children, 5, &row.shape), "children[2].friction");
  children[2].material.friction = SCREE_AUTO;
  OK(scree_add_compound_of(world, children, 5, &row.shape));
  row.motion = SCREE_STATIC;
  row.user_data = 5;
  const scree_body_id scenery = add(world, row);
  OK(scree_set_hooked(world, scenery, true));
  scree_body_info info;
  OK(scree_get_body_info(world, scenery, &info, sizeof info));
  EXPECT(info.hooked);

  scree_body_id cubes[5];
  for (int i = 0; i < 5; ++i) cubes[i] = add(world, cube_at(world, 3.0 * i, 0.9999));
  scree_reports reports;
  OK(scree_reports_init(&reports, sizeof reports));
  reports.contacts = true;
  OK(scree_set_reports(world, &reports));
  bool succeeds = false;
  OK(scree_set_contact_hook(world, (scree_contact_hook){drop_child_one, &succeeds}));
  FAILS(scree_step(world, FRAME, SCREE_DEFAULT_SUBSTEPS), SCREE_CALLBACK_FAILED, "contact_hook");
  succeeds = true;
  run(world, 1);

  scree_child_pair pairs[5];
  size_t count;
  OK(scree_get_pair_event_children(world, SCREE_CONTACT_BEGAN, pairs, 5, &count));
  EXPECT(count == 2 && pairs[0].a == 0 && pairs[1].a == 2);
  OK(scree_get_pair_event_children(world, SCREE_SENSOR_ENTERED, pairs, 5, &count));
  EXPECT(count == 1 && pairs[0].a == 4);
  scree_contact_point points[8];
  OK(scree_get_contact_points(world, points, sizeof points[0], 8, &count));
  EXPECT(count == 8 && points[0].child_a + points[7].child_a == 2);
  const scree_ray ray = {{6, -5, 0}, {0, 1, 0}, 9};
  scree_hit hit;
  OK(scree_cast_ray(world, &ray, NULL, &hit, sizeof hit));
  EXPECT(hit.child == 2 && hit.material == 7);

  run(world, 59);
  for (int i = 0; i < 5; ++i)
    EXPECT_NEAR(state_of(world, cubes[i]).position.y, i == 0 || i == 2 ? 1 : 1 - GRAVITY / 2, 0.03);
  scree_destroy_world(world);
  return 0;
}
