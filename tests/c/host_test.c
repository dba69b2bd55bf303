// The host's allocator and jobs, and saving.
#include "expect.h"

typedef struct {
  size_t bytes_held;
  long allocations;
  long failing;  ///< the number of the allocation that fails, or 0
  size_t skew;   ///< how far off its alignment each block is
} heap;

/// C99 has no aligned malloc. The distance from malloc's block is kept just before ours.
static void* allocate(void* context, size_t bytes, size_t alignment) {
  heap* const self = context;
  if (++self->allocations == self->failing) return NULL;
  char* const raw = malloc(sizeof(size_t) + alignment + self->skew + bytes);
  const size_t distance =
      sizeof(size_t) + (0 - (uintptr_t)(raw + sizeof(size_t))) % alignment + (alignment > 16 ? self->skew : 0);
  memcpy(raw + distance - sizeof distance, &distance, sizeof distance);
  self->bytes_held += bytes;
  return raw + distance;
}

static void deallocate(void* context, void* block, size_t bytes, size_t alignment) {
  size_t distance;
  (void)alignment;
  memcpy(&distance, (char*)block - sizeof distance, sizeof distance);
  ((heap*)context)->bytes_held -= bytes;
  free((char*)block - distance);
}

static scree_world_settings on_heap(heap* memory) {
  scree_world_settings settings = one_thread();
  settings.allocator = (scree_allocator){allocate, deallocate, memory};
  return settings;
}

/// Leaning stacks of hulls, which topple.
static void add_stacks(scree_world* world, int count) {
  const scree_vec3 corners[] = {{-0.5F, 0, -0.5F}, {0.5F, 0, -0.5F}, {0, 0, 0.5F}, {0, 0.8F, 0}};
  scree_body_definition body = cube_at(world, 0, 0);
  OK(scree_add_hull(world, corners, 4, &body.shape));
  add_floor(world);
  for (int i = 0; i < count; ++i) {
    const int stack = i / 3;
    body.position = (scree_position){2 * stack + 0.1 * (i % 3), i % 3, 0};
    add(world, body);
  }
}

static void every_failed_allocation_is_reported_and_leaks_nothing(void) {
  scree_status status = SCREE_OUT_OF_MEMORY;
  long failing = 0;
  while (status != SCREE_OK) {
    heap memory = {.failing = ++failing};
    const scree_world_settings settings = on_heap(&memory);
    scree_world* world;
    scree_snapshot* snapshot = NULL;
    scree_body_definition ball;
    OK(scree_body_definition_init(&ball, sizeof ball));
    status = scree_create_world(&settings, &world);
    if (status == SCREE_OK) status = scree_add_sphere(world, 1, &ball.shape);
    if (status == SCREE_OK) status = scree_add_body(world, &ball, NULL);
    if (status == SCREE_OK) status = scree_create_snapshot(world, &snapshot);
    EXPECT(status == SCREE_OK || status == SCREE_OUT_OF_MEMORY);
    memory.failing = 0;
    if (world != NULL) run(world, 1);
    scree_destroy_world(world);
    scree_destroy_snapshot(snapshot);
    EXPECT(memory.bytes_held == 0);
  }
  EXPECT(failing > 10);
}

static void faulty_hosts_are_refused(void) {
  heap memory = {.skew = 16};
  scree_world_settings settings = on_heap(&memory);
  scree_world* world;
  FAILS(scree_create_world(&settings, &world), SCREE_CALLBACK_FAILED, "allocator:");
  EXPECT(memory.bytes_held == 0);
  settings.allocator.deallocate = NULL;
  REFUSED(scree_create_world(&settings, &world), "allocator: must have both");
}

/// Runs the first job of each batch at once, and drops the rest.
static void* start(void* batches, size_t count, scree_job job, void* job_context) {
  EXPECT(count == 2);
  job(job_context, 0);
  ++((int*)batches)[0];
  return (int*)batches + 1;
}

static void await(void* batches, void* batch) {
  EXPECT(batch == (int*)batches + 1);
  ++*(int*)batch;
}

static void any_job_system_gives_the_same_bits(void) {
  int batches[2] = {0, 0};
  scree_world_settings settings = one_thread();
  scree_world* worlds[2];
  settings.executor = (scree_executor){start, await, batches};
  settings.threads = 0;
  REFUSED(scree_create_world(&settings, worlds), "threads:");
  settings.threads = 3;
  worlds[0] = world_with(settings);
  worlds[1] = world_with(one_thread());
  for (int i = 0; i < 2; ++i) {
    add_stacks(worlds[i], 1500);
    run(worlds[i], 10);
  }
  EXPECT(hash_of(worlds[0]) == hash_of(worlds[1]) && batches[0] == 10 && batches[1] == 10);
  for (int i = 0; i < 2; ++i) scree_destroy_world(worlds[i]);
}

static void snapshot_outlives_its_world_and_so_does_its_geometry(void) {
  heap memory = {.failing = 0};
  scree_world* world = world_with(on_heap(&memory));
  scree_snapshot* snapshot;
  add_stacks(world, 30);
  OK(scree_create_snapshot(world, &snapshot));
  run(world, 20);
  OK(scree_save_snapshot(world, snapshot));
  run(world, 40);
  const uint64_t future = hash_of(world);
  scree_destroy_world(world);

  world = world_with(one_thread());
  OK(scree_restore_snapshot(world, snapshot));
  scree_destroy_snapshot(snapshot);
  run(world, 40);
  EXPECT(hash_of(world) == future);
  scree_destroy_world(world);
  EXPECT(memory.bytes_held == 0);
}

typedef struct {
  char bytes[1 << 18];
  size_t size;
} tape;

static bool record(void* context, const void* bytes, size_t size) {
  tape* const self = context;
  if (size > sizeof self->bytes - self->size) return false;
  memcpy(self->bytes + self->size, bytes, size);
  self->size += size;
  return true;
}

static void unit_ball(void* context, const scree_vec3* direction, scree_vec3* point) {
  (void)context;
  *point = *direction;
}

static bool find_ball(void* expected, scree_shape_id shape, scree_custom_convex* convex) {
  convex->farthest_point = unit_ball;
  return expected != NULL && shape.index == ((const scree_shape_id*)expected)->index;
}

static void checkpoints_carry_the_world_and_its_extras(void) {
  static tape saved;
  const char* const path = "c99-\xC3\xA9.snap";
  scree_world* world = world_with(one_thread());
  scree_body_definition ball = cube_at(world, -5, 2);
  OK(scree_add_custom_convex(world, (scree_custom_convex){unit_ball, NULL}, &ball.shape));
  add(world, ball);
  add_stacks(world, 9);
  run(world, 20);

  scree_character walker;
  scree_checkpoint_extras extras;
  OK(scree_character_init(&walker, sizeof walker));
  walker.tangential_force.z = 7;
  OK(scree_checkpoint_extras_init(&extras, sizeof extras));
  extras.characters = &walker;
  extras.character_count = 1;
  extras.attachment = "a\0b";
  extras.attachment_size = 3;
  OK(scree_write_checkpoint(world, &extras, record, &saved));
  OK(scree_save_checkpoint(world, &extras, path));
  EXPECT(scree_save_checkpoint(world, NULL, "no-such-folder/a.snap") == SCREE_WRITE_FAILED);
  run(world, 40);

  scree_resume_options options;
  scree_world* copies[2];
  OK(scree_resume_options_init(&options, sizeof options));
  options.custom_shape = find_ball;
  FAILS(scree_load_checkpoint(path, &options, copies), SCREE_CALLBACK_FAILED, "custom_shape:");
  options.context = &ball.shape;
  EXPECT(scree_read_checkpoint(saved.bytes, saved.size / 2, &options, copies) == SCREE_BAD_INPUT);
  OK(scree_read_checkpoint(saved.bytes, saved.size, &options, &copies[0]));
  OK(scree_load_checkpoint(path, &options, &copies[1]));
#ifdef _WIN32  // where `remove` takes the name to be in the code page
  EXPECT(_wremove(L"c99-\u00e9.snap") == 0);
#else
  EXPECT(remove(path) == 0);
#endif
  for (int i = 0; i < 2; ++i) {
    char attachment[8];
    size_t count;
    run(copies[i], 40);
    EXPECT(hash_of(copies[i]) == hash_of(world));
    OK(scree_get_saved_attachment(copies[i], attachment, sizeof attachment, &count));
    EXPECT(count == 3 && memcmp(attachment, "a\0b", 3) == 0);
    memset(&walker, 0, sizeof walker);
    OK(scree_get_saved_characters(copies[i], &walker, sizeof walker, 1, &count));
    EXPECT(count == 1 && walker.struct_size == sizeof walker && walker.tangential_force.z == 7);
    scree_destroy_world(copies[i]);
  }

  saved.size = sizeof saved.bytes - 10;
  EXPECT(scree_write_checkpoint(world, NULL, record, &saved) == SCREE_WRITE_FAILED);
  scree_destroy_world(world);
}

int main(void) {
  every_failed_allocation_is_reported_and_leaks_nothing();
  faulty_hosts_are_refused();
  any_job_system_gives_the_same_bits();
  snapshot_outlives_its_world_and_so_does_its_geometry();
  checkpoints_carry_the_world_and_its_extras();
  return EXIT_SUCCESS;
}
