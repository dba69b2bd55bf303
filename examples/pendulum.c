// In C: a ball swings down on a rod and knocks a crate along the ground.
#include <scree/scree.h>
#include <stdio.h>
#include <stdlib.h>

static void check(scree_status status) {
  if (status == SCREE_OK) return;
  fprintf(stderr, "%s\n", scree_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  scree_world* world;
  check(scree_create_world(NULL, &world));

  scree_body_definition body;
  scree_body_id crate, ball;
  check(scree_body_definition_init(&body, sizeof body));
  check(scree_add_plane(world, (scree_vec3){0, 1, 0}, 0, &body.shape));
  body.motion = SCREE_STATIC;
  check(scree_add_body(world, &body, NULL));

  check(scree_add_box(world, (scree_vec3){0.5F, 0.5F, 0.5F}, &body.shape));
  body.motion = SCREE_DYNAMIC;
  body.position = (scree_position){0.8, 0.5, 0};
  body.mass = 20;
  check(scree_add_body(world, &body, &crate));

  check(scree_add_sphere(world, 0.3F, &body.shape));
  body.position = (scree_position){-3, 3.5, 0};
  check(scree_add_body(world, &body, &ball));

  scree_joint_definition rod;
  check(scree_joint_definition_init(&rod, sizeof rod));
  rod.kind = SCREE_DISTANCE_JOINT;
  rod.anchor = (scree_position){0, 3.5, 0};
  rod.second = ball;
  rod.second_anchor = body.position;
  check(scree_add_joint(world, &rod, NULL));

  for (int i = 0; i < 180; ++i) check(scree_step(world, 1.0F / 60, SCREE_DEFAULT_SUBSTEPS));

  scree_body_state state;
  check(scree_get_states(world, &crate, 1, &state));
  printf("The crate slid %.1f m.\n", state.position.x - 0.8);
  scree_destroy_world(world);
  return state.position.x > 1.3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
