// Checks that stop at the first fault, and the bodies that most of the tests need.
#ifndef SCREE_TESTS_EXPECT_H
#define SCREE_TESTS_EXPECT_H

#include <scree/scree.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect((condition), #condition, __FILE__, __LINE__)
#define EXPECT_NEAR(value, expected, tolerance) expect_near((value), (expected), (tolerance), __FILE__, __LINE__)
#define OK(call) EXPECT((call) == SCREE_OK)
/// The message must start with `start`.
#define FAILS(call, status, start) EXPECT((call) == (status) && strstr(scree_last_error(), start) == scree_last_error())
#define REFUSED(call, start) FAILS(call, SCREE_BAD_INPUT, start)

#define FRAME (1.0F / 60)
#define GRAVITY 9.81

static inline void expect(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s\nThe last error was: %s\n", file, line, text, scree_last_error());
  exit(EXIT_FAILURE);
}

static inline void expect_near(double value, double expected, double tolerance, const char* file, int line) {
  char text[100];
  snprintf(text, sizeof text, "%g is not within %g of %g", value, tolerance, expected);
  expect(value >= expected - tolerance && value <= expected + tolerance, text, file, line);
}

static inline scree_world_settings one_thread(void) {
  scree_world_settings settings;
  OK(scree_world_settings_init(&settings, sizeof settings));
  settings.threads = 1;
  return settings;
}

static inline scree_world* world_with(scree_world_settings settings) {
  scree_world* world;
  OK(scree_create_world(&settings, &world));
  return world;
}

/// Of 10 kg, and 1 m on a side.
static inline scree_body_definition cube_at(scree_world* world, double x, double y) {
  scree_body_definition cube;
  OK(scree_body_definition_init(&cube, sizeof cube));
  OK(scree_add_box(world, (scree_vec3){0.5F, 0.5F, 0.5F}, &cube.shape));
  cube.position = (scree_position){x, y, 0};
  cube.mass = 10;
  return cube;
}

static inline scree_body_id add(scree_world* world, scree_body_definition definition) {
  scree_body_id body;
  OK(scree_add_body(world, &definition, &body));
  return body;
}

static inline scree_body_id add_floor(scree_world* world) {
  scree_body_definition ground;
  OK(scree_body_definition_init(&ground, sizeof ground));
  OK(scree_add_plane(world, (scree_vec3){0, 1, 0}, 0, &ground.shape));
  ground.motion = SCREE_STATIC;
  return add(world, ground);
}

static inline void run(scree_world* world, int steps) {
  while (steps-- > 0) OK(scree_step(world, FRAME, SCREE_DEFAULT_SUBSTEPS));
}

static inline scree_body_state state_of(const scree_world* world, scree_body_id body) {
  scree_body_state state;
  OK(scree_get_states(world, &body, 1, &state));
  return state;
}

static inline uint64_t hash_of(const scree_world* world) {
  uint64_t hash;
  OK(scree_get_state_hash(world, &hash));
  return hash;
}

static inline bool same(scree_body_id a, scree_body_id b) { return a.index == b.index && a.generation == b.generation; }

#endif
