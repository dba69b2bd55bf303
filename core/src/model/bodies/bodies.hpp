#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#include "model/bodies/body_records.hpp"
#include "model/bodies/filters.hpp"
#include "model/bodies/periodic_space.hpp"
#include "model/bodies/sensors.hpp"
#include "model/bodies/surface_overrides.hpp"
#include "parallel/buffer.hpp"
#include "parallel/tiling.hpp"
#include "parallel/tracked.hpp"

namespace scree {

/// The bodies that have changed since the `QueryTrees` were updated. A count above 64 stands for all bodies.
struct RecentChanges {
  std::array<Slot, 64> slots{};
  std::size_t count = 0;

  void note(Slot slot) {
    if (count < slots.size()) slots[count] = slot;
    ++count;
  }
  void note_all() { count = slots.size() + 1; }
};

/// Every body, as parallel arrays. The awake ones come first, so that a step never walks over the resting ones.
/// Last come the shapeless particles, which only the integrator visits.
struct Bodies {
  explicit Bodies(Memory* memory);

  Tracked<Pose> poses;
  Tracked<Velocity> velocities;
  Tracked<Inertia> inertias;
  Tracked<Load> loads;
  Tracked<Surface> surfaces;
  Tracked<Traits> traits;
  Tracked<ContactRange> contacts;
  Tracked<Demand> demands;

  Tracked<BodySlot> slots;
  Filters filters;
  SurfaceOverrides overrides;
  Sensors sensors;
  PeriodicSpace space;
  Traits ever_seen;  ///< all that any body has had; it affects only speed
  Slot first_free = none;
  BodyIndex awake_count = 0;
  BodyIndex shapeless_count = 0;
  BodyIndex disabled_count = 0;
  /// How many times an awake body has changed index, come or gone since the last narrow phase. Only the step reads it,
  /// and tells the phases whether the bodies were `reordered`.
  std::size_t index_changes = 0;
  /// Whether any body has been given a shape since the last step.
  bool reshaped = false;
  /// How many times a body has joined or left the awake ones.
  std::uint64_t transitions = 0;
  /// False only if no awake body has a `Demand`, unless it has woken since the last step. It affects only speed.
  bool any_demand = true;
  RecentChanges changes;
  /// Counts edits and restores, for caches that last between steps. It is not part of the state.
  std::uint64_t edits = 0;
  /// No dynamic body has had a smaller inner radius, or a smaller ratio of that to its bounding radius. These affect
  /// only speed.
  float least_inner_radius = std::numeric_limits<float>::infinity();
  float least_stoutness = std::numeric_limits<float>::infinity();

  template <class Visit>
  void for_each_array(const Visit& visit) {
    visit(poses);
    visit(velocities);
    visit(inertias);
    visit(loads);
    visit(surfaces);
    visit(traits);
    visit(contacts);
    visit(demands);
  }

  [[nodiscard]] std::size_t size() const { return poses.size(); }
  [[nodiscard]] bool is_awake(BodyIndex index) const { return index < awake_count; }
  [[nodiscard]] BodyIndex first_shapeless() const { return static_cast<BodyIndex>(size()) - shapeless_count; }
  [[nodiscard]] bool is_shapeless(BodyIndex index) const { return index >= first_shapeless() && index != none; }
  /// Unlike `is_shapeless`, this holds for a disabled particle too, which is among the resting bodies.
  [[nodiscard]] bool has_no_shape(BodyIndex index) const {
    return traits[index].has(Traits::Particle) && poses[index].bounding_radius == 0;
  }
  [[nodiscard]] bool is_enabled(BodyIndex index) const { return !traits[index].has(Traits::Disabled); }
  /// Whether a step moves the body.
  [[nodiscard]] bool is_active(BodyIndex index) const { return is_awake(index) || is_shapeless(index); }
  /// Those that a step moves, numbered through the awake ones and then the shapeless.
  [[nodiscard]] std::size_t active_count() const { return awake_count + shapeless_count; }
  [[nodiscard]] BodyIndex active_at(std::size_t number) const {
    return static_cast<BodyIndex>(number < awake_count ? number : number - awake_count + first_shapeless());
  }
  [[nodiscard]] bool is_asleep(BodyIndex index) const {
    return !is_active(index) && !traits[index].has(Traits::Static | Traits::Disabled);
  }
  /// Whether the body is static, or kinematic and not moving.
  [[nodiscard]] bool is_parked(BodyIndex index) const {
    return traits[index].has(Traits::Fixed) && !traits[index].has(Traits::Shaking) &&
           velocities[index].linear == Vec3{} && velocities[index].angular == Vec3{};
  }
  [[nodiscard]] Material material(BodyIndex index) const {
    Material material = overrides.of(poses[index].slot).material;
    material.friction = surfaces[index].friction;
    material.restitution = surfaces[index].restitution;
    material.rolling_friction = surfaces[index].rolling_friction;
    return material;
  }
  /// A filter that passes all that any of a body's children could meet. A category or mask of 0 overrules theirs.
  [[nodiscard]] CollisionFilter outer_filter(BodyIndex index) const {
    const CollisionFilter own = filters.of(poses[index].slot);
    const bool is_open = traits[index].has(Traits::ChildFilters) && own.category != 0 && own.mask != 0;
    return is_open ? CollisionFilter{~0U, ~0U, own.group} : own;
  }
  /// Whether the filters and switches let two bodies meet. Those of their children may still keep them apart.
  [[nodiscard]] bool may_meet(BodyIndex a, BodyIndex b) const {
    return filters_allow(outer_filter(a), outer_filter(b)) && filters.is_open(poses[a].slot, poses[b].slot);
  }
  [[nodiscard]] bool may_collide(BodyIndex a, BodyIndex b) const {
    constexpr unsigned equipment = Traits::Fixed | Traits::Wall;
    if (((traits[a].flags | traits[b].flags) & Traits::Wall) != 0 && traits[a].has(equipment) &&
        traits[b].has(equipment))
      return false;
    return !traits[a].has(Traits::Sensor) && !traits[b].has(Traits::Sensor) && may_meet(a, b);
  }
  [[nodiscard]] BodyId id_of(Slot slot) const { return {slot, slots[slot].generation}; }
  [[nodiscard]] bool contains(BodyId id) const {
    return id.index < slots.size() && id.generation % 2 == 1 && slots[id.index].generation == id.generation;
  }

  /// The awake bodies in runs, each of them one task's work in every phase.
  [[nodiscard]] Tiling tiles() const;

  /// Sets or clears some of the traits that make up `Traits::Senses`.
  void set_sensing(BodyIndex index, unsigned flags, bool on);
  /// This only marks the body, and does not move it.
  void set_enabled(BodyIndex index, bool enabled);

  /// After this, that many calls of `add` cannot fail.
  void reserve(std::size_t more);
  /// Adds a body that is not awake, with default records.
  BodyIndex add(bool is_shapeless = false);
  void remove(BodyIndex index);
  /// These two move a body in or out of the awake range, and return its new index.
  BodyIndex make_awake(BodyIndex index);
  BodyIndex make_resting(BodyIndex index);
  /// Moves the end of the awake range, over bodies that have been swapped into place.
  void set_awake_count(BodyIndex count);
  /// Likewise between the resting and the shapeless bodies.
  BodyIndex join_shapeless(BodyIndex index);
  BodyIndex leave_shapeless(BodyIndex index);

  /// Both must be awake, both resting or both shapeless. Different pairs may be swapped at once.
  void swap_bodies(BodyIndex a, BodyIndex b);

  static constexpr auto state() {
    using B = Bodies;
    return std::tuple(&B::poses, &B::velocities, &B::inertias, &B::loads, &B::surfaces, &B::traits, &B::contacts,
                      &B::demands, &B::any_demand, &B::slots, &B::filters, &B::overrides, &B::sensors, &B::ever_seen,
                      &B::first_free, &B::awake_count, &B::shapeless_count, &B::disabled_count, &B::index_changes,
                      &B::reshaped, &B::transitions, &B::least_inner_radius, &B::least_stoutness, &B::space);
  }
  void after_copy() { ++edits; }
};

}  // namespace scree
