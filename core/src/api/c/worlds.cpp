#include "api/c/worlds.hpp"

#include <algorithm>

#include "scree/stepping.hpp"

using namespace scree;
using namespace scree::c;

namespace {

static_assert(SCREE_DEFAULT_SUBSTEPS == World::default_substeps);
static_assert(SCREE_DEEPEST_LEVEL == deepest_level);

scree_world_settings default_world_settings() {
  const WorldSettings settings;
  return {.gravity = to_c(settings.gravity),
          .length_scale = settings.length_scale,
          .restitution_threshold = SCREE_AUTO,
          .sleep = settings.sleep,
          .split_impulse_percent = SplitImpulse{}.percent,
          .split_impulse_slop = SCREE_AUTO};
}

constexpr scree_step_options default_step_options{.substeps = SCREE_DEFAULT_SUBSTEPS};

Integrator integrator_of(scree_integrator integrator) {
  return choice<Integrator>("integrator", integrator, SCREE_VERLET);
}

void fill_world(scree_world& handle, const scree_world_settings& given) {
  WorldSettings settings{.gravity = from_c(given.gravity),
                         .length_scale = given.length_scale,
                         .restitution_threshold = if_given(given.restitution_threshold),
                         .sleep = given.sleep,
                         .threads = given.threads,
                         .isa = isa_of(given.isa),
                         .memory = handle.resource,
                         .integrator = integrator_of(given.integrator),
                         .executor = handle.executor.if_given()};
  if (given.split_impulse) settings.split_impulse = {given.split_impulse_percent, if_given(given.split_impulse_slop)};
  handle.world.emplace(settings);
}

}  // namespace

const char* scree_version() { return SCREE_VERSION; }

scree_status scree_world_settings_init(scree_world_settings* settings, size_t size) {
  return initialise("settings", settings, size, default_world_settings());
}

scree_status scree_create_world(const scree_world_settings* settings, scree_world** world) {
  return make_world(settings, default_world_settings(), world, fill_world);
}

void scree_destroy_world(scree_world* world) { destroy(world); }

scree_status scree_step(scree_world* world, float dt, int32_t substeps) {
  return with_world(world, [&](World& w) { w.step(dt, substeps); });
}

scree_status scree_step_options_init(scree_step_options* options, size_t size) {
  return initialise("options", options, size, default_step_options);
}

scree_status scree_step_worlds(scree_world* const* worlds, size_t count, float dt, const scree_step_options* options,
                               scree_status* statuses) {
  std::vector<std::exception_ptr> failures;
  scree_status first = guarded([&] {
    const scree_step_options given = read_or_default(options, default_step_options);
    std::vector<World*> all;
    for (scree_world* handle : array_of("worlds", worlds, count))
      all.push_back(handle != nullptr ? &*handle->world : nullptr);
    HostExecutor executor(given.executor, given.threads);
    failures.resize(count);
    step_worlds(all, dt, {given.substeps, given.threads, executor.if_given()}, failures);
  });
  if (first != SCREE_OK) return first;
  // Backwards, so that the last error is that of the first failure.
  for (std::size_t i = count; i-- > 0;) {
    if (failures[i]) first = guarded([&] { std::rethrow_exception(failures[i]); });
    if (statuses != nullptr) statuses[i] = failures[i] ? first : SCREE_OK;
  }
  return first;
}

scree_status scree_set_gravity(scree_world* world, scree_vec3 gravity) {
  return with_world(world, [&](World& w) { w.set_gravity(from_c(gravity)); });
}

scree_status scree_set_integrator(scree_world* world, scree_integrator integrator) {
  return with_world(world, [&](World& w) { w.set_integrator(integrator_of(integrator)); });
}

scree_status scree_set_max_refinement(scree_world* world, int32_t level) {
  return with_world(world, [&](World& w) { w.set_max_refinement(level); });
}

scree_status scree_set_accuracy(scree_world* world, float share) {
  return with_world(world, [&](World& w) { w.set_accuracy(share); });
}

scree_status scree_get_world_info(const scree_world* world, scree_world_info* info, size_t size) {
  return with_world(world, [&](const World& w) {
    const WorldSettings settings = w.settings();
    const StepProfile profile = w.profile();
    const SplitImpulse split = settings.split_impulse.value_or(SplitImpulse{});
    Results("info", info, size)
        .set(0, {.gravity = to_c(settings.gravity),
                 .integrator = static_cast<scree_integrator>(settings.integrator),
                 .threads = settings.threads,
                 .isa = static_cast<scree_isa>(settings.isa),
                 .bodies = w.body_count(),
                 .joints = joint_count(w),
                 .awake_bodies = profile.awake_bodies,
                 .pairs = profile.pairs,
                 .contacts = profile.contacts,
                 .step_seconds = profile.seconds,
                 .length_scale = settings.length_scale,
                 .restitution_threshold = settings.restitution_threshold.value_or(SCREE_AUTO),
                 .sleep = settings.sleep,
                 .split_impulse = settings.split_impulse.has_value(),
                 .split_impulse_percent = split.percent,
                 .split_impulse_slop = split.slop.value_or(SCREE_AUTO)});
  });
}

scree_status scree_get_refinement_info(const scree_world* world, scree_refinement_info* info, size_t size) {
  return with_world(world, [&](const World& w) {
    const WorldSettings settings = w.settings();
    const StepProfile profile = w.profile();
    scree_refinement_info found{.max_refinement = settings.max_refinement,
                                .accuracy = settings.accuracy,
                                .islands_held_back = profile.islands_held_back,
                                .deepest_overlap = profile.deepest_overlap};
    std::ranges::copy(profile.bodies_by_level, found.bodies_by_level);
    Results("info", info, size).set(0, found);
  });
}

scree_status scree_get_state_hash(const scree_world* world, uint64_t* hash) {
  return with_world(world, [&](const World& w) { required("hash", hash) = w.state_hash(); });
}

scree_status scree_set_force_field(scree_world* world, scree_force_field field) {
  return with_world(world, [&](World& w) { set_force_field(w, field_of(field)); });
}
